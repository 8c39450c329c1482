//! The software renderer's public interface.

use glam::DVec3;

use super::draw::{DrawStats, Memory};
use crate::decal::DecalFrame;
use crate::error::Result;
use crate::shading::{AntiAliasing, Background, Picture, Settings, ViewMode};
use crate::tessellator::{Frame, View};

/// Draws frames on the CPU, on the threads of the current `rayon` pool.
///
/// Reuse a renderer from frame to frame, since it caches mip chains and working memory. The picture depends only on the
/// frame and the settings, and not on earlier draws, the number of threads or the processor.
///
/// ```
/// use basrelief::raster::{AntiAliasing, Picture, Renderer};
/// use basrelief::{HeightMap, Material, Polygon, Scene, Tessellator, View};
///
/// let ripples = HeightMap::from_fn(64, 64, |x, _| (x as f32 * 0.39).sin() * 0.5 + 0.5)?;
/// let mut scene = Scene::new();
/// let material = scene.add_material(Material::new(ripples).height_scale(0.3))?;
/// scene.add_polygon(Polygon::quad([-1.0, -1.0, 0.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [1.0, 1.0]), material)?;
///
/// let mut tessellator = Tessellator::new();
/// let mut renderer = Renderer::new().anti_aliasing(AntiAliasing::X4).shadows(true);
/// let mut picture = Picture::new(160, 90)?;
///
/// let view = renderer.with_shadow_casters(View::look_at([1.0, 0.5, 3.0], [0.0; 3], [160, 90]));
/// let stats = renderer.draw(&tessellator.frame(&scene, &view)?, &mut picture)?;
/// assert!(stats.triangles > 2);
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Default)]
pub struct Renderer {
    settings: Settings,
    memory: Memory,
}

impl Renderer {
    /// A renderer with the default settings. Changed settings are validated by [`draw`](Self::draw).
    pub fn new() -> Self {
        Self::default()
    }

    /// How many pixels a triangle may reach past the picture's edge without being clipped. The default is 4096.
    #[must_use]
    pub fn guard_band(mut self, pixels: u32) -> Self {
        self.settings.guard_band = pixels;
        self
    }

    /// Samples for each pixel. The default is one.
    #[must_use]
    pub fn anti_aliasing(mut self, anti_aliasing: AntiAliasing) -> Self {
        self.settings.anti_aliasing = anti_aliasing;
        self
    }

    /// The direction toward the sun, in world space and of any length. By default it is 38° high, between +X and +Z.
    #[must_use]
    pub fn sun(mut self, toward: impl Into<DVec3>) -> Self {
        self.settings.sun = toward.into();
        self
    }

    /// The share of the light that comes from the sky and not the sun, from 0 to 1. The default is 0.2.
    /// At 1, colour maps and lightmaps are shown without further lighting.
    #[must_use]
    pub fn ambient(mut self, share: f32) -> Self {
        self.settings.ambient = share;
        self
    }

    /// Whether the sun casts shadows. Off by default. See [`with_shadow_casters`](Self::with_shadow_casters).
    #[must_use]
    pub fn shadows(mut self, on: bool) -> Self {
        self.settings.shadows = on;
        self
    }

    /// What shows where nothing is drawn. The default is a clear sky.
    #[must_use]
    pub fn background(mut self, background: Background) -> Self {
        self.settings.background = background;
        self
    }

    /// The distance at which a surface has half faded into the background's colour. By default nothing fades.
    #[must_use]
    pub fn haze(mut self, distance: impl Into<Option<f64>>) -> Self {
        self.settings.haze = distance.into();
        self
    }

    /// What to show of each surface. The default is its colour, lit.
    #[must_use]
    pub fn mode(mut self, mode: ViewMode) -> Self {
        self.settings.mode = mode;
        self
    }

    /// Whether to skip pieces that are hidden behind nearer ones. It never changes the picture, and is on by default.
    #[must_use]
    pub fn occlusion_culling(mut self, on: bool) -> Self {
        self.settings.occlusion_culling = on;
        self
    }

    /// If shadows are on, adds [this sun's shadow view](View::sun_shadow_view) to `view`. Without that, a frame omits
    /// the geometry that the camera cannot see, which then casts no shadow.
    #[must_use]
    pub fn with_shadow_casters(&self, view: View) -> View {
        if self.settings.shadows { view.sun_shadow_view(self.settings.sun).two_sided_shadows(true) } else { view }
    }

    /// Draws a frame over every pixel of `picture`.
    ///
    /// # Errors
    /// A setting is out of range, or the picture does not have the size of the frame's view. Nothing is drawn then.
    pub fn draw(&mut self, frame: &Frame<'_>, picture: &mut Picture) -> Result<DrawStats> {
        self.checked_draw(frame, None, picture)
    }

    /// [Draws](Self::draw) a frame together with the [`Decals`](crate::Decals) that were applied to it. Each decal is
    /// blended over the surface's colour by its alpha, in [order](crate::Decal::order), and then lit as the surface is.
    ///
    /// # Errors
    /// As for [`draw`](Self::draw).
    pub fn draw_with_decals(&mut self, decals: DecalFrame<'_>, picture: &mut Picture) -> Result<DrawStats> {
        self.checked_draw(decals.frame, Some(decals), picture)
    }

    fn checked_draw(
        &mut self,
        frame: &Frame<'_>,
        decals: Option<DecalFrame<'_>>,
        picture: &mut Picture,
    ) -> Result<DrawStats> {
        self.settings.check()?;
        picture.check_size(frame.camera.size)?;
        Ok(self.memory.draw(&self.settings, frame, decals, picture))
    }
}

impl AsRef<Settings> for Renderer {
    fn as_ref(&self) -> &Settings {
        &self.settings
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Renderer").field(&self.settings).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raster::coverage_tests::levels;
    use crate::raster::pass::Pass;
    use crate::{ColorMap, HeightMap, Material, Polygon, Scene, Tessellator};

    #[test]
    fn every_vector_level_draws_the_same_picture() {
        let mut random = fastrand::Rng::with_seed(1);
        let heights = HeightMap::from_fn(48, 40, |_, _| random.f32()).unwrap();
        let colors =
            ColorMap::from_rgba8(33, 20, (0..33 * 20 * 4).map(|_| random.u8(..)).collect::<Vec<u8>>()).unwrap();
        let mut scene = Scene::new();
        let material = scene.add_material(Material::new(heights).color_map(colors.clone()).lightmap(colors)).unwrap();
        let floor = Polygon::quad([-4.0, 0.0, 4.0], [8.0, 0.0, 0.0], [0.0, 0.0, -8.0], [3.0, 3.0]);
        let bent = Polygon::quad([-0.5, 0.1, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0]).normals([
            [-0.5, 0.0, 1.0],
            [0.5, 0.0, 1.0],
            [0.5, 0.0, 1.0],
            [-0.5, 0.0, 1.0],
        ]);
        for polygon in [floor, bent] {
            scene.add_polygon(polygon, material).unwrap();
        }
        let mut tessellator = Tessellator::new();
        let frame = tessellator.frame(&scene, &View::look_at([0.7, 0.8, 2.0], [0.0, 0.3, 0.0], [101, 70])).unwrap();
        for mode in [ViewMode::Shaded, ViewMode::Wireframe, ViewMode::Depth] {
            let results = levels().map(|level| {
                let mut renderer = Renderer::new().mode(mode).shadows(true).haze(9.0).anti_aliasing(AntiAliasing::X4);
                renderer.memory.pass = Pass::at_level(level);
                let mut picture = Picture::new(101, 70).unwrap();
                (renderer.draw(&frame, &mut picture).unwrap(), picture)
            });
            assert!(results[0].0.triangles > 500 && results.iter().all(|result| *result == results[0]), "{mode:?}");
        }
    }
}

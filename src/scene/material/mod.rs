//! A material: the maps of a surface, and how they are placed on it.

mod checks;
mod getters;
mod heights;
mod write;

use std::sync::Arc;

use glam::{DAffine2, DVec2};

pub(super) use self::checks::check_fade;
pub(super) use self::write::{Maps, Written};
use crate::field::{Composite, Layers, TiledHeights};
use crate::height::{ColorMap, HeightMap, Wrap};

/// The relief and colour of a surface.
///
/// The surface moves along its normal by `(value − midlevel) × height_scale`, in world units.
///
/// ```
/// use basrelief::{HeightMap, Material, Wrap};
///
/// let ripples = HeightMap::from_fn(64, 64, |x, _| (x as f32 * 0.39).sin() * 0.5 + 0.5)?;
/// let material = Material::new(ripples).height_scale(0.06).wrap(Wrap::Mirror);
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Material {
    pub(crate) name: String,
    pub(crate) height: Option<HeightMap>,
    pub(crate) height_scale: f64,
    pub(crate) midlevel: f64,
    pub(crate) wrap: [Wrap; 2],
    pub(crate) uv_transform: DAffine2,
    height_wrap: Option<[Wrap; 2]>,
    height_transform: Option<DAffine2>,
    pub(crate) relative_depth: Option<f64>,
    pub(crate) color: Option<ColorMap>,
    pub(crate) tint: [f32; 4],
    pub(crate) lightmap: Option<ColorMap>,
    pub(crate) alpha_cutoff: Option<f32>,
    pub(crate) edge_fade: f64,
    pub(crate) see_through: bool,
    pub(crate) double_sided: bool,
    pub(crate) query_mask: u32,
    /// The first and last samples are at texture coordinates 0 and 1, not half a texel inside.
    pub(crate) terrain: bool,
    /// The height map with the holes that the colour map's alpha cuts.
    cut: Option<HeightMap>,
    /// How many of the colour map's pixels are below the cutoff. `cut` is `Some` only while this is not zero.
    cut_pixels: usize,
    /// A height source, used instead of `height`.
    tiled: Option<TiledHeights>,
    layers: Option<Layers>,
    /// `Some` if there is a height source or there are layers. [`prepared`](Self::prepared) sets this and `units`.
    pub(crate) composite: Option<Arc<Composite>>,
    pub(crate) units: Units,
}

/// A value of a material's field moves the surface by `(value − midlevel) × scale`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Units {
    pub scale: f64,
    pub midlevel: f64,
}

impl Units {
    /// The units of a composite, which applies the material's scale and midlevel to its base internally.
    const WORLD: Self = Self { scale: 1.0, midlevel: 0.0 };
}

impl Material {
    /// A repeating relief with texel centres at `(i + ½) / N`, midlevel 0.5 and height scale 0.05.
    pub fn new(height: HeightMap) -> Self {
        Self::plain().height_map(height)
    }

    /// A material without relief.
    pub fn plain() -> Self {
        Self {
            name: String::new(),
            height: None,
            height_scale: 0.05,
            midlevel: 0.5,
            wrap: [Wrap::Repeat; 2],
            uv_transform: DAffine2::IDENTITY,
            height_wrap: None,
            height_transform: None,
            relative_depth: None,
            color: None,
            tint: [1.0; 4],
            lightmap: None,
            alpha_cutoff: None,
            edge_fade: 0.0,
            see_through: false,
            double_sided: false,
            query_mask: 1,
            terrain: false,
            cut: None,
            cut_pixels: 0,
            tiled: None,
            layers: None,
            composite: None,
            units: Units::WORLD,
        }
    }

    /// Ground for [`Polygon::terrain`](super::Polygon::terrain): N samples span texture coordinates 0 to 1, so that
    /// tiles which share a row of samples meet. Clamped, with midlevel 0 and height scale 1.
    pub fn terrain(height: HeightMap) -> Self {
        Self::new(height).on_ground()
    }

    /// [Terrain](Self::terrain) whose heights come from a [`HeightSource`](crate::HeightSource), for
    /// [`Polygon::ground`](super::Polygon::ground). A [prototype](crate::Prototype) cannot use it.
    pub fn tiled_terrain(heights: TiledHeights) -> Self {
        Self { tiled: Some(heights), ..Self::plain().on_ground() }
    }

    fn on_ground(self) -> Self {
        Self { terrain: true, ..self.wrap(Wrap::Clamp).midlevel(0.0).height_scale(1.0) }
    }

    /// Adds layers to the material's heights. A height map is optional. The layers use the height map's texture
    /// coordinates.
    #[must_use]
    pub fn layers(mut self, layers: Layers) -> Self {
        self.layers = Some(layers).filter(|layers| !layers.as_slice().is_empty());
        self
    }

    /// Sets or replaces the height map.
    #[must_use]
    pub fn height_map(mut self, height: HeightMap) -> Self {
        (self.height, self.tiled) = (Some(height), None);
        self
    }

    /// World units for one unit of map value. A negative scale inverts the relief.
    #[must_use]
    pub fn height_scale(mut self, scale: f64) -> Self {
        self.height_scale = scale;
        self
    }

    /// Sets each polygon's height scale to `share` times the world-space width of one texture repeat on it, so that a
    /// densely mapped trim gets shallow relief. For a stretched mapping, the denser direction is used. `at_most`
    /// becomes the [height scale](Self::height_scale), which is the upper limit for every polygon.
    #[must_use]
    pub fn relative_depth(mut self, share: f64, at_most: f64) -> Self {
        self.relative_depth = Some(share);
        self.height_scale(at_most)
    }

    /// The map value that stays on the polygon.
    #[must_use]
    pub fn midlevel(mut self, midlevel: f64) -> Self {
        self.midlevel = midlevel;
        self
    }

    /// What the maps show outside texture coordinates 0 to 1.
    #[must_use]
    pub fn wrap(self, wrap: Wrap) -> Self {
        self.wrap_each(wrap, wrap)
    }

    /// [`wrap`](Self::wrap), for each axis.
    #[must_use]
    pub fn wrap_each(mut self, u: Wrap, v: Wrap) -> Self {
        self.wrap = [u, v];
        self
    }

    /// Maps a polygon's `(u, v)` to `u × u_axis + v × v_axis + offset`, for the height and colour maps alike.
    #[must_use]
    pub fn uv_transform(
        mut self,
        u_axis: impl Into<DVec2>,
        v_axis: impl Into<DVec2>,
        offset: impl Into<DVec2>,
    ) -> Self {
        self.uv_transform = DAffine2::from_cols(u_axis.into(), v_axis.into(), offset.into());
        self
    }

    /// Overrides the [`uv_transform`](Self::uv_transform) for the height map alone.
    #[must_use]
    pub fn height_uv_transform(
        mut self,
        u_axis: impl Into<DVec2>,
        v_axis: impl Into<DVec2>,
        offset: impl Into<DVec2>,
    ) -> Self {
        self.height_transform = Some(DAffine2::from_cols(u_axis.into(), v_axis.into(), offset.into()));
        self
    }

    /// Overrides the [wrap modes](Self::wrap_each) for the height map alone.
    #[must_use]
    pub fn height_wrap(mut self, u: Wrap, v: Wrap) -> Self {
        self.height_wrap = Some([u, v]);
        self
    }

    /// The colour map. Its size may differ from the height map's.
    #[must_use]
    pub fn color_map(mut self, color: ColorMap) -> Self {
        self.color = Some(color);
        self
    }

    /// Linear red, green, blue and alpha that multiply the colour map, or replace it if there is none.
    #[must_use]
    pub fn tint(mut self, rgba: [f32; 4]) -> Self {
        self.tint = rgba;
        self
    }

    /// Baked light, read at each polygon's [`lightmap_uvs`](super::Polygon::lightmap_uvs).
    #[must_use]
    pub fn lightmap(mut self, lightmap: ColorMap) -> Self {
        self.lightmap = Some(lightmap);
        self
    }

    /// Makes a hole of every height sample where the colour map's alpha is below `cutoff` (0 to 1). Both maps must then
    /// use the same texture coordinates.
    #[must_use]
    pub fn alpha_cutoff(mut self, cutoff: f32) -> Self {
        self.alpha_cutoff = Some(cutoff);
        self
    }

    /// Fades the relief out over `width` world units towards each edge that it shares with a plain face.
    #[must_use]
    pub fn edge_fade(mut self, width: f64) -> Self {
        self.edge_fade = width;
        self
    }

    /// Marks glass, foliage and the like, so that [occlusion](crate::View::occlusion) culls nothing behind the
    /// material. A material with alpha holes, or with an alpha below 1 in its tint, needs no mark.
    #[must_use]
    pub fn see_through(mut self, on: bool) -> Self {
        self.see_through = on;
        self
    }

    /// Makes frames keep the material's back faces, both renderers draw them, and rays hit them.
    #[must_use]
    pub fn double_sided(mut self, on: bool) -> Self {
        self.double_sided = on;
        self
    }

    /// The groups that the material belongs to, one per bit, which a query's filter selects from. The default is 1.
    #[must_use]
    pub fn query_mask(mut self, mask: u32) -> Self {
        self.query_mask = mask;
        self
    }

    /// The name in messages and in baked files.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Whether the material has a height map, a height source or layers. Alpha holes alone do not count.
    pub(crate) fn has_relief(&self) -> bool {
        self.height.is_some() || self.tiled.is_some() || self.layers.is_some()
    }

    /// What the height map shows outside 0 to 1, along u and along v.
    pub(crate) fn heights_wrap(&self) -> [Wrap; 2] {
        self.height_wrap.filter(|_| self.has_relief()).unwrap_or(self.wrap)
    }

    fn height_transform(&self) -> DAffine2 {
        self.height_transform.unwrap_or(self.uv_transform)
    }

    /// Applies the transforms to a corner's colour and height coordinates. Without relief, both results are the colour
    /// coordinates, which place the alpha holes.
    pub(in crate::scene) fn transformed(&self, [uv, height_uv]: [DVec2; 2]) -> [DVec2; 2] {
        let uv: DVec2 = self.uv_transform.transform_point2(uv);
        [uv, if self.has_relief() { self.height_transform().transform_point2(height_uv) } else { uv }]
    }

    /// Whether the material is opaque everywhere, apart from holes in its height map.
    pub(crate) fn is_opaque(&self) -> bool {
        !self.see_through && self.tint[3] >= 1.0 && self.cut.is_none()
    }
}

//! The public builder.

use glam::DAffine3;

use super::baked::Baked;
use super::budget;
use super::job::Job;
use crate::error::{Error, Result};
use crate::mesher::Effort;
use crate::progress::{Progress, reporting};
use crate::scene::Scene;

/// Makes a scene's relief real. A closed model stays closed, with two faces at every edge and no triangle without area.
///
/// ```
/// use basrelief::{Baker, HeightMap, Material, Polygon, Scene};
///
/// let mut scene = Scene::new();
/// let ripples = HeightMap::from_fn(64, 64, |x, _| (x as f32 * 0.39).sin() * 0.5 + 0.5)?;
/// let material = scene.add_material(Material::new(ripples).height_scale(0.1))?;
/// scene.add_polygon(Polygon::quad([0.0; 3], [2.0, 0.0, 0.0], [0.0, 1.0, 0.0], [2.0, 1.0]), material)?;
///
/// let baked = Baker::new().tolerance(0.002).bake(&scene)?;
/// assert!(baked.error() <= 0.002);
/// for (_material, mesh) in baked.meshes() {
///     println!("{} triangles", mesh.triangles.len());
/// }
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Baker {
    tolerance: Option<f64>,
    pub(super) max_triangles: Option<usize>,
    pub(super) effort: Effort,
    is_unlimited: bool,
    pub(super) recenter: bool,
    pub(super) quantize: bool,
}

impl Baker {
    /// A baker with the default of every setting.
    pub fn new() -> Self {
        Self::default()
    }

    /// The largest distance from any height sample to the mesh, in world units.
    ///
    /// The default is 2% of the depth of the shallowest relief, or 0 with a cap on triangles.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// A hard cap on triangles. It wins over the tolerance.
    ///
    /// The scene is baked several times, to find the finest tolerance that fits. Where even the coarsest relief is
    /// too much, the triangles go to its broad shapes.
    pub fn max_triangles(self, count: usize) -> Self {
        Self { max_triangles: Some(count), ..self }
    }

    /// The default is [`Effort::Balanced`].
    pub fn effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// Whether relief is scaled down where it would pass through the far side of a part, as
    /// [`Scene::limit_depth`] does it. It is by default, and the error is then measured from that relief.
    pub fn limit_depth(self, limit: bool) -> Self {
        Self { is_unlimited: !limit, ..self }
    }

    /// Lets a scene that lies far from zero keep its precision: its positions are then relative to [`Baked::origin`].
    pub fn recenter(self, recenter: bool) -> Self {
        Self { recenter, ..self }
    }

    /// Puts every position on a grid that is much finer than the tolerance, so that a GLB can store it in 16 bits. The
    /// mesh stays closed, and the rounding counts towards the error.
    pub fn quantize(self, quantize: bool) -> Self {
        Self { quantize, ..self }
    }

    /// Bakes the scene and each instance that is shown, in world space, on the current `rayon` pool.
    ///
    /// # Errors
    /// The tolerance is negative or not finite, the cap is below what the coarse polygons need, or the mesh would pass
    /// a [limit](crate::limits).
    pub fn bake(&self, scene: &Scene) -> Result<Baked> {
        self.bake_with_progress(scene, |_| {})
    }

    /// As [`bake`](Self::bake), telling `progress` the share of the work done, as
    /// [`Mesher::mesh_with_progress`](crate::Mesher::mesh_with_progress) does.
    ///
    /// # Errors
    /// As for [`bake`](Self::bake).
    pub fn bake_with_progress(&self, scene: &Scene, progress: impl FnMut(f32) + Send) -> Result<Baked> {
        let instances: Vec<Scene> = scene.instances_apart()?;
        let scenes = std::iter::once(scene).chain(&instances).map(|scene| (scene, DAffine3::IDENTITY));
        reporting(progress, |progress| self.bake_each(&scenes.collect::<Vec<(&Scene, DAffine3)>>(), None, progress))
    }

    /// Bakes scenes at one tolerance. Each is stored in the space of a node that has this transform. `whole` is the
    /// scene that they are parts of, if they are.
    pub(crate) fn bake_each(
        &self,
        scenes: &[(&Scene, DAffine3)],
        whole: Option<&Scene>,
        progress: Progress<'_>,
    ) -> Result<Baked> {
        if let Some(tolerance) = self.tolerance.filter(|tolerance| !(*tolerance >= 0.0 && tolerance.is_finite())) {
            return Err(Error::setting("tolerance", tolerance, "zero or a positive distance"));
        }
        let limited: Vec<Option<Scene>> =
            scenes.iter().map(|(scene, _)| if self.is_unlimited { None } else { scene.limited(whole) }).collect();
        let scenes =
            scenes.iter().zip(&limited).map(|(&(scene, node), limited)| (limited.as_ref().unwrap_or(scene), node));
        let scenes: Vec<(&Scene, DAffine3)> = scenes.collect();
        budget::bake(&Job::new(self, &scenes, whole.is_some(), progress), self.tolerance, self.max_triangles)
    }
}

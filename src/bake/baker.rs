//! The public builder.

use glam::DAffine3;

use super::baked::Baked;
use super::budget;
use super::job::Job;
use super::settings::{NodeMesh, Settings};
use crate::error::{Error, ErrorKind, Result};
use crate::estimate::Estimate;
use crate::mesher::Effort;
use crate::progress::{Progress, reporting};
use crate::scene::Scene;

/// Turns a scene's relief into triangle meshes. A closed model stays closed, with two faces at every edge and no
/// zero-area triangle.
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
pub struct Baker(Settings);

impl Baker {
    /// A baker with default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The largest distance from any height sample to the mesh, in world units.
    ///
    /// The default is 2% of the depth of the shallowest relief, or 0 if there is a triangle cap.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self(Settings { tolerance: Some(tolerance), ..self.0 })
    }

    /// A hard cap on triangles. It takes priority over the tolerance.
    ///
    /// The scene is baked several times, to find the finest tolerance that fits. If even the coarsest relief exceeds
    /// the cap, smoothed height maps are baked instead, which keep only the broad shapes.
    pub fn max_triangles(self, count: usize) -> Self {
        Self(Settings { max_triangles: Some(count), ..self.0 })
    }

    /// How much time to spend on reducing the triangle count. The default is [`Effort::Balanced`].
    pub fn effort(self, effort: Effort) -> Self {
        Self(Settings { effort, ..self.0 })
    }

    /// Whether to scale relief down where it would pass through the far side of a part, as [`Scene::limit_depth`] does.
    /// It is on by default, and the error is then measured against the limited relief.
    pub fn limit_depth(self, limit: bool) -> Self {
        Self(Settings { is_depth_unlimited: !limit, ..self.0 })
    }

    /// Keeps the precision of a scene that is far from the world origin, by making its positions relative to
    /// [`Baked::origin`].
    pub fn recenter(self, recenter: bool) -> Self {
        Self(Settings { recenter, ..self.0 })
    }

    /// Snaps every position to a grid that is much finer than the tolerance, so that a GLB can store it in 16 bits. The
    /// mesh stays closed, and the rounding counts towards the error.
    pub fn quantize(self, quantize: bool) -> Self {
        Self(Settings { quantize, ..self.0 })
    }

    #[cfg(feature = "io")]
    pub(crate) fn with_nodes(self, nodes: impl IntoIterator<Item = NodeMesh>) -> Self {
        Self(Settings { nodes: Some(nodes.into_iter().collect()), ..self.0 })
    }

    /// Bakes the scene and each instance that is shown, in world space, on the current `rayon` pool.
    ///
    /// # Errors
    /// The tolerance is negative or not finite, the cap is too low for the coarse polygons, or the mesh would exceed a
    /// [limit](crate::limits) or the available memory.
    pub fn bake(&self, scene: &Scene) -> Result<Baked> {
        self.bake_with_progress(scene, |_| {})
    }

    /// As [`bake`](Self::bake), and calls `progress` with the fraction of the work that is done, as
    /// [`Mesher::mesh_with_progress`](crate::Mesher::mesh_with_progress) does.
    ///
    /// # Errors
    /// As for [`bake`](Self::bake).
    pub fn bake_with_progress(&self, scene: &Scene, progress: impl FnMut(f32) + Send) -> Result<Baked> {
        reporting(progress, |progress| self.with_job(scene, progress, budget::bake))
    }

    /// Estimates the size of [`bake`](Self::bake)'s result, by meshing only a few patches. With a cap under two
    /// million and no tolerance, the estimate is the cap.
    ///
    /// # Errors
    /// The tolerance is negative or not finite, or there is no cap and the patches would exceed their
    /// [limit](crate::limits).
    pub fn estimate(&self, scene: &Scene) -> Result<Estimate> {
        self.with_job(scene, &|_| {}, budget::estimate)
    }

    /// Splits the scene into the parts that are baked separately, limits their depth, and calls `run` with the job.
    fn with_job<T>(&self, scene: &Scene, progress: Progress<'_>, run: fn(&Job<'_>) -> Result<T>) -> Result<T> {
        let Self(settings) = self;
        if let Some(tolerance) = settings.tolerance.filter(|tolerance| !(*tolerance >= 0.0 && tolerance.is_finite())) {
            return Err(Error::setting("tolerance", tolerance, "zero or a positive distance"));
        }
        let apart: Vec<Scene> =
            settings.nodes.as_ref().map_or_else(|| scene.instances_apart(), |it| parts(scene, it))?;
        let placed: Vec<(&Scene, DAffine3)> = match &settings.nodes {
            Some(nodes) => apart.iter().zip(nodes.iter().map(|node| node.to_world)).collect(),
            None => std::iter::once(scene).chain(&apart).map(|scene| (scene, DAffine3::IDENTITY)).collect(),
        };
        let whole: Option<&Scene> = settings.nodes.is_some().then_some(scene);
        let limit =
            |(part, _): &(&Scene, DAffine3)| if settings.is_depth_unlimited { None } else { part.limited(whole) };
        let limited: Vec<Option<Scene>> = placed.iter().map(limit).collect();
        let placed =
            placed.iter().zip(&limited).map(|(&(part, node), limited)| (limited.as_ref().unwrap_or(part), node));
        run(&Job::new(settings, &placed.collect::<Vec<(&Scene, DAffine3)>>(), progress))
    }
}

fn parts(scene: &Scene, nodes: &[NodeMesh]) -> Result<Vec<Scene>> {
    if scene.instances().next().is_some() {
        let (cause, remedy) = ("some of its nodes are instances", "read it without `ModelReader::instances`");
        return Err(Error::new(ErrorKind::InvalidSetting, "model", cause, remedy));
    }
    nodes.iter().map(|node| scene.part(node.model, node.polygons.clone(), node.axes)).collect()
}

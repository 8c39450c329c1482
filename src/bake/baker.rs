//! The public builder, and its choice of tolerance.

use super::gather::gather;
use super::weld::Welds;
use crate::error::{Error, ErrorKind, Result};
use crate::mesh::Mesh;
use crate::mesher::{Effort, Trial, search_tolerance};
use crate::scene::{MaterialId, Scene};
use crate::tessellator::uniform_parts;

/// The default tolerance, as a share of the shallowest relief.
const DEFAULT_SHARE: f64 = 0.02;
/// The share of the tolerance that welding may use.
const WELD_SHARE: f64 = 1.0 / 512.0;

/// Makes a scene's relief real. A closed model stays closed.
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
    max_triangles: Option<usize>,
    effort: Effort,
}

/// What a [`Baker`] gives: one mesh for each material in use. Where two meshes meet, their positions are bit-equal.
#[derive(Clone, Debug, PartialEq)]
pub struct Baked {
    meshes: Vec<(MaterialId, Mesh)>,
    error: f64,
    tolerance: f64,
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
    /// The scene is baked several times, to find the finest tolerance that fits.
    pub fn max_triangles(self, count: usize) -> Self {
        Self { max_triangles: Some(count), ..self }
    }

    /// The default is [`Effort::Balanced`].
    pub fn effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// Bakes the scene, in world space, on the current `rayon` pool.
    ///
    /// # Errors
    /// The tolerance is negative or not finite, the cap is below what the coarse polygons need, or the mesh would pass
    /// a [limit](crate::limits).
    pub fn bake(&self, scene: &Scene) -> Result<Baked> {
        if let Some(tolerance) = self.tolerance.filter(|tolerance| !(*tolerance >= 0.0 && tolerance.is_finite())) {
            return Err(Error::setting("tolerance", tolerance, "zero or a positive distance"));
        }
        let Some(cap) = self.max_triangles else {
            return self.bake_at(scene, self.tolerance.unwrap_or_else(|| shallowest_relief(scene) * DEFAULT_SHARE));
        };
        let finest: f64 = self.tolerance.unwrap_or(0.0);
        let reach: f64 = scene.materials().map(|(_, material)| material.reach()).fold(0.0, f64::max);
        let mut best: Baked = self.bake_at(scene, finest.max(2.0 * (reach + rounding(scene))))?;
        let coarsest: Trial = Trial { tolerance: best.tolerance, triangles: best.triangle_count() };
        if coarsest.triangles > cap {
            let wanted: String = format!("at least {}, which the coarse polygons need", coarsest.triangles);
            return Err(Error::setting("max triangles", cap, &wanted));
        }
        search_tolerance(cap, finest, coarsest, reach / 2.0, |tolerance| match self.bake_at(scene, tolerance) {
            Ok(baked) => {
                let count: usize = baked.triangle_count();
                if count <= cap {
                    best = baked;
                }
                Ok(count)
            }
            Err(error) if error.kind() == ErrorKind::LimitExceeded => Ok(usize::MAX),
            Err(error) => Err(error),
        })?;
        Ok(best)
    }

    fn bake_at(&self, scene: &Scene, tolerance: f64) -> Result<Baked> {
        let rounding: f64 = rounding(scene);
        let reach: f64 = (tolerance * WELD_SHARE).max(rounding);
        // Far from the origin, rounding alone can pass the tolerance. A finer mesh would not help there.
        let for_patches: f64 = (tolerance - reach - rounding).max(tolerance / 2.0);
        let (parts, error) = uniform_parts(scene, for_patches, self.effort)?;
        let welds: Welds = Welds::find(&parts, reach);
        let error: f64 = error + welds.farthest + rounding;
        Ok(Baked { meshes: gather(scene, &parts, &welds), error, tolerance })
    }
}

/// The farthest that rounding to `f32` moves a point of the scene.
fn rounding(scene: &Scene) -> f64 {
    let size: f64 = scene.bounds().map_or(0.0, |[low, high]| low.abs().max(high.abs()).length());
    size * f64::from(f32::EPSILON) / 2.0
}

/// The least distance from a map's lowest sample to its highest, or from the polygon where the map is level.
fn shallowest_relief(scene: &Scene) -> f64 {
    let depths = scene.materials().filter_map(|(_, material)| {
        let [low, high] = material.height_source()?.source.whole().extent.range()?.map(|value| material.offset(value));
        [(high - low).abs(), high.abs()].into_iter().find(|&depth| depth > 0.0)
    });
    depths.reduce(f64::min).unwrap_or(0.0)
}

impl Baked {
    /// Each material's mesh, with every attribute. Texture coordinates have the material's transform applied.
    pub fn meshes(&self) -> impl ExactSizeIterator<Item = (MaterialId, &Mesh)> {
        self.meshes.iter().map(|(material, mesh)| (*material, mesh))
    }

    /// [`meshes`](Self::meshes), by value.
    pub fn into_meshes(self) -> impl ExactSizeIterator<Item = (MaterialId, Mesh)> {
        self.meshes.into_iter()
    }

    /// No height sample is farther from the meshes than this, in world units, except those that a mitre cut away.
    /// It counts the rounding of positions to `f32`.
    pub fn error(&self) -> f64 {
        self.error
    }

    /// The tolerance used: the one given, the default, or the one that the cap on triangles allowed.
    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }

    /// Triangles in all the meshes.
    pub fn triangle_count(&self) -> usize {
        self.meshes.iter().map(|(_, mesh)| mesh.triangles.len()).sum()
    }

    /// Vertices in all the meshes.
    pub fn vertex_count(&self) -> usize {
        self.meshes.iter().map(|(_, mesh)| mesh.positions.len()).sum()
    }
}

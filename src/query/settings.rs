//! The tolerance and the filter that queries are made with.

use super::coarse::stepped;
use super::filter::Filter;
use crate::error::{Error, Result};
use crate::limits;
use crate::scene::{InstanceId, ModelId, PolygonId, Scene};

/// A scene with a tolerance and a filter to run queries with. It is very cheap to create.
///
/// ```
/// use basrelief::{Capsule, HeightMap, Material, Polygon, Scene};
///
/// let mut scene = Scene::new();
/// let cobbles = HeightMap::from_fn(64, 64, |x, y| f32::from(x % 16 > 2 && y % 16 > 2))?;
/// let cobbles = scene.add_material(Material::new(cobbles).height_scale(0.04).midlevel(0.0))?;
/// scene.add_polygon(Polygon::quad([-4.0, 0.0, 4.0], [8.0, 0.0, 0.0], [0.0, 0.0, -8.0], [16.0; 2]), cobbles)?;
///
/// let player = Capsule::new([0.06, 1.3, -0.06], [0.06, 2.5, -0.06], 0.3)?;
/// let landing = scene.query().tolerance(0.01)?.sweep(&player, [0.0, -2.0, 0.0])?.expect("there is a floor");
/// assert!((landing.distance() - 0.96).abs() <= 0.01 && landing.normal().y > 0.9);
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Query<'a> {
    pub(super) scene: &'a Scene,
    pub(super) tolerance: f64,
    pub(super) filter: Filter,
}

impl Scene {
    /// Starts a query with no filter, at full resolution.
    pub fn query(&self) -> Query<'_> {
        Query { scene: self, tolerance: 0.0, filter: Filter::default() }
    }
}

impl Query<'_> {
    /// Searches a coarser surface, which is within this distance of the true one in world units and has no extra gaps.
    ///
    /// All queries with one tolerance see the same triangles, which the scene [caches](Scene::set_query_cache_bytes) as they
    /// are needed. The default, 0, is the true surface.
    ///
    /// # Errors
    /// The tolerance is negative or not finite.
    pub fn tolerance(self, tolerance: f64) -> Result<Self> {
        if !(tolerance.is_finite() && tolerance >= 0.0) {
            return Err(Error::setting("query tolerance", tolerance, "a finite distance that is not negative"));
        }
        Ok(Self { tolerance: stepped(tolerance.min(limits::COORDINATE)), ..self })
    }

    /// Considers only geometry that has one of these bits in its [material's mask](crate::Material::query_mask), or in
    /// its [instance's](Scene::set_instance_mask). The default is every bit.
    pub fn mask(mut self, mask: u32) -> Self {
        self.filter.mask = mask;
        self
    }

    /// Adds a polygon to those that the query ignores. A stale handle has no effect.
    pub fn ignore_polygon(mut self, id: PolygonId) -> Self {
        self.filter.polygons.push(id);
        self
    }

    /// Adds a model to those that the query ignores.
    pub fn ignore_model(mut self, id: ModelId) -> Self {
        self.filter.models.push(id);
        self
    }

    /// Adds an instance to those that the query ignores.
    pub fn ignore_instance(mut self, id: InstanceId) -> Self {
        self.filter.instances.push(id);
        self
    }
}

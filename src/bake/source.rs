//! The data that a bake keeps of each facet, so that the result does not borrow the scene.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use crate::scene::{Chart, Facet, FacetId, Linear, MaterialId, Scene};
use crate::surface::shaded_fades;

#[derive(Clone)]
pub(crate) struct Source {
    pub material: MaterialId,
    pub chart: Chart,
    /// The facet's corners, relative to the chart's origin.
    pub footprint: SmallVec<[DVec2; 4]>,
    /// The carried attributes of the facet's polygons, as affine maps of its grid.
    pub carried: Vec<Linear<f64>>,
    /// The minimum of these, clamped to 0 to 1, scales the relief for shading.
    #[cfg_attr(not(feature = "io"), expect(dead_code, reason = "only files have normal textures"))]
    pub fades: SmallVec<[Linear<f64>; 1]>,
    /// Whether stamps deform the facet. A normal texture of its material cannot show that.
    #[cfg_attr(not(feature = "io"), expect(dead_code, reason = "only files have normal textures"))]
    pub is_pressed: bool,
}

impl Source {
    pub(super) fn new(scene: &Scene, id: FacetId) -> Self {
        let facet: &Facet = scene.facet(id);
        let (footprint, carried) = (facet.footprint().collect(), scene.carried(id));
        let is_pressed: bool = facet.imprints.as_ref().is_some_and(|imprints| imprints.depth > 0.0);
        Self {
            is_pressed,
            material: facet.material,
            chart: facet.chart,
            footprint,
            carried,
            fades: shaded_fades(scene, id),
        }
    }

    /// The plain surface's unit normal.
    pub fn up(&self, grid: DVec2) -> DVec3 {
        self.chart.direction.at(grid).normalize_or(DVec3::Y)
    }

    pub fn middle(&self) -> DVec2 {
        self.footprint.iter().sum::<DVec2>() / self.footprint.len() as f64
    }

    /// The nearest point of the footprint.
    pub fn confined(&self, grid: DVec2) -> DVec2 {
        let (middle, edges) = (self.middle(), self.footprint.iter().zip(self.footprint.iter().cycle().skip(1)));
        let passed = edges.filter(|&(&a, &b)| (b - a).perp_dot(grid - a) * (b - a).perp_dot(middle - a) < 0.0);
        let feet = passed.map(|(&a, &b)| a.lerp(b, ((grid - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)));
        feet.min_by(|a, b| a.distance_squared(grid).total_cmp(&b.distance_squared(grid))).unwrap_or(grid)
    }
}

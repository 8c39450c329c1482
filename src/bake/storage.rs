//! The space that a baked mesh is stored in, and the positions that are representable there.

use glam::{DAffine3, DMat3, DVec3};

use crate::scene::box_around;

/// Recentring moves a mesh whose centre is more than this many times its size from zero.
const FAR: f64 = 256.0;
/// The quantisation step is at most the first fraction of the tolerance, or the second if that is needed to fit in 16
/// bits.
const STEP_SHARES: [f64; 2] = [1.0 / 32.0, 1.0 / 12.0];

/// A stored point `p` is at `node × (origin + p)` in world space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Storage {
    pub node: DAffine3,
    from_world: DAffine3,
    pub origin: DVec3,
    /// If quantised, every coordinate is a multiple of this power of two.
    pub step: Option<f64>,
    /// The bounding box of the stored points.
    bounds: [DVec3; 2],
}

impl Storage {
    /// Storage for the points in a world-space box.
    pub fn new(node: DAffine3, [low, high]: [DVec3; 2], recenter: bool) -> Self {
        let from_world: DAffine3 = node.inverse();
        let corners = (0..8).map(|bits| DVec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), high, low));
        let [low, high] = box_around(corners.map(|corner| from_world.transform_point3(corner)), 0.0);
        let (middle, size) = (low.midpoint(high), (high - low).max_element());
        let unit: f64 = size.log2().ceil().exp2();
        // A reader may keep the origin in `f32`.
        let origin: DVec3 = match recenter && size > 0.0 && middle.length() > FAR * size {
            true => ((middle / unit).round() * unit).as_vec3().as_dvec3(),
            false => DVec3::ZERO,
        };
        Self { node, from_world, origin, step: None, bounds: [low - origin, high - origin] }
    }

    /// Chooses a quantisation step that uses only a small part of `tolerance`, which is in world units.
    pub fn quantized(self, tolerance: f64) -> Self {
        let [finest, coarsest] = STEP_SHARES.map(|share| (tolerance / self.stretch() * share).log2().floor().exp2());
        let needed: f64 = ((self.bounds[1] - self.bounds[0]).max_element() / 65_000.0).log2().ceil().exp2();
        let step: f64 = if needed <= coarsest { finest.max(needed) } else { finest };
        Self { step: (step > self.float_step()).then_some(step), ..self }
    }

    /// An upper bound on the scale factor from stored distances to world distances.
    pub fn stretch(&self) -> f64 {
        let square: DMat3 = self.node.matrix3.transpose() * self.node.matrix3;
        (square.abs() * DVec3::ONE).max_element().sqrt()
    }

    /// The largest spacing of `f32` values in the box.
    fn float_step(&self) -> f64 {
        let largest: f32 = self.bounds[0].abs().max(self.bounds[1].abs()).max_element() as f32;
        f64::from(largest.next_up() - largest)
    }

    /// The resolution: two coordinates that differ by this much stay distinct when stored.
    pub fn unit(&self) -> f64 {
        self.step.unwrap_or_else(|| self.float_step())
    }

    /// The farthest that [`rounded`](Self::rounded) moves a point, in world units.
    pub fn rounding(&self) -> f64 {
        self.unit() * 0.75_f64.sqrt() * self.stretch()
    }

    /// The stored position of a world-space point, before rounding.
    pub fn stored(&self, point: DVec3) -> DVec3 {
        self.from_world.transform_point3(point) - self.origin
    }

    pub fn rounded(&self, point: DVec3) -> [f32; 3] {
        // Adding zero turns −0 into +0, so that equal positions have equal bits.
        (self.step.map_or(point, |step| (point / step).round() * step).as_vec3() + 0.0).to_array()
    }

    /// The world-space offset that rounding adds to a point.
    pub fn shift(&self, point: DVec3) -> DVec3 {
        let stored: DVec3 = self.stored(point);
        self.node.transform_vector3(glam::Vec3::from(self.rounded(stored)).as_dvec3() - stored)
    }

    /// Transforms a world-space tangent to storage space.
    pub fn stored_tangent(&self, tangent: DVec3) -> DVec3 {
        self.from_world.transform_vector3(tangent).normalize_or(DVec3::X)
    }

    pub fn stored_normal(&self, normal: DVec3) -> DVec3 {
        self.node.matrix3.transpose_mul_vec3(normal).normalize_or(DVec3::Y)
    }

    pub fn is_mirrored(&self) -> bool {
        self.node.matrix3.determinant() < 0.0
    }
}

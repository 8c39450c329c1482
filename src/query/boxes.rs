//! Four boxes that are tested at once.

use glam::{DVec3, Vec3, Vec4};

/// A bound on the error of an `f32` result, relative to the lengths that it was computed from.
pub(super) const NARROW_ROUNDING: f32 = 8.0 * f32::EPSILON;

/// Four vectors as a structure of arrays: x, y and z.
pub(super) type Vectors = [Vec4; 3];

#[inline(always)]
pub(super) fn splat(vector: Vec3) -> Vectors {
    [Vec4::splat(vector.x), Vec4::splat(vector.y), Vec4::splat(vector.z)]
}

/// A slowness for testing four boxes, clamped so that it is finite in `f32`.
#[inline(always)]
pub(super) fn splat_slowness(slowness: DVec3) -> Vectors {
    splat(slowness.clamp(DVec3::splat(-1e20), DVec3::splat(1e20)).as_vec3())
}

#[inline(always)]
pub(super) fn each(axis: impl Fn(usize) -> Vec4) -> Vectors {
    [axis(0), axis(1), axis(2)]
}

#[inline(always)]
pub(super) fn dot(a: &Vectors, b: &Vectors) -> Vec4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Four boxes, relative to a nearby origin and padded for rounding error.
#[derive(Clone, Copy)]
pub(super) struct Boxes {
    pub low: Vectors,
    pub high: Vectors,
}

impl Boxes {
    /// The same box in all four lanes.
    #[inline]
    pub fn all(origin: DVec3, [low, high]: [DVec3; 2]) -> Self {
        let (low, high) = ((low - origin).as_vec3(), (high - origin).as_vec3());
        let room: f32 = low.abs().max(high.abs()).element_sum() * NARROW_ROUNDING;
        Self { low: splat(low - room), high: splat(high + room) }
    }

    pub fn set(&mut self, lane: usize, origin: DVec3, bounds: [DVec3; 2]) {
        let one: Self = Self::all(origin, bounds);
        for axis in 0..3 {
            (self.low[axis][lane], self.high[axis][lane]) = (one.low[axis].x, one.high[axis].x);
        }
    }

    #[inline]
    pub fn get(&self, lane: usize, origin: DVec3) -> [DVec3; 2] {
        [&self.low, &self.high].map(|[x, y, z]| origin + Vec3::new(x[lane], y[lane], z[lane]).as_dvec3())
    }
}

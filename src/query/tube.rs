//! A ray in a facet's grid space, with a bound on its error.

use glam::{DVec3, DVec4, Vec3Swizzles, Vec4Swizzles};

use super::probe::{narrowed, slowness};
use crate::surface::{greater, lesser};

/// The points within `radius`, along each axis, of `start + step × t` for `t` in `span`.
#[derive(Clone, Copy)]
pub(super) struct Tube {
    pub start: DVec3,
    pub step: DVec3,
    pub slowness: DVec3,
    pub radius: DVec3,
    pub span: [f64; 2],
}

impl Tube {
    #[inline(always)]
    pub fn new(start: DVec3, step: DVec3, radius: DVec3, span: [f64; 2]) -> Self {
        Self { start, step, slowness: step.map(slowness), radius, span }
    }

    /// The same tube in coordinates `(point − zero) × scale`.
    #[inline(always)]
    pub fn scaled(&self, zero: DVec3, scale: DVec3) -> Self {
        let (start, step, radius) = ((self.start - zero) * scale, self.step * scale, self.radius * scale.abs());
        Self { start, step, slowness: self.slowness / scale, radius, span: self.span }
    }

    /// With its first two axes exchanged.
    #[inline(always)]
    pub fn turned(&self) -> Self {
        let (start, step, radius) = (self.start.yxz(), self.step.yxz(), self.radius.yxz());
        Self { start, step, slowness: self.slowness.yxz(), radius, span: self.span }
    }

    /// The part of `span` over which it is between two bounds along an axis.
    #[inline(always)]
    pub fn between(&self, axis: usize, [low, high]: [f64; 2], span: [f64; 2]) -> Option<[f64; 2]> {
        narrowed(span, self.start[axis], self.slowness[axis], [low - self.radius[axis], high + self.radius[axis]])
    }

    /// The same for the distance from a plane, whose `w` is its constant term.
    #[inline(always)]
    pub fn across(&self, plane: DVec4, [low, high]: [f64; 2], span: [f64; 2]) -> Option<[f64; 2]> {
        let (start, blur) = (plane.dot(self.start.extend(1.0)), self.blur(plane));
        narrowed(span, start, slowness(plane.xyz().dot(self.step)), [low - blur, high + blur])
    }

    /// How much the tube's radius adds to its extent along a plane's normal.
    #[inline(always)]
    pub fn blur(&self, plane: DVec4) -> f64 {
        plane.xyz().abs().dot(self.radius)
    }

    /// The part of its span that is in a box.
    #[inline(always)]
    pub fn through(&self, [low, high]: [DVec3; 2]) -> Option<[f64; 2]> {
        let span: [f64; 2] = self.between(2, [low.z, high.z], self.span)?;
        self.between(1, [low.y, high.y], self.between(0, [low.x, high.x], span)?)
    }

    /// The greater of its two radii in the plane of the grid.
    #[inline(always)]
    pub fn width(&self) -> f64 {
        greater(self.radius.x, self.radius.y)
    }

    /// The two ends of its centre line.
    #[inline(always)]
    pub fn ends(&self) -> [DVec3; 2] {
        [self.start + self.step * self.span[0], self.start + self.step * self.span[1]]
    }

    #[inline(always)]
    pub fn bounds(&self) -> [DVec3; 2] {
        let [a, b] = self.ends();
        [a.min(b) - self.radius, a.max(b) + self.radius]
    }

    #[inline(always)]
    pub fn extent(&self, axis: usize, span: [f64; 2]) -> [f64; 2] {
        let (a, b) = (self.start[axis] + self.step[axis] * span[0], self.start[axis] + self.step[axis] * span[1]);
        [lesser(a, b) - self.radius[axis], greater(a, b) + self.radius[axis]]
    }
}

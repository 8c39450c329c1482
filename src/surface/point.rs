//! A point of the surface, and the arithmetic around it.

use glam::{DVec2, DVec3};

use crate::scene::FacetId;

/// Two ways of computing one point differ by less than this share of the terms that were summed.
pub(crate) const ROUNDING: f64 = 64.0 * f64::EPSILON;

#[derive(Clone, Copy)]
pub(crate) struct SurfacePoint {
    pub position: DVec3,
    pub facet: FacetId,
    /// In that facet's chart, relative to its origin.
    pub grid: DVec2,
}

impl SurfacePoint {
    /// The result stays in `self`'s facet and chart.
    #[inline]
    pub fn lerp(self, other: Self, share: f64) -> Self {
        Self { position: self.position.lerp(other.position, share), grid: self.grid.lerp(other.grid, share), ..self }
    }
}

/// Unlike `f64::min`, this compiles to one instruction. A NaN in `b` is ignored.
#[inline(always)]
pub(crate) fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if b < a { b } else { a }
}

#[inline(always)]
pub(crate) fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if b > a { b } else { a }
}

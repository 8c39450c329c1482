//! What the surface is searched with, and what the search hands it.

use glam::DVec3;

use crate::scene::FacetId;
use crate::surface::{Displaced, ROUNDING, SurfacePoint, greater, lesser};

/// A chart may miss its facet's corners by a few millionths of their distance, so bounds grow by this share.
pub(super) const PADDING: f64 = 1e-5;

/// A box with room for that, and for rounding.
#[inline]
pub(super) fn padded([low, high]: [DVec3; 2]) -> [DVec3; 2] {
    let padding: f64 = (high - low).element_sum() * PADDING + low.abs().element_sum() * 4.0 * ROUNDING;
    [low - padding, high + padding]
}

/// A ray or a box.
pub(super) trait Probe: Sized {
    /// How far along it first meets a box, given by its lowest and highest corner.
    fn enters(&self, bounds: [DVec3; 2]) -> Option<f64>;

    /// Nothing farther along is wanted. Negative infinity ends the search.
    fn limit(&self) -> f64;

    /// False only if it misses the hull.
    fn reaches(&self, hull: &Hull<'_>) -> bool;

    /// Bounds on where it is within `radius` of the line through two points, from 0 at one to 1 at the other.
    fn passes(&self, _line: [DVec3; 2], _radius: f64) -> Option<[f64; 2]> {
        Some([f64::NEG_INFINITY, f64::INFINITY])
    }

    /// Takes a triangle that is near it.
    fn take(&mut self, piece: &Piece);

    /// Takes the near triangles of a facet's relief.
    fn search(&mut self, relief: &Displaced<'_>) {
        relief.sweep(relief.cells, self);
    }
}

/// Everything within `margin` of the convex hull of some points.
pub(super) struct Hull<'a> {
    pub points: &'a [DVec3],
    pub margin: f64,
    /// Directions that its edges run in, more or less. They only make the test tighter.
    pub edges: &'a [DVec3],
}

/// One triangle of the surface.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// Counter-clockwise from the front. The first is `facet`'s own.
    pub corners: [SurfacePoint; 3],
    /// Whose material shades it.
    pub facet: FacetId,
    pub kind: Kind,
    /// Rounding may have moved it this far, in world units.
    pub slack: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Face,
    Strip { edge: usize },
    Cap,
}

impl Piece {
    #[inline]
    pub fn new(corners: [SurfacePoint; 3], kind: Kind, slack: f64) -> Self {
        Self { corners, facet: corners[0].facet, kind, slack }
    }

    /// The front normal, at twice the length of the area.
    pub fn area(&self) -> DVec3 {
        let [a, b, c] = self.corners.map(|corner| corner.position);
        (b - a).cross(c - a)
    }
}

/// The reciprocal of a speed. One that is zero counts as very slow, which spares every caller a special case.
#[inline(always)]
pub(super) fn slowness(speed: f64) -> f64 {
    1.0 / if speed.abs() < 1e-100 { 1e-100 } else { speed }
}

/// The part of `span` over which `start + t / slowness` is between two bounds, if there is any.
#[inline(always)]
pub(super) fn narrowed(span: [f64; 2], start: f64, slowness: f64, [low, high]: [f64; 2]) -> Option<[f64; 2]> {
    let (a, b) = ((low - start) * slowness, (high - start) * slowness);
    let span: [f64; 2] = [greater(span[0], lesser(a, b)), lesser(span[1], greater(a, b))];
    (span[0] <= span[1]).then_some(span)
}

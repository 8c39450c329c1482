//! The interface of a search: the `Probe` that searches the surface, and the `Piece`s (triangles) that it receives.

use glam::{DVec2, DVec3, Vec4};

use super::boxes::Boxes;
use crate::scene::{Facet, FacetId, box_around};
use crate::surface::{ROUNDING, SurfacePoint, greater, lesser};

/// A chart may miss its facet's corners by a few millionths of their distance, so bounds are padded by this fraction.
pub(super) const PADDING: f64 = 1e-5;

/// A box enlarged by [`PADDING`], and for rounding error.
#[inline]
pub(super) fn padded([low, high]: [DVec3; 2]) -> [DVec3; 2] {
    let padding: f64 = (high - low).element_sum() * PADDING + low.abs().element_sum() * 4.0 * ROUNDING;
    [low - padding, high + padding]
}

/// The intersection of two boxes, if they meet.
#[inline]
pub(super) fn shared(a: [DVec3; 2], b: [DVec3; 2]) -> Option<[DVec3; 2]> {
    let (low, high) = (a[0].max(b[0]), a[1].min(b[1]));
    low.cmple(high).all().then_some([low, high])
}

/// The shape that a query searches with: a ray, a box, a moving capsule or a closest-point search.
pub(super) trait Probe: Sized {
    /// Data that is computed once for all the [`Boxes`] that are relative to one origin.
    type Aim;

    /// The distance at which the probe first meets a box, which is given by its lowest and highest corner.
    fn enters(&self, bounds: [DVec3; 2]) -> Option<f64>;

    fn aim(&self, origin: DVec3) -> Self::Aim;

    /// As [`enters`](Self::enters), for four boxes. A miss gives infinity or a distance past the limit.
    fn enters_each(&self, aim: &Self::Aim, boxes: &Boxes) -> Vec4;

    /// False if visiting the nearer boxes first has no benefit.
    #[inline]
    fn wants_order(&self) -> bool {
        true
    }

    /// The direction of motion, or zero. Searching in this direction finds the nearest hit soonest.
    #[inline]
    fn heading(&self) -> DVec3 {
        DVec3::ZERO
    }

    /// Bounds on the part of a box that the probe can still reach.
    fn within(&self, bounds: [DVec3; 2]) -> Option<[DVec3; 2]>;

    /// The greatest distance that is still of interest. Negative infinity ends the search.
    fn limit(&self) -> f64;

    /// False only if the probe misses the hull.
    fn reaches(&self, hull: &Hull<'_>) -> bool;

    /// Bounds on the part of the line through two points that is within `radius` of the probe, as parameters from 0 at
    /// `from` to 1 at `to`. Parameters more than `beyond` outside 0 to 1 may be ignored.
    fn passes(&self, [from, to]: [DVec3; 2], radius: f64, beyond: f64) -> Option<[f64; 2]> {
        let [low, high] = self.within(box_around([from.lerp(to, -beyond), from.lerp(to, 1.0 + beyond)], radius))?;
        let ruler: DVec3 = (to - from) / from.distance_squared(to);
        let (middle, spread) = ((low.midpoint(high) - from).dot(ruler), (high - low).dot(ruler.abs()) / 2.0);
        Some([middle - spread, middle + spread])
    }

    /// Receives a triangle that is near the probe.
    fn take(&mut self, piece: &Piece);
}

/// Everything within `margin` of the convex hull of some points.
pub(super) struct Hull<'a> {
    pub points: &'a [DVec3],
    pub margin: f64,
    /// The approximate directions of the hull's edges. They are optional, and only make the test tighter.
    pub edges: &'a [DVec3],
}

/// One triangle of the surface.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// Counter-clockwise from the front. The first corner belongs to `facet`.
    pub corners: [SurfacePoint; 3],
    /// The facet whose material shades the triangle.
    pub facet: FacetId,
    pub kind: Kind,
    /// A bound on the rounding error of its position, in world units.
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

    /// The front normal, with a length of twice the area.
    pub fn area(&self) -> DVec3 {
        let [a, b, c] = self.corners.map(|corner| corner.position);
        (b - a).cross(c - a)
    }

    /// Whether the triangle is wider than rounding error alone could make it.
    pub fn has_area(&self) -> bool {
        let [a, b, c] = self.corners.map(|corner| corner.position);
        self.area().length() > self.slack * a.distance(b).max(a.distance(c)) / 16.0
    }

    /// The point with these barycentric weights.
    pub fn position_at(&self, weights: DVec3) -> DVec3 {
        let [a, b, c] = self.corners.map(|corner| corner.position);
        a + (b - a) * weights.y + (c - a) * weights.z
    }

    /// The grid coordinates of the point with these barycentric weights, in the chart of the facet that shades it.
    pub fn grid_at(&self, facet: &Facet, weights: DVec3) -> DVec2 {
        let grid = |corner: usize| self.shading_grid(facet, &self.corners[corner]);
        let (a, b, c) = (grid(0), grid(1), grid(2));
        a + (b - a) * weights.y + (c - a) * weights.z
    }

    /// A corner's coordinates in the grid of the shading facet. Across a strip, the texture continues outwards from
    /// that facet.
    #[inline]
    fn shading_grid(&self, facet: &Facet, corner: &SurfacePoint) -> DVec2 {
        if corner.facet == self.facet {
            return corner.grid;
        }
        let own: &SurfacePoint = &self.corners[0];
        let mut step: DVec3 = corner.position - own.position;
        if let Kind::Strip { edge } = self.kind {
            let [from, to] = facet.edge(edge);
            let along: DVec3 = step.project_onto(to.position - from.position);
            step = along - facet.inward(edge) * (step - along).length();
        }
        own.grid + facet.chart.grid_step(step)
    }
}

/// The reciprocal of a speed, called *slowness* throughout this module. Zero is treated as a tiny speed, so callers
/// need no special case.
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

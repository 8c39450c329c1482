//! The probe that moves a capsule in a straight line.
//!
//! The distance from a translating capsule to a convex shape is a convex function of time. So Newton's method
//! approaches the first contact from before it and never overshoots, and a distance that has stopped falling never
//! falls again. This is the conservative advancement of van den Bergen, "Ray Casting against General Convex Objects".

use glam::{DVec3, Vec4};

use super::axis::{Axis, Facing, Gap, Touch};
use super::boxes::{Boxes, NARROW_ROUNDING, Vectors, dot, each, splat, splat_slowness};
use super::probe::{Hull, Piece, Probe, narrowed, shared, slowness};
use crate::scene::box_around;
use crate::surface::{greater, lesser};

/// A penetration of less than this fraction of the radius does not stop the shape.
const GRAZE: f64 = 1e-5;
/// Newton's method stops within this fraction of the radius from a contact.
const PRECISION: f64 = 1e-9;
/// Each step at least halves the gap, so this limit is never reached.
const MOST_STEPS: usize = 128;

/// What a sweep assumes about the shape's starting position.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    /// The shape is clear of the surface. The search ends at the first triangle that overlaps it.
    Clear,
    Anywhere,
}

/// The best contact so far.
#[derive(Clone, Copy)]
pub(super) struct Best {
    pub distance: f64,
    /// The cosine between the motion and the direction to the contact. Among contacts at the start, the most head-on
    /// wins.
    approach: f64,
}

pub(super) struct Glide {
    axis: Axis,
    radius: f64,
    direction: DVec3,
    length: f64,
    start: Start,
    slowness: DVec3,
    /// The direction and the slowness, for four boxes.
    paces: [Vectors; 2],
    /// The bounding box of the whole sweep.
    swept: [DVec3; 2],
    pub best: Best,
    pub found: Option<Touch>,
    pub has_overlap: bool,
}

impl Glide {
    pub fn new(ends: [DVec3; 2], radius: f64, direction: DVec3, length: f64, start: Start) -> Self {
        let (axis, slowness) = (Axis::new(ends), direction.map(slowness));
        let mut glide: Self = Self {
            axis,
            radius,
            direction,
            length,
            start,
            slowness,
            paces: [splat(direction.as_vec3()), splat_slowness(slowness)],
            swept: axis.bounds,
            best: Best { distance: length, approach: f64::NEG_INFINITY },
            found: None,
            has_overlap: false,
        };
        glide.swept = glide.around([0.0, length]);
        glide
    }

    /// The bounding box of the sweep between two distances.
    #[inline]
    fn around(&self, span: [f64; 2]) -> [DVec3; 2] {
        let ([a, b], reach) = (span.map(|distance| self.direction * distance), self.radius + self.axis.slack);
        [self.axis.bounds[0] + a.min(b) - reach, self.axis.bounds[1] + a.max(b) + reach]
    }

    /// The first distance of a span at which the axis is within `reach` of a triangle, and the gap there. `gap` is the
    /// gap at the start of the span.
    #[inline]
    fn advance(&self, piece: &Piece, [mut distance, last]: [f64; 2], mut gap: Gap, reach: f64) -> Option<(f64, Gap)> {
        let near: f64 = reach + self.radius * PRECISION + self.axis.slack + piece.slack;
        for _ in 0..MOST_STEPS {
            let Some(normal) = gap.normal.filter(|_| gap.width > near) else { break };
            distance = step(distance, gap.width - reach, -normal.dot(self.direction), last)?;
            gap = self.axis.gap(piece, self.direction * distance);
        }
        Some((distance, gap))
    }
}

/// The distance at which `gap` closes, given its closing rate `pace`. `None` if it never closes, or closes after
/// `last`.
#[inline(always)]
fn step(distance: f64, gap: f64, pace: f64, last: f64) -> Option<f64> {
    (pace > 0.0).then(|| distance + gap / pace).filter(|&next| next <= last)
}

impl Probe for Glide {
    type Aim = DVec3;

    #[inline]
    fn enters(&self, bounds: [DVec3; 2]) -> Option<f64> {
        let near: [DVec3; 2] = shared(self.swept, bounds)?;
        Some(f64::from(self.enters_each(&near[0], &Boxes::all(near[0], near)).x))
            .filter(|&distance| distance <= self.limit())
    }

    #[inline]
    fn aim(&self, origin: DVec3) -> DVec3 {
        origin
    }

    #[inline(always)]
    fn enters_each(&self, &origin: &DVec3, boxes: &Boxes) -> Vec4 {
        let (facing, [direction, slowness]): (Facing<'_>, _) = (self.axis.facing(origin, boxes), &self.paces);
        let radius: Vec4 = Vec4::splat(self.radius as f32 * (1.0 + NARROW_ROUNDING) + facing.slack);
        let (mut first, mut last) = (Vec4::ZERO, Vec4::INFINITY);
        for (axis, &slowness) in slowness.iter().enumerate() {
            let (a, b) = ((facing.moves.low[axis] - radius) * slowness, (facing.moves.high[axis] + radius) * slowness);
            (first, last) = (first.max(a.min(b)), last.min(a.max(b)));
        }
        // The slab test treats the shape as a box. One Newton step removes most of the excess at the box's corners.
        let (clearance, towards) = facing.clearances(&each(|axis| direction[axis] * first));
        first += (clearance - radius).max(Vec4::ZERO) / dot(&towards, direction).max(Vec4::splat(1e-20));
        Vec4::select(first.cmple(last), first, Vec4::INFINITY)
    }

    #[inline]
    fn within(&self, bounds: [DVec3; 2]) -> Option<[DVec3; 2]> {
        let ([low, high], mut span) = (self.around([0.0; 2]), [0.0, self.limit()]);
        for axis in 0..3 {
            span =
                narrowed(span, 0.0, self.slowness[axis], [bounds[0][axis] - high[axis], bounds[1][axis] - low[axis]])?;
        }
        shared(self.around(span), bounds)
    }

    #[inline]
    fn limit(&self) -> f64 {
        if self.has_overlap { f64::NEG_INFINITY } else { self.best.distance }
    }

    fn reaches(&self, hull: &Hull<'_>) -> bool {
        let Some(mut distance) = self.enters(box_around(hull.points.iter().copied(), hull.margin)) else {
            return false;
        };
        for _ in 0..2 {
            let (clearance, towards) = self.axis.clearance(hull, self.direction * distance);
            if clearance <= self.radius {
                break;
            }
            let pace: f64 = towards.dot(self.direction);
            let Some(next) = step(distance, clearance - self.radius, pace, self.limit()) else { return false };
            distance = next;
        }
        true
    }

    fn take(&mut self, piece: &Piece) {
        let graze: f64 = lesser(self.radius * GRAZE + 4.0 * (self.axis.slack + piece.slack), self.radius / 2.0);
        // A graze is judged over a distance of at least the radius. Otherwise a series of short sweeps would gradually
        // sink in.
        let (last, farthest) = (self.limit(), greater(self.length, self.radius));

        // The test against the triangle's plane rejects most triangles, and gives the others a starting distance.
        let mut first: f64 = 0.0;
        if let Some(normal) = piece.area().try_normalize() {
            let heights = piece.corners.each_ref().map(|corner| (self.axis.start - corner.position).dot(normal));
            let side: f64 = 1.0_f64.copysign(heights[0]);
            let height: f64 =
                (DVec3::from(heights) * side).min_element() + lesser(0.0, self.axis.step.dot(normal) * side);
            let pace: f64 = -normal.dot(self.direction) * side;
            if height >= self.radius - graze / 2.0 {
                first = greater(0.0, (height - self.radius) / pace);
                if pace * (farthest + self.radius) <= height - self.radius + graze || first > last {
                    return;
                }
            }
        }

        let gap: Gap = self.axis.gap(piece, self.direction * first);
        if first == 0.0 && self.start == Start::Clear && gap.width < self.radius - graze / 2.0 {
            self.has_overlap |= piece.has_area();
            return;
        }
        let Some((distance, gap)) = self.advance(piece, [first, last], gap, self.radius) else { return };
        let approach: f64 = -gap.normal.unwrap_or_else(|| piece.area().normalize_or_zero()).dot(self.direction);
        let is_better: bool = distance < last || (distance == last && approach > self.best.approach);
        let sinks_in = || -> bool {
            let span: [f64; 2] = [distance, greater(farthest, distance + self.radius)];
            approach > 0.1 || self.advance(piece, span, gap, self.radius - graze).is_some()
        };
        let is_deep: bool = gap.width < self.radius - graze;
        if is_better && (if is_deep { approach > GRAZE } else { sinks_in() }) && piece.has_area() {
            (self.best, self.found) = (Best { distance, approach }, Some(Touch { piece: *piece, gap }));
        }
    }
}

//! The axis of a capsule, and its distance from triangles, boxes and hulls.

use glam::{DVec3, Vec3, Vec4};

use super::boxes::{Boxes, NARROW_ROUNDING, Vectors, dot, each, splat};
use super::probe::{Hull, Piece};
use crate::surface::{ROUNDING, greater, lesser};

/// A segment, which may be a point.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub start: DVec3,
    pub step: DVec3,
    /// `step / |step|²`. Its dot product with a vector from `start` is the position along the axis, from 0 to 1.
    ruler: DVec3,
    pub bounds: [DVec3; 2],
    /// A bound on the rounding error of its position, in world units.
    pub slack: f64,
    /// It is not parallel to a coordinate axis, so its bounding box fits loosely.
    is_slanted: bool,
}

/// The shortest segment from a triangle to an axis.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    /// The barycentric weights of the closest point on the triangle.
    pub weights: DVec3,
    pub width: f64,
    /// The unit direction from the triangle to the axis. `None` if the width is within rounding error of zero.
    pub normal: Option<DVec3>,
}

/// A triangle that a query found, and its gap to the axis.
pub(super) struct Touch {
    pub piece: Piece,
    pub gap: Gap,
}

/// An axis prepared for tests against four boxes.
pub(super) struct Facing<'a> {
    /// For each box, the translations that would make the axis's bounding box overlap it.
    pub moves: Boxes,
    /// A bound on the rounding error of the axis's position, including the conversion to `f32`.
    pub slack: f32,
    boxes: &'a Boxes,
    /// The axis's `start`, `step` and `ruler`, if it is slanted.
    line: Option<[Vec3; 3]>,
}

impl Axis {
    pub fn new([start, end]: [DVec3; 2]) -> Self {
        let step: DVec3 = end - start;
        let slack: f64 = start.abs().max(end.abs()).element_sum() * ROUNDING;
        let ruler: DVec3 =
            if step.length() > greater(slack, 1e-30) { step / step.length_squared() } else { DVec3::ZERO };
        let is_slanted: bool = step.abs().element_sum() > 1.01 * step.abs().max_element();
        Self { start, step, ruler, bounds: [start.min(end), start.max(end)], slack, is_slanted }
    }

    /// The gap to a triangle, with the axis translated by `shift`.
    #[inline]
    pub fn gap(&self, piece: &Piece, shift: DVec3) -> Gap {
        let [a, b, c] = piece.corners.each_ref().map(|corner| corner.position - self.start - shift);
        let places: DVec3 = DVec3::new(a.dot(self.ruler), b.dot(self.ruler), c.dot(self.ruler));
        let from_end = |end: f64| (closest([a, b, c].map(|corner| corner - self.step * end)), end);
        let (weights, place) = if places.max_element() <= 0.0 {
            from_end(0.0)
        } else if places.min_element() >= 1.0 {
            from_end(1.0)
        } else {
            // The distance is convex along the axis, so its minimum is that of the infinite line, clamped to the
            // segment.
            let weights: DVec3 =
                closest([a - self.step * places.x, b - self.step * places.y, c - self.step * places.z]);
            match weights.dot(places) {
                ..0.0 => from_end(0.0),
                1.0.. => from_end(1.0),
                place => (weights, place),
            }
        };
        let across: DVec3 = self.step * place - (a * weights.x + b * weights.y + c * weights.z);
        let width: f64 = across.length();
        Gap { weights, width, normal: (width > 16.0 * (self.slack + piece.slack)).then(|| across / width) }
    }

    /// A lower bound on the distance to a hull, with the axis translated by `shift`. Also returns the separating
    /// direction, which points from the axis to the hull.
    pub fn clearance(&self, hull: &Hull<'_>, shift: DVec3) -> (f64, DVec3) {
        let start: DVec3 = self.start + shift;
        let middle: DVec3 = hull.points.iter().sum::<DVec3>() / hull.points.len() as f64 - start;
        let towards: DVec3 = middle - self.step * middle.dot(self.ruler).clamp(0.0, 1.0);
        let along = |direction: DVec3| -> (f64, DVec3) {
            let direction: DVec3 = direction.normalize_or(DVec3::Y);
            let near: f64 = hull.points.iter().map(|&point| (point - start).dot(direction)).fold(f64::INFINITY, lesser);
            (near - greater(0.0, self.step.dot(direction)) - hull.margin - self.slack, direction)
        };
        let [first, second, ..] = hull.edges else { return along(towards) };
        // For a wide, thin hull, the normal of its plane gives a tighter bound.
        let normal: DVec3 = first.cross(*second);
        let (round, flat) = (along(towards), along(normal * normal.dot(towards).signum()));
        if flat.0 > round.0 { flat } else { round }
    }

    #[inline(always)]
    pub fn facing<'a>(&self, origin: DVec3, boxes: &'a Boxes) -> Facing<'a> {
        let (low, high) = ((self.bounds[0] - origin).as_vec3(), (self.bounds[1] - origin).as_vec3());
        let slack: f32 = low.abs().max(high.abs()).element_sum() * NARROW_ROUNDING + self.slack as f32;
        let (low, high) = (splat(low), splat(high));
        Facing {
            moves: Boxes { low: each(|it| boxes.low[it] - high[it]), high: each(|it| boxes.high[it] - low[it]) },
            slack,
            boxes,
            line: self.is_slanted.then(|| [(self.start - origin).as_vec3(), self.step.as_vec3(), self.ruler.as_vec3()]),
        }
    }
}

impl Facing<'_> {
    /// As [`Axis::clearance`] for each of the four boxes, with one shift per box. The slack is not subtracted.
    #[inline(always)]
    pub fn clearances(&self, shifts: &Vectors) -> (Vec4, Vectors) {
        let unit = |vectors: Vectors| -> (Vec4, Vectors) {
            let length: Vec4 = dot(&vectors, &vectors).sqrt();
            let scale: Vec4 = length.max(Vec4::splat(1e-18)).recip();
            (length, each(|it| vectors[it] * scale))
        };
        let Boxes { low, high } = &self.moves;
        let upright: (Vec4, Vectors) = unit(each(|it| shifts[it].max(low[it]).min(high[it]) - shifts[it]));
        let Some([start, step, ruler]) = self.line.map(|line| line.map(splat)) else { return upright };

        let Boxes { low, high } = self.boxes;
        let middle: Vectors = each(|it| (low[it] + high[it]) * 0.5 - start[it] - shifts[it]);
        let place: Vec4 = dot(&middle, &ruler).max(Vec4::ZERO).min(Vec4::ONE);
        let (_, towards) = unit(each(|it| middle[it] - step[it] * place));
        let spread: Vec4 = dot(&each(|it| towards[it].abs()), &each(|it| high[it] - low[it])) * 0.5;
        let slanted: Vec4 = dot(&middle, &towards) - spread - dot(&step, &towards).max(Vec4::ZERO);
        let is_wider = slanted.cmpgt(upright.0);
        (Vec4::select(is_wider, slanted, upright.0), each(|it| Vec4::select(is_wider, towards[it], upright.1[it])))
    }
}

/// The barycentric weights of a triangle's closest point to the origin. The triangle may be degenerate.
#[inline]
fn closest([a, b, c]: [DVec3; 3]) -> DVec3 {
    let (ab, bc, ca) = (b - a, c - b, a - c);
    let normal: DVec3 = ca.cross(ab);
    let shares: DVec3 = DVec3::new(b.cross(bc).dot(normal), c.cross(ca).dot(normal), a.cross(ab).dot(normal));
    // In a sliver, rounding error dominates the weights, so the closest point on an edge is used.
    let is_wide: bool = normal.length_squared() > 1e-12 * (ab.length_squared() + ca.length_squared()).powi(2);
    if is_wide && shares.min_element() >= 0.0 && shares.element_sum() > 0.0 {
        return shares / shares.element_sum();
    }
    let on_edge = |from: DVec3, along: DVec3| -> (f64, f64) {
        let share: f64 = lesser(1.0, greater(0.0, -from.dot(along) / along.length_squared()));
        ((from + along * share).length_squared(), share)
    };
    let (first, second, third) = (on_edge(a, ab), on_edge(b, bc), on_edge(c, ca));
    if first.0 <= lesser(second.0, third.0) {
        DVec3::new(1.0 - first.1, first.1, 0.0)
    } else if second.0 <= third.0 {
        DVec3::new(0.0, 1.0 - second.1, second.1)
    } else {
        DVec3::new(third.1, 0.0, 1.0 - third.1)
    }
}

//! Bounds the error of one triangle against a stamped surface at every point, and finds where a vertex would help most.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::scene::{Brush, Effect, Imprint, StampId, rect_around, rects_meet};

/// A function over a triangle: its values at the corners, and a bound on its distance from the plane through them.
#[derive(Clone, Copy)]
struct Estimate {
    at: DVec3,
    error: f64,
}

impl Estimate {
    /// Interpolating a product of planes errs by at most a third of the largest product of their changes along an edge.
    fn times(self, other: Self) -> Self {
        let [own, its] = [self, other].map(|it| it.at.abs().max_element());
        let planes: f64 = ((self.at - self.at.yzx()) * (other.at - other.at.yzx())).abs().max_element() / 3.0;
        Self { at: self.at * other.at, error: planes + own * other.error + (its + other.error) * self.error }
    }
}

/// A cache keyed by edge (lower vertex first) and imprint: the brush's largest error on the edge, and how far along the
/// edge that is. An edge is part of many triangles before it is split.
pub(super) type Known = FxHashMap<([u32; 2], StampId), (f64, f64)>;

pub(super) struct Misfit {
    /// The offsets of the corners after the imprints are applied.
    pub offsets: DVec3,
    pub error: f64,
    /// The barycentric coordinates of the largest error. `None` if the error is mostly due to the triangle's size.
    pub worst: Option<DVec3>,
}

impl Misfit {
    /// Each corner is a pair of grid coordinates and an offset.
    pub fn new(vertices: [u32; 3], corners: [DVec3; 3], imprints: &[&Arc<Imprint>], known: &mut Known) -> Self {
        let grids: [DVec2; 3] = corners.map(|corner| corner.xy());
        let mut surface: Estimate = Estimate { at: corners.map(|corner| corner.z).into(), error: 0.0 };
        let (mut of_brushes, mut worst): (f64, (f64, Option<DVec3>)) = (0.0, (0.0, None));
        for imprint in imprints {
            let (brush, points) = (&imprint.brush, grids.map(|grid| imprint.point.at(grid)));
            let is_outside: bool = !rects_meet(rect_around(points), [DVec2::ZERO, brush.cells()]);
            if is_outside || imprint.ramps_over(&grids).iter().any(|ramp| ramp[1] <= 0.0) {
                continue;
            }
            let values: [DVec3; 3] = points.map(|point| point.extend(brush.at(point)));
            let on_edges = (0..3).map(|edge| {
                let mut ends: [usize; 2] = [edge, (edge + 1) % 3];
                ends.sort_unstable_by_key(|&end| vertices[end]);
                let key = (ends.map(|end| vertices[end]), imprint.id);
                let (error, share) =
                    *known.entry(key).or_insert_with(|| worst_along(brush, ends.map(|end| values[end])));
                (error, DVec3::AXES[ends[0]].lerp(DVec3::AXES[ends[1]], share))
            });
            let (error, shares) = on_edges.fold(worst_inside(brush, values), |a, b| if b.0 >= a.0 { b } else { a });
            // The second derivative of the ramps' product is at most 6 times the square of their change.
            let weight: Estimate = Estimate {
                at: grids.map(|grid| imprint.weight(grid)).into(),
                error: (0.75 * imprint.ramps_change(&grids).powi(2)).min(1.0),
            };
            let strength: Estimate = Estimate { at: values.map(|value| value.z).into(), error }.times(weight);
            let gain: f64;
            (surface, gain) = match imprint.effect {
                Effect::Shift(depth) => {
                    let error: f64 = surface.error + strength.error * depth.abs();
                    (Estimate { at: surface.at + strength.at * depth, error }, depth.abs())
                }
                Effect::Flatten(level) => {
                    let level: DVec3 = grids.map(|grid| level.at(grid)).into();
                    let above: Estimate = Estimate { at: surface.at - level, ..surface };
                    let left: Estimate = above.times(Estimate { at: 1.0 - strength.at, ..strength });
                    (Estimate { at: level + left.at, ..left }, above.at.abs().max_element())
                }
            };
            let own: f64 = error * gain * weight.at.max_element();
            of_brushes += own;
            worst = if own > worst.0 { (own, Some(shares)) } else { worst };
        }
        Self { offsets: surface.at, error: surface.error, worst: worst.1.filter(|_| 2.0 * of_brushes >= surface.error) }
    }
}

/// The largest distance between a brush and a segment whose ends lie on it, and how far along the segment that is.
/// Outside the brush, the error is largest where the segment crosses the border.
fn worst_along(brush: &Brush, [from, to]: [DVec3; 2]) -> (f64, f64) {
    let step: DVec3 = to - from;
    let pace: DVec2 = DVec2::select(step.xy().cmpeq(DVec2::ZERO), DVec2::splat(1e-200), step.xy());
    let (first, last) = (-from.xy() / pace, (brush.cells() - from.xy()) / pace);
    let (start, end) = (first.min(last).max_element().max(0.0), first.max(last).min_element().min(1.0));
    if start >= end {
        return (0.0, 0.5);
    }
    let (error, share) = brush.values().along([from + step * start, from + step * end]);
    (error, start + (end - start) * share)
}

/// The largest error at the brush's samples inside a triangle, and its barycentric coordinates.
fn worst_inside(brush: &Brush, corners @ [a, b, c]: [DVec3; 3]) -> (f64, DVec3) {
    let (area, sides) = ((b - a).xy().perp_dot((c - a).xy()), (b - a).xy().length() * (c - a).xy().length());
    // A triangle that the brush sees edge on has no interior.
    if area.abs() <= 1e-9 * sides {
        return (0.0, DVec3::X);
    }
    let (error, point) = brush.values().inside(corners);
    let [a, b, c] = corners.map(|corner| corner.xy() - point);
    (error, DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area)
}

//! How far one triangle is from a pressed surface, at every point of it, and where a vertex would help most.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::scene::{Brush, Effect, Imprint, StampId, rect_around, rects_meet};

/// A function over a triangle: its values at the corners, and how far it is from the plane through those.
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

/// For each edge, lower vertex first, and each imprint: the largest error of its brush there, and how far along that is.
/// An edge is in many triangles before it goes.
pub(super) type Known = FxHashMap<([u32; 2], StampId), (f64, f64)>;

pub(super) struct Misfit {
    /// The offsets of the corners once they are pressed.
    pub offsets: DVec3,
    pub error: f64,
    /// Where it errs most, as shares of the corners. `None` if the triangle is simply too large.
    pub worst: Option<DVec3>,
}

impl Misfit {
    /// For corners that have grid coordinates and an offset.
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
            // The ramps' product curves by at most 6 times the square of their change.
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

/// The most that a line between two values of a brush is from it, and how far along that is. Outside the brush, it errs
/// most where it crosses the border.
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

/// The same for the samples inside a triangle, with the shares of its corners.
fn worst_inside(brush: &Brush, corners @ [a, b, c]: [DVec3; 3]) -> (f64, DVec3) {
    let (area, sides) = ((b - a).xy().perp_dot((c - a).xy()), (b - a).xy().length() * (c - a).xy().length());
    // Seen edge on, it has no inside.
    if area.abs() <= 1e-9 * sides {
        return (0.0, DVec3::X);
    }
    let (error, point) = brush.values().inside(corners);
    let [a, b, c] = corners.map(|corner| corner.xy() - point);
    (error, DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area)
}

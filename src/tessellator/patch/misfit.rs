//! How far one triangle is from a pressed surface, at every point of it, and where a vertex would help most.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::scene::{Brush, Effect, Imprint, rect_around, rects_meet};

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

pub(super) struct Misfit {
    /// The offsets of the corners once they are pressed.
    pub offsets: DVec3,
    pub error: f64,
    /// Where it errs most, as shares of the corners. `None` if the triangle is simply too large.
    pub worst: Option<DVec3>,
}

impl Misfit {
    /// For corners that have grid coordinates and an offset.
    pub fn new(corners: [DVec3; 3], imprints: &[&Arc<Imprint>]) -> Self {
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
            let (error, shares) = worst_under(brush, values);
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

/// The most that a triangle through three values of a brush is from it, and where. Outside the brush, it errs most where
/// it crosses the border.
fn worst_under(brush: &Brush, corners @ [a, b, c]: [DVec3; 3]) -> (f64, DVec3) {
    let mut worst: (f64, DVec3) = (0.0, DVec3::X);
    for edge in 0..3 {
        let (from, step) = (corners[edge], corners[(edge + 1) % 3] - corners[edge]);
        let Some([start, end]) = over_brush(from.xy(), step.xy(), brush.cells()) else { continue };
        let (error, share) = brush.values().along([from + step * start, from + step * end]);
        if error > worst.0 {
            worst = (error, DVec3::AXES[edge].lerp(DVec3::AXES[(edge + 1) % 3], start + (end - start) * share));
        }
    }
    let (area, sides) = ((b - a).xy().perp_dot((c - a).xy()), (b - a).xy().length() * (c - a).xy().length());
    // Seen edge on, it has no inside.
    let (error, point) = if area.abs() > 1e-9 * sides { brush.values().inside(corners) } else { (0.0, DVec2::ZERO) };
    if error <= worst.0 {
        return worst;
    }
    let [a, b, c] = corners.map(|corner| corner.xy() - point);
    (error, DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area)
}

/// The shares of a step between which it is over a brush that has these cells.
fn over_brush(from: DVec2, step: DVec2, cells: DVec2) -> Option<[f64; 2]> {
    let step: DVec2 = DVec2::select(step.cmpeq(DVec2::ZERO), DVec2::splat(1e-200), step);
    let (first, last) = (-from / step, (cells - from) / step);
    Some([first.min(last).max_element().max(0.0), first.max(last).min_element().min(1.0)]).filter(|[a, b]| a < b)
}

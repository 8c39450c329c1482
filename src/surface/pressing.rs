//! Imprints at full resolution: triangles are halved until they are finer than the brushes, and then moved.
//!
//! Whether an edge is halved depends on that edge alone, so the triangles on both its sides agree.

use glam::{DVec2, DVec4, Vec4Swizzles};
use smallvec::SmallVec;

use crate::field::interval::range_of;
use crate::scene::{Imprints, Near, Rect, rect_around, rects_meet};

/// The longest edge allowed, in brush cells. Halving a round length never gives this value, so rounding cannot decide a
/// split.
const LONGEST: f64 = 0.7303;
/// The most that the ramps may change along one edge.
const MOST_RAMP: f64 = 0.0413;

/// Pads a rectangle by its own size, but at most one cell. Imprints that overlap the result count as near.
fn surroundings([low, high]: Rect) -> Rect {
    let margin: f64 = (high - low).max_element().min(1.0);
    [low - margin, high + margin]
}

fn around(simplex: &[DVec4]) -> Rect {
    rect_around(simplex.iter().map(|point| point.xy()))
}

/// Presses the faded triangles or segments of one facet.
pub(super) struct Pressing<'a, W> {
    pub imprints: &'a Imprints,
    /// Halving stops early where the result is certain to be within this distance of the full-resolution result.
    pub tolerance: f64,
    /// Parts that are not wanted, given bounds on their offsets, are left out.
    pub wanted: &'a W,
}

impl<W: Fn(&[DVec4], [f64; 2]) -> bool> Pressing<'_, W> {
    pub fn press(&self, simplex: &[DVec4], out: &mut impl FnMut(&[DVec4])) {
        self.halve(self.imprints.deep(surroundings(around(simplex))), simplex, out);
    }

    /// Above 1 if an edge is too long.
    fn coarseness(&self, imprints: &Near<'_>, ends: [DVec2; 2]) -> f64 {
        let (rect, mut coarseness, mut rise): (Rect, f64, f64) = (surroundings(rect_around(ends)), 0.0, 0.0);
        for imprint in imprints.iter().filter(|imprint| rects_meet(imprint.rect, rect)) {
            let (cells, ramps) = (imprint.point.change(ends[1] - ends[0]).length(), imprint.ramps_change(&ends));
            coarseness = coarseness.max(cells / LONGEST).max(ramps / MOST_RAMP);
            rise += imprint.most_rise(cells, ramps);
        }
        if self.tolerance > 0.0 { coarseness.min(rise / self.tolerance) } else { coarseness }
    }

    fn halve(&self, mut near: Near<'_>, simplex: &[DVec4], out: &mut impl FnMut(&[DVec4])) {
        let (rect, count) = (around(simplex), simplex.len());
        near.retain(|imprint| rects_meet(imprint.rect, surroundings(rect)));
        let edges = (0..count * (count - 1) / 2).map(|edge| [edge, (edge + 1) % count]);
        let measured = edges.map(|edge| (self.coarseness(&near, edge.map(|end| simplex[end].xy())), edge));
        let coarsest = measured.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 > 1.0).map(|it| it.1);
        let middle = |[from, to]: [usize; 2]| (simplex[from] + simplex[to]) / 2.0;
        // Far from the chart's origin, an edge can be too short for its midpoint to be representable.
        let Some(edge) = coarsest.filter(|&edge| edge.iter().all(|&end| simplex[end].xy() != middle(edge).xy())) else {
            let pressed =
                |point: &DVec4| point.with_z(near.iter().fold(point.z, |offset, it| it.pressed(point.xy(), offset)));
            return out(&simplex.iter().map(pressed).collect::<SmallVec<[DVec4; 3]>>());
        };
        let offsets: [f64; 2] = range_of(simplex.iter().map(|point| point.z));
        if (self.wanted)(simplex, self.imprints.pressed_range(rect, offsets)) {
            for replaced in [edge[1], edge[0]] {
                let mut half: SmallVec<[DVec4; 3]> = simplex.into();
                half[replaced] = middle(edge);
                self.halve(near.clone(), &half, out);
            }
        }
    }
}

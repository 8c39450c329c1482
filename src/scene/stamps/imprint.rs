//! An imprint: what one stamp does to the offsets of one facet, after its fades and before its mitres.

use glam::{DVec2, Vec4};

use super::brush::Brush;
use super::rect::{Rect, corners, rects_meet};
use crate::field::interval::{product, range_of};
use crate::scene::chart::Linear;
use crate::scene::handle::StampId;
use crate::scene::tree::rect_around;

/// What happens to an offset where the imprint has its full [strength](Imprint::strength).
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effect {
    /// This amount is added to the offset.
    Shift(f64),
    /// This level replaces the offset.
    Flatten(Linear<f64>),
}

#[derive(PartialEq)]
pub(crate) struct Imprint {
    pub id: StampId,
    /// A hash of everything that affects the imprint's shape or colour.
    pub key: u64,
    pub brush: Brush,
    /// Maps grid coordinates to a brush point.
    pub point: Linear<DVec2>,
    /// The imprint fades out as any of these goes from 1 to 0: in front of the stamp, behind it, and on surfaces that
    /// face away.
    pub ramps: [Linear<f64>; 3],
    pub effect: Effect,
    /// Linear; `None` if it paints nothing.
    pub tint: Option<Vec4>,
    /// The imprint has no effect outside this rectangle.
    pub rect: Rect,
    /// The imprint depends on no heights or earlier imprints outside this rectangle, which contains `rect`.
    pub(super) searched: Rect,
    /// Bounds on the sum of this shift and all earlier ones, anywhere under this imprint.
    pub(super) shift: [f64; 2],
    /// Bounds on how far flattening moves the facet's own relief. Both `shift` and `pull` include 0.
    pub(super) pull: [f64; 2],
}

/// A ramp's factor of the strength. It is a smoothstep, so that the normals have no creases.
#[inline]
pub(super) fn eased(ramp: f64) -> f64 {
    let share: f64 = ramp.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

impl Imprint {
    /// Whether the imprint moves the surface, as opposed to only painting it.
    #[inline]
    pub fn has_depth(&self) -> bool {
        self.effect != Effect::Shift(0.0)
    }

    /// The product of the eased ramps, which scales the brush.
    #[inline]
    pub fn weight(&self, grid: DVec2) -> f64 {
        self.ramps.iter().map(|ramp| eased(ramp.at(grid))).product()
    }

    #[inline]
    pub fn strength(&self, grid: DVec2) -> f64 {
        self.brush.at(self.point.at(grid)) * self.weight(grid)
    }

    /// Applies the imprint to an offset at a point.
    #[inline]
    pub fn pressed(&self, grid: DVec2, offset: f64) -> f64 {
        match self.effect {
            _ if !rects_meet(self.rect, [grid; 2]) => offset,
            Effect::Shift(depth) => offset + depth * self.strength(grid),
            Effect::Flatten(level) => offset + (level.at(grid) - offset) * self.strength(grid),
        }
    }

    /// For each ramp, its least and greatest value in the hull of some points.
    pub fn ramps_over(&self, points: &[DVec2]) -> [[f64; 2]; 3] {
        self.ramps.map(|ramp| range_of(points.iter().map(|&point| ramp.at(point))))
    }

    /// The sum of the ramps' changes over the convex hull of `points`. Ramps that are saturated throughout do not
    /// count.
    pub fn ramps_change(&self, points: &[DVec2]) -> f64 {
        self.ramps_over(points).into_iter().filter(|ramp| ramp[0] < 1.0).map(|[low, high]| high - low).sum()
    }

    /// Bounds on its strength in the hull of some points.
    pub fn strengths(&self, points: &[DVec2]) -> [f64; 2] {
        let weights = self.ramps_over(points).into_iter().map(|ramp| ramp.map(eased));
        weights.fold(self.brush.range_in(rect_around(points.iter().map(|&point| self.point.at(point)))), product)
    }

    /// Bounds on the offsets in `rect` after the imprint, given their range before it.
    pub(super) fn pressed_range(&self, rect: Rect, [low, high]: [f64; 2]) -> [f64; 2] {
        let corners: [DVec2; 4] = corners([rect[0].max(self.rect[0]), rect[1].min(self.rect[1])]);
        let [least, most] = self.strengths(&corners);
        let is_all_over: bool = self.rect[0].cmple(rect[0]).all() && rect[1].cmple(self.rect[1]).all();
        let strengths: [f64; 2] = if is_all_over { [least, most] } else { [least.min(0.0), most.max(0.0)] };
        match self.effect {
            Effect::Shift(depth) => {
                let [down, up] = product(strengths, [depth; 2]);
                [low + down, high + up]
            }
            Effect::Flatten(level) => {
                let levels: [f64; 2] = range_of(corners.map(|corner| level.at(corner)));
                let drawn = |from: f64, to: f64| range_of(strengths.map(|share| from + (to - from) * share));
                [drawn(low, levels[0])[0], drawn(high, levels[1])[1]]
            }
        }
    }

    /// A bound on the change of the imprint's displacement along an edge that crosses `cells` brush cells, and over
    /// which the ramps change by `ramps`.
    pub fn most_rise(&self, cells: f64, ramps: f64) -> f64 {
        let [low, high] = self.brush.range();
        let change: f64 = self.brush.steepest() * cells + 1.5 * ramps * high.max(-low);
        match self.effect {
            Effect::Shift(depth) => change * depth.abs(),
            // The distance to the level varies too.
            Effect::Flatten(_) => change * 2.0 * (self.pull[1] - self.pull[0] + self.shift[1] - self.shift[0]),
        }
    }

    /// Bounds on this imprint's own shift, without earlier ones.
    pub(super) fn own_shift(&self) -> [f64; 2] {
        if let Effect::Shift(depth) = self.effect { product(self.brush.range(), [depth; 2]) } else { [0.0; 2] }
    }
}

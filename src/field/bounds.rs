//! Bounds on a composite over a rectangle, summed from the bounds of its maps.

use glam::DVec2;

use super::composite::{Base, Composite, Term};
use super::interval::{product, sum};
use super::placed::{Placed, of_extent};
use super::tiled::TiledHeights;
use crate::height::{CellRect, Extent, SampleGrid, Summary};
use crate::key::mix;

/// Windows of at most this many base cells a side are bounded by a tiled base's samples. The source states bounds only
/// for whole tiles, and those would put the eye inside the shell of every window on the tile.
const MOST_READ: i64 = 96;

const ANY_STEEPNESS: [f64; 2] = [0.0, f64::INFINITY];

/// Whether bounds may be computed from a tiled base's samples, which may mean waiting for tiles.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Samples {
    Read,
    Spared,
}

/// In world units.
pub(super) struct Bounds {
    /// The low end is above the high end where there are only holes.
    pub base: [f64; 2],
    pub holes: bool,
    /// Bounds on what the layers add to the base.
    pub detail: [f64; 2],
    /// One bit for each layer that may have weight.
    pub present: u32,
}

impl Composite {
    /// Computes the fields that apply to the whole plane: `rounding`, `whole` and `detail`.
    pub(super) fn measured(mut self) -> Self {
        let gain =
            |term: &Term| [term.slopes, term.altitudes].into_iter().flatten().map(|it| it.gain()).sum::<f64>() + 1.0;
        let reach = |term: &Term| heights_of(term, whole_range(term.heights.placed())).map(f64::abs);
        let terms: f64 =
            self.terms.iter().map(|it| gain(it) * (reach(it)[0] + reach(it)[1] + f64::from(it.depth.abs()))).sum();
        self.rounding = terms * 4.0 * f64::from(f32::EPSILON / self.softness.unwrap_or(1.0));

        let base: Summary = self.base.placed().heights.source.whole();
        let bounds: Bounds = self.sum(of_extent(base.extent), ANY_STEEPNESS, whole_range, whole_range);
        let weights = self.terms.iter().flat_map(|term| &term.weights).map(|weights| weights.map.whole().key);
        self.whole = Summary { extent: self.extent(&bounds), key: weights.fold(mix(self.key, base.key), mix) };
        self.detail = bounds.detail;
        self
    }

    /// The tiled base and its samples under `rect`, if there are few enough to compute bounds from.
    pub(super) fn samples_under(&self, rect: CellRect) -> Option<(&TiledHeights, CellRect)> {
        let Base::Tiled(tiled, ruler) = &self.base else { return None };
        Some((tiled, ruler.cover(rect))).filter(|(_, cover)| cover.cells().max_element() <= MOST_READ)
    }

    fn base_range(&self, rect: CellRect, samples: Samples) -> ([f64; 2], bool) {
        let base: Placed<'_> = self.base.placed();
        match self.samples_under(rect) {
            Some((_, cover)) if samples == Samples::Spared => of_extent(base.heights.summary(cover).extent),
            Some((_, cover)) if base.corners(rect).is_none() => {
                let mut values: Vec<f32> = Vec::new();
                base.heights.read(cover, &mut values);
                of_extent(Extent::of(&values))
            }
            _ => base.range(rect),
        }
    }

    fn steepness_range(&self, rect: CellRect, samples: Samples) -> [f64; 2] {
        let (base, may_read) = (self.base.placed(), samples == Samples::Read || !self.is_tiled());
        let Some(corners) = base.corners(rect).filter(|_| may_read && self.has_slope_rule()) else {
            return ANY_STEEPNESS;
        };
        let (mut low, mut high, mut steepest) = (DVec2::INFINITY, DVec2::NEG_INFINITY, 0.0_f64);
        for gradient in corners.map(|corner| base.heights.gradient(corner).as_dvec2() * base.ruler.step) {
            (low, high, steepest) = (low.min(gradient), high.max(gradient), steepest.max(self.steepness(gradient)));
        }
        [self.steepness(DVec2::ZERO.clamp(low, high)), steepest]
    }

    pub(super) fn bounds(&self, rect: CellRect, samples: Samples) -> Bounds {
        let values =
            |layer: Placed<'_>| layer.heights.rough_range(layer.ruler.cover(rect)).unwrap_or_default().map(f64::from);
        self.sum(self.base_range(rect, samples), self.steepness_range(rect, samples), |it| it.range(rect).0, values)
    }

    /// `weights` and `values` give the ranges of weight maps and of layers.
    fn sum(
        &self,
        (base, holes): ([f64; 2], bool),
        steepness: [f64; 2],
        weights: impl Fn(Placed<'_>) -> [f64; 2],
        values: impl Fn(Placed<'_>) -> [f64; 2],
    ) -> Bounds {
        let base: [f64; 2] = self.offsets(base);
        let (mut by_weight, mut total, mut present) = ([0.0; 2], [0.0; 2], 0);
        let mut any: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];
        for (index, term) in self.terms.iter().enumerate() {
            let rules = [term.altitudes.map(|band| band.range(base)), term.slopes.map(|band| band.range(steepness))];
            let painted: [f64; 2] = term.weights.as_ref().map_or([1.0; 2], |map| weights(map.placed()));
            let weight: [f64; 2] = rules.into_iter().flatten().fold(painted, product);
            if weight[1] > 0.0 {
                let height: [f64; 2] = heights_of(term, values(term.heights.placed()));
                (by_weight, total) = (sum(by_weight, product(weight, height)), sum(total, weight));
                (any, present) = ([any[0].min(height[0]), any[1].max(height[1])], present | 1 << index);
            }
        }
        // A blend by height is a weighted mean of the layers, times the sum of their weights.
        let is_mean: bool = self.softness.is_some() && present != 0;
        let detail: [f64; 2] = if is_mean { product(total.map(|sum| sum.min(1.0)), any) } else { by_weight };
        Bounds { base, holes, detail, present }
    }

    /// Converts a range of base values, which may be empty, to offsets.
    fn offsets(&self, [low, high]: [f64; 2]) -> [f64; 2] {
        let (a, b) = (self.offset(low), self.offset(high));
        if low <= high { [a.min(b), a.max(b)] } else { [low, high] }
    }

    pub(super) fn extent(&self, bounds: &Bounds) -> Extent {
        let [low, high] = sum(sum(bounds.base, bounds.detail), [-self.rounding, self.rounding]);
        let outward = |value: f64, away: fn(f32) -> f32| match value as f32 {
            exact if f64::from(exact) == value => exact,
            near => away(near),
        };
        Extent { low: outward(low, f32::next_down), high: outward(high, f32::next_up), holes: bounds.holes }
    }

    /// Fast bounds from the base alone, widened by the layers' global bounds. Never waits for a tile.
    pub fn coarse_extent(&self, rect: CellRect) -> Extent {
        let (base, holes) = self.base_range(rect, Samples::Spared);
        self.extent(&Bounds { base: self.offsets(base), holes, detail: self.detail, present: 0 })
    }

    /// Bounds for a query. May wait for tiles.
    pub fn tight_extent(&self, rect: CellRect) -> Extent {
        self.extent(&self.bounds(rect, Samples::Read))
    }

    /// A hash of everything that the values over `rect` depend on.
    pub fn key(&self, rect: CellRect) -> u64 {
        let base: u64 = match &self.base {
            Base::Map(mapped) => mapped.placed().key(rect),
            Base::Tiled(tiled, _) => tiled.whole().key,
        };
        let weights = self.terms.iter().flat_map(|term| &term.weights).map(|weights| weights.placed().key(rect));
        weights.fold(mix(self.key, base), mix)
    }

    /// A bound on the change of offset from one sample to the next.
    pub fn steepest(&self) -> f64 {
        self.whole.extent.span() * self.base.placed().ruler.step.max_element() + self.detail[1] - self.detail[0]
    }
}

fn whole_range(map: Placed<'_>) -> [f64; 2] {
    of_extent(map.heights.source.whole().extent).0
}

fn heights_of(term: &Term, [low, high]: [f64; 2]) -> [f64; 2] {
    product([low - 0.5, high - 0.5], [term.depth.into(); 2])
}

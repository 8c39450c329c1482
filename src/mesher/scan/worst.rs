//! The sample that is farthest from a triangle.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};

use super::batch::{Batch, Setup, lane_numbers};
use super::lanes::{Join, parted};
use super::strips::{Cursor, Tally, plan_strips};
use super::{LANES, Scanner};
use crate::mesher::grid::{Bound, Grid, Point, Rect, area, round_up};
use crate::mesher::sliver::are_slivers;
use crate::simd::{bits, dispatch};

/// From this area in cells, [`Search::Few`] scans every second row; from four times the area, every fourth.
const LARGE_CELLS: u32 = 64;
/// At least one row in two to this power is searched.
const MOST_SKIP: u32 = 4;

/// A triangle whose scan could have a rounding error of this fraction of the threshold is searched in `f64`.
const MOST_ROUNDING: f32 = 1.0 / 64.0;

/// Which rows are searched.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::mesher) enum Search {
    All,
    /// Fewer rows for a larger triangle. If any sample exceeds the bound, these rows nearly always contain one that
    /// does.
    Few,
}

#[derive(Clone, Copy, Default)]
pub(in crate::mesher) struct Worst {
    pub error: f32,
    /// An index into the grid's samples.
    pub index: u32,
}

/// The worst sample of each triangle of a batch.
#[derive(Default)]
pub(in crate::mesher) struct Found {
    pub errors: [f32; LANES],
    pub indices: [i32; LANES],
    /// One row of every `1 << skip` was searched.
    pub skips: [i32; LANES],
    /// A bit for each triangle that is a sliver.
    pub slivers: u8,
}

/// Each lane's largest error and its index. Errors are stored as float bits, which order as the floats do and are
/// faster to compare.
#[derive(Clone, Copy)]
struct Largest<S: Simd> {
    errors: i32x8<S>,
    indices: i32x8<S>,
}

impl<S: Simd> Tally<S> for Largest<S> {
    #[inline(always)]
    fn add(&mut self, errors: f32x8<S>, indices: i32x8<S>) {
        let errors: i32x8<S> = errors.abs().bitcast();
        self.indices = errors.simd_gt(self.errors).select(indices, self.indices);
        self.errors = self.errors.max(errors);
    }
}

impl<S: Simd> Join for Largest<S> {
    #[inline(always)]
    fn join(stage: usize, a: Self, b: Self) -> Self {
        let errors: [f32x8<S>; 2] = parted(stage, a.errors.bitcast(), b.errors.bitcast());
        let indices: [f32x8<S>; 2] = parted(stage, a.indices.bitcast(), b.indices.bitcast());
        let [first, second]: [i32x8<S>; 2] = [errors[0].bitcast(), errors[1].bitcast()];
        Self { errors: first.max(second), indices: second.simd_gt(first).select(indices[1], indices[0]).bitcast() }
    }
}

impl Scanner {
    /// Finds the worst sample in `scope` of each triangle of the batch. Its error is rounded up, to within the slack of
    /// the bound. No triangle may lie over a hole.
    #[inline]
    pub fn worst(&mut self, batch: &Batch, grid: &Grid, scope: &Rect, bound: Bound, search: Search, found: &mut Found) {
        let doubtful: u64 = match bound.exact {
            true => u64::MAX,
            false => dispatch!(grid.level, simd => {
                let rounding = self.search(&Setup::new(simd, batch, grid, scope), batch, grid, search, found);
                rounding.simd_ge(bound.threshold * MOST_ROUNDING).to_bitmask()
            }),
        };
        for lane in bits(doubtful & ((1 << batch.lanes().len()) - 1)).map(|lane| lane as usize) {
            let Worst { error, index } = worst_exactly(grid, scope, &batch.triangle(lane));
            (found.errors[lane], found.indices[lane], found.skips[lane]) = (error, index as i32, 0);
        }
    }

    /// Returns the margin for rounding that is included in each error.
    #[cfg_attr(optimized, inline(always))]
    fn search<S: Simd>(
        &mut self,
        setup: &Setup<S>,
        batch: &Batch,
        grid: &Grid,
        search: Search,
        found: &mut Found,
    ) -> f32x8<S> {
        let simd: S = setup.area.simd;
        let least_area: f32 = ((LARGE_CELLS / 2) << (2 * grid.shift)) as f32;
        // Half the exponent of a float is its logarithm to base four.
        let sizes: f32x8<S> = setup.area * (1.0 / least_area);
        let most: i32 = if search == Search::Few { MOST_SKIP as i32 } else { 0 };
        let skips: i32x8<S> = (((sizes.bitcast::<i32x8<S>>() >> 23) - 127) >> 1).max(0).min(most);
        let zero: i32x8<S> = i32x8::splat(simd, 0);
        let rounding: f32x8<S> = plan_strips(setup, grid, zero, &mut self.plan);
        let mut all: [Largest<S>; LANES] = [Largest { errors: zero, indices: zero }; LANES];
        for lane in batch.lanes() {
            let (mut largest, skip) = (Largest { errors: zero, indices: zero }, skips[lane] as u32);
            for (strip, strips) in self.plan[..(setup.columns[lane] as usize).div_ceil(LANES)].iter().enumerate() {
                let rows: i32 = ((strips.rows[lane] - 1) >> skip) + 1;
                let cursor: Cursor<S> = Cursor::new(setup, grid.stride, strips, [lane, strip * LANES], skip);
                cursor.read(grid.samples, rows, &mut largest);
            }
            all[lane] = Largest { indices: largest.indices + lane_numbers(simd), ..largest };
        }
        let Largest { errors, indices } = Largest::join_each(&all);
        (errors.bitcast::<f32x8<S>>() + rounding).store_array(&mut found.errors);
        found.indices = indices.to_array();
        found.skips = skips.to_array();
        found.slivers = are_slivers(setup.area, setup.longest()).to_bitmask() as u8;
        rounding
    }
}

/// [`Scanner::worst`] for one triangle.
pub(in crate::mesher) fn worst(grid: &Grid, scope: &Rect, bound: Bound, triangle: &[Point; 3]) -> Worst {
    let (mut batch, mut found) = (Batch::default(), Found::default());
    batch.load([*triangle]);
    Scanner::default().worst(&batch, grid, scope, bound, Search::All, &mut found);
    Worst { error: found.errors[0], index: found.indices[0] as u32 }
}

/// [`worst`] in `f64`, where the products are exact, so a sample on the triangle's plane has an error of zero. It
/// includes no sample that is outside the triangle, however near.
pub(in crate::mesher) fn worst_exactly(grid: &Grid, scope: &Rect, triangle @ &[a, b, c]: &[Point; 3]) -> Worst {
    let Rect { first, last } = grid.box_of(triangle).within(*scope);
    let mut largest: f64 = 0.0;
    let mut index: usize = 0;
    for y in first[1]..=last[1] {
        let (mut left, mut right) = (first[0], last[0]);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let start: Point = Point { x: first[0] << grid.shift, y: y << grid.shift, height: 0.0 };
            let (weight, per_column) = (area(from, to, start), (to.y - from.y) << grid.shift);
            if per_column > 0 {
                left = left.max(first[0] - weight.div_euclid(per_column));
            } else if per_column < 0 {
                right = right.min(first[0] + weight.div_euclid(-per_column));
            }
        }
        for x in left..=right {
            let sample: Point = grid.point([x, y]);
            let term =
                |corner: Point, weight: i32| (f64::from(corner.height) - f64::from(sample.height)) * f64::from(weight);
            let error: f64 =
                (term(a, area(sample, b, c)) + term(b, area(a, sample, c)) + term(c, area(a, b, sample))).abs();
            if error > largest {
                (largest, index) = (error, grid.index(x, y));
            }
        }
    }
    Worst { error: round_up(largest / f64::from(area(a, b, c))), index: index as u32 }
}

//! The samples under a triangle, in strips of eight columns.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};

use super::LANES;
use super::batch::{Setup, WIDTH, Weight, float, lane_numbers};
use crate::mesher::grid::Grid;
use crate::simd::{larger, smaller};

/// The nth strip of each triangle of a batch. Rows are counted from the top of the triangle's box.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Strips {
    /// The rows that can touch the triangle.
    pub first: [i32; LANES],
    pub rows: [i32; LANES],
    /// This and the following fields are for the first sample in the strip's first row.
    index: [i32; LANES],
    weights: [[i32; LANES]; 3],
    rise: [f32; LANES],
}

/// Fills `plan` with the strips of a batch. A sample counts as under a triangle if no weight is below `-margin`.
///
/// Returns the most by which the rounding of the mesh's heights can change an error.
#[cfg_attr(optimized, inline(always))]
pub(super) fn plan_strips<S: Simd>(
    setup: &Setup<S>,
    grid: &Grid,
    margin: i32x8<S>,
    plan: &mut Vec<Strips>,
) -> f32x8<S> {
    // Far more than the rounding error of a row number. The margin can only add rows.
    const SPARE_ROWS: f32 = 0.05;
    let (simd, weights) = (margin.simd, &setup.weights);
    let (top, bottom) = (f32x8::splat(simd, 0.0), float(setup.rows - 1));
    let count: usize = (setup.columns.reduce_max() as usize).div_ceil(LANES);
    if plan.len() < count {
        plan.resize(count, Strips::default());
    }
    // An edge crosses the side of a strip in the row where the strip's largest weight is zero. The strip's rows begin
    // there if the weight grows downwards, and end there if it shrinks.
    let (mut largest, mut per_weight, mut begins, mut ends) = ([margin; 3], [top; 3], [top; 3], [top; 3]);
    for k in 0..3 {
        let Weight { at_start, per_column, per_row } = weights[k];
        largest[k] += at_start + per_column.max(0) * (WIDTH - 1);
        per_weight[k] = per_row.simd_eq(0).select(top, f32x8::splat(simd, -1.0) / float(per_row));
        begins[k] = per_row.simd_gt(0).select(top + (1.0 - SPARE_ROWS), top + f32::MIN);
        ends[k] = per_row.simd_lt(0).select(top + SPARE_ROWS, top + f32::MAX);
    }
    let whole: i32x8<S> = weights[0].at_start + weights[1].at_start + weights[2].at_start + margin;
    let mut at_top: [i32x8<S>; 2] = [weights[1].at_start, weights[2].at_start];
    let mut index: i32x8<S> = setup.start[1] * grid.stride as i32 + setup.start[0];
    let mut tallest: f32x8<S> = top;
    for strips in &mut plan[..count] {
        let (mut first, mut last) = (top, bottom);
        for k in 0..3 {
            let crossing: f32x8<S> = float(largest[k]) * per_weight[k];
            (first, last) = (larger(first, crossing + begins[k]), smaller(last, crossing + ends[k]));
            largest[k] += weights[k].per_column * WIDTH;
        }
        let (first, last) = (smaller(first, bottom), larger(last, top));
        tallest = larger(tallest, last - first);
        let first: i32x8<S> = first.to_int();
        let (second, third) = (at_top[0] + weights[1].per_row * first, at_top[1] + weights[2].per_row * first);
        strips.first = first.to_array();
        strips.rows = (last.to_int::<i32x8<S>>() - first + 1).max(0).to_array();
        strips.index = (first * grid.stride as i32 + index).to_array();
        strips.weights =
            [(whole - second - third).to_array(), (second + margin).to_array(), (third + margin).to_array()];
        strips.rise = (float(second) * setup.rises[0] + float(third) * setup.rises[1]).to_array();
        at_top = [at_top[0] + weights[1].per_column * WIDTH, at_top[1] + weights[2].per_column * WIDTH];
        index += WIDTH;
    }
    // A height is accumulated down its strip from a sample outside the triangle. Each addition rounds by half an
    // epsilon, and the terms by sixteen half-epsilons in total. No value exceeds the corners' range times the
    // normalised weights at that sample.
    let [_, Weight { per_column, per_row, .. }, third] = *weights;
    let (across, down) = (float(per_column.abs() + third.per_column.abs()), float(per_row.abs() + third.per_row.abs()));
    let shares: f32x8<S> = (across * WIDTH as f32 + down * (tallest + 1.0)) * setup.per_area + 1.0;
    setup.range * shares * (tallest + 16.0) * (f32::EPSILON / 2.0)
}

/// An accumulator for the errors that a scan finds.
pub(super) trait Tally<S: Simd> {
    /// Adds the mesh's heights minus the samples', which are zero outside the triangle. `index` is that of the first
    /// sample.
    fn add(&mut self, errors: f32x8<S>, index: i32x8<S>);
}

/// A position in one strip of one triangle.
#[derive(Clone, Copy)]
pub(super) struct Cursor<S: Simd> {
    weights: [i32x8<S>; 3],
    rise: f32x8<S>,
    index: usize,
    /// The increments of `weights`, `rise` and `index` from one row to the next.
    per_row: ([i32x8<S>; 3], f32x8<S>, usize),
    height: f32x8<S>,
}

impl<S: Simd> Cursor<S> {
    /// A cursor at the first row of the strip that starts at `column`. It will visit one row in every `1 << skip`.
    #[cfg_attr(optimized, inline(always))]
    pub fn new(setup: &Setup<S>, stride: usize, strips: &Strips, [lane, column]: [usize; 2], skip: u32) -> Self {
        let simd: S = setup.area.simd;
        let lanes: i32x8<S> = lane_numbers(simd);
        let (mut weights, mut per_row) = ([lanes; 3], [lanes; 3]);
        for k in 0..3 {
            weights[k] = lanes * setup.weights[k].per_column[lane] + strips.weights[k][lane];
            per_row[k] = i32x8::splat(simd, setup.weights[k].per_row[lane]) << skip;
        }
        // The columns past the box start outside the triangle and stay there.
        let is_past: i32x8<S> = lanes.simd_ge(setup.columns[lane] - column as i32).to_vector();
        (weights[0], per_row[0]) = (weights[0] | is_past, per_row[0] & !is_past);
        Self {
            weights,
            rise: float(lanes) * setup.rise_per_column[lane] + strips.rise[lane],
            index: strips.index[lane] as u32 as usize,
            per_row: (per_row, f32x8::splat(simd, setup.rise_per_row[lane] * (1 << skip) as f32), stride << skip),
            height: f32x8::splat(simd, setup.height[lane]),
        }
    }

    /// The cursor advanced by this many rows.
    #[cfg_attr(optimized, inline(always))]
    pub fn ahead(self, rows: i32) -> Self {
        let ([first, second, third], (weights, rise, stride)) = (self.weights, self.per_row);
        Self {
            weights: [first + weights[0] * rows, second + weights[1] * rows, third + weights[2] * rows],
            rise: self.rise + rise * rows as f32,
            index: self.index.wrapping_add_signed(stride as isize * rows as isize),
            ..self
        }
    }

    /// The mesh's heights minus `heights`, whether or not they are inside the triangle.
    #[inline(always)]
    pub fn errors(self, heights: &[f32]) -> f32x8<S> {
        (self.height - f32x8::from_slice(self.rise.simd, &heights[..LANES])) + self.rise
    }

    /// `values`, with zero in the columns that are outside the triangle in this row and within `rows` rows of it.
    #[inline(always)]
    pub fn only_within(self, rows: i32, values: f32x8<S>) -> f32x8<S> {
        let ([first, second, third], (gains, ..)) = (self.weights, self.per_row);
        let weights: i32x8<S> =
            (first + gains[0].abs() * rows) | (second + gains[1].abs() * rows) | (third + gains[2].abs() * rows);
        weights.simd_lt(0).select(f32x8::splat(values.simd, 0.0), values)
    }

    /// How much the mesh rises or falls from one row to the next.
    #[inline(always)]
    pub fn drift(self) -> f32x8<S> {
        self.per_row.1.abs()
    }

    /// Adds the errors of this many rows to `tally`.
    #[cfg_attr(optimized, inline(always))]
    pub fn read(mut self, samples: &[f32], rows: i32, tally: &mut impl Tally<S>) {
        if rows <= 0 {
            return;
        }
        let mut index: i32x8<S> = i32x8::splat(self.rise.simd, self.index as i32);
        // With four-lane registers, there are not enough registers for a second row.
        if cfg!(target_family = "wasm") {
            for _ in 0..rows {
                tally.add(self.errors_within(samples), index);
                (self, index) = (self.ahead(1), index + self.per_row.2 as i32);
            }
            return;
        }
        // Each row is read one iteration before it is tallied, which halves the dependency chain.
        let mut errors: f32x8<S> = self.errors_within(samples);
        for _ in 1..rows {
            self = self.ahead(1);
            tally.add(std::mem::replace(&mut errors, self.errors_within(samples)), index);
            index += self.per_row.2 as i32;
        }
        tally.add(errors, index);
    }

    #[inline(always)]
    fn errors_within(self, samples: &[f32]) -> f32x8<S> {
        // This assertion replaces two bounds checks with one.
        assert!(self.index <= samples.len().checked_sub(LANES).expect("a grid has spare samples"));
        self.only_within(0, self.errors(&samples[self.index..]))
    }
}

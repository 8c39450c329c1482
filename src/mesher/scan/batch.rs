//! Sets up eight triangles at once, one in each lane. Most are so small that scalar setup would cost more than their
//! scan.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8};

use super::LANES;
use crate::mesher::grid::{Grid, Point, Rect};
use crate::simd::{larger, smaller};

pub(super) const WIDTH: i32 = LANES as i32;

/// Up to [`LANES`] triangles. Each array is indexed by corner and then by lane, with one lane for each triangle.
#[derive(Default)]
#[repr(align(32))]
pub(in crate::mesher) struct Batch {
    x: [[i32; LANES]; 3],
    y: [[i32; LANES]; 3],
    heights: [[f32; LANES]; 3],
    /// For each triangle, the index of its first corner within its face.
    pub firsts: [i32; LANES],
    pub count: usize,
}

impl Batch {
    /// Takes the first [`LANES`] of the triangles.
    #[cfg_attr(optimized, inline(always))]
    pub fn load(&mut self, triangles: impl IntoIterator<Item = [Point; 3]>) {
        let mut count: usize = 0;
        for (lane, triangle) in (0..LANES).zip(triangles) {
            (0..3).for_each(|corner| self.set(lane, corner, triangle[corner]));
            count += 1;
        }
        self.count = count;
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, corner: usize, Point { x, y, height }: Point) {
        (self.x[corner][lane], self.y[corner][lane], self.heights[corner][lane]) = (x, y, height);
    }

    #[inline(always)]
    pub fn set_first_corners(&mut self, Point { x, y, height }: Point) {
        (self.x[0], self.y[0], self.heights[0]) = ([x; LANES], [y; LANES], [height; LANES]);
    }

    /// The positions and heights of one corner of each triangle, relative to `origin`.
    #[inline(always)]
    pub fn corners_from<S: Simd>(&self, simd: S, corner: usize, origin: Point) -> (i32x8<S>, i32x8<S>, f32x8<S>) {
        (
            i32x8::load_array_ref(simd, &self.x[corner]) - origin.x,
            i32x8::load_array_ref(simd, &self.y[corner]) - origin.y,
            f32x8::load_array_ref(simd, &self.heights[corner]) - origin.height,
        )
    }

    #[inline(always)]
    pub fn lanes(&self) -> std::ops::Range<usize> {
        0..self.count.min(LANES)
    }

    #[inline(always)]
    pub fn triangle(&self, lane: usize) -> [Point; 3] {
        let lane: usize = lane % LANES;
        let corner = |k: usize| Point { x: self.x[k][lane], y: self.y[k][lane], height: self.heights[k][lane] };
        [corner(0), corner(1), corner(2)]
    }
}

#[inline(always)]
pub(in crate::mesher) fn lane_numbers<S: Simd>(simd: S) -> i32x8<S> {
    [0, 1, 2, 3, 4, 5, 6, 7].simd_into(simd)
}

#[inline(always)]
pub(super) fn float<S: Simd>(values: i32x8<S>) -> f32x8<S> {
    values.to_float()
}

/// A corner's barycentric weight times twice the triangle's area. It is an exact integer, affine in column and row.
#[derive(Clone, Copy)]
pub(super) struct Weight<S: Simd> {
    /// At the first sample of the box.
    pub at_start: i32x8<S>,
    pub per_column: i32x8<S>,
    pub per_row: i32x8<S>,
}

impl<S: Simd> Weight<S> {
    /// The weight of the corner opposite an edge, whose ends are relative to the first sample of the box.
    #[inline(always)]
    fn opposite(from: [i32x8<S>; 2], to: [i32x8<S>; 2], shift: u32) -> Self {
        Self {
            at_start: to[0] * from[1] - from[0] * to[1],
            per_column: (to[1] - from[1]) << shift,
            per_row: (from[0] - to[0]) << shift,
        }
    }
}

/// The scan parameters of each triangle of a batch. A triangle's *box* is the samples in scope within its bounding box.
pub(super) struct Setup<S: Simd> {
    /// The column and row of the first sample of the box, relative to the first held sample.
    pub start: [i32x8<S>; 2],
    /// Zero where there is nothing to scan.
    pub columns: i32x8<S>,
    pub rows: i32x8<S>,
    pub weights: [Weight<S>; 3],
    /// The first corner's height. `rises` is the height that one unit of each other corner's weight adds.
    pub height: f32x8<S>,
    pub rises: [f32x8<S>; 2],
    pub rise_per_column: f32x8<S>,
    pub rise_per_row: f32x8<S>,
    /// The difference in height between the lowest corner and the highest.
    pub range: f32x8<S>,
    /// Twice the area in steps. `per_area` is its reciprocal.
    pub area: f32x8<S>,
    pub per_area: f32x8<S>,
    pub has_area: mask32x8<S>,
    /// The bounding box's width plus its height, in steps. No edge is longer.
    pub size: f32x8<S>,
    /// How many of the corners lie on samples, negated.
    pub on_samples: i32x8<S>,
}

impl<S: Simd> Setup<S> {
    #[cfg_attr(optimized, inline(always))]
    pub fn new(simd: S, batch: &Batch, grid: &Grid, scope: &Rect) -> Self {
        let (shift, part) = (grid.shift, (1 << grid.shift) - 1);
        let Batch { x, y, heights, count, .. } = batch;
        let x: [i32x8<S>; 3] = [x[0].simd_into(simd), x[1].simd_into(simd), x[2].simd_into(simd)];
        let y: [i32x8<S>; 3] = [y[0].simd_into(simd), y[1].simd_into(simd), y[2].simd_into(simd)];
        let heights: [f32x8<S>; 3] =
            [heights[0].simd_into(simd), heights[1].simd_into(simd), heights[2].simd_into(simd)];
        let (low_x, high_x) = (x[0].min(x[1]).min(x[2]), x[0].max(x[1]).max(x[2]));
        let (low_y, high_y) = (y[0].min(y[1]).min(y[2]), y[0].max(y[1]).max(y[2]));
        let (left, top) =
            (((low_x + part) >> shift).max(scope.first[0]), ((low_y + part) >> shift).max(scope.first[1]));
        let columns: i32x8<S> = (high_x >> shift).min(scope.last[0]) - left + 1;
        let rows: i32x8<S> = (high_y >> shift).min(scope.last[1]) - top + 1;

        let (start_x, start_y) = (left << shift, top << shift);
        let [a, b, c] =
            [[x[0] - start_x, y[0] - start_y], [x[1] - start_x, y[1] - start_y], [x[2] - start_x, y[2] - start_y]];
        let weights: [Weight<S>; 3] =
            [Weight::opposite(b, c, shift), Weight::opposite(c, a, shift), Weight::opposite(a, b, shift)];
        let area: f32x8<S> = float(weights[0].at_start + weights[1].at_start + weights[2].at_start);
        let has_area: mask32x8<S> = lane_numbers(simd).simd_lt(*count as i32) & area.simd_gt(0.0);
        let per_area: f32x8<S> = f32x8::splat(simd, 1.0) / area.max(1.0);
        let rises: [f32x8<S>; 2] = [(heights[1] - heights[0]) * per_area, (heights[2] - heights[0]) * per_area];
        let mut on_samples: i32x8<S> = i32x8::splat(simd, 0);
        for k in 0..3 {
            on_samples += ((x[k] | y[k]) & part).simd_eq(0).to_vector();
        }
        Self {
            start: [left - grid.held.first[0], top - grid.held.first[1]],
            columns: columns.max(0) & (has_area & rows.simd_gt(0)).to_vector(),
            rows,
            weights,
            height: heights[0],
            rises,
            rise_per_column: float(weights[1].per_column) * rises[0] + float(weights[2].per_column) * rises[1],
            rise_per_row: float(weights[1].per_row) * rises[0] + float(weights[2].per_row) * rises[1],
            range: larger(larger(heights[0], heights[1]), heights[2])
                - smaller(smaller(heights[0], heights[1]), heights[2]),
            area,
            per_area,
            has_area,
            size: float((high_x - low_x) + (high_y - low_y)),
            on_samples,
        }
    }

    /// The squared length of the longest edge times the squared cell size, both in steps.
    #[inline(always)]
    pub fn longest(&self) -> f32x8<S> {
        let mut longest: f32x8<S> = f32x8::splat(self.area.simd, 0.0);
        for &Weight { per_column, per_row, .. } in &self.weights {
            longest = larger(longest, float(per_column) * float(per_column) + float(per_row) * float(per_row));
        }
        longest
    }
}

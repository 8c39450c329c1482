//! Values and slopes read directly from a height map, for detail that no mip level stores.
//!
//! Points are in texture coordinates from 0 to 1, with sample `i` of `n` at `(i + ½) / n`.

use std::cell::Cell;

use fearless_simd::prelude::*;
use glam::Vec2;

use super::lanes::{Floats, Ints, LANES, Mask, bilinear, floats, ints, to_ints};
use crate::height::{Heights, Reader, Wrap, difference};

/// Reads a map whose cells are often far wider than a block, as a terrain's and its weights' are near the eye.
pub(super) struct Magnified<'a> {
    heights: Heights<'a>,
    /// The last cell that contained a whole block: its first sample, and its four corner values.
    last: Cell<(Vec2, [f32; 4])>,
}

impl<'a> Magnified<'a> {
    pub fn new(heights: Heights<'a>) -> Self {
        Self { heights, last: Cell::new((Vec2::NAN, [0.0; 4])) }
    }

    /// As [`values_at`].
    #[cfg_attr(optimized, inline(always))]
    pub fn values<S: Simd>(&self, at: [Floats<S>; 2]) -> Floats<S> {
        let (simd, Heights { size, wrap, .. }) = (at[0].token(), self.heights);
        let (x, y) = (place(at[0], size.x, wrap[0], 1), place(at[1], size.y, wrap[1], 1));
        let (columns, rows) = (x.floor(), y.floor());
        let first: Vec2 = Vec2::new(columns[0], rows[0]);
        if !(columns.simd_eq(first.x) & rows.simd_eq(first.y)).all_true() {
            return values_at(simd, self.heights, at);
        }
        if self.last.get().0 != first {
            self.last.set((first, self.heights.cell(first.as_i64vec2())));
        }
        let [a, b, c, d] = self.last.get().1;
        bilinear([floats(simd, a), floats(simd, b), floats(simd, c), floats(simd, d)], x - columns, y - rows)
    }
}

/// Bilinear; NaN beside a hole.
#[inline(never)]
pub(super) fn values_at<S: Simd>(simd: S, heights: Heights<'_>, at: [Floats<S>; 2]) -> Floats<S> {
    simd.vectorize(
        #[inline(always)]
        || {
            let (columns, across) = taps(at[0], heights.size.x, heights.wrap[0], 1);
            let (rows, down) = taps(at[1], heights.size.y, heights.wrap[1], 1);
            let mut reader: Reader<'_> = Reader::new(heights.source, columns[1].0[0] as u32, rows[1].0[0] as u32);
            let mut values: [Floats<S>; 4] = [across; 4];
            for (corner, value) in values.iter_mut().enumerate() {
                let (column, row) = (columns[1 + corner % 2].0, rows[1 + corner / 2].0);
                *value = gather_heights(&mut reader, column, row);
            }
            bilinear(values, across, down)
        },
    )
}

/// The slopes that a mip level would store, computed from every `step`-th sample.
#[inline(never)]
pub(super) fn slopes_at<S: Simd>(simd: S, heights: Heights<'_>, at: [Floats<S>; 2], step: i32) -> [Floats<S>; 2] {
    simd.vectorize(
        #[inline(always)]
        || {
            let (columns, across) = taps(at[0], heights.size.x, heights.wrap[0], step);
            let (rows, down) = taps(at[1], heights.size.y, heights.wrap[1], step);
            let mut reader: Reader<'_> = Reader::new(heights.source, columns[1].0[0] as u32, rows[1].0[0] as u32);
            let mut values: [[Floats<S>; 4]; 4] = [[floats(simd, 0.0); 4]; 4];
            // Iterate by reference: an array's by-value iterator makes an unaligned copy, which stalls the loads.
            for (y, &(row, row_exists)) in rows.iter().enumerate() {
                for (x, &(column, column_exists)) in columns.iter().enumerate() {
                    if (1..3).contains(&x) || (1..3).contains(&y) {
                        let value: Floats<S> = gather_heights(&mut reader, column, row);
                        values[y][x] = (row_exists & column_exists).select(value, floats(simd, f32::NAN));
                    }
                }
            }
            let mut slopes: [[Floats<S>; 4]; 2] = [[floats(simd, 0.0); 4]; 2];
            for (corner, (x, y)) in [(1, 1), (2, 1), (1, 2), (2, 2)].into_iter().enumerate() {
                slopes[0][corner] = difference(values[y][x - 1], values[y][x], values[y][x + 1]);
                slopes[1][corner] = difference(values[y - 1][x], values[y][x], values[y + 1][x]);
            }
            let per_step: f32 = 1.0 / step as f32;
            [bilinear(slopes[0], across, down) * per_step, bilinear(slopes[1], across, down) * per_step]
        },
    )
}

/// A sample's index along one axis, and whether the sample exists.
type Neighbour<S> = (Ints<S>, Mask<S>);

/// The position along one axis, in units of `step` samples from the first sample.
#[inline(always)]
fn place<S: Simd>(at: Floats<S>, size: u32, wrap: Wrap, step: i32) -> Floats<S> {
    let place: Floats<S> = (at * size as f32 - 0.5) / step as f32;
    if wrap == Wrap::Clamp { place.max(0.0).min(((size as i32 - 1) / step) as f32) } else { place }
}

/// Four consecutive samples along one axis, and the fraction of the way from the second to the third.
#[cfg_attr(optimized, inline(always))]
fn taps<S: Simd>(at: Floats<S>, size: u32, wrap: Wrap, step: i32) -> ([Neighbour<S>; 4], Floats<S>) {
    let (simd, place, size) = (at.token(), place(at, size, wrap, step), size as i32);
    let mut taps: [Neighbour<S>; 4] = [(ints(simd, 0), Mask::splat(simd, true)); 4];
    for (offset, (sample, exists)) in (-1..).zip(&mut taps) {
        let index: Ints<S> = (to_ints(place.floor()) + offset) * step;
        let (before, after) = (index.simd_lt(0), index.simd_ge(size));
        *sample = match wrap {
            Wrap::Repeat => before.select(index + size, after.select(index - size, index)),
            Wrap::Clamp => index,
            Wrap::Mirror => before.select(!index, after.select(!index + 2 * size, index)),
        }
        .max(0)
        .min(size - 1);
        if wrap == Wrap::Clamp {
            *exists = !(before | after);
        }
    }
    (taps, place - place.floor())
}

#[inline(always)]
fn gather_heights<S: Simd>(reader: &mut Reader<'_>, columns: Ints<S>, rows: Ints<S>) -> Floats<S> {
    floats(
        columns.token(),
        reader.gather(bytemuck::cast::<_, [u32; LANES]>(columns.to_array()), bytemuck::cast(rows.to_array())),
    )
}

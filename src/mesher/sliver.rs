//! Thin triangles: the error that one can hide by passing between samples, and the samples that it only just misses.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};

use super::grid::{Grid, Point, area};
use crate::simd::bits;

/// The error that a sliver may have between samples, as a multiple of the threshold.
pub(super) const HIDDEN_LIMIT: f32 = 1.7;
/// The square of the altitude, in cells, under which a triangle is a sliver.
const SLIVER: f32 = 2.0;

/// How far, in cells, a consumer's rounding is assumed to move a triangle's longest edge.
pub(super) const GRAZE: f32 = 1e-3;
/// A needle is longer than this many cells along a row or a column.
pub(super) const LONG_CELLS: i32 = 640;
/// One cell, in the 32.32 fixed point that is used to step along an edge.
const CELL: f64 = (1u64 << 32) as f64;

/// Where an edge passes between two samples.
struct Crossing {
    /// The height of the edge there.
    height: f32,
    error: f32,
    /// The distance to the nearer sample, in cells.
    gap: f32,
    /// The samples' indices, the nearer first.
    between: [usize; 2],
}

/// Which of eight triangles are slivers. The arguments are twice their areas, and their squared longest edges times the
/// squared cell size, all in steps. [`sliver_sides`] has the scalar form of this test.
#[inline(always)]
pub(super) fn are_slivers<S: Simd>(twice_areas: f32x8<S>, longest: f32x8<S>) -> mask32x8<S> {
    (twice_areas * twice_areas).simd_lt(longest * SLIVER)
}

/// A bit for each side of a triangle that must be checked between the samples: the long sides of a sliver.
#[cfg_attr(optimized, inline(always))]
pub(super) fn sliver_sides(grid: &Grid, &[a, b, c]: &[Point; 3]) -> u8 {
    let lengths: [f32; 3] = [squared_length(a, b), squared_length(b, c), squared_length(c, a)];
    let longest: f32 = larger(larger(lengths[0], lengths[1]), lengths[2]);
    let twice_area: f32 = area(a, b, c) as f32;
    let is_sliver: bool = twice_area * twice_area < SLIVER * (1 << (2 * grid.shift)) as f32 * longest;
    // A side that joins two samples along a row, a column or a diagonal crosses nothing but samples.
    let are_on_samples: bool = (a.x | a.y | b.x | b.y | c.x | c.y).trailing_zeros() >= grid.shift;
    let is_followed = |from: Point, to: Point, length: f32| {
        let (across, down) = ((to.x - from.x).abs(), (to.y - from.y).abs());
        u8::from(
            is_sliver & (4.0 * length >= longest) & !(are_on_samples & ((across.min(down) == 0) | (across == down))),
        )
    };
    is_followed(a, b, lengths[0]) | is_followed(b, c, lengths[1]) << 1 | is_followed(c, a, lengths[2]) << 2
}

/// A maximum that ignores a NaN in `b`, which an edge along a hole produces.
#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

/// The largest vertical distance of one side of a triangle from the ground.
#[inline(always)]
pub(super) fn side_error(grid: &Grid, triangle: &[Point; 3], side: u32) -> f32 {
    let mut largest: f32 = 0.0;
    follow_side(grid, triangle, side, |crossing| largest = larger(largest, crossing.error));
    largest
}

/// The largest vertical distance of a sliver's long edges from the ground; zero for other triangles.
#[inline]
pub(super) fn hidden_error(grid: &Grid, triangle: &[Point; 3]) -> f32 {
    bits(sliver_sides(grid, triangle).into()).map(|side| side_error(grid, triangle, side)).fold(0.0, larger)
}

/// The two samples between which a sliver has its [`hidden_error`], the nearer first.
pub(super) fn hiding_place(grid: &Grid, triangle: &[Point; 3]) -> [[i32; 2]; 2] {
    let mut worst: (f32, [usize; 2]) = (0.0, [0; 2]);
    for side in bits(sliver_sides(grid, triangle).into()) {
        follow_side(grid, triangle, side, |it| worst = if it.error > worst.0 { (it.error, it.between) } else { worst });
    }
    worst.1.map(|index| grid.place(index as u32))
}

/// Whether a triangle is both very long and narrow, such as one from a coast across a level sea. A needle saves almost
/// nothing, and a consumer that looks up a sample with a small epsilon finds it under the wrong triangle.
#[inline]
pub(super) fn is_needle(&[a, b, c]: &[Point; 3], shift: u32) -> bool {
    let length = |p: Point, q: Point| (p.x - q.x).abs().max((p.y - q.y).abs());
    let (first, second, third) = (length(a, b), length(b, c), length(c, a));
    let longest: i32 = first.max(second).max(third);
    longest >> shift > LONG_CELLS && first.min(second).min(third) < longest / 16
}

/// Whether a long triangle misses a sample so narrowly that a lookup with rounded weights could find the sample inside
/// it, with an error above the threshold.
#[inline]
pub(super) fn grazes_sample(grid: &Grid, triangle @ &[a, b, c]: &[Point; 3], threshold: f32) -> bool {
    let cell: f32 = (1 << grid.shift) as f32;
    let edges: [(Point, Point); 3] = [(a, b), (b, c), (c, a)];
    let longest: f32 = edges.iter().map(|&(from, to)| squared_length(from, to)).fold(0.0, f32::max).sqrt();
    let doubt: f32 = GRAZE * cell * longest;
    let rise: f32 = a.height.max(b.height).max(c.height) - a.height.min(b.height).min(c.height);
    let drift: f32 = 2.0 * rise * doubt / area(a, b, c) as f32;
    let mut grazes: bool = false;
    for (side, (from, to)) in (0..).zip(edges) {
        let weight_per_cell: f32 = cell * (to.x - from.x).abs().max((to.y - from.y).abs()) as f32;
        follow_side(grid, triangle, side, |Crossing { height, gap, between, .. }| {
            grazes |= (0.5..doubt + 0.5).contains(&(gap * weight_per_cell))
                && grid.samples.get(between[0]).is_some_and(|sample| (height - sample).abs() + drift > threshold);
        });
    }
    grazes
}

#[inline(always)]
fn squared_length(from: Point, to: Point) -> f32 {
    let (x, y) = ((to.x - from.x) as f32, (to.y - from.y) as f32);
    x * x + y * y
}

/// Visits the places where an edge crosses a column of samples, or a row if it crosses more of those.
#[cfg_attr(optimized, inline(always))]
fn follow_side(grid: &Grid, triangle: &[Point; 3], side: u32, mut visit: impl FnMut(Crossing)) {
    let (from, to) = (triangle[side as usize], triangle[(side as usize + 1) % 3]);
    // From here on, x is the edge's major axis, and increases along it.
    let is_steep: bool = (to.x - from.x).abs() < (to.y - from.y).abs();
    let turned = |Point { x, y, height }: Point| {
        let (x, y) = (x - (grid.held.first[0] << grid.shift), y - (grid.held.first[1] << grid.shift));
        Point { x: select_unpredictable(is_steep, y, x), y: select_unpredictable(is_steep, x, y), height }
    };
    let (along, aside) = select_unpredictable(is_steep, (grid.stride, 1), (1, grid.stride));
    let ends: [Point; 2] = [turned(from), turned(to)];
    let (from, to) = (ends[usize::from(ends[0].x > ends[1].x)], ends[usize::from(ends[0].x <= ends[1].x)]);
    let (first, last) = ((from.x >> grid.shift) + 1, (to.x - 1) >> grid.shift);
    let (run, lead) = (to.x - from.x, (first << grid.shift) - from.x);
    let slope: i64 = (f64::from(to.y - from.y) * CELL / f64::from(run)) as i64;
    let mut offset: i64 = ((i64::from(from.y) << 32) + slope * i64::from(lead)) >> grid.shift;
    let rise: f32 = (to.height - from.height) / run as f32;
    let (mut height, rise) = (from.height + rise * lead as f32, rise * (1 << grid.shift) as f32);
    for line in first..last + 1 {
        let index: usize = line as usize * along + (offset >> 32) as usize * aside;
        let near: f32 = grid.samples[index];
        let far: f32 = grid.samples.get(index + aside).copied().unwrap_or(near);
        let share: f32 = offset as u32 as f32 / CELL as f32;
        let between: [usize; 2] = if share <= 0.5 { [index, index + aside] } else { [index + aside, index] };
        let error: f32 = (near + (far - near) * share - height).abs();
        visit(Crossing { height, error, gap: share.min(1.0 - share), between });
        offset += slope;
        height += rise;
    }
}

//! Vector scans of the samples under a triangle.
//!
//! Every scan works on 8 lanes whatever the processor has, and never fuses a multiply with an add, so that its
//! result is the same everywhere.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};

use super::bands::{BAND_SHIFT, Bands};
use super::grid::{Grid, Point, Rect, area, round_up};
use crate::simd::dispatch;

/// A scan reads this many samples of a row at once, so it can read past the last by one fewer.
pub(super) const LANES: usize = 8;
const WIDTH: i32 = LANES as i32;
const HALF_BAND: i32 = 1 << BAND_SHIFT >> 1;
/// The run that stands for a band errs as a sample would that is this share of its radius farther out than its middle.
const SPREAD_SHARE: f32 = 0.3;
/// A smaller error past 1 can often be mended, which takes the exact errors around it.
const BREACH: f32 = 1.02;
const LANE_NUMBERS: [i32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7];

/// Eight samples of a row, some of them under the triangle.
pub(super) struct Run<S: Simd> {
    /// The mesh's height less the sample's, times the scan's scale; zero outside the triangle.
    pub error: f32x8<S>,
    /// All bits set outside the triangle, and none inside.
    pub outside: i32x8<S>,
    /// The barycentric weights of the three corners, times twice the triangle's area.
    pub weights: [f32x8<S>; 3],
    /// The first sample's row and column, in the high and low half.
    pub place: i32x8<S>,
    /// How many samples each lane stands for.
    pub count: i32,
    /// None of those has a larger error, to either side, unless an earlier run was past 1.
    pub bound: f32x8<S>,
}

impl<S: Simd> Run<S> {
    #[inline(always)]
    pub fn only_inside(&self, values: f32x8<S>) -> f32x8<S> {
        (values.bitcast::<i32x8<S>>() & !self.outside).bitcast()
    }
}

/// A triangle's heights: that of its first corner, and what a unit of each other's weight adds, times `scale`.
#[derive(Clone, Copy)]
struct Plane {
    height: f32,
    scale: f32,
    rise: [f32; 2],
}

impl Plane {
    #[inline(always)]
    fn error<S: Simd>(self, simd: S, heights: &[f32], weights: [f32x8<S>; 3]) -> f32x8<S> {
        let heights: f32x8<S> = f32x8::from_slice(simd, &heights[..LANES]);
        (f32x8::splat(simd, self.height) - heights) * self.scale
            + (weights[1] * self.rise[0] + weights[2] * self.rise[1])
    }
}

/// What a scan gathers.
pub(super) trait Tally<S: Simd> {
    fn add(&mut self, run: Run<S>);

    /// Asked after each strip of a scan with bands. The rest of the triangle is then left out.
    #[inline(always)]
    fn has_enough(&self) -> bool {
        false
    }
}

/// Visits the samples of `scope` that are inside or on the triangle, strip by strip from left to right, in one row of
/// every `1 << skip`.
///
/// Where `bands` prove that all the errors of a band's strip are below 1, one run stands for them all. Once a
/// sample is found well past 1, the rest is no longer proved, and every band has such a run.
#[inline(always)]
pub(super) fn for_each_run<S: Simd>(
    simd: S,
    grid: &Grid,
    scope: &Rect,
    &[a, b, c]: &[Point; 3],
    scale: f32,
    (skip, bands): (u32, Option<&Bands>),
    tally: &mut impl Tally<S>,
) {
    let (samples, stride, shift) = (grid.samples, grid.stride, grid.shift);
    let part: i32 = (1 << shift) - 1;
    let left: i32 = ((a.x.min(b.x).min(c.x) + part) >> shift).max(scope.first[0]);
    let right: i32 = (a.x.max(b.x).max(c.x) >> shift).min(scope.last[0]);
    let top: i32 = ((a.y.min(b.y).min(c.y) + part) >> shift).max(scope.first[1]);
    let bottom: i32 = (a.y.max(b.y).max(c.y) >> shift).min(scope.last[1]);
    let whole: i32 = area(a, b, c);
    let per_weight: f32 = scale / whole as f32;
    let rise: [f32; 2] = [(b.height - a.height) * per_weight, (c.height - a.height) * per_weight];

    // Each corner's weight is an exact integer, affine in column and row.
    let per_column: [i32; 3] = [(c.y - b.y) << shift, (a.y - c.y) << shift, (b.y - a.y) << shift];
    let per_row: [i32; 3] = [(b.x - c.x) << shift, (c.x - a.x) << shift, (a.x - b.x) << shift];
    let corner: Point = Point { x: left << shift, y: top << shift, height: 0.0 };
    let (second, third) = (area(a, corner, c), area(a, b, corner));
    let at_corner: [i32; 3] = [whole.wrapping_sub(second).wrapping_sub(third), second, third];
    let lanes: i32x8<S> = i32x8::load_array(simd, LANE_NUMBERS);
    let (second, third) = (lanes * per_column[1] + second, lanes * per_column[2] + third);

    let (width, height) = (right - left, bottom - top);
    if width < 0 || height < 0 {
        return;
    }
    let last_start: usize = samples.len().checked_sub(LANES).expect("a grid has spare samples");
    let plane: Plane = Plane { height: a.height, scale, rise };
    // How much each weight can change from the middle of a band, and how much the error can, with its rounding.
    let reach: [i32; 3] = [per_row[0].abs() * HALF_BAND, per_row[1].abs() * HALF_BAND, per_row[2].abs() * HALF_BAND];
    let drift: f32 = (per_row[1] as f32 * rise[0] + per_row[2] as f32 * rise[1]).abs() * HALF_BAND as f32 + 0.02;
    let mut rows: [[i32; LANES]; 2] = [[0; LANES], [height; LANES]];
    let (mut x, mut is_breached) = (0, false);
    while x <= width {
        let strip: usize = x as usize / LANES % LANES;
        if strip == 0 && width >= WIDTH {
            rows = rows_of_strips(simd, x, height, at_corner, per_column, per_row);
        }
        let (first, last) = (rows[0][strip], rows[1][strip]);
        let (second, third) = (second + per_column[1] * x, third + per_column[2] * x);
        let past_scope: i32x8<S> = -lanes + (width - x);
        let mut y: i32 = first;
        while y <= last {
            let mut end: i32 = last;
            if let Some(Bands { middles, radii }) = bands {
                let band: i32 = (top + y) >> BAND_SHIFT;
                let (middle, index) =
                    ((band << BAND_SHIFT) + HALF_BAND - top, band as usize * stride + (left + x) as usize);
                let (second, third) = (second + per_row[1] * middle, third + per_row[2] * middle);
                let own: i32x8<S> = i32x8::splat(simd, whole) - second - third;
                let weights: [f32x8<S>; 3] = [own.to_float(), second.to_float(), third.to_float()];
                let error: f32x8<S> = plane.error(simd, &middles[index..], weights);
                let spread: f32x8<S> = f32x8::from_slice(simd, &radii[index..][..LANES]) * scale;
                let is_far: i32x8<S> = ((own + reach[0]) | (second + reach[1]) | (third + reach[2]) | past_scope) >> 31;
                let bound: f32x8<S> = ((error.abs() + spread + drift).bitcast::<i32x8<S>>() & !is_far).bitcast();
                end = last.min(middle + HALF_BAND - 1);
                if is_breached || !bound.simd_ge(1.0).any_true() {
                    let (outside, place) = ((own | second | third | past_scope) >> 31, i32x8::splat(simd, 0));
                    let run: Run<S> = Run { error, outside, weights, place, count: 2 * HALF_BAND, bound };
                    let bound: f32x8<S> = if is_breached { run.only_inside(error.abs() + spread) } else { bound };
                    tally.add(Run {
                        error: run.only_inside(error + (spread * SPREAD_SHARE).copysign(error)),
                        bound,
                        ..run
                    });
                    y = end + 1;
                    continue;
                }
            }
            let (mut second, mut third) = (second + per_row[1] * y, third + per_row[2] * y);
            let mut place: i32x8<S> = i32x8::splat(simd, left + x + ((top + y) << 16));
            let mut index: usize = (top + y) as usize * stride + (left + x) as usize;
            let mut largest: f32x8<S> = f32x8::splat(simd, 0.0);
            for _ in 0..((end - y) >> skip) + 1 {
                // Leaves one check of the bounds where there would be two.
                assert!(index <= last_start);
                let own: i32x8<S> = i32x8::splat(simd, whole) - second - third;
                let weights: [f32x8<S>; 3] = [own.to_float(), second.to_float(), third.to_float()];
                let error: f32x8<S> = plane.error(simd, &samples[index..], weights);
                let outside: i32x8<S> = (own | second | third | past_scope) >> 31;
                let error: f32x8<S> = (error.bitcast::<i32x8<S>>() & !outside).bitcast();
                tally.add(Run { error, outside, weights, place, count: 1, bound: error });
                largest = largest.max(error.abs());
                second += per_row[1] << skip;
                third += per_row[2] << skip;
                place += 1 << 16 << skip;
                index += stride << skip;
            }
            is_breached = bands.is_some() && largest.simd_gt(BREACH).any_true();
            y = end + 1;
        }
        if bands.is_some() && tally.has_enough() {
            return;
        }
        x += WIDTH;
    }
}

/// The first and last rows that a triangle can touch in the eight strips from column `x`, counted from the corner of
/// its box.
#[inline(always)]
fn rows_of_strips<S: Simd>(
    simd: S,
    x: i32,
    height: i32,
    at_corner: [i32; 3],
    per_column: [i32; 3],
    per_row: [i32; 3],
) -> [[i32; LANES]; 2] {
    // Far more than the rounding of a row number, and it only adds rows.
    const MARGIN: f32 = 0.05;
    let starts: i32x8<S> = i32x8::load_array(simd, LANE_NUMBERS) * WIDTH + x;
    let (top, bottom) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, height as f32));
    let (mut first, mut last) = (top, bottom);
    for k in 0..3 {
        let largest: i32x8<S> = starts * per_column[k] + (at_corner[k] + per_column[k].max(0) * (WIDTH - 1));
        let slope: f32x8<S> = f32x8::splat(simd, per_row[k] as f32);
        let crossing: f32x8<S> = largest.to_float::<f32x8<S>>() / slope;
        first = first.max(slope.simd_gt(0.0).select(f32x8::splat(simd, 1.0 - MARGIN) - crossing, top));
        last = last.min(slope.simd_lt(0.0).select(f32x8::splat(simd, MARGIN) - crossing, bottom));
    }
    [first.min(bottom).to_int::<i32x8<S>>().to_array(), last.max(top).to_int::<i32x8<S>>().to_array()]
}

/// The sample furthest from a triangle.
#[derive(Clone, Copy, Default)]
pub(super) struct Worst {
    pub error: f32,
    pub place: [u16; 2],
}

/// Each lane's largest error, and its place. The bits of floats that are not negative have the floats' order, and compare
/// sooner.
struct Largest<S: Simd> {
    errors: i32x8<S>,
    places: i32x8<S>,
}

impl<S: Simd> Tally<S> for Largest<S> {
    #[inline(always)]
    fn add(&mut self, run: Run<S>) {
        let error: i32x8<S> = run.error.abs().bitcast();
        self.places = error.simd_gt(self.errors).select(run.place, self.places);
        self.errors = self.errors.max(error);
    }
}

#[inline(always)]
fn worst_with<S: Simd>(simd: S, grid: &Grid, scope: &Rect, triangle: &[Point; 3], skip: u32) -> Worst {
    let mut largest: Largest<S> = Largest { errors: i32x8::splat(simd, 0), places: i32x8::splat(simd, 0) };
    for_each_run(simd, grid, scope, triangle, 1.0, (skip, None), &mut largest);
    let Largest { errors, places } = largest;
    let error: i32 = errors.reduce_max();
    let lane: usize = errors.simd_eq(error).to_bitmask().trailing_zeros() as usize % LANES;
    let place: i32 = places.as_slice()[lane] + lane as i32;
    Worst { error: f32::from_bits(error as u32), place: [place as u16, (place >> 16) as u16] }
}

/// The triangle must not lie over a hole.
pub(super) fn worst(grid: &Grid, scope: &Rect, triangle: &[Point; 3]) -> Worst {
    worst_in_rows(grid, scope, triangle, 0)
}

/// [`worst`] among one row of every `1 << skip`.
pub(super) fn worst_in_rows(grid: &Grid, scope: &Rect, triangle: &[Point; 3], skip: u32) -> Worst {
    dispatch!(grid.level, simd => worst_with(simd, grid, scope, triangle, skip))
}

/// [`worst`] in `f64`, where the products are exact: a sample on the triangle's plane has no error at all.
/// Vertices must stand on samples.
pub(super) fn worst_exactly(grid: &Grid, scope: &Rect, &[a, b, c]: &[Point; 3]) -> Worst {
    let whole: f64 = area(a, b, c).into();
    let mut largest: f64 = 0.0;
    let mut place: [u16; 2] = [0; 2];
    for y in a.y.min(b.y).min(c.y).max(scope.first[1])..=a.y.max(b.y).max(c.y).min(scope.last[1]) {
        let mut left: i32 = a.x.min(b.x).min(c.x).max(scope.first[0]);
        let mut right: i32 = a.x.max(b.x).max(c.x).min(scope.last[0]);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let (per_column, offset) = (to.y - from.y, (to.x - from.x) * (y - from.y));
            if per_column > 0 {
                left = left.max(from.x - (-offset).div_euclid(per_column));
            } else if per_column < 0 {
                right = right.min(from.x + (-offset).div_euclid(-per_column));
            }
        }
        for x in left..=right {
            let sample: Point = grid.point([x, y]);
            let term =
                |corner: Point, weight: i32| (f64::from(corner.height) - f64::from(sample.height)) * f64::from(weight);
            let error: f64 =
                (term(a, area(sample, b, c)) + term(b, area(a, sample, c)) + term(c, area(a, b, sample))).abs();
            if error > largest {
                (largest, place) = (error, [x as u16, y as u16]);
            }
        }
    }
    Worst { error: round_up(largest / whole), place }
}

//! How well a triangle fits the ground under it.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, i32x8};

use crate::mesher::bands::Bands;
use crate::mesher::grid::{Grid, Point, Rect, area};
use crate::mesher::scan::{Run, Tally, for_each_run};
use crate::simd::dispatch;

/// The weight of squared errors in the energy. It keeps the mesh close where it is well inside the bound.
const SQUARE_WEIGHT: f32 = 0.2;
/// The powers of smaller squares would be subnormal, which costs a processor a hundred times as much.
const LEAST_SQUARE: f32 = 1e-8;

/// Most bands under a smaller triangle lie across its edges.
const FEWEST_CELLS_FOR_BANDS: i32 = 256;

/// Errors are in units of the threshold.
#[derive(Clone, Copy, Default)]
pub(super) struct Fit {
    /// The energy's first derivative by each corner's height, over 8.
    pub pull: [f32; 3],
    /// The sum of the errors' eighth powers, and a little of their squares: smooth, yet led by the largest.
    pub energy: f32,
    /// The energy's second derivative by each corner's height, over 56.
    pub stiffness: [f32; 3],
    /// The largest error, or a bound on it that is below 1.
    pub error: f32,
    /// The sum of the errors' squares.
    pub squares: f32,
    pub samples: u32,
}

/// A face with more energy or a larger error is of no use, so its scan may stop.
#[derive(Clone, Copy)]
pub(super) struct Cutoff {
    pub energy: f32,
    pub error: f32,
}

impl Cutoff {
    pub const NONE: Self = Self { energy: f32::INFINITY, error: f32::INFINITY };
}

impl Fit {
    /// One of which nothing is known but its error.
    pub fn only(error: f32) -> Self {
        Self { error, energy: error, ..Self::default() }
    }
}

/// A [`Fit`] in the making, lane by lane. `largest` is squared.
struct Lanes<S: Simd> {
    largest: f32x8<S>,
    squares: f32x8<S>,
    powers: f32x8<S>,
    pull: [f32x8<S>; 3],
    stiffness: [f32x8<S>; 3],
    samples: i32x8<S>,
    cutoff: Cutoff,
}

impl<S: Simd> Tally<S> for Lanes<S> {
    #[inline(always)]
    fn add(&mut self, run: Run<S>) {
        let error: f32x8<S> = run.error;
        let square: f32x8<S> = error * error;
        let count: f32 = run.count as f32;
        self.largest = self.largest.max(run.bound * run.bound);
        self.squares += square * count;
        self.samples += !run.outside * run.count;
        // Compared as integers, which is sooner done.
        let square: f32x8<S> = square.bitcast::<i32x8<S>>().max(LEAST_SQUARE.to_bits() as i32).bitcast();
        let sixth: f32x8<S> = square * square * square;
        self.powers += sixth * square * count;
        let slope: f32x8<S> = (sixth + SQUARE_WEIGHT / 4.0) * error * count;
        // The squares' true share is a 28th, but steps are taken longer than Newton's, which suits only the powers.
        let curvature: f32x8<S> = run.only_inside(sixth + SQUARE_WEIGHT / 12.0) * count;
        for k in 0..3 {
            self.pull[k] += run.weights[k] * slope;
            self.stiffness[k] += run.weights[k] * run.weights[k] * curvature;
        }
    }

    #[inline(always)]
    fn has_enough(&self) -> bool {
        let [a, b, c, d] = add_halves(self.powers + self.squares * SQUARE_WEIGHT).to_array();
        (a + b) + (c + d) > self.cutoff.energy || self.largest.simd_gt(self.cutoff.error * self.cutoff.error).any_true()
    }
}

/// The sums of four vectors.
#[inline(always)]
fn sums<S: Simd>(a: f32x8<S>, b: f32x8<S>, c: f32x8<S>, d: f32x8<S>) -> f32x4<S> {
    add_pairs(add_pairs(add_halves(a), add_halves(b)), add_pairs(add_halves(c), add_halves(d)))
}

#[inline(always)]
fn add_halves<S: Simd>(values: f32x8<S>) -> f32x4<S> {
    let (low, high) = values.split();
    low + high
}

/// Adds neighbouring lanes: those of `a` into the low half, those of `b` into the high half.
#[inline(always)]
fn add_pairs<S: Simd>(a: f32x4<S>, b: f32x4<S>) -> f32x4<S> {
    a.unzip_low(b) + a.unzip_high(b)
}

#[inline(always)]
fn fit_with<S: Simd>(
    simd: S,
    grid: &Grid,
    scope: &Rect,
    triangle: &[Point; 3],
    scale: f32,
    (bands, cutoff): (Option<&Bands>, Cutoff),
) -> Fit {
    let zero: f32x8<S> = f32x8::splat(simd, 0.0);
    let (pull, stiffness, samples) = ([zero; 3], [zero; 3], i32x8::splat(simd, 0));
    let mut lanes: Lanes<S> = Lanes { largest: zero, squares: zero, powers: zero, pull, stiffness, samples, cutoff };
    for_each_run(simd, grid, scope, triangle, scale, (0, bands), &mut lanes);
    if bands.is_some() && lanes.has_enough() {
        return Fit::only(f32::INFINITY);
    }
    let Lanes { largest, squares, powers, pull, stiffness, samples, .. } = lanes;
    let pull: [f32; 4] = sums(pull[0], pull[1], pull[2], powers).to_array();
    let stiffness: [f32; 4] = sums(stiffness[0], stiffness[1], stiffness[2], squares).to_array();
    let once: f32 = 1.0 / area(triangle[0], triangle[1], triangle[2]) as f32;
    let twice: f32 = once * once;
    Fit {
        pull: [pull[0] * once, pull[1] * once, pull[2] * once],
        energy: pull[3] + SQUARE_WEIGHT * stiffness[3],
        stiffness: [stiffness[0] * twice, stiffness[1] * twice, stiffness[2] * twice],
        error: largest.reduce_max().sqrt(),
        squares: stiffness[3],
        samples: samples.reduce_sum().unsigned_abs(),
    }
}

/// `scale` is one over the threshold.
pub(super) fn fit(
    grid: &Grid,
    scope: &Rect,
    triangle: &[Point; 3],
    scale: f32,
    bands: Option<&Bands>,
    cutoff: Cutoff,
) -> Fit {
    let [a, b, c] = *triangle;
    match bands.filter(|_| area(a, b, c) >> (2 * grid.shift) >= 2 * FEWEST_CELLS_FOR_BANDS) {
        Some(bands) => {
            dispatch!(grid.level, simd => fit_with(simd, grid, scope, triangle, scale, (Some(bands), cutoff)))
        }
        None => dispatch!(grid.level, simd => fit_with(simd, grid, scope, triangle, scale, (None, cutoff))),
    }
}

//! How well a triangle fits the ground under it.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};

use super::bands::{BandTally, Bands};
use super::batch::{Batch, Setup, WIDTH, Weight, float, lane_numbers};
use super::lanes::{Join, added, parted, transposed};
use super::strips::{Cursor, Strips, Tally, plan_strips};
use super::{LANES, Scanner};
use crate::mesher::grid::{Grid, Rect};
use crate::mesher::sliver::{GRAZE, LONG_CELLS, are_slivers};
use crate::simd::{dispatch, larger};

/// The weight of squared errors in the energy. It keeps the mesh close where it is well inside the bound.
const SQUARE_WEIGHT: f32 = 0.08;
/// The weight of a face without error.
const LEAST_WEIGHT: f32 = 0.15;
/// The coefficients of the stiffness estimate: for the pull, the sixth powers and the number of samples. They were
/// tuned together with the step lengths of a move.
const STIFFNESS: [f32; 3] = [0.9, 0.155, 0.0033];
/// The root mean square of the errors, in thresholds, at which removal stops. Above it a mesh looks lumpy.
const MOST_RMS: f32 = 0.44;
/// A face with an error above this is breached. A smaller excess over 1 can often be repaired, which needs the exact
/// errors around it.
const BREACH: f32 = 1.02;
/// Under a smaller triangle, most bands cross its edges.
const FEWEST_CELLS_FOR_BANDS: f32 = 256.0;

/// Errors are in units of the threshold.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub(in crate::mesher) struct Fit {
    /// Proportional to the energy's first derivative with respect to each corner's height.
    pub pulls: [f32; 3],
    /// The weighted sum of the errors' sixth powers plus a small term of their squares. It is smooth, but dominated by
    /// the largest error.
    pub energy: f32,
    /// The largest error, or a bound on it.
    pub error: f32,
    /// How far the sum of squared errors exceeds what the RMS limit allows; negative while it is within the limit.
    pub excess: f32,
    /// The second derivative is estimated as `stiffness[0] × pull² + stiffness[1]`. Summing it exactly for each sample
    /// costs as much time as the better steps save.
    pub stiffness: [f32; 2],
}

impl Fit {
    /// A fit of which only the error is known.
    pub fn only(error: f32) -> Self {
        Self { error, energy: error, ..Self::default() }
    }
}

/// Limits for ending a scan early: on the total energy of the faces, and on the error of any one face.
#[derive(Clone, Copy)]
pub(in crate::mesher) struct Cutoff {
    pub energy: f32,
    pub error: f32,
}

impl Cutoff {
    pub const NONE: Self = Self { energy: f32::INFINITY, error: f32::INFINITY };
}

/// The ground that fits are measured against.
pub(in crate::mesher) struct Gauge<'a> {
    pub grid: &'a Grid<'a>,
    pub scope: Rect,
    pub bands: Option<&'a Bands>,
    /// One over the threshold.
    pub scale: f32,
}

/// The fits of a batch. Each mask has a bit for each lane.
#[derive(Clone, Copy, Default)]
pub(in crate::mesher) struct Fits {
    /// All zero for a triangle without area.
    pub fits: [Fit; LANES],
    pub with_area: u8,
    pub slivers: u8,
    /// The triangles that [`grazes_sample`](crate::mesher::sliver::grazes_sample) could reject.
    pub may_graze: u8,
    /// The triangles that may be [needles](crate::mesher::sliver::is_needle).
    pub long: u8,
}

/// The per-lane partial sums of a [`Fit`]. A sample's *slope* is proportional to the derivative of its energy by its
/// error.
#[derive(Clone, Copy)]
struct Sums<S: Simd> {
    /// The largest squared error.
    largest: f32x8<S>,
    squares: f32x8<S>,
    /// The sum of error times slope.
    work: f32x8<S>,
    slopes: f32x8<S>,
    /// The sum of each slope times the number of strips by which it precedes the scan's position, and the same for
    /// rows. They are running sums of `slopes`, which avoids a multiplication for each sample.
    behind: [f32x8<S>; 2],
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn energies(&self) -> f32x8<S> {
        self.work + self.squares * (SQUARE_WEIGHT * 2.0 / 3.0)
    }
}

impl<S: Simd> Join for Sums<S> {
    #[cfg_attr(optimized, inline(always))]
    fn join(stage: usize, a: Self, b: Self) -> Self {
        let largest: [f32x8<S>; 2] = parted(stage, a.largest, b.largest);
        Self {
            largest: larger(largest[0], largest[1]),
            squares: Join::join(stage, a.squares, b.squares),
            work: Join::join(stage, a.work, b.work),
            slopes: Join::join(stage, a.slopes, b.slopes),
            behind: [Join::join(stage, a.behind[0], b.behind[0]), Join::join(stage, a.behind[1], b.behind[1])],
        }
    }
}

struct Weigher<S: Simd> {
    sums: Sums<S>,
    /// One over the threshold.
    scale: f32,
}

impl<S: Simd> Weigher<S> {
    /// Adds errors that each represent `copies` samples, and returns their squares.
    #[cfg_attr(optimized, inline(always))]
    fn weigh(&mut self, errors: f32x8<S>, copies: f32) -> f32x8<S> {
        let (sums, errors) = (&mut self.sums, errors * self.scale);
        let squares: f32x8<S> = errors * errors;
        let gains: f32x8<S> = (squares * squares + SQUARE_WEIGHT / 3.0) * copies;
        sums.squares += squares * copies;
        sums.work += gains * squares;
        sums.slopes += gains * errors;
        squares
    }
}

impl<S: Simd> Tally<S> for Weigher<S> {
    #[inline(always)]
    fn add(&mut self, errors: f32x8<S>, _: i32x8<S>) {
        let squares: f32x8<S> = self.weigh(errors, 1.0);
        self.sums.largest = larger(self.sums.largest, squares);
        self.sums.behind[1] += self.sums.slopes;
    }
}

impl<S: Simd> BandTally<S> for Weigher<S> {
    #[inline(always)]
    fn pass(&mut self, rows: i32) {
        self.sums.behind[1] += self.sums.slopes * rows as f32;
    }

    #[inline(always)]
    fn add_band(&mut self, errors: f32x8<S>, rows: i32, bounds: f32x8<S>) {
        self.weigh(errors, rows as f32);
        self.sums.largest = larger(self.sums.largest, (bounds * self.scale) * (bounds * self.scale));
    }

    #[inline(always)]
    fn is_breached(&self) -> bool {
        self.sums.largest.simd_gt(BREACH * BREACH).any_true()
    }
}

/// The sums of one triangle, with `behind` counted in samples from the first of its box. `None` if the triangle exceeds
/// the cutoff.
#[cfg_attr(optimized, inline(always))]
fn sum_up<S: Simd>(
    gauge: &Gauge,
    bands: Option<&Bands>,
    setup: &Setup<S>,
    plan: &[Strips],
    lane: usize,
    cutoff: Cutoff,
) -> Option<Sums<S>> {
    let (simd, grid) = (setup.area.simd, gauge.grid);
    let zero: f32x8<S> = f32x8::splat(simd, 0.0);
    let sums: Sums<S> = Sums { largest: zero, squares: zero, work: zero, slopes: zero, behind: [zero; 2] };
    let (mut weigher, mut row, mut column) = (Weigher { sums, scale: gauge.scale }, 0, 0);
    for strips in &plan[..(setup.columns[lane] as usize).div_ceil(LANES)] {
        let (first, rows) = (strips.first[lane], strips.rows[lane]);
        let cursor: Cursor<S> = Cursor::new(setup, grid.stride, strips, [lane, column], 0);
        weigher.pass(first - row);
        if let Some(bands) = bands {
            let start: [i32; 2] = [setup.start[0][lane] + column as i32, setup.start[1][lane] + first];
            bands.read(grid, cursor, start, rows, &mut weigher);
            if weigher.sums.largest.simd_gt(cutoff.error * cutoff.error).any_true()
                || added(weigher.sums.energies()) > cutoff.energy
            {
                return None;
            }
        } else {
            cursor.read(grid.samples, rows, &mut weigher);
        }
        weigher.sums.behind[0] += weigher.sums.slopes;
        (row, column) = (first + rows, column + LANES);
    }
    let Sums { slopes, behind, largest, .. } = weigher.sums;
    let columns: f32x8<S> = float(lane_numbers(simd) + column as i32);
    let behind: [f32x8<S>; 2] = [behind[0] * WIDTH as f32 - slopes * columns, behind[1] - slopes * row as f32];
    let is_past: bool = cutoff.error < f32::MAX && largest.simd_gt(cutoff.error * cutoff.error).any_true();
    (!is_past).then_some(Sums { behind, ..weigher.sums })
}

/// The sum of the slopes, each times a corner's weight at its sample.
#[inline(always)]
fn pull<S: Simd>(weight: &Weight<S>, slopes: f32x8<S>, behind: [f32x8<S>; 2]) -> f32x8<S> {
    slopes * float(weight.at_start) - (behind[0] * float(weight.per_column) + behind[1] * float(weight.per_row))
}

/// The pulls on the corners of each face, in the face's own order.
#[cfg_attr(optimized, inline(always))]
fn pulls<S: Simd>(batch: &Batch, setup: &Setup<S>, Sums { slopes, behind, .. }: Sums<S>) -> [f32x8<S>; 3] {
    let (second, third) = (pull(&setup.weights[1], slopes, behind), pull(&setup.weights[2], slopes, behind));
    let (b, c) = (second * setup.per_area, third * setup.per_area);
    let a: f32x8<S> = slopes - (b + c);
    let firsts: i32x8<S> = batch.firsts.simd_into(slopes.simd);
    let (second, third) = (firsts.simd_eq(1), firsts.simd_eq(2));
    [second.select(c, third.select(b, a)), second.select(a, third.select(c, b)), second.select(b, third.select(a, c))]
}

impl Scanner {
    /// Fits the triangles of a batch, and subtracts their energy from the cutoff. Returns false if they exceed the
    /// cutoff.
    ///
    /// On x86, the run-time dispatch keeps the scan from being inlined into its callers. WebAssembly has no dispatch,
    /// so it needs `inline(never)`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    #[cfg_attr(target_family = "wasm", inline(never))]
    pub fn fit(&mut self, batch: &Batch, gauge: &Gauge, cutoff: &mut Cutoff, out: &mut Fits) -> bool {
        dispatch!(gauge.grid.level, simd => self.fit_with(simd, batch, gauge, cutoff, out))
    }

    #[cfg_attr(optimized, inline(always))]
    fn fit_with<S: Simd>(
        &mut self,
        simd: S,
        batch: &Batch,
        gauge: &Gauge,
        cutoff: &mut Cutoff,
        out: &mut Fits,
    ) -> bool {
        let (grid, scale, cell) = (gauge.grid, gauge.scale, (1 << gauge.grid.shift) as f32);
        let setup: &Setup<S> = &Setup::new(simd, batch, grid, &gauge.scope);
        // Samples that graze a triangle are scanned with it, so that its error shows whether they could matter. That is
        // skipped if the grid has holes, which must never be scanned.
        let doubt: f32x8<S> = setup.size * (GRAZE * cell);
        let margin: i32x8<S> = (doubt * f32::from(!grid.extent.holes)).to_int();
        let rounding: f32x8<S> = plan_strips(setup, grid, margin, &mut self.plan) * scale;
        let zero: f32x8<S> = f32x8::splat(simd, 0.0);
        let mut all: [Sums<S>; LANES] =
            [Sums { largest: zero, squares: zero, work: zero, slopes: zero, behind: [zero; 2] }; LANES];
        let cells: f32x8<S> = setup.area * (0.5 / (cell * cell));
        for lane in batch.lanes() {
            let sums: Option<Sums<S>> = match gauge.bands {
                Some(bands) if cells[lane] >= FEWEST_CELLS_FOR_BANDS => {
                    sum_up(gauge, Some(bands), setup, &self.plan, lane, *cutoff)
                }
                _ => sum_up(gauge, None, setup, &self.plan, lane, *cutoff),
            };
            let Some(sums) = sums else { return false };
            all[lane] = sums;
        }
        let sums @ Sums { largest, squares, work, .. } = Sums::join_each(&all);
        let (energies, errors) = (sums.energies(), largest.sqrt() + setup.columns.simd_gt(0).select(rounding, zero));
        // A face's weight grows with its largest error. The energy then behaves like a sum of eighth powers, at less
        // cost.
        let weights: f32x8<S> = largest + LEAST_WEIGHT;
        cutoff.energy -= added(energies * weights);
        if cutoff.energy <= 0.0 || errors.simd_gt(cutoff.error).any_true() {
            return false;
        }

        // Estimate the number of samples. A vertex on a sample has about six triangles, which each count that sample.
        // An edge between two such vertices passes over 0.6 more samples on average, and has two triangles.
        let corners: f32x8<S> = -float(setup.on_samples);
        let samples: f32x8<S> = setup.has_area.select(cells + corners * ((corners - 1.0) * 0.15 + 5.0 / 6.0), zero);
        let excess: f32x8<S> = squares - samples * (MOST_RMS * MOST_RMS);
        // `per_pull` would be exact if one sample had all the error. `even` covers errors that are spread out.
        let (largest, energies) = (largest + 1e-6, energies * weights);
        let per_pull: f32x8<S> = f32x8::splat(simd, STIFFNESS[0]) / ((energies + 1e-7) * largest);
        let powers: f32x8<S> = (work - squares * (SQUARE_WEIGHT / 3.0)).max(0.0);
        let even: f32x8<S> = (powers / largest * STIFFNESS[1] + samples * STIFFNESS[2]) * weights;
        let [a, b, c] = pulls(batch, setup, sums);
        let fits: [f32x8<S>; LANES] =
            transposed([a * weights, b * weights, c * weights, energies, errors, excess, per_pull, even]);
        for (fit, lanes) in out.fits.iter_mut().zip(fits) {
            *fit = bytemuck::cast(lanes.to_array());
        }

        // A face that is well above the threshold will be changed anyway, so it needs no test for grazing.
        let drift: f32x8<S> = setup.range * doubt * setup.per_area * (4.0 * scale);
        let is_near = (errors + drift).simd_gt(1.0) & (errors - drift).simd_lt(1.05);
        out.with_area = setup.has_area.to_bitmask() as u8;
        out.slivers = are_slivers(setup.area, setup.longest()).to_bitmask() as u8 & out.with_area;
        out.may_graze = if grid.extent.holes { u8::MAX } else { is_near.to_bitmask() as u8 };
        out.may_graze &= doubt.simd_ge(1.0).to_bitmask() as u8 & out.with_area;
        out.long = setup.size.simd_gt(LONG_CELLS as f32 * cell).to_bitmask() as u8 & out.with_area;
        true
    }
}

//! Bounds on each column's samples over bands of rows. A large triangle that clears them needs no look at the samples.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::LANES;
use super::strips::{Cursor, Tally};
use crate::mesher::grid::{Bound, Grid};

/// A band has `1 << BAND_SHIFT` rows.
const BAND_SHIFT: u32 = 3;
const HALF_BAND: i32 = 1 << BAND_SHIFT >> 1;
/// What stands for a band errs as a sample would that is this share of its radius farther out than its middle.
const SPREAD_SHARE: f32 = 0.3;
/// More than the rounding of a proof, as a share of the threshold.
const ROUNDING: f32 = 0.02;
/// Bands whose samples spread over more of the threshold than this, on average, would seldom prove anything.
const WIDEST_RADIUS: f32 = 0.5;
/// Below this share of the relief, the rounding of a proof would count.
const FINEST_THRESHOLD: f64 = 1.0 / 4096.0;

/// Each list is laid out as the grid's samples are, with a row for each band.
pub(in crate::mesher) struct Bands {
    middles: Vec<f32>,
    /// No sample is farther from its middle.
    radii: Vec<f32>,
    threshold: f32,
}

/// What a scan with bands gathers.
pub(super) trait BandTally<S: Simd>: Tally<S> {
    /// Moves on by this many rows, or back.
    fn pass(&mut self, rows: i32);

    /// Adds errors that each stand for this many rows. None of those errs by more than `bounds`, unless the tally is breached.
    fn add_band(&mut self, errors: f32x8<S>, rows: i32, bounds: f32x8<S>);

    /// Whether a sample was found well past the threshold, so that the rest needs no proof.
    fn is_breached(&self) -> bool;
}

impl Bands {
    /// `None` where they would not pay.
    pub fn new(grid: &Grid, bound: Bound) -> Option<Self> {
        let size: f32 = grid.extent.low.abs().max(grid.extent.high.abs());
        if grid.extent.holes
            || bound.exact
            || f64::from(bound.threshold) < (grid.extent.span() + f64::from(size) / 8.0) * FINEST_THRESHOLD
        {
            return None;
        }
        let rows: &[f32] = &grid.samples[..grid.samples.len() - LANES];
        let count: usize = rows.len().div_ceil(grid.stride << BAND_SHIFT) * grid.stride;
        let (mut middles, mut radii) = (vec![0.0_f32; count + LANES], vec![0.0_f32; count + LANES]);
        let outputs = middles.chunks_exact_mut(grid.stride).zip(radii.chunks_exact_mut(grid.stride));
        for (band, (lows, highs)) in rows.chunks(grid.stride << BAND_SHIFT).zip(outputs) {
            lows.copy_from_slice(&band[..grid.stride]);
            highs.copy_from_slice(lows);
            for row in band.chunks_exact(grid.stride).skip(1) {
                for ((low, high), &sample) in lows.iter_mut().zip(&mut *highs).zip(row) {
                    (*low, *high) =
                        (if sample < *low { sample } else { *low }, if sample > *high { sample } else { *high });
                }
            }
            lows.iter_mut()
                .zip(highs)
                .for_each(|(low, high)| (*low, *high) = ((*low + *high) / 2.0, (*high - *low) / 2.0));
        }
        // A few of them tell as much as all.
        let mean: f32 = radii[..count].iter().step_by(7).sum::<f32>() / count.div_ceil(7) as f32;
        (mean < WIDEST_RADIUS * bound.threshold).then_some(Self { middles, radii, threshold: bound.threshold })
    }

    /// As [`Cursor::read`] from this place among the held samples, but a band that is proved to be within the threshold is
    /// not read.
    #[inline(always)]
    pub(super) fn read<S: Simd>(
        &self,
        grid: &Grid,
        start: Cursor<S>,
        [column, top]: [i32; 2],
        rows: i32,
        tally: &mut impl BandTally<S>,
    ) {
        let drift: f32x8<S> = start.drift() * HALF_BAND as f32 + ROUNDING * self.threshold;
        let (mut row, mut is_breached) = (0, tally.is_breached());
        while row < rows {
            let band: i32 = (top + row) >> BAND_SHIFT;
            let (middle, index) =
                ((band << BAND_SHIFT) + HALF_BAND - top, band as usize * grid.stride + column as usize);
            let (end, cursor) = (rows.min(middle + HALF_BAND), start.ahead(middle));
            let errors: f32x8<S> = cursor.errors(&self.middles[index..]);
            let radii: f32x8<S> = f32x8::from_slice(errors.simd, &self.radii[index..][..LANES]);
            let bounds: f32x8<S> = cursor.only_within(HALF_BAND, errors.abs() + radii + drift);
            if is_breached || !bounds.simd_ge(self.threshold).any_true() {
                let bounds: f32x8<S> = if is_breached { cursor.only_within(0, errors.abs() + radii) } else { bounds };
                tally.pass(middle - row);
                tally.add_band(
                    cursor.only_within(0, errors + (radii * SPREAD_SHARE).copysign(errors)),
                    2 * HALF_BAND,
                    bounds,
                );
                tally.pass(end - middle);
            } else {
                start.ahead(row).read(grid.samples, end - row, tally);
                is_breached = tally.is_breached();
            }
            row = end;
        }
    }
}

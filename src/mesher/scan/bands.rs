//! Bounds on each column's samples over bands of rows. If a large triangle is within the threshold of those bounds, its
//! samples need not be read.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::LANES;
use super::strips::{Cursor, Tally};
use crate::mesher::grid::{Bound, Grid};

/// A band has `1 << BAND_SHIFT` rows.
const BAND_SHIFT: u32 = 3;
const HALF_BAND: i32 = 1 << BAND_SHIFT >> 1;
/// A band's representative error is that of its middle height, increased by this fraction of its radius.
const SPREAD_SHARE: f32 = 0.3;
/// A margin for the rounding error of a band's bound, as a fraction of the threshold.
const ROUNDING: f32 = 0.02;
/// If the mean radius is more than this fraction of the threshold, bands would seldom be tight enough to help.
const WIDEST_RADIUS: f32 = 0.5;
/// If the threshold is below this fraction of the relief, the rounding error of a band's bound would be significant.
const FINEST_THRESHOLD: f64 = 1.0 / 4096.0;

/// Each list is laid out as the grid's samples are, with a row for each band.
pub(in crate::mesher) struct Bands {
    middles: Vec<f32>,
    /// No sample of a band's column is farther than this from its middle height.
    radii: Vec<f32>,
    threshold: f32,
}

/// An accumulator for a scan that uses bands.
pub(super) trait BandTally<S: Simd>: Tally<S> {
    /// Skips this many rows, which may be negative.
    fn pass(&mut self, rows: i32);

    /// Adds errors that each represent `rows` rows. No error in those rows exceeds `bounds`, unless the tally is
    /// breached.
    fn add_band(&mut self, errors: f32x8<S>, rows: i32, bounds: f32x8<S>);

    /// Whether a sample clearly above the threshold has been found, so that the remaining bands need no strict bound.
    fn is_breached(&self) -> bool;
}

impl Bands {
    /// `None` if bands would not save time.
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
        // A subsample is enough to estimate the mean.
        let mean: f32 = radii[..count].iter().step_by(7).sum::<f32>() / count.div_ceil(7) as f32;
        (mean < WIDEST_RADIUS * bound.threshold).then_some(Self { middles, radii, threshold: bound.threshold })
    }

    /// As [`Cursor::read`], starting at this column and row of the held samples, but skips the samples of each band
    /// that is proved to be within the threshold.
    #[cfg_attr(optimized, inline(always))]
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

//! Bounds on each column's samples over bands of rows. A large triangle that clears them needs no look at the samples.

use super::grid::{Bound, Grid};
use super::scan::LANES;

/// A band has `1 << BAND_SHIFT` rows.
pub(super) const BAND_SHIFT: u32 = 3;
/// Bands whose samples spread over more of the threshold than this, on average, would seldom prove anything.
const WIDEST_RADIUS: f32 = 0.5;
/// Below this share of the relief, the rounding of a proof would count.
const FINEST_THRESHOLD: f64 = 1.0 / 4096.0;

/// Each list is laid out as the grid's samples are, with a row for each band.
pub(super) struct Bands {
    pub middles: Vec<f32>,
    /// No sample is farther from its middle.
    pub radii: Vec<f32>,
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
        let rows: &[f32] = &grid.samples[..grid.stride * grid.rows as usize];
        let count: usize = (grid.rows as usize).div_ceil(1 << BAND_SHIFT) * grid.stride;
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
        (mean < WIDEST_RADIUS * bound.threshold).then_some(Self { middles, radii })
    }
}

//! Filters that make one height map from another. Each keeps the holes and the cell size.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DVec2, UVec2};
use rayon::prelude::*;

use super::map::check_size;
use super::{ColorMap, HeightMap, Heights, SampleGrid, Wrap};
use crate::error::{Error, Result};

impl HeightMap {
    /// Turns hills into hollows. A map whose samples are all from 0 to 1 is flipped within that range, and any other
    /// map within its own range.
    #[must_use]
    pub fn inverted(&self) -> Self {
        let [low, high] = self.full_scale();
        self.mapped(|value| (low + high - f64::from(value)) as f32)
    }

    /// Stretches the samples to run from 0 to 1. A flat map becomes 0.
    #[must_use]
    pub fn auto_leveled(&self) -> Self {
        let [low, high] = self.range().unwrap_or_default().map(f64::from);
        self.mapped(|value| ((f64::from(value) - low) / (high - low).max(f64::MIN_POSITIVE)) as f32)
    }

    /// Raises the samples to the power `exponent`, within the same range as [`inverted`](Self::inverted). An exponent
    /// above 1 widens valleys and sharpens peaks.
    ///
    /// # Errors
    /// `exponent` is not positive.
    pub fn with_gamma(&self, exponent: f64) -> Result<Self> {
        if !(exponent > 0.0 && exponent.is_finite()) {
            return Err(Error::setting("gamma", exponent, "a positive number"));
        }
        let [low, high] = self.full_scale();
        let span: f64 = (high - low).max(f64::MIN_POSITIVE);
        Ok(self.mapped(|value| (low + ((f64::from(value) - low) / span).powf(exponent) * span) as f32))
    }

    /// A Gaussian blur whose standard deviation is `sigma` samples. Holes and positions outside the map have no weight,
    /// so they do not pull heights towards zero. For a map that repeats, use
    /// [`blurred_wrapping`](Self::blurred_wrapping).
    ///
    /// # Errors
    /// `sigma` is negative or above 256.
    pub fn blurred(&self, sigma: f64) -> Result<Self> {
        self.blurred_wrapping(sigma, [Wrap::Clamp; 2])
    }

    /// As [`blurred`](Self::blurred), with the map extended past its borders by the wrap modes for u and v.
    ///
    /// # Errors
    /// As for [`blurred`](Self::blurred).
    pub fn blurred_wrapping(&self, sigma: f64, wrap: [Wrap; 2]) -> Result<Self> {
        if !(0.0..=256.0).contains(&sigma) {
            return Err(Error::setting("blur", sigma, "from 0 to 256 samples"));
        }
        if sigma == 0.0 {
            return Ok(self.clone());
        }
        let reach: u32 = (3.0 * sigma).ceil() as u32;
        let weights: Vec<f64> = (0..=reach).map(|offset| (-0.5 * (f64::from(offset) / sigma).powi(2)).exp()).collect();
        let (weights, size) = (&weights, [self.width(), self.height()]);
        let around = |axis: usize, centre: u32| {
            let places = (-i64::from(reach)..=reach.into()).map(move |step| (i64::from(centre) + step, step));
            let real = places.filter(move |&(place, _)| wrap[axis].exists(place, size[axis]));
            real.map(move |(place, step)| (wrap[axis].sample(place, size[axis]), weights[step.unsigned_abs() as usize]))
        };
        let width: u32 = self.width();
        Ok(self.remade(width, self.height(), |row, out| {
            // Each column's weighted sum and total weight. The horizontal pass blurs both.
            let mut columns: Vec<[f64; 2]> = vec![[0.0; 2]; out.len()];
            for (source, weight) in around(1, row) {
                self.read_row(0, source, out);
                for (sums, &value) in columns.iter_mut().zip(&*out).filter(|(_, value)| !value.is_nan()) {
                    *sums = [sums[0] + weight * f64::from(value), sums[1] + weight];
                }
            }
            self.read_row(0, row, out);
            for (column, value) in (0..).zip(out).filter(|(_, value)| !value.is_nan()) {
                let [sum, weight] = around(0, column).fold([0.0; 2], |[sum, total], (source, weight)| {
                    let sums: [f64; 2] = columns[source as usize];
                    [sum + weight * sums[0], total + weight * sums[1]]
                });
                *value = (sum / weight) as f32;
            }
        }))
    }

    /// Surrounds the map with a flat border, `samples` wide, at the height `value`.
    ///
    /// # Errors
    /// `value` is not finite, or the map would exceed the [`limits`](crate::limits).
    pub fn with_border(&self, samples: u32, value: f32) -> Result<Self> {
        if !value.is_finite() {
            return Err(Error::setting("border height", value, "a finite number"));
        }
        let [width, height] = [self.width(), self.height()].map(|size| size.saturating_add(samples.saturating_mul(2)));
        check_size("border", width, height, None)?;
        Ok(self.remade(width, height, |row, out| {
            out.fill(value);
            if let Some(row) = row.checked_sub(samples).filter(|&row| row < self.height()) {
                self.read_row(0, row, &mut out[samples as usize..][..self.width() as usize]);
            }
        }))
    }

    /// Crops this many samples from every side, which removes a tile's [overlap](super::TopView::overlap).
    ///
    /// # Errors
    /// No cell would be left.
    pub fn without_overlap(&self, samples: u32) -> Result<Self> {
        let [width, height] = self.size_within(samples)?;
        Ok(self.remade(width, height, |row, out| self.read_row(samples, row + samples, out)))
    }

    pub(super) fn size_within(&self, overlap: u32) -> Result<[u32; 2]> {
        let most: u32 = self.width().min(self.height()).saturating_sub(2) / 2;
        match overlap <= most {
            true => Ok([self.width() - 2 * overlap, self.height() - 2 * overlap]),
            false => Err(Error::setting("overlap", overlap, &format!("at most {most} for this map"))),
        }
    }

    /// Makes a hole wherever the alpha of `colors` is below `cutoff`. `colors` is stretched from the map's first sample
    /// to its last.
    #[must_use]
    pub fn cut_out(&self, colors: &ColorMap, cutoff: f32) -> Self {
        let last: DVec2 = (UVec2::new(self.width(), self.height()) - 1).max(UVec2::ONE).as_dvec2();
        self.with_holes(|column, row, _| colors.is_cut_at(UVec2::new(column, row).as_dvec2() / last, cutoff))
    }

    /// A smoothed map of the same size: each block's mid-range value, interpolated between blocks. The longer side has
    /// `blocks` blocks. Also returns the largest change to any sample.
    pub(crate) fn broadened(&self, blocks: u32, wrap: [Wrap; 2]) -> (Self, f64) {
        let size: UVec2 = UVec2::new(self.width(), self.height());
        let counts: UVec2 = (size * blocks / size.max_element()).clamp(UVec2::ONE, size);
        let [low, high] = self.range().unwrap_or_default();
        // A block of holes keeps this initial range, whose midpoint is that of the whole map.
        let mut ranges: Vec<[f32; 2]> = vec![[high, low]; counts.element_product() as usize];
        let mut line: Vec<f32> = vec![0.0; size.x as usize];
        for row in 0..size.y {
            self.read_row(0, row, &mut line);
            for (column, &value) in (0..).zip(&line).filter(|(_, value)| !value.is_nan()) {
                let block: UVec2 = UVec2::new(column, row) * counts / size;
                let range: &mut [f32; 2] = &mut ranges[(block.y * counts.x + block.x) as usize];
                *range = [range[0].min(value), range[1].max(value)];
            }
        }
        let middles: Self = self.remade(counts.x, counts.y, |row, out| {
            let ranges = &ranges[(row * counts.x) as usize..];
            out.iter_mut().zip(ranges).for_each(|(value, [low, high])| *value = low.midpoint(*high));
        });
        // Non-negative floats are ordered as their bits are, so an integer maximum works.
        let (scale, farthest) = (counts.as_dvec2() / size.as_dvec2(), AtomicU64::new(0));
        let broad: Self = self.remade(size.x, size.y, |row, out| {
            self.read_row(0, row, out);
            let mut most: f64 = 0.0;
            for (column, value) in (0..).zip(out).filter(|(_, value)| !value.is_nan()) {
                let middle: f32 = Heights::new(&middles, wrap)
                    .between((UVec2::new(column, row).as_dvec2() + 0.5) * scale - 0.5)
                    as f32;
                most = most.max((f64::from(middle) - f64::from(std::mem::replace(value, middle))).abs());
            }
            farthest.fetch_max(most.to_bits(), Ordering::Relaxed);
        });
        (broad, f64::from_bits(farthest.into_inner()))
    }

    /// Makes a hole wherever `is_hole(column, row, sample)` is true.
    pub(crate) fn with_holes(&self, is_hole: impl Fn(u32, u32, f32) -> bool + Sync) -> Self {
        self.remade(self.width(), self.height(), |row, out| {
            self.read_row(0, row, out);
            (0..).zip(out).filter(|(column, value)| is_hole(*column, row, **value)).for_each(|(_, it)| *it = f32::NAN);
        })
    }

    fn full_scale(&self) -> [f64; 2] {
        let [low, high] = self.range().unwrap_or_default().map(f64::from);
        if low >= 0.0 && high <= 1.0 { [0.0, 1.0] } else { [low, high] }
    }

    fn mapped(&self, change: impl Fn(f32) -> f32 + Sync) -> Self {
        self.remade(self.width(), self.height(), |row, out| {
            self.read_row(0, row, out);
            out.iter_mut().for_each(|value| *value = change(*value));
        })
    }

    fn remade(&self, width: u32, height: u32, fill_row: impl Fn(u32, &mut [f32]) + Sync) -> Self {
        let mut values: Vec<f32> = vec![0.0; width as usize * height as usize];
        values.par_chunks_mut(width as usize).enumerate().for_each(|(row, out)| fill_row(row as u32, out));
        self.with_values(width, height, values)
    }

    pub(super) fn with_values(&self, width: u32, height: u32, values: Vec<f32>) -> Self {
        let map: Self = Self::from_f32(width, height, values).expect("the size is that of a map, or was checked");
        self.cell_size().into_iter().fold(map, Self::with_cell_size)
    }
}

//! Filters that make one height map from another. Each keeps the holes and the cell size.

use rayon::prelude::*;

use super::map::check_size;
use super::{HeightMap, HeightSource};
use crate::error::{Error, Result};

impl HeightMap {
    /// Turns hills into hollows. A map that lies within 0 to 1 is flipped within that, any other within its own range.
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

    /// A Gaussian blur whose standard deviation is `sigma` samples. Holes and whatever lies past the border have no
    /// weight, so they pull no height towards zero.
    ///
    /// # Errors
    /// `sigma` is negative or above 256.
    pub fn blurred(&self, sigma: f64) -> Result<Self> {
        if !(0.0..=256.0).contains(&sigma) {
            return Err(Error::setting("blur", sigma, "from 0 to 256 samples"));
        }
        if sigma == 0.0 {
            return Ok(self.clone());
        }
        let reach: u32 = (3.0 * sigma).ceil() as u32;
        let weights: Vec<f64> = (0..=reach).map(|offset| (-0.5 * (f64::from(offset) / sigma).powi(2)).exp()).collect();
        let around = |centre: u32, size: u32| centre.saturating_sub(reach)..(centre + reach + 1).min(size);
        let width: u32 = self.width();
        Ok(self.remade(width, self.height(), |row, out| {
            // The weighted sum and the weight of each column, which the second pass blurs alike.
            let mut columns: Vec<[f64; 2]> = vec![[0.0; 2]; out.len()];
            for source in around(row, self.height()) {
                let weight: f64 = weights[source.abs_diff(row) as usize];
                self.read_row(0, source, out);
                for (sums, &value) in columns.iter_mut().zip(&*out).filter(|(_, value)| !value.is_nan()) {
                    *sums = [sums[0] + weight * f64::from(value), sums[1] + weight];
                }
            }
            self.read_row(0, row, out);
            for (column, value) in (0..).zip(out).filter(|(_, value)| !value.is_nan()) {
                let [sum, weight] = around(column, width).fold([0.0; 2], |[sum, total], source| {
                    let (weight, sums) = (weights[source.abs_diff(column) as usize], columns[source as usize]);
                    [sum + weight * sums[0], total + weight * sums[1]]
                });
                *value = (sum / weight) as f32;
            }
        }))
    }

    /// Surrounds the map with a flat border, `samples` wide, at the height `value`.
    ///
    /// # Errors
    /// `value` is not finite, or the map would pass the [`limits`](crate::limits).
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
        let map: Self = Self::from_f32(width, height, values).expect("the size is that of a map, or was checked");
        self.cell_size().into_iter().fold(map, Self::with_cell_size)
    }
}

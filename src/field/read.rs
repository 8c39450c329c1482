//! A window of a composite, as values for the mesher.

use glam::{DVec2, Vec4};

use super::blend::Mix;
use super::bounds::{Bounds, Samples};
use super::composite::{Base, Composite, Term};
use super::placed::{Placed, Ruler};
use super::point::Grain;
use super::readings::{Reading, Subgrid, covered};
use super::resample::{Quantity, Resampler};
use crate::height::{CellRect, Extent, Lanes, Mip};

pub(crate) struct Values {
    /// Row-major, relative to `datum`. NaN is a hole.
    pub samples: Vec<f32>,
    pub size: [u32; 2],
    /// Maps a value's column and row to grid cells relative to the window's first sample.
    pub ruler: Ruler,
    /// The offset that is subtracted from the samples. On a mountain, `f32` cannot hold both the altitude and fine
    /// detail.
    pub datum: f64,
    /// The bounds of the window, from which its shell is built.
    pub extent: Extent,
    /// A bound on the difference between these values and the true samples that they represent.
    pub slack: f64,
    pub grain: Grain,
}

impl Composite {
    /// Reads a window, waiting for tiles. With `is_shared` the datum is 0, so a value is the same in every window that
    /// contains it, at the cost of precision.
    pub fn read(&self, window: CellRect, reading: Reading, is_shared: bool) -> Values {
        let subgrid: Subgrid = self.subgrid(window, reading);
        let (grain, missed) = self.grain(window, reading);
        let bounds: Bounds = self.bounds(covered(window), Samples::Read);
        let extent: Extent = self.extent(&bounds);
        let datum: f64 =
            if is_shared { 0.0 } else { extent.range().map_or(0.0, |[low, high]| low.midpoint(high)).into() };
        let base: Placed<'_> = match (&self.base, &grain) {
            (Base::Map(mapped), Grain { layers: Some(mip), .. }) => mapped.filtered(*mip),
            _ => self.base_of(&grain).unwrap_or(self.base.placed()),
        };
        let [low, high] = bounds.detail;
        let (present, lift, left_out) = match reading {
            Reading::Sum(_) => (bounds.present, 0.0, 0.0),
            Reading::Base(_) => (0, low.midpoint(high), (high - low) / 2.0),
        };
        let (mut samples, corners): (Vec<f32>, Extent) =
            self.sum_over(subgrid, base, datum - lift, (present, grain.layers.unwrap_or_default()));

        // The base's own samples count too, since they are rounded before they are interpolated.
        let [least, most] = Extent::of(&samples).union(corners).range().unwrap_or_default();
        let rounding: f64 = 4.0 * f64::from(f32::EPSILON) * f64::from(least.abs().max(most.abs()));
        if let (Reading::Sum(_), Some([low, high])) = (reading, extent.range()) {
            // Filtering brings in heights from outside the window.
            let [low, high] = [low, high].map(|end| (f64::from(end) - datum) as f32);
            samples.iter_mut().for_each(|value| *value = value.clamp(low, high));
        }
        let corner: DVec2 = subgrid.ruler.at(subgrid.rect.first.as_dvec2()) - window.first.as_dvec2();
        let (size, ruler) = ((subgrid.rect.cells() + 1).as_uvec2().into(), Ruler::new(subgrid.ruler.step, corner));
        let grain: Grain = match reading {
            // The patch keeps the grain for its normals. Texels of up to two pixels shade equally well, in a quarter of
            // the memory.
            Reading::Sum(Mip(mip @ 1..)) => {
                Grain { layers: grain.layers, ..self.grain(window, Reading::Sum(Mip(mip + 1))).0 }
            }
            _ => grain,
        };
        Values { samples, size, ruler, datum, extent, slack: left_out + missed + rounding + self.rounding, grain }
    }

    /// The data that a reading uses, and its error against a tiled base's level 0 where the error bound must cover
    /// that.
    pub fn grain(&self, window: CellRect, reading: Reading) -> (Grain, f64) {
        let layers: Option<Mip> = if let Reading::Sum(mip) = reading { Some(mip) } else { None };
        let Base::Tiled(tiled, ruler) = &self.base else { return (Grain { layers, excerpt: None }, 0.0) };
        let level: u8 = match reading {
            Reading::Sum(mip) => (ruler.step.min_element() * mip.texel() as f64).log2() as u8,
            Reading::Base(level) => level.max(0) as u8,
        }
        .min(tiled.coarsest_level());
        let (excerpt, failure) = tiled.excerpt(level, ruler.cover(covered(window)), *ruler);
        let stated: f32 = if layers.is_none() { tiled.stated(level, ruler.cover(window)).error } else { 0.0 };
        (Grain { layers, excerpt: Some(excerpt) }, f64::from(failure.max(stated)) * self.scale.abs())
    }

    /// The base minus `datum`, plus the layers that are `present`, filtered to a mip level. Also returns the range of
    /// the base samples that were read.
    fn sum_over(
        &self,
        subgrid: Subgrid,
        base: Placed<'_>,
        datum: f64,
        (present, mip): (u32, Mip),
    ) -> (Vec<f32>, Extent) {
        let sampled = |map, quantity: Quantity| Resampler::new(map, subgrid, quantity);
        let mut ground: Resampler<'_> = sampled(base, Quantity::Scaled([self.scale, self.offset(0.0) - datum]));
        let terms = self.terms.iter().enumerate().filter(|(index, _)| present >> index & 1 != 0);
        let mut layers: Vec<(&Term, Resampler<'_>, Option<Resampler<'_>>)> = terms
            .map(|(_, term)| {
                let weights = term.weights.as_ref().map(|weights| sampled(weights.filtered(mip), Quantity::Value));
                (term, sampled(term.heights.filtered(mip), Quantity::Value), weights)
            })
            .collect();
        let factors: DVec2 = base.ruler.step * self.scale / self.cell;
        let mut changes: Option<[Resampler<'_>; 2]> = (layers.iter().any(|layer| layer.0.slopes.is_some()))
            .then(|| [0, 1].map(|axis| sampled(base, Quantity::Change(axis, factors[axis] as f32))));

        let [columns, rows] = (subgrid.rect.cells() + 1).to_array().map(|count| count as usize);
        let mut samples: Vec<f32> = Vec::with_capacity(columns * rows + 16);
        let mut mixes: Vec<Mix<Vec4>> = vec![Mix { weight: Vec4::ZERO, height: Vec4::ZERO, depth: 0.0 }; layers.len()];
        for row in 0..rows {
            let maps = layers.iter_mut().flat_map(|(_, heights, weights)| std::iter::once(heights).chain(weights));
            maps.chain(changes.iter_mut().flatten()).chain([&mut ground]).for_each(|map| map.go_to(row));
            for first in (0..columns).step_by(4) {
                let four = |map: &Resampler<'_>| Vec4::from_slice(&map.row[first..]);
                let steepness =
                    changes.as_ref().map_or(Vec4::ZERO, |[x, y]| (four(x) * four(x) + four(y) * four(y)).root());
                let altitude: Vec4 = four(&ground) + datum as f32;
                for (mix, (term, heights, weights)) in mixes.iter_mut().zip(&layers) {
                    *mix = term
                        .mix(term.weight(weights.as_ref().map_or(Vec4::ONE, four), altitude, steepness), four(heights));
                }
                self.share(&mut mixes);
                let detail: Vec4 = mixes.iter().fold(Vec4::ZERO, |sum, mix| sum + mix.weight * mix.height);
                samples.extend_from_slice(&(four(&ground) + detail).to_array());
            }
            samples.truncate((row + 1) * columns);
        }
        (samples, ground.scaled)
    }
}

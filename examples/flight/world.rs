//! A world of a million samples a side that is worked out from noise, a tile at a time.

use basrelief::glam::DVec2;
use basrelief::{HeightSource, HeightTile, TileBounds};

pub const SIDE: u32 = (1 << 20) + 1;
/// The wavelengths halve from this many samples down to four.
const LONGEST: u32 = 1 << 14;
/// The amplitude of each, for a sample of its wavelength.
const ROUGHNESS: f64 = 0.075;
/// Bounds are taken from this many cells along each side of a tile.
const PROBES: u32 = 6;

pub struct World;

fn wavelengths() -> impl Iterator<Item = f64> + Clone {
    (0..LONGEST.ilog2() - 1).map(|octave| f64::from(LONGEST >> octave))
}

/// Smoothly interpolated random values, from minus its amplitude to plus.
fn octave(point: DVec2, wavelength: f64) -> f64 {
    // Each is shifted, so that their lattices do not line up.
    let place: DVec2 = point / wavelength + wavelength.sqrt();
    let (cell, within) = (place.as_uvec2(), place.fract());
    let value = |x: u32, y: u32| -> f64 {
        let mixed: u32 =
            (cell.x + x).wrapping_mul(0x9e37_79b1) ^ (cell.y + y).wrapping_mul(0x85eb_ca6b) ^ wavelength as u32;
        f64::from((mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d).cast_signed()) / f64::from(i32::MAX)
    };
    let eased: DVec2 = within * within * (3.0 - 2.0 * within);
    let row = |y: u32| value(0, y) + (value(1, y) - value(0, y)) * eased.x;
    (row(0) + (row(1) - row(0)) * eased.y) * wavelength * ROUGHNESS
}

/// The share of its amplitude by which an octave can stray from its own values at this step, interpolated. Its second
/// derivative is at most 12 along each axis.
fn stray(wavelength: f64, step: f64) -> f64 {
    3.0 * (step / wavelength).powi(2)
}

impl World {
    /// The octaves that a step can follow.
    fn height(point: DVec2, step: f64) -> f64 {
        wavelengths().take_while(|&wavelength| stray(wavelength, step) < 1.0).map(|it| octave(point, it)).sum()
    }

    /// How far the finest level is from that, between the steps too.
    fn error(step: f64) -> f64 {
        wavelengths().map(|wavelength| stray(wavelength, step).min(1.0) * wavelength * ROUGHNESS).sum()
    }
}

impl HeightSource for World {
    fn bounds(&self, tile: HeightTile) -> TileBounds {
        let [first, last] = [tile.first(), tile.last()].map(|sample| DVec2::from(sample.map(f64::from)));
        let step: DVec2 = (last - first) / f64::from(PROBES);
        let probe = |x: u32, z: u32| Self::height(first + step * DVec2::new(x.into(), z.into()), step.max_element());
        let probes = (0..=PROBES).flat_map(|z| (0..=PROBES).map(move |x| probe(x, z)));
        let [low, high] = probes.fold([f64::MAX, f64::MIN], |[low, high], height| [low.min(height), high.max(height)]);
        let margin: f64 = Self::error(step.max_element()) + 1e-3;
        TileBounds::new((low - margin) as f32, (high + margin) as f32, Self::error(tile.step().into()) as f32)
    }

    fn fetch(&self, tile: HeightTile, heights: &mut [f32]) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        for (height, sample) in heights.iter_mut().zip(tile.samples()) {
            *height = Self::height(sample.map(f64::from).into(), tile.step().into()) as f32;
        }
        Ok(())
    }
}

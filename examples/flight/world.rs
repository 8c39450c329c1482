//! A world of a million samples a side, computed from noise a tile at a time.

use basrelief::glam::{DVec2, FloatExt};
use basrelief::{HeightSource, HeightTile, TileBounds};

pub const SIDE: u32 = (1 << 20) + 1;
/// The wavelengths halve from this many samples down to four.
const LONGEST: u32 = 1 << 14;
/// An octave's amplitude divided by its wavelength.
const ROUGHNESS: f64 = 0.075;
/// Bounds are taken from this many cells along each side of a tile.
const PROBES: u32 = 6;

pub struct World;

fn wavelengths() -> impl Iterator<Item = f64> {
    (0..LONGEST.ilog2() - 1).map(|octave| f64::from(LONGEST >> octave))
}

/// The cell of an octave's lattice that a column or row is in, and the smoothstepped fraction across the cell.
fn place(sample: f64, wavelength: f64) -> (u32, f64) {
    // Each octave is shifted, so that their lattices do not line up.
    let place: f64 = sample / wavelength + wavelength.sqrt();
    (place as u32, place.fract().powi(2) * (3.0 - 2.0 * place.fract()))
}

/// Adds smoothly interpolated random values, from minus the octave's amplitude to plus.
fn add_octave([columns, rows]: [&[f64]; 2], wavelength: f64, heights: &mut [f64]) {
    let value = |x: u32, z: u32| -> f64 {
        let mixed: u32 = x.wrapping_mul(0x9e37_79b1) ^ z.wrapping_mul(0x85eb_ca6b) ^ wavelength as u32;
        let random: i32 = (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d).cast_signed();
        f64::from(random) / f64::from(i32::MAX) * wavelength * ROUGHNESS
    };
    let columns: Vec<(u32, f64)> = columns.iter().map(|&column| place(column, wavelength)).collect();
    let line = |z: u32| columns.iter().map(|&(x, share)| value(x, z).lerp(value(x + 1, z), share)).collect();
    // Rows in one cell of the lattice share its two lines.
    let mut lines: (u32, [Vec<f64>; 2]) = (u32::MAX, Default::default());
    for (&row, heights) in rows.iter().zip(heights.chunks_mut(columns.len())) {
        let (z, share) = place(row, wavelength);
        if lines.0 != z {
            lines = (z, [z, z + 1].map(line));
        }
        let [near, far] = &lines.1;
        heights.iter_mut().zip(near.iter().zip(far)).for_each(|(sum, (near, &far))| *sum += near.lerp(far, share));
    }
}

/// A bound on an octave's interpolation error at this step, as a fraction of its amplitude. Its second derivative is at
/// most 12 along each axis.
fn stray(wavelength: f64, step: f64) -> f64 {
    3.0 * (step / wavelength).powi(2)
}

impl World {
    /// The sum of the octaves that this step can resolve, at these columns and rows, row by row.
    fn heights([columns, rows]: [Vec<f64>; 2], step: f64) -> Vec<f64> {
        let mut heights: Vec<f64> = vec![0.0; columns.len() * rows.len()];
        for wavelength in wavelengths().take_while(|&wavelength| stray(wavelength, step) < 1.0) {
            add_octave([&columns, &rows], wavelength, &mut heights);
        }
        heights
    }

    /// A bound on the distance from the finest level to the interpolated `heights` at this step.
    fn error(step: f64) -> f64 {
        wavelengths().map(|wavelength| stray(wavelength, step).min(1.0) * wavelength * ROUGHNESS).sum()
    }
}

impl HeightSource for World {
    fn bounds(&self, tile: HeightTile) -> TileBounds {
        let [first, last] = [tile.first(), tile.last()].map(|sample| DVec2::from(sample.map(f64::from)));
        let step: DVec2 = (last - first) / f64::from(PROBES);
        let lines = |axis: usize| (0..=PROBES).map(|it| first[axis] + step[axis] * f64::from(it)).collect();
        let probes = Self::heights([0, 1].map(lines), step.max_element()).into_iter();
        let [low, high] = probes.fold([f64::MAX, f64::MIN], |[low, high], height| [low.min(height), high.max(height)]);
        let margin: f64 = Self::error(step.max_element()) + 1e-3;
        TileBounds::new((low - margin) as f32, (high + margin) as f32, Self::error(tile.step().into()) as f32)
    }

    fn fetch(&self, tile: HeightTile, heights: &mut [f32]) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        let side: usize = HeightTile::SIDE as usize;
        let columns = tile.samples().take(side).map(|[column, _]| f64::from(column));
        let rows = tile.samples().step_by(side).map(|[_, row]| f64::from(row));
        let lines: [Vec<f64>; 2] = [columns.collect(), rows.collect()];
        heights.iter_mut().zip(Self::heights(lines, tile.step().into())).for_each(|(out, height)| *out = height as f32);
        Ok(())
    }
}

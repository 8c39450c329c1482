//! Fills the holes that are enclosed by valid samples.

use rayon::prelude::*;

use super::{HeightMap, SampleGrid};

/// The number of relaxation sweeps at each step length.
const SWEEPS: usize = 6;
/// The fraction of the way that a sample moves towards its neighbours' mean. At 1, a chequered pattern would never
/// decay.
const DAMPING: f64 = 0.8;

/// A sample to fill.
struct Void {
    index: u32,
    /// The distance to the nearest valid sample to the left, to the right, above and below.
    rim: [u16; 4],
}

impl HeightMap {
    /// Fills each void smoothly from its rim, like a taut membrane, and returns the number of samples filled. A void is
    /// a connected region of holes that does not reach the map's border.
    ///
    /// Filled values stay within the range of the rim. A void whose rim is level or planar is filled with that plane.
    ///
    /// ```
    /// let pitted = basrelief::HeightMap::from_fn(5, 5, |x, z| if (x, z) == (2, 2) { f32::NAN } else { x as f32 })?;
    /// let (whole, samples) = pitted.with_holes_filled();
    /// assert_eq!((whole.get(2, 2), samples), (Some(2.0), 1));
    /// # Ok::<(), basrelief::Error>(())
    /// ```
    #[must_use]
    pub fn with_holes_filled(&self) -> (Self, usize) {
        if !self.has_holes() {
            return (self.clone(), 0);
        }
        let width: usize = self.width() as usize;
        let mut values: Vec<f32> = vec![0.0; width * self.height() as usize];
        values.par_chunks_mut(width).enumerate().for_each(|(row, out)| self.read_row(0, row as u32, out));
        let voids: Vec<Void> = voids(&values, width);
        let widest: u16 = voids.iter().flat_map(|void| void.rim).max().unwrap_or(1);
        // The first step reaches the rim from every sample. Successively shorter steps then smooth out its streaks.
        let shorter = std::iter::successors(Some(widest), |step| (*step > 1).then(|| step.div_ceil(2))).skip(1);
        let sweeps = shorter.flat_map(|step| [(step, DAMPING); SWEEPS]);
        let mut next: Vec<f32> = Vec::new();
        for (step, share) in [(widest, 1.0)].into_iter().chain(sweeps) {
            let relaxed = voids.par_iter().with_min_len(4096).map(|void| void.relaxed(&values, width, step, share));
            relaxed.collect_into_vec(&mut next);
            voids.iter().zip(&next).for_each(|(void, &value)| values[void.index as usize] = value);
        }
        (self.with_values(self.width(), self.height(), values), voids.len())
    }
}

impl Void {
    /// One relaxation of Laplace's equation, on a stencil with four arms of `step` samples. An arm ends at the rim if
    /// that is nearer.
    fn relaxed(&self, values: &[f32], width: usize, step: u16, share: f64) -> f32 {
        let (index, [left, right, up, down]) = (self.index as usize, self.rim.map(|rim| usize::from(rim.min(step))));
        let arms: [(usize, usize, usize); 4] = [
            (index - left, left, right),
            (index + right, right, left),
            (index - up * width, up, down),
            (index + down * width, down, up),
        ];
        let (sum, total) = arms.into_iter().fold((0.0, 0.0), |(sum, total), (end, length, opposite)| {
            let weight: f64 = 1.0 / (length as f64 * (length + opposite) as f64);
            (sum + weight * f64::from(values[end]), total + weight)
        });
        let (old, mean): (f64, f64) = (values[index].into(), sum / total);
        (if old.is_nan() { mean } else { old + (mean - old) * share }) as f32
    }
}

/// The holes that are not connected to the border by other holes along rows, columns or diagonals, in sample order.
fn voids(values: &[f32], width: usize) -> Vec<Void> {
    let height: usize = values.len() / width;
    let mut is_void: Vec<bool> = values.iter().map(|value| value.is_nan()).collect();
    let sides = (0..height).flat_map(|row| [row * width, row * width + width - 1]);
    let mut reached: Vec<usize> = (0..width).chain(values.len() - width..values.len()).chain(sides).collect();
    reached.retain(|&index| std::mem::take(&mut is_void[index]));
    while let Some(index) = reached.pop() {
        let around = |at: usize, count: usize| at.saturating_sub(1)..count.min(at + 2);
        for row in around(index / width, height) {
            let neighbours = around(index % width, width).map(|column| row * width + column);
            reached.extend(neighbours.filter(|&neighbour| std::mem::take(&mut is_void[neighbour])));
        }
    }

    let indices = (0..values.len()).filter(|&index| is_void[index]);
    let mut voids: Vec<Void> = indices.map(|index| Void { index: index as u32, rim: [0; 4] }).collect();
    // A void sample next to another in its row or column is one further from the rim. That neighbour was the last one
    // visited in the row or column.
    let (mut in_row, mut in_column) = (0_u16, vec![0_u16; width]);
    let mut measure = |void: &mut Void, [beside, over]: [usize; 2], arms: [usize; 2]| {
        let column: &mut u16 = &mut in_column[void.index as usize % width];
        (in_row, *column) = (1 + in_row * u16::from(is_void[beside]), 1 + *column * u16::from(is_void[over]));
        (void.rim[arms[0]], void.rim[arms[1]]) = (in_row, *column);
    };
    voids.iter_mut().for_each(|void| measure(void, [1, width].map(|step| void.index as usize - step), [0, 2]));
    voids.iter_mut().rev().for_each(|void| measure(void, [1, width].map(|step| void.index as usize + step), [1, 3]));
    voids
}

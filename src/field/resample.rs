//! Resamples a map at the points of a subgrid, one row at a time.

use glam::{DVec2, I64Vec2};

use super::placed::Placed;
use super::readings::Subgrid;
use crate::height::{CellRect, Extent, Heights, difference};

/// A point between two samples. Exactly on a sample, both indices are equal, so that a neighbouring hole has no effect.
#[derive(Clone, Copy)]
struct Tap<I> {
    samples: [I; 2],
    share: f32,
}

impl Tap<i64> {
    fn at(place: f64) -> Self {
        let (first, share) = (place.floor() as i64, (place - place.floor()) as f32);
        Self { samples: [first, first + i64::from(share > 0.0)], share }
    }
}

/// What is interpolated.
#[derive(Clone, Copy)]
pub(super) enum Quantity {
    Value,
    /// `value × [0] + [1]`, computed in `f64`.
    Scaled([f64; 2]),
    /// The change of value along an axis, times a factor.
    Change(usize, f32),
}

/// Each map row is interpolated horizontally only once, so a coarse map costs one vector operation per point.
pub(super) struct Resampler<'a> {
    heights: Heights<'a>,
    quantity: Quantity,
    /// The first and last column that is read. Taps count from the first.
    span: [i64; 2],
    columns: Vec<Tap<u32>>,
    rows: Vec<Tap<i64>>,
    /// The last two rows of the map that were interpolated.
    lines: [(Option<i64>, Vec<f32>); 2],
    read: [Vec<f32>; 2],
    /// The current output row, padded with zeros to a multiple of four.
    pub row: Vec<f32>,
    /// The range of the [scaled](Quantity::Scaled) samples that were read so far.
    pub scaled: Extent,
}

impl<'a> Resampler<'a> {
    pub fn new(
        Placed { heights, ruler }: Placed<'a>,
        Subgrid { rect, ruler: to_grid }: Subgrid,
        quantity: Quantity,
    ) -> Self {
        // A point's position does not depend on the window, so neighbouring windows agree on their shared side.
        let taps = |axis: usize| -> Vec<Tap<i64>> {
            let place = |index: i64| ruler.at(to_grid.at(DVec2::splat(index as f64)))[axis];
            let snapped = |place: f64| if (place - place.round()).abs() < 1e-7 { place.round() } else { place };
            (rect.first[axis]..=rect.last[axis]).map(|index| Tap::at(snapped(place(index)))).collect()
        };
        let columns: Vec<Tap<i64>> = taps(0);
        let span: [i64; 2] = [columns[0].samples[0], columns[columns.len() - 1].samples[1]];
        let counted =
            |tap: &Tap<i64>| Tap { samples: tap.samples.map(|sample| (sample - span[0]) as u32), share: tap.share };
        let row: Vec<f32> = vec![0.0; columns.len().next_multiple_of(4)];
        let (columns, lines, read) = (columns.iter().map(counted).collect(), Default::default(), Default::default());
        Self { heights, quantity, span, columns, rows: taps(1), lines, read, row, scaled: Extent::EMPTY }
    }

    /// Fills [`row`](Self::row). It is quickest if rows are asked for in order.
    pub fn go_to(&mut self, row: usize) {
        let Tap { samples: [upper, lower], share } = self.rows[row];
        if self.lines[1].0 == Some(upper) {
            self.lines.swap(0, 1);
        }
        self.interpolate(0, upper);
        if upper == lower {
            return self.row[..self.columns.len()].copy_from_slice(&self.lines[0].1);
        }
        self.interpolate(1, lower);
        let pairs = self.lines[0].1.iter().zip(&self.lines[1].1);
        self.row.iter_mut().zip(pairs).for_each(|(value, (from, to))| *value = from + (to - from) * share);
    }

    fn interpolate(&mut self, line: usize, row: i64) {
        if self.lines[line].0.replace(row) == Some(row) {
            return;
        }
        self.read_row(row);
        let (samples, out): (&[f32], &mut Vec<f32>) = (&self.read[0], &mut self.lines[line].1);
        out.clear();
        out.extend(self.columns.iter().map(|&Tap { samples: [first, second], share }| {
            samples[first as usize] + (samples[second as usize] - samples[first as usize]) * share
        }));
    }

    /// Writes the quantity at each sample of a map row to `self.read[0]`.
    fn read_row(&mut self, row: i64) {
        let rect: CellRect = CellRect { first: I64Vec2::new(self.span[0], row), last: I64Vec2::new(self.span[1], row) };
        let [out, around] = &mut self.read;
        match self.quantity {
            Quantity::Value => self.heights.read(rect, out),
            Quantity::Scaled([scale, shift]) => {
                self.heights.read(rect, out);
                out.iter_mut().for_each(|value| *value = (f64::from(*value) * scale + shift) as f32);
                self.scaled = self.scaled.union(Extent::of(out));
            }
            Quantity::Change(axis, factor) => {
                self.heights.read_for_slopes(rect.grown(1), around);
                let width: usize = rect.cells().x as usize + 3;
                let step: usize = [1, width][axis];
                out.clear();
                out.extend(
                    (width + 1..2 * width - 1)
                        .map(|at| difference(around[at - step], around[at], around[at + step]) * factor),
                );
            }
        }
    }
}

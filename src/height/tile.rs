//! A square of samples that is copied on write.

use std::sync::Arc;

use fearless_simd::Level;
use glam::UVec2;

use super::extent::Extent;
use crate::simd::dispatch;

/// A tile has this many samples a side, or fewer at the far sides of its source.
pub(crate) const TILE: u32 = 128;
/// The 16-bit level that represents 1.
const UNIT: f32 = u16::MAX as f32;

#[derive(Clone)]
pub(super) enum Samples {
    /// 0 to 65535 represents 0 to 1.
    Unit(Arc<Vec<u16>>),
    /// Finite, or NaN.
    Float(Arc<Vec<f32>>),
}

/// Until it is written to, a tile is a view of the buffer that its map was made from, so making a map copies nothing.
#[derive(Clone)]
pub(crate) struct Tile {
    samples: Samples,
    start: usize,
    stride: usize,
    size: [u32; 2],
}

impl Tile {
    /// The tile at `place`, counted in tiles, of a buffer with `size` samples.
    pub(super) fn view(samples: &Samples, size: [u32; 2], place: [u32; 2]) -> Self {
        let (first, stride) = (place.map(|tile| tile * TILE), size[0] as usize);
        let start: usize = first[1] as usize * stride + first[0] as usize;
        Self { samples: samples.clone(), start, stride, size: [0, 1].map(|axis| (size[axis] - first[axis]).min(TILE)) }
    }

    /// As [`view`](Self::view), for a buffer of floats that are finite or NaN.
    pub fn of_floats(samples: &Arc<Vec<f32>>, size: [u32; 2], place: [u32; 2]) -> Self {
        Self::view(&Samples::Float(Arc::clone(samples)), size, place)
    }

    #[inline(always)]
    fn index(&self, column: u32, row: u32) -> usize {
        self.start + row as usize * self.stride + column as usize
    }

    /// NaN in a hole.
    #[inline(always)]
    pub(super) fn at(&self, column: u32, row: u32) -> f32 {
        match &self.samples {
            Samples::Unit(levels) => f32::from(levels[self.index(column, row)]) / UNIT,
            Samples::Float(floats) => floats[self.index(column, row)],
        }
    }

    /// Several samples, each given by its column and row in the source.
    #[inline(always)]
    pub(super) fn gather<const N: usize>(&self, columns: [u32; N], rows: [u32; N]) -> [f32; N] {
        let (mut places, mut values) = ([0_u32; N], [0.0_f32; N]);
        for lane in 0..N {
            places[lane] = rows[lane] % TILE * self.stride as u32 + columns[lane] % TILE;
        }
        match &self.samples {
            Samples::Unit(levels) => {
                let (levels, mut read) = (&levels[self.start..], [0_i32; N]);
                for lane in 0..N {
                    read[lane] = levels[places[lane] as usize].into();
                }
                for lane in 0..N {
                    values[lane] = read[lane] as f32 / UNIT;
                }
            }
            Samples::Float(floats) => {
                let floats: &[f32] = &floats[self.start..];
                for lane in 0..N {
                    values[lane] = floats[places[lane] as usize];
                }
            }
        }
        values
    }

    /// Fills `out` with the samples of `row` from `column` on.
    #[inline]
    pub(super) fn read_row(&self, column: u32, row: u32, out: &mut [f32]) {
        let span: std::ops::Range<usize> = self.index(column, row)..self.index(column, row) + out.len();
        match &self.samples {
            Samples::Unit(levels) => {
                let pairs = out.iter_mut().zip(&levels[span]);
                dispatch!(Level::new(), _simd => pairs.for_each(|(value, &level)| *value = f32::from(level) / UNIT));
            }
            Samples::Float(floats) => out.copy_from_slice(&floats[span]),
        }
    }

    pub(super) fn extent(&self) -> Extent {
        let rows = (0..self.size[1]).map(|row| self.index(0, row)..self.index(self.size[0], row));
        match &self.samples {
            Samples::Unit(levels) => {
                // Keep bounds for each column, so that the compiler vectorises the loop.
                let (mut lows, mut highs) = ([u16::MAX; TILE as usize], [0_u16; TILE as usize]);
                for row in rows {
                    for ((low, high), &level) in lows.iter_mut().zip(&mut highs).zip(&levels[row]) {
                        (*low, *high) = (level.min(*low), level.max(*high));
                    }
                }
                let (low, high) = (lows.into_iter().fold(u16::MAX, u16::min), highs.into_iter().fold(0, u16::max));
                Extent { low: f32::from(low) / UNIT, high: f32::from(high) / UNIT, holes: false }
            }
            Samples::Float(floats) => rows.map(|row| Extent::of(&floats[row])).fold(Extent::EMPTY, Extent::union),
        }
    }

    /// Overwrites a part of a row. With `rounded`, the values are from 0 to 1 and the tile keeps its 16 bits.
    pub(super) fn write_row(&mut self, column: u32, row: u32, values: &[f32], rounded: bool) {
        self.detach(rounded);
        let start: usize = self.index(column, row);
        match &mut self.samples {
            Samples::Unit(levels) => {
                let levels = Arc::make_mut(levels)[start..].iter_mut();
                levels.zip(values).for_each(|(level, value)| *level = nearest_level(*value));
            }
            Samples::Float(floats) => {
                let floats = Arc::make_mut(floats)[start..].iter_mut();
                floats.zip(values).for_each(|(float, &value)| *float = finite_or_hole(value));
            }
        }
    }

    /// Whether two tiles use the same buffer. For the same tile of two versions of a map, this implies equal samples.
    pub(super) fn shares_buffer(&self, other: &Self) -> bool {
        match (&self.samples, &other.samples) {
            (Samples::Unit(own), Samples::Unit(other)) => Arc::ptr_eq(own, other),
            (Samples::Float(own), Samples::Float(other)) => Arc::ptr_eq(own, other),
            _ => false,
        }
    }

    /// Gives the tile a buffer that holds only its own samples. They become floats unless `rounded`.
    fn detach(&mut self, rounded: bool) {
        let [columns, rows] = self.size;
        let places = (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row)));
        self.samples = match &self.samples {
            Samples::Unit(levels) if rounded && levels.len() == (columns * rows) as usize => return,
            Samples::Float(floats) if floats.len() == (columns * rows) as usize => return,
            Samples::Unit(levels) if rounded => {
                Samples::Unit(Arc::new(places.map(|(column, row)| levels[self.index(column, row)]).collect()))
            }
            _ => Samples::Float(Arc::new(places.map(|(column, row)| self.at(column, row)).collect())),
        };
        (self.start, self.stride) = (0, columns as usize);
    }
}

fn nearest_level(value: f32) -> u16 {
    (value * UNIT).round() as u16
}

/// Whether 16 bits hold a value exactly.
pub(super) fn is_level(value: f32) -> bool {
    (f32::from(nearest_level(value)) / UNIT).to_bits() == value.to_bits()
}

/// The tiles of a map of this size, row after row, counted in tiles.
pub(super) fn tile_places(size: UVec2) -> impl Iterator<Item = UVec2> {
    let counts: UVec2 = size.map(|side| side.div_ceil(TILE));
    (0..counts.y).flat_map(move |row| (0..counts.x).map(move |column| UVec2::new(column, row)))
}

/// The first sample of the tile at `place`, and its exclusive end.
pub(super) fn tile_bounds(place: UVec2, size: UVec2) -> (UVec2, UVec2) {
    (place * TILE, ((place + 1) * TILE).min(size))
}

pub(super) fn finite_or_hole(value: f32) -> f32 {
    if value.is_finite() { value } else { f32::NAN }
}

/// Splits `count` samples from `column` on at tile borders. Yields each part's first column, and its range within the
/// `count` samples.
#[inline]
pub(super) fn by_tile(column: u32, count: usize) -> impl Iterator<Item = (u32, std::ops::Range<usize>)> {
    let mut done: usize = 0;
    std::iter::from_fn(move || {
        let (start, first) = (done, column + done as u32);
        done = count.min(start + (TILE - first % TILE) as usize);
        (start < done).then_some((first, start..done))
    })
}

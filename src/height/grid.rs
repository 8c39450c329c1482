//! The interface that a grid of samples is read through.

use std::borrow::Cow;
use std::sync::Arc;

use glam::UVec2;

use super::extent::Summary;
use super::tile::{TILE, Tile, by_tile};

/// A grid of heights. Samples are given as (column, row), and windows by their first and last sample.
pub(crate) trait SampleGrid: Send + Sync {
    /// The width and height in samples.
    fn size(&self) -> [u32; 2];

    /// Bounds on a window's samples, with a key that changes whenever the samples do. Both may also cover samples
    /// outside the window.
    fn summary(&self, first: [u32; 2], last: [u32; 2]) -> Summary;

    /// Bounds on a window's samples, looser but faster than its summary. The low bound exceeds the high bound if every
    /// sample is a hole.
    fn rough_range(&self, first: [u32; 2], last: [u32; 2]) -> [f32; 2];

    /// The summary of the whole grid, with exact bounds.
    fn whole(&self) -> Summary;

    /// The samples of one tile. `place` is in tiles.
    fn tile(&self, place: [u32; 2]) -> Cow<'_, Tile>;

    /// A snapshot of the heights, which a job can hold while the original is edited.
    fn snapshot(&self) -> Arc<dyn SampleGrid>;

    /// An id that a source shares with every edited version of it, so that data derived from one version can be updated
    /// for another.
    fn lineage(&self) -> u64;

    /// Fills `out` with the samples of `row` from `column` on.
    fn read_row(&self, column: u32, row: u32, out: &mut [f32]) {
        for (first, span) in by_tile(column, out.len()) {
            self.tile([first / TILE, row / TILE]).read_row(first % TILE, row % TILE, &mut out[span]);
        }
    }
}

/// Random access to samples. It caches the current tile, so nearby reads need no call to the source.
pub(crate) struct Reader<'a> {
    source: &'a dyn SampleGrid,
    place: [u32; 2],
    tile: Cow<'a, Tile>,
}

impl<'a> Reader<'a> {
    /// A reader that starts at a sample.
    #[inline]
    pub fn new(source: &'a dyn SampleGrid, column: u32, row: u32) -> Self {
        let place: [u32; 2] = [column / TILE, row / TILE];
        Self { source, place, tile: source.tile(place) }
    }

    /// A sample inside the source; NaN in a hole.
    #[inline(always)]
    pub fn at(&mut self, column: u32, row: u32) -> f32 {
        if (column / TILE != self.place[0]) | (row / TILE != self.place[1]) {
            self.move_to(column, row);
        }
        self.tile.at(column % TILE, row % TILE)
    }

    /// Several samples. The usual case, where all are in the current tile, is vectorised.
    #[inline(always)]
    pub fn gather<const N: usize>(&mut self, columns: [u32; N], rows: [u32; N]) -> [f32; N] {
        let astray = |line: &[u32; N], tile: u32| line.iter().fold(0, |all, &at| all | (at ^ (tile * TILE)));
        if astray(&columns, self.place[0]) < TILE && astray(&rows, self.place[1]) < TILE {
            self.tile.gather(columns, rows)
        } else {
            self.gather_across(columns, rows)
        }
    }

    /// The lowest and highest sample of a window. The lowest exceeds the highest if every sample is a hole.
    pub fn range(&mut self, first: UVec2, last: UVec2) -> [f32; 2] {
        let (mut low, mut high) = (f32::INFINITY, f32::NEG_INFINITY);
        for row in first.y..last.y + 1 {
            for sample in (first.x..last.x + 1).map(|column| self.at(column, row)) {
                (low, high) = (if sample < low { sample } else { low }, if sample > high { sample } else { high });
            }
        }
        [low, high]
    }

    #[inline(never)]
    fn gather_across<const N: usize>(&mut self, columns: [u32; N], rows: [u32; N]) -> [f32; N] {
        let mut values: [f32; N] = [0.0; N];
        for lane in 0..N {
            values[lane] = self.at(columns[lane], rows[lane]);
        }
        values
    }

    #[cold]
    fn move_to(&mut self, column: u32, row: u32) {
        *self = Self::new(self.source, column, row);
    }
}

//! The interface that a grid of samples is read through.

use std::borrow::Cow;
use std::sync::Arc;

use glam::UVec2;

use super::extent::Summary;
use super::tile::{TILE, Tile, by_tile};

/// A grid of heights. Samples are given as (column, row), and windows by their first and last sample.
pub(crate) trait SampleGrid: Send + Sync {
    /// Samples in a row, and rows.
    fn size(&self) -> [u32; 2];

    /// Bounds on a window's samples, with a key that changes whenever they do. Both may cover some samples more.
    fn summary(&self, first: [u32; 2], last: [u32; 2]) -> Summary;

    /// The lowest and highest sample of a window, looser and quicker than its summary. Lowest is above highest where
    /// there is nothing but holes.
    fn rough_range(&self, first: [u32; 2], last: [u32; 2]) -> [f32; 2];

    /// The summary of everything, with exact bounds.
    fn whole(&self) -> Summary;

    /// The samples of one tile. `place` counts tiles.
    fn tile(&self, place: [u32; 2]) -> Cow<'_, Tile>;

    /// The heights as they are now, for a job to hold while they are edited.
    fn snapshot(&self) -> Arc<dyn SampleGrid>;

    /// Equal for a source and every edited version of it, so that what was made from one can be mended for another.
    fn lineage(&self) -> u64;

    /// Fills `out` with the samples of `row` from `column` on.
    fn read_row(&self, column: u32, row: u32, out: &mut [f32]) {
        for (first, span) in by_tile(column, out.len()) {
            self.tile([first / TILE, row / TILE]).read_row(first % TILE, row % TILE, &mut out[span]);
        }
    }
}

/// Reads samples at any places. It keeps its tile, so those near each other cost no call to the source.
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

    /// Several samples. Within one tile, which is the usual case, it is vector code.
    #[inline(always)]
    pub fn gather<const N: usize>(&mut self, columns: [u32; N], rows: [u32; N]) -> [f32; N] {
        let astray = |line: &[u32; N], tile: u32| line.iter().fold(0, |all, &at| all | (at ^ (tile * TILE)));
        if astray(&columns, self.place[0]) < TILE && astray(&rows, self.place[1]) < TILE {
            self.tile.gather(columns, rows)
        } else {
            self.gather_across(columns, rows)
        }
    }

    /// The lowest and highest sample of a window. Lowest is above highest where there is nothing but holes.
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

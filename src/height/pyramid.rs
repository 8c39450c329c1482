//! The min/max pyramid: the bounds and hash of each square block of a map, at every power-of-two size.

use std::sync::Arc;

use glam::Vec4;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::extent::{Extent, Summary};
use super::grid::SampleGrid;
use super::table::Table;

/// The smallest block is `1 << BLOCK_SHIFT` cells a side. Neighbouring blocks share their border samples.
pub(crate) const BLOCK_SHIFT: u32 = 4;
const BLOCK: u32 = 1 << BLOCK_SHIFT;
/// A query that would read more blocks than this uses a coarser level, and gives looser bounds.
const MOST_BLOCKS: u32 = 48;

/// The summary of a level's blocks from `first` to `last`, clamped to the level's size.
fn over(level: &Table<Summary>, first: [u32; 2], last: [u32; 2]) -> Summary {
    let [columns, rows] = level.size();
    let span: std::ops::RangeInclusive<usize> = first[0] as usize..=last[0].min(columns - 1) as usize;
    let blocks = (first[1]..=last[1].min(rows - 1)).flat_map(|row| &level.row(row)[span.clone()]);
    blocks.copied().fold(Summary::EMPTY, Summary::then)
}

fn parent_block(finer: &Table<Summary>, column: u32, row: u32) -> Summary {
    over(finer, [column * 2, row * 2], [column * 2 + 1, row * 2 + 1])
}

#[derive(Clone)]
pub(super) struct Pyramid {
    /// Finest first; the last has one block.
    levels: Vec<Table<Summary>>,
    last_sample: [u32; 2],
}

impl Pyramid {
    /// Reads only the samples of `source`, so the source needs no pyramid of its own.
    pub fn build(source: &impl SampleGrid) -> Self {
        let last_sample: [u32; 2] = source.size().map(|samples| samples - 1);
        let [columns, rows] = last_sample.map(|cells| cells.div_ceil(BLOCK).max(1));
        let finest: Vec<Arc<[Summary]>> =
            (0..rows).into_par_iter().with_min_len(4).map(|row| scan(source, [0, row], columns).collect()).collect();
        let mut levels: Vec<Table<Summary>> = vec![Table::new(finest)];
        while let Some(finer) = levels.last().filter(|level| level.size() != [1; 2]) {
            let [columns, rows] = finer.size().map(|blocks| blocks.div_ceil(2));
            let row = |row: u32| (0..columns).map(|column| parent_block(finer, column, row)).collect();
            levels.push(Table::new((0..rows).map(row).collect()));
        }
        Self { levels, last_sample }
    }

    /// Updates the pyramid after a write to the samples from `first` to `last`.
    pub fn update(&mut self, source: &impl SampleGrid, first: [u32; 2], last: [u32; 2]) {
        let size: [u32; 2] = self.levels[0].size();
        let mut first: [u32; 2] = first.map(|sample| sample.saturating_sub(1) >> BLOCK_SHIFT);
        let mut last: [u32; 2] = [0, 1].map(|axis| (last[axis] >> BLOCK_SHIFT).min(size[axis] - 1));
        for row in first[1]..=last[1] {
            let blocks = self.levels[0].row_mut(row)[first[0] as usize..].iter_mut();
            blocks.zip(scan(source, [first[0], row], last[0] - first[0] + 1)).for_each(|(block, new)| *block = new);
        }
        for level in 1..self.levels.len() {
            (first, last) = (first.map(|block| block / 2), last.map(|block| block / 2));
            for row in first[1]..=last[1] {
                for column in first[0]..=last[0] {
                    self.levels[level].row_mut(row)[column as usize] =
                        parent_block(&self.levels[level - 1], column, row);
                }
            }
        }
    }

    pub fn whole(&self) -> Summary {
        self.levels[self.levels.len() - 1].row(0)[0]
    }

    /// Bounds on the samples from `first` to `last`, from at most four blocks that cover them. This is looser but
    /// faster than [`over`](Self::over).
    #[inline(always)]
    pub fn rough_range(&self, first: [u32; 2], last: [u32; 2]) -> [f32; 2] {
        let cells = |axis: usize| -> [u32; 2] {
            let last: u32 = last[axis].saturating_sub(1);
            [first[axis].min(last), last]
        };
        let (x, y) = (cells(0), cells(1));
        let widest: u32 = (x[1] - x[0]).max(y[1] - y[0]).max(BLOCK);
        let index: usize = ((widest - 1).ilog2() + 1 - BLOCK_SHIFT).min(self.levels.len() as u32 - 1) as usize;
        let (level, shift) = (&self.levels[index], index as u32 + BLOCK_SHIFT);
        let block = |x: u32, y: u32| &level.row(y >> shift)[(x >> shift) as usize].extent;
        let [a, b, c, d] = [block(x[0], y[0]), block(x[1], y[0]), block(x[0], y[1]), block(x[1], y[1])];
        [Vec4::new(a.low, b.low, c.low, d.low).min_element(), Vec4::new(a.high, b.high, c.high, d.high).max_element()]
    }

    /// Bounds on the samples from `first` to `last`; exact where both lie on the borders of blocks.
    pub fn over(&self, first: [u32; 2], last: [u32; 2]) -> Summary {
        let cells = |axis: usize| -> [u32; 2] {
            let end: u32 = self.last_sample[axis].max(1) - 1;
            [first[axis].min(end), last[axis].saturating_sub(1).max(first[axis]).min(end)]
        };
        let (x, y) = (cells(0), cells(1));
        let beyond = |axis: usize, cell: u32| if cell + 1 >= self.last_sample[axis] { 0 } else { cell + 1 };
        let aligned: u32 = (x[0] | y[0] | beyond(0, x[1]) | beyond(1, y[1])).trailing_zeros();
        let top: u32 = BLOCK_SHIFT + self.levels.len() as u32 - 1;
        let count = |shift: u32| ((x[1] >> shift) - (x[0] >> shift) + 1) * ((y[1] >> shift) - (y[0] >> shift) + 1);
        let shift: u32 =
            (aligned.clamp(BLOCK_SHIFT, top)..top).find(|&shift| count(shift) <= MOST_BLOCKS).unwrap_or(top);
        over(
            &self.levels[(shift - BLOCK_SHIFT) as usize],
            [x[0] >> shift, y[0] >> shift],
            [x[1] >> shift, y[1] >> shift],
        )
    }
}

/// Summarises `count` finest blocks of one row, from block `start` on.
fn scan(source: &impl SampleGrid, start: [u32; 2], count: u32) -> impl Iterator<Item = Summary> {
    const SIDE: usize = BLOCK as usize + 1;
    let ([left, top], size) = (start.map(|block| block * BLOCK), source.size());
    let (width, rows) = ((count * BLOCK + 1).min(size[0] - left) as usize, (BLOCK + 1).min(size[1] - top) as usize);
    let mut band: Vec<f32> = vec![0.0; width * rows];
    band.chunks_exact_mut(width).zip(top..).for_each(|(line, row)| source.read_row(left, row, line));
    (0..count as usize).map(move |block| {
        let first: usize = block * BLOCK as usize;
        let (columns, mut samples) = (SIDE.min(width - first), [0.0_f32; SIDE * SIDE]);
        for (out, line) in samples.chunks_exact_mut(columns).zip(band.chunks_exact(width)) {
            out.copy_from_slice(&line[first..][..columns]);
        }
        let samples: &[f32] = &samples[..columns * rows];
        Summary { extent: Extent::of(samples), key: xxh3_64(bytemuck::cast_slice(samples)) }
    })
}

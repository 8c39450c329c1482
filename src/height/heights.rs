//! A source of heights, extended over the whole plane by its wrap modes.

use glam::{DVec2, I64Vec2, UVec2};

use super::extent::Summary;
use super::grid::{Reader, SampleGrid};
use super::pyramid::BLOCK_SHIFT;
use super::wrap::Wrap;
use crate::key::mix;

/// Reading this many samples takes about as long as a query takes to test the resulting bounds.
const MOST_READ: i64 = 40;
/// A *repeated line* is a rectangle at most `WIDEST_LINE` cells wide that spans more than `FEWEST_REPEATS` copies of
/// the map.
const WIDEST_LINE: i64 = 3;
const FEWEST_REPEATS: i64 = 4;

/// The samples from `first` to `last`, both included, and the cells between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CellRect {
    pub first: I64Vec2,
    pub last: I64Vec2,
}

impl CellRect {
    /// The smallest rectangle around a box of grid coordinates.
    pub fn around(low: DVec2, high: DVec2) -> Self {
        Self { first: low.floor().as_i64vec2(), last: high.ceil().as_i64vec2() }
    }

    pub fn cells(self) -> I64Vec2 {
        self.last - self.first
    }

    /// The rectangle expanded by this many samples on every side.
    pub fn grown(self, samples: i64) -> Self {
        Self { first: self.first - samples, last: self.last + samples }
    }
}

/// Interpolates a cell's corners bilinearly. `shares` are from 0 up to 1. A corner with zero weight is ignored, even if
/// it is a hole.
#[inline(always)]
pub(crate) fn within_cell([a, b, c, d]: [f32; 4], shares: DVec2) -> f64 {
    let mix = |from: f64, to: f64, share: f64| if share == 0.0 { from } else { from + (to - from) * share };
    mix(mix(a.into(), b.into(), shares.x), mix(c.into(), d.into(), shares.x), shares.y)
}

/// A source with its wrap modes. Sample (column, row) is at those integer grid coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Heights<'a> {
    pub source: &'a dyn SampleGrid,
    pub wrap: [Wrap; 2],
    /// The size of the source.
    pub size: UVec2,
}

impl<'a> Heights<'a> {
    #[inline]
    pub fn new(source: &'a dyn SampleGrid, wrap: [Wrap; 2]) -> Self {
        Self { source, wrap, size: source.size().into() }
    }

    /// NaN in a hole.
    #[inline]
    pub fn at(self, column: i64, row: i64) -> f32 {
        let (column, row) = (self.wrap[0].sample(column, self.size[0]), self.wrap[1].sample(row, self.size[1]));
        Reader::new(self.source, column, row).at(column, row)
    }

    /// The corners of the cell that starts at a sample, row after row.
    #[inline]
    pub fn cell(self, first: I64Vec2) -> [f32; 4] {
        let real = |axis: usize, step: i64| self.wrap[axis].sample(first[axis] + step, self.size[axis]);
        let (left, right, top, bottom) = (real(0, 0), real(0, 1), real(1, 0), real(1, 1));
        Reader::new(self.source, left, top).gather([left, right, left, right], [top, top, bottom, bottom])
    }

    /// The bilinear value at a point. NaN if a sample with non-zero weight is a hole.
    #[inline]
    pub fn between(self, point: DVec2) -> f64 {
        within_cell(self.cell(point.floor().as_i64vec2()), point - point.floor())
    }

    /// Calls `visit` with the first and last sample of each window of the source that `rect` covers after wrapping.
    fn for_each_real(self, rect: CellRect, mut visit: impl FnMut([u32; 2], [u32; 2])) {
        let [columns, rows] =
            [0, 1].map(|axis| self.wrap[axis].runs(rect.first[axis], rect.last[axis], self.size[axis]));
        for y in &rows {
            columns.iter().for_each(|x| visit([x[0], y[0]], [x[1], y[1]]));
        }
    }

    /// Whether `rect`, after wrapping, covers any of the source's samples in `real`.
    pub fn shows(self, rect: CellRect, real: CellRect) -> bool {
        let meets = |axis: usize| {
            let runs = self.wrap[axis].runs(rect.first[axis], rect.last[axis], self.size[axis]);
            runs.iter().any(|run| i64::from(run[0]) <= real.last[axis] && i64::from(run[1]) >= real.first[axis])
        };
        meets(0) && meets(1)
    }

    pub fn summary(self, rect: CellRect) -> Summary {
        // The mapping from grid coordinates to samples also depends on the size and the wrap modes.
        let layout: [u32; 4] = [self.size.x, self.size.y, self.wrap[0] as u32, self.wrap[1] as u32];
        let mut all: Summary = Summary { key: layout.map(u64::from).into_iter().fold(0, mix), ..Summary::EMPTY };
        self.for_each_real(rect, |first, last| all = all.then(self.source.summary(first, last)));
        all
    }

    /// Bounds on the samples of `rect`, looser but faster than its summary. `None` if every sample is a hole.
    #[inline]
    pub fn rough_range(self, rect: CellRect) -> Option<[f32; 2]> {
        let mut all: [f32; 2] = [f32::INFINITY, f32::NEG_INFINITY];
        match self.straight_runs(rect) {
            Some([x, y]) => {
                all = self.source.rough_range([x[0].min(x[1]), y[0].min(y[1])], [x[0].max(x[1]), y[0].max(y[1])]);
            }
            None => self.for_each_real(rect, |first, last| {
                let [low, high] = self.source.rough_range(first, last);
                all = [all[0].min(low), all[1].max(high)];
            }),
        }
        (all[0] <= all[1]).then_some(all)
    }

    /// Whether `rect` is a few rows or columns that pass over the same samples many times.
    #[inline]
    pub fn is_repeated_line(self, rect: CellRect) -> bool {
        let cells: I64Vec2 = rect.cells();
        let is_long = |axis: usize| cells[axis] > FEWEST_REPEATS * i64::from(self.size[axis]);
        cells.min_element() <= WIDEST_LINE && (is_long(0) || is_long(1))
    }

    /// As [`rough_range`](Self::rough_range), but exact if `rect` is small or a repeated line. The pyramid's smallest
    /// blocks are far wider than either.
    #[inline]
    pub fn close_range(self, rect: CellRect) -> Option<[f32; 2]> {
        let samples: I64Vec2 = rect.cells() + 1;
        if samples.x.saturating_mul(samples.y) > MOST_READ && !self.is_repeated_line(rect) {
            return self.rough_range(rect);
        }
        let (mut low, mut high) = (f32::INFINITY, f32::NEG_INFINITY);
        self.for_each_real(rect, |first, last| {
            let [lowest, highest] = Reader::new(self.source, first[0], first[1]).range(first.into(), last.into());
            (low, high) = (low.min(lowest), high.max(highest));
        });
        (low <= high).then_some([low, high])
    }

    /// A grid line near the middle of `rect` at which a copy of the map begins or ends, as an axis and a coordinate.
    /// Copies smaller than a block of the pyramid are ignored.
    pub fn border_inside(self, rect: CellRect) -> Option<(usize, i64)> {
        let along = |axis: usize| -> Option<(usize, i64)> {
            let (first, last) = (rect.first[axis], rect.last[axis]);
            let size: i64 = self.size[axis].into();
            let start: i64 =
                if self.wrap[axis] == Wrap::Clamp { 0 } else { ((first + last) >> 1).div_euclid(size) * size };
            let mut lines = [start, start + size - 1, start - 1, start + size].into_iter();
            let line: i64 = lines.find(|&line| first < line && line < last)?;
            (size >> BLOCK_SHIFT > 0).then_some((axis, line))
        };
        let longer: usize = usize::from(rect.cells().y > rect.cells().x);
        along(longer).or_else(|| along(1 - longer))
    }

    /// The source's columns and rows at the two ends of `rect`, if no border of the map is inside `rect`.
    #[inline]
    pub fn straight_runs(self, rect: CellRect) -> Option<[[u32; 2]; 2]> {
        let columns: [u32; 2] = self.wrap[0].straight_run(rect.first.x, rect.last.x, self.size[0])?;
        Some([columns, self.wrap[1].straight_run(rect.first.y, rect.last.y, self.size[1])?])
    }

    /// The period in samples along each axis; `None` if the axis is clamped.
    pub fn periods(self) -> [Option<i64>; 2] {
        [0, 1].map(|axis| self.wrap[axis].period(self.size[axis]))
    }

    /// Replaces `out` with the samples of `rect`, row after row.
    pub fn read(self, rect: CellRect, out: &mut Vec<f32>) {
        let size: I64Vec2 = rect.cells() + 1;
        out.resize((size.x * size.y) as usize, 0.0);
        let real = |place: usize| self.wrap[0].sample(rect.first.x + place as i64, self.size.x);
        for (line, row) in out.chunks_exact_mut(size.x as usize).zip(rect.first.y..) {
            let row: u32 = self.wrap[1].sample(row, self.size.y);
            let (mut reader, mut done) = (Reader::new(self.source, real(0), row), 0);
            while done < line.len() {
                let start: u32 = real(done);
                if real(done + 1) == start + 1 {
                    let end: usize = line.len().min(done + (self.size.x - start) as usize);
                    self.source.read_row(start, row, &mut line[done..end]);
                    done = end;
                } else {
                    line[done] = reader.at(start, row);
                    done += 1;
                }
            }
        }
    }
}

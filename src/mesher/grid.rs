//! The samples that a mesh is measured against.

use fearless_simd::Level;

use crate::height::Extent;

/// The radius, in cells, of the test for level ground. Samples are read at most this far from a triangle, plus one.
pub(super) const LEVEL_REACH: i32 = 4;

/// A mesh vertex: a position in steps (see [`Grid::shift`]) and a height, which may differ from the sample's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Point {
    pub x: i32,
    pub y: i32,
    pub height: f32,
}

/// Twice the area of a triangle; positive if it faces up. [`Grid::finest_shift`] keeps it inside `i32`.
#[inline(always)]
pub(super) fn area(a: Point, b: Point, c: Point) -> i32 {
    (b.y - a.y) * (c.x - a.x) - (b.x - a.x) * (c.y - a.y)
}

/// The samples from `first` to `last` (column, row), both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rect {
    pub first: [i32; 2],
    pub last: [i32; 2],
}

impl Rect {
    /// The four corners, in upward-facing order.
    pub fn corners(self) -> [[i32; 2]; 4] {
        let Self { first, last } = self;
        [first, [first[0], last[1]], last, [last[0], first[1]]]
    }

    /// The four sides in the order first row, last column, last row, first column.
    pub fn sides(self) -> [Side; 4] {
        let (cells_x, cells_y) = (self.last[0] - self.first[0], self.last[1] - self.first[1]);
        [
            Side { start: self.first, step: [1, 0], cells: cells_x },
            Side { start: [self.last[0], self.first[1]], step: [0, 1], cells: cells_y },
            Side { start: [self.first[0], self.last[1]], step: [1, 0], cells: cells_x },
            Side { start: self.first, step: [0, 1], cells: cells_y },
        ]
    }

    pub fn contains(self, place: [i32; 2]) -> bool {
        (0..2).all(|axis| (self.first[axis]..=self.last[axis]).contains(&place[axis]))
    }

    /// The samples that are also in `other`. If there are none, `last` is before `first`.
    #[inline]
    pub fn within(self, other: Self) -> Self {
        Self {
            first: [self.first[0].max(other.first[0]), self.first[1].max(other.first[1])],
            last: [self.last[0].min(other.last[0]), self.last[1].min(other.last[1])],
        }
    }

    /// Without the outermost samples of the sides that are `locked`.
    pub fn without(self, locked: [bool; 4]) -> Self {
        let [top, right, bottom, left] = locked.map(i32::from);
        Self { first: [self.first[0] + left, self.first[1] + top], last: [self.last[0] - right, self.last[1] - bottom] }
    }
}

/// One side of a [`Rect`], in ascending direction.
#[derive(Clone, Copy)]
pub(super) struct Side {
    start: [i32; 2],
    step: [i32; 2],
    pub cells: i32,
}

impl Side {
    pub fn place(self, index: i32) -> [i32; 2] {
        [self.start[0] + self.step[0] * index, self.start[1] + self.step[1] * index]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Grid<'a> {
    /// The samples in `held`, row after row, followed by [`LANES`](super::scan::LANES) values of padding. NaN is a
    /// hole.
    pub samples: &'a [f32],
    /// The part of the grid that is in `samples`. Coordinates are relative to the corner of the whole grid.
    pub held: Rect,
    pub stride: usize,
    pub columns: i32,
    pub rows: i32,
    pub extent: Extent,
    /// A cell is `1 << shift` steps wide, and vertices lie on whole steps.
    pub shift: u32,
    pub level: Level,
}

impl Grid<'_> {
    pub fn rect(&self) -> Rect {
        Rect { first: [0, 0], last: [self.columns - 1, self.rows - 1] }
    }

    #[inline(always)]
    pub fn index(&self, x: i32, y: i32) -> usize {
        (y - self.held.first[1]) as usize * self.stride + (x - self.held.first[0]) as usize
    }

    /// The column and row of the sample with this index.
    #[inline(always)]
    pub fn place(&self, index: u32) -> [i32; 2] {
        let stride: u32 = self.stride as u32;
        [self.held.first[0] + (index % stride) as i32, self.held.first[1] + (index / stride) as i32]
    }

    #[inline(always)]
    pub fn at(&self, x: i32, y: i32) -> f32 {
        self.samples[self.index(x, y)]
    }

    /// The samples inside the bounding box of some points.
    #[inline]
    pub fn box_of(&self, points: &[Point]) -> Rect {
        let (mut low, mut high) = ([i32::MAX; 2], [0; 2]);
        for point in points {
            (low, high) = ([low[0].min(point.x), low[1].min(point.y)], [high[0].max(point.x), high[1].max(point.y)]);
        }
        Rect {
            first: [-(-low[0] >> self.shift), -(-low[1] >> self.shift)],
            last: [high[0] >> self.shift, high[1] >> self.shift],
        }
    }

    #[inline(always)]
    pub fn point(&self, [x, y]: [i32; 2]) -> Point {
        Point { x: x << self.shift, y: y << self.shift, height: self.at(x, y) }
    }

    /// The shift for quarter-cell steps, or less if the grid's area in steps would overflow `i32`. Finer steps save
    /// under 1% of triangles.
    pub fn finest_shift(&self) -> u32 {
        let cells: i64 = i64::from(self.columns - 1) * i64::from(self.rows - 1);
        (1..=2).rev().find(|shift| cells << (2 * shift) <= 1 << 30).unwrap_or(0)
    }

    /// The height between samples, by bilinear interpolation. The place, in steps, must be in a covered cell.
    #[inline(always)]
    pub fn surface_at(&self, x: i32, y: i32) -> f32 {
        let part: i32 = (1 << self.shift) - 1;
        let step: f32 = [1.0, 0.5, 0.25, 0.125][self.shift as usize % 4];
        let mix = |from: f32, to: f32, at: i32| from + (to - from) * ((at & part) as f32 * step);
        let along = |row: i32| mix(self.at(x >> self.shift, row), self.at((x + part) >> self.shift, row), x);
        mix(along(y >> self.shift), along((y + part) >> self.shift), y)
    }

    /// Whether the ground is exactly level for [`LEVEL_REACH`] cells around a position, judged by eight samples.
    #[inline]
    pub fn is_level_around(&self, x: i32, y: i32) -> bool {
        let (x, y) = (x >> self.shift, y >> self.shift);
        [(1, 1), (-1, 1), (-1, -1), (1, -1), (1, 0), (0, 1), (-1, 0), (0, -1)].into_iter().all(|(right, down)| {
            let column: i32 = (x + right * LEVEL_REACH).min(self.columns - 1).max(0);
            self.at(column, (y + down * LEVEL_REACH).min(self.rows - 1).max(0)) == self.at(x, y)
        })
    }

    pub fn has_cell(&self, x: i32, y: i32) -> bool {
        (0..self.columns - 1).contains(&x) && (0..self.rows - 1).contains(&y)
    }

    /// Whether a cell of the grid has a hole at a corner, and so gets no triangles.
    pub fn is_void(&self, x: i32, y: i32) -> bool {
        [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)].iter().any(|&(x, y)| self.at(x, y).is_nan())
    }

    /// Whether both void and covered cells meet at a sample.
    pub fn is_on_hole_outline(&self, [x, y]: [i32; 2]) -> bool {
        if !self.extent.holes || self.at(x, y).is_nan() {
            return false;
        }
        let mut seen: [bool; 2] = [false; 2];
        for (x, y) in [(x - 1, y - 1), (x, y - 1), (x - 1, y), (x, y)] {
            if self.has_cell(x, y) {
                seen[usize::from(self.is_void(x, y))] = true;
            }
        }
        seen == [true; 2]
    }
}

/// A tolerance, and the threshold that remains after allowing for rounding error.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    tolerance: f32,
    /// The largest measured error that is accepted.
    pub threshold: f32,
    /// The most by which a measured error can fall short of the true one.
    pub slack: f32,
    /// Whether the tolerance is too fine for `f32`, so that errors are measured in `f64`.
    pub exact: bool,
    /// The fraction of the tolerance that measured errors may use.
    share: f32,
}

impl Bound {
    pub fn new(tolerance: f32, extent: Extent) -> Self {
        // A scan sums three terms, each a difference of heights with up to five roundings of half an epsilon. The
        // second part covers the rounding of the samples themselves, when they were scaled.
        let span: f64 = extent.span();
        let size: f64 = if span > 0.0 { extent.low.abs().max(extent.high.abs()).into() } else { 0.0 };
        let slack: f32 = (f64::from(f32::EPSILON) * (8.0 * span + size)) as f32;
        // No error can exceed the span, so this clamp changes no result. It keeps 1 / threshold in a usable range.
        let tolerance: f32 = tolerance.max(0.0).min((2.0 * span) as f32);
        if span == 0.0 {
            Self { tolerance, threshold: 1.0, slack: 0.0, exact: false, share: 1.0 }
        } else if tolerance < 8.0 * slack || !(1e-15..1e15).contains(&span) {
            Self { tolerance, threshold: tolerance, slack: 0.0, exact: true, share: 1.0 }
        } else {
            Self { tolerance, threshold: (tolerance - slack).next_down(), slack, exact: false, share: 1.0 }
        }
    }

    /// A slightly tighter bound, for meshes with vertices between samples. Their edges pass very close to samples, so a
    /// consumer that rounds positions or looks up a sample may find the sample under the neighbouring triangle.
    pub fn between_samples(self) -> Self {
        const SHARE: f32 = 0.997;
        Self { threshold: self.threshold * SHARE, share: SHARE, ..self }
    }

    /// An error as a multiple of the threshold, rounded up.
    pub fn share_of(self, error: f32) -> f32 {
        if error == 0.0 { 0.0 } else { round_up(f64::from(error) / f64::from(self.threshold)) }
    }

    /// The error to report, given a measured error that is within the threshold.
    pub fn reached(self, measured: f32) -> f32 {
        round_up(f64::from(measured) / f64::from(self.share) + f64::from(self.slack)).min(self.tolerance)
    }
}

/// The nearest `f32` that is not below `value`.
pub(super) fn round_up(value: f64) -> f32 {
    let nearest: f32 = value as f32;
    if f64::from(nearest) < value { nearest.next_up() } else { nearest }
}

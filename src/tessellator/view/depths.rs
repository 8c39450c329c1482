//! A small, conservative depth buffer: every line of sight through a cell is blocked at or before that cell's depth.
//!
//! It stores *nearness*, which is linear in screen space on any plane: the reciprocal of the depth in perspective, and
//! the negated depth otherwise. Coordinates are in cells, from the bottom left.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8};
use glam::{DVec2, DVec3, UVec2, Vec2};

use super::camera::{Camera, LEAST_SLANT};
use super::vectors::{Cuboids, LANES, ROUNDING, Vectors};
use super::viewpoint::DepthGrid;
use crate::surface::lesser;

/// One bit for each cell of a row.
pub(crate) type Cells = u128;
pub(crate) const COLUMNS: usize = Cells::BITS as usize;
const ROWS: std::ops::RangeInclusive<f64> = 8.0..=128.0;
/// Level `k` has the least nearness of the square of 2ᵏ cells that starts at each cell.
const LEVELS: usize = 5;
/// Geometry up to this share of its depth behind a surface may still pass a renderer's depth test.
const TIE: f64 = 1e-3;

pub(crate) type Row = [f32; COLUMNS];

#[derive(Clone, Default)]
pub(crate) struct Depths {
    /// The rows of all levels, level 0 first.
    rows: Vec<Row>,
    row_count: usize,
    /// The levels that are up to date.
    level_count: usize,
    perspective: bool,
    /// The eye of the camera that the buffer is drawn for.
    pub eye: DVec3,
    /// Right, up and forward. The first two are scaled to cells per unit at depth 1.
    pub(super) axes: [DVec3; 3],
    /// Where the forward axis meets the picture.
    centre: DVec2,
    /// One pixel, in cells.
    pixel: Vec2,
    /// The lens's jitter, in pixels. The cells span its picture and that much more on each side.
    jitter: f32,
    /// How far a strip beside a patch can be outside the patch's box: in cells on screen, and in depth. In perspective
    /// the depth margin is relative.
    margin: (Vec2, f32),
}

/// The cells that a box may cover, and the nearness of its nearest point.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    pub first: UVec2,
    pub last: UVec2,
    pub nearness: f32,
}

pub(crate) struct Footprints {
    first: [[i32; LANES]; 2],
    last: [[i32; LANES]; 2],
    nearness: [f32; LANES],
}

impl Footprints {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Footprint {
        let corner = |[x, y]: &[[i32; LANES]; 2]| UVec2::new(x[lane] as u32, y[lane] as u32);
        Footprint { first: corner(&self.first), last: corner(&self.last), nearness: self.nearness[lane] }
    }
}

impl Depths {
    /// Clears the buffer and sets it up for a camera's first eye. `tolerance` is the frame's, in pixels.
    pub fn start(&mut self, camera: &Camera, tolerance: f64) {
        let picture: DVec2 = UVec2::from(camera.size).as_dvec2() + 2.0 * camera.jitter;
        self.row_count = (COLUMNS as f64 * picture.y / picture.x).round().clamp(*ROWS.start(), *ROWS.end()) as usize;
        let pixel: DVec2 = self.size() / picture;
        let (axes, focal) = (camera.axes, pixel * camera.focals());
        self.axes = [axes.x_axis * focal.x, axes.y_axis * focal.y, -axes.z_axis];
        (self.eye, self.perspective, self.level_count) = (camera.eye, camera.perspective, 1);
        self.centre = self.size() / 2.0 - camera.shift * focal;
        (self.pixel, self.jitter) = (pixel.as_vec2(), camera.jitter as f32);
        let deep: f64 = tolerance / f64::from(LEAST_SLANT) / camera.focal;
        self.margin = ((pixel * (tolerance + 1.0)).as_vec2(), deep as f32);
        self.rows.resize(self.row_count * LEVELS, [0.0; COLUMNS]);
        self.rows[..self.row_count].fill([f32::NEG_INFINITY; COLUMNS]);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.rows)
    }

    /// Columns and rows.
    pub fn size(&self) -> DVec2 {
        DVec2::new(COLUMNS as f64, self.row_count as f64)
    }

    /// Half a cell plus one pixel, which covers a renderer's snapping and jitter.
    pub fn half_cell(&self) -> Vec2 {
        self.pixel + 0.5
    }

    pub fn rows_mut(&mut self) -> &mut [Row] {
        &mut self.rows[..self.row_count]
    }

    /// Merges in an engine's depth grid.
    pub fn add_grid(&mut self, grid: &DepthGrid) {
        // The grid is stretched over all cells, although its picture is smaller by the jitter and may be off-centre.
        self.margin.0 += self.pixel * (2.0 * self.jitter);
        let ([columns, rows], (perspective, own_rows)) =
            (grid.size.map(|it| it as usize), (self.perspective, self.row_count));
        let under = |cell: usize, own: usize, given: usize| cell * given / own..((cell + 1) * given).div_ceil(own);
        for (index, row) in self.rows_mut().iter_mut().rev().enumerate() {
            for (column, cell) in row.iter_mut().enumerate() {
                let lines = under(index, own_rows, rows).map(|line| &grid.depths[line * columns..][..columns]);
                let depths = lines.flat_map(|line| &line[under(column, COLUMNS, columns)]);
                let is_known = |depth: f32| if perspective { depth > 0.0 } else { !depth.is_nan() };
                let farthest: f32 =
                    depths.map(|&it| if is_known(it) { it } else { f32::INFINITY }).fold(f32::MIN, f32::max);
                *cell = cell.max(if perspective { farthest.recip() } else { -farthest });
            }
        }
    }

    /// Prevents the border cells from hiding anything nearer than `depth`.
    pub fn open_sides(&mut self, depth: f64) {
        let (most, last) = (self.nearness_at(depth) as f32, self.row_count - 1);
        for (index, row) in self.rows_mut().iter_mut().enumerate() {
            let step: usize = if index == 0 || index == last { 1 } else { COLUMNS - 1 };
            row.iter_mut().step_by(step).for_each(|cell| *cell = cell.min(most));
        }
    }

    /// Builds the coarser levels, which speed up the tests of large boxes. Call it after drawing.
    pub fn finish(&mut self) {
        for level in 1..LEVELS {
            let (finer, coarser) = self.rows[(level - 1) * self.row_count..].split_at_mut(self.row_count);
            let step: usize = 1 << (level - 1);
            for ((out, low), high) in coarser.iter_mut().zip(&*finer).zip(finer.iter().skip(step)) {
                let both: Row = std::array::from_fn(|column| lesser(low[column], high[column]));
                out.iter_mut().zip(both.iter().zip(&both[step..])).for_each(|(out, (&a, &b))| *out = lesser(a, b));
            }
        }
        self.level_count = LEVELS;
    }

    /// The signed distance of the picture's points from a plane through the eye, as `x × column + y × row + z`. The
    /// points are taken at depth 1 in perspective, and at depth 0 otherwise.
    pub fn across(&self, normal: DVec3) -> DVec3 {
        let [right, up, forward] = self.axes;
        let slopes: DVec2 =
            DVec2::new(normal.dot(right) / right.length_squared(), normal.dot(up) / up.length_squared());
        slopes.extend(if self.perspective { normal.dot(forward) } else { 0.0 } - slopes.dot(self.centre))
    }

    /// The nearness of a plane that faces the camera, as `x × column + y × row + z`. The eye is `distance` in front of
    /// the plane.
    pub fn nearness_of(&self, normal: DVec3, distance: f64) -> DVec3 {
        match self.perspective {
            true => self.across(normal) / -distance,
            false => (self.across(normal) + DVec3::Z * distance) / normal.dot(self.axes[2]),
        }
    }

    /// The range of rows that the directions span, in perspective.
    pub fn rows_of(&self, directions: impl Iterator<Item = DVec3>) -> std::ops::Range<u32> {
        let ([_, up, forward], mut span) = (self.axes, [f64::INFINITY, f64::NEG_INFINITY]);
        for direction in directions {
            let row: f64 = direction.dot(up) / direction.dot(forward) + self.centre.y;
            span =
                if direction.dot(forward) > 0.0 { [span[0].min(row), span[1].max(row)] } else { [f64::MIN, f64::MAX] };
        }
        span[0] as u32..span[1] as u32
    }

    /// Converts a depth to nearness.
    pub fn nearness_at(&self, depth: f64) -> f64 {
        if self.perspective { depth.recip() } else { -depth }
    }

    /// The boxes are relative to the buffer's eye.
    #[cfg_attr(optimized, inline(always))]
    pub fn project<S: Simd>(&self, simd: S, boxes: Cuboids<S>) -> Footprints {
        let Cuboids { centre, half } = boxes.padded(boxes.size() * ROUNDING);
        let [right, up, forward] = self.axes.map(|axis| axis.as_vec3());
        let middle: Vectors<S> =
            Vectors([centre.along(right.into()), centre.along(up.into()), centre.along(forward.into())]);
        let nearest: f32x8<S> = middle.0[2] - half.along(forward.abs().into());
        let (one, huge) = (f32x8::splat(simd, 1.0), f32x8::splat(simd, f32::INFINITY));
        let (mut low, mut high) = ([huge; 2], [-huge; 2]);
        let nearness: f32x8<S> = if self.perspective {
            for corner in 0..8 {
                let mut point: Vectors<S> = middle;
                for axis in 0..3 {
                    let way: Vectors<S> = Vectors::splat(simd, [right[axis], up[axis], forward[axis]]);
                    point = point.plus(way.times(if corner >> axis & 1 == 0 { half.0[axis] } else { -half.0[axis] }));
                }
                let scale: f32x8<S> = one / point.0[2].max(1e-20);
                for axis in 0..2 {
                    (low[axis], high[axis]) =
                        (low[axis].min(point.0[axis] * scale), high[axis].max(point.0[axis] * scale));
                }
            }
            // A box that reaches behind the eye may cover anything.
            let is_in_front: mask32x8<S> = nearest.simd_gt(1e-20);
            for axis in 0..2 {
                (low[axis], high[axis]) = (is_in_front.select(low[axis], -huge), is_in_front.select(high[axis], huge));
            }
            is_in_front.select(one / nearest * (1.0 + TIE as f32 + self.margin.1), huge)
        } else {
            for (axis, way) in [right, up].into_iter().enumerate() {
                let spread: f32x8<S> = half.along(way.abs().into());
                (low[axis], high[axis]) = (middle.0[axis] - spread, middle.0[axis] + spread);
            }
            nearest.abs() * TIE as f32 - nearest + self.margin.1
        };
        let (size, mut footprints) = (
            self.size().as_vec2(),
            Footprints { first: [[0; LANES]; 2], last: [[0; LANES]; 2], nearness: nearness.to_array() },
        );
        for axis in 0..2 {
            let (middle, last) = (self.centre[axis] as f32, size[axis] - 1.0);
            let first: i32x8<S> = (low[axis] + (middle - self.margin.0[axis])).max(0.0).min(last).to_int();
            let last: i32x8<S> = (high[axis] + (middle + self.margin.0[axis])).max(0.0).min(last).to_int();
            (footprints.first[axis], footprints.last[axis]) = (first.to_array(), last.max(first).to_array());
        }
        footprints
    }

    /// Whether every cell under a footprint is nearer than the footprint.
    #[cfg_attr(optimized, inline(always))]
    pub fn hide(&self, Footprint { first, last, nearness }: Footprint) -> bool {
        let ([left, bottom], [right, top]) =
            (first.to_array().map(|it| it as usize), last.to_array().map(|it| it as usize));
        let level: usize = (((right - left).min(top - bottom) + 1).ilog2() as usize).min(self.level_count - 1);
        if level == 0 {
            let is_nearer = |row: &Row| row[left..=right].iter().fold(true, |all, &cell| all & (cell > nearness));
            return self.rows[bottom..=top].iter().all(is_nearer);
        }
        // The last square of each run overlaps the one before it.
        let (side, rows) = (1 << level, &self.rows[level * self.row_count..]);
        let (last_column, last_row, mut row) = (right + 1 - side, top + 1 - side, bottom);
        loop {
            let (cells, mut column) = (&rows[row], left);
            let mut least: f32 = cells[last_column % COLUMNS];
            while column < last_column {
                (least, column) = (lesser(least, cells[column % COLUMNS]), column + side);
            }
            if least > nearness && row < last_row {
                row = (row + side).min(last_row);
            } else {
                return least > nearness;
            }
        }
    }
}

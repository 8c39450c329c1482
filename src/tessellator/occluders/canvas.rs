//! Rasterises convex shapes into the occlusion depth buffer, a row of cells at a time.
//!
//! A *line* is `x × column + y × row + z`, and a shape is where none of its lines is negative.
//!
//! No single facet covers a cell that a seam crosses. So each facet that touches such a cell records its depth there,
//! and the keys of its seams. Once every key has been recorded twice, the facets form a sheet with no open edge in the
//! cell.

use std::ops::Range;

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles, Vec4};
use smallvec::SmallVec;

use crate::surface::{greater, lesser};
use crate::tessellator::view::{COLUMNS, Cells, Depths};

/// For each column, the cells before it.
const BEFORE: [Cells; COLUMNS + 1] = {
    let (mut cells, mut column) = ([0; COLUMNS + 1], 0);
    while column < COLUMNS {
        cells[column + 1] = cells[column] << 1 | 1;
        column += 1;
    }
    cells
};

/// A line's greatest value within `margin` of the first cell's centre, or its least value if `margin` is negated.
#[inline]
fn at_first_cell(line: DVec3, margin: Vec2) -> f64 {
    line.z + line.xy().element_sum() / 2.0 + line.xy().abs().dot(margin.as_dvec2())
}

/// Which cells count as inside a shape.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// The cells that it covers completely.
    Whole,
    /// The cells whose centres it covers, within a small margin.
    Middle,
    /// A superset of the cells that it touches.
    Touched,
}

/// The cells that are in front of four lines.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// For each line, the column at which the span of row 0 begins or ends, and the change per row.
    begins: [Vec4; 2],
    ends: [Vec4; 2],
}

impl Shape {
    /// Takes at most four lines.
    #[inline]
    pub fn new(lines: &[DVec3], rule: Rule, depths: &Depths) -> Self {
        let mut shape: Self = Self { begins: [Vec4::ZERO; 2], ends: [Vec4::splat(COLUMNS as f32), Vec4::ZERO] };
        let margin: Vec2 = match rule {
            Rule::Whole => -depths.half_cell(),
            Rule::Middle => Vec2::splat(0.01),
            Rule::Touched => depths.half_cell(),
        };
        for (index, &line) in lines.iter().enumerate() {
            let first: f64 = at_first_cell(line, margin);
            // A horizontal line is tilted by less than the rounding error, so that it crosses every row somewhere.
            let least: f64 = (line.y.abs() + first.abs()) * 1e-9 + f64::MIN_POSITIVE;
            let scale: f64 = line.x.abs().max(least).recip();
            let [start, step] = [first, line.y].map(|it| (it * scale) as f32);
            match line.x >= 0.0 {
                true => (shape.begins[0][index], shape.begins[1][index]) = (1.0 - start, -step),
                false => (shape.ends[0][index], shape.ends[1][index]) = (1.0 + start, step),
            }
        }
        shape
    }

    #[inline(always)]
    fn cells(&self, row: f32) -> Cells {
        let begin: f32 = (self.begins[0] + self.begins[1] * row).max_element();
        let end: f32 = (self.ends[0] + self.ends[1] * row).min_element();
        BEFORE[(end as u8 as usize).min(COLUMNS)] & !BEFORE[(begin as u8 as usize).min(COLUMNS)]
    }
}

/// An occluder, projected into the picture.
#[derive(Default)]
pub(super) struct Figure {
    pub rows: Range<u32>,
    /// The figure is the intersection of these shapes.
    pub body: SmallVec<[Shape; 2]>,
    /// The figure occludes only inside all of these shapes, which come from clip planes.
    pub limits: SmallVec<[Shape; 1]>,
    /// Bands around its outer edges, where it may not cover the cells.
    pub rims: SmallVec<[Shape; 4]>,
    /// Bands around the edges where a neighbour continues it, each with a key that the neighbour shares.
    pub joins: SmallVec<[(Shape, u64); 4]>,
    /// Two lower bounds on its nearness: a line, and a constant.
    pub farthest: (DVec3, f32),
    /// Two upper bounds on its nearness. They are used only at joins.
    pub nearest: (DVec3, f32),
}

/// The accumulated figures in a cell that their seams cross.
#[derive(Clone, Copy)]
struct Sheet {
    /// The XOR of the seams' keys, so that pairs cancel.
    keys: u64,
    /// The least and greatest nearness.
    span: [f32; 2],
    covers_middle: bool,
}

impl Sheet {
    const NONE: Self = Self { keys: 0, span: [f32::INFINITY, f32::NEG_INFINITY], covers_middle: false };

    fn meets(&self, other: &Self) -> bool {
        (self.span[0] <= other.span[1]) & (other.span[0] <= self.span[1])
    }

    /// Merges this sheet into the cell's open sheet whose depths overlap it, or else starts a new one. If that
    /// completes a sheet that covers the cell, returns its nearness. Any set of figures whose keys cancel is valid, so
    /// a poor choice of sheet is still conservative.
    #[inline(always)]
    fn join(self, open: &mut [Self; 2]) -> Option<f32> {
        if !self.meets(&open[0]) {
            *open = match self.meets(&open[1]) {
                true => [open[1], open[0]],
                false => [Self::NONE, open[usize::from(open[0].keys == 0)]],
            };
        }
        let Self { keys, span: [low, high], covers_middle } = open[0];
        let all: Self = Self {
            keys: keys ^ self.keys,
            span: [lesser(low, self.span[0]), greater(high, self.span[1])],
            covers_middle: covers_middle | self.covers_middle,
        };
        open[0] = if all.keys == 0 { Self::NONE } else { all };
        (all.keys == 0 && all.covers_middle).then_some(all.span[0])
    }
}

/// Scratch memory for drawing figures.
#[derive(Default)]
pub(crate) struct Canvas {
    sheets: Vec<[[Sheet; 2]; COLUMNS]>,
    /// For each row, the cells whose sheets have been initialised in this drawing.
    used: Vec<Cells>,
}

/// The runs of cells in a row.
#[inline(always)]
fn runs(mut cells: Cells) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let first: usize = (cells != 0).then(|| cells.trailing_zeros())? as usize;
        let end: usize = (!(cells | BEFORE[first])).trailing_zeros() as usize;
        cells &= !BEFORE[end];
        Some(first..end)
    })
}

impl Canvas {
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.sheets) + size_of_val(&*self.used)
    }

    pub(super) fn start(&mut self, depths: &Depths) {
        let rows: usize = depths.size().y as usize;
        self.sheets.resize(rows, [[Sheet::NONE; 2]; COLUMNS]);
        self.used.clear();
        self.used.resize(rows, 0);
    }

    pub(super) fn draw(&mut self, figure: &Figure, depths: &mut Depths) {
        let at_corner = |line: DVec3, sign: f32| line.with_z(at_first_cell(line, depths.half_cell() * sign)).as_vec3();
        let (far, near) = (at_corner(figure.farthest.0, -1.0), at_corner(figure.nearest.0, 1.0));
        let (mut keys, rows) = ([0_u64; COLUMNS], depths.rows_mut());
        for index in figure.rows.start as usize..rows.len().min(figure.rows.end as usize) {
            let (row, sheets, y) = (&mut rows[index], &mut self.sheets[index], index as f32);
            let at = |line: Vec3, column: usize| line.z + line.y * y + line.x * column as i32 as f32;
            let farthest = |column: usize| greater(at(far, column), figure.farthest.1);
            let all = |shapes: &[Shape]| shapes.iter().fold(Cells::MAX, |cells, shape| cells & shape.cells(y));
            let usable: Cells = figure.rims.iter().fold(all(&figure.limits), |cells, rim| cells & !rim.cells(y));
            let (body, mut joined) = (all(&figure.body) & usable, 0);
            for (shape, key) in &figure.joins {
                let cells: Cells = shape.cells(y) & usable;
                runs(cells).for_each(|run| keys[run].iter_mut().for_each(|keys| *keys ^= key));
                joined |= cells;
            }
            for run in runs(body & !joined) {
                row[run.clone()]
                    .iter_mut()
                    .zip(run)
                    .for_each(|(cell, column)| *cell = greater(farthest(column), *cell));
            }
            runs(joined & !self.used[index]).for_each(|run| sheets[run].fill([Sheet::NONE; 2]));
            self.used[index] |= joined;
            for column in runs(joined).flatten() {
                let (keys, span) =
                    (std::mem::take(&mut keys[column]), [farthest(column), lesser(at(near, column), figure.nearest.1)]);
                // A figure behind the cell's current depth adds nothing.
                if span[1] > row[column]
                    && let Some(nearness) =
                        (Sheet { keys, span, covers_middle: body >> column & 1 != 0 }).join(&mut sheets[column])
                {
                    row[column] = greater(nearness, row[column]);
                }
            }
        }
    }
}

//! Draws convex shapes into the depths, a row of cells at a time.
//!
//! A *line* is `x × column + y × row + z`, and a shape is where none of its lines is negative.
//!
//! A cell that lies across a seam is covered by no facet alone. So each facet that reaches such a cell leaves there its
//! depth, and the keys of its seams. Once every key has come twice, the facets form a sheet with no edge in the cell.

use std::ops::Range;

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles, Vec4};
use smallvec::SmallVec;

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

/// Which cells a shape has.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// Those that it covers.
    Whole,
    /// Those whose middles it covers, or all but.
    Middle,
    /// Those that it touches, and some more.
    Touched,
}

/// The cells that are in front of four lines.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// For each line, where it lets row 0 begin or end, and the change a row.
    begins: [Vec4; 2],
    ends: [Vec4; 2],
}

impl Shape {
    /// Of at most four lines.
    #[inline]
    pub fn new(lines: &[DVec3], rule: Rule, depths: &Depths) -> Self {
        let mut shape: Self = Self { begins: [Vec4::ZERO; 2], ends: [Vec4::splat(COLUMNS as f32), Vec4::ZERO] };
        let margin: Vec2 = match rule {
            Rule::Whole => -depths.half_cell(),
            Rule::Middle => Vec2::splat(0.01),
            Rule::Touched => depths.half_cell(),
        };
        for (index, line) in lines.iter().enumerate() {
            let at_first_cell: f64 = line.z + line.xy().element_sum() / 2.0 + line.xy().abs().dot(margin.as_dvec2());
            // A level line is tilted by less than rounding, so that it crosses every row somewhere.
            let least: f64 = (line.y.abs() + at_first_cell.abs()) * 1e-9 + f64::MIN_POSITIVE;
            let scale: f64 = line.x.abs().max(least).recip();
            let [start, step] = [at_first_cell, line.y].map(|it| (it * scale) as f32);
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

/// Something solid, as it is in the picture.
#[derive(Default)]
pub(super) struct Figure {
    pub rows: Range<u32>,
    /// It is in all of these.
    pub body: SmallVec<[Shape; 2]>,
    /// It counts only in all of these.
    pub limits: SmallVec<[Shape; 1]>,
    /// Where it may end.
    pub rims: SmallVec<[Shape; 4]>,
    /// Where it may end and another go on, each with the key that the other has too.
    pub joins: SmallVec<[(Shape, u64); 4]>,
    /// No point of it is farther than both of these: a line, and a constant.
    pub nearness: (DVec3, f32),
}

/// What has been left in a cell that seams cross.
#[derive(Clone, Copy)]
struct Sheet {
    /// Each key undoes its twin.
    keys: u64,
    nearness: f32,
    covers_middle: bool,
}

impl Sheet {
    const NONE: Self = Self { keys: 0, nearness: f32::INFINITY, covers_middle: false };
}

/// Working memory.
#[derive(Default)]
pub(crate) struct Canvas {
    sheets: Vec<[Sheet; COLUMNS]>,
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
    pub(super) fn start(&mut self, depths: &Depths) {
        self.sheets.clear();
        self.sheets.resize(depths.size().y as usize, [Sheet::NONE; COLUMNS]);
    }

    pub(super) fn draw(&mut self, figure: &Figure, depths: &mut Depths) {
        let (line, least) = figure.nearness;
        let at_first_cell: f64 =
            line.z + line.xy().element_sum() / 2.0 - line.xy().abs().dot(depths.half_cell().as_dvec2());
        let line: Vec3 = line.with_z(at_first_cell).as_vec3();
        let rows = depths.rows_mut().iter_mut().zip(&mut self.sheets).enumerate();
        for (index, (row, sheets)) in rows.take(figure.rows.end as usize).skip(figure.rows.start as usize) {
            let y: f32 = index as f32;
            let (start, greater) = (line.z + line.y * y, |a: f32, b: f32| if a > b { a } else { b });
            let nearness = |column: usize| greater(start + line.x * column as i32 as f32, least);
            let all = |shapes: &[Shape]| shapes.iter().fold(Cells::MAX, |cells, shape| cells & shape.cells(y));
            let usable: Cells = figure.rims.iter().fold(all(&figure.limits), |cells, rim| cells & !rim.cells(y));
            let (body, mut joined) = (all(&figure.body) & usable, 0);
            for (shape, key) in &figure.joins {
                let cells: Cells = shape.cells(y) & usable;
                runs(cells).for_each(|run| sheets[run].iter_mut().for_each(|sheet| sheet.keys ^= key));
                joined |= cells;
            }
            for run in runs(body & !joined) {
                row[run.clone()]
                    .iter_mut()
                    .zip(run)
                    .for_each(|(cell, column)| *cell = greater(nearness(column), *cell));
            }
            for column in runs(joined).flatten() {
                let sheet: &mut Sheet = &mut sheets[column];
                sheet.nearness = -greater(-sheet.nearness, -nearness(column));
                sheet.covers_middle |= body >> column & 1 != 0;
                if sheet.keys == 0 {
                    row[column] = if sheet.covers_middle { greater(sheet.nearness, row[column]) } else { row[column] };
                    *sheet = Sheet::NONE;
                }
            }
        }
    }
}

//! Walks a tube over the min/max pyramid, front to back, down to the cells that it may touch.

use glam::{DVec2, DVec3, I64Vec2, Vec2Swizzles};

use super::cast::Cast;
use super::probe::Probe;
use super::sweep::dividing_line;
use super::tube::Tube;
use crate::height::BLOCK_SHIFT;
use crate::surface::{greater, lesser};

/// Up to this many columns, testing their cells is faster than another lookup in the pyramid.
const FEWEST_COLUMNS: i64 = 8;

/// A source of heights, in the tube's units. A block of cells is given by its first and last cell, which are never
/// negative.
pub(super) trait Ground {
    /// Bounds on the heights of a block of cells. `None` if the block has only holes.
    fn range(&self, cells: [I64Vec2; 2]) -> Option<[f64; 2]>;

    /// True only if `cells` are entirely outside a range of heights. They are one cell, or two that are adjacent in the
    /// direction perpendicular to `across`.
    fn clears(&self, cells: [I64Vec2; 2], across: I64Vec2, heights: [f64; 2]) -> bool;

    /// Passes the ray a cell, unless the tube misses the cell within `span`.
    fn visit(&self, cell: I64Vec2, tube: &Tube, span: [f64; 2], cast: &mut Cast<'_>);
}

#[inline]
pub(super) fn march<G: Ground>(ground: &G, cells: [I64Vec2; 2], tube: &Tube, cast: &mut Cast<'_>) {
    if tube.step.x.abs() >= tube.step.y.abs() {
        March::<G, false>::run(ground, cells, tube, cast);
    } else {
        March::<G, true>::run(ground, cells, tube, cast);
    }
}

/// The index of the cell that contains `at`, clamped to `first..=last`. On a grid line, it may be either neighbour.
#[inline(always)]
pub(super) fn whole(at: f64, first: f64, last: f64) -> i64 {
    // Adding 2⁵² rounds to a whole number in the low bits, in a third of the instructions of a saturating cast.
    const SHIFTER: f64 = (1_u64 << 52) as f64;
    ((lesser(greater(first, at - 0.5), last) + SHIFTER).to_bits() - SHIFTER.to_bits()) as i64
}

/// Columns are counted along the tube's major axis. That is the ground's second axis if `TURNED`.
struct March<'a, G, const TURNED: bool> {
    ground: &'a G,
    /// The tube in the ground's axes. `tube` is the same with the major axis first.
    given: &'a Tube,
    tube: Tube,
    first: DVec2,
    last: DVec2,
}

impl<'a, G: Ground, const TURNED: bool> March<'a, G, TURNED> {
    #[inline]
    fn run(ground: &'a G, [first, last]: [I64Vec2; 2], given: &'a Tube, cast: &mut Cast<'_>) {
        let (first, last) = (Self::turned(first), Self::turned(last));
        let tube: Tube = if TURNED { given.turned() } else { *given };
        let march: Self = Self { ground, given, tube, first: first.as_dvec2(), last: last.as_dvec2() };
        match last.x - first.x < FEWEST_COLUMNS {
            true => march.visit_columns([first.x, last.x], tube.span, cast),
            false => march.visit([first.x, last.x], tube.span, cast),
        }
    }

    #[inline(always)]
    fn turned(pair: I64Vec2) -> I64Vec2 {
        if TURNED { pair.yx() } else { pair }
    }

    /// The first and last column or row that a part of the tube is over, or else the nearest.
    #[inline(always)]
    fn cells(&self, axis: usize, span: [f64; 2]) -> [i64; 2] {
        let [low, high] = self.tube.extent(axis, span);
        [whole(low, self.first[axis], self.last[axis]), whole(high, self.first[axis], self.last[axis])]
    }

    #[inline(always)]
    fn block(columns: [i64; 2], rows: [i64; 2]) -> [I64Vec2; 2] {
        [Self::turned(I64Vec2::new(columns[0], rows[0])), Self::turned(I64Vec2::new(columns[1], rows[1]))]
    }

    #[inline(always)]
    fn over(&self, axis: usize, [first, last]: [i64; 2], span: [f64; 2]) -> Option<[f64; 2]> {
        self.tube.between(axis, [first as f64, (last + 1) as f64], span)
    }

    fn visit(&self, mut columns: [i64; 2], mut span: [f64; 2], cast: &mut Cast<'_>) {
        let in_one_block = |[first, last]: [i64; 2]| (first ^ last) >> BLOCK_SHIFT == 0;
        loop {
            let Some(range) = self.ground.range(Self::block(columns, self.cells(1, span))) else { return };
            let Some(inside) = self.tube.between(2, range, cast.left_of(span)) else { return };
            let (was_finest, [first, last]) = (in_one_block(columns), self.cells(0, inside));
            (columns, span) = ([columns[0].max(first), columns[1].min(last)], inside);
            if was_finest || columns[1] - columns[0] < FEWEST_COLUMNS {
                return self.visit_columns(columns, span, cast);
            } else if in_one_block(columns) {
                continue;
            }
            let line: i64 = dividing_line(columns[0], columns[1]);
            let (before, after) = ([columns[0], line - 1], [line, columns[1]]);
            let (nearer, farther) = if self.tube.slowness.x > 0.0 { (before, after) } else { (after, before) };
            if let Some(span) = self.over(0, nearer, span) {
                self.visit(nearer, span, cast);
            }
            let Some(rest) = self.over(0, farther, cast.left_of(span)) else { return };
            (columns, span) = (farther, rest);
        }
    }

    fn visit_columns(&self, columns: [i64; 2], span: [f64; 2], cast: &mut Cast<'_>) {
        let Tube { start, step, slowness, radius, .. } = self.tube;
        let (first, next) = if slowness.x > 0.0 { (columns[0], 1) } else { (columns[1], -1) };
        // The tube's centre line advances by `rise` per column. Over one column, the tube stays within `spread` of its
        // centre at the middle of that column.
        let rise: DVec3 = step * slowness.x;
        let spread: DVec3 = rise.abs() * ((0.5 + radius.x) * (1.0 + 1e-14)) + radius;
        let row = |at: f64| whole(at, self.first.y, self.last.y);
        for column in (0..columns[1] - columns[0] + 1).map(|count| first + count * next) {
            let middle: DVec3 = start + rise * (column as f64 + 0.5 - start.x);
            let (low, high) = (middle - spread, middle + spread);
            let rows: [i64; 2] = [row(low.y), row(high.y)];
            let cells: [I64Vec2; 2] = Self::block([column; 2], rows);
            if rows[1] - rows[0] < 2 && self.ground.clears(cells, Self::turned(I64Vec2::X), [low.z, high.z]) {
                continue;
            }
            let Some(span) = self.over(0, [column; 2], span) else { continue };
            if span[0] > cast.limit() {
                return;
            }
            for row in rows[0]..rows[1] + 1 {
                if let Some(span) = self.over(1, [row; 2], span) {
                    self.ground.visit(Self::turned(I64Vec2::new(column, row)), self.given, span, cast);
                }
            }
        }
    }
}

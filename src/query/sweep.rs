//! The general search for any probe: windows are halved recursively while their boxes touch the probe.

use std::cell::RefCell;

use glam::{DVec3, I64Vec2};

use super::probe::{Hull, Kind, Piece, Probe};
use crate::height::CellRect;
use crate::surface::Displaced;

impl Displaced<'_> {
    /// Passes a probe the cells of a window that may touch it.
    pub(super) fn sweep(&self, window: CellRect, probe: &mut impl Probe) {
        let size: I64Vec2 = window.cells();
        if size == I64Vec2::ONE {
            return self.hand_cell(window.first, self.samples.cell(window.first), probe);
        }
        let Some(offsets) = self.offsets(window).filter(|_| self.touches(window)) else { return };
        if self.is_reached(&self.prism(window, offsets), probe) {
            halves(window).into_iter().for_each(|half| self.sweep(half, probe));
        }
    }

    /// Whether a probe may reach the relief in a prism, whose upper corners follow its lower ones.
    #[inline]
    fn is_reached<const N: usize>(&self, prism: &[DVec3; N], probe: &impl Probe) -> bool {
        let points: [DVec3; N] = prism.map(|point| self.position(point));
        let edges: [DVec3; 3] = [1, 2, N / 2].map(|corner| points[corner] - points[0]);
        probe.reaches(&Hull { points: &points, margin: self.slide(prism).world + self.slack, edges: &edges })
    }

    /// Passes a probe the triangles of the cell that starts at a sample, given the values at its corners.
    #[inline]
    pub(super) fn hand_cell(&self, cell: I64Vec2, values: [f64; 4], probe: &mut impl Probe) {
        let probe = RefCell::new(probe);
        self.cell_where(cell, values, &|prism| self.is_reached(prism, &**probe.borrow()), &mut |corners| {
            probe.borrow_mut().take(&Piece::new(corners, Kind::Face, self.slack));
        });
    }
}

/// Splits a window of more than one cell across its longer side.
pub(super) fn halves(window: CellRect) -> [CellRect; 2] {
    halves_along(window, usize::from(window.cells().y > window.cells().x))
}

/// Splits a window at its [`dividing_line`] on one axis.
#[inline(always)]
pub(super) fn halves_along(window: CellRect, axis: usize) -> [CellRect; 2] {
    let line: i64 = dividing_line(window.first[axis], window.last[axis] - 1);
    let mut halves: [CellRect; 2] = [window; 2];
    (halves[0].last[axis], halves[1].first[axis]) = (line, line);
    halves
}

/// The grid line between cells `first` and `last` that is aligned to the largest blocks of the pyramid.
#[inline]
pub(super) fn dividing_line(first: i64, last: i64) -> i64 {
    (first ^ last).checked_ilog2().map_or(0, |bit| last & (-1 << bit))
}

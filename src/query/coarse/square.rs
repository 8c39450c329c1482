//! The squares that a facet's grid is divided into: tiles, and their quarters.

use glam::I64Vec2;

use crate::height::CellRect;

/// An aligned square of cells: its side is a power of two, and its first sample is a multiple of the side.
#[derive(Clone, Copy)]
pub(super) struct Square {
    pub first: I64Vec2,
    pub side: i64,
}

impl Square {
    pub fn window(self) -> CellRect {
        CellRect { first: self.first, last: self.first + self.side }
    }

    /// The squares of one size that overlap a window.
    pub fn over(window: CellRect, side: i64) -> impl Iterator<Item = Self> {
        let (first, last) = (window.first >> side.ilog2(), (window.last - 1) >> side.ilog2());
        let row = move |y: i64| (first.x..=last.x).map(move |x| Self { first: I64Vec2::new(x, y) * side, side });
        (first.y..=last.y).flat_map(row)
    }

    pub fn quarters(self) -> impl Iterator<Item = Self> {
        Self::over(self.window(), self.side / 2)
    }
}

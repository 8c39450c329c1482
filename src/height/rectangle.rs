//! A rectangle of values to write, and the parts that the borders of a repeating map cut it into.

use std::borrow::Cow;

use glam::UVec2;
use smallvec::SmallVec;

use super::heights::CellRect;
use super::wrap::Wrap;
use crate::error::{Error, ErrorKind, Result};

/// A rectangle as a caller gives it: its first column and row, its width, and its values.
pub(crate) type Rectangle<'a, T> = ([u32; 2], u32, &'a [T]);

/// A rectangle of values that lies wholly inside a map.
pub(crate) struct Part<'a, T: Clone> {
    pub first: UVec2,
    pub size: UVec2,
    pub values: Cow<'a, [T]>,
}

/// The parts of one rectangle. They do not overlap.
pub(crate) type Parts<'a, T> = SmallVec<[Part<'a, T>; 4]>;

impl<'a, T: Copy> Part<'a, T> {
    /// The parts of a rectangle on a map of size `map`.
    pub fn all(
        subject: &str,
        (corner, width, values): Rectangle<'a, T>,
        map: [u32; 2],
        wrap: [Wrap; 2],
    ) -> Result<Parts<'a, T>> {
        let rows: usize = values.len().checked_div(width as usize).unwrap_or(0);
        let size: [u32; 2] = [width, rows.try_into().unwrap_or(u32::MAX)];
        // With `Wrap::Mirror` the rectangle would fold over itself and give a sample two values.
        let room = |axis: usize| if wrap[axis] == Wrap::Repeat { map[axis] } else { map[axis] - corner[axis] };
        let fits = |axis: usize| corner[axis] < map[axis] && size[axis] <= room(axis);
        if rows == 0 || rows * width as usize != values.len() || !fits(0) || !fits(1) {
            let ([columns, rows], count) = (map, values.len());
            let cause: String =
                format!("{count} values, {width} wide, at {corner:?} are not a rectangle inside {columns}x{rows}");
            let remedy: &str = match wrap.contains(&Wrap::Repeat) {
                true => {
                    "start inside the map, give whole rows that fit its size, and cross a border only if the map repeats"
                }
                false => "give whole rows inside the map",
            };
            return Err(Error::new(ErrorKind::InvalidMap, subject, cause, remedy));
        }
        // Each run is its first sample in the map, its offset in the rectangle, and its length.
        let runs = |axis: usize| {
            let inside: u32 = size[axis].min(map[axis] - corner[axis]);
            [(corner[axis], 0, inside), (0, inside, size[axis] - inside)].into_iter().filter(|run| run.2 > 0)
        };
        let part = |(left, before, columns): (u32, u32, u32), (top, above, rows): (u32, u32, u32)| -> Self {
            let band: &[T] = &values[above as usize * width as usize..][..rows as usize * width as usize];
            let cut = band.chunks_exact(width as usize).flat_map(|line| &line[before as usize..][..columns as usize]);
            let values: Cow<'a, [T]> = if columns == width { band.into() } else { cut.copied().collect() };
            Self { first: UVec2::new(left, top), size: UVec2::new(columns, rows), values }
        };
        Ok(runs(1).flat_map(|down| runs(0).map(move |along| part(along, down))).collect())
    }

    /// The part's last sample.
    pub fn last(&self) -> UVec2 {
        self.first + self.size - 1
    }

    pub fn rect(&self) -> CellRect {
        CellRect { first: self.first.as_i64vec2(), last: self.last().as_i64vec2() }
    }

    /// Each row's values, and its row number in the map.
    pub fn rows(&self) -> impl Iterator<Item = (&[T], u32)> {
        self.values.chunks_exact(self.size.x as usize).zip(self.first.y..)
    }
}

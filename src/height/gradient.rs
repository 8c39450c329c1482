//! The slope of heights.

use std::ops::{Add, Div, Mul, Sub};

use glam::{DVec2, Vec2, Vec4};

use super::grid::Reader;
use super::heights::{CellRect, Heights};

/// One height, or a vector of them. NaN is a hole.
pub(crate) trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Mul<f32, Output = Self> + Div<Output = Self>
{
    /// As many of `value` as it has heights.
    fn splat(self, value: f32) -> Self;

    /// Takes `other` wherever it is a hole.
    fn or(self, other: Self) -> Self;

    /// Takes `then` wherever it is less than `other`.
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self;

    fn root(self) -> Self;

    #[inline(always)]
    fn at_least(self, other: Self) -> Self {
        self.if_less(other, other, self)
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> Self {
        other.if_less(self, other, self)
    }
}

impl Lanes for f32 {
    #[inline(always)]
    fn splat(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        if self.is_nan() { other } else { self }
    }

    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        if self < other { then } else { otherwise }
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }
}

impl Lanes for Vec4 {
    #[inline(always)]
    fn splat(self, value: f32) -> Self {
        Self::splat(value)
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self::select(self.is_nan_mask(), other, self)
    }

    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self::select(self.cmplt(other), then, otherwise)
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.map(f32::sqrt)
    }
}

/// The change of value a cell at a sample: a central difference, one-sided beside a hole.
#[inline(always)]
pub(crate) fn difference<T: Lanes>(before: T, centre: T, after: T) -> T {
    ((after - before) * 0.5).or((after - centre).or((centre - before).or(centre.splat(0.0))))
}

impl Heights<'_> {
    /// Reads `rect`, with holes for what lies past a clamped border.
    pub fn read_for_slopes(self, rect: CellRect, out: &mut Vec<f32>) {
        self.read(rect, out);
        let outside = |axis: usize, index: i64| !self.wrap[axis].exists(index, self.size[axis]);
        let is_inside: bool = !outside(0, rect.first.x) && !outside(0, rect.last.x);
        for (line, row) in out.chunks_exact_mut(rect.cells().x as usize + 1).zip(rect.first.y..) {
            if outside(1, row) {
                line.fill(f32::NAN);
            } else if !is_inside {
                let past = line.iter_mut().zip(rect.first.x..).filter(|&(_, column)| outside(0, column));
                past.for_each(|(sample, _)| *sample = f32::NAN);
            }
        }
    }

    /// The [`difference`] along each axis, interpolated between samples. It reads no farther than one sample from the
    /// corners of the point's cell.
    pub fn gradient(self, point: DVec2) -> Vec2 {
        let (cell, within) = (point.floor().as_i64vec2(), (point - point.floor()).as_vec2());
        let [columns, rows] = [0, 1].map(|axis| self.wrap[axis].around(cell[axis], self.size[axis]));
        let mut reader: Reader<'_> = Reader::new(self.source, columns[1].0, rows[1].0);
        let samples: [[f32; 4]; 4] = rows.map(|row| reader.gather(columns.map(|column| column.0), [row.0; 4]));
        let mut sum: Vec2 = Vec2::ZERO;
        for (y, weight_y) in [(1, 1.0 - within.y), (2, within.y)] {
            for (x, weight_x) in [(1, 1.0 - within.x), (2, within.x)] {
                let across = |x: usize| if columns[x].1 { samples[y][x] } else { f32::NAN };
                let down = |y: usize| if rows[y].1 { samples[y][x] } else { f32::NAN };
                let change: Vec2 = Vec2::new(
                    difference(across(x - 1), across(x), across(x + 1)),
                    difference(down(y - 1), down(y), down(y + 1)),
                );
                sum += change * (weight_x * weight_y);
            }
        }
        sum
    }
}

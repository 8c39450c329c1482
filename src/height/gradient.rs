//! The slope of heights.

use std::ops::{Add, Div, Mul, Sub};

use glam::{BVec4A, DVec2, Vec2, Vec4};

use super::grid::Reader;
use super::heights::{CellRect, Heights};

/// One height, or a vector of them. NaN is a hole.
pub(crate) trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Mul<f32, Output = Self> + Div<Output = Self>
{
    /// `value` in every lane.
    fn splat(self, value: f32) -> Self;

    /// Replaces the lanes that are holes with those of `other`.
    fn or(self, other: Self) -> Self;

    /// For each lane: `then` if `self < other`, or else `otherwise`.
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

/// The change of value per cell at a sample: a central difference, or a one-sided difference beside a hole.
#[inline(always)]
pub(crate) fn difference<T: Lanes>(before: T, centre: T, after: T) -> T {
    ((after - before) * 0.5).or((after - centre).or((centre - before).or(centre.splat(0.0))))
}

impl Heights<'_> {
    /// Reads `rect`, with holes for the samples past a clamped border.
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
        let [left, first, second, right] = self.wrap[0].around(cell.x, self.size.x);
        let [above, upper, lower, below] = self.wrap[1].around(cell.y, self.size.y);
        let mut reader: Reader<'_> = Reader::new(self.source, first.0, upper.0);
        let [a, b, c, d, left_a, left_c, right_b, right_d, above_a, above_b, below_c, below_d] = reader.gather(
            [
                first.0, second.0, first.0, second.0, left.0, left.0, right.0, right.0, first.0, second.0, first.0,
                second.0,
            ],
            [
                upper.0, upper.0, lower.0, lower.0, upper.0, lower.0, upper.0, lower.0, above.0, above.0, below.0,
                below.0,
            ],
        );
        // Each vector has a lane for each corner of the cell.
        let known = |samples: Vec4, exists: BVec4A| Vec4::select(exists, samples, Vec4::NAN);
        let across = |samples: Vec4, even: bool, odd: bool| known(samples, BVec4A::new(even, odd, even, odd));
        let down = |samples: Vec4, top: bool, bottom: bool| known(samples, BVec4A::new(top, top, bottom, bottom));
        let x: Vec4 = difference(
            across(Vec4::new(left_a, a, left_c, c), left.1, first.1),
            across(Vec4::new(a, b, c, d), first.1, second.1),
            across(Vec4::new(b, right_b, d, right_d), second.1, right.1),
        );
        let y: Vec4 = difference(
            down(Vec4::new(above_a, above_b, a, b), above.1, upper.1),
            down(Vec4::new(a, b, c, d), upper.1, lower.1),
            down(Vec4::new(c, d, below_c, below_d), lower.1, below.1),
        );
        let weights: Vec4 = Vec4::new(1.0 - within.x, within.x, 1.0 - within.x, within.x)
            * Vec4::new(1.0 - within.y, 1.0 - within.y, within.y, within.y);
        let sum = |terms: Vec4| 0.0 + terms.x + terms.y + terms.z + terms.w;
        Vec2::new(sum(x * weights), sum(y * weights))
    }
}

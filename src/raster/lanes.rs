//! Sixteen lanes: a batch of triangles, or a block of 4×4 samples.
//!
//! The width is the same on every processor and nothing is fused or approximated, so every processor draws the same
//! picture.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i16x32, i32x16, mask32x16};
use glam::{Vec3, Vec4};

pub(super) const LANES: usize = 16;

pub(super) type Floats<S> = f32x16<S>;
pub(super) type Ints<S> = i32x16<S>;
pub(super) type Mask<S> = mask32x16<S>;
/// An (x, y) pair of 16-bit integers in each lane.
pub(super) type Pairs<S> = i16x32<S>;

/// Each lane's column and row in its block.
pub(super) const LANE_COLUMN: [i32; LANES] = [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3];
pub(super) const LANE_ROW: [i32; LANES] = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3];

/// Lanes at rest, on one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Stored<T>(pub [T; LANES]);

#[inline(always)]
pub(super) fn floats<S: Simd>(simd: S, value: impl SimdInto<Floats<S>, S>) -> Floats<S> {
    value.simd_into(simd)
}

#[inline(always)]
pub(super) fn ints<S: Simd>(simd: S, value: impl SimdInto<Ints<S>, S>) -> Ints<S> {
    value.simd_into(simd)
}

#[inline(always)]
pub(super) fn to_floats<S: Simd>(value: Ints<S>) -> Floats<S> {
    value.to_float()
}

/// Rounds toward zero. Out of range, the result is some integer.
#[inline(always)]
pub(super) fn to_ints<S: Simd>(value: Floats<S>) -> Ints<S> {
    value.to_int()
}

/// Keeps the low 16 bits of `x` and of `y`.
#[inline(always)]
pub(super) fn pack<S: Simd>(x: Ints<S>, y: Ints<S>) -> Ints<S> {
    (x & 0xffff) | (y << 16)
}

#[inline(always)]
pub(super) fn pairs<S: Simd>(simd: S, packed: impl SimdInto<Ints<S>, S>) -> Pairs<S> {
    ints(simd, packed).bitcast()
}

#[inline(always)]
pub(super) fn dot_pairs<S: Simd>(a: Pairs<S>, b: Pairs<S>) -> Ints<S> {
    a.token().pairwise_dot_product_i16x32(a, b)
}

#[inline(always)]
pub(super) fn lerp<S: Simd>(from: Floats<S>, to: Floats<S>, fraction: Floats<S>) -> Floats<S> {
    from + (to - from) * fraction
}

/// Between four values in reading order.
#[inline(always)]
pub(super) fn bilinear<S: Simd>([a, b, c, d]: [Floats<S>; 4], across: Floats<S>, down: Floats<S>) -> Floats<S> {
    lerp(lerp(a, b, across), lerp(c, d, across), down)
}

/// Brings `value` into `low..=high`; NaN may stay, or become either.
#[inline(always)]
pub(super) fn confine<S: Simd>(value: Floats<S>, low: f32, high: f32) -> Floats<S> {
    value.max(low).min(high)
}

/// The lanes that are set in `bits`, lowest first.
#[inline(always)]
pub(super) fn set_lanes(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane: Option<usize> = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// Turns one record a lane into one vector a field.
#[inline(always)]
pub(super) fn to_fields<S: Simd>(simd: S, records: &[[i32; 4]; LANES]) -> [Ints<S>; 4] {
    let words: &[[i32; LANES]] = records.as_flattened().as_chunks().0;
    let (even_low, odd_low) = ints(simd, words[0]).deinterleave(words[1]);
    let (even_high, odd_high) = ints(simd, words[2]).deinterleave(words[3]);
    let ((a, c), (b, d)) = (even_low.deinterleave(even_high), odd_low.deinterleave(odd_high));
    [a, b, c, d]
}

/// The reverse of [`to_fields`].
#[inline(always)]
pub(super) fn to_records<S: Simd>([a, b, c, d]: [Ints<S>; 4]) -> [[i32; 4]; LANES] {
    let ((even_low, even_high), (odd_low, odd_high)) = (a.interleave(c), b.interleave(d));
    let (low, high) = (even_low.interleave(odd_low), even_high.interleave(odd_high));
    bytemuck::cast([low.0.to_array(), low.1.to_array(), high.0.to_array(), high.1.to_array()])
}

/// A point, direction or colour in each lane.
#[derive(Clone, Copy)]
pub(super) struct Vectors<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: Vec3) -> Self {
        Self { x: floats(simd, value.x), y: floats(simd, value.y), z: floats(simd, value.z) }
    }

    /// `direction` times each lane's `length`.
    #[inline(always)]
    pub fn along(direction: Vec3, length: Floats<S>) -> Self {
        Self { x: length * direction.x, y: length * direction.y, z: length * direction.z }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn dot_each(self, other: Vec3) -> Floats<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The affine function `row` at each point.
    #[inline(always)]
    pub fn affine(self, row: Vec4) -> Floats<S> {
        self.x * row.x + self.y * row.y + self.z * row.z + row.w
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * (floats(self.x.token(), 1.0) / self.dot(self).sqrt())
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self { x: self.x.sqrt(), y: self.y.sqrt(), z: self.z.sqrt() }
    }

    #[inline(always)]
    pub fn lerp(self, to: Self, fraction: Floats<S>) -> Self {
        self + (to - self) * fraction
    }
}

macro_rules! by_component {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Simd> $operator for Vectors<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { x: self.x.$method(other.x), y: self.y.$method(other.y), z: self.z.$method(other.z) }
            }
        }
    )*};
}
by_component!(Add add, Sub sub, Mul mul);

impl<S: Simd> Mul<Floats<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Floats<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

impl<S: Simd> crate::height::Lanes for Floats<S> {
    #[inline(always)]
    fn splat(self, value: f32) -> Self {
        floats(self.token(), value)
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        self.is_nan().select(other, self)
    }

    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        self.simd_lt(other).select(then, otherwise)
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }
}

/// Multiplies colours by a tint that is still owed, and leaves none owed. Paint that goes over them must not take it.
#[inline(always)]
pub(super) fn apply_tint<S: Simd>(tint: &mut Vec3, colors: &mut [[Floats<S>; 3]]) {
    if *tint != Vec3::ONE {
        for color in colors {
            *color = [color[0] * tint.x, color[1] * tint.y, color[2] * tint.z];
        }
        *tint = Vec3::ONE;
    }
}

//! Sixteen lanes: a batch of triangles, or a block of 4×4 samples.
//!
//! The width is the same on every processor, and no fused or approximate instruction is used. So every processor draws
//! the same picture.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, i16x32, i32x4, i32x8, i32x16, mask32x16};
use glam::{IVec2, Vec3, Vec3A, Vec4};

use crate::simd::{bits, unzip_fours};

pub(super) const LANES: usize = 16;
/// A block is 4×4 samples, one to a lane.
pub(super) const BLOCK_SHIFT: u32 = 2;
pub(super) const BLOCK: i32 = 1 << BLOCK_SHIFT;

pub(super) type Floats<S> = f32x16<S>;
pub(super) type Ints<S> = i32x16<S>;
pub(super) type Mask<S> = mask32x16<S>;
/// An (x, y) pair of 16-bit integers in each lane.
pub(super) type Pairs<S> = i16x32<S>;
/// Eight lanes, for code whose live values would not fit in the registers at full width.
pub(super) type HalfFloats<S> = f32x8<S>;
pub(super) type HalfInts<S> = i32x8<S>;

/// Each lane's column and row in its block.
pub(super) const LANE_COLUMN: [i32; LANES] = [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3];
pub(super) const LANE_ROW: [i32; LANES] = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3];

/// Sixteen lanes in memory, aligned to a cache line.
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

/// Rounds toward zero. The result is unspecified for values out of range.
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
pub(super) fn lerp<S: Simd, F: SimdFloat<S>>(from: F, to: F, fraction: F) -> F {
    from + (to - from) * fraction
}

/// Interpolates four values that are in reading order.
#[inline(always)]
pub(super) fn bilinear<S: Simd, F: SimdFloat<S>>([a, b, c, d]: [F; 4], across: F, down: F) -> F {
    lerp(lerp(a, b, across), lerp(c, d, across), down)
}

/// Clamps `value` to `low..=high`. NaN may stay NaN or become either bound.
#[inline(always)]
pub(super) fn confine<S: Simd>(value: Floats<S>, low: f32, high: f32) -> Floats<S> {
    value.max(low).min(high)
}

/// One over the square root, to within 0.07%. It avoids the divider, which is the slowest unit that shading uses.
#[inline(always)]
pub(super) fn inverse_root<S: Simd>(value: Floats<S>) -> Floats<S> {
    // Halving a float's bits halves its logarithm. One step of Newton's method follows, with its constants tuned.
    let guess: Floats<S> = (ints(value.token(), 0x5f1f_fff9) - (value.bitcast::<Ints<S>>() >> 1)).bitcast();
    guess * 0.703_952_25 * (floats(value.token(), 2.389_244_6) - value * guess * guess)
}

/// A mask of the lanes in a block's first `counts` columns and rows. Neither count may be negative.
#[inline(always)]
pub(super) fn corner_lanes(counts: IVec2) -> u16 {
    (((0x1111 << counts.x.min(4)) - 0x1111) & ((1 << (4 * counts.y.min(4))) - 1)) as u16
}

/// The lanes that are set in `mask`, lowest first.
#[inline(always)]
pub(super) fn set_lanes(mask: u64) -> impl Iterator<Item = usize> {
    bits(mask).map(|lane| lane as usize % LANES)
}

/// Transposes the first four lanes of four vectors, and the last four.
#[inline(always)]
fn transpose_fours<S: Simd>([a, b, c, d]: [HalfInts<S>; 4]) -> [HalfInts<S>; 4] {
    let ([even_low, odd_low], [even_high, odd_high]) = (unzip_fours(a, b), unzip_fours(c, d));
    let ([a, c], [b, d]) = (unzip_fours(even_low, even_high), unzip_fours(odd_low, odd_high));
    [a, b, c, d]
}

/// Transposes one record per lane into one vector per field.
#[cfg_attr(optimized, inline(always))]
pub(super) fn to_fields<S: Simd>(simd: S, records: &[[i32; 4]; LANES]) -> [Ints<S>; 4] {
    let mut halves: [[HalfInts<S>; 4]; 2] = [[HalfInts::splat(simd, 0); 4]; 2];
    for (half, records) in halves.iter_mut().zip(records.as_chunks::<8>().0) {
        for (lane, two) in half.iter_mut().enumerate() {
            *two = i32x4::load_array(simd, records[lane]).combine(i32x4::load_array(simd, records[lane + 4]));
        }
    }
    join(transpose_fours(halves[0]), transpose_fours(halves[1]))
}

/// The inverse of [`to_fields`].
#[cfg_attr(optimized, inline(always))]
pub(super) fn to_records<S: Simd>([a, b, c, d]: [Ints<S>; 4]) -> [[i32; 4]; LANES] {
    let (a, b, c, d) = (a.split(), b.split(), c.split(), d.split());
    let halves: [[HalfInts<S>; 4]; 2] = [transpose_fours([a.0, b.0, c.0, d.0]), transpose_fours([a.1, b.1, c.1, d.1])];
    let mut records: [[i32; 4]; LANES] = [[0; 4]; LANES];
    for (half, records) in halves.iter().zip(records.as_chunks_mut::<8>().0) {
        for (lane, two) in half.iter().enumerate() {
            (records[lane], records[lane + 4]) = (two.split().0.to_array(), two.split().1.to_array());
        }
    }
    records
}

/// Up to sixteen `items`, padded with default values.
#[inline(always)]
pub(super) fn padded<T: Copy + Default>(items: &[T]) -> [T; LANES] {
    items.try_into().unwrap_or_else(|_| std::array::from_fn(|lane| items.get(lane).copied().unwrap_or_default()))
}

/// Loads one position into each lane.
#[cfg_attr(optimized, inline(always))]
pub(super) fn load_positions<S: Simd>(simd: S, positions: &[Vec3A; LANES]) -> Vectors<S> {
    let mut records: [[i32; 4]; LANES] = [[0; 4]; LANES];
    for (record, &position) in records.iter_mut().zip(positions) {
        *record = bytemuck::cast(position.extend(0.0).to_array());
    }
    let [x, y, z, _] = to_fields(simd, &records);
    Vectors { x: x.bitcast(), y: y.bitcast(), z: z.bitcast() }
}

/// Joins pairs of half vectors into whole vectors.
#[inline(always)]
pub(super) fn join<S: Simd, H: SimdCombine<S>, const N: usize>(low: [H; N], high: [H; N]) -> [H::Combined; N] {
    let mut whole: [H::Combined; N] = [low[0].combine(high[0]); N];
    for index in 1..N {
        whole[index] = low[index].combine(high[index]);
    }
    whole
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

/// Multiplies colours by a pending tint, and resets the tint to one. Call it before painting over the colours, since
/// the paint must not be tinted.
#[cfg_attr(optimized, inline(always))]
pub(super) fn apply_tint<S: Simd>(tint: &mut Vec3, colors: &mut [[Floats<S>; 3]]) {
    if *tint != Vec3::ONE {
        for color in colors {
            *color = [color[0] * tint.x, color[1] * tint.y, color[2] * tint.z];
        }
        *tint = Vec3::ONE;
    }
}

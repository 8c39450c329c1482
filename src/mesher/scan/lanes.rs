//! Moves values between lanes.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::LANES;

/// One of the three stages of a transpose. The first two give the even and the odd lanes of two vectors, half by half, and
/// the last gives their low and their high halves.
#[inline(always)]
pub(super) fn parted<S: Simd>(stage: usize, a: f32x8<S>, b: f32x8<S>) -> [f32x8<S>; 2] {
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    if stage == 2 {
        return [a_low.combine(b_low), a_high.combine(b_high)];
    }
    // The compiler does not find these two instructions for what follows them.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        use std::arch::x86_64::{__m256, _mm256_shuffle_ps};
        fearless_simd::kernel!(
            #[inline(always)]
            fn unzip(_token: Avx2, a: __m256, b: __m256) -> [__m256; 2] {
                [_mm256_shuffle_ps::<0b10_00_10_00>(a, b), _mm256_shuffle_ps::<0b11_01_11_01>(a, b)]
            }
        );
        let parts: [[f32; LANES]; 2] =
            bytemuck::cast(unzip(avx2, bytemuck::cast(a.to_array()), bytemuck::cast(b.to_array())));
        return [parts[0].simd_into(a.simd), parts[1].simd_into(a.simd)];
    }
    [
        a_low.unzip_low(b_low).combine(a_high.unzip_low(b_high)),
        a_low.unzip_high(b_low).combine(a_high.unzip_high(b_high)),
    ]
}

/// Values in eight lanes that can be joined lane by lane.
pub(in crate::mesher) trait Join: Copy {
    /// Joins the two parts that [`parted`] gives.
    fn join(stage: usize, a: Self, b: Self) -> Self;

    /// For each of eight, all its lanes joined into one.
    #[inline(always)]
    fn join_each(all: &[Self; LANES]) -> Self {
        let low: Self = Self::join(1, Self::join(0, all[0], all[1]), Self::join(0, all[2], all[3]));
        let high: Self = Self::join(1, Self::join(0, all[4], all[5]), Self::join(0, all[6], all[7]));
        Self::join(2, low, high)
    }
}

impl<S: Simd> Join for f32x8<S> {
    #[inline(always)]
    fn join(stage: usize, a: Self, b: Self) -> Self {
        let [first, second] = parted(stage, a, b);
        first + second
    }
}

/// The sum of the lanes, added in the same order on every processor.
#[inline(always)]
pub(in crate::mesher) fn added<S: Simd>(values: f32x8<S>) -> f32 {
    let (low, high) = values.split();
    let [a, b, c, d] = (low + high).to_array();
    (a + c) + (b + d)
}

#[inline(always)]
pub(super) fn transposed<S: Simd>(mut rows: [f32x8<S>; LANES]) -> [f32x8<S>; LANES] {
    for stage in 0..3 {
        for first in 0..LANES {
            let second: usize = first | 1 << stage;
            if first != second {
                [rows[first], rows[second]] = parted(stage, rows[first], rows[second]);
            }
        }
    }
    rows
}

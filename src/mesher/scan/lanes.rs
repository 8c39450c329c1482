//! Moves values between lanes.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::LANES;
use crate::simd::unzip_fours;

/// One of the three stages of a transpose. The first two give the even and the odd lanes of two vectors, half by half,
/// and the last gives their low and their high halves.
#[inline(always)]
pub(super) fn parted<S: Simd>(stage: usize, a: f32x8<S>, b: f32x8<S>) -> [f32x8<S>; 2] {
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    if stage == 2 { [a_low.combine(b_low), a_high.combine(b_high)] } else { unzip_fours(a, b) }
}

/// Eight-lane values that can be reduced across their lanes.
pub(in crate::mesher) trait Join: Copy {
    /// Combines the two vectors that [`parted`] returns.
    fn join(stage: usize, a: Self, b: Self) -> Self;

    /// Reduces each of eight values across its lanes. Lane `k` of the result is the reduction of `all[k]`.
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

/// Lane `k` of vector `j` becomes lane `j` of vector `k`.
#[cfg_attr(optimized, inline(always))]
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

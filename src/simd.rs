//! Run-time selection of vector instructions, and some operations that `fearless_simd` lacks.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u8x32};

/// As `fearless_simd::dispatch`, but on x86-64 with only AVX2 and the baseline. The two other instruction sets would
/// double the library's build time, for processors that are either rare or served well by AVX2.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    ($level:expr, $simd:pat => $run:expr) => {{
        let level: fearless_simd::Level = $level;
        match level.as_avx2() {
            Some(avx2) => $crate::simd::dispatch!(@with avx2, $simd => $run),
            None => $crate::simd::dispatch!(@with level.as_sse2().expect("x86-64 has SSE2"), $simd => $run),
        }
    }};
    (@with $token:expr, $simd:pat => $run:expr) => {{
        let token = $token;
        let $simd = token;
        fearless_simd::Simd::vectorize(token, #[inline(always)] || $run)
    }};
}

#[cfg(target_arch = "x86_64")]
pub(crate) use dispatch;
#[cfg(not(target_arch = "x86_64"))]
pub(crate) use fearless_simd::dispatch;

/// The indices of the set bits, such as the lanes of a mask, from the lowest.
#[inline(always)]
pub(crate) fn bits(mut set: u64) -> impl Iterator<Item = u32> + Clone {
    std::iter::from_fn(move || {
        let lowest: u32 = (set != 0).then(|| set.trailing_zeros())?;
        set &= set - 1;
        Some(lowest)
    })
}

/// The lane-wise maximum, for values that are not NaN. WebAssembly's own maximum compiles to eight instructions on x86,
/// to handle NaN and −0. This compiles to one.
#[inline(always)]
pub(crate) fn larger<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    if cfg!(target_family = "wasm") { a.simd_gt(b).select(a, b) } else { a.max(b) }
}

/// The lane-wise minimum, with the same conditions as [`larger`].
#[inline(always)]
pub(crate) fn smaller<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    if cfg!(target_family = "wasm") { a.simd_lt(b).select(a, b) } else { a.min(b) }
}

/// The even lanes of `a` and `b`, and then their odd lanes. Each group of four lanes is shuffled separately, which
/// takes one instruction on every processor.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn unzip_fours<S: Simd, V: SimdBase<S, ByteVector = u8x32<S>>>(a: V, b: V) -> [V; 2] {
    let (a, b): (f32x8<S>, f32x8<S>) = (a.bitcast(), b.bitcast());
    // The compiler does not always reduce the portable code below to that instruction.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        use std::arch::x86_64::{__m256, _mm256_shuffle_ps};
        fearless_simd::kernel!(
            #[inline(always)]
            fn unzip(_token: Avx2, a: __m256, b: __m256) -> [__m256; 2] {
                [_mm256_shuffle_ps::<0b10_00_10_00>(a, b), _mm256_shuffle_ps::<0b11_01_11_01>(a, b)]
            }
        );
        let [even, odd]: [[f32; 8]; 2] =
            bytemuck::cast(unzip(avx2, bytemuck::cast(a.to_array()), bytemuck::cast(b.to_array())));
        return [f32x8::load_array(a.simd, even).bitcast(), f32x8::load_array(a.simd, odd).bitcast()];
    }
    let (low, high) = (a.split().0.deinterleave(b.split().0), a.split().1.deinterleave(b.split().1));
    [low.0.combine(high.0).bitcast(), low.1.combine(high.1).bitcast()]
}

//! The choice of vector instructions at run time, and the reading of their masks.

/// As `fearless_simd::dispatch`, but on x86-64 with only AVX2 and the baseline. The two other sets would double the
/// time that the library takes to build, for processors that are either rare or served well by AVX2.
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

/// The numbers of the bits that are set, such as the lanes of a mask, from the lowest.
#[inline(always)]
pub(crate) fn bits(mut set: u64) -> impl Iterator<Item = u32> + Clone {
    std::iter::from_fn(move || {
        let lowest: u32 = (set != 0).then(|| set.trailing_zeros())?;
        set &= set - 1;
        Some(lowest)
    })
}

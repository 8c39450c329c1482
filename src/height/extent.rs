//! Bounds and hashes of sets of samples.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, mask32x8};

use crate::key::mix;
use crate::simd::dispatch;

/// The lowest and highest of some samples, and whether any is a hole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    pub low: f32,
    pub high: f32,
    pub holes: bool,
}

impl Extent {
    pub const EMPTY: Self = Self { low: f32::INFINITY, high: f32::NEG_INFINITY, holes: false };

    pub fn of(samples: &[f32]) -> Self {
        dispatch!(Level::new(), simd => Self::scan(simd, samples))
    }

    /// Comparisons with NaN are false, so holes do not affect the bounds.
    #[cfg_attr(optimized, inline(always))]
    fn scan<S: Simd>(simd: S, samples: &[f32]) -> Self {
        let (mut low, mut high) = (f32x8::splat(simd, f32::INFINITY), f32x8::splat(simd, f32::NEG_INFINITY));
        let mut holes: mask32x8<S> = mask32x8::splat(simd, false);
        let (runs, rest) = samples.as_chunks::<8>();
        for run in runs {
            let run: f32x8<S> = f32x8::load_array_ref(simd, run);
            low = run.simd_lt(low).select(run, low);
            high = run.simd_gt(high).select(run, high);
            holes |= run.is_nan();
        }
        let extent: Self = Self { low: low.reduce_min(), high: high.reduce_max(), holes: holes.any_true() };
        rest.iter().fold(extent, |all, &value| all.union(Self { low: value, high: value, holes: value.is_nan() }))
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high), holes: self.holes | other.holes }
    }

    /// `None` if every sample is a hole.
    #[inline]
    pub fn range(self) -> Option<[f32; 2]> {
        (self.low <= self.high).then_some([self.low, self.high])
    }

    /// Zero if there are no samples.
    pub fn span(self) -> f64 {
        (f64::from(self.high) - f64::from(self.low)).max(0.0)
    }
}

/// Bounds on the samples of a window, and a hash of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Summary {
    pub extent: Extent,
    /// For the same window, equal keys mean equal samples, in any map and in any process.
    pub key: u64,
}

impl Summary {
    pub const EMPTY: Self = Self { extent: Extent::EMPTY, key: 0 };

    /// Appends the summary of the next part of a window.
    #[inline]
    pub fn then(self, next: Self) -> Self {
        Self { extent: self.extent.union(next.extent), key: mix(self.key, next.key) }
    }
}

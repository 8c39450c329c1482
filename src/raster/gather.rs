//! Gathers: reads from a map at a different address in each lane. This is the renderer's only `unsafe` code.
#![allow(unsafe_code)]

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, u32x16};

use super::lanes::{HalfInts, Ints, LANES, join};
use crate::simd::unzip_fours;

/// Rows of words, from which 2×2 are read at a time.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    words: &'a [i32],
    /// `words` from the second row on. It has at least two words.
    below: &'a [i32],
}

/// For each lane, the index of the first of 2×2 words that are in bounds in `rows`.
#[derive(Clone, Copy)]
pub(super) struct Places<'a> {
    indices: [u32; LANES],
    rows: Rows<'a>,
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub fn new(words: &'a [i32], stride: usize) -> Self {
        assert!(words[stride..].len() >= 2);
        Self { words, below: &words[stride..] }
    }

    /// Clamps each index to the last valid one. A bounds check for each read would cost as much as the read.
    #[inline(always)]
    pub fn places<S: Simd>(self, index: Ints<S>) -> Places<'a> {
        let last: u32 = u32::try_from(self.below.len() - 2).unwrap_or(u32::MAX);
        Places { indices: index.bitcast::<u32x16<S>>().min(last).to_array(), rows: self }
    }
}

impl<'a> Places<'a> {
    /// Applies the same indices to other rows of the same size.
    #[inline(always)]
    pub fn move_to(&mut self, rows: Rows<'a>) {
        assert!(rows.below.len() == self.rows.below.len());
        self.rows = rows;
    }

    /// The four words of each lane, in reading order.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S) -> [Ints<S>; 4] {
        // Force the indices into memory: each then takes one load, where extracting it from a register takes three
        // instructions.
        let stored: &Self = black_box(self);
        join(stored.gather_half(simd, 0), stored.gather_half(simd, 1))
    }

    /// As [`gather`](Self::gather), for the first or the second eight lanes.
    #[cfg_attr(optimized, inline(always))]
    pub fn gather_half<S: Simd>(&self, simd: S, half: usize) -> [HalfInts<S>; 4] {
        let Self { indices, rows } = self;
        // Two words are moved as one `f64`, which can be loaded straight into its place for `unzip_fours`.
        let mut pairs: [[[f64; 4]; 2]; 2] = [[[0.0; 4]; 2]; 2];
        for (lane, &index) in indices.as_chunks::<8>().0[half].iter().enumerate() {
            for (pairs, row) in pairs.iter_mut().zip([rows.words, rows.below]) {
                // SAFETY: `Rows::places` keeps `index + 2` within the length of `below`, and `words` is no shorter.
                let pair: f64 = unsafe { row.as_ptr().add(index as usize).cast::<f64>().read_unaligned() };
                pairs[lane / 2 % 2][lane / 4 * 2 + lane % 2] = pair;
            }
        }
        let ([a, b], [c, d]) = (split(simd, pairs[0]), split(simd, pairs[1]));
        [a, b, c, d]
    }

    /// Prefetches most of the words that [`gather`](Self::gather) will read.
    #[cfg_attr(optimized, inline(always))]
    pub fn prefetch(&self) {
        // Neighbouring samples mostly share cache lines, so the samples on the block's diagonals are enough.
        for (lanes, row) in [([0, 3, 5, 10], self.rows.words), ([6, 9, 12, 15], self.rows.below)] {
            for lane in lanes {
                prefetch(row.as_ptr().wrapping_add(self.indices[lane] as usize));
            }
        }
    }
}

/// Prefetches a cache line.
#[cfg_attr(optimized, inline(always))]
pub(super) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address is harmless.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

#[inline(always)]
fn split<S: Simd>(simd: S, [low, high]: [[f64; 4]; 2]) -> [HalfInts<S>; 2] {
    unzip_fours(f64x4::load_array(simd, low).bitcast(), f64x4::load_array(simd, high).bitcast())
}

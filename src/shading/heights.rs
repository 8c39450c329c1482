//! A mip chain of a quantity derived from a height map. It can be updated after writes to the map.

use std::marker::PhantomData;

use glam::{I64Vec2, UVec2};
use rayon::prelude::*;

use super::mips::{MipChain, MipLevel};
use crate::height::{CellRect, Heights};

pub(super) const MOST_LEVELS_SKIPPED: u32 = 2;
/// The finest kept level is built and refreshed in squares of this many texels a side.
pub(super) const SQUARE: u32 = 64;

/// The quantity that a chain's texels store.
pub(crate) trait Quantity {
    /// Writes one texel for each square of `1 << shift` samples a side. `window` has an extra border of one sample.
    fn build_square(window: &[f32], rect: CellRect, shift: u32, out: &mut [i32], stride: usize);

    fn mean(texels: [i32; 4]) -> i32;
}

pub(crate) struct HeightChain<Q> {
    pub chain: MipChain,
    /// The key that the heights under each square had when they were last read.
    square_keys: Vec<Option<u64>>,
    quantity: PhantomData<Q>,
}

impl<Q: Quantity> HeightChain<Q> {
    /// Allocates a chain for `heights`, to be filled by [`refresh`](Self::refresh). Up to two of the finest levels are
    /// omitted if they have more than `most_texels` texels.
    pub fn blank(heights: Heights<'_>, most_texels: u64) -> Self {
        let samples: u64 = u64::from(heights.size.x) * u64::from(heights.size.y);
        let fits = |level: &u32| samples >> (2 * level) <= most_texels;
        let first: u32 = (0..MOST_LEVELS_SKIPPED).find(fits).unwrap_or(MOST_LEVELS_SKIPPED);
        let chain: MipChain = MipChain::blank(heights.size, heights.wrap, first);
        let squares: u32 = chain.levels[0].size.map(|side| side.div_ceil(SQUARE)).element_product();
        Self { chain, square_keys: vec![None; squares as usize], quantity: PhantomData }
    }

    pub fn bytes(&self) -> usize {
        self.chain.bytes()
    }

    /// Updates the chain to any version of its map. Returns the first texel and exclusive end of each rebuilt square.
    pub fn refresh(&mut self, heights: Heights<'_>) -> Vec<(UVec2, UVec2)> {
        let (shift, samples) = (self.chain.first, self.chain.size);
        let finest: &mut MipLevel = &mut self.chain.levels[0];
        let (size, stride) = (finest.size, finest.stride());
        let bands = finest.texels[stride..].par_chunks_mut(stride * SQUARE as usize);
        let keys = self.square_keys.par_chunks_mut(size.x.div_ceil(SQUARE) as usize);
        let rebuild = |(row, (band, keys)): (usize, (&mut [i32], &mut [Option<u64>]))| {
            let (mut window, mut rebuilt) = (Vec::new(), Vec::new());
            for (column, key) in keys.iter_mut().enumerate() {
                let first: UVec2 = UVec2::new(column as u32, row as u32) * SQUARE;
                let end: UVec2 = (first + SQUARE).min(size);
                // Add a border of one sample, for the finite differences.
                let last: I64Vec2 = (end << shift).min(samples).as_i64vec2();
                let rect: CellRect = CellRect { first: (first << shift).as_i64vec2() - 1, last };
                let latest: Option<u64> = Some(heights.summary(rect).key);
                if std::mem::replace(key, latest) != latest {
                    heights.read_for_slopes(rect, &mut window);
                    Q::build_square(&window, rect, shift, &mut band[first.x as usize + 1..], stride);
                    rebuilt.push((first, end));
                }
            }
            rebuilt
        };
        let rebuilt: Vec<(UVec2, UVec2)> = bands.zip(keys).enumerate().flat_map_iter(rebuild).collect();
        let everything: [(UVec2, UVec2); 1] = [(UVec2::ZERO, size)];
        for &(first, end) in if rebuilt.len() == self.square_keys.len() { &everything } else { rebuilt.as_slice() } {
            self.chain.reduce(first, end, Q::mean);
        }
        self.chain.fill_borders();
        rebuilt
    }
}

//! From a tile's blocks to the rows of a picture or a shadow map.

use std::sync::Mutex;

use fearless_simd::prelude::*;
use glam::{IVec2, Vec3};

use super::gather::prefetch;
use super::lanes::{
    BLOCK, BLOCK_SHIFT, Floats, Ints, LANE_COLUMN, LANE_ROW, LANES, Stored, Vectors, confine, floats, ints, to_floats,
    to_ints,
};
use super::pass::lock;
use super::tile::{BLOCKS, TILE, TILE_BLOCKS, Tile};

/// An image that all threads write tiles to.
pub(super) struct Canvas<'a, T> {
    /// One for each row of tiles.
    bands: Vec<Mutex<&'a mut [T]>>,
    width: usize,
    /// The shift from samples to pixels.
    shift: u32,
}

impl<'a, T> Canvas<'a, T> {
    pub fn new(pixels: &'a mut [T], width: usize, shift: u32) -> Self {
        Self { bands: pixels.chunks_mut(width * (TILE >> shift)).map(Mutex::new).collect(), width, shift }
    }

    /// Copies a layer of `tile` to the image. The layer holds one value per pixel, starting at its first block.
    #[cfg_attr(optimized, inline(always))]
    pub fn put<U: Copy>(&self, tile: &Tile, layer: &[Stored<U>; BLOCKS], convert: impl Fn(U) -> T) {
        const SIDE: usize = BLOCK as usize;
        const ROWS_AHEAD: usize = 4;
        let first: IVec2 = tile.blocks.first << BLOCK_SHIFT;
        let left: usize = first.x as usize >> self.shift;
        let right: usize = (left + (TILE >> self.shift)).min(self.width);
        for (y, row) in lock(&self.bands[first.y as usize / TILE]).chunks_exact_mut(self.width).enumerate() {
            // A tile's rows are too short for the hardware prefetcher to predict the next row.
            for x in (left..right).step_by(64 / size_of::<T>()) {
                prefetch(row.as_ptr().wrapping_add(ROWS_AHEAD * self.width + x));
            }
            let blocks: &[Stored<U>] = &layer[y / SIDE * TILE_BLOCKS..];
            let line = |block: &Stored<U>| block.0.as_chunks::<SIDE>().0[y % SIDE].map(&convert);
            let (whole, rest) = row[left..right].as_chunks_mut::<SIDE>();
            whole.iter_mut().zip(blocks).for_each(|(out, block)| *out = line(block));
            if !rest.is_empty() {
                rest.iter_mut().zip(line(&blocks[whole.len()])).for_each(|(out, value)| *out = value);
            }
        }
    }
}

/// Downsamples the colours in the first `side` × `side` blocks by 2×2, into the top left quarter of those blocks.
///
/// It averages in linear light, weighted by alpha, so that edges against a transparent background keep their colour.
#[cfg_attr(optimized, inline(always))]
pub(super) fn halve<S: Simd>(simd: S, colors: &mut [Stored<i32>; BLOCKS], side: usize) {
    for block in (0..side / 2).flat_map(|y| (0..side / 2).map(move |x| y * TILE_BLOCKS + x)) {
        let sources: [&Stored<i32>; 4] = [0, 1, TILE_BLOCKS, TILE_BLOCKS + 1].map(|step| &colors[2 * block + step]);
        let (mut light, mut cover) = (Vectors::splat(simd, Vec3::ZERO), floats(simd, 0.0));
        for quarter in 0..4 {
            let mut packed: [i32; LANES] = [0; LANES];
            for (lane, packed) in packed.iter_mut().enumerate() {
                let (x, y) = (LANE_COLUMN[lane] * 2 + quarter % 2, LANE_ROW[lane] * 2 + quarter / 2);
                *packed = sources[(y / BLOCK * 2 + x / BLOCK) as usize].0[(y % BLOCK * BLOCK + x % BLOCK) as usize];
            }
            let packed: Ints<S> = ints(simd, packed);
            let color: Vectors<S> = Vectors {
                x: to_floats(packed & 255),
                y: to_floats(packed >> 8 & 255),
                z: to_floats(packed >> 16 & 255),
            };
            let alpha: Floats<S> = to_floats(packed >> 24 & 255);
            (light, cover) = (light + color * color * alpha, cover + alpha);
        }
        let mean: Vectors<S> = light * (floats(simd, 1.0) / cover.max(1.0));
        colors[block].0 = pack_color(mean.sqrt(), to_ints(cover * 0.25 + 0.5)).to_array();
    }
}

/// Rounds channels of 0 to 255 to bytes.
#[inline(always)]
pub(super) fn pack_color<S: Simd>(color: Vectors<S>, alpha: Ints<S>) -> Ints<S> {
    round(color.x) & 255 | round(color.y) << 8 | round(color.z) << 16 | alpha << 24
}

/// Rounds to a byte, which is the lowest byte of the result. The two bytes above it are zero.
#[inline(always)]
fn round<S: Simd>(value: Floats<S>) -> Ints<S> {
    // From 2²³ on, floats are one apart.
    (confine(value, 0.0, 255.0) + (1 << 23) as f32).bitcast()
}

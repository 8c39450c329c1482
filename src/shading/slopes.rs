//! The slopes of a height map, mip-mapped: what the light falls on.
//!
//! A texel is the change of value per cell along a row and along a column, each as the top 16 bits of an `f32`. That
//! needs no scale, so an edit changes only the texels over it.

use glam::{I64Vec2, UVec2, Vec2};
use rayon::prelude::*;

use super::mips::{MipChain, MipLevel};
use crate::height::{CellRect, Heights, difference};

const MOST_LEVELS_SKIPPED: u32 = 2;
/// The finest kept level is built and refreshed in squares of this many texels a side.
const SQUARE: u32 = 64;

pub(crate) struct SlopeMap {
    pub chain: MipChain,
    /// The key of the heights under each square, when they were last read.
    square_keys: Vec<Option<u64>>,
}

impl SlopeMap {
    /// Room for the slopes of `heights`, to be filled by [`refresh`](Self::refresh). The one or two finest levels are
    /// left out if they have more than `most_texels`.
    pub fn blank(heights: Heights<'_>, most_texels: u64) -> Self {
        let samples: u64 = u64::from(heights.size.x) * u64::from(heights.size.y);
        let fits = |level: &u32| samples >> (2 * level) <= most_texels;
        let first: u32 = (0..MOST_LEVELS_SKIPPED).find(fits).unwrap_or(MOST_LEVELS_SKIPPED);
        let chain: MipChain = MipChain::blank(heights.size, heights.wrap, first);
        let squares: u32 = chain.levels[0].size.map(|side| side.div_ceil(SQUARE)).element_product();
        Self { chain, square_keys: vec![None; squares as usize] }
    }

    pub fn bytes(&self) -> usize {
        self.chain.bytes()
    }

    /// Catches up with any version of the map. Returns the first and end texel of each square that it rebuilt.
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
                // One sample more all round, for the differences.
                let last: I64Vec2 = (end << shift).min(samples).as_i64vec2();
                let rect: CellRect = CellRect { first: (first << shift).as_i64vec2() - 1, last };
                let latest: Option<u64> = Some(heights.summary(rect).key);
                if std::mem::replace(key, latest) != latest {
                    heights.read_for_slopes(rect, &mut window);
                    build_square(&window, rect, shift, &mut band[first.x as usize + 1..], stride);
                    rebuilt.push((first, end));
                }
            }
            rebuilt
        };
        let rebuilt: Vec<(UVec2, UVec2)> = bands.zip(keys).enumerate().flat_map_iter(rebuild).collect();
        let everything: [(UVec2, UVec2); 1] = [(UVec2::ZERO, size)];
        for &(first, end) in if rebuilt.len() == self.square_keys.len() { &everything } else { rebuilt.as_slice() } {
            self.chain.reduce(first, end, |texels| encode(texels.map(decode).iter().sum::<Vec2>() / 4.0));
        }
        self.chain.fill_borders();
        rebuilt
    }
}

fn encode(slope: Vec2) -> i32 {
    // The limit keeps sums and squares finite.
    let [x, y] = slope.to_array().map(|value| (value.clamp(-1e15, 1e15).to_bits() + 0x8000) >> 16);
    (x | y << 16) as i32
}

fn decode(texel: i32) -> Vec2 {
    Vec2::new(f32::from_bits((texel << 16) as u32), f32::from_bits((texel & !0xffff) as u32))
}

/// Writes the mean slope of each `1 << shift` square of samples inside the window's border.
fn build_square(window: &[f32], rect: CellRect, shift: u32, out: &mut [i32], stride: usize) {
    let [columns, rows] = (rect.cells() - 1).to_array().map(|count| count as usize);
    let line = |row: usize, skip: usize| &window[row * (columns + 2) + skip..][..columns];
    let mut sums: [[f32; (SQUARE << MOST_LEVELS_SKIPPED) as usize]; 2] = [[0.0; _]; 2];
    let [along, down] = sums.each_mut().map(|sums| &mut sums[..columns]);
    for (top, out) in (0..rows).step_by(1 << shift).zip(out.chunks_mut(stride)) {
        let bottom: usize = (top + (1 << shift)).min(rows);
        along.fill(0.0);
        down.fill(0.0);
        for row in top..bottom {
            let [left, centre, right] = [0, 1, 2].map(|skip| line(row + 1, skip));
            let (above, below) = (line(row, 1), line(row + 2, 1));
            for x in 0..columns {
                along[x] += difference(left[x], centre[x], right[x]);
                down[x] += difference(above[x], centre[x], below[x]);
            }
        }
        for (texel, (along, down)) in out.iter_mut().zip(along.chunks(1 << shift).zip(down.chunks(1 << shift))) {
            *texel = encode(Vec2::new(along.iter().sum(), down.iter().sum()) / (along.len() * (bottom - top)) as f32);
        }
    }
}

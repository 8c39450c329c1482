//! The colours of a colour map, mip-mapped.

use glam::UVec2;
use rayon::prelude::*;

use super::mips::{MipChain, ROWS_A_TASK};
use crate::height::{ColorMap, Wrap};

/// The mip chain of a colour map. It can be updated after writes to the map.
pub(crate) struct ColorChain {
    pub chain: MipChain,
    /// The stamp that each of the map's tiles had when it was last read.
    tile_stamps: Vec<u64>,
    is_weighted: bool,
}

impl ColorChain {
    pub fn new(map: &ColorMap, wrap: [Wrap; 2]) -> Self {
        Self::build(map, wrap, false)
    }

    /// A chain with premultiplied alpha, so that a transparent pixel's colour does not bleed into its neighbours. Light
    /// and alpha are both encoded as square roots, so a texel is `[red, green, blue, 255]` times the square root of
    /// alpha.
    pub fn weighted(map: &ColorMap, wrap: [Wrap; 2]) -> Self {
        Self::build(map, wrap, true)
    }

    fn build(map: &ColorMap, wrap: [Wrap; 2], is_weighted: bool) -> Self {
        let tile_stamps: Vec<u64> = map.tiles().map(|(_, stamp)| stamp).collect();
        let mut colors: Self = Self { chain: MipChain::blank(map.size(), wrap, 0), tile_stamps, is_weighted };
        colors.read(map, &[(UVec2::ZERO, map.size())]);
        colors
    }

    pub fn bytes(&self) -> usize {
        self.chain.bytes()
    }

    /// Updates the chain to any version of its map. Returns the first texel and exclusive end of each rebuilt
    /// rectangle.
    pub fn refresh(&mut self, map: &ColorMap) -> Vec<(UVec2, UVec2)> {
        let mut stale: Vec<(UVec2, UVec2)> = Vec::new();
        for (((first, end), stamp), known) in map.tiles().zip(&mut self.tile_stamps) {
            match stale.last_mut() {
                _ if std::mem::replace(known, stamp) == stamp => {}
                Some(left) if left.1 == end.with_x(first.x) => left.1 = end,
                _ => stale.push((first, end)),
            }
        }
        self.read(map, &stale);
        stale
    }

    fn read(&mut self, map: &ColorMap, rectangles: &[(UVec2, UVec2)]) {
        let (chain, is_weighted): (&mut MipChain, bool) = (&mut self.chain, self.is_weighted);
        let encode = |pixel: [u8; 4]| i32::from_le_bytes(if is_weighted { weighted(pixel) } else { pixel });
        for &(first, end) in rectangles {
            chain.levels[0].rows_mut(first.y, end.y).with_min_len(ROWS_A_TASK).for_each(|(y, row)| {
                let mut texels = row[first.x as usize..].iter_mut();
                for run in map.runs(first.with_y(y), end.with_y(y + 1)) {
                    run.iter().zip(&mut texels).for_each(|(&pixel, texel)| *texel = encode(pixel));
                }
            });
            chain.reduce(first, end, mean_color);
        }
        chain.fill_borders();
    }
}

fn weighted([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let root: f32 = (f32::from(alpha) / 255.0).sqrt();
    [red, green, blue, 255].map(|channel| (f32::from(channel) * root + 0.5) as u8)
}

/// Averages in linear light. The encoding is approximated as a square root.
fn mean_color(texels: [i32; 4]) -> i32 {
    i32::from_le_bytes(std::array::from_fn(|channel| {
        let squares: u32 = texels.iter().map(|texel| u32::from(texel.to_le_bytes()[channel]).pow(2)).sum();
        ((squares as f32).sqrt() * 0.5 + 0.5) as u8
    }))
}

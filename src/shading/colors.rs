//! The colours of a colour map, mip-mapped.

use glam::UVec2;
use rayon::prelude::*;

use super::mips::{MipChain, ROWS_A_TASK};
use crate::height::{ColorMap, Wrap};

/// A chain that can follow the writes to its map.
pub(crate) struct ColorChain {
    pub chain: MipChain,
    /// The stamp of each of the map's tiles, when it was last read.
    tile_stamps: Vec<u64>,
}

impl ColorChain {
    pub fn new(map: &ColorMap, wrap: [Wrap; 2]) -> Self {
        Self { chain: MipChain::from_colors(map, wrap), tile_stamps: map.tiles().map(|(_, stamp)| stamp).collect() }
    }

    pub fn bytes(&self) -> usize {
        self.chain.bytes()
    }

    /// Catches up with any version of the map. Returns the first and end texel of each rectangle that it rebuilt.
    pub fn refresh(&mut self, map: &ColorMap) -> Vec<(UVec2, UVec2)> {
        let mut stale: Vec<(UVec2, UVec2)> = Vec::new();
        for (((first, end), stamp), known) in map.tiles().zip(&mut self.tile_stamps) {
            match stale.last_mut() {
                _ if std::mem::replace(known, stamp) == stamp => {}
                Some(left) if left.1 == end.with_x(first.x) => left.1 = end,
                _ => stale.push((first, end)),
            }
        }
        self.chain.read_colors(map, &stale);
        stale
    }
}

impl MipChain {
    pub fn from_colors(map: &ColorMap, wrap: [Wrap; 2]) -> Self {
        let mut chain: Self = Self::blank(map.size(), wrap, 0);
        chain.read_colors(map, &[(UVec2::ZERO, map.size())]);
        chain
    }

    fn read_colors(&mut self, map: &ColorMap, rectangles: &[(UVec2, UVec2)]) {
        for &(first, end) in rectangles {
            self.levels[0].rows_mut(first.y, end.y).with_min_len(ROWS_A_TASK).for_each(|(y, row)| {
                let mut texels = row[first.x as usize..].iter_mut();
                for run in map.runs(first.with_y(y), end.with_y(y + 1)) {
                    run.iter().zip(&mut texels).for_each(|(&pixel, texel)| *texel = i32::from_le_bytes(pixel));
                }
            });
            self.reduce(first, end, mean_color);
        }
        self.fill_borders();
    }
}

/// Averages light and not its encoding, which is taken to be a square root.
fn mean_color(texels: [i32; 4]) -> i32 {
    i32::from_le_bytes(std::array::from_fn(|channel| {
        let squares: u32 = texels.iter().map(|texel| u32::from(texel.to_le_bytes()[channel]).pow(2)).sum();
        ((squares as f32).sqrt() * 0.5 + 0.5) as u8
    }))
}

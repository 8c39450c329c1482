//! Fills a part's triangles into a tile.
//!
//! A loop over the blocks of a triangle of a few pixels ends unpredictably, and the branch misprediction costs more
//! than the blocks do. So one pass tests 4×4 blocks of a triangle at once and lists the blocks that it may touch. A
//! second pass goes through the list and tests 4×4 samples at once. Neither pass branches for a typical triangle.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};

use super::camera::{SUBSAMPLE_BITS, SUBSAMPLES};
use super::lanes::{
    BLOCK, BLOCK_SHIFT, Floats, HalfInts, Ints, LANE_COLUMN, LANE_ROW, LANES, Mask, Pairs, corner_lanes, dot_pairs,
    floats, ints, pack, pairs, set_lanes, to_floats,
};
use super::setup::{Batch, Gradient, Prepared};
use super::tile::{BLOCKS, Stroke, TILE_BLOCKS, TILE_BLOCKS_SHIFT, Tile};

/// The shift from block coordinates to fixed point.
const BLOCK_BITS: u32 = BLOCK_SHIFT + SUBSAMPLE_BITS;
/// The list is processed once it is this long, while its batches are still in the L1 cache.
const ENOUGH_VISITS: usize = 256;
/// The list's capacity. A batch lists each block at most once per triangle, and writes whole vectors.
const MOST_VISITS: usize = ENOUGH_VISITS + LANES * BLOCKS + LANES;
/// The most batches whose triangles one list can index.
const MOST_BATCHES: usize = 1 << 16;

/// Each block's place in its tile, in fixed point and packed.
static PLACES: [i32; BLOCKS] = {
    let (mut places, mut block) = ([0; BLOCKS], 0);
    while block < BLOCKS {
        places[block] = (((block % TILE_BLOCKS) | (block / TILE_BLOCKS) << 16) << BLOCK_BITS) as i32;
        block += 1;
    }
    places
};

/// For each bit mask of the first eight blocks of a 4×4 square: the offsets of the set blocks from the square's first
/// block.
static STEPS: [[i32; LANES / 2]; 256] = {
    let (mut steps, mut set) = ([[0; LANES / 2]; 256], 0);
    while set < 256 {
        let (mut left, mut count) = (set as u8, 0);
        while left != 0 {
            let lane: usize = left.trailing_zeros() as usize;
            steps[set][count] = LANE_ROW[lane] << TILE_BLOCKS_SHIFT | LANE_COLUMN[lane];
            (left, count) = (left & (left - 1), count + 1);
        }
        set += 1;
    }
    steps
};

/// The grid gradients and spans of a range of batches. Each slice is empty if the part has none.
type Extras<'a> = (&'a [[Gradient; 2]], &'a [[u16; LANES]]);

/// One thread's list of visits. A *visit* is a triangle and a block to test, encoded as `triangle * BLOCKS + block`.
pub(super) struct Filler {
    visits: Vec<i32>,
}

impl Default for Filler {
    fn default() -> Self {
        Self { visits: vec![0; MOST_VISITS] }
    }
}

impl Filler {
    #[cfg_attr(optimized, inline(always))]
    pub fn fill<S: Simd>(&mut self, simd: S, part: &Prepared, stroke: Stroke, tile: &mut Tile) {
        let mut next: usize = 0;
        while next < part.batches.len() {
            let (start, mut count) = (next, 0);
            while next < part.batches.len().min(start + MOST_BATCHES) && count < ENOUGH_VISITS {
                if part.extents[next].intersect(tile.blocks).is_some() {
                    count = self.list(simd, &part.batches[next], (next - start) * LANES, tile, count);
                }
                next += 1;
            }
            let extras: Extras<'_> =
                (part.grids.get(start..).unwrap_or_default(), part.spans.get(start..).unwrap_or_default());
            let (visits, batches) = (&self.visits[..count], &part.batches[start..]);
            match stroke {
                Stroke { surface: None, grid: false, edges: false } => {
                    visit::<S, true>(simd, visits, batches, extras, stroke, tile)
                }
                _ => visit::<S, false>(simd, visits, batches, extras, stroke, tile),
            }
        }
        for triangle in &part.large {
            triangle.fill(simd, stroke, tile);
        }
    }

    /// Appends to the first `count` visits, and returns the new count.
    #[cfg_attr(optimized, inline(always))]
    fn list<S: Simd>(&mut self, simd: S, batch: &Batch, first_triangle: usize, tile: &Tile, mut count: usize) -> usize {
        let origin: Pairs<S> = pairs(simd, pack_one(tile.blocks.first));
        let first: Ints<S> = (pairs(simd, batch.first_block.0).max(origin) - origin).bitcast();
        let last: Ints<S> =
            (pairs(simd, batch.last_block.0).min(pairs(simd, pack_one(tile.blocks.last))) - origin).bitcast();
        let (first_x, first_y, last_x, last_y) = (first & 0xffff, first >> 16, last << 16 >> 16, last >> 16);
        let present: u64 = (first_x.simd_le(last_x) & first_y.simd_le(last_y)).to_bitmask();

        // Relax each limit by the most that its edge function can change between a block's first sample and its others.
        let (one, two) = (pairs(simd, batch.normals[0].0), pairs(simd, batch.normals[1].0));
        let across: Pairs<S> = pairs(simd, pack_one(IVec2::splat((BLOCK - 1) * SUBSAMPLES)));
        let limit_one: [i32; LANES] = (ints(simd, batch.limits[0].0) - dot_pairs(one.max(0), across)).to_array();
        let limit_two: [i32; LANES] = (ints(simd, batch.limits[1].0) - dot_pairs(two.max(0), across)).to_array();
        let limit_sum: [i32; LANES] =
            (ints(simd, batch.limits[2].0) - dot_pairs((one + two).min(0), across)).to_array();
        let corner: Ints<S> = (pairs(simd, batch.corner.0) - (origin << BLOCK_BITS)).bitcast();
        let (corner, first_block) = (corner.to_array(), (first_y << TILE_BLOCKS_SHIFT | first_x).to_array());
        let (columns, rows) = ((last_x - first_x).to_array(), (last_y - first_y).to_array());

        let square: Pairs<S> = pairs(simd, pack(ints(simd, LANE_COLUMN), ints(simd, LANE_ROW))) << BLOCK_BITS;
        let list: &mut [i32] = &mut self.visits;
        for lane in set_lanes(present) {
            let (one, two) = (pairs(simd, batch.normals[0].0[lane]), pairs(simd, batch.normals[1].0[lane]));
            let triangle: i32 = ((first_triangle + lane) * BLOCKS) as i32;
            // The square's first block, and how many columns and rows the triangle's box has past that.
            let (mut block, mut right, mut below) = (first_block[lane], columns[lane], rows[lane]);
            loop {
                let place: Pairs<S> = pairs(simd, PLACES[block as usize % BLOCKS]);
                let offset: Pairs<S> = square + (place - pairs(simd, corner[lane]));
                let (edge_one, edge_two) = (dot_pairs(one, offset), dot_pairs(two, offset));
                let touched: Mask<S> = edge_one.simd_gt(limit_one[lane])
                    & edge_two.simd_gt(limit_two[lane])
                    & (edge_one + edge_two).simd_lt(limit_sum[lane]);
                let boxed: u16 = corner_lanes(IVec2::new(right, below) + 1);
                count += write_visits(touched, boxed, triangle + block, &mut list[count..]);
                if right.max(below) < BLOCK {
                    break;
                }
                let row_done: bool = right < BLOCK;
                block += select_unpredictable(row_done, (BLOCK << TILE_BLOCKS_SHIFT) + right - columns[lane], BLOCK);
                right = select_unpredictable(row_done, columns[lane], right - BLOCK);
                below -= i32::from(row_done) * BLOCK;
            }
        }
        count
    }
}

/// Lists the blocks of a square that are in both masks, and returns their number. `first` is the visit of the square's
/// first block.
#[cfg_attr(optimized, inline(always))]
fn write_visits<S: Simd>(touched: Mask<S>, boxed: u16, first: i32, out: &mut [i32]) -> usize {
    // Process the mask in halves, which most processors cannot join cheaply.
    let (simd, out, mut count) = (touched.token(), &mut out[..LANES], 0);
    let (touched, boxed) = (simd.split_mask32x16(touched), boxed.to_le_bytes());
    let lower: i32 = first + 2 * TILE_BLOCKS as i32;
    for (touched, boxed, first) in [(touched.0, boxed[0], first), (touched.1, boxed[1], lower)] {
        let set: u8 = touched.to_bitmask() as u8 & boxed;
        (HalfInts::load_array(simd, STEPS[usize::from(set)]) + first).store_slice(&mut out[count..][..LANES / 2]);
        count += set.count_ones() as usize;
    }
    count
}

#[inline(always)]
fn pack_one(pair: IVec2) -> i32 {
    pair.x & 0xffff | pair.y << 16
}

#[inline(always)]
fn interpolate<S: Simd>(gradient: &Gradient, lane: usize, one: Floats<S>, two: Floats<S>) -> Floats<S> {
    one * gradient[1].0[lane] + two * gradient[2].0[lane] + gradient[0].0[lane]
}

#[cfg_attr(optimized, inline(always))]
fn visit<S: Simd, const ONLY_DEPTH: bool>(
    simd: S,
    visits: &[i32],
    batches: &[Batch],
    (grids, spans): Extras<'_>,
    stroke: Stroke,
    tile: &mut Tile,
) {
    let samples: Pairs<S> = (pairs(simd, pack(ints(simd, LANE_COLUMN), ints(simd, LANE_ROW))) << SUBSAMPLE_BITS)
        + (pairs(simd, pack_one(tile.blocks.first)) << BLOCK_BITS);
    for &visit in visits {
        let (triangle, block) = (visit as u32 as usize / BLOCKS, visit as u32 as usize % BLOCKS);
        let (batch, lane) = (&batches[triangle / LANES], triangle % LANES);
        let offset: Pairs<S> = samples + pairs(simd, PLACES[block]) - pairs(simd, batch.corner.0[lane]);
        let one: Ints<S> = dot_pairs(pairs(simd, batch.normals[0].0[lane]), offset);
        let two: Ints<S> = dot_pairs(pairs(simd, batch.normals[1].0[lane]), offset);
        let inside: Mask<S> = one.simd_gt(batch.limits[0].0[lane])
            & two.simd_gt(batch.limits[1].0[lane])
            & (one + two).simd_lt(batch.limits[2].0[lane]);
        let (one, two) = (to_floats(one), to_floats(two));
        let won: Mask<S> = tile.cover(block, inside, interpolate(&batch.nearness, lane, one, two));
        if ONLY_DEPTH {
            continue;
        }
        if let Some(surface) = stroke.surface {
            let span: u16 = spans.get(triangle / LANES).map_or(0, |spans| spans[lane]);
            tile.set_surface(block, won, ints(simd, surface + i32::from(span)));
        }
        if stroke.grid {
            let [u, v] = &grids[triangle / LANES];
            tile.set_grid(block, won, interpolate(u, lane, one, two), interpolate(v, lane, one, two));
        }
        if stroke.edges {
            let normal = |edge: usize| -> Vec2 {
                let packed: i32 = batch.normals[edge].0[lane];
                IVec2::new(packed << 16 >> 16, packed >> 16).as_vec2() * SUBSAMPLES as f32
            };
            let three: Floats<S> = floats(simd, batch.limits[2].0[lane] as f32) - one - two;
            let nearest: Floats<S> = (one / normal(0).length()).min(two / normal(1).length());
            tile.set_edge_distance(block, won, nearest.min(three / (normal(0) + normal(1)).length()));
        }
    }
}

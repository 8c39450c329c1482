//! A square of the screen that one thread fills and shades, with its depth buffer and other per-sample layers.

use fearless_simd::prelude::*;
use glam::IVec2;

use super::camera::{NOTHING, Rect};
use super::lanes::{BLOCK_SHIFT, Floats, Ints, LANES, Mask, Stored, floats, ints};

/// A tile is 32×32 blocks.
pub(super) const TILE_BLOCKS_SHIFT: u32 = 5;
pub(super) const TILE_BLOCKS: usize = 1 << TILE_BLOCKS_SHIFT;
pub(super) const TILE_SHIFT: u32 = BLOCK_SHIFT + TILE_BLOCKS_SHIFT;
pub(super) const TILE: usize = 1 << TILE_SHIFT;
pub(super) const BLOCKS: usize = TILE_BLOCKS * TILE_BLOCKS;

/// A square is 4×4 blocks.
const SQUARE: usize = 4;

/// A tile's blocks, square after square.
pub(super) static BY_SQUARES: [u16; BLOCKS] = {
    let (mut order, mut block) = ([0; BLOCKS], 0);
    while block < BLOCKS {
        let within: usize = block / TILE_BLOCKS % SQUARE * SQUARE + block % SQUARE;
        order[square_of(block) * SQUARE * SQUARE + within] = block as u16;
        block += 1;
    }
    order
};

const fn square_of(block: usize) -> usize {
    block / TILE_BLOCKS / SQUARE * (TILE_BLOCKS / SQUARE) + block % TILE_BLOCKS / SQUARE
}

/// One value per sample, block after block.
pub(super) type Layer<T> = Box<[Stored<T>; BLOCKS]>;

pub(super) fn layer<T: Copy + Default>() -> Layer<T> {
    vec![Stored::default(); BLOCKS].try_into().unwrap_or_else(|_| unreachable!("the length is BLOCKS"))
}

/// The layers that a triangle writes, in addition to nearness, at the samples that pass the depth test.
#[derive(Clone, Copy)]
pub(super) struct Stroke {
    /// `None` while the tile has only one surface.
    pub surface: Option<i32>,
    pub grid: bool,
    pub edges: bool,
}

/// The surfaces that have been drawn into a tile.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shown {
    None,
    One(i32),
    /// The tile's `surface` layer is valid only in this state.
    Several,
}

/// The samples of one block that show one surface.
#[derive(Clone, Copy)]
pub(super) struct Fragment {
    pub surface: i32,
    pub block: u16,
    /// One bit per lane.
    pub members: u16,
}

impl Fragment {
    #[inline(always)]
    pub fn block(self) -> usize {
        usize::from(self.block) % BLOCKS
    }

    #[inline(always)]
    pub fn square(self) -> usize {
        square_of(self.block())
    }

    #[inline(always)]
    pub fn mask<S: Simd>(self, simd: S) -> Mask<S> {
        Mask::from_bitmask(simd, self.members.into())
    }
}

/// Where the nearness is [`NOTHING`], the other layers hold stale values.
pub(super) struct Tile {
    /// The tile's extent in screen blocks, clipped to the screen.
    pub blocks: Rect,
    pub nearness: Layer<f32>,
    pub shown: Shown,
    pub surface: Layer<i32>,
    /// For parts that interpolate them: grid coordinates, times nearness in perspective.
    pub grid: [Layer<f32>; 2],
    /// For wireframes: the distance in samples to the triangle's nearest edge.
    pub edge_distance: Layer<f32>,
    /// The shaded colours, with red in the low byte.
    pub color: Layer<i32>,
    /// Working memory for shading.
    pub fragments: Vec<Fragment>,
}

impl Default for Tile {
    fn default() -> Self {
        let blocks: Rect = Rect { first: IVec2::ZERO, last: IVec2::ZERO };
        Self {
            blocks,
            nearness: layer(),
            shown: Shown::None,
            surface: layer(),
            grid: [layer(), layer()],
            edge_distance: layer(),
            color: layer(),
            fragments: Vec::new(),
        }
    }
}

impl Tile {
    /// Resets this to the empty tile at `place`, which is in tiles.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, place: IVec2, screen: Rect) {
        let first: IVec2 = place << TILE_BLOCKS_SHIFT;
        self.blocks = Rect { first, last: (first + (TILE_BLOCKS as i32 - 1)).min(screen.last >> BLOCK_SHIFT) };
        self.shown = Shown::None;
        flood(&mut self.nearness, floats(simd, NOTHING).to_array());
    }

    /// Prepares for the triangles of `surface`, or of `several` surfaces starting at that name. Returns the surface
    /// that their [`Stroke`] must write.
    #[cfg_attr(optimized, inline(always))]
    pub fn admit<S: Simd>(&mut self, simd: S, surface: i32, several: bool) -> Option<i32> {
        match self.shown {
            Shown::None => self.shown = if several { Shown::Several } else { Shown::One(surface) },
            Shown::One(first) if several || first != surface => {
                flood(&mut self.surface, ints(simd, first).to_array());
                self.shown = Shown::Several;
            }
            _ => {}
        }
        (self.shown == Shown::Several).then_some(surface)
    }

    /// The index in the layers of a screen block.
    #[inline(always)]
    pub fn index(&self, block: IVec2) -> usize {
        let within: IVec2 = block - self.blocks.first;
        (within.y << TILE_BLOCKS_SHIFT | within.x) as usize % BLOCKS
    }

    /// The screen block at an index in the layers.
    #[inline(always)]
    pub fn place(&self, index: usize) -> IVec2 {
        self.blocks.first + IVec2::new((index % TILE_BLOCKS) as i32, (index / TILE_BLOCKS) as i32)
    }

    /// As [`place`](Self::place), for one index per lane. Returns the columns and the rows.
    #[inline(always)]
    pub fn places<S: Simd>(&self, indices: Ints<S>) -> [Ints<S>; 2] {
        let first: IVec2 = self.blocks.first;
        [(indices & (TILE_BLOCKS as i32 - 1)) + first.x, (indices >> TILE_BLOCKS_SHIFT) + first.y]
    }

    /// Whether every sample of `samples` in this tile is already covered by something nearer than `nearness`.
    #[cfg_attr(optimized, inline(always))]
    pub fn hides<S: Simd>(&self, simd: S, samples: Rect, nearness: f32) -> bool {
        let Some(blocks) = samples.coarsen(BLOCK_SHIFT).intersect(self.blocks) else { return true };
        for block in blocks.places() {
            if floats(simd, self.nearness[self.index(block)].0).simd_le(nearness).any_true() {
                return false;
            }
        }
        true
    }

    /// The depth test. In a tie, the earlier triangle wins. Returns the samples that passed.
    #[inline(always)]
    pub fn cover<S: Simd>(&mut self, block: usize, inside: Mask<S>, nearness: Floats<S>) -> Mask<S> {
        let simd: S = nearness.token();
        let (before, offered) = (floats(simd, self.nearness[block].0), inside.select(nearness, floats(simd, NOTHING)));
        self.nearness[block].0 = before.max(offered).to_array();
        offered.simd_gt(before)
    }

    #[inline(always)]
    pub fn set_surface<S: Simd>(&mut self, block: usize, won: Mask<S>, surface: Ints<S>) {
        self.surface[block].0 = won.select(surface, ints(surface.token(), self.surface[block].0)).to_array();
    }

    #[inline(always)]
    pub fn set_grid<S: Simd>(&mut self, block: usize, won: Mask<S>, u: Floats<S>, v: Floats<S>) {
        merge(&mut self.grid[0][block], won, u);
        merge(&mut self.grid[1][block], won, v);
    }

    #[inline(always)]
    pub fn set_edge_distance<S: Simd>(&mut self, block: usize, won: Mask<S>, distance: Floats<S>) {
        merge(&mut self.edge_distance[block], won, distance);
    }
}

/// An explicit loop, because the compiler turns `fill` into slow scatters.
#[inline(always)]
fn flood<T: Copy>(layer: &mut Layer<T>, block: [T; LANES]) {
    for stored in layer.iter_mut() {
        stored.0 = block;
    }
}

#[inline(always)]
fn merge<S: Simd>(stored: &mut Stored<f32>, mask: Mask<S>, value: Floats<S>) {
    stored.0 = mask.select(value, floats(value.token(), stored.0)).to_array();
}

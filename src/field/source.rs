//! The trait that a game implements to supply heights by tile and level.

use crate::height::TILE;

/// Heights that come from a disk or from noise, a tile at a time, so that a world need not fit in memory.
///
/// Level 0 has every sample, level 1 every second one, and so on until one tile covers the world. Wrap the source in
/// [`TiledHeights`](crate::TiledHeights).
pub trait HeightSource: Send + Sync + 'static {
    /// Bounds on a tile, without fetching its samples. It is called on the thread that makes a frame, so it must be
    /// fast: a table or a formula. Tighter bounds give fewer triangles.
    fn bounds(&self, tile: HeightTile) -> TileBounds;

    /// Fills `heights` with a height for each of the tile's [samples](HeightTile::samples), in that order. It may
    /// block, and is called on several threads at once. It must give the same heights each time.
    ///
    /// # Errors
    /// Any failure to get the heights. A coarser level is then used in their place.
    fn fetch(&self, tile: HeightTile, heights: &mut [f32]) -> Result<(), Box<dyn std::error::Error + Send + Sync>>;
}

/// A square of one level of a [`HeightSource`]. Neighbours share a line of samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HeightTile {
    pub(super) level: u8,
    pub(super) place: [u32; 2],
    /// The world's last sample.
    pub(super) end: [u32; 2],
}

impl HeightTile {
    /// The samples along each side: 129.
    pub const SIDE: u32 = TILE + 1;

    /// 0 is the finest.
    pub fn level(self) -> u32 {
        self.level.into()
    }

    /// The tile's column and row among the tiles of its level.
    pub fn place(self) -> [u32; 2] {
        self.place
    }

    /// The spacing of the tile's samples, in columns or rows of level 0.
    pub fn step(self) -> u32 {
        1 << self.level
    }

    /// The column and row of the tile's first sample, at level 0.
    pub fn first(self) -> [u32; 2] {
        self.sample([0; 2])
    }

    /// The column and row of the tile's last sample, at level 0.
    pub fn last(self) -> [u32; 2] {
        self.sample([TILE; 2])
    }

    /// The column and row at level 0 of each sample, in row-major order. Samples past the world's edge are clamped to
    /// it.
    pub fn samples(self) -> impl ExactSizeIterator<Item = [u32; 2]> {
        (0..Self::SIDE * Self::SIDE).map(move |index| self.sample([index % Self::SIDE, index / Self::SIDE]))
    }

    fn sample(self, within: [u32; 2]) -> [u32; 2] {
        let at = |axis: usize| (u64::from(self.place[axis]) * u64::from(TILE) + u64::from(within[axis])) << self.level;
        [0, 1].map(|axis| at(axis).min(self.end[axis].into()) as u32)
    }

    /// `None` if this tile covers the whole world.
    pub(super) fn parent(self) -> Option<Self> {
        let is_top: bool = u64::from(self.end[0].max(self.end[1])) <= u64::from(TILE) << self.level;
        (!is_top).then(|| Self { level: self.level + 1, place: self.place.map(|at| at / 2), ..self })
    }
}

impl std::fmt::Display for HeightTile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "tile {}, {} of level {}", self.place[0], self.place[1], self.level)
    }
}

/// The bounds that a [`HeightSource`] guarantees for one tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileBounds {
    pub(super) low: f32,
    pub(super) high: f32,
    pub(super) error: f32,
}

impl TileBounds {
    /// Every height under the tile, at its level or a finer one, is between `low` and `high`. Every height at level 0
    /// is within `error` of the tile's bilinearly interpolated heights. For a tile of level 0, `error` is not used.
    pub fn new(low: f32, high: f32, error: f32) -> Self {
        Self { low, high, error }
    }
}

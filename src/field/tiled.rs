//! A height source as a grid of samples.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{I64Vec2, UVec2};

use super::placed::{Excerpt, Ruler};
use super::source::{HeightSource, HeightTile, TileBounds};
use super::tile_cache::{Fetched, TileCache};
use crate::error::{Error, ErrorKind, Result};
use crate::height::{CellRect, Extent, HeightMap, SampleGrid, Summary, TILE, Tile};
use crate::limits;

/// The heights of a [`HeightSource`], for [`Material::tiled_terrain`](crate::Material::tiled_terrain). The most
/// recently used tiles are cached within a byte budget. Clones share the cache.
///
/// ```
/// use basrelief::{HeightSource, HeightTile, Material, Polygon, Scene, TileBounds, TiledHeights};
///
/// struct Ramp;
///
/// impl HeightSource for Ramp {
///     fn bounds(&self, tile: HeightTile) -> TileBounds {
///         TileBounds::new(tile.first()[0] as f32, tile.last()[0] as f32, 0.0)
///     }
///
///     fn fetch(&self, tile: HeightTile, heights: &mut [f32]) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
///         heights.iter_mut().zip(tile.samples()).for_each(|(height, [column, _])| *height = column as f32);
///         Ok(())
///     }
/// }
///
/// let heights = TiledHeights::new(1_048_577, 1_048_577, Ramp)?.cache_bytes(16 << 20);
/// let mut scene = Scene::new();
/// let material = scene.add_material(Material::tiled_terrain(heights.clone()).height_scale(0.001))?;
/// scene.add_polygon(Polygon::ground([1_048_576.0; 2]), material)?;
///
/// assert_eq!(scene.ground_at(500_000.0, 7.0).map(|hit| hit.position().y.round()), Some(500.0));
/// assert!(heights.take_errors().is_empty());
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone)]
pub struct TiledHeights {
    cache: Arc<TileCache>,
    /// The one tile of the coarsest level, and its bounds.
    top: HeightTile,
    whole: TileBounds,
    /// The cache's stamp when this was added to a scene or last retried. It is a copy, since keys must not change
    /// without an edit.
    stamp: u64,
}

impl TiledHeights {
    /// Heights of `width` × `height` samples at level 0, with a budget of 64 MiB. It fetches nothing yet.
    ///
    /// # Errors
    /// A side is under 2 samples or past [`limits::VIRTUAL_SIDE`], or the coarsest tile has no usable bounds.
    pub fn new(width: u32, height: u32, source: impl HeightSource) -> Result<Self> {
        if width.min(height) < 2 {
            let cause: String = format!("{width}x{height} samples cover no area");
            return Err(Error::new(ErrorKind::InvalidMap, "height source", cause, "give at least 2x2"));
        } else if width.max(height) > limits::VIRTUAL_SIDE {
            let cause: String = format!("{width}x{height} is past the limit of {} a side", limits::VIRTUAL_SIDE);
            return Err(Error::new(ErrorKind::LimitExceeded, "height source", cause, "split it into several"));
        }
        let finest: HeightTile = HeightTile { level: 0, place: [0; 2], end: [width - 1, height - 1] };
        let top: HeightTile = std::iter::successors(Some(finest), |tile| tile.parent()).last().unwrap_or(finest);
        let cache: Arc<TileCache> = Arc::new(TileCache::new(Box::new(source)));
        Ok(Self { whole: cache.stated(top)?, stamp: cache.stamp(), cache, top }.cache_bytes(64 << 20))
    }

    /// Sets the byte budget of the tile cache, which clones share. A tile takes 65 KiB, and there is always room for
    /// 64.
    #[must_use]
    pub fn cache_bytes(self, budget: usize) -> Self {
        self.cache.set_budget(budget);
        self
    }

    /// The memory that the cached tiles use.
    pub fn bytes(&self) -> usize {
        self.cache.bytes()
    }

    /// Takes the source's errors since the last call, oldest first, and at most the latest 64. Each names its tile. A
    /// failed tile stays coarse until [`Scene::retry_heights`](crate::Scene::retry_heights).
    pub fn take_errors(&self) -> Vec<Error> {
        self.cache.take_errors()
    }

    /// A copy with the cache's current stamp, so that its keys match no patch that was built from a forgotten failure.
    pub(crate) fn current(&self) -> Self {
        Self { stamp: self.cache.stamp(), ..self.clone() }
    }

    /// A version that fetches its failed tiles again; `None` if none has failed.
    pub(crate) fn retried(&self) -> Option<Self> {
        self.cache.forget_failures();
        Some(self.current()).filter(|current| current.stamp != self.stamp)
    }

    pub(super) fn coarsest_level(&self) -> u8 {
        self.top.level
    }

    /// The last sample of a level.
    fn last_of(&self, level: u8) -> I64Vec2 {
        UVec2::from(self.top.end.map(|end| end.div_ceil(1 << level))).as_i64vec2()
    }

    /// The tiles of `level` that own the samples in `rect`. A tile does not own its last row and column, except at the
    /// world's edge.
    fn owners(&self, level: u8, rect: CellRect) -> impl Iterator<Item = HeightTile> {
        let (top, end) = (self.top, self.last_of(level) - 1);
        let [first, last] = [rect.first, rect.last].map(|at| at.clamp(I64Vec2::ZERO, end).as_uvec2() / TILE);
        let row = move |y: u32| (first.x..=last.x).map(move |x| HeightTile { level, place: [x, y], ..top });
        (first.y..=last.y).flat_map(row)
    }

    /// The union of the stated bounds of the tiles of `level` over `rect`, which is in cells of level 0.
    pub(super) fn stated(&self, level: u8, rect: CellRect) -> TileBounds {
        let cells: CellRect = CellRect { first: rect.first >> level, last: (rect.last - 1).max(rect.first) >> level };
        let all = self.owners(level, cells).map(|tile| self.cache.bounds(tile, self.whole));
        let union =
            |a: TileBounds, b: TileBounds| TileBounds::new(a.low.min(b.low), a.high.max(b.high), a.error.max(b.error));
        all.reduce(union).unwrap_or(self.whole)
    }

    /// Whether these samples of level 0 can be read without waiting.
    pub(super) fn has(&self, rect: CellRect) -> bool {
        self.owners(0, rect).all(|tile| self.cache.has(tile))
    }

    /// Copies the samples of `level` over `rect`, which is in samples of level 0, plus a border of two for slopes. Also
    /// returns the error against level 0 where tiles failed. `to_finest` maps the grid to level 0.
    pub(super) fn excerpt(&self, level: u8, rect: CellRect, to_finest: Ruler) -> (Excerpt, f32) {
        let (end, side) = (self.last_of(level), i64::from(TILE));
        let [first, last] =
            [(rect.first >> level) - 2, -(-rect.last >> level) + 2].map(|at| at.clamp(I64Vec2::ZERO, end));
        let size: I64Vec2 = last - first + 1;
        let (mut samples, mut failure) = (vec![0.0_f32; size.element_product() as usize], 0.0_f32);
        // A shared line of samples is written last by its owner.
        for tile in self.owners(level, CellRect { first, last }) {
            let (fetched, corner) = (self.cache.fetch(tile, self.whole), UVec2::from(tile.place).as_i64vec2() * side);
            let (from, to) = (first.max(corner), last.min(corner + side));
            let count: usize = (to.x - from.x + 1) as usize;
            for row in from.y..=to.y {
                let line: &[f32] = &fetched.samples[((row - corner.y) * (side + 1) + from.x - corner.x) as usize..];
                samples[((row - first.y) * size.x + from.x - first.x) as usize..][..count]
                    .copy_from_slice(&line[..count]);
            }
            failure = failure.max(fetched.failure.unwrap_or(0.0));
        }
        let to_level: Ruler = Ruler::new(glam::DVec2::splat(0.5_f64.powi(level.into())), -first.as_dvec2());
        (Excerpt { map: HeightMap::from_floats(size.x as u32, samples), ruler: to_finest.then(to_level) }, failure)
    }
}

/// Level 0 as a grid. Bounds are the stated ones and never wait; reading samples waits for tiles.
impl SampleGrid for TiledHeights {
    fn size(&self) -> [u32; 2] {
        self.top.end.map(|end| end + 1)
    }

    fn summary(&self, first: [u32; 2], last: [u32; 2]) -> Summary {
        let [low, high] = self.rough_range(first, last);
        Summary { extent: Extent { low, high, holes: false }, key: self.stamp }
    }

    fn rough_range(&self, first: [u32; 2], last: [u32; 2]) -> [f32; 2] {
        let rect: CellRect = CellRect { first: UVec2::from(first).as_i64vec2(), last: UVec2::from(last).as_i64vec2() };
        // Tiles of at most half the window's width keep the bounds close to the window's true range.
        let level: u32 = (rect.cells().max_element() / i64::from(2 * TILE)).max(1).ilog2();
        let TileBounds { low, high, .. } = self.stated(self.top.level.min(level as u8), rect);
        [low, high]
    }

    fn whole(&self) -> Summary {
        Summary { extent: Extent { low: self.whole.low, high: self.whole.high, holes: false }, key: self.stamp }
    }

    fn tile(&self, place: [u32; 2]) -> Cow<'_, Tile> {
        let owner: [u32; 2] = [0, 1].map(|axis| place[axis].min((self.top.end[axis] - 1) / TILE));
        let Fetched { samples, .. } = self.cache.fetch(HeightTile { level: 0, place: owner, ..self.top }, self.whole);
        Cow::Owned(Tile::of_floats(&samples, [HeightTile::SIDE; 2], [0, 1].map(|axis| place[axis] - owner[axis])))
    }

    fn snapshot(&self) -> Arc<dyn SampleGrid> {
        Arc::new(self.clone())
    }

    fn lineage(&self) -> u64 {
        self.stamp
    }
}

impl std::fmt::Debug for TiledHeights {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "TiledHeights({}x{})", self.size()[0], self.size()[1])
    }
}

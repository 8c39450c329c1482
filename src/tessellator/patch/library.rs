//! A tessellator's packs, and the lookup of tiles in them.

use std::num::NonZero;
use std::sync::{Mutex, PoisonError};

use glam::I64Vec2;
use lru::LruCache;
use rustc_hash::FxBuildHasher;

use super::tiles::{in_first_repeat, read, tiles_under};
use crate::height::{CellRect, Heights, Mip};
use crate::tessellator::pack::{MeshKey, Pack, PackId};

/// Lookups of this many tiles are cached, since each reads the tile's samples.
const MOST_KNOWN: NonZero<usize> = NonZero::new(4096).unwrap();

/// A pack that has a tile.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Found {
    pub pack: PackId,
    /// The finest tolerance at which the pack has the tile.
    pub finest: f32,
}

pub(crate) struct Library {
    packs: Vec<Pack>,
    /// Cached lookups, keyed by the tile and the key of its summary.
    known: Mutex<LruCache<(CellRect, u64), Option<Found>, FxBuildHasher>>,
}

impl Library {
    pub fn new(packs: Vec<Pack>) -> Self {
        let mut known = LruCache::unbounded_with_hasher(FxBuildHasher);
        known.resize(MOST_KNOWN);
        Self { packs, known: Mutex::new(known) }
    }

    pub fn packs(&self) -> &[Pack] {
        &self.packs
    }

    pub fn pack(&self, id: PackId) -> Option<&Pack> {
        self.packs.iter().find(|pack| pack.id() == id)
    }

    /// The pack of the first tile under the window that is in any pack. The result depends only on those tiles'
    /// samples, and not on the order of the packs.
    pub fn find(&self, window: CellRect, heights: Heights<'_>) -> Option<Found> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        tiles_under(window, Mip(0), heights).find_map(|tile| {
            let tile: CellRect = in_first_repeat(tile, heights);
            *known.get_or_insert((tile, heights.summary(tile).key), || self.search(tile, heights))
        })
    }

    fn search(&self, tile: CellRect, heights: Heights<'_>) -> Option<Found> {
        let row: i64 = tile.first.y + i64::from(MeshKey::middle_row(Mip(0).size(tile)[1]));
        let [first, last] = [tile.first.x, tile.last.x].map(|column| I64Vec2::new(column, row));
        let mut samples: Vec<f32> = Vec::new();
        heights.read(CellRect { first, last }, &mut samples);
        let row: u64 = MeshKey::of_row(&samples);
        self.packs.iter().find(|pack| pack.has_row(row))?;
        let key: MeshKey = MeshKey::of(read(tile, Mip(0), heights, &mut samples));
        let found = self.packs.iter().filter_map(|pack| Some(Found { pack: pack.id(), finest: pack.finest(key)? }));
        found.min_by(|a, b| a.finest.total_cmp(&b.finest).then(a.pack.cmp(&b.pack)))
    }
}

//! The least-recently-used cache of patches and their tiles, under a byte budget.

use std::sync::Arc;

use lru::LruCache;
use rustc_hash::FxBuildHasher;

use super::stock::{ENTRY_BYTES, Stock};
use crate::tessellator::patch::{Digest, Tile};

/// The cache's counters, since the tessellator was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheStats {
    /// Lookups that found their patch. A patch that stays from frame to frame is not looked up again.
    pub hits: u64,
    /// Patches that had to be built.
    pub misses: u64,
    /// Built patches that were cut entirely from a [pack](crate::Pack).
    pub unpacked: u64,
    /// Built patches that needed meshing by this tessellator. The remaining misses are flat patches, which need none.
    pub meshed: u64,
    /// Patches dropped to make room.
    pub evictions: u64,
    /// Patches currently in the cache.
    pub patches: usize,
    /// Triangles in those patches.
    pub triangles: usize,
    /// Current memory, including the tiles that patches are cut from and all bookkeeping. Never above the budget.
    pub bytes: usize,
    /// The highest value of `bytes` so far.
    pub peak_bytes: usize,
    /// Memory of the packs that were added. It is not part of `bytes`, or of the budget.
    pub pack_bytes: usize,
}

#[derive(Clone)]
pub(super) enum Entry {
    Patch(Arc<Stock>),
    /// Only meshed tiles are cached.
    Tile(Arc<Tile>),
}

impl Entry {
    fn bytes(&self) -> usize {
        match self {
            Self::Patch(stock) => stock.bytes(),
            Self::Tile(tile) => tile.bytes() + ENTRY_BYTES,
        }
    }

    /// The entry's numbers of patches and of patch triangles.
    fn counts(&self) -> [usize; 2] {
        if let Self::Patch(stock) = self { [1, stock.patch.triangle_count as usize] } else { [0; 2] }
    }
}

pub(super) struct Cache {
    entries: LruCache<Digest, Entry, FxBuildHasher>,
    pub budget: usize,
    pub stats: CacheStats,
    /// The last eviction scan found every patch in use. Scans are skipped until some are released.
    exhausted: bool,
}

impl Cache {
    pub fn new(budget: usize) -> Self {
        Self {
            entries: LruCache::unbounded_with_hasher(FxBuildHasher),
            budget,
            stats: CacheStats::default(),
            exhausted: false,
        }
    }

    pub fn get(&mut self, digest: Digest) -> Option<&Entry> {
        self.entries.get(&digest)
    }

    /// Inserts an entry, unless that would require evicting a patch that is in use.
    pub fn insert(&mut self, digest: Digest, entry: impl FnOnce() -> Entry) {
        if self.entries.contains(&digest) {
            return;
        }
        let entry: Entry = entry();
        if self.make_room(entry.bytes()) {
            let [patches, triangles] = entry.counts();
            self.stats.patches += patches;
            self.stats.triangles += triangles;
            self.stats.bytes += entry.bytes();
            self.stats.peak_bytes = self.stats.peak_bytes.max(self.stats.bytes);
            self.entries.put(digest, entry);
        }
    }

    /// Tells the cache that frames may have released patches.
    pub fn released(&mut self) {
        self.exhausted = false;
    }

    fn make_room(&mut self, bytes: usize) -> bool {
        // Two rounds, since a recently used entry gets a second chance.
        let mut turns: usize = if self.exhausted || bytes > self.budget { 0 } else { 2 * self.entries.len() };
        while self.stats.bytes + bytes > self.budget {
            let Some((&digest, entry)) = self.entries.peek_lru().filter(|_| turns > 0) else {
                self.exhausted |= bytes <= self.budget;
                return false;
            };
            turns -= 1;
            if matches!(entry, Entry::Patch(stock) if stock.is_held() || stock.take_recent_use()) {
                self.entries.promote(&digest);
                continue;
            }
            let [patches, triangles] = entry.counts();
            self.stats.evictions += patches as u64;
            self.stats.patches -= patches;
            self.stats.triangles -= triangles;
            self.stats.bytes -= entry.bytes();
            self.entries.pop_lru();
        }
        true
    }
}

//! The least-recently-used cache of patches, under a byte budget.

use std::sync::Arc;

use lru::LruCache;
use rustc_hash::FxBuildHasher;

use crate::tessellator::patch::{Digest, Patch};

/// What an entry costs beside its patch: the list node, the reference counts and its share of the table, which
/// can be three quarters empty after evictions.
const ENTRY_BYTES: usize = 48 + 16 + 64;

/// The cache's counters, since the tessellator was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheStats {
    /// Patches that were wanted and found.
    pub hits: u64,
    /// Patches that had to be built.
    pub misses: u64,
    /// Patches dropped to make room.
    pub evictions: u64,
    /// Patches held now.
    pub patches: usize,
    /// Triangles in those patches.
    pub triangles: usize,
    /// Memory held now, bookkeeping included. Never above the budget.
    pub bytes: usize,
    /// The most that `bytes` has been.
    pub peak_bytes: usize,
}

pub(crate) struct Cache {
    entries: LruCache<Digest, Arc<Patch>, FxBuildHasher>,
    pub budget: usize,
    pub stats: CacheStats,
    /// A search found every patch in use. Until some are released, another search would too.
    exhausted: bool,
}

pub(crate) fn cost(patch: &Patch) -> usize {
    patch.bytes() + ENTRY_BYTES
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

    pub fn get(&mut self, digest: Digest) -> Option<Arc<Patch>> {
        self.entries.get(&digest).cloned()
    }

    /// Keeps a newly built patch, unless that would take the room of one that a frame holds.
    pub fn insert(&mut self, digest: Digest, patch: &Arc<Patch>) -> bool {
        self.stats.misses += 1;
        if self.entries.contains(&digest) {
            return true;
        }
        if !self.make_room(cost(patch)) {
            return false;
        }
        self.entries.put(digest, Arc::clone(patch));
        self.stats.patches += 1;
        self.stats.triangles += patch.triangle_count as usize;
        self.stats.bytes += cost(patch);
        self.stats.peak_bytes = self.stats.peak_bytes.max(self.stats.bytes);
        true
    }

    /// Tells the cache that frames may have let go of patches.
    pub fn released(&mut self) {
        self.exhausted = false;
    }

    fn make_room(&mut self, bytes: usize) -> bool {
        let mut unseen: usize = if self.exhausted || bytes > self.budget { 0 } else { self.entries.len() };
        while self.stats.bytes + bytes > self.budget {
            let Some((&digest, patch)) = self.entries.peek_lru().filter(|_| unseen > 0) else {
                self.exhausted |= bytes <= self.budget;
                return false;
            };
            unseen -= 1;
            if Arc::strong_count(patch) > 1 {
                self.entries.promote(&digest);
                continue;
            }
            self.stats.evictions += 1;
            self.stats.patches -= 1;
            self.stats.triangles -= patch.triangle_count as usize;
            self.stats.bytes -= cost(patch);
            self.entries.pop_lru();
        }
        true
    }
}

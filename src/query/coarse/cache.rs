//! The least-recently-used cache of sheets and bundles, under a byte budget.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::I64Vec2;
use lru::LruCache;
use rustc_hash::FxBuildHasher;

use super::bundle::Bundle;
use super::sheet::Sheet;
use crate::scene::{Revision, Scene};

const DEFAULT_BUDGET: usize = 64 << 20;
/// Threads seldom wait for each other, as each key has one of this many locks.
const SHARDS: usize = 16;
/// The key, the value, the links of the list, the slot in the table, and what the value's pointer leads to.
const ENTRY_BYTES: usize = size_of::<(Key, Kept)>() + 64 + size_of::<Bundle>();

/// Tolerances are given by their bits. An owner is the stamp of a facet's seams, which is new whenever the facet or its
/// surroundings are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Sheet { first: I64Vec2, content: u64, tolerance: u64 },
    Tile { owner: u64, first: I64Vec2, tolerance: u64 },
    Stretch { owner: u64, strip: usize, number: u64, tolerance: u64 },
    Cap { owner: u64, number: usize, tolerance: u64 },
}

#[derive(Clone)]
pub(super) enum Kept {
    Sheet(Arc<Sheet>),
    /// With a key of all that it was made from, and when that was last seen to hold.
    Bundle {
        bundle: Arc<Bundle>,
        content: u64,
        checked: Revision,
    },
}

impl Kept {
    fn bytes(&self) -> usize {
        ENTRY_BYTES
            + match self {
                Self::Sheet(sheet) => sheet.bytes(),
                Self::Bundle { bundle, .. } => bundle.bytes(),
            }
    }
}

type Shard = LruCache<Key, Kept, FxBuildHasher>;

pub(super) struct Cache {
    shards: [Mutex<Shard>; SHARDS],
    bytes: AtomicUsize,
    budget: AtomicUsize,
    /// The shards give up their oldest entries in turn.
    turn: AtomicUsize,
}

impl Scene {
    /// Sets how many bytes the scene may keep of the triangles that [queries with a tolerance](crate::Query::tolerance)
    /// have needed. The default is 64 MiB. It changes their speed, and never their answers.
    pub fn set_query_cache(&mut self, bytes: usize) {
        self.cache().budget.store(bytes, Ordering::Relaxed);
        self.cache().trim();
    }

    /// How many it keeps now.
    pub fn query_cache_bytes(&self) -> usize {
        self.cache().bytes.load(Ordering::Relaxed)
    }

    #[inline]
    pub(super) fn cache(&self) -> &Cache {
        self.query_cache.get(|| Cache {
            shards: std::array::from_fn(|_| Mutex::new(LruCache::unbounded_with_hasher(FxBuildHasher))),
            bytes: AtomicUsize::new(0),
            budget: AtomicUsize::new(DEFAULT_BUDGET),
            turn: AtomicUsize::new(0),
        })
    }
}

impl Cache {
    #[inline]
    fn shard(&self, number: usize) -> MutexGuard<'_, Shard> {
        // Every change leaves it whole.
        self.shards[number % SHARDS].lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    fn shard_of(&self, key: &Key) -> MutexGuard<'_, Shard> {
        // The table uses the lowest and the highest bits.
        self.shard((FxBuildHasher.hash_one(key) >> 40) as usize)
    }

    #[inline]
    pub fn get(&self, key: &Key) -> Option<Kept> {
        self.shard_of(key).get(key).cloned()
    }

    pub fn put(&self, key: Key, kept: Kept) {
        // One that is too large would push out all the others, and then itself.
        if kept.bytes() <= self.budget.load(Ordering::Relaxed) {
            self.bytes.fetch_add(kept.bytes(), Ordering::Relaxed);
            let old: Option<Kept> = self.shard_of(&key).put(key, kept);
            self.bytes.fetch_sub(old.map_or(0, |old| old.bytes()), Ordering::Relaxed);
            self.trim();
        }
    }

    fn trim(&self) {
        while self.bytes.load(Ordering::Relaxed) > self.budget.load(Ordering::Relaxed) {
            let oldest: Option<(Key, Kept)> = self.shard(self.turn.fetch_add(1, Ordering::Relaxed)).pop_lru();
            self.bytes.fetch_sub(oldest.map_or(0, |(_, kept)| kept.bytes()), Ordering::Relaxed);
        }
    }
}

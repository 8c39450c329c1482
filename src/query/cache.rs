//! The least-recently-used cache of sheets and bundles, under a byte budget.

use std::any::Any;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU16, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use glam::I64Vec2;
use lru::LruCache;
use rustc_hash::FxBuildHasher;

use super::bundle::{Bundle, Collector};
use crate::scene::{Revision, Scene};

const DEFAULT_BUDGET: usize = 64 << 20;
/// Threads seldom wait for each other, as each key has one of this many locks.
const SHARDS: usize = 16;
/// The key, the value, the links of the list, the slot in the table, and what the value's pointer leads to.
const ENTRY_BYTES: usize = size_of::<(Key, Kept)>() + 64 + size_of::<Bundle>();

/// How many keys the cache counts the requests for, of those that it does not hold.
const TALLIES: usize = 1 << 12;
/// A ray's bundle is made at the first of these requests while there is room, and at the second once there is none. By
/// the first, the searches without it have cost about as much as making it. By the second they have cost so much more
/// that a cache which is too small adds little.
const REQUESTS: [u8; 2] = [24, 192];
/// With fewer bytes than this to spare, the cache counts as full.
const ROOM: usize = 1 << 18;

/// Tolerances are given by their bits, and are 0 at full resolution. An owner is the stamp of a facet's seams, which is
/// new whenever the facet or its surroundings are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Sheet { first: I64Vec2, content: u64, tolerance: u64 },
    Tile { owner: u64, first: I64Vec2, tolerance: u64 },
    Stretch { owner: u64, strip: usize, number: u64, tolerance: u64 },
    Cap { owner: u64, number: usize, tolerance: u64 },
}

#[derive(Clone)]
pub(super) enum Kept {
    /// With its size in bytes. Only the coarse surface knows its type.
    Sheet(Arc<dyn Any + Send + Sync>, usize),
    /// With a key of all that it was made from, and when that was last seen to hold.
    Bundle { bundle: Arc<Bundle>, content: u64, checked: Revision },
}

impl Kept {
    fn bytes(&self) -> usize {
        ENTRY_BYTES
            + match self {
                Self::Sheet(_, bytes) => *bytes,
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
    /// Each has a byte of a key's hash, and then a count. Keys that share a tally count each other down, so one that is
    /// seldom asked for never gets far.
    tallies: OnceLock<Box<[AtomicU16]>>,
}

impl Scene {
    /// Sets how many bytes the scene may keep of the triangles that [queries with a tolerance](crate::Query::tolerance)
    /// have needed, and of those at seams that rays often pass. The default is 64 MiB. It changes their speed, and
    /// never their answers.
    pub fn set_query_cache(&mut self, bytes: usize) {
        self.cache().budget.store(bytes, Ordering::Relaxed);
        self.cache().trim();
    }

    /// How many it keeps now.
    pub fn query_cache_bytes(&self) -> usize {
        self.cache().bytes.load(Ordering::Relaxed)
    }

    #[inline]
    fn cache(&self) -> &Cache {
        self.query_cache.get(|| Cache {
            shards: std::array::from_fn(|_| Mutex::new(LruCache::unbounded_with_hasher(FxBuildHasher))),
            bytes: AtomicUsize::new(0),
            budget: AtomicUsize::new(DEFAULT_BUDGET),
            turn: AtomicUsize::new(0),
            tallies: OnceLock::new(),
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

    /// Counts a request for a bundle that a ray can do without, and says whether to make it now. Threads may lose each
    /// other's counts, which only delays that.
    pub fn is_earned(&self, key: &Key) -> bool {
        let (bytes, budget) = (self.bytes.load(Ordering::Relaxed), self.budget.load(Ordering::Relaxed));
        let tallies: &[AtomicU16] = self.tallies.get_or_init(|| (0..TALLIES).map(|_| AtomicU16::new(0)).collect());
        let [tag, low, high, ..] = FxBuildHasher.hash_one(key).to_le_bytes();
        let tally: &AtomicU16 = &tallies[usize::from(u16::from_le_bytes([low, high])) % TALLIES];
        let [held, count] = tally.load(Ordering::Relaxed).to_le_bytes();
        if held != tag && count > 0 {
            tally.store(u16::from_le_bytes([held, count - 1]), Ordering::Relaxed);
            return false;
        }
        let count: u8 = count + 1;
        let is_earned: bool = count >= REQUESTS[usize::from(bytes + ROOM > budget)];
        tally.store(u16::from_le_bytes([tag, if is_earned { 0 } else { count }]), Ordering::Relaxed);
        is_earned && budget > 0
    }

    fn trim(&self) {
        while self.bytes.load(Ordering::Relaxed) > self.budget.load(Ordering::Relaxed) {
            let oldest: Option<(Key, Kept)> = self.shard(self.turn.fetch_add(1, Ordering::Relaxed)).pop_lru();
            self.bytes.fetch_sub(oldest.map_or(0, |(_, kept)| kept.bytes()), Ordering::Relaxed);
        }
    }
}

/// The bundles of one scene, which may be the variant of an instance.
pub(super) struct Shelf<'a> {
    pub scene: &'a Scene,
    /// The variants of instances use the cache of their scene, so one budget covers all.
    owner: &'a Scene,
}

impl<'a> Shelf<'a> {
    /// `scene` is the `owner`, or the variant of one of its instances.
    #[inline]
    pub fn new(owner: &'a Scene, scene: &'a Scene) -> Self {
        Self { scene, owner }
    }

    #[inline]
    pub fn cache(&self) -> &'a Cache {
        self.owner.cache()
    }

    /// The key of the content that a cached bundle was made from.
    pub fn held_content(&self, key: &Key) -> Option<u64> {
        if let Kept::Bundle { content, .. } = self.cache().get(key)? { Some(content) } else { None }
    }

    /// A bundle that is cached, if the scene has had no edit since it was last held to its content.
    #[inline]
    pub fn current(&self, key: &Key) -> Option<Arc<Bundle>> {
        let is_current = |checked: Revision| self.scene.edits_since(checked).is_some_and(|mut it| it.next().is_none());
        match self.cache().get(key)? {
            Kept::Bundle { bundle, checked, .. } if is_current(checked) => Some(bundle),
            _ => None,
        }
    }

    /// A bundle that is not [current](Self::current). It is built again only if its `content` has another key.
    pub fn renewed(&self, key: Key, content: u64, build: impl FnOnce(&mut Collector)) -> Arc<Bundle> {
        let bundle: Arc<Bundle> = match self.cache().get(&key) {
            Some(Kept::Bundle { bundle, content: held, .. }) if held == content => bundle,
            _ => {
                let mut collector: Collector = Collector::default();
                build(&mut collector);
                Arc::new(collector.finish())
            }
        };
        self.cache().put(key, Kept::Bundle { bundle: Arc::clone(&bundle), content, checked: self.scene.revision() });
        bundle
    }
}

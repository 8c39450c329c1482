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
/// Each key is guarded by one of this many locks, to reduce contention.
const SHARDS: usize = 16;
/// The overhead of an entry: its key and value, the list links, the table slot, and the struct that the value points
/// to.
const ENTRY_BYTES: usize = size_of::<(Key, Kept)>() + 64 + size_of::<Bundle>();

/// The number of counters for requests of keys that are not cached.
const TALLIES: usize = 1 << 12;
/// How many requests a ray's bundle needs before it is built: the first number while the cache has room, the second
/// when it is full. After the first number, the uncached searches have cost about as much as building the bundle. After
/// the second they have cost far more, so a cache that is too small adds little overhead.
const REQUESTS: [u8; 2] = [24, 192];
/// With fewer bytes than this to spare, the cache counts as full.
const ROOM: usize = 1 << 18;

/// A `tolerance` is the bits of an `f64`, and is 0 at full resolution. An `owner` is the `stamp` of a facet's
/// `KeptSeams`, which changes whenever the facet or its surroundings do.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Sheet { first: I64Vec2, content: u64, tolerance: u64 },
    Tile { owner: u64, first: I64Vec2, tolerance: u64 },
    Stretch { owner: u64, strip: usize, number: u64, tolerance: u64 },
    Cap { owner: u64, number: usize, tolerance: u64 },
}

/// A cached value.
#[derive(Clone)]
pub(super) enum Kept {
    /// A sheet and its size in bytes. The type is erased because it is private to the `coarse` module.
    Sheet(Arc<dyn Any + Send + Sync>, usize),
    /// `content` is a hash of the bundle's inputs, and `checked` is the revision at which that hash was last verified.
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
    /// The next shard to evict from. Shards evict their oldest entries round-robin.
    turn: AtomicUsize,
    /// Request counters, each with a tag byte from the key's hash and a count byte. Keys that collide decrement each
    /// other's count, so a rarely requested key never reaches the threshold.
    tallies: OnceLock<Box<[AtomicU16]>>,
}

impl Scene {
    /// Sets the byte budget of the scene's query cache. The cache holds the triangles that [queries with a
    /// tolerance](crate::Query::tolerance) have needed, and those of seams that rays often pass. The default is 64 MiB.
    /// The budget affects the speed of queries, never their results.
    pub fn set_query_cache_bytes(&mut self, bytes: usize) {
        self.cache().budget.store(bytes, Ordering::Relaxed);
        self.cache().trim();
    }

    /// The bytes that the query cache currently holds.
    pub fn query_bytes(&self) -> usize {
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
        // A shard is consistent after every operation, so a poisoned lock is safe to use.
        self.shards[number % SHARDS].lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    fn shard_of(&self, key: &Key) -> MutexGuard<'_, Shard> {
        // The hash table uses the lowest and the highest bits, so the shard is chosen by the middle ones.
        self.shard((FxBuildHasher.hash_one(key) >> 40) as usize)
    }

    #[inline]
    pub fn get(&self, key: &Key) -> Option<Kept> {
        self.shard_of(key).get(key).cloned()
    }

    pub fn put(&self, key: Key, kept: Kept) {
        // An entry larger than the budget would evict all the others, and then itself.
        if kept.bytes() <= self.budget.load(Ordering::Relaxed) {
            self.bytes.fetch_add(kept.bytes(), Ordering::Relaxed);
            let old: Option<Kept> = self.shard_of(&key).put(key, kept);
            self.bytes.fetch_sub(old.map_or(0, |old| old.bytes()), Ordering::Relaxed);
            self.trim();
        }
    }

    /// Counts a request for a bundle that is optional for a ray, and returns whether to build it now. A race between
    /// threads can lose a count, which only delays the build.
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

/// Access to the cached bundles of one scene, which may be the variant of an instance.
pub(super) struct Shelf<'a> {
    pub scene: &'a Scene,
    /// The scene that holds the cache. Variants share it, so one budget covers them all.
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

    /// The content hash of a cached bundle.
    pub fn held_content(&self, key: &Key) -> Option<u64> {
        if let Kept::Bundle { content, .. } = self.cache().get(key)? { Some(content) } else { None }
    }

    /// A cached bundle, if the scene has not been edited since its content hash was last verified.
    #[inline]
    pub fn current(&self, key: &Key) -> Option<Arc<Bundle>> {
        let is_current = |checked: Revision| self.scene.edits_since(checked).is_some_and(|mut it| it.next().is_none());
        match self.cache().get(key)? {
            Kept::Bundle { bundle, checked, .. } if is_current(checked) => Some(bundle),
            _ => None,
        }
    }

    /// Revalidates a bundle that is not [current](Self::current). It is rebuilt only if it is missing or the `content`
    /// hash differs.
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

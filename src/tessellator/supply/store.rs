//! Patches by digest: from the cache, or by a job.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use super::cache::{Cache, CacheStats, Entry};
use super::jobs::{Job, Jobs, Urgency};
use super::stock::{Held, InUse, Stock};
use crate::field::Field;
use crate::tessellator::pack::Pack;
use crate::tessellator::patch::{Digest, Library, Recipe, Tile};

/// A request for a patch. It receives the patch even if the cache has no room, so a job's result is never lost.
pub(crate) enum Order {
    Filled(Held),
    Open(Arc<Job>),
}

impl Order {
    /// The patch, once it is built.
    pub fn patch(&mut self) -> Option<&Held> {
        if let Self::Open(job) = self {
            *self = Self::Filled(Held::new(job.built.get()?));
        }
        if let Self::Filled(patch) = self { Some(patch) } else { None }
    }

    /// Whether the order still needs meshing.
    pub fn is_slow(&self) -> bool {
        matches!(self, Self::Open(job) if !job.is_quick())
    }

    /// Adds the order's job to `jobs`, if it has one. `is_lacking` tells that the frame is incomplete without the
    /// patch.
    pub fn press(&self, jobs: &mut Jobs, urgency: Urgency, is_lacking: bool) {
        if let Self::Open(job) = self {
            jobs.add(job, urgency, is_lacking);
        }
    }
}

/// Weak references, by digest, to the jobs or tiles that some order still waits for.
struct Underway<T> {
    all: FxHashMap<Digest, Weak<T>>,
    /// Expired references are pruned when there are this many entries.
    most: usize,
}

impl<T> Underway<T> {
    fn new() -> Self {
        Self { all: FxHashMap::default(), most: 0 }
    }

    fn get(&self, digest: Digest) -> Option<Arc<T>> {
        self.all.get(&digest)?.upgrade()
    }

    fn add(&mut self, digest: Digest, value: T) -> Arc<T> {
        if self.all.len() >= self.most {
            self.prune();
        }
        let value: Arc<T> = Arc::new(value);
        self.all.insert(digest, Arc::downgrade(&value));
        value
    }

    fn prune(&mut self) {
        self.all.retain(|_, value| value.strong_count() > 0);
        self.most = 2 * self.all.len() + 32;
        self.all.shrink_to(self.most);
    }
}

impl Underway<Tile> {
    fn shared(&mut self, tile: Tile, cache: &mut Cache) -> Arc<Tile> {
        match cache.get(tile.digest) {
            Some(Entry::Tile(known)) => Arc::clone(known),
            _ => self.get(tile.digest).unwrap_or_else(|| self.add(tile.digest, tile)),
        }
    }
}

/// The cache, the jobs in progress and the packs, behind one lookup.
pub(crate) struct Store {
    cache: Cache,
    jobs: Underway<Job>,
    tiles: Underway<Tile>,
    in_use: InUse,
    pub library: Library,
    /// A patch with fewer triangles is not cached.
    pub fewest_kept: u32,
}

impl Store {
    pub fn new(budget: usize) -> Self {
        let (jobs, tiles, in_use) = (Underway::new(), Underway::new(), InUse::default());
        Self { cache: Cache::new(budget), jobs, tiles, in_use, library: Library::new(Vec::new()), fewest_kept: 0 }
    }

    /// An empty store with the same packs.
    pub fn with_budget(self, budget: usize) -> Self {
        Self { library: self.library, ..Self::new(budget) }
    }

    pub fn budget(&self) -> usize {
        self.cache.budget
    }

    pub fn stats(&self) -> CacheStats {
        CacheStats { pack_bytes: self.library.packs().iter().map(Pack::memory).sum(), ..self.cache.stats }
    }

    /// The share of the budget that the patches in use take, over all channels. It can exceed 1.
    pub fn load(&self) -> f64 {
        self.in_use.load(Ordering::Relaxed) as f64 / self.cache.budget.max(1) as f64
    }

    /// Looks up a patch in the cache.
    pub fn find(&mut self, digest: Digest) -> Option<Held> {
        let Entry::Patch(stock) = self.cache.get(digest)? else { return None };
        let patch: Held = Held::new(stock);
        self.cache.stats.hits += 1;
        Some(patch)
    }

    /// Finds a patch, or creates a job for it. A flat patch takes microseconds, and is built immediately.
    pub fn order(&mut self, digest: Digest, heights: Field<'_>, recipe: impl FnOnce() -> Recipe) -> Order {
        if let Some(order) = self.find(digest).map(Order::Filled).or_else(|| self.jobs.get(digest).map(Order::Open)) {
            return order;
        }
        let recipe: Recipe = recipe();
        if recipe.blank.is_level() {
            let stock: Arc<Stock> = Stock::new(recipe.build(heights, &[]), digest, &self.in_use);
            let patch: Held = Held::new(&stock);
            self.keep(&stock);
            return Order::Filled(patch);
        }
        let tiles: Box<[Arc<Tile>]> =
            recipe.tiles(heights, &self.library).map(|tile| self.tiles.shared(tile, &mut self.cache)).collect();
        Order::Open(self.jobs.add(digest, Job::new(digest, recipe, heights, tiles, &self.in_use)))
    }

    /// Caches the results of jobs that have been [run](Jobs::run).
    pub fn keep_all(&mut self, jobs: &Jobs) {
        self.collect(jobs.list.iter().map(|wanted| &*wanted.job));
    }

    /// Caches the jobs' patches and tiles, as far as there is room.
    pub(super) fn collect<'a>(&mut self, jobs: impl Iterator<Item = &'a Job> + Clone) {
        self.cache.released();
        for job in jobs.clone() {
            job.tiles.iter().for_each(|tile| self.cache.insert(tile.digest, || Entry::Tile(Arc::clone(tile))));
        }
        // Each patch is held until all are inserted, so that they do not evict each other.
        let mut held: Vec<Held> = Vec::new();
        for (job, stock) in jobs.filter_map(|job| Some((job, job.built.get()?))) {
            let CacheStats { unpacked, meshed, .. } = &mut self.cache.stats;
            *if job.is_from_pack() { unpacked } else { meshed } += 1;
            held.push(Held::new(stock));
            self.keep(stock);
        }
    }

    fn keep(&mut self, stock: &Arc<Stock>) {
        self.cache.stats.misses += 1;
        if stock.patch.triangle_count >= self.fewest_kept {
            self.cache.insert(stock.digest, || Entry::Patch(Arc::clone(stock)));
        }
    }

    /// Frees what remains of finished jobs. Call it when no patches are pending.
    pub fn rest(&mut self) {
        if !self.jobs.all.is_empty() {
            self.jobs.prune();
            self.tiles.prune();
        }
    }
}

//! The cache of a height source's tiles, with fallbacks for tiles that the source fails to give.
//!
//! The source is never called under the lock, and all its results are checked before use.

use std::collections::VecDeque;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use glam::{DVec2, UVec2};
use lru::LruCache;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::source::{HeightSource, HeightTile, TileBounds};
use crate::error::{Error, ErrorKind, Result, panic_message};
use crate::height::{Extent, HeightMap, Heights, TILE, Wrap};
use crate::key::fresh_stamp;
use crate::limits;

const SAMPLES: usize = (HeightTile::SIDE * HeightTile::SIDE) as usize;
/// The memory of a tile's samples and its cache entry.
const TILE_BYTES: usize = 4 * SAMPLES + 192;
/// With fewer, the tiles of one patch would evict each other while it is built.
const FEWEST_TILES: usize = 64;
const MOST_BOUNDS: NonZero<usize> = NonZero::new(1 << 14).unwrap();
const MOST_ERRORS: usize = 64;
/// How long a thread waits for another thread's fetch before fetching the tile itself. A source that uses `rayon` can
/// steal a job that needs the very tile it is fetching, so waiting without a timeout could deadlock.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(super) struct Fetched {
    pub samples: Arc<Vec<f32>>,
    /// `Some` for a fallback that replaces a failed tile: a bound on its error against level 0.
    pub failure: Option<f32>,
}

pub(super) struct TileCache {
    source: Box<dyn HeightSource>,
    state: Mutex<State>,
    has_fetched: Condvar,
}

struct State {
    tiles: LruCache<HeightTile, Fetched, FxBuildHasher>,
    fetching: FxHashSet<HeightTile>,
    bounds: LruCache<HeightTile, TileBounds, FxBuildHasher>,
    errors: VecDeque<Error>,
    /// Represents the samples in keys, since they cannot all be hashed. It changes when failures are forgotten.
    stamp: u64,
    /// Whether a fetch has failed since `stamp` last changed.
    has_failed: bool,
}

impl TileCache {
    pub fn new(source: Box<dyn HeightSource>) -> Self {
        let (tiles, mut bounds) =
            (LruCache::unbounded_with_hasher(FxBuildHasher), LruCache::unbounded_with_hasher(FxBuildHasher));
        bounds.resize(MOST_BOUNDS);
        let state: State = State {
            tiles,
            fetching: FxHashSet::default(),
            bounds,
            errors: VecDeque::new(),
            stamp: fresh_stamp(),
            has_failed: false,
        };
        Self { source, state: Mutex::new(state), has_fetched: Condvar::new() }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        // Every change leaves the state consistent, so a poisoned lock is safe to use.
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set_budget(&self, bytes: usize) {
        let count: usize = (bytes / TILE_BYTES).max(FEWEST_TILES);
        self.lock().tiles.resize(NonZero::new(count).unwrap_or(NonZero::<usize>::MIN));
    }

    pub fn bytes(&self) -> usize {
        self.lock().tiles.len() * TILE_BYTES
    }

    pub fn take_errors(&self) -> Vec<Error> {
        std::mem::take(&mut self.lock().errors).into()
    }

    pub fn stamp(&self) -> u64 {
        self.lock().stamp
    }

    /// Drops the fallbacks for failed tiles.
    pub fn forget_failures(&self) {
        let mut state: MutexGuard<'_, State> = self.lock();
        let failed = state.tiles.iter().filter(|(_, fetched)| fetched.failure.is_some()).map(|(&tile, _)| tile);
        failed.collect::<Vec<HeightTile>>().iter().for_each(|tile| _ = state.tiles.pop(tile));
        if std::mem::take(&mut state.has_failed) {
            state.stamp = fresh_stamp();
        }
    }

    fn report(&self, error: Error) {
        let mut state: MutexGuard<'_, State> = self.lock();
        if state.errors.len() == MOST_ERRORS {
            state.errors.pop_front();
        }
        state.errors.push_back(error);
    }

    /// The bounds that the source states for a tile, or an error if they are unusable.
    pub fn stated(&self, tile: HeightTile) -> Result<TileBounds> {
        let bounds @ TileBounds { low, high, error } = guarded(tile, || self.source.bounds(tile))?;
        let is_usable: bool = low <= high && low.abs().max(high.abs()) <= limits::HEIGHT_SAMPLE;
        match is_usable && (error >= 0.0 || tile.level == 0) {
            true => Ok(bounds),
            false => Err(fault(tile, format!("its bounds are {low} to {high}, with an error of {error}"))),
        }
    }

    /// A tile's bounds, which are always inside its parent's.
    pub fn bounds(&self, tile: HeightTile, whole: TileBounds) -> TileBounds {
        if let Some(&bounds) = self.lock().bounds.get(&tile) {
            return bounds;
        }
        let bounds: TileBounds = tile.parent().map_or(whole, |parent| {
            let outer: TileBounds = self.bounds(parent, whole);
            let inner = self.stated(tile).and_then(|TileBounds { low, high, error }| {
                let inner: TileBounds = TileBounds { low: low.max(outer.low), high: high.min(outer.high), error };
                let cause = || format!("its bounds, {low} to {high}, are outside those of the level above");
                if inner.low <= inner.high { Ok(inner) } else { Err(fault(tile, cause())) }
            });
            inner.map_err(|error| self.report(error)).unwrap_or(outer)
        });
        let error: f32 = if tile.level == 0 { 0.0 } else { bounds.error.min(bounds.high - bounds.low) };
        self.lock().bounds.put(tile, TileBounds { error, ..bounds });
        TileBounds { error, ..bounds }
    }

    /// Whether [`fetch`](Self::fetch) would return without waiting. Marks the tile as most recently used.
    pub fn has(&self, tile: HeightTile) -> bool {
        self.lock().tiles.get(&tile).is_some()
    }

    /// Waits for a tile.
    pub fn fetch(&self, tile: HeightTile, whole: TileBounds) -> Fetched {
        let mut state: MutexGuard<'_, State> = self.lock();
        if state.fetching.contains(&tile) {
            let waited = self.has_fetched.wait_timeout_while(state, PATIENCE, |state| state.fetching.contains(&tile));
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        if let Some(fetched) = state.tiles.get(&tile) {
            return fetched.clone();
        }
        state.fetching.insert(tile);
        drop(state);

        let bounds: TileBounds = self.bounds(tile, whole);
        let fetched: Fetched = match self.checked(tile, bounds) {
            Ok(samples) => Fetched { samples: Arc::new(samples), failure: None },
            Err((error, breach)) => {
                self.report(error);
                self.stand_in(tile, bounds, breach, whole)
            }
        };
        let mut state: MutexGuard<'_, State> = self.lock();
        state.has_failed |= fetched.failure.is_some();
        state.tiles.put(tile, fetched.clone());
        state.fetching.remove(&tile);
        self.has_fetched.notify_all();
        fetched
    }

    /// The source's samples, or the error and the distance by which they exceeded their bounds.
    fn checked(&self, tile: HeightTile, TileBounds { low, high, .. }: TileBounds) -> Result<Vec<f32>, (Error, f32)> {
        // A sample that the source leaves out stays NaN.
        let mut samples: Vec<f32> = vec![f32::NAN; SAMPLES];
        let outcome = guarded(tile, || self.source.fetch(tile, &mut samples).map_err(|error| error.to_string()));
        outcome.and_then(|fetched| fetched.map_err(|cause| fault(tile, cause))).map_err(|error| (error, 0.0))?;
        let found: Extent = Extent::of(&samples);
        let breach: f32 = (low - found.low).max(found.high - high);
        if found.holes || !breach.is_finite() {
            return Err((fault(tile, "some of its heights are not finite"), 0.0));
        } else if breach > 0.0 {
            let cause: String = format!("it has {} to {}, past its bounds of {low} to {high}", found.low, found.high);
            return Err((fault(tile, cause), breach.min(limits::HEIGHT_SAMPLE)));
        }
        Ok(samples)
    }

    /// The fallback for a failed tile: the parent level, interpolated and clamped to the tile's bounds, which shells
    /// use.
    fn stand_in(&self, tile: HeightTile, bounds: TileBounds, breach: f32, whole: TileBounds) -> Fetched {
        let TileBounds { low, high, .. } = bounds;
        let Some(parent) = tile.parent() else {
            let failure: Option<f32> = Some((high - low) / 2.0 + breach);
            return Fetched { samples: Arc::new(vec![low.midpoint(high); SAMPLES]), failure };
        };
        let Fetched { samples, failure } = self.fetch(parent, whole);
        let coarse: HeightMap = HeightMap::from_floats(HeightTile::SIDE, samples.to_vec());
        let corner: DVec2 = (UVec2::from(tile.place) % 2 * TILE).as_dvec2();
        let sample = |index: u32| {
            let within: DVec2 = UVec2::new(index % HeightTile::SIDE, index / HeightTile::SIDE).as_dvec2();
            (Heights::new(&coarse, [Wrap::Clamp; 2]).between((corner + within) / 2.0) as f32).clamp(low, high)
        };
        // Clamping moves a value by no more than its error, hence the factor of 2.
        let error: f32 = (2.0 * failure.unwrap_or(self.bounds(parent, whole).error)).min(high - low);
        Fetched { samples: Arc::new((0..SAMPLES as u32).map(sample).collect()), failure: Some(error + breach) }
    }
}

fn fault(tile: HeightTile, cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Source, format!("height source: {tile}"), cause, "fix the source, and try again")
}

fn guarded<T>(tile: HeightTile, call: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call))
        .map_err(|panic| fault(tile, format!("it panicked: {}", panic_message(&*panic))))
}

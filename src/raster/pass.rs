//! The visibility pass: finds the nearest triangle at every sample, tile by tile on all threads.
//!
//! A *part* is a list of triangles with a bounding box, usually one side of a piece. Each tile draws its parts front to
//! back and skips those that are already occluded. The first tile that needs a part expands it and sets it up for all
//! tiles, and the last tile recycles its buffers. So a part that is occluded in every tile is never expanded, and each
//! thread holds only about one row of tiles' worth of triangles.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};

use fearless_simd::Level;
use glam::{IVec2, Vec3};
use rayon::prelude::*;

use super::camera::{Camera, Footprint, Rect};
use super::fill::Filler;
use super::lanes::LANES;
use super::setup::{Prepared, Setup};
use super::tile::{Stroke, TILE_SHIFT, Tile};
use super::triangles::Triangles;
use crate::simd::dispatch;

/// Replaces the triangles with those of the part with this number.
pub(super) type Expand<'a> = &'a (dyn Fn(usize, &mut Triangles) + Sync);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Counts {
    pub triangles: usize,
    pub clipped: usize,
}

/// The state of one selected part during a pass.
struct Slot {
    part: usize,
    footprint: Footprint,
    tiles_left: AtomicUsize,
    /// `None` until a tile needs the part; emptied after the last.
    prepared: RwLock<Option<Prepared>>,
}

#[derive(Default)]
struct Worker {
    tile: Tile,
    triangles: Triangles,
    setup: Setup,
    filler: Filler,
    counts: Counts,
    /// The buffers that this worker freed during the current run, which are still in its processor's caches.
    pool: Pool,
}

/// Idle buffers; those at index `i` were made for `1 << i` batches.
#[derive(Default)]
struct Pool([Vec<Prepared>; u32::BITS as usize]);

/// Memory that is kept from one pass to the next.
pub(super) struct Pass {
    level: Level,
    /// Front to back.
    slots: Vec<Slot>,
    /// For each row of tiles, the slots that reach into it.
    rows: Vec<Vec<u32>>,
    workers: Vec<Worker>,
    pool: Mutex<Pool>,
}

impl Default for Pass {
    fn default() -> Self {
        Self::at_level(Level::new())
    }
}

/// The parameters of a pass.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub camera: &'a Camera,
    pub expand: Expand<'a>,
    pub occlusion: bool,
    pub edges: bool,
    /// Called with each finished tile.
    pub finish: &'a (dyn Fn(&mut Tile) + Sync),
}

/// Ignores poisoning: no lock here guards state that a panic could leave inconsistent for the next draw.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The remaining tiles in reading order, as one contiguous range for each worker.
///
/// Neighbouring tiles share parts, texels and rows of the picture. Threads on adjacent tiles would contend for locks
/// and for cache lines.
struct Stretches(Mutex<Vec<Range<usize>>>);

impl Stretches {
    fn new(tiles: usize, workers: usize) -> Self {
        Self(Mutex::new((0..workers).map(|own| own * tiles / workers..(own + 1) * tiles / workers).collect()))
    }

    /// The next tile of a worker's own range, or else the last tile stolen from the longest range.
    fn take(&self, own: usize) -> Option<usize> {
        let mut left = lock(&self.0);
        left[own].next().or_else(|| left.iter_mut().max_by_key(|stretch| stretch.len())?.next_back())
    }
}

impl Pass {
    pub fn at_level(level: Level) -> Self {
        Self { level, slots: Vec::new(), rows: Vec::new(), workers: Vec::new(), pool: Mutex::default() }
    }

    pub fn level(&self) -> Level {
        self.level
    }

    /// Selects the parts that `camera` may see, given each part's number and bounding box.
    pub fn select(&mut self, camera: &Camera, parts: impl Iterator<Item = (usize, [Vec3; 2])>) {
        self.slots.clear();
        self.slots.extend(parts.filter_map(|(part, [low, high])| {
            let footprint: Footprint = camera.footprint(low, high)?;
            let tiles: Rect = footprint.samples.coarsen(TILE_SHIFT);
            let tiles_left: AtomicUsize = AtomicUsize::new((tiles.last - tiles.first + 1).element_product() as usize);
            Some(Slot { part, footprint, tiles_left, prepared: RwLock::new(None) })
        }));
        // The order of two parts is independent of the other parts, so culling never changes which wins a depth tie.
        self.slots
            .sort_unstable_by(|a, b| b.footprint.nearness.total_cmp(&a.footprint.nearness).then(a.part.cmp(&b.part)));
        let rows: usize = (camera.screen().last.y >> TILE_SHIFT) as usize + 1;
        self.rows.resize_with(rows.max(self.rows.len()), Vec::new);
        self.rows.iter_mut().for_each(Vec::clear);
        for (index, slot) in self.slots.iter().enumerate() {
            let tiles: Rect = slot.footprint.samples.coarsen(TILE_SHIFT);
            self.rows[tiles.first.y as usize..=tiles.last.y as usize].iter_mut().for_each(|row| row.push(index as u32));
        }
    }

    /// The selected parts.
    pub fn selected(&self) -> impl Iterator<Item = usize> + Clone {
        self.slots.iter().map(|slot| slot.part)
    }

    /// The selected parts that were occluded in every tile of the last run.
    pub fn occluded(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().filter(|slot| slot.prepared.read().is_ok_and(|it| it.is_none())).map(|slot| slot.part)
    }

    /// Draws the selected parts. Call it only once for each selection.
    pub fn run(&mut self, job: Job<'_>) -> Counts {
        let tiles: IVec2 = (job.camera.screen().last >> TILE_SHIFT) + 1;
        let count: usize = tiles.element_product() as usize;
        let threads: usize = rayon::current_num_threads().min(count);
        let mut workers: Vec<Worker> = std::mem::take(&mut self.workers);
        workers.resize_with(threads.max(workers.len()), Worker::default);
        let stretches: Stretches = Stretches::new(count, threads);
        workers[..threads].par_iter_mut().with_max_len(1).enumerate().for_each(|(own, worker)| {
            while let Some(index) = stretches.take(own) {
                self.fill_tile(job, IVec2::new(index as i32 % tiles.x, index as i32 / tiles.x), worker);
                (job.finish)(&mut worker.tile);
            }
        });
        // Return the buffers to the shared pool, or they would pile up in a worker that frees more than it takes.
        for worker in &mut workers {
            lock(&self.pool).0.iter_mut().zip(&mut worker.pool.0).for_each(|(all, own)| all.append(own));
        }
        let counts = workers.iter_mut().map(|worker| std::mem::take(&mut worker.counts));
        let total: Counts = counts.fold(Counts::default(), |a, b| Counts {
            triangles: a.triangles + b.triangles,
            clipped: a.clipped + b.clipped,
        });
        self.workers = workers;
        total
    }

    fn fill_tile(&self, job: Job<'_>, place: IVec2, worker: &mut Worker) {
        dispatch!(self.level, simd => worker.tile.start(simd, place, job.camera.screen()));
        for &index in &self.rows[place.y as usize] {
            let slot: &Slot = &self.slots[index as usize];
            let Footprint { samples, nearness } = slot.footprint;
            if !(samples.first.x >> TILE_SHIFT..=samples.last.x >> TILE_SHIFT).contains(&place.x) {
                continue;
            }
            if !(job.occlusion && dispatch!(self.level, simd => worker.tile.hides(simd, samples, nearness)))
                && let Some(prepared) = &*self.prepared(job, slot, worker)
            {
                dispatch!(self.level, simd => {
                    let surface: Option<i32> = worker.tile.admit(simd, prepared.surface, prepared.has_spans);
                    let stroke: Stroke = Stroke { surface, grid: prepared.interpolated, edges: job.edges };
                    worker.filler.fill(simd, prepared, stroke, &mut worker.tile);
                });
            }
            if slot.tiles_left.fetch_sub(1, Ordering::AcqRel) == 1
                && let Some(prepared) = &mut *slot.prepared.write().unwrap_or_else(PoisonError::into_inner)
            {
                let class: usize = prepared.batches.capacity().max(1).ilog2() as usize;
                worker.pool.0[class].push(std::mem::take(prepared));
            }
        }
    }

    fn prepared<'a>(&self, job: Job<'_>, slot: &'a Slot, worker: &mut Worker) -> RwLockReadGuard<'a, Option<Prepared>> {
        loop {
            let guard = slot.prepared.read().unwrap_or_else(PoisonError::into_inner);
            if guard.is_some() {
                return guard;
            }
            drop(guard);
            slot.prepared.write().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| {
                (job.expand)(slot.part, &mut worker.triangles);
                let (setup, triangles) = (&mut worker.setup, &worker.triangles);
                let batches: usize = triangles.indices.len().div_ceil(LANES).next_power_of_two();
                let class: usize = batches.ilog2() as usize;
                let idle: Option<Prepared> = worker.pool.0[class].pop().or_else(|| lock(&self.pool).0[class].pop());
                let mut prepared: Prepared = idle.unwrap_or_else(|| Prepared::with_capacity(batches));
                worker.counts.triangles += triangles.indices.len();
                worker.counts.clipped +=
                    dispatch!(self.level, simd => setup.prepare(simd, job.camera, triangles, &mut prepared));
                prepared
            });
        }
    }
}

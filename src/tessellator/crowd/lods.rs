//! The LODs of one channel: those that are shown, some that were shown recently, and those under construction.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::level::LodKey;
use super::lod::{Lod, Making, Progress};
use crate::error::Result;
use crate::scene::InstanceRef;
use crate::tessellator::cut::Goal;
use crate::tessellator::supply::{Jobs, Store, Urgency};

/// A streamed update works on LODs until it has processed this many facets.
const FACETS_AN_UPDATE: usize = 512;
/// The job class of a patch in view that errs by far more than its tolerance, since a whole instance waits for each of
/// a LOD's patches.
const LOD_CLASS: u8 = 7;
/// Unused LODs are kept up to the cache's budget divided by this.
const IDLE_SHARE: usize = 16;
/// A dense prototype has a patch for each facet, which no frame holds. Patches with fewer triangles than this are not
/// cached: they are quick to rebuild, and would flood the cache.
const FEWEST_KEPT: u32 = 32;

#[derive(Default)]
pub(super) struct Lods {
    /// Each with the last update in which something showed it.
    built: FxHashMap<LodKey, (Arc<Lod>, u64)>,
    /// Each with the error on screen that it would remove; `None` until this update requests it.
    making: FxHashMap<LodKey, (Making, Option<f32>)>,
    updates: u64,
    /// The memory of the LODs that are shown.
    pub bytes_in_use: usize,
}

impl Lods {
    pub fn get(&self, key: LodKey) -> Option<&Arc<Lod>> {
        self.built.get(&key).map(|(lod, _)| lod)
    }

    pub fn is_making(&self, key: LodKey) -> bool {
        self.making.contains_key(&key)
    }

    /// Requests a LOD that is not built. Unless it is already under construction, `key` must have the instance's
    /// current heights.
    pub fn want(&mut self, instance: &InstanceRef<'_>, key: LodKey, pixels: f32, goal: &Goal<'_>) {
        let (_, wanted) = self.making.entry(key).or_insert_with(|| (Making::new(instance, key, goal.effort), None));
        *wanted = Some(wanted.unwrap_or(0.0) + pixels);
    }

    /// Works on the requested LODs, and abandons the others. Returns how many are left for later updates. A plain LOD
    /// is always finished, since a frame cannot do without it.
    pub fn make(&mut self, goal: &Goal<'_>, store: &mut Store, jobs: &mut Jobs) -> Result<usize> {
        let outcome: Result<()> = self.work(goal, store, jobs);
        store.fewest_kept = 0;
        outcome.map(|()| self.making.len())
    }

    fn work(&mut self, goal: &Goal<'_>, store: &mut Store, jobs: &mut Jobs) -> Result<()> {
        let (making, mut facets) = (std::mem::take(&mut self.making).into_iter(), 0);
        let mut wanted: Vec<(LodKey, Making, f32)> = making.filter_map(|(key, it)| Some((key, it.0, it.1?))).collect();
        wanted.sort_unstable_by(|a, b| b.2.total_cmp(&a.2).then(a.0.cmp(&b.0)));
        for (key, mut making, pixels) in wanted {
            let (urgency, may_wait) =
                (Urgency { class: LOD_CLASS, pixels }, goal.streaming.is_some() && !key.is_plain());
            store.fewest_kept = if making.is_in_batches() { FEWEST_KEPT } else { 0 };
            let lod: Option<Lod> = loop {
                if may_wait && facets >= FACETS_AN_UPDATE {
                    making.press(jobs, urgency);
                    break None;
                }
                match making.step(store, jobs, urgency)? {
                    Progress::Worked(count) => facets += count,
                    Progress::Waiting if may_wait => break None,
                    Progress::Waiting => {
                        jobs.run()?;
                        store.keep_all(jobs);
                        jobs.clear();
                    }
                    Progress::Done(lod, count) => {
                        facets += count;
                        break Some(lod);
                    }
                }
            };
            match lod {
                Some(lod) => _ = self.built.insert(key, (Arc::new(lod), self.updates)),
                None => _ = self.making.insert(key, (making, None)),
            }
        }
        Ok(())
    }

    /// Ends an update. Evicts the least recently shown LODs, until the unused ones fit their share of `budget`.
    pub fn tidy(&mut self, budget: usize) {
        let mut idle: usize = 0;
        (self.updates, self.bytes_in_use) = (self.updates + 1, 0);
        for (lod, last_shown) in self.built.values_mut() {
            match Arc::strong_count(lod) {
                1 => idle += lod.memory(),
                _ => (*last_shown, self.bytes_in_use) = (self.updates, self.bytes_in_use + lod.bytes),
            }
        }
        if idle > budget / IDLE_SHARE {
            let unshown = self.built.iter().filter(|(_, (_, last_shown))| *last_shown != self.updates);
            let mut oldest_last: Vec<(u64, LodKey)> = unshown.map(|(&key, it)| (self.updates - it.1, key)).collect();
            oldest_last.sort_unstable();
            while let Some((_, key)) = oldest_last.pop().filter(|_| idle > budget / IDLE_SHARE) {
                idle -= self.built.remove(&key).map_or(0, |(lod, _)| lod.memory());
            }
        }
    }

    /// The memory of all built LODs.
    pub fn bytes(&self) -> usize {
        self.built.values().map(|(lod, _)| lod.memory()).sum()
    }
}

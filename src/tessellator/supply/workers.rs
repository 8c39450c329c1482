//! The queue of patches to build in the background.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::jobs::Job;
use crate::tessellator::patch::{Digest, Patch};

/// Starts a task on some thread.
pub(crate) type Spawn = Box<dyn Fn(Box<dyn FnOnce() + Send>) + Send + Sync>;

pub(crate) struct Workers {
    queue: Arc<Mutex<Queue>>,
    spawn: Spawn,
    most: usize,
}

#[derive(Default)]
struct Queue {
    /// For each channel, most urgent last.
    waiting: FxHashMap<u32, Vec<Job>>,
    /// Being built, or built and not yet collected.
    taken: FxHashSet<Digest>,
    built: Vec<(Digest, Arc<Patch>)>,
    built_bytes: usize,
    /// Tasks rest when this much is uncollected, so that memory stays bounded while no frames come.
    most_bytes: usize,
    tasks: usize,
}

fn lock(queue: &Mutex<Queue>) -> MutexGuard<'_, Queue> {
    // Every change to the queue leaves it whole.
    queue.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Queue {
    fn take_job(&mut self) -> Option<Job> {
        while self.built_bytes <= self.most_bytes {
            let urgency = |jobs: &Vec<Job>| jobs.last().map_or(f64::NEG_INFINITY, |job| job.urgency);
            let job: Job = self.waiting.values_mut().max_by(|a, b| urgency(a).total_cmp(&urgency(b)))?.pop()?;
            if self.taken.insert(job.digest) {
                return Some(job);
            }
        }
        None
    }
}

/// Counts as running until it is dropped, which also covers a pool that drops it unrun.
struct Task(Arc<Mutex<Queue>>);

impl Task {
    fn run(self) {
        loop {
            let Some(job) = lock(&self.0).take_job() else { return };
            let patch: Arc<Patch> = job.run();
            let mut queue: MutexGuard<'_, Queue> = lock(&self.0);
            queue.built_bytes += patch.bytes();
            queue.built.push((job.digest, patch));
        }
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        lock(&self.0).tasks -= 1;
    }
}

impl Workers {
    pub fn new(most: usize, spawn: Spawn) -> Self {
        Self { queue: Arc::default(), spawn, most: most.max(1) }
    }

    /// Workers on a pool of their own, which leaves one core to the frame. Without threads, they run inline.
    pub fn on_own_threads() -> Self {
        let count: usize = rayon::current_num_threads().saturating_sub(1).max(1);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(count)
            .thread_name(|index| format!("basrelief-stream-{index}"))
            .build();
        match pool {
            Ok(pool) => Self::new(count, Box::new(move |task| pool.spawn(task))),
            Err(_) => Self::new(1, Box::new(|task| task())),
        }
    }

    /// Replaces a channel's waiting jobs, so those that it no longer wants are dropped.
    pub fn submit(&self, channel: u32, mut jobs: Vec<Job>, most_bytes: usize) {
        jobs.sort_by_cached_key(|job| job.urgency.max(0.0).to_bits());
        let mut queue: MutexGuard<'_, Queue> = lock(&self.queue);
        let starting: usize = self.most.min(jobs.len()).saturating_sub(queue.tasks);
        let stale: Option<Vec<Job>> =
            if jobs.is_empty() { queue.waiting.remove(&channel) } else { queue.waiting.insert(channel, jobs) };
        queue.tasks += starting;
        queue.most_bytes = most_bytes;
        drop((queue, stale));
        for _ in 0..starting {
            let task: Task = Task(Arc::clone(&self.queue));
            (self.spawn)(Box::new(move || task.run()));
        }
    }

    pub fn collect(&self) -> Vec<(Digest, Arc<Patch>)> {
        let mut queue: MutexGuard<'_, Queue> = lock(&self.queue);
        let built: Vec<(Digest, Arc<Patch>)> = std::mem::take(&mut queue.built);
        for (digest, _) in &built {
            queue.taken.remove(digest);
        }
        queue.built_bytes = 0;
        built
    }
}

impl Drop for Workers {
    /// A task finishes the patch that it is on, and ends. Nothing waits for it.
    fn drop(&mut self) {
        lock(&self.queue).waiting.clear();
    }
}

//! The queue of patches to build while streaming, and the workers that build them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::jobs::{Job, Jobs, Urgency, guarded};
use super::store::Store;
use crate::clock::Instant;
use crate::error::{Error, Result};
use crate::threads::{JobSystem, Spawn};

/// The build time per frame if threads cannot be created.
const TIME_WITHOUT_THREADS: Duration = Duration::from_millis(4);

pub(crate) struct Workers {
    queue: Arc<Mutex<Queue>>,
    crew: Crew,
}

enum Crew {
    /// At most `most` run at once.
    Tasks { spawn: Spawn, most: usize },
    /// The frame's own thread. `owed` is the overrun of earlier frames.
    Caller { time: Duration, owed: Duration },
}

/// Most urgent last. The references are weak, so a job with no orders left disappears.
type Waiting = Vec<(Urgency, Weak<Job>)>;

#[derive(Default)]
struct Queue {
    /// For each channel.
    waiting: FxHashMap<u32, Waiting>,
    built: Vec<Arc<Job>>,
    built_bytes: usize,
    /// Tasks stop when this many bytes are uncollected, so that memory stays bounded while no frames are made.
    most_bytes: usize,
    tasks: usize,
    /// The first failure since the last collection. Building stops until it is collected, so a fault is reported once.
    failure: Option<Error>,
}

fn lock(queue: &Mutex<Queue>) -> MutexGuard<'_, Queue> {
    // The queue is consistent after every change, so poisoning can be ignored.
    queue.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Queue {
    /// The most urgent unbuilt job, and the list that ends with it.
    fn next(&mut self) -> Option<(Arc<Job>, &mut Waiting)> {
        let is_open = |job: &Arc<Job>| job.built.get().is_none();
        for jobs in self.waiting.values_mut() {
            while jobs.pop_if(|(_, job)| job.upgrade().filter(is_open).is_none()).is_some() {}
        }
        let urgency = |jobs: &Waiting| jobs.last().map(|last| last.0);
        let may_build: bool = self.built_bytes <= self.most_bytes && self.failure.is_none();
        let lists = self.waiting.values_mut().filter(|_| may_build);
        let jobs = lists.reduce(|a, b| if urgency(b) > urgency(a) { b } else { a })?;
        Some((jobs.last()?.1.upgrade()?, jobs))
    }

    fn take(&mut self) -> Option<Arc<Job>> {
        loop {
            let (job, jobs) = self.next()?;
            jobs.pop();
            if job.take() {
                return Some(job);
            }
        }
    }
}

fn run(queue: &Mutex<Queue>, job: &Arc<Job>) {
    let bytes: usize = job.run().bytes();
    let mut queue: MutexGuard<'_, Queue> = lock(queue);
    queue.built_bytes += bytes;
    queue.built.push(Arc::clone(job));
}

/// Runs one step of a job. If it panics, the job is released, so that a later frame can retry it.
fn attempt(queue: &Mutex<Queue>, job: &Job, step: impl FnOnce()) {
    if let Err(error) = guarded(step) {
        job.give_back();
        lock(queue).failure.get_or_insert(error);
    }
}

/// Counts as running until it is dropped, which also covers a pool that drops it without running it.
struct Task(Arc<Mutex<Queue>>);

impl Task {
    fn run(self) {
        loop {
            let Some(job) = lock(&self.0).take() else { return };
            attempt(&self.0, &job, || run(&self.0, &job));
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
        Self { queue: Arc::default(), crew: Crew::Tasks { spawn, most: most.max(1) } }
    }

    /// No threads: each frame spends `time` on building.
    pub fn within(time: Duration) -> Self {
        Self { queue: Arc::default(), crew: Crew::Caller { time, owed: Duration::ZERO } }
    }

    /// Workers on a pool of their own, which leaves one core to the frame.
    pub fn on_own_threads() -> Self {
        let count: usize = rayon::current_num_threads().saturating_sub(1).max(1);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(count)
            .thread_name(|index| format!("basrelief-stream-{index}"))
            .build();
        match pool {
            Ok(pool) => Self::new(count, Box::new(move |task| pool.spawn(task))),
            Err(_) => Self::within(TIME_WITHOUT_THREADS),
        }
    }

    /// Replaces a channel's waiting jobs.
    pub fn submit(&mut self, channel: u32, jobs: &Jobs, store: &Store) {
        let mut jobs: Waiting = jobs.list.iter().map(|wanted| (wanted.urgency, Arc::downgrade(&wanted.job))).collect();
        jobs.sort_by(|a, b| a.0.class.cmp(&b.0.class).then(a.0.pixels.total_cmp(&b.0.pixels)));
        let (count, mut queue) = (jobs.len(), lock(&self.queue));
        let stale = if jobs.is_empty() { queue.waiting.remove(&channel) } else { queue.waiting.insert(channel, jobs) };
        queue.most_bytes = store.budget() / 4;
        match &mut self.crew {
            Crew::Tasks { spawn, most } => {
                let starting: usize = count.min(*most).saturating_sub(queue.tasks);
                queue.tasks += starting;
                drop((queue, stale));
                for _ in 0..starting {
                    let task: Task = Task(Arc::clone(&self.queue));
                    spawn(Box::new(move || JobSystem::calling_thread().run(|| task.run())));
                }
            }
            Crew::Caller { time, owed } => {
                drop(queue);
                let spent: Duration =
                    if count > 0 { work(&self.queue, time.saturating_sub(*owed)) } else { Duration::ZERO };
                *owed = (*owed + spent).saturating_sub(*time);
            }
        }
    }

    /// Moves the patches built since the last call into the store. Returns the error of a job that failed meanwhile.
    pub fn collect(&self, store: &mut Store) -> Result<()> {
        let mut queue: MutexGuard<'_, Queue> = lock(&self.queue);
        let (built, failure) = (std::mem::take(&mut queue.built), queue.failure.take());
        queue.built_bytes = 0;
        drop(queue);
        store.collect(built.iter().map(|job| &**job));
        failure.map_or(Ok(()), Err)
    }
}

/// Meshes tiles and builds patches, one at a time, until `time` is over. Returns the time spent.
fn work(queue: &Mutex<Queue>, time: Duration) -> Duration {
    let start: Instant = Instant::now();
    while start.elapsed() < time {
        let Some((job, _)) = lock(queue).next() else { break };
        attempt(queue, &job, || {
            if !job.prepare() {
                run(queue, &job);
            }
        });
    }
    start.elapsed()
}

impl Drop for Workers {
    /// Each task finishes its current patch and ends. Dropping does not wait for the tasks.
    fn drop(&mut self) {
        lock(&self.queue).waiting.clear();
    }
}

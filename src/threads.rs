//! Parallel work on an engine's job system.
//!
//! All parallel code uses `rayon`, which runs work on the calling thread's pool. A thread can leave a pool only when
//! the pool ends, so each [`JobSystem::run`] builds its own pool, which starts no threads. A *seat* is one of that
//! pool's worker slots (a `ThreadBuilder`). The caller runs the first seat, and the engine's tasks run the others when
//! they start.
//!
//! The engine may never start a task, so no code may wait for every thread of a pool, as `rayon::broadcast` does.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use crate::key::fresh_stamp;

/// This many tasks plus the caller make the largest pool that `rayon` supports on every platform.
const MOST_TASKS: usize = 254;

/// Starts a task on some thread.
pub(crate) type Spawn = Box<dyn Fn(Box<dyn FnOnce() + Send>) + Send + Sync>;

// The closure that the first seat runs. It borrows from the caller, so the pool's handlers cannot own it.
scoped_tls_hkt::scoped_thread_local!(static mut LEAD: for<'a> &'a mut (dyn FnMut() + 'a));

thread_local! {
    static IS_ALONE: Cell<bool> = const { Cell::new(false) };
}

/// Calls `work` without letting other threads share it. Use it while holding a lock that the pool's other tasks may
/// need: a thread that waits for shared work runs other tasks meanwhile, and could deadlock on its own lock.
///
/// Every parallel loop in `work` must take its minimum length from [`least_share`].
pub(crate) fn alone<R>(work: impl FnOnce() -> R) -> R {
    let before: bool = IS_ALONE.replace(true);
    let outcome: std::thread::Result<R> = catch_unwind(AssertUnwindSafe(work));
    IS_ALONE.set(before);
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

/// The minimum number of items for one parallel task: `count`, or all the items inside [`alone`].
pub(crate) fn least_share(count: usize) -> usize {
    if IS_ALONE.get() { usize::MAX } else { count }
}

/// Runs all of basrelief's parallel work on an engine's threads.
///
/// Calls made inside [`run`](Self::run) start no threads, and give the same output as they do outside it.
///
/// ```
/// use basrelief::{HeightMap, JobSystem, Mesher};
///
/// # let engine_spawn = |task| drop(std::thread::spawn(task));
/// let jobs = JobSystem::new(3, move |task| engine_spawn(task));
/// let hills = HeightMap::from_fn(65, 65, |x, y| (x as f32 * 0.2).sin() * (y as f32 * 0.1).cos())?;
/// let meshed = jobs.run(|| Mesher::new().tolerance(0.01).mesh(&hills))?;
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone)]
pub struct JobSystem(Option<Arc<Engine>>);

struct Engine {
    spawn: Spawn,
    most_tasks: usize,
    /// Shared with the tasks. They must not own `spawn`, because it may own the queue that holds them.
    hall: Arc<Mutex<Hall>>,
}

/// The shared state through which the engine's tasks find free seats.
#[derive(Default)]
struct Hall {
    /// The free seats of all active runs, each with its run's stamp.
    seats: Vec<(u64, ThreadBuilder)>,
    /// The number of tasks that were passed to the engine and have not ended.
    tasks: usize,
}

fn lock(hall: &Mutex<Hall>) -> MutexGuard<'_, Hall> {
    // Every update leaves the `Hall` consistent, so poisoning can be ignored.
    hall.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A thread that is in a pool cannot join another.
fn is_in_a_pool() -> bool {
    rayon::current_thread_index().is_some()
}

impl JobSystem {
    /// Shares work between the calling thread and up to `tasks` tasks. At most 254 tasks are used.
    ///
    /// `spawn` passes a task to the engine, and must not wait for another thread to run it. The engine may run the task
    /// at once, late or never, and may drop it. Tasks never unwind.
    pub fn new(tasks: usize, spawn: impl Fn(Box<dyn FnOnce() + Send>) + Send + Sync + 'static) -> Self {
        let most_tasks: usize = tasks.min(MOST_TASKS);
        Self(Some(Arc::new(Engine { spawn: Box::new(spawn), most_tasks, hall: Arc::default() })))
    }

    /// Does all the work on the calling thread.
    pub const fn calling_thread() -> Self {
        Self(None)
    }

    /// Calls `work` on this thread. The tasks help with its parallel parts, and end when it returns.
    ///
    /// The tasks stay occupied until then, so `work` should only call basrelief and should not block. On a thread of a
    /// `rayon` pool, or inside another `run`, `work` uses the existing pool instead.
    pub fn run<R>(&self, work: impl FnOnce() -> R) -> R {
        let helpers: usize = self.0.as_ref().map_or(0, |engine| engine.most_tasks);
        let Some((pool, first, others)) = (!is_in_a_pool()).then(|| pool_without_threads(helpers)).flatten() else {
            return work();
        };
        let (mut waiting, mut outcome) = (Some((pool, others, work)), None::<std::thread::Result<R>>);
        let mut lead = || {
            // Dropping the pool at the end of this closure ends it, so that every thread returns from its seat.
            let Some((_pool, seats, work)) = waiting.take() else { return };
            outcome = Some(catch_unwind(AssertUnwindSafe(|| {
                let _offer: Option<Offer<'_>> = self.0.as_ref().map(|engine| engine.offer(seats));
                work()
            })));
        };
        LEAD.set(&mut lead, || first.run());
        outcome.expect("the first seat leads").unwrap_or_else(|panic| resume_unwind(panic))
    }
}

impl std::fmt::Debug for JobSystem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "JobSystem({} tasks)", self.0.as_ref().map_or(0, |engine| engine.most_tasks))
    }
}

/// A pool, the seat that runs [`LEAD`], and the other seats.
fn pool_without_threads(helpers: usize) -> Option<(ThreadPool, ThreadBuilder, Vec<ThreadBuilder>)> {
    let mut seats: Vec<ThreadBuilder> = Vec::with_capacity(helpers + 1);
    let builder = ThreadPoolBuilder::new().num_threads(helpers + 1).start_handler(|seat| {
        if seat == 0 {
            LEAD.with(|lead| lead());
        }
    });
    let keep = |seat: ThreadBuilder| -> std::io::Result<()> {
        seats.push(seat);
        Ok(())
    };
    let pool: ThreadPool = builder.spawn_handler(keep).build().ok()?;
    Some((pool, seats.swap_remove(0), seats))
}

impl Engine {
    /// Makes `seats` available to the tasks. Tasks still queued from earlier runs are reused, so a busy engine's queue
    /// does not grow.
    fn offer(&self, seats: Vec<ThreadBuilder>) -> Offer<'_> {
        let offer: Offer<'_> = Offer { hall: &self.hall, stamp: fresh_stamp() };
        let mut hall: MutexGuard<'_, Hall> = lock(&self.hall);
        hall.seats.extend(seats.into_iter().map(|seat| (offer.stamp, seat)));
        let lacking: usize = self.most_tasks - std::mem::replace(&mut hall.tasks, self.most_tasks);
        drop(hall);
        let helpers: Vec<Helper> = (0..lacking).map(|_| Helper(Some(Arc::clone(&self.hall)))).collect();
        helpers.into_iter().for_each(|helper| (self.spawn)(Box::new(move || helper.help())));
        offer
    }
}

/// A guard that withdraws one run's free seats when it is dropped.
struct Offer<'a> {
    hall: &'a Mutex<Hall>,
    stamp: u64,
}

impl Drop for Offer<'_> {
    fn drop(&mut self) {
        lock(self.hall).seats.retain(|(stamp, _)| *stamp != self.stamp);
    }
}

/// One task of the engine. It is counted in `Hall::tasks` while it holds the `Hall`.
struct Helper(Option<Arc<Mutex<Hall>>>);

impl Helper {
    fn help(mut self) {
        // An engine may run a task inside `spawn`, on the thread that is already in the first seat.
        while !is_in_a_pool()
            && let Some(seat) = self.take_seat_or_leave()
        {
            seat.run();
        }
    }

    /// Takes a free seat, or else stops counting as a task. One lock covers both, so that a new run never relies on a
    /// task that is about to end.
    fn take_seat_or_leave(&mut self) -> Option<ThreadBuilder> {
        let shared: Arc<Mutex<Hall>> = self.0.take()?;
        let mut hall: MutexGuard<'_, Hall> = lock(&shared);
        let seat: Option<ThreadBuilder> = hall.seats.pop().map(|(_, seat)| seat);
        match seat {
            Some(_) => self.0 = Some(Arc::clone(&shared)),
            None => hall.tasks -= 1,
        }
        seat
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.0.iter().for_each(|hall| lock(hall).tasks -= 1);
    }
}

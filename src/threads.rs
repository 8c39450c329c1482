//! Parallel work on an engine's job system.
//!
//! All parallel code uses `rayon`, which works on the pool that the calling thread belongs to. A pool's threads can
//! leave it only when it ends. So each [`JobSystem::run`] has a pool of its own, which starts no threads: the caller
//! takes its first seat, and the engine's tasks take the others as they come. A seat may stay empty, so nothing may
//! wait for every thread of a pool, as `rayon::broadcast` does.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use crate::key::fresh_stamp;

/// With the caller, this is the largest pool that `rayon` has on every platform.
const MOST_TASKS: usize = 254;

/// Starts a task on some thread.
pub(crate) type Spawn = Box<dyn Fn(Box<dyn FnOnce() + Send>) + Send + Sync>;

// What the first seat does. It borrows from the caller, so a pool's handlers cannot own it.
scoped_tls_hkt::scoped_thread_local!(static mut LEAD: for<'a> &'a mut (dyn FnMut() + 'a));

thread_local! {
    static IS_ALONE: Cell<bool> = const { Cell::new(false) };
}

/// Calls `work` under a lock that a pool's other tasks may want. A thread that waits for shared work runs other tasks
/// meanwhile, and would then wait for itself. So every parallel loop in `work` must ask for its [`least_share`].
pub(crate) fn alone<R>(work: impl FnOnce() -> R) -> R {
    let before: bool = IS_ALONE.replace(true);
    let outcome: std::thread::Result<R> = catch_unwind(AssertUnwindSafe(work));
    IS_ALONE.set(before);
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

/// The fewest items to give another thread: `count`, or all of them while this one is [`alone`].
pub(crate) fn least_share(count: usize) -> usize {
    if IS_ALONE.get() { usize::MAX } else { count }
}

/// An engine's threads, for all of basrelief's parallel work.
///
/// Whatever is called inside [`run`](Self::run) starts no thread, and gives the same output as it does outside.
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
    /// Shared with the tasks. They do not hold `spawn`, which may own the queue that they wait in.
    hall: Arc<Mutex<Hall>>,
}

#[derive(Default)]
struct Hall {
    /// The free seats of the runs that are going on, each with its run's stamp.
    seats: Vec<(u64, ThreadBuilder)>,
    /// Tasks that the engine has been given and has not ended.
    tasks: usize,
}

fn lock(hall: &Mutex<Hall>) -> MutexGuard<'_, Hall> {
    // Every change leaves it whole.
    hall.lock().unwrap_or_else(PoisonError::into_inner)
}

/// No thread can belong to two pools.
fn is_in_a_pool() -> bool {
    rayon::current_thread_index().is_some()
}

impl JobSystem {
    /// Shares work between the calling thread and up to `tasks` tasks. No more than 254 are used.
    ///
    /// `spawn` hands a task to the engine, and must not wait for another thread to run it. The engine may run it at
    /// once, late or never, and may drop it. No task unwinds.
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
    /// They are held until then, so give it calls to basrelief and nothing that waits. On a thread of a `rayon` pool,
    /// and inside another `run`, the work stays with the threads that it has.
    pub fn run<R>(&self, work: impl FnOnce() -> R) -> R {
        let helpers: usize = self.0.as_ref().map_or(0, |engine| engine.most_tasks);
        let Some((pool, first, others)) = (!is_in_a_pool()).then(|| pool_without_threads(helpers)).flatten() else {
            return work();
        };
        let (mut waiting, mut outcome) = (Some((pool, others, work)), None::<std::thread::Result<R>>);
        let mut lead = || {
            // The pool ends as it is dropped here, which lets every thread leave its seat.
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
    /// Tasks that are left from earlier runs serve this one, so a busy engine's queue does not grow.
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

/// The seats of one run are free until this is dropped.
struct Offer<'a> {
    hall: &'a Mutex<Hall>,
    stamp: u64,
}

impl Drop for Offer<'_> {
    fn drop(&mut self) {
        lock(self.hall).seats.retain(|(stamp, _)| *stamp != self.stamp);
    }
}

/// Counts as a task while it has the hall.
struct Helper(Option<Arc<Mutex<Hall>>>);

impl Helper {
    fn help(mut self) {
        // An engine may run a task inside `spawn`, on the thread that has the first seat.
        while !is_in_a_pool()
            && let Some(seat) = self.take_seat_or_leave()
        {
            seat.run();
        }
    }

    /// Both happen under one lock, so that no run counts on a task that is leaving.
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

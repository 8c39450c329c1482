//! All parallel work on an engine's job system, or on the calling thread.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::thread;

use basrelief::raster::{Picture, Renderer};
use basrelief::*;
use fastrand::Rng;
use rayon::prelude::*;

use super::world::*;
use crate::counting::held_by_this_thread;

type Task = Box<dyn FnOnce() + Send>;

/// An engine with one worker, which ends when its job system is dropped.
fn engine(tasks: usize) -> (JobSystem, mpsc::Sender<Task>, thread::JoinHandle<()>) {
    let (sender, receiver) = mpsc::channel::<Task>();
    let (own, worker) = (sender.clone(), thread::spawn(move || receiver.into_iter().for_each(|task| task())));
    (JobSystem::new(tasks, move |task| sender.send(task).unwrap()), own, worker)
}

/// Builds one of everything: a pyramid, a model, a pack, a waiting frame, its expansion, its picture, a bake and a
/// meshed map.
fn everything() -> (Vec<Mesh>, Vec<u8>, Vec<u8>) {
    let (map, mut scene) = (rough_map(&mut Rng::with_seed(0), 300, 90), Scene::new());
    let relief = Material::new(map.clone());
    let pack = Packer::new().effort(Effort::Fast).finest(0.2).pack([&relief]).unwrap();
    let material = scene.add_material(relief).unwrap();
    let corner = |tile: u32| [f64::from(tile % 20), f64::from(tile % 3) * 0.1, -f64::from(tile / 20)];
    let tiles = (0..400).map(|tile| Polygon::quad(corner(tile), [1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [1.0; 2]));
    scene.add_model(Model::new(tiles.map(|tile| (tile, material))).unwrap()).unwrap();

    let (mut tessellator, mut picture) = (quick(), Picture::new(SIZE[0], SIZE[1]).unwrap());
    tessellator.add_pack(&pack);
    let frame = tessellator.frame(&scene, &View::look_at([10.0, 2.0, 1.0], [10.0, 0.0, -6.0], SIZE)).unwrap();
    Renderer::new().draw(&frame, &mut picture).unwrap();
    let mut meshes = vec![whole(&frame), Mesher::new().effort(Effort::Fast).tolerance(0.1).mesh(&map).unwrap().mesh];
    let baked = Baker::new().effort(Effort::Fast).tolerance(0.022).bake(&scene).unwrap();
    meshes.extend(baked.into_meshes().map(|(_, mesh)| mesh));
    (meshes, picture.into_bytes(), pack.as_bytes().to_vec())
}

/// Other tests start threads, so this one runs again in a process of its own.
#[test]
fn no_thread_is_started_and_the_output_is_the_same() {
    const ALONE: &str = "BASRELIEF_TEST_ALONE";
    if std::env::var_os(ALONE).is_none() {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        let output = again.args(["--exact", thread::current().name().unwrap()]).env(ALONE, "1").output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        return assert!(output.status.success() && said.contains("1 passed"), "{said}");
    }
    let threads = || std::fs::read_dir("/proc/self/task").map_or(0, Iterator::count);
    let (jobs, ..) = engine(1);
    let before = threads();
    let [alone, shared] = [JobSystem::calling_thread(), jobs.clone()].map(|jobs| jobs.run(everything));
    assert_eq!(threads(), before);
    // This fails if anything has used the global pool.
    rayon::ThreadPoolBuilder::new().num_threads(3).build_global().unwrap();
    assert!(alone == shared && alone == everything());
}

#[test]
fn tasks_share_the_work_and_then_end() {
    let (jobs, queue, worker) = engine(1);
    for _ in 0..50 {
        let barrier = Barrier::new(2);
        let meet = || (barrier.wait(), thread::current().id()).1;
        assert_eq!(jobs.run(|| rayon::join(meet, meet)), (thread::current().id(), worker.thread().id()));
        assert_eq!(rayon::current_thread_index(), None);
    }
    let (sender, receiver) = mpsc::channel();
    queue.send(Box::new(move || sender.send(rayon::current_thread_index()).unwrap())).unwrap();
    assert_eq!(receiver.recv().unwrap(), None);
    drop((jobs, queue));
    worker.join().unwrap();
}

/// Runs parallel work, and returns the threads that did it.
fn workers(jobs: &JobSystem) -> HashSet<thread::ThreadId> {
    jobs.run(|| (0..1000).into_par_iter().map(|_| thread::current().id()).collect())
}

#[test]
fn an_engine_may_run_its_tasks_at_once_late_or_never() {
    let (held, pool) = (Arc::new(Mutex::new(Vec::<Task>::new())), rayon::ThreadPoolBuilder::new().build().unwrap());
    let queue = Arc::clone(&held);
    let late = JobSystem::new(3, move |task| queue.lock().unwrap().push(task));
    let others = [
        JobSystem::new(3, |task| task()),
        JobSystem::new(usize::MAX, drop),
        JobSystem::new(0, |_| unreachable!()),
        JobSystem::new(2, move |task| pool.spawn(task)),
    ];
    for jobs in others.iter().chain([&late; 5]) {
        assert_eq!(workers(jobs), [thread::current().id()].into());
    }
    assert_eq!(held.lock().unwrap().drain(..).map(|task| task()).count(), 3);
    workers(&late);
    assert_eq!(held.lock().unwrap().len(), 3);
}

#[test]
fn runs_may_nest_overlap_and_start_on_the_engines_own_worker() {
    let (jobs, queue, _) = engine(2);
    let sum = |jobs: &JobSystem| jobs.run(|| (0..100).into_par_iter().map(|it| jobs.run(|| it)).sum::<u32>());
    let ((sender, receiver), own) = (mpsc::channel(), jobs.clone());
    queue.send(Box::new(move || sender.send(sum(&own)).unwrap())).unwrap();
    thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(|| assert!((0..100).all(|_| sum(&jobs) == 4950)))));
    assert_eq!(receiver.recv().unwrap(), 4950);
}

#[test]
fn runs_leave_no_memory_behind() {
    for jobs in [JobSystem::calling_thread(), JobSystem::new(7, std::mem::forget), JobSystem::new(7, drop)] {
        (0..100).for_each(|_| _ = workers(&jobs));
        let before = held_by_this_thread();
        (0..2000).for_each(|_| _ = workers(&jobs));
        // The queues of `rayon` free some of their memory late, on any thread.
        assert!(held_by_this_thread() - before < 50_000, "{jobs:?}: {}", held_by_this_thread() - before);
    }
}

#[test]
fn a_panic_reaches_the_caller_and_not_the_engine() {
    let (jobs, queue, worker) = engine(1);
    let barrier = Barrier::new(2);
    let fail = || {
        barrier.wait();
        panic!("on the engine's thread")
    };
    let run = std::panic::AssertUnwindSafe(|| jobs.run(|| rayon::join(|| barrier.wait(), fail)));
    assert!(std::panic::catch_unwind(run).is_err() && rayon::current_thread_index().is_none());
    assert!(!workers(&jobs).is_empty());
    drop((jobs, queue));
    worker.join().unwrap();

    let calls = Arc::new(AtomicUsize::new(0));
    let count = Arc::clone(&calls);
    let faulty = JobSystem::new(2, move |_| assert!(count.fetch_add(1, Ordering::Relaxed) > 0, "in spawn"));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| workers(&faulty))).is_err());
    assert_eq!((workers(&faulty).len(), calls.load(Ordering::Relaxed)), (1, 3));
}

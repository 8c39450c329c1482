//! What it costs to work on an engine's job system.

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};

use basrelief::{JobSystem, Tessellator};

use crate::level::level;
use crate::scenes::Shot;
use crate::timing::{milliseconds, quantile};

type Task = Box<dyn FnOnce() + Send>;

/// Threads that take tasks from one queue, until the job system is dropped.
fn engine(threads: usize) -> JobSystem {
    let (sender, receiver) = mpsc::channel::<Task>();
    let queue: Arc<Mutex<Receiver<Task>>> = Arc::new(Mutex::new(receiver));
    for queue in vec![queue; threads] {
        std::thread::spawn(move || std::iter::from_fn(|| queue.lock().unwrap().recv().ok()).for_each(|task| task()));
    }
    JobSystem::new(threads, move |task| sender.send(task).unwrap())
}

fn first_view(shot: &Shot) {
    Tessellator::new().warm(&shot.scene, &shot.view(0)).unwrap();
}

pub fn all() {
    let (shot, others) = (level(true), rayon::current_num_threads() - 1);
    let own: f64 = quantile((0..5).map(|_| milliseconds(|| first_view(&shot))), 0.5);
    println!("threads/own: first view {own:.0} ms");
    for (name, jobs) in [("engine", engine(others)), ("calling thread", JobSystem::calling_thread())] {
        let empty: f64 = quantile((0..1000).map(|_| milliseconds(|| jobs.run(|| ()))), 0.5) * 1e3;
        let view: f64 = quantile((0..5).map(|_| milliseconds(|| jobs.run(|| first_view(&shot)))), 0.5);
        println!("threads/{name}: first view {view:.0} ms; a run of nothing {empty:.1} µs");
    }
}

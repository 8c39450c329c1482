//! Work on the caller's threads.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Mutex;
use std::thread::JoinHandle;

use basrelief::Mesh;
use basrelief_c::*;

use crate::calls::{Wall, defaults, made, ok, refused, view};
use crate::reference::{camera, expanded, wall};

pub type Queue = Mutex<Vec<Box<BasreliefTask>>>;
type Threads = Mutex<Vec<JoinHandle<BasreliefStatus>>>;

pub fn context<T>(value: &T) -> *mut c_void {
    std::ptr::from_ref(value).cast_mut().cast()
}

pub unsafe extern "C" fn enqueue(context: *mut c_void, task: *mut BasreliefTask) {
    unsafe { (*context.cast::<Queue>()).lock().unwrap().push(Box::from_raw(task)) }
}

unsafe extern "C" fn start(context: *mut c_void, task: *mut BasreliefTask) {
    let (threads, task) = unsafe { (&*context.cast::<Threads>(), Box::from_raw(task)) };
    threads.lock().unwrap().push(std::thread::spawn(|| basrelief_task_run(Some(task))));
}

unsafe extern "C" fn expand_a_wall(context: *mut c_void) {
    unsafe { *context.cast::<Mesh>() = Wall::new().expanded(&view()) }
}

#[test]
fn work_is_the_same_whether_tasks_run_wait_or_are_not_asked_for() {
    let (threads, queue, wanted): (Threads, Queue, Mesh) =
        (Threads::default(), Queue::default(), expanded(&wall(), &camera()));
    let systems: [(usize, BasreliefSpawn, *mut c_void); 3] =
        [(3, Some(start), context(&threads)), (2, Some(enqueue), context(&queue)), (0, None, null_mut())];
    for (tasks, spawn, context) in systems {
        let (jobs, mut mesh) =
            (made(|out| unsafe { basrelief_job_system_new(tasks, spawn, context, out) }), Mesh::new());
        ok(unsafe { basrelief_job_system_run(Some(&jobs), Some(expand_a_wall), (&raw mut mesh).cast()) });
        refused(unsafe { basrelief_job_system_run(Some(&jobs), None, null_mut()) }, BASRELIEF_ERROR_ARGUMENT, "work");
        basrelief_job_system_free(Some(jobs));
        assert!(mesh == wanted);
    }
    let ends: Vec<BasreliefStatus> = threads.into_inner().unwrap().into_iter().map(|it| it.join().unwrap()).collect();
    assert_eq!(ends, [BASRELIEF_OK; 3]);
    let Ok([late, never]) = <[_; 2]>::try_from(queue.into_inner().unwrap()) else { panic!("two tasks are spawned") };
    ok(basrelief_task_run(Some(late)));
    basrelief_task_free(Some(never));

    let status = unsafe { basrelief_job_system_new(1, None, null_mut(), Some(&mut null_mut())) };
    refused(status, BASRELIEF_ERROR_ARGUMENT, "spawn");
    refused(basrelief_task_run(None), BASRELIEF_ERROR_ARGUMENT, "task");
}

#[test]
fn a_stream_advances_only_by_its_tasks_which_may_outlive_it() {
    let (mut own, queue): (Wall, Queue) = (Wall::new(), Queue::default());
    let settings = BasreliefTessellatorSettings {
        spawn: Some(enqueue),
        spawn_context: context(&queue),
        streaming_tasks: 2,
        ..defaults(basrelief_tessellator_settings_init)
    };
    let both = BasreliefTessellatorSettings { streaming_microseconds: 1, ..settings };
    refused(unsafe { basrelief_tessellator_new(&both, Some(&mut null_mut())) }, BASRELIEF_ERROR_SETTING, "spawn");
    own.tessellator = made(|out| unsafe { basrelief_tessellator_new(&settings, out) });
    assert!((0..3).all(|_| own.frame(&view()).1.pending_patches > 0));
    assert_eq!(queue.lock().unwrap().len(), 2);

    let run_all = || queue.lock().unwrap().drain(..).map(|task| ok(basrelief_task_run(Some(task)))).count();
    let settled = (0..100).map(|_| (run_all(), own.frame(&view()).1)).find(|(_, info)| info.pending_patches == 0);
    assert!(settled.unwrap().1.error <= 1.0);
    own.frame(&BasreliefView { pixel_error: 0.1, ..view() });
    drop(own);
    assert!(run_all() > 0);
}

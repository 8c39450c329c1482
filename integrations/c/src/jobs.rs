//! Work on the caller's threads.

use std::ffi::c_void;

use basrelief::JobSystem;

use crate::guard::{create, free, guard};
use crate::pointers::required;
use crate::status::BasreliefStatus;

type Job = Box<dyn FnOnce() + Send>;

/// Work for one of your threads. Pass it exactly once to `basrelief_task_run` or `basrelief_task_free`. It may outlive
/// the tessellator or job system that spawned it.
pub struct BasreliefTask(Job);

/// Hands a task to your job system. It may queue the task or run it in place, and must not wait for another thread to
/// run it. It is called on the thread that called the library.
pub type BasreliefSpawn = Option<unsafe extern "C" fn(context: *mut c_void, task: *mut BasreliefTask)>;

/// A function of yours that calls the library, for `basrelief_job_system_run`.
pub type BasreliefWork = Option<unsafe extern "C" fn(context: *mut c_void)>;

/// Runs the library's parallel work on your threads. The output does not depend on the job system.
pub struct BasreliefJobSystem(JobSystem);

/// The caller's pointer, which is passed back to a callback.
#[derive(Clone, Copy)]
pub(crate) struct Context(*mut c_void);

// SAFETY: only the callback reads through it, and the header says which threads call each one.
unsafe impl Send for Context {}
// SAFETY: likewise.
unsafe impl Sync for Context {}

impl Context {
    pub fn new(pointer: *mut c_void) -> Self {
        Self(pointer)
    }

    /// Through this method a closure captures the whole `Context`, which is `Send`, and not only the raw pointer.
    pub fn get(self) -> *mut c_void {
        self.0
    }
}

/// `spawn` must be callable with `context` for as long as the result is kept.
pub(crate) unsafe fn spawner(spawn: BasreliefSpawn, context: *mut c_void) -> Option<impl Fn(Job) + Send + Sync> {
    let (spawn, context) = (spawn?, Context::new(context));
    // SAFETY: the caller meets the same requirements.
    Some(move |job: Job| unsafe { spawn(context.get(), Box::into_raw(Box::new(BasreliefTask(job)))) })
}

/// Runs a task on this thread, and frees it.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_task_run(task: Option<Box<BasreliefTask>>) -> BasreliefStatus {
    guard(|| required("task", task).map(|task| task.0()))
}

/// Frees a task without running it, for example when your job system shuts down.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_task_free(task: Option<Box<BasreliefTask>>) {
    free(task);
}

/// Makes a job system that shares work between the calling thread and up to `tasks` tasks. With 0 tasks, the calling
/// thread does all the work, and `spawn` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_job_system_new(
    tasks: usize,
    spawn: BasreliefSpawn,
    context: *mut c_void,
    out: Option<&mut *mut BasreliefJobSystem>,
) -> BasreliefStatus {
    create(out, || {
        if tasks == 0 {
            return Ok(BasreliefJobSystem(JobSystem::calling_thread()));
        }
        // SAFETY: by the contract.
        Ok(BasreliefJobSystem(JobSystem::new(tasks, required("spawn", unsafe { spawner(spawn, context) })?)))
    })
}

/// Calls `work` on this thread. Library functions called from it run on this thread and the job system's tasks only.
/// Background streaming still follows the tessellator's settings.
///
/// A task that has started occupies its thread until `work` returns, so `work` must not wait for your job system.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_job_system_run(
    jobs: Option<&BasreliefJobSystem>,
    work: BasreliefWork,
    context: *mut c_void,
) -> BasreliefStatus {
    guard(|| {
        let (jobs, work) = (required("jobs", jobs)?, required("work", work)?);
        // SAFETY: by the contract.
        jobs.0.run(|| unsafe { work(context) });
        Ok(())
    })
}

/// Frees a job system.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_job_system_free(jobs: Option<Box<BasreliefJobSystem>>) {
    free(jobs);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::BASRELIEF_ERROR_INTERNAL;

    #[test]
    fn a_panic_in_a_task_is_a_status_on_its_thread() {
        let task: Box<BasreliefTask> = Box::new(BasreliefTask(Box::new(|| panic!("half way"))));
        assert_eq!(std::thread::spawn(|| basrelief_task_run(Some(task))).join().unwrap(), BASRELIEF_ERROR_INTERNAL);
    }
}

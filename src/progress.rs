//! Progress reporting for long jobs.

use std::sync::Mutex;

/// A callback for the fraction of a job that is done, from 0 to 1. It may be called on any thread and in any order.
pub(crate) type Progress<'a> = &'a (dyn Fn(f32) + Sync);

/// Runs a job, and forwards its progress to `listener`: one call at a time, and only increasing values. The last value
/// is 1 if the job succeeds.
pub(crate) fn reporting<T, E>(
    listener: impl FnMut(f32) + Send,
    job: impl FnOnce(Progress<'_>) -> Result<T, E>,
) -> Result<T, E> {
    let reported = Mutex::new((0.0, listener));
    let progress = |share: f32| {
        if let Ok((highest, listener)) = reported.lock().as_deref_mut()
            && share > *highest
        {
            *highest = share;
            listener(share);
        }
    };
    job(&progress).inspect(|_| progress(1.0))
}

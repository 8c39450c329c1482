//! How much of a long job is done.

use std::sync::Mutex;

/// Takes a share from 0 to 1, on any thread and in any order.
pub(crate) type Progress<'a> = &'a (dyn Fn(f32) + Sync);

/// Runs a job, and passes on its shares one at a time and only as they rise. The last is 1 if it succeeds.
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

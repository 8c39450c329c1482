//! Measures time and peak heap usage, for stateful work that does not suit `criterion`.

use std::time::Instant;

use crate::HEAP;

pub const MIB: f64 = (1 << 20) as f64;

pub fn milliseconds<T>(run: impl FnOnce() -> T) -> f64 {
    let start: Instant = Instant::now();
    std::hint::black_box(run());
    start.elapsed().as_secs_f64() * 1e3
}

pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).ceil() as usize]
}

/// The result of `run`, and its peak heap usage above the starting level, in MiB.
pub fn peak<T>(run: impl FnOnce() -> T) -> (T, f64) {
    let before: usize = HEAP.current_usage();
    HEAP.reset_peak_usage();
    (run(), (HEAP.peak_usage() - before) as f64 / MIB)
}

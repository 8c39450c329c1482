//! Vector scans of the samples under triangles.
//!
//! Every scan uses 8 lanes on every processor, and never fuses a multiply with an add, so its result is the same
//! everywhere.

mod bands;
mod batch;
mod fit;
mod lanes;
mod strips;
#[cfg(test)]
mod tests;
mod worst;

pub(super) use bands::Bands;
pub(super) use batch::{Batch, lane_numbers};
pub(super) use fit::{Cutoff, Fit, Fits, Gauge};
pub(super) use lanes::{Join, added};
pub(super) use worst::{Found, Search, Worst, worst, worst_exactly};

/// A scan reads this many samples of a row at once, so it can read up to `LANES - 1` values past the last sample.
pub(super) const LANES: usize = 8;

/// Working memory for scans.
#[derive(Default)]
pub(super) struct Scanner {
    plan: Vec<strips::Strips>,
}

//! Estimates of a job's size, made before it runs.

use crate::error::{Error, ErrorKind, Result};

/// The peak memory per triangle of making a mesh and writing it to a file. `docs/benchmarks.md` has the method.
const BYTES_PER_TRIANGLE: u64 = 170;

/// The expected size of a bake or a mesh. It is extrapolated from a sample of the work, so it is not a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Estimate {
    triangles: usize,
}

impl Estimate {
    /// A job of fewer triangles than this fits in the memory of any machine, so it need not be estimated.
    pub(crate) const SMALL_JOB: usize = 2_000_000;
    /// How many patches or tiles are meshed for an estimate.
    pub(crate) const SAMPLES: usize = 32;

    pub(crate) fn of(triangles: usize) -> Self {
        Self { triangles }
    }

    /// Triangles in the result.
    pub fn triangle_count(&self) -> usize {
        self.triangles
    }

    /// The peak memory of making the result and writing it to a file, not counting the input.
    pub fn bytes(&self) -> u64 {
        (self.triangles as u64).saturating_mul(BYTES_PER_TRIANGLE)
    }

    /// The largest triangle count that is expected to fit in this much memory.
    pub fn triangles_within(bytes: u64) -> usize {
        (bytes / BYTES_PER_TRIANGLE).try_into().unwrap_or(usize::MAX)
    }

    /// Rejects a job that would otherwise run out of memory and abort the process.
    pub(crate) fn check_memory(&self, subject: &str) -> Result<()> {
        if self.triangles < Self::SMALL_JOB || can_allocate(self.bytes()) {
            return Ok(());
        }
        let (triangles, mebibytes) = (self.triangles, self.bytes() >> 20);
        let cause: String =
            format!("about {triangles} triangles need {mebibytes} MiB of memory, which is not available");
        Err(Error::new(ErrorKind::LimitExceeded, subject, cause, "raise the tolerance, or cap the triangles"))
    }
}

/// Whether a single allocation of this size succeeds. None of the memory is touched.
pub(crate) fn can_allocate(bytes: u64) -> bool {
    let mut trial: Vec<u8> = Vec::new();
    let is_granted: bool = trial.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX)).is_ok();
    std::hint::black_box(trial);
    is_granted
}

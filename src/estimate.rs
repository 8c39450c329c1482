//! The size of a job, before it is run.

use crate::error::{Error, ErrorKind, Result};

/// The peak memory of making a mesh and writing it to a file, for each triangle. `docs/benchmarks.md` has the method.
const BYTES_PER_TRIANGLE: u64 = 170;

/// What a bake or a mesh is expected to come to. It is extrapolated from a sample of the work, so it is no bound.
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

    /// The peak memory of making the result and writing it to a file, beside that of the input.
    pub fn bytes(&self) -> u64 {
        (self.triangles as u64).saturating_mul(BYTES_PER_TRIANGLE)
    }

    /// The cap on triangles that is expected to fit in this much memory.
    pub fn triangles_within(bytes: u64) -> usize {
        (bytes / BYTES_PER_TRIANGLE).try_into().unwrap_or(usize::MAX)
    }

    /// Refuses a job that would otherwise abort the process when its memory runs out.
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

/// Whether the allocator grants this much at once. None of the memory is touched.
pub(crate) fn can_allocate(bytes: u64) -> bool {
    let mut trial: Vec<u8> = Vec::new();
    let is_granted: bool = trial.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX)).is_ok();
    std::hint::black_box(trial);
    is_granted
}

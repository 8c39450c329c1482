//! Where patches come from: the cache, jobs that are waited for or run in the background, and stand-ins meanwhile.

mod cache;
mod find;
mod governor;
mod jobs;
mod workers;

pub use cache::CacheStats;
pub(super) use cache::{Cache, cost};
pub(super) use find::{History, Supplied, Supply, Wish};
pub(super) use governor::{Governor, Pressure};
pub(super) use jobs::{Job, Jobs, check_triangles};
pub(super) use workers::Workers;

//! The supply of patches: the cache, and the jobs that build patches, either blocking or in the background.

mod cache;
mod forecast;
mod governor;
mod jobs;
mod stock;
mod store;
mod workers;

pub use cache::CacheStats;
pub(crate) use forecast::Forecast;
pub(super) use governor::{Governor, Pressure};
pub(crate) use jobs::check_triangles;
pub(super) use jobs::{Jobs, Urgency};
pub(crate) use stock::Held;
pub(super) use store::{Order, Store};
pub(super) use workers::Workers;

//! Rays, sweeps and collision meshes on the relief.

mod answers;
mod collision;
mod filter;
mod param;

pub use answers::{ReliefContact, ReliefHit};
pub use filter::ReliefFilter;
pub use param::ReliefQuery;

//! Views from an engine's matrices, with two eyes, and all around.

mod around;
mod jitter;
mod matrices;
mod refusals;
pub mod rig;
mod stereo;

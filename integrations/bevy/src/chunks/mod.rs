//! Makes each frame, and applies its deltas to the child entities that draw it.

mod fragment;
mod frame;
mod grouping;
mod handover;
mod shared;
mod store;
mod vertices;

pub(crate) use frame::update_chunks;
pub(crate) use store::NewChunks;

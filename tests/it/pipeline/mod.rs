//! Scenes through the tessellator and the baker.

mod bake;
mod cache;
pub mod cameras;
mod cases;
mod culling;
mod deltas;
mod edits;
mod engine;
mod guarantees;
mod junctions;
pub mod level;
mod memory;
mod models;
pub mod occlusion;
mod prefilter;
pub mod printable;
mod refusals;
mod rooms;
pub mod scaling;
mod shadows;
mod soak;
mod streaming;
mod trims;
mod views;
mod visibility;
mod walking;
pub mod world;

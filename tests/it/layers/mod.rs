//! Layers and height sources, tested against the same sums computed here.

mod edits;
mod frames;
pub mod ground;
mod polygons;
mod queries;
mod refusals;
mod shading;
mod source_faults;
pub mod sources;

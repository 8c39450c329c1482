//! Layers and height sources, against the same sums worked out here.

mod edits;
mod frames;
pub mod ground;
mod polygons;
mod queries;
mod refusals;
mod shading;
mod source_faults;
pub mod sources;

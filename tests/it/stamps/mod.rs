//! Stamps, in frames, bakes, queries and pictures.

mod bounds;
mod edits;
mod ground;
mod instances;
mod looks;
pub mod oracle;
mod refusals;
pub mod solids;
mod streaming;

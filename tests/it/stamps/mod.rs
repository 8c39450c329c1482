//! Stamps, in frames, bakes, queries and pictures.

mod bounds;
mod edits;
mod instances;
mod looks;
mod oracle;
mod refusals;
mod solids;
mod streaming;

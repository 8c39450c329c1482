//! Removes vertices from a mesh, and adjusts the remaining ones to meet the bound again.
//!
//! Small edits (moving a vertex, flipping an edge) each lower an energy, a sum of high powers of the errors. A removal
//! may break the bound at first. Edits are then applied to its worst triangle until the bound holds again. If that
//! fails, the removal and its edits are rolled back.

mod collapse;
mod editor;
mod edits;
mod journal;
mod measure;
mod reach;
mod relax;
mod search;
mod star;
mod transaction;

pub(super) use editor::Editor;

//! A patch: the fans over one window of a height map, fitted to a polygon's footprint.

mod build;
mod fit;
mod hold;
mod outline;
mod packed;
mod recipe;
mod sheet;

pub(super) use fit::{Cut, Fit};
pub(super) use packed::{FIRST_EDGE_LABEL, Run};
pub(crate) use packed::{Lattice, Patch};
pub(super) use recipe::{Content, Digest, Recipe};

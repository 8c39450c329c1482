//! The pieces that frames and bakes are made of, and their expansion.

// The kinds of pieces.
mod chunk;
mod expand;
mod head;
mod kinds;

// Lists of pieces.
mod list;
mod parts;
mod shelf;

pub(crate) use chunk::{Chunk, Copied};
pub(super) use expand::Terms;
pub use head::PieceId;
pub(crate) use head::{Head, Listed, Pose};
pub(crate) use kinds::{Geometry, Part, Placement, SeamMesh, SeamVertex};
pub(super) use kinds::{Region, level_of, place_key};
pub(super) use list::{List, Totals};
pub(crate) use parts::Parts;
pub(crate) use shelf::Shelf;

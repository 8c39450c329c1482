//! What frames and bakes are made of, and how it is expanded.

mod expand;
mod kinds;
mod list;

pub(crate) use kinds::{Geometry, Part, Placement, SeamMesh, SeamVertex};
pub(super) use kinds::{Region, place_key};
pub(crate) use list::Parts;
pub use list::PieceId;

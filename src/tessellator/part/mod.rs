//! What frames and bakes are made of, and how it is expanded.

mod expand;
mod list;

#[cfg(feature = "gpu")]
pub(crate) use list::Placement;
pub(super) use list::{CAMERA, place_key};
pub(crate) use list::{Geometry, Part, Parts, SeamVertex};

//! What frames and bakes are made of, and how it is expanded.

mod expand;
mod list;

pub(super) use list::{CAMERA, place_key};
pub(crate) use list::{Geometry, Part, Parts, Placement, SeamVertex};

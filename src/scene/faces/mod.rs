//! Turns polygons into faces, which are flat, convex and affinely mapped. Nothing here depends on a material's
//! settings.

mod convex;
mod corner;
mod even;
mod face;
mod flatten;
mod members;
mod merge;
mod shape;
mod spans;
mod triangulate;

pub(super) use convex::thinness;
pub(super) use even::{Evenness, widest_triangle};
pub(super) use face::Face;
pub(super) use members::Members;
pub(super) use merge::{Surface, bisect, merge};
pub(super) use shape::Shape;
pub(super) use spans::Member;

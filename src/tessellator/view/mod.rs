//! What a frame is made for.

mod builder;
mod camera;
mod pick;

pub use builder::View;
pub(crate) use camera::{Camera, Magnification};

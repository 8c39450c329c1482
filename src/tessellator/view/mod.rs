//! What a frame is made for.

mod builder;
mod camera;
mod pick;
mod sight;

pub use builder::View;
pub(crate) use camera::Camera;
pub(super) use sight::{AHEAD, Boxes, CAMERA, LANES, ROUNDING, Sight, Vectors, set_lane};

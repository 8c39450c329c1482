//! Views, cameras and visibility tests.

// The user's settings, and their validated forms.
mod builder;
mod camera;
mod lens;
mod matrices;
mod pick;
mod shadow;
mod steady;
mod viewpoint;
mod volume;

// Visibility tests.
mod boxes;
mod depths;
mod hiding;
mod lighting;
mod moved;
mod obstacles;
mod sight;
mod vectors;

pub(super) use boxes::{Boxes, Kind};
pub use builder::View;
pub(crate) use camera::Camera;
pub(super) use camera::{LEAST_SLANT, SecondEye};
pub(super) use depths::{COLUMNS, Cells, Depths, Footprint, Footprints};
pub(super) use hiding::{Hiding, Scope};
pub(super) use lens::Lens;
pub(super) use lighting::Rays;
pub(super) use obstacles::Obstacles;
pub(super) use shadow::Light;
pub(super) use sight::{AHEAD, CAMERA, LATER, Sight};
pub(super) use vectors::{Cuboids, LANES, ROUNDING, Vectors, flag, has, set_lane};

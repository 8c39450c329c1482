//! The sizes, biases and axes of the sun's shadow maps.

use glam::{UVec2, Vec3};

pub(crate) const MOST_CASCADES: usize = 4;
/// A margin in texels around the visible samples, to allow for the offsets below and for the filter.
pub(crate) const MARGIN: f32 = 8.0;
/// Shadow bias, in texels: how far a point is moved along its normal and toward the sun to prevent self-shadowing.
pub(crate) const NORMAL_OFFSET: f32 = 2.0;
pub(crate) const SUN_OFFSET: f32 = 2.0;
/// Shadows fade out over this share of the view's shadow distance.
pub(crate) const FADE: f32 = 0.15;

/// The side of each shadow map in texels, for a picture of this size in samples.
pub(crate) fn map_side(samples: UVec2) -> u32 {
    samples.max_element().clamp(256, 4096)
}

/// Right, up, and toward the sun.
pub(crate) fn sun_axes(toward_sun: Vec3) -> [Vec3; 3] {
    let right: Vec3 = Vec3::Y.cross(toward_sun).try_normalize().unwrap_or(Vec3::X);
    [right, toward_sun.cross(right), toward_sun]
}

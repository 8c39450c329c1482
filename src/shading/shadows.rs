//! The measures of the sun's shadow maps.

use glam::{UVec2, Vec3};

pub(crate) const MOST_CASCADES: usize = 4;
/// Texels around the visible samples, for the offsets below and the filter.
pub(crate) const MARGIN: f32 = 8.0;
/// In texels: how far a point is lifted along its normal and toward the sun, so that it does not shade itself.
pub(crate) const NORMAL_OFFSET: f32 = 2.0;
pub(crate) const SUN_OFFSET: f32 = 2.0;
/// Shadows fade out over this share of the view's shadow distance.
pub(crate) const FADE: f32 = 0.15;

/// The side of each map, for a picture of so many samples.
pub(crate) fn map_side(samples: UVec2) -> u32 {
    samples.max_element().clamp(256, 4096)
}

/// Right, up, and toward the sun.
pub(crate) fn sun_axes(toward_sun: Vec3) -> [Vec3; 3] {
    let right: Vec3 = Vec3::Y.cross(toward_sun).try_normalize().unwrap_or(Vec3::X);
    [right, toward_sun.cross(right), toward_sun]
}

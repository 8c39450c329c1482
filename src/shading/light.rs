//! The colours of the light, and of the view modes that show no material.

use glam::Vec3;

/// Warm sunlight and cool skylight, which together are about white.
const SUN_COLOR: Vec3 = Vec3::new(1.42, 1.3, 1.12);
const SKY_COLOR: Vec3 = Vec3::new(0.86, 1.0, 1.24);
/// The share of the ambient light that comes from above and not from all round.
const SKY_SHARE: f32 = 0.3;

pub(crate) const CLAY: Vec3 = Vec3::new(222.0, 216.0, 206.0);
pub(crate) const INK: Vec3 = Vec3::new(24.0, 32.0, 52.0);
pub(crate) const LEVEL_COLORS: [[u8; 3]; 8] = [
    [222, 82, 70],
    [240, 154, 60],
    [232, 212, 84],
    [112, 190, 96],
    [66, 184, 180],
    [76, 132, 220],
    [146, 104, 208],
    [218, 116, 176],
];
/// In pixels. Each of the two triangles at an edge draws half of the line.
pub(crate) const WIRE_HALF_WIDTH: f32 = 0.35;

/// Sunlight and skylight, in linear colour.
pub(crate) struct Light {
    pub sun: Vec3,
    pub from_above: Vec3,
    pub all_round: Vec3,
}

impl Light {
    /// The light for this ambient fraction, multiplied by the colour `filter`.
    #[inline(always)]
    pub fn new(ambient: f32, filter: Vec3) -> Self {
        // As the sun's share falls, the ambient light becomes uniform and white. At 1, colours are unchanged.
        let even: f32 = ambient * ambient * ambient * ambient;
        let (sun, sky) = (SUN_COLOR * (1.0 - ambient), SKY_COLOR * (ambient - even));
        Self {
            sun: sun * filter,
            from_above: sky * SKY_SHARE * filter,
            all_round: (sky * (1.0 - SKY_SHARE) + even) * filter,
        }
    }
}

#[cfg(feature = "io")]
pub(crate) fn decode_srgb(encoded: f64) -> f64 {
    if encoded <= 0.040_45 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn encode_srgb(light: f32) -> f32 {
    if light <= 0.003_130_8 { light.max(0.0) * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

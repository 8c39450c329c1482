//! A river's pebbles and cobbles on sand. It tiles, and is 0.09 as deep as it is wide.

use fastrand::Rng;
use glam::{Vec2, Vec3, vec3};

use crate::Maps;
use crate::noise::{fractal, noise, ramp};
use crate::stone::{Kind, scatter};
use crate::surface::{Surface, Texel};

const SAND: Vec3 = vec3(172.0, 152.0, 124.0);
const COLORS: [Vec3; 10] = [
    vec3(160.0, 158.0, 156.0),
    vec3(176.0, 170.0, 160.0),
    vec3(146.0, 144.0, 142.0),
    vec3(118.0, 122.0, 128.0),
    vec3(98.0, 98.0, 102.0),
    vec3(206.0, 200.0, 188.0),
    vec3(188.0, 170.0, 144.0),
    vec3(170.0, 156.0, 138.0),
    vec3(168.0, 142.0, 118.0),
    vec3(150.0, 136.0, 126.0),
];

pub fn maps() -> Maps {
    let sand = |at: Vec2| (0.002 * fractal(at, 5, 3, 0.5, 1), SAND * (1.0 + 0.1 * noise(at, 400, 2)));
    let (mut surface, mut random) = (Surface::from_fn(1024, sand), Rng::with_seed(3));
    let kind: Kind<'_> = Kind { colors: &COLORS, tallness: 0.6..0.95, sharpness: 5.0..22.0, weather: dusty };
    for (radii, tries) in
        [(0.034..0.052, 14), (0.02..0.034, 110), (0.011..0.02, 900), (0.006..0.011, 5000), (0.0025..0.006, 22000)]
    {
        scatter(&mut surface, &kind, radii, tries, &mut random);
    }
    surface.finished([-0.038, 0.052], 0.65)
}

fn dusty((height, color): Texel, _: Vec2, top: f32) -> Texel {
    (height, color.lerp(SAND, 0.08 + 0.2 * ramp(0.45, 0.0, top)) * (0.7 + 0.3 * ramp(0.0, 0.6, top)))
}

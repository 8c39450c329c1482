//! Scattered weathered boulders, with gaps for other layers. The map tiles, and is 0.14 as deep as it is wide.

use fastrand::Rng;
use glam::{IVec2, Vec2, Vec3, vec3};

use crate::Maps;
use crate::noise::{fractal, noise, ramp, random};
use crate::shard::{Shard, shard, wobble};
use crate::stone::{Kind, scatter};
use crate::surface::{Surface, Texel};

const COLORS: [Vec3; 4] =
    [vec3(166.0, 162.0, 156.0), vec3(178.0, 170.0, 156.0), vec3(146.0, 144.0, 144.0), vec3(172.0, 156.0, 138.0)];
const SOIL: Vec3 = vec3(112.0, 104.0, 84.0);

pub fn maps() -> Maps {
    let (mut surface, mut random) = (Surface::from_fn(1024, |_| (0.0, SOIL)), Rng::with_seed(5));
    let kind: Kind<'_> = Kind { colors: &COLORS, tallness: 0.75..1.0, sharpness: 20.0..50.0, weather };
    for (radii, tries) in [(0.075..0.095, 4), (0.05..0.07, 9), (0.025..0.05, 40)] {
        scatter(&mut surface, &kind, radii, tries, &mut random);
    }
    // Raise the boulders, so that their bases are near the middle of the range, where other layers lie.
    surface.values.iter_mut().for_each(|(height, _)| *height += 0.047 * ramp(0.0, 0.008, *height));
    surface.finished([-0.015, 0.125], 0.35)
}

fn weather((height, color): Texel, skin: Vec2, top: f32) -> Texel {
    let bent: Vec2 = skin + 0.003 * wobble(skin, 40, 3, 1);
    let Shard { cell, from_centre, from_edge } = shard(bent, IVec2::new(22, 36), 2);
    let flake: f32 = (random(cell, 3) - 0.5 + from_centre.x * (random(cell, 4) - 0.5)) * ramp(0.0, 0.15, from_edge);
    let joint: f32 = shard(bent, IVec2::new(7, 11), 5).from_edge;
    let crack: f32 = ramp(0.022, 0.0, joint) * ramp(-0.2, 0.4, noise(skin, 12, 6));
    let rough: f32 = 0.0035 * flake + 0.0016 * fractal(skin, 30, 4, 0.6, 7) - 0.0025 * crack;

    let stained: Vec3 = color.lerp(vec3(158.0, 124.0, 92.0), 0.45 * ramp(0.2, 1.0, fractal(skin, 14, 5, 0.7, 8)));
    let pale: f32 = ramp(0.5, 0.65, fractal(skin, 44, 4, 0.7, 9)) * ramp(0.2, 0.6, top);
    let dark: f32 = ramp(0.45, 0.75, fractal(skin, 70, 3, 0.8, 10) + 0.4 * noise(skin, 11, 11));
    let grown: Vec3 = stained.lerp(vec3(200.0, 204.0, 170.0), 0.6 * pale).lerp(vec3(84.0, 84.0, 78.0), 0.3 * dark);
    (height + rough * ramp(0.0, 0.2, top), grown.lerp(SOIL, 0.6 * ramp(0.35, 0.1, top)) * (1.0 - 0.35 * crack))
}

//! Dried mud, cracked into curling plates. It tiles, and is 0.02 as deep as it is wide.

use glam::{IVec2, Vec2, Vec3, vec2, vec3};

use crate::Maps;
use crate::noise::{fractal, noise, ramp, random};
use crate::shard::{Shard, shard, wobble};
use crate::surface::{Surface, Texel};

pub fn maps() -> Maps {
    Surface::from_fn(768, texel).finished([-0.012, 0.008], 0.6)
}

fn texel(at: Vec2) -> Texel {
    let bent: Vec2 = at + 0.012 * wobble(at, 7, 2, 1) + 0.0018 * wobble(at, 40, 3, 2);
    let Shard { cell, from_centre, from_edge } = shard(bent, IVec2::splat(10), 3);
    let gap: f32 = 0.032 + 0.022 * noise(at, 6, 4);
    let plate: f32 = ramp(gap - 0.028, gap + 0.014, from_edge);
    let curl: f32 = ramp(0.3, 0.0, from_edge).powi(2) * (0.3 + random(cell, 5));
    let tilt: f32 = (vec2(random(cell, 6), random(cell, 7)) - 0.5).dot(from_centre);
    let hairline: f32 = ramp(0.045, 0.0, shard(bent, IVec2::splat(23), 8).from_edge) * ramp(-0.1, 0.5, noise(at, 9, 9));
    let top: f32 = 0.003 * curl + 0.005 * tilt + 0.0007 * fractal(at, 20, 4, 0.55, 10) - 0.002 * hairline;

    let clay: Vec3 = vec3(170.0, 146.0, 118.0).lerp(vec3(196.0, 178.0, 152.0), 0.4 * curl + 0.3 * random(cell, 11));
    let grain: f32 = 1.0 + 0.04 * fractal(at, 6, 6, 0.8, 12) + 0.04 * noise(at, 300, 13) - 0.15 * hairline;
    (top * plate - 0.011 * (1.0 - plate), vec3(112.0, 90.0, 70.0).lerp(clay * grain, plate))
}

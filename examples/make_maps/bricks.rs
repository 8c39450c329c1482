//! Old brickwork that tiles: 4 bricks by 12 courses, 0.9 m a side and about 0.03 m deep.

use glam::{FloatExt, IVec2, Vec2, Vec3, vec2, vec3};

use crate::Maps;
use crate::grid::Grid;
use crate::noise::{fractal, noise, ramp, random};
use crate::shard::{Shard, shard, wobble};

const BRICKS: IVec2 = IVec2::new(4, 12);
const CLAYS: [Vec3; 5] = [
    vec3(112.0, 66.0, 56.0),
    vec3(150.0, 74.0, 54.0),
    vec3(172.0, 88.0, 60.0),
    vec3(188.0, 108.0, 72.0),
    vec3(200.0, 142.0, 100.0),
];

pub fn maps() -> Maps {
    let texels: Grid<(f32, Vec3)> = Grid::from_fn(1024, texel);
    let heights: Grid<f32> = texels.map(|(height, _)| height).leveled();
    let grimy = |at: Vec2| {
        let sheltered: f32 = 0.012 * heights.hollowness(at, 0.012) + 0.006 * heights.hollowness(at, 0.003);
        let texel: Vec2 = at * texels.side as f32;
        texels.get(texel.x as isize, texel.y as isize).1 * (1.0 - 0.9 * sheltered).clamp(0.55, 1.06)
    };
    let colors: Grid<Vec3> = Grid::from_fn(texels.side, grimy);
    (heights, colors)
}

fn texel(at: Vec2) -> (f32, Vec3) {
    let laid: Vec2 = (at + 0.0012 * wobble(at, 12, 4, 1)) * BRICKS.as_vec2();
    let course: i32 = (laid.y.floor() as i32).rem_euclid(BRICKS.y);
    let laid: Vec2 = laid + Vec2::X * (0.5 * course as f32 + 0.14 * random(IVec2::splat(course), 2));
    let brick: IVec2 = laid.floor().as_ivec2().rem_euclid(BRICKS);
    let own = |seed: i32| random(brick, seed) * 2.0 - 1.0;

    // The distance inside a rounded rectangle that lies a little askew.
    let pitch: Vec2 = BRICKS.as_vec2().recip();
    let local: Vec2 = Vec2::from_angle(0.012 * own(3)).rotate((laid.fract_gl() - 0.5) * pitch);
    let past: Vec2 = local.abs() - (pitch / 2.0 - 0.0115 + vec2(0.002 * own(4), 0.0008 * own(5)));
    let inside: f32 = 0.006 - past.max(Vec2::ZERO).length() - past.max_element().min(0.0);

    // Each brick samples the noise at its own offset.
    let skin: Vec2 = at + vec2(own(6), own(7));
    let flake: Shard = shard(skin + 0.004 * wobble(skin, 48, 3, 8), IVec2::splat(30), 9);
    let wear: f32 = ramp(0.1, 0.9, fractal(skin, 14, 3, 0.55, 10) + 0.3 * own(11));
    let chip: f32 = wear * ramp(0.022, 0.0, inside) * (0.5 + random(flake.cell, 12));
    let spall: f32 = ramp(0.5, 0.58, fractal(skin, 9, 5, 0.55, 13) + 0.3 * own(14));
    let pit: f32 = ramp(0.72, 1.05, noise(skin, 170, 15) + 0.3 * noise(skin, 20, 16));
    let face: f32 = 0.74 + 0.15 * own(17) * own(18).abs().sqrt() + local.dot(vec2(0.4 * own(19), 0.7 * own(20)));
    let roughness: f32 = fractal(skin, 16, 5, 0.58, 21) * (0.016 + 0.02 * spall);
    let shoulder: f32 = (1.0 - (inside / 0.006).clamp(0.0, 1.0)).powi(3);
    let clay_height: f32 = face + roughness - 0.24 * chip - 0.05 * spall - 0.05 * pit - 0.25 * shoulder;

    let sand: f32 = noise(at, 300, 22);
    let mortar_height: f32 = 0.26 + 0.07 * fractal(at, 7, 6, 0.55, 23) + 0.008 * sand;
    let height: f32 = mortar_height.lerp(clay_height.max(mortar_height), ramp(-0.0022, 0.0006, inside));

    let firing: f32 = (2.0 + 1.5 * own(24) + 0.55 * fractal(skin, 8, 5, 0.65, 25)).clamp(0.0, 3.999);
    let clay: Vec3 = CLAYS[firing as usize].lerp(CLAYS[firing as usize + 1], firing.fract());
    let clay: Vec3 = clay.lerp(vec3(204.0, 122.0, 80.0), (0.4 * spall + 0.5 * chip).min(0.7));
    let lime: f32 = ramp(0.2, 1.3, fractal(at, 5, 7, 0.72, 26) + 0.4 * ramp(0.008, 0.0, inside));
    let clay: Vec3 = clay.lerp(vec3(214.0, 198.0, 180.0), 0.4 * lime) * (1.0 + 0.06 * sand - 0.2 * pit);
    let mortar: Vec3 = vec3(206.0, 196.0, 176.0) * (1.0 + 0.08 * sand + 0.08 * fractal(at, 6, 4, 0.6, 27));
    (height, mortar.lerp(clay, ramp(0.01, 0.09, height - mortar_height)))
}

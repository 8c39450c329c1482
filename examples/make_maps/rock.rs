//! Fractured rock that tiles.

use glam::{IVec2, Vec2, Vec3, vec2, vec3};

use crate::Maps;
use crate::grid::Grid;
use crate::noise::{fractal, ramp, random};
use crate::shard::{Shard, shard, wobble};

pub fn maps() -> Maps {
    let heights: Grid<f32> = Grid::from_fn(512, height).leveled();
    let color = |at: Vec2| {
        let block: f32 = random(blocks(at, 0).cell, 1);
        let stone: Vec3 = vec3(128.0, 126.0, 124.0).lerp(vec3(172.0, 156.0, 134.0), block);
        let stone: Vec3 = stone.lerp(vec3(166.0, 122.0, 84.0), 0.6 * ramp(0.1, 1.0, fractal(at, 4, 6, 0.7, 2)));
        let lichen: f32 = ramp(0.6, 0.8, fractal(at, 6, 6, 0.75, 3)) * ramp(0.4, 0.7, heights.at(at));
        let sheltered: f32 = 0.03 * heights.hollowness(at, 0.03) + 0.02 * heights.hollowness(at, 0.005);
        let shade: f32 = (1.0 - 1.3 * sheltered).clamp(0.4, 1.15) + 0.05 * fractal(at, 32, 4, 0.8, 4);
        stone.lerp(vec3(170.0, 176.0, 128.0), 0.7 * lichen) * shade
    };
    let colors: Grid<Vec3> = Grid::from_fn(512, color);
    (heights, colors)
}

fn blocks(at: Vec2, level: i32) -> Shard {
    shard(at + 0.012 * wobble(at, 5, 4, 5), IVec2::new(3, 5) * [1, 3, 7][level as usize], 6 + level)
}

/// Tilted blocks with worn edges, broken in turn into smaller ones.
fn height(at: Vec2) -> f32 {
    let broken = |(level, depth): (i32, f32)| {
        let Shard { cell, from_centre, from_edge } = blocks(at, level);
        let tilt: Vec2 = vec2(random(cell, 10), random(cell, 11)) - 0.5;
        let top: f32 = 0.7 + 0.5 * random(cell, 12) + 0.7 * tilt.dot(from_centre);
        depth * top.min(from_edge * 4.0 + 0.45 * ramp(0.0, 0.05, from_edge))
    };
    [(0, 1.0), (1, 0.1), (2, 0.01)].map(broken).iter().sum::<f32>() + 0.16 * fractal(at, 3, 7, 0.56, 13)
}

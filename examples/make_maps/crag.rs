//! A mountain's bare rock, in ribs and ledges. It tiles, and is about 0.1 as deep as it is wide.

use glam::{IVec2, Vec2, Vec3, vec2, vec3};

use crate::Maps;
use crate::grid::Grid;
use crate::noise::{fractal, random};
use crate::shard::{Shard, shard, wobble};
use crate::surface::{Surface, gradient};

const COLORS: [Vec3; 3] = [vec3(124.0, 124.0, 128.0), vec3(156.0, 148.0, 140.0), vec3(182.0, 162.0, 136.0)];

pub fn maps() -> Maps {
    let heights: Grid<f32> = Grid::from_fn(512, height).leveled();
    let texel = |at: Vec2| {
        let stone: Vec3 = gradient(&COLORS, 0.5 + 0.35 * fractal(at, 3, 7, 0.7, 1));
        (0.1 * heights.at(at), stone * (1.0 + 0.06 * fractal(at, 48, 3, 0.8, 2)))
    };
    Surface::from_fn(heights.side, texel).finished([0.0, 0.1], 0.7)
}

/// Tilted blocks of four sizes, one upon another.
fn height(at: Vec2) -> f32 {
    let bent: Vec2 = at + 0.015 * wobble(at, 6, 4, 3);
    let blocks = |cells: i32| {
        let Shard { cell, from_centre, from_edge } = shard(bent, IVec2::splat(cells), cells);
        let tilt: Vec2 = vec2(random(cell, 4), random(cell, 5)) - 0.5;
        (0.15 + 0.7 * random(cell, 6) + tilt.dot(from_centre)).min(2.5 * from_edge) / (cells as f32).powf(0.7)
    };
    [4, 9, 21, 47].map(blocks).iter().sum::<f32>() + 0.06 * fractal(at, 4, 6, 0.55, 7)
}

//! An eroded massif on level ground. It is about a quarter as high as it is wide.

use glam::{FloatExt, Vec2, Vec3, vec2, vec3};

use crate::Maps;
use crate::erosion::erode;
use crate::grid::Grid;
use crate::noise::{fractal, noise, ramp};
use crate::shard::wobble;

const RELIEF: f32 = 0.25;

pub fn maps() -> Maps {
    let mut random: fastrand::Rng = fastrand::Rng::with_seed(7);
    let mut ground: Grid<f32> = Grid::from_fn(64, |at| 0.1 * uplift(at));
    let mut drained: Grid<f32> = ground.clone();
    // The valleys form on a coarse grid. Each finer grid erodes only long enough to add tributaries.
    for (side, steps, time) in
        [(64, 80, 0.02), (128, 40, 0.004), (256, 30, 0.0012), (512, 16, 0.0006), (1024, 8, 0.0003)]
    {
        let rising: Grid<f32> = Grid::from_fn(side, uplift);
        let roughened = |at: Vec2| {
            let height: f32 = ground.at(at + wobble(at, side as i32 / 6, 1, 1) * 0.8 / side as f32);
            (height + fractal(at, side as i32 / 12, 3, 0.5, 2) * rising.at(at) * 1.1 / side as f32).max(0.0)
        };
        ground = Grid::from_fn(side, roughened);
        for _ in 0..steps {
            drained = erode(&mut ground, &rising, time, &mut random);
        }
    }
    let heights: Grid<f32> = ground.leveled();
    let colors: Grid<Vec3> = Grid::from_fn(1536, |at| color(&heights, &drained, at));
    (heights, colors)
}

/// How fast the ground rises: most under the summit and its two companions, and not at all at the border.
fn uplift(at: Vec2) -> f32 {
    let bent: Vec2 = at + 0.06 * wobble(at, 4, 3, 3);
    let dome = |centre: Vec2, radius: f32| (-bent.distance_squared(centre) / (radius * radius)).exp();
    let peaks: f32 =
        dome(vec2(0.52, 0.42), 0.19) + 0.6 * dome(vec2(0.25, 0.5), 0.12) + 0.6 * dome(vec2(0.76, 0.56), 0.11);
    let inland: f32 =
        ramp(0.49, 0.36, bent.distance(Vec2::splat(0.5))) * ramp(0.495, 0.45, (at - 0.5).abs().max_element());
    (0.22 + 1.3 * peaks) * inland * (1.0 + 0.3 * fractal(at, 9, 4, 0.6, 4))
}

fn color(heights: &Grid<f32>, drained: &Grid<f32>, at: Vec2) -> Vec3 {
    let (height, slope) = (heights.at(at), heights.gradient(at).length() * RELIEF);
    let (gully, valley) = (heights.hollowness(at, 0.003) * RELIEF, heights.hollowness(at, 0.025) * RELIEF);
    let (patches, grain) = (fractal(at, 14, 6, 0.7, 5), noise(at, 560, 6));
    let stream: f32 = ramp(-11.0, -7.0, drained.at(at).ln());

    let strata: f32 = fractal(vec2(height + 0.25 * at.x + 0.01 * patches, 0.1 * at.y), 18, 4, 0.7, 7);
    let rock: Vec3 =
        vec3(116.0, 110.0, 108.0).lerp(vec3(150.0, 132.0, 114.0), 0.5 + 0.5 * strata) * (1.0 + 0.07 * grain);
    let rock: Vec3 = rock.lerp(vec3(164.0, 156.0, 146.0), 0.7 * stream);
    let meadow: Vec3 =
        vec3(104.0, 126.0, 62.0).lerp(vec3(150.0, 138.0, 84.0), ramp(0.05, 0.4, height + 0.12 * patches));
    let wooded: f32 =
        ramp(0.17, 0.1, height + 0.13 * patches + 0.05 * grain - 0.3 * valley) * ramp(0.008, 0.03, height);
    let plants: Vec3 = meadow.lerp(vec3(48.0, 76.0, 46.0) * (1.0 + 0.3 * grain), wooded);
    let bare: f32 = ramp(1.0, 1.25, 0.55 * slope + 1.6 * height + 0.15 * patches + 0.06 * grain + 0.12 * stream);
    let land: Vec3 = vec3(178.0, 168.0, 138.0).lerp(plants, ramp(0.008, 0.014, height)).lerp(rock, bare);

    let cover: f32 = 1.2 * height + 0.08 * patches + 0.015 * grain + 0.14 * (gully + valley) - 0.085 * slope;
    let snow: f32 = ramp(0.22, 0.27, cover);
    land.lerp(vec3(244.0, 246.0, 252.0), snow) * 1f32.lerp(0.8, ramp(0.0, 0.35, valley) * (1.0 - snow))
}

//! The mountain's ground cover: a weight map for each layer. Lengths are in metres.

use basrelief::glam::{Vec2, Vec3, vec2, vec3};
use basrelief::{ColorMap, HeightMap};
use rayon::prelude::*;

use super::noise::{fractal, ramp};
use crate::failure::Outcome;

/// The camera's position, where the stream leaves its valley. `HEADING` points upstream.
pub const STAND: Vec2 = vec2(780.0, 148.0);
pub const HEADING: Vec2 = vec2(-0.7, 0.714);
const SIDE: u32 = 2048;

pub struct Cover {
    pub gravel: HeightMap,
    pub mud: HeightMap,
    pub turf: HeightMap,
    pub straw: HeightMap,
    pub heath: HeightMap,
    pub boulders: HeightMap,
    pub outcrops: HeightMap,
    pub forest: HeightMap,
    pub rock: HeightMap,
    pub snow: HeightMap,
    /// Broad patches of colour, which hide the layers' repeats.
    pub light: ColorMap,
}

impl Cover {
    /// `colors` is the mountain's colour map, which locates the forest, rock and snow. `size` is the mountain's width.
    pub fn new(colors: &ColorMap, size: f32) -> Outcome<Self> {
        let place = |index: u32| vec2((index % SIDE) as f32, (index / SIDE) as f32) / (SIDE - 1) as f32;
        let weigh = |index: u32| weights(place(index), size, color_at(colors, place(index))).map(to_byte);
        let samples: Vec<[u8; 10]> = (0..SIDE * SIDE).into_par_iter().map(weigh).collect();
        let map =
            |layer: usize| HeightMap::from_u8(SIDE, SIDE, &samples.iter().map(|it| it[layer]).collect::<Vec<u8>>());
        Ok(Self {
            gravel: map(0)?,
            mud: map(1)?,
            turf: map(2)?,
            straw: map(3)?,
            heath: map(4)?,
            boulders: map(5)?,
            outcrops: map(6)?,
            forest: map(7)?,
            rock: map(8)?,
            snow: map(9)?,
            light: light(colors)?,
        })
    }
}

fn to_byte(share: f32) -> u8 {
    (share * 255.0).round() as u8
}

fn color_at(colors: &ColorMap, at: Vec2) -> Vec3 {
    let pixel: Vec2 = (at * (colors.width() - 1) as f32).round();
    let [red, green, blue, _] = colors.pixels()[pixel.y as usize * colors.width() as usize + pixel.x as usize];
    vec3(red.into(), green.into(), blue.into())
}

/// In the order of [`Cover`]'s fields, at texture coordinates `at`.
fn weights(at: Vec2, size: f32, color: Vec3) -> [f32; 10] {
    let from_stand: Vec2 = at * size - STAND;
    let (distance, along) = (from_stand.length(), from_stand.dot(HEADING));
    // Noise is slow, so it is skipped where it would be too far away to see.
    let noise =
        |cells: i32, seed: i32, reach: f32| if distance < reach { fractal(at, cells, 2, 0.65, seed) } else { 0.0 };
    let (fine, broad) = (noise(400, 1, 110.0), noise(60, 2, 250.0));

    // The stream winds, and its bed narrows upstream. Mud has settled inside the first bend.
    let aside: f32 = from_stand.dot(HEADING.perp()) - 1.5 * (along * 0.3 + 3.0).sin() + 0.4 * fine;
    let width: f32 = 2.2 * ramp(160.0, -20.0, along);
    let bed: f32 = ramp(width + 1.0, width - 0.6, aside.abs()) * ramp(110.0, 80.0, distance);
    let mud: f32 = bed * ramp(1.3, 0.3, (aside - 0.3).abs()) * ramp(9.0, 5.0, along);
    let bank: f32 = ramp(2.6, 1.6, (aside.abs() - width - 0.9).abs()) * ramp(110.0, 80.0, distance);
    let boulders: f32 = ramp(0.4, 0.5, bank + 0.9 * broad) * ramp(120.0, 80.0, distance);

    let far: f32 = ramp(70.0, 80.0, distance + 25.0 * broad);
    let snow: f32 = ramp(130.0, 240.0, color.z) * far;
    let rock: f32 = ramp(-12.0, 6.0, color.x - color.y) * ramp(110.0, 150.0, distance) * (1.0 - snow);
    let forest: f32 = ramp(0.4, 0.6, ramp(98.0, 68.0, color.x + 20.0 * broad) * far);
    let outcrops: f32 = ramp(-0.3, -0.45, broad) * ramp(14.0, 16.0, distance) * ramp(150.0, 100.0, distance);
    let grass: f32 = (1.0 - bed) * (1.0 - rock - snow).max(0.0);
    let heath: f32 = ramp(14.0, 40.0, distance + 12.0 * broad);
    let bare: f32 = ramp(0.1, 0.9, 0.6 * fine + 0.5 * broad + 0.3 * bank) * ramp(60.0, 20.0, distance);
    let (short, dry) =
        (grass * (1.0 - heath) * (1.0 - 0.5 * bare), ramp(-0.7, 0.7, 0.6 * bank - 0.7 * fine - broad - 0.2));
    let ground: [f32; 5] =
        [bed.max(bare) * (1.0 - 0.15 * mud), mud, short * (1.0 - 0.4 * dry), short * (0.6 + 0.4 * dry), grass * heath];

    // Blending by height depends only on the heights where the weights are equal. So the strongest ground layer is
    // normalised to 1, and stones and trees then rise from it at full height.
    let most: f32 = ground.into_iter().fold(rock.max(snow).max(1e-6), f32::max);
    let [gravel, mud, turf, straw, heath] = ground.map(|weight| weight / most);
    [gravel, mud, turf, straw, heath, boulders, outcrops, forest, rock / most, snow / most]
}

fn light(colors: &ColorMap) -> Outcome<ColorMap> {
    const SIDE: u32 = 512;
    let pixel = |index: u32| {
        let at: Vec2 = (vec2((index % SIDE) as f32, (index / SIDE) as f32) + 0.5) / SIDE as f32;
        let lush: f32 = ramp(-0.7, 0.7, fractal(at, 50, 3, 0.8, 4));
        let patchy: Vec3 = vec3(1.0, 0.96, 0.94).lerp(vec3(0.8, 0.85, 0.85), lush);
        patchy.lerp(Vec3::ONE, ramp(90.0, 200.0, color_at(colors, at).z)).extend(1.0).to_array().map(to_byte)
    };
    let bytes: Vec<u8> = (0..SIDE * SIDE).into_par_iter().flat_map_iter(pixel).collect();
    Ok(ColorMap::from_rgba8(SIDE, SIDE, bytes)?)
}

//! Noise that repeats with a period of 1, so that maps tile. The example `make_maps` shares it.

use glam::{FloatExt, IVec2, Vec2};

/// A number from 0 to 1 for each cell and seed.
pub fn random(cell: IVec2, seed: i32) -> f32 {
    (xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&[cell.x, cell.y, seed])) >> 40) as f32 / (1 << 24) as f32
}

/// Goes smoothly from 0 at `from` to 1 at `to`.
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let share: f32 = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Gradient noise of `cells` a side, from about −1 to 1.
pub fn noise(at: Vec2, cells: i32, seed: i32) -> f32 {
    let at: Vec2 = at * cells as f32;
    let [a, b, c, d] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| {
        let corner: IVec2 = at.floor().as_ivec2() + step;
        let turn: f32 = random(corner.rem_euclid(IVec2::splat(cells)), seed * 7919 + cells);
        Vec2::from_angle(turn * std::f32::consts::TAU).dot(at - corner.as_vec2())
    });
    let share: Vec2 = at.fract_gl().map(|t| t * t * t * (t * (t * 6.0 - 15.0) + 10.0));
    1.6 * a.lerp(b, share.x).lerp(c.lerp(d, share.x), share.y)
}

/// Octaves of noise, each twice as fine as the last and `gain` times as strong.
pub fn fractal(at: Vec2, cells: i32, octaves: i32, gain: f32, seed: i32) -> f32 {
    (0..octaves).map(|octave| noise(at + 0.137 * octave as f32, cells << octave, seed) * gain.powi(octave)).sum()
}

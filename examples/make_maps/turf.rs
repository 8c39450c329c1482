//! Short mountain grass in tufts. It tiles, and is 0.12 as deep as it is wide.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Vec2, Vec3, vec2, vec3};

use crate::Maps;
use crate::noise::fractal;
use crate::surface::{Surface, gradient};

const SIDE: usize = 512;
const GRASSES: [Vec3; 4] =
    [vec3(90.0, 112.0, 66.0), vec3(118.0, 134.0, 76.0), vec3(150.0, 152.0, 90.0), vec3(200.0, 182.0, 122.0)];

pub fn maps() -> Maps {
    let hummocks = |at: Vec2| 0.012 * fractal(at, 4, 2, 0.6, 1);
    let moss = |at: Vec2| (hummocks(at), gradient(&GRASSES, 0.35 + 0.3 * fractal(at, 12, 5, 0.8, 2)) * 0.8);
    let (mut surface, mut random) = (Surface::from_fn(SIDE, moss), Rng::with_seed(1));
    // Most blades lie low, since upright blades cost triangles.
    for (tufts, blades, length, rise) in [(7000, 7, 0.008, 0.55), (120, 60, 0.02, 0.9), (9, 150, 0.036, 1.2)] {
        for _ in 0..tufts {
            let root: Vec2 = vec2(random.f32(), random.f32());
            let dryness: f32 = 0.2 + 0.45 * random.f32() + 0.15 * fractal(root, 4, 2, 0.6, 3);
            for _ in 0..blades {
                let (lean, length) = (random.f32().sqrt(), length * (0.6 + 0.6 * random.f32()));
                let tip: Vec3 =
                    (Vec2::from_angle(TAU * random.f32()) * lean).extend(rise * (1.1 - 0.8 * lean * lean)) * length;
                let color: Vec3 = gradient(&GRASSES, dryness + 0.7 * random.f32().powi(2) - 0.15);
                lay_blade(&mut surface, root.extend(hummocks(root)), tip, color);
            }
        }
    }
    surface.finished([-0.06, 0.056], 0.3)
}

/// `tip` is counted from `root`, with the height last.
fn lay_blade(surface: &mut Surface, root: Vec3, tip: Vec3, color: Vec3) {
    let (along, width) = (tip.truncate(), 0.8 / SIDE as f32);
    surface.lay(root.truncate() + along / 2.0, along.length() / 2.0 + width, |offset| {
        let share: f32 = (offset.dot(along) / along.length_squared() + 0.5).clamp(0.0, 1.0);
        let is_on: bool = offset.distance(along * (share - 0.5)) < width;
        is_on.then(|| (root.z + tip.z * share.sqrt(), color * (0.85 + 0.25 * share)))
    });
}

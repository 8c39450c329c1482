//! Conifers, to be seen from afar. It tiles, and is 0.16 as deep as it is wide.

use fastrand::Rng;
use glam::{Vec2, Vec3, vec2, vec3};

use crate::Maps;
use crate::noise::noise;
use crate::surface::{Surface, gradient};

const NEEDLES: [Vec3; 3] = [vec3(56.0, 80.0, 60.0), vec3(78.0, 102.0, 62.0), vec3(128.0, 134.0, 68.0)];

pub fn maps() -> Maps {
    // The floor is half way up, where other layers lie.
    let (mut surface, mut random) = (Surface::from_fn(512, |_| (0.0, NEEDLES[1])), Rng::with_seed(2));
    for _ in 0..1100 {
        let (trunk, height) = (vec2(random.f32(), random.f32()), 0.028 + 0.052 * random.f32());
        let (radius, color) = (0.27 * height, gradient(&NEEDLES, random.f32().powi(2)));
        if surface.height(trunk) > 0.0 {
            continue;
        }
        surface.lay(trunk, 1.3 * radius, |offset: Vec2| {
            let boughs: f32 = noise(trunk + offset, 170, 1);
            let share: f32 = 1.0 - offset.length() / radius * (1.0 + 0.25 * boughs);
            Some((height * share, color * (0.85 + 0.35 * share + 0.12 * boughs)))
        });
    }
    surface.finished([-0.08, 0.08], 0.25)
}

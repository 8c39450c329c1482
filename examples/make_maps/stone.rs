//! Stones, each with its own shape and colour, and how they settle among others.

use std::f32::consts::TAU;
use std::ops::Range;

use fastrand::Rng;
use glam::{FloatExt, Vec2, Vec3, vec2, vec3};

use crate::noise::{fractal, noise, ramp};
use crate::surface::{Surface, Texel};

/// What the stones of one scattering have in common.
pub struct Kind<'a> {
    pub colors: &'a [Vec3],
    /// Height for a unit of radius.
    pub tallness: Range<f32>,
    /// From 2 for a pebble to 30 for a freshly broken block.
    pub sharpness: Range<f32>,
    /// Weathers a stone's texel, given its noise coordinates and its fraction of the stone's height.
    pub weather: fn(Texel, Vec2, f32) -> Texel,
}

/// A convex body with rounded edges.
struct Stone {
    /// Each face's normal over its distance from the middle.
    faces: [Vec3; 16],
    sharpness: i32,
    turn: Vec2,
    size: Vec3,
    color: Vec3,
    /// The stone's offset into the noise.
    skin: Vec2,
    is_veined: bool,
}

impl Stone {
    fn new(kind: &Kind<'_>, radius: f32, random: &mut Rng) -> Self {
        let mut within = |range: &Range<f32>| range.start.lerp(range.end, random.f32());
        let face = |index: usize| {
            // The first faces close the outline, and the rest cut the top.
            let (turn, rise) = match index {
                0..7 => ((index as f32 + within(&(0.0..0.8))) / 7.0, within(&(0.08..0.5))),
                7..14 => ((index as f32 + within(&(0.0..1.0))) / 7.0, within(&(0.55..1.1))),
                _ => (within(&(0.0..1.0)), within(&(1.1..1.5))),
            };
            (Vec2::from_angle(turn * TAU) * rise.cos()).extend(rise.sin()) / within(&(0.78..1.05))
        };
        Self {
            faces: std::array::from_fn(face),
            sharpness: within(&kind.sharpness) as i32,
            turn: Vec2::from_angle(within(&(0.0..TAU))),
            size: vec3(within(&(1.0..1.3)), within(&(0.72..1.0)), within(&kind.tallness)) * radius,
            color: kind.colors[random.usize(..kind.colors.len())] * (0.88 + 0.24 * random.f32()),
            skin: vec2(random.f32(), random.f32()),
            is_veined: random.f32() < 0.15,
        }
    }

    /// The stone's height at an offset from its centre, as a fraction of its full height.
    fn top(&self, offset: Vec2) -> Option<f32> {
        let local: Vec2 = self.turn.rotate(offset) / self.size.truncate();
        let is_inside = |height: f32| {
            let past = self.faces.iter().map(|face| face.dot(local.extend(height)).max(0.0).powi(self.sharpness));
            past.sum::<f32>() < 1.0
        };
        let halve = |height: f32, step: i32| {
            let higher: f32 = height + 0.5f32.powi(step);
            if is_inside(higher) { higher } else { height }
        };
        is_inside(0.0).then(|| (0..11).fold(0.0, halve))
    }

    fn texel(&self, kind: &Kind<'_>, offset: Vec2) -> Option<Texel> {
        let radius: f32 = self.size.x;
        // Noise in proportion to the stone dents it and mottles it.
        let own: Vec2 = self.skin + offset / radius / 16.0;
        let top: f32 = self.top(offset * (1.0 + 0.07 * fractal(own, 20, 3, 0.45, 1)))?;
        // The sides are unrolled, or their pattern would be drawn out into streaks.
        let skin: Vec2 = self.skin + offset * (1.0 + 0.5 * (1.0 - top) * self.size.z / radius);
        let seam: f32 = (self.faces[9].dot((offset / radius).extend(top)) - 0.4 + 0.1 * noise(own, 30, 2)).abs();
        let vein: f32 = if self.is_veined { 0.5 * ramp(0.06, 0.01, seam) } else { 0.0 };
        let mottle: f32 = 1.0 + 0.08 * fractal(skin / radius / 16.0, 24, 4, 0.7, 3) + 0.08 * noise(skin, 380, 4);
        let color: Vec3 = self.color.lerp(vec3(226.0, 220.0, 208.0), vein) * mottle;
        let dents: f32 = 0.012 * radius * fractal(own, 50, 3, 0.6, 5) * top;
        Some((kind.weather)((top * self.size.z + dents, color), skin, top))
    }
}

/// Tries `tries` places, and lays a stone at each where the ground is even enough. Lay the large ones first.
pub fn scatter(surface: &mut Surface, kind: &Kind<'_>, radii: Range<f32>, tries: usize, random: &mut Rng) {
    for _ in 0..tries {
        let (centre, radius) = (vec2(random.f32(), random.f32()), radii.start.lerp(radii.end, random.f32().powi(2)));
        let ring = (0..9).map(|step| centre + Vec2::from_angle(step as f32 * TAU / 9.0) * 0.7 * radius);
        let mut under: Vec<f32> = ring.chain([centre]).map(|at| surface.height(at)).collect();
        under.sort_by(f32::total_cmp);
        // A stone may lean on a neighbour, but does not balance on one.
        if under[8] - under[0] > 0.25 * radius || under[0] > 0.6 * radius + 0.004 {
            continue;
        }
        let stone: Stone = Stone::new(kind, radius, random);
        surface.lay(centre, 1.8 * radius, |offset| {
            stone.texel(kind, offset).map(|(height, color)| (under[0] + height, color))
        });
    }
}

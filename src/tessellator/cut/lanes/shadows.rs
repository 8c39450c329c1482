//! How far an error moves a shadow on screen.
//!
//! ```text
//!        ╲ light                 An error `e` along the facet's direction moves a shadow on the facet itself by
//!      e ┃╲                      `e × tan θ`, where θ is the angle between that direction and the light. Across the
//!        ┃ ╲                     light it moves by `e × sin θ`, which is the only bound for a shadow that falls on
//!   ─────┸──╲────────            something else.
//! ```

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

use super::group::{Annex, Group, load};
use super::optics::{Screen, Shells};
use super::viewer::{Eye, Viewer};
use crate::tessellator::view::{CAMERA, Cuboids, Light, Rays, Vectors, flag, has};

/// Shadows grow without limit at grazing angles. A shadow counts as at most this many times as long as its caster's
/// height, which corresponds to light at 9.5°.
const LONGEST: f32 = 6.0;
/// The limit for a light of unknown direction, which applies to every surface. It corresponds to 27°.
const LONGEST_UNKNOWN: f32 = 2.0;
/// A shadow counts as at most this many times as large as its caster on screen. A larger one is far from its caster,
/// where any real light blurs it by much more.
const LARGEST: f32 = 4.0;
/// The shadows of a pattern that repeats within a few pixels are only noise, and would take many triangles per pixel.
/// They count as at most `(repeat / this)²` times as long as their caster's height, with the repeat in pixels.
const NARROW_REPEAT: f32 = 32.0;
/// A light that is behind a facet by more than this sine reaches its relief only at the edges.
const DUSK: f32 = 0.05;

/// One group, as one eye sees it.
#[derive(Clone, Copy)]
pub(super) struct Casters<'a, S: Simd> {
    pub group: &'a Group,
    pub annex: &'a Annex,
    pub eye: &'a Eye,
    /// The boxes, padded by the shells' own pads and relative to the first eye.
    pub boxes: Cuboids<S>,
    pub shells: &'a Shells<S>,
    pub screen: &'a Screen<S>,
}

impl<S: Simd> Casters<'_, S> {
    /// The bits of the views that the nodes are in or next to, with culling on or off.
    #[cfg_attr(optimized, inline(always))]
    fn near_views(&self, simd: S, viewer: &Viewer<'_>) -> u32x8<S> {
        let beside: f32x8<S> = load(simd, &self.annex.pads[1]) - load(simd, &self.annex.pads[0]);
        // A strip can join a vertex in view to a vertex of the next patch along its line, which then needs the same
        // detail.
        let around: f32x8<S> = beside + self.boxes.half.length();
        let mut near: u32x8<S> = u32x8::splat(simd, 0);
        for (bit, planes) in viewer.sight.bounded_views() {
            near |= flag(simd, self.boxes.meet(simd, planes, if bit == CAMERA { around } else { beside }), bit);
        }
        near
    }

    /// The larger of the camera's [magnification](Group::magnification) and that of the shadows. Nodes that only cast
    /// shadows get only the latter, unless the view keeps its surroundings.
    ///
    /// The result depends on neither culling nor occlusion, so they cannot change a visible shadow.
    #[inline(never)]
    pub fn magnification(
        self,
        simd: S,
        viewer: &Viewer<'_>,
        (pixels, approach): (f32x8<S>, f32x8<S>),
    ) -> (f32x8<S>, f32x8<S>) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (sight, zero) = (viewer.sight, f32x8::splat(simd, 0.0));
                let near: u32x8<S> = self.near_views(simd, viewer);
                let mut shadow: f32x8<S> = zero;
                for &(bit, light) in &sight.lighting.lights {
                    let is_lit: mask32x8<S> = has(simd, near, bit);
                    if is_lit.any_true() {
                        shadow = shadow.max(is_lit.select(self.pixels(simd, viewer, light), zero));
                    }
                }
                let is_sharp: mask32x8<S> = has(simd, near, sight.sharp);
                let unseen: f32x8<S> = match sight.unseen_coarseness {
                    Some(coarseness) => f32x8::splat(simd, coarseness.recip()),
                    // With culling off, nodes outside every view get the camera's levels.
                    None => has(simd, near, u32::MAX).select(zero, f32x8::splat(simd, 1.0)),
                };
                let share: f32x8<S> = is_sharp.select(f32x8::splat(simd, 1.0), unseen);
                let is_counted: mask32x8<S> = share.simd_gt(zero);
                (
                    is_counted.select(pixels * share, zero).max(shadow).max(1e-20),
                    is_counted.select(approach * share, zero),
                )
            },
        )
    }

    /// The most pixels that one unit of error moves the shadows of one light.
    #[cfg_attr(optimized, inline(always))]
    fn pixels(&self, simd: S, viewer: &Viewer<'_>, light: Light) -> f32x8<S> {
        let (Self { boxes, shells, screen, .. }, lighting) = (*self, &viewer.sight.lighting);
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let rays: Rays<S> = match light {
            Light::Sun { towards, .. } => Rays::along(simd, -towards),
            Light::Lamp { place, .. } => Rays::out_of(simd, place, boxes),
            _ => {
                let pixels: f32x8<S> = self.resolved(screen.secant * LONGEST_UNKNOWN, screen.scale);
                return boxes.meet(simd, &lighting.receivers, zero).select(pixels, zero);
            }
        };
        let [enter, exit] = rays.span(simd, boxes, &lighting.receivers);
        let length: f32x8<S> = rays.step.length().max(1e-20);
        let towards: Vectors<S> = rays.step.times(-one / length);
        // How much the angle to the light varies over the shell.
        let spread: f32x8<S> =
            load(simd, &self.group.bulge) / shells.thickness.max(1e-20) + boxes.half.length() * rays.growth / length;
        let facing: f32x8<S> = shells.up.dot(towards);
        let (cos, is_dark) = ((facing.abs() - spread).max(0.0).min(one), (facing + spread).simd_lt(-DUSK));
        let sin: f32x8<S> = (one - cos * cos).sqrt();
        // No shadow on the facet is farther from its caster than the light's path through the whole relief.
        let (relief, limited) = (load(simd, &self.annex.relief), cos.max(1.0 / LONGEST.hypot(1.0)));
        let on_facet: mask32x8<S> = !is_dark & enter.simd_le(exit.min(relief / (limited * length)));
        let sideways: Vectors<S> = towards.plus(shells.up.times(-facing));
        let slant: f32x8<S> = (screen.slant(self.eye, shells, sideways) + screen.secant * spread).min(screen.secant);
        let own: f32x8<S> = on_facet.select(self.resolved(slant / limited, screen.scale), zero);

        // Far enough inside its outline, the facet catches all the light that passes the shell.
        let is_caught: mask32x8<S> = (relief * sin).simd_lt(load(simd, &self.annex.inset) * cos);
        let exit: f32x8<S> = is_caught.select(exit.min(relief / (cos * length)), exit);
        let is_seen: mask32x8<S> = enter.simd_le(exit) & !(is_caught & is_dark);
        own.max(is_seen.select(self.resolved(sin, self.enlargement(simd, rays, [enter, exit])), zero))
    }

    /// The pixels that a shadow moves, if it is `length` times as long as the error and one unit covers `scale` pixels.
    #[inline(always)]
    fn resolved(&self, length: f32x8<S>, scale: f32x8<S>) -> f32x8<S> {
        let width: f32x8<S> = load(scale.token(), &self.annex.repeat) * scale / NARROW_REPEAT;
        length.min(width * width) * scale
    }

    /// The most pixels that one unit across the light covers, where the shadow is between two steps of its rays.
    #[cfg_attr(optimized, inline(always))]
    fn enlargement(&self, simd: S, rays: Rays<S>, [enter, exit]: [f32x8<S>; 2]) -> f32x8<S> {
        let (eye, centre, half, one) = (self.eye, self.shells.centre, self.boxes.half, f32x8::splat(simd, 1.0));
        let focal: f32x8<S> = f32x8::splat(simd, eye.focal);
        let growth = |steps: f32x8<S>| steps * rays.growth + one;
        if !eye.perspective {
            return focal * growth(exit).min(LARGEST);
        }
        // The eye's distance over the shadow's growth is least where its derivative is zero, or else at an end.
        let (start, along, square) = (centre.dot(centre), centre.dot(rays.step), rays.step.dot(rays.step));
        let rate: f32x8<S> = square - along * rays.growth;
        let nearest: f32x8<S> =
            rate.simd_gt(0.0).select((start * rays.growth - along) / rate, exit).max(enter).min(exit);
        let distance: f32x8<S> = centre.plus(rays.step.times(nearest)).length() / growth(nearest) - half.length();
        // Its depth over that growth is least at an end, and bounds the distance too.
        let forward: [f32; 3] = eye.axes[2];
        let (depth, gain) = (centre.along(forward), rays.step.along(forward));
        let depth: f32x8<S> = ((depth + gain * enter) / growth(enter)).min((depth + gain * exit) / growth(exit));
        // For an eye that may turn, depth is undefined.
        let depth: f32x8<S> = if eye.is_all_around { distance } else { depth - half.along(forward.map(f32::abs)) };
        let own: f32x8<S> = self.screen.distance;
        let moved: f32x8<S> = (own - exit * rays.step.length()) / growth(exit);
        focal / distance.max(depth).max(moved).max(own / LARGEST).max(eye.near)
    }
}

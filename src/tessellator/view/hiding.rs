//! Occlusion culling: which views a box is removed from, and when.
//!
//! A box leaves the camera's view if it is hidden. It leaves a sun's view if the sun cannot reach it, or if its whole
//! shadow is hidden.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, mask32x8, u32x8};

use super::lighting::Rays;
use super::obstacles::Obstacles;
use super::shadow::Light;
use super::sight::{CAMERA, Sight};
use super::vectors::{Cuboids, LANES, ROUNDING, Vectors, flag, has};
use crate::geometry::Aabb;
use crate::simd::bits;
use crate::simd::dispatch;

/// Hysteresis against flicker: a box stays in a streamed view until it has been hidden for this many frames.
const PATIENCE: f32 = 20.0;
/// A shadow is tested in segments, split at these shares of its length. The first are short, since most shadows end on
/// something near the caster.
const SHADOW_STEPS: [f32; LANES + 1] = [0.0, 0.03, 0.08, 0.16, 0.27, 0.41, 0.58, 0.78, 1.0];

/// The occlusion state of eight boxes.
#[derive(Default)]
pub(crate) struct Hiding {
    /// The views that the last test removed each box from.
    blocked: [u32; LANES],
    /// For how many frames each box has been hidden in a view that still contains it.
    hidden_for: [f32; LANES],
}

impl Hiding {
    /// Resets the state of a box that has changed.
    pub fn forget(&mut self, lane: usize) {
        (self.blocked[lane], self.hidden_for[lane]) = (0, 0.0);
    }
}

/// The lanes to test, as a bit mask, and the kind of test.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    /// All lanes in use. This test runs once per update.
    All(u64),
    /// Lanes that have changed since that test.
    Again(u64),
    /// As `All`, for boxes that enclose other boxes. They get only the test whose result also holds for the inner
    /// boxes. Otherwise a frame would depend on which boxes it has kept.
    Outer(u64),
}

impl Sight {
    /// Whether the obstacles hide all of a box from the camera.
    pub fn hides(&self, bounds: Aabb) -> bool {
        let corners = std::iter::once([bounds.min(), bounds.max()]);
        self.obstacles.is_active()
            && dispatch!(Level::new(), simd => self.obstacles.hide(simd, Cuboids::around(simd, corners, self.eye), 1))
                != 0
    }

    /// Returns the views, among those in `near`, in which obstacles hide each box. `seen` are the views that contained
    /// the box before; they are retested only when frames have passed.
    #[cfg_attr(optimized, inline(always))]
    pub fn blocked<S: Simd>(
        &self,
        simd: S,
        boxes: Cuboids<S>,
        [near, seen]: [u32x8<S>; 2],
        hiding: &mut Hiding,
        scope: Scope,
    ) -> u32x8<S> {
        let (&Obstacles { is_new, frames, .. }, none) = (&self.obstacles, u32x8::splat(simd, 0));
        let (Scope::All(lanes) | Scope::Again(lanes) | Scope::Outer(lanes)) = scope;
        let (is_tested, before) = (mask32x8::from_bitmask(simd, lanes), u32x8::load_array_ref(simd, &hiding.blocked));
        let frames: f32 = if matches!(scope, Scope::Again(_)) && frames.is_finite() { 0.0 } else { frames };
        let known: u32x8<S> = near & if is_new { is_tested.select(none, before) } else { before };
        let asked: u32x8<S> = is_tested.select(near & !known & if frames > 0.0 { near } else { !seen }, none);
        let hidden: u32x8<S> = match scope {
            _ if !has(simd, asked, u32::MAX).any_true() => none,
            Scope::Outer(_) => {
                let lanes: u64 = self.obstacles.hide(simd, boxes, has(simd, asked, CAMERA).to_bitmask());
                flag(simd, mask32x8::from_bitmask(simd, lanes), CAMERA)
            }
            _ => self.hidden(simd, boxes, asked, near & !known),
        };
        let (mut is_overdue, zero) = (mask32x8::splat(simd, false), f32x8::splat(simd, 0.0));
        if frames > 0.0 {
            let time: f32x8<S> = f32x8::load_array_ref(simd, &hiding.hidden_for);
            let time: f32x8<S> = is_tested.select(has(simd, hidden & seen, u32::MAX).select(time + frames, zero), time);
            is_overdue = time.simd_ge(PATIENCE);
            is_overdue.select(zero, time).store_array(&mut hiding.hidden_for);
        }
        let blocked: u32x8<S> = known | is_overdue.select(hidden, hidden & !seen);
        blocked.store_array(&mut hiding.blocked);
        blocked
    }

    /// Returns the views, among those in `asked`, in which each box has no visible effect. `open` are the views that
    /// the box is not yet known to be hidden in.
    #[cfg_attr(optimized, inline(always))]
    fn hidden<S: Simd>(&self, simd: S, boxes: Cuboids<S>, asked: u32x8<S>, open: u32x8<S>) -> u32x8<S> {
        let mut hidden: u32x8<S> = u32x8::splat(simd, 0);
        let lanes: u64 = has(simd, asked, CAMERA).to_bitmask();
        if lanes != 0 {
            hidden = flag(simd, mask32x8::from_bitmask(simd, self.obstacles.hide_in_parts(simd, boxes, lanes)), CAMERA);
        }
        for &(bit, light) in &self.lighting.lights {
            let Light::Sun { towards, is_fitted: true } = light else { continue };
            let lanes: u64 = (has(simd, asked, bit) & !has(simd, open & !hidden, CAMERA)).to_bitmask();
            if lanes != 0 {
                let shaded: u64 = self.obstacles.shade(simd, bit, boxes, lanes);
                let unseen: u64 = self.hides_shadows(simd, boxes, Rays::along(simd, -towards), lanes & !shaded);
                hidden |= flag(simd, mask32x8::from_bitmask(simd, shaded | unseen), bit);
            }
        }
        hidden
    }

    /// Returns the `lanes` whose boxes cast shadows only where the camera cannot see.
    #[inline(never)]
    fn hides_shadows<S: Simd>(&self, simd: S, boxes: Cuboids<S>, rays: Rays<S>, lanes: u64) -> u64 {
        simd.vectorize(
            #[inline(always)]
            || {
                let [enter, exit] = rays.span(simd, boxes.padded(boxes.size() * ROUNDING), &self.obstacles.receivers);
                let from: f32x8<S> = f32x8::from_slice(simd, &SHADOW_STEPS[..LANES]);
                let to: f32x8<S> = f32x8::from_slice(simd, &SHADOW_STEPS[1..]);
                let mut hidden: u64 = lanes;
                for lane in bits(lanes & enter.simd_le(exit).to_bitmask()).map(|lane| lane as usize) {
                    let length: f32 = (exit[lane] - enter[lane]) / 2.0;
                    let (centre, half) = (boxes.centre.lane(simd, lane), boxes.half.lane(simd, lane));
                    let centre: Vectors<S> = centre.plus(rays.step.times((from + to) * length + enter[lane]));
                    let half: Vectors<S> = half.plus(rays.step.abs().times((to - from) * length));
                    let parts: Cuboids<S> = self.lighting.blurred(Cuboids { centre, half });
                    hidden &= !(u64::from(self.obstacles.hide(simd, parts, 0xff) != 0xff) << lane);
                }
                hidden
            },
        )
    }
}

//! Which views see what.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, mask32x8, u32x8};
use glam::{DVec3, Vec4};

use super::builder::View;
use super::camera::Camera;
use super::lighting::{Lighting, Rays};
use super::obstacles::Obstacles;
use super::shadow::Light;
use super::vectors::{Cuboids, LANES, ROUNDING, Vectors, flag, from_eye, has};
use crate::error::Result;
use crate::geometry::{Aabb, ConvexVolume};
use crate::simd::dispatch;
use crate::tessellator::pool::bits;

/// The camera's bit in a set of views. Shadow view `i` has bit `i + 1`.
pub(crate) const CAMERA: u32 = 1;
/// The bit of the views that a streamed camera is heading for.
pub(crate) const AHEAD: u32 = 1 << 31;
/// The bit of what a streamed camera would see, were it not hidden.
pub(crate) const LATER: u32 = 1 << 26;
/// What a streamed view has seen stays in it until it has been hidden for this many frames, so that it does not flicker.
const PATIENCE: f32 = 20.0;
/// A shadow is followed in these parts of its way. The first are short, since most shadows soon end on something.
const SHADOW_STEPS: [f32; LANES + 1] = [0.0, 0.03, 0.08, 0.16, 0.27, 0.41, 0.58, 0.78, 1.0];

/// What is remembered of eight boxes that may be hidden.
#[derive(Default)]
pub(crate) struct Hiding {
    /// The views that the last test took them out of.
    blocked: [u32; LANES],
    /// For how many frames each has been hidden from a view that it is still in.
    hidden_for: [f32; LANES],
}

impl Hiding {
    /// For a box that has changed.
    pub fn forget(&mut self, lane: usize) {
        (self.blocked[lane], self.hidden_for[lane]) = (0, 0.0);
    }
}

/// The lanes that a test is for.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    /// All that are in use, as once in each update.
    All(u64),
    /// Some that have changed since.
    Again(u64),
    /// As `All`, for boxes that stand for others inside them. They get only the test that holds for those too, or a frame
    /// would rest on which of them it has kept.
    Outer(u64),
}

/// The volumes of a frame's views, and what stands in their way.
#[derive(Default)]
pub(crate) struct Sight {
    pub eye: DVec3,
    /// Each view's bit and volume, and its range of `planes`.
    volumes: Vec<(u32, ConvexVolume, Range<usize>)>,
    planes: Vec<Vec4>,
    /// Without it, every view sees everything.
    pub culls: bool,
    /// The views that need the camera's levels throughout.
    pub sharp: u32,
    pub lighting: Lighting,
    pub obstacles: Obstacles,
}

impl Sight {
    /// A camera that sees everything.
    pub fn everywhere() -> Self {
        let mut sight: Self = Self::default();
        sight.add(CAMERA, ConvexVolume::default());
        sight
    }

    /// `margin` widens the picture, in pixels. `bounds` are the scene's.
    pub fn reset(&mut self, view: &View, camera: &Camera, margin: f64, bounds: Option<[DVec3; 2]>) -> Result<()> {
        (self.eye, self.culls, self.sharp) = (camera.eye, view.culling, CAMERA | AHEAD);
        self.volumes.clear();
        self.planes.clear();
        self.add(CAMERA, camera.volume(margin, camera.far)?);
        self.lighting.reset(view, camera, margin, bounds)?;
        for (shadow, bit) in view.shadows.iter().zip((1..).map(|index| CAMERA << index)) {
            let volume: ConvexVolume = self.lighting.add(bit, shadow, camera, margin)?;
            self.sharp |= if matches!(shadow.light, Light::None | Light::Unknown) { bit } else { 0 };
            self.add(bit, volume);
        }
        Ok(())
    }

    /// The view [ahead](AHEAD) must come last.
    pub fn add(&mut self, bit: u32, volume: ConvexVolume) {
        let first: usize = self.planes.len();
        self.planes.extend(volume.planes().iter().map(|plane| from_eye(plane, self.eye)));
        self.volumes.push((bit, volume, first..self.planes.len()));
    }

    /// Each view's bit, and the planes that it culls by.
    #[inline(always)]
    pub fn views(&self) -> impl Iterator<Item = (u32, &[Vec4])> {
        self.bounded_views().map(|(bit, planes)| (bit, if self.culls { planes } else { &[] }))
    }

    /// The same as with culling on, since that must not change a level.
    #[inline(always)]
    pub fn bounded_views(&self) -> impl Iterator<Item = (u32, &[Vec4])> {
        self.volumes.iter().map(|(bit, _, planes)| (*bit, &self.planes[planes.clone()]))
    }

    /// The bit of each view that may see a box, and whether it holds all of it. Obstacles do not count.
    pub fn overlaps(&self, bounds: Aabb) -> impl Iterator<Item = (u32, bool)> {
        self.volumes.iter().filter_map(move |(bit, volume, _)| {
            Some((*bit, volume.straddled(&bounds, if self.culls { u32::MAX } else { 0 })? == 0))
        })
    }

    /// Whether the obstacles hide all of a box from the camera.
    pub fn hides(&self, bounds: Aabb) -> bool {
        let corners = std::iter::once([bounds.min(), bounds.max()]);
        self.obstacles.is_active()
            && dispatch!(Level::new(), simd => self.obstacles.hide(simd, Cuboids::around(simd, corners, self.eye), 1))
                != 0
    }

    /// Of the views that some boxes are `near`, those that obstacles take them out of. `seen` are the views that had
    /// them before, which are tested only as time passes.
    #[inline(always)]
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

    /// Of the views that are `asked` for some boxes, those in which they make no difference. They are in the `open` ones
    /// for all that is known.
    #[inline(always)]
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

    /// Those of some `lanes` whose boxes cast their shadows only where the camera cannot see.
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

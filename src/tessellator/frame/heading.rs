//! Where a streamed camera is going.

use glam::DVec3;

use crate::geometry::ConvexVolume;
use crate::tessellator::view::{Camera, View};

/// Patches are ordered for the view this many frames on.
const FRAMES_AHEAD: f64 = 12.0;

/// A step that is this many times as long as the one before is a jump, unless it is a slight turn, in radians.
const JUMP: f64 = 4.0;
const SLIGHT_TURN: f64 = 0.05;

#[derive(Default)]
pub(super) struct Heading {
    /// The last eye and direction.
    last: Option<[DVec3; 2]>,
    /// The steps that led to them.
    steps: [DVec3; 2],
    /// Frames since the camera jumped, turned back or set off.
    steady_frames: u32,
}

impl Heading {
    /// Takes in the next frame's camera.
    pub fn follow(&mut self, camera: &Camera) {
        let now: [DVec3; 2] = [camera.eye, -camera.axes.z_axis];
        let last: [DVec3; 2] = self.last.replace(now).unwrap_or(now);
        let [shift, turn] = std::mem::replace(&mut self.steps, [now[0] - last[0], now[1] - last[1]]);
        let is_steady: bool = self.steps[0].length() <= JUMP * shift.length()
            && self.steps[0].dot(shift) >= 0.0
            && self.steps[1].length() <= JUMP * turn.length() + SLIGHT_TURN;
        self.steady_frames = if is_steady { self.steady_frames.saturating_add(1) } else { 0 };
    }

    /// Whether the last few frames tell anything of those to come.
    pub fn has_been_steady_for(&self, frames: u32) -> bool {
        self.steady_frames >= frames && !self.is_still()
    }

    /// What the camera will see if it goes on as it does. `None` if it is still, or that leads nowhere usable.
    pub fn volume_ahead(&self, view: &View) -> Option<ConvexVolume> {
        let [shift, turn] = self.has_been_steady_for(1).then_some(self.steps)?.map(|step| step * FRAMES_AHEAD);
        let mut view: View = view.clone();
        for viewpoint in &mut view.viewpoints {
            viewpoint.eye += shift;
            viewpoint.forward = viewpoint.forward.try_normalize()? + turn.clamp_length_max(1.0);
        }
        Camera::new(&view).ok()?.volume(0.0, f64::INFINITY).ok()
    }

    /// How far the eye will move in some frames, and by what angle the camera will turn. Nothing, if it is not steady.
    pub fn foresee(&self, frames: f64) -> (DVec3, f64) {
        let frames: f64 = if self.has_been_steady_for(1) { frames } else { 0.0 };
        (self.steps[0] * frames, self.steps[1].length() * frames)
    }

    pub fn is_still(&self) -> bool {
        self.steps == [DVec3::ZERO; 2]
    }
}

//! Predicts the motion of a streamed camera.

use glam::DVec3;

use crate::geometry::ConvexVolume;
use crate::tessellator::view::{Camera, View};

/// Patches are ordered for the view that is predicted this many frames ahead.
const FRAMES_AHEAD: f64 = 12.0;

/// A step that is `JUMP` times as long as the previous one is a jump. A turn is allowed `SLIGHT_TURN` radians more.
const JUMP: f64 = 4.0;
const SLIGHT_TURN: f64 = 0.05;

#[derive(Default)]
pub(super) struct Heading {
    /// The last eye and direction.
    last: Option<[DVec3; 2]>,
    /// The last change of the eye and of the direction.
    steps: [DVec3; 2],
    /// Frames since the camera jumped, reversed or started to move.
    steady_frames: u32,
}

impl Heading {
    /// Records the next frame's camera.
    pub fn follow(&mut self, camera: &Camera) {
        let now: [DVec3; 2] = [camera.eye, -camera.axes.z_axis];
        let last: [DVec3; 2] = self.last.replace(now).unwrap_or(now);
        let [shift, turn] = std::mem::replace(&mut self.steps, [now[0] - last[0], now[1] - last[1]]);
        let is_steady: bool = self.steps[0].length() <= JUMP * shift.length()
            && self.steps[0].dot(shift) >= 0.0
            && self.steps[1].length() <= JUMP * turn.length() + SLIGHT_TURN;
        self.steady_frames = if is_steady { self.steady_frames.saturating_add(1) } else { 0 };
    }

    /// Whether the camera has moved steadily for this many frames, so that its motion can be extrapolated.
    pub fn has_been_steady_for(&self, frames: u32) -> bool {
        self.steady_frames >= frames && !self.is_still()
    }

    /// The view volume extrapolated from the camera's motion. `None` if the camera is still or unsteady, or the
    /// predicted view is invalid.
    pub fn volume_ahead(&self, view: &View) -> Option<ConvexVolume> {
        let [shift, turn] = self.has_been_steady_for(1).then_some(self.steps)?.map(|step| step * FRAMES_AHEAD);
        let mut view: View = view.clone();
        for viewpoint in &mut view.viewpoints {
            viewpoint.eye += shift;
            viewpoint.forward = viewpoint.forward.try_normalize()? + turn.clamp_length_max(1.0);
        }
        Camera::new(&view).ok()?.volume(0.0, f64::INFINITY).ok()
    }

    /// The predicted shift of the eye and angle of rotation after some frames. Both are zero if the motion is not
    /// steady.
    pub fn foresee(&self, frames: f64) -> (DVec3, f64) {
        let frames: f64 = if self.has_been_steady_for(1) { frames } else { 0.0 };
        (self.steps[0] * frames, self.steps[1].length() * frames)
    }

    pub fn is_still(&self) -> bool {
        self.steps == [DVec3::ZERO; 2]
    }
}

//! Where a streamed camera is going.

use glam::DVec3;

use crate::tessellator::view::{Camera, View};

/// Patches are ordered for the view this many frames on.
const FRAMES_AHEAD: f64 = 12.0;

#[derive(Default)]
pub(super) struct Heading {
    /// The last eye and direction, and the steps that led to them.
    last: Option<[DVec3; 2]>,
    steps: [DVec3; 2],
}

impl Heading {
    /// Takes in the next frame's camera. Returns the view that it is heading for, if it moves.
    pub fn follow(&mut self, view: &View, camera: &Camera) -> Option<View> {
        let now: [DVec3; 2] = [camera.eye, -camera.axes.z_axis];
        let last: [DVec3; 2] = self.last.replace(now).unwrap_or(now);
        let before: [DVec3; 2] = std::mem::replace(&mut self.steps, [now[0] - last[0], now[1] - last[1]]);
        // A step that is far longer than the one before is a jump.
        let [shift, turn] = [0, 1].map(|it| self.steps[it].clamp_length_max(1.5 * before[it].length()) * FRAMES_AHEAD);
        let moves: bool = [shift, turn] != [DVec3::ZERO; 2] && shift.is_finite() && turn.is_finite();
        moves.then(|| View {
            eye: now[0] + shift,
            forward: now[1] + turn.clamp_length_max(1.0),
            shadows: Vec::new(),
            ..view.clone()
        })
    }

    pub fn is_still(&self) -> bool {
        self.steps == [DVec3::ZERO; 2]
    }
}

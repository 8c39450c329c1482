//! The cut of an instance that is near.

use std::sync::Arc;

use crate::error::Result;
use crate::scene::InstanceRef;
use crate::tessellator::cut::{Cut, Goal, Outcome, Streaming};
use crate::tessellator::supply::{Jobs, Store};
use crate::tessellator::view::{Camera, Sight};

#[derive(Default)]
pub(super) struct Near {
    pub cut: Cut,
    /// The cut's parts are in the frame. Until then a stream prepares the cut, while the instance keeps its LOD.
    pub is_shown: bool,
    /// The cut has been cleared, and is kept only until the deltas have reported that.
    pub is_retired: bool,
    pub is_settled: bool,
    /// The instance's stamp at the last update.
    stamp: u64,
}

/// What the updates of near cuts share.
pub(super) struct Shared<'a> {
    pub goal: Goal<'a>,
    /// As for [`Cut::update`].
    pub frames: u32,
    pub store: &'a mut Store,
    pub jobs: &'a mut Jobs,
    /// A copy of the goal's sight, which each instance transforms into its own space.
    pub sight: Option<Sight>,
}

impl Near {
    pub fn retire(&mut self) {
        self.cut.clear();
        (self.is_retired, self.is_settled) = (true, true);
    }

    /// `spent` is the number of triangles already added in this frame.
    pub fn update(&mut self, instance: &InstanceRef<'_>, spent: usize, shared: &mut Shared<'_>) -> Result<Outcome> {
        let (world, inverse) = (shared.goal, instance.placement().inverse());
        let camera: Camera = world.camera.moved(&inverse);
        let sight: &mut Sight = shared.sight.get_or_insert_with(|| world.sight.clone());
        sight.move_from(world.sight, &inverse);
        // A moving instance may have come out from behind unchanged obstacles.
        let has_moved: bool = std::mem::replace(&mut self.stamp, instance.stamp()) != self.stamp;
        sight.obstacles.is_new = world.sight.obstacles.is_new || has_moved;
        let goal: Goal<'_> = Goal {
            camera: &camera,
            sight,
            concealed: &Arc::clone(self.cut.parts.concealed()),
            may_hide: world.sight.obstacles.is_active(),
            streaming: world.streaming.map(|it| Streaming { most_new: less(it.most_new, spent), ..it }),
            ..world
        };
        let outcome: Outcome = self.cut.update(instance.scene(), goal, shared.frames, shared.store, shared.jobs)?;
        (self.is_retired, self.is_settled) = (false, self.cut.is_settled(instance.scene()));
        Ok(outcome)
    }
}

/// Subtracts from a cap, where `usize::MAX` means no cap.
fn less(cap: usize, spent: usize) -> usize {
    if cap == usize::MAX { cap } else { cap.saturating_sub(spent) }
}

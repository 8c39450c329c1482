//! One instance that may be in view, and what it shows.

use std::sync::Arc;

use glam::{DAffine3, DMat3};
use smallvec::SmallVec;

use super::level::{LodKey, Wish};
use super::lod::Lod;
use super::near::Near;
use crate::scene::{InstanceId, InstanceRef};
use crate::tessellator::part::{Copied, List, Listed, PieceId, Pose};

/// One instance of a [`Crowd`](super::Crowd).
pub(super) struct Member {
    pub id: InstanceId,
    /// The instance's stamp when it was last followed; 0 before that.
    pub stamp: u64,
    /// Hashes of what the member's shell and wish depend on. Every edit but a move changes them.
    pub keys: [u64; 2],
    /// The instance's transform now, and in the last frame.
    transform: DAffine3,
    published: DAffine3,
    /// The previous frame reported a move.
    was_moving: bool,
    /// The last search found the instance.
    pub is_found: bool,
    pub wish: Wish,
    /// `wish` must be chosen again: it is unset, or is an earlier wish whose LOD is still being finished.
    pub is_undecided: bool,
    pub shown: Option<Shown>,
    pub near: Option<Box<Near>>,
}

/// The LOD that a member shows.
pub(super) struct Shown {
    pub key: LodKey,
    pub lod: Arc<Lod>,
    /// The slots of the copies of its chunks.
    slots: SmallVec<[u32; 4]>,
}

impl Member {
    pub fn new(instance: &InstanceRef<'_>) -> Self {
        Self {
            id: instance.id,
            stamp: 0,
            keys: [0; 2],
            transform: instance.transform(),
            published: instance.transform(),
            was_moving: false,
            is_found: true,
            wish: Wish::Nothing,
            is_undecided: true,
            shown: None,
            near: None,
        }
    }

    /// The pose of pieces whose own space `now` maps to the world. `stretch` maps the prototype to that space.
    pub fn pose(&self, now: DAffine3, stretch: DMat3) -> Pose {
        let before = || Some(self.published * self.transform.inverse() * now).filter(DAffine3::is_finite);
        Pose {
            instance: self.id,
            now,
            before: (self.published != self.transform).then(before).flatten().unwrap_or(now),
            stretch,
        }
    }

    fn pose_of(&self, instance: &InstanceRef<'_>, key: LodKey) -> Pose {
        match key.is_plain() {
            true => self.pose(instance.plain_placement(), instance.plain_stretch()),
            false => self.pose(instance.placement(), instance.stretch()),
        }
    }

    /// Moves the shown LOD with the instance, or hides it if it no longer fits.
    pub fn follow(&mut self, instance: &InstanceRef<'_>, copies: &mut List<Copied>) {
        (self.stamp, self.transform) = (instance.stamp(), instance.transform());
        match &self.shown {
            Some(Shown { key, slots, .. }) if key.fits(instance) => {
                let pose: Pose = self.pose_of(instance, *key);
                for &slot in slots {
                    copies.change(slot).pose = pose;
                    copies.move_to(slot, pose.world_box(copies[slot].chunk.bounds));
                }
            }
            _ => self.hide_lod(copies),
        }
    }

    pub fn show_lod(&mut self, instance: &InstanceRef<'_>, key: LodKey, lod: &Arc<Lod>, copies: &mut List<Copied>) {
        self.hide_lod(copies);
        self.retire_cut();
        let pose: Pose = self.pose_of(instance, key);
        let copy = |(chunk, number)| copies.insert(Copied::new(chunk, number, pose), u32::MAX);
        self.shown = Some(Shown { key, lod: Arc::clone(lod), slots: lod.chunks.iter().zip(0..).map(copy).collect() });
    }

    pub fn hide_lod(&mut self, copies: &mut List<Copied>) {
        self.shown.take().into_iter().flat_map(|shown| shown.slots).for_each(|slot| copies.remove(slot));
    }

    /// The member's cut, if it is part of the frame.
    pub fn shown_cut(&self) -> Option<&Near> {
        self.near.as_deref().filter(|near| near.is_shown && !near.is_retired)
    }

    pub fn retire_cut(&mut self) {
        // A cut that is being prepared is still wanted, whichever LOD stands in for it.
        if self.wish != Wish::Cut {
            self.near.take_if(|near| !near.is_shown);
            self.near.iter_mut().filter(|near| !near.is_retired).for_each(|near| near.retire());
        }
    }

    /// Drops everything that the member shows.
    pub fn clear(&mut self, copies: &mut List<Copied>) {
        (self.wish, self.is_undecided) = (Wish::Nothing, true);
        self.hide_lod(copies);
        self.retire_cut();
    }

    /// Ends a frame, after `copies` has been published. Appends the slots of the member's copies that have moved to
    /// `moved`.
    pub fn publish(&mut self, copies: &mut List<Copied>, removed: &mut Vec<PieceId>, moved: &mut Vec<u32>) {
        let is_moving: bool = self.published != self.transform;
        let has_stopped: bool = std::mem::replace(&mut self.was_moving, is_moving) && !is_moving;
        for &slot in self.shown.iter().flat_map(|shown| &shown.slots).filter(|_| is_moving || has_stopped) {
            let copy: &mut Copied = copies.change(slot);
            copy.pose.before = if is_moving { copy.pose.before } else { copy.pose.now };
            moved.extend((is_moving && copy.head().is_kept()).then_some(slot));
        }
        if let Some(near) = self.near.as_mut().filter(|near| near.is_shown) {
            let parts = &mut near.cut.parts;
            parts.pose.filter(|_| has_stopped).into_iter().for_each(|it| parts.set_pose(Pose { before: it.now, ..it }));
            parts.publish(removed);
        }
        self.near.take_if(|near| near.is_retired);
        self.published = self.transform;
    }
}

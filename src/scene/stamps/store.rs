//! Storage for a scene's stamps.

use std::collections::BTreeMap;

use glam::DVec3;

use super::stamp::{Space, Stamp};
use crate::scene::handle::StampId;
use crate::scene::tree::{BoxTree, boxes_meet};

#[derive(Default)]
pub(in crate::scene) struct Stamps {
    pub all: BTreeMap<StampId, Stamp>,
    /// The bounding boxes of the stamps that belong to no instance.
    boxes: BoxTree<StampId>,
}

impl Stamps {
    pub fn insert(&mut self, id: StampId, stamp: Stamp) {
        self.boxes.extend((stamp.space == Space::World).then(|| (stamp.bounds(), id)).into_iter().collect());
        self.all.insert(id, stamp);
    }

    pub fn remove(&mut self, id: StampId) -> Option<Stamp> {
        let stamp: Stamp = self.all.remove(&id)?;
        if stamp.space == Space::World {
            self.boxes.remove(stamp.bounds(), id);
        }
        Some(stamp)
    }

    /// The stamps that belong to no instance and whose boxes intersect `region`.
    pub(super) fn meeting(&self, region: [DVec3; 2]) -> Vec<StampId> {
        let mut found: Vec<StampId> = Vec::new();
        if !self.all.is_empty() {
            self.boxes.root().search(&|bounds| boxes_meet(bounds, region), &mut |id| found.push(id));
        }
        found
    }
}

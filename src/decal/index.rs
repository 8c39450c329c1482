//! A spatial index of decal boxes, with one tree for each space.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::ids::DecalId;
use super::projector::{Projector, Space};
use crate::scene::{BoxTree, boxes_meet};

#[derive(Default)]
pub(super) struct Index {
    /// Empty trees are removed.
    trees: FxHashMap<Space, BoxTree<DecalId>>,
}

impl Index {
    pub fn is_empty(&self) -> bool {
        self.trees.is_empty()
    }

    pub fn extend(&mut self, decals: &[(DecalId, Projector)]) {
        let mut boxes: FxHashMap<Space, Vec<([DVec3; 2], DecalId)>> = FxHashMap::default();
        decals.iter().for_each(|(id, it)| boxes.entry(it.space()).or_default().push((it.bounds, *id)));
        boxes.into_iter().for_each(|(space, boxes)| self.trees.entry(space).or_default().extend(boxes));
    }

    pub fn remove(&mut self, id: DecalId, projector: &Projector) {
        let Some(tree) = self.trees.get_mut(&projector.space()) else { return };
        tree.remove(projector.bounds, id);
        if tree.bounds().is_none() {
            self.trees.remove(&projector.space());
        }
    }

    /// The bounds of all the decals in a space, if it has any.
    pub fn bounds(&self, space: Space) -> Option<[DVec3; 2]> {
        self.trees.get(&space)?.bounds()
    }

    /// Appends the decals in a space whose boxes overlap `bounds`.
    pub fn meeting(&self, space: Space, bounds: impl FnOnce() -> [DVec3; 2], out: &mut Vec<DecalId>) {
        if let Some(tree) = self.trees.get(&space) {
            let bounds: [DVec3; 2] = bounds();
            tree.root().search(&|own| boxes_meet(own, bounds), &mut |id| out.push(id));
        }
    }
}

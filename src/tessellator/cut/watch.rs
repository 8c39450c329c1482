//! Watchers track the visibility of seams that need patches which are themselves out of view.
//!
//! One triangle of a bevel, a step or a cap can reach along a whole seam. While such a seam is in view, every patch on
//! its edge is needed. All its sides watch the same box, so they agree.

use super::forest::{Cut, Pass};
use super::node::{Tree, Watcher};
use crate::geometry::Aabb;
use crate::scene::Junction;
use crate::tessellator::view::{AHEAD, Kind};

impl Cut {
    /// Adds the watchers of a tree that has halves. An undivided tree needs none, since it is needed whenever its seams
    /// are.
    pub(super) fn watch(&mut self, pass: &Pass<'_>, tree: u32) {
        for (seam, own, ends) in pass.scene.seams(self.trees[tree].id).filter(|(seam, ..)| seam.sides.len() > 1) {
            let mut add = |[from, to]: [&Junction; 2]| {
                let bounds: Aabb = Aabb::from_points([from, to].map(|end| end.point.position()));
                let slot: u32 = self.watchers.insert(Watcher { tree, edge: seam.sides[own].edge });
                let (boxes, place) = self.watchers.lanes_mut(slot);
                boxes.set(place, bounds.padded(from.reach.max(to.reach)), u32::MAX);
                _ = boxes.test(pass.goal.sight, Kind::Seam, 1 << place);
                self.trees[tree].watchers.push(slot);
            };
            match seam.is_continuous {
                true => ends.into_iter().filter(|end| !end.is_continuous).for_each(|end| add([end; 2])),
                false => add(ends),
            }
        }
        self.note_whole_edges(tree);
    }

    pub(super) fn unwatch(&mut self, tree: u32) {
        let Tree { watchers, whole_edges, .. } = &mut self.trees[tree];
        std::mem::take(watchers).into_iter().for_each(|slot| _ = self.watchers.remove(slot));
        *whole_edges = [0; 2];
    }

    pub(super) fn test_watchers(&mut self, pass: &Pass<'_>) {
        let mut changed: Vec<u32> = std::mem::take(&mut self.changed);
        for (first, used, boxes) in self.watchers.pages() {
            changed.extend(boxes.test(pass.goal.sight, Kind::Seam, used).map(|place| first + place));
        }
        changed.iter_mut().for_each(|slot| *slot = self.watchers[*slot].tree);
        changed.sort_unstable();
        changed.dedup();
        changed.drain(..).for_each(|tree| self.note_whole_edges(tree));
        self.changed = changed;
    }

    fn note_whole_edges(&mut self, tree: u32) {
        let Tree { watchers, whole_edges, root, .. } = &mut self.trees[tree];
        let before: [u32; 2] = std::mem::take(whole_edges);
        for &slot in &*watchers {
            let ((boxes, place), edge) = (self.watchers.lanes(slot), self.watchers[slot].edge);
            whole_edges[0] |= u32::from(boxes.views(place) != 0) << edge;
            whole_edges[1] |= u32::from(boxes.views(place) & !AHEAD != 0) << edge;
        }
        let (root, changed) = (*root, (before[0] ^ whole_edges[0]) | (before[1] ^ whole_edges[1]));
        self.make_edges_due(root, changed);
    }

    fn make_edges_due(&mut self, slot: u32, edges: u32) {
        if self.nodes[slot].edges() & edges != 0 {
            self.make_due(slot);
            self.nodes[slot].halves.into_iter().flatten().for_each(|half| self.make_edges_due(half, edges));
        }
    }
}

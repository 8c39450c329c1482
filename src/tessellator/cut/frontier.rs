//! An incremental search of the scene's R-trees for the facets that may be in view.
//!
//! A search keeps the boxes that it rejected, as the *frontier*. No other facet can be in view until a view sees one of
//! those boxes, and the search then resumes inside that box alone. A stream also resumes inside occluded boxes, a few
//! facets at a time.

use std::cmp::Reverse;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::goal::Goal;
use crate::geometry::Aabb;
use crate::scene::{Branch, FacetId, Node, Scene, boxes_meet};
use crate::tessellator::pool::Pool;
use crate::tessellator::view::{AHEAD, Boxes, CAMERA, LATER, ROUNDING};

pub(super) type Corners = [DVec3; 2];

#[derive(Default)]
pub(super) struct Frontier {
    pub boxes: Pool<Corners, Boxes>,
    /// Every box is padded by this much, so the search finds all sides of any seam that reaches no farther.
    pub pad: f64,
    /// The numbers of boxes, and of trees that no view wants, after the last full search.
    pub searched_boxes: usize,
    pub searched_idle: usize,
    pub searches: u32,
    /// Edits have put boxes out of date.
    pub is_stale: bool,
    /// Some boxes are occluded, and are kept for a later search.
    pub has_hidden: bool,
    /// The search enters occluded boxes until it has found this many more facets that have no tree.
    pub spare: usize,
    // Working memory.
    pub found: Vec<FacetId>,
    pub seen: Vec<u32>,
}

/// What a search reads.
pub(super) struct Search<'a> {
    scene: &'a Scene,
    goal: &'a Goal<'a>,
    planted: &'a FxHashMap<FacetId, u32>,
}

impl<'a> Search<'a> {
    pub fn new(scene: &'a Scene, goal: &'a Goal<'a>, planted: &'a FxHashMap<FacetId, u32>) -> Self {
        Self { scene, goal, planted }
    }
}

impl Frontier {
    pub fn bytes(&self) -> usize {
        self.boxes.bytes() + self.found.capacity() * size_of::<FacetId>() + self.seen.capacity() * 4
    }

    /// Lists the facets that may be in view, and adds the rejected boxes to the frontier. With a `region`, boxes whose
    /// centres are outside it are not added.
    pub fn search(&mut self, search: &Search<'_>, region: Option<Corners>) {
        // Rounding can shift the centre of a padded box.
        let region: Option<Corners> = region.map(|[low, high]| {
            let rounding: f64 = (low.abs().max(high.abs()).max_element() + self.pad) * 1e-9;
            [low - rounding, high + rounding]
        });
        search.scene.roots().into_iter().for_each(|root| self.search_in(search, root, region));
    }

    /// Lists some hidden facets, the nearest first.
    pub fn search_hidden(&mut self, search: &Search<'_>) {
        let is_hidden = |&slot: &u32| self.boxes.lanes(slot).0.views(self.boxes.lanes(slot).1) == LATER;
        let distance =
            |[low, high]: Corners| search.goal.sight.eye.clamp(low, high).distance_squared(search.goal.sight.eye);
        let mut hidden: Vec<u32> = self.boxes.slots().filter(is_hidden).collect();
        hidden.sort_by_cached_key(|&slot| Reverse(distance(self.boxes[slot]).to_bits()));
        while let Some(slot) = hidden.pop().filter(|_| self.spare > 0) {
            let region: Corners = self.boxes.remove(slot);
            self.search(search, Some(region));
        }
    }

    fn search_in(&mut self, search: &Search<'_>, branch: Branch<'_>, region: Option<Corners>) {
        search.scene.for_each_child(branch, |[low, high], node| {
            let holds = |point: DVec3| region.is_none_or(|region| boxes_meet(region, [point; 2]));
            match node {
                _ if region.is_some_and(|region| !boxes_meet(region, [low, high])) => {}
                Node::Branch(branch) if !holds(low) || !holds(high) => self.search_in(search, branch, region),
                _ => match (self.overlap(search, [low, high]), node) {
                    (None, _) if holds(low.midpoint(high)) => self.add([low, high]),
                    (None, _) => {}
                    (Some(_), Node::Branch(branch)) => self.search_in(search, branch, None),
                    (Some(is_inside), Node::Facet(id)) => self.list(search, id, is_inside),
                },
            }
        });
    }

    /// `None` if no view sees a box. Otherwise, whether some view contains all of it.
    fn overlap(&mut self, search: &Search<'_>, [low, high]: Corners) -> Option<bool> {
        // A rejected box must also fail the coarser `f32` test that the frontier and the parts get.
        let size: f64 = (low - search.goal.sight.eye).abs().max((high - search.goal.sight.eye).abs()).element_sum()
            + 3.0 * self.pad;
        let grown: Aabb = Aabb::new(low, high).padded(self.pad + size * f64::from(4.0 * ROUNDING));
        let (sight, mut views, mut is_inside) = (search.goal.sight, 0, false);
        sight.overlaps(grown).for_each(|(bit, holds)| (views, is_inside) = (views | bit, is_inside | holds));
        if views & !AHEAD == CAMERA && self.spare == 0 && sight.hides(grown) {
            self.has_hidden |= sight.obstacles.keeps_hidden;
            return None;
        }
        (views != 0).then_some(is_inside && !sight.obstacles.is_active())
    }

    fn add(&mut self, corners: Corners) {
        let slot: u32 = self.boxes.insert(corners);
        let (boxes, place) = self.boxes.lanes_mut(slot);
        boxes.set(place, Aabb::new(corners[0], corners[1]).padded(self.pad), u32::MAX);
    }

    fn list(&mut self, &Search { scene, goal, planted }: &Search<'_>, id: FacetId, is_inside: bool) {
        self.found.push(id);
        if self.spare > 0 && !planted.contains_key(&id) {
            self.spare -= 1;
        }
        if is_inside || !goal.detail || scene.reach(id) <= self.pad {
            return;
        }
        // A seam or a cap in view needs all its sides, which may be out of view. It lies in its keeper's box.
        for (seam, own, [junction, _]) in scene.seams(id) {
            if seam.keeper == Some(own) {
                self.found.extend(seam.sides.iter().map(|side| side.facet));
            }
            if junction.keeper == Some(id) {
                self.found.extend(junction.facets());
            }
        }
    }
}

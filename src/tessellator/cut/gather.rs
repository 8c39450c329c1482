//! Finds the facets that need trees: those whose shells or seams may be in view. Some trees outlive their visibility.
//!
//! A search keeps the boxes that it rejected, as the *frontier*. No other facet can be in view until a view sees one of
//! those boxes, and the search then resumes inside that box alone. A stream also resumes inside occluded boxes, a few
//! facets at a time.

use std::cmp::Reverse;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::forest::{Census, Cut, Pass};
use super::goal::Goal;
use super::lanes::EXPIRED;
use crate::geometry::Aabb;
use crate::scene::{Branch, FacetId, Node, Scene, boxes_meet};
use crate::simd::bits;
use crate::tessellator::pool::{PAGE, Pool, recycle};
use crate::tessellator::view::{AHEAD, Boxes, CAMERA, Kind, LATER, ROUNDING};

type Corners = [DVec3; 2];

/// An update adds about `HIDDEN_FACETS` occluded facets, as long as at most `HIDDEN_JOBS` jobs are open.
const HIDDEN_FACETS: usize = 64;
const HIDDEN_JOBS: usize = 32;

#[derive(Default)]
pub(super) struct Frontier {
    boxes: Pool<Corners, Boxes>,
    /// Every box is padded by this much, so the search finds all sides of any seam that reaches no farther.
    pad: f64,
    /// The numbers of boxes, and of trees that no view wants, after the last full search.
    searched_boxes: usize,
    searched_idle: usize,
    searches: u32,
    /// Edits have put boxes out of date.
    pub is_stale: bool,
    /// Some boxes are occluded, and are kept for a later search.
    pub has_hidden: bool,
    /// The search enters occluded boxes until it has found this many more facets that have no tree.
    spare: usize,
    // Working memory.
    found: Vec<FacetId>,
    seen: Vec<u32>,
}

/// What a search reads.
struct Search<'a> {
    scene: &'a Scene,
    goal: &'a Goal<'a>,
    planted: &'a FxHashMap<FacetId, u32>,
}

impl<'a> Search<'a> {
    fn new(pass: &'a Pass<'a>, planted: &'a FxHashMap<FacetId, u32>) -> Self {
        Self { scene: pass.scene, goal: &pass.goal, planted }
    }
}

impl Frontier {
    pub fn bytes(&self) -> usize {
        self.boxes.bytes() + self.found.capacity() * size_of::<FacetId>() + self.seen.capacity() * 4
    }

    /// Lists the facets that may be in view, and adds the rejected boxes to the frontier. With a `region`, boxes whose
    /// centres are outside it are not added.
    fn search(&mut self, search: &Search<'_>, region: Option<Corners>) {
        // Rounding can shift the centre of a padded box.
        let region: Option<Corners> = region.map(|[low, high]| {
            let rounding: f64 = (low.abs().max(high.abs()).max_element() + self.pad) * 1e-9;
            [low - rounding, high + rounding]
        });
        search.scene.roots().into_iter().for_each(|root| self.search_in(search, root, region));
    }

    /// Lists some hidden facets, the nearest first.
    fn search_hidden(&mut self, search: &Search<'_>) {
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

impl Cut {
    /// Adds the facets that may have come into view. If much of the retained state is unused, it searches the whole
    /// scene again.
    pub(super) fn gather(&mut self, pass: &Pass<'_>) {
        let (frontier, Census { wanted, expired, .. }) = (&mut self.frontier, self.census);
        let is_wasteful: bool = expired > 2 * frontier.searched_idle + wanted + PAGE
            || frontier.boxes.len() > 2 * (frontier.searched_boxes + self.trees.len()) + PAGE;
        frontier.has_hidden = false;
        for (first, used, boxes) in frontier.boxes.pages() {
            let changed = boxes.test(pass.goal.sight, Kind::Branch, used);
            frontier
                .seen
                .extend(changed.filter(|&place| boxes.views(place as usize) & !LATER != 0).map(|place| first + place));
            frontier.has_hidden |=
                pass.goal.sight.obstacles.keeps_hidden && bits(used).any(|it| boxes.views(it as usize) == LATER);
        }
        // Every search adds occluded facets if it can, since a box that is left for later costs another search.
        let may_prefetch: bool = pass.goal.sight.obstacles.keeps_hidden && self.open_jobs <= HIDDEN_JOBS;
        frontier.spare = if may_prefetch { HIDDEN_FACETS } else { 0 };
        // Where much is new, as after a jump, one search is quicker than many.
        if frontier.searches == 0
            || frontier.is_stale
            || is_wasteful
            || frontier.seen.len() > PAGE.max(self.trees.len() / 8)
        {
            return self.gather_anew(pass);
        }
        while let Some(slot) = frontier.seen.pop() {
            let region: Corners = frontier.boxes.remove(slot);
            frontier.search(&Search::new(pass, &self.tree_of), Some(region));
        }
        if frontier.has_hidden && frontier.spare > 0 && pass.goal.is_tending() {
            frontier.search_hidden(&Search::new(pass, &self.tree_of));
        }
        self.plant_found(pass);
    }

    /// Adds the facets that an edit has put in a box.
    pub(super) fn gather_in(&mut self, pass: &Pass<'_>, region: Corners) {
        self.frontier.search(&Search::new(pass, &self.tree_of), Some(region));
        self.plant_found(pass);
    }

    fn gather_anew(&mut self, pass: &Pass<'_>) {
        let (pad, searches) = (pass.scene.least_full_reach(), self.frontier.searches.wrapping_add(1).max(1));
        self.frontier = Frontier { pad, searches, spare: self.frontier.spare, ..Frontier::default() };
        self.frontier.search(&Search::new(pass, &self.tree_of), None);
        // Remove lost trees first, so that the new ones reuse their slots.
        self.frontier
            .found
            .retain(|id| self.tree_of.get(id).inspect(|&&tree| self.trees[tree].found_by = searches).is_none());
        let has_expired = |cut: &Self, tree: u32| {
            let (lanes, place) = cut.nodes.lanes(cut.trees[tree].root);
            lanes.status(place) & EXPIRED != 0
        };
        let is_lost =
            |&tree: &u32| self.trees[tree].found_by != searches && (!pass.goal.lingers() || has_expired(self, tree));
        self.trees.slots().filter(is_lost).collect::<Vec<u32>>().into_iter().for_each(|tree| self.fell(tree));
        self.plant_found(pass);
        self.tree_of.shrink_to(2 * self.tree_of.len());
        self.frontier.searched_boxes = self.frontier.boxes.len();
        self.frontier.searched_idle = self.trees.slots().filter(|&tree| has_expired(self, tree)).count();
    }

    fn plant_found(&mut self, pass: &Pass<'_>) {
        let mut found: Vec<FacetId> = std::mem::take(&mut self.frontier.found);
        found.iter().for_each(|&id| _ = self.plant(pass, id));
        recycle(&mut found);
        (self.frontier.found, self.frontier.spare) = (found, 0);
        self.frontier.boxes.shrink();
    }
}

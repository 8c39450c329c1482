//! Finds the facets that need trees: those whose shells or seams may be in view. Some trees outlive their visibility.

use super::forest::{Census, Cut, Pass};
use super::frontier::{Corners, Frontier, Search};
use super::lanes::EXPIRED;
use super::survey::beside;
use crate::scene::{FacetId, Scene};
use crate::simd::bits;
use crate::tessellator::pool::{PAGE, recycle};
use crate::tessellator::view::{Kind, LATER};

/// An update adds about `HIDDEN_FACETS` occluded facets, as long as at most `HIDDEN_JOBS` jobs are open.
const HIDDEN_FACETS: usize = 64;
const HIDDEN_JOBS: usize = 32;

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
            frontier.search(&Search::new(pass.scene, &pass.goal, &self.tree_of), Some(region));
        }
        if frontier.has_hidden && frontier.spare > 0 && pass.goal.is_tending() {
            frontier.search_hidden(&Search::new(pass.scene, &pass.goal, &self.tree_of));
        }
        self.plant_found(pass);
    }

    /// Adds the facets that an edit has put in a box.
    pub(super) fn gather_in(&mut self, pass: &Pass<'_>, region: Corners) {
        self.frontier.search(&Search::new(pass.scene, &pass.goal, &self.tree_of), Some(region));
        self.plant_found(pass);
    }

    fn gather_anew(&mut self, pass: &Pass<'_>) {
        let (pad, searches) = (pass.scene.least_full_reach(), self.frontier.searches.wrapping_add(1).max(1));
        self.frontier = Frontier { pad, searches, spare: self.frontier.spare, ..Frontier::default() };
        self.frontier.search(&Search::new(pass.scene, &pass.goal, &self.tree_of), None);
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
        let scene: &Scene = pass.scene;
        let prepare = pass.shares(found.len()).then_some(|| scene.prepare_surveys());
        beside(prepare, || found.iter().for_each(|&id| _ = self.plant(pass, id)));
        recycle(&mut found);
        (self.frontier.found, self.frontier.spare) = (found, 0);
        self.frontier.boxes.shrink();
    }
}

//! Which facets have trees: those whose shells or seams may be in view, and some that are near it.
//!
//! A search keeps the boxes that it turned away. Until a view sees one of those, no other facet can be in view.

use glam::DVec3;

use super::forest::{Cut, Pass};
use crate::geometry::{Aabb, ConvexVolume};
use crate::scene::{FacetId, Overlap, boxes_meet};
use crate::tessellator::pool::{PAGE, recycle};
use crate::tessellator::view::{Boxes, ROUNDING};

/// A search that follows another takes in what is outside the views by this share of the widest window there.
const MARGIN: f64 = 0.5;

#[derive(Default)]
pub(super) struct Frontier {
    pages: Vec<Boxes>,
    len: usize,
    /// How many boxes the last whole search left.
    searched_len: usize,
    /// The most nodes that were needed since.
    most_needed: usize,
    searches: u32,
    /// Edits have put boxes out of date.
    pub is_stale: bool,
    /// Working memory.
    found: Vec<FacetId>,
}

impl Frontier {
    pub fn bytes(&self) -> usize {
        self.pages.capacity() * size_of::<Boxes>() + self.found.capacity() * size_of::<FacetId>()
    }

    fn add(&mut self, bounds: Aabb) {
        self.pages.resize_with(self.len / PAGE + 1, Boxes::default);
        self.pages[self.len / PAGE].set(self.len % PAGE, bounds, u32::MAX);
        self.len += 1;
    }

    fn is_seen(&mut self, pass: &Pass<'_>) -> bool {
        let used = |page: usize| u64::MAX >> (PAGE - (self.len - page * PAGE).min(PAGE));
        let mut pages = self.pages.iter_mut().enumerate();
        pages.any(|(page, boxes)| boxes.test(pass.goal.sight, u32::MAX, used(page)).next().is_some())
    }
}

impl Cut {
    /// Searches the scene again, if something new may be in view, or most of what is kept no longer is.
    pub(super) fn gather(&mut self, pass: &Pass<'_>, needed_nodes: usize) {
        let frontier: &mut Frontier = &mut self.frontier;
        frontier.most_needed = frontier.most_needed.max(needed_nodes);
        let is_wasteful: bool =
            2 * needed_nodes < frontier.most_needed || frontier.len > 2 * frontier.searched_len + PAGE;
        if !(frontier.searches == 0 || frontier.is_stale || is_wasteful || frontier.is_seen(pass)) {
            return;
        }
        frontier.pages.clear();
        (frontier.len, frontier.most_needed, frontier.is_stale) = (0, 0, false);
        self.search(pass, None);
        let frontier: &mut Frontier = &mut self.frontier;
        (frontier.searched_len, frontier.searches) = (frontier.len, frontier.searches.wrapping_add(1).max(1));
        frontier.pages.shrink_to(2 * frontier.pages.len());
        let (number, mut found) = (frontier.searches, std::mem::take(&mut frontier.found));
        // Those that go make room for those that come.
        found.retain(|id| self.tree_of.get(id).inspect(|&&tree| self.trees[tree].found_by = number).is_none());
        let mut lost: Vec<u32> = std::mem::take(&mut self.changed);
        lost.extend(self.trees.slots().filter(|&tree| self.trees[tree].found_by != number));
        lost.drain(..).for_each(|tree| self.fell(tree));
        (self.changed, self.frontier.found) = (lost, found);
        self.plant_found(pass);
        self.tree_of.shrink_to(2 * self.tree_of.len());
    }

    /// Takes in the facets that an edit has put in a box.
    pub(super) fn gather_in(&mut self, pass: &Pass<'_>, region: [DVec3; 2]) {
        self.search(pass, Some(region));
        self.plant_found(pass);
    }

    fn plant_found(&mut self, pass: &Pass<'_>) {
        let mut found: Vec<FacetId> = std::mem::take(&mut self.frontier.found);
        found.iter().for_each(|&id| _ = self.plant(pass, id));
        recycle(&mut found);
        self.frontier.found = found;
    }

    /// Lists the facets of the whole scene or of a region of it, and adds to the frontier.
    fn search(&mut self, &Pass { scene, goal, .. }: &Pass<'_>, region: Option<[DVec3; 2]>) {
        let mut found: Vec<FacetId> = std::mem::take(&mut self.frontier.found);
        let share: f64 = if self.frontier.searches == 0 { 0.0 } else { MARGIN };
        let ([least, slope], eye) = (goal.widest().map(|width| width * share), goal.camera.eye);
        let test = |[low, high]: [DVec3; 2]| -> Overlap {
            if region.is_some_and(|region| !boxes_meet(region, [low, high])) {
                return Overlap::Outside;
            }
            // What is turned away must also fail the rougher test that the frontier and the parts get.
            let rounding: f64 = (low - eye).abs().max((high - eye).abs()).element_sum() * f64::from(4.0 * ROUNDING);
            let grown: Aabb =
                Aabb::new(low, high).padded(rounding + least + slope * eye.clamp(low, high).distance(eye));
            let overlap = |volume: &ConvexVolume| match volume.straddled(&grown, u32::MAX) {
                None => Overlap::Outside,
                Some(0) if region.is_none() => Overlap::Inside,
                Some(_) => Overlap::Partly,
            };
            let overlap: Overlap = goal.sight.volumes().map(overlap).max().unwrap_or(Overlap::Outside);
            if overlap == Overlap::Outside {
                self.frontier.add(Aabb::new(low, high));
            }
            overlap
        };
        scene.search(test, |id, overlap| {
            found.push(id);
            if overlap == Overlap::Inside || !goal.detail || scene.facet(id).cells.is_none() {
                return;
            }
            // A seam or a cap in view needs all its sides, and those may lie outside. It is in its keeper's box.
            for (seam, own, [junction, _]) in scene.seams(id) {
                if seam.keeper == Some(own) {
                    found.extend(seam.sides.iter().map(|side| side.facet));
                }
                if junction.keeper == Some(id) {
                    found.extend(junction.facets());
                }
            }
        });
        self.frontier.found = found;
    }
}

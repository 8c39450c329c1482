//! How a cut follows the scene's edits. Only the nodes that an edit touches are measured again.

use std::collections::BTreeMap;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::forest::{Cut, Pass};
use super::node::{Node, Surface, Tree, Wish};
use super::regions::Regions;
use super::stuff::Stuff;
use crate::height::{CellRect, Mip};
use crate::scene::{Edit, FacetId, MaterialId, Rect, rects_meet};
use crate::tessellator::part::Region;
use crate::tessellator::patch::tiled;

/// With more edited regions than this, one search of the whole scene is quicker than one of each.
const MOST_REGIONS: usize = 64;

/// What an edit has changed in a facet.
#[derive(Clone, Copy)]
enum Change<'a> {
    Anything,
    /// These samples of its material.
    Written(&'a [CellRect]),
    /// Its imprints in these places.
    Pressed(&'a [Rect]),
}

impl Cut {
    /// Drops the trees of facets that were removed or rebuilt. The remaining nodes are then safe to test.
    pub(super) fn drop_edited(&mut self, pass: &Pass<'_>) {
        let Some(edits) = pass.scene.edits_since(self.revision) else {
            let mut all: Vec<FacetId> = self.tree_of.keys().copied().collect();
            all.sort_unstable();
            return all.into_iter().for_each(|id| self.forget(pass, id));
        };
        for edit in edits {
            match edit {
                Edit::Forgot(id) => self.forget(pass, id),
                Edit::Pressed(id, _) if self.tree_of.get(&id).is_some_and(|&it| self.is_gone(pass, it)) => {
                    self.forget(pass, id)
                }
                _ => {}
            }
        }
    }

    fn is_gone(&self, pass: &Pass<'_>, tree: u32) -> bool {
        let Tree { id, stamp, .. } = self.trees[tree];
        !pass.scene.has_facet(id) || pass.scene.facet(id).stamp != stamp
    }

    fn forget(&mut self, pass: &Pass<'_>, id: FacetId) {
        self.seams.forget(&mut self.parts, id);
        let Some(&tree) = self.tree_of.get(&id) else { return };
        if self.is_gone(pass, tree) {
            return self.fell(tree);
        }
        self.unwatch(tree);
        self.trees[tree].is_forgotten = true;
        self.forgotten.push(tree);
    }

    /// Measures the edited nodes again, and adds the facets that the edits have created.
    pub(super) fn follow_edits(&mut self, pass: &Pass<'_>) {
        for tree in std::mem::take(&mut self.forgotten) {
            if self.trees.contains(tree) && std::mem::take(&mut self.trees[tree].is_forgotten) {
                let Tree { root, reach, .. } = &mut self.trees[tree];
                let root: u32 = *root;
                *reach = None;
                self.measure_again(pass, root, Change::Anything);
                if self.nodes[root].halves.is_some() {
                    self.watch(pass, tree);
                }
            }
        }
        let known = std::mem::replace(&mut self.revision, pass.scene.revision());
        let Some(edits) = pass.scene.edits_since(known) else { return self.frontier.is_stale = true };
        let (mut written, mut regions) = (FxHashMap::<MaterialId, Vec<CellRect>>::default(), Vec::<[DVec3; 2]>::new());
        let mut pressed: BTreeMap<FacetId, Vec<Rect>> = BTreeMap::new();
        for edit in edits {
            match edit {
                Edit::Heights(material, rect) => written.entry(material).or_default().push(rect),
                Edit::Region(region) => regions.push(region),
                Edit::Pressed(id, rect) => pressed.entry(id).or_default().push(rect),
                Edit::Forgot(_) => {}
            }
        }
        if !written.is_empty() {
            let users = self.trees.slots().map(|tree| &self.trees[tree]);
            let users: Vec<(u32, &Vec<CellRect>)> =
                users.filter_map(|tree| Some((tree.root, written.get(&tree.material)?))).collect();
            users.into_iter().for_each(|(root, rects)| self.measure_again(pass, root, Change::Written(rects)));
        }
        for (id, rects) in pressed {
            let root: Option<u32> = self.tree_of.get(&id).map(|&tree| self.trees[tree].root);
            root.into_iter().for_each(|root| self.measure_again(pass, root, Change::Pressed(&rects)));
        }
        match regions.len() > MOST_REGIONS {
            true => self.frontier.is_stale = true,
            false => regions.into_iter().for_each(|region| self.gather_in(pass, region)),
        }
    }

    /// Measures a node and its descendants again, where the change touches them.
    fn measure_again(&mut self, pass: &Pass<'_>, slot: u32, change: Change<'_>) {
        let written: Option<&[CellRect]> = if let Change::Written(rects) = change { Some(rects) } else { None };
        if let Change::Pressed(rects) = change {
            let read = self.read_by(pass, slot).map(|(regions, window)| regions.facet.rect_of(window));
            if !read.is_some_and(|read| rects.iter().any(|&rect| rects_meet(rect, read))) {
                return;
            }
        } else {
            let watched: Option<u64> = self.watched_key(pass, slot);
            if std::mem::replace(&mut self.nodes[slot].watched, watched) == watched && written.is_some() {
                return;
            }
        }
        let node: &mut Node = &mut self.nodes[slot];
        node.shown.iter_mut().for_each(|shown| shown.is_stale |= written.is_none() || shown.source.is_some());
        let (before, is_root) = (node.stuff().copied(), node.parent.is_none());
        if !matches!(node.surface, Surface::Unmeasured) {
            self.measure(pass, slot);
        }
        if is_root {
            self.shape_root(pass, slot);
        }
        if self.nodes[slot].stuff() != before.as_ref() {
            self.revise_wish(pass, slot, before, written);
        }
        self.nodes[slot].halves.into_iter().flatten().for_each(|half| self.measure_again(pass, half, change));
        self.make_due(slot);
    }

    /// Updates a node's wish after an edit. Keys cover some samples around a window, and tiles cover many more. A
    /// waiting frame reacts to all of them, so that it equals a new tessellator's. A stream keeps the patch that it has
    /// ordered, which is correct or nearly so.
    fn revise_wish(&mut self, pass: &Pass<'_>, slot: u32, before: Option<Stuff>, written: Option<&[CellRect]>) {
        let (regions, node) = (self.regions(pass.scene, slot), &mut self.nodes[slot]);
        let now: Option<Stuff> = node.stuff().copied();
        if let Some(((regions, shown), (before, now))) = regions.as_ref().zip(node.shown.as_mut()).zip(before.zip(now))
        {
            // Raise the error of the shown patch, so that a stream orders a rough patch first if the change is large.
            shown.error += (before.stamps.differs_by(&now.stamps) * regions.material.units.scale.abs()) as f32;
        }
        let both = before.zip(now).filter(|(before, now)| before.fit == now.fit);
        let Some((before, now)) = both.filter(|_| pass.goal.streaming.is_some()) else {
            if matches!(node.wish, Wish::Patch { .. }) {
                (node.wish, node.is_complete) = (Wish::Nothing, false);
            }
            return;
        };
        let is_untouched = |((regions, region), rects): ((Regions<'_>, Region), &[CellRect])| {
            // A composite's keys cover little more than the window.
            regions.heights.map().is_some_and(|heights| !rects.iter().any(|&rect| heights.shows(region.window, rect)))
        };
        if regions.zip(node.region).zip(written).is_some_and(is_untouched) {
            node.sources().filter(|it| it.summary == before.summary).for_each(|it| it.summary = now.summary);
        } else {
            node.is_complete = false;
        }
    }

    /// The samples that shading a node's part can read.
    fn read_by<'a>(&self, pass: &Pass<'a>, slot: u32) -> Option<(Regions<'a>, CellRect)> {
        let (regions, node) = (self.regions(pass.scene, slot)?, &self.nodes[slot]);
        // Normals read one sample around the vertices, which a mitre can slide out of the window.
        let may_slide: bool = matches!(node.surface, Surface::Unmeasured) || !regions.trims().mitres.is_empty();
        let steps = DVec3::AXES.map(|axis| regions.facet.chart.grid_step(axis).abs());
        let slide: f64 =
            if may_slide { pass.scene.reach(regions.id) * (steps[0] + steps[1] + steps[2]).max_element() } else { 0.0 };
        Some((regions, node.region?.window.grown(slide.min(1e12) as i64 + 3)))
    }

    fn watched_key(&self, pass: &Pass<'_>, slot: u32) -> Option<u64> {
        let ((regions, read), window) = (self.read_by(pass, slot)?, self.nodes[slot].region?.window);
        let filter: i64 = if self.is_prefiltered { 2 * Mip::COARSEST.texel() } else { 0 };
        let tiles: CellRect = regions.heights.map().map_or(read, |heights| tiled(window, heights).grown(filter));
        Some(regions.heights.key(CellRect { first: read.first.min(tiles.first), last: read.last.max(tiles.last) }))
    }
}

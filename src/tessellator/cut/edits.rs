//! How a cut follows the scene's edits. Only the nodes that they touch are measured again.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::forest::{Cut, Pass};
use super::node::{Node, Surface, Tree, Wish};
use super::stuff::Stuff;
use crate::height::CellRect;
use crate::scene::{Edit, FacetId, MaterialId};
use crate::tessellator::patch::tiled;

/// With more edited regions than this, one search of the whole scene is quicker than one of each.
const MOST_REGIONS: usize = 64;

impl Cut {
    /// Drops the trees of facets that are gone or remade. Everything may then be tested.
    pub(super) fn drop_edited(&mut self, pass: &Pass<'_>) {
        let Some(edits) = pass.scene.edits_since(self.revision) else {
            let mut all: Vec<FacetId> = self.tree_of.keys().copied().collect();
            all.sort_unstable();
            return all.into_iter().for_each(|id| self.forget(pass, id));
        };
        for edit in edits {
            if let Edit::Forgot(id) = edit {
                self.forget(pass, id);
            }
        }
    }

    fn forget(&mut self, pass: &Pass<'_>, id: FacetId) {
        self.seams.forget(&mut self.parts, id);
        let Some(&tree) = self.tree_of.get(&id) else { return };
        if !pass.scene.has_facet(id) || pass.scene.facet(id).stamp != self.trees[tree].stamp {
            return self.fell(tree);
        }
        self.unwatch(tree);
        self.trees[tree].is_forgotten = true;
        self.forgotten.push(tree);
    }

    /// Measures again what the edits have touched, and takes in the facets that they have brought.
    pub(super) fn follow_edits(&mut self, pass: &Pass<'_>) {
        for tree in std::mem::take(&mut self.forgotten) {
            if self.trees.contains(tree) && std::mem::take(&mut self.trees[tree].is_forgotten) {
                let Tree { root, reach, .. } = &mut self.trees[tree];
                let root: u32 = *root;
                *reach = None;
                self.measure_again(pass, root, true);
                if self.nodes[root].halves.is_some() {
                    self.watch(pass, tree);
                }
            }
        }
        let known = std::mem::replace(&mut self.revision, pass.scene.revision());
        let Some(edits) = pass.scene.edits_since(known) else { return self.frontier.is_stale = true };
        let (mut written, mut regions) = (FxHashSet::<MaterialId>::default(), Vec::<[DVec3; 2]>::new());
        for edit in edits {
            match edit {
                Edit::Heights(material) => _ = written.insert(material),
                Edit::Region(region) => regions.push(region),
                Edit::Forgot(_) => {}
            }
        }
        if !written.is_empty() {
            let users =
                self.trees.slots().map(|tree| &self.trees[tree]).filter(|tree| written.contains(&tree.material));
            users
                .map(|tree| tree.root)
                .collect::<Vec<u32>>()
                .into_iter()
                .for_each(|root| self.measure_again(pass, root, false));
        }
        match regions.len() > MOST_REGIONS {
            true => self.frontier.is_stale = true,
            false => regions.into_iter().for_each(|region| self.gather_in(pass, region)),
        }
    }

    /// Measures a node and those below it again: `all`, or those whose samples have changed.
    fn measure_again(&mut self, pass: &Pass<'_>, slot: u32, all: bool) {
        let watched: Option<u64> = self.watched_key(pass, slot);
        let node: &mut Node = &mut self.nodes[slot];
        if std::mem::replace(&mut node.watched, watched) == watched && !all {
            return;
        }
        node.shown.iter_mut().for_each(|shown| shown.is_stale |= all || shown.source.is_some());
        let (before, is_root) = (node.stuff().copied(), node.parent.is_none());
        if !matches!(node.surface, Surface::Unmeasured) {
            self.measure(pass, slot);
        }
        if is_root {
            self.shape_root(pass, slot);
        }
        // A derived patch stays within its tolerance whatever else changes in its tiles, so a stream keeps it.
        let content = |stuff: Stuff| (stuff.summary, stuff.fit, stuff.tiles.filter(|_| pass.goal.streaming.is_none()));
        let node: &mut Node = &mut self.nodes[slot];
        if before.map(content) != node.stuff().copied().map(content) && matches!(node.wish, Wish::Patch { .. }) {
            (node.wish, node.is_complete) = (Wish::Nothing, false);
        }
        node.halves.into_iter().flatten().for_each(|half| self.measure_again(pass, half, all));
        self.make_due(slot);
    }

    fn watched_key(&self, pass: &Pass<'_>, slot: u32) -> Option<u64> {
        let (regions, node) = (self.regions(pass.scene, slot)?, &self.nodes[slot]);
        let window: CellRect = node.region?.window;
        // Normals read one sample around the vertices, which a mitre can slide out of the window.
        let may_slide: bool = matches!(node.surface, Surface::Unmeasured) || !regions.trims().mitres.is_empty();
        let steps = DVec3::AXES.map(|axis| regions.facet.chart.grid_step(axis).abs());
        let slide: f64 =
            if may_slide { pass.scene.reach(regions.id) * (steps[0] + steps[1] + steps[2]).max_element() } else { 0.0 };
        let read: CellRect = window.grown(slide.min(1e12) as i64 + 3);
        let tiles: CellRect = tiled(window, regions.heights);
        Some(
            regions
                .heights
                .summary(CellRect { first: read.first.min(tiles.first), last: read.last.max(tiles.last) })
                .key,
        )
    }
}

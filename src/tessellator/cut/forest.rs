//! The cut's trees, and the insertion and removal of their nodes.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::facing::Facing;
use super::frontier::Frontier;
use super::goal::Goal;
use super::lanes::{Lanes, Tested, Viewer};
use super::node::{Node, Surface, Tree, Watcher};
use super::regions::{Measured, Outlines, Regions};
use super::shell::Shell;
use super::stuff::Stuff;
use crate::scene::{Facet, FacetId, Revision, Scene};
use crate::tessellator::part::Parts;
use crate::tessellator::pool::Pool;
use crate::tessellator::seam::Seams;
use crate::tessellator::supply::{Jobs, Store};
use crate::tessellator::view::Boxes;

/// The retained state of one channel's view of a scene.
#[derive(Default)]
pub(crate) struct Cut {
    pub parts: Parts,
    pub(super) seams: Seams,
    pub(super) trees: Pool<Tree>,
    pub(super) tree_of: FxHashMap<FacetId, u32>,
    pub(super) nodes: Pool<Node, Lanes>,
    pub(super) watchers: Pool<Watcher, Boxes>,
    pub(super) frontier: Frontier,
    /// A superset of the trees whose roots are due: those for the next update, and those that can be deferred.
    pub(super) due: Vec<u32>,
    pub(super) put_off: VecDeque<u32>,
    /// The scene revision and the settings of the last update.
    pub(super) revision: Revision,
    pub(super) has_detail: bool,
    pub(super) is_prefiltered: bool,
    pub(super) census: Census,
    /// The number of jobs that the last update left open.
    pub(super) open_jobs: usize,
    // Working memory.
    pub(super) outlines: Outlines,
    pub(super) tested: Vec<(u32, Tested)>,
    pub(super) changed: Vec<u32>,
    pub(super) forgotten: Vec<u32>,
}

/// How many nodes the last test found to be wanted, expired, or *lingering*: out of view, but not yet expired.
#[derive(Clone, Copy, Default)]
pub(super) struct Census {
    pub wanted: usize,
    pub expired: usize,
    pub lingering: usize,
}

/// The context of one update of a cut.
pub(super) struct Pass<'a> {
    pub scene: &'a Scene,
    pub goal: Goal<'a>,
    pub viewer: Viewer<'a>,
    pub store: &'a mut Store,
    pub jobs: &'a mut Jobs,
    /// The triangles added so far, and the built patches that the cap on new triangles has delayed.
    pub new_triangles: usize,
    pub held_back: usize,
    /// The number of nodes planned so far.
    pub visits: usize,
}

impl Cut {
    /// Drops everything. The previous frame's parts appear as removed in the next frame's deltas.
    pub fn clear(&mut self) {
        self.parts.clear();
        *self = Self { parts: std::mem::take(&mut self.parts), ..Self::default() };
    }

    /// The cut's memory, excluding patches.
    pub fn bytes(&self) -> usize {
        let lists: usize = 4 * (self.due.capacity() + self.put_off.capacity() + self.changed.capacity())
            + self.tree_of.capacity() * 20;
        let pools: usize = self.trees.bytes() + self.nodes.bytes() + self.watchers.bytes();
        self.parts.bytes() + self.seams.bytes() + self.frontier.bytes() + lists + pools
    }

    pub(super) fn regions<'a>(&self, scene: &'a Scene, slot: u32) -> Option<Regions<'a>> {
        Regions::new(scene, self.trees[self.nodes[slot].tree].id)
    }

    /// A facet's tree, which is added if it has none.
    pub(super) fn plant(&mut self, pass: &Pass<'_>, id: FacetId) -> u32 {
        if let Some(&tree) = self.tree_of.get(&id) {
            return tree;
        }
        let Facet { stamp, material, .. } = *pass.scene.facet(id);
        let (watchers, whole_edges) = (SmallVec::new(), [0; 2]);
        let tree: Tree = Tree {
            id,
            stamp,
            material,
            root: 0,
            omitted: 0.0,
            has_holes: false,
            reach: None,
            watchers,
            whole_edges,
            found_by: 0,
            is_forgotten: false,
            is_planned: false,
        };
        let tree: u32 = self.trees.insert(tree);
        self.tree_of.insert(id, tree);
        let root: u32 =
            self.add_node(Node::new(tree, None, Regions::new(pass.scene, id).map(|regions| regions.root())), 1.0);
        self.trees[tree].root = root;
        self.due.push(tree);
        self.shape_root(pass, root);
        tree
    }

    pub(super) fn fell(&mut self, tree: u32) {
        self.remove_node(self.trees[tree].root);
        self.tree_of.remove(&self.trees.remove(tree).id);
    }

    /// Gives a root a shell around both its plain facet and its relief. This needs no data from its neighbours.
    pub(super) fn shape_root(&mut self, pass: &Pass<'_>, slot: u32) {
        let tree: &mut Tree = &mut self.trees[self.nodes[slot].tree];
        let facet: &Facet = pass.scene.facet(tree.id);
        let ([a, b], has_holes) = pass.scene.offsets(facet);
        let offsets: [f64; 2] = facet.pressed_anywhere([a.min(b).min(0.0), a.max(b).max(pass.scene.pivot(facet))]);
        (tree.omitted, tree.has_holes) = (pass.scene.omitted(facet, [a, b]), has_holes);
        let outline: SmallVec<[DVec2; 8]> = facet.footprint().collect();
        let repeat: f64 = Regions::new(pass.scene, tree.id).map_or(f64::INFINITY, |regions| regions.repeat());
        let shell: Shell =
            Shell { repeat, pads: [pass.scene.reach(tree.id); 2], ..Shell::new(&facet.chart, &outline, offsets) };
        let (lanes, place) = self.nodes.lanes_mut(slot);
        lanes.set_shell(place, &shell);
        self.test(pass, slot);
    }

    /// Computes a node's surface, and also its shell unless it is a root.
    pub(super) fn measure(&mut self, pass: &Pass<'_>, slot: u32) {
        let (Some(regions), node) = (self.regions(pass.scene, slot), &mut self.nodes[slot]) else { return };
        let measured: Option<Measured> =
            node.region.and_then(|region| regions.measure(region, pass.goal.streaming.is_none(), &mut self.outlines));
        let (mut shell, outline) = (Shell { pads: [f64::NEG_INFINITY; 2], ..Shell::default() }, &self.outlines[0]);
        node.surface = Surface::Empty;
        if let Some(measured) = &measured {
            let stuff: Stuff = Stuff::new(&regions, measured, pass.goal.prefilter);
            let stuff: Stuff = stuff.with_packs(&regions, &measured.fit, &pass.store.library);
            let Measured { offsets: [low, high], any_offsets, .. } = *measured;
            let pad: f64 = regions.slide(outline, any_offsets)
                + (low - any_offsets[0]).max(any_offsets[1] - high)
                + f64::from(stuff.overshoot) * regions.material.units.scale.abs();
            (node.region, node.surface) = (Some(measured.region), Surface::Solid { stuff, pad });
            if node.parent.is_some() {
                // A strip within continuous relief is narrow, and needs only the patches that are nearly in view.
                let beside: f64 = if measured.region.edges == 0 { 0.0 } else { 2.0 * pass.scene.depth(regions.facet) };
                shell = Shell {
                    relief: 2.0 * pass.scene.depth(regions.facet),
                    inset: if measured.region.edges == 0 { regions.inset(outline) - pad } else { 0.0 },
                    repeat: regions.repeat(),
                    pads: [pad, pad + beside],
                    ..Shell::new(&regions.facet.chart, outline, measured.offsets)
                };
            }
        }
        if node.parent.is_some() {
            let (lanes, place) = self.nodes.lanes_mut(slot);
            lanes.set_shell(place, &shell);
            lanes.set_pads(place, shell.pads);
            self.test(pass, slot);
        }
    }

    pub(super) fn add_halves(&mut self, pass: &Pass<'_>, regions: &Regions<'_>, slot: u32) {
        let ((lanes, place), Node { tree, parent, region, .. }) = (self.nodes.lanes(slot), &self.nodes[slot]);
        let (lead, tree, is_root) = (lanes.lead(place), *tree, parent.is_none());
        self.nodes[slot].halves = region.map(|region| regions.halves(region)).map(|halves| {
            halves.map(|half| {
                let half: u32 = self.add_node(Node::new(tree, Some(slot), Some(half)), lead);
                self.measure(pass, half);
                half
            })
        });
        if is_root {
            self.watch(pass, tree);
        }
    }

    pub(super) fn drop_halves(&mut self, slot: u32) {
        let node: &mut Node = &mut self.nodes[slot];
        let (Some(halves), tree, is_root) = (node.halves.take(), node.tree, node.parent.is_none()) else { return };
        halves.into_iter().for_each(|half| self.remove_node(half));
        if is_root {
            self.unwatch(tree);
        }
    }

    /// Applies a change to the set of facets that the engine hides.
    pub(super) fn conceal(&mut self, facets: &Arc<FxHashSet<FacetId>>) {
        if Arc::ptr_eq(facets, self.parts.concealed()) {
            return;
        }
        let changed = facets.symmetric_difference(self.parts.concealed()).filter_map(|id| self.tree_of.get(id));
        let mut slots: Vec<u32> = changed.map(|&tree| self.trees[tree].root).collect();
        self.parts.conceal(facets);
        while let Some(slot) = slots.pop() {
            slots.extend(self.nodes[slot].halves.into_iter().flatten());
            self.note_concealment(slot);
        }
    }

    /// Tells a node's lanes whether the engine hides its facet.
    fn note_concealment(&mut self, slot: u32) {
        let is_concealed: bool = self.parts.concealed().contains(&self.trees[self.nodes[slot].tree].id);
        let (lanes, place) = self.nodes.lanes_mut(slot);
        lanes.conceal(place, is_concealed);
    }

    /// Removes the part that a node shows.
    pub(super) fn hide(&mut self, slot: u32) {
        let shown = self.nodes[slot].shown.take();
        let (lanes, place) = self.nodes.lanes_mut(slot);
        lanes.set_error(place, 0.0);
        if let Some(shown) = shown {
            lanes.set_facing(place, &Facing::default());
            self.seams.remove(&mut self.parts, shown.slot);
        }
    }

    /// Tests one node again, after a change to its lanes.
    pub(super) fn test(&mut self, pass: &Pass<'_>, slot: u32) {
        let (lanes, place) = self.nodes.lanes_mut(slot);
        lanes.test_one(&pass.viewer, place);
    }

    /// Schedules a visit to a node in this update.
    pub(super) fn make_due(&mut self, slot: u32) {
        self.mark_due(slot);
        self.due.push(self.nodes[slot].tree);
    }

    /// Schedules a visit to a node for when an update has time.
    pub(super) fn make_due_soon(&mut self, slot: u32) {
        if self.mark_due(slot) {
            self.put_off.push_back(self.nodes[slot].tree);
        }
    }

    /// Returns whether nothing in its tree was due before.
    fn mark_due(&mut self, mut slot: u32) -> bool {
        loop {
            let node: &mut Node = &mut self.nodes[slot];
            match node.parent {
                _ if std::mem::replace(&mut node.is_due, true) => return false,
                Some(parent) => slot = parent,
                None => return true,
            }
        }
    }

    fn add_node(&mut self, node: Node, lead: f32) -> u32 {
        let slot: u32 = self.nodes.insert(node);
        let (lanes, place) = self.nodes.lanes_mut(slot);
        lanes.reset(place, lead);
        self.note_concealment(slot);
        self.mark_due(slot);
        slot
    }

    fn remove_node(&mut self, slot: u32) {
        self.drop_halves(slot);
        self.hide(slot);
        self.nodes.remove(slot);
    }
}

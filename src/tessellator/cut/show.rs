//! Showing: selects a part for each due node, from the patches that are built.
//!
//! While a streamed node waits for its patch, it keeps what was there before: its previous patch, its halves, or an
//! ancestor's patch. Otherwise it shows a stand-in, or a flat patch.

use super::facing::Facing;
use super::forest::{Cut, Pass};
use super::node::{Choice, Need, Node, Shown, Source, Surface, Tree, Wish};
use super::plan::cached_stand_in;
use super::stuff::Stuff;
use crate::scene::Facet;
use crate::tessellator::part::{Part, level_of};
use crate::tessellator::patch::{Blank, Patch};
use crate::tessellator::seam::Cover;
use crate::tessellator::supply::Held;
use crate::tessellator::view::CAMERA;

/// The triangles that appear with a patch: its own, and about as many as its strips will have.
fn cost(patch: &Patch) -> usize {
    patch.triangle_count as usize + 3 * patch.border_length()
}

impl Pass<'_> {
    pub(super) fn is_capped(&self) -> bool {
        self.goal.most_new() < usize::MAX
    }

    /// The first patch of an update always fits, so that every patch is shown eventually.
    fn has_room_for(&self, triangles: usize) -> bool {
        self.new_triangles == 0 || self.new_triangles.saturating_add(triangles) <= self.goal.most_new()
    }
}

impl Cut {
    pub(super) fn show_tree(&mut self, pass: &mut Pass<'_>, tree: u32) {
        let Tree { id, root, has_holes, .. } = self.trees[tree];
        let before: (Cover, bool) = (self.nodes[root].cover, self.nodes[root].has_parts);
        self.trees[tree].is_planned = false;
        self.show(pass, root);
        let node: &Node = &self.nodes[root];
        let has_holes: bool = has_holes && !matches!(node.wish, Wish::Plain);
        let cover: Cover = Cover { has_gaps: node.cover.has_gaps || has_holes, ..node.cover };
        if before != (cover, true) {
            self.seams.set_cover(id, cover);
        }
        self.nodes[root].cover = cover;
    }

    /// Counts a retained patch that re-enters a view against the cap on new triangles. If it does not fit, it is
    /// removed and shown again later.
    pub(super) fn admit_again(&mut self, pass: &mut Pass<'_>, slot: u32) {
        let (node, (lanes, place)) = (&self.nodes[slot], self.nodes.lanes(slot));
        let is_back = |shown: &Shown| lanes.views(place) != 0 && self.parts.mask(shown.slot) == 0;
        let is_back: bool = node.shown_tolerance().is_some() && node.shown.as_ref().is_some_and(is_back);
        let Some(triangles) = self.shown_patch(slot).filter(|_| is_back).map(|patch| cost(patch)) else { return };
        if pass.has_room_for(triangles) {
            pass.new_triangles += triangles;
        } else {
            self.hide(slot);
            self.nodes[slot].is_complete = false;
        }
    }

    fn show(&mut self, pass: &mut Pass<'_>, slot: u32) {
        let Node { need, rests, .. } = self.nodes[slot];
        let is_settled: bool = match self.nodes[slot].wish {
            Wish::Plain => {
                self.drop_halves(slot);
                self.show_plain(pass, slot);
                true
            }
            _ if rests => self.rest(pass, slot),
            Wish::Halves if need == Need::Now && self.nodes[slot].shown_tolerance().is_some() => {
                !self.keeps_own(pass, slot) && self.show_halves(pass, slot)
            }
            Wish::Halves => self.show_halves(pass, slot),
            _ if need == Need::Now => self.show_patch(pass, slot),
            _ => {
                self.drop_halves(slot);
                self.hide(slot);
                need == Need::None || !self.nodes[slot].wish.is_waiting()
            }
        };
        let is_settled: bool = is_settled && (need == Need::None || !self.nodes[slot].is_provisional());
        let Node { shown, wish, .. } = &mut self.nodes[slot];
        shown.iter_mut().for_each(|shown| shown.was_wished |= is_settled && !rests && !matches!(wish, Wish::Nothing));
        if need == Need::Later
            && is_settled
            && matches!(wish, Wish::Patch { exact, .. }
                if Some(exact.source) != shown.as_ref().and_then(|it| it.source))
        {
            *wish = Wish::Stocked;
        }
        match *shown {
            Some(Shown { source: None, .. }) => self.show_plain(pass, slot),
            Some(Shown { is_stale: true, source: Some(source), .. }) => {
                self.shown_patch(slot)
                    .cloned()
                    .into_iter()
                    .for_each(|patch| self.place_patch(pass, slot, patch, source));
            }
            _ => {}
        }
        let (node, (lanes, place)) = (&self.nodes[slot], self.nodes.lanes(slot));
        let cover: Cover = match (&node.shown, node.halves) {
            (Some(shown), _) => {
                self.parts.set_mask(shown.slot, lanes.views(place));
                Cover::default()
            }
            _ if matches!(node.surface, Surface::Empty) => Cover::default(),
            (None, Some([a, b])) => self.nodes[a].cover.with(self.nodes[b].cover),
            _ => Cover { has_gaps: true, culled_edges: node.edges() },
        };
        let has_parts: bool = node.shown.is_some() || self.halves_have_parts(slot);
        let is_complete: bool = match (&node.wish, &node.shown, node.halves) {
            (Wish::Plain, ..) => true,
            (Wish::Patch { exact, .. }, Some(Shown { source: Some(source), was_wished: true, .. }), _) => {
                exact.source == *source && is_settled && (!rests || node.is_complete)
            }
            (Wish::Halves, None, Some([a, b])) => self.nodes[a].is_complete && self.nodes[b].is_complete,
            _ => matches!(node.surface, Surface::Empty),
        };
        let node: &mut Node = &mut self.nodes[slot];
        (node.cover, node.has_parts, node.is_complete, node.is_due) = (cover, has_parts, is_complete, !is_settled);
    }

    fn halves_have_parts(&self, slot: u32) -> bool {
        self.nodes[slot].halves.is_some_and(|[a, b]| self.nodes[a].has_parts || self.nodes[b].has_parts)
    }

    /// Leaves a node's parts unchanged. Returns whether all patches that it and its halves have ordered are built.
    fn rest(&mut self, pass: &mut Pass<'_>, slot: u32) -> bool {
        if !matches!(self.nodes[slot].wish, Wish::Halves) && !self.halves_have_parts(slot) {
            self.drop_halves(slot);
        }
        let node: &mut Node = &mut self.nodes[slot];
        (node.need == Need::None || !node.wish.is_waiting()) & self.visit_halves(pass, slot)
    }

    /// Whether a node that is to be halved keeps its own patch for now.
    fn keeps_own(&mut self, pass: &mut Pass<'_>, slot: u32) -> bool {
        if pass.goal.streaming.is_none() {
            return false;
        }
        // Halves that exceed the cap of a whole frame must be shown one by one.
        let Some(triangles) = self.cost_of_showing(slot) else { return true };
        let waits: bool = triangles <= pass.goal.most_new() && !pass.has_room_for(triangles);
        pass.held_back += usize::from(waits);
        waits
    }

    /// The triangles that showing a node's wish would add. `None` if a patch that it or a descendant needs is not
    /// built.
    fn cost_of_showing(&mut self, slot: u32) -> Option<usize> {
        let node: &mut Node = &mut self.nodes[slot];
        match (&node.wish, node.halves) {
            _ if node.need != Need::Now => Some(0),
            (Wish::Halves, Some([a, b])) => Some(self.cost_of_showing(a)? + self.cost_of_showing(b)?),
            _ => node.wish.best().map(|best| cost(best.0)),
        }
    }

    /// Returns whether both halves are settled.
    fn show_halves(&mut self, pass: &mut Pass<'_>, slot: u32) -> bool {
        self.hide(slot);
        self.visit_halves(pass, slot)
    }

    fn visit_halves(&mut self, pass: &mut Pass<'_>, slot: u32) -> bool {
        let Some(mut halves) = self.nodes[slot].halves else { return true };
        if pass.is_capped() && self.farness(halves[1]) < self.farness(halves[0]) {
            halves.reverse();
        }
        for half in halves {
            if self.nodes[half].is_due {
                self.show(pass, half);
            }
        }
        !halves.iter().any(|&half| self.nodes[half].is_due)
    }

    /// A sort key that grows with a node's distance.
    pub(super) fn farness(&self, slot: u32) -> u32 {
        let (lanes, place) = self.nodes.lanes(slot);
        lanes.widest(place).to_bits()
    }

    /// Returns whether the node has its exact patch.
    fn show_patch(&mut self, pass: &mut Pass<'_>, slot: u32) -> bool {
        let (shown, node) = (self.shown_patch(slot).map(Held::digest), &mut self.nodes[slot]);
        if node.stuff().is_none() {
            return true;
        }
        let shown = shown.zip(node.shown.as_ref().and_then(|shown| shown.source));
        let is_halved: bool = node.shown.is_none() && node.halves.is_some() && pass.goal.allows_finer();
        if let Some((patch, source, is_exact)) = node.wish.best().filter(|best| best.2 || !is_halved) {
            let (is_shown, triangles) = (shown == Some((patch.digest(), source)), cost(patch));
            if is_shown || source.tolerance.is_none() || pass.has_room_for(triangles) {
                let new: Option<Held> = (!is_shown).then(|| patch.clone());
                self.drop_halves(slot);
                if let Some(patch) = new {
                    pass.new_triangles += triangles;
                    self.place_patch(pass, slot, patch, source);
                }
                return is_exact;
            }
            pass.held_back += 1;
        }
        if is_halved {
            self.show_halves(pass, slot);
            return false;
        }
        self.drop_halves(slot);
        let node: &Node = &self.nodes[slot];
        let wanted: Option<f32> =
            if let Wish::Patch { exact, .. } = &node.wish { exact.source.tolerance } else { None };
        if !node.shown_tolerance().is_some_and(|shown| pass.goal.allows_finer() || Some(shown) >= wanted) {
            self.show_placeholder(pass, slot);
        }
        false
    }

    /// Shows a placeholder for an unbuilt patch: a flat surface, or nothing if that would cover a hole.
    fn show_placeholder(&mut self, pass: &mut Pass<'_>, slot: u32) {
        let (Some(regions), Some(&stuff)) = (self.regions(pass.scene, slot), self.nodes[slot].stuff()) else { return };
        if let Some((patch, source)) = self.unstamped(pass, slot, &stuff) {
            self.place_patch(pass, slot, patch, source);
        } else if stuff.summary.extent.holes {
            self.hide(slot);
            let (lanes, place) = self.nodes.lanes_mut(slot);
            let width: f64 = lanes.bounds(place).min().distance(lanes.bounds(place).max());
            lanes.set_error(place, if lanes.views(place) & CAMERA != 0 { width as f32 } else { 0.0 });
        } else if self.nodes[slot].parent.is_none() && self.shown_patch(slot).is_none() {
            self.show_plain(pass, slot);
        } else if let digest = stuff.flat().digest(stuff.fit)
            && self.shown_patch(slot).map(Held::digest) != Some(digest)
            && let Some(patch) = self.order(pass, &regions, slot, digest, stuff.flat()).patch()
        {
            self.place_patch(pass, slot, patch.clone(), Source::new(&stuff, stuff.flat()));
        }
    }

    /// A cached patch of the relief without the imprints that a node waits for, so that stamping does not briefly
    /// flatten the relief.
    fn unstamped(&self, pass: &mut Pass<'_>, slot: u32, stuff: &Stuff) -> Option<(Held, Source)> {
        let Wish::Patch { exact, .. } = &self.nodes[slot].wish else { return None };
        let Source { tolerance, mip, .. } = Some(exact.source).filter(|source| source.stamps.depth > 0.0)?;
        let wanted: Blank = stuff.bare().blank(tolerance?, mip, pass.goal.effort)?;
        let mut choice: Choice = cached_stand_in(pass, &stuff.bare(), wanted, f32::INFINITY)?;
        Some((choice.order.patch()?.clone(), choice.source))
    }

    fn show_plain(&mut self, pass: &Pass<'_>, slot: u32) {
        let Tree { id, omitted, .. } = self.trees[self.nodes[slot].tree];
        match &mut self.nodes[slot].shown {
            Some(Shown { source: None, is_stale: false, error, .. }) if *error == omitted as f32 => {}
            Some(Shown { source: None, is_stale: false, error, slot: part, .. }) => {
                // An edit of the heights changes only the error of a plain part.
                *error = omitted as f32;
                let is_drawn: bool = self.parts[*part].is_drawn();
                let (lanes, place) = self.nodes.lanes_mut(slot);
                lanes.set_error(place, if is_drawn { omitted as f32 } else { 0.0 });
            }
            _ => self.place(pass, slot, Part::plain(pass.scene, id, pass.goal.detail), None, omitted),
        }
    }

    fn place_patch(&mut self, pass: &Pass<'_>, slot: u32, patch: Held, source: Source) {
        let (Some(regions), node) = (self.regions(pass.scene, slot), &self.nodes[slot]) else { return };
        let (Some(region), Some(stuff)) = (&node.region, node.stuff()) else { return self.hide(slot) };
        // After an edit, `outdated_by` bounds the difference between the patch's samples and the current ones.
        let is_current: bool = source.summary.key == stuff.summary.key;
        let outdated_by: f64 = if is_current { 0.0 } else { source.summary.extent.union(stuff.summary.extent).span() };
        let is_current: bool = is_current && (source.stamps.depth == 0.0 || source.stamps == stuff.stamps);
        let error: f64 = (f64::from(patch.error) + outdated_by + source.stamps.differs_by(&stuff.stamps))
            * regions.material.units.scale.abs();
        let level: u8 = level_of(regions.heights, source.tolerance);
        let part: Part = Part { level, ..Part::patch(pass.scene, regions.id, region, patch, is_current) };
        self.place(pass, slot, part, Some(source), error);
    }

    fn place(&mut self, pass: &Pass<'_>, slot: u32, part: Part, source: Option<Source>, error: f64) {
        self.hide(slot);
        let facet: &Facet = pass.scene.facet(part.facet);
        let (lanes, place) = self.nodes.lanes_mut(slot);
        let facing: Facing = match part.placement() {
            _ if pass.scene.material_of(facet).double_sided => Facing::default(),
            Some(placement) => Facing::patch(facet, placement),
            None => Facing::plain(facet),
        };
        lanes.set_facing(place, &facing);
        self.test(pass, slot);
        let part: u32 = self.seams.add(&mut self.parts, Part { node: slot, ..part }, 0);
        self.nodes[slot].shown =
            Some(Shown { slot: part, source, error: error as f32, was_wished: false, is_stale: false });
    }
}

//! The descent through one facet's texture space, from its footprint to the windows of its patches.

use glam::{DVec2, DVec3};

use super::goal::{Goal, Sight};
use super::leaf::{Chosen, Leaf, LeafPatch, Selection};
use super::node::{Measured, Node, Nodes};
use crate::error::Result;
use crate::height::Extent;
use crate::scene::{Junction, Linear};
use crate::tessellator::part::{CAMERA, place_key};
use crate::tessellator::patch::{Content, Recipe};
use crate::tessellator::supply::{Supplied, Supply, Wish};
use crate::tessellator::view::Magnification;

/// A window is halved while it is wider than this share of its distance, since one tolerance serves all of it.
const WIDEST_ANGLE: f64 = 0.4;
/// A streamed window stays halved until it is this much narrower than that.
const HYSTERESIS: f64 = 0.8;
/// Smaller windows would spend more on seams than they save.
const FEWEST_CELLS: i64 = 32;
/// A tolerance below this share of a window's relief is met exactly, so that the steps end.
const FINEST_STEP: f64 = 1.0 / (1 << 16) as f64;

pub(super) struct Descent<'a, 'b> {
    selection: &'a mut Selection,
    nodes: &'a Nodes<'a>,
    goal: &'a Goal<'a>,
    supply: &'a mut Supply<'b>,
    chosen: usize,
    /// Found when the first window is out of view.
    needs: Option<SeamNeeds>,
}

/// The edges whose seams need patches that are out of view themselves, one bit each.
#[derive(Clone, Copy, Default)]
struct SeamNeeds {
    /// A bevel, step or cap is in view. One of its triangles can reach along the whole seam, so it needs them all.
    whole: u32,
    /// One relief goes on across the edge, so its strip is narrow, and needs only those that are nearly in view.
    near: u32,
}

/// A node that something needs.
struct Seen {
    measured: Measured,
    place: u64,
    sight: Sight,
    magnification: Magnification,
    /// Its width over its distance.
    angle: f64,
}

impl<'a, 'b> Descent<'a, 'b> {
    pub fn run(
        selection: &'a mut Selection,
        nodes: &'a Nodes<'a>,
        goal: &'a Goal<'a>,
        supply: &'a mut Supply<'b>,
        chosen: usize,
    ) -> Result<()> {
        let root: Node = nodes.root(&mut selection.lines);
        Self { selection, nodes, goal, supply, chosen, needs: None }.visit(root, false).map(drop)
    }

    /// Adds the leaves under a node. Returns whether each has a real patch; only in streaming can one lack it.
    /// With `as_before`, repeats the last frame's choice and asks for nothing.
    fn visit(&mut self, node: Node, as_before: bool) -> Result<bool> {
        let Some(seen) = self.look_at(node) else { return Ok(true) };
        let (Measured { node, summary, .. }, place) = (&seen.measured, seen.place);
        let recipe: Recipe = self.nodes.recipe(&seen.measured, self.tolerance(&seen), self.goal.effort, false);
        let wish: Wish<'_> = Wish {
            recipe: &recipe,
            place,
            summary: *summary,
            heights: self.nodes.heights,
            urgency: self.urgency(&seen),
        };
        let was_halved: bool = self.supply.was_halved(place);
        let too_wide: bool = matches!(recipe.content, Content::Meshed { .. })
            && node.window.cells().max_element() > FEWEST_CELLS + FEWEST_CELLS / 4
            && seen.angle > WIDEST_ANGLE * if was_halved { HYSTERESIS } else { 1.0 };

        if !as_before && (too_wide || node.must_be_halved(&recipe)) {
            self.nodes.check_size(self.selection.halved.len() as u64)?;
            let marks: (usize, usize) = (self.selection.leaves.len(), self.selection.halved.len());
            let ready: bool = self.visit_halves(*node, place, false)?;
            let Some(before) = (!ready).then(|| self.supply.shown_before(&wish)).flatten() else { return Ok(ready) };
            self.selection.leaves.truncate(marks.0);
            self.selection.halved.truncate(marks.1);
            self.add(&seen, before);
            return Ok(true);
        }
        let found: Option<Supplied> = if as_before { self.supply.shown_before(&wish) } else { self.supply.find(&wish) };
        match found {
            Some(supplied) => self.add(&seen, supplied),
            None if was_halved && self.supply.allows_finer() => return self.visit_halves(*node, place, true),
            None => {
                self.add_placeholder(&seen, &wish);
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn visit_halves(&mut self, node: Node, place: u64, as_before: bool) -> Result<bool> {
        let halves: [Node; 2] = self.nodes.halves(node, &mut self.selection.lines);
        self.selection.halved.push(place);
        Ok(self.visit(halves[0], as_before)? & self.visit(halves[1], as_before)?)
    }

    /// Clips a node's shell to the views. `None` if nothing is left that anything needs.
    fn look_at(&mut self, node: Node) -> Option<Seen> {
        let Nodes { facet, trims, .. } = *self.nodes;
        let measured: Measured = self.nodes.measure(node, &mut self.selection.outlines)?;
        let Selection { outlines: [outline, _], hull, .. } = &mut *self.selection;
        let prism = outline.iter().flat_map(|point| measured.offsets.map(|offset| point.extend(offset)));
        hull.clear();
        hull.extend(prism.clone().map(|point| facet.chart.displaced(point.truncate(), point.z)));
        // On a curved facet a slide also turns the direction.
        let deepest: f64 = measured.offsets[0].abs().max(measured.offsets[1].abs());
        let slide: f64 = trims.slide(prism) * (1.0 + deepest / facet.room.most);
        let sight: Sight = self.goal.sight(hull, slide);
        if sight.views == 0 && !self.is_needed_by_seams(measured.node, slide) {
            let chosen: &mut Chosen = &mut self.selection.facets[self.chosen];
            (chosen.complete, chosen.culled_edges) = (false, chosen.culled_edges | measured.node.edges);
            return None;
        }
        let (magnification, distance) = self.goal.magnification(facet, &self.selection.hull);
        let (Linear { du, dv, .. }, size): (Linear<DVec3>, DVec2) =
            (facet.chart.position, node.window.cells().as_dvec2());
        let angle: f64 = (du * size.x).length().hypot((dv * size.y).length()) / distance;
        Some(Seen { measured, place: place_key(facet, node.window), sight, magnification, angle })
    }

    /// For the node whose hull was the last to be made.
    fn is_needed_by_seams(&mut self, node: Node, slide: f64) -> bool {
        if node.edges == 0 {
            return false;
        }
        let needs: SeamNeeds = *self.needs.get_or_insert_with(|| SeamNeeds::find(self.nodes, self.goal));
        let margin: f64 = slide + 2.0 * self.nodes.scene.depth(self.nodes.facet);
        node.edges & needs.whole != 0
            || (node.edges & needs.near != 0 && self.goal.views_of(&self.selection.hull, margin) != 0)
    }

    /// In map values.
    fn tolerance(&self, seen: &Seen) -> f32 {
        let allowed: f64 = self.nodes.in_values(seen.magnification.distance_for(self.goal.tolerance));
        if allowed < seen.measured.summary.extent.span() * FINEST_STEP {
            return 0.0;
        }
        Recipe::step((allowed.log2() * 2.0).floor().max(-200.0) as i32)
    }

    /// Pixels of error for one unit of map value, and far less for what only casts a shadow or closes a seam.
    fn urgency(&self, seen: &Seen) -> f64 {
        let share: f64 = if seen.sight.views & CAMERA != 0 { 1.0 } else { 0.01 };
        share * self.nodes.material.height_scale.abs() / seen.magnification.distance_for(1.0)
    }

    fn add(&mut self, seen: &Seen, supplied: Supplied) {
        let Seen { place, sight, magnification, .. } = *seen;
        let whole: Extent = self.nodes.heights.source.whole().extent;
        let level: u8 = (((whole.high - whole.low) / supplied.tolerance).log2() * 2.0).clamp(1.0, 40.0) as u8;
        let patch: Option<LeafPatch> = Some(LeafPatch { node: seen.measured.node, place, level, supplied });
        self.selection.leaves.push(Leaf { facet: self.nodes.id, sight, magnification, omitted: 0.0, patch });
    }

    /// Stands in for a patch that is not built yet: a level piece, or nothing where that would cover a hole.
    fn add_placeholder(&mut self, seen: &Seen, wish: &Wish<'_>) {
        if seen.measured.summary.extent.holes {
            let width: f64 = seen.sight.bounds.min().distance(seen.sight.bounds.max());
            self.selection.unshown = self.selection.unshown.max(seen.magnification.pixels_for(width));
        } else {
            let supplied: Supplied = self.supply.placeholder(wish);
            self.add(seen, supplied);
        }
    }
}

impl SeamNeeds {
    /// Every side of a seam comes to the same answer.
    fn find(nodes: &Nodes<'_>, goal: &Goal<'_>) -> Self {
        let is_seen = |[from, to]: [&Junction; 2]| -> bool {
            goal.views_of(&[from.point.position(), to.point.position()], from.reach.max(to.reach)) != 0
        };
        let mut needs: Self = Self::default();
        for (seam, own, ends) in nodes.scene.seams(nodes.id).filter(|(seam, ..)| seam.sides.len() > 1) {
            let shows_more: bool = match seam.is_continuous {
                true => ends.into_iter().any(|end| !end.is_continuous && is_seen([end; 2])),
                false => is_seen(ends),
            };
            needs.whole |= u32::from(shows_more) << seam.sides[own].edge;
            needs.near |= u32::from(seam.is_continuous) << seam.sides[own].edge;
        }
        needs
    }
}

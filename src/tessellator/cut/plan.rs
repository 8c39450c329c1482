//! Planning: decides what each due node should show, and orders the patches.

use super::forest::{Cut, Pass};
use super::goal::Goal;
use super::lanes::{EXPIRED, NEEDED, RESTLESS};
use super::level::{choose, is_vast};
use super::node::{Choice, Need, Node, Source, Surface, Tree, Wish};
use super::regions::Regions;
use super::stuff::Stuff;
use crate::error::Result;
use crate::tessellator::patch::{Blank, Digest};
use crate::tessellator::supply::{Held, Order, Urgency};
use crate::tessellator::view::{AHEAD, CAMERA, LATER};

/// The steps of tolerance, relative to the wanted one, at which to look for a stand-in. Nearest first.
const STAND_IN_STEPS: [i32; 12] = [-1, 1, -2, 2, 3, -3, 4, -4, 5, 6, 7, 8];
/// A node that errs by this many times its tolerance gets a rough patch, before any node gets its exact patch. A rough
/// patch is one step coarser, and is meshed with the least effort.
const BLURRED: f32 = 1.7;

/// The state that a node inherits from its ancestors.
#[derive(Clone, Copy)]
struct Above {
    need: Need,
    /// An ancestor is about to replace the node, so the node orders nothing more.
    is_leaving: bool,
    /// The error of the patch that an ancestor shows, in world units.
    error: Option<f32>,
}

impl Cut {
    pub(super) fn plan_tree(&mut self, pass: &mut Pass<'_>, tree: u32) -> Result<()> {
        self.trees[tree].is_planned = true;
        self.plan(pass, self.trees[tree].root, Above { need: Need::Now, is_leaving: false, error: None })
    }

    fn plan(&mut self, pass: &mut Pass<'_>, slot: u32, above: Above) -> Result<()> {
        self.follow_tiles(pass, slot);
        let (mut need, (lanes, place)) = (self.need(slot, above), self.nodes.lanes(slot));
        let (status, node) = (lanes.status(place), &self.nodes[slot]);
        pass.visits += 1;
        let is_outdated: bool = match node.wish {
            _ if status & RESTLESS != 0 => true,
            Wish::Plain => false,
            Wish::Nothing => need != Need::None,
            Wish::Stocked => need != Need::Later,
            _ => need == Need::None,
        };
        let may_linger: bool = pass.goal.lingers();
        let lingers = |need: Need| may_linger && need < Need::Now && (need > Need::None || status & EXPIRED == 0);
        let is_kept: bool = if need == Need::None { lingers(need) && node.has_parts } else { above.is_leaving };
        if is_outdated && !is_kept {
            self.decide(pass, slot, above)?;
            need = self.need(slot, above);
        }
        // A node that has planned ahead keeps its current part for as long as that part is within the tolerance.
        let coarser = self.nodes[slot].coarser_shown().filter(|_| need == Need::Now && pass.goal.is_at_ease());
        let (error, (lanes, place)) = (coarser.map(|shown| shown.error), self.nodes.lanes_mut(slot));
        let is_early: bool = lanes.set_deadline(place, error);
        need = if is_early { Need::Soon } else { need };

        let node: &mut Node = &mut self.nodes[slot];
        node.rests = is_early || (lingers(need) && node.has_parts);
        let has_new_need: bool = std::mem::replace(&mut node.need, need) != need;
        let below: Above = Above {
            need,
            is_leaving: above.is_leaving || !matches!(node.wish, Wish::Halves),
            error: node.shown_tolerance().and(node.shown.as_ref()).map(|shown| shown.error).or(above.error),
        };
        if need != Need::None && !above.is_leaving && node.wish.is_waiting() {
            self.press(pass, slot, above);
        }
        let node: &Node = &self.nodes[slot];
        let may_stay: bool =
            matches!(node.wish, Wish::Halves) || node.rests || (need == Need::Now && pass.goal.allows_finer());
        for half in node.halves.filter(|_| may_stay).into_iter().flatten() {
            self.nodes[half].is_due |= has_new_need;
            if self.nodes[half].is_due {
                self.plan(pass, half, below)?;
            }
        }
        Ok(())
    }

    /// Measures a provisional node again, once its patch has fetched the tiles that its bounds lacked.
    fn follow_tiles(&mut self, pass: &Pass<'_>, slot: u32) {
        let node: &mut Node = &mut self.nodes[slot];
        let has_fetched = |wish: &mut Wish| matches!(wish, Wish::Patch { .. }) && !wish.is_waiting();
        if node.is_provisional() && (pass.goal.streaming.is_none() || has_fetched(&mut node.wish)) {
            (node.wish, node.is_complete) = (Wish::Nothing, false);
            self.measure(pass, slot);
        }
    }

    fn need(&self, slot: u32, above: Above) -> Need {
        let (node, (lanes, place)) = (&self.nodes[slot], self.nodes.lanes(slot));
        let whole: [u32; 2] = if node.parent.is_some() { self.trees[node.tree].whole_edges } else { [0; 2] };
        let is_wanted = |bit: u32, whole: u32| lanes.status(place) & bit != 0 || node.edges() & whole != 0;
        match node.surface {
            Surface::Empty => Need::None,
            _ if is_wanted(NEEDED, whole[1]) => above.need,
            _ if is_wanted(AHEAD, whole[0]) => above.need.min(Need::Soon),
            _ if is_wanted(LATER, 0) => above.need.min(Need::Later),
            _ => Need::None,
        }
    }

    /// Sets a node's wish, and the ranges in which the wish stays valid.
    fn decide(&mut self, pass: &mut Pass<'_>, slot: u32, above: Above) -> Result<()> {
        let ((lanes, place), node) = (self.nodes.lanes(slot), &self.nodes[slot]);
        let (mut gauge, Tree { omitted, has_holes, .. }) = (lanes.gauge(place), &self.trees[node.tree]);
        let (is_root, has_relief) = (node.parent.is_none(), pass.goal.detail && node.region.is_some());
        // The plain facet will do if all its relief is within the tolerance.
        let is_plain: bool = is_root && (!has_relief || (!has_holes && gauge.allows_error(*omitted)));
        if is_root {
            self.pad_root(pass, slot, is_plain, above);
        }
        if is_plain || self.need(slot, above) == Need::None {
            self.nodes[slot].wish = if is_plain { Wish::Plain } else { Wish::Nothing };
        } else if let (Some(regions), Some(&stuff)) = (self.regions(pass.scene, slot), self.nodes[slot].stuff()) {
            match choose(&regions, &self.nodes[slot], &stuff, &mut gauge, &pass.goal) {
                Some(blank) => self.wish_for(pass, &regions, slot, (&stuff, blank), above),
                // The halves would be repeats that share their patches, so planning them ahead gains nothing.
                None if self.need(slot, above) < Need::Now && is_vast(&regions, &self.nodes[slot], &mut gauge) => {
                    self.nodes[slot].wish = Wish::Nothing;
                }
                None => {
                    if self.nodes[slot].halves.is_none() {
                        self.check_size(pass, &regions, slot, &stuff)?;
                        self.add_halves(pass, &regions, slot);
                    }
                    self.nodes[slot].wish = Wish::Halves;
                }
            }
        }
        let (lanes, place) = self.nodes.lanes_mut(slot);
        lanes.calm(place, &gauge);
        Ok(())
    }

    /// Returns an error if halving a node is certain to take the frame past its limit.
    fn check_size(&self, pass: &Pass<'_>, regions: &Regions<'_>, slot: u32, stuff: &Stuff) -> Result<()> {
        let (lanes, place) = self.nodes.lanes(slot);
        let flat_error: f64 = regions.flat_error(stuff.summary.extent);
        let fewest: Option<u64> = self.nodes[slot].region.map(|region| regions.fewest_patches(region));
        let fewest =
            fewest.filter(|&count| count > 1 && pass.goal.forbids_throughout(&lanes.bounds(place), flat_error));
        regions.check_size(((self.nodes.len() - self.trees.len()) as u64 / 2).saturating_add(fewest.unwrap_or(0)))
    }

    /// Pads a root with relief by the reach of its seams, and measures it once it is needed.
    fn pad_root(&mut self, pass: &Pass<'_>, slot: u32, is_plain: bool, above: Above) {
        let Tree { id, reach, .. } = &mut self.trees[self.nodes[slot].tree];
        let farthest = || pass.scene.junctions(*id).iter().map(|junction| junction.reach).fold(0.0, f64::max);
        let reach: f64 = if is_plain { 0.0 } else { *reach.get_or_insert_with(farthest) };
        loop {
            let pad: f64 = if let Surface::Solid { pad, .. } = self.nodes[slot].surface { pad.min(reach) } else { 0.0 };
            let (lanes, place) = self.nodes.lanes_mut(slot);
            if lanes.set_pads(place, [pad, reach]) {
                self.test(pass, slot);
            }
            if is_plain
                || !matches!(self.nodes[slot].surface, Surface::Unmeasured)
                || self.need(slot, above) == Need::None
            {
                return;
            }
            self.measure(pass, slot);
        }
    }

    fn wish_for(
        &mut self,
        pass: &mut Pass<'_>,
        regions: &Regions<'_>,
        slot: u32,
        (stuff, blank): (&Stuff, Blank),
        above: Above,
    ) {
        let source: Source = Source::new(stuff, blank);
        if matches!(&self.nodes[slot].wish, Wish::Patch { exact, .. } if exact.source == source) {
            return;
        }
        let exact: Choice = Choice { order: self.order(pass, regions, slot, blank.digest(stuff.fit), blank), source };
        let (before, mut stand_in) = (std::mem::replace(&mut self.nodes[slot].wish, Wish::Nothing), None);
        if pass.goal.streaming.is_some() && matches!(exact.order, Order::Open(_)) {
            stand_in = before.into_outdated(&source).or_else(|| {
                let error: f32 = regions.in_values(self.error_meanwhile(pass, regions, slot, above)) as f32;
                let may_order: bool = exact.order.is_slow() && error > BLURRED * blank.tolerance;
                cached_stand_in(pass, stuff, blank, error).or_else(|| {
                    let rough: Blank = stuff.rough(blank).filter(|rough| may_order && rough.tolerance < error)?;
                    let order: Order = self.order(pass, regions, slot, rough.digest(stuff.fit), rough);
                    Some(Choice { order, source: Source::new(stuff, rough) })
                })
            });
        }
        self.nodes[slot].wish = Wish::Patch { exact, stand_in };
    }

    /// Orders a patch. The node's shown patch is checked first, since it may not be in the cache.
    pub(super) fn order(
        &mut self,
        pass: &mut Pass<'_>,
        regions: &Regions<'_>,
        slot: u32,
        digest: Digest,
        blank: Blank,
    ) -> Order {
        if let Some(shown) = self.shown_patch(slot).filter(|shown| shown.digest() == digest) {
            return Order::Filled(shown.clone());
        }
        pass.store.order(digest, regions.heights, || {
            let known = self.nodes[slot].region.zip(self.nodes[slot].stuff());
            let fit = known.map(|(region, stuff)| regions.fit_of(region, stuff.summary, &mut self.outlines));
            regions.recipe(self.nodes[slot].region.map_or(blank.window, |it| it.window), blank, fit.unwrap_or_default())
        })
    }

    pub(super) fn shown_patch(&self, slot: u32) -> Option<&Held> {
        Some(&self.parts[self.nodes[slot].shown.as_ref()?.slot].placement()?.patch)
    }

    /// The error over a node's window until its patch is built, in world units.
    fn error_meanwhile(&self, pass: &Pass<'_>, regions: &Regions<'_>, slot: u32, above: Above) -> f64 {
        let node: &Node = &self.nodes[slot];
        match node.shown.as_ref().map(|shown| shown.error).or(above.error) {
            Some(error) if pass.goal.allows_finer() => error.into(),
            _ if node.halves.is_some() && pass.goal.allows_finer() => 0.0,
            _ => node.stuff().map_or(0.0, |stuff| match stuff.summary.extent {
                extent if extent.holes => f64::INFINITY,
                extent => {
                    regions.flat_error(extent) + f64::from(stuff.stamps.depth) * regions.material.units.scale.abs()
                }
            }),
        }
    }

    /// Adds the jobs of a node's wish to the pass.
    fn press(&mut self, pass: &mut Pass<'_>, slot: u32, above: Above) {
        let Some(regions) = self.regions(pass.scene, slot) else { return };
        let (error, (lanes, place)) = (self.error_meanwhile(pass, &regions, slot, above), self.nodes.lanes(slot));
        let Node { need, wish: Wish::Patch { exact, stand_in }, .. } = &self.nodes[slot] else { return };
        // A patch that only casts a shadow or closes a seam gets a far lower priority.
        let share: f32 = if *need < Need::Now || lanes.views(place) & CAMERA != 0 { 1.0 } else { 0.01 };
        let pixels: f32 = (error.min(1e15) as f32 * lanes.pixels(place)).min(1e6) * share;
        let is_blurred: bool = regions.in_values(error) > f64::from(exact.source.tolerance.unwrap_or(0.0) * BLURRED);
        let class =
            |is_first: bool| 4 * u8::from(*need > Need::Later) + 2 * u8::from(is_first) + u8::from(*need == Need::Now);
        let urgency = |is_first: bool| Urgency { class: class(is_first), pixels };
        exact.order.press(pass.jobs, urgency(is_blurred && stand_in.is_none()), *need == Need::Now);
        stand_in.iter().for_each(|stand_in| stand_in.order.press(pass.jobs, urgency(true), false));
    }
}

/// The cached patch whose tolerance is nearest to that of `wanted`, among those with a tolerance below `error`.
pub(super) fn cached_stand_in(pass: &mut Pass<'_>, stuff: &Stuff, wanted: Blank, error: f32) -> Option<Choice> {
    let goal: Goal<'_> = pass.goal;
    let steps = STAND_IN_STEPS.into_iter().filter(|&by| (by > 0 || goal.allows_finer()) && error > wanted.tolerance);
    let others = steps.filter_map(|by| stuff.blank(wanted.coarser(by), wanted.mip, goal.effort));
    others.filter(|other| other.tolerance < error).find_map(|other| {
        Some(Choice {
            order: Order::Filled(pass.store.find(other.digest(stuff.fit))?),
            source: Source::new(stuff, other),
        })
    })
}

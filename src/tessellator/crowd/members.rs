//! One update of a channel's instances.
//!
//! ```text
//!   gather ─▶ follow ─▶ test ─▶ decide ─▶ make LODs ─▶ show, or update a cut ─▶ views of the copies
//! ```

use rustc_hash::FxHashMap;

use super::level::{Level, LodKey, Wish, choose};
use super::lods::Lods;
use super::member::{Member, Shown};
use super::near::{Near, Shared};
use crate::error::Result;
use crate::geometry::Aabb;
use crate::scene::{InstanceId, InstanceRef, Relief, Scene};
use crate::tessellator::cut::{EXPIRED, Gauge, Goal, Lanes, NEEDED, Outcome, RESTLESS, Shell, Viewer};
use crate::tessellator::part::{Copied, List, Part, PieceId, Shelf, Totals};
use crate::tessellator::pool::{Pool, recycle};
use crate::tessellator::supply::{Jobs, Store};
use crate::tessellator::view::{AHEAD, CAMERA};

/// The steps of tolerance, relative to the wanted one, at which to look for a stand-in. Nearest first.
const STAND_IN_STEPS: [i32; 10] = [-1, 1, -2, 2, 3, 4, 5, 6, 7, 8];

/// The instances that one channel may see, with the LODs and cuts that show them.
#[derive(Default)]
pub(crate) struct Crowd {
    /// The chunks of all the LODs that are shown.
    pub copies: List<Copied>,
    /// The slots of the copies that moved in the last published frame.
    pub moved: Vec<u32>,
    members: Pool<Member, Lanes>,
    slot_of: FxHashMap<InstanceId, u32>,
    /// The members that have cuts, and those whose cuts are in the frame. The latter are sorted by instance.
    near: Vec<u32>,
    shown_near: Vec<u32>,
    lods: Lods,
    /// The settings that the last update's decisions depend on, apart from the gauges.
    settings: (bool, bool, f64),
    /// Working memory: the members that are not hidden or removed.
    present: Vec<u32>,
}

impl Crowd {
    /// Drops everything that is shown. It appears as removed in the next frame's deltas.
    pub fn clear(&mut self) {
        for slot in self.members.slots().collect::<Vec<u32>>() {
            self.members[slot].clear(&mut self.copies);
        }
        self.lods = Lods::default();
        self.near.clear();
    }

    /// The cuts that are shown or being prepared.
    pub fn cuts(&self) -> impl Iterator<Item = &crate::tessellator::cut::Cut> {
        self.near_ones().map(|near| &near.cut)
    }

    fn near_ones(&self) -> impl Iterator<Item = &Near> {
        self.near.iter().filter_map(|&slot| self.members[slot].near.as_deref())
    }

    /// The parts of one of the cuts in the frame.
    pub fn parts(&self, index: usize) -> Option<&Shelf<Part>> {
        Some(&self.members[*self.shown_near.get(index)?].near.as_ref()?.cut.parts)
    }

    pub fn totals(&self) -> Totals {
        let shown = self.near_ones().filter(|near| near.is_shown);
        shown.fold(self.copies.totals, |totals, near| totals.with(near.cut.parts.totals))
    }

    /// Whether another update with the same goal and scene would change nothing, if nothing is pending.
    pub fn is_settled(&self) -> bool {
        self.near_ones().all(|near| near.is_settled)
    }

    /// The memory of the LODs that are shown.
    pub fn bytes_in_use(&self) -> usize {
        self.lods.bytes_in_use
    }

    /// The crowd's memory, excluding patches.
    pub fn bytes(&self) -> usize {
        let lists: usize = 4 * (self.moved.capacity() + self.present.capacity()) + 24 * self.slot_of.capacity();
        let cuts: usize = self.cuts().map(|cut| size_of::<Near>() + cut.bytes()).sum();
        self.copies.bytes() + self.members.bytes() + self.lods.bytes() + lists + cuts
    }

    /// As [`Cut::update`](crate::tessellator::cut::Cut::update). `spent` is the number of triangles already added in
    /// this frame.
    pub fn update(
        &mut self,
        scene: &Scene,
        goal: Goal<'_>,
        (frames, spent): (u32, usize),
        store: &mut Store,
        jobs: &mut Jobs,
    ) -> Result<Outcome> {
        self.gather(scene, &goal);
        self.follow(scene, &goal);
        let viewer: Viewer<'_> = Viewer::new(&goal);
        self.members.pages().for_each(|(_, used, lanes)| _ = lanes.test(&viewer, used, frames as f32));
        let present: Vec<u32> = std::mem::take(&mut self.present);
        let instance = |crowd: &Self, slot: u32| scene.shown_instance(crowd.members[slot].id);
        for &slot in &present {
            instance(self, slot).into_iter().for_each(|instance| self.decide(slot, &instance, &goal));
        }
        self.present = present;
        let lacking: usize = jobs.lacking();
        let making: usize = self.lods.make(&goal, store, jobs)?;
        let pending: usize = making.max(jobs.lacking() - lacking);
        let mut outcome: Outcome = Outcome { error: 0.0, pending, new_triangles: spent };
        let mut shared: Shared<'_> = Shared { goal, frames, store, jobs, sight: None };
        self.near.clear();
        for index in 0..self.present.len() {
            let slot: u32 = self.present[index];
            let Some(instance) = instance(self, slot) else { continue };
            self.show(slot, &instance, &mut shared, &mut outcome)?;
        }
        self.copies.look(goal.sight, |_| {});
        self.lods.tidy(shared.store.budget());
        let error: f32 = self.members.pages().map(|(.., lanes)| lanes.largest_error()).fold(0.0, f32::max);
        Ok(Outcome { error: outcome.error.max(error.into()), new_triangles: outcome.new_triangles - spent, ..outcome })
    }

    /// Finds the instances that may be in view, and adds members for the new ones.
    fn gather(&mut self, scene: &Scene, goal: &Goal<'_>) {
        recycle(&mut self.present);
        self.present.extend(self.members.slots());
        self.present.iter().for_each(|&slot| self.members[slot].is_found = false);
        let is_seen = |[low, high]: [glam::DVec3; 2]| goal.sight.overlaps(Aabb::new(low, high)).next().is_some();
        scene.for_each_instance(is_seen, |instance| {
            let slot: u32 = *self.slot_of.entry(instance.id).or_insert_with(|| {
                let slot: u32 = self.members.insert(Member::new(&instance));
                let (lanes, place) = self.members.lanes_mut(slot);
                lanes.reset(place, 1.0);
                self.present.push(slot);
                slot
            });
            self.members[slot].is_found = true;
        });
    }

    /// Applies the scene's edits, and clears the members that were not found.
    fn follow(&mut self, scene: &Scene, goal: &Goal<'_>) {
        let settings: (bool, bool, f64) = (goal.detail, goal.prefilter, goal.widest_in_pixels());
        let has_new_settings: bool = std::mem::replace(&mut self.settings, settings) != settings;
        let Self { members, copies, present, .. } = self;
        present.retain(|&slot| {
            let (lanes, place) = members.lanes(slot);
            let (may_linger, member) = (goal.lingers() && lanes.status(place) & EXPIRED == 0, &mut members[slot]);
            // A cut is slow to rebuild, and a camera that turns away often turns back.
            member.is_found |= may_linger && member.wish == Wish::Cut;
            let Some(instance) = scene.shown_instance(member.id).filter(|_| member.is_found) else {
                member.is_found = false;
                member.clear(copies);
                let (lanes, place) = members.lanes_mut(slot);
                lanes.set_error(place, 0.0);
                return false;
            };
            member.is_undecided |= has_new_settings;
            if member.stamp != instance.stamp() {
                member.follow(&instance, copies);
                let is_same: bool = std::mem::replace(&mut member.keys, instance.template_keys()) == member.keys;
                let ((lanes, place), Relief { depth, reach, .. }) = (members.lanes_mut(slot), instance.relief());
                if is_same {
                    lanes.set_centre(place, instance.centre());
                } else {
                    lanes.set_shell(
                        place,
                        &Shell { pads: [reach; 2], ..Shell::ball(instance.centre(), instance.radius(), depth) },
                    );
                    lanes.set_pads(place, [reach; 2]);
                }
            }
            true
        });
    }

    /// Sets a member's wish, and requests the LODs that it lacks.
    fn decide(&mut self, slot: u32, instance: &InstanceRef<'_>, goal: &Goal<'_>) {
        let (lanes, place) = self.members.lanes(slot);
        let (status, member) = (lanes.status(place), &self.members[slot]);
        let pixels: f32 = (instance.relief().depth as f32 * lanes.pixels(place)).min(1e6);
        if status & (NEEDED | AHEAD) == 0 {
            if !(goal.lingers() && status & EXPIRED == 0 && member.wish == Wish::Cut) {
                self.members[slot].clear(&mut self.copies);
            }
            return;
        }
        if member.is_undecided || status & RESTLESS != 0 {
            let mut gauge: Gauge = lanes.gauge(place);
            let wish: Wish = choose(instance, &mut gauge, lanes.widest(place), goal);
            // Finish a LOD that is under construction, or an instance that changes constantly would never get one.
            let is_underway = |key: LodKey| self.lods.is_making(key) && key.fits(instance) && goal.allows_finer();
            let goes_on: bool = matches!((member.wish, wish), (Wish::Lod(old), Wish::Lod(new))
                if old != new && is_underway(old) && !new.is_plain() && self.lods.get(new).is_none());
            let member: &mut Member = &mut self.members[slot];
            (member.wish, member.is_undecided) = (if goes_on { member.wish } else { wish }, goes_on);
            let (lanes, place) = self.members.lanes_mut(slot);
            lanes.calm(place, &gauge);
        }
        let member: &Member = &self.members[slot];
        let is_lacking: bool = match member.wish {
            Wish::Lod(key) if member.shown.as_ref().is_some_and(|shown| shown.key == key) => false,
            Wish::Lod(key) if self.lods.get(key).is_none() => {
                self.lods.want(instance, key, pixels, goal);
                true
            }
            wish => wish == Wish::Cut && member.shown_cut().is_none(),
        };
        let plain: LodKey = LodKey::new(instance, Level::Plain { detail: goal.detail });
        let has_stand_in: bool = goal.allows_finer() && (member.shown.is_some() || member.shown_cut().is_some());
        if is_lacking
            && goal.streaming.is_some()
            && !has_stand_in
            && member.wish != Wish::Cut
            && self.lods.get(plain).is_none()
        {
            self.lods.want(instance, plain, pixels, goal);
        }
    }

    /// Shows the best LOD or cut that is available for a member.
    fn show(
        &mut self,
        slot: u32,
        instance: &InstanceRef<'_>,
        shared: &mut Shared<'_>,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let goal: Goal<'_> = shared.goal;
        if let Wish::Lod(key) = self.members[slot].wish {
            self.show_lod(slot, instance, key, &goal, outcome);
        }
        let member: &mut Member = &mut self.members[slot];
        if member.wish == Wish::Cut || member.shown_cut().is_some() {
            let pose = member.pose(instance.placement(), instance.stretch());
            let near: &mut Near = member.near.get_or_insert_default();
            near.cut.parts.set_pose(pose);
            self.near.push(slot);
            let own: Outcome = near.update(instance, outcome.new_triangles, shared)?;
            // A stream keeps the LOD until the cut is complete or within the tolerance.
            near.is_shown |= member.shown.is_none() || own.pending == 0 || own.error <= goal.tolerance;
            *outcome =
                outcome.with(if near.is_shown { own } else { Outcome { pending: own.pending, ..Outcome::default() } });
            if near.is_shown {
                member.hide_lod(&mut self.copies);
            }
        }
        let (member, Relief { depth, .. }) = (&self.members[slot], instance.relief());
        let error: f64 = match &member.shown {
            Some(Shown { key, .. }) if key.is_plain() => depth,
            // The heights were edited after the LOD was built. Both the old and the new ones may be anywhere in their
            // range.
            Some(Shown { key, lod, .. }) if key.heights != instance.template_keys()[1] => lod.error + lod.depth + depth,
            Some(Shown { lod, .. }) => lod.error,
            None if member.wish == Wish::Nothing || member.shown_cut().is_some() => 0.0,
            None => 2.0 * instance.radius(),
        };
        let (lanes, place) = self.members.lanes_mut(slot);
        lanes.set_error(place, if lanes.views(place) & CAMERA != 0 { error as f32 } else { 0.0 });
        Ok(())
    }

    /// Shows the LOD of a member's wish. While a stream lacks it, the member keeps what it shows, or takes the nearest
    /// built LOD.
    fn show_lod(&mut self, slot: u32, instance: &InstanceRef<'_>, key: LodKey, goal: &Goal<'_>, outcome: &mut Outcome) {
        let member: &mut Member = &mut self.members[slot];
        let shown: Option<LodKey> = member.shown.as_ref().map(|shown| shown.key);
        if shown == Some(key) {
            return member.retire_cut();
        }
        let may_stay: bool = match shown {
            Some(shown) => goal.allows_finer() || shown.level >= key.level,
            None => goal.allows_finer() && member.shown_cut().is_some(),
        };
        let steps = STAND_IN_STEPS.into_iter().filter(|&steps| steps > 0 || goal.allows_finer());
        // A plain LOD would cover the holes.
        let plain = (!instance.relief().has_holes).then(|| LodKey::new(instance, Level::Plain { detail: goal.detail }));
        let stand_ins = steps.map(|steps| key.coarser(steps)).chain(plain).filter(|_| !may_stay);
        let mut built = std::iter::once(key).chain(stand_ins).filter_map(|key| Some((key, self.lods.get(key)?)));
        let (most_new, spent) = (goal.most_new(), outcome.new_triangles);
        match built.next() {
            Some((_, lod)) if may_stay && spent > 0 && spent + lod.triangles > most_new => outcome.pending += 1,
            Some((key, lod)) => {
                outcome.new_triangles += lod.triangles;
                member.show_lod(instance, key, lod, &mut self.copies);
            }
            None if may_stay => {}
            None => {
                member.hide_lod(&mut self.copies);
                member.retire_cut();
            }
        }
        // An undecided member counts as pending, so that the next update requests its current wish.
        outcome.pending += usize::from(member.is_undecided && outcome.pending == 0);
    }

    /// Ends a frame. Appends the ids of removed pieces to `removed`.
    pub fn publish(&mut self, removed: &mut Vec<PieceId>) {
        self.copies.publish(removed);
        recycle(&mut self.moved);
        recycle(&mut self.present);
        self.present.extend(self.members.slots());
        for &slot in &self.present {
            self.members[slot].publish(&mut self.copies, removed, &mut self.moved);
            if !self.members[slot].is_found {
                self.slot_of.remove(&self.members.remove(slot).id);
            }
        }
        self.shown_near.clear();
        self.shown_near.extend(self.near.iter().filter(|&&slot| self.members[slot].shown_cut().is_some()));
        self.shown_near.sort_unstable_by_key(|&slot| self.members[slot].id);
        self.members.shrink();
        self.slot_of.shrink_to(4 * self.slot_of.len());
    }
}

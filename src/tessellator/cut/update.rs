//! One update of a cut, from the scene's edits to the views of its parts.

use super::forest::{Census, Cut, Pass};
use super::goal::Goal;
use super::lanes::{Tested, Viewer};
use super::survey::beside;
use crate::error::Result;
use crate::scene::Scene;
use crate::simd::bits;
use crate::tessellator::part::Geometry;
use crate::tessellator::pool::recycle;
use crate::tessellator::supply::{Jobs, Store, check_triangles};

/// This many nodes may linger, and four more for each that is in view.
const MOST_LINGERING: usize = 8192;
/// An update that tends the cut does deferred work until it has visited this many nodes, or a third of the wanted nodes
/// if that is more.
const VISITS: usize = 1000;
/// However busy it is, such an update plans at least one in this many of the deferred trees.
const LEAST_TURN: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outcome {
    /// A conservative bound, in pixels.
    pub error: f64,
    /// The number of patches that are missing.
    pub pending: usize,
    /// The number of triangles that the update added.
    pub new_triangles: usize,
}

impl Outcome {
    pub fn with(self, other: Self) -> Self {
        let (pending, new_triangles) = (self.pending + other.pending, self.new_triangles + other.new_triangles);
        Self { error: self.error.max(other.error), pending, new_triangles }
    }
}

impl Cut {
    /// Whether another update with the same goal would change nothing.
    pub fn is_settled(&self, scene: &Scene) -> bool {
        self.due.is_empty() && self.put_off.is_empty() && !self.frontier.has_hidden && self.revision == scene.revision()
    }

    /// Whether some nodes are kept out of view, which later updates would drop.
    pub fn has_lingering(&self) -> bool {
        self.census.lingering > 0
    }

    /// Whether too many nodes linger, so that they must be dropped.
    pub fn is_crowded(&self) -> bool {
        self.census.lingering > 4 * self.census.wanted + MOST_LINGERING
    }

    /// Brings the parts up to date. A streamed update adds the patches that it needs to `jobs`. `frames` is the number
    /// of frames since the cut was last tended, or 0 if this update does not tend it.
    ///
    /// After an error the cut is empty.
    pub fn update(
        &mut self,
        scene: &Scene,
        goal: Goal<'_>,
        frames: u32,
        store: &mut Store,
        jobs: &mut Jobs,
    ) -> Result<Outcome> {
        if (self.has_detail, self.is_prefiltered) != (goal.detail, goal.prefilter) {
            self.clear();
            (self.has_detail, self.is_prefiltered) = (goal.detail, goal.prefilter);
        }
        let (listed, lacking) = (jobs.len(), jobs.lacking());
        let mut pass: Pass<'_> =
            Pass { scene, goal, viewer: Viewer::new(&goal), store, jobs, new_triangles: 0, held_back: 0, visits: 0 };
        self.conceal(goal.concealed);
        self.drop_edited(&pass);
        self.test_nodes(&mut pass, frames);
        self.test_watchers(&pass);
        self.follow_edits(&pass);
        self.gather(&pass);
        let done: Result<()> = self.visit(&mut pass).and_then(|()| {
            self.seams.close(scene, &mut self.parts);
            self.look(&pass);
            check_triangles(self.parts.totals.triangles)
        });
        if done.is_err() || goal.streaming.is_none() {
            // The replaced patches have been released by now, so the cache can evict them for the new ones.
            done.iter().for_each(|()| pass.store.keep_all(pass.jobs));
            pass.jobs.clear();
        }
        done.inspect_err(|_| self.clear())?;
        self.trees.shrink();
        self.nodes.shrink();
        self.watchers.shrink();
        recycle(&mut self.changed);
        self.open_jobs = pass.jobs.len() - listed;
        let error: f32 = self.nodes.pages().map(|(.., lanes)| lanes.largest_error()).fold(0.0, f32::max);
        let pending: usize = pass.jobs.lacking() - lacking + pass.held_back;
        Ok(Outcome { error: error.into(), pending, new_triangles: pass.new_triangles })
    }

    fn test_nodes(&mut self, pass: &mut Pass<'_>, frames: u32) {
        let mut pages: Vec<(u32, Tested)> = std::mem::take(&mut self.tested);
        pages.extend(
            self.nodes.pages().map(|(first, used, lanes)| (first, lanes.test(&pass.viewer, used, frames as f32))),
        );
        let count =
            |set: fn(&Tested) -> u64| pages.iter().map(|page| set(&page.1).count_ones() as usize).sum::<usize>();
        let (wanted, expired) = (count(|it| it.wanted), count(|it| it.expired));
        self.census = Census { wanted, expired, lingering: self.nodes.len() - wanted - expired };
        for &(first, Tested { changed, only_seen, urgent, .. }) in &pages {
            for place in bits(changed) {
                self.follow_test(pass, first + place, only_seen >> place & 1 != 0, urgent >> place & 1 != 0);
            }
        }
        recycle(&mut pages);
        self.tested = pages;
    }

    /// Handles a node whose test result has changed.
    fn follow_test(&mut self, pass: &mut Pass<'_>, slot: u32, is_only_seen: bool, is_urgent: bool) {
        if pass.is_capped() {
            self.admit_again(pass, slot);
        }
        let (node, (lanes, place)) = (&self.nodes[slot], self.nodes.lanes(slot));
        if is_only_seen && node.is_complete {
            // The node only entered or left a view, and already shows its wish, so it needs no visit.
            node.shown.iter().for_each(|shown| self.parts.set_mask(shown.slot, lanes.views(place)));
        } else if is_urgent {
            self.make_due(slot);
        } else {
            self.make_due_soon(slot);
        }
    }

    /// Plans and shows the nodes that are due.
    fn visit(&mut self, pass: &mut Pass<'_>) -> Result<()> {
        let mut due: Vec<u32> = std::mem::take(&mut self.due);
        due.sort_unstable();
        due.dedup();
        due.retain(|&tree| self.is_due(tree));
        if pass.is_capped() {
            due.sort_by_cached_key(|&tree| self.farness(self.trees[tree].root));
        }
        beside(self.survey(pass, &due), || due.iter().try_for_each(|&tree| self.plan_tree(pass, tree)))?;
        self.plan_put_off(pass, &mut due)?;
        if pass.goal.streaming.is_none() && !pass.jobs.is_empty() {
            pass.jobs.run()?;
        }
        let visited: usize = due.len();
        due.retain(|&tree| {
            self.show_tree(pass, tree);
            self.is_due(tree)
        });
        due.shrink_to(8 * visited.max(64));
        self.due = due;
        Ok(())
    }

    /// Plans as many deferred trees as there is time for, and adds them to `planned`.
    fn plan_put_off(&mut self, pass: &mut Pass<'_>, planned: &mut Vec<u32>) -> Result<()> {
        if pass.goal.puts_off() && !pass.goal.is_tending() {
            return Ok(());
        }
        let most_visits: usize = if pass.goal.puts_off() { VISITS.max(self.census.wanted / 3) } else { usize::MAX };
        let most_left: usize = self.put_off.len() - self.put_off.len().div_ceil(LEAST_TURN);
        while (pass.visits < most_visits || self.put_off.len() > most_left)
            && let Some(tree) = self.put_off.pop_front()
        {
            if self.is_due(tree) && !self.trees[tree].is_planned {
                self.plan_tree(pass, tree)?;
                planned.push(tree);
            }
        }
        self.put_off.shrink_to(8 * self.put_off.len().max(256));
        Ok(())
    }

    fn is_due(&self, tree: u32) -> bool {
        self.trees.contains(tree) && self.nodes[self.trees[tree].root].is_due
    }

    /// Updates the views of each part. Only the error of parts that the camera draws counts.
    fn look(&mut self, pass: &Pass<'_>) {
        self.parts.look(pass.goal.sight, |part| {
            if matches!(part.geometry, Geometry::Seam(_)) {
                return;
            }
            let error: f32 =
                self.nodes[part.node].shown.as_ref().filter(|_| part.is_drawn()).map_or(0.0, |shown| shown.error);
            let (lanes, place) = self.nodes.lanes_mut(part.node);
            lanes.set_error(place, error);
        });
    }
}

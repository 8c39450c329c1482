//! Computes the adjacency of many new facets on other threads, while the cut plans them.
//!
//! The scene would compute it lazily as each facet is planned and shown, so this affects only speed. When patches come
//! from a pack, adjacency takes much of the first frame's time.

use rayon::prelude::*;

use super::forest::{Cut, Pass};
use super::lanes::NEEDED;
use super::node::{Tree, Wish};
use crate::scene::{FacetId, Scene};
use crate::surface::Trims;

/// Fewer facets are not worth waking a thread for.
const FEWEST_SHARED: usize = 256;

pub(super) struct Survey<'a> {
    scene: &'a Scene,
    /// Each with whether it is likely to show its relief.
    facets: Vec<(FacetId, bool)>,
}

impl Cut {
    /// A streamed frame leaves the other threads to its jobs.
    pub(super) fn survey<'a>(&self, pass: &Pass<'a>, due: &[u32]) -> Survey<'a> {
        let new_in_view = |&tree: &u32| -> Option<(FacetId, bool)> {
            let Tree { id, root, omitted, .. } = self.trees[tree];
            let (node, (lanes, place)) = (&self.nodes[root], self.nodes.lanes(root));
            let has_relief = || pass.goal.detail && !lanes.gauge(place).allows_error(omitted);
            (matches!(node.wish, Wish::Nothing) && lanes.status(place) & NEEDED != 0).then(|| (id, has_relief()))
        };
        let may_share: bool = pass.goal.streaming.is_none() && due.len() >= FEWEST_SHARED;
        let due: &[u32] = if may_share { due } else { &[] };
        Survey { scene: pass.scene, facets: due.iter().filter_map(new_in_view).collect() }
    }
}

impl Survey<'_> {
    /// Calls `plan` on this thread, while other threads survey the facets.
    pub fn during<R>(self, plan: impl FnOnce() -> R) -> R {
        let Self { scene, facets } = self;
        if facets.len() < FEWEST_SHARED {
            return plan();
        }
        let survey = |(id, has_relief): (FacetId, bool)| {
            scene.outline(id);
            if has_relief {
                scene.junctions(id);
                Trims::steady_of(scene, id);
            }
        };
        rayon::in_place_scope(|scope| {
            // Planning starts at the other end.
            scope.spawn(|_| facets.into_par_iter().rev().for_each(survey));
            plan()
        })
    }
}

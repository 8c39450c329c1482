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

impl Pass<'_> {
    /// Whether other threads help with this many new facets. A streamed frame leaves them to its jobs.
    pub(super) fn shares(&self, facets: usize) -> bool {
        self.goal.streaming.is_none() && facets >= FEWEST_SHARED
    }
}

/// Calls `own` on this thread. If there is a `shared` task, other threads run it meanwhile.
pub(super) fn beside<R>(shared: Option<impl FnOnce() + Send>, own: impl FnOnce() -> R) -> R {
    let Some(shared) = shared else { return own() };
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| shared());
        own()
    })
}

impl Cut {
    /// The task that surveys the due trees that are new in view, if it is worth sharing.
    pub(super) fn survey<'a>(&self, pass: &Pass<'a>, due: &[u32]) -> Option<impl FnOnce() + Send + use<'a>> {
        // Each facet comes with whether it is likely to show its relief.
        let new_in_view = |&tree: &u32| -> Option<(FacetId, bool)> {
            let Tree { id, root, omitted, .. } = self.trees[tree];
            let (node, (lanes, place)) = (&self.nodes[root], self.nodes.lanes(root));
            let has_relief = || pass.goal.detail && !lanes.gauge(place).allows_error(omitted);
            (matches!(node.wish, Wish::Nothing) && lanes.status(place) & NEEDED != 0).then(|| (id, has_relief()))
        };
        let facets = pass.shares(due.len()).then(|| due.iter().filter_map(new_in_view).collect::<Vec<_>>())?;
        let scene: &Scene = pass.scene;
        let survey = |(id, has_relief): (FacetId, bool)| {
            scene.outline(id);
            if has_relief {
                scene.junctions(id);
                Trims::steady_of(scene, id);
            }
        };
        // Planning starts at the other end.
        pass.shares(facets.len()).then_some(move || facets.into_par_iter().rev().for_each(survey))
    }
}

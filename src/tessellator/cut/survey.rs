//! Has the scene work out the surroundings of many new facets at once, on all threads.
//!
//! It would do so anyway as each is planned and shown, so this changes nothing but the time. Once patches come from a
//! pack, that is most of a first view.

use rayon::prelude::*;

use super::forest::{Cut, Pass};
use super::lanes::NEEDED;
use super::node::{Tree, Wish};
use crate::scene::{FacetId, Scene};
use crate::surface::Trims;

/// Fewer facets are not worth waking a thread for.
const FEWEST_SHARED: usize = 128;

impl Cut {
    /// A streamed frame leaves the other threads to its jobs.
    pub(super) fn survey(&self, pass: &Pass<'_>, due: &[u32]) {
        if pass.goal.streaming.is_some() || due.len() < 2 * FEWEST_SHARED {
            return;
        }
        let new_in_view = |&tree: &u32| -> Option<(FacetId, bool)> {
            let Tree { id, root, omitted, .. } = self.trees[tree];
            let (node, (lanes, place)) = (&self.nodes[root], self.nodes.lanes(root));
            let has_relief = || pass.goal.detail && !lanes.gauge(place).allows_error(omitted);
            (matches!(node.wish, Wish::Nothing) && lanes.status(place) & NEEDED != 0).then(|| (id, has_relief()))
        };
        let (facets, scene): (Vec<(FacetId, bool)>, &Scene) =
            (due.iter().filter_map(new_in_view).collect(), pass.scene);
        facets.into_par_iter().with_min_len(FEWEST_SHARED).for_each(|(id, has_relief)| {
            scene.outline(id);
            if has_relief {
                scene.junctions(id);
                Trims::steady_of(scene, id);
            }
        });
    }
}

//! Culling: which facets a view needs, and which of those need patches.

use super::descend::Descent;
use super::facing::sees_back_of_plane;
use super::goal::{Goal, Sight};
use super::leaf::{Chosen, Leaf, Selection};
use super::node::Nodes;
use crate::error::Result;
use crate::scene::{Facet, FacetId, Overlap, Scene};
use crate::tessellator::part::CAMERA;
use crate::tessellator::supply::Supply;

impl Selection {
    pub fn select(&mut self, scene: &Scene, goal: &Goal<'_>, supply: &mut Supply<'_>) -> Result<()> {
        self.leaves.clear();
        self.halved.clear();
        (self.lines, self.unshown) = (0, 0.0);
        self.gather(scene, goal);
        for index in 0..self.facets.len() {
            let first: u32 = self.leaves.len() as u32;
            self.choose(scene, goal, supply, index)?;
            self.facets[index].parts = first..self.leaves.len() as u32;
        }
        Ok(())
    }

    /// Lists the facets whose shells or seams may be in view.
    fn gather(&mut self, scene: &Scene, goal: &Goal<'_>) {
        self.facets.clear();
        if !goal.culling {
            return self.facets.extend(scene.facets().map(Chosen::new));
        }
        let add = |id: FacetId, overlap: Overlap| {
            self.facets.push(Chosen::new(id));
            if overlap == Overlap::Inside || !goal.detail || scene.facet(id).cells.is_none() {
                return;
            }
            // A seam or a cap in view needs all its sides, and those may lie outside. It is in its keeper's box.
            for (seam, own, [junction, _]) in scene.seams(id) {
                if seam.keeper == Some(own) {
                    self.facets.extend(seam.sides.iter().map(|side| Chosen::new(side.facet)));
                }
                if junction.keeper == Some(id) {
                    self.facets.extend(junction.facets().map(Chosen::new));
                }
            }
        };
        scene.search(|bounds| goal.overlap(bounds), add);
        self.facets.sort_unstable_by_key(|chosen| chosen.id);
        self.facets.dedup_by_key(|chosen| chosen.id);
    }

    /// Adds the leaves of one facet.
    fn choose(&mut self, scene: &Scene, goal: &Goal<'_>, supply: &mut Supply<'_>, index: usize) -> Result<()> {
        let id: FacetId = self.facets[index].id;
        let facet: &Facet = scene.facet(id);
        let ([a, b], has_holes) = scene.offsets(facet);
        let omitted: f64 = a.abs().max(b.abs());

        // The plain facet will do if all its relief is within the tolerance.
        self.hull.clear();
        self.hull.extend(facet.shell([a.min(b).min(0.0), a.max(b).max(0.0)]));
        let (magnification, _) = goal.magnification(facet, &self.hull);
        if goal.detail
            && (has_holes || omitted > magnification.distance_for(goal.tolerance))
            && let Some(nodes) = Nodes::new(scene, id)
        {
            self.facets[index].complete = !has_holes;
            return Descent::run(self, &nodes, goal, supply, index);
        }
        self.hull.clear();
        self.hull.extend(scene.outline(id).points.iter().map(|point| point.position));
        let mut sight: Sight = goal.sight(&self.hull, 0.0);
        if goal.culling && sees_back_of_plane(goal.camera, facet) {
            sight.views &= !CAMERA;
        }
        // Even unseen, it may be a side of a seam that is seen.
        if sight.views != 0 || goal.detail {
            self.leaves.push(Leaf { facet: id, sight, magnification, omitted, patch: None });
        }
        Ok(())
    }
}

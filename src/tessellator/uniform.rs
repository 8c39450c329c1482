//! A whole scene at one tolerance in world units, for a bake. It has no view, no levels and no cache.

use std::sync::Arc;

use super::cut::{Chosen, Node, Nodes, Outlines};
use super::part::{Part, Parts};
use super::patch::{Patch, Recipe};
use super::seam::Seams;
use super::supply::{Jobs, check_triangles};
use crate::error::Result;
use crate::mesher::Effort;
use crate::scene::{FacetId, Scene};

#[derive(Default)]
struct Plan {
    /// For each part: its facet, and for a patch its node and the place of its job.
    parts: Vec<(FacetId, Option<(Node, usize)>)>,
    jobs: Jobs,
    lines: u32,
    halvings: u64,
    outlines: Outlines,
}

/// The parts, and their error in world units. Patches share their borders where they can.
pub(crate) fn uniform_parts(scene: &Scene, tolerance: f64, effort: Effort) -> Result<(Parts, f64)> {
    let (mut plan, mut facets, mut error) = (Plan::default(), Vec::<Chosen>::new(), 0.0_f64);
    for id in scene.facets() {
        let (([a, b], has_holes), first) = (scene.offsets(scene.facet(id)), plan.parts.len() as u32);
        let omitted: f64 = a.abs().max(b.abs());
        match (has_holes || omitted > tolerance).then(|| Nodes::new(scene, id)).flatten() {
            Some(nodes) => {
                let root: Node = nodes.root(&mut plan.lines);
                plan.add(&nodes, root, (nodes.in_values(tolerance) as f32).next_down().max(0.0), effort)?;
            }
            None => {
                plan.parts.push((id, None));
                error = error.max(omitted);
            }
        }
        facets.push(Chosen { complete: !has_holes, parts: first..plan.parts.len() as u32, ..Chosen::new(id) });
    }

    let (patches, mut parts): (Vec<Arc<Patch>>, Parts) = (plan.jobs.run()?, Parts::default());
    for (id, window) in plan.parts {
        parts.list.push(window.map_or_else(
            || Part::plain(scene, id, true),
            |(node, job)| {
                error =
                    error.max(f64::from(patches[job].error) * scene.material_of(scene.facet(id)).height_scale.abs());
                Part::patch(scene, id, node.window, node.lines, plan.jobs.list[job].digest, &patches[job])
            },
        ));
    }
    check_triangles(parts.triangle_count())?;
    Seams::default().close(scene, &facets, &mut parts);
    Ok((parts, error))
}

impl Plan {
    /// Adds the largest windows under a node that can be patches. `tolerance` is in map values.
    fn add(&mut self, nodes: &Nodes<'_>, node: Node, tolerance: f32, effort: Effort) -> Result<()> {
        let Some(measured) = nodes.measure(node, &mut self.outlines) else { return Ok(()) };
        let (node, recipe): (Node, Recipe) = (measured.node, nodes.recipe(&measured, tolerance, effort, true));
        if !node.must_be_halved(&recipe) {
            let job: usize = self.jobs.add(recipe.digest_at(tolerance), &recipe, nodes.heights, 0.0);
            self.parts.push((nodes.id, Some((node, job))));
            return Ok(());
        }
        nodes.check_size(self.halvings.saturating_add(nodes.fewest_patches(node)))?;
        self.halvings += 1;
        nodes.halves(node, &mut self.lines).into_iter().try_for_each(|half| self.add(nodes, half, tolerance, effort))
    }
}

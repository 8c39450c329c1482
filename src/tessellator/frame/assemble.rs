//! One pass of the pipeline: select, build what is missing, place the patches, and close the seams.

use std::sync::Arc;

use glam::DVec3;

use crate::error::Result;
use crate::scene::{Facet, Material, Scene};
use crate::tessellator::cut::{Goal, Leaf, LeafPatch, Selection, Slab, Viewpoint, shows_only_backs};
use crate::tessellator::part::{CAMERA, Geometry, Part, Parts};
use crate::tessellator::patch::Patch;
use crate::tessellator::seam::Seams;
use crate::tessellator::supply::{Cache, History, Jobs, Pressure, Supply, check_triangles};

/// Working memory, kept so that a warm frame allocates nothing.
#[derive(Default)]
pub(crate) struct Assembler {
    pub selection: Selection,
    /// After a streamed pass, the patches that it lacked.
    pub jobs: Jobs,
    seams: Seams,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outcome {
    /// In pixels; never below the truth.
    pub error: f64,
    /// Those that the camera needs.
    pub triangles: usize,
    /// Some facet is more than its plain polygon.
    pub has_relief: bool,
}

impl Assembler {
    /// Replaces `parts`. Waits for missing patches, unless it is given a streamed channel's history.
    pub fn run(
        &mut self,
        scene: &Scene,
        goal: &Goal<'_>,
        cache: &mut Cache,
        streamed: Option<(&History, Pressure)>,
        parts: &mut Parts,
    ) -> Result<Outcome> {
        self.jobs.clear();
        let (history, pressure) = streamed.unzip();
        let mut supply: Supply<'_> =
            Supply { cache, jobs: &mut self.jobs, history, pressure: pressure.unwrap_or_default(), hits: 0 };
        self.selection.select(scene, goal, &mut supply)?;
        cache.stats.hits += supply.hits;
        parts.clear();
        cache.released();
        if streamed.is_none() && !self.jobs.list.is_empty() {
            self.build_missing(cache)?;
        }

        let mut outcome: Outcome =
            Outcome { error: self.selection.unshown, triangles: 0, has_relief: self.selection.lines > 0 };
        for leaf in &self.selection.leaves {
            let (part, error) = place(scene, goal, leaf);
            if part.is_drawn() {
                outcome.error = outcome.error.max(leaf.magnification.pixels_for(error));
            }
            parts.list.push(part);
        }
        check_triangles(parts.triangle_count()).inspect_err(|_| parts.clear())?;
        self.seams.close(scene, &self.selection.facets, parts);
        cull_seams(goal, self.selection.leaves.len(), parts);
        outcome.triangles =
            parts.list.iter().filter(|part| part.is_drawn()).map(|part| part.triangle_count as usize).sum();
        Ok(outcome)
    }

    fn build_missing(&mut self, cache: &mut Cache) -> Result<()> {
        let built: Vec<Arc<Patch>> = self.jobs.run()?;
        for (job, patch) in self.jobs.list.iter().zip(&built) {
            cache.insert(job.digest, patch);
        }
        for supplied in self.selection.leaves.iter_mut().filter_map(|leaf| Some(&mut leaf.patch.as_mut()?.supplied)) {
            if let Some(&job) = self.jobs.places.get(&supplied.digest) {
                supplied.patch = Some(Arc::clone(&built[job]));
            }
        }
        self.jobs.clear();
        Ok(())
    }
}

/// A leaf's part, and its error in world units.
fn place(scene: &Scene, goal: &Goal<'_>, leaf: &Leaf) -> (Part, f64) {
    let (bounds, views, clip_planes) = (leaf.sight.bounds, leaf.sight.views, leaf.sight.clip_planes);
    let Some((placed, patch)) = leaf.patch.as_ref().and_then(|it| Some((it, it.supplied.patch.as_ref()?))) else {
        return (Part { bounds, views, clip_planes, ..Part::plain(scene, leaf.facet, goal.detail) }, leaf.omitted);
    };
    let LeafPatch { node, level, supplied, .. } = placed;
    let part: Part = Part::patch(scene, leaf.facet, node.window, node.lines, supplied.digest, patch);
    let mut part: Part = Part { bounds, views, clip_planes, level: *level, ..part };
    let facet: &Facet = scene.facet(leaf.facet);
    let material: &Material = scene.material_of(facet);

    // A mitre can lift vertices out of the window's shell, and a stand-in may be of other heights than today's.
    if let Geometry::Patch(placement) = &part.geometry
        && (supplied.outdated_by.is_some() || !patch.slopes[1].is_finite())
    {
        let moved = (0..part.vertex_count).skip(if supplied.outdated_by.is_some() { 0 } else { patch.lattice.len() });
        part.bounds = moved.fold(bounds, |all, vertex| all.including(placement.precise(vertex, DVec3::ZERO)));
        part.clip_planes = goal.sight_of_box(part.bounds).clip_planes;
    }
    if let Some(viewpoint) = Viewpoint::new(goal.camera, facet).filter(|_| goal.culling) {
        let lowest: f64 =
            material.offset(supplied.summary.extent.low).min(material.offset(supplied.summary.extent.high));
        let slab: Slab = Slab {
            cells: [node.window.first, node.window.last].map(|corner| corner.as_dvec2() - facet.chart.origin),
            lowest_offset: if material.edge_fade > 0.0 { lowest.min(0.0) } else { lowest },
            slopes: patch.slopes.map(|slope| slope.as_dvec2() * material.height_scale),
        };
        if viewpoint.is_behind(&slab) {
            part.views &= !CAMERA;
        }
    }
    if patch.triangle_count == 0 {
        part.views = 0;
    }
    (part, f64::from(patch.error + supplied.outdated_by.unwrap_or(0.0)) * material.height_scale.abs())
}

/// Finds who sees each seam, from `first` on, and drops those that nobody does.
fn cull_seams(goal: &Goal<'_>, first: usize, parts: &mut Parts) {
    for index in first..parts.list.len() {
        let part: &Part = &parts.list[index];
        let mut sight = goal.sight_of_box(part.bounds);
        if let Geometry::Seam { triangles, .. } = &part.geometry
            && goal.culling
            && sight.views & CAMERA != 0
        {
            let triangles = parts.seam_triangles[triangles.start as usize..triangles.end as usize].iter();
            if shows_only_backs(goal.camera, triangles.map(|it| it.map(|vertex| parts.precise(part, vertex)))) {
                sight.views &= !CAMERA;
            }
        }
        (parts.list[index].views, parts.list[index].clip_planes) = (sight.views, sight.clip_planes);
    }
    parts.list.retain(|part| part.views != 0 || !matches!(part.geometry, Geometry::Seam { .. }));
}

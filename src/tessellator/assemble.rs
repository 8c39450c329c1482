//! One pass of the pipeline: select, build what is missing, place the patches, and close the seams.

use std::sync::Arc;

use glam::DVec2;
use rayon::prelude::*;

use super::cache::Cache;
use super::part::CAMERA;
use super::seam::Seams;
use super::select::{Goal, Leaf, LeafPatch, Selection, Slab, Viewpoint};
use super::supply::{History, Job, Jobs, Pressure, Supply};
use super::{Geometry, Part, Parts, Patch, Placement};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{ConvexVolume, Side};
use crate::key::mix;
use crate::limits;
use crate::mesher::Effort;
use crate::scene::{Facet, FacetId, Scene};

/// Working memory, kept so that a warm frame allocates nothing.
#[derive(Default)]
pub(super) struct Assembler {
    pub selection: Selection,
    /// After a streamed pass, the patches that it lacked.
    pub jobs: Jobs,
    seams: Seams,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outcome {
    /// In the goal's units; never below the truth.
    pub error: f64,
    /// Those that the camera needs.
    pub triangles: usize,
    /// Some facet is more than its plain polygon.
    pub has_relief: bool,
}

/// The whole scene at one tolerance in world units, with the patches' borders shared where they can be.
pub(crate) fn uniform_parts(scene: &Scene, tolerance: f64, effort: Effort) -> Result<(Parts, Outcome)> {
    let goal: Goal<'_> =
        Goal { camera: None, volumes: &[ConvexVolume::default()], tolerance, detail: true, culling: false, effort };
    let mut parts: Parts = Parts::default();
    let outcome: Outcome = Assembler::default().run(scene, &goal, &mut Cache::new(0), None, &mut parts)?;
    Ok((parts, outcome))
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
            let chosen: &super::select::Chosen = &self.selection.facets[leaf.chosen as usize];
            let (part, error) = place(scene, goal, leaf, chosen.id, chosen.turned_away);
            if part.is_drawn() {
                outcome.error = outcome.error.max(leaf.magnification.pixels_for(error));
            }
            parts.list.push(part);
        }
        check_triangles(parts.list.iter().map(|part| part.triangle_count as usize).sum())
            .inspect_err(|_| parts.clear())?;
        self.seams.close(scene, goal, &self.selection, parts);
        outcome.triangles =
            parts.list.iter().filter(|part| part.views & CAMERA != 0).map(|part| part.triangle_count as usize).sum();
        Ok(outcome)
    }

    fn build_missing(&mut self, cache: &mut Cache) -> Result<()> {
        let mut built: Vec<Option<Arc<Patch>>> = vec![None; self.jobs.list.len()];
        let mut uses: Vec<usize> = vec![0; built.len()];
        let digests = self.selection.leaves.iter().filter_map(|leaf| Some(&leaf.patch.as_ref()?.supplied.digest));
        digests.filter_map(|digest| self.jobs.places.get(digest)).for_each(|&job| uses[job] += 1);
        // The few patches that repeat often come first, as they can show early that the job is past the limit.
        for often in [true, false] {
            let jobs = (&mut built, &self.jobs.list, &uses).into_par_iter().with_max_len(1);
            jobs.filter(|(_, _, uses)| (**uses >= 256) == often)
                .for_each(|(patch, job, _)| *patch = Some(Job::run(job)));
            let triangles =
                |patch: &Option<Arc<Patch>>| patch.as_ref().map_or(0, |patch| patch.triangle_count as usize);
            check_triangles(built.iter().zip(&uses).map(|(patch, uses)| triangles(patch) * uses).sum())?;
        }
        for (job, patch) in self.jobs.list.iter().zip(&built) {
            if let Some(patch) = patch {
                cache.insert(job.digest, patch);
            }
        }
        for supplied in self.selection.leaves.iter_mut().filter_map(|leaf| Some(&mut leaf.patch.as_mut()?.supplied)) {
            if let Some(&job) = self.jobs.places.get(&supplied.digest) {
                supplied.patch.clone_from(&built[job]);
            }
        }
        self.jobs.clear();
        Ok(())
    }
}

fn check_triangles(count: usize) -> Result<()> {
    if count <= limits::TRIANGLES {
        return Ok(());
    }
    let cause: String = format!("it needs at least {count} triangles, past the limit of {}", limits::TRIANGLES);
    Err(Error::new(ErrorKind::LimitExceeded, "scene", cause, "allow a larger error"))
}

/// A leaf's part, and its error in world units.
fn place(scene: &Scene, goal: &Goal<'_>, leaf: &Leaf, id: FacetId, turned_away: bool) -> (Part, f64) {
    let facet: &Facet = scene.facet(id);
    let corners: u32 = facet.corners.len() as u32;
    let shows_relief: bool = goal.detail && facet.cells.is_some();
    let mut part: Part = Part {
        id: mix(mix(0, facet.stamp), shows_relief.into()),
        shows_relief,
        facet: id,
        grid_origin: facet.chart.origin,
        bounds: leaf.sight.bounds,
        views: leaf.sight.views,
        turned_away,
        clip_planes: leaf.sight.clip_planes,
        level: 0,
        vertex_count: corners,
        triangle_count: corners - 2,
        geometry: Geometry::Plain,
    };
    let Some((LeafPatch { window, place, level, supplied, .. }, patch)) =
        leaf.patch.as_ref().and_then(|p| Some((p, p.supplied.patch.as_ref()?)))
    else {
        return (part, leaf.omitted);
    };
    let first: DVec2 = window.first.as_dvec2();
    let placement: Placement = Placement::new(
        Arc::clone(patch),
        supplied.digest,
        &facet.chart,
        first,
        scene.material_of(facet),
        facet.flipped,
    );
    part.id = mix(mix(*place, supplied.digest as u64), supplied.summary.key);
    (part.grid_origin, part.level) = (first, *level);
    (part.vertex_count, part.triangle_count) = (patch.vertex_count() as u32, patch.triangle_count);

    // A mitre can move vertices out of the window's shell, and a stand-in may be of other heights than today's.
    if supplied.outdated_by.is_some() || !patch.slopes[1].is_finite() {
        let vertices =
            (0..part.vertex_count).skip(if supplied.outdated_by.is_some() { 0 } else { patch.lattice.len() });
        part.bounds =
            vertices.fold(part.bounds, |bounds, vertex| bounds.including(placement.precise(vertex, glam::DVec3::ZERO)));
        part.clip_planes = goal.clip_planes(|plane| plane.side_of_box(&part.bounds) != Side::Front);
    }
    if let Some(viewpoint) = goal.camera.filter(|_| goal.culling).and_then(|camera| Viewpoint::new(camera, facet)) {
        let material: &crate::scene::Material = scene.material_of(facet);
        let lowest: f64 =
            material.offset(supplied.summary.extent.low).min(material.offset(supplied.summary.extent.high));
        let slab: Slab = Slab {
            cells: [window.first, window.last].map(|corner| corner.as_dvec2() - facet.chart.origin),
            lowest_offset: if material.edge_fade > 0.0 { lowest.min(0.0) } else { lowest },
            slopes: patch.slopes.map(|slope| slope.as_dvec2() * placement.scale),
        };
        if viewpoint.is_behind(&slab, 0.0) {
            part.views &= !CAMERA;
        }
    }
    if patch.triangle_count == 0 {
        part.views = 0;
    }
    let error: f64 = f64::from(patch.error + supplied.outdated_by.unwrap_or(0.0)) * placement.scale.abs();
    part.geometry = Geometry::Patch(placement);
    (part, error)
}

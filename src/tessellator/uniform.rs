//! Tessellates facets at tolerances in world units, with no view: for a bake, or for an instance's LOD.

use super::cut::{Outlines, Regions, Stuff};
use super::part::{Part, Parts, Region, level_of};
use super::patch::{Blank, Press};
use super::seam::{Cover, Seams};
use super::supply::{Forecast, Jobs, Order, Store, Urgency, check_triangles};
use super::view::{CAMERA, Sight};
use crate::error::Result;
use crate::height::Mip;
use crate::mesher::Effort;
use crate::progress::Progress;
use crate::scene::{FacetId, Scene};

/// Selects how patches are made.
#[derive(Clone, Copy)]
pub(super) enum Style {
    /// Each patch is meshed from its own samples, and shares its border vertices with its neighbours.
    Bake,
    /// The patches that a frame would use. They are prefiltered if `pixel`, the width of a pixel, is given.
    Frame { pixel: Option<f64> },
}

/// A set of facets, and the orders for their patches.
pub(crate) struct Plan {
    style: Style,
    effort: Effort,
    plain: Vec<Part>,
    /// Each with its level, and the depth of the imprints that it omits.
    patches: Vec<(FacetId, Region, (u8, f32), Order)>,
    holed: Vec<FacetId>,
    /// The largest error of the plain facets.
    error: f64,
    halvings: u64,
    outlines: Outlines,
}

/// The patches that all scenes of a bake share.
pub(crate) struct BakePatches {
    store: Store,
    effort: Effort,
    /// The patches that plans have ordered and that are not built yet.
    jobs: Jobs,
    /// The triangles of the plans that need no job.
    ready_triangles: usize,
}

impl BakePatches {
    pub fn new(effort: Effort) -> Self {
        Self { store: Store::new(usize::MAX / 2), effort, jobs: Jobs::default(), ready_triangles: 0 }
    }

    /// Chooses a scene's patches, and meshes none. `tolerance_of` takes a facet's index in [`Scene::facets`].
    pub fn plan(&mut self, scene: &Scene, tolerance_of: impl Fn(usize) -> f64) -> Result<Plan> {
        let mut plan: Plan = Plan::new(Style::Bake, self.effort);
        for (number, id) in scene.facets().enumerate() {
            plan.add(scene, id, tolerance_of(number), &mut self.store)?;
        }
        plan.press(&mut self.jobs, Urgency::default());
        let built = plan.patches.iter_mut().filter_map(|(.., order)| Some(order.patch()?.triangle_count));
        let ready = built.chain(plan.plain.iter().map(|part| part.triangle_count));
        self.ready_triangles += ready.map(|count| count as usize).sum::<usize>();
        Ok(plan)
    }

    /// For all the plans so far. It does not count seams, most of which a bake welds away.
    pub fn forecast(&self) -> Result<Forecast> {
        let forecast: Forecast = self.jobs.forecast()?;
        Ok(Forecast { placed: forecast.placed + self.ready_triangles, ..forecast })
    }

    /// Builds the patches of all the plans so far.
    pub fn build(&mut self, progress: Progress<'_>) -> Result<()> {
        let jobs: Jobs = std::mem::take(&mut self.jobs);
        jobs.run_reporting(progress)?;
        self.store.keep_all(&jobs);
        Ok(())
    }
}

impl Plan {
    pub(super) fn new(style: Style, effort: Effort) -> Self {
        let (plain, patches, holed, outlines) = Default::default();
        Self { style, effort, plain, patches, holed, error: 0.0, halvings: 0, outlines }
    }

    /// Adds a facet without its relief or its holes. With `detail`, it is still shaded as if it had relief.
    pub fn add_plain(&mut self, scene: &Scene, id: FacetId, detail: bool) {
        self.plain.push(Part::plain(scene, id, detail));
    }

    pub(super) fn add(&mut self, scene: &Scene, id: FacetId, tolerance: f64, store: &mut Store) -> Result<()> {
        let (offsets, has_holes) = scene.offsets(scene.facet(id));
        let omitted: f64 = scene.omitted(scene.facet(id), offsets);
        self.holed.extend(has_holes.then_some(id));
        let Some(regions) = (has_holes || omitted > tolerance).then(|| Regions::new(scene, id)).flatten() else {
            self.add_plain(scene, id, true);
            self.error = self.error.max(omitted);
            return Ok(());
        };
        // All windows reserve tolerance for imprints, so that they have equal tolerances and still share borders.
        let room: f64 =
            if regions.facet.imprints.as_ref().is_some_and(|it| it.depth > 0.0) { Press::ROOM } else { 1.0 };
        let tolerance: f32 = match (self.style, regions.in_values(tolerance / room) as f32) {
            (Style::Bake, exact) => exact.next_down().max(0.0),
            (Style::Frame { .. }, exact) => Blank::step(Blank::step_within(exact.max(1e-30))).min(exact),
        };
        self.add_region(&regions, regions.root(), tolerance, store)
    }

    /// Adds the largest windows in a region that can be patches. `tolerance` is in map values.
    fn add_region(&mut self, regions: &Regions<'_>, region: Region, tolerance: f32, store: &mut Store) -> Result<()> {
        let Some(measured) = regions.measure(region, true, &mut self.outlines) else { return Ok(()) };
        let prefilter: bool = matches!(self.style, Style::Frame { pixel: Some(_) });
        let stuff: Stuff = Stuff::new(regions, &measured, prefilter).with_packs(regions, &measured.fit, &store.library);
        let region: Region = measured.region;
        let Some(blank) = self.blank(regions, &stuff, tolerance) else {
            regions.check_size(self.halvings.saturating_add(regions.fewest_patches(region)))?;
            self.halvings += 1;
            return regions
                .halves(region)
                .into_iter()
                .try_for_each(|it| self.add_region(regions, it, tolerance, store));
        };
        let order: Order = store
            .order(blank.digest(stuff.fit), regions.heights, || regions.recipe(region.window, blank, measured.fit));
        let level: u8 = level_of(regions.heights, (!blank.is_level()).then_some(tolerance));
        let omitted: f32 = if blank.pressed.is_some() { 0.0 } else { stuff.stamps.depth };
        self.patches.push((regions.id, region, (level, omitted), order));
        Ok(())
    }

    /// `None` if the window is too large for one patch.
    fn blank(&self, regions: &Regions<'_>, stuff: &Stuff, tolerance: f32) -> Option<Blank> {
        match self.style {
            _ if let Some(level) = stuff.level(tolerance.next_down().max(0.0)) => Some(level),
            Style::Bake => stuff.meshed(tolerance, Mip(0), self.effort, true),
            Style::Frame { pixel } => {
                let fits = |mip: Mip| pixel.is_some_and(|it| regions.cell_width() * mip.texel() as f64 <= it);
                stuff.blank(tolerance, stuff.coarsest_mip().coarsest_where(fits), self.effort)
            }
        }
    }

    /// Adds the jobs of unbuilt patches to `jobs`. Returns whether there are any.
    pub(super) fn press(&mut self, jobs: &mut Jobs, urgency: Urgency) -> bool {
        let mut is_waiting: bool = false;
        for (.., order) in &mut self.patches {
            is_waiting |= order.patch().is_none();
            order.press(jobs, urgency, true);
        }
        is_waiting
    }

    /// Returns the parts, all marked as visible to the camera, and their error in world units. All patches must be
    /// built.
    pub fn into_parts(self, scene: &Scene) -> Result<(Parts, f64)> {
        let (mut parts, mut seams, mut error, mut triangles) = (Parts::default(), Seams::default(), self.error, 0);
        self.plain.into_iter().for_each(|part| _ = seams.add(&mut parts, part, CAMERA));
        for (id, region, (level, omitted), mut order) in self.patches {
            let Some(patch) = order.patch().cloned() else { continue };
            let scale: f64 = scene.relief_of(scene.facet(id)).units.scale.abs();
            error = error.max((f64::from(patch.error) + f64::from(omitted)) * scale);
            triangles += patch.triangle_count as usize;
            seams.add(&mut parts, Part { level, ..Part::patch(scene, id, &region, patch, true) }, CAMERA);
        }
        check_triangles(triangles)?;
        self.holed.into_iter().for_each(|id| seams.set_cover(id, Cover { has_gaps: true, culled_edges: 0 }));
        seams.close(scene, &mut parts);
        parts.look(&Sight::everywhere(), |_| {});
        Ok((parts, error))
    }
}

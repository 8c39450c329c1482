//! A whole scene at tolerances in world units, for a bake. It has no view, no levels and no cache.

use super::cut::{Outlines, Regions, Stuff};
use super::part::{Part, Parts, Region};
use super::patch::{Blank, Recipe};
use super::seam::{Cover, Seams};
use super::supply::{Jobs, Order, Store, Urgency, check_triangles};
use super::view::{CAMERA, Sight};
use crate::error::Result;
use crate::mesher::Effort;
use crate::scene::{FacetId, Scene};

struct Plan {
    patches: Vec<(FacetId, Region, Order)>,
    store: Store,
    jobs: Jobs,
    halvings: u64,
    outlines: Outlines,
}

/// The parts, and their error in world units. Patches share their borders where they can. `tolerance_of` takes a
/// facet's place in [`Scene::facets`].
pub(crate) fn uniform_parts(
    scene: &Scene,
    tolerance_of: impl Fn(usize) -> f64,
    effort: Effort,
) -> Result<(Parts, f64)> {
    let (store, jobs, outlines) = (Store::new(usize::MAX / 2), Jobs::default(), Outlines::default());
    let mut plan: Plan = Plan { patches: Vec::new(), store, jobs, halvings: 0, outlines };
    let (mut parts, mut seams, mut error) = (Parts::default(), Seams::default(), 0.0_f64);
    let mut holed: Vec<FacetId> = Vec::new();
    for (number, id) in scene.facets().enumerate() {
        let tolerance: f64 = tolerance_of(number);
        let (offsets, has_holes) = scene.offsets(scene.facet(id));
        let omitted: f64 = scene.omitted(scene.facet(id), offsets);
        holed.extend(has_holes.then_some(id));
        match (has_holes || omitted > tolerance).then(|| Regions::new(scene, id)).flatten() {
            Some(regions) => {
                plan.add(&regions, regions.root(), (regions.in_values(tolerance) as f32).next_down().max(0.0), effort)?
            }
            None => {
                seams.add(&mut parts, Part::plain(scene, id, true), CAMERA);
                error = error.max(omitted);
            }
        }
    }

    plan.jobs.run()?;
    let mut triangles: usize = 0;
    for (id, region, mut order) in plan.patches {
        let Some(patch) = order.patch().cloned() else { continue };
        error = error.max(f64::from(patch.error) * scene.material_of(scene.facet(id)).height_scale.abs());
        triangles += patch.triangle_count as usize;
        seams.add(&mut parts, Part::patch(scene, id, &region, patch, true), CAMERA);
    }
    check_triangles(triangles)?;
    holed.into_iter().for_each(|id| seams.set_cover(id, Cover { has_gaps: true, culled_edges: 0 }));
    seams.close(scene, &mut parts);
    parts.look(&Sight::everywhere(), |_| {});
    Ok((parts, error))
}

impl Plan {
    /// Adds the largest windows in a region that can be patches. `tolerance` is in map values.
    fn add(&mut self, regions: &Regions<'_>, region: Region, tolerance: f32, effort: Effort) -> Result<()> {
        let Some(measured) = regions.measure(region, &mut self.outlines) else { return Ok(()) };
        let (region, stuff) = (measured.region, Stuff::new(regions, &measured, false));
        let blank: Blank = match stuff.flat_error {
            Some(error) if error <= tolerance.next_down().max(0.0) => stuff.flat(),
            _ if stuff.is_small() => stuff.meshed(tolerance, effort, true),
            _ => {
                regions.check_size(self.halvings.saturating_add(regions.fewest_patches(region)))?;
                self.halvings += 1;
                return regions
                    .halves(region)
                    .into_iter()
                    .try_for_each(|half| self.add(regions, half, tolerance, effort));
            }
        };
        let order: Order =
            self.store.order(blank.digest(stuff.fit), regions.heights, || Recipe { blank, fit: measured.fit });
        order.press(&mut self.jobs, Urgency::default(), true);
        self.patches.push((regions.id, region, order));
        Ok(())
    }
}

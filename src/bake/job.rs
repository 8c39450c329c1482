//! One bake at a given tolerance.

use std::cell::Cell;

use glam::{DAffine3, DVec3};

use super::baked::Baked;
use super::gather::{Sources, gather};
use super::mend::mend;
use super::settings::Settings;
use super::solid::Solid;
use super::source::Source;
use super::storage::Storage;
use crate::error::Result;
use crate::progress::Progress;
use crate::scene::{FacetId, Scene, box_around};
use crate::tessellator::{BakePatches, Forecast, Plan, check_triangles};

/// The fraction of the tolerance that welding may use. Repair may use 1.5 times as much.
const WELD_SHARE: f64 = 1.0 / 1024.0;
/// The fraction of a solid's assembly time that is spent before repair.
const GATHER_SHARE: f32 = 0.7;

/// The usual tolerance, and a second one that the fraction `other_share` of the facets gets instead.
#[derive(Clone, Copy)]
pub(super) struct Tolerances {
    pub usual: f64,
    pub other: f64,
    pub other_share: f64,
}

impl Tolerances {
    fn most(self) -> f64 {
        self.usual.max(self.other)
    }
}

impl From<f64> for Tolerances {
    fn from(tolerance: f64) -> Self {
        Self { usual: tolerance, other: tolerance, other_share: 0.0 }
    }
}

/// One of the scenes that are baked separately.
struct Object<'a> {
    scene: &'a Scene,
    sources: Sources,
    storage: Storage,
}

/// The scenes of a bake, ready to be baked at any tolerance.
pub(super) struct Job<'a> {
    pub settings: &'a Settings,
    objects: Vec<Object<'a>>,
    progress: Progress<'a>,
    progress_left: Cell<f32>,
}

/// A bake whose patches have been chosen. Only a sample of them has been meshed, to forecast the triangle count.
pub(super) struct Planned<'a> {
    pub forecast: Forecast,
    patches: BakePatches,
    tolerances: Tolerances,
    /// One for each object.
    attempts: Vec<(Attempt<'a>, Plan)>,
}

/// How one object is baked.
struct Attempt<'a> {
    scene: &'a Scene,
    sources: &'a Sources,
    storage: Storage,
    tolerances: Tolerances,
    /// The part of the tolerance that is reserved for rounding, welding and repair.
    spare: f64,
}

impl<'a> Job<'a> {
    /// Each scene comes with the transform of the node that it is stored in. Without nodes, the scenes are merged into
    /// one solid.
    pub fn new(settings: &'a Settings, scenes: &[(&'a Scene, DAffine3)], progress: Progress<'a>) -> Self {
        let reached = |scene: &Scene| -> Option<[DVec3; 2]> {
            // A fade can bring relief back to the polygon, and a mitre can slide it out of its shell.
            let margin: f64 = scene.facets().map(|id| scene.reach(id)).fold(0.0, f64::max);
            scene.bounds().map(|bounds| box_around(bounds, margin))
        };
        let boxes: Vec<Option<[DVec3; 2]>> = scenes.iter().map(|(scene, _)| reached(scene)).collect();
        let all: Option<[DVec3; 2]> = boxes.iter().flatten().copied().reduce(|a, b| box_around([a, b].concat(), 0.0));
        let object = |(&(scene, node), own): (&(&'a Scene, DAffine3), Option<[DVec3; 2]>)| -> Object<'a> {
            let ids: Vec<FacetId> = scene.facets().collect();
            let sources: Sources = Sources { all: ids.iter().map(|&id| Source::new(scene, id)).collect(), ids };
            let bounds: [DVec3; 2] = if settings.nodes.is_some() { own } else { all }.unwrap_or_default();
            Object { scene, sources, storage: Storage::new(node, bounds, settings.recenter) }
        };
        let objects: Vec<Object<'a>> = scenes.iter().zip(boxes).map(object).collect();
        Self { settings, objects, progress, progress_left: Cell::new(1.0) }
    }

    pub fn scenes(&self) -> Vec<&'a Scene> {
        self.objects.iter().map(|object| object.scene).collect()
    }

    /// The largest rounding error of a stored position, without quantisation.
    pub fn rounding(&self) -> f64 {
        self.objects.iter().map(|object| object.storage.rounding()).fold(0.0, f64::max)
    }

    /// `scenes` are baked in place of the objects' own, and must have the same facets.
    pub fn plan<'b>(&'b self, scenes: &[&'b Scene], tolerances: Tolerances) -> Result<Planned<'b>> {
        let quantized = |object: &Object<'_>| -> Option<Storage> {
            let storage: Option<Storage> = self.settings.quantize.then(|| object.storage.quantized(tolerances.most()));
            storage.filter(|&storage| object.keeps_held_faces(storage))
        };
        // Objects that are merged into one solid must all be quantised, or none.
        let may_quantize: bool = self.settings.nodes.is_some() || self.objects.iter().all(|it| quantized(it).is_some());
        let (mut patches, mut attempts) = (BakePatches::new(self.settings.effort), Vec::new());
        for (scene, object) in scenes.iter().zip(&self.objects) {
            let storage: Storage = may_quantize.then(|| quantized(object)).flatten().unwrap_or(object.storage);
            let attempt: Attempt<'b> = Attempt::new(scene, &object.sources, storage, tolerances);
            let plan: Plan = attempt.plan(&mut patches)?;
            attempts.push((attempt, plan));
        }
        Ok(Planned { forecast: patches.forecast()?, patches, tolerances, attempts })
    }

    pub fn finish(&self, Planned { forecast, mut patches, tolerances, attempts }: Planned<'_>) -> Result<Baked> {
        // With a cap the number of trials is unknown, so each takes a fraction of the remaining progress.
        let (left, report) = (self.progress_left.get(), self.progress);
        let part: f32 = left * if self.settings.max_triangles.is_some() { 0.15 } else { 0.99 };
        self.progress_left.set(left - part);
        let progress = |share: f32| report(1.0 - left + part * share);
        // Meshing a triangle takes several times as long as assembling one, but a repeated patch is meshed once.
        let meshing: f32 = 4.0 * forecast.meshed as f32;
        let meshing: f32 = meshing / (meshing + forecast.placed as f32).max(1.0);
        patches.build(&|share| progress(share * meshing))?;

        let (mut solids, all) = (Vec::<Solid>::new(), attempts.len() as f32);
        let (mut error, mut triangles): (f64, usize) = (0.0, 0);
        for (attempt, plan) in attempts {
            let done: f32 = solids.len() as f32;
            let progress = |share: f32| progress(meshing + (1.0 - meshing) * (done + share) / all);
            let (solid, own) = attempt.assemble(plan, &mut patches, &progress)?;
            (error, triangles) = (error.max(own), triangles + solid.triangles.len());
            check_triangles(triangles)?;
            solids.push(solid);
        }
        let has_nodes: bool = self.settings.nodes.is_some();
        let solids: Vec<Solid> = if has_nodes { solids } else { Solid::joined(solids).into_iter().collect() };
        Ok(Baked::new(solids, has_nodes, error, tolerances.most()))
    }
}

impl Object<'_> {
    /// Whether quantisation leaves the held faces in place, to within `f32` rounding. Otherwise two copies of a modular
    /// piece would not meet.
    fn keeps_held_faces(&self, storage: Storage) -> bool {
        self.sources.ids.iter().all(|&id| {
            self.scene.held(id).faces().all(|face| {
                let corners = self.scene.facet(id).corners.iter().map(|corner| corner.position);
                let mut held = corners.filter(|&corner| face.distance(corner) == 0.0);
                held.all(|corner| storage.shift(corner).dot(face.normal).abs() <= 2.0 * self.storage.rounding())
            })
        })
    }
}

impl<'a> Attempt<'a> {
    fn new(scene: &'a Scene, sources: &'a Sources, storage: Storage, tolerances: Tolerances) -> Self {
        let attempt: Self = Self { scene, sources, storage, tolerances, spare: 0.0 };
        // Repair seldom moves a point by more than twice the rounding error.
        Self { spare: 2.5 * attempt.weld_reach() + 3.0 * storage.rounding(), ..attempt }
    }

    /// How far welding may move a vertex, in world units.
    fn weld_reach(&self) -> f64 {
        let rounding: f64 = if self.storage.step.is_some() { 0.0 } else { self.storage.rounding() };
        (self.tolerances.most() * WELD_SHARE).max(rounding)
    }

    fn plan(&self, patches: &mut BakePatches) -> Result<Plan> {
        let Tolerances { usual, other, other_share } = self.tolerances;
        let others: usize = (other_share * self.sources.ids.len() as f64).round() as usize;
        patches.plan(self.scene, |number| {
            let whole: f64 = if number < others { other } else { usual };
            // Far from the origin, rounding alone can exceed the tolerance, and a finer mesh would not help.
            (whole - self.spare).max(whole / 2.0)
        })
    }

    /// The solid and its error. The patches of `plan` must be built. If the error exceeds the tolerance, this doubles
    /// `spare` and meshes again.
    fn assemble(mut self, mut plan: Plan, patches: &mut BakePatches, progress: Progress<'_>) -> Result<(Solid, f64)> {
        let (tolerance, stretch) = (self.tolerances.most(), self.storage.stretch());
        let reach: f64 = self.weld_reach() / stretch;
        loop {
            let (parts, meshed) = plan.into_parts(self.scene)?;
            let (mut solid, welded) =
                gather(&parts, self.sources, self.storage, reach, &|share| progress(share * GATHER_SHARE));
            drop(parts);
            let mended: f64 = mend(&mut solid, reach / 2.0);
            let error: f64 = meshed + self.storage.rounding() + (welded + mended) * stretch;
            if error <= tolerance || self.spare >= tolerance / 2.0 {
                return Ok((solid, error));
            }
            self.spare *= 2.0;
            plan = self.plan(patches)?;
            patches.build(&|_| {})?;
        }
    }
}

//! One bake at a given tolerance.

use std::cell::Cell;

use glam::{DAffine3, DVec3};

use super::baked::Baked;
use super::baker::Baker;
use super::gather::{Sources, gather};
use super::mend::mend;
use super::solid::Solid;
use super::source::Source;
use super::storage::Storage;
use crate::error::Result;
use crate::progress::Progress;
use crate::scene::{FacetId, Scene, box_around};
use crate::tessellator::{BakePatches, check_triangles};

/// The share of the tolerance that welding may use, and that mending may.
const WELD_SHARE: f64 = 1.0 / 1024.0;
/// The share of a bake's progress that is for its patches. The rest is for seams, welding and mending.
const PATCHES_SHARE: f32 = 0.8;

/// A tolerance, and another for a share of the facets.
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

struct Object<'a> {
    scene: &'a Scene,
    sources: Sources,
    storage: Storage,
}

pub(super) struct Job<'a> {
    baker: &'a Baker,
    objects: Vec<Object<'a>>,
    has_nodes: bool,
    progress: Progress<'a>,
    progress_left: Cell<f32>,
}

impl<'a> Job<'a> {
    /// Without `has_nodes`, the scenes become one solid in the world.
    pub fn new(baker: &'a Baker, scenes: &[(&'a Scene, DAffine3)], has_nodes: bool, progress: Progress<'a>) -> Self {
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
            let bounds: [DVec3; 2] = if has_nodes { own } else { all }.unwrap_or_default();
            Object { scene, sources, storage: Storage::new(node, bounds, baker.recenter) }
        };
        Self {
            baker,
            objects: scenes.iter().zip(boxes).map(object).collect(),
            has_nodes,
            progress,
            progress_left: Cell::new(1.0),
        }
    }

    pub fn scenes(&self) -> Vec<&'a Scene> {
        self.objects.iter().map(|object| object.scene).collect()
    }

    /// How far storing a position can move it, before any quantising.
    pub fn rounding(&self) -> f64 {
        self.objects.iter().map(|object| object.storage.rounding()).fold(0.0, f64::max)
    }

    /// `scenes` stand for the objects' own, and have the same facets.
    pub fn at(&self, scenes: &[&Scene], tolerances: Tolerances) -> Result<Baked> {
        // Under a cap the number of trials is not known, so each takes a part of the progress that is left.
        let (left, progress) = (self.progress_left.get(), self.progress);
        let part: f32 = left * if self.baker.max_triangles.is_some() { 0.15 } else { 0.99 };
        self.progress_left.set(left - part);
        let quantized = |object: &Object<'_>| -> Option<Storage> {
            let storage: Option<Storage> = self.baker.quantize.then(|| object.storage.quantized(tolerances.most()));
            storage.filter(|&storage| object.keeps_held_faces(storage))
        };
        // One solid has one storage.
        let may_quantize: bool = self.has_nodes || self.objects.iter().all(|object| quantized(object).is_some());
        let (mut patches, mut solids) = (BakePatches::new(self.baker.effort), Vec::<Solid>::new());
        let (mut error, mut triangles): (f64, usize) = (0.0, 0);
        for (scene, object) in scenes.iter().zip(&self.objects) {
            let storage: Storage = may_quantize.then(|| quantized(object)).flatten().unwrap_or(object.storage);
            let (done, all) = (solids.len() as f32, scenes.len() as f32);
            let progress = |share: f32| progress(1.0 - left + part * (done + share) / all);
            let (solid, own) = object.bake(scene, storage, tolerances, &mut patches, &progress)?;
            (error, triangles) = (error.max(own), triangles + solid.triangles.len());
            check_triangles(triangles)?;
            solids.push(solid);
        }
        let solids: Vec<Solid> = if self.has_nodes { solids } else { Solid::joined(solids).into_iter().collect() };
        Ok(Baked::new(solids, self.has_nodes, error, tolerances.most()))
    }
}

impl Object<'_> {
    /// Whether rounding leaves the held faces where floats would. Otherwise two copies would not meet.
    fn keeps_held_faces(&self, storage: Storage) -> bool {
        self.sources.ids.iter().all(|&id| {
            self.scene.held(id).faces().all(|face| {
                let corners = self.scene.facet(id).corners.iter().map(|corner| corner.position);
                let mut held = corners.filter(|&corner| face.distance(corner) == 0.0);
                held.all(|corner| storage.shift(corner).dot(face.normal).abs() <= 2.0 * self.storage.rounding())
            })
        })
    }

    /// The solid, and its error.
    fn bake(
        &self,
        scene: &Scene,
        storage: Storage,
        tolerances: Tolerances,
        patches: &mut BakePatches,
        progress: Progress<'_>,
    ) -> Result<(Solid, f64)> {
        let tolerance: f64 = tolerances.most();
        let others: usize = (tolerances.other_share * self.sources.ids.len() as f64).round() as usize;
        let (rounding, stretch) = (storage.rounding(), storage.stretch());
        let reach: f64 = (tolerance * WELD_SHARE).max(if storage.step.is_some() { 0.0 } else { rounding });
        // Mending seldom moves a point by more than twice the rounding. If it does, the bake is made again with more room.
        let mut spare: f64 = 2.5 * reach + 3.0 * rounding;
        loop {
            // Far from the origin rounding alone can pass the tolerance, and a finer mesh would not help.
            let tolerance_of = |number: usize| -> f64 {
                let whole: f64 = if number < others { tolerances.other } else { tolerances.usual };
                (whole - spare).max(whole / 2.0)
            };
            let (parts, meshed) = patches.parts(scene, tolerance_of, &|share| progress(share * PATCHES_SHARE))?;
            let (mut solid, welded) = gather(&parts, &self.sources, storage, reach / stretch);
            drop(parts);
            progress(PATCHES_SHARE.midpoint(1.0));
            let mended: f64 = mend(&mut solid, reach / stretch / 2.0);
            let error: f64 = meshed + rounding + (welded + mended) * stretch;
            if error <= tolerance || spare >= tolerance / 2.0 {
                return Ok((solid, error));
            }
            spare *= 2.0;
        }
    }
}

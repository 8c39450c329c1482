//! Builds scenes from a prototype under one transform, either whole or one batch of polygons at a time.

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashSet;

use super::prototype::Prototype;
use super::store::Limiter;
use super::stretch::Stretch;
use crate::geometry::Aabb;
use crate::scene::adjacency::SAME_DIRECTION;
use crate::scene::body::{Body, Placed};
use crate::scene::faces::Face;
use crate::scene::handle::{FacetId, Slots, StampId};
use crate::scene::hold::Held;
use crate::scene::materials::Used;
use crate::scene::stamps::Stamp;
use crate::scene::tree::{box_around, boxes_meet, moved_box};
use crate::scene::world::Scene;

/// Batching is abandoned if a batch needs more than this many times its own cells, as happens with large polygons among
/// small ones.
const MOST_SURROUNDINGS: usize = 24;

/// A prototype under one transform, with a snapshot of its materials, so that its scenes agree despite later edits.
pub(crate) struct Template {
    pub(super) prototype: Arc<Prototype>,
    pub(super) transform: DAffine3,
    pub(super) limit: Option<Limiter<Scene>>,
    pub(super) materials: Slots<Used>,
    /// Oldest first, with `transform` applied.
    pub(super) stamps: Vec<(StampId, Stamp)>,
}

/// Some of a template's facets, in a scene that contains everything that their relief and seams depend on.
pub(crate) struct Batch {
    pub scene: Scene,
    /// The batch's own facets, sorted.
    pub own: Vec<FacetId>,
    /// The other facets that touch the batch's own.
    pub rim: Vec<FacetId>,
    /// For each polygon of the scene, its index in the prototype.
    indices: Vec<u32>,
}

impl Batch {
    /// An id for a facet that is the same in all batches: the prototype index of its surface's first polygon, and its
    /// index in that surface.
    pub fn name(&self, id: FacetId) -> [u32; 2] {
        [self.indices[id.face.surface as usize], id.face.index]
    }

    /// Boxes that intersect every polygon on which the own and rim facets depend. These are the polygons that touch
    /// those facets and, within `influence`, the polygons that touch the coplanar region around each. A hold on borders
    /// has that influence across any surface, coplanar or not.
    fn foundations(&self, influence: f64) -> Vec<[DVec3; 2]> {
        let (scene, mut facets) = (&self.scene, [&self.own[..], &self.rim].concat());
        let boxes = |facets: &[FacetId], margin: f64| facets.iter().map(|&id| scene.face(id).bounds(margin)).collect();
        let widened: Vec<[DVec3; 2]> = boxes(&facets, influence);
        if influence == 0.0 || facets.first().is_none_or(|&id| scene.held(id).holds_borders()) {
            return widened;
        }
        let region: [DVec3; 2] = box_around(widened.into_iter().flatten(), 0.0);
        // A coplanar region can only continue from an own facet through the rim, so the search starts there.
        let (mut known, mut next) = (facets.iter().copied().collect::<FxHashSet<FacetId>>(), self.own.len());
        while let Some(&id) = facets.get(next) {
            let is_flat = |&other: &FacetId| {
                let face: &Face = scene.face(other);
                face.normal.abs_diff_eq(scene.face(id).normal, 2.0 * SAME_DIRECTION)
                    && boxes_meet(face.bounds(0.0), region)
            };
            let touching = scene.junctions(id).iter().flat_map(|junction| junction.facets());
            facets.extend(touching.filter(is_flat).filter(|&other| known.insert(other)));
            next += 1;
        }
        boxes(&facets, 0.0)
    }
}

impl Template {
    /// The middle of its box.
    pub fn centre(&self) -> DVec3 {
        self.transform.transform_point3(self.prototype.centre())
    }

    /// A scene of the whole prototype. Its polygons have the prototype's indices.
    pub fn whole(&self) -> Scene {
        let all: Vec<u32> = (0..self.prototype.polygons.len() as u32).collect();
        self.scene_of(&[&all])
    }

    /// The whole prototype as one batch.
    pub fn as_one_batch(&self) -> Batch {
        let (scene, indices) = (self.whole(), (0..self.prototype.polygons.len() as u32).collect());
        Batch { own: scene.facets().collect(), rim: Vec::new(), scene, indices }
    }

    /// The number of batches; 0 unless the prototype is dense. Also 0 with the limit on depth, which needs the whole
    /// prototype at once.
    pub fn batch_count(&self) -> usize {
        if self.limit.is_some() { 0 } else { self.prototype.cells.batches.len() }
    }

    /// Builds one batch. `None` if it depends on so much of the prototype that building the whole would be faster.
    /// `has_needed_more` records whether the previous batch needed more than its adjacent polygons, and affects only
    /// speed.
    pub fn batch(&self, number: usize, has_relief: bool, has_needed_more: &mut bool) -> Option<Batch> {
        let (cells, (own, _)) = (&self.prototype.cells, &self.prototype.cells.batches[number]);
        let polygons = cells.all[own.clone()].iter().flat_map(|cell| &cell.polygons);
        let width = |&index: &u32| -> f64 {
            let corners = self.prototype.polygons[index as usize].0.corners();
            let [low, high] = box_around(corners.map(|corner| self.transform.transform_point3(corner)), 0.0);
            low.distance(high)
        };
        // The rim facets are known only once the scene is built. They are seldom much larger than the batch's own.
        let around: f64 = 1.25 * polygons.map(width).fold(0.0, f64::max);
        let influence: f64 = if has_relief { self.influence() } else { 0.0 };
        let [close, far]: [Vec<usize>; 2] = [around, 2.0 * around + influence].map(|margin| {
            let boxes = cells.all[own.clone()].iter().map(|cell| moved_box(cell.bounds, &self.transform));
            self.cells_meeting(&boxes.map(|bounds| box_around(bounds, margin)).collect::<Vec<[DVec3; 2]>>())
        });
        let has_all = |list: &[usize], cells: &[usize]| cells.iter().all(|cell| list.binary_search(cell).is_ok());
        let mut present: Vec<usize> = if *has_needed_more { far.clone() } else { close.clone() };
        while present.len() <= MOST_SURROUNDINGS * own.len() {
            let batch: Batch = self.batch_among(own.clone(), &present);
            let needed: Vec<usize> = self.cells_meeting(&batch.foundations(influence));
            if has_all(&present, &needed) {
                *has_needed_more = !has_all(&close, &needed);
                return Some(batch);
            }
            present.extend(far.iter().chain(&needed));
            present.sort_unstable();
            present.dedup();
        }
        None
    }

    /// The indices of the cells that intersect any of `boxes`, ascending.
    fn cells_meeting(&self, boxes: &[[DVec3; 2]]) -> Vec<usize> {
        let all: [DVec3; 2] = box_around(boxes.iter().flatten().copied(), 0.0);
        self.prototype.cells.matching(|cell| {
            let cell: [DVec3; 2] = moved_box(cell, &self.transform);
            boxes_meet(cell, all) && boxes.iter().any(|&it| boxes_meet(cell, it))
        })
    }

    /// Polygons are merged only within a cell, and cells keep their order, so a cell has the same facets in every
    /// batch.
    fn batch_among(&self, own: Range<usize>, present: &[usize]) -> Batch {
        let sets: Vec<&[u32]> = present.iter().map(|&cell| &*self.prototype.cells.all[cell].polygons).collect();
        let before = |cell: usize| sets[..present.partition_point(|&it| it < cell)].iter().map(|set| set.len()).sum();
        let (scene, slots): (Scene, Range<usize>) = (self.scene_of(&sets), before(own.start)..before(own.end));
        let is_own = |id: &FacetId| slots.contains(&(id.face.surface as usize));
        let own: Vec<FacetId> = scene.facets().filter(is_own).collect();
        let touching = own.iter().flat_map(|&id| scene.junctions(id)).flat_map(|junction| junction.facets());
        let mut rim: Vec<FacetId> = touching.filter(|id| !is_own(id)).collect();
        rim.sort_unstable();
        rim.dedup();
        Batch { scene, own, rim, indices: sets.concat() }
    }

    /// The most [influence](Scene::influence) that any of its facets has.
    fn influence(&self) -> f64 {
        let held: Held = self.held();
        self.materials.iter().map(|(_, used)| used.influence(&held)).fold(0.0, f64::max)
    }

    fn held(&self) -> Held {
        let ([low, high], (rotation, stretch)) = (self.prototype.bounds, Stretch::split(self.transform.matrix3));
        let corners = Aabb::new(low, high).corners().map(|corner| self.transform.transform_point3(corner));
        Held::new(self.prototype.hold, rotation * stretch.handedness().0, corners.into_iter())
    }

    /// A scene with one model, made of these sets of polygons. Each set is merged separately.
    fn scene_of(&self, sets: &[&[u32]]) -> Scene {
        let polygons = sets.iter().copied().flatten().map(|&index| &self.prototype.polygons[index as usize]);
        let placed = polygons.map(|(polygon, material)| Placed::new(polygon.clone().moved(&self.transform), *material));
        let mut slots = 0..;
        let mut body: Body =
            Body::of_model(placed.collect(), sets.iter().map(|set| slots.by_ref().take(set.len()).collect()));
        body.held = self.held();
        let mut scene: Scene = Scene { materials: self.materials.map(Used::unused), ..Scene::new() };
        scene.insert_model(body);
        self.limit.into_iter().for_each(|limit| limit(&mut scene));
        self.stamps.iter().for_each(|(id, stamp)| scene.insert_stamp(*id, stamp.clone()));
        scene
    }
}

//! Keeps each facet's imprints in step with the stamps, the polygons and the heights.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;

use super::imprint::Imprint;
use super::imprints::Imprints;
use super::placing::Ground;
use super::rect::{Rect, corners};
use crate::field::interval::sum;
use crate::scene::faces::Face;
use crate::scene::facet::Facet;
use crate::scene::handle::{FacetId, LOOSE, MaterialId, StampId};
use crate::scene::log::Edit;
use crate::scene::material::Material;
use crate::scene::tree::box_around;
use crate::scene::world::Scene;

impl Scene {
    /// Updates imprints after the stamp `id`, which has these bounds, has been added or removed.
    pub(super) fn press_stamp(&mut self, id: StampId, bounds: [DVec3; 2]) {
        let mut facets: Vec<FacetId> = Vec::new();
        self.for_each_facet_in(bounds, |facet| facets.push(facet));
        facets.into_iter().for_each(|facet| self.press(facet, BTreeSet::from([id])));
    }

    /// Updates imprints after a change to the faces stored in a polygon's slot, or to their relief.
    pub(in crate::scene) fn press_polygon(&mut self, body: u32, slot: u32) {
        if self.stamps.all.is_empty() {
            return;
        }
        let depth: f64 = self.materials[self.bodies[body].polygons[slot].material.0.slot].depth;
        for face in self.bodies[body].faces_of(slot).map(|(face, _)| face).collect::<Vec<_>>() {
            let (id, own) = (FacetId { body, face }, self.bodies[body].face(face));
            let pressed = imprints_of(own).into_iter().flat_map(Imprints::iter).map(|imprint| imprint.id);
            let due: BTreeSet<StampId> =
                pressed.chain(self.stamps.meeting(own.bounds(own.girth.reach(depth)))).collect();
            match due.is_empty() {
                true => self.pad(id),
                false => self.press(id, due),
            }
        }
    }

    /// Updates the imprints of every polygon that uses a material.
    pub(in crate::scene) fn press_users(&mut self, material: MaterialId) {
        let bodies = self.materials[material.0.slot].bodies.iter().filter(|_| !self.stamps.all.is_empty());
        let users = |&body: &u32| self.bodies[body].uses[&material].polygons.iter().map(move |&slot| (body, slot));
        for (body, slot) in bodies.flat_map(users).collect::<Vec<(u32, u32)>>() {
            self.press_polygon(body, slot);
        }
    }

    /// Computes the imprints of a new body. The cost depends on the faces that stamps reach, not on the body's size.
    pub(in crate::scene) fn press_body(&mut self, body: u32) {
        let mut slots: BTreeSet<u32> = BTreeSet::new();
        for id in self.bodies[body].bounds().map(|bounds| self.stamps.meeting(bounds)).unwrap_or_default() {
            let bounds: [DVec3; 2] = self.stamps.all[&id].bounds();
            self.for_each_facet_in(bounds, |facet| slots.extend((facet.body == body).then_some(facet.face.surface)));
        }
        slots.into_iter().for_each(|slot| self.press_polygon(body, slot));
    }

    /// The farthest that stamps move any relief. Does not build any facet.
    pub(crate) fn deepest_imprint(&self) -> f64 {
        let imprints = self.facets().filter_map(|id| imprints_of(self.face(id)));
        imprints.map(|imprints| imprints.depth).fold(0.0, f64::max)
    }

    /// Recomputes a facet's imprints of the `due` stamps, in order, and those of later stamps that depend on them.
    fn press(&mut self, id: FacetId, mut due: BTreeSet<StampId>) {
        let mut level: Option<Facet> = None;
        if !self.takes_imprints(self.facet(id)) {
            level = Facet::level(self.face(id), self.facet(id).material, self.material_of(self.facet(id)));
            if level.is_none() {
                return;
            }
        }
        let depth_before: Option<f64> = self.facet(id).imprints.as_ref().map(|it| it.depth);
        let mut imprints: Box<Imprints> = self.facet_mut(id).imprints.take().unwrap_or_default();
        let ground: Ground<'_> = self.ground(id, level.as_ref().unwrap_or_else(|| self.facet(id)));
        let mut changed: Vec<Rect> = Vec::new();
        while let Some(stamp) = due.pop_first() {
            let made = self.stamps.all.get(&stamp).and_then(|it| ground.imprint(stamp, it, &imprints));
            let Some(both) = imprints.replace(stamp, made) else { continue };
            for imprint in both.into_iter().flatten() {
                let resting = imprints.resting_on(imprint.rect).map(|it| it.id);
                // A later stamp that was out of reach may now reach the surface, such as the floor of a new crater.
                due.extend(resting.chain(self.stamps.meeting(ground.column(&imprint))).filter(|&it| it > stamp));
                changed.push(imprint.rect);
            }
        }
        imprints.settle();
        let imprints: Option<Box<Imprints>> = Some(imprints).filter(|it| it.iter().next().is_some());
        self.keep_imprints(id, imprints, level, depth_before);
        changed.dedup();
        changed.into_iter().for_each(|rect| self.log.add(Edit::Pressed(id, rect)));
    }

    /// Stores a facet's imprints. If there are any and `level` is given, it replaces the facet.
    fn keep_imprints(
        &mut self,
        id: FacetId,
        imprints: Option<Box<Imprints>>,
        level: Option<Facet>,
        before: Option<f64>,
    ) {
        let is_plain_again: bool = imprints.is_none() && self.facet(id).is_level;
        if imprints.as_deref().map(|it| it.depth) != before {
            self.forget(self.face(id).bounds(0.0));
        }
        if let Some(level) = level.filter(|_| imprints.is_some()) {
            *self.facet_mut(id) = level;
        }
        self.facet_mut(id).imprints = imprints;
        if is_plain_again {
            self.bodies[id.body].face_mut(id.face).facet.take();
        }
        self.pad(id);
    }

    /// Pads a face's bounding box for its imprints.
    fn pad(&mut self, id: FacetId) {
        let (face, material) = (self.face(id), self.bodies[id.body].polygons[id.face.surface].material);
        let own: f64 = self.materials[material.0.slot].depth;
        let margin: f64 = match imprints_of(face) {
            Some(imprints) => face.girth.reach(own + imprints.depth),
            None if id.body == LOOSE => face.girth.reach(own),
            None => 0.0,
        };
        if margin != face.margin {
            self.forget_query_hierarchies();
            self.bodies[id.body].pad_face(id.face, margin);
            self.move_model_box(id.body);
        }
    }

    /// Whether imprints can be expressed in the facet's map values. If not, a level facet must replace it.
    fn takes_imprints(&self, facet: &Facet) -> bool {
        facet.cells.is_some() && self.relief_of(facet).units.scale != 0.0
    }

    fn ground<'a>(&'a self, id: FacetId, facet: &'a Facet) -> Ground<'a> {
        let material: &Material = self.relief_of(facet);
        Ground { facet, material, pivot: self.may_fade(id, facet).then(|| self.pivot(facet)) }
    }

    fn facet_mut(&mut self, id: FacetId) -> &mut Facet {
        self.facet(id);
        self.bodies[id.body].face_mut(id.face).facet.get_mut().expect("it has just been made")
    }
}

/// Does not build the facet.
fn imprints_of(face: &Face) -> Option<&Imprints> {
    face.facet.get()?.imprints.as_deref()
}

impl Ground<'_> {
    /// A bounding box of the relief under an imprint, after the imprint is applied.
    fn column(&self, imprint: &Arc<Imprint>) -> [DVec3; 2] {
        let offsets = self.offsets(imprint.rect).map(|own| sum(own, Imprints::moves([imprint].into_iter())));
        let lifted = |grid| offsets.unwrap_or_default().map(|offset| self.facet.chart.displaced(grid, offset));
        box_around(corners(imprint.rect).into_iter().flat_map(lifted), 0.0)
    }
}

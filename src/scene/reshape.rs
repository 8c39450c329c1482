//! Replaces faces with smaller ones whose relief is scaled down, for the limit on depth.

use std::collections::BTreeMap;

use glam::DVec3;

use super::chart::Corner;
use super::faces::{Evenness, Face, Surface};
use super::handle::FacetId;
use super::weld::Weld;
use super::world::Scene;

/// The faces that replace one face.
pub(crate) struct Reshaped {
    /// Each corner is a point of the original face, and the largest share of the relief allowed there.
    pub pieces: Vec<Vec<(DVec3, f64)>>,
    /// The offset that the relief is scaled towards.
    pub pivot: f64,
}

impl Scene {
    /// Applies the replacements. The new faces last until their polygons are edited.
    pub(crate) fn reshape(&mut self, changes: &BTreeMap<FacetId, Reshaped>) {
        let mut surfaces: Vec<(u32, u32)> = changes.keys().map(|id| (id.body, id.face.surface)).collect();
        surfaces.dedup();
        for surfaces in surfaces.chunk_by(|a, b| a.0 == b.0) {
            let body: u32 = surfaces[0].0;
            let remade: Vec<Surface> =
                surfaces.iter().map(|&(_, slot)| self.detach_reshaped(body, slot, changes)).collect();
            self.attach(body, remade);
            self.move_model_box(body);
        }
    }

    fn detach_reshaped(&mut self, body: u32, slot: u32, changes: &BTreeMap<FacetId, Reshaped>) -> Surface {
        let faces =
            self.bodies[body].faces_of(slot).flat_map(|(id, face)| match changes.get(&FacetId { body, face: id }) {
                Some(Reshaped { pieces, pivot }) => {
                    pieces.iter().map(|it| Face { pivot: *pivot, ..piece_of(face, it) }).collect()
                }
                None => vec![face.clone()],
            });
        let faces: Vec<Face> = faces.collect();
        let members = self.bodies[body].polygons[slot].members.take().map(|members| *members);
        self.forget_around(body, slot);
        self.bodies[body].detach(slot);
        // The surface's other polygons still refer to this slot, so they need not be listed.
        Surface { polygons: vec![slot], faces, members }
    }
}

fn piece_of(face: &Face, corners: &[(DVec3, f64)]) -> Face {
    let evenness: Option<Evenness> = Evenness::new(&face.corners);
    let corner = |&(position, factor): &(DVec3, f64)| -> Corner {
        let own: Option<Corner> = face.corners.iter().find(|corner| corner.position == position).copied();
        let between = || evenness.as_ref().map(|evenness| evenness.corner_at(Weld::new(position).position()));
        let corner: Corner = own.or_else(between).unwrap_or(face.corners[0]);
        Corner { limit: corner.limit.min(factor), ..corner }
    };
    Face::new(corners.iter().map(corner), Some(face.normal))
}

//! A mock engine that keeps pieces by id. It checks the invariants of every frame, for the tests and the soak test.

use std::collections::{HashMap, HashSet};
use std::fmt::Debug;

use basrelief::glam::Vec3;
use basrelief::*;

use super::world::*;

#[derive(Default)]
pub struct Engine(HashMap<PieceId, Mesh>);

impl Engine {
    /// Applies the deltas. Returns how many triangles were new.
    #[track_caller]
    pub fn follow(&mut self, frame: &Frame, name: impl Debug) -> usize {
        assert!(frame.removed().iter().all(|id| self.0.remove(id).is_some()), "{name:?}");
        assert!(frame.appeared().all(|piece| self.0.insert(piece.id(), expanded(&piece)).is_none()), "{name:?}");
        let (mut ids, mut new, mut counts) = (HashSet::new(), 0, [0; 2]);
        for piece in frame.pieces() {
            let (mesh, bounds) = (expanded(&piece), piece.bounds());
            assert!(ids.insert(piece.id()) && self.0[&piece.id()] == mesh, "{name:?}: {piece:?}");
            let bounds = bounds.padded(1e-6 * bounds.min().abs().max(bounds.max().abs()).max_element());
            let is_inside = |at: Vec3| at.as_dvec3().clamp(bounds.min(), bounds.max()) == at.as_dvec3();
            assert!(triangles(&mesh).flatten().all(is_inside), "{name:?}: {piece:?}");
            if piece.is_in_view() {
                counts = [counts[0] + mesh.triangles.len(), counts[1] + mesh.positions.len()];
            }
            new += usize::from(piece.is_new());
        }
        assert_eq!([ids.len(); 2], [self.0.len(), frame.piece_count()], "{name:?}");
        assert_eq!(counts, [frame.triangle_count(), frame.vertex_count()], "{name:?}");
        assert!(new == frame.appeared().count() && frame.appeared().all(|piece| piece.is_new()), "{name:?}");
        frame.appeared().map(|piece| piece.triangle_count()).sum()
    }

    pub fn meshes(&self) -> impl Iterator<Item = &Mesh> {
        self.0.values()
    }

    /// Asserts that the last frame followed equals a new tessellator's: piece by piece, in order, in every attribute.
    #[track_caller]
    pub fn assert_fresh(&self, frame: &Frame, scene: &Scene, view: &View, name: impl Debug) {
        self.assert_equals(frame, quick(), scene, view, name);
    }

    /// [`assert_fresh`](Self::assert_fresh), against a new tessellator with other settings.
    #[track_caller]
    pub fn assert_equals(
        &self,
        frame: &Frame,
        mut tessellator: Tessellator,
        scene: &Scene,
        view: &View,
        name: impl Debug,
    ) {
        let fresh = tessellator.frame(scene, view).unwrap();
        let label = |it: Piece| (it.id(), it.polygon(), it.material(), it.is_in_view(), it.is_in_shadow_view(0));
        assert!(frame.pieces().map(label).eq(fresh.pieces().map(label)), "{name:?}: {frame:?} against {fresh:?}");
        assert!(fresh.pieces().all(|piece| self.0[&piece.id()] == expanded(&piece)), "{name:?}");
        assert_eq!((frame.error(), frame.pending_patches()), (fresh.error(), 0), "{name:?}");
    }
}

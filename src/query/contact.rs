//! Where a shape meets the surface, or comes nearest to it.

use glam::DVec3;

use super::axis::Touch;
use crate::scene::{Facet, InstanceRef, MaterialId, PolygonId, Scene};

/// The result of [`Query::sweep`](super::Query::sweep) or [`Query::closest_point`](super::Query::closest_point).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    distance: f64,
    fraction: f64,
    depth: f64,
    position: DVec3,
    normal: DVec3,
    face_normal: DVec3,
    polygon: PolygonId,
    material: MaterialId,
}

impl Contact {
    /// A contact with a stationary shape of this radius.
    pub(super) fn new(scene: &Scene, Touch { piece, gap }: &Touch, radius: f64) -> Self {
        let facet: &Facet = scene.facet(piece.facet);
        let face_normal: DVec3 = piece.area().normalize_or(facet.normal);
        // A contact is often on an edge, and the query may ignore the polygon across it. So the polygon is looked up
        // slightly inside the triangle.
        let inside: DVec3 = gap.weights.lerp(DVec3::splat(1.0 / 3.0), 1e-6);
        Self {
            distance: (gap.width - radius).max(0.0),
            fraction: 0.0,
            depth: (radius - gap.width).max(0.0),
            position: piece.position_at(gap.weights),
            normal: gap.normal.unwrap_or(face_normal),
            face_normal,
            polygon: scene.polygon_at(piece.facet, piece.grid_at(facet, inside)),
            material: facet.material,
        }
    }

    /// Sets the distance that a swept shape travelled.
    pub(super) fn after(self, distance: f64) -> Self {
        Self { distance, ..self }
    }

    /// Sets the fraction, given the full length of the sweep.
    pub(super) fn on_way_of(self, length: f64) -> Self {
        Self { fraction: self.distance / length, ..self }
    }

    /// Transforms a contact from the space of an instance's variant to world space.
    pub(super) fn placed(self, instance: &InstanceRef<'_>) -> Self {
        let [normal, face_normal] = [self.normal, self.face_normal].map(|it| instance.placement().matrix3 * it);
        let position: DVec3 = instance.placement().transform_point3(self.position);
        Self { position, normal, face_normal, polygon: instance.id.copy_of(self.polygon), ..self }
    }

    /// How far a swept shape went, or how far the closest point is from the point or shape. It is never negative.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// The fraction of its motion that a swept shape completed, from 0 to 1. It is 0 for a closest point.
    pub fn fraction(&self) -> f64 {
        self.fraction
    }

    /// How far the contact is inside the shape. It is 0, apart from rounding error, unless the shape started in the
    /// surface. Moving the shape this far along the [normal](Self::normal) resolves the contact.
    pub fn depth(&self) -> f64 {
        self.depth
    }

    /// The contact point on the surface, in world space.
    pub fn position(&self) -> DVec3 {
        self.position
    }

    /// The unit vector from the contact point to the nearest point of the shape's axis. Use this normal for sliding. If
    /// the axis is on the surface, it is the face normal.
    pub fn normal(&self) -> DVec3 {
        self.normal
    }

    /// The unit normal of the triangle, on its front side. On an edge or a corner, it is the normal of one of the
    /// triangles that meet there.
    pub fn face_normal(&self) -> DVec3 {
        self.face_normal
    }

    /// The polygon whose relief the contact is on. The id also identifies its [instance](PolygonId::instance) or model.
    pub fn polygon(&self) -> PolygonId {
        self.polygon
    }

    /// That polygon's material.
    pub fn material(&self) -> MaterialId {
        self.material
    }
}

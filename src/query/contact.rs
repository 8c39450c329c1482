//! Where a shape meets the surface, or comes nearest to it.

use glam::DVec3;

use super::axis::Touch;
use crate::scene::{Facet, InstanceRef, MaterialId, PolygonId, Scene};

/// What [`Query::sweep`](super::Query::sweep) and [`Query::closest_point`](super::Query::closest_point) find.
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
    /// For a shape of this radius that is not moving.
    pub(super) fn new(scene: &Scene, Touch { piece, gap }: &Touch, radius: f64) -> Self {
        let facet: &Facet = scene.facet(piece.facet);
        let face_normal: DVec3 = piece.area().normalize_or(facet.normal);
        // A contact is often on an edge, and the polygon beyond that may be one that the query ignores.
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

    /// For a shape that has come this far.
    pub(super) fn after(self, distance: f64) -> Self {
        Self { distance, ..self }
    }

    /// For a shape that was to go this far.
    pub(super) fn on_way_of(self, length: f64) -> Self {
        Self { fraction: self.distance / length, ..self }
    }

    /// A contact with an instance's variant, as one with the instance.
    pub(super) fn placed(self, instance: &InstanceRef<'_>) -> Self {
        let [normal, face_normal] = [self.normal, self.face_normal].map(|it| instance.placement().matrix3 * it);
        let position: DVec3 = instance.placement().transform_point3(self.position);
        Self { position, normal, face_normal, polygon: instance.id.copy_of(self.polygon), ..self }
    }

    /// How far a swept shape went, or how far the closest point is from the point or shape. It is never negative.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// The share of its motion that a swept shape made, from 0 to 1. It is 0 for a closest point.
    pub fn fraction(&self) -> f64 {
        self.fraction
    }

    /// How far the contact is inside the shape: 0, but for rounding, unless the shape started in the surface. Moving
    /// the shape this far along the [normal](Self::normal) takes it off the contact.
    pub fn depth(&self) -> f64 {
        self.depth
    }

    /// The point of the surface, in world space.
    pub fn position(&self) -> DVec3 {
        self.position
    }

    /// The unit vector from there to the nearest point of the shape's axis: the normal to slide along. Where the axis
    /// is on the surface, it is the face normal.
    pub fn normal(&self) -> DVec3 {
        self.normal
    }

    /// The unit normal of the triangle, on its front side. On an edge or a corner, it is one of those that meet there.
    pub fn face_normal(&self) -> DVec3 {
        self.face_normal
    }

    /// The polygon whose relief it is on. That names its [instance](PolygonId::instance) or model too.
    pub fn polygon(&self) -> PolygonId {
        self.polygon
    }

    /// That polygon's material.
    pub fn material(&self) -> MaterialId {
        self.material
    }
}

//! The results of queries.

use basrelief::{Contact, Hit};
use bevy::math::Affine3A;
use bevy::prelude::*;

use crate::level::{Level, Surface, label_index};

/// A ray's hit on the relief. Points and normals are in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReliefHit {
    /// The entity whose mesh has the relief.
    pub entity: Entity,
    /// From the ray's origin.
    pub distance: f32,
    /// On the relief.
    pub position: Vec3,
    /// The smooth normal that the relief is shaded with.
    pub normal: Vec3,
    /// The normal of the triangle that was hit. Use it for bounces.
    pub face_normal: Vec3,
    /// The normal of the mesh without its relief.
    pub plain_normal: Vec3,
    /// The mesh's first texture coordinates, before the material's `uv_transform`.
    pub uv: Vec2,
    to_world: Affine3A,
}

/// The point where a shape touches the relief or is nearest to it. Points and normals are in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReliefContact {
    /// The entity whose mesh has the relief.
    pub entity: Entity,
    /// How far a swept shape moved. For a closest point, the distance from the shape.
    pub distance: f32,
    /// The fraction of its motion that a swept shape completed.
    pub fraction: f32,
    /// On the relief.
    pub position: Vec3,
    /// The direction from `position` to the shape's axis. Use it as the normal for sliding.
    pub normal: Vec3,
    /// The penetration depth. Moving the shape this far along `normal` separates it from the contact.
    pub depth: f32,
}

pub(super) fn narrowed(vector: basrelief::glam::DVec3) -> Vec3 {
    vector.as_vec3().to_array().into()
}

impl ReliefHit {
    pub(super) fn new(level: &Level, hit: &Hit) -> Option<Self> {
        let entity: Entity = level.bodies.owner(hit.polygon())?;
        let surface: &Surface = level.surfaces.get(&entity)?;
        let chart = surface.shape.charts.get(label_index(hit.lightmap_uv().as_vec2().into()))?;
        Some(Self {
            entity,
            distance: hit.distance() as f32,
            position: narrowed(hit.position()),
            normal: narrowed(hit.normal()),
            face_normal: narrowed(hit.face_normal()),
            plain_normal: narrowed(hit.plain_normal()),
            uv: chart.uvs.at(hit.uv().as_vec2().into()).xy(),
            to_world: surface.transform,
        })
    }

    /// Components that place a [stamp](crate::ReliefStamp) or a [decal](crate::ReliefDecal) at this hit, upright and
    /// facing the plain mesh, as a child of the entity that was hit. To rotate it, use [`Transform::rotate_local_z`].
    pub fn anchor(&self) -> (ChildOf, Transform) {
        let to_local: Affine3A = self.to_world.inverse();
        let up: Vec3 = if self.plain_normal.y.abs() > 0.999 { Vec3::NEG_Z } else { Vec3::Y };
        let [forward, up] = [-self.plain_normal, up].map(|direction| to_local.transform_vector3(direction));
        (
            ChildOf(self.entity),
            Transform::from_translation(to_local.transform_point3(self.position)).looking_to(forward, up),
        )
    }
}

impl ReliefContact {
    pub(super) fn new(level: &Level, contact: &Contact) -> Option<Self> {
        Some(Self {
            entity: level.bodies.owner(contact.polygon())?,
            distance: contact.distance() as f32,
            fraction: contact.fraction() as f32,
            position: narrowed(contact.position()),
            normal: narrowed(contact.normal()),
            depth: contact.depth() as f32,
        })
    }
}

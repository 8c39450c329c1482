//! The system parameter.

use basrelief::{Capsule, Ray};
use bevy::ecs::system::SystemParam;
use bevy::math::bounding::Aabb3d;
use bevy::prelude::*;

use super::answers::{ReliefContact, ReliefHit};
use super::collision;
use super::filter::ReliefFilter;
use crate::level::Level;

/// Rays, sweeps, ground heights and collision meshes, on the relief of all visible entities.
///
/// Queries use the full-resolution surface, and need no camera. As with a [`GlobalTransform`], the state is that of the
/// last [`ReliefSystems`](crate::ReliefSystems) run. Both sides of a surface are solid.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_basrelief::ReliefQuery;
/// fn stand(relief: ReliefQuery, mut camera: Single<&mut Transform, With<Camera3d>>) {
///     if let Some(ground) = relief.ground_at(camera.translation.xz(), &default()) {
///         camera.translation.y = ground.position.y + 1.7;
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct ReliefQuery<'w> {
    level: Res<'w, Level>,
}

fn widened(vector: Vec3) -> [f64; 3] {
    vector.as_dvec3().into()
}

fn capsule(shape: Capsule3d, place: Isometry3d) -> basrelief::Result<Capsule> {
    let [from, to] = [-1.0, 1.0].map(|side| widened(place * (Vec3::Y * side * shape.half_length)));
    Capsule::new(from, to, shape.radius.into())
}

impl ReliefQuery<'_> {
    /// The nearest hit within `max_distance`, which may be infinite. A ray that is not finite hits nothing.
    pub fn cast_ray(&self, ray: Ray3d, max_distance: f32, filter: &ReliefFilter) -> Option<ReliefHit> {
        let ray: Ray =
            Ray::new(widened(ray.origin), widened(*ray.direction)).ok()?.range(0.0, max_distance.into()).ok()?;
        ReliefHit::new(&self.level, &filter.query(&self.level).cast_ray(&ray)?)
    }

    /// Whether any relief lies between two points. This is faster than finding the nearest hit.
    pub fn is_blocked(&self, from: Vec3, to: Vec3, filter: &ReliefFilter) -> bool {
        Ray::between(widened(from), widened(to)).is_ok_and(|ray| filter.query(&self.level).is_blocked(&ray))
    }

    /// The highest relief at an x and a z. Under a roof, [cast a ray](Self::cast_ray) down instead.
    pub fn ground_at(&self, place: Vec2, filter: &ReliefFilter) -> Option<ReliefHit> {
        ReliefHit::new(&self.level, &filter.query(&self.level).ground_at(place.x.into(), place.y.into())?)
    }

    /// The first contact that stops a capsule moved from `start` by `motion`. A capsule of zero length is a sphere. A
    /// shape that rests on a surface can slide along it or leave it.
    ///
    /// # Errors
    /// A number is not finite, or the radius is not positive.
    pub fn sweep(
        &self,
        shape: Capsule3d,
        start: impl Into<Isometry3d>,
        motion: Vec3,
        filter: &ReliefFilter,
    ) -> Result<Option<ReliefContact>> {
        let contact = filter.query(&self.level).sweep(&capsule(shape, start.into())?, widened(motion))?;
        Ok(contact.and_then(|contact| ReliefContact::new(&self.level, &contact)))
    }

    /// The point of the relief that is nearest to a capsule or deepest inside it, up to the distance `within`. With 0,
    /// this tests for overlap.
    ///
    /// # Errors
    /// As for [`sweep`](Self::sweep), or the distance is negative.
    pub fn closest_point(
        &self,
        shape: Capsule3d,
        place: impl Into<Isometry3d>,
        within: f32,
        filter: &ReliefFilter,
    ) -> Result<Option<ReliefContact>> {
        let contact = filter.query(&self.level).closest_point(&capsule(shape, place.into())?, within.into())?;
        Ok(contact.and_then(|contact| ReliefContact::new(&self.level, &contact)))
    }

    /// The unclipped triangles that touch a box, as an indexed world-space mesh with only positions.
    ///
    /// # Errors
    /// The box is not finite, or holds over four million triangles. Give a [tolerance](ReliefFilter::with_tolerance).
    pub fn collision_mesh(&self, region: Aabb3d, filter: &ReliefFilter) -> Result<Mesh> {
        collision::mesh_in(&self.level, [region.min.into(), region.max.into()], filter)
    }

    /// A collision mesh of one whole entity, in its local space, within `tolerance` world units of its relief.
    ///
    /// # Errors
    /// The entity has no relief now, or as for [`collision_mesh`](Self::collision_mesh).
    pub fn collision_mesh_of(&self, entity: Entity, tolerance: f32) -> Result<Mesh> {
        collision::mesh_of(&self.level, entity, tolerance)
    }
}

//! Bounds the shadow receivers other than the relief itself.

use basrelief::geometry::Aabb as Bounds;
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::light::NotShadowReceiver;
use bevy::prelude::*;

use crate::api::NoChunk;
use crate::sources::Hidden;

/// A box around every position that a mesh without relief has had. It never shrinks, and it grows in large steps, since
/// each change invalidates a streaming tessellator's occluders.
#[derive(Resource)]
pub(crate) struct Receivers(pub Bounds);

impl Default for Receivers {
    fn default() -> Self {
        Self(Bounds::EMPTY)
    }
}

type Receiver = (With<Mesh3d>, Without<Hidden>, Without<NotShadowReceiver>, NoChunk);
type Stirred = (Receiver, Or<(Changed<GlobalTransform>, Changed<Aabb>)>);

pub(crate) fn find_receivers(
    meshes: Query<(Option<&Aabb>, &GlobalTransform, Has<NoFrustumCulling>), Receiver>,
    stirred: Query<Entity, Stirred>,
    (mut shown, mut receiving): (RemovedComponents<Hidden>, RemovedComponents<NotShadowReceiver>),
    mut all: ResMut<Receivers>,
) {
    for (bounds, transform, is_unbounded) in
        meshes.iter_many(stirred.iter().chain(shown.read()).chain(receiving.read()))
    {
        if is_unbounded {
            all.0 = Bounds::new([f64::MIN; 3], [f64::MAX; 3]);
        }
        let Some(bounds) = bounds else { continue };
        let middle: Vec3A = transform.affine().transform_point3a(bounds.center);
        let half: Vec3A = transform.affine().matrix3.abs() * bounds.half_extents;
        let [low, high] = [middle - half, middle + half].map(|corner| corner.as_dvec3().to_array());
        if (middle + half).is_finite() && !(all.0.contains(low) && all.0.contains(high)) {
            let own: Bounds = Bounds::new(low, high);
            let room = (all.0.union(own).max() - all.0.union(own).min()) / 8.0;
            all.0 = all.0.including(own.min() - room).including(own.max() + room);
        }
    }
}

//! Where the relief's shadows can fall, beside on itself.

use basrelief::geometry::Aabb as Bounds;
use bevy::camera::primitives::Aabb;
use bevy::light::NotShadowReceiver;
use bevy::prelude::*;

use crate::api::NoChunk;
use crate::sources::Hidden;

/// A box around everywhere that a mesh without relief has been. It never shrinks, and it grows in leaps, since each change
/// costs a stream its occluders.
#[derive(Resource)]
pub(crate) struct Receivers(pub Bounds);

impl Default for Receivers {
    fn default() -> Self {
        Self(Bounds::EMPTY)
    }
}

type Receiver = (With<Mesh3d>, Without<Hidden>, Without<NotShadowReceiver>, NoChunk);
type Stirred = Or<(Changed<GlobalTransform>, Changed<Aabb>)>;

pub(crate) fn find_receivers(
    meshes: Query<(&Aabb, &GlobalTransform), (Receiver, Stirred)>,
    mut all: ResMut<Receivers>,
) {
    for (bounds, transform) in &meshes {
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

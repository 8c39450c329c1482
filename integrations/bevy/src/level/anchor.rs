//! An `Anchor` is the placement of a stamp or a decal.

use basrelief::InstanceId;
use bevy::math::{DAffine3, DVec3};
use bevy::prelude::*;

use super::state::Level;
use super::surface::{Body, is_alike};

#[derive(Clone, Copy)]
pub(super) struct Anchor {
    /// The instance of the nearest ancestor with relief, if that ancestor is in an instance.
    pub instance: Option<InstanceId>,
    /// The transform in that ancestor's space if there is an instance, or else in world space.
    place: DAffine3,
    pub to_world: DAffine3,
}

impl Anchor {
    pub fn new(level: &Level, parents: &Query<&ChildOf>, entity: Entity, transform: &GlobalTransform) -> Self {
        let to_world: DAffine3 = transform.affine().as_daffine3();
        let host = parents.iter_ancestors(entity).find_map(|above| level.surfaces.get(&above));
        match host.map(|host| (host.body, host.to_world())) {
            Some((Some(Body::Instance(id)), host)) => {
                Self { instance: Some(id), place: host.inverse() * to_world, to_world }
            }
            _ => Self { instance: None, place: to_world, to_world },
        }
    }

    /// Whether the two placements are equal, up to rounding on an instance.
    pub fn is_like(&self, other: &Self) -> bool {
        // World-space rounding error is magnified by the inverse of the ancestor's scale.
        let shrinking: f64 = self.place.matrix3.z_axis.length() / self.to_world.matrix3.z_axis.length();
        let is_near = || is_alike(self.place, other.place, self.to_world.translation.length() * shrinking);
        let is_same: bool =
            self.place.to_cols_array().map(f64::to_bits) == other.place.to_cols_array().map(f64::to_bits);
        self.instance == other.instance && (is_same || (self.instance.is_some() && is_near()))
    }

    /// The position, outward direction and up direction, in world space.
    pub fn frame(&self) -> [[f64; 3]; 3] {
        [self.to_world.translation, self.to_world.matrix3.z_axis, self.to_world.matrix3.y_axis].map(DVec3::into)
    }
}

//! A `Surface` is the record of an entity whose polygons are in the scene.

use std::sync::Arc;

use basrelief::{InstanceId, ModelId};
use bevy::math::{Affine3A, DAffine3};
use bevy::prelude::*;

use super::materials::Stuff;
use super::pace::Pace;
use super::shape::Shape;

/// Where the relief's shading comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shading {
    /// The mesh's normals, and a normal map made from the heights.
    NormalMap,
    /// The mesh's normals, and whatever the material does with them.
    Material,
    /// The height map's normals at the vertices.
    Vertices,
}

/// How an entity is represented in the scene.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Body {
    Model(ModelId),
    /// Other entities may be members of it too.
    Instance(InstanceId),
}

/// Inputs of a surface that Bevy's change detection does not cover.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Circumstances {
    /// The entity has its own `Relief`, and does not inherit a root's.
    pub has_own_relief: bool,
    /// The entity is drawn for every camera and light that occlusion is computed for.
    pub is_always_seen: bool,
}

pub(crate) struct Surface {
    pub shape: Arc<Shape>,
    pub stuff: Arc<Stuff>,
    pub shading: Shading,
    pub transform: Affine3A,
    /// `None` only while the frame's changes are being settled.
    pub body: Option<Body>,
    pub(super) pace: Pace,
    pub(super) circumstances: Circumstances,
}

/// The bounding box of a transformed box.
pub(super) fn moved_box([low, high]: [Vec3; 2], transform: Affine3A) -> [Vec3; 2] {
    let (middle, half) =
        (transform.transform_point3(low.midpoint(high)), transform.matrix3.abs() * ((high - low) / 2.0));
    [middle - half, middle + half]
}

/// Whether two transforms are equal up to `f32` rounding at `distance` from the origin.
pub(super) fn is_alike(a: DAffine3, b: DAffine3, distance: f64) -> bool {
    let size: f64 = a.matrix3.abs().to_cols_array().into_iter().fold(0.0, f64::max);
    a.matrix3.abs_diff_eq(b.matrix3, 1e-5 * size) && a.translation.abs_diff_eq(b.translation, 1e-5 + 2e-6 * distance)
}

impl Surface {
    /// The world-space bounding box of the plain mesh.
    pub fn bounds(&self) -> [Vec3; 2] {
        moved_box(self.shape.bounds, self.transform)
    }

    pub fn to_world(&self) -> DAffine3 {
        self.transform.as_daffine3()
    }

    /// Whether the entity is treated as moving, and so is joined only to entities that move with it. An instance is
    /// remeshed for each shape, so an entity whose shape keeps changing is cheaper as a model.
    pub(super) fn is_on_the_move(&self) -> bool {
        (self.pace.is_moving() || self.stuff.formula.relief.mobile) && !self.pace.is_reshaping()
    }

    /// Whether the entity's transform is still `relative` in the space of `lead`.
    pub(super) fn keeps_to(&self, lead: DAffine3, relative: DAffine3) -> bool {
        let own: DAffine3 = self.to_world();
        is_alike(own, lead * relative, own.translation.length() + lead.translation.length())
    }
}

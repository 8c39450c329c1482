//! A file's up axis.

use glam::{DVec3, Vec3Swizzles};

use super::content::{Content, Object};
use crate::mesh::Mesh;

/// The up axis of a mesh file. Both choices are right-handed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Up {
    /// As in glTF, and everywhere in this library. A terrain's north is −Z.
    #[default]
    Y,
    /// As in slicers and CAD. A terrain's east is +X and its north +Y.
    Z,
}

/// The quarter turn about X that takes Y to Z, as a glTF quaternion.
pub(super) const Y_TO_Z: [f64; 4] = [std::f64::consts::FRAC_1_SQRT_2, 0.0, 0.0, std::f64::consts::FRAC_1_SQRT_2];

/// Applies [`Y_TO_Z`] exactly, by swapping coordinates.
pub(super) fn turn_y_to_z(content: &mut Content<'_>) {
    let turn = |vector: &mut [f32]| (vector[1], vector[2]) = (0.0 - vector[2], vector[1]);
    for Object { surfaces, origin, step, .. } in content.levels.iter_mut().flat_map(|level| &mut level.objects) {
        (*origin, *step) = (DVec3::new(origin.x, 0.0 - origin.z, origin.y), step.map(DVec3::xzy));
        for surface in surfaces {
            let Mesh { positions, normals, tangents, .. } = surface.mesh.to_mut();
            positions.iter_mut().chain(normals).for_each(|vector| turn(vector));
            tangents.iter_mut().for_each(|tangent| turn(tangent));
        }
    }
}

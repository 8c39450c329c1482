//! Finished meshes, and copying them into the caller's buffers.

use basrelief::Mesh;

use crate::arrays::Arrays;
use crate::buffers::BasreliefBuffers;
use crate::guard::{free, guard};
use crate::ids::BasreliefMaterialId;
use crate::pointers::{element, required};
use crate::sized::{self, Growing};
use crate::status::BasreliefStatus;

/// A meshed map, which has one part, or a baked scene, which has one for each material in use.
pub struct BasreliefMesh {
    pub(crate) parts: Vec<(BasreliefMaterialId, Mesh)>,
    pub(crate) error: f64,
    pub(crate) tolerance: f64,
}

/// A mesh's counts.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BasreliefMeshInfo {
    /// The number of parts.
    pub part_count: usize,
    /// Vertices in all the parts.
    pub vertex_count: usize,
    /// Triangles in all the parts.
    pub triangle_count: usize,
    /// No height sample is farther from the mesh than this, in world units.
    pub error: f64,
    /// The tolerance used: the one given, the default, or the one that `max_triangles` allowed.
    pub tolerance: f64,
}

// SAFETY: it holds only numbers.
unsafe impl Growing for BasreliefMeshInfo {
    const NAME: &'static str = "mesh info";
}

/// One part of a mesh. Where two parts meet, their positions are bit-equal.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BasreliefMeshPart {
    /// 0 for a meshed map.
    pub material: BasreliefMaterialId,
    /// The number of vertices.
    pub vertex_count: usize,
    /// The number of triangles.
    pub triangle_count: usize,
}

// SAFETY: it holds only numbers.
unsafe impl Growing for BasreliefMeshPart {
    const NAME: &'static str = "mesh part";
}

/// Reads a mesh's counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_mesh_info(
    mesh: Option<&BasreliefMesh>,
    out: *mut BasreliefMeshInfo,
    size: usize,
) -> BasreliefStatus {
    guard(|| {
        let BasreliefMesh { parts, error, tolerance } = required("mesh", mesh)?;
        let info = BasreliefMeshInfo {
            part_count: parts.len(),
            vertex_count: parts.iter().map(|(_, part)| part.positions.len()).sum(),
            triangle_count: parts.iter().map(|(_, part)| part.triangles.len()).sum(),
            error: *error,
            tolerance: *tolerance,
        };
        // SAFETY: by the contract.
        unsafe { sized::write(info, out, size) }
    })
}

/// Describes the part at `index`, which is below `part_count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_mesh_part(
    mesh: Option<&BasreliefMesh>,
    index: usize,
    out: *mut BasreliefMeshPart,
    size: usize,
) -> BasreliefStatus {
    guard(|| {
        let (material, part) = element("index", &required("mesh", mesh)?.parts, index)?;
        let (vertex_count, triangle_count) = (part.positions.len(), part.triangles.len());
        // SAFETY: by the contract.
        unsafe { sized::write(BasreliefMeshPart { material: *material, vertex_count, triangle_count }, out, size) }
    })
}

/// Writes the part at `index` into your buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_mesh_copy_part(
    mesh: Option<&BasreliefMesh>,
    index: usize,
    buffers: *const BasreliefBuffers,
) -> BasreliefStatus {
    guard(|| {
        let (_, part) = element("index", &required("mesh", mesh)?.parts, index)?;
        // SAFETY: by the contract.
        unsafe { Arrays::read(buffers, part.positions.len(), part.triangles.len())? }.in_world()?.copy(part)
    })
}

/// Frees a mesh.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_mesh_free(mesh: Option<Box<BasreliefMesh>>) {
    free(mesh);
}

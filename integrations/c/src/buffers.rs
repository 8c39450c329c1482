//! The caller's vertex and index buffers.

use std::ffi::c_void;

use crate::sized::{self, Growing, Input};
use crate::status::BasreliefStatus;

/// Writes a piece in its local space, which rigid moves do not change. Draw it with its `transform`.
pub const BASRELIEF_BUFFERS_UNPLACED: u64 = 1;

/// Output arrays, which you allocate and which must not overlap. Each is written from its start. Every attribute is a
/// separate, tightly packed array, unless `vertices` is set.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefBuffers {
    /// Set by `basrelief_buffers_init`.
    pub struct_size: usize,
    /// The number of vertices that the arrays can hold.
    pub vertex_capacity: usize,
    /// The number of triangles that the arrays can hold.
    pub triangle_capacity: usize,
    /// 3 floats a vertex, relative to `origin`.
    pub positions: *mut f32,
    /// 3 indices a triangle. It may be NULL if there are `short_indices`.
    pub indices: *mut u32,
    /// 3 floats a vertex, or NULL. Normals come from the height map, so they are stable as levels change.
    pub normals: *mut f32,
    /// 2 floats a vertex, or NULL. The material's transform is applied.
    pub uvs: *mut f32,
    /// 2 floats a vertex, or NULL. Only frames have them.
    pub lightmap_uvs: *mut f32,
    /// 4 floats a vertex, as in glTF, or NULL.
    pub tangents: *mut f32,
    /// Keep the origin near the camera in a large world. Pieces that are expanded with the same origin meet exactly,
    /// even across frames.
    pub origin: [f64; 3],
    /// Added to every index, for arrays that are a range of larger buffers. Every index must fit its type.
    pub first_index: u64,
    /// An array of interleaved vertices, or NULL. If it is set, each attribute points to its field in the first vertex
    /// or is NULL, and `positions` may be NULL too. Other bytes are not written.
    pub vertices: *mut c_void,
    /// The size of one interleaved vertex, in bytes.
    pub vertex_stride: usize,
    /// 3 indices a triangle, or NULL. Every index must be below 65535, so expand one piece or a few at a time.
    pub short_indices: *mut u16,
    /// 2 floats a vertex, or NULL: height map coordinates, for sampling its normal map. Only frames have them.
    pub height_uvs: *mut f32,
    /// Any `BASRELIEF_BUFFERS_` flags.
    pub flags: u64,
}

// SAFETY: it holds only numbers and raw pointers.
unsafe impl Growing for BasreliefBuffers {
    const NAME: &'static str = "buffers";
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, vertices);
}

// SAFETY: its first field is `struct_size`.
unsafe impl Input for BasreliefBuffers {
    const DEFAULT: Self = Self {
        struct_size: 0,
        vertex_capacity: 0,
        triangle_capacity: 0,
        positions: std::ptr::null_mut(),
        indices: std::ptr::null_mut(),
        normals: std::ptr::null_mut(),
        uvs: std::ptr::null_mut(),
        lightmap_uvs: std::ptr::null_mut(),
        tangents: std::ptr::null_mut(),
        origin: [0.0; 3],
        first_index: 0,
        vertices: std::ptr::null_mut(),
        vertex_stride: 0,
        short_indices: std::ptr::null_mut(),
        height_uvs: std::ptr::null_mut(),
        flags: 0,
    };
}

/// Sets every array to NULL and every number to 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_buffers_init(buffers: *mut BasreliefBuffers, size: usize) -> BasreliefStatus {
    // SAFETY: by the contract.
    unsafe { sized::init(buffers, size) }
}

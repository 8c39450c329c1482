//! The caller's vertex and index buffers.

use std::ffi::c_void;

use crate::sized::{self, Growing, Input};
use crate::status::BasreliefStatus;

/// A piece is written in its own space, which no rigid move changes. Draw it with its `transform`.
pub const BASRELIEF_BUFFERS_OWN_SPACE: u64 = 1;

/// Your own arrays, apart from each other. Each is written from its start. An attribute has a tightly packed array of
/// its own, unless there are `vertices`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefBuffers {
    /// Set by `basrelief_buffers_init`.
    pub struct_size: usize,
    /// Vertices that there is room for.
    pub vertex_capacity: usize,
    /// Triangles that there is room for.
    pub triangle_capacity: usize,
    /// 3 floats a vertex, relative to `origin`.
    pub positions: *mut f32,
    /// 3 indices a triangle. It may be NULL if there are `short_indices`.
    pub indices: *mut u32,
    /// 3 floats a vertex, or NULL. They come from the height map, so they hold still as levels change.
    pub normals: *mut f32,
    /// 2 floats a vertex, or NULL. The material's transform is applied.
    pub uvs: *mut f32,
    /// 2 floats a vertex, or NULL. Only frames have them.
    pub lightmap_uvs: *mut f32,
    /// 4 floats a vertex, as in glTF, or NULL.
    pub tangents: *mut f32,
    /// Keep it near the camera in a large world. Pieces expanded from one origin meet exactly, even across frames.
    pub origin: [f64; 3],
    /// The index of the first vertex, where the arrays are a range of larger ones. Every index must fit its type.
    pub first_index: u64,
    /// Unless it is NULL, an array of your own vertices. Each attribute then points at its place in the first of them,
    /// or is NULL, as `positions` may be too. Other bytes are left alone.
    pub vertices: *mut c_void,
    /// The size of one of `vertices`, in bytes.
    pub vertex_stride: usize,
    /// 3 indices a triangle, or NULL. None may reach 65535, so expand a piece or a few at a time.
    pub short_indices: *mut u16,
    /// 2 floats a vertex, or NULL: the height map's coordinates, for a normal map of it. Only frames have them.
    pub height_uvs: *mut f32,
    /// Any `BASRELIEF_BUFFERS_` flags.
    pub flags: u64,
}

// SAFETY: it holds only numbers and raw pointers.
unsafe impl Growing for BasreliefBuffers {
    const NAME: &'static str = "buffers";
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, vertices);
}

// SAFETY: it starts with its size.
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

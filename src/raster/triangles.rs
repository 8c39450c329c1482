//! The input to triangle setup and clipping.

use glam::{Vec2, Vec3A, Vec4};

/// The triangles of one part.
#[derive(Default)]
pub(super) struct Triangles {
    /// The name of the part's first surface.
    pub surface: i32,
    /// Each triangle's span, which is added to that name. Empty if the part has only one surface.
    pub spans: Vec<u16>,
    pub positions: Vec<Vec3A>,
    /// The grid coordinates of each vertex. Empty if they need not be interpolated.
    pub grid: Vec<Vec2>,
    pub indices: Vec<[u32; 3]>,
    /// The user's clip planes that the part straddles.
    pub planes: Vec<Vec4>,
}

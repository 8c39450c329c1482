//! Encodes numbers as the rows that shaders read.

use glam::{DVec3, DVec4};

use crate::scene::Linear;
use crate::tessellator::{Form, Piece};

/// Words in a row.
pub(in crate::gpu) const ROW: usize = 4;

/// Fixed-point steps in one world unit. The scene snaps corners to the same grid.
const STEPS: f64 = (1 << 24) as f64;
/// The difference of any two coordinates up to this magnitude fits in 64 bits.
pub(super) const FARTHEST: f64 = 2.7e11;

pub(in crate::gpu) fn row(values: DVec4) -> [u32; ROW] {
    values.as_vec4().to_array().map(f32::to_bits)
}

pub(in crate::gpu) fn affine_row(Linear { base, du, dv }: Linear<f64>, w: f64) -> [u32; ROW] {
    row(DVec4::new(du, dv, base, w))
}

/// Two rows: the high and the low words of a point in fixed point, each followed by one of `spare`.
///
/// The shader subtracts the origin in integers. That is exact, however a compiler reorders floating-point sums.
pub(in crate::gpu) fn fixed_point(point: DVec3, spare: [u32; 2]) -> [u32; 2 * ROW] {
    let [x, y, z] = (point * STEPS).round().to_array().map(|steps| steps as i64);
    [(x >> 32) as u32, (y >> 32) as u32, (z >> 32) as u32, spare[0], x as u32, y as u32, z as u32, spare[1]]
}

/// The point in a piece's own space that its stored positions are relative to.
pub(in crate::gpu) fn own_origin(piece: &Piece<'_>) -> DVec3 {
    if let Form::Copied(copy) = piece.form { copy.chunk.origin } else { DVec3::ZERO }
}

//! Patches in their compact form, for an engine that expands them in a shader of its own.

use basrelief::glam::DVec3;
use basrelief::{CompactPatch, PatchPlacement};

use crate::arrays::checked_origin;
use crate::frame::{BasreliefFrame, with_listed};
use crate::listed::Listed;
use crate::pointers::{argument, check_room, optional, slice_mut};
use crate::sized::{self, Growing};
use crate::status::{BasreliefStatus, Result};

/// Places a patch in a piece's local space. It is 13 rows of 16 bytes and never grows, so it can be copied directly
/// into a storage or constant buffer. `docs/own-engine.md` has the shader.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BasreliefPatchPlacement {
    /// The position of column 0 and row 0, relative to the origin.
    pub corner: [f32; 3],
    /// The height of level 0.
    pub low: f32,
    /// The change in position per column.
    pub along_column: [f32; 3],
    /// The height of one level.
    pub step: f32,
    /// The change in position per row.
    pub along_row: [f32; 3],
    /// The height of one unit of a loose vertex's rise.
    pub scale: f32,
    /// The change in position per unit of height, at the corner.
    pub direction: [f32; 3],
    /// 1 if `turn_column` or `turn_row` may be other than zero, or else 0.
    pub is_curved: u32,
    /// The change in `direction` per column.
    pub turn_column: [f32; 3],
    /// 1 if each triangle's last two corners must be exchanged, or else 0.
    pub is_flipped: u32,
    /// The change in `direction` per row.
    pub turn_row: [f32; 3],
    /// How many bits a lattice vertex has for its column, and for its row: from 9 to 13.
    pub bits: u32,
    /// The change in position per level, if the patch is not curved.
    pub up: [f32; 3],
    /// The number of lattice vertices.
    pub lattice_count: u32,
    /// For u and for v: the change per column, the change per row, the value at the corner, and 0.
    pub uv: [[f32; 4]; 2],
    /// The same for the lightmap.
    pub lightmap_uv: [[f32; 4]; 2],
    /// The same for the height map.
    pub height_uv: [[f32; 4]; 2],
}

const _: () = assert!(size_of::<BasreliefPatchPlacement>() == size_of::<PatchPlacement>());

impl From<PatchPlacement> for BasreliefPatchPlacement {
    fn from(given: PatchPlacement) -> Self {
        Self {
            corner: given.corner,
            low: given.low,
            along_column: given.along_column,
            step: given.step,
            along_row: given.along_row,
            scale: given.scale,
            direction: given.direction,
            is_curved: given.is_curved,
            turn_column: given.turn_column,
            is_flipped: given.is_flipped,
            turn_row: given.turn_row,
            bits: given.bits,
            up: given.up,
            lattice_count: given.lattice_count,
            uv: given.uv,
            lightmap_uv: given.lightmap_uv,
            height_uv: given.height_uv,
        }
    }
}

/// The patch of a piece. Upload its vertices and triangles once for each key, and its placement for each piece. The
/// arrays are valid until the frame is freed.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefCompactPatch {
    /// The low and high halves of a 128-bit key. Patches with the same key have the same vertices and triangles,
    /// whatever their position and material.
    pub key: [u64; 2],
    /// The vertices that are on samples. Each packs its column, row and level, from the lowest bit up.
    pub lattice: *const u32,
    /// Vertices in `lattice`.
    pub lattice_count: usize,
    /// The other vertices, numbered after the lattice vertices. 3 floats each: column, row and rise.
    pub loose: *const f32,
    /// Vertices in `loose`.
    pub loose_count: usize,
    /// The patch's placement in this piece.
    pub placement: BasreliefPatchPlacement,
}

// SAFETY: it holds only numbers and raw pointers.
unsafe impl Growing for BasreliefCompactPatch {
    const NAME: &'static str = "patch";
}

fn patch_at<'a>(listed: &Listed<'a>, index: usize) -> Result<CompactPatch<'a>> {
    let remedy: &str = "test `is_patch`, and expand the pieces that are not";
    listed.piece(index)?.patch().ok_or_else(|| argument("index", format!("piece {index} is not a patch"), remedy))
}

/// Describes the patch of the piece at `index`. `origin` is 3 numbers in the piece's local space, or NULL for 0. Use
/// the same origin as for expanding its seams.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_frame_patch(
    frame: Option<&BasreliefFrame>,
    index: usize,
    origin: *const f64,
    out: *mut BasreliefCompactPatch,
    size: usize,
) -> BasreliefStatus {
    with_listed(frame, |_, listed| {
        let patch: CompactPatch<'_> = patch_at(listed, index)?;
        // SAFETY: by the contract, it is NULL or has 3 numbers.
        let origin: DVec3 = checked_origin(unsafe { optional("origin", origin.cast())? }.unwrap_or_default())?;
        let described = BasreliefCompactPatch {
            key: [patch.key() as u64, (patch.key() >> 64) as u64],
            lattice: patch.lattice().as_ptr(),
            lattice_count: patch.lattice().len(),
            loose: patch.loose().as_ptr().cast(),
            loose_count: patch.loose().len(),
            placement: patch.placement(origin).into(),
        };
        // SAFETY: by the contract.
        unsafe { sized::write(described, out, size) }
    })
}

/// Writes the triangles of that patch: 3 indices for each of the piece's `triangle_count`. They are counter-clockwise
/// from the front, unless the placement is flipped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_frame_patch_triangles(
    frame: Option<&BasreliefFrame>,
    index: usize,
    indices: *mut u32,
    triangle_capacity: usize,
) -> BasreliefStatus {
    with_listed(frame, |_, listed| {
        let triangles: Vec<[u32; 3]> = patch_at(listed, index)?.triangles();
        check_room("triangle_capacity", triangle_capacity, triangles.len())?;
        // SAFETY: by the contract it has room for `triangle_capacity`, which is enough.
        unsafe { slice_mut("indices", indices.cast(), triangles.len())? }.copy_from_slice(&triangles);
        Ok(())
    })
}

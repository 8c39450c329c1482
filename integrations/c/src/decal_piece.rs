//! The geometry of decals on a frame.

use std::collections::HashSet;

use basrelief::{DecalFrame, DecalPiece, DecalPieceId};

use crate::arrays::Arrays;
use crate::buffers::BasreliefBuffers;
use crate::decals::{BasreliefDecalId, BasreliefDecals};
use crate::frame::{BasreliefFrame, with_listed, write_ids};
use crate::pointers::{argument, check_index, check_room, slice_mut};
use crate::sized::{self, Growing};
use crate::status::{BasreliefStatus, Result};
use crate::transform::flattened;

/// The counts of the decal pieces on a frame, and their deltas from the previous update.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BasreliefDecalsInfo {
    /// The number of decal pieces. All are in the camera's view.
    pub piece_count: usize,
    /// Their total number of triangles.
    pub triangle_count: usize,
    /// The pieces with an index below this are new.
    pub appeared_count: usize,
    /// The number of pieces, following the new ones, that already existed and have a new `transform`.
    pub moved_count: usize,
    /// The number of pieces that were removed.
    pub removed_count: usize,
}

// SAFETY: it holds only numbers.
unsafe impl Growing for BasreliefDecalsInfo {
    const NAME: &'static str = "decals info";
}

/// The triangles of one frame piece that touch one decal's box. They are not clipped, and their positions are bit-equal
/// to the frame piece's. Draw them with the same transform, a less-or-equal depth test and no depth bias.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BasreliefDecalPiece {
    /// Stable while the triangles and their decal coordinates are unchanged in local space.
    pub id: u64,
    /// Its decal.
    pub decal: BasreliefDecalId,
    /// The id of the frame's piece that it lies on.
    pub piece: u64,
    /// The number of vertices.
    pub vertex_count: usize,
    /// The number of triangles.
    pub triangle_count: usize,
    /// The frame piece's transform, from local to world space.
    pub transform: [f64; 12],
    /// From local space to decal coordinates, for a shader that computes them.
    pub projection: [f64; 12],
}

// SAFETY: it holds only numbers.
unsafe impl Growing for BasreliefDecalPiece {
    const NAME: &'static str = "decal piece";
}

fn with_marks(
    decals: Option<&BasreliefDecals>,
    frame: Option<&BasreliefFrame>,
    work: impl FnOnce(&BasreliefDecals, DecalFrame<'_>) -> Result,
) -> BasreliefStatus {
    with_listed(frame, |_, listed| {
        let set: &BasreliefDecals = BasreliefDecals::usable(decals)?;
        work(set, set.decals.frame(&listed.frame)?)
    })
}

fn with_piece(
    decals: Option<&BasreliefDecals>,
    frame: Option<&BasreliefFrame>,
    index: usize,
    work: impl FnOnce(DecalPiece<'_>) -> Result,
) -> BasreliefStatus {
    with_marks(decals, frame, |BasreliefDecals { changed, unchanged, .. }, marks| {
        check_index("index", index, marks.piece_count())?;
        let list = || -> Vec<DecalPieceId> {
            let changed: HashSet<&DecalPieceId> = changed.iter().collect();
            marks.pieces().map(|piece| piece.id()).filter(|id| !changed.contains(id)).collect()
        };
        let id: &DecalPieceId =
            changed.get(index).unwrap_or_else(|| &unchanged.get_or_init(list)[index - changed.len()]);
        work(marks.get(*id).expect("the lists are those of the last update"))
    })
}

/// Reads the counts of the last update, which must have been given this frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_decals_info(
    decals: Option<&BasreliefDecals>,
    frame: Option<&BasreliefFrame>,
    out: *mut BasreliefDecalsInfo,
    size: usize,
) -> BasreliefStatus {
    with_marks(decals, frame, |_, marks| {
        let info = BasreliefDecalsInfo {
            piece_count: marks.piece_count(),
            triangle_count: marks.triangle_count(),
            appeared_count: marks.appeared().len(),
            moved_count: marks.moved().len(),
            removed_count: marks.removed().len(),
        };
        // SAFETY: by the contract.
        unsafe { sized::write(info, out, size) }
    })
}

/// Writes the ids of the `removed_count` removed decal pieces. `ids` may be NULL if there are none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_decals_removed(
    decals: Option<&BasreliefDecals>,
    frame: Option<&BasreliefFrame>,
    ids: *mut u64,
    capacity: usize,
) -> BasreliefStatus {
    // SAFETY: by the contract.
    with_marks(decals, frame, |_, marks| unsafe { write_ids(marks.removed(), ids, capacity) })
}

/// Describes the decal piece at `index`, which is below `piece_count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_decals_piece(
    decals: Option<&BasreliefDecals>,
    frame: Option<&BasreliefFrame>,
    index: usize,
    out: *mut BasreliefDecalPiece,
    size: usize,
) -> BasreliefStatus {
    with_piece(decals, frame, index, |piece| {
        let described = BasreliefDecalPiece {
            id: piece.id().into(),
            decal: BasreliefDecalId { value: piece.decal().into() },
            piece: piece.piece().id().into(),
            vertex_count: piece.vertex_count(),
            triangle_count: piece.triangle_count(),
            transform: flattened(piece.piece().transform()),
            projection: flattened(piece.projection()),
        };
        // SAFETY: by the contract.
        unsafe { sized::write(described, out, size) }
    })
}

/// Writes the decal piece at `index` into your buffers. Use the same `origin` and `flags` as for the frame piece under
/// it. All attributes equal that piece's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_decals_expand_piece(
    decals: Option<&BasreliefDecals>,
    frame: Option<&BasreliefFrame>,
    index: usize,
    buffers: *const BasreliefBuffers,
) -> BasreliefStatus {
    with_piece(decals, frame, index, |piece| {
        // SAFETY: by the contract.
        let arrays: Arrays<'_> = unsafe { Arrays::read(buffers, piece.vertex_count(), piece.triangle_count())? };
        let piece: DecalPiece<'_> = if arrays.is_unplaced { piece.unplaced() } else { piece };
        Ok(piece.expand(&mut arrays.into_buffers())?)
    })
}

/// Writes the decal coordinates of the decal piece at `index`: 3 floats a vertex, `stride` bytes apart, or tightly
/// packed if `stride` is 0. `capacity` is the number of vertices that the array can hold.
///
/// Inside the box the coordinates run from 0 to 1: from the image's left, from its top, and from the side that the
/// decal's normal points to. Discard fragments with any coordinate outside that range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_decals_coordinates(
    decals: Option<&BasreliefDecals>,
    frame: Option<&BasreliefFrame>,
    index: usize,
    coordinates: *mut f32,
    stride: usize,
    capacity: usize,
) -> BasreliefStatus {
    const WIDTH: usize = size_of::<[f32; 3]>();
    with_piece(decals, frame, index, |piece| {
        check_room("capacity", capacity, piece.vertex_count())?;
        let stride: usize = if stride == 0 { WIDTH } else { stride };
        if stride < WIDTH {
            return Err(argument("stride", format!("it is {stride}"), "give `sizeof` your vertex, or 0"));
        }
        let length: usize = piece.vertex_count().saturating_sub(1).saturating_mul(stride).saturating_add(WIDTH);
        // SAFETY: by the contract it has `capacity` vertices, and this ends with the coordinates of one of them.
        let bytes: &mut [u8] = unsafe { slice_mut("coordinates", coordinates.cast(), length)? };
        for (vertex, own) in bytes.chunks_mut(stride).zip(piece.coordinates()) {
            vertex[..WIDTH].copy_from_slice(own.map(f32::to_ne_bytes).as_flattened());
        }
        Ok(())
    })
}

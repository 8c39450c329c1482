//! The pieces that decals have on a frame.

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

/// The counts of the decals' pieces on a frame, and their deltas against the update before.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BasreliefDecalsInfo {
    /// Their pieces, all of which the camera needs.
    pub piece_count: usize,
    /// The triangles of those.
    pub triangle_count: usize,
    /// The pieces with an index below this are new.
    pub appeared_count: usize,
    /// So many after those were there before, and have a new `transform`.
    pub moved_count: usize,
    /// Pieces that are gone.
    pub removed_count: usize,
}

// SAFETY: it holds only numbers.
unsafe impl Growing for BasreliefDecalsInfo {
    const NAME: &'static str = "decals info";
}

/// The triangles of one of a frame's pieces that touch one decal's box. They are whole, and their positions are
/// bit-equal with that piece's. Draw them as it is drawn, with a depth test of less-or-equal and no bias.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BasreliefDecalPiece {
    /// The same for as long as its triangles and their coordinates are, in its own space.
    pub id: u64,
    /// Its decal.
    pub decal: BasreliefDecalId,
    /// The id of the frame's piece that it lies on.
    pub piece: u64,
    /// Its vertices.
    pub vertex_count: usize,
    /// Its triangles.
    pub triangle_count: usize,
    /// That piece's, from its own space to the world.
    pub transform: [f64; 12],
    /// From its own space to the decal's coordinates, for a shader that works them out.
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

/// Reads the counts of the last update, which must have been of this frame.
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

/// Writes the ids of the `removed_count` decal pieces that are gone. `ids` may be NULL if there are none.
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

/// Writes the decal piece at `index` into your buffers. Give the `origin` and `flags` that you gave for the piece that
/// it lies on. Every attribute is that piece's.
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
        let piece: DecalPiece<'_> = if arrays.wants_own_space { piece.unplaced() } else { piece };
        Ok(piece.expand(&mut arrays.into_buffers())?)
    })
}

/// Writes 3 floats for each vertex of the decal piece at `index`, `stride` bytes apart, or tightly if that is 0. There
/// is room for `capacity` vertices.
///
/// Inside the box they run from 0 to 1: from the picture's left, from its top, and from the side that its normal points
/// to. Discard what has one outside that.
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

//! The pieces of a frame.

use basrelief::Piece;
use basrelief::geometry::Aabb;
use basrelief::limits::SHADOW_VIEWS;

use crate::arrays::Arrays;
use crate::buffers::BasreliefBuffers;
use crate::frame::{BasreliefFrame, with_listed};
use crate::ids::{BasreliefMaterialId, BasreliefOwner, BasreliefPolygonId};
use crate::sized::{self, Growing};
use crate::status::BasreliefStatus;
use crate::transform::flattened;

/// A patch, a seam or a plain polygon of a frame. For a distant instance, one piece merges many of these.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BasreliefPiece {
    /// Stable from frame to frame while the piece's material and local-space triangles are unchanged.
    pub id: u64,
    /// A seam between polygons belongs to the polygon whose material it uses. If the piece covers several polygons,
    /// this is the first.
    pub polygon: BasreliefPolygonId,
    /// Each piece has one material.
    pub material: BasreliefMaterialId,
    /// The number of vertices.
    pub vertex_count: usize,
    /// The number of triangles.
    pub triangle_count: usize,
    /// The minimum corner of its bounding box, in world space.
    pub low: [f64; 3],
    /// The maximum corner of that box.
    pub high: [f64; 3],
    /// 1 if the camera needs it, or else 0.
    pub in_view: u32,
    /// Bit `i` is set if shadow view `i` needs it.
    pub shadow_views: u32,
    /// `in_view` in the last frame.
    pub was_in_view: u32,
    /// `shadow_views` in the last frame.
    pub previous_shadow_views: u32,
    /// The model or instance of its polygon.
    pub owner: BasreliefOwner,
    /// Pieces with the same key have the same material and the same local-space mesh. Upload the mesh once, with
    /// `BASRELIEF_BUFFERS_UNPLACED`, and draw them with one instanced call.
    pub mesh_key: u64,
    /// 1 if `basrelief_frame_patch` can describe it, or else 0.
    pub is_patch: u64,
    /// From local to world space, or the identity outside an instance. It differs from the instance's transform, since
    /// relief is built at the instance's scale. It never mirrors, and it scales only a piece without relief.
    pub transform: [f64; 12],
    /// `transform` in the previous frame, for motion vectors. It is valid for a new piece too, unless the whole
    /// instance was out of view.
    pub previous_transform: [f64; 12],
    /// The minimum corner of its bounding box, in local space.
    pub unplaced_low: [f64; 3],
    /// The maximum corner of that box.
    pub unplaced_high: [f64; 3],
}

// SAFETY: it holds only numbers.
unsafe impl Growing for BasreliefPiece {
    const NAME: &'static str = "piece";
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, was_in_view);
}

fn shadow_bits(is_in: impl Fn(usize) -> bool) -> u32 {
    (0..SHADOW_VIEWS).map(|view| u32::from(is_in(view)) << view).sum()
}

/// Describes the piece at `index`, which is below `piece_count`. The first call for a piece that has not appeared,
/// moved or switched lists all the pieces, which takes longer than making the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_frame_piece(
    frame: Option<&BasreliefFrame>,
    index: usize,
    out: *mut BasreliefPiece,
    size: usize,
) -> BasreliefStatus {
    with_listed(frame, |numbers, listed| {
        let piece: Piece<'_> = listed.piece(index)?;
        let (polygon, owner) = numbers.polygon(piece.polygon());
        let (bounds, own_bounds): (Aabb, Aabb) = (piece.bounds(), piece.unplaced().bounds());
        let described = BasreliefPiece {
            id: piece.id().into(),
            polygon,
            material: numbers.material(piece.material()),
            vertex_count: piece.vertex_count(),
            triangle_count: piece.triangle_count(),
            low: bounds.min().to_array(),
            high: bounds.max().to_array(),
            in_view: piece.is_in_view().into(),
            shadow_views: shadow_bits(|view| piece.is_in_shadow_view(view)),
            was_in_view: piece.was_in_view().into(),
            previous_shadow_views: shadow_bits(|view| piece.was_in_shadow_view(view)),
            owner,
            mesh_key: piece.mesh_key(),
            is_patch: piece.patch().is_some().into(),
            transform: flattened(piece.transform()),
            previous_transform: flattened(piece.previous_transform()),
            unplaced_low: own_bounds.min().to_array(),
            unplaced_high: own_bounds.max().to_array(),
        };
        // SAFETY: by the contract.
        unsafe { sized::write(described, out, size) }
    })
}

/// Writes the piece at `index` into your buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_frame_expand_piece(
    frame: Option<&BasreliefFrame>,
    index: usize,
    buffers: *const BasreliefBuffers,
) -> BasreliefStatus {
    with_listed(frame, |_, listed| {
        let piece: Piece<'_> = listed.piece(index)?;
        // SAFETY: by the contract.
        let arrays: Arrays<'_> = unsafe { Arrays::read(buffers, piece.vertex_count(), piece.triangle_count())? };
        let piece: Piece<'_> = if arrays.is_unplaced { piece.unplaced() } else { piece };
        Ok(piece.expand(&mut arrays.into_buffers())?)
    })
}

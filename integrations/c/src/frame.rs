//! Frames, their pieces and their deltas.

use std::sync::{Arc, OnceLock};

use basrelief::limits::SHADOW_VIEWS;
use basrelief::{Frame, Piece, PieceId, View};
use self_cell::{MutBorrow, self_cell};

use crate::buffers::{Arrays, BasreliefBuffers, check_room};
use crate::ids::{BasreliefMaterialId, BasreliefPolygonId};
use crate::pointers::{element, required, slice_mut};
use crate::scene::{BasreliefScene, World, world};
use crate::sized::{self, Growing};
use crate::status::{BasreliefStatus, Result, create, free, guard};
use crate::tessellator::{BasreliefTessellator, Loan};
use crate::view::{BasreliefView, read_view};

/// The geometry for one view, still in its compact form. It holds its scene and tessellator until it is freed.
pub struct BasreliefFrame(Held);

struct Sources {
    world: Arc<World>,
    tessellator: MutBorrow<Loan>,
}

struct Listed<'a> {
    frame: Frame<'a>,
    appeared: Vec<Piece<'a>>,
    /// Those and then the others. It is made only if one of the others is asked for.
    all: OnceLock<Vec<Piece<'a>>>,
}

self_cell!(
    struct Held {
        owner: Sources,
        #[not_covariant]
        dependent: Listed,
    }
);

/// A frame's counts.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BasreliefFrameInfo {
    /// Vertices that the camera needs.
    pub vertex_count: usize,
    /// Triangles that the camera needs.
    pub triangle_count: usize,
    /// Pieces that the camera or a shadow view needs.
    pub piece_count: usize,
    /// The pieces with an index below this are those that the channel's last frame did not have.
    pub appeared_count: usize,
    /// Pieces that the channel's last frame had and this one does not.
    pub removed_count: usize,
    /// Patches that a streamed frame still lacks.
    pub pending_patches: usize,
    /// The error reached, in pixels. Never below the truth.
    pub error: f64,
}

// SAFETY: it holds only numbers.
unsafe impl Growing for BasreliefFrameInfo {
    const NAME: &'static str = "frame info";
}

/// A patch, a seam or a plain polygon of a frame.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BasreliefPiece {
    /// The same from frame to frame, for as long as its triangles and material are.
    pub id: u64,
    /// A seam between polygons belongs to the one whose material it takes.
    pub polygon: BasreliefPolygonId,
    /// It has one.
    pub material: BasreliefMaterialId,
    /// Its vertices.
    pub vertex_count: usize,
    /// Its triangles.
    pub triangle_count: usize,
    /// The lowest corner of a box around it, in world space.
    pub low: [f64; 3],
    /// The highest corner of that box.
    pub high: [f64; 3],
    /// 1 if the camera needs it, or else 0.
    pub in_view: u32,
    /// Bit `i` is set if shadow view `i` needs it.
    pub shadow_views: u32,
}

// SAFETY: it holds only numbers.
unsafe impl Growing for BasreliefPiece {
    const NAME: &'static str = "piece";
}

impl<'a> Listed<'a> {
    fn new(frame: Frame<'a>) -> Self {
        Self { appeared: frame.appeared().collect(), all: OnceLock::new(), frame }
    }

    fn piece(&self, index: usize) -> Result<&Piece<'a>> {
        let others = || self.frame.pieces().filter(|piece| !piece.is_new());
        let all = || self.all.get_or_init(|| self.appeared.iter().copied().chain(others()).collect());
        element("index", if index < self.appeared.len() { &self.appeared } else { all() }, index)
    }
}

fn with_listed(frame: Option<&BasreliefFrame>, work: impl FnOnce(&World, &Listed<'_>) -> Result) -> BasreliefStatus {
    guard(|| required("frame", frame)?.0.with_dependent(|sources, listed| work(&sources.world, listed)))
}

/// Culls the scene, chooses its patches and closes its seams.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_frame_new(
    tessellator: Option<&mut BasreliefTessellator>,
    scene: Option<&BasreliefScene>,
    view: *const BasreliefView,
    out: Option<&mut *mut BasreliefFrame>,
) -> BasreliefStatus {
    create(out, || {
        // SAFETY: by the contract.
        let view: View = unsafe { read_view(view)? };
        let sources =
            Sources { world: Arc::clone(world(scene)?), tessellator: MutBorrow::new(Loan::new(tessellator)?) };
        let held: Held = Held::try_new(sources, |sources| {
            sources.tessellator.borrow_mut().get().frame(&sources.world.scene, &view).map(Listed::new)
        })?;
        Ok(BasreliefFrame(held))
    })
}

/// Frees a frame, and lets go of its scene and tessellator.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_frame_free(frame: Option<Box<BasreliefFrame>>) {
    free(frame);
}

/// Reads a frame's counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_frame_info(
    frame: Option<&BasreliefFrame>,
    out: *mut BasreliefFrameInfo,
    size: usize,
) -> BasreliefStatus {
    with_listed(frame, |_, Listed { frame, appeared, .. }| {
        let info = BasreliefFrameInfo {
            vertex_count: frame.vertex_count(),
            triangle_count: frame.triangle_count(),
            piece_count: frame.piece_count(),
            appeared_count: appeared.len(),
            removed_count: frame.removed().len(),
            pending_patches: frame.pending_patches(),
            error: frame.error(),
        };
        // SAFETY: by the contract.
        unsafe { sized::write(info, out, size) }
    })
}

/// Writes all that the camera needs into your buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_frame_expand(
    frame: Option<&BasreliefFrame>,
    buffers: *const BasreliefBuffers,
) -> BasreliefStatus {
    with_listed(frame, |_, Listed { frame, .. }| {
        // SAFETY: by the contract.
        let arrays: Arrays<'_> = unsafe { Arrays::read(buffers, frame.vertex_count(), frame.triangle_count())? };
        Ok(frame.expand(&mut arrays.into_buffers())?)
    })
}

/// Describes the piece at `index`, which is below `piece_count`. The first call with one that is not below
/// `appeared_count` lists all the pieces, which takes longer than the frame did.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_frame_piece(
    frame: Option<&BasreliefFrame>,
    index: usize,
    out: *mut BasreliefPiece,
    size: usize,
) -> BasreliefStatus {
    with_listed(frame, |world, listed| {
        let piece: &Piece<'_> = listed.piece(index)?;
        let described = BasreliefPiece {
            id: piece.id().into(),
            polygon: BasreliefPolygonId { value: world.polygons.number(piece.polygon()) },
            material: BasreliefMaterialId { value: world.materials.number(piece.material()) },
            vertex_count: piece.vertex_count(),
            triangle_count: piece.triangle_count(),
            low: piece.bounds().min().to_array(),
            high: piece.bounds().max().to_array(),
            in_view: piece.is_in_view().into(),
            shadow_views: (0..SHADOW_VIEWS).map(|view| u32::from(piece.is_in_shadow_view(view)) << view).sum(),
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
        let piece: &Piece<'_> = listed.piece(index)?;
        // SAFETY: by the contract.
        let arrays: Arrays<'_> = unsafe { Arrays::read(buffers, piece.vertex_count(), piece.triangle_count())? };
        Ok(piece.expand(&mut arrays.into_buffers())?)
    })
}

/// Writes the ids of the `removed_count` pieces that are gone. `ids` may be NULL if there are none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_frame_removed(
    frame: Option<&BasreliefFrame>,
    ids: *mut u64,
    capacity: usize,
) -> BasreliefStatus {
    with_listed(frame, |_, listed| {
        let removed: &[PieceId] = listed.frame.removed();
        check_room("capacity", capacity, removed.len())?;
        // SAFETY: by the contract it has `capacity` elements, which is enough.
        let ids: &mut [u64] = unsafe { slice_mut("ids", ids, removed.len())? };
        ids.iter_mut().zip(removed).for_each(|(out, &id)| *out = id.into());
        Ok(())
    })
}

//! Frames and their snapshots.

use std::sync::Arc;

use basrelief::{Snapshot, View};
use self_cell::{MutBorrow, self_cell};

use crate::arrays::Arrays;
use crate::buffers::BasreliefBuffers;
use crate::guard::{create, free, guard};
use crate::listed::{Changes, Listed};
use crate::numbers::Numbers;
use crate::pointers::{check_room, required, slice_mut};
use crate::scene::{BasreliefScene, World, world};
use crate::sized::{self, Growing};
use crate::status::{BasreliefStatus, Result};
use crate::tessellator::{BasreliefTessellator, Loan};
use crate::view::BasreliefView;
use crate::view_reader::read_view;

/// The geometry for one view, in compact form. Unless it is a snapshot, it locks its scene and tessellator until it is
/// freed.
pub struct BasreliefFrame(Held);

const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<BasreliefFrame>();
};

enum Source {
    Live { world: Arc<World>, tessellator: MutBorrow<Loan> },
    Snapshot { snapshot: Box<Snapshot>, numbers: Numbers },
}

self_cell!(
    struct Held {
        owner: Source,
        #[not_covariant]
        dependent: Listed,
    }
);

impl Source {
    fn numbers(&self) -> &Numbers {
        match self {
            Self::Live { world, .. } => world.ids.numbers(),
            Self::Snapshot { numbers, .. } => numbers,
        }
    }
}

/// A frame's counts, and its deltas from the previous frame of its channel.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BasreliefFrameInfo {
    /// Vertices that the camera needs.
    pub vertex_count: usize,
    /// Triangles that the camera needs.
    pub triangle_count: usize,
    /// Pieces that the camera or a shadow view needs.
    pub piece_count: usize,
    /// Pieces with an index below this are new since the channel's previous frame.
    pub appeared_count: usize,
    /// The number of pieces removed since the channel's previous frame.
    pub removed_count: usize,
    /// Patches that a streamed frame still lacks.
    pub pending_patches: usize,
    /// The error reached, in pixels. It is never below the true error.
    pub error: f64,
    /// The index of the first piece that has moved.
    pub first_moved: usize,
    /// The number of pieces, from `first_moved` on, that were in the previous frame and have a new `transform`.
    pub moved_count: usize,
    /// The index of the first piece that has switched. A piece can have both moved and switched.
    pub first_switched: usize,
    /// The number of pieces, from `first_switched` on, that were in the previous frame and have entered or left the
    /// camera's view or a shadow view.
    pub switched_count: usize,
}

// SAFETY: it holds only numbers.
unsafe impl Growing for BasreliefFrameInfo {
    const NAME: &'static str = "frame info";
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, first_moved);
}

/// [`guard`], for a function that reads a frame.
pub(crate) fn with_listed(
    frame: Option<&BasreliefFrame>,
    work: impl FnOnce(&Numbers, &Listed<'_>) -> Result,
) -> BasreliefStatus {
    guard(|| required("frame", frame)?.0.with_dependent(|source, listed| work(source.numbers(), listed)))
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
        let world: Arc<World> = Arc::clone(world(scene)?);
        // SAFETY: by the contract.
        let view: View = unsafe { read_view(view, &world.ids)? };
        let source: Source = Source::Live { world, tessellator: MutBorrow::new(Loan::new(tessellator)?) };
        let held: Held = Held::try_new(source, |source| {
            let Source::Live { world, tessellator } = source else { unreachable!("it was just made") };
            tessellator.borrow_mut().get().frame(&world.scene, &view).map(Listed::new)
        })?;
        Ok(BasreliefFrame(held))
    })
}

/// Makes a copy of a frame and its deltas that locks neither the scene nor the tessellator. Once the original is freed,
/// another thread can read and free the copy while you edit the scene, make the next frame, or free both.
///
/// The data is shared and copied on write, so the cost depends on how much changes while the snapshot exists. Its
/// patches count as in use until it is freed.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_frame_snapshot(
    frame: Option<&BasreliefFrame>,
    out: Option<&mut *mut BasreliefFrame>,
) -> BasreliefStatus {
    create(out, || {
        let source: Source = required("frame", frame)?.0.with_dependent(|source, listed| Source::Snapshot {
            snapshot: Box::new(listed.frame.snapshot()),
            numbers: source.numbers().clone(),
        });
        Ok(BasreliefFrame(Held::new(source, |source| {
            let Source::Snapshot { snapshot, .. } = source else { unreachable!("it was just made") };
            Listed::new(snapshot.frame())
        })))
    })
}

/// Frees a frame or a snapshot. Freeing a frame unlocks its scene and tessellator.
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
    with_listed(frame, |_, listed| {
        let (frame, Changes { appeared, moved, switched, .. }) = (&listed.frame, listed.changes());
        let info = BasreliefFrameInfo {
            vertex_count: frame.vertex_count(),
            triangle_count: frame.triangle_count(),
            piece_count: frame.piece_count(),
            appeared_count: *appeared,
            removed_count: frame.removed().len(),
            pending_patches: frame.pending_patches(),
            error: frame.error(),
            first_moved: moved.start,
            moved_count: moved.len(),
            first_switched: switched.start,
            switched_count: switched.len(),
        };
        // SAFETY: by the contract.
        unsafe { sized::write(info, out, size) }
    })
}

/// Writes all the geometry that the camera needs into your buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_frame_expand(
    frame: Option<&BasreliefFrame>,
    buffers: *const BasreliefBuffers,
) -> BasreliefStatus {
    with_listed(frame, |_, Listed { frame, .. }| {
        // SAFETY: by the contract.
        let arrays: Arrays<'_> = unsafe { Arrays::read(buffers, frame.vertex_count(), frame.triangle_count())? };
        Ok(frame.expand(&mut arrays.in_world()?.into_buffers())?)
    })
}

/// Writes the ids of the `removed_count` removed pieces. `ids` may be NULL if there are none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_frame_removed(
    frame: Option<&BasreliefFrame>,
    ids: *mut u64,
    capacity: usize,
) -> BasreliefStatus {
    // SAFETY: by the contract.
    with_listed(frame, |_, listed| unsafe { write_ids(listed.frame.removed(), ids, capacity) })
}

/// `out` must have `capacity` elements.
pub(crate) unsafe fn write_ids(ids: &[impl Copy + Into<u64>], out: *mut u64, capacity: usize) -> Result {
    check_room("capacity", capacity, ids.len())?;
    // SAFETY: `out` has `capacity` elements, which is at least `ids.len()`.
    let out: &mut [u64] = unsafe { slice_mut("ids", out, ids.len())? };
    out.iter_mut().zip(ids).for_each(|(out, &id)| *out = id.into());
    Ok(())
}

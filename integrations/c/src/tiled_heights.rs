//! The heights of a source, with their cache and their errors.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use basrelief::{Error, TiledHeights};

use crate::guard::{create, free, guard};
use crate::height_source::{BasreliefHeightSource, read_source};
use crate::pointers::required;
use crate::status::BasreliefStatus;

/// The maximum number of samples along either side of tiled heights.
pub const BASRELIEF_LIMIT_VIRTUAL_SIDE: u32 = 2147483649;

const _: () = assert!(BASRELIEF_LIMIT_VIRTUAL_SIDE == basrelief::limits::VIRTUAL_SIDE);

/// A height source and a cache of its recently used tiles. Materials share both, so the handle may be freed once they
/// are added. Keep it to read the source's errors.
pub struct BasreliefTiledHeights {
    pub(crate) heights: TiledHeights,
    /// The library returns all its errors at once, and C takes them one at a time.
    errors: Mutex<VecDeque<Error>>,
}

/// Makes heights of `width` by `height` samples at level 0. It asks for the bounds of the coarsest tile, and fetches
/// nothing yet. If it fails, `release` is not called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_tiled_heights_new(
    width: u32,
    height: u32,
    source: *const BasreliefHeightSource,
    out: Option<&mut *mut BasreliefTiledHeights>,
) -> BasreliefStatus {
    create(out, || {
        // SAFETY: by the contract.
        let heights: TiledHeights = unsafe { read_source(width, height, source)? };
        Ok(BasreliefTiledHeights { heights, errors: Mutex::default() })
    })
}

/// Sets the budget for tiles, at any time. The default is 64 MiB. A tile takes 65 KiB, and there is always room for 64.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_tiled_heights_set_cache_bytes(
    heights: Option<&BasreliefTiledHeights>,
    budget: usize,
) -> BasreliefStatus {
    // Clones share their cache.
    guard(|| required("heights", heights).map(|handle| drop(handle.heights.clone().cache_bytes(budget))))
}

/// Reads how much memory the tiles take now.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_tiled_heights_bytes(
    heights: Option<&BasreliefTiledHeights>,
    out: Option<&mut usize>,
) -> BasreliefStatus {
    guard(|| {
        *required("out", out)? = required("heights", heights)?.heights.bytes();
        Ok(())
    })
}

/// Takes the source's oldest error and returns `BASRELIEF_ERROR_SOURCE`, with a message that names the tile. It returns
/// `BASRELIEF_OK` when none is left. Once more than 64 are waiting, older ones may be lost.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_tiled_heights_take_error(heights: Option<&BasreliefTiledHeights>) -> BasreliefStatus {
    guard(|| {
        let handle: &BasreliefTiledHeights = required("heights", heights)?;
        // A panic cannot leave the queue inconsistent.
        let mut errors: MutexGuard<'_, VecDeque<Error>> = handle.errors.lock().unwrap_or_else(PoisonError::into_inner);
        if errors.is_empty() {
            *errors = handle.heights.take_errors().into();
        }
        errors.pop_front().map_or(Ok(()), |error| Err(error.into()))
    })
}

/// Frees tiled heights. Their materials keep the source.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_tiled_heights_free(heights: Option<Box<BasreliefTiledHeights>>) {
    free(heights);
}

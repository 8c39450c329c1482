//! Height sources made of C callbacks.

use std::ffi::c_void;
use std::sync::{Arc, OnceLock};

use basrelief::{HeightSource, HeightTile, TileBounds, TiledHeights};

use crate::jobs::Context;
use crate::pointers::required;
use crate::sized::{self, Growing, Input};
use crate::status::{BasreliefStatus, Result};

/// The number of samples along each side of a `BasreliefHeightTile`.
pub const BASRELIEF_HEIGHT_TILE_SIDE: u32 = 129;

const _: () = assert!(BASRELIEF_HEIGHT_TILE_SIDE == HeightTile::SIDE);

/// A square tile of one level of a height source. Adjacent tiles share a line of samples. Along each axis, sample `i`
/// of the tile is sample `min(first + i * step, last)` of level 0.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefHeightTile {
    /// Level 0 has every sample, level 1 every second one, and so on until one tile covers the world.
    pub level: u32,
    /// The spacing of the tile's samples, in columns or rows of level 0.
    pub step: u32,
    /// Its column and row among the tiles of its level.
    pub place: [u32; 2],
    /// The column and row of its first sample, at level 0.
    pub first: [u32; 2],
    /// The same for its last sample, which is never past the world's edge.
    pub last: [u32; 2],
}

impl From<HeightTile> for BasreliefHeightTile {
    fn from(tile: HeightTile) -> Self {
        Self { level: tile.level(), step: tile.step(), place: tile.place(), first: tile.first(), last: tile.last() }
    }
}

/// The bounds that a height source guarantees for one tile. Tighter bounds give fewer triangles.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefTileBounds {
    /// No height under the tile, at its level or a finer one, is below this.
    pub low: f32,
    /// No such height is above this.
    pub high: f32,
    /// The largest difference between a level 0 height and the tile's bilinearly interpolated height. Level 0 needs
    /// none.
    pub error: f32,
}

/// Fills `out` for a tile without loading its samples. It is called on the thread that makes a frame, so it must be
/// fast: use a table or a formula.
pub type BasreliefBounds =
    Option<unsafe extern "C" fn(context: *mut c_void, tile: *const BasreliefHeightTile, out: *mut BasreliefTileBounds)>;

/// Fills `heights` with a tile's samples, row by row, and returns 0. It may be slow, and must give the same heights
/// each time. Any other return value is a failure, and is quoted in the error message.
pub type BasreliefFetch =
    Option<unsafe extern "C" fn(context: *mut c_void, tile: *const BasreliefHeightTile, heights: *mut f32) -> i32>;

/// Releases a height source. None of its callbacks is running or will be called again.
pub type BasreliefRelease = Option<unsafe extern "C" fn(context: *mut c_void)>;

/// Heights that are loaded or generated a tile at a time, so that a world need not fit in memory.
///
/// `bounds` and `fetch` are called concurrently: on threads that call the library, on the library's own threads, and on
/// threads that run its tasks. No callback may call the library, or keep `tile`, `out` or `heights`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefHeightSource {
    /// Set by `basrelief_height_source_init`.
    pub struct_size: usize,
    /// Required.
    pub bounds: BasreliefBounds,
    /// Required.
    pub fetch: BasreliefFetch,
    /// Optional. It is called once, on whichever of those threads drops the last reference to the source. References
    /// are held by its tiled heights and materials, and by the tessellators, tasks and frames that used them.
    pub release: BasreliefRelease,
    /// Passed to the callbacks.
    pub context: *mut c_void,
}

// SAFETY: it holds only numbers and pointers that may be NULL.
unsafe impl Growing for BasreliefHeightSource {
    const NAME: &'static str = "height source";
}

// SAFETY: its first field is `struct_size`.
unsafe impl Input for BasreliefHeightSource {
    const DEFAULT: Self =
        Self { struct_size: 0, bounds: None, fetch: None, release: None, context: std::ptr::null_mut() };
}

/// Initialises a height source with no callbacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_height_source_init(
    source: *mut BasreliefHeightSource,
    size: usize,
) -> BasreliefStatus {
    // SAFETY: by the contract.
    unsafe { sized::init(source, size) }
}

struct Callbacks {
    bounds: unsafe extern "C" fn(*mut c_void, *const BasreliefHeightTile, *mut BasreliefTileBounds),
    fetch: unsafe extern "C" fn(*mut c_void, *const BasreliefHeightTile, *mut f32) -> i32,
    context: Context,
    /// Set only after the library accepts the source, so that the caller still owns a rejected source.
    release: Arc<OnceLock<BasreliefRelease>>,
}

impl HeightSource for Callbacks {
    fn bounds(&self, tile: HeightTile) -> TileBounds {
        // The library reports a bound that is left as NaN.
        let mut out: BasreliefTileBounds = BasreliefTileBounds { low: f32::NAN, high: f32::NAN, error: f32::NAN };
        // SAFETY: by the contract, it can be called until it is released.
        unsafe { (self.bounds)(self.context.get(), &tile.into(), &mut out) };
        TileBounds::new(out.low, out.high, out.error)
    }

    fn fetch(&self, tile: HeightTile, heights: &mut [f32]) -> Fetched {
        // SAFETY: likewise, and `heights` has room for each of the tile's samples.
        match unsafe { (self.fetch)(self.context.get(), &tile.into(), heights.as_mut_ptr()) } {
            0 => Ok(()),
            code => Err(format!("its fetch returned {code}").into()),
        }
    }
}

type Fetched = std::result::Result<(), Box<dyn std::error::Error + Send + Sync>>;

impl Drop for Callbacks {
    fn drop(&mut self) {
        if let Some(Some(release)) = self.release.get() {
            // SAFETY: by the contract, and nothing else holds the context.
            unsafe { release(self.context.get()) }
        }
    }
}

pub(crate) unsafe fn read_source(width: u32, height: u32, given: *const BasreliefHeightSource) -> Result<TiledHeights> {
    // SAFETY: by the contract.
    let given: BasreliefHeightSource = unsafe { sized::read(given)? };
    let release: Arc<OnceLock<BasreliefRelease>> = Arc::default();
    let callbacks: Callbacks = Callbacks {
        bounds: required("bounds", given.bounds)?,
        fetch: required("fetch", given.fetch)?,
        context: Context::new(given.context),
        release: Arc::clone(&release),
    };
    let heights: TiledHeights = TiledHeights::new(width, height, callbacks)?;
    release.get_or_init(|| given.release);
    Ok(heights)
}

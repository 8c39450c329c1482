//! Tessellators, and lending one to a frame.

use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use basrelief::{CacheStats, Effort, Tessellator, View};

use crate::guard::{create, free, guard};
use crate::jobs::{BasreliefSpawn, spawner};
use crate::pointers::required;
use crate::scene::{BasreliefScene, World, world};
use crate::sized::{self, Growing, Input};
use crate::status::{BASRELIEF_ERROR_SETTING, BasreliefStatus, Failure, Result, flags};
use crate::view::BasreliefView;
use crate::view_reader::read_view;

/// How much time is spent on reducing the triangle count: a `BASRELIEF_EFFORT_` constant. Every effort meets the
/// tolerance.
pub type BasreliefEffort = u32;
/// Moves vertices and edges to where they fit best. The default.
pub const BASRELIEF_EFFORT_BALANCED: BasreliefEffort = 0;
/// Only adds samples as vertices until the tolerance is met.
pub const BASRELIEF_EFFORT_FAST: BasreliefEffort = 1;
/// Searches several times as long as the default, for the fewest triangles.
pub const BASRELIEF_EFFORT_BEST: BasreliefEffort = 2;

pub(crate) fn effort(value: BasreliefEffort) -> Result<Effort> {
    match value {
        BASRELIEF_EFFORT_BALANCED => Ok(Effort::Balanced),
        BASRELIEF_EFFORT_FAST => Ok(Effort::Fast),
        BASRELIEF_EFFORT_BEST => Ok(Effort::Best),
        _ => Err(Failure::unknown("effort", value.into())),
    }
}

/// Frames never wait. Each shows the best available patches, still without cracks, while other threads build the rest.
pub const BASRELIEF_TESSELLATOR_STREAMING: u32 = 1;

/// How a tessellator works.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefTessellatorSettings {
    /// Set by `basrelief_tessellator_settings_init`.
    pub struct_size: usize,
    /// The cache's budget. The default is 256 MiB.
    pub cache_bytes: usize,
    /// The effort for meshing each patch.
    pub effort: BasreliefEffort,
    /// Any `BASRELIEF_TESSELLATOR_` flags.
    pub flags: u32,
    /// If not 0, the default, frames stream without threads: each builds patches for about this many microseconds.
    pub streaming_microseconds: u64,
    /// If not NULL, frames stream on your job system. A task ends when there is nothing left to build.
    pub spawn: BasreliefSpawn,
    /// Passed to `spawn`.
    pub spawn_context: *mut c_void,
    /// The maximum number of tasks outstanding at once. 0, the default, means 1.
    pub streaming_tasks: usize,
}

// SAFETY: it holds only numbers and pointers that may be NULL.
unsafe impl Growing for BasreliefTessellatorSettings {
    const NAME: &'static str = "tessellator settings";
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, flags) + size_of::<u32>();
}

// SAFETY: its first field is `struct_size`.
unsafe impl Input for BasreliefTessellatorSettings {
    const DEFAULT: Self = Self {
        struct_size: 0,
        cache_bytes: 256 << 20,
        effort: BASRELIEF_EFFORT_BALANCED,
        flags: 0,
        streaming_microseconds: 0,
        spawn: None,
        spawn_context: std::ptr::null_mut(),
        streaming_tasks: 0,
    };
}

/// The cache's counters, since the tessellator was made.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BasreliefCacheStats {
    /// Lookups that found a patch. A patch that stays in use from frame to frame is not looked up again.
    pub hits: u64,
    /// Patches that had to be built.
    pub misses: u64,
    /// Patches dropped to make room.
    pub evictions: u64,
    /// Patches held now.
    pub patches: usize,
    /// Triangles in those patches.
    pub triangles: usize,
    /// Memory held now. Never above the budget.
    pub bytes: usize,
    /// The most that `bytes` has been.
    pub peak_bytes: usize,
    /// Misses that were cut entirely from a pack.
    pub unpacked: u64,
    /// Misses that this tessellator had to mesh. The remaining misses are level patches, which need no meshing.
    pub meshed: u64,
    /// Memory of the packs that were added. It is not part of `bytes`, or of the budget.
    pub pack_bytes: usize,
}

// SAFETY: it holds only numbers.
unsafe impl Growing for BasreliefCacheStats {
    const NAME: &'static str = "cache stats";
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, unpacked);
}

impl From<CacheStats> for BasreliefCacheStats {
    fn from(stats: CacheStats) -> Self {
        Self {
            hits: stats.hits,
            misses: stats.misses,
            evictions: stats.evictions,
            patches: stats.patches,
            triangles: stats.triangles,
            bytes: stats.bytes,
            peak_bytes: stats.peak_bytes,
            unpacked: stats.unpacked,
            meshed: stats.meshed,
            pack_bytes: stats.pack_bytes,
        }
    }
}

/// Makes frames and caches their patches. It has one frame at a time, and is locked until that frame is freed.
pub struct BasreliefTessellator(Arc<Mutex<Home>>);

enum Home {
    Idle(Box<Tessellator>),
    Lent,
    Broken,
}

fn lock(home: &Mutex<Home>) -> MutexGuard<'_, Home> {
    // The value is only replaced whole, so a panic cannot leave it inconsistent.
    home.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A tessellator taken from its handle. Dropping the loan returns it, or marks the handle as broken during a panic.
pub(crate) struct Loan {
    tessellator: Option<Box<Tessellator>>,
    home: Arc<Mutex<Home>>,
}

impl Loan {
    pub fn new(handle: Option<&mut BasreliefTessellator>) -> Result<Self> {
        let home: &Arc<Mutex<Home>> = &required("tessellator", handle)?.0;
        let mut held: MutexGuard<'_, Home> = lock(home);
        match std::mem::replace(&mut *held, Home::Lent) {
            Home::Idle(tessellator) => Ok(Self { tessellator: Some(tessellator), home: Arc::clone(home) }),
            Home::Lent => Err(Failure::busy("tessellator")),
            Home::Broken => {
                *held = Home::Broken;
                Err(Failure::broken("tessellator"))
            }
        }
    }

    pub fn get(&mut self) -> &mut Tessellator {
        self.tessellator.as_mut().expect("a loan holds its tessellator until it is dropped")
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        *lock(&self.home) =
            self.tessellator.take().filter(|_| !std::thread::panicking()).map_or(Home::Broken, Home::Idle);
    }
}

/// Fills a tessellator's settings with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_tessellator_settings_init(
    settings: *mut BasreliefTessellatorSettings,
    size: usize,
) -> BasreliefStatus {
    // SAFETY: by the contract.
    unsafe { sized::init(settings, size) }
}

/// Makes a tessellator. `settings` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_tessellator_new(
    settings: *const BasreliefTessellatorSettings,
    out: Option<&mut *mut BasreliefTessellator>,
) -> BasreliefStatus {
    create(out, || {
        // SAFETY: by the contract.
        let settings: BasreliefTessellatorSettings = unsafe { sized::read_or_default(settings)? };
        let has = flags("tessellator flags", settings.flags, BASRELIEF_TESSELLATOR_STREAMING)?;
        let waiting: Tessellator =
            Tessellator::new().cache_bytes(settings.cache_bytes).effort(effort(settings.effort)?);
        // SAFETY: by the contract.
        let spawn = unsafe { spawner(settings.spawn, settings.spawn_context) };
        let tessellator: Tessellator = match (spawn, settings.streaming_microseconds) {
            (None, 0) if has(BASRELIEF_TESSELLATOR_STREAMING) => waiting.streaming(),
            (None, 0) => waiting,
            (None, time) => waiting.streaming_within(Duration::from_micros(time)),
            (Some(spawn), 0) => waiting.streaming_on(settings.streaming_tasks, spawn),
            (Some(_), _) => {
                let cause: &str = "`streaming_microseconds` streams with no tasks";
                return Err(Failure::new(BASRELIEF_ERROR_SETTING, "spawn", cause, "set one or the other"));
            }
        };
        Ok(BasreliefTessellator(Arc::new(Mutex::new(Home::Idle(Box::new(tessellator))))))
    })
}

/// Frees a tessellator. Its frame stays usable.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_tessellator_free(tessellator: Option<Box<BasreliefTessellator>>) {
    free(tessellator);
}

/// Builds the patches of a view now, so that its first streamed frame is complete. For loading screens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_tessellator_warm(
    tessellator: Option<&mut BasreliefTessellator>,
    scene: Option<&BasreliefScene>,
    view: *const BasreliefView,
) -> BasreliefStatus {
    guard(|| {
        let world: &World = world(scene)?;
        // SAFETY: by the contract.
        let view: View = unsafe { read_view(view, &world.ids)? };
        Ok(Loan::new(tessellator)?.get().warm(&world.scene, &view)?)
    })
}

/// Forgets a channel, so that its patches can be evicted. Every piece of its next frame is new.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_tessellator_close_channel(
    tessellator: Option<&mut BasreliefTessellator>,
    channel: u32,
) -> BasreliefStatus {
    guard(|| Loan::new(tessellator).map(|mut loan| loan.get().close_channel(channel)))
}

/// Reads the cache's counters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_tessellator_cache_stats(
    tessellator: Option<&mut BasreliefTessellator>,
    out: *mut BasreliefCacheStats,
    size: usize,
) -> BasreliefStatus {
    guard(|| {
        let stats: BasreliefCacheStats = Loan::new(tessellator)?.get().cache_stats().into();
        // SAFETY: by the contract.
        unsafe { sized::write(stats, out, size) }
    })
}

/// Reads the memory that the channels keep between frames, excluding the cache. It is recomputed on each call.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_tessellator_cut_bytes(
    tessellator: Option<&mut BasreliefTessellator>,
    out: Option<&mut usize>,
) -> BasreliefStatus {
    guard(|| {
        *required("out", out)? = Loan::new(tessellator)?.get().cut_bytes();
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::{BASRELIEF_ERROR_INTERNAL, BASRELIEF_OK};

    #[test]
    fn a_tessellator_is_not_used_after_a_panic() {
        let mut handle = BasreliefTessellator(Arc::new(Mutex::new(Home::Idle(Box::default()))));
        assert_eq!(basrelief_tessellator_close_channel(Some(&mut handle), 0), BASRELIEF_OK);
        assert_eq!(guard(|| Loan::new(Some(&mut handle)).map(|_loan| panic!("half way"))), BASRELIEF_ERROR_INTERNAL);
        for _ in 0..2 {
            assert_eq!(basrelief_tessellator_close_channel(Some(&mut handle), 0), BASRELIEF_ERROR_INTERNAL);
        }
    }
}

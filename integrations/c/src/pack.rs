//! Packs: patches that are built ahead of time.

use std::ffi::c_void;

use basrelief::limits::PACK_BYTES;
use basrelief::{Pack, Packer};

use crate::guard::{create, free, guard};
use crate::jobs::Context;
use crate::pointers::{required, slice};
use crate::scene::{BasreliefScene, world};
use crate::sized::{self, Growing, Input};
use crate::status::{BASRELIEF_ERROR_LIMIT, BasreliefStatus, Failure, flags};
use crate::tessellator::{BASRELIEF_EFFORT_BEST, BasreliefEffort, BasreliefTessellator, Loan, effort};

/// Prebuilt meshes that patches are cut from, at every tolerance. A pack depends only on heights and their wrap modes,
/// so it suits any scene, camera and height scale. Tessellators share its data, so it may be freed once it is added.
pub struct BasreliefPack(Pack);

/// Receives the fraction of the work that is done, from 0 to 1. Any thread may call it, but only one at a time.
pub type BasreliefProgress = Option<unsafe extern "C" fn(context: *mut c_void, share: f64)>;

/// How a pack is built.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefPackSettings {
    /// Set by `basrelief_pack_settings_init`.
    pub struct_size: usize,
    /// The finest tolerance in the pack, as a fraction of each map's range. 0, the default, means 0.01, or 0.001 for
    /// terrain.
    pub finest: f64,
    /// Here the default is `BASRELIEF_EFFORT_BEST`.
    pub effort: BasreliefEffort,
    /// Reserved, and must be 0.
    pub flags: u32,
    /// Optional.
    pub progress: BasreliefProgress,
    /// Passed to `progress`.
    pub progress_context: *mut c_void,
}

// SAFETY: it holds only numbers and pointers that may be NULL.
unsafe impl Growing for BasreliefPackSettings {
    const NAME: &'static str = "pack settings";
}

// SAFETY: its first field is `struct_size`.
unsafe impl Input for BasreliefPackSettings {
    const DEFAULT: Self = Self {
        struct_size: 0,
        finest: 0.0,
        effort: BASRELIEF_EFFORT_BEST,
        flags: 0,
        progress: None,
        progress_context: std::ptr::null_mut(),
    };
}

/// A pack's bytes and counts.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefPackInfo {
    /// The pack's file contents, which are the same on every platform. They are valid until the pack is freed.
    pub bytes: *const u8,
    /// The length of `bytes`.
    pub byte_count: usize,
    /// The number of meshes: one for each tile, mip level and tolerance.
    pub mesh_count: usize,
    /// Their total number of triangles.
    pub triangle_count: usize,
}

// SAFETY: it holds only numbers and raw pointers.
unsafe impl Growing for BasreliefPackInfo {
    const NAME: &'static str = "pack info";
}

/// Fills a pack's settings with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_pack_settings_init(
    settings: *mut BasreliefPackSettings,
    size: usize,
) -> BasreliefStatus {
    // SAFETY: by the contract.
    unsafe { sized::init(settings, size) }
}

/// Builds a pack of every material in a scene. The scene needs no polygons. `settings` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_pack_from_scene(
    scene: Option<&BasreliefScene>,
    settings: *const BasreliefPackSettings,
    out: Option<&mut *mut BasreliefPack>,
) -> BasreliefStatus {
    create(out, || {
        // SAFETY: by the contract.
        let given: BasreliefPackSettings = unsafe { sized::read_or_default(settings)? };
        let _ = flags("pack flags", given.flags, 0)?;
        let packer: Packer = Packer::new().effort(effort(given.effort)?);
        let packer: Packer = if given.finest == 0.0 { packer } else { packer.finest(given.finest) };
        let (progress, context) = (given.progress, Context::new(given.progress_context));
        // SAFETY: by the contract.
        let report =
            |share: f32| progress.into_iter().for_each(|progress| unsafe { progress(context.get(), share.into()) });
        let materials = world(scene)?.scene.materials().map(|(_, material)| material);
        Ok(BasreliefPack(packer.pack_with_progress(materials, report)?))
    })
}

/// Checks and copies the bytes of a pack.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_pack_from_bytes(
    bytes: *const c_void,
    byte_count: usize,
    out: Option<&mut *mut BasreliefPack>,
) -> BasreliefStatus {
    create(out, || {
        if byte_count > PACK_BYTES {
            let cause: String = format!("{byte_count} bytes are past the limit of {PACK_BYTES}");
            return Err(Failure::new(BASRELIEF_ERROR_LIMIT, "pack", cause, "give the true count"));
        }
        // SAFETY: by the contract.
        let bytes: &[u8] = unsafe { slice("bytes", bytes.cast(), byte_count)? };
        Ok(BasreliefPack(Pack::from_bytes(bytes)?))
    })
}

/// Reads a pack's bytes and counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_pack_info(
    pack: Option<&BasreliefPack>,
    out: *mut BasreliefPackInfo,
    size: usize,
) -> BasreliefStatus {
    guard(|| {
        let pack: &Pack = &required("pack", pack)?.0;
        let info = BasreliefPackInfo {
            bytes: pack.as_bytes().as_ptr(),
            byte_count: pack.as_bytes().len(),
            mesh_count: pack.mesh_count(),
            triangle_count: pack.triangle_count(),
        };
        // SAFETY: by the contract.
        unsafe { sized::write(info, out, size) }
    })
}

/// Frees a pack.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_pack_free(pack: Option<Box<BasreliefPack>>) {
    free(pack);
}

/// Adds a pack. Patches are then cut from it wherever it covers their heights. Each channel's next frame chooses all
/// its pieces again, so do this on a loading screen. Adding a pack twice has no effect.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_tessellator_add_pack(
    tessellator: Option<&mut BasreliefTessellator>,
    pack: Option<&BasreliefPack>,
) -> BasreliefStatus {
    guard(|| {
        Loan::new(tessellator)?.get().add_pack(&required("pack", pack)?.0);
        Ok(())
    })
}

/// Removes the pack that has the same bytes, if there is one. This costs as much as adding a pack.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_tessellator_remove_pack(
    tessellator: Option<&mut BasreliefTessellator>,
    pack: Option<&BasreliefPack>,
) -> BasreliefStatus {
    guard(|| {
        Loan::new(tessellator)?.get().remove_pack(&required("pack", pack)?.0);
        Ok(())
    })
}

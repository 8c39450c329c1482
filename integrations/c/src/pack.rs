//! Packs: patches that are built ahead of time.

use std::ffi::c_void;

use basrelief::limits::PACK_BYTES;
use basrelief::{Pack, Packer};

use crate::jobs::Context;
use crate::pointers::{required, slice};
use crate::scene::{BasreliefScene, world};
use crate::sized::{self, Growing, Input};
use crate::status::{BASRELIEF_ERROR_LIMIT, BasreliefStatus, Failure, create, flags, free, guard};
use crate::tessellator::{BASRELIEF_EFFORT_BEST, BasreliefEffort, BasreliefTessellator, Loan, effort};

/// The meshes that patches are cut from, at every tolerance. It rests on heights and on how they wrap, so it serves any
/// scene, camera and height scale. Tessellators share it, so it may be freed once it is added.
pub struct BasreliefPack(Pack);

/// Is told the share that is done, from 0 to 1. Several threads may call it at once.
pub type BasreliefProgress = Option<unsafe extern "C" fn(context: *mut c_void, share: f64)>;

/// How a pack is built.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefPackSettings {
    /// Set by `basrelief_pack_settings_init`.
    pub struct_size: usize,
    /// The finest tolerance that it serves, as a share of each map's range. 0, the default, stands for 0.01, or 0.001
    /// for terrain.
    pub finest: f64,
    /// Here the default is `BASRELIEF_EFFORT_BEST`.
    pub effort: BasreliefEffort,
    /// There are none yet.
    pub flags: u32,
    /// It may be NULL.
    pub progress: BasreliefProgress,
    /// For `progress`.
    pub progress_context: *mut c_void,
}

// SAFETY: it holds only numbers and pointers that may be NULL.
unsafe impl Growing for BasreliefPackSettings {
    const NAME: &'static str = "pack settings";
}

// SAFETY: it starts with its size.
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
    /// The pack as a file holds it, on any platform. It is valid until the pack is freed.
    pub bytes: *const u8,
    /// The length of `bytes`.
    pub byte_count: usize,
    /// Its meshes: one for each tile, mip level and tolerance.
    pub mesh_count: usize,
    /// Triangles in all of those.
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

/// Packs every material of a scene, which needs no polygons. `settings` may be NULL.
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
        let report = |share: f64| progress.into_iter().for_each(|progress| unsafe { progress(context.get(), share) });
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

/// From now on, patches are cut from the pack wherever it has their heights. Each channel's next frame chooses its
/// pieces anew, so do this on a loading screen. Adding a pack twice changes nothing.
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

/// Removes the pack that has the same bytes, if there is one. It costs what adding does.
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

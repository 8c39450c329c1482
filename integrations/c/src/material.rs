//! Materials.

use basrelief::{Layer, Layers, Material, Wrap};

use crate::color_map::BasreliefColorMap;
use crate::height_map::BasreliefHeightMap;
use crate::layer::{BasreliefLayer, read_layers};
use crate::pointers::optional;
use crate::sized::{self, Growing, Input};
use crate::status::{BASRELIEF_ERROR_SETTING, BasreliefStatus, Failure, Result, flags};
use crate::tiled_heights::BasreliefTiledHeights;

/// How a map is sampled outside texture coordinates 0 to 1: a `BASRELIEF_WRAP_` constant.
pub type BasreliefWrap = u32;
/// The map repeats.
pub const BASRELIEF_WRAP_REPEAT: BasreliefWrap = 0;
/// The nearest border sample.
pub const BASRELIEF_WRAP_CLAMP: BasreliefWrap = 1;
/// The map repeats, mirrored each time.
pub const BASRELIEF_WRAP_MIRROR: BasreliefWrap = 2;

/// The first and last samples are at texture coordinates 0 and 1, not half a texel inside, so terrain tiles that share
/// a row of samples meet. Use it with `BASRELIEF_WRAP_CLAMP`.
pub const BASRELIEF_MATERIAL_TERRAIN: u64 = 1;
/// The material is not an occluder. Use it for glass and the like.
pub const BASRELIEF_MATERIAL_SEE_THROUGH: u64 = 2;
/// Frames keep the material's back faces, and rays always hit them.
pub const BASRELIEF_MATERIAL_DOUBLE_SIDED: u64 = 4;

/// A material displaces a surface along its normal by `(value - midlevel) * height_scale`, in world units.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefMaterial {
    /// Set by `basrelief_material_init`.
    pub struct_size: usize,
    /// With NULL, the default, the material is plain unless it has `tiled_heights` or `layers`.
    pub height_map: *const BasreliefHeightMap,
    /// The default is 0.05.
    pub height_scale: f64,
    /// The default is 0.5.
    pub midlevel: f64,
    /// The relief fades out over this width towards each edge shared with a plain face. The default is 0.
    pub edge_fade: f64,
    /// The u axis, v axis and offset that transform texture coordinates. The default is the identity.
    pub uv_transform: [f64; 6],
    /// Along u and along v. The default is `BASRELIEF_WRAP_REPEAT`.
    pub wrap: [BasreliefWrap; 2],
    /// Any `BASRELIEF_MATERIAL_` flags.
    pub flags: u64,
    /// Optional. Its size may differ from the height map's.
    pub color_map: *const BasreliefColorMap,
    /// From 0, the default, to 1. Every height sample where the colour map's alpha is below this is a hole. Both maps
    /// must then use the same texture coordinates.
    pub alpha_cutoff: f64,
    /// NULL, or 6 numbers that replace `uv_transform` for the height map only.
    pub height_uv_transform: *const f64,
    /// NULL, or 2 modes that replace `wrap` for the height map only.
    pub height_wrap: *const BasreliefWrap,
    /// If not NULL, it is used instead of `height_map`, and the material is terrain. Such heights cannot have holes, be
    /// edited, or be used by a prototype.
    pub tiled_heights: *const BasreliefTiledHeights,
    /// Detail that is added to the material's own heights, the base. Layers use the height map's coordinates.
    pub layers: *const BasreliefLayer,
    /// Elements in `layers`.
    pub layer_count: usize,
    /// The size in world units of texture coordinates 0 to 1: for terrain, the whole ground. Layers need it to measure
    /// their repeats and slopes.
    pub layers_size: [f64; 2],
    /// If not 0, the default, the highest layer takes the others' weight where they overlap. The value is the softness
    /// of the borders, from 0.01 to 1. 0.1 suits most ground.
    pub blend_by_height: f64,
    /// The material's query groups, one per bit, which a `BasreliefQuery` selects from. NULL means 1.
    pub query_mask: *const u32,
}

// SAFETY: it holds only numbers and raw pointers.
unsafe impl Growing for BasreliefMaterial {
    const NAME: &'static str = "material";
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, color_map);
}

// SAFETY: its first field is `struct_size`.
unsafe impl Input for BasreliefMaterial {
    const DEFAULT: Self = Self {
        struct_size: 0,
        height_map: std::ptr::null(),
        height_scale: 0.05,
        midlevel: 0.5,
        edge_fade: 0.0,
        uv_transform: [1.0, 0.0, 0.0, 1.0, 0.0, 0.0],
        wrap: [BASRELIEF_WRAP_REPEAT; 2],
        flags: 0,
        color_map: std::ptr::null(),
        alpha_cutoff: 0.0,
        height_uv_transform: std::ptr::null(),
        height_wrap: std::ptr::null(),
        tiled_heights: std::ptr::null(),
        layers: std::ptr::null(),
        layer_count: 0,
        layers_size: [0.0; 2],
        blend_by_height: 0.0,
        query_mask: std::ptr::null(),
    };
}

/// Fills a material with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_material_init(material: *mut BasreliefMaterial, size: usize) -> BasreliefStatus {
    // SAFETY: by the contract.
    unsafe { sized::init(material, size) }
}

/// Fills a material with the defaults for terrain: `BASRELIEF_MATERIAL_TERRAIN`, `BASRELIEF_WRAP_CLAMP`, a midlevel of
/// 0 and a height scale of 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_material_init_terrain(
    material: *mut BasreliefMaterial,
    size: usize,
) -> BasreliefStatus {
    const TERRAIN: BasreliefMaterial = BasreliefMaterial {
        height_scale: 1.0,
        midlevel: 0.0,
        wrap: [BASRELIEF_WRAP_CLAMP; 2],
        flags: BASRELIEF_MATERIAL_TERRAIN,
        ..BasreliefMaterial::DEFAULT
    };
    // SAFETY: by the contract.
    unsafe { sized::init_as(TERRAIN, material, size) }
}

fn wrap(value: BasreliefWrap) -> Result<Wrap> {
    match value {
        BASRELIEF_WRAP_REPEAT => Ok(Wrap::Repeat),
        BASRELIEF_WRAP_CLAMP => Ok(Wrap::Clamp),
        BASRELIEF_WRAP_MIRROR => Ok(Wrap::Mirror),
        _ => Err(Failure::unknown("wrap", value.into())),
    }
}

/// The material with its heights and layers, and no other setting.
unsafe fn relief(given: &BasreliefMaterial, is_terrain: bool) -> Result<Material> {
    let refused = |cause: &str, remedy: &str| Err(Failure::new(BASRELIEF_ERROR_SETTING, "material", cause, remedy));
    // SAFETY: by the contract, each is NULL or a live handle.
    let base: Material = match unsafe { (given.height_map.as_ref(), given.tiled_heights.as_ref()) } {
        (Some(_), Some(_)) => return refused("it has both `height_map` and `tiled_heights`", "set one or the other"),
        (None, Some(tiled)) => Material::tiled_terrain(tiled.heights.clone()),
        (Some(map), None) if is_terrain => Material::terrain(map.0.clone()),
        (Some(map), None) => Material::new(map.0.clone()),
        // Without a base the terrain flag would be lost, and the weight maps would be offset by half a texel.
        (None, None) if is_terrain && given.layer_count > 0 => {
            return refused("it is terrain with layers and no base", "give it a height map, which may be flat");
        }
        (None, None) => Material::plain(),
    };
    // SAFETY: by the contract.
    let list: Vec<Layer> = unsafe { read_layers(given.layers, given.layer_count)? };
    let (layers, softness): (Layers, f64) = (Layers::new(given.layers_size, list), given.blend_by_height);
    Ok(base.layers(if softness == 0.0 { layers } else { layers.blend_by_height(softness as f32) }))
}

pub(crate) unsafe fn read_material(given: *const BasreliefMaterial) -> Result<Material> {
    // SAFETY: by the contract.
    let given: BasreliefMaterial = unsafe { sized::read(given)? };
    let known: u64 = BASRELIEF_MATERIAL_TERRAIN | BASRELIEF_MATERIAL_SEE_THROUGH | BASRELIEF_MATERIAL_DOUBLE_SIDED;
    let has = flags("material flags", given.flags, known)?;
    // SAFETY: by the contract.
    let mut material: Material = unsafe { relief(&given, has(BASRELIEF_MATERIAL_TERRAIN))? };
    // SAFETY: by the contract, it is NULL or a live handle.
    if let Some(map) = unsafe { given.color_map.as_ref() } {
        material = material.color_map(map.0.clone());
    }
    if given.alpha_cutoff != 0.0 {
        material = material.alpha_cutoff(given.alpha_cutoff as f32);
    }
    // SAFETY: by the contract, each is NULL or has that many numbers.
    unsafe {
        if let Some([u, v, offset]) =
            optional::<[[f64; 2]; 3]>("height_uv_transform", given.height_uv_transform.cast())?
        {
            material = material.height_uv_transform(u, v, offset);
        }
        if let Some([u, v]) = optional::<[BasreliefWrap; 2]>("height_wrap", given.height_wrap.cast())? {
            material = material.height_wrap(wrap(u)?, wrap(v)?);
        }
        if let Some(mask) = optional("query_mask", given.query_mask)? {
            material = material.query_mask(mask);
        }
    }
    let [uu, uv, vu, vv, u, v] = given.uv_transform;
    Ok(material
        .height_scale(given.height_scale)
        .midlevel(given.midlevel)
        .edge_fade(given.edge_fade)
        .see_through(has(BASRELIEF_MATERIAL_SEE_THROUGH))
        .double_sided(has(BASRELIEF_MATERIAL_DOUBLE_SIDED))
        .uv_transform([uu, uv], [vu, vv], [u, v])
        .wrap_each(wrap(given.wrap[0])?, wrap(given.wrap[1])?))
}

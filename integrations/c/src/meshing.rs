//! Meshing a whole map, and baking a whole scene.

use basrelief::{Baked, Baker, MeshedMap, Mesher};

use crate::guard::create;
use crate::height_map::BasreliefHeightMap;
use crate::ids::BasreliefMaterialId;
use crate::mesh::BasreliefMesh;
use crate::pointers::required;
use crate::scene::{BasreliefScene, World, world};
use crate::sized::{self, Growing, Input};
use crate::status::{BASRELIEF_ERROR_SETTING, BasreliefStatus, Failure, Result, flags};
use crate::tessellator::{BASRELIEF_EFFORT_BALANCED, BasreliefEffort, effort};

/// A tolerance value that selects the library's default.
pub const BASRELIEF_DEFAULT_TOLERANCE: f64 = -1.0;

/// The mesh has normals computed from its triangles, and its vertices are split at creases.
pub const BASRELIEF_MESHER_NORMALS: u32 = 1;
/// The mesh has texture coordinates, from 0 at the first sample to 1 at the last.
pub const BASRELIEF_MESHER_UVS: u32 = 2;
/// Every sample on the border is a vertex, so maps that share a row of samples meet exactly.
pub const BASRELIEF_MESHER_LOCKED_BORDERS: u32 = 4;

/// How a map is meshed. A sample is at `x = column * cell_size[0]`, `z = row * cell_size[1]`,
/// `y = value * height_scale`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefMesherSettings {
    /// Set by `basrelief_mesher_settings_init`.
    pub struct_size: usize,
    /// A hard limit, which overrides the tolerance. 0, the default, means no limit.
    pub max_triangles: usize,
    /// The largest vertical distance from any sample to the mesh, in world units. The default is 0.5% of the map's
    /// range, or 0 with a cap on triangles.
    pub tolerance: f64,
    /// The default is 1.
    pub height_scale: f64,
    /// The default is 1.
    pub cell_size: [f64; 2],
    /// The maximum edge length, seen from above. 0, the default, means no limit.
    pub longest_edge: f64,
    /// If not 0, a vertical strip of this depth is added along the border.
    pub skirt_depth: f64,
    /// If not 0, the mesh is closed for printing, with a floor this far below its lowest sample.
    pub base_thickness: f64,
    /// The effort for meshing the map.
    pub effort: BasreliefEffort,
    /// Any `BASRELIEF_MESHER_` flags.
    pub flags: u32,
}

// SAFETY: it holds only numbers.
unsafe impl Growing for BasreliefMesherSettings {
    const NAME: &'static str = "mesher settings";
}

// SAFETY: its first field is `struct_size`.
unsafe impl Input for BasreliefMesherSettings {
    const DEFAULT: Self = Self {
        struct_size: 0,
        max_triangles: 0,
        tolerance: BASRELIEF_DEFAULT_TOLERANCE,
        height_scale: 1.0,
        cell_size: [1.0; 2],
        longest_edge: 0.0,
        skirt_depth: 0.0,
        base_thickness: 0.0,
        effort: BASRELIEF_EFFORT_BALANCED,
        flags: 0,
    };
}

/// How a scene is baked.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefBakeSettings {
    /// Set by `basrelief_bake_settings_init`.
    pub struct_size: usize,
    /// A hard limit, which overrides the tolerance. 0, the default, means no limit.
    pub max_triangles: usize,
    /// The largest distance from any height sample to the mesh, in world units. The default is 2% of the depth of the
    /// shallowest relief, or 0 with a cap on triangles.
    pub tolerance: f64,
    /// The effort for meshing each patch.
    pub effort: BasreliefEffort,
    /// Reserved, and must be 0.
    pub flags: u32,
}

// SAFETY: it holds only numbers.
unsafe impl Growing for BasreliefBakeSettings {
    const NAME: &'static str = "bake settings";
}

// SAFETY: its first field is `struct_size`.
unsafe impl Input for BasreliefBakeSettings {
    const DEFAULT: Self = Self {
        struct_size: 0,
        max_triangles: 0,
        tolerance: BASRELIEF_DEFAULT_TOLERANCE,
        effort: BASRELIEF_EFFORT_BALANCED,
        flags: 0,
    };
}

/// Applies a setting unless its value is `none`.
fn unless<B, T: PartialEq>(builder: B, value: T, none: T, set: fn(B, T) -> B) -> B {
    if value == none { builder } else { set(builder, value) }
}

fn mesher(given: &BasreliefMesherSettings) -> Result<Mesher> {
    let known: u32 = BASRELIEF_MESHER_NORMALS | BASRELIEF_MESHER_UVS | BASRELIEF_MESHER_LOCKED_BORDERS;
    let has = flags("mesher flags", given.flags, known)?;
    if given.skirt_depth != 0.0 && given.base_thickness != 0.0 {
        return Err(Failure::new(
            BASRELIEF_ERROR_SETTING,
            "skirt",
            "a mesh with a base has none",
            "set one or the other",
        ));
    }
    let mesher: Mesher = Mesher::new()
        .height_scale(given.height_scale)
        .cell_size(given.cell_size)
        .effort(effort(given.effort)?)
        .normals(has(BASRELIEF_MESHER_NORMALS))
        .uvs(has(BASRELIEF_MESHER_UVS))
        .locked_borders(has(BASRELIEF_MESHER_LOCKED_BORDERS));
    let mesher: Mesher = unless(mesher, given.tolerance, BASRELIEF_DEFAULT_TOLERANCE, Mesher::tolerance);
    let mesher: Mesher = unless(mesher, given.max_triangles, 0, Mesher::max_triangles);
    let mesher: Mesher = unless(mesher, given.longest_edge, 0.0, Mesher::longest_edge);
    let mesher: Mesher = unless(mesher, given.skirt_depth, 0.0, Mesher::skirt);
    Ok(unless(mesher, given.base_thickness, 0.0, Mesher::base))
}

fn baker(given: &BasreliefBakeSettings) -> Result<Baker> {
    let _ = flags("bake flags", given.flags, 0)?;
    let baker: Baker = Baker::new().effort(effort(given.effort)?);
    let baker: Baker = unless(baker, given.tolerance, BASRELIEF_DEFAULT_TOLERANCE, Baker::tolerance);
    Ok(unless(baker, given.max_triangles, 0, Baker::max_triangles))
}

/// Fills the mesher's settings with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_mesher_settings_init(
    settings: *mut BasreliefMesherSettings,
    size: usize,
) -> BasreliefStatus {
    // SAFETY: by the contract.
    unsafe { sized::init(settings, size) }
}

/// Meshes a whole height map. `settings` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_mesh_from_map(
    map: Option<&BasreliefHeightMap>,
    settings: *const BasreliefMesherSettings,
    out: Option<&mut *mut BasreliefMesh>,
) -> BasreliefStatus {
    create(out, || {
        // SAFETY: by the contract.
        let settings: BasreliefMesherSettings = unsafe { sized::read_or_default(settings)? };
        let MeshedMap { mesh, error, tolerance, .. } = mesher(&settings)?.mesh(&required("map", map)?.0)?;
        Ok(BasreliefMesh { parts: vec![(BasreliefMaterialId::default(), mesh)], error, tolerance })
    })
}

/// Fills a bake's settings with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_bake_settings_init(
    settings: *mut BasreliefBakeSettings,
    size: usize,
) -> BasreliefStatus {
    // SAFETY: by the contract.
    unsafe { sized::init(settings, size) }
}

/// Bakes a scene's relief, with normals, texture coordinates and tangents. A closed model stays closed. `settings` may
/// be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_mesh_from_scene(
    scene: Option<&BasreliefScene>,
    settings: *const BasreliefBakeSettings,
    out: Option<&mut *mut BasreliefMesh>,
) -> BasreliefStatus {
    create(out, || {
        let world: &World = world(scene)?;
        // SAFETY: by the contract.
        let settings: BasreliefBakeSettings = unsafe { sized::read_or_default(settings)? };
        let baked: Baked = baker(&settings)?.bake(&world.scene)?;
        let (error, tolerance) = (baked.error(), baked.tolerance());
        let named = |(material, mesh)| (world.ids.numbers().material(material), mesh);
        Ok(BasreliefMesh { parts: baked.into_meshes().map(named).collect(), error, tolerance })
    })
}

//! Reads the indexed polygons of a model or a prototype.

use std::collections::btree_map::{BTreeMap, Entry};

use basrelief::limits::POLYGONS;
use basrelief::{Hold, MaterialId, Polygon};

use crate::id_table::{Ids, material_of_any_scene};
use crate::ids::BasreliefMaterialId;
use crate::pointers::{argument, optional_slice, slice};
use crate::polygon::{BASRELIEF_POLYGON_TOLERANT, Corners};
use crate::sized::{self, Growing, Input};
use crate::status::{BASRELIEF_ERROR_LIMIT, BASRELIEF_ERROR_POLYGON, BasreliefStatus, Failure, Result, flags};
use crate::transform::{IDENTITY, columns};

/// Holds the minimum-x face of the shape's bounding box.
pub const BASRELIEF_HOLD_LOW_X: u64 = 1;
/// Holds the minimum-y face.
pub const BASRELIEF_HOLD_LOW_Y: u64 = 2;
/// Holds the minimum-z face.
pub const BASRELIEF_HOLD_LOW_Z: u64 = 4;
/// Holds the maximum-x face.
pub const BASRELIEF_HOLD_HIGH_X: u64 = 8;
/// Holds the maximum-y face.
pub const BASRELIEF_HOLD_HIGH_Y: u64 = 16;
/// Holds the maximum-z face.
pub const BASRELIEF_HOLD_HIGH_Z: u64 = 32;
/// Holds every edge that has a polygon on one side only.
pub const BASRELIEF_HOLD_OPEN_BORDERS: u64 = 64;

/// The indexed polygons of a model or a prototype. Neighbours in one plane, with one material and one texture mapping,
/// are tessellated as one surface. Polygons without area are kept as plain faces.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefShape {
    /// Set by `basrelief_shape_init`.
    pub struct_size: usize,
    /// Vertices in each of the next five arrays, which are as in `BasreliefPolygon`.
    pub vertex_count: usize,
    /// 3 floats a vertex.
    pub positions: *const f32,
    /// 2 floats a vertex, or NULL.
    pub uvs: *const f32,
    /// 3 floats a vertex, or NULL.
    pub normals: *const f32,
    /// 2 floats a vertex, or NULL.
    pub lightmap_uvs: *const f32,
    /// 2 floats a vertex, or NULL.
    pub height_uvs: *const f32,
    /// Elements in `indices`.
    pub index_count: usize,
    /// The vertex of each corner, polygon after polygon.
    pub indices: *const u32,
    /// The number of polygons.
    pub polygon_count: usize,
    /// For each polygon, how many corners it has. With NULL all are triangles.
    pub corner_counts: *const u32,
    /// For each polygon, its material in the scene that the shape will join. With NULL all have `material`.
    pub materials: *const BasreliefMaterialId,
    /// The material of every polygon, unless there are `materials`.
    pub material: BasreliefMaterialId,
    /// To world space for a model, and to local space for a prototype. The default is the identity.
    pub transform: [f64; 12],
    /// Any `BASRELIEF_HOLD_` flags. The relief fades to zero there, so that modular pieces meet as their plain shapes
    /// do.
    pub hold: u64,
    /// The width of that fade. At least twice the relief's depth is used. The default is 0.
    pub hold_width: f64,
    /// Any `BASRELIEF_POLYGON_` flags.
    pub flags: u64,
}

// SAFETY: it holds only numbers and raw pointers.
unsafe impl Growing for BasreliefShape {
    const NAME: &'static str = "shape";
}

// SAFETY: its first field is `struct_size`.
unsafe impl Input for BasreliefShape {
    const DEFAULT: Self = Self {
        struct_size: 0,
        vertex_count: 0,
        positions: std::ptr::null(),
        uvs: std::ptr::null(),
        normals: std::ptr::null(),
        lightmap_uvs: std::ptr::null(),
        height_uvs: std::ptr::null(),
        index_count: 0,
        indices: std::ptr::null(),
        polygon_count: 0,
        corner_counts: std::ptr::null(),
        materials: std::ptr::null(),
        material: BasreliefMaterialId { value: 0 },
        transform: IDENTITY,
        hold: 0,
        hold_width: 0.0,
        flags: 0,
    };
}

/// Initialises a shape with no polygons and the identity transform.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_shape_init(shape: *mut BasreliefShape, size: usize) -> BasreliefStatus {
    // SAFETY: by the contract.
    unsafe { sized::init(shape, size) }
}

/// A model or a prototype that is ready to be added to a scene.
pub(crate) struct Prepared<T> {
    /// `None` once a scene has taken it.
    contents: Option<T>,
    materials: Vec<BasreliefMaterialId>,
    pub polygon_count: usize,
}

impl<T> Prepared<T> {
    /// Takes the contents for the scene that has `ids`. If that scene lacks a material, this fails and keeps them.
    pub fn take(&mut self, name: &str, ids: &Ids) -> Result<T> {
        self.materials.iter().try_for_each(|&material| ids.material(material).map(drop))?;
        self.contents.take().ok_or_else(|| argument(name, "a scene has already taken its contents", "make a new one"))
    }
}

fn hold(given: &BasreliefShape) -> Result<Hold> {
    let has = flags("hold", given.hold, 2 * BASRELIEF_HOLD_OPEN_BORDERS - 1)?;
    Ok(Hold::new()
        .low_faces([BASRELIEF_HOLD_LOW_X, BASRELIEF_HOLD_LOW_Y, BASRELIEF_HOLD_LOW_Z].map(&has))
        .high_faces([BASRELIEF_HOLD_HIGH_X, BASRELIEF_HOLD_HIGH_Y, BASRELIEF_HOLD_HIGH_Z].map(&has))
        .open_borders(has(BASRELIEF_HOLD_OPEN_BORDERS))
        .width(given.hold_width))
}

/// Checks every count and index, then passes the polygons to `build`.
pub(crate) unsafe fn prepare<T>(
    given: *const BasreliefShape,
    build: impl FnOnce(&mut dyn Iterator<Item = (Polygon, MaterialId)>, Hold) -> basrelief::Result<T>,
) -> Result<Prepared<T>> {
    // SAFETY: by the contract.
    let given: BasreliefShape = unsafe { sized::read(given)? };
    let is_tolerant: bool = flags("shape flags", given.flags, BASRELIEF_POLYGON_TOLERANT)?(BASRELIEF_POLYGON_TOLERANT);
    let count: usize = given.polygon_count;
    if count > POLYGONS {
        let cause: String = format!("{count} is past the limit of {POLYGONS}");
        return Err(Failure::new(BASRELIEF_ERROR_LIMIT, "polygon_count", cause, "use fewer, larger polygons"));
    }
    // SAFETY: by the contract, each array is NULL or has an element for each polygon.
    let (corner_counts, materials): (&[u32], &[BasreliefMaterialId]) = unsafe {
        (
            optional_slice("corner_counts", given.corner_counts, count)?,
            optional_slice("materials", given.materials, count)?,
        )
    };
    let corner_count = |polygon: usize| corner_counts.get(polygon).copied().unwrap_or(3);
    let material = |polygon: usize| *materials.get(polygon).unwrap_or(&given.material);

    let needed: u64 = (0..count).map(|polygon| u64::from(corner_count(polygon))).sum();
    if needed != given.index_count as u64 {
        let cause: String = format!("it is {}, and {count} polygons have {needed} corners", given.index_count);
        return Err(argument("index_count", cause, "make it agree with `polygon_count` and `corner_counts`"));
    }
    let arrays: [*const f32; 5] = [given.positions, given.uvs, given.normals, given.lightmap_uvs, given.height_uvs];
    // SAFETY: by the contract, each array is NULL or has the count that goes with it.
    let (corners, mut indices): (Corners<'_>, &[u32]) =
        unsafe { (Corners::read(arrays, given.vertex_count)?, slice("indices", given.indices, given.index_count)?) };
    if let Some(index) = indices.iter().find(|&&index| index as usize >= given.vertex_count) {
        let cause: String = format!("{index} is not below the {} vertices", given.vertex_count);
        return Err(Failure::new(BASRELIEF_ERROR_POLYGON, "indices", cause, "count from 0"));
    }
    let mut handles: BTreeMap<u64, MaterialId> = BTreeMap::new();
    for id in (0..count).map(material) {
        if let Entry::Vacant(entry) = handles.entry(id.value) {
            entry.insert(material_of_any_scene(id)?);
        }
    }

    let mut polygons = (0..count).map(|index| {
        let own: &[u32] = indices.split_off(..corner_count(index) as usize).unwrap_or_default();
        let polygon: Polygon = corners.polygon(own.iter().map(|&it| it as usize)).transform(columns(&given.transform));
        (if is_tolerant { polygon.tolerant() } else { polygon }, handles[&material(index).value])
    });
    let contents: Option<T> = Some(build(&mut polygons, hold(&given)?)?);
    let materials: Vec<BasreliefMaterialId> = handles.into_keys().map(|value| BasreliefMaterialId { value }).collect();
    Ok(Prepared { contents, materials, polygon_count: count })
}

//! Polygons.

use basrelief::Polygon;
use basrelief::limits::POLYGON_CORNERS;

use crate::pointers::{optional_slice, slice};
use crate::sized::{self, Growing, Input};
use crate::status::{BASRELIEF_ERROR_POLYGON, BasreliefStatus, Failure, Result, flags};
use crate::transform::{IDENTITY, columns};

/// A polygon with zero area, in space or in texture coordinates, is kept as a plain face instead of rejected. Real
/// models need such faces to stay closed.
pub const BASRELIEF_POLYGON_TOLERANT: u64 = 1;

/// A triangle, quad or n-gon, which may be concave or twisted. Polygons that share an edge are joined by a seam.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefPolygon {
    /// Set by `basrelief_polygon_init`.
    pub struct_size: usize,
    /// Corners in each of the arrays.
    pub corner_count: usize,
    /// 3 floats a corner.
    pub positions: *const f32,
    /// 2 floats a corner. It may be NULL if the material is plain.
    pub uvs: *const f32,
    /// 3 floats a corner, for a curved surface. With NULL the relief is perpendicular to the polygon.
    pub normals: *const f32,
    /// 2 floats a corner. With NULL the texture coordinates are used.
    pub lightmap_uvs: *const f32,
    /// To world space. It does not scale the relief's height.
    pub transform: [f64; 12],
    /// Any `BASRELIEF_POLYGON_` flags.
    pub flags: u64,
    /// 2 floats a corner, for the height map alone. With NULL the texture coordinates are used.
    pub height_uvs: *const f32,
    /// Unless both are 0, the default, the polygon is a terrain's ground rectangle and must have no corners. It faces
    /// +y and extends this far along x and z, with texture coordinates from 0 to 1.
    pub ground: [f64; 2],
}

// SAFETY: it holds only numbers and raw pointers.
unsafe impl Growing for BasreliefPolygon {
    const NAME: &'static str = "polygon";
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, height_uvs);
}

// SAFETY: its first field is `struct_size`.
unsafe impl Input for BasreliefPolygon {
    const DEFAULT: Self = Self {
        struct_size: 0,
        corner_count: 0,
        positions: std::ptr::null(),
        uvs: std::ptr::null(),
        normals: std::ptr::null(),
        lightmap_uvs: std::ptr::null(),
        transform: IDENTITY,
        flags: 0,
        height_uvs: std::ptr::null(),
        ground: [0.0; 2],
    };
}

/// Initialises a polygon with no corners and the identity transform.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_polygon_init(polygon: *mut BasreliefPolygon, size: usize) -> BasreliefStatus {
    // SAFETY: by the contract.
    unsafe { sized::init(polygon, size) }
}

/// The caller's arrays. An omitted array is empty.
pub(crate) struct Corners<'a> {
    positions: &'a [[f32; 3]],
    uvs: &'a [[f32; 2]],
    normals: &'a [[f32; 3]],
    lightmap_uvs: &'a [[f32; 2]],
    height_uvs: &'a [[f32; 2]],
}

impl Corners<'_> {
    pub unsafe fn read(
        [positions, uvs, normals, lightmap_uvs, height_uvs]: [*const f32; 5],
        count: usize,
    ) -> Result<Self> {
        // SAFETY: by the contract, each array is NULL or has `count` corners.
        unsafe {
            Ok(Self {
                positions: slice("positions", positions.cast(), count)?,
                uvs: optional_slice("uvs", uvs.cast(), count)?,
                normals: optional_slice("normals", normals.cast(), count)?,
                lightmap_uvs: optional_slice("lightmap_uvs", lightmap_uvs.cast(), count)?,
                height_uvs: optional_slice("height_uvs", height_uvs.cast(), count)?,
            })
        }
    }

    pub fn polygon(&self, indices: impl Iterator<Item = usize> + Clone) -> Polygon {
        Polygon::new(widened(self.positions, indices.clone()))
            .uvs(widened(self.uvs, indices.clone()))
            .normals(widened(self.normals, indices.clone()))
            .lightmap_uvs(widened(self.lightmap_uvs, indices.clone()))
            .height_uvs(widened(self.height_uvs, indices))
    }
}

fn widened<const N: usize>(
    values: &[[f32; N]],
    indices: impl Iterator<Item = usize>,
) -> impl Iterator<Item = [f64; N]> {
    indices.map_while(|index| Some(values.get(index)?.map(f64::from)))
}

pub(crate) unsafe fn read_polygon(given: *const BasreliefPolygon) -> Result<Polygon> {
    // SAFETY: by the contract.
    let given: BasreliefPolygon = unsafe { sized::read(given)? };
    let has = flags("polygon flags", given.flags, BASRELIEF_POLYGON_TOLERANT)?;
    let arrays: [*const f32; 5] = [given.positions, given.uvs, given.normals, given.lightmap_uvs, given.height_uvs];
    // SAFETY: by the contract.
    let corners: Corners<'_> = unsafe { Corners::read(arrays, given.corner_count)? };
    // One corner past the limit is enough for the library to reject the polygon.
    let count: usize = given.corner_count.min(POLYGON_CORNERS + 1);
    let shape: Polygon = match (given.ground, count) {
        ([0.0, 0.0], _) => corners.polygon(0..count),
        (size, 0) => Polygon::ground(size),
        _ => {
            let cause: &str = "it has both `ground` and corners";
            return Err(Failure::new(BASRELIEF_ERROR_POLYGON, "polygon", cause, "set one or the other"));
        }
    };
    let polygon: Polygon = shape.transform(columns(&given.transform));
    Ok(if has(BASRELIEF_POLYGON_TOLERANT) { polygon.tolerant() } else { polygon })
}

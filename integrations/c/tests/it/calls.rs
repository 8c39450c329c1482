//! The steps that the tests share.

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use basrelief::Mesh;
use basrelief_c::*;

pub const SIDE: u32 = 48;
pub const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 2.0, 0.0], [0.0, 2.0, 0.0]];
pub const UVS: [[f32; 2]; 4] = [[0.0, 1.0], [2.0, 1.0], [2.0, 0.0], [0.0, 0.0]];
pub const TRIANGLES: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

pub fn heights() -> Vec<f32> {
    (0..SIDE * SIDE)
        .map(|index| 0.5 + 0.5 * ((index % SIDE) as f32 * 0.26).sin() * ((index / SIDE) as f32 * 0.13).cos())
        .collect()
}

pub fn message() -> String {
    unsafe { CStr::from_ptr(basrelief_last_error()) }.to_str().unwrap().into()
}

#[track_caller]
pub fn ok(status: BasreliefStatus) {
    assert_eq!(status, BASRELIEF_OK, "{}", message());
}

#[track_caller]
pub fn refused(status: BasreliefStatus, wanted: BasreliefStatus, subject: &str) {
    assert_eq!(status, wanted, "{}", message());
    assert!(message().contains(subject) && message().contains("; "), "{}", message());
}

/// A struct that the library fills.
#[track_caller]
pub fn filled<T>(fill: impl FnOnce(*mut T, usize) -> BasreliefStatus) -> T {
    let mut value: MaybeUninit<T> = MaybeUninit::uninit();
    ok(fill(value.as_mut_ptr(), size_of::<T>()));
    unsafe { value.assume_init() }
}

pub fn defaults<T>(init: unsafe extern "C" fn(*mut T, usize) -> BasreliefStatus) -> T {
    filled(|out, size| unsafe { init(out, size) })
}

#[track_caller]
pub fn made<T>(make: impl FnOnce(Option<&mut *mut T>) -> BasreliefStatus) -> Box<T> {
    let mut handle: *mut T = null_mut();
    ok(make(Some(&mut handle)));
    unsafe { Box::from_raw(handle) }
}

pub fn quad() -> BasreliefPolygon {
    let (positions, uvs): (&'static [f32], &'static [f32]) = (CORNERS.as_flattened(), UVS.as_flattened());
    BasreliefPolygon {
        corner_count: 4,
        positions: positions.as_ptr(),
        uvs: uvs.as_ptr(),
        ..defaults(basrelief_polygon_init)
    }
}

pub fn view() -> BasreliefView {
    let (eye, forward) = ([0.5, 1.0, 3.0], [0.5, 0.0, -1.0]);
    BasreliefView { eye, forward, width: 320, height: 200, ..defaults(basrelief_view_init) }
}

pub struct Wall {
    pub map: Box<BasreliefHeightMap>,
    pub scene: Box<BasreliefScene>,
    pub tessellator: Box<BasreliefTessellator>,
    pub material: BasreliefMaterialId,
    pub polygon: BasreliefPolygonId,
}

impl Wall {
    pub fn new() -> Self {
        let map = made(|out| unsafe { basrelief_height_map_from_f32(SIDE, SIDE, heights().as_ptr(), out) });
        let mut scene = made(|out| basrelief_scene_new(out));
        let (mut material, mut polygon) = Default::default();
        let relief =
            BasreliefMaterial { height_map: &raw const *map, height_scale: 0.3, ..defaults(basrelief_material_init) };
        ok(unsafe { basrelief_scene_add_material(Some(&mut scene), &relief, Some(&mut material)) });
        ok(unsafe { basrelief_scene_add_polygon(Some(&mut scene), &quad(), material, Some(&mut polygon)) });
        Self {
            map,
            scene,
            material,
            polygon,
            tessellator: made(|out| unsafe { basrelief_tessellator_new(null(), out) }),
        }
    }

    /// With its material, and no polygon.
    pub fn unbuilt() -> Self {
        let mut own: Self = Self::new();
        ok(basrelief_scene_remove_polygon(Some(&mut own.scene), own.polygon));
        own
    }

    /// What a ray along -z meets.
    pub fn hit(&self, x: f64, y: f64) -> BasreliefHit {
        let ray = BasreliefRay { origin: [x, y, 5.0], ..defaults(basrelief_ray_init) };
        filled(|out, size| unsafe { basrelief_scene_cast_ray(Some(&self.scene), &ray, out, size) })
    }

    #[track_caller]
    pub fn frame(&mut self, view: &BasreliefView) -> (Box<BasreliefFrame>, BasreliefFrameInfo) {
        let frame =
            made(|out| unsafe { basrelief_frame_new(Some(&mut self.tessellator), Some(&self.scene), view, out) });
        let info = filled(|out, size| unsafe { basrelief_frame_info(Some(&frame), out, size) });
        (frame, info)
    }

    #[track_caller]
    pub fn expanded(&mut self, view: &BasreliefView) -> Mesh {
        whole(&self.frame(view).0)
    }
}

#[track_caller]
pub fn piece_at(frame: &BasreliefFrame, index: usize) -> BasreliefPiece {
    filled(|out, size| unsafe { basrelief_frame_piece(Some(frame), index, out, size) })
}

#[track_caller]
pub fn whole(frame: &BasreliefFrame) -> Mesh {
    let info: BasreliefFrameInfo = filled(|out, size| unsafe { basrelief_frame_info(Some(frame), out, size) });
    written(info.vertex_count, info.triangle_count, |buffers| unsafe { basrelief_frame_expand(Some(frame), &buffers) })
}

/// The wall's quad as two triangles.
pub fn shape(material: BasreliefMaterialId) -> BasreliefShape {
    let (quad, indices): (BasreliefPolygon, &'static [u32]) = (quad(), TRIANGLES.as_flattened());
    BasreliefShape {
        vertex_count: 4,
        positions: quad.positions,
        uvs: quad.uvs,
        index_count: 6,
        indices: indices.as_ptr(),
        polygon_count: 2,
        material,
        ..defaults(basrelief_shape_init)
    }
}

/// What a call writes into arrays with room for one more. It must leave that one alone.
#[track_caller]
pub fn written(vertices: usize, triangles: usize, write: impl FnOnce(BasreliefBuffers) -> BasreliefStatus) -> Mesh {
    let mut mesh: Mesh = Mesh::new();
    (mesh.positions, mesh.normals) = (vec![[7.0; 3]; vertices + 1], vec![[7.0; 3]; vertices + 1]);
    (mesh.uvs, mesh.tangents) = (vec![[7.0; 2]; vertices + 1], vec![[7.0; 4]; vertices + 1]);
    mesh.triangles = vec![[7; 3]; triangles + 1];
    ok(write(BasreliefBuffers {
        vertex_capacity: vertices + 1,
        triangle_capacity: triangles + 1,
        positions: mesh.positions.as_mut_ptr().cast(),
        indices: mesh.triangles.as_mut_ptr().cast(),
        normals: mesh.normals.as_mut_ptr().cast(),
        uvs: mesh.uvs.as_mut_ptr().cast(),
        tangents: mesh.tangents.as_mut_ptr().cast(),
        ..defaults(basrelief_buffers_init)
    }));
    assert_eq!((mesh.positions.pop(), mesh.normals.pop()), (Some([7.0; 3]), Some([7.0; 3])));
    assert_eq!(
        (mesh.uvs.pop(), mesh.tangents.pop(), mesh.triangles.pop()),
        (Some([7.0; 2]), Some([7.0; 4]), Some([7; 3]))
    );
    mesh
}

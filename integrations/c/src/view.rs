//! The C declarations of a view.

use crate::ids::BasreliefPolygonId;
use crate::sized::{self, Growing, Input};
use crate::status::BasreliefStatus;

/// The clip space of a projection matrix: a `BASRELIEF_CLIP_` constant. Reversed and infinite depth use the same
/// bounds.
pub type BasreliefClipSpace = u32;
/// `0 <= z <= w`, as in Direct3D, Metal and WebGPU, and in Vulkan with a viewport of negative height.
pub const BASRELIEF_CLIP_ZERO_TO_ONE: BasreliefClipSpace = 0;
/// `-w <= z <= w`, as in OpenGL and WebGL.
pub const BASRELIEF_CLIP_MINUS_ONE_TO_ONE: BasreliefClipSpace = 1;
/// `0 <= z <= w`, with y going down the picture, as in Vulkan.
pub const BASRELIEF_CLIP_ZERO_TO_ONE_Y_DOWN: BasreliefClipSpace = 2;

/// The frame holds the plain polygons.
pub const BASRELIEF_VIEW_NO_DETAIL: u64 = 1;
/// The frame keeps every polygon and patch, at the level it would have had.
pub const BASRELIEF_VIEW_NO_CULLING: u64 = 2;
/// Geometry that polygons and hills hide is culled. The picture is unchanged, provided that glass has
/// `BASRELIEF_MATERIAL_SEE_THROUGH`.
pub const BASRELIEF_VIEW_OCCLUSION: u64 = 4;
/// The error is measured against the relief filtered to a pixel.
pub const BASRELIEF_VIEW_PREFILTER: u64 = 8;
/// Back faces cast shadows too, so occlusion can cull more of a sun's shadow casters.
pub const BASRELIEF_VIEW_TWO_SIDED_SHADOWS: u64 = 16;
/// The frame covers every orientation of this perspective camera, so its pieces do not change as the camera turns. The
/// far plane becomes a radius. Back faces and occluded geometry are kept.
pub const BASRELIEF_VIEW_ALL_AROUND: u64 = 32;

/// A convex volume. It never grows, so it has no init function.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefVolume {
    /// 4 numbers a plane, with `a*x + b*y + c*z + d >= 0` inside.
    pub planes: *const f64,
    /// Planes in `planes`.
    pub plane_count: usize,
}

/// The volume of a light's shadow casters. It never grows, so it has no init function.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefShadowView {
    /// The light's volume: 4 numbers a plane, with `a*x + b*y + c*z + d >= 0` inside.
    pub planes: *const f64,
    /// With 0, the light is a sun, and the volume covers everything that can cast a shadow into the camera's view.
    pub plane_count: usize,
    /// The direction towards a sun.
    pub towards_sun: [f64; 3],
}

/// A camera, and the quality wanted from it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefView {
    /// Set by `basrelief_view_init`.
    pub struct_size: usize,
    /// The default is the origin.
    pub eye: [f64; 3],
    /// The direction of sight, of any length. The default is -z.
    pub forward: [f64; 3],
    /// The default is +y.
    pub up: [f64; 3],
    /// The picture's width in pixels. It must be set.
    pub width: u32,
    /// The picture's height in pixels. It must be set.
    pub height: u32,
    /// The vertical field of view. The default is 60.
    pub fov_degrees: f64,
    /// If not 0, the default, the projection is orthographic and shows this many world units from bottom to top.
    pub orthographic_height: f64,
    /// The default is 0.001.
    pub near_distance: f64,
    /// The default is infinity.
    pub far_distance: f64,
    /// The tolerance: how many pixels a height sample may lie from the mesh. The default is 1.
    pub pixel_error: f64,
    /// The tolerance is raised until the frame has at most this many triangles. 0, the default, sets no cap.
    pub max_triangles: usize,
    /// 4 numbers a plane, with `a*x + b*y + c*z + d >= 0` kept. Pieces that straddle one are not cut.
    pub clip_planes: *const f64,
    /// Planes in `clip_planes`.
    pub clip_plane_count: usize,
    /// NULL, or a plane of 4 numbers. The camera is then reflected in the plane, which also acts as a clip plane.
    pub mirror: *const f64,
    /// The frame also includes the geometry in these volumes, and the tolerance also bounds how far its shadows move.
    pub shadow_views: *const BasreliefShadowView,
    /// Elements in `shadow_views`.
    pub shadow_view_count: u32,
    /// Distinguishes cameras that share a tessellator. Deltas and streaming are tracked per channel.
    pub channel: u32,
    /// Any `BASRELIEF_VIEW_` flags.
    pub flags: u64,
    /// A streamed view's patches are spread over frames, so that at most about this many triangles appear in one frame.
    /// 0, the default, sets no cap.
    pub max_new_triangles: usize,
    /// The view depth up to which shadows are drawn. Shadows beyond it add no geometry. The default is infinity.
    pub shadow_distance: f64,
    /// NULL, or a column-major matrix of 16 numbers from world space to view space. The two matrices then replace
    /// `eye`, `forward`, `up`, `fov_degrees` and `orthographic_height`. They also give the near and far planes, unless
    /// `far_distance` is finite.
    pub view_matrix: *const f64,
    /// A column-major matrix of 16 numbers from view space to `clip_space`. It may be orthographic, off-centre,
    /// jittered, oblique, and reversed or infinite in depth.
    pub projection_matrix: *const f64,
    /// The default is `BASRELIEF_CLIP_ZERO_TO_ONE`.
    pub clip_space: BasreliefClipSpace,
    /// 1 if view space looks along +z, which cannot be deduced from an orthographic matrix. The default is 0.
    pub left_handed: u32,
    /// If not NULL, the frame includes everything that either eye sees, within the tolerance for both. Only the camera,
    /// the picture's size and the occluder depths are read from the other view.
    pub stereo: *const BasreliefView,
    /// NULL, or a depth grid that covers the picture, top row first. Geometry behind it is culled. Each value is the
    /// greatest depth in its cell, in world units along the view direction, and is infinite for sky.
    pub occluder_depths: *const f32,
    /// That grid's columns and rows. More than 128 columns gain nothing.
    pub occluder_size: [u32; 2],
    /// If not NULL, the camera sees nothing outside these volumes, such as its room and its portals' frustums.
    pub visible_volumes: *const BasreliefVolume,
    /// Elements in `visible_volumes`.
    pub visible_volume_count: usize,
    /// Polygons that are hidden from the camera but still cast shadows. Ids of removed polygons are ignored.
    pub hidden_polygons: *const BasreliefPolygonId,
    /// Elements in `hidden_polygons`.
    pub hidden_polygon_count: usize,
}

// SAFETY: it holds only numbers and raw pointers.
unsafe impl Growing for BasreliefView {
    const NAME: &'static str = "view";
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, max_new_triangles);
}

// SAFETY: its first field is `struct_size`.
unsafe impl Input for BasreliefView {
    const DEFAULT: Self = Self {
        struct_size: 0,
        eye: [0.0; 3],
        forward: [0.0, 0.0, -1.0],
        up: [0.0, 1.0, 0.0],
        width: 0,
        height: 0,
        fov_degrees: 60.0,
        orthographic_height: 0.0,
        near_distance: 1e-3,
        far_distance: f64::INFINITY,
        pixel_error: 1.0,
        max_triangles: 0,
        clip_planes: std::ptr::null(),
        clip_plane_count: 0,
        mirror: std::ptr::null(),
        shadow_views: std::ptr::null(),
        shadow_view_count: 0,
        channel: 0,
        flags: 0,
        max_new_triangles: 0,
        shadow_distance: f64::INFINITY,
        view_matrix: std::ptr::null(),
        projection_matrix: std::ptr::null(),
        clip_space: BASRELIEF_CLIP_ZERO_TO_ONE,
        left_handed: 0,
        stereo: std::ptr::null(),
        occluder_depths: std::ptr::null(),
        occluder_size: [0; 2],
        visible_volumes: std::ptr::null(),
        visible_volume_count: 0,
        hidden_polygons: std::ptr::null(),
        hidden_polygon_count: 0,
    };
}

/// Fills a view with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_view_init(view: *mut BasreliefView, size: usize) -> BasreliefStatus {
    // SAFETY: by the contract.
    unsafe { sized::init(view, size) }
}

//! Views.

use basrelief::View;
use basrelief::geometry::{ConvexVolume, Plane};
use basrelief::glam::DVec3;
use basrelief::limits::{CLIP_PLANES, SHADOW_VIEWS};

use crate::pointers::{optional_slice, slice};
use crate::sized::{self, Growing, Input};
use crate::status::{BasreliefStatus, Result, flags};

/// The frame holds the plain polygons.
pub const BASRELIEF_VIEW_NO_DETAIL: u64 = 1;
/// The frame keeps every polygon and patch, at the level it would have had.
pub const BASRELIEF_VIEW_NO_CULLING: u64 = 2;
/// What polygons and hills hide is left out. The picture stays the same, if glass is `BASRELIEF_MATERIAL_SEE_THROUGH`.
pub const BASRELIEF_VIEW_OCCLUSION: u64 = 4;
/// The error is measured against the relief filtered to a pixel.
pub const BASRELIEF_VIEW_PREFILTER: u64 = 8;
/// Back faces cast shadows too, so occlusion can leave out more of a sun's casters.
pub const BASRELIEF_VIEW_TWO_SIDED_SHADOWS: u64 = 16;

/// What a light needs beside the camera's pieces. It never grows, so it has no init function.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BasreliefShadowView {
    /// The light's volume: 4 numbers a plane, with `a*x + b*y + c*z + d >= 0` inside.
    pub planes: *const f64,
    /// With 0, the light is a sun, and the volume is everything that can shade what the camera sees.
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
    /// Unless it is 0, the default, the lens is orthographic and shows this many world units from bottom to top.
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
    /// Unless it is NULL, the view is the camera's image in this plane of 4 numbers, which counts as a clip plane too.
    pub mirror: *const f64,
    /// The frame also holds what is in these, and the tolerance also bounds how far their shadows move.
    pub shadow_views: *const BasreliefShadowView,
    /// Elements in `shadow_views`.
    pub shadow_view_count: u32,
    /// Tells apart cameras that share a tessellator. Deltas and streaming follow each channel from frame to frame.
    pub channel: u32,
    /// Any `BASRELIEF_VIEW_` flags.
    pub flags: u64,
    /// A streamed view's patches are spread over frames, so that at most about this many triangles appear in one. 0, the
    /// default, sets no cap.
    pub max_new_triangles: usize,
    /// The depth up to which shadows are drawn. Nothing is spent on those beyond it. The default is infinity.
    pub shadow_distance: f64,
}

// SAFETY: it holds only numbers and raw pointers.
unsafe impl Growing for BasreliefView {
    const NAME: &'static str = "view";
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, max_new_triangles);
}

// SAFETY: it starts with its size.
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
    };
}

/// Fills a view with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_view_init(view: *mut BasreliefView, size: usize) -> BasreliefStatus {
    // SAFETY: by the contract.
    unsafe { sized::init(view, size) }
}

fn planes(given: &[[f64; 4]]) -> Result<Vec<Plane>> {
    given.iter().map(|&[a, b, c, d]| Ok(Plane::new([a, b, c], d)?)).collect()
}

pub(crate) unsafe fn read_view(given: *const BasreliefView) -> Result<View> {
    // SAFETY: by the contract.
    let given: BasreliefView = unsafe { sized::read(given)? };
    let known: u64 = BASRELIEF_VIEW_NO_DETAIL
        | BASRELIEF_VIEW_NO_CULLING
        | BASRELIEF_VIEW_OCCLUSION
        | BASRELIEF_VIEW_PREFILTER
        | BASRELIEF_VIEW_TWO_SIDED_SHADOWS;
    let has = flags("view flags", given.flags, known)?;
    // With no right axis the camera is not mirrored, and unlike a target, a direction loses nothing far from the origin.
    let axes: [[f64; 3]; 4] = [[0.0; 3], given.up, (-DVec3::from(given.forward)).to_array(), given.eye];
    let mut view: View = View::from_transform(axes, [given.width, given.height])
        .fov_degrees(given.fov_degrees)
        .depth_range(given.near_distance, given.far_distance)
        .pixel_error(given.pixel_error)
        .detail(!has(BASRELIEF_VIEW_NO_DETAIL))
        .culling(!has(BASRELIEF_VIEW_NO_CULLING))
        .occlusion(has(BASRELIEF_VIEW_OCCLUSION))
        .prefilter(has(BASRELIEF_VIEW_PREFILTER))
        .two_sided_shadows(has(BASRELIEF_VIEW_TWO_SIDED_SHADOWS))
        .shadow_distance(given.shadow_distance)
        .channel(given.channel);
    if given.orthographic_height != 0.0 {
        view = view.orthographic(given.orthographic_height);
    }
    if given.max_triangles != 0 {
        view = view.max_triangles(given.max_triangles);
    }
    if given.max_new_triangles != 0 {
        view = view.max_new_triangles(given.max_new_triangles);
    }
    // SAFETY: by the contract, each array has the length given with it. One more than a limit is enough to be refused.
    unsafe {
        let clips: &[[f64; 4]] =
            slice("clip_planes", given.clip_planes.cast(), given.clip_plane_count.min(CLIP_PLANES + 1))?;
        view = planes(clips)?.into_iter().fold(view, View::clip_plane);
        view = planes(optional_slice("mirror", given.mirror.cast(), 1)?)?.into_iter().fold(view, View::reflected);
        for shadow in
            slice("shadow_views", given.shadow_views, (given.shadow_view_count as usize).min(SHADOW_VIEWS + 1))?
        {
            view = match slice("planes", shadow.planes.cast(), shadow.plane_count)? {
                [] => view.sun_shadow_view(shadow.towards_sun),
                volume => view.shadow_view(ConvexVolume::new(planes(volume)?)),
            };
        }
    }
    Ok(view)
}

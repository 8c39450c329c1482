//! A camera and the quality wanted from it.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use smallvec::{SmallVec, smallvec};

use super::shadow::{Light, Shadow};
use super::viewpoint::{DepthGrid, Projection, Viewpoint};
use crate::geometry::{Aabb, ConvexVolume, Plane};
use crate::scene::PolygonId;

/// The input of a frame: a camera, a picture size and a tolerance in pixels.
///
/// Settings are validated only when a frame is requested.
///
/// ```
/// let view = basrelief::View::look_at([0.0, 1.7, 5.0], [0.0, 1.0, 0.0], [1920, 1080])
///     .fov_degrees(70.0)
///     .pixel_error(0.5);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// One, or two for stereo.
    pub(crate) viewpoints: SmallVec<[Viewpoint; 2]>,
    pub(crate) all_around: bool,
    pub(crate) pixel_error: f64,
    pub(crate) detail: bool,
    pub(crate) culling: bool,
    /// The factor on the tolerance outside the view.
    pub(crate) unseen_coarseness: f64,
    pub(crate) prefilter: bool,
    pub(crate) max_triangles: Option<usize>,
    pub(crate) max_new_triangles: Option<usize>,
    pub(crate) clip_planes: Vec<Plane>,
    pub(crate) shadows: Vec<Shadow>,
    pub(crate) shadow_distance: f64,
    pub(crate) shadow_receivers: Aabb,
    pub(crate) two_sided_shadows: bool,
    pub(crate) occlusion: bool,
    pub(crate) openings: Option<Arc<[ConvexVolume]>>,
    pub(crate) concealed: Arc<[PolygonId]>,
    pub(crate) channel: u32,
}

impl View {
    /// A perspective camera with +Y up, a 60° field of view and a tolerance of one pixel.
    /// It sees from 0.001 units to infinity. `size` is the picture's width and height in pixels.
    pub fn look_at(eye: impl Into<DVec3>, target: impl Into<DVec3>, size: [u32; 2]) -> Self {
        let eye: DVec3 = eye.into();
        Self::new(Viewpoint::new(eye, target.into() - eye, size))
    }

    pub(super) fn new(viewpoint: Viewpoint) -> Self {
        Self {
            viewpoints: smallvec![viewpoint],
            all_around: false,
            pixel_error: 1.0,
            detail: true,
            culling: true,
            unseen_coarseness: 1.0,
            prefilter: false,
            max_triangles: None,
            max_new_triangles: None,
            clip_planes: Vec::new(),
            shadows: Vec::new(),
            shadow_distance: f64::INFINITY,
            shadow_receivers: Aabb::EMPTY,
            two_sided_shadows: false,
            occlusion: false,
            openings: None,
            concealed: Arc::default(),
            channel: 0,
        }
    }

    /// As [`look_at`](Self::look_at), from a camera's transform to world space: its right, up and back axes and
    /// its position.
    pub fn from_transform(columns: [[f64; 3]; 4], size: [u32; 2]) -> Self {
        let DAffine3 { matrix3: axes, translation: eye } = DAffine3::from_cols_array_2d(&columns);
        Self::new(Viewpoint::along(eye, axes, size))
    }

    fn for_each_eye(mut self, change: impl FnMut(&mut Viewpoint)) -> Self {
        self.viewpoints.iter_mut().for_each(change);
        self
    }

    /// The direction that is up in the picture. A camera that looks along it has −Z up instead.
    #[must_use]
    pub fn up(self, up: impl Into<DVec3>) -> Self {
        let up: DVec3 = up.into();
        self.for_each_eye(|viewpoint| viewpoint.up = up)
    }

    /// A perspective lens with this vertical field of view.
    #[must_use]
    pub fn fov_degrees(self, fov_degrees: f64) -> Self {
        self.with_projection(Projection::Perspective { fov_degrees })
    }

    /// An orthographic lens that shows `height` world units from bottom to top.
    #[must_use]
    pub fn orthographic(self, height: f64) -> Self {
        self.with_projection(Projection::Orthographic { height })
    }

    /// Invalid matrices remain an error, since they gave no camera pose to use the new projection with.
    fn with_projection(self, projection: Projection) -> Self {
        self.for_each_eye(|viewpoint| {
            if !matches!(viewpoint.projection, Projection::Unusable(_)) {
                viewpoint.projection = projection;
            }
        })
    }

    /// The distances to the near and far planes. `far` may be infinite. They replace those of a projection matrix.
    #[must_use]
    pub fn depth_range(self, near: f64, far: f64) -> Self {
        self.for_each_eye(|viewpoint| (viewpoint.depth, viewpoint.oblique) = ([near, far], [None; 2]))
    }

    /// Adds a second eye. The frame then contains everything that either eye sees, within the tolerance for both.
    ///
    /// Only the camera, the picture size and the [`occluder_depths`](Self::occluder_depths) of `other` are used. Every
    /// other setting comes from this view, and applies to both eyes. The renderers draw this view's eye; draw the other
    /// with [`Frame::seen_from`](crate::Frame::seen_from).
    #[must_use]
    pub fn stereo(mut self, other: &Self) -> Self {
        self.viewpoints.truncate(1);
        self.viewpoints.push(other.viewpoints[0].clone());
        self
    }

    /// Makes the frame valid for this perspective camera turned in any direction: for ray tracing, reflections and
    /// cached shadow maps. Its pieces do not change as the camera turns.
    ///
    /// The far plane becomes a radius. Back faces are kept, and so is what [`occlusion`](Self::occlusion) or
    /// [`occluder_depths`](Self::occluder_depths) would leave out.
    #[must_use]
    pub fn all_around(mut self, on: bool) -> Self {
        self.all_around = on;
        self
    }

    /// The tolerance: how many pixels a height sample may lie from the mesh, on screen.
    #[must_use]
    pub fn pixel_error(mut self, pixels: f64) -> Self {
        self.pixel_error = pixels;
        self
    }

    /// With detail off, a frame holds the plain polygons.
    #[must_use]
    pub fn detail(mut self, on: bool) -> Self {
        self.detail = on;
        self
    }

    /// With culling off, a frame keeps every polygon and patch. Levels are the same as with culling on.
    #[must_use]
    pub fn culling(mut self, on: bool) -> Self {
        (self.culling, self.unseen_coarseness) = (on, 1.0);
        self
    }

    /// As [`culling(false)`](Self::culling), but geometry out of view gets `coarseness` times the tolerance.
    ///
    /// Use it for frames that are drawn later than they are made, or from other positions too. A camera that has turned
    /// in the meantime then sees coarser relief instead of a gap.
    #[must_use]
    pub fn surroundings(mut self, coarseness: f64) -> Self {
        (self.culling, self.unseen_coarseness) = (false, coarseness);
        self
    }

    /// Culls geometry that polygons or a terrain's hills hide from the camera. The picture stays the same, and hidden
    /// geometry still casts shadows.
    ///
    /// It is off by default, since glass must first be marked as [see-through](crate::Material::see_through).
    #[must_use]
    pub fn occlusion(mut self, on: bool) -> Self {
        self.occlusion = on;
        self
    }

    /// Culls geometry behind a grid of depths, such as a level of your own depth pyramid. It works with or without
    /// [`occlusion`](Self::occlusion).
    ///
    /// The grid spans the picture, top row first, with `size` columns and rows. Each value is the greatest depth seen
    /// in its cell, in world units along the view direction, or infinity for sky. More than 128 columns gain nothing.
    /// Each eye of a [stereo](Self::stereo) view has its own grid; this sets the first eye's.
    #[must_use]
    pub fn occluder_depths(mut self, size: [u32; 2], depths: impl Into<Arc<[f32]>>) -> Self {
        self.viewpoints[0].depth_grid = Some(DepthGrid { size, depths: depths.into() });
        self
    }

    /// Declares that the camera sees nothing outside these volumes, such as its room and the frustums through its
    /// portals. Everything outside them counts as [occluded](Self::occlusion). The limit is
    /// [`VISIBLE_VOLUMES`](crate::limits::VISIBLE_VOLUMES).
    #[must_use]
    pub fn visible_volumes(mut self, volumes: impl IntoIterator<Item = impl Into<ConvexVolume>>) -> Self {
        self.openings = Some(volumes.into_iter().map(Into::into).collect());
        self
    }

    /// Hides these polygons from the camera, without editing the scene. They no longer occlude, but still cast shadows.
    /// Handles of removed polygons and of instances' polygons are ignored.
    ///
    /// Polygons that a [model](crate::Model) merges into one surface are hidden only if all of them are listed.
    #[must_use]
    pub fn hidden_polygons(mut self, polygons: impl IntoIterator<Item = PolygonId>) -> Self {
        self.concealed = polygons.into_iter().collect();
        self
    }

    /// Measures the error against the relief filtered to a pixel, so that narrower detail costs no triangles. It is off
    /// by default, since the bound then holds for averages and not for each sample.
    ///
    /// A patch is within the tolerance of one mip level, whose texel is no wider than the picture's centre pixel at the
    /// patch's distance. Seams stay closed, and nothing is filtered near a hole.
    #[must_use]
    pub fn prefilter(mut self, on: bool) -> Self {
        self.prefilter = on;
        self
    }

    /// Raises the tolerance evenly until the frame has at most this many triangles, or only plain polygons. Shadow
    /// casters count.
    #[must_use]
    pub fn max_triangles(mut self, count: usize) -> Self {
        self.max_triangles = Some(count);
        self
    }

    /// Spreads the patches of a streamed view over frames, nearest first, so that at most about this many triangles
    /// [appear](crate::Frame::appeared) in one frame. Delayed patches count as
    /// [pending](crate::Frame::pending_patches).
    ///
    /// Seam triangles are estimated. The limit never leaves a gap, so plain polygons and flat stand-ins can exceed it.
    /// A patch that is larger than the limit gets a frame to itself. A waiting frame ignores this setting.
    #[must_use]
    pub fn max_new_triangles(mut self, count: usize) -> Self {
        self.max_new_triangles = Some(count);
        self
    }

    /// Adds a clip plane in world space; geometry behind it is not drawn. The limit is
    /// [`CLIP_PLANES`](crate::limits::CLIP_PLANES).
    #[must_use]
    pub fn clip_plane(mut self, plane: Plane) -> Self {
        self.clip_planes.push(plane);
        self
    }

    /// The camera's mirror image, clipped to the front of `mirror`. Each pixel shows what the mirror reflects there.
    #[must_use]
    pub fn reflected(self, mirror: Plane) -> Self {
        self.for_each_eye(|viewpoint| viewpoint.reflect(mirror)).clip_plane(mirror)
    }

    /// Adds a shadow view. The frame then also contains the geometry in that volume, so shadows and surfaces use the
    /// same vertices. See [`Piece::is_in_shadow_view`](crate::Piece::is_in_shadow_view).
    ///
    /// The tolerance then also bounds how far a shadow moves, within the limits in `docs/visibility.md`. Casters that
    /// the camera cannot see get only the detail that their shadows need. A [`Frustum`](crate::geometry::Frustum)
    /// implies where its light is. Any other volume does not, so all its contents get the camera's levels, refined for
    /// light from any direction.
    #[must_use]
    pub fn shadow_view(mut self, volume: impl Into<ConvexVolume>) -> Self {
        self.shadows.push(Shadow::within(volume.into()));
        self
    }

    /// Adds the [shadow view](Self::shadow_view) of everything that can shade what the camera sees.
    #[must_use]
    pub fn sun_shadow_view(mut self, towards_sun: impl Into<DVec3>) -> Self {
        let light: Light = Light::Sun { towards: towards_sun.into(), is_fitted: true };
        self.shadows.push(Shadow { light, volume: None });
        self
    }

    /// Adds the [shadow view](Self::shadow_view) of a point light that reaches as far as `range`.
    #[must_use]
    pub fn lamp_shadow_view(mut self, position: impl Into<DVec3>, range: f64) -> Self {
        self.shadows.push(Shadow { light: Light::Lamp { place: position.into(), range }, volume: None });
        self
    }

    /// Adds a volume that has no light, such as a second camera's. The frame contains everything in it at this camera's
    /// levels, even if occluded or back-facing. It counts as one of the [shadow views](Self::shadow_view).
    #[must_use]
    pub fn extra_view(mut self, volume: impl Into<ConvexVolume>) -> Self {
        self.shadows.push(Shadow { light: Light::None, volume: Some(volume.into()) });
        self
    }

    /// The depth up to which shadows are drawn; unlimited by default. Shadows beyond it add no detail, and a
    /// [sun's view](Self::sun_shadow_view) omits their casters.
    #[must_use]
    pub fn shadow_distance(mut self, distance: f64) -> Self {
        self.shadow_distance = distance;
        self
    }

    /// A box around any other geometry that you draw shadows on. By default shadows count only within the scene's
    /// bounding box: a caster whose shadow falls outside it gets no detail, and [occlusion](Self::occlusion) culls it.
    #[must_use]
    pub fn shadow_receivers(mut self, bounds: Aabb) -> Self {
        self.shadow_receivers = bounds;
        self
    }

    /// Declares that back faces cast shadows too. [Occlusion](Self::occlusion) then culls more of a sun's casters, such
    /// as everything under a one-sided ceiling. It is off by default.
    #[must_use]
    pub fn two_sided_shadows(mut self, on: bool) -> Self {
        self.two_sided_shadows = on;
        self
    }

    /// Distinguishes cameras that share a tessellator. Deltas and streaming state are tracked per channel.
    #[must_use]
    pub fn channel(mut self, channel: u32) -> Self {
        self.channel = channel;
        self
    }

    /// The camera's position: in stereo, the first eye's.
    pub fn eye(&self) -> DVec3 {
        self.viewpoints[0].eye
    }

    /// The picture's width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.viewpoints[0].size
    }

    pub(crate) fn has_depth_grid(&self) -> bool {
        self.viewpoints.iter().any(|viewpoint| viewpoint.depth_grid.is_some())
    }
}

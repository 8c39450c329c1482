//! A camera and the quality wanted from it.

use glam::{DAffine3, DMat3, DVec3};

use crate::geometry::{ConvexVolume, Plane};

/// What a frame is made for: a camera, a picture size and a tolerance in pixels.
///
/// Nothing is checked until a frame is asked for.
///
/// ```
/// let view = basrelief::View::look_at([0.0, 1.7, 5.0], [0.0, 1.0, 0.0], [1920, 1080])
///     .fov_degrees(70.0)
///     .pixel_error(0.5);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub(crate) eye: DVec3,
    pub(crate) forward: DVec3,
    pub(crate) up: DVec3,
    pub(crate) mirrored: bool,
    pub(crate) size: [u32; 2],
    pub(crate) lens: Lens,
    pub(crate) depth: [f64; 2],
    pub(crate) pixel_error: f64,
    pub(crate) detail: bool,
    pub(crate) culling: bool,
    pub(crate) prefilter: bool,
    pub(crate) max_triangles: Option<usize>,
    pub(crate) max_new_triangles: Option<usize>,
    pub(crate) clip_planes: Vec<Plane>,
    pub(crate) shadows: Vec<Shadow>,
    pub(crate) channel: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lens {
    Perspective { fov_degrees: f64 },
    Orthographic { height: f64 },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shadow {
    Volume(ConvexVolume),
    Sun(DVec3),
}

impl View {
    /// A perspective camera with +Y up, a 60° field of view and a tolerance of one pixel.
    /// It sees from 0.001 units to infinity. `size` is the picture's width and height in pixels.
    pub fn look_at(eye: impl Into<DVec3>, target: impl Into<DVec3>, size: [u32; 2]) -> Self {
        let eye: DVec3 = eye.into();
        Self {
            eye,
            forward: target.into() - eye,
            up: DVec3::Y,
            mirrored: false,
            size,
            lens: Lens::Perspective { fov_degrees: 60.0 },
            depth: [1e-3, f64::INFINITY],
            pixel_error: 1.0,
            detail: true,
            culling: true,
            prefilter: false,
            max_triangles: None,
            max_new_triangles: None,
            clip_planes: Vec::new(),
            shadows: Vec::new(),
            channel: 0,
        }
    }

    /// As [`look_at`](Self::look_at), from a camera's transform to world space: its right, up and back axes and
    /// its position.
    pub fn from_transform(columns: [[f64; 3]; 4], size: [u32; 2]) -> Self {
        let DAffine3 { matrix3: axes, translation: eye } = DAffine3::from_cols_array_2d(&columns);
        Self {
            forward: -axes.z_axis,
            up: axes.y_axis,
            mirrored: axes.determinant() < 0.0,
            ..Self::look_at(eye, eye, size)
        }
    }

    /// The direction that is up in the picture. A camera that looks along it has −Z up instead.
    #[must_use]
    pub fn up(mut self, up: impl Into<DVec3>) -> Self {
        self.up = up.into();
        self
    }

    /// A perspective lens with this vertical field of view.
    #[must_use]
    pub fn fov_degrees(mut self, fov_degrees: f64) -> Self {
        self.lens = Lens::Perspective { fov_degrees };
        self
    }

    /// An orthographic lens that shows `height` world units from bottom to top.
    #[must_use]
    pub fn orthographic(mut self, height: f64) -> Self {
        self.lens = Lens::Orthographic { height };
        self
    }

    /// The distances to the near and far planes. `far` may be infinite.
    #[must_use]
    pub fn depth_range(mut self, near: f64, far: f64) -> Self {
        self.depth = [near, far];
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

    /// With culling off, a frame keeps every polygon and patch, at the level it would have had.
    #[must_use]
    pub fn culling(mut self, on: bool) -> Self {
        self.culling = on;
        self
    }

    /// Measures the error against the relief filtered to a pixel, so that narrower detail costs no triangles. It is off
    /// by default, since the bound then holds for averages and not for each sample.
    ///
    /// A patch is within the tolerance of one mip level, whose texel is no wider than the picture's middle pixel would
    /// be at the patch's distance. Seams stay closed, and nothing is filtered near a hole.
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
    /// [appear](crate::Frame::appeared) in one. The rest are [pending](crate::Frame::pending_patches) meanwhile.
    ///
    /// Seams count by an estimate. Nothing is ever left out, so plain polygons and level stand-ins come on top of the
    /// count. A patch that is larger than the count comes in a frame of its own. A waiting frame ignores it.
    #[must_use]
    pub fn max_new_triangles(mut self, count: usize) -> Self {
        self.max_new_triangles = Some(count);
        self
    }

    /// Adds a plane in world space; what is behind it is not drawn. A view takes
    /// [`CLIP_PLANES`](crate::limits::CLIP_PLANES) of them.
    #[must_use]
    pub fn clip_plane(mut self, plane: Plane) -> Self {
        self.clip_planes.push(plane);
        self
    }

    /// The camera's mirror image, clipped to the front of `mirror`. Each pixel shows what the mirror reflects there.
    #[must_use]
    pub fn reflected(mut self, mirror: Plane) -> Self {
        let turn: DMat3 = DMat3::from_mat4(mirror.reflection());
        self.up = turn * self.axes().map_or(self.up, |axes| axes.y_axis);
        self.forward = turn * self.forward;
        self.eye = mirror.reflection().transform_point3(self.eye);
        self.mirrored = !self.mirrored;
        self.clip_plane(mirror)
    }

    /// Adds a shadow view, such as a light's [`Frustum`](crate::geometry::Frustum). The frame then also holds what is
    /// in it, at the camera's levels, so that shadows and surfaces have the same vertices.
    /// See [`Piece::is_in_shadow_view`](crate::Piece::is_in_shadow_view).
    #[must_use]
    pub fn shadow_view(mut self, volume: impl Into<ConvexVolume>) -> Self {
        self.shadows.push(Shadow::Volume(volume.into()));
        self
    }

    /// Adds the [shadow view](Self::shadow_view) of everything that can shade what the camera sees.
    #[must_use]
    pub fn sun_shadow_view(mut self, towards_sun: impl Into<DVec3>) -> Self {
        self.shadows.push(Shadow::Sun(towards_sun.into()));
        self
    }

    /// Tells apart cameras that share a tessellator. Deltas and streaming follow each channel from frame to frame.
    #[must_use]
    pub fn channel(mut self, channel: u32) -> Self {
        self.channel = channel;
        self
    }

    /// The camera's position.
    pub fn eye(&self) -> DVec3 {
        self.eye
    }

    /// The picture's width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Right, up and back, if the camera has a direction.
    pub(crate) fn axes(&self) -> Option<DMat3> {
        let (back, up) = (-self.forward.try_normalize()?, self.up.try_normalize()?);
        let right: DVec3 = [up, DVec3::NEG_Z, DVec3::Y]
            .map(|up| up.cross(back))
            .into_iter()
            .find(|right| right.length() > 1e-9)?
            .normalize();
        Some(DMat3::from_cols(if self.mirrored { -right } else { right }, back.cross(right), back))
    }
}

//! One eye of a view, as it was given.

use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3};

use crate::geometry::Plane;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Viewpoint {
    pub eye: DVec3,
    pub forward: DVec3,
    pub up: DVec3,
    pub mirrored: bool,
    pub size: [u32; 2],
    pub projection: Projection,
    /// The near and the far plane.
    pub depth: [f64; 2],
    /// The near and far planes that are oblique to the view axis, in right, up and back coordinates. They replace the
    /// corresponding `depth`.
    pub oblique: [Option<Plane>; 2],
    pub depth_grid: Option<DepthGrid>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Projection {
    Perspective {
        fov_degrees: f64,
    },
    Orthographic {
        height: f64,
    },
    /// A place (see [`Lens`](super::Lens)) maps to `place × scale + offset`, in a picture that spans −1 to 1.
    Matrix {
        scale: DVec2,
        offset: DVec2,
        perspective: bool,
    },
    Unusable(Fault),
}

/// Why a pair of matrices is invalid. It is reported when a frame is requested.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fault {
    pub cause: &'static str,
    pub remedy: &'static str,
}

/// Depths over the picture, top row first.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DepthGrid {
    pub size: [u32; 2],
    pub depths: Arc<[f32]>,
}

impl Viewpoint {
    /// With the defaults of [`View::look_at`](super::View::look_at).
    pub fn new(eye: DVec3, forward: DVec3, size: [u32; 2]) -> Self {
        Self {
            eye,
            forward,
            up: DVec3::Y,
            mirrored: false,
            size,
            projection: Projection::Perspective { fov_degrees: 60.0 },
            depth: [1e-3, f64::INFINITY],
            oblique: [None; 2],
            depth_grid: None,
        }
    }

    /// From its right, up and back axes.
    pub fn along(eye: DVec3, axes: DMat3, size: [u32; 2]) -> Self {
        Self { up: axes.y_axis, mirrored: axes.determinant() < 0.0, ..Self::new(eye, -axes.z_axis, size) }
    }

    /// The right, up and back axes. `None` if the direction is degenerate.
    pub fn axes(&self) -> Option<DMat3> {
        let (back, up) = (-self.forward.try_normalize()?, self.up.try_normalize()?);
        let right: DVec3 = [up, DVec3::NEG_Z, DVec3::Y]
            .map(|up| up.cross(back))
            .into_iter()
            .find(|right| right.length() > 1e-9)?
            .normalize();
        Some(DMat3::from_cols(if self.mirrored { -right } else { right }, back.cross(right), back))
    }

    pub fn reflect(&mut self, mirror: Plane) {
        let turn: DMat3 = DMat3::from_mat4(mirror.reflection());
        self.up = turn * self.axes().map_or(self.up, |axes| axes.y_axis);
        self.forward = turn * self.forward;
        self.eye = mirror.reflection().transform_point3(self.eye);
        self.mirrored = !self.mirrored;
    }
}

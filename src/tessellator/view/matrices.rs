//! A view from an engine's view and projection matrices.
//!
//! The two are never multiplied. So a jitter in the projection does not affect the eye and its axes, and the rounding
//! of a rotation does not affect the lens.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4};

use super::builder::View;
use super::viewpoint::{Fault, Projection, Viewpoint};
use crate::geometry::{ClipSpace, Frustum, Outlook, Plane};

/// Directions count as perpendicular, or as parallel, within this angle. It allows for rounding in `f32`.
const SQUARE: f64 = 1e-4;
/// A view matrix's scale is rounded to this many binary places, so that it stays the same as the camera turns.
const SCALE_PLACES: u32 = 17;

const NOT_A_PROJECTION: Fault = Fault {
    cause: "its projection matrix is not finite, has no inverse or shows nothing",
    remedy: "give the matrix from view space to clip space, by columns",
};
const SKEWED: Fault = Fault {
    cause: "its projection matrix skews the picture",
    remedy: "give one whose rows and columns of pixels are at right angles",
};
const NOT_AFFINE: Fault = Fault {
    cause: "its view matrix is not finite and affine, or has no inverse",
    remedy: "give the matrix from world space to view space, by columns, with 0, 0, 0, 1 as its last row",
};
const SHEARED: Fault =
    Fault { cause: "its view matrix shears the world", remedy: "give one that only moves, turns, mirrors and scales" };

impl View {
    /// An engine's own camera, with a tolerance of one pixel. `view` takes world space to view space, and `projection`
    /// takes that to `space`. `size` is the picture's width and height in pixels.
    ///
    /// The projection can be perspective or orthographic, off-centre, jittered, reversed or infinite in depth, and can
    /// have an oblique near plane. The view matrix can mirror and scale. See `docs/cameras.md`.
    ///
    /// ```
    /// use basrelief::geometry::ClipSpace;
    /// use basrelief::glam::{DMat4, DVec3, dcamera::rh::proj::directx};
    ///
    /// let world_from_view = DMat4::from_translation(DVec3::new(0.0, 1.7, 5.0));
    /// let projection = directx::perspective_infinite_reverse(1.0, 16.0 / 9.0, 0.1);
    /// let view = basrelief::View::from_matrices(world_from_view.inverse(), projection, ClipSpace::ZeroToOne, [1920, 1080]);
    /// assert_eq!(view.eye(), DVec3::new(0.0, 1.7, 5.0));
    /// ```
    pub fn from_matrices(
        view: impl Into<DMat4>,
        projection: impl Into<DMat4>,
        space: ClipSpace,
        size: [u32; 2],
    ) -> Self {
        Self::through(view.into(), Optics::new(projection.into(), space, DVec3::NEG_Z), size)
    }

    /// As [`from_matrices`](Self::from_matrices), for a view space that looks along +Z. That matters only to an
    /// orthographic matrix, which does not tell which way it looks.
    pub fn from_left_handed_matrices(
        view: impl Into<DMat4>,
        projection: impl Into<DMat4>,
        space: ClipSpace,
        size: [u32; 2],
    ) -> Self {
        Self::through(view.into(), Optics::new(projection.into(), space, DVec3::Z), size)
    }

    fn through(view: DMat4, optics: Result<Optics, Fault>, size: [u32; 2]) -> Self {
        Self::new(optics.and_then(|optics| optics.placed(view, size)).unwrap_or_else(|fault| Viewpoint {
            projection: Projection::Unusable(fault),
            ..Viewpoint::new(DVec3::ZERO, DVec3::NEG_Z, size)
        }))
    }
}

/// A decomposed projection matrix, in view space.
struct Optics {
    eye: DVec3,
    /// Right, up and back.
    axes: DMat3,
    /// As in [`Projection::Matrix`].
    scale: DVec2,
    offset: DVec2,
    perspective: bool,
    frustum: Frustum,
}

impl Optics {
    /// `ahead` resolves which way an orthographic matrix looks.
    fn new(matrix: DMat4, space: ClipSpace, ahead: DVec3) -> Result<Self, Fault> {
        let frustum: Frustum = Frustum::from_matrix(matrix, space).map_err(|_| NOT_A_PROJECTION)?;
        let (rows, weight): ([DVec4; 2], DVec4) = ([matrix.row(0), matrix.row(1) * space.upwards()], matrix.row(3));
        let (eye, forward, offset, unit, perspective) = match frustum.outlook() {
            Some(Outlook::From(eye)) => {
                let forward: DVec3 = weight.truncate().normalize();
                (eye, forward, rows.map(|row| row.truncate().dot(forward)), weight.truncate().length(), true)
            }
            _ => {
                let axis: DVec3 = rows[0].truncate().cross(rows[1].truncate()).normalize();
                (DVec3::ZERO, axis * axis.dot(ahead).signum(), rows.map(|row| row.w), weight.w, false)
            }
        };
        let across: [DVec3; 2] = rows.map(|row| row.truncate().reject_from_normalized(forward));
        let axes: DMat3 = DMat3::from_cols(across[0].normalize(), across[1].normalize(), -forward);
        if !(unit > 0.0 && axes.is_finite()) {
            return Err(NOT_A_PROJECTION);
        }
        let (scale, offset) = (DVec2::from(across.map(DVec3::length)) / unit, DVec2::from(offset) / unit);
        is_square(axes).then_some(Self { eye, axes, scale, offset, perspective, frustum }).ok_or(SKEWED)
    }

    /// Transforms the optics to world space and world units.
    fn placed(&self, view: DMat4, size: [u32; 2]) -> Result<Viewpoint, Fault> {
        let to_world: DMat4 = (view / view.w_axis.w).inverse();
        if !(view.row(3).abs_diff_eq(DVec4::W, SQUARE) && to_world.is_finite()) {
            return Err(NOT_AFFINE);
        }
        let axes: DMat3 = DMat3::from_mat4(to_world) * self.axes;
        if !is_square(axes) {
            return Err(SHEARED);
        }
        let units: DVec3 = [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| rounded(axis.length())).into();
        let scale: DVec2 = self.scale / units.truncate() * if self.perspective { units.z } else { 1.0 };
        let mut viewpoint: Viewpoint = Viewpoint {
            projection: Projection::Matrix { scale, offset: self.offset, perspective: self.perspective },
            depth: [f64::NEG_INFINITY, f64::INFINITY],
            ..Viewpoint::along(to_world.transform_point3(self.eye), axes, size)
        };
        // The planes after the four sides are the near and far planes, in either order.
        for end in self.frustum.planes().iter().skip(4) {
            let end: Plane = Plane::new(self.axes.transpose() * end.normal() / units, end.distance(self.eye))
                .map_err(|_| NOT_A_PROJECTION)?;
            let (normal, [near, far]) = (end.normal(), &mut viewpoint.depth);
            if normal.truncate().length() > SQUARE {
                let is_near: bool = if self.perspective { end.offset() < 0.0 } else { normal.z < 0.0 };
                viewpoint.oblique[usize::from(!is_near)] = Some(end);
            } else if normal.z < 0.0 {
                // Rounding can wrap an infinite far plane round to behind the eye, where it bounds nothing.
                *near = near.max(-end.offset());
            } else {
                *far = far.min(end.offset());
            }
        }
        Ok(viewpoint)
    }
}

fn is_square(axes: DMat3) -> bool {
    let [x, y, z] = [axes.x_axis, axes.y_axis, axes.z_axis].map(DVec3::normalize);
    [x.dot(y), y.dot(z), z.dot(x)].iter().all(|cosine| cosine.abs() <= SQUARE)
}

fn rounded(scale: f64) -> f64 {
    let step: u64 = 1 << (f64::MANTISSA_DIGITS - 1 - SCALE_PLACES);
    f64::from_bits((scale.to_bits() + step / 2) & !(step - 1))
}

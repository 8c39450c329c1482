//! The affine maps from a facet's grid coordinates to everything else.

use std::ops::{Add, Mul, Sub};

use glam::{DAffine3, DMat2, DMat3, DVec2, DVec3};

use crate::field::Ruler;

/// A corner in world space, with all its attributes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    /// Snapped to a [`Weld`](super::Weld).
    pub position: DVec3,
    pub direction: DVec3,
    /// `uv` and `height_uv` are before the material's transforms.
    pub uv: DVec2,
    pub height_uv: DVec2,
    pub lightmap: DVec2,
    /// The share of the relief that the vertex mask leaves. `limit` is the same for the limit on depth.
    pub mask: f64,
    pub limit: f64,
    /// A weighted sum of the polygon's carried attributes. It is not affine across the polygon where those are not.
    pub mark: f64,
}

impl Corner {
    /// How much of the relief is left.
    pub fn share(&self) -> f64 {
        self.mask * self.limit
    }
}

/// A quantity that varies linearly with two coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Linear<T> {
    pub base: T,
    pub du: T,
    pub dv: T,
}

impl<T: Copy> Linear<T> {
    pub fn map<U>(&self, change: impl Fn(T) -> U) -> Linear<U> {
        Linear { base: change(self.base), du: change(self.du), dv: change(self.dv) }
    }
}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>> Linear<T> {
    /// The map that takes `values` at zero and at the two columns of `span`.
    pub fn through(span: DMat2, values: [T; 3]) -> Self {
        let (first, second) = (values[1] - values[0], values[2] - values[0]);
        let (a, b, scale) = (span.x_axis, span.y_axis, span.determinant().recip());
        Self { base: values[0], du: (first * b.y - second * a.y) * scale, dv: (second * a.x - first * b.x) * scale }
    }

    pub fn constant(value: T) -> Self {
        Self { base: value, du: value * 0.0, dv: value * 0.0 }
    }

    #[inline]
    pub fn at(&self, point: DVec2) -> T {
        self.base + self.du * point.x + self.dv * point.y
    }

    /// The change of the value over `step`.
    #[inline]
    pub fn change(&self, step: DVec2) -> T {
        self.du * step.x + self.dv * step.y
    }

    pub fn scaled(&self, factor: f64) -> Self {
        Self { base: self.base * factor, du: self.du * factor, dv: self.dv * factor }
    }

    /// The same map, with its origin moved to `point`.
    pub fn rebased(&self, point: DVec2) -> Self {
        Self { base: self.at(point), ..*self }
    }

    /// The composition that applies the ruler first, and then this map.
    pub fn after(&self, Ruler { step, offset }: Ruler) -> Self {
        Self { base: self.at(offset), du: self.du * step.x, dv: self.dv * step.y }
    }
}

impl From<Ruler> for Linear<DVec2> {
    fn from(Ruler { step, offset }: Ruler) -> Self {
        Self { base: offset, du: DVec2::X * step, dv: DVec2::Y * step }
    }
}

/// The affine maps from a facet's grid coordinates to its position and attributes. All take coordinates relative to
/// `origin`.
///
/// On a facet with relief they count the height map's samples. On a plain one they only parametrise the plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Chart {
    pub origin: DVec2,
    /// The undisplaced surface, in world space.
    pub position: Linear<DVec3>,
    /// The displacement per unit of offset. It has unit length at the corners and is never renormalised.
    pub direction: Linear<DVec3>,
    /// Texture coordinates, after the material's transform.
    pub uv: Linear<DVec2>,
    pub height_uv: Linear<DVec2>,
    pub lightmap: Linear<DVec2>,
}

impl Chart {
    /// The chart that has three corners at these grid coordinates. Its origin is the first.
    pub(super) fn through(grid: [DVec2; 3], corners: [&Corner; 3]) -> Self {
        let span: DMat2 = DMat2::from_cols(grid[1] - grid[0], grid[2] - grid[0]);
        Self {
            origin: grid[0],
            position: Linear::through(span, corners.map(|corner| corner.position)),
            direction: Linear::through(span, corners.map(|corner| corner.direction)),
            uv: Linear::through(span, corners.map(|corner| corner.uv)),
            height_uv: Linear::through(span, corners.map(|corner| corner.height_uv)),
            lightmap: Linear::through(span, corners.map(|corner| corner.lightmap)),
        }
    }

    /// The same chart, taking coordinates relative to `origin`.
    pub fn rebased(&self, origin: DVec2) -> Self {
        let shift: DVec2 = origin - self.origin;
        Self {
            origin,
            position: self.position.rebased(shift),
            direction: self.direction.rebased(shift),
            uv: self.uv.rebased(shift),
            height_uv: self.height_uv.rebased(shift),
            lightmap: self.lightmap.rebased(shift),
        }
    }

    /// The chart after a transform. Unless the transform is rigid, the directions have only approximately unit length.
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        let mut position: Linear<DVec3> = self.position.map(|it| transform.matrix3 * it);
        position.base += transform.translation;
        let turn: DMat3 = for_normals(transform.matrix3);
        let scale: f64 = self.direction.base.length() / (turn * self.direction.base).length();
        let direction: Linear<DVec3> = self.direction.map(|it| turn * it * scale);
        Self { position, direction: if scale.is_finite() { direction } else { self.direction }, ..*self }
    }

    pub fn is_curved(&self) -> bool {
        self.direction.du != DVec3::ZERO || self.direction.dv != DVec3::ZERO
    }

    #[inline]
    pub fn displaced(&self, point: DVec2, offset: f64) -> DVec3 {
        self.position.at(point) + self.direction.at(point) * offset
    }

    /// The world-space gradient of an offset that changes by `change` per cell. `up` is the plain surface's unit
    /// normal.
    #[inline]
    pub fn uphill(&self, up: DVec3, change: DVec2) -> DVec3 {
        let (across, along) = (self.position.dv.cross(up), up.cross(self.position.du));
        (across * change.x + along * change.y) / self.position.du.dot(across)
    }

    /// See [`GridSteps`].
    pub fn grid_step(&self, step: DVec3) -> DVec2 {
        GridSteps::new(self).of(step)
    }

    /// The unit tangent along the height map's +u, perpendicular to `normal`, and the bitangent's sign as glTF defines
    /// it.
    pub fn tangent(&self, normal: DVec3) -> [f32; 4] {
        let (du, dv) = (self.height_uv.du, self.height_uv.dv);
        let sign: f64 = du.perp_dot(dv).signum();
        let along_u: DVec3 = (self.position.du * dv.y - self.position.dv * du.y) * sign;
        let along_v: DVec3 = (self.position.dv * du.x - self.position.du * dv.x) * sign;
        let tangent: DVec3 =
            along_u.reject_from_normalized(normal).try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
        // glTF's bitangent points up the texture, against v.
        tangent.as_vec3().extend(if normal.cross(tangent).dot(along_v) > 0.0 { -1.0 } else { 1.0 }).to_array()
    }
}

/// The matrix that transforms normals, up to their length. Unlike the inverse transpose, it exists for a singular
/// transform too.
pub(crate) fn for_normals(DMat3 { x_axis: x, y_axis: y, z_axis: z }: DMat3) -> DMat3 {
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if x.cross(y).dot(z) < 0.0 { -1.0 } else { 1.0 }
}

/// Converts a world-space step in a facet's plane to grid coordinates. A step along the normal gives zero.
pub(crate) struct GridSteps([DVec3; 2]);

impl GridSteps {
    #[inline]
    pub fn new(chart: &Chart) -> Self {
        let (du, dv) = (chart.position.du, chart.position.dv);
        let normal: DVec3 = du.cross(dv) / du.cross(dv).length_squared();
        Self(if normal.is_finite() { [dv.cross(normal), normal.cross(du)] } else { [DVec3::ZERO; 2] })
    }

    /// Maps every step to zero.
    pub const NONE: Self = Self([DVec3::ZERO; 2]);

    #[inline]
    pub fn of(&self, step: DVec3) -> DVec2 {
        self.0.map(|row| row.dot(step)).into()
    }
}

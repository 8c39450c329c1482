//! Planes, and the half-spaces in front of them.

use glam::{DMat3, DMat4, DVec3, DVec4};

use super::Aabb;
use crate::{Error, ErrorKind, Result};

/// The position of a point, polygon or box relative to a plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Partly or wholly on the side that the normal points to, with no part behind.
    Front,
    /// Partly or wholly behind, with no part in front.
    Back,
    /// Wholly within epsilon of the plane.
    On,
    /// Partly in front and partly behind. Never returned for a point.
    Spanning,
}

impl Side {
    /// The side of two shapes taken together.
    #[inline]
    pub(super) fn union(self, other: Self) -> Self {
        match (self, other) {
            (Self::On, side) | (side, Self::On) => side,
            _ if self == other => self,
            _ => Self::Spanning,
        }
    }
}

/// A point's signed distance from a plane, and the side that this puts it on.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub distance: f64,
    pub side: Side,
}

impl Placement {
    /// A distance that is not finite counts as behind, so that clipping discards it.
    #[inline]
    pub fn new(distance: f64, epsilon: f64) -> Self {
        let side: Side = if !distance.is_finite() {
            Side::Back
        } else if distance.abs() <= epsilon.max(0.0) {
            Side::On
        } else if distance > 0.0 {
            Side::Front
        } else {
            Side::Back
        };
        Self { distance, side }
    }
}

/// A bound on the computed distance from a plane of a point that was cut onto it, if no term exceeds `magnitude`.
///
/// Three distances (both ends and the cut) round four times each, the fraction twice and the interpolation three
/// times, by half an `EPSILON` at most. A unit normal's components add up to √3: 13 × √3 / 2 is under 16.
#[inline]
pub(super) fn rounding(magnitude: f64) -> f64 {
    16.0 * f64::EPSILON * magnitude + f64::MIN_POSITIVE
}

/// The cross product by Kahan's method. The plain formula suffers cancellation for a sliver, whose plane would then
/// miss its corners.
fn precise_cross(a: DVec3, b: DVec3) -> DVec3 {
    DVec3::from([(1, 2), (2, 0), (0, 1)].map(|(i, j)| {
        let product: f64 = a[j] * b[i];
        a[i].mul_add(b[j], -product) - a[j].mul_add(b[i], -product)
    }))
}

/// The plane `normal · p + offset = 0`, with a unit normal. As a half-space it keeps `normal · p + offset >= 0`.
///
/// ```
/// use basrelief::geometry::{Plane, Side};
/// use basrelief::glam::DVec3;
///
/// let water = Plane::new([0.0, 1.0, 0.0], -2.0)?; // keeps y >= 2
/// assert_eq!(water.distance([7.0, 5.0, 7.0]), 3.0);
/// assert_eq!(water.side([0.0, 2.0001, 0.0], 1e-3), Side::On);
///
/// // A mirror turns every triangle over, which shows in its determinant.
/// let mirror = water.reflection();
/// assert_eq!(mirror.transform_point3(DVec3::new(1.0, 5.0, 0.0)), DVec3::new(1.0, -1.0, 0.0));
/// assert_eq!(mirror.determinant(), -1.0);
/// assert_eq!(water.transformed(mirror)?, water.flipped());
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    normal: DVec3,
    offset: f64,
}

impl Plane {
    /// The plane `normal · p + offset = 0`. Both are divided by the normal's length.
    ///
    /// # Errors
    /// The normal is zero, or a number is not finite.
    pub fn new(normal: impl Into<DVec3>, offset: f64) -> Result<Self> {
        let coefficients: DVec4 = normal.into().extend(offset);
        Self::normalized(coefficients)
            .ok_or_else(|| Error::setting("plane", coefficients, "finite numbers, and a normal that is not zero"))
    }

    /// The plane through `point` that faces along `normal`.
    ///
    /// # Errors
    /// The normal is zero, or a number is not finite.
    pub fn through(point: impl Into<DVec3>, normal: impl Into<DVec3>) -> Result<Self> {
        let normal: DVec3 = Self::new(normal, 0.0)?.normal;
        let point: DVec3 = point.into();
        let plane: Self = Self { normal, offset: -normal.dot(point) };
        plane
            .offset
            .is_finite()
            .then_some(plane)
            .ok_or_else(|| Error::setting("plane's point", point, "finite numbers"))
    }

    /// The plane of a polygon, convex or not. The corners are counter-clockwise when seen from the front. For a
    /// non-planar polygon it is the plane through the corners' mean in which the outline's projected area is largest.
    ///
    /// # Errors
    /// The polygon has no area, or a corner is not finite.
    pub fn from_polygon(corners: impl IntoIterator<Item = impl Into<DVec3>>) -> Result<Self> {
        let mut corners = corners.into_iter().map(Into::into);
        // Sum relative to the first corner, so that a small polygon far from the origin keeps its precision.
        let first: DVec3 = corners.next().unwrap_or_default();
        let (mut area, mut sum, mut previous, mut count) = (DVec3::ZERO, DVec3::ZERO, DVec3::ZERO, 1.0);
        for corner in corners {
            let spoke: DVec3 = corner - first;
            area += precise_cross(previous, spoke);
            (sum, previous, count) = (sum + spoke, spoke, count + 1.0);
        }
        Self::through(first + sum / count, area).map_err(|_| {
            Error::new(
                ErrorKind::InvalidPolygon,
                "polygon",
                "it has no area, or a corner is not finite",
                "give three or more finite corners that are not on one line",
            )
        })
    }

    /// The plane with these coefficients, if they describe one.
    pub(super) fn normalized(coefficients: DVec4) -> Option<Self> {
        // Scaled first, so that squaring neither overflows nor underflows.
        let scaled: DVec4 = coefficients / coefficients.truncate().abs().max_element();
        let unit: DVec4 = scaled / scaled.truncate().length();
        unit.is_finite().then(|| Self { normal: unit.truncate(), offset: unit.w })
    }

    /// The unit normal. It points into the half-space that is kept.
    #[inline]
    pub fn normal(&self) -> DVec3 {
        self.normal
    }

    /// The signed distance of the origin.
    #[inline]
    pub fn offset(&self) -> f64 {
        self.offset
    }

    /// The signed distance of a point: positive in front.
    #[inline]
    pub fn distance(&self, point: impl Into<DVec3>) -> f64 {
        self.normal.dot(point.into()) + self.offset
    }

    /// Which side a point is on.
    ///
    /// The result is [`Side::On`] within `epsilon`, or within the rounding error of the point's coordinates if that is
    /// larger (about 4e-15 of their magnitude), so an epsilon of zero is safe. A point that is not finite is
    /// [`Side::Back`].
    #[inline]
    pub fn side(&self, point: impl Into<DVec3>, epsilon: f64) -> Side {
        self.place(point.into(), epsilon).side
    }

    /// Which side a box is on, allowing for rounding as [`side`](Self::side) does. An empty box is [`Side::Back`].
    #[inline]
    pub fn side_of_box(&self, bounds: &Aabb) -> Side {
        if bounds.is_empty() {
            return Side::Back;
        }
        let [back, front] = self.extremes(bounds);
        back.union(front)
    }

    /// The sides of a box's rearmost and foremost corners.
    #[inline]
    pub(super) fn extremes(&self, bounds: &Aabb) -> [Side; 2] {
        // Clamp an unbounded box so that the sums stay finite.
        const FAR: DVec3 = DVec3::splat(f64::MAX / 8.0);
        let ascending: glam::BVec3 = self.normal.cmpge(DVec3::ZERO);
        let (min, max) = (bounds.min().max(-FAR), bounds.max().min(FAR));
        [DVec3::select(ascending, min, max), DVec3::select(ascending, max, min)].map(|corner| {
            let magnitude: f64 = (self.normal * corner).abs().element_sum() + self.offset.abs();
            Placement::new(self.distance(corner), rounding(magnitude)).side
        })
    }

    #[inline]
    pub(super) fn place(&self, point: DVec3, epsilon: f64) -> Placement {
        // The allowance depends on this point alone, so polygons that share it agree on its side.
        Placement::new(self.distance(point), epsilon.max(rounding(point.abs().max_element() + self.offset.abs())))
    }

    /// The same plane, facing the other way. Every distance is negated exactly.
    #[inline]
    #[must_use]
    pub fn flipped(&self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    /// The plane in the space that `transform` maps points to, such as eye space for a view matrix. Points in front
    /// stay in front, even under reflections and non-uniform scales.
    ///
    /// # Errors
    /// The matrix has no inverse, or maps the plane to infinity.
    pub fn transformed(&self, transform: impl Into<DMat4>) -> Result<Self> {
        let transform: DMat4 = transform.into();
        transform
            .try_inverse()
            .and_then(|inverse| Self::normalized(inverse.transpose() * self.normal.extend(self.offset)))
            .ok_or_else(|| Error::setting("plane's transform", transform, "a finite matrix that has an inverse"))
    }

    /// The matrix that mirrors points in the plane. It reverses the winding of every polygon.
    pub fn reflection(&self) -> DMat4 {
        let twice: DVec3 = 2.0 * self.normal;
        let along: DMat3 = DMat3::from_cols(twice * self.normal.x, twice * self.normal.y, twice * self.normal.z);
        DMat4::from_mat3_translation(DMat3::IDENTITY - along, -twice * self.offset)
    }
}

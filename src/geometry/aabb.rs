//! Axis-aligned bounding boxes.

use glam::DVec3;

/// An axis-aligned box, including its faces. It may be empty.
///
/// [`ConvexVolume`](super::ConvexVolume) has an example.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    min: DVec3,
    max: DVec3,
}

impl Aabb {
    /// The empty box. Its union with another box is that box.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The box with these opposite corners, in either order.
    #[inline]
    pub fn new(corner: impl Into<DVec3>, opposite: impl Into<DVec3>) -> Self {
        Self::from_points([corner.into(), opposite.into()])
    }

    /// The bounding box of the points. Points with a NaN coordinate are ignored.
    #[inline]
    pub fn from_points(points: impl IntoIterator<Item = impl Into<DVec3>>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }

    /// The minimum corner.
    #[inline]
    pub fn min(&self) -> DVec3 {
        self.min
    }

    /// The maximum corner.
    #[inline]
    pub fn max(&self) -> DVec3 {
        self.max
    }

    /// The centre. NaN for an empty box.
    #[inline]
    pub fn center(&self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// The eight corners. Bits 0, 1 and 2 of the index choose the high end of x, y and z.
    #[inline]
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|i| DVec3::select([1, 2, 4].map(|bit| i & bit != 0).into(), self.max, self.min))
    }

    /// Whether the box contains no point.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The bounding box of this box and a point. A point with a NaN coordinate is ignored.
    #[inline]
    #[must_use]
    pub fn including(self, point: impl Into<DVec3>) -> Self {
        let point: DVec3 = point.into();
        if point.is_nan() { self } else { Self { min: self.min.min(point), max: self.max.max(point) } }
    }

    /// The bounding box of both boxes.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box with every face moved out by `margin`. A negative margin can leave it empty.
    #[inline]
    #[must_use]
    pub fn padded(self, margin: f64) -> Self {
        let padded: Self = Self { min: self.min - margin, max: self.max + margin };
        if padded.is_empty() { Self::EMPTY } else { padded }
    }

    /// Whether the point is inside or on a face.
    #[inline]
    pub fn contains(&self, point: impl Into<DVec3>) -> bool {
        let point: DVec3 = point.into();
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    /// Whether the two boxes overlap or touch.
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        self.min.max(other.min).cmple(self.max.min(other.max)).all()
    }

    /// Whether a triangle overlaps or touches the box.
    ///
    /// The separating-axis test of Akenine-Möller, "Fast 3D Triangle-Box Overlap Testing".
    pub(crate) fn touches(&self, corners: [DVec3; 3]) -> bool {
        let bounds: Self = Self::from_points(corners);
        if !self.intersects(&bounds) {
            return false;
        } else if corners.iter().any(|&corner| self.contains(corner)) {
            return true;
        }
        // The box may be unbounded, and only its part near the triangle matters.
        let near: Self = bounds.padded(bounds.min().distance(bounds.max()));
        let (low, high) = (self.min().max(near.min()), self.max().min(near.max()));
        let [a, b, c] = corners.map(|corner| corner - low.midpoint(high));
        let axes = [b - a, c - b, a - c].into_iter().flat_map(|edge| DVec3::AXES.map(|axis| axis.cross(edge)));
        axes.chain([(b - a).cross(c - a)]).all(|axis| {
            let (places, reach) = (DVec3::new(a.dot(axis), b.dot(axis), c.dot(axis)), axis.abs().dot(high - low) / 2.0);
            places.min_element() <= reach && -reach <= places.max_element()
        })
    }
}

impl Default for Aabb {
    fn default() -> Self {
        Self::EMPTY
    }
}

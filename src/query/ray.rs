//! A ray.

use glam::{DAffine3, DVec3};

use crate::error::{Error, Result};
use crate::limits;
use crate::scene::InstanceRef;

/// A half-line or a segment in world space. Distances along it are in world units.
///
/// ```
/// use basrelief::Ray;
///
/// let down = Ray::new([0.0, 10.0, 0.0], [0.0, -2.0, 0.0])?.range(0.0, 50.0)?;
/// assert_eq!(down.at(4.0).y, 6.0);
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub(super) origin: DVec3,
    pub(super) direction: DVec3,
    pub(super) range: [f64; 2],
    pub(super) front_faces_only: bool,
}

impl Ray {
    /// An infinite ray that hits both sides of a surface. `direction` may have any length but zero.
    ///
    /// # Errors
    /// The direction is zero or not finite, or the origin is not finite or far past [`limits::COORDINATE`].
    pub fn new(origin: impl Into<DVec3>, direction: impl Into<DVec3>) -> Result<Self> {
        let (origin, direction): (DVec3, DVec3) = (checked_position("ray origin", origin.into())?, direction.into());
        // Scaled first, so that no square overflows or underflows.
        match (direction / direction.abs().max_element()).try_normalize() {
            Some(direction) => Ok(Self::unchecked(origin, direction)),
            None => Err(Error::setting("ray direction", direction, "a finite direction that is not zero")),
        }
    }

    /// The segment between two points, for a line of sight.
    ///
    /// # Errors
    /// The points are the same, or as for [`new`](Self::new).
    pub fn between(from: impl Into<DVec3>, to: impl Into<DVec3>) -> Result<Self> {
        let (from, to): (DVec3, DVec3) = (from.into(), to.into());
        Self::new(from, to - from)?.range(0.0, from.distance(to))
    }

    pub(super) fn unchecked(origin: DVec3, direction: DVec3) -> Self {
        Self { origin, direction, range: [0.0, f64::INFINITY], front_faces_only: false }
    }

    /// The same ray up to `far`, in the space of an instance's variant.
    pub(super) fn seen_by(&self, instance: &InstanceRef<'_>, far: f64) -> Self {
        let inverse: DAffine3 = instance.placement().inverse();
        let (origin, direction) = (inverse.transform_point3(self.origin), inverse.transform_vector3(self.direction));
        Self { origin, direction, range: [self.range[0], far], ..*self }
    }

    /// Limits hits to distances from `near` to `far`. A ray that starts on a surface needs a small `near`, or it may
    /// hit that surface at its origin.
    ///
    /// # Errors
    /// `near` is negative or not finite, or `far` is less than it or NaN.
    pub fn range(self, near: f64, far: f64) -> Result<Self> {
        if near.is_finite() && 0.0 <= near && near <= far {
            Ok(Self { range: [near, far], ..self })
        } else {
            Err(Error::setting("ray range", format!("{near} to {far}"), "distances with 0 <= near <= far"))
        }
    }

    /// Ignores back faces, as a camera does, unless they are [double-sided](crate::Material::double_sided).
    #[must_use]
    pub fn front_faces_only(self) -> Self {
        Self { front_faces_only: true, ..self }
    }

    /// Its origin.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Its unit direction.
    pub fn direction(&self) -> DVec3 {
        self.direction
    }

    /// The point at a distance from the origin.
    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }
}

/// Rejects a position that is not finite, or is far past the limit on coordinates.
pub(super) fn checked_position(name: &str, position: DVec3) -> Result<DVec3> {
    match position.is_finite() && position.abs().max_element() <= 10.0 * limits::COORDINATE {
        true => Ok(position),
        false => Err(Error::setting(name, position, "a finite position near the scene")),
    }
}

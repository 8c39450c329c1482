//! A ray.

use glam::{DAffine3, DVec3};

use super::cast::{Cast, Found, Wanted};
use super::{Hit, Query};
use crate::error::{Error, Result};
use crate::limits;
use crate::scene::{InstanceRef, Scene};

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

    fn unchecked(origin: DVec3, direction: DVec3) -> Self {
        Self { origin, direction, range: [0.0, f64::INFINITY], front_faces_only: false }
    }

    /// The same ray up to `far`, in the space of an instance's variant.
    fn seen_by(&self, instance: &InstanceRef<'_>, far: f64) -> Self {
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

impl Scene {
    /// The first hit of a ray on the displaced surface, including the bevels and steps at seams.
    ///
    /// Queries do not tessellate the scene, and any number of threads may run them at once. For a filter or a
    /// tolerance, start from [`query`](Self::query).
    ///
    /// ```
    /// use basrelief::{HeightMap, Material, Polygon, Ray, Scene};
    ///
    /// let ramp = HeightMap::from_fn(9, 9, |x, _| x as f32 / 2.0)?;
    /// let mut scene = Scene::new();
    /// let material = scene.add_material(Material::terrain(ramp.clone()))?;
    /// let ground = scene.add_polygon(Polygon::terrain(&ramp, [1.0, 1.0]), material)?;
    ///
    /// let hit = scene.cast_ray(&Ray::new([0.0, 3.0, 4.0], [1.0, 0.0, 0.0])?).expect("the ramp rises past 3");
    /// assert!((hit.distance() - 6.0).abs() < 1e-9 && hit.polygon() == ground);
    ///
    /// assert!(!scene.is_blocked(&Ray::between([0.0, 3.0, 4.0], [5.0, 3.0, 4.0])?));
    /// assert_eq!(scene.ground_at(3.0, 4.0).map(|hit| hit.position().y as f32), Some(1.5));
    /// # Ok::<(), basrelief::Error>(())
    /// ```
    pub fn cast_ray(&self, ray: &Ray) -> Option<Hit> {
        self.query().cast_ray(ray)
    }

    /// Whether a ray meets the surface anywhere. It stops at the first hit that it finds.
    pub fn is_blocked(&self, ray: &Ray) -> bool {
        self.query().is_blocked(ray)
    }

    /// The highest point of the surface at `(x, z)`. The hit's position gives the height, and its normal the slope.
    /// `None` over a hole, off the terrain, or for a point that is not finite.
    ///
    /// The hit's distance is from an arbitrary point above the scene. For the ground under a roof, cast a ray down.
    pub fn ground_at(&self, x: f64, z: f64) -> Option<Hit> {
        self.query().ground_at(x, z)
    }
}

impl Query<'_> {
    /// As [`Scene::cast_ray`].
    pub fn cast_ray(&self, ray: &Ray) -> Option<Hit> {
        let mut cast: Cast<'_> = Cast::new(self.scene, ray, Wanted::Nearest);
        self.walk_ray(None, &mut cast);
        let (mut hit, mut far) = (cast.found.as_ref().map(|found| Hit::new(self.scene, ray, found)), cast.span[1]);
        for (distance, instance) in self.instances_met(&cast) {
            let seen: Ray = ray.seen_by(&instance, far);
            if distance <= far
                && let Some(found) = self.cast_on(&instance, &seen, Wanted::Nearest)
            {
                (hit, far) = (Some(Hit::new(instance.scene(), &seen, &found).placed(&instance, ray)), found.distance);
            }
        }
        hit
    }

    /// As [`Scene::is_blocked`].
    pub fn is_blocked(&self, ray: &Ray) -> bool {
        let mut cast: Cast<'_> = Cast::new(self.scene, ray, Wanted::Any);
        self.walk_ray(None, &mut cast);
        let blocks =
            |(_, it): &(f64, InstanceRef<'_>)| self.cast_on(it, &ray.seen_by(it, ray.range[1]), Wanted::Any).is_some();
        cast.found.is_some() || self.instances_met(&cast).iter().any(blocks)
    }

    /// As [`Scene::ground_at`].
    pub fn ground_at(&self, x: f64, z: f64) -> Option<Hit> {
        let [low, high] = self.scene.rough_bounds().filter(|_| x.abs() + z.abs() <= 10.0 * limits::COORDINATE)?;
        let above: f64 = high.y + (high - low).max_element() / 1024.0;
        self.cast_ray(&Ray::unchecked(DVec3::new(x, above, z), DVec3::NEG_Y))
    }

    /// Casts a ray on one instance. `ray` is in the space of the instance's variant.
    fn cast_on(&self, instance: &InstanceRef<'_>, ray: &Ray, wanted: Wanted) -> Option<Found> {
        let mut cast: Cast<'_> = Cast::new(instance.scene(), ray, wanted);
        self.walk_ray(Some(instance), &mut cast);
        cast.found
    }
}

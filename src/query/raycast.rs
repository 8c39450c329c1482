//! The queries that cast a ray.

use glam::DVec3;

use super::cast::{Cast, Found, Wanted};
use super::{Hit, Query, Ray};
use crate::limits;
use crate::scene::{InstanceRef, Scene};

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

//! The shape that is swept, and the queries that take one.

use glam::DVec3;

use super::glide::{Glide, Start};
use super::nearest::Nearest;
use super::ray::checked_position;
use super::{Contact, Query};
use crate::error::{Error, Result};
use crate::limits;
use crate::scene::InstanceRef;

/// A shape that starts deep in the surface keeps at least this fraction of its radius, so that it cannot pass through.
const CORE: f64 = 1.0 / 16.0;

/// All points within a radius of a segment, which is its axis. A sphere is a capsule whose axis is one point.
///
/// [`Query`] has an example.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    pub(super) ends: [DVec3; 2],
    pub(super) radius: f64,
}

impl Capsule {
    /// The capsule whose two round ends have these centres, in world space.
    ///
    /// # Errors
    /// The radius is negative, or a value is not finite or is far past [`limits::COORDINATE`].
    pub fn new(from: impl Into<DVec3>, to: impl Into<DVec3>, radius: f64) -> Result<Self> {
        let ends: [DVec3; 2] = [checked_position("capsule", from.into())?, checked_position("capsule", to.into())?];
        if !(0.0..=limits::COORDINATE).contains(&radius) {
            return Err(Error::setting("capsule radius", radius, "a finite length that is not negative"));
        }
        Ok(Self { ends, radius })
    }

    /// A sphere.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn sphere(centre: impl Into<DVec3>, radius: f64) -> Result<Self> {
        let centre: DVec3 = centre.into();
        Self::new(centre, centre, radius)
    }

    /// The ends of its axis.
    pub fn ends(&self) -> [DVec3; 2] {
        self.ends
    }

    /// Its radius.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// The capsule in the space of an instance's variant.
    fn seen_by(&self, instance: &InstanceRef<'_>) -> Self {
        let inverse = instance.placement().inverse();
        Self { ends: self.ends.map(|end| inverse.transform_point3(end)), ..*self }
    }
}

impl Query<'_> {
    /// Moves a shape in a straight line, and returns the first contact that stops it. `None` if nothing does.
    ///
    /// Only a surface that the shape would penetrate stops it, so it can slide along a surface that it touches, or
    /// leave that surface. A shape that starts in the surface may move in any direction that takes it no deeper, and is
    /// otherwise stopped at distance 0. Both sides of a surface are solid.
    ///
    /// # Errors
    /// The shape's radius is 0, or the motion is not finite, or is far past [`limits::COORDINATE`].
    pub fn sweep(&self, shape: &Capsule, motion: impl Into<DVec3>) -> Result<Option<Contact>> {
        if shape.radius == 0.0 {
            return Err(Error::setting("capsule radius", 0, "a positive length for a sweep, or cast a ray"));
        }
        let motion: DVec3 = motion.into();
        if !(motion.is_finite() && motion.abs().max_element() <= 20.0 * limits::COORDINATE) {
            return Err(Error::setting("sweep motion", motion, "a finite step that ends near the scene"));
        }
        // Scaled first, so that no square underflows.
        let Some(direction) = (motion / motion.abs().max_element()).try_normalize() else { return Ok(None) };
        let length: f64 = motion.dot(direction);
        let stop = |radius: f64, start: Start| self.first_stop(shape, radius, direction, length, start);
        let found: Option<Contact> = stop(shape.radius, Start::Clear)
            .or_else(|Overlap| {
                // Shrink the shape by its penetration depth, so that it only touches. Otherwise every edge in a level
                // floor would stop it.
                let depth: f64 = self.nearest(shape, 0.0).map_or(0.0, |contact| contact.depth());
                stop((shape.radius - depth).max(shape.radius * CORE), Start::Anywhere)
            })
            .unwrap_or(None);
        Ok(found.map(|contact| contact.on_way_of(length)))
    }

    /// The point of the surface that is nearest to a shape, or deepest in it, if it is no farther than `within`, which
    /// may be infinite. With `within` at 0, it tests for overlap. For a point, pass a sphere of radius 0.
    ///
    /// # Errors
    /// `within` is negative or NaN.
    pub fn closest_point(&self, shape: &Capsule, within: f64) -> Result<Option<Contact>> {
        match within >= 0.0 {
            true => Ok(self.nearest(shape, within)),
            false => Err(Error::setting("query distance", within, "a distance that is not negative")),
        }
    }

    fn nearest(&self, shape: &Capsule, within: f64) -> Option<Contact> {
        let mut probe: Nearest = Nearest::new(shape.ends, shape.radius + within);
        self.walk(None, &mut probe);
        let mut found: Option<Contact> =
            probe.found.as_ref().map(|touch| Contact::new(self.scene, touch, shape.radius));
        let mut reach: f64 = probe.reach;
        for (distance, instance) in self.instances_met(&probe) {
            if distance > reach {
                break;
            }
            let mut own: Nearest = Nearest::new(shape.seen_by(&instance).ends, reach);
            self.walk(Some(&instance), &mut own);
            if let Some(touch) = &own.found {
                (found, reach) =
                    (Some(Contact::new(instance.scene(), touch, shape.radius).placed(&instance)), own.reach);
            }
        }
        found
    }

    /// Sweeps a shape with `radius` in place of its own.
    fn first_stop(
        &self,
        shape: &Capsule,
        radius: f64,
        direction: DVec3,
        length: f64,
        start: Start,
    ) -> Result<Option<Contact>, Overlap> {
        let mut probe: Glide = Glide::new(shape.ends, radius, direction, length, start);
        self.walk(None, &mut probe);
        let contact = |scene, probe: &Glide| match &probe.found {
            _ if probe.has_overlap => Err(Overlap),
            Some(touch) => Ok(Some(Contact::new(scene, touch, shape.radius).after(probe.best.distance))),
            None => Ok(None),
        };
        let mut found: Option<Contact> = contact(self.scene, &probe)?;
        for (distance, instance) in self.instances_met(&probe) {
            if distance > probe.best.distance {
                break;
            }
            let turned: DVec3 = instance.placement().matrix3.transpose() * direction;
            let mut own: Glide = Glide::new(shape.seen_by(&instance).ends, radius, turned, length, start);
            own.best = probe.best;
            self.walk(Some(&instance), &mut own);
            if let Some(nearer) = contact(instance.scene(), &own)? {
                (found, probe.best) = (Some(nearer.placed(&instance)), own.best);
            }
        }
        Ok(found)
    }
}

/// A sweep assumed that the shape starts clear of the surface, but the two overlap.
struct Overlap;

//! The volume that a camera sees: with one eye, with two, or all around.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::camera::Camera;
use crate::error::Result;
use crate::geometry::{Aabb, ConvexVolume, Plane};

/// A line of sight that leaves a plane by less than this angle counts as running along it.
const GRAZING: f64 = 1e-9;

type Planes = SmallVec<[Plane; 6]>;

impl Camera {
    /// A convex volume around everything that the eyes see up to `depth`, widened by `margin` pixels.
    pub(crate) fn volume(&self, margin: f64, depth: f64) -> Result<ConvexVolume> {
        let own: Planes = match self.second {
            _ if self.is_all_around => self.ball(depth)?,
            Some(_) => self.hull(margin, depth)?,
            None => self.frustum(margin, depth)?,
        };
        let is_frustum: bool = !self.is_all_around && self.second.is_none();
        let cuts: &[Plane] = if is_frustum { &self.clip_planes } else { self.given_planes() };
        Ok(ConvexVolume::new(own).with_planes(cuts.iter().copied()))
    }

    /// The frustum of the first eye.
    fn frustum(&self, margin: f64, depth: f64) -> Result<Planes> {
        let ([low, high], forward) = (self.window(margin), -self.axes.z_axis);
        let (right, up) = (self.axes.x_axis, self.axes.y_axis);
        let sides = [(right, -low.x), (-right, high.x), (up, -low.y), (-up, high.y)]
            .map(|(inward, out)| if self.perspective { (inward + forward * out, 0.0) } else { (inward, out) });
        self.planes(sides.into_iter().chain([(forward, -self.near), (-forward, self.far.min(depth))]))
    }

    /// Builds planes from normals, each with the eye's signed distance from its plane. Planes at infinity are skipped.
    fn planes(&self, bounds: impl Iterator<Item = (DVec3, f64)>) -> Result<Planes> {
        let finite = bounds.filter(|(_, at_eye)| at_eye.is_finite());
        finite.map(|(normal, at_eye)| Plane::new(normal, at_eye - normal.dot(self.eye))).collect()
    }

    /// The faces of a cube and of an octahedron around a sphere. The sphere contains every point that is within the far
    /// distance and can be at `depth` or nearer.
    fn ball(&self, depth: f64) -> Result<Planes> {
        let reach: f64 = self.lenses().map(|lens| lens.far.min(depth * lens.secant())).fold(0.0, f64::max);
        let diagonals: [DVec3; 8] = Aabb::new(DVec3::NEG_ONE, DVec3::ONE).corners().map(DVec3::normalize);
        let normals = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).chain(diagonals);
        self.planes(normals.map(|normal| (self.axes * normal, reach + self.baseline())))
    }

    /// A convex hull of two eyes: each eye's planes and the planes that bridge the two frustums, moved out until they
    /// contain both.
    fn hull(&self, margin: f64, depth: f64) -> Result<Planes> {
        let mut normals: SmallVec<[DVec3; 20]> = SmallVec::new();
        // The edges of the frustums: each one's start, its step per unit of depth, and its length in steps.
        let mut edges: SmallVec<[(DVec3, DVec3, f64); 8]> = SmallVec::new();
        for camera in self.eyes() {
            normals.extend(camera.frustum(margin, depth)?.iter().map(Plane::normal));
            edges.extend(camera.corners(margin).map(|place: DVec2| {
                let start: DVec3 = camera.eye - self.eye + camera.axes * camera.point(place, camera.near);
                let step: DVec3 = camera.axes * (camera.point(place, 1.0) - camera.point(place, 0.0));
                (start, step, (camera.far.min(depth) - camera.near).max(0.0))
            }));
        }
        let leaves = |normal: DVec3, step: DVec3| normal.dot(step) < -GRAZING * step.length();
        let (first, second) = edges.split_at(4);
        let across = first.iter().flat_map(|a| second.iter().filter_map(|b| a.1.cross(b.1).try_normalize()));
        let bridges = across.flat_map(|normal| [normal, -normal]);
        normals.extend(bridges.filter(|&normal| !edges.iter().any(|edge| leaves(normal, edge.1))));

        let is_new =
            |&(index, normal): &(usize, &DVec3)| normals[..index].iter().all(|it| it.distance(*normal) > GRAZING);
        self.planes(normals.iter().enumerate().filter(is_new).map(|(_, &normal)| {
            let least = edges.iter().map(|&(start, step, steps)| {
                normal.dot(start) + if leaves(normal, step) { normal.dot(step) * steps } else { 0.0 }
            });
            (normal, -least.fold(f64::INFINITY, f64::min))
        }))
    }
}

//! What a frame is asked for, and who sees what.

use glam::DVec3;

use crate::geometry::{Aabb, ConvexVolume, Plane, Side};
use crate::mesher::Effort;
use crate::scene::{Facet, Overlap};
use crate::tessellator::view::{Camera, Magnification};

#[derive(Clone, Copy)]
pub(crate) struct Goal<'a> {
    pub camera: &'a Camera,
    /// The camera's volume and then the shadow views'.
    pub volumes: &'a [ConvexVolume],
    /// In pixels.
    pub tolerance: f64,
    pub detail: bool,
    pub culling: bool,
    pub effort: Effort,
}

/// Who sees a piece of shell.
#[derive(Clone, Copy)]
pub(crate) struct Sight {
    pub bounds: Aabb,
    pub views: u32,
    pub clip_planes: u8,
}

impl Goal<'_> {
    /// Tests the hull of `points`, grown by `margin`, against every volume and clip plane.
    pub fn sight(&self, points: &[DVec3], margin: f64) -> Sight {
        Sight {
            bounds: Aabb::from_points(points.iter().copied()).padded(margin),
            views: self.views_of(points, margin),
            clip_planes: self.clip_planes(|plane| points.iter().any(|&point| plane.distance(point) < margin)),
        }
    }

    /// The [views](Sight::views) alone.
    pub fn views_of(&self, points: &[DVec3], margin: f64) -> u32 {
        let reaches = |plane: &Plane| points.iter().any(|&point| plane.distance(point) >= -margin);
        self.views(|volume| volume.planes().iter().all(reaches))
    }

    /// As [`sight`](Self::sight), for a box.
    pub fn sight_of_box(&self, bounds: Aabb) -> Sight {
        Sight {
            bounds,
            views: self.views(|volume| volume.straddled(&bounds, u32::MAX).is_some()),
            clip_planes: self.clip_planes(|plane| plane.side_of_box(&bounds) != Side::Front),
        }
    }

    /// How a box lies to the volume that holds most of it.
    pub(super) fn overlap(&self, [low, high]: [DVec3; 2]) -> Overlap {
        let overlaps = self.volumes.iter().map(|volume| match volume.straddled(&Aabb::new(low, high), u32::MAX) {
            None => Overlap::Outside,
            Some(0) => Overlap::Inside,
            Some(_) => Overlap::Partly,
        });
        overlaps.max().unwrap_or(Overlap::Outside)
    }

    fn views(&self, sees: impl Fn(&ConvexVolume) -> bool) -> u32 {
        self.volumes.iter().zip(0..).filter(|(volume, _)| !self.culling || sees(volume)).map(|(_, bit)| 1 << bit).sum()
    }

    fn clip_planes(&self, cuts: impl Fn(&Plane) -> bool) -> u8 {
        self.camera.clip_planes.iter().zip(0..).filter(|(plane, _)| cuts(plane)).map(|(_, bit)| 1 << bit).sum()
    }

    /// The magnification of an error on a facet inside the hull of `points`, and the hull's distance from the eye.
    pub(super) fn magnification(&self, facet: &Facet, points: &[DVec3]) -> (Magnification, f64) {
        let direction: Option<DVec3> = (!facet.chart.is_curved()).then_some(facet.chart.direction.base);
        self.camera.magnification(points, &Aabb::from_points(points.iter().copied()), direction)
    }
}

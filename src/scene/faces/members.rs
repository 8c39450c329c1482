//! Which polygon of a merged surface a point is on.

use glam::DVec3;
use rstar::{AABB, PointDistance, RTree, RTreeObject};

use super::face::Face;
use crate::scene::tree::box_around;

#[derive(Clone)]
pub(in crate::scene) struct Members(RTree<Share>);

/// A face that a polygon would have had without merging.
#[derive(Clone)]
struct Share {
    polygon: u32,
    corners: Box<[DVec3]>,
    normal: DVec3,
}

impl RTreeObject for Share {
    type Envelope = AABB<[f64; 3]>;

    fn envelope(&self) -> Self::Envelope {
        let [low, high] = box_around(self.corners.iter().copied(), 0.0);
        AABB::from_corners(low.into(), high.into())
    }
}

impl PointDistance for Share {
    fn distance_2(&self, point: &[f64; 3]) -> f64 {
        let point: DVec3 = (*point).into();
        let edges = self.corners.iter().zip(self.corners.iter().cycle().skip(1));
        let outside = edges.filter(|&(&from, &to)| (to - from).cross(point - from).dot(self.normal) < 0.0);
        let distances = outside.map(|(&from, &to)| {
            let place: f64 = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
            point.distance_squared(from.lerp(to, place))
        });
        distances.reduce(f64::min).unwrap_or_else(|| self.normal.dot(point - self.corners[0]).powi(2))
    }
}

impl Members {
    /// From each polygon's slot and its own faces.
    pub fn new(faces: impl Iterator<Item = (u32, Face)>) -> Self {
        let share = |(polygon, face): (u32, Face)| -> Share {
            Share { polygon, corners: face.corners.iter().map(|corner| corner.position).collect(), normal: face.normal }
        };
        Self(RTree::bulk_load(faces.filter(|(_, face)| face.has_area).map(share).collect()))
    }

    /// The slots of the polygons that have area, some more than once.
    pub fn polygons(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|share| share.polygon)
    }

    /// The corners of each face of the polygon in a slot, given a box that intersects all those faces.
    pub fn faces_of(&self, polygon: u32, [low, high]: [DVec3; 2]) -> Vec<&[DVec3]> {
        let padding: f64 = low.distance(high) / 1024.0;
        let region: AABB<[f64; 3]> = AABB::from_corners((low - padding).into(), (high + padding).into());
        let near = self.0.locate_in_envelope_intersecting(region);
        near.filter(|share| share.polygon == polygon).map(|share| &*share.corners).collect()
    }

    /// The slot of the polygon that is nearest to a point of the surface's plane.
    pub fn at(&self, point: DVec3) -> Option<u32> {
        self.0.nearest_neighbor(point.into()).map(|share| share.polygon)
    }
}

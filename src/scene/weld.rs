//! Snapped points that compare exactly, and the tolerance within which a corner touches an edge.

use glam::{DVec3, I64Vec3};

use super::tree::{box_around, boxes_meet};

/// Corners are snapped to multiples of this in world space, so that rounding in a transform cannot separate neighbours.
pub(super) const WELD_UNIT: f64 = 1.0 / (1 << 24) as f64;
/// A corner this near an edge is joined to it, in world units. See [`Edge::reach`] for very short and long edges.
const JOIN_DISTANCE: f64 = 2e-4;

/// A position in whole [`WELD_UNIT`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Weld([i64; 3]);

impl Weld {
    #[inline]
    pub fn new(position: DVec3) -> Self {
        Self((position / WELD_UNIT).round().as_i64vec3().into())
    }

    #[inline]
    pub fn position(self) -> DVec3 {
        I64Vec3::from(self.0).as_dvec3() * WELD_UNIT
    }

    pub fn key(self) -> u64 {
        self.0.into_iter().fold(0, |key, units| crate::key::mix(key, units as u64))
    }

    /// The box around every point within `margin` of it.
    pub(super) fn bounds(self, margin: f64) -> [DVec3; 2] {
        [self.position() - margin, self.position() + margin]
    }
}

/// An undirected edge. The lesser end is first, whichever way a polygon traverses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Edge(pub [Weld; 2]);

impl Edge {
    pub fn new(a: Weld, b: Weld) -> Self {
        Self([a.min(b), a.max(b)])
    }

    pub fn length(self) -> f64 {
        self.0[0].position().distance(self.0[1].position())
    }

    /// The join distance: how near a corner must be to count as lying on the edge.
    pub fn reach(self) -> f64 {
        join_distance(self.length())
    }

    /// A point's position along the edge, 0 and 1 being the ends, and its distance from the edge's line.
    pub fn locate(self, point: Weld) -> (f64, f64) {
        let [from, to, point] = [self.0[0], self.0[1], point].map(Weld::position);
        let place: f64 = (point - from).dot(to - from) / from.distance_squared(to);
        (place, (point - from).distance((to - from) * place))
    }

    /// Whether a point lies between its ends, and within `distance` of it.
    pub fn passes(self, point: Weld, distance: f64) -> bool {
        let (place, aside) = self.locate(point);
        0.0 < place && place < 1.0 && aside <= distance && !self.0.contains(&point)
    }

    /// Whether a point is within its [reach](Self::reach), at an end or between them.
    pub fn is_near(self, point: Weld) -> bool {
        let reach: f64 = self.reach();
        self.passes(point, reach) || self.0.iter().any(|end| end.position().distance(point.position()) <= reach)
    }

    /// The edge's ends, with `points` sorted along the edge between them.
    pub fn through(self, mut points: Vec<Weld>) -> Vec<Weld> {
        points.sort_unstable_by(|&a, &b| self.locate(a).0.total_cmp(&self.locate(b).0).then(a.cmp(&b)));
        points.dedup();
        points.insert(0, self.0[0]);
        points.push(self.0[1]);
        points
    }

    /// A test of whether the edge comes within `margin` of a box, along each axis.
    pub fn meeting(self, margin: f64) -> impl Fn([DVec3; 2]) -> bool {
        let [from, to] = self.0.map(Weld::position);
        let own: [DVec3; 2] = box_around([from, to], margin);
        let step: DVec3 = (to - from).map(|step| if step == 0.0 { 1e-100 } else { step });
        move |bounds @ [low, high]| {
            // Most boxes fail the first test, which needs no division.
            boxes_meet(own, bounds) && {
                let (a, b) = ((low - margin - from) / step, (high + margin - from) / step);
                a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(1.0)
            }
        }
    }
}

/// How near a corner must be to an edge of this length to be joined. On a long edge the distance covers the rounding of
/// the ends to `f32`. On a short edge it shrinks, so that fine detail is not mistaken for a junction.
pub(super) fn join_distance(length: f64) -> f64 {
    JOIN_DISTANCE.clamp(length * 1e-6, length * 1e-3)
}

//! A ray as a probe.
//!
//! All tests are done in a projection along the ray, where the ray is a point. A triangle is hit if that point is
//! within rounding error of it. So no ray passes between two triangles that meet, even at a T-junction.

use glam::{DVec2, DVec3, Vec3, Vec4};

use super::Ray;
use super::boxes::{Boxes, NARROW_ROUNDING, Vectors, splat, splat_slowness};
use super::probe::{Hull, Kind, Piece, Probe, padded, shared, slowness};
use crate::scene::{Scene, box_around};
use crate::surface::{ROUNDING, greater, lesser};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Nearest,
    Any,
}

pub(super) struct Found {
    pub piece: Piece,
    /// The barycentric weights of the hit.
    pub weights: DVec3,
    pub distance: f64,
}

pub(super) struct Cast<'a> {
    scene: &'a Scene,
    pub ray: &'a Ray,
    /// The range of distances still to be searched.
    pub span: [f64; 2],
    /// A bound on the rounding error of the ray's position, in world units.
    pub slack: f64,
    pub found: Option<Found>,
    wanted: Wanted,
    slowness: DVec3,
    /// The direction and the slowness in `f32`, for four boxes or slabs at once.
    pub narrow_direction: Vectors,
    narrow_slowness: Vectors,
    /// Two axes perpendicular to the ray. A front face is clockwise in these coordinates.
    across: [DVec3; 2],
}

/// The ray's origin in `f32`, offset one way for the low sides of boxes and the other way for the high sides, so that
/// the slab test is conservative.
pub(super) struct Aim {
    low: Vectors,
    high: Vectors,
    near: Vec4,
}

impl<'a> Cast<'a> {
    #[inline]
    pub fn new(scene: &'a Scene, ray: &'a Ray, wanted: Wanted) -> Self {
        let first: DVec3 = ray.direction.any_orthonormal_vector();
        let slowness: DVec3 = ray.direction.map(slowness);
        Self {
            scene,
            ray,
            span: ray.range,
            slack: ray.origin.abs().element_sum() * ROUNDING,
            found: None,
            wanted,
            slowness,
            narrow_direction: splat(ray.direction.as_vec3()),
            narrow_slowness: splat_slowness(slowness),
            across: [first, ray.direction.cross(first)],
        }
    }

    /// The part of `span` in which the ray is inside a box.
    #[inline]
    pub fn through(&self, [low, high]: [DVec3; 2]) -> Option<[f64; 2]> {
        let low: DVec3 = (low - self.slack - self.ray.origin) * self.slowness;
        let high: DVec3 = (high + self.slack - self.ray.origin) * self.slowness;
        let [mut first, mut last] = self.span;
        for (a, b) in [(low.x, high.x), (low.y, high.y), (low.z, high.z)] {
            (first, last) = (greater(first, lesser(a, b)), lesser(last, greater(a, b)));
        }
        (first <= last).then_some([first, last])
    }

    /// The ray's start relative to `origin`, and a bound on the error of tracing the ray in `f32` near that point.
    #[inline(always)]
    pub fn narrow_start(&self, origin: DVec3) -> (Vec3, f32) {
        let start: Vec3 = (self.ray.origin - origin).as_vec3();
        (start, start.abs().element_sum() * NARROW_ROUNDING + 4.0 * self.slack as f32)
    }

    /// Clips the end of a span to the ray's current limit. The result may end before it starts.
    #[inline]
    pub fn left_of(&self, [first, last]: [f64; 2]) -> [f64; 2] {
        [first, lesser(last, self.span[1])]
    }

    /// Accepts the first hit that `search` finds in `span`. The span must be so short that the choice of hit does not
    /// matter.
    pub fn take_any(&mut self, span: [f64; 2], search: impl FnOnce(&mut Self)) {
        let mut any: Self = Self { span, wanted: Wanted::Any, found: None, ..*self };
        search(&mut any);
        any.found.into_iter().for_each(|found| self.take(&found.piece));
    }

    #[inline]
    fn seen(&self, vector: DVec3) -> DVec2 {
        DVec2::new(vector.dot(self.across[0]), vector.dot(self.across[1]))
    }
}

impl Probe for Cast<'_> {
    type Aim = Aim;

    #[inline]
    fn enters(&self, bounds: [DVec3; 2]) -> Option<f64> {
        self.through(bounds).map(|span| span[0])
    }

    #[inline(always)]
    fn aim(&self, origin: DVec3) -> Aim {
        let (start, room) = self.narrow_start(origin);
        Aim {
            low: splat(start + room),
            high: splat(start - room),
            near: Vec4::splat(self.span[0] as f32 * (1.0 - NARROW_ROUNDING)),
        }
    }

    #[inline(always)]
    fn enters_each(&self, aim: &Aim, boxes: &Boxes) -> Vec4 {
        let (mut first, mut last) = (aim.near, Vec4::INFINITY);
        for (axis, &slowness) in self.narrow_slowness.iter().enumerate() {
            let (a, b) = ((boxes.low[axis] - aim.low[axis]) * slowness, (boxes.high[axis] - aim.high[axis]) * slowness);
            (first, last) = (first.max(a.min(b)), last.min(a.max(b)));
        }
        Vec4::select(first.cmple(last), first, Vec4::INFINITY)
    }

    #[inline]
    fn wants_order(&self) -> bool {
        self.wanted == Wanted::Nearest
    }

    #[inline]
    fn heading(&self) -> DVec3 {
        self.ray.direction
    }

    #[inline]
    fn within(&self, bounds: [DVec3; 2]) -> Option<[DVec3; 2]> {
        shared(
            padded(box_around(self.through(bounds)?.map(|distance| self.ray.at(distance)), 2.0 * self.slack)),
            bounds,
        )
    }

    #[inline]
    fn limit(&self) -> f64 {
        self.span[1]
    }

    #[inline]
    fn reaches(&self, hull: &Hull<'_>) -> bool {
        let margin: f64 = hull.margin + self.slack;
        let overlaps = |axis: DVec3, [low, high]: [f64; 2]| -> bool {
            let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
            for &point in hull.points {
                let at: f64 = (point - self.ray.origin).dot(axis);
                (least, most) = (lesser(least, at), greater(most, at));
            }
            least <= high && low <= most
        };
        let beside = |edge: &DVec3| -> bool {
            let seen: DVec2 = self.seen(*edge);
            let margin: f64 = margin * seen.length();
            overlaps(self.across[0] * seen.y - self.across[1] * seen.x, [-margin, margin])
        };
        self.across.iter().all(|&axis| overlaps(axis, [-margin, margin]))
            && overlaps(self.ray.direction, [self.span[0] - margin, self.span[1] + margin])
            && hull.edges.iter().all(beside)
    }

    #[inline]
    fn passes(&self, [from, to]: [DVec3; 2], radius: f64, _: f64) -> Option<[f64; 2]> {
        let ruler: DVec3 = (to - from) / from.distance_squared(to);
        let (place, pace) = ((self.ray.origin - from).dot(ruler), self.ray.direction.dot(ruler));
        let (start, drift) = (self.ray.origin - from - (to - from) * place, self.ray.direction - (to - from) * pace);
        let slowness: f64 = greater(1e-60, drift.length_squared()).recip();
        let closest: f64 = -start.dot(drift) * slowness;
        let room: f64 = (radius + self.slack).powi(2) - (start + drift * closest).length_squared();
        if room < 0.0 {
            return None;
        }
        let half: f64 = (room * slowness).sqrt();
        let (first, last) = (greater(self.span[0], closest - half), lesser(self.span[1], closest + half));
        let (a, b) = (place + pace * first, place + pace * last);
        (first <= last).then_some([lesser(a, b), greater(a, b)])
    }

    #[inline]
    fn take(&mut self, piece: &Piece) {
        let [a, b, c] = &piece.corners;
        let (a, b, c) = (a.position - self.ray.origin, b.position - self.ray.origin, c.position - self.ray.origin);
        let seen: [DVec2; 3] = [self.seen(a), self.seen(b), self.seen(c)];
        let is_one_sided: bool =
            self.ray.front_faces_only && !self.scene.material_of(self.scene.facet(piece.facet)).double_sided;
        let Some(weights) = weights(seen, piece.slack + self.slack, is_one_sided) else { return };
        let distance: f64 = (a + (b - a) * weights.y + (c - a) * weights.z).dot(self.ray.direction);
        // When two triangles meet at the hit, the first one found is kept, and faces are searched before their seams.
        // The order of strip triangles depends on the cache, so among those the nearer wins, and a tie goes to the
        // lexicographically smaller corners.
        let order = |piece: &Piece| piece.corners.map(|corner| corner.position.to_array());
        let is_beaten = |found: &Found| found.distance == distance && order(&found.piece) <= order(piece);
        if self.span[0] <= distance && distance <= self.span[1] && !self.found.as_ref().is_some_and(is_beaten) {
            self.found = Some(Found { piece: *piece, weights, distance });
            self.span[1] = match (self.wanted, piece.kind) {
                (Wanted::Any, _) => f64::NEG_INFINITY,
                (Wanted::Nearest, Kind::Strip { .. }) => distance,
                (Wanted::Nearest, Kind::Face | Kind::Cap) => distance - piece.slack,
            };
        }
    }
}

/// The barycentric weights of a triangle's closest point to the origin, if that point is within `slack` of the origin.
#[inline(always)]
fn weights([a, b, c]: [DVec2; 3], slack: f64, clockwise_only: bool) -> Option<DVec3> {
    let area: f64 = (b - a).perp_dot(c - a);
    let size: f64 = (b - a).abs().element_sum() + (c - a).abs().element_sum();
    let shares: DVec3 = DVec3::new(b.perp_dot(c - b), c.perp_dot(a - c), a.perp_dot(b - a)) * 1.0_f64.copysign(area);
    let least: f64 = lesser(lesser(shares.x, shares.y), shares.z);
    // A triangle that is seen edge-on is skipped: its neighbours catch the ray.
    if least < -slack * size || area.abs() <= size * lesser(slack / 16.0, size * 1e-6) || (clockwise_only && area > 0.0)
    {
        return None;
    }
    if least <= slack * size
        && let Some(on_edge) = on_outline([a, b, c], slack)
    {
        return Some(on_edge);
    }
    (least > 0.0).then(|| shares / shares.element_sum())
}

/// The weights of the closest point on a triangle's edges, if it is within `slack` of the origin. Near an edge,
/// rounding error dominates the areas, and in a sliver they could put the hit anywhere along it.
#[cold]
fn on_outline(corners: [DVec2; 3], slack: f64) -> Option<DVec3> {
    let nearest = [(0, 1), (1, 2), (2, 0)].into_iter().map(|(from, to)| {
        let along: DVec2 = corners[to] - corners[from];
        let share: f64 = (-corners[from].dot(along) / along.length_squared()).clamp(0.0, 1.0);
        ((corners[from] + along * share).length(), DVec3::AXES[from].lerp(DVec3::AXES[to], share))
    });
    nearest.filter(|&(gap, _)| gap <= slack).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, weights)| weights)
}

//! A mitre: the plane that bisects a hard edge, and that keeps the reliefs on its two sides from crossing.
//!
//! ```text
//!   seen from above the facet          Where only a part of a straight edge is mitred, the mitre runs out
//!            ╱‾‾‾‾‾‾‾‾‾‾‾╲             at 45° past each end of that span, so the surface stays whole.
//!   ────────●─┬─────────┬─●───────
//!             └─ span ──┘
//! ```

use glam::{DVec2, DVec3, DVec4, Vec3Swizzles};

use super::point::{greater, lesser};
use crate::scene::Linear;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mitre {
    /// World distance from the edge into the face.
    pub distance: Linear<f64>,
    /// A point is on its own side while `distance + slope × offset` is not negative.
    pub slope: f64,
    /// The change of grid coordinates for one world unit into the face.
    pub inward: DVec2,
    /// World distance along the edge, for each grid coordinate.
    pub along: DVec2,
    /// The range of distances along the edge in which the mitre applies. An end is infinite where the facet ends first.
    pub span: [f64; 2],
}

impl Mitre {
    /// How far a point is on its own side, in world units along the face.
    #[inline]
    pub fn clearance(&self, point: DVec3) -> f64 {
        let along: f64 = self.along.dot(point.xy());
        self.distance.at(point.xy()) + self.slope * point.z + self.gap([along; 2])
    }

    /// No point in the hull of `points` has less clearance.
    #[inline]
    pub fn least_clearance(&self, points: impl IntoIterator<Item = DVec3>) -> f64 {
        let (mut least, mut along) = (f64::INFINITY, [f64::INFINITY, f64::NEG_INFINITY]);
        for point in points {
            least = lesser(least, self.distance.at(point.xy()) + self.slope * point.z);
            along = [lesser(along[0], self.along.dot(point.xy())), greater(along[1], self.along.dot(point.xy()))];
        }
        least + self.gap(along)
    }

    /// Whether any of `points` is behind the plane, ignoring the span.
    #[inline(always)]
    pub fn has_behind_plane(&self, points: &[DVec3]) -> bool {
        points.iter().fold(false, |any, point| any | (self.distance.at(point.xy()) + self.slope * point.z < 0.0))
    }

    /// How far a stretch of the edge is from the span.
    #[inline]
    pub(super) fn gap(&self, [from, to]: [f64; 2]) -> f64 {
        greater(0.0, greater(self.span[0] - to, from - self.span[1]))
    }

    /// A point with less clearance than this either way counts as on its plane: a ten-thousandth of a cell.
    pub fn thickness(&self) -> f64 {
        1e-4 / self.inward.length()
    }

    #[inline]
    pub fn has_ends(&self) -> bool {
        self.span.iter().any(|end| end.is_finite())
    }

    /// The bisecting plane. A plane's `w` is its constant term.
    #[inline]
    pub fn plane(&self) -> DVec4 {
        DVec4::new(self.distance.du, self.distance.dv, self.slope, self.distance.base)
    }

    /// For each end of the span, the plane that measures how far past it a point is.
    fn ends(&self) -> impl Iterator<Item = DVec4> + Clone + use<> {
        let past = |sign: f64, end: f64| self.along.extend(0.0).extend(-end) * sign;
        [past(-1.0, self.span[0]), past(1.0, self.span[1])].into_iter().filter(|plane| plane.is_finite())
    }

    /// The planes onto which the mitre moves points.
    pub fn planes(&self) -> impl Iterator<Item = DVec4> + Clone + use<> {
        let plane: DVec4 = self.plane();
        std::iter::once(plane).chain(self.ends().map(move |end| plane + end))
    }

    /// Planes between which the clearance is linear and keeps its sign. All but the first matter only behind the first.
    pub fn creases(&self) -> impl Iterator<Item = DVec4> + Clone + use<> {
        self.planes().chain(self.ends())
    }

    /// The same mitre for points relative to `first`, without the ends that no point of `outline` is past.
    pub(super) fn rebased(&self, first: DVec2, outline: &[DVec2]) -> Self {
        let end = |side: usize, sign: f64| -> f64 {
            // A span that ends where the facet does must not leave a sliver of a ramp there.
            let slack: f64 = 1e-6 * self.along.length();
            let is_passed = |&point: &DVec2| (self.along.dot(point) - self.span[side]) * sign > slack;
            if outline.iter().any(is_passed) { self.span[side] - self.along.dot(first) } else { sign * f64::INFINITY }
        };
        Self { distance: self.distance.rebased(first), span: [end(0, -1.0), end(1, 1.0)], ..*self }
    }

    /// Whether each mitre pushes points towards the other, as at an acute corner.
    #[inline]
    pub(super) fn pushes_at(&self, other: &Self) -> bool {
        self.cosine_to(other) < -1e-4
    }

    /// The cosine of the angle between the directions in which the two mitres push.
    #[inline]
    pub fn cosine_to(&self, other: &Self) -> f64 {
        self.distance.change(other.inward)
    }

    /// The world-space length of a step in grid coordinates.
    #[inline]
    pub(super) fn length_of(&self, step: DVec2) -> f64 {
        DVec2::new(self.distance.change(step), self.along.dot(step)).length()
    }
}

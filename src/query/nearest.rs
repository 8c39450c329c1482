//! The probe that finds the triangle nearest to an axis.

use glam::{DVec3, Vec4};

use super::axis::{Axis, Facing, Gap, Touch};
use super::boxes::Boxes;
use super::probe::{Hull, Piece, Probe, shared};

pub(super) struct Nearest {
    axis: Axis,
    /// The search radius around the axis. It shrinks as nearer triangles are found.
    pub reach: f64,
    pub found: Option<Touch>,
}

impl Nearest {
    pub fn new(ends: [DVec3; 2], reach: f64) -> Self {
        Self { axis: Axis::new(ends), reach, found: None }
    }
}

impl Probe for Nearest {
    type Aim = DVec3;

    #[inline]
    fn enters(&self, bounds: [DVec3; 2]) -> Option<f64> {
        self.within(bounds)?;
        Some(f64::from(self.enters_each(&bounds[0], &Boxes::all(bounds[0], bounds)).x))
            .filter(|&distance| distance <= self.reach)
    }

    #[inline]
    fn aim(&self, origin: DVec3) -> DVec3 {
        origin
    }

    #[inline(always)]
    fn enters_each(&self, &origin: &DVec3, boxes: &Boxes) -> Vec4 {
        let facing: Facing<'_> = self.axis.facing(origin, boxes);
        facing.clearances(&[Vec4::ZERO; 3]).0 - facing.slack
    }

    #[inline]
    fn within(&self, bounds: [DVec3; 2]) -> Option<[DVec3; 2]> {
        let ([low, high], reach) = (self.axis.bounds, self.reach + self.axis.slack);
        shared([low - reach, high + reach], bounds)
    }

    #[inline]
    fn limit(&self) -> f64 {
        self.reach
    }

    fn reaches(&self, hull: &Hull<'_>) -> bool {
        self.axis.clearance(hull, DVec3::ZERO).0 <= self.reach
    }

    #[inline]
    fn take(&mut self, piece: &Piece) {
        let gap: Gap = self.axis.gap(piece, DVec3::ZERO);
        if gap.width <= self.reach && (gap.width < self.reach || self.found.is_none()) && piece.has_area() {
            (self.reach, self.found) = (gap.width, Some(Touch { piece: *piece, gap }));
        }
    }
}

//! How the facets at a seam meet: smoothly or at a hard edge, and in what angular order.

use glam::DVec3;
use smallvec::SmallVec;

use super::seam::{Seam, Side};
use crate::scene::facet::Facet;
use crate::scene::weld::Weld;
use crate::scene::world::Scene;

/// The tolerance within which unit vectors, and angles in radians, count as equal.
pub(crate) const SAME_DIRECTION: f64 = 1e-3;

impl Side {
    /// Whether both sides have the same displacement directions along the seam, so that it is not a hard edge.
    pub fn is_smooth_with(&self, other: &Self, scene: &Scene) -> bool {
        let (own, its) = (self.directions(scene), other.directions(scene));
        own[0].abs_diff_eq(its[0], SAME_DIRECTION) && own[1].abs_diff_eq(its[1], SAME_DIRECTION)
    }

    /// The displacement directions at the seam's ends.
    pub fn directions(&self, scene: &Scene) -> [DVec3; 2] {
        let facet: &Facet = scene.facet(self.facet);
        self.places.map(|place| facet.direction_at(facet.grid_on(self.edge.into(), place)))
    }

    fn continues(&self, other: &Self, scene: &Scene) -> bool {
        let (own, its) = (scene.facet(self.facet), scene.facet(other.facet));
        let meet = |end: usize| -> bool {
            let here = own.grid_on(self.edge.into(), self.places[end]);
            here.abs_diff_eq(its.grid_on(other.edge.into(), other.places[end]), 1.0 / 64.0)
        };
        own.material == its.material && meet(0) && meet(1) && self.is_smooth_with(other, scene)
    }
}

impl Seam {
    pub(super) fn new(scene: &Scene, ends: [Weld; 2], sides: SmallVec<[Side; 2]>) -> Self {
        let mut seam: Self = Self {
            ends,
            keeper: scene.keeper(sides.iter().map(|side| side.facet)).map(|(index, _)| index),
            is_continuous: matches!(&sides[..], [a, b] if a.continues(b, scene)),
            meets_plain: sides.iter().any(|side| scene.material_of(scene.facet(side.facet)).field().is_none()),
            opposed: SmallVec::new(),
            sides,
        };
        let backwards = seam.sides.iter().enumerate().filter(|(_, side)| !side.forwards);
        seam.opposed = backwards.map(|(index, side)| (seam.angle(scene, side), index)).collect();
        seam.opposed.sort_by(|a, b| a.0.total_cmp(&b.0));
        seam
    }

    fn angle(&self, scene: &Scene, side: &Side) -> f64 {
        if self.sides.len() < 3 {
            return 0.0;
        }
        let (x, y) = (self.ends[1].position() - self.ends[0].position()).normalize().any_orthonormal_pair();
        let inward: DVec3 = scene.facet(side.facet).inward(side.edge.into());
        inward.dot(y).atan2(inward.dot(x))
    }

    /// For a forward `side`: the backward sides that are nearest to it by angle, in front and behind. Its relief can
    /// intersect no other side. On a seam with two sides, the only neighbour is the other side.
    pub fn neighbours(&self, scene: &Scene, side: &Side) -> impl Iterator<Item = &Side> {
        let (angle, count) = (self.angle(scene, side), self.opposed.len());
        let after: usize = self.opposed.partition_point(|other| other.0 <= angle + SAME_DIRECTION);
        let before: usize = self.opposed.partition_point(|other| other.0 < angle - SAME_DIRECTION);
        let places = [after, (before + count).saturating_sub(1)].into_iter().take(count);
        places.map(move |place| &self.sides[self.opposed[place % count].1])
    }
}

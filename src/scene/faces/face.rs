//! A face: a flat, convex piece of a surface, with affine attributes.

use std::sync::OnceLock;

use glam::DVec3;

use super::even::widest_chart;
use crate::scene::chart::{Chart, Corner};
use crate::scene::facet::Facet;
use crate::scene::girth::{Girth, Room};
use crate::scene::tree::box_around;
use crate::scene::weld::{Edge, WELD_UNIT, Weld, join_distance};

pub(in crate::scene) struct Face {
    /// Counter-clockwise from the front.
    pub corners: Box<[Corner]>,
    /// The unit normal of its plane, or of its polygon if it has none.
    pub normal: DVec3,
    /// A face without area has no relief.
    pub has_area: bool,
    pub girth: Girth,
    /// The offset that its corners' limits scale the relief towards.
    pub pivot: f64,
    /// The padding of its bounding box in the hierarchy.
    pub margin: f64,
    /// The facet for its material, built on first use.
    pub facet: OnceLock<Box<Facet>>,
}

/// A clone has no facet yet, since a facet caches its surroundings in one particular scene.
impl Clone for Face {
    fn clone(&self) -> Self {
        Self { corners: self.corners.clone(), facet: OnceLock::new(), ..*self }
    }
}

impl Face {
    /// `normal` is the polygon's; `None` if that has no area.
    pub fn new(corners: impl IntoIterator<Item = Corner>, normal: Option<DVec3>) -> Self {
        let mut corners: Box<[Corner]> = corners.into_iter().collect();
        let first: DVec3 = corners[0].direction;
        if corners.iter().all(|corner| corner.direction.abs_diff_eq(first, 1e-6)) {
            corners.iter_mut().for_each(|corner| corner.direction = first);
        }
        let (chart, size) = widest_chart(&corners);
        let has_area: bool = normal.is_some() && size.is_some();
        let normal: DVec3 = chart.position.du.cross(chart.position.dv).normalize_or(normal.unwrap_or(DVec3::Y));
        let girth: Girth = if has_area { girth(&corners, &chart, normal) } else { Girth::NONE };
        Self { corners, normal, has_area, girth, pivot: 0.0, margin: 0.0, facet: OnceLock::new() }
    }

    /// Edge `k` runs from corner `k` to the next.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + '_ {
        let welds = self.corners.iter().map(|corner| Weld::new(corner.position));
        welds.clone().zip(welds.cycle().skip(1)).map(|(from, to)| Edge::new(from, to))
    }

    /// A bounding box of every point within `margin` of the face, or of anything that is joined to its edges.
    pub fn bounds(&self, margin: f64) -> [DVec3; 2] {
        let [low, high] = box_around(self.corners.iter().map(|corner| corner.position), 0.0);
        box_around([low, high], margin + 4.0 * join_distance(low.distance(high)) + WELD_UNIT)
    }
}

fn girth(corners: &[Corner], chart: &Chart, normal: DVec3) -> Girth {
    let distances = corners.iter().flat_map(|a| corners.iter().map(|b| a.position.distance_squared(b.position)));
    let turn = |step: DVec3| chart.direction.change(chart.grid_step(step)).length();
    let (x, y) = normal.any_orthonormal_pair();
    let most: f64 = if chart.is_curved() { turn(x).hypot(turn(y)).recip() } else { f64::INFINITY };
    Girth {
        room: Room { free: distances.fold(0.0, f64::max).sqrt() / 4.0, most },
        lean: corners.iter().map(|corner| corner.direction.cross(normal).length()).fold(0.0, f64::max),
    }
}

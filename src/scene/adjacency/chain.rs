//! The chain of an edge: its ends, and the corners that lie on it.
//!
//! A chain depends on the edge and the scene alone, and not on who asks. So polygons that share an edge always agree
//! on it, whatever else is near.

use std::sync::Arc;

use glam::DVec3;
use smallvec::SmallVec;

use crate::scene::tree::boxes_meet;
use crate::scene::weld::{Edge, Weld, join_distance};
use crate::scene::world::Scene;

/// From the edge's first end to its second. Each point is the one that stands for all corners at its place.
#[derive(Clone)]
pub(super) enum Chain {
    Bare([Weld; 2]),
    Parted(Arc<[Weld]>),
}

impl Chain {
    pub fn points(&self) -> &[Weld] {
        match self {
            Self::Bare(ends) => ends,
            Self::Parted(points) => points,
        }
    }

    /// How far along the edge a point of the chain is, from 0 to 1.
    pub fn place(&self, edge: Edge, index: usize) -> f64 {
        match index {
            0 => 0.0,
            _ if index + 1 == self.points().len() => 1.0,
            _ => edge.locate(self.points()[index]).0,
        }
    }

    pub fn find(&self, edge: Edge, point: Weld) -> Option<usize> {
        let (points, place) = (self.points(), edge.locate(point).0);
        let last: usize = points.len() - 1;
        let inner: usize = 1 + points[1..last].partition_point(|&other| (edge.locate(other).0, other) < (place, point));
        [0, last, inner].into_iter().find(|&index| points[index] == point)
    }
}

impl Scene {
    pub(super) fn chain(&self, edge: Edge) -> Chain {
        if edge.0[0] == edge.0[1] {
            return Chain::Bare([self.stand_in(edge.0[0]); 2]);
        } else if let Some(points) = self.survey.known().chains.get(&edge) {
            return Chain::Parted(Arc::clone(points));
        }
        let (reach, mut near) = (edge.reach(), SmallVec::<[Weld; 4]>::new());
        let is_near = |corner: Weld| -> bool {
            let by_end = |end: &Weld| end.position().distance(corner.position()) <= reach;
            !edge.0.contains(&corner) && (edge.passes(corner, reach) || edge.0.iter().any(by_end))
        };
        self.for_each_corner(
            |bounds| edge.meets(bounds, reach),
            |corner| near.extend(is_near(corner).then_some(corner)),
        );
        if near.is_empty() {
            return Chain::Bare(edge.0);
        }
        let ends: [Weld; 2] = edge.0.map(|end| self.stand_in(end));
        let on_edge = near.into_iter().filter(|&corner| edge.passes(corner, reach)).collect();
        let stand_ins = self.without_strays(edge, on_edge).into_iter().map(|corner| self.stand_in(corner));
        let mut points: Vec<Weld> = edge
            .through(stand_ins.filter(|&point| !ends.contains(&point) && edge.passes(point, 2.0 * reach)).collect());
        let last: usize = points.len() - 1;
        [points[0], points[last]] = ends;
        Chain::Parted(Arc::clone(self.survey.known().chains.entry(edge).or_insert(points.into())))
    }

    /// Drops the corners that a shorter edge along this one passes by. That edge has less reach, and the two would
    /// otherwise be parted differently.
    fn without_strays(&self, edge: Edge, corners: Vec<Weld>) -> Vec<Weld> {
        if corners.is_empty() {
            return corners;
        }
        let (reach, mut shorter) = (edge.reach(), Vec::<([f64; 2], Edge)>::new());
        self.for_each_edge(
            |bounds| edge.meets(bounds, reach),
            |_, other| {
                let [a, b] = other.0.map(|end| edge.locate(end));
                if a.1.max(b.1) <= reach && other.reach() < reach {
                    shorter.push(([a.0.min(b.0), a.0.max(b.0)], other));
                }
            },
        );
        shorter.sort_unstable_by(|a, b| b.0[0].total_cmp(&a.0[0]).then(a.1.cmp(&b.1)));
        let mut corners: Vec<Weld> = edge.through(corners);
        // Of the shorter edges that start before a corner, the one that goes on farthest.
        let mut cover: Option<([f64; 2], Edge)> = None;
        corners.retain(|&corner| {
            let place: f64 = edge.locate(corner).0;
            while let Some(next) = shorter.pop_if(|next| next.0[0] < place) {
                cover = cover.filter(|cover| cover.0[1] >= next.0[1]).or(Some(next));
            }
            let strays = |other: Edge| other.passes(corner, f64::INFINITY) && !other.passes(corner, other.reach());
            !edge.0.contains(&corner) && !cover.is_some_and(|(_, other)| strays(other))
        });
        corners
    }

    /// The corner that stands for all those that are too near this one to tell apart: the least.
    fn stand_in(&self, corner: Weld) -> Weld {
        if let Some(&known) = self.survey.known().stand_ins.get(&corner) {
            return known;
        }
        let (reach, mut least) = (self.corner_reach(corner), corner);
        self.for_each_corner(
            |bounds| boxes_meet(bounds, corner.bounds(reach)),
            |other| {
                let distance: f64 = other.position().distance(corner.position());
                if other < least && distance <= reach && distance <= self.corner_reach(other) {
                    least = other;
                }
            },
        );
        self.survey.known().stand_ins.insert(corner, least);
        least
    }

    /// That of the shortest edge that ends at a corner.
    fn corner_reach(&self, corner: Weld) -> f64 {
        let mut shortest: Option<f64> = None;
        self.for_each_edge(
            |bounds| boxes_meet(bounds, corner.bounds(0.0)),
            |_, edge| {
                if edge.0.contains(&corner) {
                    shortest = Some(edge.length().min(shortest.unwrap_or(f64::INFINITY)));
                }
            },
        );
        shortest.map_or(0.0, join_distance)
    }

    /// Calls `found` for the corners in the `wanted` boxes, once for each body that has them.
    fn for_each_corner(&self, wanted: impl Fn([DVec3; 2]) -> bool, mut found: impl FnMut(Weld)) {
        self.for_each_body(&wanted, |body| self.bodies[body].edges.corners().search(&wanted, &mut found));
    }

    /// Calls `found` for the edges in the `wanted` boxes, with their body.
    pub(super) fn for_each_edge(&self, wanted: impl Fn([DVec3; 2]) -> bool, mut found: impl FnMut(u32, Edge)) {
        self.for_each_body(&wanted, |body| {
            self.bodies[body].edges.edges().search(&wanted, &mut |edge| found(body, edge))
        });
    }
}

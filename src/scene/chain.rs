//! The chain of an edge: its ends, and the corners that lie on it.
//!
//! A chain depends only on the edge and the geometry near it, not on the polygon that requests it. So polygons that
//! share an edge always get the same chain.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::DVec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::tree::{box_around, boxes_meet};
use super::weld::{Edge, WELD_UNIT, Weld, join_distance};

/// Edges and their corners, searchable by bounding box.
pub(super) trait Wireframe {
    /// Calls `found` at least once for each corner whose [box](corner_box) is `wanted`.
    fn for_each_corner(&self, wanted: impl Fn([DVec3; 2]) -> bool, found: impl FnMut(Weld));

    /// Calls `found` at least once for each edge whose [box](edge_box) is `wanted`.
    fn for_each_edge(&self, wanted: impl Fn([DVec3; 2]) -> bool, found: impl FnMut(Edge));
}

pub(super) fn corner_box(corner: Weld) -> [DVec3; 2] {
    corner.bounds(WELD_UNIT)
}

/// A box that contains every point that the edge's chain can have.
pub(super) fn edge_box(edge: Edge) -> [DVec3; 2] {
    box_around(edge.0.map(Weld::position), 3.0 * edge.reach() + WELD_UNIT)
}

/// Finds the chains of one wireframe, and caches those that have nearby corners.
#[derive(Default)]
pub(super) struct Chains(Mutex<Known>);

#[derive(Default)]
struct Known {
    parted: FxHashMap<Edge, Arc<[Weld]>>,
    stand_ins: FxHashMap<Weld, Weld>,
}

/// Runs from the edge's first end to its second. Each point represents all the corners that coincide with it.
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

impl Chains {
    fn known(&self) -> MutexGuard<'_, Known> {
        // Every change leaves the data consistent, so a poisoned lock is safe to use.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn of(&self, wires: &impl Wireframe, edge: Edge) -> Chain {
        if edge.0[0] == edge.0[1] {
            return Chain::Bare([self.stand_in(wires, edge.0[0]); 2]);
        } else if let Some(points) = self.known().parted.get(&edge) {
            return Chain::Parted(Arc::clone(points));
        }
        let (reach, mut near) = (edge.reach(), SmallVec::<[Weld; 4]>::new());
        let is_near = |corner: Weld| !edge.0.contains(&corner) && edge.is_near(corner);
        wires.for_each_corner(edge.meeting(reach), |corner| near.extend(is_near(corner).then_some(corner)));
        if near.is_empty() {
            return Chain::Bare(edge.0);
        }
        let ends: [Weld; 2] = edge.0.map(|end| self.stand_in(wires, end));
        let on_edge = near.into_iter().filter(|&corner| edge.passes(corner, reach)).collect();
        let stand_ins = without_strays(wires, edge, on_edge).into_iter().map(|corner| self.stand_in(wires, corner));
        let mut points: Vec<Weld> = edge
            .through(stand_ins.filter(|&point| !ends.contains(&point) && edge.passes(point, 2.0 * reach)).collect());
        let last: usize = points.len() - 1;
        [points[0], points[last]] = ends;
        Chain::Parted(Arc::clone(self.known().parted.entry(edge).or_insert(points.into())))
    }

    /// The representative of the corners that are too close to `corner` to tell apart: the least by [`Weld`] order.
    fn stand_in(&self, wires: &impl Wireframe, corner: Weld) -> Weld {
        if let Some(&known) = self.known().stand_ins.get(&corner) {
            return known;
        }
        let (reach, mut least) = (corner_reach(wires, corner), corner);
        wires.for_each_corner(
            |bounds| boxes_meet(bounds, corner.bounds(reach)),
            |other| {
                let distance: f64 = other.position().distance(corner.position());
                if other < least && distance <= reach && distance <= corner_reach(wires, other) {
                    least = other;
                }
            },
        );
        self.known().stand_ins.insert(corner, least);
        least
    }
}

/// Drops the corners that a shorter edge along this one does not join. The shorter edge has a smaller join distance, so
/// the two edges would otherwise be split differently.
fn without_strays(wires: &impl Wireframe, edge: Edge, corners: Vec<Weld>) -> Vec<Weld> {
    if corners.is_empty() {
        return corners;
    }
    let (reach, mut shorter) = (edge.reach(), Vec::<([f64; 2], Edge)>::new());
    wires.for_each_edge(edge.meeting(reach), |other| {
        let [a, b] = other.0.map(|end| edge.locate(end));
        if a.1.max(b.1) <= reach && other.reach() < reach {
            shorter.push(([a.0.min(b.0), a.0.max(b.0)], other));
        }
    });
    shorter.sort_unstable_by(|a, b| b.0[0].total_cmp(&a.0[0]).then(a.1.cmp(&b.1)));
    let mut corners: Vec<Weld> = edge.through(corners);
    // Of the shorter edges that start before the current corner, the one that extends farthest.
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

/// The join distance of the shortest edge that ends at `corner`.
fn corner_reach(wires: &impl Wireframe, corner: Weld) -> f64 {
    let mut shortest: Option<f64> = None;
    wires.for_each_edge(
        |bounds| boxes_meet(bounds, corner.bounds(0.0)),
        |edge| {
            if edge.0.contains(&corner) {
                shortest = Some(edge.length().min(shortest.unwrap_or(f64::INFINITY)));
            }
        },
    );
    shortest.map_or(0.0, join_distance)
}

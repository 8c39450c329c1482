//! Finds outlines and junctions by searching the edges and corners of a scene's bodies.

use std::sync::Arc;

use glam::DVec3;
use smallvec::SmallVec;

use super::junction::Junction;
use super::outline::{Outline, OutlinePoint};
use super::seam::{Seam, Side};
use crate::scene::chain::{Chain, Wireframe};
use crate::scene::facet::Facet;
use crate::scene::handle::FacetId;
use crate::scene::tree::boxes_meet;
use crate::scene::weld::{Edge, Weld};
use crate::scene::world::Scene;

impl Wireframe for Scene {
    fn for_each_corner(&self, wanted: impl Fn([DVec3; 2]) -> bool, mut found: impl FnMut(Weld)) {
        self.for_each_body(&wanted, |body| self.bodies[body].edges.corners().search(&wanted, &mut found));
    }

    fn for_each_edge(&self, wanted: impl Fn([DVec3; 2]) -> bool, mut found: impl FnMut(Edge)) {
        self.for_each_body(&wanted, |body| self.bodies[body].edges.edges().search(&wanted, &mut found));
    }
}

impl Scene {
    pub(super) fn find_outline(&self, facet: &Facet) -> Outline {
        let (mut points, mut corners) = (SmallVec::<[OutlinePoint; 4]>::new(), SmallVec::<[u32; 4]>::new());
        for number in 0..facet.corners.len() {
            let [from, to] = facet.edge(number).map(|corner| Weld::new(corner.position));
            let edge: Edge = Edge::new(from, to);
            let chain: Chain = self.survey.chains.of(self, edge);
            let last: usize = chain.points().len() - 1;
            corners.push(points.len() as u32);
            points.extend((0..last).map(|step| {
                let index: usize = if from <= to { step } else { last - step };
                let place: f64 = own_place(chain.place(edge, index), from <= to);
                let position: DVec3 = chain.points()[index].position();
                OutlinePoint { position, grid: facet.grid_on(number, place), edge: number as u8, place }
            }));
        }
        Outline::new(points, &corners)
    }

    pub(super) fn junction(&self, point: Weld) -> Arc<Junction> {
        if let Some(known) = self.survey.known().junctions.get(&point) {
            return Arc::clone(known);
        }
        let mut sides: Vec<(Weld, Side)> = Vec::new();
        let wanted = |bounds| boxes_meet(bounds, point.bounds(0.0));
        self.for_each_body(&wanted, |body| {
            self.bodies[body].edges.edges().search(&wanted, &mut |edge| self.add_sides(point, body, edge, &mut sides));
        });
        sides.sort_unstable_by_key(|(end, side)| (*end, side.facet, side.edge, side.forwards));
        let seam = |sides: &[(Weld, Side)]| Seam::new(self, [point, sides[0].0], sides.iter().map(|it| it.1).collect());
        let seams: Box<[Seam]> = sides.chunk_by(|a, b| a.0 == b.0).map(seam).collect();
        let keeper: Option<(usize, f64)> = self.keeper(sides.iter().map(|(_, side)| side.facet));
        let junction: Junction = Junction {
            point,
            keeper: keeper.map(|(index, _)| sides[index].1.facet),
            reach: keeper.map_or(0.0, |(_, reach)| reach),
            is_continuous: seams.iter().all(|seam| seam.is_continuous || seam.sides.len() == 1),
            seams,
        };
        Arc::clone(self.survey.known().junctions.entry(point).or_insert(Arc::new(junction)))
    }

    /// Adds a side, with its far end, for each part of `edge` that starts at `point` and each of the body's faces on
    /// it.
    fn add_sides(&self, point: Weld, body: u32, edge: Edge, sides: &mut Vec<(Weld, Side)>) {
        if edge.locate(point).1 > 3.0 * edge.reach() {
            return;
        }
        let chain: Chain = self.survey.chains.of(self, edge);
        let Some(here) = chain.find(edge, point) else { return };
        for next in [here.wrapping_sub(1), here + 1].into_iter().filter(|&next| next < chain.points().len()) {
            sides.extend(self.bodies[body].edges.users(edge).iter().map(|&(face, number)| {
                let facet: FacetId = FacetId { body, face };
                let along_edge: bool = Weld::new(self.face(facet).corners[usize::from(number)].position) == edge.0[0];
                let places: [f64; 2] = [here, next].map(|index| own_place(chain.place(edge, index), along_edge));
                (chain.points()[next], Side { facet, edge: number, places, forwards: along_edge == (next > here) })
            }));
        }
    }

    /// Among `facets`, the one whose relief reaches farthest: its index in the iterator, and that reach.
    pub(super) fn keeper(&self, facets: impl Iterator<Item = FacetId>) -> Option<(usize, f64)> {
        let displaced = facets.enumerate().filter(|&(_, id)| self.facet(id).cells.is_some());
        let reaches = displaced.map(|(index, id)| (index, id, self.reach(id)));
        let farthest = reaches.min_by(|a, b| b.2.total_cmp(&a.2).then(a.1.cmp(&b.1)));
        farthest.map(|(index, _, reach)| (index, reach))
    }
}

/// Converts a position along an [`Edge`] to that of a facet which traverses it `forwards` or backwards.
fn own_place(place: f64, forwards: bool) -> f64 {
    if forwards { place } else { 1.0 - place }
}

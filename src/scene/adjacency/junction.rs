//! A junction: a point of some outlines, and the seams that leave it.

use std::sync::Arc;

use super::outline::own_place;
use super::seam::{Seam, Side};
use crate::scene::chain::Chain;
use crate::scene::handle::FacetId;
use crate::scene::tree::boxes_meet;
use crate::scene::weld::{Edge, Weld};
use crate::scene::world::Scene;

/// The facets that meet at a point share one, so it costs no more than they do, however many they are.
pub(crate) struct Junction {
    pub point: Weld,
    /// Each starts at the point. They are in order of their other end.
    pub seams: Box<[Seam]>,
    /// The facet whose shell's box holds the caps here. `None` if all are plain.
    pub keeper: Option<FacetId>,
    /// No relief that ends at the point is farther from it.
    pub reach: f64,
    /// One relief goes on across every seam that is not an open border.
    pub is_continuous: bool,
}

impl Junction {
    /// The place in `seams` of the one that leads to a point.
    pub fn place_of(&self, end: Weld) -> Option<usize> {
        self.seams.binary_search_by_key(&end, |seam| seam.ends[1]).ok()
    }

    pub fn seam_to(&self, end: Weld) -> Option<&Seam> {
        self.place_of(end).map(|place| &self.seams[place])
    }

    /// Every facet that meets here. Each walks in along one seam, and out along another.
    pub fn facets(&self) -> impl Iterator<Item = FacetId> + '_ {
        self.seams.iter().flat_map(|seam| &seam.sides).filter(|side| side.forwards).map(|side| side.facet)
    }
}

impl Scene {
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

    /// Adds the parts of an edge that start at `point`, for each of a body's faces on it, each with its other end.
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

    /// Of some facets, the one with relief that reaches farthest: its place among them, and that reach.
    pub(super) fn keeper(&self, facets: impl Iterator<Item = FacetId>) -> Option<(usize, f64)> {
        let displaced = facets.enumerate().filter(|&(_, id)| self.facet(id).cells.is_some());
        let reaches = displaced.map(|(index, id)| (index, id, self.reach(id)));
        let farthest = reaches.min_by(|a, b| b.2.total_cmp(&a.2).then(a.1.cmp(&b.1)));
        farthest.map(|(index, _, reach)| (index, reach))
    }
}

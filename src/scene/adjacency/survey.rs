//! Surveys a facet's surroundings on first use, and invalidates the result after a nearby edit.

use std::sync::Arc;

use glam::DVec3;

use super::cache::{Known, Memo, Surveyed};
use super::junction::Junction;
use super::outline::Outline;
use super::seam::Seam;
use crate::scene::body::Body;
use crate::scene::chain::Chains;
use crate::scene::facet::Facet;
use crate::scene::girth::STEEPEST_MITRE;
use crate::scene::handle::{FacetId, MaterialId};
use crate::scene::log::Edit;
use crate::scene::tree::{box_around, boxes_meet};
use crate::scene::weld::Weld;
use crate::scene::world::Scene;

impl Scene {
    /// The distance within which a facet's surroundings can change its relief, by a fade or by the steepest mitre.
    pub(crate) fn influence(&self, id: FacetId) -> f64 {
        let facet: &Facet = self.facet(id);
        let own = || self.materials[facet.material.0.slot].influence(self.held(id));
        facet.cells.map_or(0.0, |_| own().max(STEEPEST_MITRE * self.depth(facet)))
    }

    /// Builds the indexes that a survey searches, so that the first survey does not have to.
    pub(crate) fn prepare_surveys(&self) {
        self.bodies.iter().for_each(|(_, body)| body.edges.prepare());
    }

    #[inline]
    pub(crate) fn outline(&self, id: FacetId) -> &Arc<Outline> {
        let facet: &Facet = self.facet(id);
        facet.surveyed.outline.get_or_init(|| {
            let region: [DVec3; 2] = self.face(id).bounds(self.influence(id));
            self.survey.known().surveyed.push((region, id));
            Arc::new(self.find_outline(facet))
        })
    }

    /// One for each point of the facet's outline.
    pub(crate) fn junctions(&self, id: FacetId) -> &[Arc<Junction>] {
        let points = || self.outline(id).points.iter().map(|point| Weld::new(point.position));
        self.facet(id).surveyed.junctions.get_or_init(|| points().map(|point| self.junction(point)).collect())
    }

    /// The seams along a facet's outline, each in the facet's direction, with the index of the facet's own side and the
    /// junctions at its ends.
    pub(crate) fn seams(&self, id: FacetId) -> impl Iterator<Item = (&Seam, usize, [&Junction; 2])> {
        self.seams_from(id, 0..self.outline(id).points.len())
    }

    /// The [seams](Self::seams) whose bounding boxes intersect `region`. Other seams on the same edges are not visited.
    pub(crate) fn seams_near(
        &self,
        id: FacetId,
        region: [DVec3; 2],
    ) -> impl Iterator<Item = (&Seam, usize, [&Junction; 2])> {
        let (facet, points) = (self.facet(id), &self.outline(id).points);
        let starts = (0..facet.corners.len()).flat_map(move |edge| {
            let [from, to] = facet.edge(edge).map(|corner| corner.position);
            let ruler: DVec3 = (to - from) / from.distance_squared(to);
            let middle: f64 = (region[0].midpoint(region[1]) - from).dot(ruler);
            let spread: f64 = (region[1] - region[0]).dot(ruler.abs()) / 2.0;
            let before = |place: f64| points.partition_point(|point| (point.edge, point.place) <= (edge as u8, place));
            before((middle - spread).max(0.0)) - 1..before(middle + spread)
        });
        let is_near = move |seam: &Seam| boxes_meet(box_around(seam.ends.map(Weld::position), 0.0), region);
        self.seams_from(id, starts).filter(move |(seam, ..)| is_near(seam))
    }

    /// The seams that start at some points of a facet's outline.
    fn seams_from(
        &self,
        id: FacetId,
        starts: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = (&Seam, usize, [&Junction; 2])> {
        let (points, junctions) = (&self.outline(id).points, self.junctions(id));
        starts.filter_map(move |start| {
            let (from, to) = (&*junctions[start], &*junctions[(start + 1) % junctions.len()]);
            let seam: &Seam = from.seam_to(to.point)?;
            Some((seam, seam.side_of(id, points[start].edge)?, [from, to]))
        })
    }

    /// Call after a change to the scene's bounding boxes, or to any facet's cached query data.
    pub(in crate::scene) fn forget_query_hierarchies(&mut self) {
        self.query_hierarchies = Default::default();
    }

    /// Invalidates the bounds that queries have cached for a material's facets.
    pub(in crate::scene) fn forget_query_bounds(&mut self, material: MaterialId) {
        self.forget_query_hierarchies();
        for &body in &self.materials[material.0.slot].bodies {
            let Body { uses, polygons, .. } = &mut self.bodies[body];
            for &slot in &uses[&material].polygons {
                let facets = polygons[slot].faces.iter_mut().filter_map(|face| face.facet.get_mut());
                facets.for_each(|facet| facet.surveyed.seams = Memo::default());
            }
        }
    }

    /// Invalidates the survey of every facet whose surroundings intersect `region`.
    pub(in crate::scene) fn forget(&mut self, region: [DVec3; 2]) {
        let Known { surveyed, .. } = std::mem::take(&mut *self.survey.known());
        self.survey.chains = Chains::default();
        self.forget_query_hierarchies();
        self.survey.watched.extend(surveyed);
        self.log.add(Edit::Region(region));
        for id in self.survey.watched.drain(region) {
            self.log.add(Edit::Forgot(id));
            if let Some(facet) = self.bodies[id.body].face_mut(id.face).facet.get_mut() {
                facet.surveyed = Surveyed::default();
            }
        }
    }
}

//! The descent through the shells, nearest first.

use glam::DVec3;
use smallvec::SmallVec;

use super::probe::{Kind, Piece, Probe, padded};
use super::seams::KeptSeams;
use crate::scene::{Branch, Facet, FacetId, InstanceRef, Node, Outline, Scene};
use crate::surface::{Displaced, SurfacePoint, slack};

impl Scene {
    /// The instances whose boxes a probe enters, nearest first, each with how far along that is.
    pub(super) fn instances_met(&self, probe: &impl Probe) -> SmallVec<[(f64, InstanceRef<'_>); 4]> {
        let (mut met, enters) = (SmallVec::<[(f64, InstanceRef<'_>); 4]>::new(), |bounds| probe.enters(padded(bounds)));
        self.for_each_instance(
            |bounds| enters(bounds).is_some(),
            |instance| met.extend(enters(instance.bounds()).map(|distance| (distance, instance))),
        );
        met.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.id.cmp(&b.1.id)));
        met
    }

    /// Hands a probe the triangles that are near it, but for those of instances.
    pub(super) fn walk(&self, probe: &mut impl Probe) {
        self.roots().into_iter().for_each(|root| self.descend(root, probe));
    }

    fn descend(&self, branch: Branch<'_>, probe: &mut impl Probe) {
        let mut entered: SmallVec<[(f64, Node<'_>); 8]> = SmallVec::new();
        self.for_each_child(branch, |bounds: [DVec3; 2], node| {
            if let Some(distance) = probe.enters(padded(bounds)) {
                entered.push((distance, node));
            }
        });
        entered.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for &(distance, node) in &entered {
            match node {
                _ if distance > probe.limit() => break,
                Node::Branch(branch) => self.descend(branch, probe),
                Node::Facet(id) => self.visit(id, probe),
            }
        }
    }

    fn visit(&self, id: FacetId, probe: &mut impl Probe) {
        let facet: &Facet = self.facet(id);
        if facet.cells.is_some() {
            let seams: &KeptSeams = self.kept_seams(id, facet);
            if let Some(relief) = probe.enters(seams.bounds).and_then(|_| Displaced::new(self, id)) {
                probe.search(&relief);
                seams.visit(self, probe);
            }
            return;
        }
        let outline: &Outline = self.outline(id);
        for triangle in &outline.triangles {
            let corners: [SurfacePoint; 3] = triangle.map(|number| {
                let point = &outline.points[number as usize];
                SurfacePoint { position: point.position, facet: id, grid: point.grid - facet.chart.origin }
            });
            probe.take(&Piece::new(corners, Kind::Face, slack(facet, 0.0)));
        }
    }
}

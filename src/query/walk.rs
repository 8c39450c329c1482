//! The descent through the shells, nearest first.

use glam::DVec3;
use smallvec::SmallVec;

use super::probe::{Kind, PADDING, Piece, Probe};
use crate::scene::{Branch, Facet, FacetId, Node, Outline, Scene};
use crate::surface::{Displaced, ROUNDING, SurfacePoint, slack};

impl Scene {
    /// Hands a probe the triangles that are near it.
    pub(super) fn walk(&self, probe: &mut impl Probe) {
        self.roots().into_iter().for_each(|root| self.descend(root, probe));
    }

    fn descend(&self, branch: Branch<'_>, probe: &mut impl Probe) {
        let mut entered: SmallVec<[(f64, Node<'_>); 8]> = SmallVec::new();
        self.for_each_child(branch, |[low, high]: [DVec3; 2], node| {
            let padding: f64 = (high - low).element_sum() * PADDING + low.abs().element_sum() * 4.0 * ROUNDING;
            if let Some(distance) = probe.enters([low - padding, high + padding]) {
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
        if let Some(relief) = Displaced::new(self, id) {
            probe.search(&relief);
            return self.visit_seams(&relief, probe);
        }
        let (facet, outline): (&Facet, &Outline) = (self.facet(id), self.outline(id));
        for triangle in &outline.triangles {
            let corners: [SurfacePoint; 3] = triangle.map(|number| {
                let point = &outline.points[number as usize];
                SurfacePoint { position: point.position, facet: id, grid: point.grid - facet.chart.origin }
            });
            probe.take(&Piece::new(corners, Kind::Face, slack(facet, 0.0)));
        }
    }
}

//! The descent through the shells, nearest first.

use glam::DVec3;
use smallvec::SmallVec;

use super::Query;
use super::coarse::Coarse;
use super::filter::Filtered;
use super::probe::{Kind, Piece, Probe, padded};
use super::seams::KeptSeams;
use crate::scene::{Branch, Facet, FacetId, InstanceRef, Node, Outline, Scene};
use crate::surface::{Displaced, SurfacePoint, slack};

impl<'a> Query<'a> {
    /// The instances whose boxes a probe enters, nearest first, each with how far along that is.
    pub(super) fn instances_met(&self, probe: &impl Probe) -> SmallVec<[(f64, InstanceRef<'a>); 4]> {
        let (mut met, enters) = (SmallVec::<[(f64, InstanceRef<'_>); 4]>::new(), |bounds| probe.enters(padded(bounds)));
        self.scene.for_each_instance(
            |bounds| enters(bounds).is_some(),
            |instance| {
                let distance: Option<f64> = enters(instance.bounds()).filter(|_| self.filter.may_see(&instance));
                met.extend(distance.map(|distance| (distance, instance)));
            },
        );
        met.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.id.cmp(&b.1.id)));
        met
    }

    /// Hands a probe the triangles that are near it: those of one instance, in the space of its variant, or else those
    /// of no instance.
    pub(super) fn walk(&self, instance: Option<&InstanceRef<'_>>, probe: &mut impl Probe) {
        let scene: &Scene = instance.map_or(self.scene, InstanceRef::scene);
        let coarse: Option<Coarse<'_>> = (self.tolerance > 0.0).then(|| Coarse::new(self, scene));
        let mut probe = Filtered::new(probe, &self.filter, scene, instance);
        scene.roots().into_iter().for_each(|root| scene.descend(root, coarse.as_ref(), &mut probe));
    }
}

impl Scene {
    fn descend(&self, branch: Branch<'_>, coarse: Option<&Coarse<'_>>, probe: &mut Filtered<'_, impl Probe>) {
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
                Node::Branch(branch) => self.descend(branch, coarse, probe),
                Node::Facet(id) => self.visit(id, coarse, probe),
            }
        }
    }

    fn visit(&self, id: FacetId, coarse: Option<&Coarse<'_>>, probe: &mut Filtered<'_, impl Probe>) {
        let facet: &Facet = self.facet(id);
        if facet.cells.is_some() {
            let seams: &KeptSeams =
                if coarse.is_some() { self.all_seams(id, facet) } else { self.open_seams(id, facet) };
            let Some(mut relief) = probe.enters(seams.bounds).and_then(|_| Displaced::new(self, id)) else { return };
            // A facet that is not seen may keep seams that are.
            if let Some(coarse) = coarse {
                if probe.sees(id) {
                    coarse.loosen(&mut relief);
                    coarse.visit_tiles(&relief, seams, probe);
                }
                return coarse.visit_seams(seams, probe);
            }
            probe.search(&relief, seams.bounds);
            return seams.visit(self, probe);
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

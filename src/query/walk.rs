//! The descent through the shells, nearest first.

use smallvec::SmallVec;

use super::Query;
use super::cache::Shelf;
use super::coarse::Coarse;
use super::filter::Filtered;
use super::hierarchy::{Hierarchy, Leaf};
use super::probe::{Flaps, Kind, Piece, Probe, padded};
use super::seams::{KeptSeams, Resolution};
use crate::scene::{Facet, FacetId, InstanceRef, Outline, Scene};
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
        let mut probe = Filtered::new(probe, &self.filter, scene, instance);
        let shelf: Shelf<'_> = Shelf { scene, cache: self.scene.cache() };
        match self.tolerance > 0.0 {
            true => scene.walk_coarse(&Coarse::new(shelf, self.tolerance), &mut probe),
            false => scene.walk_full(&shelf, &mut probe),
        }
    }
}

impl Scene {
    /// Flaps and seams cost the most, so they wait until the faces have brought the probe's limit as near as they can.
    #[inline]
    fn walk_full(&self, shelf: &Shelf<'_>, probe: &mut impl Probe) {
        let mut waiting: SmallVec<[(FacetId, &KeptSeams, Flaps); 8]> = SmallVec::new();
        Hierarchy::new(self, Resolution::Full).search(probe, &mut |&Leaf { id, ref seams }, probe| {
            let Some(seams) = seams else { return self.visit_plain(id, probe) };
            let mut flaps: Flaps = Flaps::Done;
            if probe.crosses(&seams.slabs)
                && let Some(relief) = Displaced::new(self, id)
            {
                flaps = probe.search(&relief, seams.bounds);
            }
            if flaps == Flaps::Left || !seams.is_empty() {
                waiting.push((id, seams, flaps));
            }
        });
        for &(id, ..) in waiting.iter().filter(|it| it.2 == Flaps::Left) {
            if probe.limit() >= 0.0
                && let Some(relief) = Displaced::new(self, id)
            {
                probe.search_flaps(&relief);
            }
        }
        waiting.iter().for_each(|(_, seams, _)| seams.visit(shelf, probe));
    }

    fn walk_coarse(&self, coarse: &Coarse<'_>, probe: &mut Filtered<'_, impl Probe>) {
        Hierarchy::new(self, Resolution::Coarse).search(probe, &mut |&Leaf { id, ref seams }, probe| {
            let Some(seams) = seams else { return self.visit_plain(id, probe) };
            // A facet that is not seen may keep seams that are.
            if probe.sees(id)
                && let Some(mut relief) = Displaced::new(self, id)
            {
                coarse.loosen(&mut relief);
                coarse.visit_tiles(&relief, seams, probe);
            }
            coarse.visit_seams(seams, probe);
        });
    }

    fn visit_plain(&self, id: FacetId, probe: &mut impl Probe) {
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

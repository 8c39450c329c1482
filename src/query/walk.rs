//! The search of a scene and its instances, nearest first.

use smallvec::SmallVec;

use super::Query;
use super::cache::Shelf;
use super::cast::Cast;
use super::coarse::Coarse;
use super::filter::Filtered;
use super::hierarchy::{Hierarchy, Leaf};
use super::probe::{Probe, padded};
use super::seams::Resolution;
use crate::scene::{InstanceRef, Scene};
use crate::surface::Displaced;

impl<'a> Query<'a> {
    /// The instances whose boxes a probe enters, nearest first, each with its entry distance.
    #[inline]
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

    /// Passes a probe the triangles that are near it. With an `instance`, those are its triangles, in the space of its
    /// variant. Otherwise they are the triangles outside all instances.
    pub(super) fn walk(&self, instance: Option<&InstanceRef<'_>>, probe: &mut impl Probe) {
        let scene: &Scene = instance.map_or(self.scene, InstanceRef::scene);
        let mut probe = Filtered::new(probe, &self.filter, scene, instance);
        let coarse: Option<Coarse<'_>> =
            (self.tolerance > 0.0).then(|| Coarse::new(Shelf::new(self.scene, scene), self.tolerance));
        let resolution: Resolution = if coarse.is_some() { Resolution::Coarse } else { Resolution::Full };
        Hierarchy::new(scene, resolution)
            .search(&mut probe, &mut |leaf, probe| scene.visit(leaf, coarse.as_ref(), probe));
    }

    /// As [`walk`](Self::walk) for a ray, which has a faster path at full resolution.
    #[inline]
    pub(super) fn walk_ray(&self, instance: Option<&InstanceRef<'_>>, cast: &mut Cast<'_>) {
        if self.tolerance > 0.0 {
            return self.walk(instance, cast);
        }
        let scene: &Scene = instance.map_or(self.scene, InstanceRef::scene);
        scene.run_course(&Shelf::new(self.scene, scene), &mut Filtered::new(cast, &self.filter, scene, instance));
    }
}

impl Scene {
    fn visit(&self, &Leaf { id, ref seams }: &Leaf, coarse: Option<&Coarse<'_>>, probe: &mut Filtered<'_, impl Probe>) {
        let Some(seams) = seams else { return self.hand_plain(id, probe) };
        // A facet that is filtered out may keep seams that are not.
        let relief: Option<Displaced<'_>> = Displaced::new(self, id).filter(|_| probe.sees(id));
        let Some(coarse) = coarse else {
            relief.into_iter().for_each(|relief| relief.search(seams.bounds, probe));
            return seams.visit(self, probe, |_, strip, probe| strip.visit(self, probe));
        };
        if let Some(mut relief) = relief {
            coarse.loosen(&mut relief);
            coarse.visit_tiles(&relief, seams, probe);
        }
        coarse.visit_seams(seams, probe);
    }
}

//! The seams that a facet keeps: those to search when a probe enters its box.
//!
//! They are listed once, with bounds that hold for any heights within the shells, so a height edit leaves them alone.

use glam::DVec3;

use super::caps::Cap;
use super::probe::{Probe, padded};
use super::strips::Strip;
use crate::key::fresh_stamp;
use crate::scene::{Facet, FacetId, Junction, Scene, box_around};
use crate::surface::{Displaced, Joint};

pub(super) struct KeptSeams {
    /// Around them and the facet's own relief. The scene's box is wider, as it leaves room for any neighbours.
    pub bounds: [DVec3; 2],
    pub strips: Box<[Strip]>,
    pub caps: Box<[Cap]>,
    /// No other list has the same.
    pub stamp: u64,
}

impl KeptSeams {
    #[inline]
    pub fn visit(&self, scene: &Scene, probe: &mut impl Probe) {
        self.strips.iter().for_each(|strip| strip.visit(scene, probe));
        self.caps.iter().for_each(|cap| cap.visit(scene, probe));
    }
}

impl Scene {
    /// Those that may gape at full resolution.
    #[inline]
    pub(super) fn open_seams<'a>(&self, id: FacetId, facet: &'a Facet) -> &'a KeptSeams {
        facet.surveyed.seams.get(|| self.list_seams(id, &|joint| self.is_open(joint)))
    }

    /// At a tolerance, any may.
    #[inline]
    pub(super) fn all_seams<'a>(&self, id: FacetId, facet: &'a Facet) -> &'a KeptSeams {
        facet.surveyed.coarse.get(|| self.list_seams(id, &|_| true))
    }

    fn list_seams(&self, id: FacetId, is_open: &dyn Fn(&Joint) -> bool) -> KeptSeams {
        let kept = self.seams(id).filter(|(seam, own, _)| seam.keeper == Some(*own));
        let open = kept.flat_map(|(seam, ..)| Joint::all(self, seam)).filter(is_open);
        let mut junctions: Vec<&Junction> =
            self.junctions(id).iter().map(|junction| &**junction).filter(|it| it.keeper == Some(id)).collect();
        // An outline can pass one point twice.
        junctions.sort_unstable_by_key(|junction| junction.point);
        junctions.dedup_by_key(|junction| junction.point);
        let cap = |junction: &Junction| -> Option<Cap> {
            let joints: Vec<Joint> = junction.seams.iter().flat_map(|seam| Joint::all(self, seam)).collect();
            let may_gape: bool = joints.len() > 2 && joints.iter().any(is_open);
            may_gape.then(|| Cap::new(self, junction.point, joints))
        };
        let strips: Box<[Strip]> = open.map(|joint| Strip::new(self, joint)).collect();
        let caps: Box<[Cap]> = junctions.into_iter().filter_map(cap).collect();
        let boxes = Displaced::new(self, id).map(|relief| relief.bounds()).into_iter();
        let boxes = boxes.chain(strips.iter().map(|it| it.bounds)).chain(caps.iter().map(|it| it.bounds(self)));
        KeptSeams { bounds: padded(box_around(boxes.flatten(), 0.0)), strips, caps, stamp: fresh_stamp() }
    }

    fn is_open(&self, joint: &Joint) -> bool {
        let [own, other] = joint.borders(self);
        !own.continues(&other)
    }
}

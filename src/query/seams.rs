//! The seams that a facet keeps: those to search when a probe enters its box.
//!
//! They are listed once, with bounds that hold for any heights within the shells, so a height edit leaves them alone.

use super::caps::Cap;
use super::probe::Probe;
use super::strips::Strip;
use crate::scene::{FacetId, Junction, Scene, Seam};
use crate::surface::{Displaced, Joint};

struct KeptSeams {
    strips: Box<[Strip]>,
    caps: Box<[Cap]>,
}

impl Scene {
    #[inline]
    pub(super) fn visit_seams(&self, relief: &Displaced<'_>, probe: &mut impl Probe) {
        let seams: &KeptSeams = relief.facet.surveyed.seams.get(|| self.list_seams(relief.id));
        seams.strips.iter().for_each(|strip| strip.visit(self, probe));
        seams.caps.iter().for_each(|cap| cap.visit(self, probe));
    }

    fn list_seams(&self, id: FacetId) -> KeptSeams {
        let kept = self.seams(id).filter(|(seam, own, _)| seam.keeper == Some(*own));
        let open = kept.flat_map(|(seam, ..)| self.joints(seam)).filter(|joint| self.is_open(joint));
        let mut junctions: Vec<&Junction> =
            self.junctions(id).iter().map(|junction| &**junction).filter(|it| it.keeper == Some(id)).collect();
        // An outline can pass one point twice.
        junctions.sort_unstable_by_key(|junction| junction.point);
        junctions.dedup_by_key(|junction| junction.point);
        let cap = |junction: &Junction| -> Option<Cap> {
            let joints: Vec<Joint> = junction.seams.iter().flat_map(|seam| self.joints(seam)).collect();
            let may_gape: bool = joints.len() > 2 && joints.iter().any(|joint| self.is_open(joint));
            may_gape.then(|| Cap::new(self, junction.point, joints))
        };
        KeptSeams {
            strips: open.map(|joint| Strip::new(self, joint)).collect(),
            caps: junctions.into_iter().filter_map(cap).collect(),
        }
    }

    fn joints(&self, seam: &Seam) -> impl Iterator<Item = Joint> {
        Joint::all(seam, |side| self.facet(side.facet).cells.is_some())
    }

    fn is_open(&self, joint: &Joint) -> bool {
        let [own, other] = joint.borders(self);
        !own.continues(&other)
    }
}

//! The seams that a facet *keeps*: the strips and caps that are searched when a probe enters that facet's box.
//!
//! They are listed once, with bounds that are valid for any heights within the shells, so a height edit does not
//! invalidate them. Only the bounds of the facet's own relief use its actual heights, and only until its material is
//! first written to.

use std::sync::Arc;

use glam::DVec3;

use super::caps::Cap;
use super::probe::{Probe, padded};
use super::shell::Shell;
use super::strips::Strip;
use super::tree::Tree;
use crate::key::fresh_stamp;
use crate::scene::{Facet, FacetId, Junction, Scene, box_around};
use crate::surface::{Displaced, Joint};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Resolution {
    Full,
    /// At a tolerance.
    Coarse,
}

pub(super) struct KeptSeams {
    /// Bounds on the seams and the facet's own relief. The scene's box is wider, as it allows for any neighbours.
    pub bounds: [DVec3; 2],
    pub shell: Shell,
    pub strips: Box<[Strip]>,
    pub caps: Box<[Cap]>,
    /// Its leaves are the strips, followed by the caps.
    tree: Tree,
    /// A number that is unique to this list, for cache keys.
    pub stamp: u64,
}

impl KeptSeams {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.strips.is_empty() && self.caps.is_empty()
    }

    /// Passes a probe the caps that are near it, and calls `visit` with each nearby strip and its index.
    #[inline]
    pub fn visit<P: Probe>(&self, scene: &Scene, probe: &mut P, visit: impl Fn(usize, &Strip, &mut P)) {
        self.tree.search(probe, &mut |number, probe| match self.strips.get(number) {
            Some(strip) => visit(number, strip, probe),
            None => self.caps[number - self.strips.len()].visit(scene, probe),
        });
    }
}

impl Scene {
    /// The seams of a facet that may have a gap, which at a tolerance is all of them. `None` for a plain facet.
    pub(super) fn kept_seams(&self, id: FacetId, resolution: Resolution) -> Option<&Arc<KeptSeams>> {
        let facet: &Facet = self.facet(id);
        let memo = match resolution {
            Resolution::Full => &facet.surveyed.seams,
            Resolution::Coarse => &facet.surveyed.coarse,
        };
        facet.cells?;
        memo.get(|| Some(Arc::new(self.list_seams(&Displaced::new(self, id)?, resolution)))).as_ref()
    }

    fn list_seams(&self, relief: &Displaced<'_>, resolution: Resolution) -> KeptSeams {
        let (id, is_open) = (relief.id, |joint: &Joint| resolution == Resolution::Coarse || self.is_open(joint));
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
        let cap_boxes = caps.iter().map(|it| padded(it.bounds(self)));
        let boxes: Vec<[DVec3; 2]> = strips.iter().map(|it| it.bounds).chain(cap_boxes).collect();
        let shell: Shell = Shell::new(relief, self.lasting_offsets(relief, resolution));
        let bounds: [DVec3; 2] = padded(box_around(boxes.iter().chain([&shell.bounds]).flatten().copied(), 0.0));
        KeptSeams { bounds, shell, strips, caps, tree: Tree::new(boxes.into_iter()), stamp: fresh_stamp() }
    }

    /// Bounds on a facet's offsets that stay valid for as long as its [`KeptSeams`] do.
    fn lasting_offsets(&self, relief: &Displaced<'_>, resolution: Resolution) -> [f64; 2] {
        let map =
            relief.samples.map().filter(|_| resolution == Resolution::Full && !self.may_change_unnoticed(relief.facet));
        let range: Option<[f32; 2]> = map.and_then(|map| map.summary(relief.cells).extent.range());
        range.map_or([-relief.depth, relief.depth], |range| relief.offsets_of(relief.cells, range))
    }

    fn is_open(&self, joint: &Joint) -> bool {
        let [own, other] = joint.borders(self);
        !own.continues(&other)
    }
}

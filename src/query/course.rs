//! The order of a ray's search at full resolution: faces first, then seams, then flaps.
//!
//! Each stage can cost far more than the one before, so it runs only after the earlier stages have shortened the ray.

use smallvec::SmallVec;

use super::cache::{Key, Shelf};
use super::cast::Cast;
use super::filter::Filtered;
use super::hierarchy::{Hierarchy, Leaf};
use super::seams::{KeptSeams, Resolution};
use super::shell::Shell;
use super::strips::Strip;
use crate::scene::{FacetId, Scene};
use crate::surface::Displaced;

impl Scene {
    /// Passes a ray the triangles that it may hit.
    #[inline]
    pub(super) fn run_course(&self, shelf: &Shelf<'_>, ray: &mut Filtered<'_, Cast<'_>>) {
        let mut flaps: SmallVec<[(FacetId, &Shell, [f64; 2]); 8]> = SmallVec::new();
        let mut waiting: SmallVec<[&KeptSeams; 16]> = SmallVec::new();
        Hierarchy::new(self, Resolution::Full).search(ray, &mut |&Leaf { id, ref seams }, ray| {
            let Some(seams) = seams else { return self.hand_plain(id, ray) };
            if let Some(span) = seams.shell.span(ray.probe)
                && self.trace_face(id, seams, span, ray)
            {
                flaps.push((id, &seams.shell, span));
            }
            if !seams.is_empty() {
                waiting.push(seams);
            }
        });
        for seams in &waiting {
            let key = |strip: usize, number: u64| Key::Stretch { owner: seams.stamp, strip, number, tolerance: 0 };
            seams.visit(self, ray, |index, strip: &Strip, ray| shelf.visit_strip(strip, |it| key(index, it), ray));
        }
        for &(id, shell, span) in &flaps {
            self.trace_flaps(id, shell, ray.probe.left_of(span), ray.probe);
        }
    }

    /// Searches a facet over the span in which the ray is in its shell. Returns whether flaps remain to be searched.
    #[inline]
    fn trace_face(&self, id: FacetId, seams: &KeptSeams, span: [f64; 2], ray: &mut Filtered<'_, Cast<'_>>) -> bool {
        let Some(relief) = &Displaced::new(self, id) else { return false };
        match &seams.shell.fit {
            Some(fit) if ray.sees_all(id, relief.facet) => {
                relief.trace(&mut fit.tube(span, ray.probe), ray.probe);
                return seams.shell.has_flaps();
            }
            _ if ray.sees(id) => relief.search(seams.bounds, ray),
            _ => {}
        }
        false
    }

    #[inline]
    fn trace_flaps(&self, id: FacetId, shell: &Shell, span: [f64; 2], cast: &mut Cast<'_>) {
        if let Some(tube) = shell.fit.as_ref().filter(|_| span[0] <= span[1]).map(|fit| fit.tube(span, cast))
            && shell.may_meet_flaps(&tube)
            && let Some(relief) = Displaced::new(self, id)
        {
            relief.trace_flaps(&tube, cast);
        }
    }
}

//! Rebuilds members: caps the loops of open edges that remain inside a facet.

use super::Named;
use super::member::Member;
use super::retained::Seams;
use crate::key::mix;
use crate::scene::Scene;
use crate::surface::OpenEdges;
use crate::tessellator::part::Parts;

impl Seams {
    /// Caps the loops that remain inside a member, and removes the member if it has no parts and no links.
    pub(super) fn remake_member(&mut self, scene: &Scene, parts: &mut Parts, slot: u32) {
        let member: &Member = &self.members[slot];
        self.draft.begin(&member.caps);
        if member.open.len() >= 3 {
            self.cap_member(scene, parts, slot);
        }
        let member: &mut Member = &mut self.members[slot];
        self.draft.end(parts, &mut member.caps);
        if !member.has_parts() && member.links.is_empty() {
            self.members.remove(slot);
        }
    }

    fn cap_member(&mut self, scene: &Scene, parts: &mut Parts, slot: u32) {
        let (id, member) = (self.members.key(slot), &mut self.members[slot]);
        if member.open.capacity() > 8 * member.open.len() {
            member.open.shrink_to(2 * member.open.len());
        }
        // Sort by rank, since slots depend on earlier frames and ranks do not.
        let open: &mut OpenEdges<(u64, Named)> = &mut self.open_inside;
        for (&[from, to], &count) in &member.open {
            let edge = (if count > 0 { [from, to] } else { [to, from] }).map(|it| (parts[it.part].rank, it));
            open.edges.extend(std::iter::repeat_n(edge, count.unsigned_abs() as usize));
        }
        open.drain_loops(
            |_| true,
            |outline| {
                let rank: u64 = mix(outline[0].0, self.draft.count());
                let outline = outline.iter().map(|it| it.1);
                self.draft.writer(parts, scene, id, rank).cap(outline, false);
            },
        );
    }
}

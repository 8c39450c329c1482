//! Members: the facets that seams join, and what is left open inside each.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Named;
use super::retained::Seams;
use super::units::Units;
use super::writer::{Draft, Written};
use crate::key::mix;
use crate::scene::{FacetId, Scene};
use crate::surface::OpenEdges;
use crate::tessellator::part::Parts;
use crate::tessellator::pool::spilled;

/// How much of a facet its parts cover.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Cover {
    /// Some of it is culled, or a hole.
    pub has_gaps: bool,
    /// One bit for each edge that has lost a patch to culling.
    pub culled_edges: u32,
}

impl Cover {
    pub fn with(self, other: Self) -> Self {
        Self { has_gaps: self.has_gaps || other.has_gaps, culled_edges: self.culled_edges | other.culled_edges }
    }
}

#[derive(Default)]
pub(super) struct Member {
    /// Its plain part. It has that or patches.
    pub plain: Option<u32>,
    pub patches: u32,
    /// The patches that reach its edges, each with a bit for each of those.
    pub rim: SmallVec<[(u32, u32); 2]>,
    pub cover: Cover,
    /// Each with the edge that it is on.
    pub links: SmallVec<[(u32, u8); 4]>,
    /// Every seam on its outline is among those.
    pub is_linked: bool,
    /// One bit for each edge whose links are to be made again.
    pub changed_edges: u32,
    pub lines: Vec<u32>,
    /// Its cover has changed in a way that all its lines must follow.
    pub lines_changed: bool,
    /// The open edges between its own vertices, the lesser vertex first, and how much more often each is walked so.
    open: FxHashMap<[Named; 2], i32>,
    caps: Written,
}

impl Member {
    pub fn has_parts(&self) -> bool {
        self.plain.is_some() || self.patches > 0
    }

    pub fn bytes(&self) -> usize {
        spilled(&self.rim)
            + spilled(&self.links)
            + self.open.capacity() * 24
            + spilled(&self.caps)
            + self.lines.capacity() * 4
    }

    /// Adds an open edge, or with a `step` of −1 takes it back.
    fn count(&mut self, [from, to]: [Named; 2], step: i32) {
        let step: i32 = if from < to { step } else { -step };
        match self.open.entry([from.min(to), from.max(to)]).and_modify(|count| *count += step) {
            Entry::Occupied(entry) if *entry.get() == 0 => _ = entry.remove(),
            entry => _ = entry.or_insert(step),
        }
    }
}

pub(super) type Members = Units<FacetId, Member>;

/// What a unit has made, so that it can be taken back.
#[derive(Default)]
pub(super) struct Made {
    pub parts: Written,
    /// Each with its member.
    open: Vec<(u32, [Named; 2])>,
}

impl Made {
    /// Leaves an edge between two vertices of one member open.
    pub fn leave_open(&mut self, members: &mut Members, member: u32, edge: [Named; 2]) {
        if edge[0] != edge[1] {
            members.touch(member).count(edge, 1);
            self.open.push((member, edge));
        }
    }

    /// Takes back its open edges, and begins to make its parts again.
    pub fn undo(&mut self, members: &mut Members, draft: &mut Draft) {
        draft.begin(&self.parts);
        self.open.drain(..).for_each(|(member, edge)| members.touch(member).count(edge, -1));
    }

    pub fn bytes(&self) -> usize {
        spilled(&self.parts) + self.open.capacity() * size_of::<(u32, [Named; 2])>()
    }
}

impl Seams {
    /// Caps the loops that are left inside a member, or drops it if nothing is left of it.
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
        // Slots depend on what came before, and ranks do not.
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

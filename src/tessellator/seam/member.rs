//! The seam state of one facet, and the record of the open edges that other units leave in it.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Named;
use super::units::Units;
use super::writer::{Draft, Written};
use crate::scene::FacetId;
use crate::tessellator::pool::spilled;

/// How much of a facet its parts cover.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Cover {
    /// Part of the facet is culled or has a hole.
    pub has_gaps: bool,
    /// One bit for each edge that has lost a patch to culling.
    pub culled_edges: u32,
}

impl Cover {
    pub fn with(self, other: Self) -> Self {
        Self { has_gaps: self.has_gaps || other.has_gaps, culled_edges: self.culled_edges | other.culled_edges }
    }
}

/// The seam state of one facet: its parts, the units around it and its open edges.
#[derive(Default)]
pub(super) struct Member {
    /// The slot of its plain part. A member has either a plain part or patches.
    pub plain: Option<u32>,
    pub patches: u32,
    /// The patches that reach its edges, each with a bit for each edge that it reaches.
    pub rim: SmallVec<[(u32, u32); 2]>,
    pub cover: Cover,
    /// Its links, each with the edge that it is on.
    pub links: SmallVec<[(u32, u8); 4]>,
    /// Every seam on its outline has a link.
    pub is_linked: bool,
    /// One bit for each edge whose links must be rebuilt.
    pub changed_edges: u32,
    pub lines: Vec<u32>,
    /// Its cover has changed in a way that requires all its lines to be rebuilt.
    pub lines_changed: bool,
    /// The open edges between its own vertices, lesser vertex first. The count is the uses in that direction minus the
    /// uses in the other.
    pub open: FxHashMap<[Named; 2], i32>,
    pub caps: Written,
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

    /// Adds an open edge, or removes it if `step` is −1.
    fn count(&mut self, [from, to]: [Named; 2], step: i32) {
        let step: i32 = if from < to { step } else { -step };
        match self.open.entry([from.min(to), from.max(to)]).and_modify(|count| *count += step) {
            Entry::Occupied(entry) if *entry.get() == 0 => _ = entry.remove(),
            entry => _ = entry.or_insert(step),
        }
    }
}

pub(super) type Members = Units<FacetId, Member>;

/// The output of one unit, recorded so that it can be undone.
#[derive(Default)]
pub(super) struct Made {
    pub parts: Written,
    /// The open edges, each with its member.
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

    /// Removes the unit's open edges, and starts rebuilding its parts.
    pub fn undo(&mut self, members: &mut Members, draft: &mut Draft) {
        draft.begin(&self.parts);
        self.open.drain(..).for_each(|(member, edge)| members.touch(member).count(edge, -1));
    }

    pub fn bytes(&self) -> usize {
        spilled(&self.parts) + self.open.capacity() * size_of::<(u32, [Named; 2])>()
    }
}

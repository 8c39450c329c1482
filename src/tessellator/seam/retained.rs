//! The seams between a changing set of plain facets and patches.

use super::Named;
use super::borders::Borders;
use super::corner::{Corner, Loops};
use super::line::Line;
use super::link::Link;
use super::member::{Cover, Member, Members};
use super::units::Units;
use super::writer::Draft;
use crate::scene::{FacetId, Scene, Weld};
use crate::simd::bits;
use crate::surface::OpenEdges;
use crate::tessellator::part::{Part, Parts};
use crate::tessellator::patch::FIRST_EDGE_LABEL;

#[derive(Default)]
pub(crate) struct Seams {
    pub(super) members: Members,
    /// Keyed by member, and by the line's id within the member.
    pub(super) lines: Units<(u32, u64), Line>,
    /// Keyed by the corners at their ends, the one at the lesser point first.
    pub(super) links: Units<[u32; 2], Link>,
    pub(super) corners: Units<Weld, Corner>,
    // Working memory.
    pub(super) borders: Borders,
    pub(super) draft: Draft,
    pub(super) loops: Loops,
    pub(super) open_inside: OpenEdges<(u64, Named)>,
}

impl Seams {
    /// Adds a plain facet or a patch to `parts`. Until [`close`](Self::close), the seams there are out of date.
    pub fn add(&mut self, parts: &mut Parts, part: Part, mask: u32) -> u32 {
        let (member, slot) = (self.members.find_or_add(part.facet, Member::default), parts.insert(part, mask));
        let own: &mut Member = self.members.touch(member);
        let Some(placement) = parts[slot].placement() else {
            (own.plain, own.changed_edges) = (Some(slot), u32::MAX);
            return slot;
        };
        let edges: u32 = placement.patch.labels >> FIRST_EDGE_LABEL;
        own.changed_edges |= if own.patches == 0 { u32::MAX } else { edges };
        own.patches += 1;
        own.rim.extend((edges != 0).then_some((slot, edges)));
        for label in bits((placement.patch.labels % (1 << FIRST_EDGE_LABEL)).into()) {
            let new = || Line::new(label);
            let (count, line) =
                (self.lines.len(), self.lines.find_or_add((member, placement.lines[label as usize]), new));
            own.lines.extend((self.lines.len() > count).then_some(line));
            self.lines.touch(line).side(label).push(slot);
        }
        slot
    }

    /// The reverse of [`add`](Self::add).
    pub fn remove(&mut self, parts: &mut Parts, slot: u32) {
        let Some(member) = self.members.find(parts[slot].facet) else { return };
        let own: &mut Member = self.members.touch(member);
        match parts[slot].placement() {
            None => (own.plain, own.changed_edges) = (None, u32::MAX),
            Some(placement) => {
                own.patches -= 1;
                own.changed_edges |=
                    if own.patches == 0 { u32::MAX } else { placement.patch.labels >> FIRST_EDGE_LABEL };
                own.rim.retain(|patch| patch.0 != slot);
                for label in bits((placement.patch.labels % (1 << FIRST_EDGE_LABEL)).into()) {
                    let line: Option<u32> = self.lines.find((member, placement.lines[label as usize]));
                    line.into_iter().for_each(|line| self.lines.touch(line).side(label).retain(|it| *it != slot));
                }
            }
        }
        parts.remove(slot);
    }

    /// Sets the cover of a facet that has parts. By default the parts count as covering the whole facet.
    pub fn set_cover(&mut self, id: FacetId, cover: Cover) {
        let Some(member) = self.members.find(id).filter(|&member| self.members[member].cover != cover) else { return };
        let own: &mut Member = self.members.touch(member);
        let before: Cover = std::mem::replace(&mut own.cover, cover);
        own.lines_changed |= before.has_gaps != cover.has_gaps;
        own.changed_edges |= if own.lines_changed { u32::MAX } else { before.culled_edges ^ cover.culled_edges };
    }

    /// Drops a facet's links, which depend on its neighbours, after an edit nearby.
    pub fn forget(&mut self, parts: &mut Parts, id: FacetId) {
        let Some(member) = self.members.find(id) else { return };
        self.members.touch(member).is_linked = false;
        while let Some(&(link, _)) = self.members[member].links.last() {
            self.unlink(parts, link);
        }
    }

    /// Rebuilds every seam that a change has affected.
    pub fn close(&mut self, scene: &Scene, parts: &mut Parts) {
        for place in 0.. {
            let Some(member) = self.members.due(place) else { break };
            self.spread_changes(scene, member);
        }
        while let Some(line) = self.lines.next_due() {
            self.remake_line(scene, parts, line);
        }
        while let Some(link) = self.links.next_due() {
            self.remake_link(scene, parts, link);
        }
        while let Some(corner) = self.corners.next_due() {
            self.remake_corner(scene, parts, corner);
        }
        while let Some(member) = self.members.next_due() {
            self.remake_member(scene, parts, member);
        }
        self.borders.clear();
        self.draft.shrink();
        self.members.shrink();
        self.lines.shrink();
        self.links.shrink();
        self.corners.shrink();
    }

    /// Marks the links and lines that a member's changes affect as due.
    fn spread_changes(&mut self, scene: &Scene, member: u32) {
        if self.members[member].patches > 0 && !self.members[member].is_linked {
            self.link(scene, member);
        }
        let own: &mut Member = &mut self.members[member];
        let edges: u32 = std::mem::take(&mut own.changed_edges);
        own.links.iter().filter(|(_, edge)| edges >> edge & 1 != 0).for_each(|&(link, _)| _ = self.links.touch(link));
        if std::mem::take(&mut own.lines_changed) {
            own.lines.iter().for_each(|&line| _ = self.lines.touch(line));
        }
    }

    pub fn bytes(&self) -> usize {
        let units: usize = self.members.bytes(Member::bytes) + self.lines.bytes(Line::bytes);
        units + self.links.bytes(Link::bytes) + self.corners.bytes(Corner::bytes) + self.borders.bytes()
    }
}

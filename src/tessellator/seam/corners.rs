//! Rebuilds corners: the caps where the strips of links meet.
//!
//! ```text
//!   ───────a   b───────     The rungs of the links lead from facet to facet. Where a facet comes in at one vertex and
//!     A    │╲  │    B       goes out at another, as where a dividing line ends in its corner, the cap gets an edge
//!   ───────c───d───────     between them, and the facet is left with the reverse.
//! ```

use super::Named;
use super::corner::Loops;
use super::member::Made;
use super::retained::Seams;
use crate::key::mix;
use crate::scene::{FacetId, Scene};
use crate::tessellator::part::Parts;

impl Seams {
    pub(super) fn remake_corner(&mut self, scene: &Scene, parts: &mut Parts, slot: u32) {
        self.corners[slot].made.undo(&mut self.members, &mut self.draft);
        self.cap_corner(scene, parts, slot);
        self.draft.end(parts, &mut self.corners[slot].made.parts);
        if self.corners[slot].links.is_empty() {
            self.corners.remove(slot);
        }
    }

    fn cap_corner(&mut self, scene: &Scene, parts: &mut Parts, slot: u32) {
        self.gather_corners(slot);
        if self.loops.corners[0] != slot {
            self.corners.touch(self.loops.corners[0]);
            return;
        }
        self.gather_rungs();

        let (Loops { ends, loose, open, .. }, point) = (&mut self.loops, self.corners.key(slot));
        let made: &mut Made = &mut self.corners[slot].made;
        loose.clear();
        for ((end, balance), number) in ends.iter().zip(0..).filter(|((end, _), _)| !end.is_plain) {
            loose.extend(std::iter::repeat_n((end.member, *balance > 0, number), balance.unsigned_abs() as usize));
        }
        loose.sort_unstable();
        for own in loose.chunk_by(|a, b| a.0 == b.0) {
            let (arrivals, departures) = own.split_at(own.partition_point(|it| !it.1));
            for (&(member, _, from), &(.., to)) in arrivals.iter().zip(departures) {
                open.edges.push([from, to].map(|number| (self.members.key(member), number)));
                made.leave_open(&mut self.members, member, [to, from].map(|number| ends[number as usize].0.named));
            }
        }
        let end = |&(_, number): &(FacetId, u32)| ends[number as usize].0;
        open.drain_loops(
            |number| !end(number).is_plain,
            |outline| {
                let (apex, rank) = (end(&outline[0]), mix(point.key(), self.draft.count()));
                let (id, between_facets) =
                    (self.members.key(apex.member), outline.iter().any(|it| end(it).member != apex.member));
                let outline = outline.iter().map(|number| end(number).named);
                self.draft.writer(parts, scene, id, rank).cap(outline, between_facets);
            },
        );
    }

    /// Lists a corner and the corners connected to it by short links, sorted by their points.
    fn gather_corners(&mut self, slot: u32) {
        let corners: &mut Vec<u32> = &mut self.loops.corners;
        corners.clear();
        corners.push(slot);
        for next in 0.. {
            let Some(&corner) = corners.get(next) else { break };
            for &(_, link, end) in self.corners[corner].links.iter().filter(|link| self.links[link.1].is_short) {
                let other: u32 = self.links.key(link)[usize::from(1 - end)];
                if !corners.contains(&other) {
                    corners.push(other);
                }
            }
        }
        corners.sort_unstable_by_key(|&corner| self.corners.key(corner));
    }

    fn gather_rungs(&mut self) {
        let Loops { corners, ends, numbers, open, .. } = &mut self.loops;
        ends.clear();
        numbers.clear();
        numbers.shrink_to(64);
        for &corner in &*corners {
            // Plain facets meet at bit-equal points, so one vertex can represent all that meet here.
            let mut plain: Option<Named> = None;
            for &(_, link, end) in &self.corners[corner].links {
                for rung in &self.links[link].rungs[usize::from(end)] {
                    let [from, to] = rung.map(|end| {
                        let name: Named = if end.is_plain { *plain.get_or_insert(end.named) } else { end.named };
                        *numbers.entry(name).or_insert_with(|| {
                            ends.push((end, 0));
                            ends.len() as u32 - 1
                        })
                    });
                    ends[from as usize].1 += 1;
                    ends[to as usize].1 -= 1;
                    open.edges.push([from, to].map(|it| (self.members.key(ends[it as usize].0.member), it)));
                }
            }
        }
    }
}

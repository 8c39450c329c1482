//! Rebuilds links: the strips between the facets on one seam of the scene.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Named;
use super::borders::Ruler;
use super::corner::{Corner, End};
use super::link::Link;
use super::member::{Made, Member};
use super::retained::Seams;
use super::writer::{Drafted, Strip};
use super::zip::{Kind, Open, Point, zip};
use crate::key::mix;
use crate::scene::{Junction, Outline, Scene, Seam, Side};
use crate::surface::{Joint, pinned};
use crate::tessellator::part::Parts;
use crate::tessellator::patch::FIRST_EDGE_LABEL;
use crate::tessellator::pool::recycle;

impl Seams {
    /// Adds the links that are missing along a member's outline.
    pub(super) fn link(&mut self, scene: &Scene, member: u32) {
        self.members[member].is_linked = true;
        let junctions: &[Arc<Junction>] = scene.junctions(self.members.key(member));
        for (from, to) in junctions.iter().zip(junctions.iter().cycle().skip(1)) {
            let (lesser, greater) = if from.point < to.point { (from, to) } else { (to, from) };
            let Some(index) = lesser.place_of(greater.point).filter(|&it| lesser.seams[it].sides.len() > 1) else {
                continue;
            };
            let corners: [u32; 2] = [lesser, greater].map(|end| self.corners.find_or_add(end.point, Corner::default));
            if self.links.find(corners).is_some() {
                continue;
            }
            let sides: &[Side] = &lesser.seams[index].sides;
            let members = sides.iter().map(|side| self.members.find_or_add(side.facet, Member::default)).collect();
            let (junction, made, rungs) = (Arc::clone(lesser), Made::default(), Default::default());
            let slot: u32 =
                self.links.find_or_add(corners, || Link { junction, index, members, made, rungs, is_short: false });
            for (&member, side) in self.links.touch(slot).members.iter().zip(sides) {
                self.members[member].links.push((slot, side.edge));
            }
            self.corners[corners[0]].add(greater.point, slot, 0);
            self.corners[corners[1]].add(lesser.point, slot, 1);
        }
    }

    pub(super) fn unlink(&mut self, parts: &mut Parts, slot: u32) {
        let (corners, mut link) = (self.links.key(slot), self.links.remove(slot));
        link.made.undo(&mut self.members, &mut self.draft);
        self.draft.end(parts, &mut link.made.parts);
        corners.into_iter().for_each(|corner| self.corners.touch(corner).remove(slot));
        for member in link.members {
            let own: &mut Member = self.members.touch(member);
            own.links.iter().rposition(|link| link.0 == slot).map(|place| own.links.swap_remove(place));
            own.is_linked = false;
        }
    }

    pub(super) fn remake_link(&mut self, scene: &Scene, parts: &mut Parts, slot: u32) {
        let link: &mut Link = &mut self.links[slot];
        let Some(hub) =
            Joint::hub(scene, &link.junction.seams[link.index], |side| self.members[link.members[side]].patches > 0)
        else {
            return self.unlink(parts, slot);
        };
        link.made.undo(&mut self.members, &mut self.draft);
        link.rungs.iter_mut().for_each(SmallVec::clear);
        link.is_short = false;
        for other in (0..link.members.len()).filter(|&other| other != hub) {
            self.join(scene, parts, slot, [hub, other]);
        }
        self.draft.end(parts, &mut self.links[slot].made.parts);
        self.links.key(slot).into_iter().for_each(|corner| _ = self.corners.touch(corner));
    }

    /// Makes the strip between two sides of a link, the hub first.
    fn join(&mut self, scene: &Scene, parts: &mut Parts, slot: u32, [hub, other]: [usize; 2]) {
        let Link { junction, index, members, made, rungs, is_short } = &mut self.links[slot];
        let (seam, members): (&Seam, [u32; 2]) = (&junction.seams[*index], [members[hub], members[other]]);
        if !self.members[members[1]].has_parts() {
            return;
        }
        let joint: Joint = Joint::new(seam, hub, other);
        let places: [f64; 2] = joint.hub.places.map(pinned);
        let (plain, gaps) = (self.members[members[1]].plain, members.map(|member| self.members[member].cover.has_gaps));
        let mut slack: f64 = 0.0;
        for (list, side) in [joint.hub, joint.other].into_iter().enumerate() {
            if let Some(part) = plain.filter(|_| list == 1) {
                let outline: &Outline = scene.outline(side.facet);
                recycle(&mut self.borders.sides[1]);
                self.borders.sides[1].extend((0..2).map(|end| {
                    let vertex: u32 = outline.find(side.edge, side.places[end], joint.ends[end].position());
                    Point { named: Named { part, vertex }, t: places[end], run: 0 }
                }));
                continue;
            }
            let ruler: Ruler = Ruler::new(scene.facet(side.facet), FIRST_EDGE_LABEL + side.edge);
            let [from, to] = side.places.map(pinned);
            let (span, member) = ([from.min(to), from.max(to)], (members[list], &self.members[members[list]]));
            self.borders.load_edge(list, ruler, parts, member, span);
            let points: &mut Vec<Point> = &mut self.borders.sides[list];
            if gaps[list] {
                // Beside a hole or a culled patch, the nearest point may be far from the seam.
                points.retain(|point| (span[0] - ruler.slack..=span[1] + ruler.slack).contains(&point.t));
            }
            // Order and parametrise the points as on the hub's edge.
            let scale: f64 = if from == to { 0.0 } else { (places[1] - places[0]) / (to - from) };
            points.iter_mut().for_each(|point| point.t = places[0] + (point.t - from) * scale);
            if !side.forwards {
                points.reverse();
            }
            slack = slack.max(ruler.slack * scale.abs());
        }

        let sides: [&[Point]; 2] = [&self.borders.sides[0], &self.borders.sides[1]];
        let (edge, turned_over) = (joint.hub.edge, joint.is_opposed());
        let is_whole: bool = self.members[members[0]].cover.culled_edges >> edge & 1 == 0 && !sides[0].is_empty();
        let is_level: bool = scene.facet(joint.other.facet).is_level
            && self.members[members[1]].cover.culled_edges >> joint.other.edge & 1 == 0
            && sides[1].len() > 1;
        let is_end_face: bool = (plain.is_some() || is_level) && is_whole && !seam.is_continuous;
        let slack: Option<f64> = (gaps != [false; 2] && !is_end_face).then_some(slack);
        *is_short |= slack.is_none() && sides.iter().any(|side| side.is_empty());

        let rank: u64 = [seam.ends[1].key(), other as u64].into_iter().fold(seam.ends[0].key(), mix);
        let (mut writer, mut drafted) = (self.draft.writer(parts, scene, joint.hub.facet, rank), Drafted::NONE);
        let strip: Strip<'_> = Strip { sides, turned_over, edge: Some(edge) };
        let open = |Open { ends, kind }: Open| match kind {
            Kind::Step(side) => made.leave_open(&mut self.members, members[side], ends),
            Kind::Rung { at, starts } => {
                // Any other rung is where a strip stops at a hole or a culled patch, and no loop passes there.
                let end: usize = usize::from(!starts);
                let is_at_end = |side: usize| {
                    at[side] == end * (sides[side].len() - 1)
                        && (!gaps[side]
                            || (sides[side][at[side]].t - places[end]).abs() <= slack.unwrap_or(f64::INFINITY))
                };
                if is_at_end(0) && is_at_end(1) {
                    let side = |named: Named| usize::from(named != sides[0][at[0]].named);
                    let rung = ends.map(|named| End {
                        named,
                        member: members[side(named)],
                        is_plain: plain == Some(named.part),
                    });
                    rungs[usize::from(joint.ends[end] != seam.ends[0])].push(rung);
                }
            }
        };
        if is_end_face {
            // The end face has the same outline as a strip, so it leaves the same edges open.
            zip(sides, turned_over, None, drop, open);
            if plain.is_some() { writer.end_face(strip, edge) } else { writer.level_side(strip, edge) }
        } else {
            zip(sides, turned_over, slack, |step| writer.step(&strip, &mut drafted, step), open);
            writer.end_strip(&strip);
        }
    }
}

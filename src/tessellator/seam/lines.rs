//! Rebuilds lines: the strip between the windows on the two sides of a dividing line.

use smallvec::SmallVec;

use super::borders::Ruler;
use super::retained::Seams;
use super::writer::{Drafted, Strip};
use super::zip::{Open, Point, zip};
use crate::scene::{Facet, Scene};
use crate::tessellator::part::Parts;
use crate::tessellator::patch::LINE_LABELS;

impl Seams {
    pub(super) fn remake_line(&mut self, scene: &Scene, parts: &mut Parts, slot: u32) {
        self.lines[slot].made.undo(&mut self.members, &mut self.draft);
        self.write_line(scene, parts, slot);
        let ((member, _), line) = (self.lines.key(slot), &mut self.lines[slot]);
        self.draft.end(parts, &mut line.made.parts);
        if line.sides.iter().all(SmallVec::is_empty) {
            self.members[member].lines.retain(|&other| other != slot);
            self.lines.remove(slot);
        }
    }

    fn write_line(&mut self, scene: &Scene, parts: &mut Parts, slot: u32) {
        let ((member, rank), line) = (self.lines.key(slot), &mut self.lines[slot]);
        let (id, has_gaps) = (self.members.key(member), self.members[member].cover.has_gaps);
        let empty_sides: usize = line.sides.iter().filter(|side| side.is_empty()).count();
        if empty_sides + usize::from(has_gaps) >= 2 {
            return;
        }
        let facet: &Facet = scene.facet(id);
        let rulers: [Ruler; 2] = LINE_LABELS[usize::from(line.along_row)].map(|label| Ruler::new(facet, label));
        (0..2).for_each(|side| self.borders.load_line(side, rulers[side], parts, &line.sides[side]));
        let sides: [&[Point]; 2] = [&self.borders.sides[0], &self.borders.sides[1]];
        // The low side's triangles walk up a row and down a column.
        let turned_over: bool = line.along_row != facet.flipped;
        let (mut writer, mut drafted) = (self.draft.writer(parts, scene, id, rank), Drafted::NONE);
        let strip: Strip<'_> = Strip { sides, turned_over, edge: None };
        zip(
            sides,
            turned_over,
            has_gaps.then_some(rulers[0].slack),
            |step| writer.step(&strip, &mut drafted, step),
            |Open { ends, .. }| line.made.leave_open(&mut self.members, member, ends),
        );
        writer.end_strip(&strip);
    }
}

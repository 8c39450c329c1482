//! Lines: the strip between the windows on the two sides of a dividing line.

use smallvec::SmallVec;

use super::borders::Ruler;
use super::members::Made;
use super::retained::Seams;
use super::writer::{Drafted, Strip};
use super::zip::{Open, Point, zip};
use crate::scene::{Facet, Scene};
use crate::tessellator::part::Parts;
use crate::tessellator::pool::spilled;

/// The strip along one dividing line of a facet.
pub(super) struct Line {
    along_row: bool,
    /// The patches on its low side and on its high side.
    sides: [SmallVec<[u32; 4]>; 2],
    made: Made,
}

/// The label that a line has in the patches on its low side and on its high side: along a column, and along a row.
const LABELS: [[u8; 2]; 2] = [[1, 3], [2, 0]];

impl Line {
    /// A line that some patch's side with this label lies on.
    pub fn new(label: u32) -> Self {
        Self { along_row: label.is_multiple_of(2), sides: Default::default(), made: Made::default() }
    }

    /// The patches whose side with this label lies on the line.
    pub fn side(&mut self, label: u32) -> &mut SmallVec<[u32; 4]> {
        &mut self.sides[usize::from(u32::from(LABELS[usize::from(self.along_row)][1]) == label)]
    }

    pub fn bytes(&self) -> usize {
        spilled(&self.sides[0]) + spilled(&self.sides[1]) + self.made.bytes()
    }
}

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
        let rulers: [Ruler; 2] = LABELS[usize::from(line.along_row)].map(|label| Ruler::new(facet, label));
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

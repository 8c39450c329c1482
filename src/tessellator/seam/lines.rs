//! Lines: the strip between the windows on the two sides of a dividing line.

use smallvec::SmallVec;

use super::borders::Ruler;
use super::members::Made;
use super::retained::Seams;
use super::zip::{Open, Point, zip};
use crate::scene::{Facet, Scene};
use crate::tessellator::part::Parts;
use crate::tessellator::pool::spilled;

pub(super) struct Line {
    along_row: bool,
    /// The patches on its low side and on its high side.
    sides: [SmallVec<[u32; 4]>; 2],
    made: Made,
}

/// The label that a line has in the patches on its low side and on its high side: along a column, and along a row.
const LABELS: [[u8; 2]; 2] = [[1, 3], [2, 0]];

impl Line {
    /// One that some patch has this label on.
    pub fn new(label: u32) -> Self {
        Self { along_row: label.is_multiple_of(2), sides: Default::default(), made: Made::default() }
    }

    /// The patches that have this label on it.
    pub fn side(&mut self, label: u32) -> &mut SmallVec<[u32; 4]> {
        &mut self.sides[usize::from(u32::from(LABELS[usize::from(self.along_row)][1]) == label)]
    }

    pub fn bytes(&self) -> usize {
        spilled(&self.sides[0]) + spilled(&self.sides[1]) + self.made.bytes()
    }
}

impl Seams {
    pub(super) fn remake_line(&mut self, scene: &Scene, parts: &mut Parts, slot: u32) {
        let ((member, rank), line) = (self.lines.key(slot), &mut self.lines[slot]);
        line.made.undo(&mut self.members, parts);
        if line.sides.iter().all(SmallVec::is_empty) {
            self.members[member].lines.retain(|&other| other != slot);
            self.lines.remove(slot);
            return;
        }
        let (id, has_gaps) = (self.members.key(member), self.members[member].cover.has_gaps);
        if has_gaps && line.sides.iter().any(SmallVec::is_empty) {
            return;
        }
        let facet: &Facet = scene.facet(id);
        let rulers: [Ruler; 2] = LABELS[usize::from(line.along_row)].map(|label| Ruler::new(facet, label));
        (0..2).for_each(|side| self.borders.load_line(side, rulers[side], parts, &line.sides[side]));
        let sides: [&[Point]; 2] = [&self.borders.sides[0], &self.borders.sides[1]];
        // The low side's triangles walk up a row and down a column.
        let turned_over: bool = line.along_row != facet.flipped;
        let (mut writer, mut written) = (self.draft.writer(parts, facet, id, rank, false), SmallVec::<[u32; 4]>::new());
        zip(
            sides,
            turned_over,
            has_gaps.then_some(rulers[0].slack),
            |step| writer.step(sides, step, turned_over, None, &mut written),
            |Open { ends, .. }| line.made.leave_open(&mut self.members, member, ends),
        );
        writer.finish(&mut written);
        line.made.parts = written;
    }
}

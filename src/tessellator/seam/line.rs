//! The seam state of one dividing line.

use smallvec::SmallVec;

use super::member::Made;
use crate::tessellator::patch::LINE_LABELS;
use crate::tessellator::pool::spilled;

/// The strip along one dividing line of a facet.
pub(super) struct Line {
    pub along_row: bool,
    /// The patches on its low side and on its high side.
    pub sides: [SmallVec<[u32; 4]>; 2],
    pub made: Made,
}

impl Line {
    /// A line that some patch's side with this label lies on.
    pub fn new(label: u32) -> Self {
        Self { along_row: label.is_multiple_of(2), sides: Default::default(), made: Made::default() }
    }

    /// The patches whose side with this label lies on the line.
    pub fn side(&mut self, label: u32) -> &mut SmallVec<[u32; 4]> {
        &mut self.sides[usize::from(u32::from(LINE_LABELS[usize::from(self.along_row)][1]) == label)]
    }

    pub fn bytes(&self) -> usize {
        spilled(&self.sides[0]) + spilled(&self.sides[1]) + self.made.bytes()
    }
}

//! The editor's undo log, and its record of the checks on each face.

use crate::mesher::grid::Point;
use crate::mesher::scan::Fit;
use crate::mesher::topology::Face;

/// The undo log: the state that the edits since the last commit overwrote, oldest first.
#[derive(Default)]
pub(super) struct Journal {
    /// A face is listed each time that it changes.
    pub faces: Vec<u32>,
    /// The previous state of each entry in `faces`.
    pub earlier: Vec<(Face, Fit)>,
    pub points: Vec<(u32, Point)>,
    /// The numbers of points and faces at the last commit.
    pub lengths: (usize, usize),
    /// The editor's `excess` at the last commit.
    pub excess: f64,
}

impl Journal {
    #[inline]
    pub fn clear(&mut self) {
        self.faces.clear();
        self.earlier.clear();
        self.points.clear();
    }
}

/// The results of the checks on a face since it last changed.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    /// A bit for each side whose flip was tried.
    pub flips_tried: u8,
    /// The face may be a sliver, and its edges have not been checked between the samples.
    pub is_unchecked: bool,
    /// A bit for each side that was checked and hides no error.
    pub sound_sides: u8,
}

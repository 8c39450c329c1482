//! Indexes a frame's pieces so that each delta is one range. Reading the deltas never lists the unchanged pieces.
//!
//! ```text
//! | appeared | only moved | both | only switched | unchanged |
//!            |------ moved ------|
//!                         |------ switched ------|
//! ```

use std::collections::HashSet;
use std::ops::Range;
use std::sync::OnceLock;

use basrelief::{Frame, Piece, PieceId};

use crate::pointers::check_index;
use crate::status::Result;

/// The lists are made when they are first read, so a thread that only takes a snapshot does not pay for them.
pub(crate) struct Listed<'a> {
    pub frame: Frame<'a>,
    changes: OnceLock<Changes<'a>>,
    unchanged: OnceLock<Vec<Piece<'a>>>,
}

pub(crate) struct Changes<'a> {
    pieces: Vec<Piece<'a>>,
    pub appeared: usize,
    pub moved: Range<usize>,
    pub switched: Range<usize>,
}

impl<'a> Changes<'a> {
    fn new(frame: &Frame<'a>) -> Self {
        let mut pieces: Vec<Piece<'a>> = frame.appeared().collect();
        let appeared: usize = pieces.len();
        let mut only_switched: HashSet<PieceId> = frame.switched().map(|piece| piece.id()).collect();
        let mut both: Vec<Piece<'a>> = Vec::new();
        for piece in frame.moved() {
            if only_switched.remove(&piece.id()) { both.push(piece) } else { pieces.push(piece) }
        }
        let first_switched: usize = pieces.len();
        pieces.extend(both);
        let moved: Range<usize> = appeared..pieces.len();
        pieces.extend(frame.switched().filter(|piece| only_switched.contains(&piece.id())));
        Self { appeared, moved, switched: first_switched..pieces.len(), pieces }
    }
}

impl<'a> Listed<'a> {
    pub fn new(frame: Frame<'a>) -> Self {
        Self { frame, changes: OnceLock::new(), unchanged: OnceLock::new() }
    }

    pub fn changes(&self) -> &Changes<'a> {
        self.changes.get_or_init(|| Changes::new(&self.frame))
    }

    fn unchanged(&self) -> &[Piece<'a>] {
        self.unchanged.get_or_init(|| {
            let Changes { pieces, appeared, .. } = self.changes();
            let changed: HashSet<PieceId> = pieces[*appeared..].iter().map(Piece::id).collect();
            self.frame.pieces().filter(|piece| !piece.is_new() && !changed.contains(&piece.id())).collect()
        })
    }

    pub fn piece(&self, index: usize) -> Result<Piece<'a>> {
        check_index("index", index, self.frame.piece_count())?;
        let changed: &[Piece<'a>] = &self.changes().pieces;
        Ok(*changed.get(index).unwrap_or_else(|| &self.unchanged()[index - changed.len()]))
    }
}

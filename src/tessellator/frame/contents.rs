//! What a frame is made of, whether a channel has it or a snapshot.

use crate::tessellator::cut::Outcome;
use crate::tessellator::part::{Part, PieceId, Shelf, Totals};

/// The lists of a frame's parts: the world's, and then one for each instance that has a cut.
pub(crate) trait Layers: Sync {
    /// `None` past the last.
    fn layer(&self, index: usize) -> Option<&Shelf<Part>>;
}

impl Layers for Vec<Shelf<Part>> {
    fn layer(&self, index: usize) -> Option<&Shelf<Part>> {
        self.get(index)
    }
}

/// What holds for all its lists together.
#[derive(Clone, Default)]
pub(crate) struct Report {
    pub totals: Totals,
    pub outcome: Outcome,
    pub removed: Vec<PieceId>,
    /// No other frame has the same, in any channel.
    pub stamp: u64,
    /// That of the frame which its deltas are against; 0 for a channel's first.
    pub stamp_before: u64,
}

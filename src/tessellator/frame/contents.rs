//! The contents of a frame, which either a channel or a snapshot owns.

use crate::tessellator::cut::Outcome;
use crate::tessellator::part::{Part, PieceId, Shelf, Totals};

/// The lists of a frame's parts: the world's, and then one for each instance that has a cut.
pub(crate) trait Layers: Sync {
    /// `None` past the last layer.
    fn layer(&self, index: usize) -> Option<&Shelf<Part>>;
}

impl Layers for Vec<Shelf<Part>> {
    fn layer(&self, index: usize) -> Option<&Shelf<Part>> {
        self.get(index)
    }
}

/// The totals and results of a frame, over all its lists.
#[derive(Clone, Default)]
pub(crate) struct Report {
    pub totals: Totals,
    pub outcome: Outcome,
    pub removed: Vec<PieceId>,
    /// Identifies the frame, uniquely across all channels.
    pub stamp: u64,
    /// The stamp of the frame that the deltas are relative to; 0 for a channel's first frame.
    pub stamp_before: u64,
}

//! What is kept from one frame of a camera to the next.

use rustc_hash::FxHashSet;

use super::assemble::Outcome;
use super::ledger::Ledger;
use super::pieces::PieceId;
use crate::key::mix;
use crate::tessellator::cut::Selection;
use crate::tessellator::part::{Geometry, Parts};
use crate::tessellator::patch::Digest;
use crate::tessellator::supply::{Governor, History, cost};
use crate::tessellator::view::Camera;

#[derive(Default)]
pub(crate) struct Channel {
    pub parts: Parts,
    pub outcome: Outcome,
    /// The tolerance is raised by this many steps to meet a budget.
    pub bias: u32,
    /// Patches that were wanted and are not built yet.
    pub pending: usize,
    pub frames: u64,
    pub last_camera: Option<Camera>,
    pub history: History,
    pub governor: Governor,
    /// The cache memory that its parts hold.
    pub bytes_in_use: usize,
    /// The ids of this frame's pieces.
    pieces: Ledger<()>,
    pub removed: Vec<PieceId>,
    digests: FxHashSet<Digest>,
}

impl Channel {
    /// Compares the new parts with the last frame's.
    pub fn note_changes(&mut self) {
        // Where polygons are doubled, two seams can be alike in everything. The second gets the next id of a series.
        for part in self.parts.list.iter_mut().filter(|part| part.views != 0) {
            while self.pieces.keep(part.id).inspect(|_| part.is_new = false) == Some(true) {
                (part.id, part.is_new) = (mix(part.id, 1), true);
            }
        }
        self.removed.clear();
        self.pieces.sweep(|id, ()| self.removed.push(PieceId(id)));
        for part in self.parts.list.iter_mut().filter(|part| part.views != 0 && part.is_new) {
            while !self.pieces.add(part.id, ()) {
                part.id = mix(part.id, 1);
            }
        }
        self.removed.sort_unstable();
    }

    /// Records what a streamed frame shows, for the next to fall back on.
    pub fn remember(&mut self, selection: &Selection) {
        let patches = selection
            .leaves
            .iter()
            .filter_map(|leaf| leaf.patch.as_ref())
            .filter(|patch| !patch.supplied.is_placeholder);
        self.history.shown.clear();
        self.history.shown.extend(patches.map(|patch| (patch.place, patch.supplied.clone())));
        self.history.halved.clear();
        self.history.halved.extend(&selection.halved);
        self.digests.clear();
        let bytes = self.parts.list.iter().map(|part| match &part.geometry {
            Geometry::Patch(placement) if self.digests.insert(placement.digest) => cost(&placement.patch),
            _ => 0,
        });
        self.bytes_in_use = bytes.sum();
    }
}

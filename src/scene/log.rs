//! The edit log, from which anything that caches data about a scene learns what to invalidate.

use std::collections::VecDeque;

use glam::DVec3;

use super::handle::{FacetId, MaterialId};
use super::stamps::Rect;
use crate::height::CellRect;
use crate::key::fresh_stamp;

/// A reader that is farther behind than this must assume that everything has changed.
const MOST_EDITS: usize = 1 << 13;

#[derive(Clone, Copy)]
pub(crate) enum Edit {
    /// A facet whose [outline](super::Scene::outline) had been asked for is gone, remade, or has other surroundings.
    Forgot(FacetId),
    /// Facets that intersect this box may be new, or have changed shells.
    Region([DVec3; 2]),
    /// These samples of a material's height map or of a weight map were written.
    Heights(MaterialId, CellRect),
    /// An imprint was added, removed or changed in this part of a facet.
    Pressed(FacetId, Rect),
}

/// Identifies one state of one scene. The default matches no scene.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Revision {
    scene: u64,
    edits: u64,
    /// Instance edits are counted, not logged. A reader finds the changed instances by comparing their `stamp`s.
    instance_edits: u64,
    /// Instance moves are counted separately.
    pub(super) moves: u64,
}

impl Revision {
    /// Whether the two revisions differ only by instance moves.
    pub fn is_moved_from(self, other: Self) -> bool {
        Self { moves: other.moves, ..self } == other
    }
}

pub(super) struct Log {
    latest: VecDeque<Edit>,
    revision: Revision,
}

impl Log {
    pub fn new() -> Self {
        Self { latest: VecDeque::new(), revision: Revision { scene: fresh_stamp(), ..Revision::default() } }
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// The edits made after `known`. `None` if that revision is too old, or belongs to another scene.
    pub fn edits_since(&self, known: Revision) -> Option<impl Iterator<Item = Edit> + Clone> {
        let Self { latest, revision } = self;
        let count: u64 = (known.scene == revision.scene).then(|| revision.edits - known.edits)?;
        Some(latest.range((latest.len() as u64).checked_sub(count)? as usize..).copied())
    }

    pub fn add(&mut self, edit: Edit) {
        if self.latest.len() == MOST_EDITS {
            self.latest.pop_front();
        }
        self.latest.push_back(edit);
        self.revision.edits += 1;
    }

    pub fn count_instance_edit(&mut self) {
        self.revision.instance_edits += 1;
    }

    /// Returns the new count of moves.
    pub fn count_move(&mut self) -> u64 {
        self.revision.moves += 1;
        self.revision.moves
    }
}

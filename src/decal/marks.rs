//! The marks that decals have left on a frame's pieces, and how they have changed. A mark is one decal on one piece.

use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ids::{DecalId, DecalPieceId};
use super::projector::Projector;
use crate::key::fresh_stamp;
use crate::limits;
use crate::tessellator::{PieceId, Place, Selection};

pub(super) struct Mark {
    pub decal: DecalId,
    pub piece: PieceId,
    /// From the piece's own space to the decal's coordinates.
    pub projection: DAffine3,
    /// `None` for the whole piece.
    pub selection: Option<Selection>,
    pub triangles: usize,
}

/// A decal as of the last update, with its marks.
pub(super) struct Laid {
    pub projector: Projector,
    marks: FxHashSet<DecalPieceId>,
}

/// A piece that has been searched for at least one decal. It may have no marks.
pub(super) struct Host {
    pub place: Place,
    /// The transforms from the piece's own space to the world and to its prototype's space, when it was searched.
    pub to_spaces: [DAffine3; 2],
    /// The last frame in which the piece was visited.
    pub frame: u64,
    pub marks: FxHashSet<DecalPieceId>,
}

/// Each mark is listed by its decal and by its host, and nowhere else.
#[derive(Default)]
pub(super) struct Marks {
    pub all: FxHashMap<DecalPieceId, Mark>,
    pub laid: FxHashMap<DecalId, Laid>,
    pub hosts: FxHashMap<PieceId, Host>,
    pub triangles: usize,
    pub appeared: Vec<DecalPieceId>,
    pub moved: Vec<DecalPieceId>,
    pub removed: Vec<DecalPieceId>,
    /// The pieces whose marks were added, removed or restyled. There may be duplicates.
    pub changed: Vec<PieceId>,
    /// The ids of the previous update, which the deltas are relative to, and of the latest update.
    pub stamps: [u64; 2],
    /// A mark was rejected because it would exceed a limit.
    pub has_overflowed: bool,
}

impl Marks {
    /// The mark's decal must be in `laid`, and its piece in `hosts`.
    pub fn insert(&mut self, mark: Mark) {
        self.has_overflowed |= self.all.len() == limits::DECALS || self.triangles + mark.triangles > limits::TRIANGLES;
        if self.has_overflowed {
            return;
        }
        let id: DecalPieceId = DecalPieceId(fresh_stamp());
        self.laid.entry(mark.decal).and_modify(|laid| _ = laid.marks.insert(id));
        self.hosts.entry(mark.piece).and_modify(|host| _ = host.marks.insert(id));
        self.triangles += mark.triangles;
        self.changed.push(mark.piece);
        self.all.insert(id, mark);
        self.appeared.push(id);
    }

    pub fn remove(&mut self, id: DecalPieceId) {
        let Some(mark) = self.all.remove(&id) else { return };
        self.laid.entry(mark.decal).and_modify(|laid| _ = laid.marks.remove(&id));
        self.hosts.entry(mark.piece).and_modify(|host| _ = host.marks.remove(&id));
        self.triangles -= mark.triangles;
        self.changed.push(mark.piece);
        self.removed.push(id);
    }

    /// Records that a decal's colours or order may have changed, although it keeps its marks.
    pub fn restyle(&mut self, id: DecalId) {
        self.changed.extend(self.laid.get(&id).into_iter().flat_map(|laid| &laid.marks).map(|it| self.all[it].piece));
    }

    pub fn lay(&mut self, id: DecalId, projector: Projector) {
        self.laid.insert(id, Laid { projector, marks: FxHashSet::default() });
    }

    /// Removes a decal and its marks.
    pub fn lift(&mut self, id: DecalId) -> Option<Projector> {
        let Laid { projector, marks } = self.laid.remove(&id)?;
        marks.into_iter().for_each(|mark| self.remove(mark));
        Some(projector)
    }

    /// Removes a piece and its marks.
    pub fn leave(&mut self, id: PieceId) {
        self.hosts.remove(&id).into_iter().flat_map(|host| host.marks).for_each(|mark| self.remove(mark));
    }

    /// Removes the pieces that were not visited in `frame`.
    pub fn leave_all_but(&mut self, frame: Option<u64>) {
        let gone = self.hosts.iter().filter(|(_, host)| Some(host.frame) != frame).map(|(&id, _)| id);
        gone.collect::<Vec<PieceId>>().into_iter().for_each(|id| self.leave(id));
    }

    /// Starts the deltas of an update. The deltas of an update that overflowed were never reported, so its removals
    /// stay listed.
    pub fn start(&mut self) {
        let appeared: FxHashSet<DecalPieceId> = self.appeared.drain(..).filter(|_| self.has_overflowed).collect();
        let was_told: bool = !std::mem::take(&mut self.has_overflowed);
        self.removed.retain(|id| !was_told && !appeared.contains(id));
        self.moved.clear();
        self.changed.clear();
        self.stamps = [self.stamps[1], fresh_stamp()];
    }
}

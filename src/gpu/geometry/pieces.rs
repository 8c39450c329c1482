//! The pieces that are on the GPU, updated from one frame to the next.
//!
//! A vertex shader finds a piece through its *entry*, which is one row:
//!
//! | Word | Holds |
//! |---|---|
//! | 0 | The row of its record, and in the top bit whether it is a seam |
//! | 1 | The row of its pose |
//! | 2 | The value to subtract from an index to get the piece's own vertex number |
//! | 3 | The row of its [marks](Dresser::mark) or 0, with its level in the top bits |
//!
//! An instanced piece's entry is in its draw list. A batched piece has a *ticket*: a block with one copy of its entry
//! for every 32 of its vertices. The piece's indices start at 32 times the ticket's row, so any index divided by 32 is
//! the row of an entry.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::encode::{self, Dresser};
use super::lists::{Call, Lists, UNSEEN};
use super::pool::{Indices, MeshKey, Pool};
use super::poses::{Pose, Poses};
use super::records::Records;
use super::rows::ROW;
use super::store::{ADDRESS_BITS, Area, Block};
use crate::scene::MaterialId;
use crate::simd::bits;
use crate::tessellator::{Form, Frame, Geometry, Piece, PieceId};

const SEAM: u32 = 1 << 31;
const TICKET_SHIFT: u32 = 5;

/// How a piece is drawn: as an instance of a mesh, or in a batch with this ticket.
enum Way {
    Instanced(MeshKey, Indices),
    Batched(Block),
}

/// The state of one piece that is on the GPU.
struct Shown {
    mesh_key: u64,
    material: MaterialId,
    way: Way,
    pose: Pose,
    marks: Option<Block>,
    /// The first two words of its entry.
    found_at: [u32; 2],
    level: u8,
    /// One bit for each view whose draw list contains the piece.
    views: u32,
    /// The last frame in which the piece was visited.
    frame: u64,
}

impl Shown {
    fn call(&self) -> Call {
        let mesh = if let Way::Instanced(key, _) = self.way { Some((Reverse(self.level), key)) } else { None };
        Call { material: self.material, mesh }
    }

    fn entry(&self) -> [u32; ROW] {
        let first: u32 = if let Way::Batched(ticket) = &self.way { ticket.start << TICKET_SHIFT } else { 0 };
        let marks: u32 = self.marks.as_ref().map_or(0, |block| block.start);
        [self.found_at[0], self.found_at[1], first, marks | u32::from(self.level) << ADDRESS_BITS]
    }

    /// Removes the piece from the lists of all views except those in the mask `kept`.
    fn unlist(&mut self, id: PieceId, kept: u32, lists: &mut Lists) {
        each(self.views & !kept).for_each(|view| lists.remove(view, self.call(), id));
        self.views &= kept;
    }

    /// Adds the piece to the lists of the views in the mask `views`. `indices` returns a batched piece's indices, given
    /// their base.
    fn list(&mut self, id: PieceId, views: u32, indices: impl FnOnce(u32) -> Vec<u32>, lists: &mut Lists) {
        let (new, entry) = (views & !self.views, self.entry());
        let (mesh, items): (Option<Indices>, &[u32]) = match self.way {
            _ if new == 0 => return,
            Way::Instanced(_, mesh) => (Some(mesh), &entry),
            Way::Batched(_) => (None, &indices(entry[2])),
        };
        each(new).for_each(|view| lists.insert(view, self.call(), mesh, id, items));
        self.views |= views;
    }

    /// Sets the piece's level, rebuilds its marks and uploads its entry.
    fn enter(
        &mut self,
        id: PieceId,
        level: u8,
        pool: &mut Pool,
        lists: &mut Lists,
        dresser: &mut impl Dresser,
    ) -> Option<()> {
        let (views, mut marks) = (self.views, Vec::<u32>::new());
        if let Way::Instanced(..) = self.way {
            self.unlist(id, 0, lists);
        }
        dresser.mark(id, &mut marks);
        self.marks.take().into_iter().for_each(|block| pool.store.release(block));
        self.marks = if marks.is_empty() { None } else { Some(pool.put(Area::Rows, &marks)?) };
        self.level = level;
        match &self.way {
            Way::Instanced(..) => self.list(id, views, |_| Vec::new(), lists),
            Way::Batched(ticket) => {
                pool.store.write(Area::Rows, ticket.start, &self.entry().repeat(ticket.length as usize))
            }
        }
        Some(())
    }
}

fn each(views: u32) -> impl Iterator<Item = usize> {
    bits(views.into()).map(|view| view as usize)
}

#[derive(Default)]
pub(super) struct Pieces {
    shown: FxHashMap<PieceId, Shown>,
    records: Records,
    poses: Poses,
    pub lists: Lists,
    /// The stamp of the frame that is on the GPU.
    stamp: Option<u64>,
    /// The number of updates so far.
    frame: u64,
    /// The number of pieces that the last update visited.
    pub visited: usize,
}

/// The arguments of an update.
pub(super) struct Update<'a, D> {
    pub frame: &'a Frame<'a>,
    pub origin: DVec3,
    pub dresser: &'a mut D,
    /// The pieces whose marks may have changed, sorted.
    pub remarked: &'a [PieceId],
    /// Whether to keep the lists of [`UNSEEN`].
    pub has_unseen: bool,
}

impl Pieces {
    /// The caller must clear the pool too.
    pub fn clear(&mut self, dresser: &mut impl Dresser) {
        self.records.clear(dresser);
        *self = Self::default();
    }

    /// Updates to a frame: from its deltas if they are relative to the current frame, or else from all its pieces.
    /// Returns `None` if there is no room, and the caller must then call [`clear`](Self::clear).
    ///
    /// New pieces are added before old ones are removed, so that shared data stays resident and the new items fill the
    /// gaps in the lists.
    pub fn follow(&mut self, update: &mut Update<'_, impl Dresser>, pool: &mut Pool) -> Option<()> {
        let (frame, mut has_room) = (update.frame, true);
        let last: Option<u64> = self.stamp.replace(frame.stamp());
        (self.frame, self.visited) = (self.frame + 1, 0);
        let mut gone: Vec<PieceId> = Vec::new();
        let mut visit = |piece: Piece<'_>| has_room = has_room && self.visit(&piece, update, pool).is_some();
        if last == Some(frame.stamp_before()) {
            frame.touched(|_, piece| visit(piece));
            gone.extend(frame.removed());
        } else if last != Some(frame.stamp()) {
            frame.pieces().for_each(visit);
            gone.extend(self.shown.keys());
        }
        has_room.then_some(())?;
        gone.into_iter().for_each(|id| self.hide_unvisited(id, pool, update.dresser));
        for &id in update.remarked {
            if let Some(shown) = self.shown.get_mut(&id).filter(|shown| shown.frame != self.frame) {
                shown.enter(id, shown.level, pool, &mut self.lists, update.dresser)?;
            }
        }
        self.poses.send(update.origin, &mut pool.store);
        self.lists.send(pool)
    }

    fn visit(&mut self, piece: &Piece<'_>, update: &mut Update<'_, impl Dresser>, pool: &mut Pool) -> Option<()> {
        let (id, views) = (piece.id(), piece.head().views);
        if views == 0 || piece.triangle_count() == 0 {
            return Some(());
        }
        let is_new: bool = !self.shown.contains_key(&id);
        if is_new {
            let shown: Shown = self.admit(piece, pool, update.dresser)?;
            self.shown.insert(id, shown);
        }
        let shown: &mut Shown = self.shown.get_mut(&id)?;
        if std::mem::replace(&mut shown.frame, self.frame) == self.frame {
            return Some(());
        }
        self.visited += 1;
        let views: u32 = views | u32::from(update.has_unseen && !piece.is_in_view()) << UNSEEN;
        self.poses.place(&shown.pose, piece, &mut pool.store);
        shown.unlist(id, views, &mut self.lists);
        if is_new || shown.level != piece.level() || update.remarked.binary_search(&id).is_ok() {
            shown.enter(id, piece.level(), pool, &mut self.lists, update.dresser)?;
        }
        shown.list(id, views, |first| encode::indices(piece, first), &mut self.lists);
        Some(())
    }

    /// Acquires a new piece's record and pose. The piece is not yet in any draw list.
    fn admit(&mut self, piece: &Piece<'_>, pool: &mut Pool, dresser: &mut impl Dresser) -> Option<Shown> {
        let is_seam: bool = matches!(piece.form, Form::Part(_, part) if matches!(part.geometry, Geometry::Seam(_)));
        let record: u32 = self.records.acquire(*piece, pool, dresser)? | (SEAM * u32::from(is_seam));
        let way: Way = match self.records.mesh(piece.mesh_key()) {
            Some((key, indices)) => Way::Instanced(key, indices),
            None => Way::Batched(pool.allocate(Area::Rows, piece.vertex_count().div_ceil(1 << TICKET_SHIFT) * ROW)?),
        };
        let ((pose, pose_row), mesh_key, material) =
            (self.poses.acquire(piece, pool)?, piece.mesh_key(), piece.material());
        Some(Shown {
            mesh_key,
            material,
            way,
            pose,
            marks: None,
            found_at: [record, pose_row],
            level: 0,
            views: 0,
            frame: 0,
        })
    }

    /// Removes a piece unless this update visited it. A piece that moves between a frame's lists is reported as both
    /// removed and new.
    fn hide_unvisited(&mut self, id: PieceId, pool: &mut Pool, dresser: &mut impl Dresser) {
        let Entry::Occupied(shown) = self.shown.entry(id) else { return };
        if shown.get().frame == self.frame {
            return;
        }
        let mut shown: Shown = shown.remove();
        shown.unlist(id, 0, &mut self.lists);
        let ticket: Option<Block> = if let Way::Batched(ticket) = shown.way { Some(ticket) } else { None };
        ticket.into_iter().chain(shown.marks).for_each(|block| pool.store.release(block));
        self.poses.release(shown.pose, &mut pool.store);
        self.records.release(shown.mesh_key, pool, dresser);
        self.visited += 1;
    }
}

//! Updates the marks from one frame to the next.

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashSet;

use super::ids::{DecalId, DecalPieceId};
use super::index::Index;
use super::marks::{Host, Mark, Marks};
use super::projector::{Projector, Space, to_space};
use super::search::{Beam, Found, Search, bounds_in};
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::scene::boxes_meet;
use crate::tessellator::{Frame, Piece, Place};

#[derive(Default)]
pub(super) struct Tracker {
    marker: Marker,
    /// The decals that every piece in view has been searched for.
    settled: Index,
    /// The frame that the marks are on.
    pub frame: Option<u64>,
}

#[derive(Default)]
struct Marker {
    marks: Marks,
    // Working memory.
    search: Search,
    near: Vec<DecalId>,
}

/// The spaces whose decals may lie on a piece, each with its index in a [`Host`]'s `to_spaces`.
fn spaces(piece: &Piece<'_>) -> impl Iterator<Item = (usize, Space)> + use<> {
    std::iter::once(None).chain(piece.instance().map(Some)).enumerate()
}

impl Tracker {
    pub fn marks(&self) -> &Marks {
        &self.marker.marks
    }

    /// `edits` are the decals that may have changed since the last update, with `None` for those that were removed.
    pub fn update(
        &mut self,
        frame: &Frame<'_>,
        edits: impl Iterator<Item = (DecalId, Option<Projector>)>,
    ) -> Result<()> {
        let (marks, mut fresh) = (&mut self.marker.marks, Vec::<(DecalId, Projector)>::new());
        marks.start();
        for (id, projector) in edits {
            if marks.laid.get(&id).map(|laid| laid.projector) != projector {
                marks.lift(id).into_iter().for_each(|old| self.settled.remove(id, &old));
                fresh.extend(projector.map(|projector| (id, projector)));
            }
            marks.restyle(id);
        }
        self.follow(frame);
        if !fresh.is_empty() {
            self.lay(frame, &fresh);
        }
        self.frame = Some(frame.stamp());
        if !self.marks().has_overflowed {
            return Ok(());
        }
        self.frame = None;
        self.marker.marks.leave_all_but(None);
        let cause: String = format!("they have over {} pieces or {} triangles", limits::DECALS, limits::TRIANGLES);
        Err(Error::new(ErrorKind::LimitExceeded, "decals", cause, "remove some, or make them smaller"))
    }

    /// Updates the marks of the settled decals for a frame. Uses the frame's deltas if they are relative to the last
    /// frame, and otherwise visits all its pieces.
    fn follow(&mut self, frame: &Frame<'_>) {
        let Self { marker, settled, .. } = self;
        if settled.is_empty() {
            marker.marks.hosts = Default::default();
        } else if self.frame == Some(frame.stamp_before()) {
            frame.removed().iter().for_each(|&id| marker.marks.leave(id));
            frame.touched(|place, piece| marker.visit(settled, frame, place, &piece));
        } else if self.frame != Some(frame.stamp()) {
            frame.drawn(|place, piece| marker.visit(settled, frame, place, &piece));
            marker.marks.leave_all_but(Some(frame.stamp()));
        }
    }

    /// Searches the frame for new decals, in one pass for all of them.
    fn lay(&mut self, frame: &Frame<'_>, decals: &[(DecalId, Projector)]) {
        let mut fresh: Index = Index::default();
        fresh.extend(decals);
        decals.iter().for_each(|&(id, projector)| self.marker.marks.lay(id, projector));
        let in_world: Option<[DVec3; 2]> = fresh.bounds(None);
        frame.drawn(|place, piece| {
            // Most pieces are in world space and far from all the new decals.
            let is_near = |all: [DVec3; 2]| boxes_meet(all, bounds_in(&piece, &DAffine3::IDENTITY));
            if piece.pose.is_some() || in_world.is_some_and(is_near) {
                spaces(&piece).for_each(|(_, space)| self.marker.mark(&fresh, space, frame, place, &piece));
            }
        });
        self.settled.extend(decals);
    }
}

impl Marker {
    /// Updates a piece's marks. A host keeps its marks in each space to which its transform is unchanged.
    fn visit(&mut self, decals: &Index, frame: &Frame<'_>, place: Place, piece: &Piece<'_>) {
        if !piece.is_in_view() {
            return self.marks.leave(piece.id());
        }
        let Marks { all, laid, hosts, moved, .. } = &mut self.marks;
        let mut is_stale: [bool; 2] = [true; 2];
        if let Some(host) = hosts.get_mut(&piece.id()) {
            let now: [DAffine3; 2] = to_spaces(piece);
            // Compared by bits, since the transform of an instance that is scaled flat has NaNs.
            let bits = |transform: &DAffine3| transform.to_cols_array().map(f64::to_bits);
            is_stale = [0, 1].map(|which| bits(&host.to_spaces[which]) != bits(&now[which]));
            (host.place, host.to_spaces, host.frame) = (place, now, frame.stamp());
            if is_stale == [false; 2] {
                return;
            }
            let is_kept =
                |id: &&DecalPieceId| !is_stale[usize::from(laid[&all[*id].decal].projector.space().is_some())];
            moved.extend(host.marks.iter().filter(is_kept));
            let gone: Vec<DecalPieceId> = host.marks.iter().filter(|id| !is_kept(id)).copied().collect();
            gone.into_iter().for_each(|id| self.marks.remove(id));
        }
        let stale = spaces(piece).filter(|&(which, _)| is_stale[which]);
        stale.for_each(|(_, space)| self.mark(decals, space, frame, place, piece));
    }

    /// Adds the marks that those of `decals` in one space leave on a piece.
    fn mark(&mut self, decals: &Index, space: Space, frame: &Frame<'_>, place: Place, piece: &Piece<'_>) {
        if piece.triangle_count() == 0 || self.marks.has_overflowed {
            return;
        }
        decals.meeting(space, || bounds_in(piece, &to_space(piece, space)), &mut self.near);
        for decal in self.near.drain(..) {
            let Some(beam) = Beam::new(&self.marks.laid[&decal].projector, piece, &to_space(piece, space)) else {
                continue;
            };
            let (found, projection) = (self.search.find(piece, &beam), beam.projection);
            let host =
                || Host { place, to_spaces: to_spaces(piece), frame: frame.stamp(), marks: FxHashSet::default() };
            self.marks.hosts.entry(piece.id()).or_insert_with(host);
            let (triangles, selection) = match found {
                Found::Nothing => continue,
                Found::Some(selection) => (selection.triangles.len(), Some(selection)),
                Found::All => (piece.triangle_count(), None),
            };
            self.marks.insert(Mark { decal, piece: piece.id(), projection, selection, triangles });
        }
    }
}

fn to_spaces(piece: &Piece<'_>) -> [DAffine3; 2] {
    [None, piece.instance()].map(|space| to_space(piece, space))
}

//! The locations of a frame's pieces, for code that follows frames and must find a piece again without a search.

use super::piece::{Form, Piece};
use super::pieces::Frame;
use crate::scene::InstanceId;
use crate::tessellator::part::{Copied, Part, Shelf};

/// The location of a piece. It stays valid in the channel's later frames, until the piece is removed or
/// [touched](Frame::touched).
#[derive(Clone, Copy)]
pub(crate) enum Place {
    /// A slot of the world's parts, or of an instance's.
    Part(Option<InstanceId>, u32),
    Copied(u32),
}

fn instance_of(parts: &Shelf<Part>) -> Option<InstanceId> {
    parts.pose.as_ref().map(|pose| pose.instance)
}

fn deltas<T>(shelf: &Shelf<T>) -> impl Iterator<Item = &u32> {
    shelf.appeared.iter().chain(&shelf.switched).chain(&shelf.returned)
}

impl<'a> Frame<'a> {
    /// Identifies the frame. Its snapshots and the results of `seen_from` have the same stamp.
    pub(crate) fn stamp(&self) -> u64 {
        self.report.stamp
    }

    /// The stamp of the frame that the deltas are relative to.
    pub(crate) fn stamp_before(&self) -> u64 {
        self.report.stamp_before
    }

    /// Visits each piece that has appeared, moved, switched views or changed its place. Some are visited twice.
    pub(crate) fn touched(&self, mut visit: impl FnMut(Place, Piece<'a>)) {
        for parts in self.layers() {
            let has_moved: bool = parts.pose.as_ref().is_some_and(|pose| pose.now != pose.before);
            let slots = deltas(parts).chain(if has_moved { parts.visible() } else { &[] });
            slots.for_each(|&slot| visit(Place::Part(instance_of(parts), slot), self.part(parts, &parts[slot])));
        }
        let slots = deltas(self.copies).chain(self.moved);
        slots.for_each(|&slot| visit(Place::Copied(slot), self.copy(&self.copies[slot])));
    }

    /// Visits each piece that the camera needs, in no particular order. It is far quicker than
    /// [`pieces`](Self::pieces).
    #[inline]
    pub(crate) fn drawn(&self, mut visit: impl FnMut(Place, Piece<'a>)) {
        for parts in self.layers() {
            let drawn = parts.all().filter(|(_, part)| part.is_drawn());
            drawn.for_each(|(slot, part)| visit(Place::Part(instance_of(parts), slot), self.part(parts, part)));
        }
        let copies = self.copies.all().map(|(slot, copy)| (Place::Copied(slot), self.copy(copy)));
        copies.filter(|(_, piece)| piece.is_in_view()).for_each(|(place, piece)| visit(place, piece));
    }

    /// The place must be valid in this frame.
    pub(crate) fn piece_at(&self, place: Place) -> Piece<'a> {
        match place {
            Place::Part(instance, slot) => {
                let parts = self.layers().find(|parts| instance_of(parts) == instance).expect("its layer is shown");
                self.part(parts, &parts[slot])
            }
            Place::Copied(slot) => self.copy(&self.copies[slot]),
        }
    }

    #[inline]
    fn part(&self, parts: &'a Shelf<Part>, part: &'a Part) -> Piece<'a> {
        Piece::new(self.materials, Form::Part(parts, part))
    }

    #[inline]
    fn copy(&self, copy: &'a Copied) -> Piece<'a> {
        Piece::new(self.materials, Form::Copied(copy))
    }
}

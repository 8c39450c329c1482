//! Where a frame holds its pieces, for what follows frames and must find a piece again without a search.

use super::piece::{Form, Piece};
use super::pieces::Frame;
use crate::scene::InstanceId;
use crate::tessellator::part::{Copied, Part, Shelf};

/// It holds for a piece in a channel's later frames too, until that is removed or [touched](Frame::touched).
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
    /// Names it. Its snapshots and its other cameras have the same.
    pub(crate) fn stamp(&self) -> u64 {
        self.report.stamp
    }

    /// That of the frame which its deltas are against.
    pub(crate) fn stamp_before(&self) -> u64 {
        self.report.stamp_before
    }

    /// Visits each piece that has appeared, moved, switched or changed its place; some of them twice.
    pub(crate) fn touched(&self, mut visit: impl FnMut(Place, Piece<'a>)) {
        for parts in self.layers() {
            let has_moved: bool = parts.pose.as_ref().is_some_and(|pose| pose.now != pose.before);
            let slots = deltas(parts).chain(if has_moved { parts.visible() } else { &[] });
            slots.for_each(|&slot| visit(Place::Part(instance_of(parts), slot), self.part(parts, &parts[slot])));
        }
        let slots = deltas(self.copies).chain(self.moved);
        slots.for_each(|&slot| visit(Place::Copied(slot), self.copy(&self.copies[slot])));
    }

    /// Visits each piece that the camera needs. It is far quicker than [`pieces`](Self::pieces), and has no order.
    #[inline]
    pub(crate) fn drawn(&self, mut visit: impl FnMut(Place, Piece<'a>)) {
        for parts in self.layers() {
            let drawn = parts.all().filter(|(_, part)| part.is_drawn());
            drawn.for_each(|(slot, part)| visit(Place::Part(instance_of(parts), slot), self.part(parts, part)));
        }
        let copies = self.copies.all().map(|(slot, copy)| (Place::Copied(slot), self.copy(copy)));
        copies.filter(|(_, piece)| piece.is_in_view()).for_each(|(place, piece)| visit(place, piece));
    }

    /// The place must hold for this frame.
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

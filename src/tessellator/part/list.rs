//! Pieces in stable slots. Totals and deltas are updated as pieces are inserted and removed.

use super::head::{Head, Listed, PieceId, Pose};
use super::shelf::Shelf;
use crate::simd::bits;
use crate::tessellator::pool::{Pool, recycle};
use crate::tessellator::view::{Boxes, Kind, Sight};

/// Counts over the pieces that some view needs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Totals {
    pub pieces: usize,
    pub triangles: usize,
    /// The triangles of the pieces that are not plain.
    pub relief_triangles: usize,
    /// The triangles and vertices that the camera needs.
    pub drawn_triangles: usize,
    pub drawn_vertices: usize,
}

impl Totals {
    /// `step` is 1 to add a piece, and −1 to take it away.
    fn count(&mut self, head: &Head, step: isize) {
        let add = |total: &mut usize, counts: bool, amount: u32| {
            *total = total.wrapping_add_signed(step * isize::from(counts) * amount as isize);
        };
        add(&mut self.pieces, head.views != 0, 1);
        add(&mut self.triangles, head.views != 0, head.triangle_count);
        add(&mut self.relief_triangles, head.views != 0 && !head.is_plain, head.triangle_count);
        add(&mut self.drawn_triangles, head.is_drawn(), head.triangle_count);
        add(&mut self.drawn_vertices, head.is_drawn(), head.vertex_count);
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            pieces: self.pieces + other.pieces,
            triangles: self.triangles + other.triangles,
            relief_triangles: self.relief_triangles + other.relief_triangles,
            drawn_triangles: self.drawn_triangles + other.drawn_triangles,
            drawn_vertices: self.drawn_vertices + other.drawn_vertices,
        }
    }
}

#[derive(Default)]
struct Lanes {
    boxes: Boxes,
    /// A bit for each piece whose views have been set since the previous frame. Its `views_before` holds that frame's
    /// views.
    touched: u64,
}

pub(crate) struct List<T> {
    slots: Pool<(), Lanes>,
    shelf: Shelf<T>,
    pub totals: Totals,
    has_changed: bool,
    /// The ids of the previous frame's pieces that have since been removed, each with the views that it had.
    gone: Vec<(u64, u32)>,
    /// Working memory.
    changed: Vec<u32>,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        let (slots, shelf, totals, gone, changed) = Default::default();
        Self { slots, shelf, totals, has_changed: false, gone, changed }
    }
}

impl<T> std::ops::Deref for List<T> {
    type Target = Shelf<T>;

    #[inline]
    fn deref(&self) -> &Shelf<T> {
        &self.shelf
    }
}

impl<T: Listed> List<T> {
    /// The piece is in no view until the next [`look`](Self::look), and after that only in views in `mask`.
    pub fn insert(&mut self, piece: T, mask: u32) -> u32 {
        let slot: u32 = self.slots.insert(());
        let (lanes, place) = self.slots.lanes_mut(slot);
        lanes.boxes.set(place, piece.head().bounds, mask);
        *self.shelf.place(slot) = Some(piece);
        slot
    }

    pub fn remove(&mut self, slot: u32) {
        self.set_views(slot, 0);
        let ((lanes, place), head) = (self.slots.lanes_mut(slot), *self.shelf[slot].head());
        lanes.touched &= !(1 << place);
        self.gone.extend((head.views_before != 0).then_some((head.id, head.views_before)));
        self.slots.remove(slot);
        *self.shelf.place(slot) = None;
    }

    pub fn clear(&mut self) {
        self.slots.slots().collect::<Vec<u32>>().into_iter().for_each(|slot| self.remove(slot));
    }

    /// Mutable access to a piece. The caller must not change its id, its counts or its box.
    pub fn change(&mut self, slot: u32) -> &mut T {
        self.shelf.get_mut(slot)
    }

    /// Sets a piece's box. The piece is in no view until the next [`look`](Self::look).
    pub fn move_to(&mut self, slot: u32, bounds: crate::geometry::Aabb) {
        self.set_views(slot, 0);
        self.shelf.get_mut(slot).head_mut().bounds = bounds;
        let (lanes, place) = self.slots.lanes_mut(slot);
        lanes.boxes.set(place, bounds, u32::MAX);
    }

    pub fn set_pose(&mut self, pose: Pose) {
        self.shelf.pose = Some(pose);
    }

    pub fn mask(&self, slot: u32) -> u32 {
        let (lanes, place) = self.slots.lanes(slot);
        lanes.boxes.mask(place)
    }

    pub fn set_mask(&mut self, slot: u32, mask: u32) {
        let (lanes, place) = self.slots.lanes_mut(slot);
        lanes.boxes.set_mask(place, mask);
    }

    /// Updates the views of every piece. Calls `changed` with each piece whose views have changed.
    pub fn look(&mut self, sight: &Sight, mut changed: impl FnMut(&T)) {
        for (first, used, lanes) in self.slots.pages() {
            self.changed.extend(lanes.boxes.test(sight, Kind::Part, used).map(|place| first + place));
        }
        for index in 0..self.changed.len() {
            let slot: u32 = self.changed[index];
            let (lanes, place) = self.slots.lanes(slot);
            self.set_views(slot, lanes.boxes.views(place));
            changed(&self.shelf[slot]);
        }
        recycle(&mut self.changed);
        if self.has_changed {
            self.slots.shrink();
            self.shelf.shrink(|slot| self.slots.has_page_for(slot));
        }
    }

    fn set_views(&mut self, slot: u32, views: u32) {
        let ((lanes, place), head) = (self.slots.lanes_mut(slot), self.shelf.get_mut(slot).head_mut());
        if lanes.touched >> place & 1 == 0 {
            (lanes.touched, head.views_before) = (lanes.touched | 1 << place, head.views);
        }
        self.totals.count(head, -1);
        let was_needed: bool = std::mem::replace(&mut head.views, views) != 0;
        self.totals.count(head, 1);
        self.has_changed = true;
        if was_needed != (views != 0) {
            self.shelf.forget_order();
        }
    }

    /// Ends a frame: turns the changes since the last call into deltas, and appends the ids of removed pieces to
    /// `removed`. A piece that was removed and inserted again counts as neither removed nor new.
    pub fn publish(&mut self, removed: &mut Vec<PieceId>) {
        let [mut appeared, mut switched] = [&mut self.shelf.appeared, &mut self.shelf.switched].map(std::mem::take);
        for &slot in appeared.iter().chain(&switched).filter(|&&slot| self.slots.contains(slot)) {
            let (lanes, place) = self.slots.lanes(slot);
            if lanes.touched >> place & 1 == 0 {
                let head: &mut Head = self.shelf.get_mut(slot).head_mut();
                head.views_before = head.views;
            }
        }
        recycle(&mut appeared);
        recycle(&mut switched);
        recycle(&mut self.shelf.returned);
        if std::mem::take(&mut self.has_changed) {
            self.sort_touched(&mut appeared, &mut switched);
            let gone = self.gone.iter().filter(|(_, views)| *views != 0);
            removed.extend(gone.map(|&(id, _)| PieceId::new(id, self.shelf.pose.as_ref())));
            recycle(&mut self.gone);
        }
        (self.shelf.appeared, self.shelf.switched) = (appeared, switched);
    }

    /// Sorts the touched pieces into the deltas. A piece that came back stays in `gone`, with its views cleared.
    fn sort_touched(&mut self, appeared: &mut Vec<u32>, switched: &mut Vec<u32>) {
        for (first, _, lanes) in self.slots.pages() {
            for slot in bits(std::mem::take(&mut lanes.touched)).map(|place| first + place) {
                match *self.shelf[slot].head() {
                    Head { views, views_before, .. } if views == views_before => {}
                    Head { views: 0, views_before, id, .. } => self.gone.push((id, views_before)),
                    Head { views_before: 0, .. } => appeared.push(slot),
                    _ => switched.push(slot),
                }
            }
        }
        self.gone.sort_unstable();
        appeared.retain(|&slot| {
            let Ok(index) = self.gone.binary_search_by_key(&self.shelf[slot].head().id, |it| it.0) else { return true };
            let head: &mut Head = self.shelf.get_mut(slot).head_mut();
            head.views_before = std::mem::take(&mut self.gone[index].1);
            switched.extend((head.views != head.views_before).then_some(slot));
            self.shelf.returned.push(slot);
            false
        });
    }

    /// The list's memory, excluding heap memory that the pieces own.
    pub fn bytes(&self) -> usize {
        self.slots.bytes() + self.shelf.bytes() + 4 * self.changed.capacity() + 16 * self.gone.capacity()
    }
}

//! A spatial index of imprints on one facet.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec2;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use smallvec::SmallVec;

use super::imprint::Imprint;
use super::rect::{Rect, rects_meet};
use crate::field::interval::{hull, sum};
use crate::scene::girth::rounded_depth;
use crate::scene::handle::StampId;

/// With more imprints than this in a rectangle, bounds use each imprint's cumulative `shift` and `pull`, not its brush.
const MOST_FOLLOWED: usize = 8;

type Entry = GeomWithData<Rectangle<[f64; 2]>, Arc<Imprint>>;

/// Imprints in the order that they are pressed.
pub(crate) type Near<'a> = SmallVec<[&'a Arc<Imprint>; 4]>;

#[derive(Default)]
pub(crate) struct Imprints {
    by_id: BTreeMap<StampId, Arc<Imprint>>,
    tree: RTree<Entry>,
    /// The hull of their shifts, and that of their pulls.
    bounds: [[f64; 2]; 2],
    /// An imprint that defined an end of `bounds` has been removed, so they may be too wide.
    is_loose: bool,
    /// The result of [`moves`](Self::moves) for all the imprints. Valid after [`settle`](Self::settle).
    pub whole: [f64; 2],
    /// No offset is moved farther than this. It is rounded up, so that most stamps do not change it.
    pub depth: f64,
}

fn entry(imprint: Arc<Imprint>) -> Entry {
    Entry::new(Rectangle::from_corners(imprint.searched[0].into(), imprint.searched[1].into()), imprint)
}

fn widened([shift, pull]: [[f64; 2]; 2], imprint: &Arc<Imprint>) -> [[f64; 2]; 2] {
    [hull(shift, imprint.shift), hull(pull, imprint.pull)]
}

impl Imprints {
    pub fn of(imprints: impl Iterator<Item = Arc<Imprint>>) -> Self {
        let by_id: BTreeMap<StampId, Arc<Imprint>> = imprints.map(|imprint| (imprint.id, imprint)).collect();
        let tree: RTree<Entry> = RTree::bulk_load(by_id.values().cloned().map(entry).collect());
        let bounds: [[f64; 2]; 2] = by_id.values().fold([[0.0; 2]; 2], widened);
        let mut all: Self = Self { by_id, tree, bounds, ..Self::default() };
        all.settle();
        all
    }

    /// Sets or removes a stamp's imprint. If that changes anything, returns the old and the new imprint.
    pub(super) fn replace(&mut self, id: StampId, new: Option<Imprint>) -> Option<[Option<Arc<Imprint>>; 2]> {
        if self.by_id.get(&id).map(Arc::as_ref) == new.as_ref() {
            return None;
        }
        let (old, new) = (self.by_id.remove(&id), new.map(Arc::new));
        if let Some(old) = &old {
            self.tree.remove(&entry(Arc::clone(old)));
            let mut ends = [old.shift, old.pull].into_iter().flatten().zip(self.bounds.into_iter().flatten());
            self.is_loose |= ends.any(|(own, bound)| own == bound && own != 0.0);
        }
        if let Some(new) = &new {
            self.tree.insert(entry(Arc::clone(new)));
            self.by_id.insert(id, Arc::clone(new));
            self.bounds = widened(self.bounds, new);
        }
        Some([old, new])
    }

    pub(super) fn settle(&mut self) {
        if std::mem::take(&mut self.is_loose) {
            self.bounds = self.iter().fold([[0.0; 2]; 2], widened);
        }
        self.whole = sum(self.bounds[0], self.bounds[1]);
        self.depth = rounded_depth(self.whole[1].max(-self.whole[0]));
    }

    /// In the order that they are pressed.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Imprint>> {
        self.by_id.values()
    }

    /// The imprints that depend on anything in a rectangle, in no particular order.
    pub(super) fn resting_on(&self, [low, high]: Rect) -> impl Iterator<Item = &Arc<Imprint>> {
        self.tree.locate_in_envelope_intersecting(AABB::from_corners(low.into(), high.into())).map(|entry| &entry.data)
    }

    fn meeting(&self, rect: Rect) -> impl Iterator<Item = &Arc<Imprint>> {
        self.resting_on(rect).filter(move |imprint| rects_meet(imprint.rect, rect))
    }

    /// The imprints that may move or paint something in `rect`, in order.
    pub fn near(&self, rect: Rect) -> Near<'_> {
        let mut near: Near<'_> = self.meeting(rect).collect();
        near.sort_unstable_by_key(|imprint| imprint.id);
        near
    }

    /// The imprints that may move something in `rect`, in order.
    pub fn deep(&self, rect: Rect) -> Near<'_> {
        let mut near: Near<'_> = self.near(rect);
        near.retain(|imprint| imprint.has_depth());
        near
    }

    /// Whether any imprint may move something in `rect`.
    #[inline]
    pub fn reach_into(&self, rect: Rect) -> bool {
        self.meeting(rect).any(|imprint| imprint.has_depth())
    }

    /// Applies the imprints to an offset at a point.
    pub fn pressed(&self, grid: DVec2, offset: f64) -> f64 {
        self.near([grid; 2]).iter().fold(offset, |offset, imprint| imprint.pressed(grid, offset))
    }

    /// Bounds on the offsets in `rect` after the imprints, given the range of the facet's own offsets there.
    pub fn pressed_range(&self, rect: Rect, offsets: [f64; 2]) -> [f64; 2] {
        let deep = self.meeting(rect).filter(|imprint| imprint.has_depth());
        let mut first: SmallVec<[&Arc<Imprint>; MOST_FOLLOWED + 1]> = deep.take(MOST_FOLLOWED + 1).collect();
        if first.len() > MOST_FOLLOWED {
            return sum(offsets, Self::moves(self.meeting(rect)));
        }
        first.sort_unstable_by_key(|imprint| imprint.id);
        let [low, high] = first.iter().fold(offsets, |range, imprint| imprint.pressed_range(rect, range));
        let [least, most] = sum(offsets, Self::moves(first.into_iter()));
        [low.max(least).min(most), high.min(most).max(least)]
    }

    /// Bounds on how far these imprints move the relief, wherever no others apply. The bounds include 0.
    ///
    /// The `shift` of the last imprint at a point bounds the sum of all shifts there, and flattening only interpolates
    /// between two offsets.
    pub fn moves<'a>(imprints: impl Iterator<Item = &'a Arc<Imprint>>) -> [f64; 2] {
        let [shift, pull] = imprints.fold([[0.0; 2]; 2], widened);
        sum(shift, pull)
    }
}

//! The part of a list of pieces that a frame reads. Pages are copy-on-write, so a snapshot costs only the pages that
//! later frames change.

use std::sync::{Arc, OnceLock};

use super::head::{Listed, Pose};
use crate::tessellator::pool::IN_USE;

const PAGE: usize = 16;

type Page<T> = [Option<T>; PAGE];

/// Copy-on-write storage for the pieces of one list, with the current frame's deltas.
#[derive(Clone)]
pub(crate) struct Shelf<T> {
    pages: Vec<Option<Arc<Page<T>>>>,
    /// The placement of the list's space, if it belongs to an instance.
    pub pose: Option<Pose>,
    /// The slots of the pieces that the previous frame did not have, and of those that it had in other views.
    pub appeared: Vec<u32>,
    pub switched: Vec<u32>,
    /// The slots of the pieces that were removed and inserted again since the previous frame, possibly into other
    /// slots.
    pub returned: Vec<u32>,
    /// The sorted visible slots. They are computed lazily, since an engine that follows the deltas never needs them.
    order: OnceLock<Arc<[u32]>>,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        let (appeared, switched, returned) = Default::default();
        Self { pages: Vec::new(), pose: None, appeared, switched, returned, order: OnceLock::new() }
    }
}

impl<T> std::ops::Index<u32> for Shelf<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: u32) -> &T {
        self.pages[slot as usize / PAGE].as_ref().expect(IN_USE)[slot as usize % PAGE].as_ref().expect(IN_USE)
    }
}

impl<T: Listed> Shelf<T> {
    /// An exclusive upper bound on the slots.
    pub fn end(&self) -> usize {
        self.pages.len() * PAGE
    }

    /// Every piece with its slot, whether or not a view needs it. A frame must not depend on their order.
    pub fn all(&self) -> impl Iterator<Item = (u32, &T)> {
        let pages = (0..).step_by(PAGE).zip(&self.pages).filter_map(|(first, page)| Some((first, page.as_ref()?)));
        pages.flat_map(|(first, page)| (first..).zip(page.iter()).filter_map(|(slot, it)| Some((slot, it.as_ref()?))))
    }

    /// The slots of the pieces that some view needs, in an order that depends on those pieces alone.
    pub fn visible(&self) -> &[u32] {
        self.order.get_or_init(|| {
            let needed = || self.all().filter(|(_, piece)| piece.head().views != 0);
            let mut keys: Vec<(T::Rank, u32)> = Vec::with_capacity(self.end());
            keys.extend(needed().map(|(slot, piece)| (piece.rank(), slot)));
            keys.sort_unstable();
            keys.iter().map(|key| key.1).collect()
        })
    }

    /// The pieces in the [visible](Self::visible) slots.
    pub fn listed(&self) -> impl Iterator<Item = (u32, &T)> + Clone {
        self.visible().iter().map(|&slot| (slot, &self[slot]))
    }

    /// Call it when a piece enters its first view or leaves its last.
    pub(super) fn forget_order(&mut self) {
        self.order = OnceLock::new();
    }

    #[inline]
    pub(super) fn get_mut(&mut self, slot: u32) -> &mut T {
        self.place(slot).as_mut().expect(IN_USE)
    }

    /// A slot's contents, for filling or emptying it.
    #[inline]
    pub(super) fn place(&mut self, slot: u32) -> &mut Option<T> {
        let index: usize = slot as usize / PAGE;
        if index >= self.pages.len() {
            self.pages.resize(index + 1, None);
        }
        let page: &mut Arc<Page<T>> = self.pages[index].get_or_insert_with(|| Arc::new([const { None }; PAGE]));
        &mut Arc::make_mut(page)[slot as usize % PAGE]
    }

    /// Frees each page whose first slot fails `is_kept`.
    pub(super) fn shrink(&mut self, is_kept: impl Fn(u32) -> bool) {
        (0..).step_by(PAGE).zip(&mut self.pages).filter(|(first, _)| !is_kept(*first)).for_each(|(_, it)| *it = None);
        while self.pages.pop_if(|page| page.is_none()).is_some() {}
    }

    /// The shelf's memory, excluding heap memory that the pieces own.
    pub fn bytes(&self) -> usize {
        let deltas: usize = self.appeared.capacity() + self.switched.capacity() + self.returned.capacity();
        let slots: usize = deltas + self.order.get().map_or(0, |it| it.len());
        self.pages.iter().flatten().count() * size_of::<Page<T>>() + 8 * self.pages.capacity() + 4 * slots
    }
}

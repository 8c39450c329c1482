//! A pool of values in numbered slots, for state that is retained between frames.
//!
//! A new value takes the lowest free slot, and slots come in pages that are freed when they are empty. So a pool stays
//! dense enough to be scanned, and shrinks with its contents.

use crate::simd::bits;

pub(crate) const PAGE: usize = 64;
/// The lanes of this many pages are contiguous, so that hardware prefetching works during a scan.
const RUN: usize = 32;

/// Each page also has *lanes* `L`: the data that SIMD code reads for its values, as a structure of arrays.
pub(crate) struct Pool<T, L = ()> {
    pages: Vec<Option<Box<Page<T>>>>,
    /// For each run of pages, the lanes up to its last allocated page.
    lanes: Vec<Vec<L>>,
    /// For each page, one bit for each slot in use.
    used: Vec<u64>,
    /// All pages before this one are full.
    first_open: usize,
    len: usize,
}

type Page<T> = [Option<T>; PAGE];

pub(crate) const IN_USE: &str = "only slots that are in use are referred to";

impl<T, L> Default for Pool<T, L> {
    fn default() -> Self {
        Self { pages: Vec::new(), lanes: Vec::new(), used: Vec::new(), first_open: 0, len: 0 }
    }
}

impl<T, L: Default> Pool<T, L> {
    /// The slot's lanes are not reset: they hold the data of its previous value.
    pub fn insert(&mut self, value: T) -> u32 {
        self.first_open += self.used[self.first_open..].iter().take_while(|&&used| used == u64::MAX).count();
        if self.first_open == self.pages.len() {
            self.pages.push(None);
            self.lanes.resize_with(self.pages.len().div_ceil(RUN), Vec::new);
            self.used.push(0);
        }
        let (index, place) = (self.first_open, self.used[self.first_open].trailing_ones() as usize);
        let run: &mut Vec<L> = &mut self.lanes[index / RUN];
        run.resize_with(run.len().max(index % RUN + 1), L::default);
        let new_page = || Box::new([const { None }; PAGE]);
        self.pages[index].get_or_insert_with(new_page)[place] = Some(value);
        self.used[index] |= 1 << place;
        self.len += 1;
        (index * PAGE + place) as u32
    }
}

impl<T, L> Pool<T, L> {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the page of a slot is allocated.
    pub fn has_page_for(&self, slot: u32) -> bool {
        self.pages.get(slot as usize / PAGE).is_some_and(Option::is_some)
    }

    pub fn contains(&self, slot: u32) -> bool {
        self.used.get(slot as usize / PAGE).is_some_and(|used| used >> (slot as usize % PAGE) & 1 != 0)
    }

    pub fn remove(&mut self, slot: u32) -> T {
        let (index, place) = (slot as usize / PAGE, slot as usize % PAGE);
        self.used[index] &= !(1 << place);
        (self.first_open, self.len) = (self.first_open.min(index), self.len - 1);
        self.page_mut(slot)[place].take().expect(IN_USE)
    }

    /// The slots in use, in order.
    pub fn slots(&self) -> impl Iterator<Item = u32> + Clone {
        (0..).step_by(PAGE).zip(&self.used).flat_map(|(first, &used)| bits(used).map(move |bit| first + bit))
    }

    /// The lanes of a slot's page, and the slot's index in them.
    #[inline]
    pub fn lanes(&self, slot: u32) -> (&L, usize) {
        (&self.lanes[slot as usize / PAGE / RUN][slot as usize / PAGE % RUN], slot as usize % PAGE)
    }

    #[inline]
    pub fn lanes_mut(&mut self, slot: u32) -> (&mut L, usize) {
        (&mut self.lanes[slot as usize / PAGE / RUN][slot as usize / PAGE % RUN], slot as usize % PAGE)
    }

    /// For each page that is not empty: its first slot, a bit for each slot in use, and its lanes.
    #[inline]
    pub fn pages(&mut self) -> impl Iterator<Item = (u32, u64, &mut L)> {
        let runs = (0..).step_by(PAGE * RUN).zip(self.used.chunks(RUN)).zip(&mut self.lanes);
        let pages = runs.flat_map(|((first, used), lanes)| (first..).step_by(PAGE).zip(used).zip(lanes));
        pages.filter(|((_, used), _)| **used != 0).map(|((first, &used), lanes)| (first, used, lanes))
    }

    /// Frees all empty pages but one, which is kept for the next insertions.
    pub fn shrink(&mut self) {
        let empty = self.pages.iter_mut().zip(&self.used).filter(|(_, used)| **used == 0);
        empty.skip(1).for_each(|(page, _)| *page = None);
        let end = |pages: &[Option<Box<Page<T>>>]| pages.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let count: usize = end(&self.pages);
        self.pages.truncate(count);
        self.used.truncate(count);
        self.lanes.truncate(count.div_ceil(RUN));
        for (run, pages) in self.lanes.iter_mut().zip(self.pages.chunks(RUN)) {
            run.truncate(end(pages));
            if run.capacity() > 4 * run.len() {
                run.shrink_to_fit();
            }
        }
        self.first_open = self.first_open.min(count);
    }

    /// The memory of the pages, excluding heap memory that the values own.
    pub fn bytes(&self) -> usize {
        self.pages.iter().flatten().count() * size_of::<Page<T>>()
            + self.lanes.iter().map(|run| run.capacity() * size_of::<L>()).sum::<usize>()
            + self.pages.capacity() * 16
    }

    #[inline]
    fn page(&self, slot: u32) -> &Page<T> {
        self.pages[slot as usize / PAGE].as_ref().expect(IN_USE)
    }

    #[inline]
    fn page_mut(&mut self, slot: u32) -> &mut Page<T> {
        self.pages[slot as usize / PAGE].as_mut().expect(IN_USE)
    }
}

impl<T, L> std::ops::Index<u32> for Pool<T, L> {
    type Output = T;

    #[inline]
    fn index(&self, slot: u32) -> &T {
        self.page(slot)[slot as usize % PAGE].as_ref().expect(IN_USE)
    }
}

impl<T, L> std::ops::IndexMut<u32> for Pool<T, L> {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut T {
        self.page_mut(slot)[slot as usize % PAGE].as_mut().expect(IN_USE)
    }
}

/// Clears a scratch vector, and shrinks it if its capacity is far above its last length.
pub(crate) fn recycle<T>(list: &mut Vec<T>) {
    let needed: usize = list.len().max(256);
    list.clear();
    if list.capacity() > 8 * needed {
        list.shrink_to(2 * needed);
    }
}

/// The heap memory of a `SmallVec`.
pub(crate) fn spilled<A: smallvec::Array>(list: &smallvec::SmallVec<A>) -> usize {
    if list.spilled() { list.capacity() * size_of::<A::Item>() } else { 0 }
}

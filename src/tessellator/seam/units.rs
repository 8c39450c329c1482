//! Units of one kind, by key, with a queue of those that are *due* to be rebuilt.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::tessellator::pool::{Pool, recycle};

pub(super) struct Units<K, T> {
    /// Each with its key, and whether it is in `due`.
    pool: Pool<(bool, K, T)>,
    slots: FxHashMap<K, u32>,
    due: Vec<u32>,
    /// How many entries of `due` have been consumed.
    done: usize,
}

impl<K, T> Default for Units<K, T> {
    fn default() -> Self {
        Self { pool: Pool::default(), slots: FxHashMap::default(), due: Vec::new(), done: 0 }
    }
}

impl<K: Copy + Eq + Hash, T> Units<K, T> {
    pub fn find(&self, key: K) -> Option<u32> {
        self.slots.get(&key).copied()
    }

    pub fn find_or_add(&mut self, key: K, make: impl FnOnce() -> T) -> u32 {
        *self.slots.entry(key).or_insert_with(|| self.pool.insert((false, key, make())))
    }

    pub fn len(&self) -> usize {
        self.pool.len()
    }

    pub fn key(&self, slot: u32) -> K {
        self.pool[slot].1
    }

    pub fn remove(&mut self, slot: u32) -> T {
        let (_, key, unit) = self.pool.remove(slot);
        self.slots.remove(&key);
        unit
    }

    /// Marks a unit as due.
    pub fn touch(&mut self, slot: u32) -> &mut T {
        let (is_due, _, unit) = &mut self.pool[slot];
        if !std::mem::replace(is_due, true) {
            self.due.push(slot);
        }
        unit
    }

    /// Pops the next unit that is due.
    pub fn next_due(&mut self) -> Option<u32> {
        while let Some(&slot) = self.due.get(self.done) {
            self.done += 1;
            if self.pool.contains(slot) && std::mem::take(&mut self.pool[slot].0) {
                return Some(slot);
            }
        }
        self.done = 0;
        recycle(&mut self.due);
        None
    }

    /// Reads an entry of the queue without consuming it.
    pub fn due(&self, place: usize) -> Option<u32> {
        self.due.get(place).copied()
    }

    pub fn shrink(&mut self) {
        self.pool.shrink();
        if self.slots.capacity() > 8 * self.slots.len().max(64) {
            self.slots.shrink_to(2 * self.slots.len());
        }
    }

    /// The total memory. `held` gives the heap memory that one unit owns.
    pub fn bytes(&self, held: impl Fn(&T) -> usize) -> usize {
        let own: usize = self.slots.capacity() * (size_of::<(K, u32)>() + 1) * 8 / 7 + 4 * self.due.capacity();
        self.pool.bytes() + own + self.pool.slots().map(|slot| held(&self[slot])).sum::<usize>()
    }
}

impl<K, T> std::ops::Index<u32> for Units<K, T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: u32) -> &T {
        &self.pool[slot].2
    }
}

impl<K, T> std::ops::IndexMut<u32> for Units<K, T> {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut T {
        &mut self.pool[slot].2
    }
}

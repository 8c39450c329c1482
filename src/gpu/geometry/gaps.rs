//! A free-list allocator for a range of addresses. Allocating and freeing take time logarithmic in the number of gaps.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Most blocks are shorter than this, and a freed block's length is soon requested again.
const SHORT: usize = 128;

pub(super) struct Gaps {
    /// The starts of short freed ranges, indexed by length. They are coalesced with their neighbours only when an
    /// allocation would otherwise fail.
    short: Vec<Vec<u32>>,
    /// The end of each coalesced gap, keyed by its start. No two of these gaps touch.
    ends: BTreeMap<u32, u32>,
    /// The length and start of each coalesced gap.
    by_length: BTreeSet<(u32, u32)>,
}

impl Gaps {
    pub fn new(all: Range<u32>) -> Self {
        let mut gaps: Self = Self { short: vec![Vec::new(); SHORT], ends: BTreeMap::new(), by_length: BTreeSet::new() };
        gaps.insert(all);
        gaps
    }

    /// Allocates a range of this length, and returns its start.
    pub fn take(&mut self, length: u32) -> Option<u32> {
        self.short.get_mut(length as usize).and_then(Vec::pop).or_else(|| self.take_best(length)).or_else(|| {
            for (length, starts) in (0..).zip(std::mem::replace(&mut self.short, vec![Vec::new(); SHORT])) {
                starts.into_iter().for_each(|start| self.join(start..start + length));
            }
            self.take_best(length)
        })
    }

    pub fn free(&mut self, stretch: Range<u32>) {
        match self.short.get_mut(stretch.len()) {
            Some(starts) => starts.push(stretch.start),
            None => self.join(stretch),
        }
    }

    /// Best fit: allocates from the shortest gap that is long enough.
    fn take_best(&mut self, length: u32) -> Option<u32> {
        let &(_, start) = self.by_length.range((length, 0)..).next()?;
        let end: u32 = self.remove(start)?;
        self.insert(start + length..end);
        Some(start)
    }

    fn join(&mut self, Range { start, end }: Range<u32>) {
        let end: u32 = self.remove(end).unwrap_or(end);
        let before = self.ends.range(..start).next_back().filter(|(_, ends_at)| **ends_at == start);
        let start: u32 = before.map_or(start, |(&start, _)| start);
        self.remove(start);
        self.insert(start..end);
    }

    fn insert(&mut self, gap: Range<u32>) {
        if !gap.is_empty() {
            self.by_length.insert((gap.end - gap.start, gap.start));
            self.ends.insert(gap.start, gap.end);
        }
    }

    /// Removes the gap that begins at `start`, if there is one, and returns its end.
    fn remove(&mut self, start: u32) -> Option<u32> {
        let end: u32 = self.ends.remove(&start)?;
        self.by_length.remove(&(end - start, start));
        Some(end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_room_exactly_when_there_is_some() {
        let (mut random, mut gaps) = (fastrand::Rng::with_seed(1), Gaps::new(0..1000));
        let (mut used, mut taken) = ([false; 1000], Vec::new());
        for _ in 0..5000 {
            let length = random.usize(1..160);
            let has_room = used.windows(length).any(|stretch| !stretch.contains(&true));
            let start = gaps.take(length as u32);
            assert_eq!(start.is_some(), has_room);
            if let Some(start) = start {
                assert!(used[start as usize..][..length].iter_mut().all(|it| !std::mem::replace(it, true)));
                taken.push(start..start + length as u32);
            }
            while !taken.is_empty() && random.u8(..5) < 2 {
                let freed = taken.swap_remove(random.usize(..taken.len()));
                used[freed.start as usize..freed.end as usize].fill(false);
                gaps.free(freed);
            }
        }
    }
}

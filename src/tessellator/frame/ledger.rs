//! Deltas: which ids a frame has that the one before lacked, and the reverse.

use rustc_hash::FxHashMap;

/// Values by the id of a part, each for as long as that part is in every frame.
pub(crate) struct Ledger<V> {
    /// Each with whether this frame has it.
    entries: FxHashMap<u64, (V, bool)>,
}

impl<V> Default for Ledger<V> {
    fn default() -> Self {
        Self { entries: FxHashMap::default() }
    }
}

impl<V> Ledger<V> {
    /// Notes that this frame has an id. Returns `None` if the ledger lacks it, and else whether it was noted already.
    pub fn keep(&mut self, id: u64) -> Option<bool> {
        self.entries.get_mut(&id).map(|(_, kept)| std::mem::replace(kept, true))
    }

    /// Ends the noting. Calls `gone` with each entry that this frame does not have, and drops it.
    pub fn sweep(&mut self, mut gone: impl FnMut(u64, V)) {
        self.entries.extract_if(|_, (_, kept)| !std::mem::take(kept)).for_each(|(id, (value, _))| gone(id, value));
    }

    /// Adds an entry after the sweep. Returns whether it was the first with that id.
    pub fn add(&mut self, id: u64, value: V) -> bool {
        self.entries.insert(id, (value, false)).is_none()
    }

    #[cfg(feature = "gpu")]
    pub fn get(&self, id: u64) -> Option<&V> {
        self.entries.get(&id).map(|(value, _)| value)
    }
}

//! A built patch, and its use count.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use crate::tessellator::patch::{Digest, Patch};

/// The overhead of a cache entry: the list node, the reference counts and its share of the hash table, which can be
/// three quarters empty after evictions.
pub(super) const ENTRY_BYTES: usize = 48 + 16 + 64;

/// The bytes of all the patches that are [held](Held), each counted once.
pub(super) type InUse = Arc<AtomicUsize>;

/// A built patch with its cache key and its count of [`Held`] handles.
pub(super) struct Stock {
    pub patch: Patch,
    pub digest: Digest,
    users: AtomicU32,
    /// The patch was released since the cache last checked, so it is more recent than its LRU position implies.
    was_used: AtomicBool,
    in_use: InUse,
}

impl Stock {
    pub fn new(patch: Patch, digest: Digest, in_use: &InUse) -> Arc<Self> {
        let (users, was_used) = (AtomicU32::new(0), AtomicBool::new(false));
        Arc::new(Self { patch, digest, users, was_used, in_use: Arc::clone(in_use) })
    }

    pub fn bytes(&self) -> usize {
        self.patch.bytes() - size_of::<Patch>() + size_of::<Self>() + ENTRY_BYTES
    }

    pub fn is_held(&self) -> bool {
        self.users.load(Relaxed) > 0
    }

    /// Whether the patch was released since the last call.
    pub fn take_recent_use(&self) -> bool {
        self.was_used.swap(false, Relaxed)
    }
}

/// A handle to a patch that is in use. The cache does not evict such a patch.
pub(crate) struct Held(Arc<Stock>);

impl Held {
    pub(super) fn new(stock: &Arc<Stock>) -> Self {
        if stock.users.fetch_add(1, Relaxed) == 0 {
            stock.in_use.fetch_add(stock.bytes(), Relaxed);
        }
        Self(Arc::clone(stock))
    }

    /// Its cache key.
    pub fn digest(&self) -> Digest {
        self.0.digest
    }
}

impl Clone for Held {
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if self.0.users.fetch_sub(1, Relaxed) == 1 {
            self.0.in_use.fetch_sub(self.0.bytes(), Relaxed);
            self.0.was_used.store(true, Relaxed);
        }
    }
}

impl std::ops::Deref for Held {
    type Target = Patch;

    #[inline]
    fn deref(&self) -> &Patch {
        &self.0.patch
    }
}

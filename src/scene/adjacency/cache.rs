//! Storage for lazily computed adjacency, and for the values that later stages derive from it.

use std::any::Any;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::junction::Junction;
use super::outline::Outline;
use crate::scene::chain::Chains;
use crate::scene::handle::FacetId;
use crate::scene::tree::BoxTree;
use crate::scene::weld::Weld;

/// What is cached about one facet's surroundings. A nearby edit resets all of it.
#[derive(Default)]
pub(crate) struct Surveyed {
    pub(super) outline: OnceLock<Arc<Outline>>,
    /// One for each point of the outline.
    pub(super) junctions: OnceLock<Box<[Arc<Junction>]>>,
    /// For `surface`.
    pub trims: Memo,
    pub steady_trims: Memo,
    /// For `query`.
    pub seams: Memo,
    pub coarse: Memo,
    /// For `tessellator`.
    pub core: Memo,
    pub basis: Memo,
}

/// A lazily computed value of a later stage. It is type-erased, so that `scene` does not depend on that stage.
#[derive(Default)]
pub(crate) struct Memo(OnceLock<Box<dyn Any + Send + Sync + UnwindSafe + RefUnwindSafe>>);

impl Memo {
    /// `work` must call `Scene::outline` or `Scene::junctions` for the facet. That registers it, so that edits
    /// invalidate the value.
    #[inline]
    pub fn get<T: Any + Send + Sync + UnwindSafe + RefUnwindSafe>(&self, work: impl FnOnce() -> T) -> &T {
        let held: &dyn Any = &**self.0.get_or_init(|| Box::new(work()));
        held.downcast_ref().expect("each memo is used for one type")
    }
}

/// The scene-wide adjacency caches.
#[derive(Default)]
pub(in crate::scene) struct Survey {
    /// `chains` and `known` are cleared by every edit. They only save a facet from repeating a neighbour's work.
    pub(super) chains: Chains,
    known: Mutex<Known>,
    /// The surveyed facets, each with the region in which an edit invalidates it.
    pub(super) watched: BoxTree<FacetId>,
}

#[derive(Default)]
pub(super) struct Known {
    pub junctions: FxHashMap<Weld, Arc<Junction>>,
    /// Surveyed facets not yet in [`Survey::watched`]. The next edit inserts them, so a static scene never builds that
    /// tree.
    pub surveyed: Vec<([DVec3; 2], FacetId)>,
}

impl Survey {
    pub(super) fn known(&self) -> MutexGuard<'_, Known> {
        // Every change leaves the data consistent, so a poisoned lock is safe to use.
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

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

/// One facet's surroundings.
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

/// Holds a value of a later stage for as long as the surroundings stay, without the scene knowing its type.
#[derive(Default)]
pub(crate) struct Memo(OnceLock<Box<dyn Any + Send + Sync + UnwindSafe + RefUnwindSafe>>);

impl Memo {
    /// `work` must ask for the facet's outline or junctions, or no edit will know to forget its value.
    #[inline]
    pub fn get<T: Any + Send + Sync + UnwindSafe + RefUnwindSafe>(&self, work: impl FnOnce() -> T) -> &T {
        let held: &dyn Any = &**self.0.get_or_init(|| Box::new(work()));
        held.downcast_ref().expect("each memo is used for one type")
    }
}

/// The scene's part in it.
#[derive(Default)]
pub(in crate::scene) struct Survey {
    /// Both hold what has been found since the last edit. They only spare facets the work that a neighbour has done.
    pub(super) chains: Chains,
    known: Mutex<Known>,
    /// The surveyed facets, each with the region that its surroundings are in.
    pub(super) watched: BoxTree<FacetId>,
}

#[derive(Default)]
pub(super) struct Known {
    pub junctions: FxHashMap<Weld, Arc<Junction>>,
    /// Not yet [watched](Survey::watched). A scene that is never edited never pays for that.
    pub surveyed: Vec<([DVec3; 2], FacetId)>,
}

impl Survey {
    pub(super) fn known(&self) -> MutexGuard<'_, Known> {
        // Every change leaves it whole.
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

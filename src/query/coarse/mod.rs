//! The surface at a tolerance. It rests on the scene and the tolerance alone, so all queries agree on it.
//!
//! A facet's grid is divided into square *tiles*. A tile is meshed in grid space, as a *sheet* that all facets and repeats
//! share, and then cut and trimmed as cells are. Strips and caps join the borders that this leaves. The triangles of a
//! tile, of a stretch of a strip or of a cap are cached in a tree of boxes, as a *bundle*. What a stamp touches is left
//! out, and is searched cell by cell.
//!
//! ```text
//!   layout ─▶ sheet ─┬▶ tiles ─────────┬▶ bundle ─▶ cache
//!                    └▶ rim ─▶ joints ─┘
//! ```

mod bundle;
mod cache;
mod joints;
mod layout;
mod refine;
mod rim;
mod sheet;
mod tiles;

use std::sync::Arc;

use smallvec::SmallVec;

use self::bundle::{Bundle, Collector};
use self::cache::{Cache, Kept, Key};
use super::Query;
use crate::scene::{Revision, Scene};
use crate::surface::Displaced;

/// A tile, or a stretch of a strip, is at most this many tolerances long, unless it has the fewest cells.
const TILE_LENGTH: f64 = 64.0;
/// The fewest and the most cells along it.
const TILE_CELLS: [i64; 2] = [16, 256];
/// The share of the tolerance that facets may use. Strips add to the error of their borders.
const FACET_SHARE: f64 = 0.8;

/// A positive number rounded down to one of four steps an octave, so that near tolerances share what is cached.
pub(super) fn stepped(value: f64) -> f64 {
    f64::from_bits(value.abs().to_bits() & (u64::MAX << (f64::MANTISSA_DIGITS - 3)))
}

/// One scene at one tolerance.
pub(super) struct Coarse<'a> {
    scene: &'a Scene,
    /// The variants of instances use that of their scene, so one budget covers all.
    cache: &'a Cache,
    tolerance: f64,
}

impl<'a> Coarse<'a> {
    /// `scene` is the query's, or the variant of one of its instances.
    pub fn new(query: &Query<'a>, scene: &'a Scene) -> Self {
        Self { scene, cache: query.scene.cache(), tolerance: query.tolerance }
    }

    /// The tolerance as an error of a facet's offsets. A mitre turns that into one along the face as well, and two may act
    /// on one point.
    fn in_offsets(&self, relief: &Displaced<'_>) -> f64 {
        let mut slopes: SmallVec<[f64; 8]> = relief.trims.mitres.iter().map(|it| it.slope.abs().min(5.0)).collect();
        slopes.sort_unstable_by(|a, b| b.total_cmp(a));
        self.tolerance / slopes.iter().take(2).fold(1.0, |gain: f64, &slope| gain.hypot(slope))
    }

    /// Lets a facet's imprints use the tolerance. The cells under them use none.
    pub fn loosen(&self, relief: &mut Displaced<'_>) {
        if relief.facet.imprints.is_some() {
            relief.leeway = FACET_SHARE * self.in_offsets(relief);
        }
    }

    /// How far it can be from relief of this depth.
    fn margin(&self, depth: f64) -> f64 {
        self.tolerance.min(16.0 * depth)
    }

    /// A bundle that is cached, if the scene has had no edit since it was last held to its content.
    #[inline]
    fn current(&self, key: &Key) -> Option<Arc<Bundle>> {
        let is_current = |checked: Revision| self.scene.edits_since(checked).is_some_and(|mut it| it.next().is_none());
        match self.cache.get(key)? {
            Kept::Bundle { bundle, checked, .. } if is_current(checked) => Some(bundle),
            _ => None,
        }
    }

    /// A bundle that is not [current](Self::current). It is built again only if its `content` has another key.
    fn renewed(&self, key: Key, content: u64, build: impl FnOnce(&mut Collector)) -> Arc<Bundle> {
        let bundle: Arc<Bundle> = match self.cache.get(&key) {
            Some(Kept::Bundle { bundle, content: held, .. }) if held == content => bundle,
            _ => {
                let mut collector: Collector = Collector::default();
                build(&mut collector);
                Arc::new(collector.finish())
            }
        };
        self.cache.put(key, Kept::Bundle { bundle: Arc::clone(&bundle), content, checked: self.scene.revision() });
        bundle
    }
}

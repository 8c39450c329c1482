//! The surface at a tolerance. It depends only on the scene and the tolerance, so all queries agree on it.
//!
//! A facet's grid is divided into square *tiles*. A tile is meshed in grid space, as a *sheet* that all facets and
//! repeats share, and is then cut and trimmed as cells are. Strips and caps join the resulting borders. The triangles
//! of a tile, of a stretch of a strip or of a cap are cached in a tree of boxes, as a *bundle*. The parts that stamps
//! touch are left out of bundles, and are searched cell by cell.
//!
//! ```text
//!   layout ─▶ sheet ─┬▶ tiles ─────────┬▶ bundle ─▶ cache
//!                    └▶ rim ─▶ joints ─┘
//! ```

mod joints;
mod layout;
mod refine;
mod rim;
mod sheet;
mod square;
mod tiles;

use smallvec::SmallVec;

use super::cache::Shelf;
use crate::scene::Scene;
use crate::surface::Displaced;

/// A tile, or a stretch of a strip, is at most this many tolerances long, unless it has the minimum number of cells.
const TILE_LENGTH: f64 = 64.0;
/// The minimum and maximum number of cells along a tile or a stretch.
const TILE_CELLS: [i64; 2] = [16, 256];
/// The fraction of the tolerance that facets may use. Strips need the remainder, since they add to the error of their
/// borders.
const FACET_SHARE: f64 = 0.8;

/// Rounds a positive number down to one of four steps per octave, so that similar tolerances share cache entries.
pub(super) fn stepped(value: f64) -> f64 {
    f64::from_bits(value.abs().to_bits() & (u64::MAX << (f64::MANTISSA_DIGITS - 3)))
}

/// One scene at one tolerance.
pub(super) struct Coarse<'a> {
    scene: &'a Scene,
    shelf: Shelf<'a>,
    tolerance: f64,
}

impl<'a> Coarse<'a> {
    pub fn new(shelf: Shelf<'a>, tolerance: f64) -> Self {
        Self { scene: shelf.scene, shelf, tolerance }
    }

    /// The tolerance as a limit on the error of a facet's offsets. A mitre turns an offset error into an error along
    /// the face as well, and two mitres may act on one point.
    fn in_offsets(&self, relief: &Displaced<'_>) -> f64 {
        let mut slopes: SmallVec<[f64; 8]> = relief.trims.mitres.iter().map(|it| it.slope.abs().min(5.0)).collect();
        slopes.sort_unstable_by(|a, b| b.total_cmp(a));
        self.tolerance / slopes.iter().take(2).fold(1.0, |gain: f64, &slope| gain.hypot(slope))
    }

    /// Lets a facet's imprints use the tolerance. The cells under them are at full resolution, so they use none of it.
    pub fn loosen(&self, relief: &mut Displaced<'_>) {
        if relief.facet.imprints.is_some() {
            relief.leeway = FACET_SHARE * self.in_offsets(relief);
        }
    }

    /// How far the coarse surface can be from relief of this depth.
    fn margin(&self, depth: f64) -> f64 {
        self.tolerance.min(16.0 * depth)
    }
}

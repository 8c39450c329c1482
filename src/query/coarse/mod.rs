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

mod joints;
mod layout;
mod refine;
mod rim;
mod sheet;
mod tiles;

use smallvec::SmallVec;

use super::cache::Shelf;
use crate::scene::Scene;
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
    shelf: Shelf<'a>,
    tolerance: f64,
}

impl<'a> Coarse<'a> {
    pub fn new(shelf: Shelf<'a>, tolerance: f64) -> Self {
        Self { scene: shelf.scene, shelf, tolerance }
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
}

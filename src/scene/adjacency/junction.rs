//! A junction: a point where outlines meet, and the seams that start there.

use super::seam::Seam;
use crate::scene::handle::FacetId;
use crate::scene::weld::Weld;

/// All the facets that meet at a point share one junction, so the cost is linear in their number.
pub(crate) struct Junction {
    pub point: Weld,
    /// Each starts at `point`. Sorted by their other end.
    pub seams: Box<[Seam]>,
    /// The facet with the greatest reach, whose shell's bounding box contains the caps here. `None` if all are plain.
    pub keeper: Option<FacetId>,
    /// No relief that ends at the point is farther from it.
    pub reach: f64,
    /// The relief is continuous across every seam that is not an open border.
    pub is_continuous: bool,
}

impl Junction {
    /// The index in `seams` of the seam that leads to `end`.
    pub fn place_of(&self, end: Weld) -> Option<usize> {
        self.seams.binary_search_by_key(&end, |seam| seam.ends[1]).ok()
    }

    pub fn seam_to(&self, end: Weld) -> Option<&Seam> {
        self.place_of(end).map(|place| &self.seams[place])
    }

    /// Every facet that meets here. Each facet's outline arrives along one seam and leaves along another.
    pub fn facets(&self) -> impl Iterator<Item = FacetId> + '_ {
        self.seams.iter().flat_map(|seam| &seam.sides).filter(|side| side.forwards).map(|side| side.facet)
    }
}

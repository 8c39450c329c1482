//! A junction: a point of some outlines, and the seams that leave it.

use super::seam::Seam;
use crate::scene::handle::FacetId;
use crate::scene::weld::Weld;

/// The facets that meet at a point share one, so it costs no more than they do, however many they are.
pub(crate) struct Junction {
    pub point: Weld,
    /// Each starts at the point. They are in order of their other end.
    pub seams: Box<[Seam]>,
    /// The facet whose shell's box holds the caps here. `None` if all are plain.
    pub keeper: Option<FacetId>,
    /// No relief that ends at the point is farther from it.
    pub reach: f64,
    /// One relief goes on across every seam that is not an open border.
    pub is_continuous: bool,
}

impl Junction {
    /// The place in `seams` of the one that leads to a point.
    pub fn place_of(&self, end: Weld) -> Option<usize> {
        self.seams.binary_search_by_key(&end, |seam| seam.ends[1]).ok()
    }

    pub fn seam_to(&self, end: Weld) -> Option<&Seam> {
        self.place_of(end).map(|place| &self.seams[place])
    }

    /// Every facet that meets here. Each walks in along one seam, and out along another.
    pub fn facets(&self) -> impl Iterator<Item = FacetId> + '_ {
        self.seams.iter().flat_map(|seam| &seam.sides).filter(|side| side.forwards).map(|side| side.facet)
    }
}

//! A seam: a line that no corner lies on, and the facets that end there.

use smallvec::SmallVec;

use crate::scene::handle::FacetId;
use crate::scene::weld::Weld;

/// One facet's part in a seam.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub facet: FacetId,
    pub edge: u8,
    /// How far along that edge each end of the seam is, from 0 to 1.
    pub places: [f64; 2],
    /// The facet walks the seam from its first end to its second.
    pub forwards: bool,
}

pub(crate) struct Seam {
    pub ends: [Weld; 2],
    /// In order of facet and edge. There is only one at an open border.
    pub sides: SmallVec<[Side; 2]>,
    /// The side whose shell's box holds the whole seam: the first with the farthest reach. `None` if all are plain.
    pub keeper: Option<usize>,
    /// One relief goes on across it.
    pub is_continuous: bool,
    /// Some side has a plain material.
    pub meets_plain: bool,
    /// The sides that walk it backwards, in order of their angle around it.
    pub(super) opposed: SmallVec<[(f64, usize); 1]>,
}

impl Side {
    /// The same side of the seam with its ends exchanged.
    pub fn reversed(self) -> Self {
        Self { places: [self.places[1], self.places[0]], forwards: !self.forwards, ..self }
    }
}

impl Seam {
    /// The number of the side that walks it forwards on this edge of a facet.
    pub fn side_of(&self, facet: FacetId, edge: u8) -> Option<usize> {
        self.sides.binary_search_by_key(&(facet, edge, true), |side| (side.facet, side.edge, side.forwards)).ok()
    }
}

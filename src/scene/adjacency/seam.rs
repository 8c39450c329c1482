//! A seam: a segment of an edge with no corner inside it, and the facets that end there.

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
    /// The facet's outline runs from the seam's first end to its second.
    pub forwards: bool,
}

pub(crate) struct Seam {
    pub ends: [Weld; 2],
    /// Sorted by facet and edge. An open border has only one.
    pub sides: SmallVec<[Side; 2]>,
    /// The first side with the greatest reach, whose shell's bounding box contains the whole seam. `None` if all are
    /// plain.
    pub keeper: Option<usize>,
    /// Exactly two sides meet, smoothly and with the same material and grid coordinates.
    pub is_continuous: bool,
    /// Some side has a plain material.
    pub meets_plain: bool,
    /// The angle around the seam and the index of each side that traverses it backwards, sorted by angle.
    pub(super) opposed: SmallVec<[(f64, usize); 1]>,
}

impl Side {
    /// The same side of the seam with its ends exchanged.
    pub fn reversed(self) -> Self {
        Self { places: [self.places[1], self.places[0]], forwards: !self.forwards, ..self }
    }
}

impl Seam {
    /// The index of the side that traverses the seam forwards on this edge of `facet`.
    pub fn side_of(&self, facet: FacetId, edge: u8) -> Option<usize> {
        self.sides.binary_search_by_key(&(facet, edge, true), |side| (side.facet, side.edge, side.forwards)).ok()
    }
}

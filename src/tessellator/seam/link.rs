//! The state of one seam of the scene.

use std::sync::Arc;

use smallvec::SmallVec;

use super::corner::End;
use super::member::Made;
use crate::scene::Junction;
use crate::tessellator::pool::spilled;

/// The strips along one seam of the scene. A link exists while some side of the seam has patches.
pub(super) struct Link {
    /// The junction at the seam's lesser end, and the seam's index in that junction.
    pub junction: Arc<Junction>,
    pub index: usize,
    /// The member on each side of the seam.
    pub members: SmallVec<[u32; 2]>,
    pub made: Made,
    /// The rungs that its strips leave open at each of its corners.
    pub rungs: [SmallVec<[[End; 2]; 1]>; 2],
    /// The link is so short that some side has no vertex on it, so its two corners must be capped as one.
    pub is_short: bool,
}

impl Link {
    pub fn bytes(&self) -> usize {
        spilled(&self.members) + self.made.bytes() + spilled(&self.rungs[0]) + spilled(&self.rungs[1])
    }
}

//! The seam state of one junction of the scene.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Named;
use super::member::Made;
use crate::scene::{FacetId, Weld};
use crate::surface::OpenEdges;
use crate::tessellator::pool::spilled;

/// One end of a *rung*, which is the open edge across the end of a strip.
#[derive(Clone, Copy)]
pub(super) struct End {
    pub named: Named,
    pub member: u32,
    pub is_plain: bool,
}

/// The caps at one junction of the scene. A corner exists while it has links.
#[derive(Default)]
pub(super) struct Corner {
    /// For each link: the point at its other end, which is the sort key, its slot, and which of its ends is here.
    pub links: SmallVec<[(Weld, u32, u8); 6]>,
    pub made: Made,
}

impl Corner {
    pub fn add(&mut self, other_end: Weld, link: u32, end: u8) {
        self.links.insert(self.links.partition_point(|link| link.0 < other_end), (other_end, link, end));
    }

    pub fn remove(&mut self, link: u32) {
        self.links.retain(|own| own.1 != link);
    }

    pub fn bytes(&self) -> usize {
        spilled(&self.links) + self.made.bytes()
    }
}

/// Working memory for capping a corner.
#[derive(Default)]
pub(super) struct Loops {
    /// The corners that are capped as one.
    pub corners: Vec<u32>,
    /// The ends of their rungs, in an order that does not depend on slots. Each has the number of rungs that leave it
    /// minus the number that arrive.
    pub ends: Vec<(End, i32)>,
    pub numbers: FxHashMap<Named, u32>,
    /// The unbalanced ends, each as its member, whether a rung leaves it, and its number.
    pub loose: Vec<(u32, bool, u32)>,
    /// Open edges between numbered ends. They sort by facet first, so that a cap has the same apex as in ray queries.
    pub open: OpenEdges<(FacetId, u32)>,
}

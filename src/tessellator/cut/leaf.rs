//! What a view has chosen.

use std::ops::Range;

use glam::DVec3;

use super::goal::Sight;
use super::node::{Node, Outlines};
use crate::scene::FacetId;
use crate::tessellator::supply::Supplied;
use crate::tessellator::view::Magnification;

/// A facet of a frame or a bake.
pub(crate) struct Chosen {
    pub id: FacetId,
    /// Its parts cover all of it: none was culled and it has no hole.
    pub complete: bool,
    /// One bit for each edge that has lost a patch to culling.
    pub culled_edges: u32,
    /// Its plain part, or its patches.
    pub parts: Range<u32>,
}

impl Chosen {
    pub fn new(id: FacetId) -> Self {
        Self { id, complete: true, culled_edges: 0, parts: 0..0 }
    }
}

/// A plain facet, or one window of a facet.
pub(crate) struct Leaf {
    pub facet: FacetId,
    pub sight: Sight,
    pub magnification: Magnification,
    /// On a plain facet, the relief that is left out, in world units.
    pub omitted: f64,
    pub patch: Option<LeafPatch>,
}

pub(crate) struct LeafPatch {
    pub node: Node,
    /// Names this window of this facet from frame to frame.
    pub place: u64,
    pub level: u8,
    pub supplied: Supplied,
}

#[derive(Default)]
pub(crate) struct Selection {
    /// In order of id.
    pub facets: Vec<Chosen>,
    /// One for each of their parts.
    pub leaves: Vec<Leaf>,
    /// The place of each window that was halved.
    pub halved: Vec<u64>,
    /// How many dividing lines were numbered.
    pub lines: u32,
    /// The largest error where a streamed frame has nothing to show yet.
    pub unshown: f64,
    /// Outlines in grid coordinates and hulls in the world, kept between frames for their memory.
    pub(super) outlines: Outlines,
    pub(super) hull: Vec<DVec3>,
}

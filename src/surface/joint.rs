//! Which sides of a seam are joined by a strip, and which way it faces.

use crate::scene::{Scene, Seam, Side, Weld};

/// The strip between two sides of a seam. The *hub* is the side to which all the others are joined. The strip runs in
/// the hub's direction, and has the hub's material.
#[derive(Clone, Copy)]
pub(crate) struct Joint {
    pub ends: [Weld; 2],
    pub hub: Side,
    pub other: Side,
}

impl Joint {
    /// The index of the hub: the first side that `is_displaced` and is not level, or otherwise the first that
    /// `is_displaced`.
    pub fn hub(scene: &Scene, seam: &Seam, is_displaced: impl Fn(usize) -> bool) -> Option<usize> {
        (0..seam.sides.len())
            .filter(|&side| is_displaced(side))
            .min_by_key(|&it| scene.facet(seam.sides[it].facet).is_level)
    }

    /// All the joints of a seam at full resolution, which are one fewer than its sides. Each strip's winding matches
    /// the other side's border, so a seam that is traversed equally often in both directions is closed.
    pub fn all<'a>(scene: &Scene, seam: &'a Seam) -> impl Iterator<Item = Self> + use<'a> {
        let hub: Option<usize> = Self::hub(scene, seam, |side| scene.facet(seam.sides[side].facet).cells.is_some());
        (0..seam.sides.len()).filter_map(move |other| Some(Self::new(seam, hub.filter(|&hub| hub != other)?, other)))
    }

    /// The joint between two of a seam's sides, given by their indices.
    pub fn new(seam: &Seam, hub: usize, other: usize) -> Self {
        let (hub, other) = (seam.sides[hub], seam.sides[other]);
        match hub.forwards {
            true => Self { ends: seam.ends, hub, other },
            false => Self { ends: [seam.ends[1], seam.ends[0]], hub: hub.reversed(), other: other.reversed() },
        }
    }

    /// Whether the other side traverses the seam backwards, as on a closed, consistently wound surface.
    pub fn is_opposed(&self) -> bool {
        !self.other.forwards
    }

    /// The edge that the strip leaves open at one end, between the hub's point and the other side's, in the strip's
    /// winding direction.
    pub fn rung<T>(&self, end: usize, [hub, other]: [T; 2]) -> [T; 2] {
        if (end == 0) == self.is_opposed() { [hub, other] } else { [other, hub] }
    }
}

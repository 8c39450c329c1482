//! Which sides of a seam are joined by a strip, and which way it faces.

use crate::scene::{Scene, Seam, Side, Weld};

/// The strip between two sides of a seam. It runs the way that the hub walks it, and takes the hub's material.
#[derive(Clone, Copy)]
pub(crate) struct Joint {
    pub ends: [Weld; 2],
    pub hub: Side,
    pub other: Side,
}

impl Joint {
    /// The number of the side that is joined to each of the others, of those that are `displaced`: the first, unless that
    /// has nothing but imprints and another has more.
    pub fn hub(scene: &Scene, seam: &Seam, is_displaced: impl Fn(usize) -> bool) -> Option<usize> {
        (0..seam.sides.len())
            .filter(|&side| is_displaced(side))
            .min_by_key(|&it| scene.facet(seam.sides[it].facet).is_level)
    }

    /// All of a seam at full resolution. Every strip answers the other side's own
    /// border, so a seam that is walked equally often both ways is closed, and with one strip fewer than it has sides.
    pub fn all<'a>(scene: &Scene, seam: &'a Seam) -> impl Iterator<Item = Self> + use<'a> {
        let hub: Option<usize> = Self::hub(scene, seam, |side| scene.facet(seam.sides[side].facet).cells.is_some());
        (0..seam.sides.len()).filter_map(move |other| Some(Self::new(seam, hub.filter(|&hub| hub != other)?, other)))
    }

    /// Between two of a seam's sides, which are given by their numbers.
    pub fn new(seam: &Seam, hub: usize, other: usize) -> Self {
        let (hub, other) = (seam.sides[hub], seam.sides[other]);
        match hub.forwards {
            true => Self { ends: seam.ends, hub, other },
            false => Self { ends: [seam.ends[1], seam.ends[0]], hub: hub.reversed(), other: other.reversed() },
        }
    }

    /// The other side walks it backwards, as the two sides of a closed surface do.
    pub fn is_opposed(&self) -> bool {
        !self.other.forwards
    }

    /// The edge that the strip leaves open at one end, between the hub's point and the other's, in the direction that
    /// the strip walks it.
    pub fn rung<T>(&self, end: usize, [hub, other]: [T; 2]) -> [T; 2] {
        if (end == 0) == self.is_opposed() { [hub, other] } else { [other, hub] }
    }
}

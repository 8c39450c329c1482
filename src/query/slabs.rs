//! Bounds on a facet's relief that lie along the facet, and so fit it far better than a box does.

use glam::{DVec3, DVec4};

use super::probe::PADDING;
use crate::surface::Displaced;

/// What is between `low` and `high` along each of four unit axes, from `origin`.
pub(super) struct Slabs {
    pub origin: DVec3,
    /// The axes' x, then their y, then their z.
    axes: [DVec4; 3],
    pub low: DVec4,
    pub high: DVec4,
}

impl Slabs {
    /// Across the facet and across three of its edges, for any heights that the shell has room for.
    pub fn new(relief: &Displaced<'_>) -> Self {
        let (facet, corners) = (relief.facet, relief.shell());
        let axes: [DVec3; 4] = [facet.normal, facet.inward(0), facet.inward(1), facet.inward(2)];
        let (origin, slide) = (facet.corners[0].position, relief.slide(&corners).world);
        let mut slabs: Self = Self {
            origin,
            axes: [0, 1, 2].map(|part| axes.map(|axis| axis[part]).into()),
            low: DVec4::INFINITY,
            high: DVec4::NEG_INFINITY,
        };
        for corner in corners {
            let along: DVec4 = slabs.along(relief.position(corner) - origin);
            (slabs.low, slabs.high) = (slabs.low.min(along), slabs.high.max(along));
        }
        // On a flat facet, a slide keeps the distance from its plane.
        let slides: DVec4 = DVec4::splat(slide).with_x(if facet.chart.is_curved() { slide } else { 0.0 });
        let margin: DVec4 = slides + ((slabs.high - slabs.low).element_sum() + slide) * PADDING + 4.0 * relief.slack;
        Self { low: slabs.low - margin, high: slabs.high + margin, ..slabs }
    }

    /// How far a vector goes along each axis.
    #[inline(always)]
    pub fn along(&self, vector: DVec3) -> DVec4 {
        self.axes[0] * vector.x + self.axes[1] * vector.y + self.axes[2] * vector.z
    }
}

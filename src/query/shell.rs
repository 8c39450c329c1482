//! What a ray needs of a facet's shell, worked out once. It holds for any heights that the shell has room for.

use glam::{DVec2, DVec3, DVec4};

use super::cast::Cast;
use super::fit::Fit;
use super::probe::{PADDING, slowness};
use super::tube::Tube;
use crate::surface::{Displaced, Mitre, greater, lesser};

pub(super) struct Shell {
    slabs: Slabs,
    /// It holds wherever the relief can be.
    pub fit: Option<Fit>,
    /// Those of the mitres.
    planes: Box<[DVec4]>,
    /// The least and the greatest clearance that a flap can have from its plane.
    flaps: [f64; 2],
}

impl Shell {
    pub fn new(relief: &Displaced<'_>) -> Self {
        let (corners, mitres): (Vec<DVec3>, &[Mitre]) = (relief.shell(), &relief.trims.mitres);
        let (slide, [low, high]) = (relief.slide(&corners), relief.grid_box(relief.cells, [-relief.depth, relief.depth]));
        let beyond: DVec3 = DVec2::extend(slide.cells, 0.0);
        Self {
            slabs: Slabs::new(relief, &corners, slide.world),
            fit: Fit::new(relief, [low - beyond, high + beyond], relief.depth),
            planes: mitres.iter().flat_map(Mitre::planes).collect(),
            flaps: relief.flap_clearances(slide.world),
        }
    }

    /// The distances of interest at which a ray is in it.
    #[inline]
    pub fn span(&self, cast: &Cast<'_>) -> Option<[f64; 2]> {
        let Slabs { origin, axes: [x, y, z], low, high } = &self.slabs;
        let (start, direction, room) = (cast.ray.origin - *origin, cast.ray.direction, 4.0 * cast.slack);
        let [mut first, mut last] = cast.span;
        for axis in 0..4 {
            let along = |vector: DVec3| x[axis] * vector.x + y[axis] * vector.y + z[axis] * vector.z;
            let (start, slowness) = (along(start), slowness(along(direction)));
            let (a, b) = ((low[axis] - room - start) * slowness, (high[axis] + room - start) * slowness);
            (first, last) = (greater(first, lesser(a, b)), lesser(last, greater(a, b)));
        }
        (first <= last).then_some([first, last])
    }

    pub fn has_flaps(&self) -> bool {
        !self.planes.is_empty()
    }

    /// False only if a tube of its fit misses all the flaps.
    #[inline]
    pub fn may_meet_flaps(&self, tube: &Tube) -> bool {
        let [from, to] = tube.ends().map(|end| end.extend(1.0));
        self.planes.iter().any(|&plane| {
            let (a, b, blur) = (plane.dot(from), plane.dot(to), tube.blur(plane));
            // Only offsets of one sign are moved, or those within a flap's clearance of it.
            let is_moved = |span: [f64; 2]| tube.across(DVec4::Z * plane.z, [f64::NEG_INFINITY, self.flaps[1]], span);
            lesser(a, b) - blur <= self.flaps[1]
                && tube.across(plane, self.flaps, tube.span).and_then(is_moved).is_some()
        })
    }
}

/// What is between `low` and `high` along each of four axes, from `origin`. They lie across a facet and across three of
/// its edges, and so fit it far better than a box does.
struct Slabs {
    origin: DVec3,
    /// The axes' x, then their y, then their z.
    axes: [[f64; 4]; 3],
    low: [f64; 4],
    high: [f64; 4],
}

impl Slabs {
    /// Around the corners of a shell, and as far from them as they may `slide`.
    fn new(relief: &Displaced<'_>, corners: &[DVec3], slide: f64) -> Self {
        let (facet, origin) = (relief.facet, relief.facet.corners[0].position);
        let axes: [DVec3; 4] = [facet.normal, facet.inward(0), facet.inward(1), facet.inward(2)];
        let (mut low, mut high) = (DVec4::INFINITY, DVec4::NEG_INFINITY);
        for &corner in corners {
            let along: DVec4 = axes.map(|axis| axis.dot(relief.position(corner) - origin)).into();
            (low, high) = (low.min(along), high.max(along));
        }
        // On a flat facet, a slide keeps the distance from its plane.
        let slides: DVec4 = DVec4::splat(slide).with_x(if facet.chart.is_curved() { slide } else { 0.0 });
        let margin: DVec4 = slides + ((high - low).element_sum() + slide) * PADDING + 4.0 * relief.slack;
        let axes: [[f64; 4]; 3] = [0, 1, 2].map(|part| axes.map(|axis| axis[part]));
        Self { origin, axes, low: (low - margin).into(), high: (high + margin).into() }
    }
}

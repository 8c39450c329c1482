//! Precomputed data for testing rays against a facet's shell.

use glam::{DVec3, DVec4, Vec4};

use super::boxes::{Vectors, dot, each, splat};
use super::cast::Cast;
use super::fit::Fit;
use super::probe::PADDING;
use super::tube::Tube;
use crate::surface::{Displaced, Mitre, greater, lesser};

pub(super) struct Shell {
    pub bounds: [DVec3; 2],
    slabs: Slabs,
    /// The map to grid space, valid for the whole relief.
    pub fit: Option<Fit>,
    /// The planes of the mitres.
    planes: Box<[DVec4]>,
    /// The least and the greatest clearance that a flap can have from its plane.
    flaps: [f64; 2],
}

impl Shell {
    /// `offsets` must bound the relief's offsets.
    pub fn new(relief: &Displaced<'_>, offsets: [f64; 2]) -> Self {
        let (corners, [low, high]) = (relief.shell(offsets), relief.grid_box(relief.cells, offsets));
        let (slide, bounds) = (relief.slide(&corners), relief.bounds(&corners));
        let beyond: DVec3 = slide.cells.extend(0.0);
        Self {
            bounds,
            slabs: Slabs::new(relief, &corners, slide.world, (bounds[1] - bounds[0]).element_sum() * PADDING),
            fit: Fit::new(relief, [low - beyond, high + beyond], (offsets[1] - offsets[0]) / 2.0),
            planes: relief.trims.mitres.iter().flat_map(Mitre::planes).collect(),
            flaps: relief.flap_clearances(slide.world),
        }
    }

    /// The part of a ray's span that is inside the shell.
    #[inline]
    pub fn span(&self, cast: &Cast<'_>) -> Option<[f64; 2]> {
        let (Slabs { origin, axes, low, high }, least) = (&self.slabs, Vec4::splat(1e-20));
        let ((start, room), pace) = (cast.narrow_start(*origin), dot(axes, &cast.narrow_direction));
        let (start, slowness) = (dot(axes, &splat(start)), Vec4::select(pace.abs().cmplt(least), least, pace).recip());
        let (a, b) = ((*low - room - start) * slowness, (*high + room - start) * slowness);
        let first: f64 = greater(cast.span[0], a.min(b).max_element().into());
        let last: f64 = lesser(cast.span[1], a.max(b).min_element().into());
        (first <= last).then_some([first, last])
    }

    pub fn has_flaps(&self) -> bool {
        !self.planes.is_empty()
    }

    /// False only if a tube from `fit` misses all the flaps.
    #[inline]
    pub fn may_meet_flaps(&self, tube: &Tube) -> bool {
        let [from, to] = tube.ends().map(|end| end.extend(1.0));
        self.planes.iter().any(|&plane| {
            let (a, b, blur) = (plane.dot(from), plane.dot(to), tube.blur(plane));
            // A mitre moves offsets of one sign only. The test is widened by the greatest clearance of a flap.
            let is_moved = |span: [f64; 2]| tube.across(DVec4::Z * plane.z, [f64::NEG_INFINITY, self.flaps[1]], span);
            lesser(a, b) - blur <= self.flaps[1]
                && tube.across(plane, self.flaps, tube.span).and_then(is_moved).is_some()
        })
    }
}

/// Four slabs, each from `low` to `high` along one axis, measured from `origin`. The axes are perpendicular to a facet
/// and to three of its edges, so the slabs fit the facet far better than a box does.
struct Slabs {
    origin: DVec3,
    axes: Vectors,
    low: Vec4,
    high: Vec4,
}

impl Slabs {
    /// Slabs around the corners of a shell, widened by how far those may `slide`. `padding` covers rounding to `f32`.
    fn new(relief: &Displaced<'_>, corners: &[DVec3], slide: f64, padding: f64) -> Self {
        let (facet, origin) = (relief.facet, relief.facet.corners[0].position);
        let axes: [DVec3; 4] = [facet.normal, facet.inward(0), facet.inward(1), facet.inward(2)];
        let (mut low, mut high) = (DVec4::INFINITY, DVec4::NEG_INFINITY);
        for &corner in corners {
            let along: DVec4 = axes.map(|axis| axis.dot(relief.position(corner) - origin)).into();
            (low, high) = (low.min(along), high.max(along));
        }
        // On a flat facet, sliding does not change a point's distance from the facet's plane.
        let slides: DVec4 = DVec4::splat(slide).with_x(if facet.chart.is_curved() { slide } else { 0.0 });
        let margin: DVec4 = slides + padding + 4.0 * relief.slack;
        let axes: Vectors = each(|part| DVec4::from(axes.map(|axis| axis[part])).as_vec4());
        Self { origin, axes, low: (low - margin).as_vec4(), high: (high + margin).as_vec4() }
    }
}

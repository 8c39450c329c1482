//! A facet: a face on the grid of its material's height map.

use glam::{DMat2, DVec2, DVec3};
use smallvec::SmallVec;

use super::adjacency::Surveyed;
use super::chart::{Chart, GridSteps, Linear};
use super::girth::Room;
use super::handle::MaterialId;
use super::stamps::{Imprints, Rect};
use super::tree::box_around;
use crate::height::CellRect;

#[derive(Clone, Copy, Debug)]
pub(crate) struct GridCorner {
    pub position: DVec3,
    pub grid: DVec2,
}

/// The effect of the limit on depth on a facet, apart from scaling its relief.
pub(crate) struct Limit {
    /// The offset that the relief is scaled towards. It is above the facet, so that a thin part is not eroded.
    pub pivot: f64,
    /// The share of the pivot that is added to the offset at each point.
    pub lift: Linear<f64>,
    /// The least and the greatest factor by which the limit scales the relief.
    pub factors: [f64; 2],
    /// The facet's `peak` without the limit.
    pub whole_peak: f64,
}

pub(crate) struct Facet {
    /// Counter-clockwise from the front. Edge `k` runs from corner `k` to the next.
    pub corners: SmallVec<[GridCorner; 4]>,
    pub chart: Chart,
    /// The unit normal of its plane.
    pub normal: DVec3,
    pub material: MaterialId,
    /// The cells under the footprint; `None` on a plain facet.
    pub cells: Option<CellRect>,
    /// The facet has no relief except its imprints, and has a grid of its own for them.
    pub is_level: bool,
    /// `None` if no stamp reaches it.
    pub imprints: Option<Box<Imprints>>,
    /// The footprint's winding is opposite to that of the mesher's triangles.
    pub flipped: bool,
    /// The least distance from an edge's line to another corner, in cells.
    pub thinness: f64,
    pub room: Room,
    /// The colour map and the height map use different texture coordinates.
    pub lies_apart: bool,
    /// The share of the relief that the vertex mask and the limit on depth leave.
    pub share: Linear<f64>,
    /// The share of the relief that the material's relative depth leaves.
    pub depth_share: f64,
    /// The maximum of `share × depth_share` over the facet.
    pub peak: f64,
    pub limit: Option<Box<Limit>>,
    /// Changes whenever the facet does.
    pub stamp: u64,
    pub surveyed: Surveyed,
}

impl Facet {
    /// The affine map that has these values at the corners. With more than three corners, the values must be affine.
    pub fn through(&self, value: impl Fn(&GridCorner) -> f64) -> Linear<f64> {
        let area = |last: &usize| {
            let [b, c] = [last - 1, *last].map(|corner| self.corners[corner].grid - self.corners[0].grid);
            b.perp_dot(c).abs()
        };
        let last: usize = (2..self.corners.len()).max_by(|a, b| area(a).total_cmp(&area(b))).unwrap_or(2);
        through(
            [0, last - 1, last].map(|index| &self.corners[index]).map(|it| (it.grid - self.chart.origin, value(it))),
        )
    }

    /// Whether its material gives it relief.
    #[inline]
    pub fn has_own_relief(&self) -> bool {
        self.cells.is_some() && !self.is_level
    }

    /// A window's samples, relative to the chart's origin.
    #[inline]
    pub fn rect_of(&self, window: CellRect) -> Rect {
        [window.first, window.last].map(|sample| sample.as_dvec2() - self.chart.origin)
    }

    /// The range of offsets in a window after the imprints, given the range before them.
    #[inline]
    pub fn pressed(&self, window: CellRect, offsets: [f64; 2]) -> [f64; 2] {
        self.imprints.as_ref().map_or(offsets, |imprints| imprints.pressed_range(self.rect_of(window), offsets))
    }

    /// Like [`pressed`](Self::pressed), for the whole facet. The input may be in either order; the result is lowest
    /// first.
    #[inline]
    pub fn pressed_anywhere(&self, [a, b]: [f64; 2]) -> [f64; 2] {
        let [down, up] = self.imprints.as_ref().map_or([0.0; 2], |imprints| imprints.whole);
        [a.min(b) + down, a.max(b) + up]
    }

    /// Whether a mask, the limit on depth or a relative depth scales the relief down.
    pub fn is_scaled(&self) -> bool {
        self.share != Linear::constant(1.0) || self.depth_share < 1.0
    }

    /// Extrapolates the grid across a seam. With separate colour coordinates the steps are zero, since a seam would
    /// otherwise get a palette's next colour.
    pub fn steps_beyond(&self) -> GridSteps {
        if self.lies_apart { GridSteps::NONE } else { GridSteps::new(&self.chart) }
    }

    pub fn edge(&self, edge: usize) -> [&GridCorner; 2] {
        [&self.corners[edge], &self.corners[(edge + 1) % self.corners.len()]]
    }

    /// The grid coordinates at `place`, from 0 to 1, along an edge. They are exact at both ends.
    #[inline]
    pub fn grid_on(&self, edge: usize, place: f64) -> DVec2 {
        let [from, to] = self.edge(edge);
        from.grid + (to.grid - from.grid) * place
    }

    /// The lowest and highest corner of the box around every point within `margin` of the facet.
    pub fn bounds(&self, margin: f64) -> [DVec3; 2] {
        box_around(self.corners.iter().map(|corner| corner.position), margin)
    }

    /// Its corners' grid coordinates, relative to the chart's origin.
    pub fn footprint(&self) -> impl Iterator<Item = DVec2> + '_ {
        self.corners.iter().map(|corner| corner.grid - self.chart.origin)
    }

    pub fn direction_at(&self, grid: DVec2) -> DVec3 {
        self.chart.direction.at(grid - self.chart.origin)
    }

    /// The corners of the prism between two offsets.
    pub fn shell(&self, offsets: [f64; 2]) -> impl Iterator<Item = DVec3> + '_ {
        let lifted = move |it: &GridCorner| offsets.map(|offset| it.position + self.direction_at(it.grid) * offset);
        self.corners.iter().flat_map(lifted)
    }

    /// The unit vector in the facet's plane that points from an edge into the facet.
    pub fn inward(&self, edge: usize) -> DVec3 {
        let [from, to] = self.edge(edge);
        self.normal.cross(to.position - from.position).normalize_or_zero()
    }
}

/// The map that has three values at three points.
pub(super) fn through([a, b, c]: [(DVec2, f64); 3]) -> Linear<f64> {
    match a.1 == b.1 && b.1 == c.1 {
        true => Linear::constant(a.1),
        false => Linear::through(DMat2::from_cols(b.0 - a.0, c.0 - a.0), [a.1, b.1, c.1]).rebased(-a.0),
    }
}

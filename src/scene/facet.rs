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

/// What the limit on depth does to a facet beside scaling its relief.
pub(crate) struct Limit {
    /// The offset that it scales the relief towards. It is above the facet, so that a thin part is not worn away.
    pub pivot: f64,
    /// The share of the pivot that this adds to every offset.
    pub lift: Linear<f64>,
    /// The least and the most that it leaves of the relief.
    pub factors: [f64; 2],
    /// The facet's peak without it.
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
    /// It has no relief but its imprints, and cells of its own for those.
    pub is_level: bool,
    /// `None` if no stamp reaches it.
    pub imprints: Option<Box<Imprints>>,
    /// The footprint runs the other way round from the mesher's triangles.
    pub flipped: bool,
    /// The least distance from an edge's line to another corner, in cells.
    pub thinness: f64,
    pub room: Room,
    /// The colour map lies on other coordinates than the height map.
    pub lies_apart: bool,
    /// How much of the relief its mask and the limit on depth leave.
    pub share: Linear<f64>,
    /// The same for its material's relative depth.
    pub depth_share: f64,
    /// The most that both together leave anywhere.
    pub peak: f64,
    pub limit: Option<Box<Limit>>,
    /// Changes whenever the facet does.
    pub stamp: u64,
    pub surveyed: Surveyed,
}

impl Facet {
    /// The map that has these values at the corners. On more than three they must be even.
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

    /// What its imprints can make of a range of offsets in a window.
    #[inline]
    pub fn pressed(&self, window: CellRect, offsets: [f64; 2]) -> [f64; 2] {
        self.imprints.as_ref().map_or(offsets, |imprints| imprints.pressed_range(self.rect_of(window), offsets))
    }

    /// The same anywhere on it, lowest first, for two offsets in any order.
    #[inline]
    pub fn pressed_anywhere(&self, [a, b]: [f64; 2]) -> [f64; 2] {
        let [down, up] = self.imprints.as_ref().map_or([0.0; 2], |imprints| imprints.whole);
        [a.min(b) + down, a.max(b) + up]
    }

    /// Whether a mask, the limit on depth or a relative depth takes some of its relief.
    pub fn is_scaled(&self) -> bool {
        self.share != Linear::constant(1.0) || self.depth_share < 1.0
    }

    /// How its grid goes on over a seam. A palette must not, or the seam would get the next colour.
    pub fn steps_beyond(&self) -> GridSteps {
        if self.lies_apart { GridSteps::NONE } else { GridSteps::new(&self.chart) }
    }

    pub fn edge(&self, edge: usize) -> [&GridCorner; 2] {
        [&self.corners[edge], &self.corners[(edge + 1) % self.corners.len()]]
    }

    /// The grid coordinates of a place on an edge, from 0 to 1. They are exact at both ends.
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

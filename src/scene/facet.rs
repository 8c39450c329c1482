//! A facet: a face on the grid of its material's height map.

use glam::{DAffine2, DMat2, DMat3, DVec2, DVec3};
use smallvec::SmallVec;

use super::adjacency::Surveyed;
use super::chart::{Chart, Corner, GridSteps, Linear};
use super::faces::{Face, thinness, widest_triangle};
use super::girth::Room;
use super::handle::MaterialId;
use super::material::Material;
use super::stamps::{Imprints, Rect};
use super::tree::{box_around, rect_around};
use crate::height::CellRect;
use crate::key::fresh_stamp;

/// Corners stand on multiples of this in grid coordinates, so that footprints compare exactly.
pub(crate) const GRID_UNIT: f64 = 1.0 / (1 << 20) as f64;
/// A corner this near a grid line, in cells, moves onto it instead of cutting a sliver.
const GRID_SNAP: f64 = 1.0 / (1 << 14) as f64;
/// A footprint narrower than this, in cells, has no area.
const NARROWEST: f64 = 1e-4;

/// The cells along the longer side of a level facet.
const LEVEL_CELLS: f64 = 64.0;

type Footprint = SmallVec<[DVec2; 4]>;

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
    pub(super) fn new(face: &Face, id: MaterialId, material: &Material) -> Self {
        let corners: SmallVec<[Corner; 4]> = face.corners.iter().map(|corner| transformed(corner, material)).collect();
        let basis: [usize; 3] = widest_triangle(&corners);
        let on_map = |map: DAffine2| {
            let exact: Footprint = corners.iter().map(|corner| map.transform_point2(corner.height_uv)).collect();
            Some((Some(map.inverse()), footprint(&exact, basis)?))
        };
        let on_map: Option<(Option<DAffine2>, Footprint)> =
            material.grid_from_uv().filter(|_| face.has_area).and_then(on_map);
        let (uv_from_grid, grid) = on_map.unwrap_or_else(|| (None, in_plane(&corners, basis)));
        Self::on_grid(face, (id, material), &corners, &grid, uv_from_grid)
    }

    /// A facet that is [level](Self::is_level), unless it is too thin for any cells.
    pub(super) fn level(face: &Face, id: MaterialId, material: &Material) -> Option<Self> {
        let unmasked = |corner: &Corner| Corner { mask: 1.0, limit: 1.0, ..transformed(corner, material) };
        let corners: SmallVec<[Corner; 4]> = face.corners.iter().map(unmasked).collect();
        let (first, basis) = (corners[0].position, widest_triangle(&corners));
        let across: DVec3 = (corners[1].position - first).try_normalize().filter(|_| face.has_area)?;
        let flat =
            |corner: &Corner| [across, across.cross(face.normal)].map(|it| it.dot(corner.position - first)).into();
        let [low, high] = rect_around(corners.iter().map(flat));
        let scaled = |corner: &Corner| (flat(corner) - low) * (LEVEL_CELLS / (high - low).max_element());
        let grid: Footprint = footprint(&corners.iter().map(scaled).collect::<Footprint>(), basis)?;
        let ([low, high], plain) =
            (rect_around(grid.clone()), Self::on_grid(face, (id, material), &corners, &grid, None));
        Some(Self { cells: Some(CellRect::around(low, high)), is_level: true, ..plain })
    }

    /// Without `uv_from_grid` it is plain.
    fn on_grid(
        face: &Face,
        (id, material): (MaterialId, &Material),
        corners: &[Corner],
        grid: &[DVec2],
        uv_from_grid: Option<DAffine2>,
    ) -> Self {
        let basis: [usize; 3] = widest_triangle(corners);
        let mut chart: Chart =
            Chart::through(basis.map(|index| grid[index]), basis.map(|index| &corners[index])).rebased(grid[0]);
        let lies_apart: bool = corners.iter().any(|corner| corner.uv != corner.height_uv);
        if let Some(map) = uv_from_grid {
            let (du, dv) = (map.matrix2.x_axis, map.matrix2.y_axis);
            chart.height_uv = Linear { base: map.transform_point2(grid[0]), du, dv };
            chart.uv = if lies_apart { chart.uv } else { chart.height_uv };
        }
        let even = |value: fn(&Corner) -> f64| through(basis.map(|it| (grid[it] - grid[0], value(&corners[it]))));
        let most = |value: fn(&Corner) -> f64| corners.iter().map(value).fold(f64::MIN, f64::max);
        let depth_share: f64 = material.relative_depth.zip(uv_from_grid).map_or(1.0, |(share, map)| {
            let texel: f64 = chart.position.du.length().min(chart.position.dv.length());
            (share * texel / map.matrix2.x_axis.x / material.height_scale.abs()).min(1.0)
        });
        let bound = |pick: fn(DVec2, DVec2) -> DVec2| grid.iter().copied().fold(grid[0], pick);
        Self {
            corners: corners.iter().zip(grid).map(|(it, &grid)| GridCorner { position: it.position, grid }).collect(),
            chart,
            normal: face.normal,
            material: id,
            cells: uv_from_grid.map(|_| CellRect::around(bound(DVec2::min), bound(DVec2::max))),
            is_level: false,
            imprints: None,
            flipped: turn(grid, basis) > 0.0,
            thinness: thinness(grid, turn(grid, basis))[0],
            room: face.girth.room,
            lies_apart,
            share: even(Corner::share),
            depth_share,
            peak: most(Corner::share) * depth_share,
            limit: corners.iter().any(|corner| corner.limit < 1.0).then(|| {
                Box::new(Limit {
                    pivot: face.pivot * depth_share,
                    lift: even(|corner| corner.mask - corner.share()),
                    factors: [-most(|corner| -corner.limit), most(|corner| corner.limit)],
                    whole_peak: most(|corner| corner.mask) * depth_share,
                })
            }),
            stamp: fresh_stamp(),
            surveyed: Surveyed::default(),
        }
    }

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
fn through([a, b, c]: [(DVec2, f64); 3]) -> Linear<f64> {
    match a.1 == b.1 && b.1 == c.1 {
        true => Linear::constant(a.1),
        false => Linear::through(DMat2::from_cols(b.0 - a.0, c.0 - a.0), [a.1, b.1, c.1]).rebased(-a.0),
    }
}

/// 1 if a footprint turns left, and else −1.
fn turn(grid: &[DVec2], [a, b, c]: [usize; 3]) -> f64 {
    (grid[b] - grid[a]).perp_dot(grid[c] - grid[a]).signum()
}

fn transformed(corner: &Corner, material: &Material) -> Corner {
    let [uv, height_uv] = material.transformed([corner.uv, corner.height_uv]);
    Corner { uv, height_uv, ..*corner }
}

/// Some corners as they stand on a grid, if they have area there.
fn footprint(exact: &[DVec2], basis: [usize; 3]) -> Option<Footprint> {
    let width: f64 = thinness(exact, turn(exact, basis))[1];
    let rounded = |snap: f64| -> Footprint {
        let round =
            |at: f64| if (at - at.round()).abs() < snap { at.round() } else { (at / GRID_UNIT).round() * GRID_UNIT };
        exact.iter().map(|point| point.map(round) + 0.0).collect()
    };
    // A triangle stays affine wherever its corners go. Any other footprint may be bent by only a little of its width.
    let snap: f64 = if exact.len() == 3 { GRID_SNAP } else { GRID_SNAP.min(width * 2e-6) };
    [snap, 0.0].into_iter().map(rounded).find(|grid| {
        let [least, width] = thinness(grid, turn(grid, basis));
        least > 0.0 && width >= NARROWEST
    })
}

/// Coordinates that only parametrise a plain facet's plane.
fn in_plane(corners: &[Corner], basis: [usize; 3]) -> Footprint {
    if corners.len() == 3 {
        return [DVec2::ZERO, DVec2::X, DVec2::Y].into_iter().collect();
    }
    let [a, b, c] = basis.map(|index| corners[index].position);
    let solve: DMat3 = DMat3::from_cols(b - a, c - a, (b - a).cross(c - a)).inverse();
    let grid = |corner: &Corner| Some((solve * (corner.position - a)).truncate()).filter(|grid| grid.is_finite());
    let axes: [DVec2; 3] = [DVec2::ZERO, DVec2::X, DVec2::Y];
    let mut footprint: Footprint = corners.iter().map(|corner| grid(corner).unwrap_or_default()).collect();
    basis.into_iter().zip(axes).for_each(|(index, axis)| footprint[index] = axis);
    footprint
}

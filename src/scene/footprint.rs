//! Builds a facet from a face and a material. A facet's *footprint* is its outline in grid coordinates.

use std::fmt::Display;

use glam::{DAffine2, DMat3, DVec2, DVec3};
use smallvec::SmallVec;

use super::adjacency::Surveyed;
use super::chart::{Chart, Corner, Linear};
use super::faces::{Face, thinness, widest_triangle};
use super::facet::{Facet, GridCorner, Limit, through};
use super::handle::MaterialId;
use super::material::Material;
use super::tree::rect_around;
use crate::error::{Error, ErrorKind};
use crate::height::CellRect;
use crate::key::fresh_stamp;

/// Corners are rounded to multiples of this in grid coordinates, so that footprints compare exactly.
pub(crate) const GRID_UNIT: f64 = 1.0 / (1 << 20) as f64;
/// A corner this near a grid line, in cells, moves onto it instead of cutting a sliver.
const GRID_SNAP: f64 = 1.0 / (1 << 14) as f64;
/// A footprint narrower than this, in cells, has no area.
const NARROWEST: f64 = 1e-4;

/// The cells along the longer side of a level facet.
const LEVEL_CELLS: f64 = 64.0;

type Footprint = SmallVec<[DVec2; 4]>;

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

    /// Without `uv_from_grid`, the facet is plain.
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
}

/// Whether any of `faces` has relief with this material. The facets that it builds are not cached.
pub(super) fn takes_relief(faces: &[Face], id: MaterialId, material: &Material) -> bool {
    material.field().is_some() && faces.iter().any(|face| Facet::new(face, id, material).cells.is_some())
}

/// The error for a polygon that cannot [take relief](takes_relief).
pub(super) fn untextured(polygon: impl Display) -> Error {
    let cause: &str = "its texture coordinates are missing or have no area";
    Error::new(ErrorKind::InvalidPolygon, polygon, cause, "give it usable ones, or a plain material")
}

/// 1 if a footprint turns left, and else −1.
fn turn(grid: &[DVec2], [a, b, c]: [usize; 3]) -> f64 {
    (grid[b] - grid[a]).perp_dot(grid[c] - grid[a]).signum()
}

fn transformed(corner: &Corner, material: &Material) -> Corner {
    let [uv, height_uv] = material.transformed([corner.uv, corner.height_uv]);
    Corner { uv, height_uv, ..*corner }
}

/// Rounds grid coordinates to a footprint. `None` if the result is not strictly convex, or is too narrow.
fn footprint(exact: &[DVec2], basis: [usize; 3]) -> Option<Footprint> {
    let width: f64 = thinness(exact, turn(exact, basis))[1];
    let rounded = |snap: f64| -> Footprint {
        let round =
            |at: f64| if (at - at.round()).abs() < snap { at.round() } else { (at / GRID_UNIT).round() * GRID_UNIT };
        exact.iter().map(|point| point.map(round) + 0.0).collect()
    };
    // A triangle stays affine however its corners are snapped. Other footprints may be distorted by only a tiny share
    // of their width.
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

//! Facets: the convex, evenly textured pieces of a polygon. Most polygons are one facet.

use std::sync::OnceLock;

use glam::{DAffine2, DMat2, DMat3, DVec2, DVec3, I64Vec3};
use smallvec::SmallVec;

use super::triangulate::triangulate;
use super::{Chart, Linear, Material, Neighbourhood, Polygon};
use crate::error::{Error, ErrorKind, Result};
use crate::height::CellRect;
use crate::key::fresh_stamp;
use crate::limits;

/// Corners stand on multiples of this in world space, so that rounding in a transform cannot part two neighbours.
const WELD_UNIT: f64 = 1.0 / (1 << 24) as f64;
/// Corners stand on multiples of this in grid coordinates, so that footprints compare exactly.
pub(crate) const GRID_UNIT: f64 = 1.0 / (1 << 20) as f64;
/// A corner this near a grid line, in cells, moves onto it instead of cutting a sliver.
const GRID_SNAP: f64 = 1.0 / (1 << 14) as f64;
/// A footprint thinner than this, in cells, has no area.
const THINNEST: f64 = 1e-4;
/// How far from affine a facet may be, as a share of its size: a few roundings to `f32`.
const AFFINE_SLACK: f64 = 4e-6;
/// A patch marks each edge of its facet with one bit.
const MOST_CORNERS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FacetId {
    /// The polygon's slot.
    pub polygon: u32,
    pub index: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Corner {
    pub position: DVec3,
    pub grid: DVec2,
}

impl Corner {
    /// Equal for the corners of different facets that meet.
    pub fn weld(&self) -> I64Vec3 {
        (self.position / WELD_UNIT).as_i64vec3()
    }
}

pub(crate) struct Facet {
    /// Counter-clockwise from the front. Edge `k` runs from corner `k` to the next.
    pub corners: SmallVec<[Corner; 4]>,
    pub chart: Chart,
    /// The unit normal of its plane.
    pub normal: DVec3,
    /// The material's slot.
    pub material: u32,
    /// The cells under the footprint; `None` on a plain facet.
    pub cells: Option<CellRect>,
    /// The footprint runs the other way round from the mesher's triangles.
    pub flipped: bool,
    /// The footprint's least width, in cells.
    pub thinness: f64,
    /// Changes whenever the facet does.
    pub stamp: u64,
    pub(super) neighbourhood: OnceLock<Neighbourhood>,
}

impl Facet {
    pub fn edge(&self, edge: usize) -> [&Corner; 2] {
        [&self.corners[edge], &self.corners[(edge + 1) % self.corners.len()]]
    }

    /// The lowest and highest corner of the box around every point within `margin` of the facet.
    pub fn bounds(&self, margin: f64) -> [DVec3; 2] {
        let positions = || self.corners.iter().map(|corner| corner.position);
        [
            positions().fold(DVec3::INFINITY, DVec3::min) - margin,
            positions().fold(DVec3::NEG_INFINITY, DVec3::max) + margin,
        ]
    }

    pub fn direction_at(&self, corner: &Corner) -> DVec3 {
        self.chart.direction.at(corner.grid - self.chart.origin)
    }

    /// The unit vector in the facet's plane that points from an edge into the facet.
    pub fn inward(&self, edge: usize) -> DVec3 {
        let [from, to] = self.edge(edge);
        self.normal.cross(to.position - from.position).normalize_or_zero()
    }
}

/// A corner in world space, with all that it carries.
#[derive(Clone, Copy)]
struct Vertex {
    position: DVec3,
    direction: DVec3,
    uv: DVec2,
    lightmap: DVec2,
}

fn invalid(slot: u32, cause: impl std::fmt::Display, remedy: &str) -> Error {
    Error::new(ErrorKind::InvalidPolygon, format!("polygon {slot}"), cause, remedy)
}

fn past_limit(slot: u32, cause: String, remedy: &str) -> Error {
    Error::new(ErrorKind::LimitExceeded, format!("polygon {slot}"), cause, remedy)
}

/// Splits the polygon in `slot`, whose material is in `material_slot`.
pub(super) fn facets(polygon: &Polygon, slot: u32, material: &Material, material_slot: u32) -> Result<Vec<Facet>> {
    let mut vertices: Vec<Vertex> = world_vertices(polygon, slot, material)?;
    let first: DVec3 = vertices.first().map_or(DVec3::ZERO, |vertex| vertex.position);
    let spokes = || vertices.iter().map(|vertex| vertex.position - first);
    let area: DVec3 = spokes().zip(spokes().skip(1)).map(|(a, b)| a.cross(b)).sum();
    let has_area: bool = area.length() > 1e-12 * spokes().map(DVec3::length_squared).fold(0.0, f64::max);
    if !has_area && !polygon.tolerant {
        return Err(invalid(slot, "it has no area", "give three or more corners that are not in a line"));
    }
    if vertices.len() < 3 {
        return Ok(Vec::new());
    }
    let normal: DVec3 = area.normalize_or(DVec3::Y);
    vertices.iter_mut().for_each(|vertex| vertex.direction = vertex.direction.normalize_or(normal));

    let grid_from_uv: Option<DAffine2> = material.grid_from_uv().filter(|_| has_area);
    let build = |vertices: &[Vertex], grid: Option<DAffine2>| facet(vertices, grid, normal, material_slot);
    let facets: Vec<Facet> = match build(&vertices, grid_from_uv) {
        Some(whole) => vec![whole],
        None => triangulate(&vertices.iter().map(|vertex| vertex.position).collect::<Vec<DVec3>>(), normal)
            .into_iter()
            .map(|triangle| triangle.map(|corner| vertices[corner]))
            .filter_map(|triangle| build(&triangle, grid_from_uv).or_else(|| build(&triangle, None)))
            .collect(),
    };
    if grid_from_uv.is_some() && !polygon.tolerant && facets.iter().all(|facet| facet.cells.is_none()) {
        return Err(invalid(
            slot,
            "its texture coordinates are missing or have no area",
            "give it usable ones, or a plain material",
        ));
    }
    Ok(facets)
}

/// Checks the polygon and moves it to world space, without repeated corners. A missing direction is zero.
fn world_vertices(polygon: &Polygon, slot: u32, material: &Material) -> Result<Vec<Vertex>> {
    let count: usize = polygon.positions.len();
    if count > limits::POLYGON_CORNERS {
        return Err(past_limit(slot, format!("it has more than {} corners", limits::POLYGON_CORNERS), "split it"));
    }
    let lists = [
        ("texture coordinates", polygon.uvs.len()),
        ("normals", polygon.normals.len()),
        ("lightmap coordinates", polygon.lightmap_uvs.len()),
    ];
    if let Some((name, given)) = lists.into_iter().find(|&(_, given)| given != 0 && given != count) {
        return Err(invalid(slot, format!("it has {count} corners but {given} {name}"), "give one for each corner"));
    }
    let linear: DMat3 = polygon.transform.matrix3;
    let mirrored: bool = linear.determinant() < 0.0;
    // The cofactors carry normals, as the inverse transpose does, and exist for a flattening transform too.
    let [x, y, z] = [linear.x_axis, linear.y_axis, linear.z_axis];
    let cofactors: DMat3 = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if mirrored { -1.0 } else { 1.0 };
    let mut vertices: Vec<Vertex> = Vec::with_capacity(count);
    for (index, position) in polygon.corners().enumerate() {
        let uv: DVec2 = polygon.uvs.get(index).copied().unwrap_or_default();
        let vertex: Vertex = Vertex {
            position: (position / WELD_UNIT).round() * WELD_UNIT + 0.0,
            direction: cofactors * polygon.normals.get(index).copied().unwrap_or_default(),
            uv: material.uv_transform.transform_point2(uv),
            lightmap: polygon.lightmap_uvs.get(index).copied().unwrap_or(uv),
        };
        if !(position.is_finite()
            && vertex.direction.is_finite()
            && vertex.uv.is_finite()
            && vertex.lightmap.is_finite())
        {
            return Err(invalid(
                slot,
                format!("corner {index} is not finite"),
                "remove NaN and infinity from it and its transform",
            ));
        }
        if position.abs().max_element() > limits::COORDINATE {
            let cause: String = format!("corner {index} is more than {:e} from the origin", limits::COORDINATE);
            return Err(past_limit(slot, cause, "move it nearer or use larger units"));
        }
        if material.height_source().is_some() && vertex.uv.abs().max_element() > limits::TEXTURE_REPEATS {
            let cause: String =
                format!("texture coordinates {} are past {} repeats", vertex.uv, limits::TEXTURE_REPEATS);
            return Err(past_limit(slot, cause, "repeat the texture less often"));
        }
        vertices.push(vertex);
    }
    vertices.dedup_by_key(|vertex| vertex.position);
    if vertices.len() > 1 && vertices[0].position == vertices[vertices.len() - 1].position {
        vertices.pop();
    }
    if mirrored {
        vertices.reverse();
    }
    Ok(vertices)
}

fn snap_to_grid(coordinate: f64) -> f64 {
    let line: f64 = coordinate.round();
    if (coordinate - line).abs() < GRID_SNAP { line } else { (coordinate / GRID_UNIT).round() * GRID_UNIT }
}

/// One facet for all of `vertices`, if they are convex and affine. A plain triangle always is.
fn facet(vertices: &[Vertex], grid_from_uv: Option<DAffine2>, fallback_normal: DVec3, material: u32) -> Option<Facet> {
    let count: usize = vertices.len();
    if count > MOST_CORNERS {
        return None;
    }
    let spoke = |index: usize| vertices[index].position - vertices[0].position;
    let area = |&(b, c): &(usize, usize)| spoke(b).cross(spoke(c)).length_squared();
    let (b, c) =
        (1..count).flat_map(|b| (b + 1..count).map(move |c| (b, c))).max_by(|p, q| area(p).total_cmp(&area(q)))?;
    let size: f64 = (1..count).map(|index| spoke(index).length()).fold(0.0, f64::max);
    let cross: DVec3 = spoke(b).cross(spoke(c));
    if cross.length() <= 1e-9 * size * size && (grid_from_uv.is_some() || count > 3) {
        return None;
    }
    let grid: SmallVec<[DVec2; 4]> = match grid_from_uv {
        Some(map) => vertices.iter().map(|vertex| map.transform_point2(vertex.uv).map(snap_to_grid)).collect(),
        None if count == 3 => [DVec2::ZERO, DVec2::X, DVec2::Y].into_iter().collect(),
        None => {
            let solve: DMat3 = DMat3::from_cols(spoke(b), spoke(c), cross).inverse();
            (0..count).map(|index| (solve * spoke(index)).truncate()).collect()
        }
    };
    let span: DMat2 = DMat2::from_cols(grid[b] - grid[0], grid[c] - grid[0]);
    let turn: f64 = span.determinant().signum();
    let thinness: f64 = thinness(&grid, turn);
    if thinness < THINNEST {
        return None;
    }

    let basis: [&Vertex; 3] = [0, b, c].map(|index| &vertices[index]);
    let mut chart: Chart = Chart {
        origin: grid[0],
        position: Linear::through(span, basis.map(|vertex| vertex.position)),
        direction: Linear::through(span, basis.map(|vertex| vertex.direction)),
        uv: Linear::through(span, basis.map(|vertex| vertex.uv)),
        lightmap: Linear::through(span, basis.map(|vertex| vertex.lightmap)),
    };
    if let Some(map) = grid_from_uv.map(|map| map.inverse()) {
        chart.uv = Linear { base: map.transform_point2(grid[0]), du: map.matrix2.x_axis, dv: map.matrix2.y_axis };
    }
    if vertices.iter().all(|vertex| vertex.direction.abs_diff_eq(vertices[0].direction, 1e-6)) {
        chart.direction = Linear { base: vertices[0].direction, du: DVec3::ZERO, dv: DVec3::ZERO };
    }
    let fits = |(vertex, &point): (&Vertex, &DVec2)| -> bool {
        let point: DVec2 = point - chart.origin;
        let near = |map: &Linear<DVec2>, value: DVec2| map.at(point).distance(value) <= 1e-5 * (1.0 + value.length());
        chart.position.at(point).distance(vertex.position) <= AFFINE_SLACK * size + 2.0 * WELD_UNIT
            && chart.direction.at(point).distance(vertex.direction) <= 1e-5
            && (grid_from_uv.is_some() || near(&chart.uv, vertex.uv))
            && near(&chart.lightmap, vertex.lightmap)
    };
    if count > 3 && !vertices.iter().zip(&grid).all(fits) {
        return None;
    }
    let bound = |pick: fn(DVec2, DVec2) -> DVec2| grid.iter().copied().fold(grid[0], pick);
    Some(Facet {
        corners: vertices.iter().zip(&grid).map(|(vertex, &grid)| Corner { position: vertex.position, grid }).collect(),
        chart,
        normal: cross.normalize_or(fallback_normal),
        material,
        cells: grid_from_uv.map(|_| CellRect::around(bound(DVec2::min), bound(DVec2::max))),
        flipped: turn > 0.0,
        thinness,
        stamp: fresh_stamp(),
        neighbourhood: OnceLock::new(),
    })
}

/// The least distance from an edge's line to a corner that is not on that edge. Positive only if strictly convex.
fn thinness(outline: &[DVec2], turn: f64) -> f64 {
    let count: usize = outline.len();
    let depths = (0..count).flat_map(|edge| {
        let (from, along) = (outline[edge], (outline[(edge + 1) % count] - outline[edge]).normalize_or_zero());
        (2..count).map(move |step| along.perp_dot(outline[(edge + step) % count] - from) * turn)
    });
    depths.fold(f64::INFINITY, f64::min)
}

//! Resamples a material's height map into an atlas, for relief that differs between repeats: masked, blended or cut.
//!
//! An *island* is a group of faces with a continuous mapping. Each island keeps its samples, shifted by whole columns
//! and rows to its own place in the atlas, so every sample can then be given its own value.

use glam::{DAffine2, DVec2, DVec3, I64Vec2};
use rayon::prelude::*;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::FxHashMap;

use super::draft::{Face, uv_area};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::for_each_point_near;
use crate::height::HeightMap;
use crate::limits;
use crate::scene::rect_around;

/// Samples this far outside an island have values, for the cells and slopes on its border.
const MARGIN: i64 = 3;

/// A sample, and the corresponding point on a face.
pub(super) struct Spot {
    /// In the original map's grid.
    pub sample: I64Vec2,
    pub position: DVec3,
    pub normal: DVec3,
    /// Of the main set, before any transform.
    pub uv: DVec2,
}

/// A face on the original map's grid.
struct Laid<'a> {
    face: &'a Face,
    grid: Vec<DVec2>,
    triangles: Vec<[usize; 3]>,
}

struct Island {
    faces: Vec<usize>,
    first: I64Vec2,
    size: I64Vec2,
}

/// Builds the atlas, with a `value` for each spot and `rest` between the islands, and maps the faces onto it. `to_grid`
/// takes their coordinates to the original map's grid.
pub(super) fn resample(
    faces: &mut [&mut Face],
    to_grid: DAffine2,
    rest: f32,
    value: impl Fn(Spot) -> f32 + Sync,
) -> Result<HeightMap> {
    let laid: Vec<Laid<'_>> = faces.iter().map(|face| Laid::new(face, to_grid)).collect();
    let mut islands: Vec<Island> = islands(&laid);
    islands.sort_by_key(|island| -island.size.y);
    let (places, size) = pack(&islands)?;
    let painted: Vec<Vec<f32>> = islands.par_iter().map(|island| island.paint(&laid, rest, &value)).collect();
    let mut values: Vec<f32> = vec![rest; size.element_product() as usize];
    let mut uvs: Vec<Vec<DVec2>> = laid.iter().map(|it| vec![DVec2::ZERO; it.grid.len()]).collect();
    for ((island, place), painted) in islands.iter().zip(places).zip(painted) {
        for (line, row) in painted.chunks(island.size.x as usize).zip(place.y..) {
            values[(row * size.x + place.x) as usize..][..line.len()].copy_from_slice(line);
        }
        let moved = |grid: &DVec2| (grid + (place - island.first).as_dvec2() + 0.5) / size.as_dvec2();
        island.faces.iter().for_each(|&face| uvs[face] = laid[face].grid.iter().map(moved).collect());
    }
    faces.iter_mut().zip(uvs).for_each(|(face, uvs)| face.height_uvs = uvs);
    HeightMap::from_f32(size.x as u32, size.y as u32, values)
}

impl<'a> Laid<'a> {
    fn new(face: &'a Face, to_grid: DAffine2) -> Self {
        let grid: Vec<DVec2> = face.relief_uvs().iter().map(|&uv| to_grid.transform_point2(uv)).collect();
        let mut corners: Vec<usize> = Vec::new();
        if uv_area(&grid).abs() > 1e-9 {
            earcut::Earcut::new().earcut(grid.iter().map(|point| point.to_array()), &[], &mut corners);
        }
        Self { face, grid, triangles: corners.as_chunks().0.to_vec() }
    }

    fn outlines(&self) -> impl Iterator<Item = [DVec2; 3]> + '_ {
        self.triangles.iter().map(|corners| corners.map(|corner| self.grid[corner]))
    }

    /// A key for each edge. The neighbouring face has the same key if the mapping is continuous across the edge.
    fn edges(&self) -> impl Iterator<Item = (bool, [[u64; 5]; 2])> + '_ {
        let key = |corner: usize| -> [u64; 5] {
            let (position, grid) = (self.face.positions[corner] + 0.0, (self.grid[corner] * 64.0).round() + 0.0);
            [position.x, position.y, position.z, grid.x, grid.y].map(f64::to_bits)
        };
        let turns_left: bool = uv_area(&self.grid) > 0.0;
        let ends = (0..self.grid.len()).map(move |corner| [key(corner), key((corner + 1) % self.grid.len())]);
        ends.map(move |[a, b]| (turns_left, [a.min(b), a.max(b)]))
    }
}

/// Whether either of two triangles contains the other's centroid.
fn overlap(a: [DVec2; 3], b: [DVec2; 3]) -> bool {
    let holds = |[a, b, c]: [DVec2; 3], other: [DVec2; 3]| -> bool {
        let middle: DVec2 = other.iter().sum::<DVec2>() / 3.0;
        [(a, b), (b, c), (c, a)]
            .iter()
            .all(|&(from, to)| (to - from).perp_dot(middle - from) * uv_area(&[a, b, c]) > 0.0)
    };
    holds(a, b) || holds(b, a)
}

fn islands(laid: &[Laid<'_>]) -> Vec<Island> {
    let mut users: FxHashMap<(bool, [[u64; 5]; 2]), Vec<usize>> = FxHashMap::default();
    for (number, face) in laid.iter().enumerate() {
        face.edges().for_each(|edge| users.entry(edge).or_default().push(number));
    }
    let mut is_taken: Vec<bool> = laid.iter().map(|face| face.triangles.is_empty()).collect();
    let mut islands: Vec<Island> = Vec::new();
    for start in 0..laid.len() {
        let mut covered: RTree<GeomWithData<Rectangle<[f64; 2]>, [DVec2; 3]>> = RTree::new();
        let (mut faces, mut open) = (Vec::<usize>::new(), std::collections::VecDeque::from([start]));
        while let Some(number) = open.pop_front() {
            let around = |triangle: [DVec2; 3]| rect_around(triangle).map(<[f64; 2]>::from);
            // An island must not overlap itself, as a spiral stair would.
            let is_covered = |triangle: [DVec2; 3]| {
                let [low, high] = around(triangle);
                covered
                    .locate_in_envelope_intersecting(AABB::from_corners(low, high))
                    .any(|it| overlap(it.data, triangle))
            };
            if is_taken[number] || laid[number].outlines().any(is_covered) {
                continue;
            }
            is_taken[number] = true;
            faces.push(number);
            for triangle in laid[number].outlines() {
                let [low, high] = around(triangle);
                covered.insert(GeomWithData::new(Rectangle::from_corners(low, high), triangle));
            }
            open.extend(laid[number].edges().flat_map(|edge| &users[&edge]).filter(|&&other| !is_taken[other]));
        }
        if !faces.is_empty() {
            let [low, high] = rect_around(faces.iter().flat_map(|&face| laid[face].grid.iter().copied()));
            // Clamp to avoid overflow. The size limit rejects such an island anyway.
            let [first, last] =
                [low.floor(), high.ceil()].map(|end| end.clamp(DVec2::splat(-1e15), DVec2::splat(1e15)).as_i64vec2());
            islands.push(Island { faces, first: first - MARGIN, size: last - first + 2 * MARGIN + 1 });
        }
    }
    islands
}

/// Packs the islands on shelves, and returns their positions and the atlas's size. They must be sorted tallest first.
fn pack(islands: &[Island]) -> Result<(Vec<I64Vec2>, I64Vec2)> {
    let area: f64 = islands.iter().map(|island| island.size.as_dvec2().element_product()).sum();
    let width: i64 = islands.iter().map(|island| island.size.x).fold((area * 1.1).sqrt() as i64, i64::max);
    let (mut next, mut size) = (I64Vec2::ZERO, I64Vec2::ONE);
    let place = |island: &Island| -> I64Vec2 {
        if next.x + island.size.x > width {
            next = I64Vec2::new(0, size.y);
        }
        size = size.max(next.saturating_add(island.size));
        next.x += island.size.x;
        next - I64Vec2::X * island.size.x
    };
    let places: Vec<I64Vec2> = islands.iter().map(place).collect();
    if size.max_element() > limits::MAP_SIDE.into() || size.element_product() as u64 > limits::RESAMPLED_SAMPLES {
        let cause: String = format!(
            "resampling it for a mask, a blend or holes needs {}x{} samples, past the limit of {}",
            size.x,
            size.y,
            limits::RESAMPLED_SAMPLES
        );
        let remedy: &str = "use a smaller height map or fewer repeats, or mask by vertex colours";
        return Err(Error::new(ErrorKind::LimitExceeded, "relief", cause, remedy));
    }
    Ok((places, size))
}

impl Island {
    /// Each sample takes its value from the face that contains it, or else from the nearest face.
    fn paint(&self, laid: &[Laid<'_>], rest: f32, value: &impl Fn(Spot) -> f32) -> Vec<f32> {
        let count: usize = self.size.element_product() as usize;
        let (mut values, mut distances) = (vec![rest; count], vec![f32::MAX; count]);
        for Laid { face, grid, triangles } in self.faces.iter().map(|&face| &laid[face]) {
            let flat: DVec3 = face.area().normalize_or(DVec3::Y);
            for corners in triangles {
                let normals = corners.map(|corner| face.normals.get(corner).map_or(flat, |normal| normal.normalize()));
                let (positions, uvs) = (corners.map(|it| face.positions[it]), corners.map(|it| face.uvs[it]));
                for_each_point_near(corners.map(|corner| grid[corner]), MARGIN as f64, |sample, weights, distance| {
                    let index: usize = (sample - self.first).dot(I64Vec2::new(1, self.size.x)) as usize;
                    if (distance as f32) < distances[index] {
                        let mixed = |[a, b, c]: [DVec3; 3]| a * weights.x + b * weights.y + c * weights.z;
                        let uv: DVec2 = mixed(uvs.map(|uv| uv.extend(0.0))).truncate();
                        distances[index] = distance as f32;
                        values[index] = value(Spot { sample, position: mixed(positions), normal: mixed(normals), uv });
                    }
                });
            }
        }
        values
    }
}

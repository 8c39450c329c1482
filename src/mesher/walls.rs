//! Skirts, and the walls and floor that make a surface a solid.

use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::Grid;
use super::surface::Surface;
use crate::error::Result;
use crate::height::{Extent, HeightMap, SampleGrid};
use crate::mesh::Mesh;

/// The geometry that is added below the outline of a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Walls {
    /// A strip of this depth along the map's border.
    Skirt(f64),
    /// A floor this far below the lowest sample, and walls down to it.
    Base(f64),
    /// As `Base`, with the floor at this height.
    Floor(f64),
}

impl Walls {
    /// The minimum height of a wall under a surface with these heights.
    pub fn depth(self, extent: Extent) -> f64 {
        match self {
            Self::Skirt(depth) | Self::Base(depth) => depth,
            Self::Floor(height) => f64::from(extent.low) - height,
        }
    }

    pub fn is_solid(self) -> bool {
        !matches!(self, Self::Skirt(_))
    }

    /// The edges that get a wall, each in the winding order of its triangle.
    fn edges(self, grid: &Grid, surface: &Surface) -> Vec<[u32; 2]> {
        let place = |vertex: u32| [surface.points[vertex as usize].x, surface.points[vertex as usize].y];
        let last: [i32; 2] = grid.rect().last.map(|cells| cells << surface.shift);
        let on_border = |a: [i32; 2], b: [i32; 2]| (0..2).any(|k| a[k] == b[k] && (a[k] == 0 || a[k] == last[k]));
        let edges = surface.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        if !self.is_solid() || !grid.extent.holes {
            return edges.filter(|&[a, b]| on_border(place(a), place(b))).collect();
        }
        // The outline follows rows and columns.
        let mut straight: Vec<[u32; 2]> = edges.filter(|&[a, b]| (0..2).any(|k| place(a)[k] == place(b)[k])).collect();
        let walked: FxHashSet<[u32; 2]> = straight.iter().copied().collect();
        straight.retain(|&[a, b]| !walked.contains(&[b, a]));
        straight
    }

    /// How many triangles [`add`](Self::add) adds.
    pub fn triangles(self, grid: &Grid, surface: &Surface) -> usize {
        let edges: usize = self.edges(grid, surface).len();
        match self {
            Self::Skirt(_) => 2 * edges,
            _ if grid.extent.holes => 2 * edges + surface.triangles.len(),
            _ => 3 * edges,
        }
    }

    /// Extends `mesh`, whose vertices are those of `surface`.
    pub fn add(self, grid: &Grid, surface: &Surface, mesh: &mut Mesh) {
        let lowered = |mesh: &Mesh, vertex: u32| {
            let from: f32 = if self.is_solid() { grid.extent.low } else { mesh.positions[vertex as usize][1] };
            let to: f64 = match self {
                Self::Skirt(depth) | Self::Base(depth) => f64::from(from) - depth,
                Self::Floor(height) => height,
            };
            (to as f32).min(from.next_down())
        };
        let solid: bool = self.is_solid();
        let mut feet: FxHashMap<u32, u32> = FxHashMap::default();
        let mut foot = |mesh: &mut Mesh, vertex: u32| {
            *feet.entry(vertex).or_insert_with(|| copy(mesh, vertex, lowered(mesh, vertex)))
        };
        let edges: Vec<[u32; 2]> = self.edges(grid, surface);
        for &[a, b] in &edges {
            let [below_a, below_b] = [foot(mesh, a), foot(mesh, b)];
            mesh.triangles.extend([[b, a, below_a], [b, below_a, below_b]]);
        }
        if solid && grid.extent.holes {
            for index in 0..mesh.triangles.len() - 2 * edges.len() {
                let [a, b, c] = mesh.triangles[index].map(|vertex| foot(mesh, vertex));
                mesh.triangles.push([a, c, b]);
            }
        } else if solid {
            let centre: u32 = copy(mesh, 0, lowered(mesh, 0));
            for axis in [0, 2] {
                let far: f32 = edges.iter().map(|edge| mesh.positions[edge[0] as usize][axis]).fold(0.0, f32::max);
                mesh.positions[centre as usize][axis] = far / 2.0;
            }
            if let Some(uv) = mesh.uvs.last_mut() {
                *uv = [0.5; 2];
            }
            for &[a, b] in &edges {
                let triangle: [u32; 3] = [centre, foot(mesh, b), foot(mesh, a)];
                mesh.triangles.push(triangle);
            }
        }
    }
}

/// Turns into a hole each sample at which two parts of the ground touch only by their corners. Four walls would share
/// the edge below such a sample, which is non-manifold.
pub(super) fn with_pinches_opened(map: &HeightMap) -> Result<HeightMap> {
    let (columns, rows) = (map.width() as usize, map.height() as usize);
    let mut samples: Vec<f32> = vec![0.0; columns * rows];
    (0..).zip(samples.chunks_exact_mut(columns)).for_each(|(row, line)| map.read_row(0, row, line));
    let is_pinch = |samples: &[f32], [x, y]: [usize; 2]| -> bool {
        let is_hole = |[right, down]: [usize; 2]| samples[(y + down - 1) * columns + x + right - 1].is_nan();
        let corners = || [[0, 0], [2, 0], [2, 2], [0, 2]].map(is_hole);
        (1..columns - 1).contains(&x)
            && (1..rows - 1).contains(&y)
            && matches!(corners(), [true, false, true, false] | [false, true, false, true])
            && ![[1, 0], [0, 1], [1, 1], [2, 1], [1, 2]].into_iter().any(is_hole)
    };
    let mut pending: Vec<[usize; 2]> = Vec::new();
    for start in (0..rows).flat_map(|y| (0..columns).map(move |x| [x, y])) {
        let mut next: Option<[usize; 2]> = Some(start);
        while let Some([x, y]) = next {
            if is_pinch(&samples, [x, y]) {
                samples[y * columns + x] = f32::NAN;
                pending.extend([[x - 1, y - 1], [x + 1, y - 1], [x - 1, y + 1], [x + 1, y + 1]]);
            }
            next = pending.pop();
        }
    }
    HeightMap::from_f32(map.width(), map.height(), samples)
}

/// Adds a copy of `vertex` at another height.
fn copy(mesh: &mut Mesh, vertex: u32, height: f32) -> u32 {
    let [x, _, z] = mesh.positions[vertex as usize];
    mesh.positions.push([x, height, z]);
    mesh.uvs.extend(mesh.uvs.get(vertex as usize).copied());
    mesh.positions.len() as u32 - 1
}

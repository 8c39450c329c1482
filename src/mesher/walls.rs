//! Skirts, and the walls and floor that make a surface a solid.

use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::Grid;
use super::surface::Surface;
use crate::mesh::Mesh;

/// What hangs from the outline of a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Walls {
    /// A strip of this depth along the map's border.
    Skirt(f64),
    /// A floor this far below the lowest sample, and walls down to it.
    Base(f64),
}

impl Walls {
    /// No wall is lower than this.
    pub fn depth(self) -> f64 {
        let (Self::Skirt(depth) | Self::Base(depth)) = self;
        depth
    }

    /// The edges that get a wall, each as its triangle walks it.
    fn edges(self, grid: &Grid, surface: &Surface) -> Vec<[u32; 2]> {
        let place = |vertex: u32| [surface.points[vertex as usize].x, surface.points[vertex as usize].y];
        let last: [i32; 2] = grid.rect().last.map(|cells| cells << surface.shift);
        let on_border = |a: [i32; 2], b: [i32; 2]| (0..2).any(|k| a[k] == b[k] && (a[k] == 0 || a[k] == last[k]));
        let edges = surface.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        if matches!(self, Self::Skirt(_)) || !grid.extent.holes {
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
            Self::Base(_) if grid.extent.holes => 2 * edges + surface.triangles.len(),
            Self::Base(_) => 3 * edges,
        }
    }

    /// Extends `mesh`, whose vertices are those of `surface`.
    pub fn add(self, grid: &Grid, surface: &Surface, mesh: &mut Mesh) {
        let lowered = |mesh: &Mesh, vertex: u32| {
            let (from, depth) = match self {
                Self::Skirt(depth) => (mesh.positions[vertex as usize][1], depth),
                Self::Base(thickness) => (grid.extent.low, thickness),
            };
            ((f64::from(from) - depth) as f32).min(from.next_down())
        };
        let solid: bool = matches!(self, Self::Base(_));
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

/// Adds a vertex like `vertex` at another height.
fn copy(mesh: &mut Mesh, vertex: u32, height: f32) -> u32 {
    let [x, _, z] = mesh.positions[vertex as usize];
    mesh.positions.push([x, height, z]);
    mesh.uvs.extend(mesh.uvs.get(vertex as usize).copied());
    mesh.positions.len() as u32 - 1
}

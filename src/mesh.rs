//! An indexed triangle mesh: the output of the mesher, of a bake and of an expanded frame.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::geometry::creased_normals;

/// Vertex and index buffers. Front faces are counter-clockwise.
///
/// Each attribute is either empty or as long as `positions`. Refilling a mesh reuses its allocations.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// Positions, with Y up.
    pub positions: Vec<[f32; 3]>,
    /// Unit normals.
    pub normals: Vec<[f32; 3]>,
    /// Texture coordinates, with the origin at the top left.
    pub uvs: Vec<[f32; 2]>,
    /// Unit tangents along the height map's +u. As in glTF, the bitangent is `cross(normal, tangent) × w` and points up
    /// the texture.
    pub tangents: Vec<[f32; 4]>,
    /// Three vertex indices for each triangle.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// An empty mesh.
    pub fn new() -> Self {
        Self::default()
    }

    /// Empties every buffer and keeps its memory.
    pub fn clear(&mut self) {
        self.positions.clear();
        self.normals.clear();
        self.uvs.clear();
        self.tangents.clear();
        self.triangles.clear();
    }

    /// A normal for each corner of `triangles`, which index this mesh's vertices. Normals are split at creases.
    pub(crate) fn creased(&self, triangles: &[[u32; 3]]) -> Vec<[Vec3; 3]> {
        let area = |corners: &[u32; 3]| -> DVec3 {
            let [a, b, c] = corners.map(|vertex| Vec3::from(self.positions[vertex as usize]).as_dvec3());
            (b - a).cross(c - a)
        };
        creased_normals(self.positions.len(), triangles, &triangles.iter().map(area).collect::<Vec<DVec3>>())
    }

    /// A new mesh of `triangles` with the given corner normals. Only positions and texture coordinates are copied.
    pub(crate) fn with_normals(&self, triangles: &[[u32; 3]], normals: &[[Vec3; 3]]) -> Self {
        let (mut mesh, mut numbers) = (Self::new(), FxHashMap::<(u32, [u32; 3]), u32>::default());
        for (triangle, normals) in triangles.iter().zip(normals) {
            let corners: [u32; 3] = [0, 1, 2].map(|corner| {
                let (vertex, normal) = (triangle[corner], (normals[corner] + 0.0).to_array());
                *numbers.entry((vertex, normal.map(f32::to_bits))).or_insert_with(|| {
                    mesh.positions.push(self.positions[vertex as usize]);
                    mesh.uvs.extend(self.uvs.get(vertex as usize));
                    mesh.normals.push(normal);
                    mesh.positions.len() as u32 - 1
                })
            });
            mesh.triangles.push(corners);
        }
        mesh
    }
}

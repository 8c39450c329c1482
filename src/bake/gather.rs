//! From welded parts to one indexed mesh for each material.

use std::collections::BTreeMap;

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::weld::{Name, Welds};
use crate::mesh::Mesh;
use crate::scene::{MaterialId, Scene};
use crate::tessellator::{Geometry, Part, Parts, SeamVertex};

/// Parts are expanded this many at a time, so that the unwelded mesh never exists whole.
const BATCH: usize = 256;

/// One part, and which of its vertices other parts may have too.
struct Loose {
    mesh: Mesh,
    shared: Vec<bool>,
}

#[derive(Default)]
struct Growing {
    mesh: Mesh,
    /// The shared vertices at each position. There are several where normals or texture coordinates jump.
    at: FxHashMap<[u32; 3], SmallVec<[u32; 2]>>,
}

pub(super) fn gather(scene: &Scene, parts: &Parts, welds: &Welds) -> Vec<(MaterialId, Mesh)> {
    let mut meshes: BTreeMap<MaterialId, Growing> = BTreeMap::new();
    for batch in parts.visible().chunks(BATCH) {
        let expanded: Vec<Loose> = batch.par_iter().map(|&slot| expand(scene, parts, welds, slot)).collect();
        for (&slot, loose) in batch.iter().zip(expanded).filter(|(_, loose)| !loose.mesh.triangles.is_empty()) {
            meshes.entry(scene.facet(parts[slot].facet).material).or_default().append(&loose);
        }
    }
    meshes.into_iter().map(|(material, growing)| (material, growing.mesh)).collect()
}

/// Expands a part in full precision, and drops the triangles that welding and rounding leave without three corners.
fn expand(scene: &Scene, parts: &Parts, welds: &Welds, slot: u32) -> Loose {
    let part: &Part = &parts[slot];
    let mut mesh: Mesh = Mesh::new();
    parts.fill_mesh(scene, std::iter::once(part), &mut mesh);
    let place = |(position, vertex): (&mut [f32; 3], u32)| -> bool {
        let name: Name = match &part.geometry {
            Geometry::Seam(seam) => {
                let named: &SeamVertex = &seam.vertices[vertex as usize];
                (named.part, named.vertex)
            }
            _ => (slot, vertex),
        };
        let welded: Option<DVec3> = welds.position(name);
        // Adding zero leaves one sign of zero, so equal positions have equal bits.
        *position = (welded.unwrap_or_else(|| parts.precise(part, vertex)).as_vec3() + 0.0).to_array();
        welded.is_some() || matches!(part.geometry, Geometry::Plain(_))
    };
    let shared: Vec<bool> = mesh.positions.iter_mut().zip(0..).map(place).collect();
    mesh.triangles.retain(|triangle| {
        let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
        a != b && b != c && c != a
    });
    Loose { mesh, shared }
}

impl Growing {
    fn append(&mut self, loose: &Loose) {
        let mut numbers: Vec<Option<u32>> = vec![None; loose.shared.len()];
        for triangle in &loose.mesh.triangles {
            let triangle: [u32; 3] = triangle
                .map(|vertex| *numbers[vertex as usize].get_or_insert_with(|| self.number(loose, vertex as usize)));
            self.mesh.triangles.push(triangle);
        }
    }

    /// Finds or adds a vertex.
    fn number(&mut self, loose: &Loose, vertex: usize) -> u32 {
        let (from, to) = (&loose.mesh, &mut self.mesh);
        let next: u32 = to.positions.len() as u32;
        if loose.shared[vertex] {
            let uv: Vec2 = from.uvs[vertex].into();
            let alike = |&other: &u32| -> bool {
                let other: usize = other as usize;
                uv.abs_diff_eq(to.uvs[other].into(), 1e-6 * (1.0 + uv.length()))
                    && Vec3::from(from.normals[vertex]).abs_diff_eq(to.normals[other].into(), 1e-3)
                    && glam::Vec4::from(from.tangents[vertex]).abs_diff_eq(to.tangents[other].into(), 1e-3)
            };
            let here: &mut SmallVec<[u32; 2]> = self.at.entry(from.positions[vertex].map(f32::to_bits)).or_default();
            // At the tip of a cone thousands can meet. The latest few are the likely matches.
            if let Some(known) = here.iter().rev().take(16).copied().find(alike) {
                return known;
            }
            here.push(next);
        }
        to.positions.push(from.positions[vertex]);
        to.normals.push(from.normals[vertex]);
        to.uvs.push(from.uvs[vertex]);
        to.tangents.push(from.tangents[vertex]);
        next
    }
}

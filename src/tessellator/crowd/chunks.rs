//! From the parts of a batch to chunks.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::key::mix;
use crate::scene::{Batch, Materials, Scene};
use crate::surface::Basis;
use crate::tessellator::part::{Chunk, Geometry, Part, Parts};

/// A seam shares a patch's vertex where their grid coordinates differ by less than this many cells.
const SAME_GRID: f64 = 1.0 / 256.0;

struct Writer<'a> {
    scene: &'a Scene,
    parts: &'a Parts,
    materials: &'a Materials,
    chunk: Chunk,
    /// The current span's vertices, keyed by the slot and vertex number of their source.
    numbers: FxHashMap<(u32, u32), u16>,
    has_span: bool,
}

/// Appends the chunks of a batch's own facets. `name` is a hash of its template and level. Positions are relative to
/// `origin`.
pub(super) fn add_chunks(batch: &Batch, parts: &Parts, (name, origin): (u64, DVec3), out: &mut Vec<Arc<Chunk>>) {
    let is_own = |(_, part): &(u32, &Part)| batch.own.binary_search(&part.facet).is_ok();
    let mut own: Vec<(u32, &Part)> = parts.listed().filter(is_own).collect();
    own.sort_by_key(|(_, part)| part.basis.material);
    let empty = |part: &Part| Chunk::new(part.basis.material, batch.name(part.facet)[0], origin);
    let mut finish = |chunk: Chunk| {
        let name: u64 = mix(name, out.len() as u64);
        out.extend((!chunk.triangles.is_empty()).then(|| chunk.finish(name)));
    };
    let (materials, mut triangles) = (batch.scene.shared_materials(), Vec::<[u32; 3]>::new());
    for same_material in own.chunk_by(|a, b| a.1.basis.material == b.1.basis.material) {
        let (chunk, numbers) = (empty(same_material[0].1), FxHashMap::default());
        let mut writer: Writer<'_> = Writer { scene: &batch.scene, parts, materials, chunk, numbers, has_span: false };
        for same_facet in same_material.chunk_by(|a, b| a.1.facet == b.1.facet) {
            writer.has_span = false;
            for &(slot, part) in same_facet {
                triangles.resize(part.triangle_count as usize, [0; 3]);
                parts.triangles(part, 0, &mut triangles);
                for &triangle in &triangles {
                    if writer.chunk.positions.len() + 3 > Chunk::MOST_VERTICES {
                        finish(std::mem::replace(&mut writer.chunk, empty(part)));
                        writer.has_span = false;
                    }
                    writer.add_triangle(slot, triangle);
                }
            }
        }
        finish(writer.chunk);
    }
}

impl Writer<'_> {
    fn add_triangle(&mut self, slot: u32, triangle: [u32; 3]) {
        let part: &Part = &self.parts[slot];
        let [a, b, c] = triangle.map(|vertex| (self.parts.precise(part, vertex) - self.chunk.origin).as_vec3());
        // Where a seam's sides agree, its triangles have no area. Their edges cancel, so the mesh stays closed.
        if a == b || b == c || c == a {
            return;
        }
        if !std::mem::replace(&mut self.has_span, true) {
            self.numbers.clear();
            let imprints = self.scene.facet(part.facet).imprints.iter().flat_map(|imprints| imprints.iter());
            self.chunk.start_span(&Basis::of(self.scene, part.facet).with(imprints), part.shows_relief);
        }
        let corners: [u16; 3] = [0, 1, 2].map(|corner| self.vertex(slot, triangle[corner], [a, b, c][corner]));
        self.chunk.triangles.push(corners);
        (self.chunk.is_plain, self.chunk.level) =
            (self.chunk.is_plain && part.is_plain, self.chunk.level.max(part.level));
    }

    fn vertex(&mut self, slot: u32, vertex: u32, position: Vec3) -> u16 {
        let (parts, mut key) = (self.parts, (slot, vertex));
        if let Geometry::Seam(mesh) = &parts[slot].geometry {
            let named = &mesh.vertices[vertex as usize];
            let (seam, source) = (&parts[slot], &parts[named.part]);
            let grid: DVec2 = parts.on_chart(source, named.vertex);
            if source.facet == seam.facet && grid.abs_diff_eq(parts.on_chart(seam, vertex), SAME_GRID) {
                key = (named.part, named.vertex);
            }
        }
        *self.numbers.entry(key).or_insert_with(|| {
            let (part, vertex) = (&parts[key.0], key.1);
            self.chunk.add_vertex(position, parts.on_chart(part, vertex), parts.normal(part, vertex, self.materials))
        })
    }
}

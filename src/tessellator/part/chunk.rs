//! A chunk: many facets of one material as one finished mesh, which all instances at its level share.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::cast_slice;
use glam::{DVec2, DVec3, Vec2, Vec3};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::head::{Head, Listed, Pose};
use crate::geometry::Aabb;
use crate::key::mix;
use crate::scene::{Chart, Imprint, InstanceId, Linear, MaterialId};
use crate::surface::Basis;

pub(crate) struct Chunk {
    /// Equal keys mean equal chunks.
    pub key: u64,
    pub material: MaterialId,
    /// The index of its first polygon in the prototype.
    pub polygon: u32,
    pub is_plain: bool,
    /// The finest [level](super::Part::level) among the parts that it was made from.
    pub level: u8,
    /// Positions are relative to this point. All chunks of a variant share it, so they meet bit for bit.
    pub origin: DVec3,
    pub bounds: Aabb,
    pub positions: Vec<[f32; 3]>,
    /// Relative to the origin of the chart of each vertex's span.
    pub grids: Vec<[f32; 2]>,
    normals: Vec<[i16; 3]>,
    pub triangles: Vec<[u16; 3]>,
    spans: Vec<Span>,
    uvs: Vec<Linear<Vec2>>,
    fades: Vec<Linear<f32>>,
    imprints: Vec<Arc<Imprint>>,
}

/// The vertices and triangles of a chunk that one facet shades. The facet's basis is stored in single precision, since
/// spans take about as much memory as vertices in a dense model.
struct Span {
    /// Where its vertices, triangles, fades and imprints start.
    first_vertex: u16,
    first_triangle: u32,
    first_fade: u32,
    first_imprint: u32,
    shows_relief: bool,
    origin: DVec2,
    /// Relative to the chunk's origin.
    position: Linear<Vec3>,
    direction: Linear<Vec3>,
    /// The index of its first texture mapping, and the offsets from there of the colour, height and lightmap mappings.
    /// Usually all three are the same.
    first_uv: u32,
    uvs: [u8; 3],
}

impl Chunk {
    /// The vertex limit, so that indices fit in 16 bits.
    pub const MOST_VERTICES: usize = u16::MAX as usize;

    /// An empty chunk.
    pub fn new(material: MaterialId, polygon: u32, origin: DVec3) -> Self {
        let (positions, grids, normals, triangles, spans, uvs, fades, imprints) = Default::default();
        let (key, is_plain, level, bounds) = (0, true, 0, Aabb::EMPTY);
        Self {
            key,
            material,
            polygon,
            is_plain,
            level,
            origin,
            bounds,
            positions,
            grids,
            normals,
            triangles,
            spans,
            uvs,
            fades,
            imprints,
        }
    }

    /// Starts the span of a facet. The vertices and triangles added next belong to it.
    pub fn start_span(&mut self, Basis { chart, fades, imprints, .. }: &Basis, shows_relief: bool) {
        let position: Linear<DVec3> = Linear { base: chart.position.base - self.origin, ..chart.position };
        let first_uv: usize = self.uvs.len();
        let uvs: [u8; 3] = [chart.uv, chart.height_uv, chart.lightmap].map(|map| {
            let map: Linear<Vec2> = map.map(|it| it.as_vec2());
            if self.uvs[first_uv..].last() != Some(&map) {
                self.uvs.push(map);
            }
            (self.uvs.len() - 1 - first_uv) as u8
        });
        self.spans.push(Span {
            first_vertex: self.positions.len() as u16,
            first_triangle: self.triangles.len() as u32,
            first_fade: self.fades.len() as u32,
            first_imprint: self.imprints.len() as u32,
            shows_relief,
            origin: chart.origin,
            position: position.map(|it| it.as_vec3()),
            direction: chart.direction.map(|it| it.as_vec3()),
            first_uv: first_uv as u32,
            uvs,
        });
        self.fades.extend(fades.iter().map(|fade| fade.map(|it| it as f32)));
        self.imprints.extend_from_slice(imprints);
    }

    /// Returns the vertex's index.
    pub fn add_vertex(&mut self, position: Vec3, grid: DVec2, normal: DVec3) -> u16 {
        self.bounds = self.bounds.including(self.origin + position.as_dvec3());
        self.positions.push(position.into());
        self.grids.push(grid.as_vec2().into());
        self.normals.push((normal * f64::from(i16::MAX)).round().to_array().map(|it| it as i16));
        self.positions.len() as u16 - 1
    }

    /// `name` is a hash of the chunk's charts and material.
    pub fn finish(mut self, name: u64) -> Arc<Self> {
        let content: [&[u8]; 4] = [
            cast_slice(&self.positions),
            cast_slice(&self.grids),
            cast_slice(&self.normals),
            cast_slice(&self.triangles),
        ];
        let name: u64 = self.imprints.iter().map(|imprint| imprint.key).fold(name, mix);
        self.key = content.into_iter().fold(name, |key, bytes| xxh3_64_with_seed(bytes, key));
        // Copying to exact sizes avoids fragmentation among the many short-lived allocations around these vectors.
        Arc::new(Self {
            positions: self.positions.to_vec(),
            grids: self.grids.to_vec(),
            normals: self.normals.to_vec(),
            triangles: self.triangles.to_vec(),
            spans: self.spans.drain(..).collect(),
            uvs: self.uvs.to_vec(),
            ..self
        })
    }

    pub fn normal(&self, vertex: usize) -> DVec3 {
        DVec3::from(self.normals[vertex].map(f64::from)).normalize()
    }

    pub fn span_count(&self) -> usize {
        self.spans.len()
    }

    pub fn vertices_of(&self, span: usize) -> Range<usize> {
        self.range(span, self.positions.len(), |span| span.first_vertex.into())
    }

    pub fn triangles_of(&self, span: usize) -> Range<usize> {
        self.range(span, self.triangles.len(), |span| span.first_triangle as usize)
    }

    /// The span that contains a triangle.
    pub fn span_of(&self, triangle: u32) -> usize {
        self.spans.partition_point(|span| span.first_triangle <= triangle) - 1
    }

    fn range(&self, span: usize, end: usize, first: fn(&Span) -> usize) -> Range<usize> {
        first(&self.spans[span])..self.spans.get(span + 1).map_or(end, first)
    }

    pub fn shows_relief(&self, span: usize) -> bool {
        self.spans[span].shows_relief
    }

    /// A span's basis for one instance, in the chunk's space.
    pub fn basis(&self, span: usize, instance: InstanceId) -> Basis {
        let Span { origin, position, direction, first_uv, uvs, .. } = self.spans[span];
        let uvs: [Linear<Vec2>; 3] = uvs.map(|it| self.uvs[first_uv as usize + usize::from(it)]);
        let ([uv, height_uv, lightmap], mut position) =
            (uvs.map(|map| map.map(|it| it.as_dvec2())), position.map(|it| it.as_dvec3()));
        position.base += self.origin;
        let fades = &self.fades[self.range(span, self.fades.len(), |span| span.first_fade as usize)];
        Basis {
            chart: Chart { origin, position, direction: direction.map(|it| it.as_dvec3()), uv, height_uv, lightmap },
            cells: None,
            material: self.material,
            polygon: instance.polygon(self.polygon as usize),
            fades: fades.iter().map(|fade| fade.map(f64::from)).collect(),
            imprints: self.imprints[self.range(span, self.imprints.len(), |span| span.first_imprint as usize)].into(),
        }
    }

    /// The memory of the chunk, including the struct itself.
    pub fn bytes(&self) -> usize {
        let vertices: usize = size_of_val(&*self.positions) + size_of_val(&*self.grids) + size_of_val(&*self.normals);
        size_of::<Self>()
            + vertices
            + size_of_val(&*self.triangles)
            + size_of_val(&*self.spans)
            + size_of_val(&*self.uvs)
            + size_of_val(&*self.fades)
    }
}

/// One instance's placement of a chunk. Its box is in world space.
#[derive(Clone)]
pub(crate) struct Copied {
    head: Head,
    pub chunk: Arc<Chunk>,
    /// The chunk's index in its instance's LOD.
    number: u32,
    pub pose: Pose,
}

impl Copied {
    pub fn new(chunk: &Arc<Chunk>, number: u32, pose: Pose) -> Self {
        let (id, counts) =
            (super::PieceId::new(chunk.key, Some(&pose)).0, [chunk.positions.len(), chunk.triangles.len()]);
        let head: Head = Head::new(id, pose.world_box(chunk.bounds), counts, chunk.is_plain);
        Self { head, chunk: Arc::clone(chunk), number, pose }
    }
}

impl Listed for Copied {
    type Rank = (InstanceId, u32);

    fn rank(&self) -> Self::Rank {
        (self.pose.instance, self.number)
    }

    #[inline]
    fn head(&self) -> &Head {
        &self.head
    }

    #[inline]
    fn head_mut(&mut self) -> &mut Head {
        &mut self.head
    }
}

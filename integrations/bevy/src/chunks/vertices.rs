//! Expands fragments of one entity into a Bevy mesh in that entity's space.

use std::ops::Range;

use basrelief::Buffers;
use bevy::asset::RenderAssetUsages;
use bevy::math::Affine3A;
use bevy::mesh::{Indices, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;

use super::fragment::{Fragment, Space};
use crate::level::{Chart, Shading, Surface, label_index};

/// Working memory.
#[derive(Default)]
pub(super) struct Scratch {
    places: Vec<[f32; 2]>,
    labels: Vec<[f32; 2]>,
    triangles: Vec<[u32; 3]>,
}

/// A mesh under construction. For a decal, the colours hold the decal coordinates.
pub(super) struct Vertices {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    tangents: Vec<[f32; 4]>,
    uvs: Vec<[f32; 2]>,
    second_uvs: Option<Vec<[f32; 2]>>,
    colors: Option<Vec<[f32; 4]>>,
    indices: Indices,
}

/// Adds `count` zeros, and returns them.
fn grow<const N: usize>(list: &mut Vec<[f32; N]>, count: usize) -> &mut [[f32; N]] {
    let start: usize = list.len();
    list.resize(start + count, [0.0; N]);
    &mut list[start..]
}

fn values<const N: usize>(mesh: &Mesh, attribute: MeshVertexAttribute, range: Range<usize>) -> Option<&[[f32; N]]> {
    let floats: &[f32] = match mesh.try_attribute(attribute).ok()? {
        VertexAttributeValues::Float32x2(values) => values.as_flattened(),
        VertexAttributeValues::Float32x3(values) => values.as_flattened(),
        VertexAttributeValues::Float32x4(values) => values.as_flattened(),
        _ => return None,
    };
    floats.as_chunks().0.get(range)
}

impl Vertices {
    pub fn new(surface: &Surface, is_decal: bool, [vertices, triangles]: [usize; 2]) -> Self {
        Self {
            positions: Vec::with_capacity(vertices),
            normals: Vec::with_capacity(vertices),
            tangents: Vec::with_capacity(vertices),
            uvs: Vec::with_capacity(vertices),
            second_uvs: (is_decal || surface.shape.has_second_uvs).then(|| Vec::with_capacity(vertices)),
            colors: (is_decal || surface.shape.has_colors).then(|| Vec::with_capacity(vertices)),
            indices: match u16::try_from(vertices) {
                Ok(_) => Indices::U16(Vec::with_capacity(3 * triangles)),
                Err(_) => Indices::U32(Vec::with_capacity(3 * triangles)),
            },
        }
    }

    fn add_indices(&mut self, indices: impl Iterator<Item = u32>) {
        match &mut self.indices {
            Indices::U16(list) => list.extend(indices.map(|index| index as u16)),
            Indices::U32(list) => list.extend(indices),
        }
    }

    /// Copies a range of vertices and their triangles from an older chunk of the same sheet. `None` if it lacks them.
    pub fn add_kept(&mut self, mesh: &Mesh, [vertices, triangles]: [Range<usize>; 2]) -> Option<()> {
        let shift: u32 = (self.positions.len() as u32).wrapping_sub(vertices.start as u32);
        let corners: Range<usize> = 3 * triangles.start..3 * triangles.end;
        match mesh.try_indices().ok()? {
            Indices::U16(list) => self.add_indices(list.get(corners)?.iter().map(|&it| shift.wrapping_add(it.into()))),
            Indices::U32(list) => self.add_indices(list.get(corners)?.iter().map(|&it| shift.wrapping_add(it))),
        }
        self.positions.extend_from_slice(values(mesh, Mesh::ATTRIBUTE_POSITION, vertices.clone())?);
        self.normals.extend_from_slice(values(mesh, Mesh::ATTRIBUTE_NORMAL, vertices.clone())?);
        self.tangents.extend_from_slice(values(mesh, Mesh::ATTRIBUTE_TANGENT, vertices.clone())?);
        self.uvs.extend_from_slice(values(mesh, Mesh::ATTRIBUTE_UV_0, vertices.clone())?);
        if let Some(list) = &mut self.second_uvs {
            list.extend_from_slice(values(mesh, Mesh::ATTRIBUTE_UV_1, vertices.clone())?);
        }
        if let Some(list) = &mut self.colors {
            list.extend_from_slice(values(mesh, Mesh::ATTRIBUTE_COLOR, vertices)?);
        }
        Some(())
    }

    pub fn add_new(&mut self, fragment: &Fragment<'_>, surface: &Surface, space: &Space, scratch: &mut Scratch) {
        let ([count, triangles], first) = (fragment.counts(), self.positions.len());
        scratch.places.resize(count, [0.0; 2]);
        scratch.labels.resize(count, [0.0; 2]);
        scratch.triangles.resize(triangles, [0; 3]);
        let buffers: Buffers<'_> = Buffers::new(grow(&mut self.positions, count), &mut scratch.triangles);
        let buffers: Buffers<'_> = buffers.uvs(&mut scratch.places).lightmap_uvs(&mut scratch.labels);
        let buffers: Buffers<'_> = match surface.shading {
            Shading::Vertices => buffers.normals(grow(&mut self.normals, count)),
            _ => buffers.base_normals(grow(&mut self.normals, count)),
        };
        fragment.expand(&mut buffers.origin(space.origin).first_index(first as u32));

        if space.to_local.matrix3.determinant() < 0.0 {
            // basrelief reverses the winding under a mirroring transform. Bevy leaves that to the material, so undo it.
            scratch.triangles.iter_mut().for_each(|triangle| triangle.reverse());
        }
        self.add_indices(scratch.triangles.as_flattened().iter().copied());
        self.bring_home(first, space.to_local);
        self.carry(fragment, &surface.shape.charts, scratch);
        if surface.shading == Shading::Vertices {
            for (tangent, &normal) in self.tangents[first..].iter_mut().zip(&self.normals[first..]) {
                let across: Vec3 = Vec3::from_slice(tangent).reject_from_normalized(normal.into());
                *tangent = across.normalize_or(Vec3::X).extend(tangent[3]).into();
            }
        }
    }

    /// Transforms the vertices from `first` on into the entity's space.
    fn bring_home(&mut self, first: usize, to_local: Affine3A) {
        if to_local != Affine3A::IDENTITY {
            let turn: Mat3A = to_local.matrix3.inverse().transpose();
            self.positions[first..].iter_mut().for_each(|it| *it = to_local.transform_point3a((*it).into()).into());
            self.normals[first..].iter_mut().for_each(|it| *it = (turn * Vec3A::from(*it)).normalize().into());
        }
    }

    /// Interpolates the source mesh's attributes at the new vertices.
    fn carry(&mut self, fragment: &Fragment<'_>, charts: &[Chart], scratch: &Scratch) {
        let chart = |&label: &[f32; 2]| &charts[label_index(label).min(charts.len() - 1)];
        let all = || scratch.labels.iter().map(chart).zip(scratch.places.iter().copied());
        self.tangents.extend(all().map(|(chart, place)| chart.tangent.at(place).to_array()));
        self.uvs.extend(all().map(|(chart, place)| chart.uvs.at(place).xy().to_array()));
        if let Some(list) = &mut self.second_uvs {
            list.extend(all().map(|(chart, place)| chart.uvs.at(place).zw().to_array()));
        }
        match (&mut self.colors, fragment) {
            (Some(list), Fragment::Mark(mark)) => list.extend(mark.coordinates().map(|[x, y, z]| [x, y, z, 1.0])),
            (Some(list), _) => list.extend(all().map(|(chart, place)| chart.color.at(place).to_array())),
            (None, _) => {}
        }
    }

    pub fn into_mesh(self) -> Mesh {
        let mut mesh: Mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_indices(self.indices)
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, self.normals)
            .with_inserted_attribute(Mesh::ATTRIBUTE_TANGENT, self.tangents)
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, self.uvs);
        self.second_uvs.into_iter().for_each(|list| mesh.insert_attribute(Mesh::ATTRIBUTE_UV_1, list));
        self.colors.into_iter().for_each(|list| mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, list));
        mesh
    }
}

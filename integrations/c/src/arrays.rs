//! The caller's buffers, checked and borrowed.

use std::ops::Range;

use basrelief::glam::{DVec3, Vec3};
use basrelief::{Buffers, Mesh, VertexLayout};

use crate::buffers::{BASRELIEF_BUFFERS_UNPLACED, BasreliefBuffers};
use crate::pointers::{argument, check_room, slice_mut};
use crate::sized;
use crate::status::{BASRELIEF_ERROR_SETTING, Failure, Result, flags};

const ATTRIBUTES: usize = 6;
/// The field name of each attribute, and its number of floats.
const NAMES: [&str; ATTRIBUTES] = ["positions", "normals", "uvs", "lightmap_uvs", "height_uvs", "tangents"];
const WIDTHS: [usize; ATTRIBUTES] = [3, 3, 2, 2, 2, 4];

pub(crate) fn checked_origin(origin: [f64; 3]) -> Result<DVec3> {
    let origin: DVec3 = origin.into();
    if !origin.is_finite() {
        return Err(Failure::new(BASRELIEF_ERROR_SETTING, "origin", format!("it is {origin}"), "give finite numbers"));
    }
    Ok(origin)
}

/// The byte ranges borrowed so far, to reject arrays that overlap.
#[derive(Default)]
struct Claims(Vec<(&'static str, Range<usize>)>);

impl Claims {
    fn reserve(&mut self, name: &'static str, first: usize, length: usize) -> Result {
        let bytes: Range<usize> = first..first.saturating_add(length);
        if let Some((other, _)) =
            self.0.iter().find(|(_, other)| other.start.max(bytes.start) < other.end.min(bytes.end))
        {
            return Err(argument(name, format!("it overlaps {other}"), "give each memory of its own"));
        }
        self.0.push((name, bytes));
        Ok(())
    }

    /// Returns `None` if `first` is NULL and the array is not `needed`.
    unsafe fn claim<'a, T>(
        &mut self,
        name: &'static str,
        first: *mut T,
        count: usize,
        needed: bool,
    ) -> Result<Option<&'a mut [T]>> {
        if first.is_null() && !needed {
            return Ok(None);
        }
        self.reserve(name, first.addr(), count.saturating_mul(size_of::<T>()))?;
        // SAFETY: the caller vouches for its length, and no other array shares its memory.
        unsafe { slice_mut(name, first, count) }.map(Some)
    }
}

enum Vertices<'a> {
    Apart([Option<&'a mut [f32]>; ATTRIBUTES]),
    Interleaved { bytes: &'a mut [u8], stride: usize, offsets: [Option<usize>; ATTRIBUTES] },
}

impl<'a> Vertices<'a> {
    unsafe fn read(given: &BasreliefBuffers, count: usize, claims: &mut Claims) -> Result<Self> {
        let firsts: [*mut f32; ATTRIBUTES] =
            [given.positions, given.normals, given.uvs, given.lightmap_uvs, given.height_uvs, given.tangents];
        if given.vertices.is_null() && given.vertex_stride == 0 {
            let mut arrays: [Option<&'a mut [f32]>; ATTRIBUTES] = Default::default();
            for (index, array) in arrays.iter_mut().enumerate() {
                let floats: usize = count.saturating_mul(WIDTHS[index]);
                // SAFETY: the caller meets the same requirements.
                *array = unsafe { claims.claim(NAMES[index], firsts[index], floats, index == 0)? };
            }
            return Ok(Self::Apart(arrays));
        }
        let stride: usize = given.vertex_stride;
        if stride == 0 {
            return Err(argument("vertex_stride", "it is 0", "give `sizeof` your vertex, or leave `vertices` NULL"));
        }
        // SAFETY: the caller meets the same requirements.
        let bytes = unsafe { claims.claim("vertices", given.vertices.cast(), count.saturating_mul(stride), true)? };
        let (mut offsets, mut in_vertex): ([Option<usize>; ATTRIBUTES], Claims) = Default::default();
        for index in (0..ATTRIBUTES).filter(|&index| !firsts[index].is_null()) {
            let (offset, length) = (firsts[index].addr().wrapping_sub(given.vertices.addr()), 4 * WIDTHS[index]);
            if offset.checked_add(length).is_none_or(|end| end > stride) {
                let cause: String = format!("its {length} bytes are not within the first {stride} of `vertices`");
                return Err(argument(NAMES[index], cause, "point it at its place in the first vertex"));
            }
            in_vertex.reserve(NAMES[index], offset, length)?;
            offsets[index] = Some(offset);
        }
        Ok(Self::Interleaved { bytes: bytes.unwrap_or_default(), stride, offsets })
    }

    fn into_buffers(self) -> Buffers<'a> {
        fn rows<const N: usize>(array: Option<&mut [f32]>) -> impl Iterator<Item = &mut [[f32; N]]> {
            array.into_iter().map(|floats| floats.as_chunks_mut().0)
        }
        match self {
            Self::Apart([positions, normals, uvs, lightmap_uvs, height_uvs, tangents]) => {
                let buffers: Buffers<'a> = Buffers::without_triangles(rows(positions).next().unwrap_or_default());
                let buffers: Buffers<'a> = rows(normals).fold(buffers, Buffers::normals);
                let buffers: Buffers<'a> = rows(uvs).fold(buffers, Buffers::uvs);
                let buffers: Buffers<'a> = rows(lightmap_uvs).fold(buffers, Buffers::lightmap_uvs);
                let buffers: Buffers<'a> = rows(height_uvs).fold(buffers, Buffers::height_uvs);
                rows(tangents).fold(buffers, Buffers::tangents)
            }
            Self::Interleaved { bytes, stride, offsets } => {
                let setters: [fn(VertexLayout, usize) -> VertexLayout; ATTRIBUTES] = [
                    VertexLayout::position,
                    VertexLayout::normal,
                    VertexLayout::uv,
                    VertexLayout::lightmap_uv,
                    VertexLayout::height_uv,
                    VertexLayout::tangent,
                ];
                let with = |layout, (offset, set): (Option<usize>, _)| offset.into_iter().fold(layout, set);
                Buffers::interleaved(bytes, offsets.into_iter().zip(setters).fold(VertexLayout::new(stride), with))
            }
        }
    }

    fn has(&self, attribute: usize) -> bool {
        match self {
            Self::Apart(arrays) => arrays[attribute].is_some(),
            Self::Interleaved { offsets, .. } => offsets[attribute].is_some(),
        }
    }

    /// Does nothing if the attribute is not wanted.
    fn fill(&mut self, attribute: usize, floats: &[f32]) {
        match self {
            Self::Apart(arrays) => arrays[attribute].iter_mut().for_each(|out| out.copy_from_slice(floats)),
            Self::Interleaved { bytes, stride, offsets } => {
                let Some(offset) = offsets[attribute] else { return };
                for (vertex, own) in bytes.chunks_exact_mut(*stride).zip(floats.chunks_exact(WIDTHS[attribute])) {
                    let places: &mut [[u8; 4]] = vertex[offset..].as_chunks_mut().0;
                    places.iter_mut().zip(own).for_each(|(out, float)| *out = float.to_ne_bytes());
                }
            }
        }
    }
}

/// The parts of the caller's arrays that will be written.
pub(crate) struct Arrays<'a> {
    vertices: Vertices<'a>,
    triangles: Option<&'a mut [[u32; 3]]>,
    short_triangles: Option<&'a mut [[u16; 3]]>,
    origin: DVec3,
    first_index: u32,
    pub is_unplaced: bool,
}

impl<'a> Arrays<'a> {
    pub unsafe fn read(given: *const BasreliefBuffers, vertices: usize, triangles: usize) -> Result<Self> {
        // SAFETY: by the contract.
        let given: BasreliefBuffers = unsafe { sized::read(given)? };
        let has = flags("buffers flags", given.flags, BASRELIEF_BUFFERS_UNPLACED)?;
        check_room("vertex_capacity", given.vertex_capacity, vertices)?;
        check_room("triangle_capacity", given.triangle_capacity, triangles)?;
        let is_wide: bool = given.short_indices.is_null();
        let (bits, remedy) = if is_wide { (32, "start lower") } else { (16, "start lower, or use `indices`") };
        if given.first_index.saturating_add(vertices as u64) >= 1 << bits {
            let cause: String = format!("{} and {vertices} vertices pass {bits} bits", given.first_index);
            return Err(Failure::new(BASRELIEF_ERROR_SETTING, "first_index", cause, remedy));
        }
        let mut claims: Claims = Claims::default();
        // SAFETY: by the contract each array has its capacity, and no count is above that.
        unsafe {
            Ok(Self {
                origin: checked_origin(given.origin)?,
                vertices: Vertices::read(&given, vertices, &mut claims)?,
                triangles: claims.claim("indices", given.indices.cast(), triangles, is_wide)?,
                short_triangles: claims.claim("short_indices", given.short_indices.cast(), triangles, false)?,
                first_index: given.first_index as u32,
                is_unplaced: has(BASRELIEF_BUFFERS_UNPLACED),
            })
        }
    }

    /// Rejects `BASRELIEF_BUFFERS_UNPLACED`, for whole frames and meshes, which have no local space.
    pub fn in_world(self) -> Result<Self> {
        if self.is_unplaced {
            let remedy: &str = "clear the flag, or call basrelief_frame_expand_piece";
            return Err(argument("BASRELIEF_BUFFERS_UNPLACED", "only a piece has a space of its own", remedy));
        }
        Ok(self)
    }

    pub fn into_buffers(self) -> Buffers<'a> {
        let buffers: Buffers<'a> = self.vertices.into_buffers().origin(self.origin).first_index(self.first_index);
        let buffers: Buffers<'a> = self.triangles.into_iter().fold(buffers, Buffers::triangles);
        self.short_triangles.into_iter().fold(buffers, Buffers::short_triangles)
    }

    /// The arrays must have been read with this mesh's counts.
    pub fn copy(mut self, mesh: &Mesh) -> Result {
        let moved = |&position: &[f32; 3]| (Vec3::from(position).as_dvec3() - self.origin).as_vec3().to_array();
        let positions: Vec<[f32; 3]> = mesh.positions.iter().map(moved).collect();
        let (normals, uvs, tangents) = (&mesh.normals, &mesh.uvs, &mesh.tangents);
        let attributes: [&[f32]; ATTRIBUTES] =
            [positions.as_flattened(), normals.as_flattened(), uvs.as_flattened(), &[], &[], tangents.as_flattened()];
        let is_lacking = |&it: &usize| self.vertices.has(it) && attributes[it].len() != positions.len() * WIDTHS[it];
        if let Some(lacking) = (0..ATTRIBUTES).find(is_lacking) {
            return Err(argument(NAMES[lacking], "the mesh has none", "leave the array NULL"));
        }
        attributes.into_iter().enumerate().for_each(|(attribute, floats)| self.vertices.fill(attribute, floats));
        let triangles = mesh.triangles.iter().map(|triangle| triangle.map(|index| index + self.first_index));
        self.triangles.into_iter().flatten().zip(triangles.clone()).for_each(|(out, triangle)| *out = triangle);
        let short = triangles.map(|triangle| triangle.map(|index| index as u16));
        self.short_triangles.into_iter().flatten().zip(short).for_each(|(out, triangle)| *out = triangle);
        Ok(())
    }
}

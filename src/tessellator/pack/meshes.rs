//! One mesh as bytes: its vertices, and then its triangles.

use crate::mesher::{GridVertex, WindowMesh};

const VERTEX_BYTES: usize = 8;

/// How many vertices and triangles a mesh has.
#[derive(Clone, Copy)]
pub(super) struct Counts {
    pub vertices: u32,
    pub triangles: u32,
}

impl Counts {
    pub fn of(mesh: &WindowMesh) -> Self {
        Self { vertices: mesh.vertices.len() as u32, triangles: mesh.triangles.len() as u32 }
    }

    fn index_bytes(self) -> usize {
        if self.vertices <= 1 << 16 { 2 } else { 4 }
    }

    pub fn bytes(self) -> u64 {
        u64::from(self.vertices) * VERTEX_BYTES as u64 + u64::from(self.triangles) * 3 * self.index_bytes() as u64
    }
}

pub(super) fn encode(mesh: &WindowMesh) -> Vec<u8> {
    let counts: Counts = Counts::of(mesh);
    let mut bytes: Vec<u8> = Vec::with_capacity(counts.bytes() as usize);
    for GridVertex { column, row, height } in &mesh.vertices {
        bytes.extend(column.to_le_bytes().into_iter().chain(row.to_le_bytes()).chain(height.to_le_bytes()));
    }
    for index in mesh.triangles.as_flattened() {
        bytes.extend_from_slice(&index.to_le_bytes()[..counts.index_bytes()]);
    }
    bytes
}

/// `bytes` has the length that `counts` gives. Nothing else is checked.
pub(super) fn decode(bytes: &[u8], counts: Counts, error: f32) -> WindowMesh {
    let (vertices, indices) = bytes.split_at(counts.vertices as usize * VERTEX_BYTES);
    let vertex = |&[a, b, c, d, height @ ..]: &[u8; VERTEX_BYTES]| GridVertex {
        column: u16::from_le_bytes([a, b]),
        row: u16::from_le_bytes([c, d]),
        height: f32::from_le_bytes(height),
    };
    let triangles: Vec<[u32; 3]> = match counts.index_bytes() {
        2 => triangles(indices, |index| u16::from_le_bytes(index).into()),
        _ => triangles(indices, u32::from_le_bytes),
    };
    WindowMesh { vertices: vertices.as_chunks().0.iter().map(vertex).collect(), triangles, error }
}

fn triangles<const N: usize>(bytes: &[u8], index: impl Fn([u8; N]) -> u32) -> Vec<[u32; 3]> {
    bytes.as_chunks::<N>().0.as_chunks::<3>().0.iter().map(|corners| corners.map(&index)).collect()
}

/// A cell's position along a Z curve: the bits of its column and row, interleaved.
#[inline]
pub(crate) fn z_order(column: u16, row: u16) -> u32 {
    let steps = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
    let spread =
        |value: u16| steps.into_iter().fold(u32::from(value), |bits, (shift, mask)| (bits | bits << shift) & mask);
    spread(column) | spread(row) << 1
}

/// Sorts the triangles in Z order, so that those under a small window lie in a few runs. Renumbers the vertices in
/// order of first use.
pub(crate) fn arrange(mesh: &mut WindowMesh) {
    let before: Vec<GridVertex> = std::mem::take(&mut mesh.vertices);
    mesh.triangles.sort_by_cached_key(|triangle| {
        let [a, b, c] = triangle.map(|index| before[index as usize]);
        z_order((a.column + b.column + c.column) / 3, (a.row + b.row + c.row) / 3)
    });
    let mut numbers: Vec<Option<u32>> = vec![None; before.len()];
    for index in mesh.triangles.as_flattened_mut() {
        *index = *numbers[*index as usize].get_or_insert_with(|| {
            mesh.vertices.push(before[*index as usize]);
            mesh.vertices.len() as u32 - 1
        });
    }
}

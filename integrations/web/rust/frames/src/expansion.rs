//! Expands pieces into a few flat arrays, since browsers are slow to transfer many small arrays. `src/frame.ts` reads
//! them.

use basrelief::glam::DVec3;
use basrelief::{Buffers, Piece};
use common::{Attributes, Outcome};

#[derive(Default)]
pub struct Expansion {
    /// For each piece, its positions and then each attribute in the order of the bits.
    pub floats: Vec<f32>,
    pub triangles: Vec<[u32; 3]>,
}

impl Expansion {
    /// Appends a piece, and returns the offsets of its floats and its triangles.
    pub fn push(&mut self, piece: &Piece<'_>, attributes: Attributes, origin: DVec3) -> Outcome<[usize; 2]> {
        let (starts, vertices) = ([self.floats.len(), self.triangles.len()], piece.vertex_count());
        let [normals, uvs, tangents, lightmap_uvs] =
            [(Attributes::NORMALS, 3), (Attributes::UVS, 2), (Attributes::TANGENTS, 4), (Attributes::LIGHTMAP_UVS, 2)]
                .map(|(bit, width)| if attributes.has(bit) { width * vertices } else { 0 });
        self.floats.resize(starts[0] + 3 * vertices + normals + uvs + tangents + lightmap_uvs, 0.0);
        self.triangles.resize(starts[1] + piece.triangle_count(), [0; 3]);

        let (positions, rest) = self.floats[starts[0]..].split_at_mut(3 * vertices);
        let (normals, rest) = rest.split_at_mut(normals);
        let (uvs, rest) = rest.split_at_mut(uvs);
        let (tangents, lightmap_uvs) = rest.split_at_mut(tangents);
        let mut buffers = Buffers::new(positions.as_chunks_mut().0, &mut self.triangles[starts[1]..]).origin(origin);
        buffers = with(
            buffers,
            normals,
            if attributes.has(Attributes::BASE) { Buffers::base_normals } else { Buffers::normals },
        );
        buffers = with(with(buffers, uvs, Buffers::uvs), tangents, Buffers::tangents);
        piece.unplaced().expand(&mut with(buffers, lightmap_uvs, Buffers::lightmap_uvs))?;
        Ok(starts)
    }
}

fn with<'a, const N: usize>(
    buffers: Buffers<'a>,
    room: &'a mut [f32],
    add: fn(Buffers<'a>, &'a mut [[f32; N]]) -> Buffers<'a>,
) -> Buffers<'a> {
    if room.is_empty() { buffers } else { add(buffers, room.as_chunks_mut().0) }
}

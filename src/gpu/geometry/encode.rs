//! Encodes meshes and pieces as rows for the GPU. `expand.wgsl` reads them.
//!
//! A *record* describes a piece in its own space. It depends on neither the camera nor the origin, so it is uploaded
//! once.
//!
//! | Row | x, y, z | w |
//! |---|---|---|
//! | 0 | flags, lattice vertex count, first row of the vertices | first row that a [`Dresser`] added, or 0 |
//! | 1, 2 | anchor, in [fixed point](fixed_point) | |
//! | 3 | change of position per column | offset of one level |
//! | 4 | change of position per row | offset of one unit of rise |
//! | 5 | direction | offset of level 0 |
//! | 6 | change of direction per column | height scale, or 0 where no relief shows |
//! | 7 | change of direction per row | 1 where relief shows |
//! | 8 to 13 | u and v of the texture, lightmap and height map, as affine functions of the cell | |
//!
//! A chunk has one record for each of its spans. The vertices of a plain facet or a seam follow its record.
//!
//! | Vertex | Size | Contents |
//! |---|---|---|
//! | On a patch's lattice | A word | Its column, row and level |
//! | Of a patch, otherwise | A row | Its column, row and rise |
//! | Of a plain facet | Two rows | Its position in fixed point; its cell in the two w words |
//! | Of a chunk | Two rows | Its position; its span's record, relative to the first; its cell in the two w words |
//! | Of a seam | A row | The record and index of the vertex that it refers to, and its cell |

use glam::DVec2;

use super::pool::Packed;
use super::rows::{ROW, affine_row, fixed_point, own_origin, row};
use crate::field::Ruler;
use crate::height::{Wrap, within_two_repeats};
use crate::scene::{Chart, Linear, Material};
use crate::tessellator::{Chunk, Form, Geometry, Patch, Piece, PieceId, Placement, Span};

const PLAIN: u32 = 1;
const CHUNK: u32 = 2;
const WIDE: u32 = 4;
/// The flags word stores, from this bit up, the number of bits in a lattice vertex's column and in its row.
const LAYOUT_SHIFT: u32 = 3;
const RECORD_ROWS: usize = 14;

/// A patch with at most this many triangles is batched, since it is not worth its own draw call.
const MOST_BATCHED: usize = 32;

/// Appends the rows that one kind of shading needs to the geometry. Row numbers stored in the appended data are
/// relative to its first row.
pub(in crate::gpu) trait Dresser {
    /// Appends zero or more whole rows for one span of a mesh. `ruler` maps the record's cells to the span's grid.
    fn dress(&mut self, _piece: Piece<'_>, _span: &Span<'_>, _ruler: Ruler, _words: &mut Vec<u32>) {}

    /// Called when the mesh with this key is removed.
    fn undress(&mut self, _mesh: u64) {}

    /// Appends zero or more whole rows for one piece. They replace the piece's previous rows.
    fn mark(&mut self, _piece: PieceId, _words: &mut Vec<u32>) {}
}

/// For an engine that does its own shading.
impl Dresser for () {}

/// Whether a piece is drawn in a batch, from indices that its draw list holds, and not as an instance of its mesh.
pub(super) fn is_batched(piece: &Piece<'_>) -> bool {
    matches!(piece.form, Form::Part(_, part) if part.placement().is_none() || piece.triangle_count() <= MOST_BATCHED)
}

/// Whether a piece needs 32-bit indices. The highest 16-bit index is avoided, as some devices treat it as primitive
/// restart.
pub(super) fn is_wide(piece: &Piece<'_>) -> bool {
    piece.vertex_count() > usize::from(u16::MAX)
}

/// The piece's triangle indices, with `base` added to each.
pub(super) fn indices(piece: &Piece<'_>, base: u32) -> Vec<u32> {
    let mut triangles: Vec<[u32; 3]> = vec![[0; 3]; piece.triangle_count()];
    piece.triangles(base, &mut triangles);
    triangles.into_flattened()
}

fn pack(piece: &Piece<'_>, vertices: Vec<u32>) -> Packed {
    let halves = |pair: &[u32]| pair[0] | pair.get(1).map_or(0, |high| high << 16);
    let indices: Vec<u32> = match is_wide(piece) {
        _ if is_batched(piece) => Vec::new(),
        true => indices(piece, 0),
        false => indices(piece, 0).chunks(2).map(halves).collect(),
    };
    Packed { vertices, indices }
}

pub(super) fn patch(piece: &Piece<'_>, patch: &Patch) -> Packed {
    let mut words: Vec<u32> = patch.lattice.iter().map(|vertex| vertex.0).collect();
    words.resize(words.len().next_multiple_of(ROW), 0);
    words.extend(patch.loose.iter().flat_map(|it| [it.cell.x, it.cell.y, it.rise, 0.0].map(f32::to_bits)));
    pack(piece, words)
}

pub(super) fn chunk(piece: &Piece<'_>, chunk: &Chunk) -> Packed {
    let rows = |span: usize| {
        chunk.vertices_of(span).flat_map(move |vertex| {
            let ([x, y, z], [u, v]) =
                (chunk.positions[vertex].map(f32::to_bits), chunk.grids[vertex].map(f32::to_bits));
            [x, y, z, u, (span * RECORD_ROWS) as u32, 0, 0, v]
        })
    };
    pack(piece, (0..chunk.span_count()).flat_map(rows).collect())
}

/// A piece's rows, before their address is allocated.
#[derive(Default)]
pub(super) struct Draft {
    pub words: Vec<u32>,
    /// The indices of the words that hold a row number relative to the draft's first row.
    relative: Vec<usize>,
}

impl Draft {
    /// `vertices` is the first row of the piece's vertices, if they are in a shared mesh. `source` maps the slot of a
    /// seam's source to that source's record.
    pub fn fill(
        &mut self,
        piece: Piece<'_>,
        vertices: Option<u32>,
        source: impl Fn(u32) -> u32,
        dresser: &mut impl Dresser,
    ) {
        let piece: Piece<'_> = piece.unplaced();
        self.relative.clear();
        self.words.clear();
        self.words.resize(piece.span_count() * RECORD_ROWS * ROW, 0);
        let (mut flags, mut placement): (u32, Option<&Placement>) = (CHUNK, None);
        if let Form::Part(parts, part) = piece.form {
            let cell = |vertex: u32| parts.grid(part, vertex).to_array().map(f32::to_bits);
            (flags, placement) = (0, part.placement());
            match &part.geometry {
                Geometry::Patch(it) => flags = u32::from(it.patch.levels.layout.0) << LAYOUT_SHIFT,
                Geometry::Plain(_) => {
                    flags = PLAIN;
                    self.words
                        .extend((0..part.vertex_count).flat_map(|it| fixed_point(parts.precise(part, it), cell(it))));
                }
                Geometry::Seam(mesh) => {
                    let named =
                        mesh.vertices.iter().zip(0..).map(|(it, own)| [[source(it.part), it.vertex], cell(own)]);
                    self.words.extend(named.flatten().flatten());
                }
            }
        }
        let lattice: u32 = placement.map_or(0, |it| it.patch.lattice.len() as u32);
        let head: [u32; ROW] =
            [flags | (WIDE * u32::from(is_wide(&piece))), lattice, vertices.unwrap_or(RECORD_ROWS as u32), 0];
        self.relative.extend(vertices.is_none().then_some(2));
        // A record's cells are the columns and rows that its vertices are stored in.
        let ruler: Ruler = placement.and_then(|it| it.patch.ruler()).unwrap_or(Ruler::IDENTITY);
        for index in 0..piece.span_count() {
            let (span, start, end) = (piece.span(index), index * RECORD_ROWS * ROW, self.words.len());
            self.words[start..][..ROW].copy_from_slice(&head);
            self.words[start + ROW..][..(RECORD_ROWS - 1) * ROW]
                .copy_from_slice(chart(&piece, &span, placement, ruler).as_flattened());
            dresser.dress(piece, &span, ruler, &mut self.words);
            if self.words.len() > end {
                self.words[start + 3] = (end / ROW) as u32;
                self.relative.push(start + 3);
            }
        }
    }

    pub fn move_to(&mut self, row: u32) {
        self.relative.iter().for_each(|&place| self.words[place] += row);
    }
}

/// The rows of a record after its first.
fn chart(
    piece: &Piece<'_>,
    span: &Span<'_>,
    placement: Option<&Placement>,
    ruler: Ruler,
) -> [[u32; ROW]; RECORD_ROWS - 1] {
    let (material, chart): (&Material, Chart) =
        (&piece.materials[piece.material()], span.basis.chart.rebased(span.grid_origin));
    let [step, low, scale] = placement.map_or([0.0; 3], |it| [it.patch.levels.step.into(), it.low_offset, it.scale]);
    let [position, direction] = [chart.position, chart.direction].map(|map| map.after(ruler));
    let to_base: Ruler = material.composite.as_ref().map_or(Ruler::IDENTITY, |it| it.base.placed().ruler);
    let (samples, height_wrap) =
        material.base_heights().map_or((DVec2::ONE, material.wrap), |it| (it.size.as_dvec2(), it.wrap));
    let heights: Linear<DVec2> = to_base.texture_coordinates(chart.origin, samples).into();
    let maps = [(chart.uv, material.wrap), (chart.lightmap, [Wrap::Clamp; 2]), (heights, height_wrap)];
    let [[u, v], [light_u, light_v], [height_u, height_v]] = maps.map(|(map, wrap)| {
        let mut map: Linear<DVec2> = map.after(ruler);
        map.base = within_two_repeats(map.base, wrap);
        [0, 1].map(|axis| affine_row(map.map(|it| it[axis]), 0.0))
    });
    let [high_words, low_words] =
        bytemuck::cast(fixed_point(position.base + direction.base * low - own_origin(piece), [0; 2]));
    [
        high_words,
        low_words,
        row(position.du.extend(step * scale)),
        row(position.dv.extend(scale)),
        row(direction.base.extend(low)),
        row(direction.du.extend(if span.shows_relief { material.height_scale } else { 0.0 })),
        row(direction.dv.extend(span.shows_relief.into())),
        u,
        v,
        light_u,
        light_v,
        height_u,
        height_v,
    ]
}

//! The rows that stand for meshes and pieces on the GPU. `expand.wgsl` reads them.
//!
//! A *record* is a piece in its own space. It rests on no camera and no origin, so it is sent once.
//!
//! | Row | x, y, z | w |
//! |---|---|---|
//! | 0 | flags, lattice vertex count, row of the vertices | row of what a [`Dresser`] added, or 0 |
//! | 1, 2 | anchor, in [fixed point](fixed_point) | |
//! | 3 | position's change a column | offset of one level |
//! | 4 | position's change a row | offset of one unit of rise |
//! | 5 | direction | offset of level 0 |
//! | 6 | direction's change a column | height scale, or 0 where no relief shows |
//! | 7 | direction's change a row | 1 where relief shows |
//! | 8 to 13 | texture, lightmap and height map coordinates: u and v of each, as affine functions of the cell | |
//!
//! A chunk has such a record for each of its spans. The vertices of a plain facet or a seam follow its record.
//!
//! | A vertex | Takes | With |
//! |---|---|---|
//! | On a patch's lattice | A word | Its column, row and level |
//! | Of a patch, otherwise | A row | Its column, row and rise |
//! | Of a plain facet | Two rows | Its position in fixed point, and its cell in their last words |
//! | Of a chunk | Two rows | Its position, then its span's record as counted from the first, and its cell in their last words |
//! | Of a seam | A row | The record and number of the vertex that it names, and its cell |

use glam::DVec2;

use super::pool::Packed;
use super::rows::{ROW, affine_row, fixed_point, own_origin, row, within_two_repeats};
use crate::field::Ruler;
use crate::height::Wrap;
use crate::scene::{Chart, Linear, Material};
use crate::tessellator::{Chunk, Form, Geometry, Patch, Piece, PieceId, Placement, Span};

const PLAIN: u32 = 1;
const CHUNK: u32 = 2;
const WIDE: u32 = 4;
/// Above the flags, how many bits a lattice vertex has for its column, and for its row.
const LAYOUT_SHIFT: u32 = 3;
const RECORD_ROWS: usize = 14;

/// A patch of no more triangles is not worth a draw call of its own.
const MOST_BATCHED: usize = 32;

/// Adds what one kind of shading needs to the geometry. A row's number in what it appends counts from the first of those.
pub(in crate::gpu) trait Dresser {
    /// Appends whole rows for one span of a mesh, or none. `ruler` leads from the record's cells to the span's grid.
    fn dress(&mut self, _piece: Piece<'_>, _span: &Span<'_>, _ruler: Ruler, _words: &mut Vec<u32>) {}

    /// The mesh with this key has gone.
    fn undress(&mut self, _mesh: u64) {}

    /// Appends whole rows for one piece, or none. They replace those that it had.
    fn mark(&mut self, _piece: PieceId, _words: &mut Vec<u32>) {}
}

/// For an engine that does its own shading.
impl Dresser for () {}

/// Whether a piece is drawn with others, through indices that its list holds, and not as an instance of its mesh.
pub(super) fn is_batched(piece: &Piece<'_>) -> bool {
    matches!(piece.form, Form::Part(_, part) if part.placement().is_none() || piece.triangle_count() <= MOST_BATCHED)
}

/// The highest index of 16 bits would restart the strip on some devices.
pub(super) fn is_wide(piece: &Piece<'_>) -> bool {
    piece.vertex_count() > usize::from(u16::MAX)
}

/// Its triangles, with `base` added to each index.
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

/// A piece's rows, before it is known where they go.
#[derive(Default)]
pub(super) struct Draft {
    pub words: Vec<u32>,
    /// The places of the words that hold a row's number as counted from its first.
    relative: Vec<usize>,
}

impl Draft {
    /// `vertices` is the row of those, if it shares them. `source` gives the record of a seam's source, by its slot.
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
        // A record counts the columns and rows that its vertices are stored with.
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

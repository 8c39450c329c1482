//! The words that stand for patches and parts on the GPU. `shaders/expand.wgsl` reads them.
//!
//! A part's record depends on neither the camera nor the origin, so it is sent once. Its rows:
//!
//! | Row | x, y, z | w |
//! |---|---|---|
//! | 0 | flags, triangle count, address of the fans | address of the vertices |
//! | 1 | anchor, high words | lattice vertex count |
//! | 2 | anchor, low words | fade count |
//! | 3 | position's change a column | offset of one level |
//! | 4 | position's change a row | offset of one unit of rise |
//! | 5 | direction | offset of level 0 |
//! | 6 | direction's change a column | height scale, or 0 where no relief shows |
//! | 7 | direction's change a row | |
//! | 8 to 13 | texture, lightmap and height map coordinates: u and v of each, as affine functions of the cell | in 12 and 13, samples of the height map a column and a row |
//!
//! The fades follow, a row each, and then the fans and vertices of a plain facet or a seam.
//!
//! A chunk's record has only row 0. Its fans and vertices follow, and then a record for each of its spans, with no mesh.
//!
//! All that is in the piece's own space. A piece of an instance is drawn through a *pose*, which is in the draw list:
//!
//! | Row | x, y, z |
//! |---|---|
//! | 0 | the piece's record |
//! | 1, 2 | an anchor in its own space, high and low words |
//! | 3, 4 | that point in the world |
//! | 5 to 7 | the axes of its own space |

use glam::{DVec2, DVec3};

use super::fans;
use super::pool::ROW;
use crate::field::Ruler;
use crate::height::Wrap;
use crate::scene::{Chart, Linear, Material};
use crate::tessellator::{Chunk, Form, Geometry, Part, Patch, Piece, Placement, Pose, Shelf, Span};

const PLAIN: u32 = 1;
const SEAM: u32 = 2;
const FLIPPED: u32 = 4;
const WIDE: u32 = 8;
const CHUNK: u32 = 16;
/// Above the flags, how many bits a lattice vertex has for its column, and for its row.
const LAYOUT_SHIFT: u32 = 5;

/// Steps of a fixed-point coordinate in one world unit. Corners are welded to the same.
const STEPS: f64 = (1 << 24) as f64;
/// Any two coordinates this near zero have a difference that 64 bits hold.
pub(super) const FARTHEST: f64 = 2.7e11;

/// Where a resident patch's fans and vertices start, in words.
#[derive(Clone, Copy)]
pub(super) struct Addresses {
    pub fans: u32,
    pub vertices: u32,
}

/// Two rows: the high and the low words of a point in fixed point, each followed by one of `spare`.
///
/// The shader subtracts the origin in integers. That is exact, whatever a compiler does to floating-point sums.
pub(super) fn fixed_point(point: DVec3, spare: [u32; 2]) -> [u32; 2 * ROW] {
    let [x, y, z] = (point * STEPS).round().to_array().map(|steps| steps as i64);
    [(x >> 32) as u32, (y >> 32) as u32, (z >> 32) as u32, spare[0], x as u32, y as u32, z as u32, spare[1]]
}

fn row(vector: DVec3, w: f64) -> [u32; ROW] {
    vector.extend(w).as_vec4().to_array().map(f32::to_bits)
}

fn affine_rows(mut map: Linear<DVec2>, wrap: [Wrap; 2]) -> [[u32; ROW]; 2] {
    [0, 1].map(|axis| {
        // Whole repeats would only use up precision.
        if wrap[axis] != Wrap::Clamp {
            map.base[axis] = map.base[axis].rem_euclid(2.0);
        }
        row(DVec3::new(map.du[axis], map.dv[axis], map.base[axis]), 0.0)
    })
}

/// The rows of a piece's pose. `origin` is the frame's.
pub(super) fn pose(
    piece: &Piece<'_>,
    Pose { now, .. }: &Pose,
    record: u32,
    origin: DVec3,
) -> impl Iterator<Item = u32> {
    let (anchor, in_world) = match piece.form {
        // An instance that is near may be large, and keeps its precision near the origin.
        Form::Part(..) => (now.inverse().transform_point3(origin), origin),
        Form::Copied(copy) => (copy.chunk.origin, now.transform_point3(copy.chunk.origin)),
    };
    let axes = [now.x_axis, now.y_axis, now.z_axis].into_iter().flat_map(|axis| row(axis, 0.0));
    [record, 0, 0, 0].into_iter().chain(fixed_point(anchor, [0; 2])).chain(fixed_point(in_world, [0; 2])).chain(axes)
}

/// Writes blocks, one at a time.
#[derive(Default)]
pub(super) struct Encoder {
    pub words: Vec<u32>,
    /// Some record has had fades since this was last taken.
    pub has_fades: bool,
    triangles: Vec<[u32; 3]>,
}

impl Encoder {
    /// The fans, a word for each lattice vertex, and three for each loose one. Returns where the vertices start.
    pub fn patch(&mut self, patch: &Patch) -> u32 {
        self.words.clear();
        self.triangles.resize(patch.triangle_count as usize, [0; 3]);
        patch.unroll(0, false, &mut self.triangles);
        fans::encode(&self.triangles, fans::is_wide(patch.vertex_count() as u32), &mut self.words);
        let vertices: u32 = self.words.len() as u32;
        self.words.extend(patch.lattice.iter().map(|vertex| vertex.0));
        self.words.extend(patch.loose.iter().flat_map(|it| [it.cell.x, it.cell.y, it.rise].map(f32::to_bits)));
        vertices
    }

    /// A part's record. `patch` is where its patch is, if it has one, and `rows` holds its sources' records, by slot.
    pub fn part(
        &mut self,
        piece: Piece<'_>,
        (parts, part): (&Shelf<Part>, &Part),
        patch: Option<Addresses>,
        rows: &[u32],
    ) {
        self.words.clear();
        self.chart(&piece.materials[piece.material()], piece.unplaced().span(0), part.placement());
        // A plain facet's few indices cost nothing more, and keep the rare wide form in everyday use.
        let wide: bool = matches!(part.geometry, Geometry::Plain(_)) || fans::is_wide(part.vertex_count);
        let at: Addresses = patch.unwrap_or_else(|| self.own_mesh(parts, part, wide, rows));
        let kind: u32 = match &part.geometry {
            Geometry::Plain(_) => PLAIN,
            Geometry::Seam(_) => SEAM,
            Geometry::Patch(placement) => {
                (FLIPPED * u32::from(placement.flipped)) | u32::from(placement.patch.levels.layout.0) << LAYOUT_SHIFT
            }
        };
        let flags: u32 = kind | (WIDE * u32::from(wide));
        self.words[..ROW].copy_from_slice(&[flags, part.triangle_count, at.fans, at.vertices]);
    }

    /// Finishes the record of a chunk, or of a part with its own mesh, once it is known to start at `row`.
    pub fn move_mesh_to(&mut self, row: u32) {
        self.words[2..ROW].iter_mut().for_each(|address| *address += row * ROW as u32);
    }

    /// A chunk's record. A vertex takes six words: its position, its cell, and how many rows after the chunk's record its
    /// span's is.
    pub fn chunk(&mut self, piece: Piece<'_>, chunk: &Chunk) {
        self.words.clear();
        self.words.extend([CHUNK, chunk.triangles.len() as u32, ROW as u32, 0]);
        self.triangles.resize(chunk.triangles.len(), [0; 3]);
        piece.triangles(0, &mut self.triangles);
        fans::encode(&self.triangles, false, &mut self.words);
        let vertices: usize = self.words.len();
        self.words[3] = vertices as u32;
        self.words.resize((vertices + 6 * chunk.positions.len()).next_multiple_of(ROW), 0);
        for span in (0..chunk.span_count()).map(|index| piece.unplaced().span(index)) {
            let record: u32 = (self.words.len() / ROW) as u32;
            for vertex in span.vertices.clone() {
                let ([x, y, z], [u, v]) =
                    (chunk.positions[vertex].map(f32::to_bits), chunk.grids[vertex].map(f32::to_bits));
                self.words[vertices + 6 * vertex..][..6].copy_from_slice(&[x, y, z, u, v, record]);
            }
            self.chart(&piece.materials[chunk.material], span, None);
        }
    }

    /// Appends a record as far as its last fade, with its first row empty.
    fn chart(&mut self, material: &Material, span: Span<'_>, placement: Option<&Placement>) {
        let (chart, displaced): (Chart, bool) = (span.basis.chart.rebased(span.grid_origin), span.shows_relief);
        let fades = span.basis.fades_at(chart.origin).take(if displaced { usize::MAX } else { 0 });
        self.has_fades |= fades.len() > 0;
        let (lattice, step, low) = placement
            .map_or((0, 0.0, 0.0), |it| (it.patch.lattice.len() as u32, it.patch.levels.step.into(), it.low_offset));
        // A record counts the columns and rows that its vertices are stored with.
        let ruler: Ruler = placement.and_then(|it| it.patch.ruler()).unwrap_or(Ruler::IDENTITY);
        let [position, direction] = [chart.position, chart.direction].map(|map| map.after(ruler));
        let scale: f64 = material.units.scale;
        let to_base: Ruler = material.composite.as_ref().map_or(Ruler::IDENTITY, |it| it.base.placed().ruler);
        let samples: DVec2 = material.base_heights().map_or(DVec2::ONE, |it| it.size.as_dvec2());
        let heights: Linear<DVec2> = to_base.texture_coordinates(chart.origin, samples).into();
        self.words.extend([0; ROW]);
        self.words.extend(fixed_point(position.base + direction.base * low, [lattice, fades.len() as u32]));
        self.words.extend_from_slice(
            [
                row(position.du, step * scale),
                row(position.dv, scale),
                row(direction.base, low),
                row(direction.du, if displaced { material.height_scale } else { 0.0 }),
                row(direction.dv, 0.0),
            ]
            .as_flattened(),
        );
        let height_wrap: [Wrap; 2] = material.base_heights().map_or(material.wrap, |heights| heights.wrap);
        for (map, wrap) in [(chart.uv, material.wrap), (chart.lightmap, [Wrap::Clamp; 2]), (heights, height_wrap)] {
            self.words.extend_from_slice(affine_rows(map.after(ruler), wrap).as_flattened());
        }
        let last_rows = self.words.rchunks_exact_mut(ROW).zip([1, 0]);
        last_rows.for_each(|(row, axis)| row[3] = (ruler.then(to_base).step[axis] as f32).to_bits());
        let fades =
            fades.map(|fade| Linear { base: f64::from(fade.z), du: fade.x.into(), dv: fade.y.into() }.after(ruler));
        self.words.extend(fades.flat_map(|fade| row(DVec3::new(fade.du, fade.dv, fade.base), 0.0)));
    }

    /// A corner takes two rows. A seam's vertex takes one: the record and number of the vertex that it names, and its cell.
    fn own_mesh(&mut self, parts: &Shelf<Part>, part: &Part, wide: bool, rows: &[u32]) -> Addresses {
        let fans: u32 = self.words.len() as u32;
        self.triangles.resize(part.triangle_count as usize, [0; 3]);
        parts.triangles(part, 0, &mut self.triangles);
        fans::encode(&self.triangles, wide, &mut self.words);
        self.words.resize(self.words.len().next_multiple_of(ROW), 0);
        let at: Addresses = Addresses { fans, vertices: self.words.len() as u32 };
        for vertex in 0..part.vertex_count {
            let [x, y] = parts.grid(part, vertex).to_array().map(f32::to_bits);
            match &part.geometry {
                Geometry::Seam(mesh) => {
                    let named = &mesh.vertices[vertex as usize];
                    self.words.extend([rows[named.part as usize], named.vertex, x, y]);
                }
                _ => self.words.extend(fixed_point(parts.precise(part, vertex), [x, y])),
            }
        }
        at
    }
}

//! From a part's vertices and indices to triangles that are ready to fill, sixteen at a time.

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2, Vec3A, Vec4};

use super::camera::{Camera, Rect, SUBSAMPLE_BITS, SUBSAMPLES, VIEW_PLANES, Winding};
use super::clip::{CUTTING_PLANES, Clipper};
use super::lanes::{
    BLOCK_SHIFT, Floats, Ints, LANES, Mask, Stored, Vectors, floats, ints, load_positions, pack, padded, set_lanes,
    to_fields, to_floats, to_records,
};
use super::large::{Corner, LargeTriangle};
use super::triangles::Triangles;

/// A triangle whose width and height are below this is *small*: its edge vectors fit in 16 bits and its edge functions
/// in 32.
const SMALL: i32 = 96 * SUBSAMPLES;
/// A vertex's outcode has one bit for each plane that it is outside. These bits are for the planes that clip; the four
/// above them are for the screen's sides, which only reject.
const CUTTING: i32 = (1 << CUTTING_PLANES) - 1;

/// A value across each triangle: at corner 0, and its change per unit of each of the two edge functions.
pub(super) type Gradient = [Stored<f32>; 3];

/// Sixteen small triangles, reordered to be clockwise.
///
/// Edge function 0 is zero from corner 2 to corner 0 and grows toward corner 1; function 1 likewise toward corner 2.
/// Each is the dot product of its normal with the sample's offset from corner 0.
#[derive(Clone)]
pub(super) struct Batch {
    pub normals: [Stored<i32>; 2],
    /// A sample is inside if both functions exceed the first two limits, and their sum is below the third.
    pub limits: [Stored<i32>; 3],
    /// Corner 0, packed. Only offsets from it matter, and those fit the 16 bits that remain.
    pub corner: Stored<i32>,
    pub nearness: Gradient,
    /// The blocks that each triangle's box touches, packed. For a triangle that is not drawn, the first is past the
    /// last.
    pub first_block: Stored<i32>,
    pub last_block: Stored<i32>,
}

/// One part after triangle setup, ready for tiles to fill.
#[derive(Default)]
pub(super) struct Prepared {
    pub batches: Vec<Batch>,
    /// The blocks that each batch touches.
    pub extents: Vec<Rect>,
    /// Each batch's grid coordinates, times nearness in perspective. Empty if they are not interpolated.
    pub grids: Vec<[Gradient; 2]>,
    /// Each batch's spans, which are added to the surface name. Empty if the part has none.
    pub spans: Vec<[u16; LANES]>,
    pub large: Vec<LargeTriangle>,
    pub interpolated: bool,
    pub has_spans: bool,
    pub surface: i32,
}

impl Prepared {
    pub fn with_capacity(batches: usize) -> Self {
        Self { batches: Vec::with_capacity(batches), extents: Vec::with_capacity(batches), ..Self::default() }
    }
}

/// One thread's working memory.
#[derive(Default)]
pub(super) struct Setup {
    /// Fixed-point x and y, the bits of the nearness, and the outcode.
    vertices: Vec<[[i32; 4]; LANES]>,
    clipper: Clipper,
}

impl Setup {
    /// Fills `out`, and returns the number of triangles that were clipped.
    #[cfg_attr(optimized, inline(always))]
    pub fn prepare<S: Simd>(&mut self, simd: S, camera: &Camera, part: &Triangles, out: &mut Prepared) -> usize {
        out.batches.clear();
        out.extents.clear();
        out.grids.clear();
        out.large.clear();
        out.spans.clear();
        (out.interpolated, out.has_spans, out.surface) = (!part.grid.is_empty(), !part.spans.is_empty(), part.surface);
        self.vertices.clear();
        for positions in part.positions.chunks(LANES) {
            self.vertices.push(project(simd, camera, &part.planes, &padded(positions)));
        }
        let vertices: &[[i32; 4]] = self.vertices.as_flattened();
        let mut clipped: usize = 0;
        let mut spans = part.spans.chunks(LANES).map(padded);
        for indices in part.indices.chunks(LANES) {
            // The padding triangles are degenerate.
            let indices: [[u32; 3]; LANES] = padded(indices);
            let (large, cut) = set_up_batch(simd, camera, vertices, &part.grid, &indices, out);
            let spans: [u16; LANES] = spans.next().unwrap_or_default();
            if out.has_spans {
                out.spans.resize(out.batches.len(), spans);
            }
            for lane in set_lanes(large) {
                let corners: [Corner; 3] = indices[lane].map(|index| {
                    let [x, y, nearness, _] = vertices[index as usize];
                    let grid: Vec2 = part.grid.get(index as usize).copied().unwrap_or_default();
                    Corner { at: IVec2::new(x, y), nearness: f32::from_bits(nearness as u32), grid }
                });
                out.large.extend(LargeTriangle::new(camera, corners).map(|it| it.in_span(spans[lane])));
            }
            for lane in set_lanes(cut) {
                let first: usize = out.large.len();
                clipped += usize::from(self.clipper.cut(simd, camera, part, indices[lane], &mut out.large));
                out.large[first..].iter_mut().for_each(|piece| piece.span = spans[lane]);
            }
        }
        clipped
    }
}

#[cfg_attr(optimized, inline(always))]
fn project<S: Simd>(simd: S, camera: &Camera, planes: &[Vec4], positions: &[Vec3A; LANES]) -> [[i32; 4]; LANES] {
    let position: Vectors<S> = load_positions(simd, positions);
    let point: Vectors<S> = camera.transform(position);
    let mut code: Ints<S> = ints(simd, 0);
    for (bit, clearance) in camera.clearances(point).into_iter().enumerate() {
        code = clearance.simd_ge(0.0).select(code, code | 1 << bit);
    }
    for (bit, &plane) in planes.iter().enumerate() {
        code = position.affine(plane).simd_ge(0.0).select(code, code | 1 << (VIEW_PLANES + bit));
    }
    for (bit, clearance) in camera.screen_clearances(point).into_iter().enumerate() {
        code = clearance.simd_ge(0.0).select(code, code | 1 << (CUTTING_PLANES + bit));
    }
    let (x, y, nearness) = camera.snap(point);
    to_records([x, y, nearness.bitcast(), code])
}

/// The top-left fill rule: 1 for a left edge or a horizontal top edge of a clockwise triangle, which owns the samples
/// on it.
#[inline(always)]
fn owns_samples<S: Simd>(dx: Ints<S>, dy: Ints<S>) -> Ints<S> {
    -(dy.simd_lt(0) | (dy.simd_eq(0) & dx.simd_gt(0))).to_vector()
}

#[inline(always)]
fn gradient<S: Simd>(values: [Floats<S>; 3], turn: Mask<S>, per_area: Floats<S>) -> Gradient {
    let (one, two) = ((values[1] - values[0]) * per_area, (values[2] - values[0]) * per_area);
    [Stored(values[0].to_array()), Stored(turn.select(two, one).to_array()), Stored(turn.select(one, two).to_array())]
}

/// Adds the small triangles to `out`. Returns the lane masks of the large triangles and of the triangles to clip.
#[cfg_attr(optimized, inline(always))]
fn set_up_batch<S: Simd>(
    simd: S,
    camera: &Camera,
    vertices: &[[i32; 4]],
    grid: &[Vec2],
    indices: &[[u32; 3]; LANES],
    out: &mut Prepared,
) -> (u64, u64) {
    let mut records: [[[i32; 4]; LANES]; 3] = [[[0; 4]; LANES]; 3];
    for (corner, records) in records.iter_mut().enumerate() {
        for (record, triangle) in records.iter_mut().zip(indices) {
            *record = vertices[triangle[corner] as usize];
        }
    }
    let [x0, y0, near0, code0] = to_fields(simd, &records[0]);
    let [x1, y1, near1, code1] = to_fields(simd, &records[1]);
    let [x2, y2, near2, code2] = to_fields(simd, &records[2]);

    let in_view: Mask<S> = (code0 & code1 & code2).simd_eq(0);
    let whole: Mask<S> = ((code0 | code1 | code2) & CUTTING).simd_eq(0);
    let (left, right) = (x0.min(x1).min(x2), x0.max(x1).max(x2));
    let (top, bottom) = (y0.min(y1).min(y2), y0.max(y1).max(y2));
    let small: Mask<S> = (right - left).max(bottom - top).simd_lt(SMALL);
    let others: (u64, u64) = ((in_view & whole & !small).to_bitmask(), (in_view & !whole).to_bitmask());

    // Samples on the box's right and bottom sides belong to a neighbour.
    let first_x: Ints<S> = ((left + (SUBSAMPLES - 1)) >> SUBSAMPLE_BITS).max(0);
    let first_y: Ints<S> = ((top + (SUBSAMPLES - 1)) >> SUBSAMPLE_BITS).max(0);
    let last_x: Ints<S> = ((right - 1) >> SUBSAMPLE_BITS).min(camera.size.x - 1);
    let last_y: Ints<S> = ((bottom - 1) >> SUBSAMPLE_BITS).min(camera.size.y - 1);
    let (dx1, dy1, dx2, dy2) = (x1 - x0, y1 - y0, x2 - x0, y2 - y0);
    let signed_area: Ints<S> = dx1 * dy2 - dy1 * dx2;
    let turn: Mask<S> = signed_area.simd_lt(0);
    let facing: Mask<S> = match camera.winding {
        Winding::CounterClockwise => turn,
        Winding::Clockwise => signed_area.simd_gt(0),
        Winding::Either => signed_area.simd_ne(0),
    };
    let drawn: Mask<S> = in_view & whole & small & facing & first_x.simd_le(last_x) & first_y.simd_le(last_y);
    if !drawn.any_true() {
        return others;
    }

    let (dx1, dx2) = (turn.select(dx2, dx1), turn.select(dx1, dx2));
    let (dy1, dy2) = (turn.select(dy2, dy1), turn.select(dy1, dy2));
    let area: Ints<S> = signed_area.abs();
    let per_area: Floats<S> = floats(simd, 1.0) / to_floats(area);
    let nearness: [Floats<S>; 3] = [near0.bitcast(), near1.bitcast(), near2.bitcast()];
    let (never, before) = (ints(simd, i32::from(i16::MAX)), ints(simd, -1));
    let (first_x, first_y) = (drawn.select(first_x >> BLOCK_SHIFT, never), drawn.select(first_y >> BLOCK_SHIFT, never));
    let (last_x, last_y) = (drawn.select(last_x >> BLOCK_SHIFT, before), drawn.select(last_y >> BLOCK_SHIFT, before));
    out.extents.push(Rect {
        first: IVec2::new(first_x.reduce_min(), first_y.reduce_min()),
        last: IVec2::new(last_x.reduce_max(), last_y.reduce_max()),
    });
    out.batches.push(Batch {
        normals: [Stored(pack(dy2, -dx2).to_array()), Stored(pack(-dy1, dx1).to_array())],
        limits: [
            Stored((-owns_samples(-dx2, -dy2)).to_array()),
            Stored((-owns_samples(dx1, dy1)).to_array()),
            Stored((area + owns_samples(dx2 - dx1, dy2 - dy1)).to_array()),
        ],
        corner: Stored(pack(x0, y0).to_array()),
        nearness: gradient(nearness, turn, per_area),
        first_block: Stored(pack(first_x, first_y).to_array()),
        last_block: Stored(pack(last_x, last_y).to_array()),
    });
    if !grid.is_empty() {
        let mut axes: [[Floats<S>; 3]; 2] = [nearness; 2];
        for corner in 0..3 {
            let (mut u, mut v) = ([0.0; LANES], [0.0; LANES]);
            for (lane, triangle) in indices.iter().enumerate() {
                (u[lane], v[lane]) = grid[triangle[corner] as usize].into();
            }
            let weight: Floats<S> = if camera.perspective { nearness[corner] } else { floats(simd, 1.0) };
            (axes[0][corner], axes[1][corner]) = (floats(simd, u) * weight, floats(simd, v) * weight);
        }
        out.grids.push([gradient(axes[0], turn, per_area), gradient(axes[1], turn, per_area)]);
    }
    others
}

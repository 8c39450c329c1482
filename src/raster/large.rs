//! Triangles of any size, one at a time, with 64-bit edge functions.

use fearless_simd::prelude::*;
use glam::{DVec3, I64Vec2, I64Vec3, IVec2, Vec2};

use super::camera::{Camera, Rect, SUBSAMPLE_BITS, SUBSAMPLES, Winding};
use super::lanes::{BLOCK, BLOCK_SHIFT, Floats, Ints, LANE_COLUMN, LANE_ROW, Mask, confine, floats, ints, to_floats};
use super::tile::{Stroke, Tile};

#[derive(Clone, Copy)]
pub(super) struct Corner {
    /// In fixed point.
    pub at: IVec2,
    pub nearness: f32,
    pub grid: Vec2,
}

/// Each linear function is stored as its change per column, its change per row, and its value at sample (0, 0).
pub(super) struct LargeTriangle {
    blocks: Rect,
    /// The edge functions, all non-negative inside the triangle. In samples times subsamples, rounded down.
    edges: [I64Vec3; 3],
    /// Nearness, and the two grid coordinates (times nearness, in perspective).
    values: [DVec3; 3],
    /// The least and greatest nearness of a corner.
    nearness: [f32; 2],
    /// The index of the triangle's span, which is added to its part's surface name.
    pub span: u16,
}

impl LargeTriangle {
    /// `None` if the triangle faces away, has no area or is off the screen.
    pub fn new(camera: &Camera, mut corners: [Corner; 3]) -> Option<Self> {
        let side = |from: Corner, to: Corner| -> I64Vec2 { (to.at - from.at).as_i64vec2() };
        let area: i64 = side(corners[0], corners[1]).perp_dot(side(corners[0], corners[2]));
        let away: Winding = if area < 0 { Winding::Clockwise } else { Winding::CounterClockwise };
        if area == 0 || camera.winding == away {
            return None;
        }
        if area < 0 {
            corners.swap(1, 2);
        }
        let [a, b, c] = corners;
        let first: IVec2 = (a.at.min(b.at).min(c.at) + (SUBSAMPLES - 1)) >> SUBSAMPLE_BITS;
        let last: IVec2 = (a.at.max(b.at).max(c.at) - 1) >> SUBSAMPLE_BITS;
        let blocks: Rect = Rect { first, last }.intersect(camera.screen())?.coarsen(BLOCK_SHIFT);
        let mut values: [DVec3; 3] = [DVec3::ZERO; 3];
        let edges: [I64Vec3; 3] = [[a, b, c], [b, c, a], [c, a, b]].map(|[from, to, opposite]| {
            let along: I64Vec2 = side(from, to);
            let at_origin: i64 = along.perp_dot(-from.at.as_i64vec2());
            let weight: DVec3 = (along.perp() << SUBSAMPLE_BITS).extend(at_origin).as_dvec3() / area.abs() as f64;
            let grid: Vec2 = opposite.grid * if camera.perspective { opposite.nearness } else { 1.0 };
            for (sum, value) in values.iter_mut().zip([opposite.nearness, grid.x, grid.y]) {
                *sum += weight * f64::from(value);
            }
            let owns_samples: bool = along.y < 0 || (along.y == 0 && along.x > 0);
            along.perp().extend((at_origin - i64::from(!owns_samples)) >> SUBSAMPLE_BITS)
        });
        let nearness: [f32; 2] = [f32::min, f32::max].map(|pick| pick(pick(a.nearness, b.nearness), c.nearness));
        Some(Self { blocks, edges, values, nearness, span: 0 })
    }

    pub fn in_span(self, span: u16) -> Self {
        Self { span, ..self }
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn fill<S: Simd>(&self, simd: S, stroke: Stroke, tile: &mut Tile) {
        let Some(blocks) = self.blocks.intersect(tile.blocks) else { return };
        let (column, row) = (ints(simd, LANE_COLUMN), ints(simd, LANE_ROW));
        let mut edge_offsets: [Ints<S>; 3] = [column; 3];
        let mut value_offsets: [Floats<S>; 3] = [floats(simd, 0.0); 3];
        for i in 0..3 {
            edge_offsets[i] = column * self.edges[i].x as i32 + row * self.edges[i].y as i32;
            value_offsets[i] = to_floats(column) * self.values[i].x as f32 + to_floats(row) * self.values[i].y as f32;
        }
        for block_y in blocks.first.y..=blocks.last.y {
            for block_x in self.span(block_y, blocks) {
                let sample: I64Vec3 = (IVec2::new(block_x, block_y) * BLOCK).extend(1).as_i64vec3();
                let mut edges: [Ints<S>; 3] = edge_offsets;
                let mut values: [Floats<S>; 3] = value_offsets;
                for i in 0..3 {
                    // Offsets within a block are below 2^29, so the clamp changes no sign.
                    edges[i] += self.edges[i].dot(sample).clamp(-1 << 30, 1 << 30) as i32;
                    values[i] += self.values[i].dot(sample.as_dvec3()) as f32;
                }
                let inside: Mask<S> = (edges[0] | edges[1] | edges[2]).simd_ge(0);
                let block: usize = tile.index(IVec2::new(block_x, block_y));
                let nearness: Floats<S> = confine(values[0], self.nearness[0], self.nearness[1]);
                let won: Mask<S> = tile.cover(block, inside, nearness);
                if let Some(surface) = stroke.surface {
                    tile.set_surface(block, won, ints(simd, surface + i32::from(self.span)));
                }
                if stroke.grid {
                    tile.set_grid(block, won, values[1], values[2]);
                }
                if stroke.edges {
                    let mut nearest: Floats<S> = floats(simd, f32::MAX);
                    for (value, edge) in edges.into_iter().zip(self.edges) {
                        nearest = nearest.min(to_floats(value) / edge.truncate().as_vec2().length());
                    }
                    tile.set_edge_distance(block, won, nearest);
                }
            }
        }
    }

    /// The blocks in one row of `within` that are not wholly outside any edge.
    fn span(&self, block_y: i32, within: Rect) -> std::ops::Range<i32> {
        let (mut first, mut last) = (i64::from(within.first.x), i64::from(within.last.x));
        for edge in self.edges {
            // The edge function's maximum over the samples of block x is `best + step * x`.
            let reach: i64 = (edge.x.max(0) + edge.y.max(0)) * i64::from(BLOCK - 1);
            let (best, step) = (edge.z + edge.y * i64::from(block_y * BLOCK) + reach, edge.x * i64::from(BLOCK));
            match (best + step * first >= 0, best + step * last >= 0) {
                (true, true) => {}
                (true, false) => last = best.div_euclid(-step),
                (false, true) => first = -best.div_euclid(step),
                (false, false) => return 0..0,
            }
        }
        first as i32..last as i32 + 1
    }
}

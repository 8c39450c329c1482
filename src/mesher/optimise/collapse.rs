//! Removes a vertex by collapsing it into a neighbour.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};

use super::editor::{Editor, Freedom, VertexState};
use super::star::Target;
use crate::mesher::grid::Point;
use crate::mesher::scan::{Batch, Cutoff, LANES, lane_numbers};
use crate::mesher::topology::{NONE, face_of};
use crate::simd::dispatch;

/// Evaluates moving the first corner of all `faces` to each of eight `places`. Returns the costs, and the lifts at the
/// corner's old position. A cost is `u32::MAX` if the move leaves more than `folds` faces degenerate or inverted.
///
/// The cost approximates the integral of the squared change in height. Ties go to the nearest place.
#[cfg_attr(optimized, inline(always))]
fn costs<S: Simd>(simd: S, faces: &[Batch], places: &Batch, folds: i32, scale: f32) -> (i32x8<S>, f32x8<S>) {
    let centre: Point = faces[0].triangle(0)[0];
    let (x, y, heights) = places.corners_from(simd, 1, centre);
    let (zero, heights) = (f32x8::splat(simd, 0.0), heights * scale);
    let distances: f32x8<S> = x.to_float::<f32x8<S>>().abs() + y.to_float::<f32x8<S>>().abs();
    let (mut costs, mut lifts, mut unfolded) = (distances * 1e-20, zero, i32x8::splat(simd, folds));
    for batch in faces {
        let ((bx, by, b_heights), (cx, cy, c_heights)) =
            (batch.corners_from(simd, 1, centre), batch.corners_from(simd, 2, centre));
        let (areas, b_heights, c_heights) = (by * cx - bx * cy, b_heights * scale, c_heights * scale);
        for lane in batch.lanes() {
            // The weights of the other two corners at the vertex's old position, and the area after the move.
            let (second, third) = (x * cy[lane] - y * cx[lane], y * bx[lane] - x * by[lane]);
            let (old, new) = (areas[lane] as f32, second + third + areas[lane]);
            let volumes: f32x8<S> = heights * old
                + second.to_float::<f32x8<S>>() * b_heights[lane]
                + third.to_float::<f32x8<S>>() * c_heights[lane];
            let rises: f32x8<S> = volumes / new.max(1).to_float::<f32x8<S>>();
            costs += rises * volumes;
            lifts = ((second | third).simd_ge(0) & new.simd_gt(0)).select(rises, lifts);
            unfolded += new.simd_le(0).to_vector();
        }
    }
    let costs: i32x8<S> = costs.simd_lt(f32::MAX).select(costs, f32x8::splat(simd, f32::MAX)).bitcast();
    (costs | (unfolded.simd_lt(0) | lane_numbers(simd).simd_ge(places.count as i32)).to_vector(), lifts * (1.0 / scale))
}

impl Editor<'_> {
    /// Gathers the star of a vertex, and lists its neighbours in `targets`.
    pub(super) fn find_targets(&mut self, vertex: u32) {
        let VertexState { edge, freedom, on_flat, .. } = self.vertices[vertex as usize];
        let Self { star, targets, mesh, job, vertices, .. } = self;
        star.gather(mesh, edge);
        targets.clear();
        let scale: f32 = (1.0 / job.grid.extent.span()).min(1e30) as f32;
        let mut add = |places: &Batch, neighbours: &mut dyn Iterator<Item = u32>, folds: i32| {
            let (costs, lifts) = dispatch!(job.grid.level, simd => {
                let (costs, lifts) = costs(simd, star.batches(), places, folds, scale);
                (costs.to_array(), lifts.to_array())
            });
            targets.extend((0..places.count.min(LANES)).map(|lane| Target {
                vertex: neighbours.next().unwrap_or(NONE),
                cost: costs[lane] as u32,
                lift: lifts[lane],
            }));
        };
        if freedom == Freedom::Free {
            for (batch, spokes) in star.batches().iter().zip(star.spokes.chunks(LANES)) {
                add(batch, &mut spokes.iter().map(|spoke| spoke.rim[0]), 2);
            }
        } else {
            let (ends, mut places) =
                ([star.spokes[0].rim[0], star.spokes[star.spokes.len() - 1].rim[1]], Batch::default());
            places.load(ends.map(|end| [mesh.points[end as usize]; 3]));
            add(&places, &mut ends.into_iter(), 1);
        }
        if on_flat {
            let height = |vertex: u32| mesh.points[vertex as usize].height;
            targets
                .retain(|target| vertices[target.vertex as usize].on_flat && height(target.vertex) == height(vertex));
        }
    }

    /// Removes and returns the remaining target with the lowest cost.
    #[inline]
    pub(super) fn next_target(&mut self) -> Option<Target> {
        let best: u64 =
            self.targets.iter().zip(0..).map(|(target, index)| u64::from(target.cost) << 32 | index).min()?;
        Some(self.targets.swap_remove(best as u32 as usize)).filter(|target| target.cost != u32::MAX)
    }

    /// Collapses a vertex whose star has been gathered, unless the error would exceed `reach`.
    pub(super) fn collapse(&mut self, vertex: u32, target: Target, reach: f32) -> bool {
        // Most failures show at the vertex's old position, which can be tested without a scan.
        let Point { x, y, height } = self.mesh.points[vertex as usize];
        if self.plan.moves_vertices()
            && (height + target.lift - self.job.grid.surface_at(x, y)).abs() * self.scale > reach
        {
            return false;
        }
        let faces: &[Batch] = self.star.around(self.mesh.points[target.vertex as usize]);
        if !self.measurer.allows(faces, Cutoff { error: reach, ..Cutoff::NONE }) {
            return false;
        }
        self.refit_star();
        self.mesh.collapse(&self.star.spokes, target.vertex);
        self.vertices[vertex as usize].edge = NONE;
        for index in 0..self.star.spokes.len() {
            let face: usize = face_of(self.star.spokes[index].edge);
            if self.mesh.is_live(face) {
                self.attach_corners(face, false);
            }
        }
        true
    }
}

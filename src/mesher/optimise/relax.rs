//! Moves one vertex, sideways and in height, by a Gauss-Newton step on the energy.
//!
//! Moving a vertex sideways changes a face's heights as lifting it would, times the face's slope. So the derivatives
//! with respect to height, which every face stores, give the whole step. Samples are read only to verify it.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};

use super::editor::{Editor, Freedom, VertexState};
use crate::mesher::grid::Point;
use crate::mesher::scan::{Cutoff, Fit, Join, LANES, added, lane_numbers};
use crate::mesher::topology::face_of;
use crate::simd::dispatch;

/// Step lengths, as fractions of pull over stiffness. Newton's step on an eighth power would be a seventh, which falls
/// short.
const SIDEWAYS_STEP: f32 = 0.385;
const HEIGHT_STEP_WITH_MOVE: f32 = 0.305;
const HEIGHT_STEP_ALONE: f32 = 0.28;
/// A change of height alone seldom lets a removal succeed, so its predicted gain must be this many times that required
/// of a move.
const HEIGHT_ALONE_GAIN: f32 = 4.2;
/// How far from the ground a vertex between samples may be, in thresholds.
const ROOM_BETWEEN_SAMPLES: f32 = 1.5;

/// A quadratic model of the energy around a vertex, in steps and thresholds.
#[derive(Default)]
struct Model {
    energy: f32,
    /// Twice the area of the faces.
    size: f32,
    pull: f32,
    stiffness: f32,
    side_pull: Vec2,
    /// The second derivatives with respect to x and to y. `twist` is the mixed one, and `coupling` pairs x and y with
    /// height.
    side_stiffness: Vec2,
    twist: f32,
    coupling: Vec2,
}

impl Model {
    /// Substitutes the optimal height for any sideways move, which leaves a model in two variables.
    #[inline(always)]
    fn eliminate_height(&mut self) {
        let follow: Vec2 = self.coupling / self.stiffness;
        self.side_pull = (self.side_pull - follow * self.pull) * SIDEWAYS_STEP;
        // The damping keeps a vertex on a plane from drifting far along it.
        self.side_stiffness += 0.3 * self.stiffness / self.size - follow * self.coupling;
        self.twist -= follow.x * self.coupling.y;
    }

    #[cfg_attr(optimized, inline(always))]
    fn best_move(&self, freedom: Freedom) -> Vec2 {
        let (pull, stiffness) = (self.side_pull, self.side_stiffness);
        let step: Vec2 = match freedom {
            Freedom::AlongRow => Vec2::new(-pull.x / stiffness.x, 0.0),
            Freedom::AlongColumn => Vec2::new(0.0, -pull.y / stiffness.y),
            _ => {
                Vec2::new(self.twist * pull.y - stiffness.y * pull.x, self.twist * pull.x - stiffness.x * pull.y)
                    / (stiffness.x * stiffness.y - self.twist * self.twist)
            }
        };
        if step.is_finite() { step.clamp_length_max(0.2 * self.size.sqrt()) } else { Vec2::ZERO }
    }

    #[inline(always)]
    fn change(&self, step: Vec2) -> f32 {
        self.side_pull.dot(step) + 0.5 * self.side_stiffness.dot(step * step) + self.twist * step.x * step.y
    }
}

impl Editor<'_> {
    /// Moves a vertex if that lowers the energy.
    pub(super) fn relax(&mut self, vertex: u32) -> bool {
        let VertexState { edge, freedom, on_flat, relaxed, .. } = self.vertices[vertex as usize];
        if relaxed | on_flat | (freedom == Freedom::Pinned) {
            return false;
        }
        self.vertices[vertex as usize].relaxed = true;
        self.star.gather(self.mesh, edge);
        let from: Point = self.mesh.points[vertex as usize];
        let proposal: Option<(Point, f32)> = dispatch!(self.job.grid.level, simd => self.propose(simd, from, freedom));
        proposal.is_some_and(|(to, energy)| self.try_move(vertex, to, energy))
    }

    /// A position that may be better for the vertex at `from`, and the current energy around the vertex.
    #[cfg_attr(optimized, inline(always))]
    fn propose<S: Simd>(&self, simd: S, from: Point, freedom: Freedom) -> Option<(Point, f32)> {
        let mut model: Model = self.model(simd, from);
        if !(1e-12..1e30).contains(&model.stiffness) {
            return None;
        }
        model.eliminate_height();

        // Only one move is tried: the longest with enough predicted gain, or failing that a change of height alone.
        let least_gain: f32 = self.plan.least_gain * model.energy;
        let gain_by_height: f32 = 8.0 / 7.0 * model.pull * model.pull / model.stiffness;
        let mut ideal: Vec2 = model.best_move(freedom);
        for _ in 0..3 {
            let step: IVec2 = self.whole_step(simd, from, ideal, &model);
            if step != IVec2::ZERO && gain_by_height - 8.0 * model.change(step.as_vec2()) >= least_gain {
                let lift: f32 = -(model.pull * HEIGHT_STEP_WITH_MOVE + model.coupling.dot(step.as_vec2()));
                return Some((self.moved(from, step, lift / model.stiffness), model.energy));
            }
            if ideal.length_squared() < 1.0 {
                break;
            }
            ideal *= 0.4;
        }
        let to: Point = self.moved(from, IVec2::ZERO, -model.pull * HEIGHT_STEP_ALONE / model.stiffness);
        let gain: f32 = 4.0 * model.pull * (from.height - to.height) * self.scale;
        (gain > HEIGHT_ALONE_GAIN * least_gain).then_some((to, model.energy))
    }

    #[cfg_attr(optimized, inline(always))]
    fn model<S: Simd>(&self, simd: S, centre: Point) -> Model {
        let zero: f32x8<S> = f32x8::splat(simd, 0.0);
        let (mut sums, mut sizes, mut model) = ([zero; LANES], zero, Model::default());
        for (batch, spokes) in self.star.batches().iter().zip(self.star.spokes.chunks(LANES)) {
            let (mut pulls, mut stiffnesses) = ([0.0; LANES], [0.0; LANES]);
            for (lane, spoke) in (0..LANES).zip(spokes) {
                let fit: &Fit = &self.fits[face_of(spoke.edge)];
                pulls[lane] = fit.pulls[(spoke.edge as usize & 3).min(2)];
                stiffnesses[lane] = pulls[lane] * pulls[lane] * fit.stiffness[0] + fit.stiffness[1];
                model.energy += fit.energy;
                model.pull += pulls[lane];
            }
            let (pulls, stiffnesses): (f32x8<S>, f32x8<S>) = (pulls.simd_into(simd), stiffnesses.simd_into(simd));
            let ((bx, by, b_heights), (cx, cy, c_heights)) =
                (batch.corners_from(simd, 1, centre), batch.corners_from(simd, 2, centre));
            let is_used = lane_numbers(simd).simd_lt(batch.count as i32);
            let areas: f32x8<S> = (by * cx - bx * cy).to_float();
            let per_area: f32x8<S> = f32x8::splat(simd, self.scale) / areas;
            let (bx, by, cx, cy): (f32x8<S>, f32x8<S>, f32x8<S>, f32x8<S>) =
                (bx.to_float(), by.to_float(), cx.to_float(), cy.to_float());
            // Each face's downhill gradient.
            let x: f32x8<S> = is_used.select((cy * b_heights - by * c_heights) * per_area, zero);
            let y: f32x8<S> = is_used.select((bx * c_heights - cx * b_heights) * per_area, zero);
            let (coupled_x, coupled_y) = (x * stiffnesses, y * stiffnesses);
            let terms: [f32x8<S>; LANES] =
                [stiffnesses, coupled_x * y, x * pulls, y * pulls, coupled_x, coupled_y, coupled_x * x, coupled_y * y];
            for k in 0..LANES {
                sums[k] += terms[k];
            }
            sizes += is_used.select(areas, zero);
        }
        let [stiffness, twist, pull_x, pull_y, coupling_x, coupling_y, along_x, along_y] =
            Join::join_each(&sums).to_array();
        Model {
            size: added(sizes),
            stiffness,
            twist,
            side_pull: Vec2::new(pull_x, pull_y),
            coupling: Vec2::new(coupling_x, coupling_y),
            side_stiffness: Vec2::new(along_x, along_y),
            ..model
        }
    }

    /// The best integer step next to `ideal`. It is zero if no step is predicted to gain, or the best one would invert
    /// a face or leave the grid.
    #[cfg_attr(optimized, inline(always))]
    fn whole_step<S: Simd>(&self, simd: S, from: Point, ideal: Vec2, model: &Model) -> IVec2 {
        // `ideal` is zero along an axis in which the vertex cannot move, so the step is zero there too.
        let inner: IVec2 = ideal.as_ivec2();
        let outer: IVec2 = inner + IVec2::from(ideal.cmpgt(Vec2::ZERO)) - IVec2::from(ideal.cmplt(Vec2::ZERO));
        let mut best: (f32, IVec2) = (0.0, IVec2::ZERO);
        for step in [inner, IVec2::new(inner.x, outer.y), IVec2::new(outer.x, inner.y), outer] {
            let change: f32 = model.change(step.as_vec2());
            best = std::hint::select_unpredictable(change < best.0, (change, step), best);
        }
        let to: Point = Point { x: from.x + best.1.x, y: from.y + best.1.y, ..from };
        let [right, bottom] = self.job.grid.rect().last.map(|cells| cells << self.job.grid.shift);
        let mut valid: bool = (0..=right).contains(&to.x) & (0..=bottom).contains(&to.y);
        for batch in self.star.batches() {
            let ((bx, by, _), (cx, cy, _)) = (batch.corners_from(simd, 1, to), batch.corners_from(simd, 2, to));
            valid &= !((by * cx - bx * cy).simd_le(0) & lane_numbers(simd).simd_lt(batch.count as i32)).any_true();
        }
        if valid { best.1 } else { IVec2::ZERO }
    }

    /// A point after a step and a lift in thresholds. Its height is clamped to the grid's range and to near the ground,
    /// and is exact on level ground.
    #[cfg_attr(optimized, inline(always))]
    fn moved(&self, from: Point, step: IVec2, lift: f32) -> Point {
        let (grid, bound) = (&self.job.grid, self.job.bound);
        let (x, y) = (from.x + step.x, from.y + step.y);
        // On a sample, the vertex's own error must stay below the threshold, since no insertion could repair it.
        let on_sample: bool = (x | y).trailing_zeros() >= grid.shift;
        let room: f32 =
            if on_sample { 0.98 * bound.threshold - 4.0 * bound.slack } else { ROOM_BETWEEN_SAMPLES * bound.threshold };
        let ground: f32 = grid.surface_at(x, y);
        if grid.is_level_around(x, y) {
            return Point { x, y, height: ground };
        }
        let height: f32 = (from.height + lift * bound.threshold).max(ground - room).min(ground + room);
        Point { x, y, height: height.max(grid.extent.low).min(grid.extent.high) }
    }

    fn try_move(&mut self, vertex: u32, to: Point, energy_before: f32) -> bool {
        if !self.measurer.allows(self.star.around(to), Cutoff { energy: energy_before, error: self.ceiling }) {
            return false;
        }
        self.journal.points.push((vertex, std::mem::replace(&mut self.mesh.points[vertex as usize], to)));
        self.vertices[vertex as usize].relaxed = false;
        self.refit_star();
        for corner in self.star.spokes.iter().flat_map(|spoke| spoke.rim) {
            self.vertices[corner as usize].relaxed = false;
        }
        true
    }
}

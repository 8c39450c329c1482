//! Moves one vertex, sideways and in height, by a Gauss-Newton step on the energy.
//!
//! Moving a vertex sideways changes a face's heights as lifting it would, times the face's slope. So the derivatives by
//! height that every face keeps give the whole step, and samples are read only to check it.

use glam::{IVec2, Vec2};

use super::editor::{Editor, FaceState, Freedom, VertexState};
use crate::mesher::grid::{Point, area};
use crate::mesher::topology::{Spoke, face_of};

/// Newton's step on an eighth power is a seventh of pull over stiffness, and falls short. These go further.
const SIDEWAYS_STEP: f32 = 2.5 / 7.0;
const HEIGHT_STEP_WITH_MOVE: f32 = 2.0 / 7.0;
const HEIGHT_STEP_ALONE: f32 = 1.3 / 7.0;
/// A change of height alone seldom lets a removal succeed, so it must promise this many times what a move must.
const HEIGHT_ALONE_GAIN: f32 = 8.0;
/// How far from the ground a vertex between samples may stand, in thresholds.
const ROOM_BETWEEN_SAMPLES: f32 = 1.5;

/// The energy around a vertex to second order, in steps and thresholds.
#[derive(Default)]
struct Model {
    energy: f32,
    /// Twice the area of the faces.
    size: f32,
    pull: f32,
    stiffness: f32,
    side_pull: Vec2,
    /// The second derivatives by x and by y, by both, and by each with height.
    side_stiffness: Vec2,
    twist: f32,
    coupling: Vec2,
}

impl Model {
    /// Lets the height follow any sideways move, which leaves a model in two variables.
    fn eliminate_height(&mut self) {
        let follow: Vec2 = self.coupling / self.stiffness;
        self.side_pull = (self.side_pull - follow * self.pull) * SIDEWAYS_STEP;
        // The damping keeps a vertex on a plane from running off along it.
        self.side_stiffness += 0.3 * self.stiffness / self.size - follow * self.coupling;
        self.twist -= follow.x * self.coupling.y;
    }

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

    fn change(&self, step: Vec2) -> f32 {
        self.side_pull.dot(step) + 0.5 * self.side_stiffness.dot(step * step) + self.twist * step.x * step.y
    }
}

impl Editor<'_> {
    /// Moves a vertex if that lowers the energy.
    pub(super) fn relax(&mut self, vertex: u32) -> bool {
        let VertexState { edge, freedom, on_flat, relaxed, .. } = self.vertices[vertex as usize];
        if relaxed || on_flat || freedom == Freedom::Pinned {
            return false;
        }
        self.vertices[vertex as usize].relaxed = true;
        self.mesh.star(edge, &mut self.star);
        let from: Point = self.mesh.points[vertex as usize];
        let mut model: Model = self.model(from);
        if !(1e-12..1e30).contains(&model.stiffness) {
            return false;
        }
        model.eliminate_height();

        // One move is tried, the longest that promises enough; failing that, a change of height alone.
        let least_gain: f32 = self.plan.least_gain * model.energy;
        let gain_by_height: f32 = 8.0 / 7.0 * model.pull * model.pull / model.stiffness;
        let mut ideal: Vec2 = model.best_move(freedom);
        for _ in 0..3 {
            let step: IVec2 = self.whole_step(from, ideal, &model);
            if step != IVec2::ZERO && gain_by_height - 8.0 * model.change(step.as_vec2()) >= least_gain {
                let lift: f32 = -(model.pull * HEIGHT_STEP_WITH_MOVE + model.coupling.dot(step.as_vec2()));
                if self.try_move(vertex, self.moved(from, step, lift / model.stiffness), model.energy) {
                    return true;
                }
                break;
            }
            if ideal.length_squared() < 1.0 {
                break;
            }
            ideal *= 0.4;
        }
        let to: Point = self.moved(from, IVec2::ZERO, -model.pull * HEIGHT_STEP_ALONE / model.stiffness);
        let gain: f32 = 4.0 * model.pull * (from.height - to.height) * self.scale;
        gain > HEIGHT_ALONE_GAIN * least_gain && self.try_move(vertex, to, model.energy)
    }

    /// Also brings the face with most energy to the front of the star, since it is the likeliest to refuse a move.
    #[inline]
    fn model(&mut self, centre: Point) -> Model {
        let mut model: Model = Model::default();
        let mut highest: (f32, usize) = (0.0, 0);
        for (index, &Spoke { edge, rim }) in self.star.iter().enumerate() {
            let (b, c) = (self.mesh.points[rim[0] as usize], self.mesh.points[rim[1] as usize]);
            let size: f32 = area(centre, b, c) as f32;
            let downhill: Vec2 = (Vec2::new((c.y - centre.y) as f32, (centre.x - c.x) as f32)
                * (b.height - centre.height)
                + Vec2::new((centre.y - b.y) as f32, (b.x - centre.x) as f32) * (c.height - centre.height))
                * (self.scale / size);
            let FaceState { fit, .. } = &self.states[face_of(edge)];
            let (pull, stiffness) = (fit.pull[edge as usize & 3], fit.stiffness[edge as usize & 3]);
            model.energy += fit.energy;
            model.size += size;
            model.pull += pull;
            model.stiffness += stiffness;
            model.side_pull += downhill * pull;
            model.coupling += downhill * stiffness;
            model.side_stiffness += downhill * stiffness * downhill;
            model.twist += downhill.x * stiffness * downhill.y;
            highest = if fit.energy > highest.0 { (fit.energy, index) } else { highest };
        }
        self.star.swap(0, highest.1);
        model
    }

    /// The best whole step around `ideal` that turns no face over; zero if none promises a gain.
    #[inline]
    fn whole_step(&self, from: Point, ideal: Vec2, model: &Model) -> IVec2 {
        // An axis that the vertex is not free in has an ideal of zero, and so stays zero.
        let inner: IVec2 = ideal.as_ivec2();
        let outer: IVec2 = inner + IVec2::from(ideal.cmpgt(Vec2::ZERO)) - IVec2::from(ideal.cmplt(Vec2::ZERO));
        let mut best: (f32, IVec2) = (0.0, IVec2::ZERO);
        for step in [inner, IVec2::new(inner.x, outer.y), IVec2::new(outer.x, inner.y), outer] {
            let change: f32 = model.change(step.as_vec2());
            best = if change < best.0 { (change, step) } else { best };
        }
        let to: Point = Point { x: from.x + best.1.x, y: from.y + best.1.y, ..from };
        let last: Point = self.job.grid.point(self.job.grid.rect().last);
        let upright = |&Spoke { rim, .. }: &Spoke| {
            area(to, self.mesh.points[rim[0] as usize], self.mesh.points[rim[1] as usize]) > 0
        };
        let valid: bool = (0..=last.x).contains(&to.x) && (0..=last.y).contains(&to.y) && self.star.iter().all(upright);
        if valid { best.1 } else { IVec2::ZERO }
    }

    /// A point after a step and a lift in thresholds, kept within the grid's heights, near the ground and on level ground.
    #[inline]
    fn moved(&self, from: Point, step: IVec2, lift: f32) -> Point {
        let (grid, bound) = (&self.job.grid, self.job.bound);
        let (x, y) = (from.x + step.x, from.y + step.y);
        // On a sample, its own error must stay clear of the threshold, for no insertion could mend that.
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
        self.proposed.clear();
        let mut energy: f32 = 0.0;
        for &Spoke { edge, .. } in &self.star {
            let mut triangle: [Point; 3] = self.mesh.triangle(face_of(edge));
            triangle[edge as usize & 3] = to;
            let Some(state) = self.propose(&triangle, energy, energy_before) else { return false };
            energy += state.fit.energy;
            self.proposed.push(state);
        }
        self.point_journal.push((vertex, std::mem::replace(&mut self.mesh.points[vertex as usize], to)));
        for index in 0..self.star.len() {
            let face: usize = face_of(self.star[index].edge);
            self.record(face);
            self.set(face, self.proposed[index]);
        }
        true
    }
}

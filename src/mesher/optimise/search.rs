//! The order in which edits are tried.

use super::editor::{Editor, Freedom, VertexState};
use crate::mesher::grid::Point;
use crate::mesher::topology::{NONE, first_edge};

/// Edits that a face past the bound gets before it is given a vertex.
const EDITS_BEFORE_INSERTING: u32 = 4;
/// After this many rounds of growing, nothing moves any more, so that growing must end.
const ROUNDS_WITH_MOVES: u32 = 12;
const MOST_EDITS_IN_REPAIR: u32 = 16;
/// Removal advances as a front, in bands of this many rows. That pushes spare accuracy ahead of it, where the next
/// removal can use it, and keeps to samples that are in the cache.
const BAND_ROWS: i32 = 8;

/// The face that is furthest past the bound.
#[derive(Clone, Copy)]
struct Breach {
    face: usize,
    error: f32,
}

impl Editor<'_> {
    /// Brings a rough mesh inside the bound, by edits where they are enough and by new vertices elsewhere.
    pub fn grow(&mut self) {
        self.ceiling = f32::MAX;
        let mut breaches: Vec<usize> = Vec::new();
        for round in 0.. {
            breaches.clear();
            breaches.extend(self.mesh.live_faces().filter(|&face| self.states[face].fit.error > 1.0));
            if breaches.is_empty() {
                break;
            }
            breaches.sort_unstable_by_key(|&face| (!self.states[face].fit.error.to_bits(), face));
            let moves: bool = round < ROUNDS_WITH_MOVES;
            for &face in &breaches {
                for _ in 0..EDITS_BEFORE_INSERTING {
                    if !moves || self.states[face].fit.error <= 1.0 || !self.improve(face) {
                        break;
                    }
                }
                if self.states[face].fit.error > 1.0
                    && let Some(vertex) = self.insert_worst(face)
                    && moves
                {
                    self.settle(vertex);
                }
                self.commit();
            }
        }
        self.ceiling = 1.0;
    }

    /// Removes vertices until none will go or the rounds are used up.
    pub fn thin_out(&mut self, rounds: u32) {
        let is_due = |vertex: &VertexState| !vertex.tried && vertex.edge != NONE && vertex.freedom != Freedom::Pinned;
        let mut order: Vec<(i32, i32, u32)> = Vec::new();
        for _ in 0..rounds {
            if !self.vertices.iter().any(is_due) {
                return;
            }
            order.clear();
            for (vertex, &Point { x, y, .. }) in self.mesh.points.iter().enumerate() {
                if self.vertices[vertex].edge != NONE {
                    order.push(((y >> self.job.grid.shift) / BAND_ROWS, x, vertex as u32));
                }
            }
            order.sort_unstable();
            for &(.., vertex) in &order {
                if self.plan.sweeps && is_due(&self.vertices[vertex as usize]) {
                    self.flip_around(vertex);
                    self.relax(vertex);
                    self.commit();
                }
            }
            // What the RMS limit has to spare is handed out evenly over the round.
            let start: f64 = self.excess;
            for (done, &(.., vertex)) in order.iter().enumerate() {
                if is_due(&self.vertices[vertex as usize]) {
                    self.vertices[vertex as usize].tried = true;
                    self.remove(vertex, start * (1.0 - (done + 1) as f64 / order.len() as f64));
                }
            }
        }
    }

    fn remove(&mut self, vertex: u32, most_excess: f64) {
        for (_, target) in self.targets(vertex).into_iter().take(self.plan.targets) {
            let Some(hidden_limit) = self.collapse(vertex, target) else { continue };
            self.ceiling = f32::MAX;
            let mut breach: Option<Breach> = self.repair(hidden_limit);
            if let Some(Breach { face, error }) = breach
                && error < self.plan.relocate_below
                && self.states[face].fit.error > 1.0
                && let Some(vertex) = self.insert_worst(face)
            {
                self.settle(vertex);
                breach = self.repair(hidden_limit);
            }
            self.ceiling = 1.0;
            if breach.is_none() && self.excess <= most_excess.max(self.committed_excess) {
                return self.commit();
            }
            self.roll_back();
        }
    }

    /// Edits the worst of the faces changed since the last commit, while that makes headway. Returns what is left.
    fn repair(&mut self, hidden_limit: f32) -> Option<Breach> {
        let mut allowed: f32 = self.plan.reach - 1.0;
        for _ in 0..MOST_EDITS_IN_REPAIR {
            let breach: Breach = self.worst_changed(hidden_limit)?;
            if breach.error > 1.0 + allowed || !self.improve(breach.face) {
                return Some(breach);
            }
            allowed *= self.plan.patience;
        }
        self.worst_changed(hidden_limit)
    }

    fn worst_changed(&self, hidden_limit: f32) -> Option<Breach> {
        let mut worst: Breach = Breach { face: 0, error: 1.0 };
        for &(face, ..) in self.face_journal.iter().filter(|&&(face, ..)| self.mesh.is_live(face)) {
            let error: f32 = self.states[face].fit.error.max(self.states[face].hidden / hidden_limit);
            worst = if error > worst.error { Breach { face, error } } else { worst };
        }
        (worst.error > 1.0).then_some(worst)
    }

    /// Makes one edit of a face: a flip, or else a move of the corner with most hold on its errors.
    fn improve(&mut self, face: usize) -> bool {
        if (first_edge(face)..first_edge(face) + 3).any(|edge| self.flip(edge)) {
            return true;
        }
        let hold: [f32; 3] = self.states[face].fit.stiffness;
        let mut order: [usize; 3] = [0, 1, 2];
        for (first, second) in [(0, 1), (1, 2), (0, 1)] {
            if hold[order[first]] < hold[order[second]] {
                order.swap(first, second);
            }
        }
        let corners: [u32; 3] = self.mesh.corners(face);
        order.into_iter().any(|corner| self.relax(corners[corner]))
    }

    /// Fits a new vertex in.
    fn settle(&mut self, vertex: u32) {
        self.flip_around(vertex);
        if self.relax(vertex) {
            self.flip_around(vertex);
        }
    }
}

//! The order in which edits are tried.

use super::editor::{Editor, VertexState};
use super::reach::Reach;
use crate::mesher::grid::Point;
use crate::mesher::scan::Cutoff;
use crate::mesher::topology::{NONE, first_edge, next};

/// How many edits are tried on a face that exceeds the bound before a vertex is inserted in it.
const EDITS_BEFORE_INSERTING: u32 = 3;
/// After this many rounds of growing, only insertions are made, which guarantees termination.
const ROUNDS_WITH_MOVES: u32 = 12;
const MOST_EDITS_IN_REPAIR: u32 = 24;
/// Removal advances as a front, in bands of `1 << BAND_SHIFT` rows. That pushes spare accuracy ahead of the front,
/// where the next removal can use it, and reuses samples that are in the CPU cache.
const BAND_SHIFT: u32 = 3;

/// The face that exceeds the bound by most.
#[derive(Clone, Copy)]
struct Breach {
    face: usize,
    error: f32,
}

impl Editor<'_> {
    /// Brings a rough mesh within the bound, by flips and moves where those are enough and by new vertices elsewhere.
    pub fn grow(&mut self) {
        self.ceiling = f32::MAX;
        let mut breaches: Vec<usize> = Vec::new();
        for round in 0.. {
            breaches.clear();
            breaches.extend((0..self.fits.len()).filter(|&face| self.fits[face].error > 1.0));
            if breaches.is_empty() {
                break;
            }
            breaches.iter().for_each(|&face| self.mend(face, round < ROUNDS_WITH_MOVES));
        }
        self.ceiling = 1.0;
    }

    fn mend(&mut self, face: usize, moves: bool) {
        for _ in 0..EDITS_BEFORE_INSERTING {
            if !moves || self.fits[face].error <= 1.0 || !self.improve(face) {
                break;
            }
        }
        self.commit_unless_hiding();
        if self.fits[face].error > 1.0 {
            let vertex: Option<u32> = self.insert_worst(face);
            self.commit();
            if moves && vertex.is_some_and(|vertex| self.relax(vertex)) {
                self.commit_unless_hiding();
            }
        }
    }

    fn commit_unless_hiding(&mut self) {
        if self.hiding_edge().is_some() { self.roll_back() } else { self.commit() }
    }

    /// Removes vertices until no more can be removed or the rounds are used up.
    pub fn thin_out(&mut self, rounds: u32) {
        let mut reach: Reach = Reach::new(self.plan.reach);
        for round in 1..=rounds {
            if !self.vertices.iter().any(VertexState::is_due) {
                return;
            }
            let order: Vec<u32> = self.front();
            for &vertex in &order {
                if self.plan.sweeps && self.vertices[vertex as usize].is_due() && self.relax(vertex) {
                    self.wake_corners();
                    self.commit_unless_hiding();
                }
            }
            // If every vertex is already a candidate, changes need tracking only for a later round.
            let wakes: bool = round < rounds || self.vertices.iter().any(|vertex| vertex.tried);
            // The unused part of the RMS limit is spread evenly over the round.
            let share: f64 = self.excess / order.len() as f64;
            for (left, &vertex) in (0..order.len()).rev().zip(&order) {
                if self.vertices[vertex as usize].is_due() {
                    self.vertices[vertex as usize].tried = true;
                    self.find_targets(vertex);
                    let most_error: f32 = reach.of_star(self.star.cells(self.job.grid.shift));
                    reach.note(self.remove(vertex, most_error, share * left as f64));
                    if wakes {
                        self.wake_corners();
                    }
                    self.commit();
                }
            }
        }
    }

    /// The vertices, band after band and from left to right.
    fn front(&self) -> Vec<u32> {
        // A coordinate fits in 18 bits, and a mesh has under 2³⁰ vertices.
        let key = |vertex: usize| {
            let Point { x, y, .. } = self.mesh.points[vertex];
            ((y >> self.job.grid.shift >> BAND_SHIFT) as u64) << 48 | (x as u64) << 30 | vertex as u64
        };
        let live = (0..self.vertices.len()).filter(|&vertex| self.vertices[vertex].edge != NONE);
        let mut keys: Vec<u64> = live.map(key).collect();
        keys.sort_unstable();
        keys.into_iter().map(|key| key as u32 % (1 << 30)).collect()
    }

    /// Tries to remove a vertex whose targets have been found, and returns whether it succeeded. If so, the edits are
    /// left uncommitted in the journal.
    fn remove(&mut self, vertex: u32, reach: f32, most_excess: f64) -> bool {
        for attempt in 0..self.plan.targets {
            let Some(target) = self.next_target() else { break };
            if attempt > 0 {
                self.star.gather(self.mesh, self.vertices[vertex as usize].edge);
            }
            if !self.collapse(vertex, target, reach) {
                continue;
            }
            self.ceiling = f32::MAX;
            let mut breach: Option<Breach> = self.repair(reach);
            if let Some(Breach { face, error }) = breach
                && error < self.plan.relocate_below
                && let Some(vertex) = self.insert_worst(face)
            {
                self.relax(vertex);
                breach = self.repair(reach);
            }
            let is_mended: bool = breach.is_none() && self.uncover(reach);
            self.ceiling = 1.0;
            if is_mended && self.excess <= most_excess.max(self.journal.excess) {
                return true;
            }
            self.roll_back();
        }
        false
    }

    /// Flips an edge that hides an error, if there is one. Returns whether no such edge remains and every face is
    /// within the bound.
    fn uncover(&mut self, reach: f32) -> bool {
        let Some(edge) = self.hiding_edge() else { return true };
        self.flip_within(edge, Cutoff { error: reach, ..Cutoff::NONE })
            && self.repair(reach).is_none()
            && self.hiding_edge().is_none()
    }

    /// Edits the worst of the faces changed since the last commit, while the error keeps falling fast enough. Returns
    /// the remaining breach, if any.
    fn repair(&mut self, reach: f32) -> Option<Breach> {
        let mut allowed: f32 = reach - 1.0;
        for _ in 0..MOST_EDITS_IN_REPAIR {
            let breach: Breach = self.worst_changed()?;
            if breach.error > 1.0 + allowed || !self.improve(breach.face) {
                return Some(breach);
            }
            allowed *= self.plan.patience;
        }
        self.worst_changed()
    }

    #[inline]
    fn worst_changed(&self) -> Option<Breach> {
        // Errors are not negative, so their bits order as their values do.
        let key = |&face: &u32| u64::from(self.fits[face as usize].error.to_bits()) << 32 | u64::from(face);
        let worst: u64 = self.journal.faces.iter().map(key).fold(0, u64::max);
        let error: f32 = f32::from_bits((worst >> 32) as u32);
        (error > 1.0).then_some(Breach { face: worst as u32 as usize, error })
    }

    /// Makes one edit of a face: a flip, or else a move. A strong pull at a corner means that the errors are near that
    /// corner. So moves begin with the strongest corner, and flips with the edge opposite the weakest.
    fn improve(&mut self, face: usize) -> bool {
        // The lowest two bits of each strength hold the index of its corner.
        let strength = |corner: usize| self.fits[face].pulls[corner].abs().to_bits() & !3 | corner as u32;
        let (a, b, c) = (strength(0), strength(1), strength(2));
        let (strongest, weakest) = (a.max(b).max(c) & 3, a.min(b).min(c) & 3);
        let (order, corners) = ([strongest, 3 - strongest - weakest, weakest], self.mesh.corners(face));
        order.iter().rev().take(self.plan.flips).any(|corner| self.flip(next(first_edge(face) + corner)))
            || order.iter().take(self.plan.moves).any(|&corner| self.relax(corners[corner as usize]))
    }
}

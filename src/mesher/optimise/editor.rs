//! A triangulation with the fit of each face, and a journal that can undo a run of edits.

use super::Plan;
use super::fit::{Cutoff, Fit, fit};
use crate::mesher::grid::{Point, Rect, area, round_up};
use crate::mesher::scan;
use crate::mesher::sliver::{HIDDEN_LIMIT, grazes_sample, hidden_error};
use crate::mesher::tile::Job;
use crate::mesher::topology::{Edge, Face, NONE, Spoke, Triangulation, first_edge, next};

/// How many samples a sliver's hidden error counts for in the energy.
const HIDDEN_WEIGHT: f32 = 4.0;
/// The root mean square of the errors, in thresholds, at which removal stops. Past it a mesh looks lumpy.
const MOST_RMS: f32 = 0.44;
/// The cells that a level face needs to count as flat ground, and not as chance.
const FLAT_CELLS: i32 = 16;

/// Where a vertex may go without changing what the mesh covers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Freedom {
    Pinned,
    AlongRow,
    AlongColumn,
    Free,
}

#[derive(Clone, Copy)]
pub(super) struct VertexState {
    /// An edge that leaves it; `NONE` once it is removed.
    pub edge: Edge,
    pub freedom: Freedom,
    /// A corner of flat ground. It does not move, so that the ground stays exactly flat.
    pub on_flat: bool,
    /// Nothing around it has changed since it was last relaxed.
    pub relaxed: bool,
    /// Nothing around it has changed since its removal last failed.
    pub tried: bool,
}

impl VertexState {
    pub fn new(freedom: Freedom) -> Self {
        Self { edge: NONE, freedom, on_flat: false, relaxed: false, tried: false }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct FaceState {
    pub fit: Fit,
    /// The error between samples, as a share of its limit.
    pub hidden: f32,
    /// See [`grazes_sample`]. No flip, move or collapse makes such a face.
    pub grazes: bool,
    /// A bit for each side whose flip was tried since the face last changed.
    pub flips_tried: u8,
}

pub(in crate::mesher) struct Editor<'a> {
    pub(super) job: &'a Job<'a>,
    pub(super) plan: Plan,
    pub(super) scope: Rect,
    /// One over the threshold.
    pub(super) scale: f32,
    pub(super) mesh: &'a mut Triangulation,
    pub(super) vertices: Vec<VertexState>,
    pub(super) states: Vec<FaceState>,
    /// An edit may not make a face with a larger error.
    pub(super) ceiling: f32,
    /// By how much the sum of squared errors is past what the RMS limit allows; negative while it is within.
    pub(super) excess: f64,
    /// `excess` at the last commit.
    pub(super) committed_excess: f64,
    /// What the edits since the last commit overwrote, oldest first.
    pub(super) face_journal: Vec<(usize, Face, FaceState)>,
    pub(super) point_journal: Vec<(u32, Point)>,
    /// The numbers of points and faces at the last commit.
    committed: (usize, usize),
    /// Scratch: the triangles around one vertex, and their states after an edit.
    pub(super) star: Vec<Spoke>,
    pub(super) proposed: Vec<FaceState>,
}

impl<'a> Editor<'a> {
    /// Only samples in `scope` count. Removal begins with the vertices that are `wanted`, and spreads from there.
    pub fn new(job: &'a Job<'a>, scope: Rect, mesh: &'a mut Triangulation, wanted: impl Fn(usize) -> bool) -> Self {
        let vertex = |index: usize| VertexState { tried: !wanted(index), ..VertexState::new(Freedom::Free) };
        let mut editor: Self = Self {
            job,
            plan: job.plan(),
            scope,
            scale: 1.0 / job.bound.threshold,
            vertices: (0..mesh.points.len()).map(vertex).collect(),
            states: vec![FaceState::default(); mesh.faces.len()],
            ceiling: 1.0,
            excess: 0.0,
            committed_excess: 0.0,
            face_journal: Vec::new(),
            point_journal: Vec::new(),
            committed: (mesh.points.len(), mesh.faces.len()),
            star: Vec::new(),
            proposed: Vec::new(),
            mesh,
        };
        for face in 0..editor.mesh.faces.len() {
            if editor.mesh.is_live(face) {
                editor.take_in(face);
            }
        }
        editor.committed_excess = editor.excess;
        editor
    }

    fn take_in(&mut self, face: usize) {
        let triangle: [Point; 3] = self.mesh.triangle(face);
        self.set(face, self.measure(&triangle, Cutoff::NONE));
        let flat: bool = self.plan.moves_vertices() && self.is_flat_ground(triangle);
        for edge in first_edge(face)..first_edge(face) + 3 {
            self.vertices[self.mesh.origin(edge) as usize].on_flat |= flat;
            if self.mesh.twin(edge) == NONE {
                let along: Freedom = self.freedom_along(edge);
                for end in [edge, next(edge)] {
                    let freedom: &mut Freedom = &mut self.vertices[self.mesh.origin(end) as usize].freedom;
                    *freedom = if *freedom == Freedom::Free || *freedom == along { along } else { Freedom::Pinned };
                }
            }
        }
    }

    fn is_flat_ground(&self, [a, b, c]: [Point; 3]) -> bool {
        let level_towards = |corner: Point| {
            let (x, y) = ((a.x + b.x + c.x + corner.x) / 4, (a.y + b.y + c.y + corner.y) / 4);
            self.job.grid.surface_at(x, y) == a.height
        };
        a.height == b.height
            && a.height == c.height
            && area(a, b, c) >= (2 * FLAT_CELLS) << (2 * self.job.grid.shift)
            && [a, b, c].into_iter().all(level_towards)
    }

    /// How vertices may move on an edge without a twin: along it if nothing lies beyond it, or else not at all.
    pub(super) fn freedom_along(&self, edge: Edge) -> Freedom {
        let (a, b, grid) = (self.mesh.point(edge), self.mesh.point(next(edge)), &self.job.grid);
        let (along, beyond, axis) = match (b.x - a.x, b.y - a.y) {
            (1.., 0) => (Freedom::AlongRow, [a.x, a.y], 1),
            (_, 0) => (Freedom::AlongRow, [b.x, a.y - 1], 1),
            (0, 1..) => (Freedom::AlongColumn, [a.x - 1, a.y], 0),
            (0, _) => (Freedom::AlongColumn, [a.x, b.y], 0),
            _ => return Freedom::Pinned,
        };
        let [x, y] = beyond.map(|steps| steps >> grid.shift);
        let measured: bool =
            (self.scope.first[axis]..=self.scope.last[axis]).contains(&([a.x, a.y][axis] >> grid.shift));
        if measured && (!grid.has_cell(x, y) || grid.is_void(x, y)) { along } else { Freedom::Pinned }
    }

    pub fn is_pinned(&self, vertex: usize) -> bool {
        self.vertices[vertex].freedom == Freedom::Pinned
    }

    /// Adds the vertices on straight parts of the outline to those that removal begins with.
    pub fn include_outline(&mut self) {
        self.vertices.iter_mut().for_each(|vertex| vertex.tried &= vertex.freedom == Freedom::Free);
    }

    /// The largest measured error, in the grid's units.
    pub fn error(&self) -> f32 {
        let largest: f32 = self.mesh.live_faces().map(|face| self.states[face].fit.error).fold(0.0, f32::max);
        round_up(f64::from(largest) * f64::from(self.job.bound.threshold))
    }

    /// The state that a face would have. One that has too long an edge or tilts level ground has an infinite error, as may
    /// one past the cutoff.
    #[inline]
    pub(super) fn measure(&self, triangle: &[Point; 3], cutoff: Cutoff) -> FaceState {
        let Job { grid, bound, longest_edge, bands, .. } = self.job;
        let only = |error: f32| FaceState { fit: Fit::only(error), ..FaceState::default() };
        if is_needle(triangle, grid.shift)
            || longest_edge
                .is_some_and(|limit| (0..3).any(|k| !limit.allows(triangle[k], triangle[(k + 1) % 3], grid.shift)))
            || self.job.off_level(&self.scope, triangle).is_some()
        {
            return only(f32::INFINITY);
        }
        if bound.exact {
            let error: f32 = scan::worst_exactly(grid, &self.scope, triangle).error;
            // At a threshold this fine there is no room for a sliver to hide an error in.
            let tolerated: f32 = (grid.extent.span() * 1e-5) as f32;
            let share: f32 = if error == 0.0 { 0.0 } else { round_up(f64::from(error) / f64::from(bound.threshold)) };
            return FaceState { hidden: hidden_error(grid, triangle) / tolerated, ..only(share) };
        }
        let mut fit: Fit = fit(grid, &self.scope, triangle, self.scale, *bands, cutoff);
        let hidden: f32 = hidden_error(grid, triangle) * self.scale / HIDDEN_LIMIT;
        let fourth: f32 = (hidden * hidden) * (hidden * hidden);
        fit.energy += HIDDEN_WEIGHT * fourth * fourth;
        let grazes: bool = self.plan.moves_vertices() && grazes_sample(grid, triangle, bound.threshold);
        FaceState { fit, hidden, grazes, flips_tried: 0 }
    }

    /// Call before changing a face.
    #[inline]
    pub(super) fn record(&mut self, face: usize) {
        self.face_journal.push((face, self.mesh.faces[face], self.states[face]));
    }

    /// Call after changing a face.
    #[inline]
    pub(super) fn set(&mut self, face: usize, state: FaceState) {
        self.replace_state(face, state);
        self.attach_corners(face, false);
    }

    #[inline]
    pub(super) fn replace_state(&mut self, face: usize, state: FaceState) {
        let excess = |fit: &Fit| f64::from(fit.squares - MOST_RMS * MOST_RMS * fit.samples as f32);
        self.excess += excess(&state.fit) - excess(&self.states[face].fit);
        self.states[face] = state;
    }

    #[inline]
    fn attach_corners(&mut self, face: usize, relaxed: bool) {
        for (edge, corner) in (first_edge(face)..).zip(self.mesh.corners(face)) {
            let vertex: &mut VertexState = &mut self.vertices[corner as usize];
            (vertex.edge, vertex.relaxed) = (edge, relaxed);
        }
    }

    pub(super) fn commit(&mut self) {
        for (face, ..) in self.face_journal.drain(..).filter(|&(face, ..)| self.mesh.is_live(face)) {
            self.mesh.corners(face).into_iter().for_each(|corner| self.vertices[corner as usize].tried = false);
        }
        self.point_journal.clear();
        self.committed_excess = self.excess;
        self.committed = (self.mesh.points.len(), self.mesh.faces.len());
    }

    pub(super) fn roll_back(&mut self) {
        for (vertex, point) in self.point_journal.drain(..).rev() {
            self.mesh.points[vertex as usize] = point;
        }
        for &(face, corners, state) in self.face_journal.iter().rev() {
            (self.mesh.faces[face], self.states[face]) = (corners, state);
        }
        let (points, faces) = self.committed;
        // Oldest first: a later copy may hold a link that an earlier edit changed, which this mends before it is used.
        for index in 0..self.face_journal.len() {
            let face: usize = self.face_journal[index].0;
            if face < faces {
                self.mesh.relink(face);
                self.attach_corners(face, true);
            }
        }
        self.face_journal.clear();
        self.excess = self.committed_excess;
        self.mesh.points.truncate(points);
        self.vertices.truncate(points);
        self.mesh.faces.truncate(faces);
        self.states.truncate(faces);
    }
}

/// Whether a triangle is both very long and narrow, as those from a coast across a level sea would be. Such a one
/// saves next to nothing, and whoever looks a sample up with a little slack finds it under the wrong triangle.
#[inline]
fn is_needle(&[a, b, c]: &[Point; 3], shift: u32) -> bool {
    const LONG_CELLS: i32 = 640;
    let [first, second, third] = [(a, b), (b, c), (c, a)].map(|(p, q)| (p.x - q.x).abs().max((p.y - q.y).abs()));
    let longest: i32 = first.max(second).max(third);
    longest >> shift > LONG_CELLS && first.min(second).min(third) < longest / 16
}

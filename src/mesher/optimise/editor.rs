//! A triangulation with the fit of each face, and the freedom of each vertex.

use super::journal::{Journal, Marks};
use super::measure::Measurer;
use super::star::{Star, Target};
use crate::mesher::effort::Plan;
use crate::mesher::grid::{Point, Rect, area, round_up};
use crate::mesher::job::Job;
use crate::mesher::scan::{Batch, Fit, LANES};
use crate::mesher::topology::{Edge, NONE, Triangulation, first_edge, next};

/// The minimum area, in cells, for a level face to count as flat ground and not as a coincidence.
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
    /// An edge that starts at the vertex; `NONE` once the vertex is removed.
    pub edge: Edge,
    pub freedom: Freedom,
    /// The vertex is a corner of flat ground. It does not move, so that the ground stays exactly flat.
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

    /// Whether the vertex is a candidate for removal.
    #[inline(always)]
    pub fn is_due(&self) -> bool {
        !self.tried & (self.edge != NONE) & (self.freedom != Freedom::Pinned)
    }
}

pub(in crate::mesher) struct Editor<'a> {
    pub(super) job: &'a Job<'a>,
    pub(super) plan: Plan,
    pub(super) scope: Rect,
    /// One over the threshold.
    pub(super) scale: f32,
    pub(super) mesh: &'a mut Triangulation,
    pub(super) vertices: Vec<VertexState>,
    /// Zero for a removed face.
    pub(super) fits: Vec<Fit>,
    pub(super) marks: Vec<Marks>,
    /// An edit may not make a face with a larger error.
    pub(super) ceiling: f32,
    /// How far the sum of squared errors exceeds what the RMS limit allows; negative while it is within the limit.
    pub(super) excess: f64,
    pub(super) journal: Journal,
    pub(super) measurer: Measurer<'a>,
    /// Working memory for edits, as are the following fields.
    pub(super) star: Star,
    pub(super) batch: Batch,
    pub(super) targets: Vec<Target>,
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
            fits: vec![Fit::default(); mesh.faces.len()],
            marks: vec![Marks::default(); mesh.faces.len()],
            ceiling: 1.0,
            excess: 0.0,
            journal: Journal::default(),
            measurer: Measurer::new(job, scope),
            star: Star::default(),
            batch: Batch::default(),
            targets: Vec::new(),
            mesh,
        };
        let faces: Vec<usize> = editor.mesh.live_faces().collect();
        for faces in faces.chunks(LANES) {
            editor.measure_anew(faces);
            faces.iter().for_each(|&face| editor.take_in(face));
        }
        editor.commit();
        editor
    }

    fn take_in(&mut self, face: usize) {
        let triangle: [Point; 3] = self.mesh.triangle(face);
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
        (a.height == b.height)
            & (a.height == c.height)
            & (area(a, b, c) >= (2 * FLAT_CELLS) << (2 * self.job.grid.shift))
            && [a, b, c].into_iter().all(level_towards)
    }

    /// How the vertices of an edge without a twin may move: along the edge if no ground lies beyond it, and otherwise
    /// not at all.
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
        let largest: f32 = self.fits.iter().map(|fit| fit.error).fold(0.0, f32::max);
        round_up(f64::from(largest) * f64::from(self.job.bound.threshold))
    }

    /// Measures up to [`LANES`] faces that have new corners.
    pub(super) fn measure_anew(&mut self, faces: &[usize]) {
        self.batch.load(faces.iter().map(|&face| self.mesh.triangle(face)));
        self.measurer.measure(&self.batch);
        for (index, &face) in faces.iter().enumerate() {
            self.set_fit(face, index, 0);
            self.attach_corners(face, false);
        }
    }
}

//! One rectangle of a grid to triangles, on one thread.

use std::cell::RefCell;

use super::Effort;
use super::border::{height_between, line_error};
use super::flats::Flats;
use super::grid::{Bound, Grid, Point, Rect, round_up};
use super::ground::Ground;
use super::optimise::{Editor, Plan};
use super::refine::Refiner;
use super::scan::Bands;
use super::surface::Surface;
use super::topology::Triangulation;

/// The inputs and constraints for meshing a grid.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub grid: Grid<'a>,
    pub bound: Bound,
    pub effort: Effort,
    /// Whether the vertices on the grid's own border are fixed.
    pub locked_border: bool,
    pub longest_edge: Option<EdgeLimit>,
    pub bands: Option<&'a Bands>,
    pub flats: Option<&'a Flats>,
}

impl Job<'_> {
    /// If a triangle tilts or lifts level ground in `scope`, a sample of that ground to make a vertex.
    #[inline]
    pub fn off_level(&self, scope: &Rect, triangle: &[Point; 3]) -> Option<[i32; 2]> {
        self.flats?.breach(&self.grid, scope, triangle)
    }

    /// Calls `work` with this job, loaded with the samples that triangles within `rect` need.
    pub fn on_part<T>(&self, ground: Ground, rect: Rect, work: impl FnOnce(&Job) -> T) -> T {
        let flats: Option<&Flats> = self.flats.filter(|flats| flats.is_near(rect));
        ground.with_part(&self.grid, rect, |grid| work(&Job { grid, flats, ..*self }))
    }

    pub fn plan(&self) -> Plan {
        // A tolerance that needs `f64` leaves no room to move vertices.
        Plan::of(if self.bound.exact { Effort::Fast } else { self.effort })
    }
}

/// The longest edge allowed, seen from above.
#[derive(Clone, Copy)]
pub(super) struct EdgeLimit {
    pub length: f64,
    pub cell_size: [f64; 2],
}

impl EdgeLimit {
    pub fn allows(self, a: Point, b: Point, shift: u32) -> bool {
        let (x, y) = (f64::from(a.x - b.x) * self.cell_size[0], f64::from(a.y - b.y) * self.cell_size[1]);
        (x * x + y * y).sqrt() <= self.length * f64::from(1 << shift)
    }

    /// Whether a lattice over `cells` cells has a line at `index`. The diagonal of its squares is within the limit, and
    /// no edge of a Delaunay triangulation that includes the lattice is longer than that diagonal.
    pub fn has_line(self, index: i32, cells: i32) -> bool {
        let widest: f64 = self.length / self.cell_size[0].max(self.cell_size[1]) / std::f64::consts::SQRT_2;
        let parts: u32 = (cells as u32).div_ceil((widest as u32).max(1));
        index as u32 * parts % (cells as u32) < parts
    }
}

#[derive(Default)]
pub(super) struct Workspace {
    mesh: Triangulation,
    refiner: Refiner,
    seeds: Vec<Point>,
    line: Vec<f32>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

/// Meshes `rect`. A side with a list in `locked` gets those vertices, and others only where a hole's outline meets it.
pub(super) fn mesh_tile(job: &Job, rect: Rect, locked: [Option<&[u16]>; 4]) -> Surface {
    WORKSPACE.with_borrow_mut(|workspace| {
        let border_error: f32 = workspace.start(job, rect, locked);
        let Workspace { mesh, refiner, .. } = workspace;
        let has_holes: bool = job.grid.extent.holes && mesh.live_faces().count() < mesh.faces.len();
        let scope: Rect = rect.without(locked.map(|side| side.is_some()));
        let plan: Plan = job.plan();
        let mut error: f32 = refiner.refine(mesh, job, scope);
        if plan.moves_vertices() && (mesh.points.len() > 4 || error > job.bound.threshold) {
            let mut editor: Editor = Editor::new(job, scope, mesh, |_| true);
            editor.grow();
            // A tile with neighbours gets its remaining rounds in the pass across tiles.
            editor.thin_out(if rect == job.grid.rect() { plan.rounds } else { plan.first_rounds });
            error = editor.error();
        } else if has_holes || (job.bound.exact && job.effort != Effort::Fast) {
            let mut editor: Editor = Editor::new(job, scope, mesh, |_| job.effort != Effort::Fast);
            editor.include_outline();
            editor.thin_out(plan.rounds);
            error = editor.error();
        }
        let mut surface: Surface = Surface {
            points: mesh.points.clone(),
            triangles: Vec::with_capacity(mesh.faces.len()),
            shift: job.grid.shift,
            error: job.bound.reached(error).max(border_error),
        };
        surface.triangles.extend(mesh.live_faces().map(|face| mesh.corners(face)));
        if surface.triangles.len() < mesh.faces.len() {
            surface.drop_unused_points();
        }
        surface
    })
}

impl Workspace {
    /// Triangulates the vertices that every mesh of the tile needs. Returns the error along the locked sides.
    fn start(&mut self, job: &Job, rect: Rect, locked: [Option<&[u16]>; 4]) -> f32 {
        let (grid, Rect { first, last }) = (&job.grid, rect);
        self.mesh.reset([first, [first[0], last[1]], last, [last[0], first[1]]].map(|place| grid.point(place)));
        self.seeds.clear();
        let mut error: f32 = 0.0;
        for (side, kept) in rect.sides().into_iter().zip(locked) {
            let Some(kept) = kept else { continue };
            self.line.clear();
            self.line.extend((0..=side.cells).map(|index| grid.point(side.place(index)).height));
            self.seeds.extend(kept.iter().map(|&index| grid.point(side.place(index.into()))));
            error = error.max(line_error(&self.line, kept));
            // The neighbour has no vertex where one of this tile's holes meets the side, so that vertex takes its
            // height from the neighbour's edge.
            for (from, to) in kept.windows(2).filter(|_| grid.extent.holes).map(|pair| (pair[0], pair[1])) {
                for index in (from + 1..to).filter(|&index| grid.is_on_hole_outline(side.place(index.into()))) {
                    let height: f32 = height_between(&self.line, from.into(), to.into(), index.into()) as f32;
                    self.seeds.push(Point { height, ..grid.point(side.place(index.into())) });
                    error = error.max(round_up(f64::from(line_error(&self.line, kept)) + f64::from(job.bound.slack)));
                }
            }
        }
        if let Some(limit) = job.longest_edge {
            let lines = |axis: usize| {
                (first[axis]..=last[axis]).filter(move |at| limit.has_line(at - first[axis], last[axis] - first[axis]))
            };
            self.seeds.extend(lines(1).flat_map(|y| lines(0).map(move |x| grid.point([x, y]))));
        }
        // With every sample of a hole's outline a vertex, its edges are one cell long and so are Delaunay edges.
        if grid.extent.holes {
            let places = (first[1]..=last[1]).flat_map(|y| (first[0]..=last[0]).map(move |x| [x, y]));
            self.seeds.extend(places.filter(|&place| grid.is_on_hole_outline(place)).map(|place| grid.point(place)));
        }
        self.refiner.seed(&mut self.mesh, &mut self.seeds);
        for face in (0..self.mesh.faces.len()).filter(|_| grid.extent.holes) {
            let [a, b, c] = self.mesh.triangle(face);
            if grid.is_void(((a.x + b.x + c.x) / 3) >> grid.shift, ((a.y + b.y + c.y) / 3) >> grid.shift) {
                self.mesh.remove_face(face);
            }
        }
        error
    }
}

//! One rectangle of a grid to triangles, on one thread.

use std::cell::RefCell;

use super::border::{height_between, line_error};
use super::effort::{Effort, Plan};
use super::grid::{Point, Rect, round_up};
use super::job::Job;
use super::optimise::Editor;
use super::refine::Refiner;
use super::surface::Surface;
use super::topology::Triangulation;

/// The maximum number of cells along a tile's side. A tile's samples then fit in the L2 cache.
pub(super) const TILE_CELLS: u32 = 256;

#[derive(Default)]
struct Workspace {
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
        self.mesh.reset(rect.corners().map(|place| grid.point(place)));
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

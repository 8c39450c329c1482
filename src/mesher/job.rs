//! The inputs and constraints that every stage of the mesher works with.

use super::effort::{Effort, Plan};
use super::flats::Flats;
use super::grid::{Bound, Grid, Point, Rect, round_up};
use super::ground::Ground;
use super::scan::Bands;

/// A tolerance above this share of the grid's relief is coarse. Most of a frame's triangles are meshed at such tolerances.
const COARSE_SHARE: f64 = 0.1;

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
    /// With a tolerance in world units. Where the effort moves vertices, they may then stand between samples.
    pub fn with_tolerance(mut self, tolerance: f64) -> Self {
        self.bound = Bound::new(-round_up(-tolerance), self.grid.extent);
        if self.plan().moves_vertices() {
            self.grid.shift = self.grid.finest_shift();
            self.bound = self.bound.between_samples();
        }
        self
    }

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
        let plan: Plan = Plan::of(if self.bound.exact { Effort::Fast } else { self.effort });
        let is_coarse: bool = f64::from(self.bound.threshold) > COARSE_SHARE * self.grid.extent.span();
        if is_coarse { plan.for_coarse_tolerance() } else { plan }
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

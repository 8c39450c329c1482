//! Greedy Delaunay insertion: Garland and Heckbert, "Fast Polygonal Approximation of Terrains and Height Fields".

use super::grid::{Bound, Grid, Point, Rect, area};
use super::optimise::Plan;
use super::scan::{self, Worst};
use super::sliver::{HIDDEN_LIMIT, hidden_error, hiding_place};
use super::tile::Job;
use super::topology::{Edge, Location, NONE, Triangulation, face_of, first_edge, previous};

/// Two buckets to each doubling of the error. A stricter order saves under 2% of the triangles.
const BUCKET_SHIFT: u32 = 22;
const BUCKETS: usize = 64;
/// From this area in cells, a triangle is first searched in every second row; from four times it, in every fourth.
const LARGE_CELLS: u32 = 64;
/// At least one row in two to this power is searched.
const MOST_SKIP: u32 = 4;
/// The error of a face in `changed`.
const UNSCANNED: f32 = -1.0;

#[derive(Default)]
pub(super) struct Refiner {
    worst: Vec<Worst>,
    /// Faces past the threshold, by error. An entry whose face has moved to another bucket is skipped.
    buckets: Vec<Vec<u32>>,
    occupied: u64,
    unchecked: Vec<u32>,
    /// Faces that wait for a scan.
    changed: Vec<u32>,
    /// The editor will prove any mesh of more than two triangles against bands, which is sooner done than a scan here.
    has_bands: bool,
}

/// Whether `d` is strictly inside the circle through the upward-facing triangle `a b c`.
#[inline(always)]
fn in_circle(a: Point, b: Point, c: Point, d: Point) -> bool {
    let from_d = |p: Point| (i64::from(p.x - d.x), i64::from(p.y - d.y));
    let ((ax, ay), (bx, by), (cx, cy)) = (from_d(a), from_d(b), from_d(c));
    (ax * ax + ay * ay) * (bx * cy - cx * by)
        + (bx * bx + by * by) * (cx * ay - ax * cy)
        + (cx * cx + cy * cy) * (ax * by - bx * ay)
        < 0
}

/// A sample past the bound, or else the worst. In a large triangle, a few rows nearly always hold one that will do.
/// With `may_miss`, those of a very large one are all that is searched.
#[inline]
fn candidate(grid: &Grid, scope: &Rect, triangle @ &[a, b, c]: &[Point; 3], bound: Bound, may_miss: bool) -> Worst {
    if bound.exact {
        return scan::worst_exactly(grid, scope, triangle);
    }
    let cells: u32 = area(a, b, c) as u32 >> (2 * grid.shift + 1);
    let skip: u32 = ((cells / (LARGE_CELLS / 4)) | 1).ilog2().min(2 * MOST_SKIP) / 2;
    let worst: Worst = scan::worst_in_rows(grid, scope, triangle, skip);
    if skip == 0 || (may_miss && skip > 1) || worst.error > bound.threshold {
        worst
    } else {
        scan::worst(grid, scope, triangle)
    }
}

impl Refiner {
    /// Inserts a vertex and restores the Delaunay property. The faces around it join `changed`.
    #[inline]
    fn insert(&mut self, mesh: &mut Triangulation, near: usize, point: Point) {
        let location: Location = mesh.locate(near, point);
        mesh.insert(location, point, |face| self.unchecked.push(face as u32));
        if self.worst.len() < mesh.faces.len() {
            self.worst.resize(2 * mesh.faces.len(), Worst::default());
        }
        while let Some(mut face) = self.unchecked.pop().map(|face| face as usize) {
            loop {
                let rim: Edge = first_edge(face);
                let twin: Edge = mesh.twin(rim);
                if twin == NONE || !in_circle(mesh.point(rim), mesh.point(rim + 1), point, mesh.point(previous(twin))) {
                    break;
                }
                mesh.flip(rim);
                self.unchecked.push(face as u32);
                face = face_of(twin);
            }
            self.mark_changed(face);
        }
    }

    #[inline]
    fn mark_changed(&mut self, face: usize) {
        if std::mem::replace(&mut self.worst[face].error, UNSCANNED) != UNSCANNED {
            self.changed.push(face as u32);
        }
    }

    /// Inserts vertices whatever their error. Of two at one place, the first counts.
    pub fn seed(&mut self, mesh: &mut Triangulation, seeds: &mut [Point]) {
        // Coarse to fine, since points in a row would each flip a whole fan.
        seeds.sort_by_key(|point| (point.x | point.y).trailing_zeros().wrapping_neg().wrapping_sub(1));
        for &mut point in seeds {
            self.insert(mesh, mesh.faces.len() - 1, point);
        }
    }

    /// Inserts samples of `scope` until none is past `roughness` times the bound, and more to break up slivers. Returns
    /// the largest error left.
    pub fn refine(&mut self, mesh: &mut Triangulation, job: &Job, scope: Rect) -> f32 {
        let (grid, mut bound, Plan { roughness, sliver_rounds, .. }) = (&job.grid, job.bound, job.plan());
        self.has_bands = job.bands.is_some();
        let hidden_limit: f32 = HIDDEN_LIMIT * bound.threshold;
        bound.threshold *= roughness;
        self.worst.clear();
        self.worst.resize(mesh.faces.len(), Worst::default());
        self.changed.clear();
        for face in mesh.live_faces() {
            self.mark_changed(face);
        }
        self.meet_bound(mesh, job, scope, bound);
        let mut checked_points: u32 = 0;
        for _ in (0..sliver_rounds).filter(|_| !bound.exact) {
            // Every face that has changed since the last round has a new corner.
            let first_new: u32 = std::mem::replace(&mut checked_points, mesh.points.len() as u32);
            for face in 0..mesh.faces.len() {
                if mesh.is_live(face) && mesh.corners(face).iter().any(|&corner| corner >= first_new) {
                    self.break_sliver(mesh, face, grid, scope, hidden_limit);
                }
            }
            if self.changed.is_empty() {
                break;
            }
            self.meet_bound(mesh, job, scope, bound);
        }
        self.worst.iter().map(|worst| worst.error).fold(0.0, f32::max)
    }

    /// Inserts a sample beside the place where a face hides more error than `limit`, if it does.
    #[inline]
    fn break_sliver(&mut self, mesh: &mut Triangulation, face: usize, grid: &Grid, scope: Rect, limit: f32) {
        let triangle: [Point; 3] = mesh.triangle(face);
        if hidden_error(grid, &triangle) > limit {
            let points: usize = mesh.points.len();
            for place in hiding_place(grid, &triangle) {
                if scope.contains(place) && mesh.points.len() == points {
                    self.insert(mesh, face, grid.point(place));
                }
            }
        }
    }

    /// Scans the changed faces and inserts their worst samples, until none is past the bound or off its level.
    fn meet_bound(&mut self, mesh: &mut Triangulation, job: &Job, scope: Rect, bound: Bound) {
        let grid: &Grid = &job.grid;
        let floor: u32 = bound.threshold.max((grid.extent.span() / 65536.0) as f32).to_bits();
        let bucket_of =
            |error: f32| ((error.to_bits().saturating_sub(floor) >> BUCKET_SHIFT) as usize).min(BUCKETS - 1);
        self.buckets.resize_with(BUCKETS, Vec::new);
        loop {
            let may_miss: bool = self.has_bands && mesh.points.len() > 4;
            for &face in &self.changed {
                let triangle: [Point; 3] = mesh.triangle(face as usize);
                let mut worst: Worst = candidate(grid, &scope, &triangle, bound, may_miss);
                if worst.error <= bound.threshold
                    && let Some(place) = job.off_level(&scope, &triangle)
                {
                    worst = Worst { error: bound.threshold.next_up(), place: place.map(|at| at as u16) };
                }
                self.worst[face as usize] = worst;
            }
            for &face in &self.changed {
                let error: f32 = self.worst[face as usize].error;
                if error > bound.threshold {
                    self.buckets[bucket_of(error)].push(face);
                    self.occupied |= 1 << bucket_of(error);
                }
            }
            self.changed.clear();
            let Some(top) = self.occupied.checked_ilog2().map(|top| top as usize) else { return };
            // A whole bucket goes in before the next scans, so a face that changes several times is scanned once.
            self.occupied ^= 1 << top;
            while let Some(face) = self.buckets[top].pop() {
                let worst: Worst = self.worst[face as usize];
                if worst.error > bound.threshold && bucket_of(worst.error) == top {
                    self.insert(mesh, face as usize, grid.point(worst.place.map(i32::from)));
                }
            }
        }
    }
}

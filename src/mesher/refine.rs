//! Greedy insertion: Garland and Heckbert, "Fast Polygonal Approximation of Terrains and Height Fields".
//!
//! Their method keeps a Delaunay triangulation. Here a face that meets the bound is kept where possible, since its
//! replacements would need a scan and might need a vertex. That saves a fifth of the triangles.

use super::delaunay::{Angle, Cavity, Keeper, should_flip};
use super::effort::Plan;
use super::grid::{Bound, Grid, Point, Rect};
use super::job::Job;
use super::scan::{Batch, Found, LANES, Scanner, Search};
use super::sliver::{HIDDEN_LIMIT, hidden_error, hiding_place};
use super::topology::{Location, Triangulation, face_of, first_edge};

/// One bucket for each doubling of the error. A stricter order saves under 3% of the triangles.
const BUCKET_SHIFT: u32 = 23;
const BUCKETS: usize = 32;
/// The maximum rounds of inserting vertices to break up slivers. At a cliff, each insertion may create another sliver.
const SLIVER_ROUNDS: u32 = 3;
/// The placeholder error of a face that is in `changed`.
const UNSCANNED: f32 = -1.0;

/// A face's worst sample.
#[derive(Clone, Copy, Default)]
struct Candidate {
    error: f32,
    index: u32,
    /// The face is a sliver whose edges have not been checked between the samples.
    is_unchecked: bool,
}

/// A list with a branchless conditional push, for conditions that the processor cannot predict.
#[derive(Default)]
struct Picked {
    items: Vec<u32>,
    count: usize,
}

impl Picked {
    #[inline(always)]
    fn push_if(&mut self, item: u32, is_wanted: bool) {
        match self.items.get_mut(self.count) {
            Some(slot) => *slot = item,
            None => self.items.push(item),
        }
        self.count += usize::from(is_wanted);
    }

    fn as_slice(&self) -> &[u32] {
        &self.items[..self.count]
    }
}

/// The conditions for keeping a face during an insertion.
#[derive(Clone, Copy, Default)]
struct Keeping {
    /// The bits of the smallest error that exceeds the bound. If zero, no face is kept.
    failing: u32,
    /// The negated cotangent of the widest angle that keeping a face may create.
    widest: i64,
}

#[derive(Default)]
struct Faces {
    candidates: Vec<Candidate>,
    /// The faces that need a scan.
    changed: Picked,
    keeping: Keeping,
}

impl Keeper for Faces {
    #[inline(always)]
    fn keeps(&self, face: usize, Angle { sine, cosine }: Angle) -> bool {
        (self.candidates[face].error.to_bits() < self.keeping.failing) & (-cosine <= sine * self.keeping.widest)
    }

    #[inline(always)]
    fn made(&mut self, face: usize) {
        let was: f32 = std::mem::replace(&mut self.candidates[face].error, UNSCANNED);
        self.changed.push_if(face as u32, was.is_sign_positive());
    }
}

#[derive(Default)]
pub(super) struct Refiner {
    faces: Faces,
    /// Faces that exceed the threshold, bucketed by error. An entry whose face has moved to another bucket is skipped.
    buckets: [Vec<u32>; BUCKETS],
    /// Faces in which a scan of a few rows found no error above the threshold, and which need a full scan.
    unproved: Picked,
    /// Faces that need a vertex.
    failed: Picked,
    /// Every face with `is_unchecked` set, along with some stale entries.
    slivers: Picked,
    cavity: Cavity,
    scanner: Scanner,
    batch: Batch,
}

impl Refiner {
    /// Inserts a vertex that is in or on `face`.
    #[inline]
    fn insert(&mut self, mesh: &mut Triangulation, face: usize, point: Point) {
        if self.faces.candidates.len() < mesh.faces.len() + 2 {
            self.faces.candidates.resize(2 * mesh.faces.len() + 2, Candidate::default());
        }
        self.cavity.insert(mesh, face, point, &mut self.faces);
    }

    /// Inserts a vertex, unless one is already at that position or the position is outside the mesh. Returns whether it
    /// did.
    fn insert_near(&mut self, mesh: &mut Triangulation, near: usize, point: Point) -> bool {
        match mesh.locate(near, point) {
            Location::Inside(face) => self.insert(mesh, face, point),
            Location::OnEdge(edge) => self.insert(mesh, face_of(edge), point),
            Location::Unusable => return false,
        }
        true
    }

    /// Makes a Delaunay triangulation with these vertices, whatever their error. Of two at one position, the first is
    /// used.
    pub fn seed(&mut self, mesh: &mut Triangulation, seeds: &mut [Point]) {
        self.faces.keeping = Keeping::default();
        // Insert coarse to fine, since consecutive points along a line would each replace a whole fan.
        seeds.sort_by_key(|point| (point.x | point.y).trailing_zeros().wrapping_neg().wrapping_sub(1));
        for &mut point in seeds {
            self.insert_near(mesh, mesh.faces.len() - 1, point);
        }
    }

    /// Inserts samples of `scope` until no error exceeds `roughness` times the bound, and more to break up slivers.
    /// Returns the largest remaining error.
    pub fn refine(&mut self, mesh: &mut Triangulation, job: &Job, scope: Rect) -> f32 {
        let (grid, mut bound, Plan { roughness, widest_angle, .. }) = (&job.grid, job.bound, job.plan());
        let hidden_limit: f32 = HIDDEN_LIMIT * bound.threshold;
        // The lattice limits edge lengths only in a Delaunay triangulation, which is also the best start for thinning
        // an exact mesh. In those two cases no face is kept.
        if job.longest_edge.is_none() && !bound.exact {
            let failing: u32 = bound.threshold.to_bits() + 1;
            self.faces.keeping = Keeping { failing, widest: widest_angle };
        }
        // Only now, since a kept face that exceeds the true bound would leave the editor thin triangles to divide.
        bound.threshold *= roughness;
        self.faces.candidates.clear();
        self.faces.candidates.resize(mesh.faces.len(), Candidate::default());
        self.faces.changed.count = 0;
        mesh.live_faces().for_each(|face| self.faces.made(face));
        self.meet_bound(mesh, job, scope, bound);
        // Flips towards a Delaunay triangulation always terminate, so they need no limit.
        for round in 0.. {
            for index in 0..std::mem::take(&mut self.slivers.count) {
                let face: usize = self.slivers.items[index] as usize;
                if std::mem::take(&mut self.faces.candidates[face].is_unchecked)
                    && hidden_error(grid, &mesh.triangle(face)) > hidden_limit
                {
                    self.break_sliver(mesh, face, grid, (round < SLIVER_ROUNDS).then_some(scope));
                }
            }
            if self.faces.changed.count == 0 {
                break;
            }
            self.meet_bound(mesh, job, scope, bound);
        }
        self.faces.candidates[..mesh.faces.len()].iter().map(|candidate| candidate.error).fold(0.0, f32::max)
    }

    /// Fixes a sliver that hides an error. If a kept face has left one of its edges non-Delaunay, flips that edge.
    /// Otherwise inserts a sample of `scope` next to the error.
    fn break_sliver(&mut self, mesh: &mut Triangulation, face: usize, grid: &Grid, scope: Option<Rect>) {
        if let Some(edge) = (first_edge(face)..first_edge(face) + 3).find(|&edge| should_flip(mesh, edge)) {
            self.faces.made(face);
            self.faces.made(face_of(mesh.twin(edge)));
            mesh.flip(edge);
        } else if let Some(scope) = scope {
            let mut places =
                hiding_place(grid, &mesh.triangle(face)).into_iter().filter(|&place| scope.contains(place));
            places.any(|place| self.insert_near(mesh, face, grid.point(place)));
        }
    }

    /// Scans the changed faces and inserts their worst samples, until no face exceeds the bound or deviates from level
    /// ground.
    fn meet_bound(&mut self, mesh: &mut Triangulation, job: &Job, scope: Rect, bound: Bound) {
        let grid: &Grid = &job.grid;
        let floor: u32 = bound.threshold.max((grid.extent.span() / 65536.0) as f32).to_bits();
        let bucket_of =
            |error: f32| ((error.to_bits().saturating_sub(floor) >> BUCKET_SHIFT) as usize).min(BUCKETS - 1);
        let mut occupied: u32 = 0;
        loop {
            self.scan_changed(mesh, job, scope, bound);
            for &face in self.failed.as_slice() {
                let bucket: usize = bucket_of(self.faces.candidates[face as usize].error);
                self.buckets[bucket].push(face);
                occupied |= 1 << bucket;
            }
            let Some(top) = occupied.checked_ilog2().map(|top| top as usize) else { return };
            // A whole bucket is inserted before the next scans, so a face that changes several times is scanned once.
            occupied ^= 1 << top;
            while let Some(face) = self.buckets[top].pop() {
                let Candidate { error, index, .. } = self.faces.candidates[face as usize];
                if std::hint::select_unpredictable(error > bound.threshold, bucket_of(error), BUCKETS) == top {
                    self.insert(mesh, face as usize, grid.point(grid.place(index)));
                }
            }
        }
    }

    /// Finds the worst sample of each changed face, and lists the faces that need a vertex in `failed`.
    fn scan_changed(&mut self, mesh: &Triangulation, job: &Job, scope: Rect, bound: Bound) {
        let Self { faces: Faces { candidates, changed, .. }, unproved, failed, slivers, scanner, batch, .. } = self;
        // With bands, the editor will verify any mesh of more than two triangles, which is faster than a full scan
        // here.
        let most_skip: i32 = if job.bands.is_some() && mesh.points.len() > 4 { 1 } else { i32::MAX };
        let mut found: Found = Found::default();
        failed.count = 0;
        for search in [Search::Few, Search::All] {
            unproved.count = 0;
            for faces in changed.as_slice().chunks(LANES) {
                batch.load(faces.iter().map(|&face| mesh.triangle(face as usize)));
                scanner.worst(batch, &job.grid, &scope, bound, search, &mut found);
                for (lane, &face) in (0..LANES).zip(faces) {
                    let (mut error, mut index, skip) =
                        (found.errors[lane], found.indices[lane] as u32, found.skips[lane]);
                    let is_unproved: bool = (error <= bound.threshold) & (skip > 0) & (skip <= most_skip);
                    if job.flats.is_some()
                        && error <= bound.threshold
                        && !is_unproved
                        && let Some([x, y]) = job.off_level(&scope, &batch.triangle(lane))
                    {
                        (error, index) = (bound.threshold.next_up(), job.grid.index(x, y) as u32);
                    }
                    let is_unchecked: bool = (found.slivers >> lane & 1 == 1) & (error <= bound.threshold);
                    candidates[face as usize] = Candidate { error, index, is_unchecked };
                    slivers.push_if(face, is_unchecked);
                    unproved.push_if(face, is_unproved);
                    failed.push_if(face, error > bound.threshold);
                }
            }
            std::mem::swap(changed, unproved);
        }
    }
}

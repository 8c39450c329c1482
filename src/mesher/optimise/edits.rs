//! The edits that change connectivity without removing a vertex: flip and insert.

use smallvec::SmallVec;

use super::editor::{Editor, Freedom, VertexState};
use super::journal::Marks;
use crate::mesher::grid::{Point, area};
use crate::mesher::job::Job;
use crate::mesher::scan::{self, Cutoff, Fit, Worst};
use crate::mesher::topology::{Edge, Location, NONE, face_of, previous};

/// A flip is tried only if the new diagonal's error, where the diagonals cross, is at most this fraction of the two
/// faces' largest error. Other flips rarely succeed.
const MOST_AT_CROSSING: f32 = 0.7;

impl Editor<'_> {
    /// Flips an edge if that lowers the energy.
    pub(super) fn flip(&mut self, edge: Edge) -> bool {
        let twin: Edge = self.mesh.twin(edge);
        if twin == NONE {
            return false;
        }
        let (near, far) = (face_of(edge), face_of(twin));
        let (near_bit, far_bit) = (1 << (edge & 3), 1 << (twin & 3));
        if (self.marks[near].flips_tried & near_bit != 0) & (self.marks[far].flips_tried & far_bit != 0) {
            return false;
        }
        self.marks[near].flips_tried |= near_bit;
        self.marks[far].flips_tried |= far_bit;

        let Some([a, b, c, d]) = self.convex_quad(edge) else { return false };
        let (old_near, old_far) = (&self.fits[near], &self.fits[far]);
        let (near_area, far_area) = (area(a, b, c) as f32, area(b, a, d) as f32);
        let along: f32 = far_area / (near_area + far_area);
        let crossing = |from: i32, to: i32| from + ((to - from) as f32 * along) as i32;
        let height: f32 = d.height + (c.height - d.height) * along;
        let error: f32 = (height - self.job.grid.surface_at(crossing(d.x, c.x), crossing(d.y, c.y))).abs() * self.scale;
        if error > MOST_AT_CROSSING * old_near.error.max(old_far.error) {
            return false;
        }

        // The margin keeps rounding from flipping an edge back and forth.
        self.flip_within(edge, Cutoff { energy: (old_near.energy + old_far.energy) * 0.999, error: self.ceiling })
    }

    /// The corners around an inner edge, named as in `Triangulation::flip`, if it can be flipped.
    #[inline(always)]
    fn convex_quad(&self, edge: Edge) -> Option<[Point; 4]> {
        let twin: Edge = Some(self.mesh.twin(edge)).filter(|&twin| twin != NONE)?;
        let (a, b) = (self.mesh.point(edge), self.mesh.point(twin));
        let (c, d) = (self.mesh.point(previous(edge)), self.mesh.point(previous(twin)));
        (area(a, d, c).min(area(d, b, c)) > 0).then_some([a, b, c, d])
    }

    /// Flips an edge unless the new faces would exceed the cutoff.
    pub(super) fn flip_within(&mut self, edge: Edge, cutoff: Cutoff) -> bool {
        let Some([a, b, c, d]) = self.convex_quad(edge) else { return false };
        let (near, far) = (face_of(edge), face_of(self.mesh.twin(edge)));
        self.batch.load([[a, d, c], [d, b, c]]);
        if self.is_on_flat(near)
            || self.is_on_flat(far)
            || !self.measurer.allows(std::slice::from_ref(&self.batch), cutoff)
        {
            return false;
        }
        self.record(near);
        self.record(far);
        self.mesh.flip(edge);
        for (index, face) in [near, far].into_iter().enumerate() {
            self.set_fit(face, index, 0);
            self.attach_corners(face, false);
            self.marks[face].flips_tried = 2 << index;
        }
        true
    }

    fn is_on_flat(&self, face: usize) -> bool {
        self.mesh.corners(face).iter().all(|&corner| self.vertices[corner as usize].on_flat) && {
            let [a, b, c] = self.mesh.triangle(face);
            a.height == b.height && a.height == c.height
        }
    }

    /// The sample of a face that most needs a vertex. If no sample turns out to exceed the bound, corrects the face's
    /// recorded error and returns `None`.
    fn neediest(&mut self, face: usize) -> Option<[i32; 2]> {
        let (triangle, Job { grid, bound, .. }) = (self.mesh.triangle(face), self.job);
        if let Some(place) = self.job.off_level(&self.scope, &triangle) {
            return Some(place);
        }
        let worst: Worst = scan::worst(grid, &self.scope, *bound, &triangle);
        if worst.error <= bound.threshold && self.fits[face].error.is_finite() {
            // The fit included rounding error, or a sample that only grazes the face. A new vertex would fix neither.
            self.record(face);
            self.fits[face].error = bound.share_of(worst.error);
            return None;
        }
        Some(grid.place(worst.index))
    }

    /// Inserts a face's worst sample as a vertex, unless it already is one or lies on a pinned edge.
    pub(super) fn insert_worst(&mut self, face: usize) -> Option<u32> {
        let point: Point = self.job.grid.point(self.neediest(face)?);
        let location: Location = self.mesh.locate(face, point);
        let freedom: Freedom = match location {
            Location::Unusable => Freedom::Pinned,
            Location::OnEdge(edge) if self.mesh.twin(edge) == NONE => self.freedom_along(edge),
            Location::OnEdge(edge) => {
                self.record(face_of(self.mesh.twin(edge)));
                Freedom::Free
            }
            Location::Inside(_) => Freedom::Free,
        };
        if freedom == Freedom::Pinned {
            return None;
        }
        self.record(face);
        self.vertices.push(VertexState::new(freedom));
        let mut made: SmallVec<[usize; 4]> = SmallVec::new();
        self.mesh.insert(location, point, |face| made.push(face));
        self.fits.resize(self.mesh.faces.len(), Fit::default());
        self.marks.resize(self.mesh.faces.len(), Marks::default());
        made.iter().for_each(|&face| self.record(face));
        self.measure_anew(&made);
        Some(self.vertices.len() as u32 - 1)
    }
}

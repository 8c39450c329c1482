//! Records the editor's changes in its journal, and commits them or rolls them back.

use super::editor::Editor;
use super::journal::{Journal, Marks};
use crate::mesher::grid::Point;
use crate::mesher::sliver::{HIDDEN_LIMIT, hidden_error, side_error, sliver_sides};
use crate::mesher::topology::{Edge, face_of, first_edge, next};
use crate::simd::bits;

impl Editor<'_> {
    /// Call before changing a face.
    #[inline(always)]
    pub(super) fn record(&mut self, face: usize) {
        self.journal.faces.push(face as u32);
        self.journal.earlier.push((self.mesh.faces[face], self.fits[face]));
    }

    /// Gives a face the fit of the last measured triangle `index`. `kept` has a bit for each side that is unchanged.
    #[inline(always)]
    pub(super) fn set_fit(&mut self, face: usize, index: usize, kept: u8) {
        let (fit, is_unchecked) = self.measurer.result(index);
        self.excess += f64::from(fit.excess - self.fits[face].excess);
        (self.fits[face], self.marks[face]) =
            (fit, Marks { flips_tried: 0, is_unchecked, sound_sides: self.marks[face].sound_sides & kept });
    }

    /// Records the faces of the star, and gives them the fits that were last measured.
    #[inline(always)]
    pub(super) fn refit_star(&mut self) {
        for index in 0..self.star.spokes.len() {
            let edge: Edge = self.star.spokes[index].edge;
            self.record(face_of(edge));
            self.set_fit(face_of(edge), index, 1 << (next(edge) & 3));
        }
    }

    /// Call after changing a face's corners.
    #[inline(always)]
    pub(super) fn attach_corners(&mut self, face: usize, relaxed: bool) {
        for (edge, corner) in (first_edge(face)..).zip(self.mesh.corners(face)) {
            let vertex = &mut self.vertices[corner as usize];
            (vertex.edge, vertex.relaxed) = (edge, relaxed);
        }
    }

    /// The edge of a changed face that hides the largest error between samples, if that error exceeds both the limit
    /// and any that those faces hid before. Such edges are rare, so this runs once for a whole series of edits.
    pub(super) fn hiding_edge(&mut self) -> Option<Edge> {
        let (grid, bound) = (&self.job.grid, self.job.bound);
        // A threshold that is too fine for `f32` is too small to scale, so the limit is then relative to the span of
        // heights.
        let limit: f32 = if bound.exact { (grid.extent.span() * 1e-5) as f32 } else { HIDDEN_LIMIT * bound.threshold };
        let (mut hidden, mut edge) = (limit, None);
        for face in self.journal.faces.iter().map(|&face| face as usize) {
            if !std::mem::take(&mut self.marks[face].is_unchecked) || !self.mesh.is_live(face) {
                continue;
            }
            let triangle: [Point; 3] = self.mesh.triangle(face);
            for side in bits((sliver_sides(grid, &triangle) & !self.marks[face].sound_sides).into()) {
                let (error, twin) = (side_error(grid, &triangle, side), self.mesh.twin(first_edge(face) + side));
                if error > limit {
                    self.marks[face].is_unchecked = true;
                    (hidden, edge) =
                        if error > hidden { (error, Some(first_edge(face) + side)) } else { (hidden, edge) };
                    continue;
                }
                self.marks[face].sound_sides |= 1 << side;
                if let Some(beyond) = self.marks.get_mut(face_of(twin)) {
                    beyond.sound_sides |= 1 << (twin & 3);
                }
            }
        }
        edge.filter(|_| self.committed_triangles().all(|triangle| hidden > hidden_error(grid, &triangle)))
    }

    /// The changed faces as they were at the last commit.
    fn committed_triangles(&self) -> impl Iterator<Item = [Point; 3]> {
        let Journal { faces, earlier, points, lengths, .. } = &self.journal;
        let point = |vertex: u32| {
            points.iter().find(|moved| moved.0 == vertex).map_or(self.mesh.points[vertex as usize], |moved| moved.1)
        };
        let firsts = (0..faces.len())
            .filter(|&index| (faces[index] as usize) < lengths.1 && !faces[..index].contains(&faces[index]));
        firsts.map(move |index| earlier[index].0.corners().map(point))
    }

    /// Makes the corners of the changed faces candidates for removal again.
    pub(super) fn wake_corners(&mut self) {
        for &face in self.journal.faces.iter().filter(|&&face| self.mesh.is_live(face as usize)) {
            self.mesh
                .corners(face as usize)
                .into_iter()
                .for_each(|corner| self.vertices[corner as usize].tried = false);
        }
    }

    pub(super) fn commit(&mut self) {
        self.journal.clear();
        (self.journal.excess, self.journal.lengths) = (self.excess, (self.mesh.points.len(), self.mesh.faces.len()));
    }

    pub(super) fn roll_back(&mut self) {
        for &(vertex, point) in self.journal.points.iter().rev() {
            self.mesh.points[vertex as usize] = point;
        }
        for (&face, &(corners, fit)) in self.journal.faces.iter().zip(&self.journal.earlier).rev() {
            (self.mesh.faces[face as usize], self.fits[face as usize]) = (corners, fit);
            self.marks[face as usize] = Marks::default();
        }
        let (points, faces) = self.journal.lengths;
        // Oldest first: a later copy may hold a link that an earlier edit changed, and this order repairs that link
        // before it is used.
        for index in 0..self.journal.faces.len() {
            let face: usize = self.journal.faces[index] as usize;
            if face < faces {
                self.mesh.relink(face);
                self.attach_corners(face, true);
            }
        }
        self.journal.clear();
        self.excess = self.journal.excess;
        self.mesh.points.truncate(points);
        self.vertices.truncate(points);
        self.mesh.faces.truncate(faces);
        self.fits.truncate(faces);
        self.marks.truncate(faces);
    }
}

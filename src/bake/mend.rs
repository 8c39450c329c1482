//! Repairs a solid: removes zero-area triangles, and leaves two faces at every edge where the input had two.
//!
//! ```text
//!         d                 d          The triangle a, c, b has its corner b on its longest edge. It is removed,
//!       ╱   ╲             ╱ │ ╲        and the neighbour on that edge is split at b. If b nearly coincides with
//!     a───────c   ─▶    a───b───c      a, the two points are merged instead.
//!      ‾‾‾b‾‾‾
//! ```
//!
//! Where more than two faces share an edge, each pair of faces but one is split at a new vertex near the midpoint.

use glam::{DVec3, IVec3, Vec3};
use rustc_hash::FxHashSet;

use super::editor::{Editor, Walk};
use super::solid::{Kind, Solid};

struct Mender<'a> {
    mesh: Editor<'a>,
    /// A triangle whose height is at most this is degenerate. The code calls it a *line*.
    thinnest: f64,
    /// The positions in use. It is filled on the first search for a free position.
    taken: FxHashSet<[u32; 3]>,
}

/// Returns the largest distance that the surface moved. That and `thinnest` are in stored units.
pub(super) fn mend(solid: &mut Solid, thinnest: f64) -> f64 {
    let mut mender: Mender<'_> = Mender { mesh: Editor::new(solid), thinnest, taken: FxHashSet::default() };
    let lines: Vec<u32> = mender.remove_lines();
    let crowded: Vec<[u32; 2]> = mender.mesh.crowded_edges();
    crowded.iter().for_each(|&edge| mender.cancel_folds(edge));
    lines.into_iter().for_each(|line| mender.widen(line));
    // Widening has replaced some of these edges' end points.
    let crowded: Vec<[u32; 2]> = if crowded.is_empty() { crowded } else { mender.mesh.crowded_edges() };
    crowded.into_iter().for_each(|edge| mender.part(edge));
    mender.mesh.finish()
}

/// The length of the longest side, the corner that it starts at, and the triangle's height over it.
fn measure(corners: [DVec3; 3]) -> (f64, usize, f64) {
    let lengths: DVec3 = DVec3::from([0, 1, 2].map(|side| corners[side].distance_squared(corners[(side + 1) % 3])));
    let (longest, [a, b, c]) = (lengths.max_element().sqrt(), corners);
    (longest, lengths.max_position(), (b - a).cross(c - a).length() / longest)
}

impl Mender<'_> {
    fn measure(&self, corners: [u32; 3]) -> (f64, usize, f64) {
        measure(corners.map(|point| self.mesh.point(point)))
    }

    fn is_thin(&self, corners: [u32; 3]) -> bool {
        self.measure(corners).2 <= self.thinnest
    }

    /// Returns every thin triangle that was found, including those that were then removed.
    fn remove_lines(&mut self) -> Vec<u32> {
        let thin_from = |mender: &Self, first: u32| -> Vec<u32> {
            (first..mender.mesh.next()).filter(|&number| mender.is_thin(mender.mesh.corners(number))).collect()
        };
        let (mut lines, mut done) = (thin_from(self, 0), 0);
        // Every step shortens a thin triangle or removes it. The step limit only guards against rounding.
        let mut steps_left: usize = 64 * lines.len();
        while let Some(&start) = lines.get(done) {
            done += 1;
            // A neighbour that is also thin, and longer, must be removed first.
            let mut chain: Vec<u32> = vec![start];
            while let Some(number) = chain.pop().filter(|_| steps_left > 0) {
                steps_left -= 1;
                let first_new: u32 = self.mesh.next();
                match self.remove_line(number) {
                    Some(longer) => chain.extend([number, longer]),
                    None if self.mesh.is_gone(number) => lines.extend(thin_from(self, first_new)),
                    None => chain.clear(),
                }
            }
        }
        lines
    }

    /// Removes a thin triangle if possible, or returns the neighbour that must be removed first.
    fn remove_line(&mut self, number: u32) -> Option<u32> {
        if self.mesh.is_gone(number) {
            return None;
        }
        let corners: [u32; 3] = self.mesh.corners(number);
        let (length, side, height) = self.measure(corners);
        let [from, to, middle] = [0, 1, 2].map(|step| corners[(side + step) % 3]);
        let most: f64 = 3.0 * self.thinnest;
        if [[middle, from], [from, middle], [middle, to], [to, middle]].into_iter().any(|it| self.mesh.merge(it, most))
        {
            return None;
        }
        let neighbour: Option<Walk> = self.mesh.walking([to, from]).into_iter().min_by_key(|it| it.apex != middle);
        let drift: f64 = height + self.mesh.drift(number).max(neighbour.map_or(0.0, |it| self.mesh.drift(it.triangle)));
        if height > 0.0 && drift > most {
            return None;
        }
        if let Some(neighbour @ Walk { apex, .. }) = neighbour {
            let (its_length, _, its_height) = self.measure([to, from, apex]);
            let makes_lines = || self.is_thin([to, middle, apex]) || self.is_thin([middle, from, apex]);
            match its_height <= self.thinnest {
                true if its_length > length => return Some(neighbour.triangle),
                false if height > 0.0 && makes_lines() => return None,
                _ => self.mesh.split(neighbour, middle, drift),
            }
        }
        self.mesh.remove(number, drift);
        None
    }

    /// Whether two triangles are the two sides of a double-sided sheet, which the input has as back-to-back polygons.
    fn are_sheet(&self, [a, b]: [Walk; 2]) -> bool {
        let [(a, own), (b, its)] = [a, b].map(|walk| self.mesh.origin(walk.triangle));
        [a, b].iter().all(|kind| matches!(kind, Kind::Plain | Kind::Relief)) && own.dot(its) < -0.999
    }

    /// Removes the pairs of triangles on an edge that have the same corners and face opposite ways.
    fn cancel_folds(&mut self, [from, to]: [u32; 2]) {
        for own in self.mesh.walking([from, to]) {
            let mut others = self.mesh.walking([to, from]).into_iter();
            if let Some(twin) = others.find(|&other| other.apex == own.apex && !self.are_sheet([own, other])) {
                [own, twin].into_iter().for_each(|walk| self.mesh.remove(walk.triangle, 0.0));
            }
        }
    }

    /// Adds the unused representable point around `near` that minimises `off` and forms a non-degenerate triangle with
    /// each of `pairs`. Returns its index and its `off`.
    fn add_free(&mut self, near: DVec3, pairs: &[[u32; 2]], off: impl Fn(DVec3) -> f64) -> Option<(u32, f64)> {
        if self.taken.is_empty() {
            self.taken.extend(self.mesh.solid.points.iter().map(|point| point.map(f32::to_bits)));
        }
        let (storage, wide) = (self.mesh.solid.storage, |point: &[f32; 3]| Vec3::from(*point).as_dvec3());
        let steps = (0..125).map(|index| IVec3::new(index % 5, index / 5 % 5, index / 25) - 2);
        let is_usable = |point: &[f32; 3]| {
            let has_area = |&[a, b]: &[u32; 2]| measure([wide(point), self.mesh.point(a), self.mesh.point(b)]).2 > 0.0;
            !self.taken.contains(&point.map(f32::to_bits)) && pairs.iter().all(has_area)
        };
        let usable = steps.map(|step| storage.rounded(near + step.as_dvec3() * storage.unit())).filter(is_usable);
        let point: [f32; 3] = usable.min_by(|a, b| off(wide(a)).total_cmp(&off(wide(b))))?;
        self.taken.insert(point.map(f32::to_bits));
        Some((self.mesh.add_point(point), off(wide(&point))))
    }

    /// Gives a triangle that still has zero area a minimal area, by moving one of its corners.
    fn widen(&mut self, number: u32) {
        let corners: [u32; 3] = self.mesh.corners(number);
        let (_, side, height) = self.measure(corners);
        if self.mesh.is_gone(number) || height > 0.0 {
            return;
        }
        let (middle, old) = (corners[(side + 2) % 3], self.mesh.point(corners[(side + 2) % 3]));
        if let Some((new, distance)) = self.add_free(old, &self.mesh.rim(middle), |point| point.distance(old)) {
            self.mesh.replace([middle, new], distance);
        }
    }

    /// Makes an edge manifold, by splitting every pair of triangles on it but the first.
    fn part(&mut self, [from, to]: [u32; 2]) {
        let [ahead, back] = [[from, to], [to, from]].map(|edge| self.mesh.walking(edge));
        let is_plain = |walk: &Walk| self.mesh.origin(walk.triangle).0 == Kind::Plain;
        let has_twin = |own: &Walk| back.iter().any(|other| other.apex == own.apex);
        // Leave an edge that is non-manifold in the input too.
        if ahead.len() != back.len() || ahead.iter().chain(&back).all(is_plain) || ahead.iter().any(has_twin) {
            return;
        }
        let [start, end] = [from, to].map(|point| self.mesh.point(point));
        let foot =
            |at: DVec3| start.lerp(end, ((at - start).dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0));
        for (&a, &b) in ahead.iter().zip(&back).skip(1) {
            let pairs: [[u32; 2]; 4] = [[from, a.apex], [to, a.apex], [from, b.apex], [to, b.apex]];
            if let Some((middle, off)) = self.add_free(start.midpoint(end), &pairs, |at| at.distance(foot(at))) {
                [a, b].into_iter().for_each(|walk| self.mesh.split(walk, middle, self.mesh.drift(walk.triangle) + off));
            }
        }
    }
}

//! Edits a solid's triangles while keeping it closed, and tracks how far the edits move its surface.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::solid::{Kind, Solid, Triangle, Wedge};
use super::source::Source;

/// A triangle's index and corners never change. An edit marks it as removed and appends new triangles.
pub(super) struct Editor<'a> {
    pub solid: &'a mut Solid,
    /// For each point, the triangles that use it, including removed ones.
    around: Vec<SmallVec<[u32; 6]>>,
    /// For each point, whether it is a corner of a plain polygon and so must not move.
    is_fixed: Vec<bool>,
    is_gone: Vec<bool>,
    /// For each edited triangle, a bound on its distance from the original surface, in stored units.
    drift: FxHashMap<u32, f64>,
}

/// A half-edge: a triangle and one of its directed edges.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    pub triangle: u32,
    /// The corner that the edge starts at.
    side: usize,
    /// The point that is not on the edge.
    pub apex: u32,
}

impl<'a> Editor<'a> {
    /// Drops degenerate triangles, which use a point twice.
    pub fn new(solid: &'a mut Solid) -> Self {
        let (count, triangles) = (solid.points.len(), std::mem::take(&mut solid.triangles));
        let (around, mut is_fixed) = (vec![SmallVec::new(); count], vec![false; count]);
        let plain = triangles.iter().filter(|triangle| triangle.kind == Kind::Plain);
        plain.flat_map(|triangle| solid.corners(triangle)).for_each(|point| is_fixed[point as usize] = true);
        let mut editor: Self = Self { solid, around, is_fixed, is_gone: Vec::new(), drift: FxHashMap::default() };
        triangles.into_iter().for_each(|triangle| editor.add(triangle, 0.0));
        editor
    }

    /// Deletes the removed triangles. Returns the largest distance that the surface has moved.
    pub fn finish(self) -> f64 {
        let mut is_gone = self.is_gone.into_iter();
        self.solid.triangles.retain(|_| is_gone.next() == Some(false));
        self.drift.into_values().fold(0.0, f64::max)
    }

    /// The index of the next triangle to be added.
    pub fn next(&self) -> u32 {
        self.is_gone.len() as u32
    }

    pub fn point(&self, point: u32) -> DVec3 {
        self.solid.point(point)
    }

    pub fn corners(&self, triangle: u32) -> [u32; 3] {
        self.solid.corners(&self.solid.triangles[triangle as usize])
    }

    pub fn is_gone(&self, triangle: u32) -> bool {
        self.is_gone[triangle as usize]
    }

    pub fn drift(&self, triangle: u32) -> f64 {
        self.drift.get(&triangle).copied().unwrap_or(0.0)
    }

    /// A triangle's kind, and the normal of its facet.
    pub fn origin(&self, triangle: u32) -> (Kind, DVec3) {
        let Triangle { kind, source, .. } = self.solid.triangles[triangle as usize];
        let source: &Source = &self.solid.sources[source as usize];
        (kind, source.up(source.middle()))
    }

    /// The half-edges that leave a point, each with its end point.
    fn fan(&self, point: u32) -> impl Iterator<Item = (Walk, u32)> + '_ {
        self.around[point as usize].iter().filter(|&&triangle| !self.is_gone(triangle)).map(move |&triangle| {
            let corners: [u32; 3] = self.corners(triangle);
            let side: usize = corners.iter().position(|&corner| corner == point).unwrap_or(0);
            (Walk { triangle, side, apex: corners[(side + 2) % 3] }, corners[(side + 1) % 3])
        })
    }

    /// The edges that are opposite a point.
    pub fn rim(&self, point: u32) -> Vec<[u32; 2]> {
        self.fan(point).map(|(walk, next)| [next, walk.apex]).collect()
    }

    /// The half-edges from `from` to `to`. Only the end with fewer triangles is searched.
    pub fn walking(&self, [from, to]: [u32; 2]) -> SmallVec<[Walk; 2]> {
        if self.around[from as usize].len() <= self.around[to as usize].len() {
            return self.fan(from).filter(|&(_, next)| next == to).map(|(walk, _)| walk).collect();
        }
        let arriving = self.fan(to).filter(|(walk, _)| walk.apex == from);
        arriving.map(|(walk, apex)| Walk { side: (walk.side + 2) % 3, apex, ..walk }).collect()
    }

    /// The non-manifold edges: those with several half-edges from the lower point index to the higher.
    pub fn crowded_edges(&self) -> Vec<[u32; 2]> {
        let (mut crowded, mut ends) = (Vec::<[u32; 2]>::new(), Vec::<u32>::new());
        for point in 0..self.around.len() as u32 {
            ends.clear();
            ends.extend(self.fan(point).map(|(_, next)| next).filter(|&next| next > point));
            ends.sort_unstable();
            crowded.extend(ends.chunk_by(u32::eq).filter(|same| same.len() > 1).map(|same| [point, same[0]]));
        }
        crowded
    }

    pub fn add_point(&mut self, point: [f32; 3]) -> u32 {
        self.solid.points.push(point);
        self.around.push(SmallVec::new());
        self.is_fixed.push(false);
        self.around.len() as u32 - 1
    }

    /// Adds a triangle, unless it uses a point twice.
    fn add(&mut self, triangle: Triangle, drift: f64) {
        let (number, [a, b, c]) = (self.next(), self.solid.corners(&triangle));
        if a != b && b != c && c != a {
            [a, b, c].into_iter().for_each(|point| self.around[point as usize].push(number));
            self.solid.triangles.push(triangle);
            self.is_gone.push(false);
            self.drift.extend((drift > 0.0).then_some((number, drift)));
        }
    }

    fn add_wedge(&mut self, wedge: Wedge) -> u32 {
        self.solid.wedges.push(wedge);
        self.solid.wedges.len() as u32 - 1
    }

    /// Removes a triangle. The surface that it covered has moved by at most `drift`.
    pub fn remove(&mut self, triangle: u32, drift: f64) {
        self.is_gone[triangle as usize] = true;
        self.drift.insert(triangle, drift.max(self.drift(triangle)));
    }

    /// Splits a triangle in two at a point on one of its edges.
    pub fn split(&mut self, Walk { triangle: number, side, .. }: Walk, point: u32, drift: f64) {
        let triangle: Triangle = self.solid.triangles[number as usize];
        let [from, to, apex] = [0, 1, 2].map(|step| triangle.wedges[(side + step) % 3]);
        let [a, b] = [from, to].map(|wedge| self.solid.wedges[wedge as usize]);
        let [start, end, at] = [a.point, b.point, point].map(|point| self.point(point));
        let share: f64 = ((at - start).dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0);
        let up: Vec3 = a.up.lerp(b.up, share as f32).normalize_or(a.up);
        let middle: u32 = self.add_wedge(Wedge { point, grid: a.grid.lerp(b.grid, share), up });
        self.remove(number, drift);
        for wedges in [[from, middle, apex], [middle, to, apex]] {
            self.add(Triangle { wedges, ..triangle }, drift);
        }
    }

    /// Replaces the point `old` by `new` in every triangle. `distance` is the distance between the two.
    pub fn replace(&mut self, [old, new]: [u32; 2], distance: f64) {
        for Walk { triangle: number, side, .. } in self.fan(old).map(|(walk, _)| walk).collect::<Vec<Walk>>() {
            let (mut triangle, drift) = (self.solid.triangles[number as usize], self.drift(number) + distance);
            triangle.wedges[side] =
                self.add_wedge(Wedge { point: new, ..self.solid.wedges[triangle.wedges[side] as usize] });
            self.remove(number, drift);
            self.add(triangle, drift);
        }
    }

    /// Collapses `old` onto `new`, unless `old` is fixed or a triangle's drift would exceed `most`.
    pub fn merge(&mut self, [old, new]: [u32; 2], most: f64) -> bool {
        let distance: f64 = self.point(old).distance(self.point(new));
        let is_allowed: bool = distance <= most
            && !self.is_fixed[old as usize]
            && self.fan(old).all(|(walk, _)| self.drift(walk.triangle) + distance <= most);
        if is_allowed {
            self.replace([old, new], distance);
        }
        is_allowed
    }
}

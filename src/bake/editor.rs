//! Changes to a solid's triangles that keep it closed, and how far they have moved its surface.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::solid::{Kind, Solid, Triangle, Wedge};
use super::source::Source;

/// A triangle keeps its number and its corners. A change removes it and adds others.
pub(super) struct Editor<'a> {
    pub solid: &'a mut Solid,
    /// For each point, the triangles that have had it.
    around: Vec<SmallVec<[u32; 6]>>,
    /// It is a corner of a plain polygon, and must stay where the input has it.
    is_fixed: Vec<bool>,
    is_gone: Vec<bool>,
    /// How far the triangles that have changed are from the surface as it was, in stored units.
    drift: FxHashMap<u32, f64>,
}

/// A triangle on one of its edges.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    pub triangle: u32,
    /// The corner that the edge starts at.
    side: usize,
    /// The point that is not on the edge.
    pub apex: u32,
}

impl<'a> Editor<'a> {
    /// Drops the triangles that have a point twice.
    pub fn new(solid: &'a mut Solid) -> Self {
        let (count, triangles) = (solid.points.len(), std::mem::take(&mut solid.triangles));
        let (around, mut is_fixed) = (vec![SmallVec::new(); count], vec![false; count]);
        let plain = triangles.iter().filter(|triangle| triangle.kind == Kind::Plain);
        plain.flat_map(|triangle| solid.corners(triangle)).for_each(|point| is_fixed[point as usize] = true);
        let mut editor: Self = Self { solid, around, is_fixed, is_gone: Vec::new(), drift: FxHashMap::default() };
        triangles.into_iter().for_each(|triangle| editor.add(triangle, 0.0));
        editor
    }

    /// Returns the farthest that the surface has moved.
    pub fn finish(self) -> f64 {
        let mut is_gone = self.is_gone.into_iter();
        self.solid.triangles.retain(|_| is_gone.next() == Some(false));
        self.drift.into_values().fold(0.0, f64::max)
    }

    /// The number that the next triangle gets.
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

    /// What a triangle is, and the way that its facet faces.
    pub fn origin(&self, triangle: u32) -> (Kind, DVec3) {
        let Triangle { kind, source, .. } = self.solid.triangles[triangle as usize];
        let source: &Source = &self.solid.sources[source as usize];
        (kind, source.up(source.middle()))
    }

    /// The triangles at a point, each on the edge that leaves it, with the point that this edge leads to.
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

    /// The triangles that walk an edge this way. Only the end with fewer triangles is searched.
    pub fn walking(&self, [from, to]: [u32; 2]) -> SmallVec<[Walk; 2]> {
        if self.around[from as usize].len() <= self.around[to as usize].len() {
            return self.fan(from).filter(|&(_, next)| next == to).map(|(walk, _)| walk).collect();
        }
        let arriving = self.fan(to).filter(|(walk, _)| walk.apex == from);
        arriving.map(|(walk, apex)| Walk { side: (walk.side + 2) % 3, apex, ..walk }).collect()
    }

    /// The edges that several triangles walk from the lower point to the higher.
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

    /// Adds a triangle, unless two of its corners are one.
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

    /// What it covered is now up to `drift` from the surface.
    pub fn remove(&mut self, triangle: u32, drift: f64) {
        self.is_gone[triangle as usize] = true;
        self.drift.insert(triangle, drift.max(self.drift(triangle)));
    }

    /// Replaces a triangle by the two that a point on one of its edges makes of it.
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

    /// Gives every triangle at one point another, which is this far from it.
    pub fn replace(&mut self, [old, new]: [u32; 2], distance: f64) {
        for Walk { triangle: number, side, .. } in self.fan(old).map(|(walk, _)| walk).collect::<Vec<Walk>>() {
            let (mut triangle, drift) = (self.solid.triangles[number as usize], self.drift(number) + distance);
            triangle.wedges[side] =
                self.add_wedge(Wedge { point: new, ..self.solid.wedges[triangle.wedges[side] as usize] });
            self.remove(number, drift);
            self.add(triangle, drift);
        }
    }

    /// Moves one point onto another, if it may move and no triangle then drifts farther than `most`.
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

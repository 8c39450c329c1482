//! Welds vertices that share an edge and nearly coincide, which collapses the seam between them.

use glam::DVec3;

/// Disjoint sets of vertices.
#[derive(Default)]
pub(super) struct Welds {
    sets: Vec<Set>,
    /// The largest distance that any vertex has moved.
    pub farthest: f64,
}

struct Set {
    parent: u32,
    position: DVec3,
    /// A bound on the distance from `position` to the members' original positions.
    radius: f32,
    /// The set contains a corner of a plain facet. Other plain facets meet there without a seam, so it must not move.
    is_fixed: bool,
}

impl Welds {
    /// The index of the next vertex to be added.
    pub fn next(&self) -> u32 {
        self.sets.len() as u32
    }

    pub fn add(&mut self, position: DVec3, is_fixed: bool) {
        self.sets.push(Set { parent: self.next(), position, radius: 0.0, is_fixed });
    }

    /// A vertex's position after welding.
    pub fn position(&self, vertex: u32) -> DVec3 {
        self.sets[self.root(vertex)].position
    }

    fn root(&self, mut vertex: u32) -> usize {
        while self.sets[vertex as usize].parent != vertex {
            vertex = self.sets[vertex as usize].parent;
        }
        vertex as usize
    }

    /// Welds the ends of an edge, unless that would move a vertex farther than `reach` in total.
    pub fn join(&mut self, edge: [u32; 2], reach: f64) {
        let [a, b] = edge.map(|vertex| self.root(vertex));
        let rank = |set: usize| (!self.sets[set].is_fixed, set);
        let (kept, moved) = if rank(a) < rank(b) { (a, b) } else { (b, a) };
        let radius: f64 =
            f64::from(self.sets[moved].radius) + self.sets[moved].position.distance(self.sets[kept].position);
        if kept != moved && !self.sets[moved].is_fixed && radius <= reach {
            self.sets[moved].parent = kept as u32;
            self.sets[kept].radius = self.sets[kept].radius.max((radius as f32).next_up());
            self.farthest = self.farthest.max(radius);
        }
    }
}

//! Makes one vertex of those that a seam joins and that all but coincide, so that the seam between them vanishes.

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::tessellator::{Geometry, Part, Parts};

/// A part's slot, and the number of one of its vertices.
pub(super) type Name = (u32, u32);

/// Disjoint sets of the vertices on seams.
#[derive(Default)]
pub(super) struct Welds {
    members: FxHashMap<Name, u32>,
    sets: Vec<Set>,
    /// The farthest that a vertex moves.
    pub farthest: f64,
}

struct Set {
    parent: u32,
    position: DVec3,
    /// How far from `position` its members stood.
    radius: f64,
    /// It has a corner of a plain facet. Other plain facets meet there without a seam, so it must not move.
    is_fixed: bool,
}

impl Welds {
    /// No vertex moves farther than `reach`.
    pub fn find(parts: &Parts, reach: f64) -> Self {
        let mut welds: Self = Self::default();
        for (_, part) in parts.listed() {
            let Geometry::Seam(mesh) = &part.geometry else { continue };
            let members: Vec<u32> =
                mesh.vertices.iter().map(|named| welds.member(parts, (named.part, named.vertex))).collect();
            for triangle in &mesh.triangles {
                let [a, b, c] = triangle.map(|index| members[index as usize]);
                [[a, b], [b, c], [c, a]].into_iter().for_each(|edge| welds.join(edge, reach));
            }
        }
        welds
    }

    /// Where a vertex on a seam stands after welding.
    pub fn position(&self, name: Name) -> Option<DVec3> {
        self.members.get(&name).map(|&member| self.sets[self.root(member)].position)
    }

    fn member(&mut self, parts: &Parts, name: Name) -> u32 {
        *self.members.entry(name).or_insert_with(|| {
            let part: &Part = &parts[name.0];
            let (position, is_fixed) = (parts.precise(part, name.1), matches!(part.geometry, Geometry::Plain(_)));
            self.sets.push(Set { parent: self.sets.len() as u32, position, radius: 0.0, is_fixed });
            self.sets.len() as u32 - 1
        })
    }

    fn root(&self, mut member: u32) -> usize {
        while self.sets[member as usize].parent != member {
            member = self.sets[member as usize].parent;
        }
        member as usize
    }

    fn join(&mut self, edge: [u32; 2], reach: f64) {
        let [a, b] = edge.map(|member| self.root(member));
        let rank = |set: usize| (!self.sets[set].is_fixed, set);
        let (kept, moved) = if rank(a) < rank(b) { (a, b) } else { (b, a) };
        let radius: f64 = self.sets[moved].radius + self.sets[moved].position.distance(self.sets[kept].position);
        if kept != moved && !self.sets[moved].is_fixed && radius <= reach {
            self.sets[moved].parent = kept as u32;
            self.sets[kept].radius = self.sets[kept].radius.max(radius);
            self.farthest = self.farthest.max(radius);
        }
    }
}

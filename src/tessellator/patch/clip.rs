//! Clips a mesh to a convex region. Each face is clipped by every line before it is triangulated, since a diagonal left
//! by one clip would add vertices to the next.

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::sheet::{Sheet, SheetVertex, crossing};
use crate::scene::Linear;

type Polygon = SmallVec<[u32; 12]>;

/// One side of the region.
#[derive(Clone, Copy)]
pub(super) struct Boundary {
    /// The signed distance in cells, positive inside.
    pub depth: Linear<f64>,
    /// Vertices within this distance count as on the boundary.
    pub epsilon: f64,
    /// Its bit in [`SheetVertex::borders`].
    pub border: u32,
}

/// The boundaries that a vertex is clearly inside of, and clearly outside of.
#[derive(Clone, Copy)]
struct Sides {
    inside: u32,
    outside: u32,
}

struct Clipper<'a> {
    boundaries: &'a [Boundary],
    vertices: Vec<SheetVertex>,
    sides: Vec<Sides>,
    /// The vertex at which each edge is cut. Both faces of the edge are clipped by the boundaries in the same order.
    crossings: FxHashMap<[u32; 2], u32>,
}

impl Sheet {
    /// Clips convex faces to the inside of all the boundaries.
    pub fn clipped<const N: usize>(vertices: Vec<SheetVertex>, faces: &[[u32; N]], boundaries: &[Boundary]) -> Self {
        // A line crosses about the square root of a mesh's edges, and the region has several.
        let expected: usize = 12 * faces.len().isqrt();
        let crossings = FxHashMap::with_capacity_and_hasher(expected, FxBuildHasher);
        let sides: Vec<Sides> = Vec::with_capacity(vertices.len() + expected);
        let mut clipper: Clipper<'_> = Clipper { boundaries, vertices, sides, crossings };
        (0..clipper.vertices.len()).for_each(|index| clipper.classify(index));
        let all: u32 = boundaries.iter().fold(0, |all, boundary| all | boundary.border);
        let mut triangles: Vec<[u32; 3]> = Vec::with_capacity(faces.len() + expected);
        for face in faces {
            let Sides { inside, outside } = clipper.sides_of(face);
            if inside != all {
                continue;
            }
            if outside == 0 {
                add_fan(face, &mut triangles);
                continue;
            }
            let mut polygon: Polygon = Polygon::from_slice(face);
            for boundary in boundaries.iter().filter(|boundary| outside & boundary.border != 0) {
                polygon = clipper.cut(&polygon, boundary);
            }
            if clipper.sides_of(&polygon).inside == all {
                add_fan(&polygon, &mut triangles);
            }
        }
        Self { vertices: clipper.vertices, triangles }
    }
}

#[inline]
fn add_fan(polygon: &[u32], triangles: &mut Vec<[u32; 3]>) {
    triangles.extend((2..polygon.len()).map(|last| [polygon[0], polygon[last - 1], polygon[last]]));
}

impl Clipper<'_> {
    /// Classifies the next vertex, and marks it with the boundaries that it lies on.
    fn classify(&mut self, index: usize) {
        let (vertex, mut sides) = (&mut self.vertices[index], Sides { inside: 0, outside: 0 });
        for &Boundary { depth, epsilon, border } in self.boundaries {
            let depth: f64 = if vertex.borders & border == 0 { depth.at(vertex.cell()) } else { 0.0 };
            sides.inside |= if depth > epsilon { border } else { 0 };
            sides.outside |= if depth < -epsilon { border } else { 0 };
            vertex.borders |= if depth.abs() <= epsilon { border } else { 0 };
        }
        self.sides.push(sides);
    }

    /// The union of the vertices' sides.
    fn sides_of(&self, vertices: &[u32]) -> Sides {
        vertices.iter().map(|&index| self.sides[index as usize]).fold(Sides { inside: 0, outside: 0 }, |all, own| {
            Sides { inside: all.inside | own.inside, outside: all.outside | own.outside }
        })
    }

    fn cut(&mut self, polygon: &[u32], boundary: &Boundary) -> Polygon {
        let mut kept: Polygon = Polygon::new();
        for (place, &from) in polygon.iter().enumerate() {
            let to: u32 = *polygon.get(place + 1).unwrap_or(&polygon[0]);
            if self.sides[from as usize].outside & boundary.border == 0 {
                kept.push(from);
            }
            let Sides { inside, outside } = self.sides_of(&[from, to]);
            if inside & outside & boundary.border != 0 {
                kept.push(self.crossing([from.min(to), from.max(to)], boundary));
            }
        }
        kept
    }

    fn crossing(&mut self, ends: [u32; 2], boundary: &Boundary) -> u32 {
        let next: u32 = self.vertices.len() as u32;
        let number: u32 = *self.crossings.entry(ends).or_insert(next);
        if number == next {
            let (a, b) = (self.vertices[ends[0] as usize], self.vertices[ends[1] as usize]);
            let share: f64 = crossing([boundary.depth.at(a.cell()), boundary.depth.at(b.cell())], 0.0).unwrap_or(0.5);
            let borders: u32 = a.borders & b.borders | boundary.border;
            self.vertices.push(SheetVertex { at: a.at + (b.at - a.at) * share, borders });
            self.classify(next as usize);
        }
        number
    }
}

//! A triangulation with half-edge adjacency, and the edits that keep it valid.

use super::grid::{Point, area};

/// Side `k` of face `f` is edge `4 f + k`. It runs from corner `k` to corner `k + 1`.
pub(super) type Edge = u32;

/// One triangle around a vertex.
#[derive(Clone, Copy)]
pub(super) struct Spoke {
    /// Its edge that leaves the vertex.
    pub edge: Edge,
    /// Its other two corners, in order.
    pub rim: [u32; 2],
}

/// The twin of an edge on the outline, and the corners of a removed face.
pub(super) const NONE: u32 = u32::MAX;

#[inline(always)]
pub(super) fn face_of(edge: Edge) -> usize {
    (edge >> 2) as usize
}

#[inline(always)]
pub(super) fn first_edge(face: usize) -> Edge {
    (face as u32) << 2
}

#[inline(always)]
pub(super) fn next(edge: Edge) -> Edge {
    std::hint::select_unpredictable(edge & 3 == 2, edge.wrapping_sub(2), edge.wrapping_add(1))
}

#[inline(always)]
pub(super) fn previous(edge: Edge) -> Edge {
    std::hint::select_unpredictable(edge & 3 == 0, edge.wrapping_add(2), edge.wrapping_sub(1))
}

/// The fourth entries are padding, so that an edge's low bits index without a check.
#[derive(Clone, Copy)]
pub(super) struct Face {
    corners: [u32; 4],
    twins: [Edge; 4],
}

impl Face {
    const REMOVED: Self = Self { corners: [NONE; 4], twins: [NONE; 4] };

    #[inline(always)]
    pub fn corners(&self) -> [u32; 3] {
        let [a, b, c, _] = self.corners;
        [a, b, c]
    }
}

/// Where a point lies in a triangulation.
#[derive(Clone, Copy)]
pub(super) enum Location {
    Inside(usize),
    OnEdge(Edge),
    /// On a vertex, beyond the outline, or not found.
    Unusable,
}

#[derive(Default)]
pub(super) struct Triangulation {
    pub points: Vec<Point>,
    pub faces: Vec<Face>,
}

impl Triangulation {
    /// Resets to two triangles over four corners, which are given in upward-facing order.
    pub fn reset(&mut self, corners: [Point; 4]) {
        self.points.clear();
        self.points.extend(corners);
        self.faces.clear();
        self.faces.push(Face { corners: [0, 1, 2, NONE], twins: [NONE, NONE, 4, NONE] });
        self.faces.push(Face { corners: [0, 2, 3, NONE], twins: [2, NONE, NONE, NONE] });
    }

    #[inline(always)]
    pub fn origin(&self, edge: Edge) -> u32 {
        self.faces[face_of(edge)].corners[edge as usize & 3]
    }

    #[inline(always)]
    pub fn twin(&self, edge: Edge) -> Edge {
        self.faces[face_of(edge)].twins[edge as usize & 3]
    }

    #[inline(always)]
    pub fn point(&self, edge: Edge) -> Point {
        self.points[self.origin(edge) as usize]
    }

    #[inline(always)]
    pub fn corners(&self, face: usize) -> [u32; 3] {
        self.faces[face].corners()
    }

    #[inline(always)]
    pub fn triangle(&self, face: usize) -> [Point; 3] {
        let [a, b, c] = self.corners(face);
        [self.points[a as usize], self.points[b as usize], self.points[c as usize]]
    }

    #[inline(always)]
    pub fn is_live(&self, face: usize) -> bool {
        self.faces[face].corners[0] != NONE
    }

    pub fn live_faces(&self) -> impl Iterator<Item = usize> {
        (0..self.faces.len()).filter(|&face| self.is_live(face))
    }

    #[inline(always)]
    pub fn set_twin(&mut self, edge: Edge, twin: Edge) {
        if edge != NONE {
            self.faces[face_of(edge)].twins[edge as usize & 3] = twin;
        }
    }

    /// Writes a face whose first edge has the twin `outer`. The twins of its other edges are `inner`, in faces that the
    /// caller also writes.
    #[inline(always)]
    pub fn write(&mut self, face: usize, [a, b, c]: [u32; 3], outer: Edge, inner: [Edge; 2]) {
        self.faces[face] = Face { corners: [a, b, c, NONE], twins: [outer, inner[0], inner[1], NONE] };
        self.set_twin(outer, first_edge(face));
    }

    /// Makes two edges each other's twin.
    #[inline(always)]
    pub fn join(&mut self, edge: Edge, twin: Edge) {
        self.set_twin(edge, twin);
        self.set_twin(twin, edge);
    }

    #[inline(always)]
    pub fn new_face(&mut self) -> usize {
        self.faces.push(Face::REMOVED);
        self.faces.len() - 1
    }

    /// Removes a face. The edges around the gap become part of the outline.
    pub fn remove_face(&mut self, face: usize) {
        for twin in std::mem::replace(&mut self.faces[face], Face::REMOVED).twins {
            self.set_twin(twin, NONE);
        }
    }

    /// Walks from `face` to `point`. The walk is guaranteed to arrive only in a Delaunay triangulation.
    #[inline]
    pub fn locate(&self, mut face: usize, point: Point) -> Location {
        for _ in 0..self.faces.len() {
            let [a, b, c] = self.triangle(face);
            let sides: [i32; 3] = [area(a, b, point), area(b, c, point), area(c, a, point)];
            if let Some(side) = sides.iter().position(|&side| side < 0) {
                match self.faces[face].twins[side] {
                    NONE => return Location::Unusable,
                    twin => face = face_of(twin),
                }
                continue;
            }
            return match sides.map(|side| side == 0) {
                [false, false, false] => Location::Inside(face),
                [true, false, false] => Location::OnEdge(first_edge(face)),
                [false, true, false] => Location::OnEdge(first_edge(face) + 1),
                [false, false, true] => Location::OnEdge(first_edge(face) + 2),
                _ => Location::Unusable,
            };
        }
        Location::Unusable
    }

    /// Adds a vertex by splitting one face or edge, and calls `made` with each face around it. The vertex is their last
    /// corner. Unlike `Cavity::insert`, it replaces no other face, so the editor knows beforehand which faces to
    /// record.
    #[inline]
    pub fn insert(&mut self, location: Location, point: Point, mut made: impl FnMut(usize)) {
        // The sides that stay, in order around the new vertex, and the faces that they will belong to.
        let (rim, faces, count, closed): ([Edge; 4], [usize; 4], usize, bool) = match location {
            Location::Unusable => return,
            Location::Inside(face) => {
                let edge: Edge = first_edge(face);
                ([edge, edge + 1, edge + 2, edge], [face, self.new_face(), self.new_face(), 0], 3, true)
            }
            Location::OnEdge(edge) => match self.twin(edge) {
                NONE => ([next(edge), previous(edge), edge, edge], [face_of(edge), self.new_face(), 0, 0], 2, false),
                twin => (
                    [next(edge), previous(edge), next(twin), previous(twin)],
                    [face_of(edge), self.new_face(), face_of(twin), self.new_face()],
                    4,
                    true,
                ),
            },
        };
        let vertex: u32 = self.points.len() as u32;
        self.points.push(point);
        let mut old: [(u32, u32, Edge); 4] = [(0, 0, NONE); 4];
        for (side, edge) in old.iter_mut().zip(rim) {
            *side = (self.origin(edge), self.origin(next(edge)), self.twin(edge));
        }
        for (k, &(from, to, outer)) in old[..count].iter().enumerate() {
            let after: Edge = match (k + 1 < count, closed) {
                (true, _) => first_edge(faces[k + 1]) + 2,
                (false, true) => first_edge(faces[0]) + 2,
                (false, false) => NONE,
            };
            let before: Edge = match (k > 0, closed) {
                (true, _) => first_edge(faces[k - 1]) + 1,
                (false, true) => first_edge(faces[count - 1]) + 1,
                (false, false) => NONE,
            };
            self.write(faces[k], [from, to, vertex], outer, [after, before]);
            made(faces[k]);
        }
    }

    /// Turns an inner edge `a b` into `c d`. The edge's own face becomes `a d c`, and its twin's `d b c`.
    ///
    /// ```text
    ///     c            c
    ///   /   \        / | \
    ///  a --- b  =>  a  |  b
    ///   \   /        \ | /
    ///     d            d
    /// ```
    #[inline]
    pub fn flip(&mut self, edge: Edge) {
        let twin: Edge = self.twin(edge);
        let (near, far) = (face_of(edge), face_of(twin));
        let [a, b, c, d] = [edge, twin, previous(edge), previous(twin)].map(|edge| self.origin(edge));
        let [bc, ca, ad, db] = [next(edge), previous(edge), next(twin), previous(twin)].map(|edge| self.twin(edge));
        self.write(near, [a, d, c], ad, [first_edge(far) + 2, ca]);
        self.write(far, [d, b, c], db, [bc, first_edge(near) + 1]);
        self.set_twin(ca, first_edge(near) + 2);
        self.set_twin(bc, first_edge(far) + 1);
    }

    /// Replaces `star` with the triangles around the origin of `edge`, in order. On the outline, the first is the one
    /// whose edge has no twin.
    #[inline(always)]
    pub fn star(&self, edge: Edge, star: &mut Vec<Spoke>) {
        let spoke = |edge: Edge| Spoke { edge, rim: [self.origin(next(edge)), self.origin(previous(edge))] };
        star.clear();
        let mut turning: Edge = edge;
        while turning != NONE {
            star.push(spoke(turning));
            turning = self.twin(previous(turning));
            if turning == edge {
                return;
            }
        }
        while self.twin(star[0].edge) != NONE {
            star.insert(0, spoke(next(self.twin(star[0].edge))));
        }
    }

    /// Removes the centre of `star` by collapsing it into its neighbour `target`.
    pub fn collapse(&mut self, star: &[Spoke], target: u32) {
        for &Spoke { edge, rim } in star {
            if rim.contains(&target) {
                let outer: Edge = self.twin(next(edge));
                let inner: Edge = self.twin(if rim[0] == target { previous(edge) } else { edge });
                self.join(outer, inner);
                self.faces[face_of(edge)] = Face::REMOVED;
            } else {
                self.faces[face_of(edge)].corners[edge as usize & 3] = target;
            }
        }
    }

    /// Makes the neighbours of a face point back at it, after it was restored from a copy.
    pub fn relink(&mut self, face: usize) {
        for side in 0..3 {
            self.set_twin(self.faces[face].twins[side], first_edge(face) + side as u32);
        }
    }

    /// Adds `triangles` as the faces of a triangulation that has only points, and links their twins.
    pub fn connect(&mut self, triangles: &[[u32; 3]]) {
        self.faces.extend(triangles.iter().map(|&[a, b, c]| Face { corners: [a, b, c, NONE], twins: [NONE; 4] }));
        // For each vertex, a linked list of the edges that leave it and have no twin yet.
        let mut heads: Vec<Edge> = vec![NONE; self.points.len()];
        let mut links: Vec<Edge> = vec![NONE; 4 * triangles.len()];
        for edge in (0..triangles.len()).flat_map(|face| first_edge(face)..first_edge(face) + 3) {
            let (from, to) = (self.origin(edge), self.origin(next(edge)));
            let mut twin: Edge = heads[to as usize];
            while twin != NONE && self.origin(next(twin)) != from {
                twin = links[twin as usize];
            }
            if twin == NONE {
                links[edge as usize] = std::mem::replace(&mut heads[from as usize], edge);
            } else {
                self.join(edge, twin);
            }
        }
    }
}

//! Bowyer-Watson insertion: the faces whose circumcircles contain the new vertex are replaced by a fan around it.

use super::grid::{Point, area};
use super::topology::{Edge, NONE, Triangulation, face_of, first_edge, next, previous};

/// Decides which faces survive an insertion, and is notified of the new faces.
pub(super) trait Keeper {
    /// Whether to keep a face although its circumcircle contains the new vertex. `angle` is the angle at that vertex
    /// subtended by the face's edge on the cavity.
    fn keeps(&self, face: usize, angle: Angle) -> bool;

    fn made(&mut self, face: usize);
}

/// The angle of a triangle at one corner. The sine and cosine are scaled by the lengths of the two sides there.
#[derive(Clone, Copy)]
pub(super) struct Angle {
    pub sine: i64,
    pub cosine: i64,
}

impl Angle {
    #[inline(always)]
    fn at(corner: Point, a: Point, b: Point) -> Self {
        let [ax, ay, bx, by] = [a.x - corner.x, a.y - corner.y, b.x - corner.x, b.y - corner.y].map(i64::from);
        Self { sine: ay * bx - ax * by, cosine: ax * bx + ay * by }
    }
}

/// The in-circle test for the two corners on either side of an edge, given their angles. One is inside the other's
/// circumcircle if the angles sum to more than 180°.
#[inline(always)]
fn is_in_circle(near: Angle, far: Angle) -> bool {
    near.sine * far.cosine < far.sine * near.cosine
}

/// Whether a Delaunay triangulation would have the other diagonal of an edge's two faces.
pub(super) fn should_flip(mesh: &Triangulation, edge: Edge) -> bool {
    let angle = |of: Edge| Angle::at(mesh.point(previous(of)), mesh.point(edge), mesh.point(next(edge)));
    mesh.twin(edge) != NONE && is_in_circle(angle(edge), angle(mesh.twin(edge)))
}

/// An edge on the boundary of the cavity, which is the set of faces being replaced.
#[derive(Clone, Copy)]
struct Rim {
    from: u32,
    to: u32,
    /// Its twin, in the face beyond.
    outer: Edge,
    /// A replaced face whose slot can be reused for this edge's new face, or `NONE`.
    free: u32,
}

/// Working memory for insertion.
#[derive(Default)]
pub(super) struct Cavity {
    /// A stack of the boundary edges still to be processed.
    waiting: Vec<Rim>,
}

impl Cavity {
    /// Inserts a point that is in or on `face` and is not yet a vertex. A Delaunay triangulation stays Delaunay if no
    /// face is kept.
    #[inline(always)]
    pub fn insert(&mut self, mesh: &mut Triangulation, face: usize, point: Point, keeper: &mut impl Keeper) {
        let (vertex, [a, b, c], edge) = (mesh.points.len() as u32, mesh.corners(face), first_edge(face));
        mesh.points.push(point);
        let mut rim: Rim = Rim { from: a, to: b, outer: mesh.twin(edge), free: face as u32 };
        self.waiting.push(Rim { from: c, to: a, outer: mesh.twin(edge + 2), free: NONE });
        self.waiting.push(Rim { from: b, to: c, outer: mesh.twin(edge + 1), free: NONE });
        let (mut from, mut to) = (mesh.points[a as usize], mesh.points[b as usize]);
        // The edges of the fan that still lack a twin. If the point is on the outline, the fan stays open there.
        let (mut first, mut last): (Option<Edge>, Edge) = (None, NONE);
        loop {
            if rim.outer != NONE {
                let (beyond, far_face) = (mesh.origin(previous(rim.outer)), face_of(rim.outer));
                let far: Point = mesh.points[beyond as usize];
                let angle: Angle = Angle::at(point, from, to);
                if is_in_circle(angle, Angle::at(far, from, to)) & !keeper.keeps(far_face, angle) {
                    let outer: Edge = mesh.twin(previous(rim.outer));
                    self.waiting.push(Rim { from: beyond, to: rim.to, outer, free: far_face as u32 });
                    (rim, to) = (Rim { to: beyond, outer: mesh.twin(next(rim.outer)), ..rim }, far);
                    continue;
                }
            }
            let mut unused: u32 = NONE;
            if rim.outer == NONE && area(from, to, point) == 0 {
                first.get_or_insert(NONE);
                (last, unused) = (NONE, rim.free);
            } else {
                let face: usize = if rim.free == NONE { mesh.new_face() } else { rim.free as usize };
                mesh.write(face, [rim.from, rim.to, vertex], rim.outer, [NONE, last]);
                mesh.set_twin(last, first_edge(face) + 2);
                first.get_or_insert(first_edge(face) + 2);
                last = first_edge(face) + 1;
                keeper.made(face);
            }
            let Some(waiting) = self.waiting.pop() else { break };
            // Only an edge of the first face can be left open. The next edge on the stack then has no free face, so it
            // takes the unused one.
            rim = Rim { free: waiting.free.min(unused), ..waiting };
            (from, to) = (to, mesh.points[rim.to as usize]);
        }
        mesh.join(last, first.unwrap_or(NONE));
    }
}

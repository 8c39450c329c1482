//! Refines a mesh that is within a tolerance at every sample until it is within it at every point.
//!
//! Two surfaces of flat triangles are farthest apart at a vertex of one, or where their edges cross. So this is the
//! mesher's greedy insertion, with those crossings as candidates beside the samples.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashSet;
use spade::{ConstrainedDelaunayTriangulation, HasPosition, Point2, Triangulation};

/// New vertices are rounded to multiples of this, so that a vertex on a grid line stays on it in a facet's coordinates.
const UNIT: f64 = 1.0 / (1 << 30) as f64;
/// If this many rounds of insertion are not enough, the full-resolution triangles are used.
const MOST_ROUNDS: usize = 64;

struct Vertex(DVec3);

impl HasPosition for Vertex {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        Point2::new(self.0.x, self.0.y)
    }
}

/// The samples of a square, row after row. NaN is a hole.
pub(super) struct Table {
    pub values: Vec<f64>,
    /// In cells.
    pub side: usize,
}

impl Table {
    #[inline]
    pub fn at(&self, [x, y]: [usize; 2]) -> f64 {
        self.values[y * (self.side + 1) + x]
    }

    /// The cell that a point is in, by its first sample.
    #[inline]
    fn cell_at(&self, point: DVec2) -> [usize; 2] {
        [point.x, point.y].map(|at| (at as usize).min(self.side - 1))
    }

    /// Whether no corner of a cell is a hole.
    fn is_whole(&self, [x, y]: [usize; 2]) -> bool {
        [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].into_iter().all(|corner| !self.at(corner).is_nan())
    }

    /// The two triangles of each cell without a hole.
    pub fn halves(&self) -> impl Iterator<Item = [[usize; 2]; 3]> {
        let cells = (0..self.side).flat_map(|y| (0..self.side).map(move |x| [x, y])).filter(|&it| self.is_whole(it));
        cells.flat_map(|[x, y]| [[[x, y], [x + 1, y], [x + 1, y + 1]], [[x, y], [x + 1, y + 1], [x, y + 1]]])
    }

    /// Returns `None` if the result would be little better than [`halves`](Self::halves). Edges on the square's sides
    /// are never split. They must be within half the tolerance, or the edges beside them might never converge.
    pub fn refined(&self, vertices: Vec<DVec3>, triangles: &[[u32; 3]], tolerance: f64) -> Option<Vec<[DVec3; 3]>> {
        let most_vertices: usize = (self.side + 1).pow(2) / 2;
        if vertices.len() > most_vertices {
            return None;
        }
        let edges = || triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let all: FxHashSet<[u32; 2]> = edges().collect();
        let outline = edges().filter(|&[from, to]| !all.contains(&[to, from])).map(|edge| edge.map(|end| end as usize));
        let vertices: Vec<Vertex> = vertices.into_iter().map(Vertex).collect();
        let mut mesh = ConstrainedDelaunayTriangulation::<Vertex>::bulk_load_cdt(vertices, outline.collect()).ok()?;
        let is_solid = |&[a, b, c]: &[DVec3; 3]| self.is_whole(self.cell_at((a + b + c).xy() / 3.0));

        // Every face that has changed has a new vertex.
        let mut first_new: usize = 0;
        for _ in 0..MOST_ROUNDS {
            let changed = mesh.inner_faces().filter(|face| face.vertices().iter().any(|it| it.index() >= first_new));
            let flaws = changed.filter_map(|face| {
                let corners: [DVec3; 3] = Some(face.vertices().map(|it| it.data().0)).filter(is_solid)?;
                let own = face
                    .adjacent_edges()
                    .into_iter()
                    .filter(|it| it.from().index() < it.to().index() || it.is_constraint_edge());
                let mut crossings =
                    own.filter_map(|it| self.worst_crossing(it.from().data().0, it.to().data().0, tolerance));
                crossings.next().or_else(|| self.worst_inside(corners, tolerance))
            });
            let flaws: Vec<DVec3> = flaws.collect();
            if flaws.is_empty() {
                return Some(
                    mesh.inner_faces().map(|face| face.vertices().map(|it| it.data().0)).filter(is_solid).collect(),
                );
            }
            first_new = mesh.num_vertices();
            for point in flaws {
                let is_inside: bool = point.xy().min_element() > 0.0 && point.xy().max_element() < self.side as f64;
                mesh.insert(Vertex(point)).ok().filter(|_| is_inside && first_new <= most_vertices)?;
            }
        }
        None
    }

    /// The height on the full-resolution triangles. A corner of weight zero is ignored, so the height is defined on a
    /// hole's outline.
    #[inline]
    fn height(&self, point: DVec2) -> f64 {
        let [x, y] = self.cell_at(point);
        let within: DVec2 = point - DVec2::new(x as f64, y as f64);
        let (most, least) = (within.max_element(), within.min_element());
        let between: [usize; 2] = if within.x >= within.y { [x + 1, y] } else { [x, y + 1] };
        let term = |corner: [usize; 2], weight: f64| if weight > 0.0 { self.at(corner) * weight } else { 0.0 };
        term([x, y], 1.0 - most) + term(between, most - least) + term([x + 1, y + 1], least)
    }

    /// Among the points where an edge crosses a row, a column or a diagonal, the point of the surface with the largest
    /// error, if that exceeds the tolerance.
    fn worst_crossing(&self, from: DVec3, to: DVec3, tolerance: f64) -> Option<DVec3> {
        let is_on_side = |axis: usize| from[axis] == to[axis] && (to[axis] == 0.0 || to[axis] == self.side as f64);
        if is_on_side(0) || is_on_side(1) {
            return None;
        }
        let (mut worst, mut error): (Option<(DVec2, usize, f64)>, f64) = (None, tolerance);
        for (family, ruler) in [DVec2::X, DVec2::Y, DVec2::new(1.0, -1.0)].into_iter().enumerate() {
            let (start, end) = (from.xy().dot(ruler), to.xy().dot(ruler));
            let step: DVec3 = (to - from) / (end - start);
            for line in (start.min(end).floor() as i32 + 1..start.max(end).ceil() as i32).map(f64::from) {
                let point: DVec3 = from + step * (line - start);
                let here: f64 = (self.height(point.xy()) - point.z).abs();
                if here > error {
                    (worst, error) = (Some((point.xy(), family, line)), here);
                }
            }
        }
        let (point, family, line) = worst?;
        let DVec2 { x, y } = (point / UNIT).round() * UNIT + 0.0;
        let point: DVec2 = [DVec2::new(line, y), DVec2::new(x, line), DVec2::new(x, x - line)][family];
        Some(point.extend(self.height(point))).filter(|point| !point.z.is_nan())
    }

    /// The sample inside a triangle with the largest error, if that exceeds the tolerance.
    fn worst_inside(&self, [a, b, c]: [DVec3; 3], tolerance: f64) -> Option<DVec3> {
        let normal: DVec3 = (b - a).cross(c - a);
        let (slope, last) = (-normal.xy() / normal.z, (self.side - 1) as f64);
        // A sample on an edge has already passed the edge's test, and must not fail here because of rounding.
        let (mut worst, mut error): (Option<DVec3>, f64) = (None, tolerance * (1.0 + 1e-4));
        let (top, bottom) = (a.y.min(b.y).min(c.y).ceil().max(1.0), a.y.max(b.y).max(c.y).floor().min(last));
        for y in top as usize..=bottom as usize {
            let (mut left, mut right) = (f64::INFINITY, f64::NEG_INFINITY);
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let share: f64 = (y as f64 - from.y) / (to.y - from.y);
                if (0.0..=1.0).contains(&share) {
                    let x: f64 = from.x + (to.x - from.x) * share;
                    (left, right) = (left.min(x), right.max(x));
                }
            }
            let base: f64 = a.z + slope.dot(DVec2::new(0.0, y as f64) - a.xy());
            for x in ((left + 1e-6).ceil().max(1.0) as usize)..(right - 1e-6).floor().min(last) as usize + 1 {
                let here: f64 = (self.at([x, y]) - base - slope.x * x as f64).abs();
                if here > error {
                    (worst, error) = (Some(DVec3::new(x as f64, y as f64, self.at([x, y]))), here);
                }
            }
        }
        worst
    }
}

//! Closed surfaces of any shape: containment by ray parity, and the convexity test.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::FxHashSet;

use super::micropolygon::orientation;
use super::{Aabb, ClipVertex, ConvexVolume, Plane, point_in_polygon};
use crate::{Error, ErrorKind, Result, limits};

/// The position of a point relative to a closed surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// Enclosed by the surface.
    Inside,
    /// Not enclosed by the surface.
    Outside,
    /// On the surface.
    Boundary,
}

/// The volume that a closed triangle mesh encloses. It may be concave, hollow or disconnected, with any winding.
///
/// ```
/// use basrelief::geometry::{Location, Solid};
///
/// // A tetrahedron whose floor is pushed up to vertex 4.
/// let mut vertices = [[0.0, 0.0, 0.0], [8.0, 0.0, 0.0], [0.0, 8.0, 0.0], [2.0, 2.0, 8.0], [2.0, 2.0, 4.0]];
/// let triangles = [[0, 1, 3], [1, 2, 3], [2, 0, 3], [1, 0, 4], [2, 1, 4], [0, 2, 4]];
/// let tent = Solid::new(vertices, &triangles)?;
/// assert_eq!(tent.locate([2.0, 2.0, 1.0]), Location::Outside); // its ray meets two vertices
/// assert_eq!(tent.locate([2.0, 2.0, 4.0]), Location::Boundary);
/// assert_eq!(tent.locate([2.0, 2.0, 5.0]), Location::Inside);
/// assert_eq!(tent.clip_segment([[2.0, 2.0, 0.0], [2.0, 2.0, 16.0]]), [[[2.0, 2.0, 4.0], [2.0, 2.0, 8.0]]]);
/// assert!(tent.to_convex(0.0).is_none());
///
/// vertices[4][2] = -4.0;
/// let gem = Solid::new(vertices, &triangles)?.to_convex(0.0).expect("it is convex now");
/// assert!(gem.contains([2.0, 2.0, 1.0], 0.0));
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Solid {
    triangles: Vec<[DVec3; 3]>,
    /// Each triangle's bounding box in x and y, with its index. All rays run along z.
    outlines: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
}

impl Solid {
    /// The solid bounded by `triangles`, which index `vertices`. Vertices at the same position count as one.
    ///
    /// # Errors
    /// An index is out of range, a corner is not finite, the surface has an open edge, or there are more than
    /// [`limits::TRIANGLES`].
    pub fn new(vertices: impl IntoIterator<Item = impl Into<DVec3>>, triangles: &[[u32; 3]]) -> Result<Self> {
        if triangles.len() > limits::TRIANGLES {
            let cause: String = format!("it has {} triangles, and the limit is {}", triangles.len(), limits::TRIANGLES);
            return Err(Error::new(ErrorKind::LimitExceeded, "solid", cause, "simplify it"));
        }
        let vertices: Vec<DVec3> = vertices.into_iter().map(Into::into).collect();
        let corners = |(number, indices): (usize, &[u32; 3])| match indices.map(|i| vertices.get(i as usize)) {
            [Some(&a), Some(&b), Some(&c)] if a.is_finite() && b.is_finite() && c.is_finite() => Ok([a, b, c]),
            _ => Err(Error::new(
                ErrorKind::InvalidPolygon,
                format!("triangle {number}"),
                format!("one of its vertices {indices:?} is missing or not finite"),
                format!("give finite vertices, and indices below {}", vertices.len()),
            )),
        };
        let triangles: Vec<[DVec3; 3]> = triangles.iter().enumerate().map(corners).collect::<Result<_>>()?;
        if let Some([from, to]) = open_edge(&triangles) {
            let cause: String = format!("its surface is open along the edge from {from} to {to}");
            return Err(Error::new(ErrorKind::InvalidPolygon, "solid", cause, "close the hole or T-junction there"));
        }
        let outlines =
            triangles.iter().zip(0..).map(|(corners, i)| GeomWithData::new(Rectangle::from_aabb(outline(corners)), i));
        Ok(Self { outlines: RTree::bulk_load(outlines.collect()), triangles })
    }

    /// Locates a point exactly, by the parity of the triangles that a ray from the point crosses.
    ///
    /// A ray through an edge or a vertex, or along a face, is treated as if it were slightly offset. A point that is
    /// not finite is outside.
    pub fn locate(&self, point: impl Into<DVec3>) -> Location {
        let point: DVec3 = point.into();
        if !point.is_finite() {
            return Location::Outside;
        }
        let mut inside: bool = false;
        for triangle in self.over_or_under(&[point]) {
            let depth: f64 = depth_behind(triangle, point);
            if depth == 0.0 && covers(triangle, point) {
                return Location::Boundary;
            }
            let [a, b, c] = triangle.map(DVec3::xy);
            inside ^= point_in_polygon(point.xy(), &[a, b, c]) && (depth > 0.0) == (orientation(a, b, c) > 0.0);
        }
        if inside { Location::Inside } else { Location::Outside }
    }

    /// The parts of a segment that are inside, in order. A part that lies in the surface may be kept or dropped.
    pub fn clip_segment<V: ClipVertex>(&self, [start, end]: [V; 2]) -> Vec<[V; 2]> {
        let (from, to) = (start.position(), end.position());
        if !(from.is_finite() && to.is_finite()) {
            return Vec::new();
        }
        let mut stops: Vec<f64> = vec![0.0, 1.0];
        for triangle @ [a, b, c] in self.over_or_under(&[from, to]) {
            let [before, after] = [from, to].map(|end| depth_behind(triangle, end));
            let around = || [[a, b], [b, c], [c, a]].map(|[p, q]| depth_behind([from, to, p], q));
            if signs_differ(&[before, after]) && !signs_differ(&around()) {
                stops.push(before / (before - after));
            }
        }
        stops.sort_by(f64::total_cmp);
        stops.dedup();

        // Locate each interval separately, so that grazing an edge cannot invert the intervals after it.
        let mut kept: Vec<[f64; 2]> = Vec::new();
        for &[enter, leave] in stops.array_windows() {
            if self.locate(from.lerp(to, enter.midpoint(leave))) != Location::Outside {
                match kept.last_mut() {
                    Some([_, last]) if *last == enter => *last = leave,
                    _ => kept.push([enter, leave]),
                }
            }
        }
        kept.into_iter().map(|ends| ends.map(|t| if t == 1.0 { end } else { start.lerp(end, t) })).collect()
    }

    /// The convexity test: the same solid as half-spaces, or `None` if it is concave or flat.
    ///
    /// The solid is convex if no triangle's plane has vertices further than `epsilon` away on both sides. With an
    /// epsilon of zero the test is exact. The time is proportional to triangles × vertices.
    pub fn to_convex(&self, epsilon: f64) -> Option<ConvexVolume> {
        let mut vertices: Vec<DVec3> = self.triangles.as_flattened().to_vec();
        vertices.sort_unstable_by_key(|&vertex| bits(vertex));
        vertices.dedup();

        let mut planes: Vec<Plane> = Vec::new();
        for &triangle @ [a, b, c] in &self.triangles {
            let allowed: f64 = epsilon.max(0.0) * (b - a).cross(c - a).length();
            let depths = vertices.iter().map(|&vertex| depth_behind(triangle, vertex));
            let sides =
                depths.fold([false; 2], |[back, front], depth| [back || depth > allowed, front || depth < -allowed]);
            // The other vertices, not the winding, determine the inner side. A triangle with no area gives no plane.
            match sides {
                [true, true] => return None,
                [true, false] => planes.extend(Plane::from_polygon([a, c, b])),
                [false, true] => planes.extend(Plane::from_polygon(triangle)),
                [false, false] => {}
            }
        }
        (planes.len() >= 4).then(|| ConvexVolume::new(planes))
    }

    /// The triangles whose bounding boxes overlap that of the points in x and y.
    fn over_or_under(&self, points: &[DVec3]) -> impl Iterator<Item = [DVec3; 3]> {
        self.outlines.locate_in_envelope_intersecting(outline(points)).map(|found| self.triangles[found.data])
    }
}

fn outline(points: &[DVec3]) -> AABB<[f64; 2]> {
    let bounds: Aabb = Aabb::from_points(points.iter().copied());
    AABB::from_corners(bounds.min().xy().into(), bounds.max().xy().into())
}

/// An edge that an odd number of triangles use. If there is none, all rays from a point have the same parity.
fn open_edge(triangles: &[[DVec3; 3]]) -> Option<[DVec3; 2]> {
    let mut open: FxHashSet<[[u64; 3]; 2]> = FxHashSet::default();
    for [a, b, c] in triangles.iter().map(|triangle| triangle.map(bits)) {
        for edge in [(a, b), (b, c), (c, a)].map(|(from, to)| [from.min(to), from.max(to)]) {
            if edge[0] != edge[1] && !open.remove(&edge) {
                open.insert(edge);
            }
        }
    }
    open.into_iter().min().map(|edge| edge.map(|end| end.map(f64::from_bits).into()))
}

/// A key for a position. Adding zero makes -0 the same as 0.
fn bits(point: DVec3) -> [u64; 3] {
    (point + 0.0).to_array().map(f64::to_bits)
}

/// How far a point is behind a counter-clockwise triangle, times twice its area. The sign is exact.
fn depth_behind([a, b, c]: [DVec3; 3], point: DVec3) -> f64 {
    let [a, b, c, point] = [a, b, c, point].map(|DVec3 { x, y, z }| robust::Coord3D { x, y, z });
    robust::orient3d(a, b, c, point)
}

/// Whether a point in a triangle's plane is in the triangle, edges included. The box test handles triangles with no
/// area.
fn covers(triangle: [DVec3; 3], point: DVec3) -> bool {
    let views: [fn(DVec3) -> DVec2; 3] = [DVec3::xy, DVec3::yz, DVec3::zx];
    Aabb::from_points(triangle).contains(point)
        && views.into_iter().all(|view| {
            let [a, b, c] = triangle.map(view);
            !signs_differ(&[[a, b], [b, c], [c, a]].map(|[from, to]| orientation(from, to, view(point))))
        })
}

fn signs_differ(values: &[f64]) -> bool {
    values.iter().any(|&value| value < 0.0) && values.iter().any(|&value| value > 0.0)
}

//! The stable clipper, after "The Importance of a Stable Clipping Algorithm".
//!
//! Every result depends only on the vertices' placements, and front and back are treated symmetrically. So both halves,
//! both polygons along a shared edge and both orientations of a plane get the same cut points.

use super::plane::Placement;
use super::{ClipVertex, Lerp, Plane, Side};

/// Replaces `out` with the part of `polygon` that is not behind `plane`, and returns the side that `polygon` is on.
///
/// - Vertices within `epsilon` count as on the plane (see [`Plane::side`]), and no edge is cut beside them.
/// - The result is never cut again by the same plane, and a convex polygon gains at most one vertex.
/// - Polygons that share an edge get bit-equal cut points, whichever way the edge runs or the plane faces.
/// - A polygon in the plane is kept. One that only touches it from behind, or is not finite, leaves nothing.
/// - The pieces of a concave polygon come as one outline, joined by edges along the plane.
///   So do those of a twisted one, where the joins may enclose area: cut it into triangles first.
///
/// Nothing is allocated but `out`.
///
/// ```
/// use basrelief::geometry::{Plane, Side, clip_polygon, clip_polygon_by, clip_segment, split_polygon};
///
/// // Each vertex is a position and a texture coordinate.
/// let triangle = [([0.0, 0.0, 0.0], [0.0, 0.0]), ([4.0, 0.0, 0.0], [1.0, 0.0]), ([0.0, 4.0, 0.0], [0.0, 1.0])];
/// let plane = Plane::new([1.0, 0.0, 0.0], -1.0)?; // keeps x >= 1
/// let (mut front, mut back, mut again) = (Vec::new(), Vec::new(), Vec::new());
///
/// assert_eq!(split_polygon(&triangle, &plane, 1e-9, &mut front, &mut back), Side::Spanning);
/// let cut = ([1.0, 3.0, 0.0], [0.25, 0.75]);
/// assert!(front.contains(&cut) && back.contains(&cut));
/// assert_eq!(clip_polygon(&front, &plane, 1e-9, &mut again), Side::Front);
/// assert_eq!(clip_segment([triangle[1], triangle[2]], &plane, 1e-9), Some([triangle[1], cut]));
///
/// // The same cut, made in texture space.
/// clip_polygon_by(&triangle, |(_, uv)| uv[0] - 0.25, 1e-9, &mut again);
/// assert_eq!(again, front);
/// # Ok::<(), basrelief::Error>(())
/// ```
pub fn clip_polygon<V: ClipVertex>(polygon: &[V], plane: &Plane, epsilon: f64, out: &mut Vec<V>) -> Side {
    clip(polygon, |vertex| plane.place(vertex.position(), epsilon), out)
}

/// [`clip_polygon`] in any space: keeps where `distance`, an affine function of the vertex, is not negative.
///
/// The result is never cut again provided that `epsilon` covers the rounding of `distance`. The other guarantees
/// hold for any epsilon.
pub fn clip_polygon_by<V: Lerp>(polygon: &[V], distance: impl Fn(&V) -> f64, epsilon: f64, out: &mut Vec<V>) -> Side {
    clip(polygon, |vertex| Placement::new(distance(vertex), epsilon), out)
}

/// Replaces `front` and `back` with the parts of `polygon` on each side of `plane`, and returns the side that `polygon`
/// is on.
///
/// The guarantees are those of [`clip_polygon`]. The halves of a convex polygon share one edge and never overlap.
/// A polygon in the plane goes to neither, and one that is not finite goes to `back` whole.
pub fn split_polygon<V: ClipVertex>(
    polygon: &[V],
    plane: &Plane,
    epsilon: f64,
    front: &mut Vec<V>,
    back: &mut Vec<V>,
) -> Side {
    split(polygon, |vertex| plane.place(vertex.position(), epsilon), front, back)
}

/// [`split_polygon`] in any space, with `distance` and `epsilon` as for [`clip_polygon_by`].
pub fn split_polygon_by<V: Lerp>(
    polygon: &[V],
    distance: impl Fn(&V) -> f64,
    epsilon: f64,
    front: &mut Vec<V>,
    back: &mut Vec<V>,
) -> Side {
    split(polygon, |vertex| Placement::new(distance(vertex), epsilon), front, back)
}

/// The part of a segment that is not behind `plane`, in the same direction.
///
/// The cut point is exactly the one that [`clip_polygon`] gives for that edge. A segment in the plane is kept; one that
/// only touches the plane from behind is not.
pub fn clip_segment<V: ClipVertex>(segment: [V; 2], plane: &Plane, epsilon: f64) -> Option<[V; 2]> {
    trim(segment, |vertex| plane.place(vertex.position(), epsilon))
}

pub(super) fn trim<V: Lerp>([a, b]: [V; 2], place: impl Fn(&V) -> Placement) -> Option<[V; 2]> {
    match side_of(&[a, b], &place) {
        Side::Front | Side::On => Some([a, b]),
        Side::Back => None,
        Side::Spanning => {
            let (at_a, at_b) = (place(&a), place(&b));
            let cut: V = cut_edge((a, at_a.distance), (b, at_b.distance), &place);
            Some(if at_a.side == Side::Front { [a, cut] } else { [cut, b] })
        }
    }
}

/// Clips `polygon` in place, copying it only if it is cut.
pub(super) fn clip_in_place<V: Lerp>(polygon: &mut Vec<V>, place: impl Fn(&V) -> Placement, scratch: &mut Vec<V>) {
    match side_of(polygon, &place) {
        Side::Front | Side::On => {}
        Side::Back => polygon.clear(),
        Side::Spanning => {
            scratch.clear();
            divide(polygon, &place, |vertex| scratch.push(vertex), |_| {});
            std::mem::swap(polygon, scratch);
        }
    }
}

fn clip<V: Lerp>(polygon: &[V], place: impl Fn(&V) -> Placement, out: &mut Vec<V>) -> Side {
    out.clear();
    let side: Side = side_of(polygon, &place);
    match side {
        Side::Front | Side::On => out.extend_from_slice(polygon),
        Side::Back => {}
        Side::Spanning => divide(polygon, &place, |vertex| out.push(vertex), |_| {}),
    }
    side
}

fn split<V: Lerp>(polygon: &[V], place: impl Fn(&V) -> Placement, front: &mut Vec<V>, back: &mut Vec<V>) -> Side {
    front.clear();
    back.clear();
    let side: Side = side_of(polygon, &place);
    match side {
        Side::Front => front.extend_from_slice(polygon),
        Side::Back => back.extend_from_slice(polygon),
        Side::On => {}
        Side::Spanning => divide(polygon, &place, |vertex| front.push(vertex), |vertex| back.push(vertex)),
    }
    side
}

/// The side of a set of vertices. If any is not finite the result is `Back`, since no cut could be computed.
pub(super) fn side_of<V>(vertices: &[V], place: &impl Fn(&V) -> Placement) -> Side {
    let join = |side: Side, at: Placement| at.distance.is_finite().then(|| side.union(at.side));
    vertices.iter().map(place).try_fold(Side::On, join).unwrap_or(Side::Back)
}

/// Passes the vertices of each half of a spanning polygon, in order, to `front` and `back`.
///
/// Wherever the outline crosses the plane, the halves share one point: a new cut, or else the on-plane vertex there
/// that is nearest to the plane. Giving all the on-plane vertices to both halves would make the halves overlap:
///
/// ```text
///   last ●                        front
///   ······\·································
///          ○────○ pivot           on
///   ·············\··························
///                 ● next          back
/// ```
fn divide<V: Lerp>(polygon: &[V], place: &impl Fn(&V) -> Placement, mut front: impl FnMut(V), mut back: impl FnMut(V)) {
    let Some(start) = polygon.iter().position(|vertex| place(vertex).side != Side::On) else { return };
    let vertex = |index: usize| polygon[if index < polygon.len() { index } else { index - polygon.len() }];
    let mut give = |side: Side, vertex: V| if side == Side::Front { front(vertex) } else { back(vertex) };

    let (mut last, mut at_last) = (start, place(&polygon[start]));
    let mut pivot: Option<(usize, f64)> = None;
    for next in start + 1..=start + polygon.len() {
        let at_next: Placement = place(&vertex(next));
        if at_next.side == Side::On {
            if pivot.is_none_or(|(_, nearest)| at_next.distance.abs() < nearest) {
                pivot = Some((next, at_next.distance.abs()));
            }
            continue;
        }
        match pivot.take() {
            _ if at_last.side == at_next.side => (last..next).for_each(|index| give(at_last.side, vertex(index))),
            Some((pivot, _)) => {
                (last..=pivot).for_each(|index| give(at_last.side, vertex(index)));
                (pivot..next).for_each(|index| give(at_next.side, vertex(index)));
            }
            None => {
                let cut: V = cut_edge((vertex(last), at_last.distance), (vertex(next), at_next.distance), place);
                give(at_last.side, vertex(last));
                give(at_last.side, cut);
                give(at_next.side, cut);
            }
        }
        (last, at_last) = (next, at_next);
    }
}

/// The point on the plane between two vertices on opposite sides, each given with its distance.
fn cut_edge<V: Lerp>(a: (V, f64), b: (V, f64), place: &impl Fn(&V) -> Placement) -> V {
    let mut cut: V = interpolate(a, b);
    let mut at: Placement = place(&cut);
    // The rounding error is proportional to the edge's length, and may far exceed this point's allowance. Cutting again
    // from the new point removes it. Every iteration but the last halves the distance, so the loop terminates.
    while at.side != Side::On {
        let closer: V = interpolate((cut, at.distance), if (at.distance > 0.0) == (a.1 > 0.0) { b } else { a });
        let at_closer: Placement = place(&closer);
        if !(at_closer.side == Side::On || at_closer.distance.abs() < 0.5 * at.distance.abs()) {
            break;
        }
        (cut, at) = (closer, at_closer);
    }
    cut
}

/// The point where the distance is zero. Swapping the ends, or negating both distances, gives a bit-equal result.
fn interpolate<V: Lerp>((a, to_a): (V, f64), (b, to_b): (V, f64)) -> V {
    let (to_a, to_b) = (to_a.abs(), to_b.abs());
    if to_a < to_b {
        a.lerp(b, to_a / (to_a + to_b))
    } else if to_b < to_a {
        b.lerp(a, to_b / (to_a + to_b))
    } else {
        // Neither end is nearer. The two midpoints differ only by rounding, so their mean is independent of the order.
        a.lerp(b, 0.5).lerp(b.lerp(a, 0.5), 0.5)
    }
}

//! Merges triangles into a few convex pieces, after Hertel and Mehlhorn, "Fast Triangulation of Simple Polygons".

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::even::AFFINE_SLACK;
use crate::scene::chart::Corner;
use crate::scene::weld::{Edge, Weld};

/// A patch marks each edge of its facet with one bit.
const MOST_CORNERS: usize = 16;
/// A piece stops growing at this many points, collinear ones included, which bounds the cost of each merge.
const MOST_POINTS: usize = 64;

/// Coplanar corners. An outline is a counter-clockwise list of their indices.
pub(super) struct Flat<'a> {
    corners: &'a [Corner],
    /// Each corner's 2D position in the plane, in world units.
    pub points: Vec<DVec2>,
}

impl<'a> Flat<'a> {
    pub fn new(corners: &'a [Corner], normal: DVec3) -> Self {
        let (x, y) = normal.any_orthonormal_pair();
        let steps = corners.iter().map(|corner| corner.position - corners[0].position);
        Self { corners, points: steps.map(|step| DVec2::new(step.dot(x), step.dot(y))).collect() }
    }

    /// Whether the corner `between` can be dropped from an edge that runs from `from` to `to`. A neighbour that ends at
    /// that corner then forms a T-junction, so the corner must be well within the edge's join distance.
    fn is_straight(&self, [from, between, to]: [usize; 3]) -> bool {
        let [from, between, to] = [from, between, to].map(|index| Weld::new(self.corners[index].position));
        let edge: Edge = Edge::new(from, to);
        from != to && edge.passes(between, (edge.reach() / 4.0).min(edge.length() * AFFINE_SLACK))
    }

    /// The outline without its collinear corners, except those that are `fixed`.
    pub fn turning(&self, outline: &[usize], fixed: impl Fn(usize) -> bool) -> Vec<usize> {
        let (count, at) = (outline.len(), |place: usize| outline[place % outline.len()]);
        let turns =
            |&place: &usize| fixed(at(place)) || !self.is_straight([place + count - 1, place, place + 1].map(at));
        let places: Vec<usize> = (0..count).filter(turns).collect();
        let Some(&first) = places.first() else { return outline.to_vec() };
        let mut kept: Vec<usize> = Vec::with_capacity(places.len());
        for (&from, to) in places.iter().zip(places[1..].iter().copied().chain([first + count])) {
            // A gentle curve can be straight at each corner without being straight from end to end.
            let is_straight: bool = (from + 1..to).all(|place| self.is_straight([from, place, to].map(at)));
            kept.extend((from..if is_straight { from + 1 } else { to }).map(at));
        }
        kept
    }

    /// Whether an outline can be one face. Rounding its corners to a height map's grid must leave it convex.
    pub fn is_convex(&self, outline: &[usize]) -> bool {
        if !(3..=MOST_CORNERS).contains(&outline.len()) {
            return false;
        }
        let points: SmallVec<[DVec2; MOST_CORNERS]> = outline.iter().map(|&index| self.points[index]).collect();
        let [least, width] = thinness(&points, 1.0);
        least > 1e-4 * width.max(0.0)
    }

    /// Joins triangles into convex outlines, across their longest edges first. No edge that `stays` is removed.
    pub fn pieces(&self, triangles: &[[usize; 3]], stays: impl Fn([usize; 2]) -> bool) -> Vec<Vec<usize>> {
        let mut pieces: Vec<Vec<usize>> = triangles.iter().map(|triangle| triangle.to_vec()).collect();
        let mut owners: FxHashMap<[usize; 2], usize> = FxHashMap::default();
        for (index, piece) in pieces.iter().enumerate() {
            owners.extend(edges(piece).map(|edge| (edge, index)));
        }
        let mut inner: Vec<[usize; 2]> =
            pieces.iter().flat_map(|piece| edges(piece)).filter(|&[a, b]| a < b && !stays([a, b])).collect();
        // Lengths are rounded, so that turning the whole does not change the order of equal ones.
        inner.sort_by_cached_key(|&[a, b]| !((self.points[a].distance(self.points[b]) as f32).to_bits() >> 12));
        for [a, b] in inner {
            let Some((&left, &right)) = owners.get(&[a, b]).zip(owners.get(&[b, a])) else { continue };
            if left == right || pieces[left].len() + pieces[right].len() > MOST_POINTS {
                continue;
            }
            let Some((first, second)) = after(&pieces[left], [a, b]).zip(after(&pieces[right], [b, a])) else {
                continue;
            };
            let joined: Vec<usize> = first.chain(second).collect();
            if self.is_convex(&self.turning(&joined, |_| false)) {
                owners.extend(edges(&joined).map(|edge| (edge, left)));
                (pieces[left], pieces[right]) = (joined, Vec::new());
            }
        }
        let finished = |piece: Vec<usize>| if piece.len() > 3 { self.turning(&piece, |_| false) } else { piece };
        pieces.into_iter().filter(|piece| !piece.is_empty()).map(finished).collect()
    }
}

/// Each corner of an outline with the next.
pub(super) fn edges(outline: &[usize]) -> impl Iterator<Item = [usize; 2]> + '_ {
    outline.iter().zip(outline.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// The corners of an outline, from the end of `edge` round to the corner before its start.
fn after(outline: &[usize], edge: [usize; 2]) -> Option<impl Iterator<Item = usize> + '_> {
    let place: usize = edges(outline).position(|other| other == edge)?;
    Some(outline.iter().copied().cycle().skip(place + 1).take(outline.len() - 1))
}

/// Measures each corner's distance inside each edge. Returns the least distance, which is positive only if the outline
/// is strictly convex, and the outline's width. `turn` is 1 for an outline that turns left, and otherwise −1.
pub(in crate::scene) fn thinness(outline: &[DVec2], turn: f64) -> [f64; 2] {
    let count: usize = outline.len();
    (0..count).fold([f64::INFINITY; 2], |[least, width], edge| {
        let (from, along) = (outline[edge], (outline[(edge + 1) % count] - outline[edge]).normalize_or_zero());
        let depths = (2..count).map(|step| along.perp_dot(outline[(edge + step) % count] - from) * turn);
        [depths.clone().fold(least, f64::min), width.min(depths.fold(f64::NEG_INFINITY, f64::max))]
    })
}

//! Point in polygon by ray parity with a half-open rule, after the article "Point in Micropolygon".

use fearless_simd::{Level, prelude::*};

use crate::simd::dispatch;
use glam::DVec2;

/// Shewchuk's bound on the error of a 2D orientation test, relative to its two products, rounded up.
const ORIENTATION_ERROR: f64 = 2.0 * f64::EPSILON;

/// Whether a polygon of any shape contains a point, by the parity of the edges to the point's right. Exact.
///
/// The rule is half-open: a point on an edge belongs to the polygon at greater x, or at greater y if the edge is
/// horizontal. So each point of a tiled region is in exactly one polygon. [`Micropolygon`] is a fast version of the
/// same test for quads, and has an example.
pub fn point_in_polygon(point: impl Into<DVec2>, corners: &[impl Into<DVec2> + Copy]) -> bool {
    let point: DVec2 = point.into();
    let corners = corners.iter().map(|&corner| corner.into());
    let edges = corners.clone().zip(corners.clone().cycle().skip(1)).map(|(a, b)| Edge::new(a, b));
    corners.clone().all(DVec2::is_finite) && point.is_finite() && edges.filter(|e| e.crosses(point)).count() % 2 == 1
}

/// A quad, prepared for testing many samples. It may be convex, concave or twisted, and wound either way.
///
/// The results are exactly those of [`point_in_polygon`]. With y down, a sample on an edge belongs to the quad on its
/// right, or below a horizontal edge. A quad with no area, or with a corner that is not finite, contains no sample.
///
/// ```
/// use basrelief::geometry::{Micropolygon, point_in_polygon};
///
/// // An arrowhead, and the quad that fills its notch.
/// let corners = [[0.0, 0.0], [4.0, 2.0], [0.0, 4.0], [2.0, 2.0]];
/// let arrow = Micropolygon::new(corners);
/// let notch = Micropolygon::new([[0.0, 0.0], [2.0, 2.0], [0.0, 4.0], [-1.0, 2.0]]);
///
/// let samples = [[3.0, 2.0], [1.0, 2.0], [1.0, 1.0], [2.0, 2.0]]; // the last two are on their border
/// assert_eq!(samples.map(|sample| notch.contains(sample)), [false, true, false, false]);
/// let mut hits = Vec::new();
/// arrow.find_hits(&samples, &mut hits);
/// assert_eq!(hits, [0, 2, 3]);
/// assert!(point_in_polygon([1.0, 1.0], &corners));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Micropolygon {
    edges: [Edge; 4],
}

impl Micropolygon {
    /// The quad with these corners, in order around it.
    pub fn new(corners: [impl Into<DVec2>; 4]) -> Self {
        let corners: [DVec2; 4] = corners.map(Into::into);
        let [a, b, c, d] = if corners.iter().all(|corner| corner.is_finite()) { corners } else { [DVec2::ZERO; 4] };
        Self { edges: [Edge::new(a, b), Edge::new(b, c), Edge::new(c, d), Edge::new(d, a)] }
    }

    /// Whether the quad contains a sample.
    ///
    /// The only branch is for samples within rounding error of an edge, which are decided in exact arithmetic.
    #[inline]
    pub fn contains(&self, sample: impl Into<DVec2>) -> bool {
        let sample: DVec2 = sample.into();
        let (mut inside, mut doubtful) = (false, false);
        for Edge { top, bottom } in self.edges {
            let spans: bool = (top.y <= sample.y) & (sample.y < bottom.y);
            let edge_reach: f64 = (bottom.x - top.x) * (sample.y - top.y);
            let sample_reach: f64 = (sample.x - top.x) * (bottom.y - top.y);
            let error: f64 = (edge_reach.abs() + sample_reach.abs()) * ORIENTATION_ERROR;
            inside ^= spans & (sample_reach < edge_reach);
            doubtful |= spans & ((edge_reach - sample_reach).abs() < error);
        }
        if doubtful { self.contains_exactly(sample) } else { inside }
    }

    /// Replaces `hits` with the indices of the samples that the quad contains, in ascending order.
    ///
    /// This is [`contains`](Self::contains) on the widest vectors that the processor has.
    pub fn find_hits(&self, samples: &[[f64; 2]], hits: &mut Vec<usize>) {
        hits.clear();
        dispatch!(Level::new(), simd => self.push_hits(simd, samples, hits));
    }

    #[cfg_attr(optimized, inline(always))]
    fn push_hits<S: Simd>(&self, simd: S, samples: &[[f64; 2]], hits: &mut Vec<usize>) {
        let lanes: usize = S::f64s::LEN;
        for (batch, first) in samples.chunks_exact(lanes).zip((0..).step_by(lanes)) {
            let (early, late) = batch.as_flattened().split_at(lanes);
            let (x, y) = S::f64s::from_slice(simd, early).deinterleave(S::f64s::from_slice(simd, late));
            let (mut inside, mut doubtful) = (S::mask64s::splat(simd, false), S::mask64s::splat(simd, false));
            for Edge { top, bottom } in self.edges {
                let spans: S::mask64s = y.simd_ge(top.y) & y.simd_lt(bottom.y);
                let edge_reach: S::f64s = (y - top.y) * (bottom.x - top.x);
                let sample_reach: S::f64s = (x - top.x) * (bottom.y - top.y);
                let error: S::f64s = (edge_reach.abs() + sample_reach.abs()) * ORIENTATION_ERROR;
                inside ^= spans & sample_reach.simd_lt(edge_reach);
                doubtful |= spans & (edge_reach - sample_reach).abs().simd_lt(error);
            }
            let doubtful: u64 = doubtful.to_bitmask();
            let mut candidates: u64 = inside.to_bitmask() | doubtful;
            while candidates != 0 {
                let lane: usize = candidates.trailing_zeros() as usize;
                if doubtful >> lane & 1 == 0 || self.contains_exactly(batch[lane].into()) {
                    hits.push(first + lane);
                }
                candidates &= candidates - 1;
            }
        }
        let rest: usize = samples.len() - samples.len() % lanes;
        hits.extend((rest..samples.len()).filter(|&index| self.contains(samples[index])));
    }

    #[cold]
    fn contains_exactly(&self, sample: DVec2) -> bool {
        self.edges.iter().fold(false, |inside, edge| inside ^ edge.crosses(sample))
    }
}

/// An edge with its ends sorted by y, so that the polygons on both sides compute with the same values.
#[derive(Clone, Copy, Debug)]
struct Edge {
    top: DVec2,
    bottom: DVec2,
}

impl Edge {
    fn new(a: DVec2, b: DVec2) -> Self {
        if a.y <= b.y { Self { top: a, bottom: b } } else { Self { top: b, bottom: a } }
    }

    /// Whether a ray from `point` towards +x crosses the edge. Ties are broken as if the point were moved slightly
    /// right and by far less down, so that the ray never meets a vertex or runs along an edge.
    fn crosses(&self, point: DVec2) -> bool {
        self.top.y <= point.y && point.y < self.bottom.y && orientation(self.top, self.bottom, point) > 0.0
    }
}

/// Twice the signed area of a triangle. Its sign is exact.
pub(super) fn orientation(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    let [a, b, c] = [a, b, c].map(|DVec2 { x, y }| robust::Coord { x, y });
    robust::orient2d(a, b, c)
}

//! The vertices that patches have along a dividing line or an edge of a facet.

use std::ops::Range;

use glam::DVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Named;
use super::member::Member;
use super::zip::Point;
use crate::scene::Facet;
use crate::tessellator::part::Parts;
use crate::tessellator::patch::{BorderVertex, FIRST_EDGE_LABEL};
use crate::tessellator::pool::recycle;

/// Runs whose ends are within this many cells count as touching. A hole separates them by far more.
const TOUCHING: f64 = 1.0 / 64.0;

/// Working memory.
#[derive(Default)]
pub(super) struct Borders {
    /// The two sides of the current strip. Along each, `t` never decreases.
    pub sides: [Vec<Point>; 2],
    /// By member and edge, a range of `points`. Only edges that several seams share are cached, and only for one pass.
    edges: FxHashMap<(u32, u8), Range<usize>>,
    points: Vec<Point>,
}

/// Measures positions along a border: in increasing grid coordinates on a dividing line, and from 0 to 1 along an edge.
#[derive(Clone, Copy)]
pub(super) struct Ruler {
    label: u8,
    start: DVec2,
    along: DVec2,
    /// Runs are stored against that direction.
    reversed: bool,
    /// [`TOUCHING`] in the ruler's units, plus a margin for `f32` rounding across a large facet.
    pub slack: f64,
}

/// A run's sort key, its part's rank and slot, the position of its window's first sample, and its vertices.
type Run<'a> = (f64, u64, u32, f64, &'a [BorderVertex]);

impl Ruler {
    pub fn new(facet: &Facet, label: u8) -> Self {
        let slack: f64 = TOUCHING + facet.cells.map_or(0.0, |cells| cells.cells().max_element() as f64 * 2e-7);
        let Some(edge) = label.checked_sub(FIRST_EDGE_LABEL) else {
            let along: DVec2 = if label.is_multiple_of(2) { DVec2::X } else { DVec2::Y };
            return Self { label, start: facet.chart.origin, along, reversed: label < 2, slack };
        };
        let [from, to] = facet.edge(edge.into()).map(|corner| corner.grid);
        let (along, slack) = ((to - from) / from.distance_squared(to), slack / from.distance(to));
        Self { label, start: from, along, reversed: facet.flipped, slack }
    }

    /// Appends the points that some patches have on the border.
    fn gather(self, parts: &Parts, patches: impl Iterator<Item = u32>, out: &mut Vec<Point>) {
        let mut runs: SmallVec<[Run<'_>; 16]> = SmallVec::new();
        let scale: f64 = self.along.length() * if self.reversed { -1.0 } else { 1.0 };
        for slot in patches {
            let (part, Some(placement)) = (&parts[slot], parts[slot].placement()) else { continue };
            let first: f64 = (part.grid_origin - self.start).dot(self.along);
            for run in placement.patch.runs(self.label) {
                let leading: &[BorderVertex] = if self.reversed { &run[run.len() - 2..] } else { &run[..2] };
                runs.push((
                    first + f64::from(leading[0].along.midpoint(leading[1].along)) * scale,
                    part.rank,
                    slot,
                    first,
                    run,
                ));
            }
        }
        runs.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut farthest: f64 = f64::NEG_INFINITY;
        for (&(_, _, part, first, vertices), run) in runs.iter().zip(0..) {
            let point = |&BorderVertex { vertex, along }: &BorderVertex| -> Point {
                let t: f64 = first + f64::from(along) * scale;
                farthest = if t > farthest { t } else { farthest };
                Point { named: Named { part, vertex }, t: farthest, run }
            };
            if self.reversed {
                out.extend(vertices.iter().rev().map(point))
            } else {
                out.extend(vertices.iter().map(point))
            }
        }
    }
}

impl Borders {
    /// Fills one side with the points of some patches on a dividing line.
    pub fn load_line(&mut self, side: usize, ruler: Ruler, parts: &Parts, patches: &[u32]) {
        recycle(&mut self.sides[side]);
        ruler.gather(parts, patches.iter().copied(), &mut self.sides[side]);
    }

    /// Fills one side with the points on an edge, from the one nearest to `from` to the one nearest to `to`. Seams
    /// along an edge therefore share their end points, and each step between points is in exactly one seam.
    pub fn load_edge(
        &mut self,
        side: usize,
        ruler: Ruler,
        parts: &Parts,
        (slot, member): (u32, &Member),
        [from, to]: [f64; 2],
    ) {
        let (edge, out) = (ruler.label - FIRST_EDGE_LABEL, &mut self.sides[side]);
        let patches = member.rim.iter().filter(|(_, edges)| edges >> edge & 1 != 0).map(|patch| patch.0);
        recycle(out);
        if [from, to] == [0.0, 1.0] {
            return ruler.gather(parts, patches, out);
        }
        let range: &Range<usize> = self.edges.entry((slot, edge)).or_insert_with(|| {
            let first: usize = self.points.len();
            ruler.gather(parts, patches, &mut self.points);
            first..self.points.len()
        });
        let points: &[Point] = &self.points[range.clone()];
        let nearest = |place: f64| -> usize {
            let after: usize = points.partition_point(|point| point.t < place).clamp(1, points.len() - 1);
            match place {
                0.0 => 0,
                1.0 => points.len() - 1,
                _ => after - usize::from(place - points[after - 1].t <= points[after].t - place),
            }
        };
        if !points.is_empty() {
            out.extend_from_slice(&points[nearest(from)..=nearest(to)]);
        }
    }

    /// Ends a pass.
    pub fn clear(&mut self) {
        let needed: usize = self.edges.len();
        self.edges.clear();
        self.edges.shrink_to(4 * needed.max(64));
        recycle(&mut self.points);
    }

    pub fn bytes(&self) -> usize {
        (self.points.capacity() + self.sides[0].capacity() + self.sides[1].capacity()) * size_of::<Point>()
    }
}

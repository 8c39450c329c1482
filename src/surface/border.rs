//! The line along which a facet's surface ends at a seam.

use glam::{DVec2, DVec3, DVec4, I64Vec2, Vec3Swizzles, Vec4Swizzles};
use smallvec::SmallVec;

use super::displaced::{Displaced, HALVES, slack};
use super::joint::Joint;
use super::mitre::Mitre;
use super::parcel::Parcel;
use super::point::{SurfacePoint, greater, lesser};
use crate::height::CellRect;
use crate::key::mix;
use crate::scene::{Facet, FacetId, Scene, Side, Weld, box_around, rect_around};

/// One side of a seam. A *place* is a position along it, from 0 to 1. Where the seam is only part of the facet's edge,
/// the border is still cut from the segments of the whole edge, since the facet's triangles have no vertex at the
/// seam's ends.
#[derive(Clone)]
pub(crate) struct Border<'a> {
    id: FacetId,
    facet: &'a Facet,
    pub relief: Option<Displaced<'a>>,
    pub edge: usize,
    /// The seam's ends.
    positions: [DVec3; 2],
    /// The edge's corners in the seam's direction, in grid coordinates relative to the chart's origin.
    ends: [DVec2; 2],
    /// How far along the edge the seam's ends are, from the first of those corners.
    shares: [f64; 2],
}

/// A straight part of a border.
#[derive(Clone, Copy)]
pub(crate) struct Segment {
    pub places: [f64; 2],
    ends: [SurfacePoint; 2],
}

impl Segment {
    pub fn at(&self, place: f64) -> SurfacePoint {
        self.ends[0].lerp(self.ends[1], (place - self.places[0]) / (self.places[1] - self.places[0]))
    }
}

impl Joint {
    /// The hub's border and the other side's.
    pub fn borders<'a>(&self, scene: &'a Scene) -> [Border<'a>; 2] {
        [self.border(scene, 0), self.border(scene, 1)]
    }

    /// One of its [borders](Self::borders).
    pub fn border<'a>(&self, scene: &'a Scene, side: usize) -> Border<'a> {
        Border::new(scene, [&self.hub, &self.other][side], self.ends)
    }
}

impl<'a> Border<'a> {
    fn new(scene: &'a Scene, side: &Side, seam: [Weld; 2]) -> Self {
        let (id, facet, edge) = (side.facet, scene.facet(side.facet), usize::from(side.edge));
        let [from, to] = facet.edge(edge).map(|corner| corner.grid - facet.chart.origin);
        let (ends, shares) =
            if side.forwards { ([from, to], side.places) } else { ([to, from], side.places.map(|it| 1.0 - it)) };
        Self { id, facet, relief: Displaced::new(scene, id), edge, positions: seam.map(Weld::position), ends, shares }
    }

    fn plain_end(&self, end: usize) -> SurfacePoint {
        SurfacePoint { position: self.positions[end], facet: self.id, grid: self.grid(end as f64) }
    }

    pub fn slack(&self) -> f64 {
        self.relief.as_ref().map_or_else(|| slack(self.facet, 0.0), |relief| relief.slack)
    }

    /// The length in cells along the border's major axis; zero on a plain facet.
    pub fn cells(&self) -> f64 {
        self.relief.as_ref().map_or(0.0, |_| (self.grid(1.0) - self.grid(0.0)).abs().max_element())
    }

    /// The length of a span in brush cells, for the finest of the imprints near it.
    pub fn brush_cells(&self, span: [f64; 2]) -> f64 {
        let Some(imprints) = &self.facet.imprints else { return 0.0 };
        let ends: [DVec2; 2] = span.map(|place| self.grid(place));
        let near = imprints.deep(rect_around(ends)).into_iter();
        near.map(|imprint| imprint.point.change(ends[1] - ends[0]).length()).fold(0.0, greater)
    }

    /// Whether the two borders coincide, because the relief is continuous across the edge.
    pub fn continues(&self, other: &Self) -> bool {
        let (Some(own), Some(its)) = (&self.relief, &other.relief) else { return false };
        let meet = |end: usize| -> bool {
            let ([here, there], charts) =
                ([self.grid(end as f64), other.grid(end as f64)], [&self.facet.chart, &other.facet.chart]);
            let gap: DVec3 = (charts[0].position.at(here) - charts[1].position.at(there)).abs()
                + (charts[0].direction.at(here) - charts[1].direction.at(there)).abs() * own.depth;
            here + charts[0].origin == there + charts[1].origin && gap.element_sum() <= own.slack.min(its.slack) / 2.0
        };
        let is_whole: bool = self.shares == [0.0, 1.0] && other.shares == [0.0, 1.0];
        is_whole
            && self.facet.material == other.facet.material
            && [self, other].iter().all(|it| it.facet.imprints.is_none())
            && own.trims.is_empty()
            && its.trims.is_empty()
            && meet(0)
            && meet(1)
    }

    pub fn grid(&self, place: f64) -> DVec2 {
        self.on_edge(self.share(place))
    }

    /// Converts a place on the border to a position along the whole edge.
    fn share(&self, place: f64) -> f64 {
        self.shares[0] + (self.shares[1] - self.shares[0]) * place
    }

    fn on_edge(&self, share: f64) -> DVec2 {
        self.ends[0] + (self.ends[1] - self.ends[0]) * share
    }

    /// The inverse of [`share`](Self::share).
    fn place(&self, share: f64) -> f64 {
        (share - self.shares[0]) / greater(1e-100, self.shares[1] - self.shares[0])
    }

    /// The facet's cells that the border touches over a span.
    pub fn window(&self, relief: &Displaced<'_>, [from, to]: [f64; 2]) -> CellRect {
        let (a, b) = (self.grid(from) + self.facet.chart.origin, self.grid(to) + self.facet.chart.origin);
        let around: CellRect = CellRect::around(a.min(b) - 1e-5, a.max(b) + 1e-5);
        CellRect { first: around.first.max(relief.cells.first), last: around.last.min(relief.cells.last) }
    }

    /// A hash of everything that a height edit can change over a span.
    pub fn key(&self, span: [f64; 2]) -> u64 {
        self.relief
            .as_ref()
            .map_or(0, |relief| mix(relief.samples.key(self.window(relief, span)), relief.slack.to_bits()))
    }

    /// Six points and a margin, whose convex hull contains the border over a span. The points are the span's two ends
    /// at three ascending offsets. `None` where there are only holes.
    pub fn hull(&self, span: [f64; 2]) -> Option<([DVec3; 6], f64)> {
        let Some(relief) = &self.relief else { return Some(self.shell_hull(span)) };
        Some(self.hull_between(relief, span, relief.close_offsets(self.window(relief, span))?))
    }

    /// Like [`hull`](Self::hull), for only the parts of `span` that are a whole number of periods from the span
    /// `phase`.
    pub fn hull_in_phase(&self, span: [f64; 2], phase: [f64; 2]) -> Option<([DVec3; 6], f64)> {
        let Some(relief) = &self.relief else { return Some(self.shell_hull(span)) };
        let [window, phase] = [span, phase].map(|it| self.window(relief, it));
        Some(self.hull_between(relief, span, relief.offsets_with(window, relief.samples.close_range(phase)?)))
    }

    /// The period of the heights along the border, in places. It is 0 on a plain facet, and `None` if they do not
    /// repeat.
    pub fn period(&self) -> Option<f64> {
        let Some(relief) = &self.relief else { return Some(0.0) };
        let step: DVec2 = (self.grid(1.0) - self.grid(0.0)).abs();
        let axis: usize = usize::from(step.y > step.x);
        Some(relief.samples.periods()[axis].filter(|_| step[1 - axis] == 0.0)? as f64 / step[axis])
    }

    /// Like [`hull`](Self::hull), for any heights that fit in the shell.
    pub fn shell_hull(&self, span: [f64; 2]) -> ([DVec3; 6], f64) {
        let Some(relief) = &self.relief else {
            let [from, to] = self.positions;
            return (std::array::from_fn(|index| from.lerp(to, span[index % 2])), self.slack());
        };
        self.hull_between(relief, span, [-relief.depth, relief.depth])
    }

    /// The box around [`shell_hull`](Self::shell_hull).
    pub fn bounds(&self, span: [f64; 2]) -> [DVec3; 2] {
        let (points, margin) = self.shell_hull(span);
        box_around(points, margin)
    }

    /// The ends of a span, moved out by a cell: as far as a segment that overlaps it can reach.
    fn widened(&self, span: [f64; 2]) -> [DVec2; 2] {
        let cell: f64 = (self.ends[1] - self.ends[0]).abs().max_element().recip();
        let [from, to] = span.map(|place| self.share(place));
        [greater(0.0, from - cell), lesser(1.0, to + cell)].map(|share| self.on_edge(share))
    }

    fn hull_between(&self, relief: &Displaced<'_>, span: [f64; 2], [low, high]: [f64; 2]) -> ([DVec3; 6], f64) {
        let ends: [DVec2; 2] = self.widened(span);
        let offsets: [f64; 3] = [low, lesser(greater(0.0, low), high), high];
        let mut points: [DVec3; 6] = std::array::from_fn(|index| ends[index % 2].extend(offsets[index / 2]));
        let mut margin: f64 = 0.0;
        if let Some(mitre) = relief.trims.mitres.iter().find(|mitre| mitre.least_clearance(points) < 0.0) {
            (points, margin) = evenly_mitred(relief, mitre, points).unwrap_or_else(|| {
                // The slide is the cheaper bound, and is tight enough for a span that is longer than the slide.
                let slide: f64 = relief.trims.slide(points);
                let closer =
                    (mitre.length_of(ends[1] - ends[0]) < slide).then(|| mitred_hull(relief, mitre, ends, offsets));
                closer.filter(|&(_, error)| error < slide).unwrap_or((points, slide))
            });
        }
        points.iter_mut().for_each(|point| *point = relief.position(*point));
        (points, relief.slide_of(margin).world + relief.slack)
    }

    /// The segments that overlap a span of a few cells, whole and in no order. There are none at a hole.
    pub fn segments(&self, span: [f64; 2]) -> SmallVec<[Segment; 8]> {
        let mut segments: SmallVec<[Segment; 8]> = SmallVec::new();
        let Some(relief) = &self.relief else {
            let ends: [SurfacePoint; 2] = [0, 1].map(|end| self.plain_end(end));
            segments.push(Segment { places: [0.0, 1.0], ends });
            return segments;
        };
        let window: CellRect = self.window(relief, span);
        for row in window.first.y..window.last.y {
            for column in window.first.x..window.last.x {
                let cell: I64Vec2 = I64Vec2::new(column, row);
                let Some(corners) = relief.cell_corners(cell, relief.samples.cell(cell)) else { continue };
                for triangle in HALVES.map(|half| half.map(|corner| corners[corner])) {
                    self.segments_in(relief, triangle, span, &mut |segment| segments.push(segment));
                }
            }
        }
        segments
    }

    /// Calls `take` with the segments in one grid-space triangle that overlap `span`. The triangle must not be faded
    /// yet, and must have the winding of [`HALVES`].
    pub fn segments_in(
        &self,
        relief: &Displaced<'_>,
        triangle: [DVec3; 3],
        span: [f64; 2],
        take: &mut impl FnMut(Segment),
    ) {
        let crossing: Option<[DVec4; 2]> = self.crossing(triangle, relief.footprint_edge(self.edge).1);
        let Some(ends) = crossing.filter(|[a, b]| a.w <= span[1] && span[0] <= b.w) else { return };
        relief.trim(&ends, &|part, _| part[0].w <= span[1] && span[0] <= part[1].w, &mut |part| {
            let ends: [SurfacePoint; 2] = [relief.vertex(part[0].xyz()), relief.vertex(part[1].xyz())];
            take(Segment { places: [part[0].w, part[1].w], ends });
        });
    }

    /// The part of the edge inside half a cell, or inside a larger triangle. An edge along a triangle's side belongs to
    /// the triangle that is inside the footprint.
    fn crossing(&self, triangle: [DVec3; 3], inward: DVec2) -> Option<[DVec4; 2]> {
        let mut span: [f64; 2] = [0.0, 1.0];
        let into = |side: usize| (triangle[(side + 1) % 3] - triangle[side]).xy().perp();
        for (side, corner) in triangle.iter().enumerate() {
            let [from, to] = self.ends.map(|end| (end - corner.xy()).dot(into(side)));
            match (from > 0.0, to > 0.0) {
                (true, true) => {}
                (false, true) => span[0] = greater(span[0], from / (from - to)),
                (true, false) => span[1] = lesser(span[1], from / (from - to)),
                (false, false) if from == 0.0 && to == 0.0 && into(side).dot(inward) > 0.0 => {}
                (false, false) => return None,
            }
        }
        let area: f64 = (triangle[2] - triangle[0]).xy().dot(into(0));
        let offset = |grid: DVec2| -> f64 {
            let rise = |corner: usize| {
                let side: usize = (corner + 1) % 3;
                (grid - triangle[side].xy()).dot(into(side)) * (triangle[corner].z - triangle[0].z)
            };
            triangle[0].z + rise(1) / area + rise(2) / area
        };
        let point = |share: f64| self.on_edge(share).extend(offset(self.on_edge(share))).extend(self.place(share));
        (span[0] < span[1]).then(|| span.map(point))
    }

    /// The border's point at place 0 or 1; `None` at a hole.
    pub fn end(&self, end: usize) -> Option<SurfacePoint> {
        let Some(relief) = &self.relief else { return Some(self.plain_end(end)) };
        if self.shares[end] != end as f64 {
            let place: f64 = end as f64;
            let holds = |it: &Segment| it.places[0] <= place && place <= it.places[1] && it.places[0] < it.places[1];
            return self.segments([place; 2]).into_iter().find(holds).map(|segment| segment.at(place));
        }
        // On a grid line, choose the cell that the edge runs into, or otherwise the cell on the footprint's side.
        let (grid, along) = (self.ends[end] + self.facet.chart.origin, self.ends[1 - end] - self.ends[end]);
        let heading: DVec2 = DVec2::select(along.cmpeq(DVec2::ZERO), relief.footprint_edge(self.edge).1, along);
        let cell: I64Vec2 = DVec2::select(heading.cmplt(DVec2::ZERO), grid.ceil() - 1.0, grid.floor()).as_i64vec2();
        let [a, b, c, d] = relief.cell_corners(cell, relief.samples.cell(cell))?.map(|corner| corner.z);
        let DVec2 { x, y } = grid - cell.as_dvec2();
        let offset: f64 = if x >= y { a + (b - a) * x + (d - b) * y } else { a + (c - a) * y + (d - c) * x };
        Some(relief.vertex(relief.trimmed(self.ends[end], offset)))
    }
}

/// Applies a mitre to points on its own edge, and returns the result and its error. The movement is linear on each side
/// of offset zero. `None` if anything else affects the points.
fn evenly_mitred(relief: &Displaced<'_>, mitre: &Mitre, points: [DVec3; 6]) -> Option<([DVec3; 6], f64)> {
    let moved: [DVec3; 6] = points.map(|point| point - (mitre.inward * (mitre.slope * point.z).min(0.0)).extend(0.0));
    let off_edge: f64 = mitre.distance.at(points[0].xy()).abs().max(mitre.distance.at(points[1].xy()).abs());
    let bites = |other: &Mitre| other.least_clearance(points) < 0.0 || other.least_clearance(moved) < 0.0;
    let is_even: bool = off_edge <= mitre.thickness()
        && !relief.facet.chart.is_curved()
        && !mitre.has_ends()
        && relief.has_room_for(mitre.slope)
        && !relief.trims.mitres.iter().any(|other| !std::ptr::eq(other, mitre) && bites(other));
    is_even.then_some((moved, off_edge))
}

/// Applies all mitres to two points of an edge at three offsets. Also returns how far from the resulting hull the
/// points between them can end up. The middle offset is the nearest to zero, where the edge's own mitre starts to act.
/// `mitre` is any of the facet's mitres.
fn mitred_hull(
    relief: &Displaced<'_>,
    mitre: &Mitre,
    [from, to]: [DVec2; 2],
    [low, middle, high]: [f64; 3],
) -> ([DVec3; 6], f64) {
    let moved = |offsets: [f64; 2]| -> ([DVec3; 4], f64) {
        let home: Parcel = Parcel::new(from.midpoint(to), [(to - from) / 2.0, DVec2::ZERO], offsets);
        let parcel: Parcel = relief.trims.mitred_parcel(&home).0;
        // On a curved facet, a line that is slanted in grid space is bent in world space.
        let bend: f64 = relief.facet.chart.direction.change(parcel.lean()).length() * parcel.rise;
        let corner = |up: f64, along: f64| parcel.at([up, along, 0.0]);
        let error: f64 = parcel.error(mitre) + bend;
        ([corner(-1.0, -1.0), corner(-1.0, 1.0), corner(1.0, -1.0), corner(1.0, 1.0)], error)
    };
    let (([a, b, c, d], below), ([e, f, g, h], above)) = (moved([low, middle]), moved([middle, high]));
    let gap: f64 = greater(mitre.length_of((e - c).xy()), mitre.length_of((f - d).xy()));
    ([a, b, c, d, g, h], greater(below, above + gap))
}

//! The search of a strip, using bounds on its two borders. A *place* is a position along the strip, from 0 to 1.

use glam::DVec3;
use smallvec::{SmallVec, smallvec};

use super::probe::{Hull, Kind, PADDING, Piece, Probe, padded};
use crate::scene::{Scene, Weld, box_around};
use crate::surface::{Border, Joint, Segment, SurfacePoint, bevel, greater, lesser};

/// A span of at most this many cells is triangulated without further halving.
const FEWEST_CELLS: f64 = 2.0;
/// The same limit for the cells of a stamp's brush.
const FEWEST_BRUSH_CELLS: f64 = 8.0;
/// Up to this many periods, searching each is faster than bounding the parts of one.
const FEWEST_PERIODS: f64 = 4.0;
/// A strip has separate bounds for this many zones, since the bounds are far wider at the ends, where mitres meet.
const ZONES: usize = 16;

pub(super) struct Strip {
    joint: Joint,
    ends: [DVec3; 2],
    /// A bounding box that is valid for any heights within the shells.
    pub bounds: [DVec3; 2],
    /// The number of cells along whichever border has more.
    pub cells: f64,
    /// At least one side has imprints.
    pub is_stamped: bool,
    whole: Stray,
    zones: [Stray; ZONES],
}

/// How far a strip can be from the coarse edge.
#[derive(Clone, Copy, Default)]
struct Stray {
    /// The distance from the edge's line, in world units.
    radius: f64,
    /// The distance along the edge, in places.
    shift: f64,
}

impl Stray {
    fn union(self, other: Self) -> Self {
        Self { radius: greater(self.radius, other.radius), shift: greater(self.shift, other.shift) }
    }
}

impl Strip {
    pub fn new(scene: &Scene, joint: Joint) -> Self {
        let (sides, [from, to]) = (joint.borders(scene), joint.ends.map(Weld::position));
        let length: f64 = from.distance(to);
        let zones: [Stray; ZONES] = std::array::from_fn(|index| {
            let span: [f64; 2] = [index, index + 1].map(|end| end as f64 / ZONES as f64);
            let strays = sides.iter().map(|side| side.shell_hull(span)).flat_map(|(points, margin)| {
                points.into_iter().zip(span.into_iter().cycle()).map(move |(point, place)| {
                    let reached: f64 = (point - from).dot(to - from) / (length * length);
                    let radius: f64 = point.distance(from.lerp(to, reached)) * (1.0 + PADDING) + margin;
                    Stray { radius, shift: (reached - place).abs() + margin / length }
                })
            });
            strays.fold(Stray::default(), Stray::union)
        });
        Self {
            joint,
            ends: [from, to],
            bounds: padded(box_around(sides.iter().flat_map(|side| side.bounds([0.0, 1.0])), 0.0)),
            cells: sides[0].cells().max(sides[1].cells()),
            is_stamped: [joint.hub, joint.other].iter().any(|side| scene.facet(side.facet).imprints.is_some()),
            whole: zones.into_iter().fold(Stray::default(), Stray::union),
            zones,
        }
    }

    pub fn length(&self) -> f64 {
        self.ends[0].distance(self.ends[1])
    }

    pub fn sides<'a>(&self, scene: &'a Scene) -> Sides<'a> {
        Sides { borders: self.joint.borders(scene), is_opposed: self.joint.is_opposed(), cells: self.cells }
    }

    /// The range of places in which the strip may touch a probe.
    #[inline]
    pub fn wanted_by(&self, probe: &impl Probe) -> Option<[f64; 2]> {
        let near = |stray: Stray| -> Option<[f64; 2]> {
            let [from, to] = probe.passes(self.ends, stray.radius, stray.shift)?;
            Some([greater(0.0, from - stray.shift), lesser(1.0, to + stray.shift)]).filter(|[from, to]| from <= to)
        };
        let [from, to] = near(self.whole)?;
        let zone = |place: f64| ((place * ZONES as f64) as usize).min(ZONES - 1);
        near(self.zones[zone(from)..=zone(to)].iter().copied().fold(Stray::default(), Stray::union))
    }

    /// Whether a probe moves from the strip's end towards its start.
    #[inline]
    pub fn is_backwards(&self, probe: &impl Probe) -> bool {
        probe.heading().dot(self.ends[1] - self.ends[0]) < 0.0
    }

    #[inline]
    pub fn visit(&self, scene: &Scene, probe: &mut impl Probe) {
        if let Some(wanted) = self.wanted_by(probe) {
            self.sides(scene).visit([0.0, 1.0], wanted, self.is_backwards(probe), probe);
        }
    }

    /// Divides the strip into `count` equal stretches, and calls `visit` with the index and span of each that overlaps
    /// `wanted`, in the probe's direction. A run of more than `fewest` stretches is skipped unless `is_near` accepts
    /// its span.
    #[inline]
    pub fn for_each_stretch<P: Probe>(
        &self,
        wanted: [f64; 2],
        [count, fewest]: [u64; 2],
        is_near: &impl Fn([f64; 2], &P) -> bool,
        probe: &mut P,
        visit: &impl Fn(u64, [f64; 2], &mut P),
    ) {
        let span = |first: u64, last: u64| [first, last + 1].map(|end| end as f64 / count as f64);
        let is_backwards: bool = self.is_backwards(probe);
        let mut runs: SmallVec<[[u64; 2]; 4]> = smallvec![wanted.map(|it| ((it * count as f64) as u64).min(count - 1))];
        while let Some([first, last]) = runs.pop() {
            if last - first < fewest {
                for step in 0..last - first + 1 {
                    let number: u64 = if is_backwards { last - step } else { first + step };
                    visit(number, span(number, number), probe);
                }
            } else if is_near(span(first, last), probe) {
                let [before, after] = [[first, first.midpoint(last)], [first.midpoint(last) + 1, last]];
                runs.extend(if is_backwards { [before, after] } else { [after, before] });
            }
        }
    }
}

/// The two borders of a strip. The hub's is first.
pub(super) struct Sides<'a> {
    pub borders: [Border<'a>; 2],
    pub is_opposed: bool,
    cells: f64,
}

impl Sides<'_> {
    /// Whether a span is halved before it is turned into triangles.
    pub fn is_long(&self, span: [f64; 2]) -> bool {
        (span[1] - span[0]) * self.cells > FEWEST_CELLS
            || self.borders.iter().any(|border| border.brush_cells(span) > FEWEST_BRUSH_CELLS)
    }

    /// False only if a probe stays farther than `margin` from a span.
    pub fn may_reach(&self, span: [f64; 2], margin: f64, probe: &impl Probe) -> bool {
        is_reached([self.borders[0].hull(span), self.borders[1].hull(span)], margin, probe)
    }

    /// As [`may_reach`](Self::may_reach) without a margin, but tighter for a span of many periods. The heights repeat,
    /// so each part of one period is bounded separately, across all its repeats. A probe that only skims the strip is
    /// then rejected for all periods at once.
    pub fn may_reach_closely(&self, span: [f64; 2], probe: &impl Probe) -> bool {
        let Some(period) = self.period().filter(|period| span[1] - span[0] > FEWEST_PERIODS * period) else {
            return self.may_reach(span, 0.0, probe);
        };
        let mut phases: SmallVec<[[f64; 2]; 16]> = smallvec![[span[0], span[0] + period]];
        while let Some(phase) = phases.pop() {
            if !is_reached(self.borders.each_ref().map(|it| it.hull_in_phase(span, phase)), 0.0, probe) {
                continue;
            } else if (phase[1] - phase[0]) * self.cells <= FEWEST_CELLS {
                return true;
            }
            phases.extend(halved(phase));
        }
        false
    }

    /// The period with which the heights of both sides repeat, in places, if it is also the period of one side.
    fn period(&self) -> Option<f64> {
        let (own, other) = (self.borders[0].period()?, self.borders[1].period()?);
        let (short, long) = (lesser(own, other), greater(own, other));
        // How many cells the two sides drift apart over the whole strip. A border's window has a margin for the drift
        // that is accepted here.
        let drift: f64 = (long - (long / short).round() * short).abs() / long * self.cells;
        (long > 0.0 && (short == 0.0 || drift < 1e-6)).then_some(long)
    }

    /// Calls `take` with the triangles between two *rungs*: edges that join the two borders at one place.
    pub fn bevel(&self, rungs: [[SurfacePoint; 2]; 2], mut take: impl FnMut(&Piece)) {
        let (kind, [own, other]) =
            (Kind::Strip { edge: self.borders[0].edge }, self.borders.each_ref().map(Border::slack));
        // The faces' own slack covers a narrower strip.
        bevel(rungs, own.min(other) / 2.0, |[a, b, c]| {
            take(&Piece::new(if self.is_opposed { [a, b, c] } else { [a, c, b] }, kind, own.max(other)));
        });
    }

    /// Searches a span. Spans are always split at their midpoint, so a strip has the same triangles for every probe.
    pub fn visit(&self, span: [f64; 2], wanted: [f64; 2], is_backwards: bool, probe: &mut impl Probe) {
        let (is_long, [before, after]) = (self.is_long(span), halved(span));
        if is_long && (wanted[1] < after[0] || wanted[0] > after[0]) {
            return self.visit(if wanted[1] < after[0] { before } else { after }, wanted, is_backwards, probe);
        } else if !self.may_reach_closely(span, probe) {
            return;
        } else if is_long {
            let halves: [[f64; 2]; 2] = if is_backwards { [after, before] } else { [before, after] };
            return halves.into_iter().for_each(|half| self.visit(half, wanted, is_backwards, probe));
        }
        self.fill(span, probe);
    }

    /// Passes a probe all the non-degenerate triangles of a span.
    pub fn fill(&self, span: [f64; 2], probe: &mut impl Probe) {
        if self.is_long(span) {
            return halved(span).into_iter().for_each(|half| self.fill(half, probe));
        }
        let [own, other] = self.borders.each_ref().map(|border| border.segments(span));
        for_each_overlap([&own, &other], span, |_, rungs| {
            self.bevel(rungs, |piece| {
                if piece.has_area() {
                    probe.take(piece)
                }
            });
        });
    }
}

/// False only if a probe stays farther than `margin` from the convex hull of two borders' hulls.
#[inline]
fn is_reached(hulls: [Option<([DVec3; 6], f64)>; 2], margin: f64, probe: &impl Probe) -> bool {
    let [Some((own, own_margin)), Some((other, other_margin))] = hulls else { return false };
    let edges: [DVec3; 4] = [other[4] - own[4], own[4] - own[0], other[4] - other[0], own[1] - own[0]];
    let margin: f64 = own_margin.max(other_margin) + margin;
    probe.reaches(&Hull { points: [own, other].as_flattened(), margin, edges: &edges })
}

pub(super) fn halved([from, to]: [f64; 2]) -> [[f64; 2]; 2] {
    [[from, from.midpoint(to)], [from.midpoint(to), to]]
}

/// Calls `visit` with each part of a span over which both sides are straight, and with the rungs at its ends.
#[inline]
pub(super) fn for_each_overlap(
    [owns, others]: [&[Segment]; 2],
    span: [f64; 2],
    mut visit: impl FnMut([f64; 2], [[SurfacePoint; 2]; 2]),
) {
    for own in owns {
        for other in others {
            let from: f64 = span[0].max(own.places[0]).max(other.places[0]);
            let to: f64 = span[1].min(own.places[1]).min(other.places[1]);
            if from < to {
                visit([from, to], [from, to].map(|place| [own.at(place), other.at(place)]));
            }
        }
    }
}

//! The search of a strip, under bounds on its two borders.

use glam::DVec3;
use smallvec::SmallVec;

use super::probe::{Hull, Kind, PADDING, Piece, Probe};
use crate::scene::{Scene, Weld, box_around};
use crate::surface::{Border, Joint, Segment, SurfacePoint, bevel, greater, lesser};

/// A strip of no more cells than this is turned into triangles.
const FEWEST_CELLS: f64 = 2.0;
const FEWEST_BRUSH_CELLS: f64 = 8.0;
/// A strip keeps its bounds for this many stretches, as they are far wider where mitres meet at its ends.
const STRETCHES: usize = 16;

pub(super) struct Strip {
    joint: Joint,
    ends: [DVec3; 2],
    whole: Stray,
    stretches: [Stray; STRETCHES],
}

/// How far a strip can be from the coarse edge.
#[derive(Clone, Copy, Default)]
struct Stray {
    /// From its line, in world units.
    radius: f64,
    /// Along it, in places.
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
        let stretches: [Stray; STRETCHES] = std::array::from_fn(|index| {
            let span: [f64; 2] = [index, index + 1].map(|end| end as f64 / STRETCHES as f64);
            let strays = sides.iter().map(|side| side.shell_hull(span)).flat_map(|(points, margin)| {
                points.into_iter().zip(span.into_iter().cycle()).map(move |(point, place)| {
                    let reached: f64 = (point - from).dot(to - from) / (length * length);
                    let radius: f64 = point.distance(from.lerp(to, reached)) * (1.0 + PADDING) + margin;
                    Stray { radius, shift: (reached - place).abs() + margin / length }
                })
            });
            strays.fold(Stray::default(), Stray::union)
        });
        Self { joint, ends: [from, to], whole: stretches.into_iter().fold(Stray::default(), Stray::union), stretches }
    }

    /// A box around it, for any heights that the shells have room for.
    pub fn bounds(&self, scene: &Scene) -> [DVec3; 2] {
        box_around(self.joint.borders(scene).iter().flat_map(|side| side.bounds([0.0, 1.0])), 0.0)
    }

    #[inline]
    pub fn visit(&self, scene: &Scene, probe: &mut impl Probe) {
        let near = |stray: Stray| -> Option<[f64; 2]> {
            let [from, to] = probe.passes(self.ends, stray.radius)?;
            Some([greater(0.0, from - stray.shift), lesser(1.0, to + stray.shift)]).filter(|[from, to]| from <= to)
        };
        let Some([from, to]) = near(self.whole) else { return };
        let stretch = |place: f64| ((place * STRETCHES as f64) as usize).min(STRETCHES - 1);
        let stray: Stray =
            self.stretches[stretch(from)..=stretch(to)].iter().copied().fold(Stray::default(), Stray::union);
        if let Some(wanted) = near(stray) {
            visit(&self.joint.borders(scene), self.joint.is_opposed(), [0.0, 1.0], wanted, probe);
        }
    }
}

/// Spans are always halved, so that a strip has the same triangles for every probe.
fn visit(sides: &[Border<'_>; 2], is_opposed: bool, span: [f64; 2], wanted: [f64; 2], probe: &mut impl Probe) {
    let is_long: bool = (span[1] - span[0]) * sides[0].cells().max(sides[1].cells()) > FEWEST_CELLS
        || sides.iter().any(|side| side.brush_cells(span) > FEWEST_BRUSH_CELLS);
    let middle: f64 = span[0].midpoint(span[1]);
    if is_long && (wanted[1] < middle || wanted[0] > middle) {
        return visit(
            sides,
            is_opposed,
            if wanted[1] < middle { [span[0], middle] } else { [middle, span[1]] },
            wanted,
            probe,
        );
    }
    let Some(((own, own_margin), (other, other_margin))) = sides[0].hull(span).zip(sides[1].hull(span)) else { return };
    let edges: [DVec3; 4] = [other[4] - own[4], own[4] - own[0], other[4] - other[0], own[1] - own[0]];
    if !probe.reaches(&Hull {
        points: [own, other].as_flattened(),
        margin: own_margin.max(other_margin),
        edges: &edges,
    }) {
        return;
    } else if is_long {
        visit(sides, is_opposed, [span[0], middle], wanted, probe);
        return visit(sides, is_opposed, [middle, span[1]], wanted, probe);
    }
    let (kind, slack) = (Kind::Strip { edge: sides[0].edge }, [sides[0].slack(), sides[1].slack()]);
    let mut take = |[a, b, c]: [SurfacePoint; 3]| {
        probe.take(&Piece::new(if is_opposed { [a, b, c] } else { [a, c, b] }, kind, slack[0].max(slack[1])));
    };
    let others: SmallVec<[Segment; 8]> = sides[1].segments(span);
    for own in &sides[0].segments(span) {
        for other in &others {
            let from: f64 = span[0].max(own.places[0]).max(other.places[0]);
            let to: f64 = span[1].min(own.places[1]).min(other.places[1]);
            if from < to {
                // The faces' own slack covers a narrower strip.
                bevel(
                    [from, to].map(|place| [own.at(place), other.at(place)]),
                    slack[0].min(slack[1]) / 2.0,
                    &mut take,
                );
            }
        }
    }
}

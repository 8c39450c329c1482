//! The strips and caps between [`Rim`]s.
//!
//! The coarse meshes of two facets need not agree along an edge, even where the relief is continuous across it. So
//! every seam has a strip, and a strip that is not needed has no triangles.

use std::sync::Arc;

use super::rim::Rim;
use super::{Coarse, FACET_SHARE, TILE_CELLS, TILE_LENGTH};
use crate::key::mix;
use crate::query::bundle::Bundle;
use crate::query::cache::Key;
use crate::query::caps::Cap;
use crate::query::probe::{Kind, Piece, Probe};
use crate::query::seams::KeptSeams;
use crate::query::strips::{Sides, Strip, for_each_overlap, halved};
use crate::surface::{Border, Segment, SurfacePoint};

/// Up to this many stretches, visiting each is faster than bounding their heights.
const FEWEST_STRETCHES: u64 = 8;

impl Coarse<'_> {
    /// Passes a probe the nearby triangles of the strips and caps that a facet keeps.
    pub(in crate::query) fn visit_seams(&self, seams: &KeptSeams, probe: &mut impl Probe) {
        let (owner, tolerance) = (seams.stamp, self.tolerance.to_bits());
        for (index, strip) in seams.strips.iter().enumerate() {
            let Some(wanted) = probe.enters(strip.bounds).and_then(|_| strip.wanted_by(probe)) else { continue };
            let [most, fewest] = TILE_CELLS.map(|cells| strip.cells / cells as f64);
            let count: f64 = (strip.length() / (TILE_LENGTH * self.tolerance)).min(most).max(fewest);
            let count: u64 = (count.ceil() as u64).next_power_of_two();
            let is_near = |span: [f64; 2], probe: &_| self.may_reach(&self.sides(strip), span, probe);
            strip.for_each_stretch(wanted, [count, FEWEST_STRETCHES], &is_near, probe, &|number, span, probe| {
                self.visit_stretch(strip, Key::Stretch { owner, strip: index, number, tolerance }, span, probe);
            });
        }
        for (number, cap) in seams.caps.iter().enumerate() {
            if cap.may_reach(probe) {
                self.visit_cap(cap, Key::Cap { owner, number, tolerance }, probe);
            }
        }
    }

    fn visit_stretch(&self, strip: &Strip, key: Key, span: [f64; 2], probe: &mut impl Probe) {
        let renewed = || -> Option<Arc<Bundle>> {
            let sides: Sides<'_> = self.sides(strip);
            self.may_reach(&sides, span, probe).then(|| Zip::new(self, &sides).renewed(key, span))
        };
        let Some(bundle) = self.shelf.current(&key).or_else(renewed) else { return };
        bundle.visit(probe);
        if bundle.has_stamps {
            Zip::new(self, &self.sides(strip)).visit_stamped(span, probe);
        }
    }

    fn sides(&self, strip: &Strip) -> Sides<'_> {
        let mut sides: Sides<'_> = strip.sides(self.scene);
        sides.borders.iter_mut().flat_map(|border| &mut border.relief).for_each(|relief| self.loosen(relief));
        sides
    }

    fn may_reach(&self, sides: &Sides<'_>, span: [f64; 2], probe: &impl Probe) -> bool {
        let depths = sides.borders.iter().flat_map(|border| &border.relief).map(|relief| relief.depth);
        sides.may_reach(span, self.margin(depths.fold(0.0, f64::max)), probe)
    }

    fn visit_cap(&self, cap: &Cap, key: Key, probe: &mut impl Probe) {
        let end = |border: &Border<'_>, end: usize| {
            let mut border: Border<'_> = border.clone();
            border.relief.iter_mut().for_each(|relief| self.loosen(relief));
            Rim::new(self, &border).end(end)
        };
        let renewed = || -> Arc<Bundle> {
            let (mut content, mut has_stamps) = (0, false);
            for (border, end) in cap.borders(self.scene) {
                let (rim, span) = (Rim::new(self, &border), [end as f64; 2]);
                (content, has_stamps) = (mix(content, rim.content(span)), has_stamps || rim.is_stamped(span));
            }
            self.shelf.renewed(key, content, |collector| match has_stamps {
                true => collector.has_stamps = true,
                false => cap.fill(self.scene, end, collector),
            })
        };
        let bundle: Arc<Bundle> = self.shelf.current(&key).unwrap_or_else(renewed);
        if bundle.has_stamps { cap.fill(self.scene, end, probe) } else { bundle.visit(probe) }
    }
}

/// Triangulates a strip. Its spans come from repeated halving of the whole, as those of the full-resolution strip do.
struct Zip<'a> {
    coarse: &'a Coarse<'a>,
    sides: &'a Sides<'a>,
    rims: [Rim<'a>; 2],
}

impl<'a> Zip<'a> {
    fn new(coarse: &'a Coarse<'a>, sides: &'a Sides<'a>) -> Self {
        Self { coarse, sides, rims: sides.borders.each_ref().map(|border| Rim::new(coarse, border)) }
    }

    fn is_stamped(&self, span: [f64; 2]) -> bool {
        self.rims.iter().any(|rim| rim.is_stamped(span))
    }

    fn renewed(&self, key: Key, span: [f64; 2]) -> Arc<Bundle> {
        self.coarse.shelf.renewed(key, mix(self.rims[0].content(span), self.rims[1].content(span)), |collector| {
            let mut open: Vec<[f64; 2]> = vec![span];
            while let Some(span) = open.pop() {
                match self.is_stamped(span) {
                    false => self.fill(span, collector),
                    true if self.sides.is_long(span) => open.extend(halved(span)),
                    true => collector.has_stamps = true,
                }
            }
        })
    }

    /// Passes a probe the stamped parts of a span, which its bundle leaves out.
    fn visit_stamped(&self, span: [f64; 2], probe: &mut impl Probe) {
        if self.is_stamped(span) && self.coarse.may_reach(self.sides, span, probe) {
            match self.sides.is_long(span) {
                true => halved(span).into_iter().for_each(|half| self.visit_stamped(half, probe)),
                false => self.fill(span, probe),
            }
        }
    }

    fn fill(&self, span: [f64; 2], probe: &mut impl Probe) {
        let [own, other] = self.rims.each_ref().map(|rim| rim.segments(span));
        self.fill_between([&own, &other], span, &mut |piece| probe.take(piece));
    }

    fn fill_between(&self, segments: [&[Segment]; 2], span: [f64; 2], take: &mut dyn FnMut(&Piece)) {
        let segments: [&[Segment]; 2] = segments.map(|all| within(all, span));
        // The two triangles between two rungs deviate from the ruled surface by a quarter of the difference between the
        // rungs. The full-resolution strip may deviate by as much the other way.
        let (most_twist, mut is_even) = (2.0 * (1.0 - FACET_SHARE) * self.coarse.tolerance, true);
        let across = |[own, other]: [SurfacePoint; 2]| other.position - own.position;
        for_each_overlap(segments, span, |_, [a, b]| is_even &= across(a).distance(across(b)) <= most_twist);
        if is_even {
            return for_each_overlap(segments, span, |_, rungs| self.sides.bevel(rungs, &mut *take));
        } else if self.sides.is_long(span) {
            return halved(span).into_iter().for_each(|half| self.fill_between(segments, half, take));
        }
        // The strip twists too much, so use the full-resolution strip's rungs, and fill the gaps between those and the
        // rims with fans.
        let [own, other] = self.sides.borders.each_ref().map(|border| border.segments(span));
        for_each_overlap([&own, &other], span, |span, _| {
            let lines: [Vec<SurfacePoint>; 2] = segments.map(|all| {
                let near: &[Segment] = within(all, span);
                let starts = near.iter().map(|it| it.at(it.places[0].max(span[0])));
                starts.chain(near.last().map(|it| it.at(it.places[1].min(span[1])))).collect()
            });
            let ([own_first, .., own_last], [other_first, .., other_last]) = (&lines[0][..], &lines[1][..]) else {
                return;
            };
            self.sides.bevel([[*own_first, *other_first], [*own_last, *other_last]], &mut *take);
            for (side, line) in lines.iter().enumerate() {
                let border: &Border<'_> = &self.sides.borders[side];
                for [a, b, c] in (2..line.len()).map(|last| [line[0], line[last], line[last - 1]]) {
                    let corners = if (side == 0) == self.sides.is_opposed { [a, b, c] } else { [a, c, b] };
                    take(&Piece::new(corners, Kind::Strip { edge: border.edge }, border.slack()));
                }
            }
        });
    }
}

/// Those of the sorted `segments` that overlap a span by more than a point.
fn within(segments: &[Segment], [from, to]: [f64; 2]) -> &[Segment] {
    let segments: &[Segment] = &segments[..segments.partition_point(|it| it.places[0] < to)];
    &segments[segments.partition_point(|it| it.places[1] <= from)..]
}

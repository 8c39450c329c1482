//! The line along which a facet's coarse surface ends at a seam.

use glam::{DVec2, Vec3Swizzles};

use super::Coarse;
use super::layout::{Layout, Leaf};
use super::square::Square;
use crate::height::CellRect;
use crate::query::probe::narrowed;
use crate::surface::{Border, Segment, SurfacePoint};

/// A [`Border`] at a tolerance. It has the same places, from 0 to 1.
pub(super) struct Rim<'a> {
    border: &'a Border<'a>,
    /// `None` on a plain facet.
    layout: Option<Layout<'a>>,
}

impl<'a> Rim<'a> {
    pub fn new(coarse: &'a Coarse<'a>, border: &'a Border<'a>) -> Self {
        Self { border, layout: border.relief.as_ref().map(|relief| Layout::new(coarse, relief)) }
    }

    fn window(&self, layout: &Layout<'_>, span: [f64; 2]) -> CellRect {
        self.border.window(layout.relief, span)
    }

    /// A hash of all the rim's inputs over a span.
    pub fn content(&self, span: [f64; 2]) -> u64 {
        self.layout.as_ref().map_or(0, |layout| layout.content(self.window(layout, span)))
    }

    pub fn is_stamped(&self, span: [f64; 2]) -> bool {
        self.layout.as_ref().is_some_and(|layout| layout.is_stamped(self.window(layout, span)))
    }

    /// The segments that overlap a span, unclipped. Both their starts and their ends ascend. There are none at a hole.
    pub fn segments(&self, span: [f64; 2]) -> Vec<Segment> {
        let Some(layout) = &self.layout else { return self.border.segments(span).into_iter().collect() };
        let mut segments: Vec<Segment> = Vec::new();
        let is_wanted =
            |square: Square| self.across(layout, square).is_some_and(|[from, to]| from <= span[1] && span[0] <= to);
        let mut add = |square: Square, leaf: Leaf| {
            let Leaf::Meshed(sheet) = leaf else {
                let Some([from, to]) = self.across(layout, square) else { return };
                let is_own = |it: &Segment| (from..to).contains(&it.places[0].midpoint(it.places[1]));
                let near = self.border.segments([from.max(span[0]), to.min(span[1])]);
                return segments.extend(near.into_iter().filter(is_own));
            };
            for [a, b, c] in sheet.triangles(false).map(|it| it.map(|vertex| layout.point(square, vertex))) {
                if (b - a).xy().perp_dot((c - a).xy()) > 0.0 {
                    self.border.segments_in(layout.relief, [a, b, c], span, &mut |segment| segments.push(segment));
                }
            }
        };
        Square::over(self.window(layout, span), layout.side)
            .for_each(|tile| layout.for_each_leaf(tile, &is_wanted, &mut add));
        segments.retain(|segment| segment.places[0] < segment.places[1]);
        segments.sort_by(|a, b| a.places[0].total_cmp(&b.places[0]));
        // Rounding can give a triangle that only touches the edge a tiny segment inside another triangle's segment.
        segments.dedup_by(|next, kept| next.places[1] <= kept.places[1]);
        segments
    }

    /// Its point at place 0 or 1, unless there is a hole.
    pub fn end(&self, end: usize) -> Option<SurfacePoint> {
        // Rounding may end a segment or a square just short of that place.
        let (place, room) = (end as f64, 1e-12);
        let segments: Vec<Segment> = self.segments([place - room, place + room]);
        let overlap = |it: &&Segment| it.places[1].min(place + room) - it.places[0].max(place - room);
        let nearest: &Segment = segments.iter().max_by(|a, b| overlap(a).total_cmp(&overlap(b)))?;
        Some(nearest.at(place.clamp(nearest.places[0], nearest.places[1])))
    }

    /// The places between which the edge's line is in a square.
    fn across(&self, layout: &Layout<'_>, square: Square) -> Option<[f64; 2]> {
        let (start, low) = (self.border.grid(0.0), layout.relief.place(square.first));
        let (step, high): (DVec2, DVec2) = (self.border.grid(1.0) - start, low + square.side as f64);
        (0..2).try_fold([f64::NEG_INFINITY, f64::INFINITY], |span, axis| match step[axis] {
            0.0 => (low[axis]..=high[axis]).contains(&start[axis]).then_some(span),
            pace => narrowed(span, start[axis], pace.recip(), [low[axis], high[axis]]),
        })
    }
}

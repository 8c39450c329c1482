//! The windows of a facet that a probe may reach, nearest first.

use glam::{DVec2, DVec3, I64Vec2};

use super::probe::{Hull, PADDING, Probe};
use super::sweep::halves_along;
use crate::height::CellRect;
use crate::scene::{Chart, GridSteps, box_around};
use crate::surface::Displaced;

/// Within squares of this many cells a side, searching nearest first is not worth its cost.
pub(super) const SMALLEST_SQUARE: i64 = 4;

/// The intersection of two windows, which may be empty.
pub(super) fn overlap(a: CellRect, b: CellRect) -> CellRect {
    CellRect { first: a.first.max(b.first), last: a.last.min(b.last) }
}

#[inline]
pub(super) fn has_cells(window: CellRect) -> bool {
    window.first.cmplt(window.last).all()
}

/// A window rounded out to multiples of `side`, which is a power of two.
#[inline]
pub(super) fn aligned(window: CellRect, side: i64) -> CellRect {
    CellRect { first: window.first & -side, last: (window.last + side - 1) & -side }
}

impl Displaced<'_> {
    /// Passes a probe the cells that may touch it. `bounds` must contain the whole relief.
    pub(super) fn search<P: Probe>(&self, bounds: [DVec3; 2], probe: &mut P) {
        if let Some(window) = probe.within(bounds).and_then(|near| self.cells_near(near)) {
            self.search_where(window, |_| true, probe);
        }
    }

    /// As [`search`](Self::search) within one window. A [smallest square](SMALLEST_SQUARE) is searched only if `wanted`
    /// accepts it and every window that encloses it.
    pub(super) fn search_where<P: Probe>(&self, window: CellRect, wanted: impl Fn(CellRect) -> bool, probe: &mut P) {
        let is_small = |window: CellRect| spread(window).max_element() < SMALLEST_SQUARE;
        self.nearest_first(window, 0.0, probe, &mut |window, probe| match wanted(window) {
            true if is_small(window) => {
                self.sweep(window, probe);
                false
            }
            is_wanted => is_wanted,
        });
    }

    /// A window around all the cells whose relief can be in a box, if there are any.
    #[inline]
    pub(super) fn cells_near(&self, [low, high]: [DVec3; 2]) -> Option<CellRect> {
        let chart: &Chart = &self.facet.chart;
        let lean: f64 = if chart.is_curved() { 2.0 } else { chart.direction.base.distance(self.facet.normal) };
        let slide: f64 = if self.trims.mitres.is_empty() { 0.0 } else { self.trims.room.slide(self.depth) };
        let half: DVec3 = (high - low) / 2.0 + self.depth * (lean + PADDING) + slide + self.slack;
        let steps: GridSteps = GridSteps::new(chart);
        let middle: DVec2 = steps.of(low.midpoint(high) - chart.position.base) + chart.origin;
        let spread: DVec2 = DVec3::AXES.iter().map(|&axis| steps.of(axis * half).abs()).sum::<DVec2>() + 0.5;
        let window: CellRect = overlap(CellRect::around(middle - spread, middle + spread), self.cells);
        has_cells(window).then_some(window)
    }

    /// The distance at which a probe first comes within `margin` of the relief in a window.
    pub(super) fn entered_by(&self, window: CellRect, margin: f64, probe: &impl Probe) -> Option<f64> {
        let offsets: [f64; 2] = self.touches(window).then(|| self.offsets(window))??;
        let prism: [DVec3; 8] = self.prism(window, offsets);
        let points: [DVec3; 8] = prism.map(|point| self.position(point));
        let edges: [DVec3; 3] = [1, 2, 4].map(|corner| points[corner] - points[0]);
        let hull: Hull<'_> =
            Hull { points: &points, margin: self.slide(&prism).world + self.slack + margin, edges: &edges };
        probe.enters(box_around(points, hull.margin)).filter(|_| probe.reaches(&hull))
    }

    /// Calls `visit` with a window. If it returns true, recurses into each half that the probe comes within `margin`
    /// of, nearer half first.
    pub(super) fn nearest_first<P: Probe>(
        &self,
        window: CellRect,
        margin: f64,
        probe: &mut P,
        visit: &mut impl FnMut(CellRect, &mut P) -> bool,
    ) {
        if !visit(window, probe) {
            return;
        }
        let halves: [CellRect; 2] = halves_along(window, usize::from(spread(window).y > spread(window).x));
        let distances: [Option<f64>; 2] = halves.map(|half| self.entered_by(half, margin, probe));
        let nearer: usize = usize::from(distances[1] < distances[0]);
        for half in [nearer, 1 - nearer] {
            if distances[half].is_some_and(|distance| distance <= probe.limit()) {
                self.nearest_first(halves[half], margin, probe, visit);
            }
        }
    }
}

/// For each axis, a number that is less than a power of two exactly if the window fits in one aligned block of that
/// size.
fn spread(window: CellRect) -> I64Vec2 {
    (window.first ^ (window.last - 1)).map(|bits| if bits < 0 { i64::MAX } else { bits })
}

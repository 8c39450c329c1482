//! Carries a ray into a facet's grid space, where it is a line on a flat facet and a curve on a curved one.

use glam::{DVec3, DVec4, Vec3Swizzles};

use super::cast::Cast;
use super::probe::{Flaps, Probe};
use super::sweep::halves;
use super::tube::Tube;
use crate::height::CellRect;
use crate::scene::Chart;
use crate::surface::{Displaced, Mitre, lesser};

/// A tube with a larger radius than this, in cells, is fitted again to a smaller window before it is marched along.
const WIDEST_TUBE: f64 = 0.35;
/// A window this small is not worth that.
const FEWEST_CELLS: i64 = 2;

impl Displaced<'_> {
    /// Hands a ray the cells that it may hit where no mitre has moved them.
    #[inline]
    pub(super) fn trace(&self, cast: &mut Cast<'_>) -> Flaps {
        let Some(offsets) = self.all_offsets() else { return Flaps::Done };
        let Some(tube) = self.tube(self.grid_box(self.cells, offsets), cast) else {
            self.sweep(self.cells, cast);
            return Flaps::Done;
        };
        self.follow(self.cells, offsets, tube, cast);
        // On a curved facet, the tube does not hold where flaps have left the footprint.
        let may_meet_flaps = || {
            let span: Option<[f64; 2]> = tube.between(2, offsets, [tube.span[0], lesser(tube.span[1], cast.limit())]);
            self.facet.chart.is_curved() || span.is_some_and(|span| !self.mitres_near(&Tube { span, ..tube }).is_empty())
        };
        if !self.trims.mitres.is_empty() && may_meet_flaps() { Flaps::Left } else { Flaps::Done }
    }

    /// The lowest and the highest corner of a window between two offsets.
    #[inline]
    pub(super) fn grid_box(&self, window: CellRect, [low, high]: [f64; 2]) -> [DVec3; 2] {
        [self.place(window.first).extend(low), self.place(window.last).extend(high)]
    }

    /// Searches a window, given bounds on all its offsets and a tube that holds there.
    fn follow(&self, window: CellRect, offsets: [f64; 2], mut tube: Tube, cast: &mut Cast<'_>) {
        let Some(span) = tube.through(self.grid_box(window, offsets)) else { return };
        tube.span = span;
        if tube.radius.xy().max_element() <= WIDEST_TUBE || window.cells().max_element() <= FEWEST_CELLS {
            return self.march_before(&self.trims.mitres, window, &tube, cast);
        }
        // The error of a tube is the product of the window's width and depth, and the tube itself bounds both.
        let [low, high] = tube.bounds();
        let near: CellRect = self.under(&tube, window);
        let offsets: [f64; 2] = [offsets[0].max(low.z), offsets[1].min(high.z)];
        let mut refit = |window: CellRect| {
            if let Some([low, high]) = self.offsets(window).filter(|_| self.touches(window))
                && low.max(offsets[0]) <= high.min(offsets[1])
            {
                match self.tube(self.grid_box(window, [low, high]), cast) {
                    Some(tube) => self.follow(window, [low, high], tube, cast),
                    None => self.sweep(window, cast),
                }
            }
        };
        if near.cells().max_element() <= (window.cells().max_element() / 2).max(FEWEST_CELLS) {
            return refit(near);
        }
        let [first, second] = halves(near);
        let backwards: bool = tube.step.xy().dot((second.first - first.first).as_dvec2()) < 0.0;
        if backwards { [second, first] } else { [first, second] }.into_iter().for_each(refit);
    }

    /// Marches the parts of a tube that are behind none of some mitres. What stood behind one has been moved away.
    #[inline]
    fn march_before(&self, mitres: &[Mitre], window: CellRect, tube: &Tube, cast: &mut Cast<'_>) {
        let ends: [DVec3; 2] = tube.span.map(|t| tube.start + tube.step * t);
        for (index, mitre) in mitres.iter().enumerate().filter(|(_, it)| it.least_clearance(ends) < 0.0) {
            let behind = |span: [f64; 2], plane: DVec4| {
                tube.across(plane, [f64::NEG_INFINITY, -mitre.thickness() - 2.0 * tube.blur(plane)], span)
            };
            let Some([first, last]) = mitre.planes().try_fold(tube.span, behind) else { continue };
            for span in [[tube.span[0], first], [last, tube.span[1]]].into_iter().filter(|span| span[0] < span[1]) {
                self.march_before(&mitres[index + 1..], window, &Tube { span, ..*tube }, cast);
            }
            return;
        }
        self.march(window, tube, cast);
    }

    /// The ray in the affine space that fits a box of grid space at its middle, and how far off that can be in the box.
    /// `None` where the direction lies in the facet's plane.
    #[inline]
    pub(super) fn tube(&self, [low, high]: [DVec3; 2], cast: &Cast<'_>) -> Option<Tube> {
        let chart: &Chart = &self.facet.chart;
        let (middle, half) = (low.midpoint(high), (high - low) / 2.0);
        let [u, v] =
            [chart.position.du + chart.direction.du * middle.z, chart.position.dv + chart.direction.dv * middle.z];
        let up: DVec3 = chart.direction.at(middle.xy());
        let scale: f64 = u.cross(v).dot(up).recip();
        let rows: [DVec3; 3] = [v.cross(up) * scale, up.cross(u) * scale, u.cross(v) * scale];
        let solve = |vector: DVec3| DVec3::new(rows[0].dot(vector), rows[1].dot(vector), rows[2].dot(vector));
        let gain: DVec3 = DVec3::from(rows.map(|row| row.abs().element_sum()));
        // A comparison that NaN fails.
        let sound: bool = gain.z < 1e3;
        let mut radius: DVec3 = gain * (2.0 * (self.slack + cast.slack));
        if chart.is_curved() {
            radius += (solve(chart.direction.du).abs() * half.x + solve(chart.direction.dv).abs() * half.y) * half.z;
        }
        let start: DVec3 = middle + solve(cast.ray.origin - self.position(middle));
        (sound && radius.is_finite()).then(|| Tube::new(start, solve(cast.ray.direction), radius, cast.span))
    }
}

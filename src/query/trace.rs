//! Carries a ray into a facet's grid space, where it is a line on a flat facet and a curve on a curved one.

use glam::{DVec2, DVec3, DVec4, Vec3Swizzles, Vec4Swizzles};
use smallvec::SmallVec;

use super::cast::Cast;
use super::probe::{Probe, narrowed, slowness};
use super::sweep::halves;
use super::tube::Tube;
use crate::height::CellRect;
use crate::scene::Chart;
use crate::surface::{Displaced, Mitre, greater, lesser};

/// A tube with a larger radius than this, in cells, is fitted again to a smaller window before it is marched along.
const WIDEST_TUBE: f64 = 0.35;
/// A window this small is not worth that.
const FEWEST_CELLS: i64 = 2;

impl Displaced<'_> {
    /// Hands a ray the cells that it may hit.
    #[inline]
    pub(super) fn trace(&self, cast: &mut Cast<'_>) {
        let Some(range) = self.samples.extent().range() else { return };
        let offsets: [f64; 2] = self.facet.pressed_anywhere(self.offsets_of(self.cells, range));
        self.follow(self.cells, offsets, cast);
        if !self.trims.mitres.is_empty() {
            self.trace_flaps(offsets, cast);
        }
    }

    /// Searches the part of a window that no mitre moves. `offsets` bound all of the window.
    fn follow(&self, window: CellRect, offsets: [f64; 2], cast: &mut Cast<'_>) {
        let Some(mut tube) = self.tube(window, offsets, DVec2::ZERO, cast) else { return self.sweep(window, cast) };
        let (low, high) = (self.place(window.first).extend(offsets[0]), self.place(window.last).extend(offsets[1]));
        let Some(span) = tube.through([low, high]) else { return };
        tube.span = span;
        if tube.radius.xy().max_element() <= WIDEST_TUBE || window.cells().max_element() <= FEWEST_CELLS {
            return self.march(window, &tube, cast);
        }
        // The error of a tube is the product of the window's width and depth, and the tube itself bounds both.
        let [low, high] = tube.bounds();
        let near: CellRect = self.under(&tube, window);
        let offsets: [f64; 2] = [offsets[0].max(low.z), offsets[1].min(high.z)];
        let mut refit = |window: CellRect| {
            if let Some([low, high]) = self.offsets(window).filter(|_| self.touches(window))
                && low.max(offsets[0]) <= high.min(offsets[1])
            {
                self.follow(window, [low, high], cast);
            }
        };
        if near.cells().max_element() <= (window.cells().max_element() / 2).max(FEWEST_CELLS) {
            return refit(near);
        }
        let [first, second] = halves(near);
        let backwards: bool = tube.step.xy().dot((second.first - first.first).as_dvec2()) < 0.0;
        if backwards { [second, first] } else { [first, second] }.into_iter().for_each(refit);
    }

    /// The ray in the affine space that fits a box of grid space at its middle, and how far off that can be in the box
    /// and `beyond` it. `None` where the direction lies in the facet's plane.
    #[inline]
    fn tube(&self, window: CellRect, [low, high]: [f64; 2], beyond: DVec2, cast: &Cast<'_>) -> Option<Tube> {
        let chart: &Chart = &self.facet.chart;
        let half: DVec3 = window.cells().as_dvec2().extend(high - low) / 2.0;
        let middle: DVec3 = self.place(window.first).extend(low) + half;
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
            let reach: DVec2 = half.xy() + beyond;
            radius += (solve(chart.direction.du).abs() * reach.x + solve(chart.direction.dv).abs() * reach.y) * half.z;
        }
        let start: DVec3 = middle + solve(cast.ray.origin - self.position(middle));
        (sound && radius.is_finite()).then(|| Tube::new(start, solve(cast.ray.direction), radius, cast.span))
    }

    /// Searches what the mitres moved. It lies on their planes, so it can be hit only where the ray crosses one, and
    /// it came from the cells between that point and the edge.
    fn trace_flaps(&self, offsets: [f64; 2], cast: &mut Cast<'_>) {
        let steepest: f64 = self.trims.mitres.iter().map(|mitre| mitre.slope.abs()).fold(0.0, greater);
        let slide: f64 = self.trims.room.slide(self.depth);
        let Some(span) = cast.through(self.facet.bounds(slide + 2.01 * self.depth)) else { return };
        if !self.has_room_for(steepest) {
            // What stopped short of its plane can be anywhere on the way there.
            return self.sweep(self.cells, cast);
        }
        let curved: bool = self.facet.chart.is_curved();
        let beyond: DVec2 = if curved { self.slide(&self.prism(self.cells, offsets)).cells } else { DVec2::ZERO };
        // Without a tube, the whole relief has been swept.
        let Some(tube) = self.tube(self.cells, offsets, beyond, cast) else { return };
        let Some(span) = tube.between(2, offsets, span) else { return };
        let within = |plane: DVec4, span: [f64; 2], [low, high]: [f64; 2]| -> Option<[f64; 2]> {
            let (start, blur) = (plane.dot(tube.start.extend(1.0)), plane.xyz().abs().dot(tube.radius));
            narrowed(span, start, slowness(plane.xyz().dot(tube.step)), [low - blur, high + blur])
        };
        let cell: f64 = (self.facet.chart.position.du.abs() + self.facet.chart.position.dv.abs()).element_sum();
        let is_near = |mitre: &&Mitre| -> bool {
            curved || mitre.least_clearance(span.map(|t| tube.start + tube.step * t)) <= 2.0 * (cell + slide)
        };
        let mitres: SmallVec<[&Mitre; 4]> = self.trims.mitres.iter().filter(is_near).collect();
        for (index, mitre) in mitres.iter().enumerate() {
            // Where two mitres meet, one may push what the other moved, and a triangle may span both planes.
            for other in &mitres[..index] {
                let is_simple: bool =
                    !mitre.has_ends() && !other.has_ends() && self.has_room_for(mitre.slope.hypot(other.slope));
                let share: f64 = if is_simple { lesser(1.0, 8.0 * other.cosine_to(mitre).abs()) } else { 1.0 };
                let push: f64 = self.depth * (mitre.slope.abs() + other.slope.abs()) * share;
                let zone: [f64; 2] = [-cell - push, cell + push];
                if within(mitre.plane(), span, zone).and_then(|span| within(other.plane(), span, zone)).is_some() {
                    return self.sweep(self.cells, cast);
                }
            }
            // Rounding may leave a vertex as far off the plane as a crease's epsilon.
            let thickness: f64 = 1e-6 / mitre.inward.length();
            for crossing in mitre.planes().filter_map(|plane| within(plane, span, [-thickness, thickness])) {
                let [low, high] = Tube { span: crossing, ..tube }.bounds();
                let (middle, radius) = (low.midpoint(high), (high - low) / 2.0);
                let width: f64 = mitre.slope.abs() * radius.z - mitre.slope * middle.z + thickness;
                if width >= 0.0 && crossing[0] <= cast.limit() {
                    // It runs up to zero, so that no part of it is past the nearest hit.
                    self.march(self.cells, &Tube::new(middle, mitre.inward.extend(0.0), radius, [-width, 0.0]), cast);
                }
            }
        }
    }
}

//! A ray's search of the *flaps*: the triangles that the mitres have moved.
//!
//! Most flaps lie on the plane of their mitre, and are found from the point where the ray crosses that plane. At
//! corners, on curved facets and where a slide stops short, windows are halved recursively and tested with bounds on
//! their mitred positions.

use glam::{DVec2, DVec3, DVec4, I64Vec2};
use smallvec::SmallVec;

use super::cast::Cast;
use super::fit::Fit;
use super::probe::Probe;
use super::sweep::halves;
use super::tube::Tube;
use crate::height::CellRect;
use crate::surface::{Displaced, Mitre, Parcel, SQUARE, greater, lesser};

/// The thickness of a mitre's plane, in cells. It exceeds a crease's epsilon, which is how far rounding may leave a
/// vertex off the plane.
const THICKNESS: f64 = 1e-6;
/// If a ray crosses a plane's thickness within this many cells, it hits all the flaps on that plane at the same point.
const SHORTEST_CROSSING: f64 = 1e-3;
/// A tube with a larger radius, in cells, finds too many cells on a plane.
const WIDEST_TUBE: f64 = 1.0;
/// A facet with more mitres than this has too many pairs to compare, so its flaps are assumed to be anywhere near the
/// mitres.
const MOST_COMPARED: usize = 16;

impl Displaced<'_> {
    /// Bounds on the clearance of a flap from the plane of a mitre that moved it, given the longest slide.
    pub(super) fn flap_clearances(&self, slide: f64) -> [f64; 2] {
        let (mitres, cell): (&[Mitre], f64) = (&self.trims.mitres, self.cell_size());
        let pairs = || (0..mitres.len()).flat_map(|last| mitres[..last].iter().map(move |it| (it, &mitres[last])));
        let pairs = || pairs().filter(|(a, b)| self.may_share(a, b, slide));
        let is_square = |(a, b): (&Mitre, &Mitre)| a.cosine_to(b).abs() <= SQUARE && self.are_simple(a, b);
        let is_even: bool = mitres.len() <= MOST_COMPARED
            && mitres.iter().all(|it| self.has_room_for(it.slope) && !it.has_ends())
            && pairs().all(is_square);
        // A flap stays on or behind its plane, unless another mitre pushes it the same way.
        let may_leave: bool = mitres.len() > MOST_COMPARED || pairs().any(|(a, b)| a.cosine_to(b) > SQUARE);
        [if is_even { -cell } else { f64::NEG_INFINITY }, if may_leave { cell + 2.0 * slide } else { cell }]
    }

    /// False only if two mitres are too far apart to move any point in common.
    fn may_share(&self, a: &Mitre, b: &Mitre, slide: f64) -> bool {
        let reach: f64 = 2.0 * (slide + self.depth * (a.slope.abs() + b.slope.abs())) + self.cell_size();
        self.facet.footprint().any(|corner| a.distance.at(corner) + b.distance.at(corner) <= reach)
    }

    /// Whether two mitres both have no ends, and there is room to slide a point by one and then by the other.
    fn are_simple(&self, a: &Mitre, b: &Mitre) -> bool {
        !a.has_ends() && !b.has_ends() && self.has_room_for(DVec2::new(a.slope, b.slope).length())
    }

    /// An upper bound on the width of a cell, in world units.
    #[inline]
    fn cell_size(&self) -> f64 {
        (self.facet.chart.position.du.abs() + self.facet.chart.position.dv.abs()).element_sum()
    }

    /// Passes a ray the cells whose flaps it may hit. `tube` must be valid for the whole shell.
    pub(super) fn trace_flaps(&self, tube: &Tube, cast: &mut Cast<'_>) {
        let Some(offsets) = self.all_offsets() else { return };
        let Some(span) = tube.between(2, offsets, tube.span) else { return };
        let (tube, slide) = (Tube { span, ..*tube }, self.trims.room.slide(self.depth));
        let reach = |mitre: &Mitre| 2.0 * (self.cell_size() + slide + tube.blur(mitre.plane()));
        let is_near = |it: &&Mitre| self.facet.chart.is_curved() || it.least_clearance(tube.ends()) <= reach(it);
        let mitres: SmallVec<[&Mitre; 4]> = self.trims.mitres.iter().filter(is_near).collect();
        if self.meets_planes_alone(&mitres, &tube) {
            return mitres.iter().for_each(|mitre| self.trace_planes(mitre, &tube, cast));
        }
        let Some(span) = self.span_near_planes(&mitres, &tube) else { return };
        let tube: Tube = Tube { span, ..tube };
        let radius: DVec3 = tube.radius + self.slide(&self.prism(self.cells, offsets)).cells.extend(0.0);
        self.trace_parcels(self.under(&Tube { radius, ..tube }, self.cells), &tube, cast);
    }

    /// Whether all the flaps that a tube can meet lie on the planes of their mitres.
    fn meets_planes_alone(&self, mitres: &[&Mitre], tube: &Tube) -> bool {
        // Where two mitres meet, one may push points that the other has moved, and a triangle may span both planes.
        let meets_corner = |mitre: &Mitre, other: &Mitre| -> bool {
            let share: f64 =
                if self.are_simple(mitre, other) { lesser(1.0, 8.0 * other.cosine_to(mitre).abs()) } else { 1.0 };
            let width: f64 = self.cell_size() + self.depth * (mitre.slope.abs() + other.slope.abs()) * share;
            let zone = |mitre: &Mitre, span: [f64; 2]| tube.across(mitre.plane(), [-width, width], span);
            zone(mitre, tube.span).and_then(|span| zone(other, span)).is_some()
        };
        tube.width() <= WIDEST_TUBE
            && mitres.iter().enumerate().all(|(index, mitre)| {
                self.has_room_for(mitre.slope) && !mitres[..index].iter().any(|other| meets_corner(mitre, other))
            })
    }

    /// The part of a tube's span that is close enough to a mitre's plane to meet that mitre's flaps.
    fn span_near_planes(&self, mitres: &[&Mitre], tube: &Tube) -> Option<[f64; 2]> {
        let Some(shortfall) = self.trims.shortfall(mitres, self.depth) else { return Some(tube.span) };
        let (cell, may_leave) = (self.cell_size(), matches!(mitres, [a, b] if a.cosine_to(b) > SQUARE));
        let near = |mitre: &&Mitre| -> Option<[f64; 2]> {
            let farthest: DVec4 = mitre.plane() - DVec4::Z * shortfall.copysign(mitre.slope);
            let span: [f64; 2] = tube.across(farthest, [-cell, f64::INFINITY], tube.span)?;
            if may_leave { Some(span) } else { tube.across(mitre.plane(), [f64::NEG_INFINITY, cell], span) }
        };
        mitres.iter().filter_map(near).reduce(|a, b| [lesser(a[0], b[0]), greater(a[1], b[1])])
    }

    /// Searches the flaps on a mitre's planes. They can be hit only where the ray crosses a plane, and come from the
    /// cells between that point and the edge.
    fn trace_planes(&self, mitre: &Mitre, tube: &Tube, cast: &mut Cast<'_>) {
        let cell: f64 = mitre.inward.length().recip();
        let thickness: f64 = THICKNESS * cell;
        for plane in mitre.planes() {
            let span: [f64; 2] = cast.left_of(tube.span);
            let Some(crossing) = tube.across(plane, [-thickness, thickness], span) else { continue };
            let [low, high] = Tube { span: crossing, ..*tube }.bounds();
            let (middle, radius) = (low.midpoint(high), (high - low) / 2.0);
            let width: f64 = mitre.slope.abs() * radius.z - mitre.slope * middle.z + thickness;
            if width < 0.0 {
                continue;
            }
            // The row's span ends at zero, so that the ray's limit never clips it.
            let row: Tube = Tube::new(middle, mitre.inward.extend(0.0), radius, [-width, 0.0]);
            match crossing[1] - crossing[0] <= SHORTEST_CROSSING * cell {
                true => cast.take_any(crossing, |cast| self.march(self.cells, &row, cast)),
                false => self.march(self.cells, &row, cast),
            }
        }
    }

    /// Halves a window recursively, nearer half first, while the ray meets the `Parcel`s that bound its mitred
    /// triangles.
    fn trace_parcels(&self, window: CellRect, tube: &Tube, cast: &mut Cast<'_>) {
        if window.cells() == I64Vec2::ONE {
            return self.hand_cell(window.first, self.samples.cell(window.first), cast);
        }
        let halves: [CellRect; 2] = halves(window);
        let distances: [f64; 2] = halves.map(|half| self.distance_to_flaps(half, tube, cast));
        let nearer: usize = usize::from(distances[1] < distances[0]);
        for half in [nearer, 1 - nearer] {
            if distances[half] <= cast.limit().min(f64::MAX) {
                self.trace_parcels(halves[half], tube, cast);
            }
        }
    }

    /// A lower bound on the distance to any flap of a window. It is infinite if the ray misses them all.
    fn distance_to_flaps(&self, window: CellRect, tube: &Tube, cast: &Cast<'_>) -> f64 {
        let Some(offsets) = self.touches(window).then(|| self.close_offsets(window)).flatten() else {
            return f64::INFINITY;
        };
        let half: DVec2 = window.cells().as_dvec2() / 2.0;
        let (middle, half) = (self.place(window.first) + half, half + THICKNESS);
        let distance = |offsets: [f64; 2]| -> Option<f64> {
            let span: [f64; 2] = tube.between(2, offsets, cast.left_of(tube.span))?;
            self.distance_to(&Parcel::new(middle, [half * DVec2::X, half * DVec2::Y], offsets), tube, span, cast)
        };
        self.between_creases(middle, half, offsets).into_iter().filter_map(distance).fold(f64::INFINITY, lesser)
    }

    /// Splits a range of offsets over a rectangle at the mitres' creases, so that each triangle there is within one
    /// part.
    fn between_creases(&self, middle: DVec2, half: DVec2, offsets: [f64; 2]) -> SmallVec<[[f64; 2]; 4]> {
        let mut parts: SmallVec<[[f64; 2]; 4]> = SmallVec::from_slice(&[offsets]);
        for Mitre { distance, slope, .. } in &self.trims.mitres {
            let spread: f64 = DVec2::new(distance.du, distance.dv).abs().dot(half) / slope.abs();
            let [first, last] = [-spread, spread].map(|side| side - distance.at(middle) / slope);
            if let Some(part) = parts.iter_mut().find(|[low, high]| *low < first && last < *high) {
                let upper: [f64; 2] = [first, std::mem::replace(&mut part[1], last)];
                parts.push(upper);
            }
        }
        parts
    }

    /// The first distance in `span` at which the ray is inside the mitred form of the parcel `home`. `None` if the ray
    /// misses it, or no mitre moves it.
    fn distance_to(&self, home: &Parcel, tube: &Tube, span: [f64; 2], cast: &Cast<'_>) -> Option<f64> {
        let (parcel, acting) = self.trims.mitred_parcel(home);
        let refitted: Option<Tube> = self.refitted(&parcel, acting.first()?, span, cast);
        let tube: &Tube = refitted.as_ref().unwrap_or(tube);
        let within = |span: [f64; 2], measure: DVec2| -> Option<[f64; 2]> {
            // The plane is tilted with the parcel, so the bound is as tight for a deep parcel as for a shallow one.
            let (lean, spread) = (measure.dot(parcel.lean()), parcel.spread(measure));
            let (normal, spread) = match parcel.rise > 1e-3 * lean.abs() {
                true => (measure.extend(-lean / parcel.rise), spread),
                false => (measure.extend(0.0), spread + lean.abs()),
            };
            let plane: DVec4 = normal.extend(-normal.dot(parcel.middle));
            tube.across(plane, [-spread, spread], span)
        };
        let span: [f64; 2] = tube.between(2, [-1.0, 1.0].map(|side| parcel.middle.z + parcel.rise * side), span)?;
        let mut measures = acting.iter().flat_map(|it| [DVec2::new(it.distance.du, it.distance.dv), it.along]);
        measures.try_fold(span, within).map(|span| span[0])
    }

    /// On a curved facet, a tube that is valid inside a parcel. `mitre` may be any of the facet's mitres.
    fn refitted(&self, parcel: &Parcel, mitre: &Mitre, span: [f64; 2], cast: &Cast<'_>) -> Option<Tube> {
        if !self.facet.chart.is_curved() {
            return None;
        }
        let sides: DVec3 = DVec3::AXES.iter().map(|&side| (parcel.at(side.into()) - parcel.middle).abs()).sum();
        let half: DVec3 = sides + self.slide_of(parcel.error(mitre)).cells.extend(0.0);
        Fit::new(self, [parcel.middle - half, parcel.middle + half], 0.0).map(|fit| fit.tube(span, cast))
    }
}

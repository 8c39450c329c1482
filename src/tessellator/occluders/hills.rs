//! A terrain's hills as occluders.
//!
//! ```text
//!   eye ●╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╱│╲  top       The ground around the eye is cut into sectors, and each is scanned
//!         ╲╌╌╌╌╌╌╌╌     ╱  │  ╲           outwards. A line of sight that has been above the ground, and is later
//!   ‾‾‾‾╲___       ╌╌╌╱╌╌╌╌│    ╲___      below it, has hit a front face. So an upright curtain inside a hill hides
//!           ‾‾‾‾‾‾‾‾‾     clear           what is behind it, from the lowest line that was clear up to its top.
//! ```
//!
//! A line of sight is given by its *slope*: the offset that it gains for each unit along a side of its sector.

use std::f64::consts::PI;

use glam::{DMat3, DVec2, DVec3};

use super::canvas::{Canvas, Figure, Rule, Shape};
use super::stage::Stage;
use crate::field::Field;
use crate::geometry::{Aabb, Side};
use crate::height::{CellRect, Extent};
use crate::scene::{Facet, FacetId, Material};
use crate::surface::Trims;
use crate::tessellator::view::{Camera, Depths, LEAST_SLANT};

/// The number of sectors across the picture. A full circle around the eye has twice as many.
const SECTORS: u32 = 40;
/// Each sector overlaps the next by this share of its width, so that no cell falls between them.
const OVERLAP: f64 = 0.35;
/// The factor by which the distance grows per step. The second applies to ground that is seen below the slope
/// [`STEEP`], which seldom hides anything.
const GROWTH: [f64; 2] = [1.07, 1.5];
const STEEP: f64 = -0.7;
/// A curtain over at most this many samples reads them directly. A wider one uses the pyramid's bounds, in [`PARTS`]
/// parts.
const MOST_READ: i64 = 100;
const PARTS: u32 = 4;
/// Between samples, a mesh can err by this many times its error at them.
const HIDDEN_ERROR: f64 = 2.0;

/// A flat, untrimmed and unclipped facet of terrain, seen by a perspective camera.
pub(super) struct Hills<'a> {
    camera: &'a Camera,
    facet: &'a Facet,
    material: &'a Material,
    heights: Field<'a>,
    /// Maps a world vector to grid coordinates and offset.
    to_grid: DMat3,
    /// The eye in grid coordinates and offset, relative to the chart's origin.
    eye: DVec3,
    /// The mesh's largest error across the line of sight, per unit of distance.
    error: f64,
    /// The stage's leeway, in grid coordinates and offset.
    leeway: DVec3,
}

/// A wedge of ground around the eye. Its sides are unit vectors in the facet's plane, counter-clockwise.
struct Sector {
    sides: [DVec3; 2],
    /// The sides in grid coordinates.
    steps: [DVec2; 2],
}

impl<'a> Hills<'a> {
    /// `error` is the frame's, in pixels.
    pub fn new(stage: Stage<'a>, id: FacetId, error: f64) -> Option<Self> {
        let (Stage { scene, camera, leeway, .. }, facet) = (stage, stage.scene.facet(id));
        let (material, chart) = (scene.material_of(facet), &facet.chart);
        if !(material.terrain && camera.perspective && facet.has_own_relief() && stage.is_opaque(id, material)) {
            return None;
        }
        let shell: Aabb = Aabb::from_points(facet.shell(facet.pressed_anywhere(scene.offsets(facet).0)));
        let is_whole: bool = camera.clip_planes.iter().all(|plane| plane.side_of_box(&shell) == Side::Front);
        let is_flat: bool = !chart.is_curved() && chart.direction.base.dot(facet.normal) > 0.5;
        let to_grid: DMat3 = DMat3::from_cols(chart.position.du, chart.position.dv, chart.direction.base).inverse();
        let (eye, heights) = (to_grid * (camera.eye - chart.position.base), material.field()?);
        let error: f64 = HIDDEN_ERROR * error / camera.focal;
        let rows: DMat3 = to_grid.transpose();
        let leeway: DVec3 = DVec3::from([rows.x_axis, rows.y_axis, rows.z_axis].map(DVec3::length)) * leeway;
        (is_whole && is_flat && eye.is_finite() && Trims::steady_of(scene, id).is_empty()).then_some(Self {
            camera,
            facet,
            material,
            heights,
            to_grid,
            eye,
            error,
            leeway,
        })
    }

    pub fn draw(&self, canvas: &mut Canvas, depths: &mut Depths) {
        let (axes, normal) = (self.camera.axes, self.facet.normal);
        let on_plane = |ray: DVec3| ray - self.up() * (self.to_grid * ray).z;
        let through = |place: DVec2| on_plane(axes * place.extend(-1.0));
        let ahead: DVec3 =
            through(self.camera.shift).try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
        let (left, corners) = (normal.cross(ahead), self.camera.corners(0.0).map(through));
        let angles: [f64; 4] = corners.map(|ray| ray.dot(left).atan2(ray.dot(ahead)));
        let (first, last, count) = match angles.iter().all(|angle| angle.abs() < 0.49 * PI) {
            true => (angles.into_iter().fold(PI, f64::min), angles.into_iter().fold(-PI, f64::max), SECTORS),
            false => (-PI, PI, 2 * SECTORS),
        };
        let (width, mut samples) = ((last - first) / f64::from(count), Vec::new());
        for index in (0..count).map(f64::from) {
            let sides: [DVec3; 2] = [index - OVERLAP, index + 1.0 + OVERLAP].map(|place| {
                let (sin, cos) = (first + place * width).sin_cos();
                ahead * cos + left * sin
            });
            let sector: Sector = Sector { sides, steps: sides.map(|side| (self.to_grid * side).truncate()) };
            self.follow(&sector, &mut samples, |distance, slopes| {
                canvas.draw(&self.curtain(&sector, distance, slopes, depths), depths);
            });
        }
    }

    fn up(&self) -> DVec3 {
        self.facet.chart.direction.base
    }

    /// The length of a grid step in cells of the base map. Layers are too fine to hide anything.
    fn base_cells(&self, step: DVec2) -> f64 {
        (step * self.material.composite.as_ref().map_or(DVec2::ONE, |it| it.base.placed().ruler.step)).length()
    }

    /// The distances between which both sides of a sector are over the facet, and beyond the near plane.
    fn reach(&self, sector: &Sector) -> [f64; 2] {
        let beyond_near: f64 = 2.5 * self.camera.near * self.camera.secant();
        let (mut from, mut to) = (beyond_near.max(0.25 / self.base_cells(sector.steps[0])), f64::INFINITY);
        for edge in 0..self.facet.corners.len() {
            let [start, end] = self.facet.edge(edge).map(|corner| corner.grid - self.facet.chart.origin);
            let inward: DVec2 = (end - start).perp() * if self.facet.flipped { 1.0 } else { -1.0 };
            for rate in sector.steps.map(|step| inward.dot(step)) {
                let distance: f64 = (inward.dot(start - self.eye.truncate())
                    + inward.abs().dot(self.leeway.truncate()))
                    / rate.abs().max(f64::MIN_POSITIVE);
                (from, to) = if rate >= 0.0 { (from.max(distance), to) } else { (from, to.min(-distance)) };
            }
        }
        [from, to]
    }

    /// Calls `curtain` with the distance, and the lowest and highest slope, of each crest.
    fn follow(&self, sector: &Sector, samples: &mut Vec<f32>, mut curtain: impl FnMut(f64, [f64; 2])) {
        let ([mut distance, end], whole) = (self.reach(sector), self.heights.extent());
        let (cell, highest) = (self.base_cells(sector.steps[0]).recip(), self.offsets(whole)[1] - self.eye.z);
        // Lines of sight with a slope above `clear` have been above the ground, and those up to `top` have hit it.
        let (mut clear, mut top, mut before) = (f64::INFINITY, f64::NEG_INFINITY, distance);
        let mut crest: Option<(f64, [f64; 2])> = None;
        while distance <= end && (highest / distance).max(highest / end) > top {
            let [near, far] = [before, distance].map(|at| sector.steps.map(|step| self.on_grid(step * at)));
            let [least, most] = [DVec2::min, DVec2::max].map(|pick| pick(pick(near[0], near[1]), pick(far[0], far[1])));
            // A line of sight can go through a hole.
            let has_holes: bool = whole.holes && self.heights.summary(self.around(least, most, 2.0)).extent.holes;
            let [low, high] =
                if has_holes { [f64::NEG_INFINITY, f64::INFINITY] } else { self.slopes(far, distance, samples) };
            if has_holes || high < top {
                crest.take().into_iter().for_each(|(distance, slopes)| curtain(distance, slopes));
            }
            if low > clear.max(top) {
                let bottom: f64 = crest.map_or(clear.max(top - self.lap()), |(_, [bottom, _])| bottom);
                (crest, top) = (Some((distance, [bottom, low])), low);
            }
            clear = if has_holes { f64::INFINITY } else { clear.min(high) };
            let growth: f64 = GROWTH[usize::from(high < STEEP)];
            (before, distance) = (distance, (distance * growth).max(distance + cell));
        }
        crest.into_iter().for_each(|(distance, slopes)| curtain(distance, slopes));
    }

    /// Each curtain overlaps the previous one by this much slope, so that no cell falls between them.
    fn lap(&self) -> f64 {
        4.0 * self.camera.half_extent(0.0).x / f64::from(SECTORS)
    }

    /// The grid coordinates that a step from the eye leads to.
    fn on_grid(&self, step: DVec2) -> DVec2 {
        self.facet.chart.origin + self.eye.truncate() + step
    }

    /// The samples that lines of sight through a box can pass over, with `margin` cells more.
    fn around(&self, low: DVec2, high: DVec2, margin: f64) -> CellRect {
        let margin: DVec2 = self.leeway.truncate() + margin;
        CellRect::around(low - margin, high + margin)
    }

    /// The offsets of an extent's two ends, lowest first.
    fn offsets(&self, samples: Extent) -> [f64; 2] {
        let [a, b] = [samples.low, samples.high].map(|value| self.material.offset(value));
        [a.min(b), a.max(b)]
    }

    /// Two slopes for lines of sight that cross the segment between two grid points: up to the first they are below the
    /// mesh there, and from the second they are above it.
    fn slopes(&self, [from, to]: [DVec2; 2], distance: f64, samples: &mut Vec<f32>) -> [f64; 2] {
        // Prefiltering averages samples up to two pixels away.
        let cells_a_pixel: f64 = from.distance(self.on_grid(DVec2::ZERO)) / self.camera.focal;
        let under = |a: DVec2, b: DVec2| self.around(a.min(b), a.max(b), 3.0 * cells_a_pixel);
        let rect: CellRect = under(from, to);
        let is_small: bool = (rect.cells() + 1).as_dvec2().element_product() <= MOST_READ as f64;
        let point = |part: u32| from.lerp(to, f64::from(part) / f64::from(PARTS));
        let parts = (0..PARTS).map(|part| under(point(part), point(part + 1)));
        let extent: Extent = match self.heights {
            Field::Map(heights) if is_small => {
                heights.read(rect, samples);
                Extent::of(samples)
            }
            Field::Map(heights) => {
                let ranges = parts.filter_map(|part| heights.rough_range(part));
                ranges.map(|[low, high]| Extent { low, high, holes: false }).fold(Extent::EMPTY, Extent::union)
            }
            Field::Composite(composite) => composite.coarse_extent(rect),
        };
        let [low, high] = self.facet.pressed(rect, self.offsets(extent)).map(|offset| offset - self.eye.z);
        let length: f64 = distance.hypot(low.abs().max(high.abs()));
        let error: f64 = self.error * length / (distance / length).max(LEAST_SLANT.into()) + self.leeway.z;
        [(low - error) / distance, (high + error) / distance]
    }

    fn curtain(&self, Sector { sides, .. }: &Sector, distance: f64, slopes: [f64; 2], depths: &Depths) -> Figure {
        let ([right, left], up) = (*sides, self.up());
        let [bottom, top] = slopes.map(|slope| (right + up * slope).cross(left + up * slope));
        let lines: [DVec3; 4] = [up.cross(right), left.cross(up), bottom, -top].map(|normal| depths.across(normal));
        let normal: DVec3 = up.cross(left - right);
        let mut figure: Figure = Figure {
            rows: depths.rows_of(slopes.into_iter().flat_map(|slope| sides.map(|side| side + up * slope))),
            farthest: (depths.nearness_of(normal, -normal.dot(right) * distance), 0.0),
            ..Figure::default()
        };
        figure.body.push(Shape::new(&lines, Rule::Whole, depths));
        figure
    }
}

//! The regions of a facet, and their camera-independent properties. Frames and bakes each choose which regions to use.

use glam::{DVec2, DVec3, I64Vec2};

use super::window::halve;
use crate::error::{Error, ErrorKind, Result};
use crate::field::{Field, Readings};
use crate::geometry::clip_polygon_by;
use crate::height::{CellRect, Extent, Summary};
use crate::key::mix;
use crate::limits;
use crate::scene::{Facet, FacetId, Linear, Material, Scene};
use crate::surface::{Trims, pinned};
use crate::tessellator::part::{Region, place_key};
use crate::tessellator::patch::{Content, EdgeCut, Fit, LINE_LABELS, MESHED_CELLS};

/// The properties of a region that contains some surface.
pub(crate) struct Measured {
    /// Lists only the edges that really touch the region.
    pub region: Region,
    pub summary: Summary,
    /// `Some` for a composite.
    pub readings: Option<Readings>,
    pub fit: Fit,
    /// Bounds on the offsets of the faded and stamped relief, lowest first. `any_offsets` also covers the relief
    /// without its imprints.
    pub offsets: [f64; 2],
    pub any_offsets: [f64; 2],
}

/// Working memory. The first is the last measured region's part of the footprint, relative to the chart's origin.
pub(crate) type Outlines = [Vec<DVec2>; 2];

/// The tree of one facet's regions.
pub(crate) struct Regions<'a> {
    pub scene: &'a Scene,
    pub id: FacetId,
    pub facet: &'a Facet,
    /// The material that provides the facet's [heights](Scene::relief_of).
    pub material: &'a Material,
    pub heights: Field<'a>,
    cells: CellRect,
}

impl<'a> Regions<'a> {
    /// `None` for a plain facet.
    pub fn new(scene: &'a Scene, id: FacetId) -> Option<Self> {
        let facet: &Facet = scene.facet(id);
        let material: &Material = scene.relief_of(facet);
        Some(Self { scene, id, facet, material, cells: facet.cells?, heights: material.field()? })
    }

    pub fn trims(&self) -> &'a Trims {
        Trims::steady_of(self.scene, self.id)
    }

    pub fn root(&self) -> Region {
        Region { window: self.cells, lines: [1, 2, 3, 4], edges: (1 << self.facet.corners.len()) - 1 }
    }

    pub fn halves(&self, region: Region) -> [Region; 2] {
        let (axis, windows) = halve(region.window, self.heights.periods());
        let mut halves: [Region; 2] = windows.map(|window| Region { window, ..region });
        let ([low_side, high_side], line) = (LINE_LABELS[axis].map(usize::from), mix(place_key(region.window), 1));
        (halves[0].lines[low_side], halves[1].lines[high_side]) = (line, line);
        halves
    }

    /// Clips a region to the footprint. `None` if nothing but holes remains. Tiles are requested from a height source
    /// only with `may_wait`.
    pub fn measure(&self, region: Region, may_wait: bool, outlines: &mut Outlines) -> Option<Measured> {
        self.fit(region, outlines, || match self.heights {
            Field::Map(heights) => (heights.summary(region.window), None),
            Field::Composite(composite) => {
                let (summary, readings) = composite.survey(region.window, may_wait);
                (summary, Some(readings))
            }
        })
    }

    /// Recomputes the fit of a measured region from its summary.
    pub fn fit_of(&self, region: Region, summary: Summary, outlines: &mut Outlines) -> Fit {
        self.fit(region, outlines, || (summary, None)).map(|measured| measured.fit).unwrap_or_default()
    }

    fn fit(
        &self,
        mut region: Region,
        [outline, spare]: &mut Outlines,
        survey: impl FnOnce() -> (Summary, Option<Readings>),
    ) -> Option<Measured> {
        let (window, trims) = (region.window, self.trims());
        let (first, size) = (window.first.as_dvec2() - self.facet.chart.origin, window.cells().as_dvec2());
        let mut fit: Fit = Fit { bend: Fit::bend_of(&self.facet.chart), ..Fit::default() };
        let (corners, edges) = ([DVec2::ZERO, DVec2::Y * size, size, DVec2::X * size], region.edges);
        outline.clear();
        outline.extend(corners);
        for edge in (0..self.facet.corners.len()).filter(|edge| edges & 1 << edge != 0) {
            let cut: EdgeCut = EdgeCut::new(self.facet, edge, window.first);
            if corners.iter().all(|&corner| cut.depth.at(corner) > cut.epsilon) {
                region.edges &= !(1 << edge);
                continue;
            }
            clip_polygon_by(outline, |&point| cut.depth.at(point), cut.epsilon, spare);
            std::mem::swap(outline, spare);
            self.add_pins(&cut, window, &mut fit);
            fit.cuts.push(cut);
        }
        let (summary, readings) = (!outline.is_empty()).then(survey)?;
        let [a, b] = summary.extent.range()?.map(|value| self.material.offset(value));
        outline.iter_mut().for_each(|point| *point += first);
        let bare: [f64; 2] = trims.faded(outline, [a.min(b), a.max(b)]);
        let offsets: [f64; 2] = self.facet.pressed(window, bare);
        let any_offsets: [f64; 2] = [offsets[0].min(bare[0]), offsets[1].max(bare[1])];
        fit.trims = trims.over(first, outline, any_offsets);
        if !fit.trims.is_empty() {
            (fit.midlevel, fit.damping) = (self.material.units.midlevel, Fit::damping_of(self.facet));
        }
        if !(fit.trims.mitres.is_empty() && fit.trims.lifts.is_empty()) {
            fit.scale = self.material.units.scale;
        }
        Some(Measured { region, summary, readings, fit, offsets, any_offsets })
    }

    /// The farthest that mitres move the relief over an outline, in world units.
    pub fn slide(&self, outline: &[DVec2], offsets: [f64; 2]) -> f64 {
        let prism = outline.iter().flat_map(|point| offsets.map(|offset| point.extend(offset)));
        // On a curved facet a slide also turns the direction.
        self.trims().slide(prism) * (1.0 + offsets[0].abs().max(offsets[1].abs()) / self.facet.room.most)
    }

    /// The longer side of one cell, in world units.
    pub fn cell_width(&self) -> f64 {
        let Linear { du, dv, .. } = self.facet.chart.position;
        du.length().max(dv.length())
    }

    /// The shorter side of one repeat, in world units; infinite if the heights do not repeat.
    pub fn repeat(&self) -> f64 {
        let (Linear { du, dv, .. }, periods) = (self.facet.chart.position, self.heights.periods());
        let side =
            |step: DVec3, period: Option<i64>| period.map_or(f64::INFINITY, |cells| step.length() * cells as f64);
        side(du, periods[0]).min(side(dv, periods[1]))
    }

    /// The distance from an outline to the facet's edges, in world units; 0 if light could also pass the facet
    /// elsewhere.
    pub fn inset(&self, outline: &[DVec2]) -> f64 {
        let Facet { chart, corners, .. } = self.facet;
        if chart.is_curved() || self.heights.extent().holes {
            return 0.0;
        }
        let from_edge = |edge: usize| -> f64 {
            let inward: DVec3 = self.facet.inward(edge);
            let distances = outline.iter().map(|&point| inward.dot(chart.position.at(point) - corners[edge].position));
            distances.fold(f64::INFINITY, f64::min)
        };
        (0..corners.len()).map(from_edge).fold(f64::INFINITY, f64::min)
    }

    /// Adds a pin for each junction on a cut that is inside the window.
    fn add_pins(&self, cut: &EdgeCut, window: CellRect, fit: &mut Fit) {
        let (edge, [first, last]) = (usize::from(cut.edge), [window.first, window.last].map(|it| it.as_dvec2()));
        let junctions = self.scene.outline(self.id).inside(edge);
        if junctions.is_empty() {
            return;
        }
        let [from, to] = self.facet.edge(edge).map(|corner| corner.grid);
        let ruler: DVec2 = (to - from) / from.distance_squared(to);
        let (middle, spread) = ((first.midpoint(last) - from).dot(ruler), (last - first).dot(ruler.abs()) / 2.0);
        let before = |place: f64| junctions.partition_point(|junction| pinned(junction.place) < place);
        let near = junctions[before(middle - spread)..before(middle + spread)].iter();
        let points = near.map(|junction| self.facet.grid_on(edge, pinned(junction.place)));
        let (start, inside) = (fit.pins.len(), points.filter(|it| it.cmpge(first).all() && it.cmple(last).all()));
        fit.pins.extend(inside.map(|point| (cut.edge, cut.along(point - first) + 0.0)));
        fit.pins[start..].sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
    }

    /// The error of one flat patch over samples with this extent, in world units.
    pub fn flat_error(&self, samples: Extent) -> f64 {
        f64::from(Content::flat_error(samples)) * self.material.units.scale.abs()
    }

    /// A distance along the facet's direction, in map values.
    pub fn in_values(&self, distance: f64) -> f64 {
        (distance / self.material.units.scale.abs()).min(1e30)
    }

    /// Returns an error if a frame or bake that halves this many windows exceeds the limit on patches.
    pub fn check_size(&self, halvings: u64) -> Result<()> {
        if halvings < limits::PATCHES as u64 {
            return Ok(());
        }
        let cause: String =
            format!("at this tolerance the relief needs more than the limit of {} patches", limits::PATCHES);
        let remedy: &str = "allow a larger error or repeat the texture less often";
        Err(Error::new(ErrorKind::LimitExceeded, self.scene.first_polygon(self.id), cause, remedy))
    }

    /// A lower bound on a region's number of patches, assuming that one flat patch cannot serve a whole repeat.
    pub fn fewest_patches(&self, Region { window, edges, .. }: Region) -> u64 {
        // If an edge crosses the region, count only the sixteenths that lie inside the facet.
        let parts: i64 = if edges == 0 { 1 } else { 4 };
        let size: I64Vec2 = window.cells() / parts;
        let blocks = |axis: usize| -> u64 {
            let period: Option<i64> = self.heights.periods()[axis];
            period.map_or(1, |period| size[axis] / (2 * period.max(MESHED_CELLS))).max(1) as u64
        };
        let each: u64 = blocks(0).saturating_mul(blocks(1));
        if edges == 0 || blocks(0).min(blocks(1)) == 1 {
            return if edges == 0 { each } else { 0 };
        }
        let crossing = (0..self.facet.corners.len()).filter(|edge| edges & 1 << edge != 0);
        let cuts: Vec<EdgeCut> = crossing.map(|edge| EdgeCut::new(self.facet, edge, window.first)).collect();
        let is_inside = |&part: &i64| {
            let corners =
                [[0, 0], [0, 1], [1, 0], [1, 1]].map(|it| I64Vec2::new(part % parts, part / parts) + I64Vec2::from(it));
            corners.iter().all(|corner| cuts.iter().all(|cut| cut.depth.at((corner * size).as_dvec2()) > 0.0))
        };
        each.saturating_mul((0..parts * parts).filter(is_inside).count() as u64)
    }
}

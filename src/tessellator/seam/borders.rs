//! The vertices that patches have along each dividing line and each edge of a facet.

use std::ops::Range;

use glam::DVec2;

use super::Named;
use super::zip::Point;
use crate::scene::{Facet, Scene};
use crate::tessellator::cut::Chosen;
use crate::tessellator::part::{Geometry, Part, Parts};
use crate::tessellator::patch::{FIRST_EDGE_LABEL, Run};

/// Runs that end this near each other, in cells, touch. A hole parts them by far more.
const TOUCHING: f64 = 1.0 / 64.0;

/// One side of a dividing line, or one edge of a facet. `chosen` is the facet's place in the list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Border {
    Dividing { line: u32, chosen: u32, along_row: bool, high_side: bool },
    Edge { chosen: u32, edge: u8 },
}

#[derive(Clone, Copy)]
struct Stretch {
    border: Border,
    part: u32,
    run: Run,
}

/// Working memory, kept from frame to frame.
#[derive(Default)]
pub(super) struct Borders {
    /// Each with a number that orders it along its border.
    stretches: Vec<(Stretch, f64)>,
    /// In order, each with its range of `points`. Along a border, `t` never falls.
    list: Vec<(Border, Range<usize>)>,
    points: Vec<Point>,
}

/// Measures along a border, upwards on a dividing line and from 0 to 1 along an edge.
#[derive(Clone, Copy)]
struct Ruler {
    start: DVec2,
    along: DVec2,
    /// Runs are stored against that direction.
    reversed: bool,
}

impl Ruler {
    fn new(facet: &Facet, label: u8) -> Self {
        let Some(edge) = label.checked_sub(FIRST_EDGE_LABEL) else {
            return Self {
                start: facet.chart.origin,
                along: if label.is_multiple_of(2) { DVec2::X } else { DVec2::Y },
                reversed: label < 2,
            };
        };
        let [from, to] = facet.edge(edge.into()).map(|corner| corner.grid);
        Self { start: from, along: (to - from) / from.distance_squared(to), reversed: facet.flipped }
    }

    /// The points of a run, in the ruler's direction.
    fn points<'a>(self, stretch: Stretch, part: &'a Part, run: u32) -> impl Iterator<Item = Point> + 'a {
        let patch = if let Geometry::Patch(placement) = &part.geometry { Some(&*placement.patch) } else { None };
        let count: u32 = stretch.run.vertex_count;
        (0..count).filter_map(move |place| {
            let vertex: u32 = patch?.run_vertex(stretch.run, if self.reversed { count - 1 - place } else { place });
            let t: f64 = (part.grid_origin - self.start + patch?.home(vertex).as_dvec2()).dot(self.along);
            Some(Point { named: Named { part: stretch.part, vertex }, t, run })
        })
    }
}

/// [`TOUCHING`] along a dividing line, with room for the rounding of `f32` across a large facet.
pub(super) fn slack_in_cells(facet: &Facet) -> f64 {
    TOUCHING + facet.cells.map_or(0.0, |cells| cells.cells().max_element() as f64 * 2e-7)
}

/// The same along an edge, from 0 to 1.
pub(super) fn slack_on_edge(facet: &Facet, edge: u8) -> f64 {
    let [from, to] = facet.edge(edge.into());
    slack_in_cells(facet) / from.grid.distance(to.grid)
}

impl Borders {
    pub fn gather(&mut self, scene: &Scene, facets: &[Chosen], parts: &Parts) {
        let points = |stretch: Stretch, run: u32| {
            let part: &Part = &parts.list[stretch.part as usize];
            Ruler::new(scene.facet(part.facet), stretch.run.label).points(stretch, part, run)
        };
        self.stretches.clear();
        for (chosen, part) in (0..).zip(facets).flat_map(|(index, it)| it.parts.clone().map(move |part| (index, part)))
        {
            let Geometry::Patch(placement) = &parts.list[part as usize].geometry else { continue };
            for run in placement.patch.runs() {
                let border: Border = match run.label.checked_sub(FIRST_EDGE_LABEL) {
                    None => Border::Dividing {
                        line: placement.lines[usize::from(run.label)],
                        chosen,
                        along_row: run.label.is_multiple_of(2),
                        high_side: matches!(run.label, 0 | 3),
                    },
                    Some(edge) => Border::Edge { chosen, edge },
                };
                let stretch: Stretch = Stretch { border, part, run };
                self.stretches.push((stretch, points(stretch, 0).take(2).map(|point| point.t).sum()));
            }
        }
        self.stretches.sort_unstable_by(|a, b| {
            a.0.border.cmp(&b.0.border).then(a.1.total_cmp(&b.1)).then(a.0.part.cmp(&b.0.part))
        });
        self.list.clear();
        self.points.clear();
        for stretches in self.stretches.chunk_by(|a, b| a.0.border == b.0.border) {
            let (first, mut farthest) = (self.points.len(), f64::NEG_INFINITY);
            for point in stretches.iter().zip(0..).flat_map(|(&(stretch, _), run)| points(stretch, run)) {
                farthest = farthest.max(point.t);
                self.points.push(Point { t: farthest, ..point });
            }
            self.list.push((stretches[0].0.border, first..self.points.len()));
        }
    }

    /// Each dividing line: one of its borders, and the points on its low side and on its high side.
    pub fn dividing_lines(&self) -> impl Iterator<Item = (Border, [&[Point]; 2])> {
        let line = |border: Border| if let Border::Dividing { line, .. } = border { Some(line) } else { None };
        let dividing: usize = self.list.partition_point(|(border, _)| line(*border).is_some());
        self.list[..dividing].chunk_by(move |a, b| line(a.0) == line(b.0)).map(|borders| {
            let mut sides: [&[Point]; 2] = [&[]; 2];
            for (border, range) in borders {
                sides[usize::from(matches!(border, Border::Dividing { high_side: true, .. }))] =
                    &self.points[range.clone()];
            }
            (borders[0].0, sides)
        })
    }

    /// The points on an edge between two places, from the one nearest to `from` to the one nearest to `to`. So the
    /// seams along an edge share their end points, and each step from point to point is in exactly one.
    pub fn on_edge(&self, chosen: u32, edge: u8, [from, to]: [f64; 2]) -> &[Point] {
        let Ok(index) = self.list.binary_search_by_key(&Border::Edge { chosen, edge }, |it| it.0) else { return &[] };
        let points: &[Point] = &self.points[self.list[index].1.clone()];
        let nearest = |place: f64| -> usize {
            let after: usize = points.partition_point(|point| point.t < place).clamp(1, points.len() - 1);
            match place {
                0.0 => 0,
                1.0 => points.len() - 1,
                _ => after - usize::from(place - points[after - 1].t <= points[after].t - place),
            }
        };
        &points[nearest(from)..=nearest(to)]
    }
}

//! Nodes: the windows of a facet, with all about them that no camera changes. Frames and bakes each choose their own.

use glam::{DVec2, DVec3};

use super::window::{MOST_CELLS, halve, in_first_repeat};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::clip_polygon_by;
use crate::height::{CellRect, Heights, Summary};
use crate::limits;
use crate::mesher::Effort;
use crate::scene::{Facet, FacetId, Material, Scene};
use crate::surface::{Trims, pinned};
use crate::tessellator::patch::{Content, Cut, Fit, Recipe};

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub window: CellRect,
    /// The dividing line that each side lies on.
    pub lines: [u32; 4],
    /// One bit for each of the footprint's edges that may touch it.
    pub edges: u32,
}

/// A node that has some surface.
pub(crate) struct Measured {
    pub node: Node,
    pub summary: Summary,
    pub fit: Fit,
    /// Bounds on its faded relief, lowest first.
    pub offsets: [f64; 2],
}

/// Working memory. The first is the last measured node's part of the footprint, relative to the chart's origin.
pub(crate) type Outlines = [Vec<DVec2>; 2];

/// The tree of one facet's nodes.
pub(crate) struct Nodes<'a> {
    pub scene: &'a Scene,
    pub id: FacetId,
    pub facet: &'a Facet,
    pub material: &'a Material,
    pub heights: Heights<'a>,
    pub trims: &'a Trims,
    cells: CellRect,
    bend: Option<DVec3>,
}

impl Node {
    /// Whether a patch of this recipe would be too large to mesh.
    pub fn must_be_halved(&self, recipe: &Recipe) -> bool {
        matches!(recipe.content, Content::Meshed { .. }) && self.window.cells().max_element() > MOST_CELLS
    }
}

impl<'a> Nodes<'a> {
    /// `None` for a plain facet.
    pub fn new(scene: &'a Scene, id: FacetId) -> Option<Self> {
        let facet: &Facet = scene.facet(id);
        let material: &Material = scene.material_of(facet);
        let (cells, heights, bend) = (facet.cells?, material.height_source()?, Fit::bend_of(&facet.chart));
        Some(Self { scene, id, facet, material, heights, trims: Trims::steady_of(scene, id), cells, bend })
    }

    /// `lines` counts the dividing lines that have been numbered.
    pub fn root(&self, lines: &mut u32) -> Node {
        *lines += 4;
        Node {
            window: self.cells,
            lines: [4, 3, 2, 1].map(|back| *lines - back),
            edges: (1 << self.facet.corners.len()) - 1,
        }
    }

    pub fn halves(&self, node: Node, lines: &mut u32) -> [Node; 2] {
        let (axis, windows) = halve(node.window, self.heights);
        let mut halves: [Node; 2] = windows.map(|window| Node { window, ..node });
        let [low_side, high_side] = [[1, 3], [2, 0]][axis];
        (halves[0].lines[low_side], halves[1].lines[high_side]) = (*lines, *lines);
        *lines += 1;
        halves
    }

    /// Clips a node to the footprint. `None` if that leaves nothing but holes.
    pub fn measure(&self, mut node: Node, [outline, spare]: &mut Outlines) -> Option<Measured> {
        let (first, size) = (node.window.first.as_dvec2() - self.facet.chart.origin, node.window.cells().as_dvec2());
        let mut fit: Fit = Fit { bend: self.bend, ..Fit::default() };
        let (corners, edges) = ([DVec2::ZERO, DVec2::Y * size, size, DVec2::X * size], node.edges);
        outline.clear();
        outline.extend(corners);
        for edge in (0..self.facet.corners.len()).filter(|edge| edges & 1 << edge != 0) {
            let cut: Cut = Cut::new(self.facet, edge, node.window.first);
            if corners.iter().all(|&corner| cut.depth.at(corner) > cut.epsilon) {
                node.edges &= !(1 << edge);
                continue;
            }
            clip_polygon_by(outline, |&point| cut.depth.at(point), cut.epsilon, spare);
            std::mem::swap(outline, spare);
            self.add_pins(&cut, node.window, &mut fit);
            fit.cuts.push(cut);
        }
        let summary: Summary = self.heights.summary(node.window);
        let [a, b] = summary.extent.range().filter(|_| !outline.is_empty())?.map(|value| self.material.offset(value));
        outline.iter_mut().for_each(|point| *point += first);
        let offsets: [f64; 2] = self.trims.faded(outline, [a.min(b), a.max(b)]);
        fit.trims = self.trims.over(first, outline, offsets);
        if !fit.trims.is_empty() {
            fit.midlevel = self.material.midlevel;
        }
        if !fit.trims.mitres.is_empty() {
            fit.scale = self.material.height_scale;
        }
        Some(Measured { node, summary, fit, offsets })
    }

    /// Adds a pin for each junction on a cut that is inside the window.
    fn add_pins(&self, cut: &Cut, window: CellRect, fit: &mut Fit) {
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

    /// The recipe of a node at a tolerance in map values.
    pub fn recipe(&self, measured: &Measured, tolerance: f32, effort: Effort, shared_borders: bool) -> Recipe {
        let Measured { node, summary: Summary { extent, key }, fit, .. } = measured;
        // A fade tilts a level patch, and on a curved facet that could take any number of triangles.
        let is_level: bool = !extent.holes
            && f64::from(Content::flat_error(*extent)) <= f64::from(tolerance) * fit.mesher_share()
            && (fit.bend.is_none() || fit.trims.fades.is_empty());
        let content: Content =
            if is_level { Content::flat(*extent) } else { Content::Meshed { key: *key, effort, shared_borders } };
        Recipe { window: in_first_repeat(node.window, self.heights), content, tolerance, fit: fit.clone() }
    }

    /// A distance along the facet's direction, in map values.
    pub fn in_values(&self, distance: f64) -> f64 {
        (distance / self.material.height_scale.abs()).min(1e30)
    }

    /// Refuses a frame or bake that would halve this many windows.
    pub fn check_size(&self, halvings: u64) -> Result<()> {
        if halvings < limits::PATCHES as u64 {
            return Ok(());
        }
        let cause: String =
            format!("at this tolerance the relief needs more than the limit of {} patches", limits::PATCHES);
        let remedy: &str = "allow a larger error or repeat the texture less often";
        Err(Error::new(ErrorKind::LimitExceeded, self.scene.first_polygon(self.id), cause, remedy))
    }

    /// How many patches a node is sure to need, if all its whole repeats need any.
    pub fn fewest_patches(&self, node: Node) -> u64 {
        let blocks = |axis: usize| -> u64 {
            let period: Option<i64> = self.heights.periods()[axis];
            period.map_or(1, |period| node.window.cells()[axis] / (2 * period.max(MOST_CELLS))).max(1) as u64
        };
        if node.edges == 0 { blocks(0).saturating_mul(blocks(1)) } else { 0 }
    }
}

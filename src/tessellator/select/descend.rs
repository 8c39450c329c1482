//! The descent through one facet's texture space, from its footprint to the windows of its patches.

use glam::{DVec2, DVec3};

use super::window::{MOST_CELLS, halve, in_first_repeat};
use super::{Goal, Leaf, LeafPatch, Selection, Sight};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::clip_polygon_by;
use crate::height::{CellRect, Extent, Heights, Summary};
use crate::key::mix;
use crate::limits;
use crate::scene::{Facet, FacetId, Material, Neighbourhood, Scene};
use crate::tessellator::camera::Magnification;
use crate::tessellator::part::CAMERA;
use crate::tessellator::patch::{Cut, Recipe, Relief, Trims};
use crate::tessellator::supply::{Supplied, Supply, Wish};

/// A window is halved while it is wider than this share of its distance, since one tolerance serves all of it.
const WIDEST_ANGLE: f64 = 0.4;
/// A streamed window stays halved until it is this much narrower than that.
const HYSTERESIS: f64 = 0.8;
/// Smaller windows would spend more on seams than they save.
const FEWEST_CELLS: i64 = 32;
/// A tolerance below this share of a window's relief is met exactly, so that the steps end.
const FINEST_STEP: f64 = 1.0 / (1 << 16) as f64;

pub(super) struct Descent<'a, 'b> {
    selection: &'a mut Selection,
    goal: &'a Goal<'a>,
    supply: &'a mut Supply<'b>,
    chosen: usize,
    id: FacetId,
    facet: &'a Facet,
    material: &'a Material,
    relief: Heights<'a>,
    near: &'a Neighbourhood,
    /// The views that do not need this facet.
    unseen: u32,
    /// The edges whose seams need it, even where it is out of view.
    seams: u32,
    /// Those that end on a plain face, in view. Each is triangulated whole, so it needs all its patches.
    end_faces: u32,
}

#[derive(Clone, Copy)]
struct Node {
    window: CellRect,
    lines: [u32; 4],
    /// The footprint's edges that may touch it.
    edges: u32,
}

/// A window that has something in view.
struct Measured {
    node: Node,
    place: u64,
    summary: Summary,
    trims: Trims,
    sight: Sight,
    magnification: Magnification,
    /// Its width over its distance.
    angle: f64,
}

impl<'a, 'b> Descent<'a, 'b> {
    pub fn run(
        selection: &'a mut Selection,
        scene: &'a Scene,
        goal: &'a Goal<'a>,
        supply: &'a mut Supply<'b>,
        chosen: usize,
        unseen: u32,
        seams: u32,
    ) -> Result<()> {
        let id: FacetId = selection.facets[chosen].id;
        let (facet, material) = (scene.facet(id), scene.material_of(scene.facet(id)));
        let Some((window, relief)) = facet.cells.zip(material.height_source()) else { return Ok(()) };
        let lines: [u32; 4] = [0, 1, 2, 3].map(|side| selection.lines + side);
        selection.lines += 4;
        let near: &Neighbourhood = scene.neighbourhood(id);
        let margin: f64 = near.reach * (2.0 + near.mitres.iter().map(|mitre| mitre.slope.abs()).sum::<f64>());
        let in_view = |edge: u8| goal.sight(&facet.edge(edge.into()).map(|corner| corner.position), margin).views != 0;
        let plain =
            near.partners.iter().filter(|partner| scene.facet(partner.facet).cells.is_none() && in_view(partner.edge));
        let end_faces: u32 = plain.fold(0, |edges, partner| edges | 1 << partner.edge) & seams;
        let mut descent: Self =
            Self { selection, goal, supply, chosen, id, facet, material, relief, near, unseen, seams, end_faces };
        descent.visit(Node { window, lines, edges: (1 << facet.corners.len()) - 1 }, false).map(drop)
    }

    /// Adds the leaves under a node. Returns whether each has a real patch; only in streaming can one lack it.
    /// With `as_before`, repeats the last frame's choice and asks for nothing.
    fn visit(&mut self, node: Node, as_before: bool) -> Result<bool> {
        let Some(measured) = self.measure(node) else { return Ok(true) };
        let Measured { node, place, summary, .. } = measured;
        let recipe: Recipe = self.recipe(&measured);
        let wish: Wish<'_> =
            Wish { recipe: &recipe, place, summary, relief: self.relief, urgency: self.urgency(&measured) };
        let was_halved: bool = self.supply.was_halved(place);
        let longest: i64 = node.window.cells().max_element();
        let widest: f64 = WIDEST_ANGLE * if was_halved { HYSTERESIS } else { 1.0 };
        let too_large: bool =
            longest > MOST_CELLS || (longest > FEWEST_CELLS + FEWEST_CELLS / 4 && measured.angle > widest);

        if !as_before && too_large && matches!(recipe.relief, Relief::Meshed { .. }) {
            self.check_size(node)?;
            let marks: (usize, usize) = (self.selection.leaves.len(), self.selection.halved.len());
            let ready: bool = self.visit_halves(node, place, false)?;
            let Some(before) = (!ready).then(|| self.supply.shown_before(&wish)).flatten() else { return Ok(ready) };
            self.selection.leaves.truncate(marks.0);
            self.selection.halved.truncate(marks.1);
            self.add(&measured, before);
            return Ok(true);
        }
        let found: Option<Supplied> = if as_before { self.supply.shown_before(&wish) } else { self.supply.find(&wish) };
        match found {
            Some(supplied) => self.add(&measured, supplied),
            None if was_halved && self.supply.allows_finer() => return self.visit_halves(node, place, true),
            None => {
                self.add_placeholder(&measured, &wish);
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn visit_halves(&mut self, node: Node, place: u64, as_before: bool) -> Result<bool> {
        let (axis, windows) = halve(node.window, self.relief);
        let mut halves: [Node; 2] = windows.map(|window| Node { window, ..node });
        let [low_side, high_side] = [[1, 3], [2, 0]][axis];
        (halves[0].lines[low_side], halves[1].lines[high_side]) = (self.selection.lines, self.selection.lines);
        self.selection.lines += 1;
        self.selection.halved.push(place);
        Ok(self.visit(halves[0], as_before)? & self.visit(halves[1], as_before)?)
    }

    /// Clips the window to the footprint and its shell to the views. `None` if nothing is left that anything needs.
    fn measure(&mut self, mut node: Node) -> Option<Measured> {
        let (first, size) = (node.window.first.as_dvec2() - self.facet.chart.origin, node.window.cells().as_dvec2());
        let mut trims: Trims = Trims::default();
        let [outline, spare] = &mut self.selection.outline;
        let corners: [DVec2; 4] = [DVec2::ZERO, DVec2::Y * size, size, DVec2::X * size];
        outline.clear();
        outline.extend(corners);
        for edge in (0..self.facet.corners.len()).filter({
            let edges: u32 = node.edges;
            move |edge| edges & 1 << edge != 0
        }) {
            let cut: Cut = Cut::new(self.facet, edge, node.window.first);
            let depths: [f64; 4] = corners.map(|corner| cut.depth.at(corner));
            if depths.iter().all(|&depth| depth > cut.epsilon) {
                node.edges &= !(1 << edge);
                continue;
            }
            clip_polygon_by(outline, |&point| cut.depth.at(point), cut.epsilon, spare);
            std::mem::swap(outline, spare);
            trims.cuts.push(cut);
        }
        let summary: Summary = self.relief.summary(node.window);
        let mut offsets: [f64; 2] =
            summary.extent.range().filter(|_| !outline.is_empty())?.map(|value| self.material.offset(value));
        outline.iter_mut().for_each(|point| *point += first);
        if self.near.fades.iter().any(|fade| outline.iter().any(|&point| fade.at(point) < 1.0)) {
            offsets = [offsets[0].min(offsets[1]).min(0.0), offsets[0].max(offsets[1]).max(0.0)];
        }
        trims.add_neighbours(self.facet, self.material, self.near, first, outline, offsets);

        let hull: &mut Vec<DVec3> = &mut self.selection.hull;
        hull.clear();
        hull.extend(outline.iter().flat_map(|&point| offsets.map(|offset| self.facet.chart.displaced(point, offset))));
        let deepest: f64 = offsets[0].abs().max(offsets[1].abs());
        let slide: f64 =
            trims.mitres.iter().map(|mitre| (mitre.slope / self.material.height_scale).abs() * deepest).sum();
        let mut sight: Sight = self.goal.sight(hull, slide);
        sight.views &= !self.unseen;
        if sight.views == 0
            && node.edges & self.end_faces == 0
            && (node.edges & self.seams == 0 || self.goal.sight(hull, slide + 2.0 * self.near.reach).views == 0)
        {
            self.selection.facets[self.chosen].complete = false;
            return None;
        }
        let shell: crate::geometry::Aabb = crate::geometry::Aabb::from_points(hull.iter().copied());
        let (magnification, distance) = self.goal.magnification(self.facet, hull, &shell, true);
        let width: f64 =
            (self.facet.chart.position.du * size.x).length().hypot((self.facet.chart.position.dv * size.y).length());
        let place: u64 = [node.window.first, node.window.last]
            .iter()
            .flat_map(|corner| corner.to_array())
            .fold(self.facet.stamp, |id, value| mix(id, value as u64));
        Some(Measured { node, place, summary, trims, sight, magnification, angle: width / distance })
    }

    fn recipe(&self, measured: &Measured) -> Recipe {
        let Summary { extent: Extent { low, high, holes }, key } = measured.summary;
        let allowed: f64 =
            (measured.magnification.distance_for(self.goal.tolerance) / self.material.height_scale.abs()).min(1e30);
        let tolerance: f32 = match self.goal.camera {
            None => (allowed as f32).next_down().max(0.0),
            Some(_) if allowed.is_nan() || allowed < f64::from(high - low) * FINEST_STEP => 0.0,
            Some(_) => Recipe::step((allowed.log2() * 2.0).floor().max(-200.0) as i32),
        };
        let mut recipe: Recipe = Recipe {
            window: in_first_repeat(measured.node.window, self.relief),
            relief: Relief::Meshed {
                key,
                wrap: self.relief.wrap,
                effort: self.goal.effort,
                shared_borders: self.goal.camera.is_none(),
            },
            tolerance,
            trims: measured.trims.clone(),
        };
        if !holes
            && f64::from(Relief::flat_error(measured.summary.extent))
                <= f64::from(tolerance) * recipe.trims.mesher_share()
        {
            recipe.relief = Relief::flat(measured.summary.extent);
        }
        recipe
    }

    /// Pixels of error for one unit of map value, and far less for what only casts a shadow or closes a seam.
    fn urgency(&self, measured: &Measured) -> f64 {
        let share: f64 = if measured.sight.views & CAMERA != 0 { 1.0 } else { 0.01 };
        share * self.material.height_scale.abs() / measured.magnification.distance_for(1.0)
    }

    fn add(&mut self, measured: &Measured, supplied: Supplied) {
        let Measured { node, place, sight, magnification, .. } = *measured;
        let whole: Extent = self.relief.source.whole().extent;
        let level: u8 = (((whole.high - whole.low) / supplied.tolerance).log2() * 2.0).clamp(1.0, 40.0) as u8;
        let patch: LeafPatch = LeafPatch { window: node.window, place, lines: node.lines, level, supplied };
        self.selection.leaves.push(Leaf {
            chosen: self.chosen as u32,
            sight,
            magnification,
            omitted: 0.0,
            patch: Some(patch),
        });
    }

    /// Stands in for a patch that is not built yet: a level piece, or nothing where that would cover a hole.
    fn add_placeholder(&mut self, measured: &Measured, wish: &Wish<'_>) {
        if measured.summary.extent.holes {
            let width: f64 = measured.sight.bounds.min().distance(measured.sight.bounds.max());
            self.selection.unshown = self.selection.unshown.max(measured.magnification.pixels_for(width));
        } else {
            let supplied: Supplied = self.supply.placeholder(wish);
            self.add(measured, supplied);
        }
    }

    /// Refuses a job with too many patches. A bake that spans whole repeats knows its count without descending.
    fn check_size(&self, node: Node) -> Result<()> {
        let blocks = |axis: usize| {
            self.relief.periods()[axis]
                .map_or(1, |period| node.window.cells()[axis] / (2 * period.max(MOST_CELLS)))
                .max(1) as u64
        };
        let certain: u64 = if self.goal.camera.is_none() && node.edges == 0 { blocks(0) * blocks(1) } else { 0 };
        if self.selection.halved.len() as u64 + certain < limits::PATCHES as u64 {
            return Ok(());
        }
        let cause: String =
            format!("at this tolerance the relief needs more than the limit of {} patches", limits::PATCHES);
        Err(Error::new(
            ErrorKind::LimitExceeded,
            format!("polygon {}", self.id.polygon),
            cause,
            "allow a larger error or repeat the texture less often",
        ))
    }
}

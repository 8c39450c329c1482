//! Turns strips and caps into parts of the frame.

use glam::{DVec2, DVec3};

use super::Named;
use super::profile::Profile;
use super::zip::{Point, Step};
use crate::geometry::{Aabb, Side};
use crate::key::mix;
use crate::scene::{Facet, FacetId, Scene};
use crate::tessellator::part::CAMERA;
use crate::tessellator::select::Goal;
use crate::tessellator::{Geometry, Part, Parts, SeamVertex};

/// A strip this long starts a new part with the next patch, so that parts stay near one place and change seldom.
const LONG_STRIP: usize = 64;

/// Writes the seams that one facet shades.
pub(super) struct Writer<'a> {
    parts: &'a mut Parts,
    scene: &'a Scene,
    goal: &'a Goal<'a>,
    facet: FacetId,
    between_facets: bool,
    /// The part being written.
    first_vertex: usize,
    first_triangle: usize,
    grid_origin: DVec2,
    id: u64,
    bounds: Aabb,
    turned_away: bool,
    /// For each side of a strip, the last point written and its index in the part.
    written: [Option<(usize, u32)>; 2],
}

impl<'a> Writer<'a> {
    pub fn new(
        parts: &'a mut Parts,
        scene: &'a Scene,
        goal: &'a Goal<'a>,
        facet: FacetId,
        between_facets: bool,
    ) -> Self {
        let (first_vertex, first_triangle) = (parts.seam_vertices.len(), parts.seam_triangles.len());
        let (grid_origin, bounds) = (DVec2::ZERO, Aabb::EMPTY);
        Self {
            parts,
            scene,
            goal,
            facet,
            between_facets,
            first_vertex,
            first_triangle,
            grid_origin,
            id: 1,
            bounds,
            turned_away: true,
            written: [None; 2],
        }
    }

    /// Adds one triangle of a strip whose first side is this facet's. `unfold` is given for a strip along the facet's
    /// `edge`: the second side then continues the facet's texture outwards, by the strip's own width.
    pub fn step(&mut self, sides: [&[Point]; 2], Step { at, side }: Step, turned_over: bool, unfold: Option<usize>) {
        let next_patch: bool = side == 0 && sides[0][at[0]].run != sides[0][at[0] + 1].run;
        if next_patch && self.parts.seam_triangles.len() - self.first_triangle >= LONG_STRIP {
            self.finish();
        }
        let [first, second, next] = [(0, at[0]), (1, at[1]), (side, at[side] + 1)].map(|(side, place)| {
            if let Some((_, index)) = self.written[side].filter(|&(written, _)| written == place) {
                return index;
            }
            let point: &Point = &sides[side][place];
            let position: DVec3 = self.position(point.named);
            let grid: DVec2 = match unfold.filter(|_| side == 1) {
                Some(edge) => self.unfolded(edge, point.t, position, &sides[0][at[0]..]),
                None => self.own_grid(point.named),
            };
            let index: u32 = self.vertex(point.named, position, grid);
            self.written[side] = Some((place, index));
            index
        });
        self.triangle(if turned_over { [first, second, next] } else { [first, next, second] });
    }

    /// Fills the face between this facet's border on `edge` and the two corners of a plain facet there.
    pub fn end_face(&mut self, [border, plain]: [&[Point]; 2], turned_over: bool, edge: usize, profile: &mut Profile) {
        let facet: &Facet = self.scene.facet(self.facet);
        let [from, to] = facet.edge(edge);
        profile.outline.clear();
        for point in plain[..1].iter().chain(border).chain(&plain[1..]) {
            // The face is laid flat beside the facet, so that it is textured at the same scale.
            let (position, foot) = (self.position(point.named), from.position.lerp(to.position, point.t));
            let height: f64 = position.distance(foot).copysign((position - foot).dot(facet.normal));
            let grid: DVec2 = from.grid.lerp(to.grid, point.t) + facet.chart.grid_step(facet.inward(edge) * height);
            self.vertex(point.named, position, grid);
            profile.outline.push(position);
        }
        profile.triangulate(|[a, b, c]| self.triangle(if turned_over { [a, c, b] } else { [a, b, c] }));
    }

    /// Fills a loop of open edges with a fan.
    pub fn cap(&mut self, outline: &[Named], apex: usize) {
        let chart: &crate::scene::Chart = &self.scene.facet(self.facet).chart;
        let (centre, centre_grid) = (self.position(outline[apex]), self.own_grid(outline[apex]));
        for step in 0..outline.len() {
            let named: Named = outline[(apex + step) % outline.len()];
            let position: DVec3 = self.position(named);
            self.vertex(named, position, centre_grid + chart.grid_step(position - centre));
        }
        (2..outline.len() as u32).for_each(|last| self.triangle([0, last, last - 1]));
    }

    fn position(&self, named: Named) -> DVec3 {
        self.parts.precise(self.scene, &self.parts.list[named.part as usize], named.vertex)
    }

    fn own_grid(&self, named: Named) -> DVec2 {
        let part: &Part = &self.parts.list[named.part as usize];
        part.grid_origin + self.parts.grid(self.scene, part, named.vertex).as_dvec2()
    }

    /// The grid coordinates of a point across the strip from `own`, which starts at this facet's nearest point.
    fn unfolded(&self, edge: usize, t: f64, position: DVec3, own: &[Point]) -> DVec2 {
        let facet: &Facet = self.scene.facet(self.facet);
        let [from, to] = facet.edge(edge);
        let (before, after) = (&own[0], own.get(1).unwrap_or(&own[0]));
        let share: f64 = if after.t > before.t { ((t - before.t) / (after.t - before.t)).clamp(0.0, 1.0) } else { 0.0 };
        let across: DVec3 = position - self.position(before.named).lerp(self.position(after.named), share);
        let along: DVec3 = across.project_onto(to.position - from.position);
        let step: DVec3 = along - facet.inward(edge) * (across - along).length();
        self.own_grid(before.named).lerp(self.own_grid(after.named), share) + facet.chart.grid_step(step)
    }

    fn vertex(&mut self, named: Named, position: DVec3, grid: DVec2) -> u32 {
        let index: u32 = (self.parts.seam_vertices.len() - self.first_vertex) as u32;
        if index == 0 {
            self.grid_origin = grid.floor();
        }
        let source: &Part = &self.parts.list[named.part as usize];
        self.id = mix(self.id, source.id.wrapping_add(named.vertex.into()));
        self.turned_away &= source.turned_away;
        self.bounds = self.bounds.including(position);
        self.parts.seam_vertices.push(SeamVertex {
            part: named.part,
            vertex: named.vertex,
            grid: (grid - self.grid_origin).as_vec2(),
        });
        index
    }

    fn triangle(&mut self, triangle: [u32; 3]) {
        self.parts.seam_triangles.push(triangle);
    }

    /// Ends the part, and keeps it if a view can see it.
    pub fn finish(&mut self) {
        let (goal, bounds) = (self.goal, self.bounds);
        let seen = goal
            .volumes
            .iter()
            .zip(0..)
            .filter(|(volume, _)| !goal.culling || volume.straddled(&bounds, u32::MAX).is_some());
        let views: u32 =
            seen.map(|(_, bit)| 1 << bit).sum::<u32>() & if self.turned_away && goal.culling { !CAMERA } else { !0 };
        let vertices: std::ops::Range<u32> = self.first_vertex as u32..self.parts.seam_vertices.len() as u32;
        let triangles: std::ops::Range<u32> = self.first_triangle as u32..self.parts.seam_triangles.len() as u32;
        if views != 0 && !triangles.is_empty() {
            let level: u8 = self.parts.list[self.parts.seam_vertices[self.first_vertex].part as usize].level;
            self.parts.list.push(Part {
                id: mix(self.id, triangles.len() as u64),
                facet: self.facet,
                grid_origin: self.grid_origin,
                bounds,
                views,
                turned_away: self.turned_away,
                shows_relief: self.scene.facet(self.facet).cells.is_some(),
                clip_planes: goal.clip_planes(|plane| plane.side_of_box(&bounds) != Side::Front),
                level,
                vertex_count: vertices.len() as u32,
                triangle_count: triangles.len() as u32,
                geometry: Geometry::Seam { vertices, triangles, between_facets: self.between_facets },
            });
        } else {
            self.parts.seam_vertices.truncate(self.first_vertex);
            self.parts.seam_triangles.truncate(self.first_triangle);
        }
        (self.first_vertex, self.first_triangle) = (self.parts.seam_vertices.len(), self.parts.seam_triangles.len());
        (self.id, self.bounds, self.turned_away, self.written) = (1, Aabb::EMPTY, true, [None; 2]);
    }
}

//! Turns strips and caps into parts of the frame.

use glam::{DVec2, DVec3};

use super::Named;
use super::profile::Profile;
use super::zip::{Point, Step};
use crate::geometry::Aabb;
use crate::key::mix;
use crate::scene::{Chart, Facet, FacetId, Scene};
use crate::surface::cap_triangles;
use crate::tessellator::part::{Geometry, Part, Parts, SeamVertex};

/// A strip this long starts a new part with the next patch, so that parts stay near one place and change seldom.
const LONG_STRIP: usize = 64;

/// Writes the seams that one facet shades.
pub(super) struct Writer<'a> {
    parts: &'a mut Parts,
    scene: &'a Scene,
    facet: FacetId,
    between_facets: bool,
    /// The part being written.
    first_vertex: usize,
    first_triangle: usize,
    grid_origin: DVec2,
    /// A hash of its vertices and triangles so far.
    content: u64,
    bounds: Aabb,
    /// For each side of a strip, the last point written and its index in the part.
    written: [Option<(usize, u32)>; 2],
}

impl<'a> Writer<'a> {
    pub fn new(parts: &'a mut Parts, scene: &'a Scene, facet: FacetId, between_facets: bool) -> Self {
        let (first_vertex, first_triangle) = (parts.seam_vertices.len(), parts.seam_triangles.len());
        let (grid_origin, bounds) = (DVec2::ZERO, Aabb::EMPTY);
        Self {
            parts,
            scene,
            facet,
            between_facets,
            first_vertex,
            first_triangle,
            grid_origin,
            content: 0,
            bounds,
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
        self.finish();
    }

    /// Fills a loop of open edges, which starts at its apex.
    pub fn cap(&mut self, outline: &[Named]) {
        let chart: &Chart = &self.scene.facet(self.facet).chart;
        let (centre, centre_grid) = (self.position(outline[0]), self.own_grid(outline[0]));
        for &named in outline {
            let position: DVec3 = self.position(named);
            self.vertex(named, position, centre_grid + chart.grid_step(position - centre));
        }
        cap_triangles(outline.len()).for_each(|triangle| self.triangle(triangle.map(|corner| corner as u32)));
        self.finish();
    }

    fn position(&self, named: Named) -> DVec3 {
        self.parts.precise(&self.parts.list[named.part as usize], named.vertex)
    }

    fn own_grid(&self, named: Named) -> DVec2 {
        let part: &Part = &self.parts.list[named.part as usize];
        part.grid_origin + self.parts.grid(part, named.vertex).as_dvec2()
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
        self.content =
            [source.id, named.vertex.into(), grid.x.to_bits(), grid.y.to_bits()].into_iter().fold(self.content, mix);
        self.bounds = self.bounds.including(position);
        self.parts.seam_vertices.push(SeamVertex {
            part: named.part,
            vertex: named.vertex,
            grid: (grid - self.grid_origin).as_vec2(),
        });
        index
    }

    fn triangle(&mut self, triangle: [u32; 3]) {
        let [a, b, c] = triangle.map(u64::from);
        self.content = mix(self.content, a ^ b << 21 ^ c << 42);
        self.parts.seam_triangles.push(triangle);
    }

    /// Ends the part, and keeps it if it has any triangle.
    pub fn finish(&mut self) {
        let vertices: std::ops::Range<u32> = self.first_vertex as u32..self.parts.seam_vertices.len() as u32;
        let triangles: std::ops::Range<u32> = self.first_triangle as u32..self.parts.seam_triangles.len() as u32;
        if triangles.is_empty() {
            self.parts.seam_vertices.truncate(self.first_vertex);
        } else {
            let level: u8 = self.parts.list[self.parts.seam_vertices[self.first_vertex].part as usize].level;
            let counts: [usize; 2] = [vertices.len(), triangles.len()];
            let geometry: Geometry = Geometry::Seam { vertices, triangles, between_facets: self.between_facets };
            let part: Part = Part::new(self.scene, self.facet, self.content, counts, geometry);
            self.parts.list.push(Part { grid_origin: self.grid_origin, bounds: self.bounds, level, ..part });
        }
        (self.first_vertex, self.first_triangle) = (self.parts.seam_vertices.len(), self.parts.seam_triangles.len());
        (self.content, self.bounds, self.written) = (0, Aabb::EMPTY, [None; 2]);
    }
}

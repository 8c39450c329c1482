//! Turns strips and caps into parts.

use glam::{DVec2, DVec3};

use super::Named;
use super::profile::Profile;
use super::zip::{Point, Step};
use crate::geometry::Aabb;
use crate::key::mix;
use crate::scene::{Facet, FacetId, GridSteps};
use crate::surface::cap_triangles;
use crate::tessellator::part::{Geometry, Part, Parts, SeamMesh, SeamVertex};
use crate::tessellator::pool::recycle;

/// A strip this long starts a new part with the next patch, so that parts stay near one place and change seldom.
const LONG_STRIP: usize = 24;

/// Working memory: the part being written.
#[derive(Default)]
pub(super) struct Draft {
    vertices: Vec<SeamVertex>,
    triangles: Vec<[u32; 3]>,
    profile: Profile,
}

/// Writes seams that one facet shades. Each method that may end a part adds its slot to `out`.
pub(super) struct Writer<'a> {
    draft: &'a mut Draft,
    parts: &'a mut Parts,
    facet: &'a Facet,
    id: FacetId,
    /// Names the strip or cap, without any slot.
    rank: u64,
    between_facets: bool,
    grid_origin: DVec2,
    /// A hash of its vertices and triangles so far.
    content: u64,
    bounds: [DVec3; 2],
    /// For each side of a strip, the last point written and its index in the part.
    written: [Option<(usize, u32)>; 2],
}

/// Continues a facet's texture outwards over one edge.
pub(super) struct Unfolding {
    positions: [DVec3; 2],
    grids: [DVec2; 2],
    /// The unit vector along the edge.
    along: DVec3,
    /// The change of grid coordinates for one world unit along the edge, and for one into the facet.
    steps: [DVec2; 2],
}

impl Unfolding {
    pub fn new(facet: &Facet, edge: usize) -> Self {
        let [from, to] = facet.edge(edge);
        let (along, grid) = ((to.position - from.position).normalize_or_zero(), GridSteps::new(&facet.chart));
        let steps: [DVec2; 2] = [along, facet.normal.cross(along)].map(|step| grid.of(step));
        Self { positions: [from.position, to.position], grids: [from.grid, to.grid], along, steps }
    }

    /// The grid coordinates of a point across the strip from `own`, which starts at this facet's nearest point. It is
    /// as far out as the strip is wide.
    fn grid(&self, point: &Point, own: &[Point]) -> DVec2 {
        let (before, after) = (&own[0], own.get(1).unwrap_or(&own[0]));
        let share: f64 =
            if after.t > before.t { ((point.t - before.t) / (after.t - before.t)).clamp(0.0, 1.0) } else { 0.0 };
        let across: DVec3 = point.position - before.position.lerp(after.position, share);
        let along: f64 = across.dot(self.along);
        before.grid.lerp(after.grid, share) + self.steps[0] * along
            - self.steps[1] * (across - self.along * along).length()
    }
}

const EMPTY: [DVec3; 2] = [DVec3::INFINITY, DVec3::NEG_INFINITY];

impl Draft {
    pub fn writer<'a>(
        &'a mut self,
        parts: &'a mut Parts,
        facet: &'a Facet,
        id: FacetId,
        rank: u64,
        between_facets: bool,
    ) -> Writer<'a> {
        let (grid_origin, content, bounds, written) = (DVec2::ZERO, 0, EMPTY, [None; 2]);
        Writer { draft: self, parts, facet, id, rank, between_facets, grid_origin, content, bounds, written }
    }
}

impl Writer<'_> {
    /// Adds one triangle of a strip whose first side is this facet's. `unfolding` is given along an edge.
    pub fn step(
        &mut self,
        sides: [&[Point]; 2],
        Step { at, side }: Step,
        turned_over: bool,
        unfolding: Option<&Unfolding>,
        out: &mut impl Extend<u32>,
    ) {
        if side == 0 && self.draft.triangles.len() >= LONG_STRIP && sides[0][at[0]].run != sides[0][at[0] + 1].run {
            self.finish(out);
        }
        let [first, second, next] = [(0, at[0]), (1, at[1]), (side, at[side] + 1)].map(|(side, place)| {
            if let Some((_, index)) = self.written[side].filter(|&(written, _)| written == place) {
                return index;
            }
            let point: &Point = &sides[side][place];
            let grid: DVec2 =
                unfolding.filter(|_| side == 1).map_or(point.grid, |it| it.grid(point, &sides[0][at[0]..]));
            let index: u32 = self.vertex(point.named, point.source, point.position, grid);
            self.written[side] = Some((place, index));
            index
        });
        self.triangle(if turned_over { [first, second, next] } else { [first, next, second] });
    }

    /// Fills the face between this facet's border on an edge and the two corners of a plain facet there.
    pub fn end_face(&mut self, [border, plain]: [&[Point]; 2], turned_over: bool, edge: &Unfolding) {
        let mut profile: Profile = std::mem::take(&mut self.draft.profile);
        recycle(&mut profile.outline);
        for point in plain[..1].iter().chain(border).chain(&plain[1..]) {
            // The face is laid flat beside the facet, so that it is textured at the same scale.
            let rise: DVec3 = point.position - edge.positions[0].lerp(edge.positions[1], point.t);
            let height: f64 = rise.length().copysign(rise.dot(self.facet.normal));
            let grid: DVec2 = edge.grids[0].lerp(edge.grids[1], point.t) + edge.steps[1] * height;
            self.vertex(point.named, point.source, point.position, grid);
            profile.outline.push(point.position);
        }
        profile.triangulate(|[a, b, c]| self.triangle(if turned_over { [a, c, b] } else { [a, b, c] }));
        self.draft.profile = profile;
    }

    /// Fills a loop of open edges, which starts at its apex, and ends the part.
    pub fn cap(mut self, outline: impl Iterator<Item = Named>, out: &mut impl Extend<u32>) {
        let (steps, mut apex) = (GridSteps::new(&self.facet.chart), None::<(DVec3, DVec2)>);
        for named in outline {
            let part: &Part = &self.parts[named.part];
            let position: DVec3 = self.parts.precise(part, named.vertex);
            let own_grid = || part.grid_origin + self.parts.grid(part, named.vertex).as_dvec2();
            let (centre, grid) = *apex.get_or_insert_with(|| (position, own_grid()));
            self.vertex(named, part.id, position, grid + steps.of(position - centre));
        }
        cap_triangles(self.draft.vertices.len())
            .for_each(|triangle| self.triangle(triangle.map(|corner| corner as u32)));
        self.finish(out);
    }

    #[inline]
    fn vertex(&mut self, Named { part, vertex }: Named, source: u64, position: DVec3, grid: DVec2) -> u32 {
        if self.draft.vertices.is_empty() {
            self.grid_origin = grid.floor();
        }
        self.content =
            mix(self.content, mix(source ^ u64::from(vertex), grid.x.to_bits() ^ grid.y.to_bits().rotate_left(32)));
        self.bounds = [self.bounds[0].min(position), self.bounds[1].max(position)];
        self.draft.vertices.push(SeamVertex { part, vertex, grid: (grid - self.grid_origin).as_vec2() });
        self.draft.vertices.len() as u32 - 1
    }

    #[inline]
    fn triangle(&mut self, triangle: [u32; 3]) {
        let [a, b, c] = triangle.map(u64::from);
        self.content = mix(self.content, a ^ b << 21 ^ c << 42);
        self.draft.triangles.push(triangle);
    }

    /// Ends the part, and keeps it if it has any triangle.
    pub fn finish(&mut self, out: &mut impl Extend<u32>) {
        let Draft { vertices, triangles, .. } = self.draft;
        if !triangles.is_empty() {
            // A part is named by the patch that it starts at, so it keeps its id whatever changes before it.
            let first: &Part = &self.parts[vertices[0].part];
            let (rank, level) = (mix(mix(self.rank, first.rank), vertices[0].vertex.into()), first.level);
            let (bounds, between_facets) = (Aabb::new(self.bounds[0], self.bounds[1]), self.between_facets);
            let mesh: SeamMesh =
                SeamMesh { vertices: vertices[..].into(), triangles: triangles[..].into(), between_facets };
            let part: Part = Part::new(self.id, rank, self.content, bounds, Geometry::Seam(mesh));
            out.extend([self.parts.insert(Part { grid_origin: self.grid_origin, level, ..part }, u32::MAX)]);
        }
        recycle(vertices);
        recycle(triangles);
        (self.content, self.bounds, self.written) = (0, EMPTY, [None; 2]);
    }
}

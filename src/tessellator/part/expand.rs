//! Late expansion: from a part to positions, through lookup tables.
//!
//! A vertex's position is a function of its part, its number and the origin alone. The tables hold the very terms that
//! a single vertex adds up, in the same order, so a seam's vertices are bit-equal with the patches' own.

use std::cell::RefCell;

use glam::{DVec2, DVec3, Vec2, Vec3A};

use super::kinds::{Geometry, Part, Placement, SeamVertex};
use super::list::Parts;
use crate::tessellator::patch::{Lattice, Layout};

/// One table for all 2¹⁴ levels would take longer to fill than a patch takes to expand, so there are two.
const FINE_LEVELS: u32 = 128;
/// With fewer vertices than this, computing each is quicker than filling the tables.
const FEWEST_FOR_TABLES: usize = 96;
/// The same holds for a patch with more columns or rows than this, as its vertices are far apart.
const TABLE: usize = 512;

/// The terms of a placement's lattice vertices, relative to an origin.
struct Terms {
    layout: Layout,
    corner: Vec3A,
    along: [Vec3A; 2],
    /// On a flat facet, what one level adds. On a curved one, the direction at the corner.
    up: Vec3A,
    /// On a curved facet: the change of direction a cell, the offset of level 0, and that of one level.
    bend: Option<([Vec3A; 2], f32, f32)>,
}

impl Terms {
    #[inline]
    fn new(placement: &Placement, origin: DVec3) -> Self {
        let narrow = |vector: DVec3| vector.as_vec3a();
        let Placement { position, direction, low_offset, .. } = *placement;
        let step: f64 = f64::from(placement.patch.levels.step) * placement.scale;
        let (along, layout) = ([position.du, position.dv].map(narrow), placement.patch.levels.layout);
        if placement.curved {
            let bend = ([direction.du, direction.dv].map(narrow), low_offset as f32, step as f32);
            Self { layout, corner: narrow(position.base - origin), along, up: narrow(direction.base), bend: Some(bend) }
        } else {
            Self {
                layout,
                corner: narrow(position.base - origin + direction.base * low_offset),
                along,
                up: narrow(direction.base * step),
                bend: None,
            }
        }
    }

    #[inline]
    fn x(&self, column: u32) -> Vec3A {
        self.corner + self.along[0] * column as f32
    }

    #[inline]
    fn y(&self, row: u32) -> Vec3A {
        self.along[1] * row as f32
    }

    #[inline]
    fn z(&self, level: u32) -> Vec3A {
        self.up * level as f32
    }

    #[inline]
    fn vertex(&self, vertex: Lattice) -> Vec3A {
        let [column, row, level] = self.layout.unpack(vertex);
        let lift: Vec3A = match self.bend {
            None => self.z(level - level % FINE_LEVELS) + self.z(level % FINE_LEVELS),
            Some((turn, low, step)) => {
                (self.up + turn[0] * column as f32 + turn[1] * row as f32) * (low + step * level as f32)
            }
        };
        self.x(column) + self.y(row) + lift
    }
}

struct Tables {
    x: [Vec3A; TABLE],
    y: [Vec3A; TABLE],
    /// On a flat facet, coarse and fine levels. On a curved one, the direction by column and by row.
    z: [[Vec3A; TABLE]; 2],
}

thread_local! {
    static TABLES: RefCell<Box<Tables>> = RefCell::new(Box::new(Tables { x: [Vec3A::ZERO; TABLE], y: [Vec3A::ZERO; TABLE], z: [[Vec3A::ZERO; TABLE]; 2] }));
}

fn fill(table: &mut [Vec3A], last: u32, term: impl Fn(u32) -> Vec3A) {
    table.iter_mut().zip(0..last + 1).for_each(|(entry, index)| *entry = term(index));
}

impl Tables {
    fn expand<P: From<Vec3A>>(&mut self, terms: &Terms, vertices: &[Lattice], last: [u32; 2], out: &mut [P]) {
        fill(&mut self.x, last[0], |column| terms.x(column));
        fill(&mut self.y, last[1], |row| terms.y(row));
        let [first, second] = &mut self.z;
        let unpacked = vertices.iter().map(|&vertex| terms.layout.unpack(vertex).map(|index| index as usize));
        // The remainders change nothing, and spare the checks of the indices.
        let ground = |column: usize, row: usize| self.x[column % TABLE] + self.y[row % TABLE];
        if let Some((turn, low, step)) = terms.bend {
            fill(first, last[0], |column| terms.up + turn[0] * column as f32);
            fill(second, last[1], |row| turn[1] * row as f32);
            for (position, [column, row, level]) in out.iter_mut().zip(unpacked) {
                let direction: Vec3A = first[column % TABLE] + second[row % TABLE];
                *position = (ground(column, row) + direction * (low + step * level as f32)).into();
            }
        } else {
            fill(first, terms.layout.top_level() / FINE_LEVELS, |coarse| terms.z(coarse * FINE_LEVELS));
            fill(second, FINE_LEVELS - 1, |fine| terms.z(fine));
            for (position, [column, row, level]) in out.iter_mut().zip(unpacked) {
                let [coarse, fine] = [level / FINE_LEVELS as usize % TABLE, level % FINE_LEVELS as usize];
                *position = (ground(column, row) + (first[coarse] + second[fine])).into();
            }
        }
    }
}

impl Placement {
    /// A vertex's column and row, and its rise.
    #[inline(always)]
    pub fn unpack(&self, vertex: u32) -> (DVec2, f64) {
        match self.patch.lattice.get(vertex as usize) {
            Some(&vertex) => {
                let [column, row, level] = self.patch.levels.layout.unpack(vertex);
                (DVec2::new(column.into(), row.into()), f64::from(level) * f64::from(self.patch.levels.step))
            }
            None => {
                let loose = &self.patch.loose[vertex as usize - self.patch.lattice.len()];
                (loose.cell.as_dvec2(), loose.rise.into())
            }
        }
    }

    /// A vertex relative to `origin`, before any rounding to `f32`.
    #[inline]
    pub fn precise(&self, vertex: u32, origin: DVec3) -> DVec3 {
        let (cell, rise) = self.unpack(vertex);
        self.position.at(cell) - origin + self.direction.at(cell) * (self.low_offset + rise * self.scale)
    }

    fn positions<P: From<Vec3A>>(&self, origin: DVec3, out: &mut [P]) {
        let (terms, lattice) = (Terms::new(self, origin), &*self.patch.lattice);
        let (on_lattice, loose) = out.split_at_mut(lattice.len());
        let last: [u32; 2] = self.patch.bounds[1].truncate().as_uvec2().into();
        if lattice.len() < FEWEST_FOR_TABLES || last[0].max(last[1]) as usize >= TABLE {
            on_lattice.iter_mut().zip(lattice).for_each(|(position, &vertex)| *position = terms.vertex(vertex).into());
        } else {
            TABLES.with_borrow_mut(|tables| tables.expand(&terms, lattice, last, on_lattice));
        }
        for (position, vertex) in loose.iter_mut().zip(lattice.len() as u32..) {
            *position = self.precise(vertex, origin).as_vec3a().into();
        }
    }
}

impl Parts {
    /// Fills `out`, which holds the part's `vertex_count` positions, relative to `origin`.
    pub fn positions<P: From<Vec3A>>(&self, part: &Part, origin: DVec3, out: &mut [P]) {
        match &part.geometry {
            Geometry::Plain(outline) => {
                out.iter_mut()
                    .zip(&outline.points)
                    .for_each(|(out, it)| *out = (it.position - origin).as_vec3a().into());
            }
            Geometry::Patch(placement) => placement.positions(origin, out),
            Geometry::Seam(mesh) => {
                // A seam goes back and forth between a few parts, so their terms are kept.
                let mut known: [Option<(u32, Terms)>; 4] = [const { None }; 4];
                for (position, vertex) in out.iter_mut().zip(&mesh.vertices) {
                    let source: &Part = &self[vertex.part];
                    *position = match &source.geometry {
                        Geometry::Patch(placement) => match placement.patch.lattice.get(vertex.vertex as usize) {
                            Some(&lattice) => {
                                let slot: &mut Option<(u32, Terms)> = &mut known[vertex.part as usize % 4];
                                slot.take_if(|(part, _)| *part != vertex.part);
                                slot.get_or_insert_with(|| (vertex.part, Terms::new(placement, origin)))
                                    .1
                                    .vertex(lattice)
                            }
                            None => placement.precise(vertex.vertex, origin).as_vec3a(),
                        },
                        _ => (self.precise(source, vertex.vertex) - origin).as_vec3a(),
                    }
                    .into();
                }
            }
        }
    }

    /// Fills `out`, which holds the part's `triangle_count` triangles, adding `base` to each index.
    pub fn triangles(&self, part: &Part, base: u32, out: &mut [[u32; 3]]) {
        let listed: &[[u32; 3]] = match &part.geometry {
            Geometry::Plain(outline) => &outline.triangles,
            Geometry::Patch(placement) => return placement.patch.unroll(base, placement.flipped, out),
            Geometry::Seam(mesh) => &mesh.triangles,
        };
        out.iter_mut().zip(listed).for_each(|(triangle, listed)| *triangle = listed.map(|index| index + base));
    }

    /// A vertex's grid coordinates, relative to the part's `grid_origin`.
    #[inline]
    pub fn grid(&self, part: &Part, vertex: u32) -> Vec2 {
        match &part.geometry {
            Geometry::Plain(outline) => (outline.points[vertex as usize].grid - part.grid_origin).as_vec2(),
            Geometry::Patch(placement) => placement.patch.cell(vertex),
            Geometry::Seam(mesh) => mesh.vertices[vertex as usize].grid,
        }
    }

    /// A vertex in world space, before any rounding to `f32`.
    #[inline]
    pub fn precise(&self, part: &Part, vertex: u32) -> DVec3 {
        match &part.geometry {
            Geometry::Plain(outline) => outline.points[vertex as usize].position,
            Geometry::Patch(placement) => placement.precise(vertex, DVec3::ZERO),
            Geometry::Seam(_) => {
                let (source, number) = self.source(part, vertex);
                self.precise(source, number)
            }
        }
    }

    /// The plain facet or patch that a vertex belongs to, and its number there.
    #[inline]
    pub fn source<'a>(&'a self, part: &'a Part, vertex: u32) -> (&'a Part, u32) {
        match &part.geometry {
            Geometry::Seam(mesh) => {
                let named: &SeamVertex = &mesh.vertices[vertex as usize];
                (&self[named.part], named.vertex)
            }
            _ => (part, vertex),
        }
    }
}

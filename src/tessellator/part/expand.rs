//! Late expansion: from a part to positions, through lookup tables.
//!
//! A vertex's position is a function of its part, its number and the origin alone. The tables hold the very terms that
//! a single vertex adds up, in the same order, so a seam's vertices are bit-equal with the patches' own.

use std::cell::RefCell;

use glam::{DVec3, Vec2, Vec3A};

use super::list::{Geometry, Part, Parts, Placement, SeamVertex};
use crate::tessellator::patch::Lattice;

/// One table for all 2¹⁴ levels would take longer to fill than a patch takes to expand, so there are two.
const FINE_LEVELS: u32 = 128;
/// With fewer vertices than this, computing each is quicker than filling the tables.
const FEWEST_FOR_TABLES: usize = 96;

/// The terms of a placement's lattice vertices, relative to an origin.
struct Terms {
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
        let along: [Vec3A; 2] = [position.du, position.dv].map(narrow);
        if placement.curved {
            let bend = ([direction.du, direction.dv].map(narrow), low_offset as f32, step as f32);
            Self { corner: narrow(position.base - origin), along, up: narrow(direction.base), bend: Some(bend) }
        } else {
            Self {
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
        let (column, row, level) = (vertex.column(), vertex.row(), vertex.level());
        let lift: Vec3A = match self.bend {
            None => self.z(level - level % FINE_LEVELS) + self.z(level % FINE_LEVELS),
            Some((turn, low, step)) => {
                (self.up + turn[0] * column as f32 + turn[1] * row as f32) * (low + step * level as f32)
            }
        };
        self.x(column) + self.y(row) + lift
    }
}

/// Sized so that no index from a [`Lattice`] needs checking.
struct Tables {
    x: [Vec3A; 512],
    y: [Vec3A; 512],
    /// On a flat facet, coarse and fine levels. On a curved one, the direction by column and by row.
    z: [[Vec3A; 512]; 2],
}

thread_local! {
    static TABLES: RefCell<Box<Tables>> = RefCell::new(Box::new(Tables { x: [Vec3A::ZERO; 512], y: [Vec3A::ZERO; 512], z: [[Vec3A::ZERO; 512]; 2] }));
}

fn fill(table: &mut [Vec3A], last: u32, term: impl Fn(u32) -> Vec3A) {
    table.iter_mut().zip(0..last + 1).for_each(|(entry, index)| *entry = term(index));
}

impl Tables {
    fn expand<P: From<Vec3A>>(&mut self, terms: &Terms, vertices: &[Lattice], last: [u32; 2], out: &mut [P]) {
        fill(&mut self.x, last[0], |column| terms.x(column));
        fill(&mut self.y, last[1], |row| terms.y(row));
        let [first, second] = &mut self.z;
        let ground = |vertex: &Lattice| self.x[vertex.column() as usize] + self.y[vertex.row() as usize];
        if let Some((turn, low, step)) = terms.bend {
            fill(first, last[0], |column| terms.up + turn[0] * column as f32);
            fill(second, last[1], |row| turn[1] * row as f32);
            for (position, vertex) in out.iter_mut().zip(vertices) {
                let direction: Vec3A = first[vertex.column() as usize] + second[vertex.row() as usize];
                *position = (ground(vertex) + direction * (low + step * vertex.level() as f32)).into();
            }
        } else {
            fill(first, Lattice::TOP_LEVEL / FINE_LEVELS, |coarse| terms.z(coarse * FINE_LEVELS));
            fill(second, FINE_LEVELS - 1, |fine| terms.z(fine));
            for (position, vertex) in out.iter_mut().zip(vertices) {
                let level: u32 = vertex.level();
                *position = (ground(vertex)
                    + (first[(level / FINE_LEVELS) as usize] + second[(level % FINE_LEVELS) as usize]))
                    .into();
            }
        }
    }
}

impl Placement {
    /// A vertex relative to `origin`, before any rounding to `f32`.
    #[inline]
    pub fn precise(&self, vertex: u32, origin: DVec3) -> DVec3 {
        let rise: f64 = match self.patch.lattice.get(vertex as usize) {
            Some(vertex) => f64::from(vertex.level()) * f64::from(self.patch.levels.step),
            None => self.patch.loose[vertex as usize - self.patch.lattice.len()].rise.into(),
        };
        let cell: glam::DVec2 = self.patch.cell(vertex).as_dvec2();
        self.position.at(cell) - origin + self.direction.at(cell) * (self.low_offset + rise * self.scale)
    }

    fn positions<P: From<Vec3A>>(&self, origin: DVec3, out: &mut [P]) {
        let (terms, lattice) = (Terms::new(self, origin), &*self.patch.lattice);
        let (on_lattice, loose) = out.split_at_mut(lattice.len());
        if lattice.len() < FEWEST_FOR_TABLES {
            on_lattice.iter_mut().zip(lattice).for_each(|(position, &vertex)| *position = terms.vertex(vertex).into());
        } else {
            TABLES
                .with_borrow_mut(|tables| tables.expand(&terms, lattice, self.patch.cells.map(u32::from), on_lattice));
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
            Geometry::Seam { vertices, .. } => {
                // A seam goes back and forth between a few parts, so their terms are kept.
                let mut known: [Option<(u32, Terms)>; 4] = [const { None }; 4];
                for (position, vertex) in out.iter_mut().zip(&self.seam_vertices[vertices.start as usize..]) {
                    let source: &Part = &self.list[vertex.part as usize];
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
            Geometry::Seam { triangles, .. } => &self.seam_triangles[triangles.start as usize..],
        };
        out.iter_mut().zip(listed).for_each(|(triangle, listed)| *triangle = listed.map(|index| index + base));
    }

    /// A vertex's grid coordinates, relative to the part's `grid_origin`.
    #[inline]
    pub fn grid(&self, part: &Part, vertex: u32) -> Vec2 {
        match &part.geometry {
            Geometry::Plain(outline) => (outline.points[vertex as usize].grid - part.grid_origin).as_vec2(),
            Geometry::Patch(placement) => placement.patch.cell(vertex),
            Geometry::Seam { vertices, .. } => self.seam_vertices[(vertices.start + vertex) as usize].grid,
        }
    }

    /// A vertex in world space, before any rounding to `f32`.
    #[inline]
    pub fn precise(&self, part: &Part, vertex: u32) -> DVec3 {
        match &part.geometry {
            Geometry::Plain(outline) => outline.points[vertex as usize].position,
            Geometry::Patch(placement) => placement.precise(vertex, DVec3::ZERO),
            Geometry::Seam { .. } => {
                let (source, number) = self.source(part, vertex);
                self.precise(source, number)
            }
        }
    }

    /// The plain facet or patch that a vertex belongs to, and its number there.
    #[inline]
    pub fn source<'a>(&'a self, part: &'a Part, vertex: u32) -> (&'a Part, u32) {
        match &part.geometry {
            Geometry::Seam { vertices, .. } => {
                let named: &SeamVertex = &self.seam_vertices[(vertices.start + vertex) as usize];
                (&self.list[named.part as usize], named.vertex)
            }
            _ => (part, vertex),
        }
    }
}

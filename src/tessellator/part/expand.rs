//! Late expansion: from a part to positions, through lookup tables.
//!
//! A vertex's position is a function of its part, its number and the origin alone. The tables hold exactly the terms
//! that the single-vertex path adds, in the same order, so a seam's vertices are bit-equal with the patches'.

use std::cell::RefCell;

use glam::{DVec2, DVec3, Vec2, Vec3A};

use super::kinds::{Geometry, Part, Placement, SeamVertex};
use super::shelf::Shelf;
use crate::scene::Materials;
use crate::tessellator::patch::{Lattice, Layout, Loose, Patch};

/// One table for all 2¹⁴ levels would take longer to fill than a patch takes to expand, so there are two.
const FINE_LEVELS: u32 = 128;
/// With fewer vertices than this, computing each directly is quicker than filling the tables.
const FEWEST_FOR_TABLES: usize = 96;
/// The size of a table. A patch with more columns or rows is computed directly too, since its vertices are sparse.
const TABLE: usize = 512;

/// The terms that a placement's positions are summed from, relative to an origin. Engines repeat these sums, as
/// `docs/own-engine.md` describes.
pub(crate) struct Terms {
    pub layout: Layout,
    pub corner: Vec3A,
    pub along: [Vec3A; 2],
    /// The direction at the corner, and its change per cell.
    pub direction: Vec3A,
    pub turn: [Vec3A; 2],
    /// The offsets of level 0 (zero if `corner` includes it), of one level, and of one unit of rise.
    pub low: f32,
    pub step: f32,
    pub scale: f32,
    /// On a flat facet, what one level adds.
    pub up: Option<Vec3A>,
}

impl Terms {
    #[inline]
    pub fn new(placement: &Placement, origin: DVec3) -> Self {
        let Placement { position, direction, low_offset, scale, curved, .. } = *placement;
        let [position, direction] = placement
            .patch
            .ruler()
            .map_or([position, direction], |ruler| [position.after(ruler), direction.after(ruler)]);
        let step: f64 = f64::from(placement.patch.levels.step) * scale;
        Self {
            layout: placement.patch.levels.layout,
            corner: (position.base - origin + if curved { DVec3::ZERO } else { direction.base * low_offset })
                .as_vec3a(),
            along: [position.du.as_vec3a(), position.dv.as_vec3a()],
            direction: direction.base.as_vec3a(),
            turn: [direction.du.as_vec3a(), direction.dv.as_vec3a()],
            low: if curved { low_offset as f32 } else { 0.0 },
            step: step as f32,
            scale: scale as f32,
            up: (!curved).then(|| (direction.base * step).as_vec3a()),
        }
    }

    #[inline]
    fn x(&self, column: f32) -> Vec3A {
        self.corner + self.along[0] * column
    }

    #[inline]
    fn y(&self, row: f32) -> Vec3A {
        self.along[1] * row
    }

    /// The displacement of a point that is `height` above level 0.
    #[inline]
    fn lift(&self, column: f32, row: f32, height: f32) -> Vec3A {
        (self.direction + self.turn[0] * column + self.turn[1] * row) * (self.low + height)
    }

    #[inline]
    fn on_lattice(&self, vertex: Lattice) -> Vec3A {
        let [column, row, level] = self.layout.unpack(vertex);
        let lift: Vec3A = match self.up {
            Some(up) => up * (level - level % FINE_LEVELS) as f32 + up * (level % FINE_LEVELS) as f32,
            None => self.lift(column as f32, row as f32, self.step * level as f32),
        };
        self.x(column as f32) + self.y(row as f32) + lift
    }

    #[inline]
    fn off_lattice(&self, Loose { cell, rise }: Loose) -> Vec3A {
        self.x(cell.x) + self.y(cell.y) + self.lift(cell.x, cell.y, self.scale * rise)
    }

    #[inline]
    fn vertex(&self, patch: &Patch, vertex: u32) -> Vec3A {
        match patch.lattice.get(vertex as usize) {
            Some(&vertex) => self.on_lattice(vertex),
            None => self.off_lattice(patch.loose[vertex as usize - patch.lattice.len()]),
        }
    }
}

struct Tables {
    x: [Vec3A; TABLE],
    y: [Vec3A; TABLE],
    /// On a flat facet, coarse and fine levels. On a curved one, the direction by column and by row.
    z: [[Vec3A; TABLE]; 2],
}

thread_local! {
    static TABLES: RefCell<Box<Tables>> = RefCell::new(Box::new(Tables {
        x: [Vec3A::ZERO; TABLE],
        y: [Vec3A::ZERO; TABLE],
        z: [[Vec3A::ZERO; TABLE]; 2],
    }));
}

fn fill(table: &mut [Vec3A], last: u32, term: impl Fn(f32) -> Vec3A) {
    table.iter_mut().zip(0..last + 1).for_each(|(entry, index)| *entry = term(index as f32));
}

impl Tables {
    fn expand<P: From<Vec3A>>(&mut self, terms: &Terms, vertices: &[Lattice], last: [u32; 2], out: &mut [P]) {
        fill(&mut self.x, last[0], |column| terms.x(column));
        fill(&mut self.y, last[1], |row| terms.y(row));
        let [first, second] = &mut self.z;
        let unpacked = vertices.iter().map(|&vertex| terms.layout.unpack(vertex).map(|index| index as usize));
        // The remainders do not change the indices, but let the compiler drop the bounds checks.
        let ground = |column: usize, row: usize| self.x[column % TABLE] + self.y[row % TABLE];
        if let Some(up) = terms.up {
            fill(first, terms.layout.top_level() / FINE_LEVELS, |coarse| up * (coarse * FINE_LEVELS as f32));
            fill(second, FINE_LEVELS - 1, |fine| up * fine);
            for (position, [column, row, level]) in out.iter_mut().zip(unpacked) {
                let [coarse, fine] = [level / FINE_LEVELS as usize % TABLE, level % FINE_LEVELS as usize];
                *position = (ground(column, row) + (first[coarse] + second[fine])).into();
            }
        } else {
            fill(first, last[0], |column| terms.direction + terms.turn[0] * column);
            fill(second, last[1], |row| terms.turn[1] * row);
            for (position, [column, row, level]) in out.iter_mut().zip(unpacked) {
                let direction: Vec3A = first[column % TABLE] + second[row % TABLE];
                *position = (ground(column, row) + direction * (terms.low + terms.step * level as f32)).into();
            }
        }
    }
}

impl Placement {
    fn positions<P: From<Vec3A>>(&self, origin: DVec3, out: &mut [P]) {
        let (terms, lattice) = (Terms::new(self, origin), &*self.patch.lattice);
        let (on_lattice, loose) = out.split_at_mut(lattice.len());
        let last: DVec2 = self.patch.bounds[1].truncate().as_dvec2();
        let last: [u32; 2] = self.patch.ruler().map_or(last, |ruler| ruler.back(last) + 0.5).as_uvec2().into();
        if lattice.len() < FEWEST_FOR_TABLES || last[0].max(last[1]) as usize >= TABLE {
            on_lattice
                .iter_mut()
                .zip(lattice)
                .for_each(|(position, &vertex)| *position = terms.on_lattice(vertex).into());
        } else {
            TABLES.with_borrow_mut(|tables| tables.expand(&terms, lattice, last, on_lattice));
        }
        loose
            .iter_mut()
            .zip(&self.patch.loose)
            .for_each(|(position, &vertex)| *position = terms.off_lattice(vertex).into());
    }
}

impl Shelf<Part> {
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
                // A seam alternates between a few parts, so their terms are cached.
                let mut known: [Option<(u32, Terms)>; 4] = [const { None }; 4];
                for (position, vertex) in out.iter_mut().zip(&*mesh.vertices) {
                    let source: &Part = &self[vertex.part];
                    *position = match &source.geometry {
                        Geometry::Patch(placement) => {
                            let slot: &mut Option<(u32, Terms)> = &mut known[vertex.part as usize % 4];
                            slot.take_if(|(part, _)| *part != vertex.part);
                            let (_, terms) = slot.get_or_insert_with(|| (vertex.part, Terms::new(placement, origin)));
                            terms.vertex(&placement.patch, vertex.vertex)
                        }
                        _ => (self.precise(source, vertex.vertex) - origin).as_vec3a(),
                    }
                    .into();
                }
            }
        }
    }

    /// As [`positions`](Self::positions), for these vertices alone.
    pub fn some_positions<P: From<Vec3A>>(&self, part: &Part, vertices: &[u32], origin: DVec3, out: &mut [P]) {
        if let Some(placement) = part.placement() {
            let terms: Terms = Terms::new(placement, origin);
            return out
                .iter_mut()
                .zip(vertices)
                .for_each(|(out, &it)| *out = terms.vertex(&placement.patch, it).into());
        }
        let mut all: Vec<Vec3A> = vec![Vec3A::ZERO; part.vertex_count as usize];
        self.positions(part, origin, &mut all);
        out.iter_mut().zip(vertices).for_each(|(out, &vertex)| *out = all[vertex as usize].into());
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
            Geometry::Patch(placement) => placement.patch.unpack(vertex).0.as_vec2(),
            Geometry::Seam(mesh) => mesh.vertices[vertex as usize].grid,
        }
    }

    /// A vertex in the space of the list, before any rounding to `f32`.
    #[inline]
    pub fn precise(&self, part: &Part, vertex: u32) -> DVec3 {
        match &part.geometry {
            Geometry::Plain(outline) => outline.points[vertex as usize].position,
            Geometry::Patch(placement) => {
                let (cell, rise) = placement.patch.unpack(vertex);
                placement.at(cell, rise)
            }
            Geometry::Seam(_) => {
                let (source, number) = self.source(part, vertex);
                self.precise(source, number)
            }
        }
    }

    /// A vertex's unit normal. Each side of a seam keeps its own, so a bevel shades as a rounded edge.
    pub fn normal(&self, part: &Part, vertex: u32, materials: &Materials) -> DVec3 {
        let (source, number): (&Part, u32) = self.source(part, vertex);
        let patch: Option<&Patch> = source.placement().map(|it| &*it.patch);
        let relief = patch.filter(|_| source.shows_relief).map(|it| (&materials[source.basis.material], it.grain()));
        source.basis.normal(self.on_chart(source, number), relief, patch.is_some_and(|it| it.is_pressed))
    }

    /// A vertex's grid coordinates, relative to the origin of its part's chart.
    #[inline]
    pub fn on_chart(&self, part: &Part, vertex: u32) -> DVec2 {
        part.grid_origin - part.basis.chart.origin + self.grid(part, vertex).as_dvec2()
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

//! One facet's displaced surface: its triangles, cell by cell, and bounds on them.
//!
//! A `DVec4` point also carries its position along an edge, in `w`.

use glam::{DVec2, DVec3, DVec4, I64Vec2, Vec3Swizzles, Vec4Swizzles};
use smallvec::SmallVec;

use super::mitre::Mitre;
use super::point::{ROUNDING, SurfacePoint, greater, lesser};
use super::pressing::Pressing;
use super::trims::Trims;
use crate::field::Field;
use crate::geometry::{clip_polygon_by, split_polygon_by};
use crate::height::CellRect;
use crate::scene::{Facet, FacetId, Linear, Material, Scene, box_around};

/// A crease within this many cells of a vertex counts as passing through it, so that rounding alone never splits an
/// outline.
const CREASE_EPSILON: f64 = 1e-7;
/// The two triangles of a cell, by corner: bit 0 is the next column and bit 1 the next row.
pub(super) const HALVES: [[usize; 3]; 2] = [[0, 1, 3], [0, 3, 2]];

#[derive(Clone)]
pub(crate) struct Displaced<'a> {
    pub id: FacetId,
    pub facet: &'a Facet,
    /// The material that supplies the [heights](Scene::relief_of).
    pub material: &'a Material,
    pub samples: Field<'a>,
    pub trims: &'a Trims,
    pub cells: CellRect,
    pub depth: f64,
    /// How far rounding may move a vertex, in world units.
    pub slack: f64,
    /// The tolerance on the shape of the imprints. It is 0 unless a query allows more.
    pub leeway: f64,
}

/// The farthest that mitres move some points.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slide {
    pub world: f64,
    pub cells: DVec2,
}

/// How far rounding may move a vertex of a facet whose offset changes by at most `rise` from one sample to the next.
#[inline]
pub(crate) fn slack(facet: &Facet, rise: f64) -> f64 {
    let cells: DVec2 = facet.cells.map_or(DVec2::ONE, |cells| cells.cells().as_dvec2());
    let Linear { base, du, dv } = facet.chart.position;
    ((base.abs() + du.abs() * cells.x + dv.abs() * cells.y).element_sum() + rise * cells.element_sum()) * ROUNDING
}

impl<'a> Displaced<'a> {
    /// `None` for a plain facet.
    #[inline(always)]
    pub fn new(scene: &'a Scene, id: FacetId) -> Option<Self> {
        let facet: &Facet = scene.facet(id);
        let material: &Material = scene.relief_of(facet);
        let (cells, samples, depth) = (facet.cells?, material.field()?, scene.depth(facet));
        Some(Self {
            id,
            facet,
            material,
            samples,
            trims: Trims::of(scene, id, facet),
            cells,
            depth,
            leeway: 0.0,
            slack: slack(facet, material.composite.as_ref().map_or(depth, |it| it.steepest())) + depth * ROUNDING,
        })
    }

    /// A sample's position relative to the chart's origin.
    #[inline]
    pub fn place(&self, sample: I64Vec2) -> DVec2 {
        sample.as_dvec2() - self.facet.chart.origin
    }

    /// Bounds on the offsets in a window, lowest first. `None` where there is nothing but holes.
    #[inline]
    pub fn offsets(&self, window: CellRect) -> Option<[f64; 2]> {
        Some(self.offsets_with(window, self.samples.range(window)?))
    }

    /// Like [`offsets`](Self::offsets), from the tighter [`Field::close_range`].
    #[inline]
    pub fn close_offsets(&self, window: CellRect) -> Option<[f64; 2]> {
        Some(self.offsets_with(window, self.samples.close_range(window)?))
    }

    /// Like [`offsets`](Self::offsets), from a given range of values.
    #[inline]
    pub fn offsets_with(&self, window: CellRect, range: [f32; 2]) -> [f64; 2] {
        self.facet.pressed(window, self.offsets_of(window, range))
    }

    /// Bounds on the offsets over the whole facet.
    #[inline]
    pub fn all_offsets(&self) -> Option<[f64; 2]> {
        Some(self.facet.pressed_anywhere(self.offsets_of(self.cells, self.samples.extent().range()?)))
    }

    /// Whether a stamp may change the relief in a window, including its border. The result must be true for a window
    /// whenever it is true for a part of it, or the coarse surface of queries cracks.
    #[inline]
    pub fn is_stamped(&self, window: CellRect) -> bool {
        self.facet.imprints.as_ref().is_some_and(|imprints| imprints.reach_into(self.facet.rect_of(window.grown(1))))
    }

    /// The offsets in a window that has this range of values, before any imprint.
    #[inline]
    pub fn offsets_of(&self, window: CellRect, [low, high]: [f32; 2]) -> [f64; 2] {
        let (a, b) = (self.material.offset(low), self.material.offset(high));
        self.faded(window, [lesser(a, b), greater(a, b)])
    }

    /// Applies the fades to a range of offsets in a window.
    #[inline]
    pub fn faded(&self, window: CellRect, offsets: [f64; 2]) -> [f64; 2] {
        if self.trims.fades.is_empty() {
            return offsets;
        }
        let (first, last) = (self.place(window.first), self.place(window.last));
        self.trims.faded(&[first, last, first.with_x(last.x), first.with_y(last.y)], offsets)
    }

    /// The lowest and the highest corner of the box over a window.
    #[inline]
    pub fn grid_box(&self, window: CellRect, [low, high]: [f64; 2]) -> [DVec3; 2] {
        [self.place(window.first).extend(low), self.place(window.last).extend(high)]
    }

    /// The corners of the box over a window. Bits 0, 1 and 2 of the index choose the high end of each axis.
    pub fn prism(&self, window: CellRect, offsets: [f64; 2]) -> [DVec3; 8] {
        let ends: [DVec2; 2] = [self.place(window.first), self.place(window.last)];
        std::array::from_fn(|index| DVec3::new(ends[index & 1].x, ends[index >> 1 & 1].y, offsets[index >> 2]))
    }

    /// A bound on how far the mitres move anything in the hull of `points`.
    pub fn slide(&self, points: &[DVec3]) -> Slide {
        self.slide_of(self.trims.slide(points.iter().copied()))
    }

    /// Converts a slide along the face, in world units, to bounds on the movement in world space and in cells.
    pub fn slide_of(&self, along: f64) -> Slide {
        let (Linear { du, dv, .. }, turn) = (self.facet.chart.position, self.facet.chart.direction);
        if along == 0.0 {
            return Slide::default();
        }
        let cells: DVec2 = DVec2::new(dv.length(), du.length()) * (along / du.cross(dv).length());
        Slide { world: along + self.depth * (turn.du.length() * cells.x + turn.dv.length() * cells.y), cells }
    }

    /// The corners of its footprint at two offsets, before any slide.
    pub fn shell(&self, [low, high]: [f64; 2]) -> Vec<DVec3> {
        self.facet.footprint().flat_map(|at| [at.extend(low), at.extend(high)]).collect()
    }

    /// A bounding box of the convex hull of `points` after the mitres are applied.
    pub fn bounds(&self, points: &[DVec3]) -> [DVec3; 2] {
        box_around(points.iter().map(|&point| self.position(point)), self.slide(points).world + self.slack)
    }

    /// Whether every point can slide by `slope` times its offset, so that none stops short of its mitre.
    #[inline]
    pub fn has_room_for(&self, slope: f64) -> bool {
        1.001 * slope.abs() * self.depth <= self.trims.room.slide(self.depth)
    }

    /// Conservative overlap test: whether no edge of the footprint has the whole window outside it.
    pub fn touches(&self, window: CellRect) -> bool {
        let size: DVec2 = window.cells().as_dvec2();
        (0..self.facet.corners.len()).map(|edge| self.footprint_edge(edge)).all(|(from, inward)| {
            (self.place(window.first) - from).dot(inward) + inward.max(DVec2::ZERO).dot(size) > 0.0
        })
    }

    /// A point on an edge, and a perpendicular vector that points into the footprint. Both are exact.
    #[inline]
    pub fn footprint_edge(&self, edge: usize) -> (DVec2, DVec2) {
        let corners = &self.facet.corners;
        let (from, to) = (corners[edge].grid, corners[if edge + 1 < corners.len() { edge + 1 } else { 0 }].grid);
        (from - self.facet.chart.origin, if self.facet.flipped { to - from } else { from - to }.perp())
    }

    /// The corners of the cell that starts at a sample, before any fade. `None` if one of them is a hole.
    #[inline]
    pub fn cell_corners(&self, cell: I64Vec2, [a, b, c, d]: [f64; 4]) -> Option<[DVec3; 4]> {
        let (DVec2 { x, y }, material) = (self.place(cell), self.material);
        let [a, b, c, d] = [material.offset(a), material.offset(b), material.offset(c), material.offset(d)];
        (!(a + b + c + d).is_nan()).then_some([
            DVec3::new(x, y, a),
            DVec3::new(x + 1.0, y, b),
            DVec3::new(x, y + 1.0, c),
            DVec3::new(x + 1.0, y + 1.0, d),
        ])
    }

    /// Calls `take` with the triangles of the cell that starts at sample `cell`, given the values at its corners.
    ///
    /// A stamped cell can have any number of triangles, so those in a prism that is not `wanted` are skipped. The prism
    /// is a triangle at a low and a high offset.
    pub fn cell_where(
        &self,
        cell: I64Vec2,
        values: [f64; 4],
        wanted: &impl Fn(&[DVec3; 6]) -> bool,
        take: &mut impl FnMut([SurfacePoint; 3]),
    ) {
        let mut cuts: u32 = 0;
        for edge in 0..self.facet.corners.len() {
            let (from, inward) = self.footprint_edge(edge);
            let middle: f64 = (self.place(cell) + 0.5 - from).dot(inward);
            let spread: f64 = inward.abs().element_sum() / 2.0;
            if middle + spread <= 0.0 {
                return;
            }
            cuts |= u32::from(middle < spread) << edge;
        }
        let Some(corners) = self.cell_corners(cell, values) else { return };
        let halves: [[usize; 3]; 2] = if self.facet.flipped { HALVES } else { [[0, 3, 1], [0, 2, 3]] };
        if cuts == 0 && self.is_untrimmed(&corners) && !self.is_stamped(CellRect { first: cell, last: cell + 1 }) {
            let [a, b, c, d] = corners;
            let vertices: [SurfacePoint; 4] = [self.vertex(a), self.vertex(b), self.vertex(c), self.vertex(d)];
            for [a, b, c] in halves {
                take([vertices[a], vertices[b], vertices[c]]);
            }
        } else {
            let corner = |number: usize| corners[number].extend(0.0);
            for [a, b, c] in halves {
                self.cut_where([corner(a), corner(b), corner(c)], cuts, wanted, take);
            }
        }
    }

    /// Clips a triangle by the footprint edges in the bit mask `cuts`, trims it, and calls `take` with the results.
    pub fn cut(&self, triangle: [DVec4; 3], cuts: u32, take: &mut impl FnMut([SurfacePoint; 3])) {
        self.cut_where(triangle, cuts, &|_| true, take);
    }

    fn cut_where(
        &self,
        triangle: [DVec4; 3],
        cuts: u32,
        wanted: &impl Fn(&[DVec3; 6]) -> bool,
        take: &mut impl FnMut([SurfacePoint; 3]),
    ) {
        let (mut outline, mut spare): (Vec<DVec4>, Vec<DVec4>) = (Vec::new(), Vec::new());
        let mut kept: &[DVec4] = &triangle;
        for edge in (0..self.facet.corners.len()).filter(|edge| cuts >> edge & 1 != 0) {
            let (from, inward) = self.footprint_edge(edge);
            let distance = |point: &DVec4| (point.xy() - from).dot(inward);
            if kept.iter().all(|point| distance(point) >= 0.0) {
                continue;
            } else if kept.iter().all(|point| distance(point) <= 0.0) {
                return;
            }
            clip_polygon_by(kept, distance, 0.0, &mut spare);
            std::mem::swap(&mut outline, &mut spare);
            kept = &outline;
        }
        let wanted = |part: &[DVec4], offsets: [f64; 2]| {
            wanted(&std::array::from_fn(|it| part[it % 3].xy().extend(offsets[it / 3])))
        };
        self.trim(kept, &wanted, &mut |part| {
            take([self.vertex(part[0].xyz()), self.vertex(part[1].xyz()), self.vertex(part[2].xyz())])
        });
    }

    /// Whether nothing in the hull of some points is moved or creased. On a curved facet even a crease that moves
    /// nothing bends the edges that it crosses, so neighbours must agree on it.
    #[inline(always)]
    fn is_untrimmed(&self, points: &[DVec3]) -> bool {
        let is_crossed = |plane: DVec4| -> bool {
            let distances = points.iter().map(|point| plane.dot(point.extend(1.0)));
            distances.clone().any(|distance| distance < 0.0) && distances.clone().any(|distance| distance > 0.0)
        };
        let is_clear = |mitre: &Mitre| -> bool {
            match mitre.has_ends() {
                true => mitre.least_clearance(points.iter().copied()) >= 0.0 && !mitre.creases().any(is_crossed),
                false => !mitre.has_behind_plane(points),
            }
        };
        self.trims.fades.is_empty() && self.trims.mitres.iter().all(is_clear)
    }

    /// Applies the fades, imprints and mitres to a flat convex outline, giving triangles, or to a segment, giving
    /// segments. Under a stamp, skips the parts that are not `wanted`, given bounds on their offsets.
    ///
    /// Creases depend only on the facet, so neighbouring outlines split a shared edge identically.
    pub fn trim(
        &self,
        outline: &[DVec4],
        wanted: &impl Fn(&[DVec4], [f64; 2]) -> bool,
        out: &mut impl FnMut(&[DVec4]),
    ) {
        let (trims, imprints) = (self.trims, self.facet.imprints.as_deref());
        let points = || outline.iter().map(|point| point.xyz()).collect::<SmallVec<[DVec3; 8]>>();
        if imprints.is_none() && (trims.is_empty() || self.is_untrimmed(&points())) {
            return simplices(outline, |point| point, out);
        }
        let faded = |point: DVec4| point.with_z(trims.faded_at(point.xy(), point.z));
        let mitred = |point: DVec4| trims.mitred(point.xyz()).extend(point.w);
        let mut mitre = |simplex: &[DVec4]| {
            let creases = trims.mitres.iter().flat_map(Mitre::creases);
            crease(simplex, creases, &mut |part| simplices(part, mitred, &mut *out));
        };
        crease(outline, trims.fade_creases(), &mut |part| {
            simplices(part, faded, |simplex| match imprints {
                Some(imprints) => Pressing { imprints, tolerance: self.leeway, wanted }.press(simplex, &mut mitre),
                None => mitre(simplex),
            });
        });
    }

    /// Like [`trim`](Self::trim), for one point.
    pub fn trimmed(&self, grid: DVec2, offset: f64) -> DVec3 {
        let faded: f64 = self.trims.faded_at(grid, offset);
        self.trims.mitred(grid.extend(self.facet.imprints.as_ref().map_or(faded, |it| it.pressed(grid, faded))))
    }

    #[inline]
    pub fn position(&self, point: DVec3) -> DVec3 {
        self.facet.chart.displaced(point.xy(), point.z)
    }

    #[inline]
    pub fn vertex(&self, point: DVec3) -> SurfacePoint {
        SurfacePoint { position: self.position(point), facet: self.id, grid: point.xy() }
    }
}

/// Splits a convex outline, or a segment, by each of the planes. A plane's `w` is its constant term.
fn crease(outline: &[DVec4], mut planes: impl Iterator<Item = DVec4> + Clone, out: &mut impl FnMut(&[DVec4])) {
    while let Some(plane) = planes.next() {
        let distance = |point: &DVec4| plane.dot(point.with_w(1.0));
        let epsilon: f64 = CREASE_EPSILON * plane.xy().abs().element_sum() + ROUNDING * plane.w.abs();
        if outline.iter().all(|point| distance(point) <= epsilon) || outline.iter().all(|p| distance(p) >= -epsilon) {
            continue;
        }
        let (mut front, mut back): (Vec<DVec4>, Vec<DVec4>) = (Vec::new(), Vec::new());
        if let [from, to] = *outline {
            let cut: DVec4 = from + (to - from) * (distance(&from) / (distance(&from) - distance(&to)));
            (front, back) = (vec![from, cut], vec![cut, to]);
        } else {
            split_polygon_by(outline, distance, epsilon, &mut front, &mut back);
        }
        crease(&front, planes.clone(), out);
        return crease(&back, planes, out);
    }
    out(outline);
}

/// Moves the points of a segment, or of each triangle of an outline's fan.
fn simplices(outline: &[DVec4], moved: impl Fn(DVec4) -> DVec4, mut out: impl FnMut(&[DVec4])) {
    match *outline {
        [from, to] => out(&[moved(from), moved(to)]),
        _ => (2..outline.len()).for_each(|last| out(&[0, last - 1, last].map(|corner| moved(outline[corner])))),
    }
}

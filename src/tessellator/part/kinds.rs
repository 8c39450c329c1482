//! The parts of a frame: plain facets, patches in place, and seams.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2};

use super::head::{Head, Listed};
use crate::field::Field;
use crate::geometry::Aabb;
use crate::height::{CellRect, Extent};
use crate::key::mix;
use crate::scene::{Facet, FacetId, Linear, Material, Outline, Rect, Scene, rect_around};
use crate::surface::Basis;
use crate::tessellator::supply::Held;

/// The internal form of a piece that is a plain facet, a placed patch or a seam.
#[derive(Clone)]
pub(crate) struct Part {
    pub head: Head,
    /// The facet whose material and chart shade the part.
    pub facet: FacetId,
    /// Includes the imprints on the part.
    pub basis: Arc<Basis>,
    /// The sort key among the facet's parts. It does not depend on earlier frames.
    pub rank: u64,
    /// The origin of the vertices' grid coordinates. See [`Chart::rebased`](crate::scene::Chart::rebased).
    pub grid_origin: DVec2,
    /// The node of the cut that shows this plain facet or patch.
    pub node: u32,
    /// The part is shaded with the height map's normals. That includes a facet that is plain only because its relief is
    /// too small to see.
    pub shows_relief: bool,
    /// How many steps of √2 its tolerance is below the depth of the whole relief; 0 for a plain facet.
    pub level: u8,
    pub geometry: Geometry,
}

impl std::ops::Deref for Part {
    type Target = Head;

    #[inline]
    fn deref(&self) -> &Head {
        &self.head
    }
}

impl Listed for Part {
    type Rank = (FacetId, u64);

    fn rank(&self) -> Self::Rank {
        (self.facet, self.rank)
    }

    #[inline]
    fn head(&self) -> &Head {
        &self.head
    }

    #[inline]
    fn head_mut(&mut self) -> &mut Head {
        &mut self.head
    }
}

/// A window of a facet's cells.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub window: CellRect,
    /// As in [`Placement::lines`].
    pub lines: [u64; 4],
    /// One bit for each of the footprint's edges that may touch it.
    pub edges: u32,
}

/// Identifies a window within its facet.
pub(crate) fn place_key(window: CellRect) -> u64 {
    [window.first.x, window.first.y, window.last.x, window.last.y].into_iter().fold(0, |key, at| mix(key, at as u64))
}

impl Part {
    /// A part that is in no view yet. `content` is a hash of everything but `rank` that its id depends on.
    pub fn new(scene: &Scene, facet: FacetId, [rank, content]: [u64; 2], bounds: Aabb, geometry: Geometry) -> Self {
        let counts: [usize; 2] = match &geometry {
            Geometry::Plain(outline) => [outline.points.len(), outline.triangles.len()],
            Geometry::Patch(placement) => [placement.patch.vertex_count(), placement.patch.triangle_count as usize],
            Geometry::Seam(mesh) => [mesh.vertices.len(), mesh.triangles.len()],
        };
        let head: Head = Head::new(Self::id_of(rank, content), bounds, counts, matches!(geometry, Geometry::Plain(_)));
        let (basis, shows_relief) = (Arc::clone(Basis::of(scene, facet)), !scene.facet(facet).is_level);
        Self { head, facet, basis, rank, grid_origin: DVec2::ZERO, node: 0, shows_relief, level: 0, geometry }
    }

    pub fn id_of(rank: u64, content: u64) -> u64 {
        mix(content, rank)
    }

    /// A facet without its relief. With `detail`, it is still shaded as if it had relief.
    pub fn plain(scene: &Scene, id: FacetId, detail: bool) -> Self {
        let (facet, outline): (&Facet, &Arc<Outline>) = (scene.facet(id), scene.outline(id));
        let shows_relief: bool = detail && facet.has_own_relief();
        let basis: Arc<Basis> =
            Basis::of(scene, id).with(facet.imprints.iter().filter(|_| detail).flat_map(|it| it.iter()));
        let content: u64 = [basis.key(), outline.key, shows_relief.into()].into_iter().fold(facet.stamp, mix);
        let bounds: Aabb = Aabb::from_points(outline.points.iter().map(|point| point.position));
        let part: Self = Self::new(scene, id, [0, content], bounds, Geometry::Plain(Arc::clone(outline)));
        Self { basis, shows_relief, grid_origin: facet.chart.origin, ..part }
    }

    /// A patch over one region of a facet. `is_current` tells that it was built from the current heights.
    pub fn patch(scene: &Scene, id: FacetId, region: &Region, patch: Held, is_current: bool) -> Self {
        let Region { window, lines, .. } = *region;
        let (facet, first) = (scene.facet(id), window.first.as_dvec2());
        let material: &Material = scene.relief_of(facet);
        // Normals read the current heights, up to one sample around the vertices.
        let [low, high] = patch.bounds.map(|end| first + end.truncate().as_dvec2());
        let heights: Option<Field<'_>> = material.field().filter(|_| patch.triangle_count > 0);
        let normals: u64 = heights.map_or(0, |heights| heights.key(CellRect::around(low, high).grown(1)));
        let shaded: Rect = rect_around(
            facet
                .rect_of(window)
                .into_iter()
                .chain([low, high].map(|it| it - facet.chart.origin))
                .filter(|it| it.is_finite()),
        );
        let basis: Arc<Basis> = Basis::of(scene, id).with(facet.imprints.iter().flat_map(|it| it.near(shaded)));
        let content: u64 = [basis.key(), patch.digest() as u64, normals].into_iter().fold(facet.stamp, mix);
        let placement: Placement = Placement {
            position: facet.chart.position.rebased(first - facet.chart.origin),
            direction: facet.chart.direction.rebased(first - facet.chart.origin),
            low_offset: material.offset(patch.levels.low),
            scale: material.units.scale,
            curved: facet.chart.is_curved(),
            flipped: facet.flipped,
            patch,
            lines,
        };
        let (mut low, mut high) = placement.bounds();
        if is_current {
            // Clamp to the facet's box, so that any view that sees the part also finds its facet in the scene.
            let shell: [DVec3; 2] = facet.bounds(scene.reach(id));
            (low, high) = (low.max(shell[0]), high.min(shell[1]));
        }
        let bounds: Aabb = if placement.patch.triangle_count == 0 { Aabb::EMPTY } else { Aabb::new(low, high) };
        Self {
            basis,
            grid_origin: first,
            ..Self::new(scene, id, [place_key(window), content], bounds, Geometry::Patch(placement))
        }
    }

    /// Whether every vertex is at `chart.displaced(its grid coordinates, some offset)`. It is false only for seams
    /// between facets, such as bevels and caps.
    pub fn follows_chart(&self) -> bool {
        !matches!(self.geometry, Geometry::Seam(SeamMesh { between_facets: true, .. }))
    }

    pub fn placement(&self) -> Option<&Placement> {
        if let Geometry::Patch(placement) = &self.geometry { Some(placement) } else { None }
    }
}

#[derive(Clone)]
pub(crate) enum Geometry {
    Plain(Arc<Outline>),
    Patch(Placement),
    Seam(SeamMesh),
}

/// A patch and where it lies. A vertex is at `position(cell) + direction(cell) × (low_offset + rise × scale)`.
#[derive(Clone)]
pub(crate) struct Placement {
    pub patch: Held,
    pub position: Linear<DVec3>,
    pub direction: Linear<DVec3>,
    /// The offset of the patch's lowest level.
    pub low_offset: f64,
    /// The material's height scale.
    pub scale: f64,
    pub curved: bool,
    /// The winding of the triangles is reversed as they are unrolled.
    pub flipped: bool,
    /// For each side of the window, the id of the dividing line that it lies on, unique within the facet. A seam joins
    /// the windows on a line.
    pub lines: [u64; 4],
}

/// The [level](Part::level) of a patch with this tolerance in map values. The tolerance is `None` for a flat patch.
pub(crate) fn level_of(heights: Field<'_>, tolerance: Option<f32>) -> u8 {
    let Extent { low, high, .. } = heights.extent();
    tolerance.map_or(1.0, |it| ((high - low) / it).log2() * 2.0).clamp(1.0, 40.0) as u8
}

impl Placement {
    /// The point at a column, row and rise.
    #[inline(always)]
    pub fn at(&self, cell: DVec2, rise: f64) -> DVec3 {
        self.position.at(cell) + self.direction.at(cell) * (self.low_offset + rise * self.scale)
    }

    /// The corners of a solid that contains every vertex.
    pub fn hull(&self) -> [DVec3; 8] {
        let ends: [DVec3; 2] = self.patch.bounds.map(|end| end.as_dvec3());
        std::array::from_fn(|corner| {
            self.at(DVec2::new(ends[corner & 1].x, ends[corner >> 1 & 1].y), ends[corner >> 2].z)
        })
    }

    fn bounds(&self) -> (DVec3, DVec3) {
        let hull: [DVec3; 8] = self.hull();
        hull.into_iter().fold((hull[0], hull[0]), |(low, high), corner| (low.min(corner), high.max(corner)))
    }
}

#[derive(Clone)]
pub(crate) struct SeamMesh {
    pub vertices: Arc<[SeamVertex]>,
    pub triangles: Arc<[[u32; 3]]>,
    pub between_facets: bool,
}

/// A seam has no positions of its own. It refers to vertices of other parts, so it meets them exactly however they are
/// expanded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SeamVertex {
    /// The slot of a plain facet or a patch.
    pub part: u32,
    pub vertex: u32,
    /// In the seam's own chart.
    pub grid: Vec2,
}

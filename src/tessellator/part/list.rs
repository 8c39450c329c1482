//! The parts of a frame: plain facets, patches in place, and seams.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2};

use crate::geometry::Aabb;
use crate::height::CellRect;
use crate::key::mix;
use crate::scene::{Facet, FacetId, Linear, Material, Outline, Scene};
use crate::surface::fades_key;
use crate::tessellator::patch::{Digest, Patch};

/// The camera's bit in [`Part::views`]. Shadow view `i` has bit `i + 1`.
pub(crate) const CAMERA: u32 = 1;

pub(crate) struct Part {
    /// A hash of all that its triangles and their attributes rest on.
    pub id: u64,
    /// Whose material and chart shade it.
    pub facet: FacetId,
    /// The grid coordinates that those of its vertices are relative to. See [`Chart::rebased`](crate::scene::Chart::rebased).
    pub grid_origin: DVec2,
    /// In world space.
    pub bounds: Aabb,
    /// One bit for each view that needs it. With none, it is here only because a seam uses its vertices.
    pub views: u32,
    /// The channel's last frame did not have it.
    pub is_new: bool,
    /// It is lit by the height map's normals. So is a facet that is plain only because its relief is too small to see.
    pub shows_relief: bool,
    /// One bit for each of the view's clip planes that it is not wholly in front of.
    pub clip_planes: u8,
    /// How many steps of √2 its tolerance is below the depth of the whole relief; 0 for a plain facet.
    pub level: u8,
    pub vertex_count: u32,
    pub triangle_count: u32,
    pub geometry: Geometry,
}

/// Names a window of a facet from frame to frame.
pub(crate) fn place_key(facet: &Facet, window: CellRect) -> u64 {
    [window.first.x, window.first.y, window.last.x, window.last.y]
        .into_iter()
        .fold(facet.stamp, |key, at| mix(key, at as u64))
}

impl Part {
    /// A part in the camera's view, without bounds. `content` is a hash of its geometry.
    pub fn new(scene: &Scene, id: FacetId, content: u64, counts: [usize; 2], geometry: Geometry) -> Self {
        let facet: &Facet = scene.facet(id);
        Self {
            id: [facet.stamp, fades_key(scene, id)].into_iter().fold(content, mix),
            facet: id,
            grid_origin: facet.chart.origin,
            bounds: Aabb::EMPTY,
            views: CAMERA,
            is_new: true,
            shows_relief: facet.cells.is_some(),
            clip_planes: 0,
            level: 0,
            vertex_count: counts[0] as u32,
            triangle_count: counts[1] as u32,
            geometry,
        }
    }

    /// A facet without its relief. Only with `detail` is it lit as if it had that.
    pub fn plain(scene: &Scene, id: FacetId, detail: bool) -> Self {
        let outline: &Arc<Outline> = scene.outline(id);
        let (shows_relief, counts) =
            (detail && scene.facet(id).cells.is_some(), [outline.points.len(), outline.triangles.len()]);
        let geometry: Geometry = Geometry::Plain(Arc::clone(outline));
        Self { shows_relief, ..Self::new(scene, id, mix(outline.key, shows_relief.into()), counts, geometry) }
    }

    /// A patch over one window of a facet. `lines` are as in [`Placement::lines`].
    pub fn patch(
        scene: &Scene,
        id: FacetId,
        window: CellRect,
        lines: [u32; 4],
        digest: Digest,
        patch: &Arc<Patch>,
    ) -> Self {
        let (facet, first) = (scene.facet(id), window.first.as_dvec2());
        let material: &Material = scene.material_of(facet);
        // Normals read today's heights, as far as one sample around the vertices, which the digest does not cover.
        let read: CellRect = window.grown(1 + patch.overhang.ceil() as i64);
        let normals: u64 = material.height_source().map_or(0, |heights| heights.summary(read).key);
        let placement: Placement = Placement {
            patch: Arc::clone(patch),
            digest,
            lines,
            position: facet.chart.position.rebased(first - facet.chart.origin),
            direction: facet.chart.direction.rebased(first - facet.chart.origin),
            low_offset: material.offset(patch.levels.low),
            scale: material.height_scale,
            curved: facet.chart.is_curved(),
            flipped: facet.flipped,
        };
        let content: u64 = [digest as u64, normals].into_iter().fold(place_key(facet, window), mix);
        let counts: [usize; 2] = [patch.vertex_count(), patch.triangle_count as usize];
        Self { grid_origin: first, ..Self::new(scene, id, content, counts, Geometry::Patch(placement)) }
    }

    /// Whether the camera draws it. A part that it does not draw may still cast a shadow: see `views`.
    pub fn is_drawn(&self) -> bool {
        self.views & CAMERA != 0
    }

    /// Whether every vertex is at `chart.displaced(its grid coordinates, some offset)`. Only bevels and caps are not.
    pub fn follows_chart(&self) -> bool {
        !matches!(self.geometry, Geometry::Seam { between_facets: true, .. })
    }
}

pub(crate) enum Geometry {
    Plain(Arc<Outline>),
    Patch(Placement),
    /// Ranges of [`Parts::seam_vertices`] and [`Parts::seam_triangles`]; the indices count from the first vertex.
    Seam {
        vertices: Range<u32>,
        triangles: Range<u32>,
        between_facets: bool,
    },
}

/// A patch and where it lies. A vertex is at `position(cell) + direction(cell) × (low_offset + rise × scale)`.
pub(crate) struct Placement {
    pub patch: Arc<Patch>,
    /// The patch's cache key.
    pub digest: u128,
    /// The dividing line that each side of its window lies on. The windows on a line are joined by a seam.
    pub lines: [u32; 4],
    pub position: Linear<DVec3>,
    pub direction: Linear<DVec3>,
    /// The offset of the patch's lowest level.
    pub low_offset: f64,
    /// The material's height scale.
    pub scale: f64,
    pub curved: bool,
    /// Its triangles are turned over as they are unrolled.
    pub flipped: bool,
}

/// A seam has no positions of its own. It names vertices of other parts, so it meets them however they are expanded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SeamVertex {
    /// A plain facet or a patch.
    pub part: u32,
    pub vertex: u32,
    /// In the seam's own chart.
    pub grid: Vec2,
}

/// Plain facets and patches come first, in order of facet; seams follow.
#[derive(Default)]
pub(crate) struct Parts {
    pub list: Vec<Part>,
    pub seam_vertices: Vec<SeamVertex>,
    pub seam_triangles: Vec<[u32; 3]>,
}

impl Parts {
    pub fn triangle_count(&self) -> usize {
        self.list.iter().map(|part| part.triangle_count as usize).sum()
    }

    pub(crate) fn clear(&mut self) {
        self.list.clear();
        self.seam_vertices.clear();
        self.seam_triangles.clear();
    }
}

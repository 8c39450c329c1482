//! The parts of a frame: plain facets, patches in place, and seams.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2};

use super::Patch;
use crate::geometry::Aabb;
use crate::scene::{Chart, FacetId, Linear, Material};

/// The camera's bit in [`Part::views`]. Shadow view `i` has bit `i + 1`.
pub(super) const CAMERA: u32 = 1;

pub(crate) struct Part {
    /// Equal in two frames only for the same triangles in the same place.
    pub id: u64,
    /// Whose material and chart shade it.
    pub facet: FacetId,
    /// The grid coordinates that those of its vertices are relative to. See [`Chart::rebased`].
    pub grid_origin: DVec2,
    /// In world space.
    pub bounds: Aabb,
    /// One bit for each view that needs it. With none, it is here only because a seam uses its vertices.
    pub views: u32,
    /// Its facet faces away from the camera, which must not draw it even with culling off.
    pub turned_away: bool,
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

impl Part {
    /// Whether the camera draws it. A part that it does not draw may still cast a shadow: see `views`.
    pub fn is_drawn(&self) -> bool {
        self.views & CAMERA != 0 && !self.turned_away
    }

    /// Whether every vertex is at `chart.displaced(its grid coordinates, some offset)`. Only bevels and caps are not.
    pub fn follows_chart(&self) -> bool {
        !matches!(self.geometry, Geometry::Seam { between_facets: true, .. })
    }
}

pub(crate) enum Geometry {
    /// The facet's own corners, as one fan.
    Plain,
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

impl Placement {
    pub(super) fn new(
        patch: Arc<Patch>,
        digest: u128,
        chart: &Chart,
        first: DVec2,
        material: &Material,
        flipped: bool,
    ) -> Self {
        let shift: DVec2 = first - chart.origin;
        Self {
            digest,
            position: chart.position.rebased(shift),
            direction: chart.direction.rebased(shift),
            low_offset: material.offset(patch.levels.low),
            scale: material.height_scale,
            curved: chart.is_curved(),
            flipped,
            patch,
        }
    }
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
    pub(super) fn clear(&mut self) {
        self.list.clear();
        self.seam_vertices.clear();
        self.seam_triangles.clear();
    }
}

//! One piece of a frame.

use std::borrow::Cow;
use std::ops::Range;

use glam::{DAffine3, DVec2, DVec3};

use crate::field::Composite;
use crate::geometry::Aabb;
use crate::limits;
use crate::scene::{InstanceId, MaterialId, Materials, PolygonId};
use crate::surface::Basis;
use crate::tessellator::part::{Copied, Head, Listed, Part, PieceId, Placement, Pose, Shelf};
use crate::tessellator::view::CAMERA;

/// A patch, a seam or a plain polygon of a [`Frame`](super::Frame). For an instance that is not near, one piece
/// combines many of these. A piece has one material.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub(crate) materials: &'a Materials,
    pub(crate) form: Form<'a>,
    /// `None` if the piece's own space is treated as world space.
    pub(crate) pose: Option<&'a Pose>,
}

#[derive(Clone, Copy)]
pub(crate) enum Form<'a> {
    Part(&'a Shelf<Part>, &'a Part),
    Copied(&'a Copied),
}

impl<'a> Form<'a> {
    fn pose(self) -> Option<&'a Pose> {
        match self {
            Self::Part(parts, _) => parts.pose.as_ref(),
            Self::Copied(copy) => Some(&copy.pose),
        }
    }
}

impl<'a> Piece<'a> {
    pub(crate) fn new(materials: &'a Materials, form: Form<'a>) -> Self {
        Self { materials, form, pose: form.pose() }
    }

    #[inline]
    pub(crate) fn head(&self) -> &'a Head {
        match self.form {
            Form::Part(_, part) => part.head(),
            Form::Copied(copy) => copy.head(),
        }
    }

    /// The id that identifies the piece across frames.
    pub fn id(&self) -> PieceId {
        match self.form {
            Form::Part(parts, part) => PieceId::new(part.id, parts.pose.as_ref()),
            Form::Copied(copy) => PieceId(copy.head().id),
        }
    }

    /// Identifies the piece's mesh in its [own space](Self::unplaced). Pieces of different instances that have the same
    /// key have the same mesh and material, so upload the mesh once and draw them with one instanced call.
    pub fn mesh_key(&self) -> u64 {
        match self.form {
            Form::Part(_, part) => part.id,
            Form::Copied(copy) => copy.chunk.key,
        }
    }

    /// Whether the piece [appeared](super::Frame::appeared) in this frame.
    pub fn is_new(&self) -> bool {
        self.head().views_before == 0
    }

    /// The piece's polygon. A seam between polygons belongs to the one whose material it takes. If the piece covers
    /// several polygons, of a merged surface or of an instance, this is the first of them.
    pub fn polygon(&self) -> PolygonId {
        match self.form {
            Form::Part(parts, part) => {
                parts.pose.map_or(part.basis.polygon, |it| it.instance.copy_of(part.basis.polygon))
            }
            Form::Copied(copy) => copy.pose.instance.polygon(copy.chunk.polygon as usize),
        }
    }

    /// The instance that the piece belongs to, if any.
    pub fn instance(&self) -> Option<InstanceId> {
        self.form.pose().map(|pose| pose.instance)
    }

    /// The piece's material.
    pub fn material(&self) -> MaterialId {
        match self.form {
            Form::Part(_, part) => part.basis.material,
            Form::Copied(copy) => copy.chunk.material,
        }
    }

    /// The transform from the piece's own space to the world: three axes and a translation. It is the identity unless
    /// the piece belongs to an instance.
    ///
    /// It differs from the instance's transform, since relief is built at the instance's scale. It never mirrors, and
    /// it scales only a piece without relief.
    pub fn transform(&self) -> [[f64; 3]; 4] {
        self.pose.map_or(DAffine3::IDENTITY, |pose| pose.now).to_cols_array_2d()
    }

    /// The [transform](Self::transform) in the previous frame, for motion vectors. It is valid for a new piece too,
    /// unless the whole instance was out of view.
    pub fn previous_transform(&self) -> [[f64; 3]; 4] {
        self.pose.map_or(DAffine3::IDENTITY, |pose| pose.before).to_cols_array_2d()
    }

    /// The same piece with the identity as its [transform](Self::transform). It expands in its own space, which no
    /// rigid move changes.
    #[must_use]
    pub fn unplaced(&self) -> Self {
        Self { pose: None, ..*self }
    }

    /// The piece's bounding box, in world space.
    pub fn bounds(&self) -> Aabb {
        match (self.form, self.pose) {
            (Form::Part(_, part), Some(pose)) => pose.world_box(part.bounds),
            (Form::Copied(copy), None) => copy.chunk.bounds,
            _ => self.head().bounds,
        }
    }

    /// Whether the camera needs the piece.
    pub fn is_in_view(&self) -> bool {
        self.head().is_drawn()
    }

    /// Whether a shadow view needs the piece. Shadow views are numbered from 0, in the order they were added to the
    /// view.
    pub fn is_in_shadow_view(&self, index: usize) -> bool {
        self.head().views & shadow_bit(index) != 0
    }

    /// Whether the camera needed the piece in the previous frame.
    pub fn was_in_view(&self) -> bool {
        self.head().views_before & CAMERA != 0
    }

    /// Whether a shadow view needed the piece in the previous frame.
    pub fn was_in_shadow_view(&self, index: usize) -> bool {
        self.head().views_before & shadow_bit(index) != 0
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.head().vertex_count as usize
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.head().triangle_count as usize
    }

    /// Fills `out`, which has one entry per triangle, adding `base` to each index.
    pub(crate) fn triangles(&self, base: u32, out: &mut [[u32; 3]]) {
        match self.form {
            Form::Part(parts, part) => parts.triangles(part, base, out),
            Form::Copied(Copied { chunk, .. }) => {
                out.iter_mut().zip(&chunk.triangles).for_each(|(out, own)| *out = own.map(|it| u32::from(it) + base));
            }
        }
    }

    /// A vertex's grid coordinates, relative to the origin of its [span](Self::span).
    #[inline]
    pub(crate) fn grid(&self, vertex: u32) -> glam::Vec2 {
        match self.form {
            Form::Part(parts, part) => parts.grid(part, vertex),
            Form::Copied(copy) => copy.chunk.grids[vertex as usize].into(),
        }
    }

    /// A vertex's unit normal, in the piece's own space.
    pub(super) fn normal(&self, vertex: u32) -> DVec3 {
        match self.form {
            Form::Part(parts, part) => parts.normal(part, vertex, self.materials),
            Form::Copied(copy) => copy.chunk.normal(vertex as usize),
        }
    }

    /// Whether the triangles around a vertex have the shape of their imprints. A chunk does not record this, so it
    /// always returns true.
    pub(super) fn is_pressed(&self, vertex: u32) -> bool {
        match self.form {
            Form::Part(parts, part) => parts.source(part, vertex).0.placement().is_some_and(|it| it.patch.is_pressed),
            Form::Copied(_) => true,
        }
    }

    /// As in a [`Part`].
    pub(crate) fn level(&self) -> u8 {
        match self.form {
            Form::Part(_, part) => part.level,
            Form::Copied(copy) => copy.chunk.level,
        }
    }

    /// On a height source, the patch whose samples shade the piece: its own, or for a seam the patch on one of its
    /// sides.
    pub(crate) fn tiled_patch(&self) -> Option<&'a Placement> {
        let Form::Part(parts, part) = self.form else { return None };
        let is_tiled: bool = self.materials[part.basis.material].composite.as_ref()?.is_tiled();
        let sources = (0..part.vertex_count).take_while(|_| is_tiled).map(|vertex| parts.source(part, vertex).0);
        sources.filter(|source| source.facet == part.facet).find_map(|source| source.placement())
    }

    /// The material's composite, if it shades the span with this basis.
    pub(crate) fn composite(&self, basis: &Basis) -> Option<&'a Composite> {
        let is_on_grid: bool = basis.cells.is_some() || matches!(self.form, Form::Copied(_));
        self.materials[basis.material].composite.as_deref().filter(|_| is_on_grid)
    }

    pub(crate) fn span_count(&self) -> usize {
        if let Form::Copied(copy) = self.form { copy.chunk.span_count() } else { 1 }
    }

    /// A range of the piece's vertices and triangles that one facet shades.
    pub(crate) fn span(&self, index: usize) -> Span<'a> {
        let (basis, grid_origin, shows_relief, vertices) = match self.form {
            Form::Part(_, part) => {
                (Cow::Borrowed(&*part.basis), part.grid_origin, part.shows_relief, 0..self.vertex_count())
            }
            Form::Copied(Copied { chunk, pose, .. }) => {
                let basis: Basis = chunk.basis(index, pose.instance);
                let origin: DVec2 = basis.chart.origin;
                (Cow::Owned(basis), origin, chunk.shows_relief(index), chunk.vertices_of(index))
            }
        };
        let basis: Cow<'a, Basis> = self.pose.map(|pose| Cow::Owned(basis.transformed(&pose.now))).unwrap_or(basis);
        Span { basis, grid_origin, shows_relief, vertices }
    }
}

/// The shading data for a range of a piece's vertices.
pub(crate) struct Span<'a> {
    /// In world space.
    pub basis: Cow<'a, Basis>,
    /// As in a [`Part`].
    pub grid_origin: DVec2,
    pub shows_relief: bool,
    pub vertices: Range<usize>,
}

fn shadow_bit(index: usize) -> u32 {
    if index < limits::SHADOW_VIEWS { CAMERA << (index + 1) } else { 0 }
}

impl std::fmt::Debug for Piece<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Piece({:#x}, {} triangles)", self.id().0, self.triangle_count())
    }
}

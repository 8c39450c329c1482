//! A finished frame and its pieces.

use glam::DVec3;

use super::buffers::Buffers;
use super::channel::Channel;
use crate::error::Result;
use crate::mesh::Mesh;
use crate::scene::{MaterialId, PolygonId, Scene};
use crate::tessellator::part::{Part, Parts, PieceId};
use crate::tessellator::view::{CAMERA, Camera, View};

/// The geometry for one view, still in its compact form.
///
/// Draw it with a renderer, expand all of it, or upload only the [pieces](Self::appeared) that are new.
pub struct Frame<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) camera: Camera,
    pub(crate) parts: &'a Parts,
    channel: &'a Channel,
}

/// A patch, a seam or a plain polygon of a [`Frame`]. It has one material.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) parts: &'a Parts,
    pub(crate) part: &'a Part,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(scene: &'a Scene, camera: Camera, channel: &'a Channel) -> Self {
        Self { scene, camera, parts: &channel.cut.parts, channel }
    }

    /// The triangles that the camera needs, seams included.
    pub fn triangle_count(&self) -> usize {
        self.parts.totals.drawn_triangles
    }

    /// The vertices of those triangles.
    pub fn vertex_count(&self) -> usize {
        self.parts.totals.drawn_vertices
    }

    /// The error reached by what the camera draws, in pixels; never below the truth. With a shadow view it covers the
    /// shadows of that too. It is above the view's tolerance only with detail off, under a budget, or while streamed
    /// patches are [pending](Self::pending_patches).
    pub fn error(&self) -> f64 {
        self.channel.outcome.error
    }

    /// How many patches a streamed frame still lacks.
    pub fn pending_patches(&self) -> usize {
        self.channel.outcome.pending
    }

    /// How many [pieces](Self::pieces) it has.
    pub fn piece_count(&self) -> usize {
        self.parts.totals.parts
    }

    /// Every piece that the camera or a shadow view needs. Listing them takes longer than the frame did, so follow the
    /// [deltas](Self::appeared) where that will do.
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'a>> + use<'a> {
        self.at(self.parts.visible())
    }

    /// The pieces that the last frame of this [channel](View::channel) did not have.
    pub fn appeared(&self) -> impl Iterator<Item = Piece<'a>> + use<'a> {
        self.at(&self.parts.appeared)
    }

    fn at(&self, slots: &'a [u32]) -> impl Iterator<Item = Piece<'a>> + use<'a> {
        let (scene, parts) = (self.scene, self.parts);
        slots.iter().map(move |&slot| Piece { scene, parts, part: &parts[slot] })
    }

    /// The pieces that the last frame of this channel had and this one does not.
    pub fn removed(&self) -> &'a [PieceId] {
        &self.parts.removed
    }

    /// Replaces `mesh` with what the camera needs, in world space, with every attribute.
    pub fn expand_into(&self, mesh: &mut Mesh) {
        Buffers::fill_mesh(mesh, DVec3::ZERO, &self.listed());
    }

    /// Appends what the camera needs to the caller's buffers.
    ///
    /// # Errors
    /// A buffer has too little room left. Nothing is written then.
    pub fn expand(&self, buffers: &mut Buffers<'_>) -> Result<()> {
        buffers.append(&self.listed())
    }

    /// The pieces in view, in one allocation.
    fn listed(&self) -> Vec<Piece<'a>> {
        let mut pieces: Vec<Piece<'a>> = Vec::with_capacity(self.piece_count());
        pieces.extend(self.in_view());
        pieces
    }

    /// The same pieces under another camera, to draw a [second eye](View::stereo) or to look at what culling kept. The
    /// frame's own clip planes and shadow distance stay.
    ///
    /// # Errors
    /// The view is unusable.
    pub fn seen_from(&self, view: &View) -> Result<Self> {
        Ok(Self { camera: self.camera.replaced_by(view)?, ..*self })
    }

    fn in_view(&self) -> impl Iterator<Item = Piece<'a>> + use<'a> {
        self.pieces().filter(Piece::is_in_view)
    }
}

impl Piece<'_> {
    /// Its id.
    pub fn id(&self) -> PieceId {
        PieceId(self.part.id)
    }

    /// Whether it is one of those that [appeared](Frame::appeared).
    pub fn is_new(&self) -> bool {
        self.part.is_new
    }

    /// Its polygon. A seam between polygons belongs to the one whose material it takes. Where polygons of a
    /// [model](crate::Model) are tessellated as one surface, this is the first of them.
    pub fn polygon(&self) -> PolygonId {
        self.scene.first_polygon(self.part.facet)
    }

    /// Its material.
    pub fn material(&self) -> MaterialId {
        self.scene.facet(self.part.facet).material
    }

    /// A box around it, in world space.
    pub fn bounds(&self) -> crate::geometry::Aabb {
        self.part.bounds
    }

    /// Whether the camera needs it.
    pub fn is_in_view(&self) -> bool {
        self.part.views & CAMERA != 0
    }

    /// Whether a shadow view needs it. They count from 0, in the order they were added to the view.
    pub fn is_in_shadow_view(&self, index: usize) -> bool {
        index < crate::limits::SHADOW_VIEWS && self.part.views & CAMERA << (index + 1) != 0
    }

    /// Its vertices.
    pub fn vertex_count(&self) -> usize {
        self.part.vertex_count as usize
    }

    /// Its triangles.
    pub fn triangle_count(&self) -> usize {
        self.part.triangle_count as usize
    }

    /// Replaces `mesh` with this piece, relative to `origin`, with every attribute.
    ///
    /// Pieces expanded from one origin meet exactly, even if that was done in different frames.
    pub fn expand_into(&self, origin: impl Into<DVec3>, mesh: &mut Mesh) {
        Buffers::fill_mesh(mesh, origin.into(), &[*self]);
    }

    /// Appends this piece to the caller's buffers.
    ///
    /// # Errors
    /// A buffer has too little room left. Nothing is written then.
    pub fn expand(&self, buffers: &mut Buffers<'_>) -> Result<()> {
        buffers.append(&[*self])
    }
}

impl std::fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Frame({} triangles, {} px)", self.triangle_count(), self.error())
    }
}

impl std::fmt::Debug for Piece<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Piece({:#x}, {} triangles)", self.part.id, self.triangle_count())
    }
}

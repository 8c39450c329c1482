//! A finished frame: its pieces and its deltas.

use std::sync::Arc;

use glam::DVec3;

use super::buffers::Buffers;
use super::channel::Channel;
use super::contents::{Layers, Report};
use super::piece::{Form, Piece};
use crate::error::Result;
use crate::mesh::Mesh;
use crate::scene::{Materials, Scene};
use crate::tessellator::part::{Copied, Part, PieceId, Shelf};
use crate::tessellator::view::{Camera, View};

/// The geometry for one view, still in its compact form.
///
/// Draw it with a renderer, expand all of it, or upload only the [pieces](Self::appeared) that are new.
pub struct Frame<'a> {
    pub(crate) materials: &'a Arc<Materials>,
    pub(crate) camera: Camera,
    pub(super) layers: &'a dyn Layers,
    /// The chunks of the instances that have no cut, and the slots of the chunks that have moved.
    pub(super) copies: &'a Shelf<Copied>,
    pub(super) moved: &'a [u32],
    pub(super) report: &'a Report,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(scene: &'a Scene, camera: Camera, channel: &'a Channel) -> Self {
        let (materials, crowd) = (scene.shared_materials(), &channel.crowd);
        Self { materials, camera, layers: channel, copies: &crowd.copies, moved: &crowd.moved, report: &channel.report }
    }

    /// The number of triangles that the camera needs, seams included.
    pub fn triangle_count(&self) -> usize {
        self.report.totals.drawn_triangles
    }

    /// The number of vertices that the camera needs.
    pub fn vertex_count(&self) -> usize {
        self.report.totals.drawn_vertices
    }

    /// A conservative bound on the error of what the camera draws, in pixels. With a shadow view it also covers that
    /// geometry's shadows. It exceeds the view's tolerance only with detail off, under a budget, or while streamed
    /// patches are [pending](Self::pending_patches).
    pub fn error(&self) -> f64 {
        self.report.outcome.error
    }

    /// How many patches a streamed frame still lacks.
    pub fn pending_patches(&self) -> usize {
        self.report.outcome.pending
    }

    /// The number of [pieces](Self::pieces).
    pub fn piece_count(&self) -> usize {
        self.report.totals.pieces
    }

    /// Every piece that the camera or a shadow view needs. Listing them takes longer than making the frame, so prefer
    /// the [deltas](Self::appeared) where possible.
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'a>> + use<'a> {
        self.at(Shelf::visible, self.copies.visible())
    }

    /// The pieces that the last frame of this [channel](View::channel) did not have.
    pub fn appeared(&self) -> impl Iterator<Item = Piece<'a>> + use<'a> {
        self.at(|parts| &parts.appeared, &self.copies.appeared)
    }

    /// The pieces that the last frame had too, and whose instances have moved since. Each has a new
    /// [transform](Piece::transform), and nothing else about it has changed.
    pub fn moved(&self) -> impl Iterator<Item = Piece<'a>> + use<'a> {
        let slots = |parts: &'a Shelf<Part>| {
            if parts.pose.is_some_and(|it| it.now != it.before) { parts.visible() } else { &[] }
        };
        self.at(slots, self.moved).filter(|piece| !piece.is_new())
    }

    /// The pieces that the last frame had too, and that have entered or left the camera's view or a shadow view.
    /// Compare [`Piece::is_in_view`] with [`Piece::was_in_view`] to tell which.
    ///
    /// A piece that [appeared](Self::appeared) has entered all its views, and a [removed](Self::removed) one has left
    /// them all.
    pub fn switched(&self) -> impl Iterator<Item = Piece<'a>> + use<'a> {
        self.at(|parts| &parts.switched, &self.copies.switched)
    }

    pub(crate) fn layers(&self) -> impl Iterator<Item = &'a Shelf<Part>> + Clone + use<'a> {
        let layers: &'a dyn Layers = self.layers;
        (0..).map_while(move |index| layers.layer(index))
    }

    /// The parts in the chosen slots of each layer, followed by the copies in `copied`.
    fn at(
        &self,
        slots: fn(&'a Shelf<Part>) -> &'a [u32],
        copied: &'a [u32],
    ) -> impl Iterator<Item = Piece<'a>> + use<'a> {
        let (materials, copies) = (&**self.materials, self.copies);
        let parts =
            self.layers().flat_map(move |parts| slots(parts).iter().map(move |&it| Form::Part(parts, &parts[it])));
        parts
            .chain(copied.iter().map(move |&slot| Form::Copied(&copies[slot])))
            .map(move |form| Piece::new(materials, form))
    }

    /// The pieces that the last frame of this channel had and this one does not.
    pub fn removed(&self) -> &'a [PieceId] {
        &self.report.removed
    }

    /// Replaces `mesh` with what the camera needs, in world space, with every attribute.
    pub fn expand_into(&self, mesh: &mut Mesh) {
        Buffers::fill_mesh(mesh, DVec3::ZERO, &self.listed());
    }

    /// Appends what the camera needs to the caller's buffers.
    ///
    /// # Errors
    /// A buffer has too little room left, or its layout is invalid. Nothing is written then.
    pub fn expand(&self, buffers: &mut Buffers<'_>) -> Result<()> {
        buffers.append(&self.listed())
    }

    /// The pieces in view, in one allocation.
    fn listed(&self) -> Vec<Piece<'a>> {
        let mut pieces: Vec<Piece<'a>> = Vec::with_capacity(self.piece_count());
        pieces.extend(self.in_view());
        pieces
    }

    /// The same pieces under another camera, to draw a [second eye](View::stereo) or to inspect the result of culling.
    /// The frame keeps its own clip planes and shadow distance.
    ///
    /// # Errors
    /// The view is invalid.
    pub fn seen_from(&self, view: &View) -> Result<Self> {
        Ok(Self { camera: self.camera.replaced_by(view)?, ..*self })
    }

    fn in_view(&self) -> impl Iterator<Item = Piece<'a>> + use<'a> {
        self.pieces().filter(Piece::is_in_view)
    }
}

impl std::fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Frame({} triangles, {} px)", self.triangle_count(), self.error())
    }
}

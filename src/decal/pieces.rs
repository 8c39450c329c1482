//! Decals on one frame: their pieces and their deltas.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};

use super::ids::{DecalId, DecalPieceId};
use super::marks::{Mark, Marks};
use super::projector::Projector;
use super::settings::Decal;
use crate::error::Result;
use crate::mesh::Mesh;
use crate::tessellator::{Buffers, Excerpt, Frame, Piece, PieceId};

/// The pieces that a set of [`Decals`](super::Decals) has on the geometry that a frame's camera needs, and their
/// changes since the previous update.
#[derive(Clone, Copy)]
pub struct DecalFrame<'a> {
    pub(crate) frame: &'a Frame<'a>,
    pub(super) decals: &'a BTreeMap<DecalId, Decal>,
    pub(super) marks: &'a Marks,
}

impl<'a> DecalFrame<'a> {
    /// The number of [pieces](Self::pieces).
    pub fn piece_count(&self) -> usize {
        self.marks.all.len()
    }

    /// The number of triangles in all the pieces.
    pub fn triangle_count(&self) -> usize {
        self.marks.triangles
    }

    /// Every piece, in the [order](Decal::order) to draw them in.
    pub fn pieces(&self) -> impl ExactSizeIterator<Item = DecalPiece<'a>> + use<'a> {
        let mut all: Vec<DecalPiece<'a>> = self.marks.all.keys().map(|&id| self.known(id)).collect();
        all.sort_by_cached_key(|it| (self.rank(it.decal()), it.mark.piece));
        all.into_iter()
    }

    /// The pieces that are new, in no order.
    pub fn appeared(&self) -> impl ExactSizeIterator<Item = DecalPiece<'a>> + use<'a> {
        self.listed(&self.marks.appeared)
    }

    /// The existing pieces whose instances have moved since the previous update. Only their
    /// [transforms](Piece::transform) have changed.
    pub fn moved(&self) -> impl ExactSizeIterator<Item = DecalPiece<'a>> + use<'a> {
        self.listed(&self.marks.moved)
    }

    /// The ids of the pieces that were removed.
    pub fn removed(&self) -> &'a [DecalPieceId] {
        &self.marks.removed
    }

    /// Looks up a piece by id, for example to expand it again from another origin.
    pub fn get(&self, id: DecalPieceId) -> Option<DecalPiece<'a>> {
        let mark: &Mark = self.marks.all.get(&id)?;
        let piece: Piece<'a> = self.frame.piece_at(self.marks.hosts[&mark.piece].place);
        Some(DecalPiece { id, mark, piece, projector: &self.marks.laid[&mark.decal].projector })
    }

    fn known(&self, id: DecalPieceId) -> DecalPiece<'a> {
        self.get(id).expect("only marks that it has are listed")
    }

    fn listed(self, ids: &'a [DecalPieceId]) -> impl ExactSizeIterator<Item = DecalPiece<'a>> + use<'a> {
        ids.iter().map(move |&id| self.known(id))
    }

    /// The decal pieces on one of the frame's pieces.
    pub(crate) fn on(self, piece: PieceId) -> impl Iterator<Item = DecalPiece<'a>> + use<'a> {
        self.marks.hosts.get(&piece).into_iter().flat_map(|host| &host.marks).map(move |&id| self.known(id))
    }

    /// The id of the update that this is the result of.
    #[cfg(feature = "gpu")]
    pub(crate) fn stamp(&self) -> u64 {
        self.marks.stamps[1]
    }

    /// The pieces whose decals have changed since the update `stamp`. `None` unless that is this update or the previous
    /// one.
    #[cfg(feature = "gpu")]
    pub(crate) fn changed_since(&self, stamp: u64) -> Option<&'a [PieceId]> {
        (stamp == self.stamp()).then_some(&[][..]).or((stamp == self.marks.stamps[0]).then_some(&self.marks.changed))
    }

    /// The frame's pieces that may have decals on them.
    #[cfg(feature = "gpu")]
    pub(crate) fn hosts(&self) -> impl Iterator<Item = PieceId> + use<'a> {
        self.marks.hosts.keys().copied()
    }

    /// A decal's settings. `None` if it has been removed since the update.
    pub(crate) fn settings(&self, id: DecalId) -> Option<&'a Decal> {
        self.decals.get(&id)
    }

    /// The sort key for drawing: a decal is drawn over those of a lower rank.
    pub(crate) fn rank(&self, id: DecalId) -> (i32, DecalId) {
        (self.settings(id).map_or(0, |decal| decal.order), id)
    }
}

/// The triangles of one of a frame's [`Piece`]s that touch one decal's box.
///
/// The triangles are not clipped, and their positions are bit-equal with the piece's. Draw them after the piece and in
/// the same way, with a depth test of less-or-equal and no bias. Discard fragments that have a
/// [coordinate](Self::coordinates) outside 0 to 1.
#[derive(Clone, Copy)]
pub struct DecalPiece<'a> {
    id: DecalPieceId,
    mark: &'a Mark,
    piece: Piece<'a>,
    projector: &'a Projector,
}

impl<'a> DecalPiece<'a> {
    /// Its id.
    pub fn id(&self) -> DecalPieceId {
        self.id
    }

    /// Its decal.
    pub fn decal(&self) -> DecalId {
        self.mark.decal
    }

    /// The piece that it lies on, whose transform and material it shares.
    pub fn piece(&self) -> Piece<'a> {
        self.piece
    }

    /// This decal piece on the [unplaced](Piece::unplaced) form of its piece. Expand it if you expand the piece
    /// unplaced.
    #[must_use]
    pub fn unplaced(&self) -> Self {
        Self { piece: self.piece.unplaced(), ..*self }
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.excerpt().vertex_count()
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.excerpt().triangle_count()
    }

    /// As [`Piece::expand_into`]. Every attribute is the piece's, so the decal can be lit in the same way as the piece.
    pub fn expand_into(&self, origin: impl Into<DVec3>, mesh: &mut Mesh) {
        Buffers::fill_mesh(mesh, origin.into(), &[self.excerpt()]);
    }

    /// As [`Piece::expand`].
    ///
    /// # Errors
    /// A buffer has too little room left, or its layout is unusable. Nothing is written then.
    pub fn expand(&self, buffers: &mut Buffers<'_>) -> Result<()> {
        buffers.append(&[self.excerpt()])
    }

    /// The decal's coordinates at each vertex. Inside the box they run from 0 to 1: from the picture's left, from its
    /// top, and from the side of the box that the decal's normal points to.
    pub fn coordinates(&self) -> impl ExactSizeIterator<Item = [f32; 3]> + use<'a> {
        let (excerpt, Mark { projection, .. }) = (self.excerpt(), self.mark);
        (0..excerpt.vertex_count()).map(move |it| projection.transform_point3(excerpt.precise(it)).as_vec3().into())
    }

    /// The transform from the piece's own space to the decal's [coordinates](Self::coordinates), for a shader that
    /// computes them: three axes and a translation.
    pub fn projection(&self) -> [[f64; 3]; 4] {
        self.mark.projection.to_cols_array_2d()
    }

    /// The transform from world space to the decal's coordinates. It is not finite on an instance that is scaled flat.
    pub(crate) fn world_projection(&self) -> DAffine3 {
        match (self.projector.space(), self.piece.pose) {
            (Some(_), Some(pose)) => self.mark.projection * pose.now.inverse(),
            _ => self.projector.projection,
        }
    }

    pub(crate) fn excerpt(&self) -> Excerpt<'a> {
        Excerpt { piece: self.piece, selection: self.mark.selection.as_ref() }
    }
}

impl std::fmt::Debug for DecalFrame<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "DecalFrame({} pieces, {} triangles)", self.piece_count(), self.triangle_count())
    }
}

impl std::fmt::Debug for DecalPiece<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "DecalPiece({}, {} triangles of {:?})", self.decal(), self.triangle_count(), self.piece)
    }
}

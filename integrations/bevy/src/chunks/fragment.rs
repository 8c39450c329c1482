//! A `Fragment` is the unit that chunks are made of: one piece of a frame, or one decal piece (a `Mark`).

use basrelief::{Buffers, DecalPiece, DecalPieceId, Piece, PieceId};
use bevy::math::{Affine3A, DAffine3, DVec3};
use bevy::prelude::*;

use crate::level::{Level, Marker, Surface};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum FragmentId {
    Piece(PieceId),
    Mark(DecalPieceId),
}

/// Identifies the fragments that can share a chunk: those with the same owner and the same decal, if any.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Sheet {
    pub owner: Entity,
    pub decal: Option<Marker>,
}

#[derive(Clone, Copy)]
pub(super) enum Fragment<'a> {
    Piece(Piece<'a>),
    Mark(DecalPiece<'a>),
}

/// Maps expanded positions to their entity's space. It is the same for all of an entity's pieces and under any rigid
/// move, so their shared vertices stay bit-equal.
pub(super) struct Space {
    pub origin: [f64; 3],
    pub to_local: Affine3A,
}

impl<'a> Fragment<'a> {
    pub fn id(&self) -> FragmentId {
        match self {
            Self::Piece(piece) => FragmentId::Piece(piece.id()),
            Self::Mark(mark) => FragmentId::Mark(mark.id()),
        }
    }

    pub fn piece(&self) -> Piece<'a> {
        match self {
            Self::Piece(piece) => *piece,
            Self::Mark(mark) => mark.piece(),
        }
    }

    /// The numbers of vertices and triangles.
    pub fn counts(&self) -> [usize; 2] {
        match self {
            Self::Piece(piece) => [piece.vertex_count(), piece.triangle_count()],
            Self::Mark(mark) => [mark.vertex_count(), mark.triangle_count()],
        }
    }

    /// The centre in the piece's local space, which moves do not change.
    pub fn centre(&self) -> Vec3 {
        self.piece().unplaced().bounds().center().as_vec3().to_array().into()
    }

    pub fn expand(&self, buffers: &mut Buffers<'_>) {
        let done: basrelief::Result<()> = match self {
            Self::Piece(piece) => piece.unplaced().expand(buffers),
            Self::Mark(mark) => mark.unplaced().expand(buffers),
        };
        done.expect("the buffers were sized by the fragment");
    }

    pub fn space(&self, level: &Level, surface: &Surface) -> Space {
        let piece: Piece<'a> = self.piece();
        let Some(to_world) = level.bodies.member_to_world(piece.polygon()) else {
            let origin: DVec3 = surface.to_world().translation;
            let to_local: Affine3A = Affine3A::from_mat3(surface.transform.matrix3.inverse().into());
            return Space { origin: origin.into(), to_local };
        };
        let exact: DAffine3 = to_world.inverse() * DAffine3::from_cols_array_2d(&piece.transform());
        // Flush entries near zero: they are rounding noise, which would differ from frame to frame even in `f32`.
        let noise: f64 = 1e-9 * exact.matrix3.abs().to_cols_array().into_iter().fold(0.0, f64::max);
        let rounded = exact.to_cols_array().map(|entry| if entry.abs() < noise { 0.0 } else { entry as f32 });
        Space { origin: [0.0; 3], to_local: Affine3A::from_cols_array(&rounded) }
    }
}

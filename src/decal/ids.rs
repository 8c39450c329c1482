//! The names of decals and of their pieces. No number is given out twice.

/// A decal of a set of [`Decals`](super::Decals). One that was added later is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DecalId(pub(super) u64);

/// Names a [`DecalPiece`](super::DecalPiece) for as long as its triangles and their coordinates stay the same in its own
/// space. It is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DecalPieceId(pub(super) u64);

impl From<DecalId> for u64 {
    fn from(id: DecalId) -> Self {
        id.0
    }
}

impl From<DecalPieceId> for u64 {
    fn from(id: DecalPieceId) -> Self {
        id.0
    }
}

impl std::fmt::Display for DecalId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "decal {}", self.0)
    }
}

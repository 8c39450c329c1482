//! The ids of decals and of their pieces. No id is reused.

/// A handle to a decal in a set of [`Decals`](super::Decals). A decal that was added later has a greater id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DecalId(pub(super) u64);

/// Identifies a [`DecalPiece`](super::DecalPiece) for as long as its triangles and their coordinates stay the same in
/// its own space. An id is never reused.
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

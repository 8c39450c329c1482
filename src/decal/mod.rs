//! Decals: a frame's own triangles under a projector's box, kept current through the frame's deltas.
//!
//! ```text
//!   settings ─▶ projector ─▶ index ─▶ search ─▶ marks ─▶ tracker ─▶ pieces ─▶ set
//! ```

mod ids;
mod index;
mod marks;
mod pieces;
mod projector;
mod search;
mod set;
mod settings;
mod stamp;
mod tracker;

pub use ids::{DecalId, DecalPieceId};
pub use pieces::{DecalFrame, DecalPiece};
pub use set::Decals;
pub use settings::Decal;

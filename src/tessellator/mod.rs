//! From a scene and a view to a frame. Each folder uses only those before it:
//!
//! ```text
//!   pool, pack ─▶ view, patch ─▶ occluders, supply ─▶ part ─▶ seam ─▶ cut ─▶ frame
//! ```

mod cut;
mod frame;
mod occluders;
mod pack;
mod part;
mod patch;
mod pool;
mod seam;
mod supply;
mod view;

// The ways through them.
mod engine;
mod packer;
mod uniform;

pub use engine::Tessellator;
pub use frame::{Buffers, Frame, Piece};
pub use pack::Pack;
pub use packer::Packer;
pub use part::PieceId;
#[cfg(feature = "gpu")]
pub(crate) use part::Placement;
pub(crate) use part::{Geometry, Part, Parts};
#[cfg(feature = "gpu")]
pub(crate) use patch::Patch;
pub use supply::CacheStats;
pub(crate) use uniform::uniform_parts;
pub(crate) use view::Camera;
pub use view::View;

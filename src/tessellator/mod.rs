//! From a scene and a view to a frame. Each folder uses only those before it:
//!
//! ```text
//!   pool, pack ─▶ view, patch ─▶ occluders, supply ─▶ part ─▶ seam ─▶ cut ─▶ uniform ─▶ crowd ─▶ frame
//! ```

mod crowd;
mod cut;
mod frame;
mod occluders;
mod pack;
mod part;
mod patch;
mod pool;
mod seam;
mod supply;
mod uniform;
mod view;

// Entry points.
mod engine;
mod packer;

pub use engine::Tessellator;
pub use frame::{Buffers, CompactPatch, Frame, PatchPlacement, Piece, Snapshot, VertexLayout};
pub(crate) use frame::{Excerpt, Form, Place, Selection, Span};
pub use pack::Pack;
pub use packer::Packer;
pub use part::PieceId;
#[cfg(feature = "gpu")]
pub(crate) use part::{Chunk, Placement};
pub(crate) use part::{Geometry, Part, Parts};
#[cfg(feature = "gpu")]
pub(crate) use patch::Patch;
pub use supply::CacheStats;
pub(crate) use supply::{Forecast, check_triangles};
pub(crate) use uniform::{BakePatches, Plan};
#[cfg(feature = "gpu")]
pub(crate) use view::Camera;
pub use view::View;

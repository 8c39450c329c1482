//! A frame: its channel, its pieces and its deltas.

mod buffers;
mod channel;
mod compact;
mod contents;
mod heading;
mod layout;
mod lookout;
mod piece;
mod pieces;
mod snapshot;
mod vantage;

pub use buffers::Buffers;
pub(super) use channel::{Channel, Supplies};
pub use compact::{CompactPatch, PatchPlacement};
pub use layout::VertexLayout;
pub use piece::Piece;
pub(crate) use piece::{Form, Span};
pub use pieces::Frame;
pub use snapshot::Snapshot;

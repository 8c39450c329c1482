//! A frame: its channel, its pieces and its deltas.

mod buffers;
mod channel;
mod compact;
mod contents;
mod excerpt;
mod heading;
mod layout;
mod lookout;
mod piece;
mod pieces;
mod places;
mod snapshot;
mod vantage;

pub use buffers::Buffers;
pub(super) use channel::{Channel, Supplies};
pub use compact::{CompactPatch, PatchPlacement};
pub(crate) use excerpt::{Excerpt, Selection};
pub use layout::VertexLayout;
pub use piece::Piece;
pub(crate) use piece::{Form, Span};
pub use pieces::Frame;
pub(crate) use places::Place;
pub use snapshot::Snapshot;

//! A frame: its channel, its pieces and its deltas.

mod buffers;
mod channel;
mod heading;
mod lookout;
mod pieces;
mod vantage;

pub use buffers::Buffers;
pub(super) use channel::{Channel, Supplies};
pub use pieces::{Frame, Piece};

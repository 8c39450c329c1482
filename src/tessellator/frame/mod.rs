//! A frame: its assembly, its pieces and its deltas.

mod assemble;
mod buffers;
mod channel;
mod ledger;
mod pieces;

pub(super) use assemble::{Assembler, Outcome};
pub use buffers::Buffers;
pub(super) use channel::Channel;
#[cfg(feature = "gpu")]
pub(crate) use ledger::Ledger;
pub use pieces::{Frame, Piece, PieceId};

//! A frame's geometry on the GPU, kept current through the frame's deltas.
//!
//! ```text
//!   gaps, rows ─▶ store ─▶ pool ─▶ encode ─▶ records, poses, lists ─▶ pieces ─▶ patch_buffer
//! ```

mod encode;
mod gaps;
mod lists;
mod patch_buffer;
mod pieces;
mod pool;
mod poses;
mod records;
mod rows;
mod store;

pub(super) use encode::Dresser;
pub(super) use lists::{CAMERA_VIEW, UNSEEN};
pub use patch_buffer::{PatchBuffer, UploadStats};
pub(super) use rows::{ROW, affine_row, fixed_point, own_origin, row};

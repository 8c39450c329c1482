//! The changes made to a scene during play, as plain data that can be saved.

mod data;
#[cfg(feature = "serde")]
mod encoding;
mod keys;
mod maps;
mod restore;
mod stamps;

pub use data::{Changes, Key, MapChanges, MapRectangle, MaterialChanges, Rows, SavedBrush, SavedStamp};
pub(super) use keys::Label;
pub(super) use maps::Origin;

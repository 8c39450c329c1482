//! What play has done to a scene, as plain data that outlives the process.

mod data;
#[cfg(feature = "serde")]
mod encoding;
mod keys;
mod maps;
mod restore;

pub use data::{Changes, MapChanges, MapRectangle, MaterialChanges, MaterialKey};
pub(super) use maps::Origin;

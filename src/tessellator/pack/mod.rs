//! Packs: meshes of tiles that were made ahead of time.

mod check;
mod file;
mod key;
mod meshes;

pub(super) use check::is_sound;
pub use file::Pack;
pub(super) use file::{PackId, Record};
pub(super) use key::MeshKey;
pub(super) use meshes::{arrange, z_order};

//! Bakes a whole scene into meshes, at one tolerance in world units.
//!
//! ```text
//!   baker ─▶ budget ─────▶ job ─▶ gather, weld ─▶ mend ─▶ solid ─▶ dress
//!            a tolerance                                  shape    vertices with attributes
//! ```

mod baked;
mod baker;
mod budget;
mod dress;
mod editor;
mod gather;
mod job;
mod mend;
mod settings;
mod solid;
mod source;
mod storage;
mod weld;

pub use baked::Baked;
pub use baker::Baker;
#[cfg(feature = "io")]
pub(crate) use {
    dress::{Dressed, Shade},
    settings::NodeMesh,
    solid::{Kind, Solid, Triangle},
    source::Source,
};

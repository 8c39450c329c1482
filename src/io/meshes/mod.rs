//! Meshes to files.
//!
//! ```text
//!   writer ─▶ baked, terrain ─▶ content ─▶ glb, obj, ply, stl
//!             choose the shading
//! ```

mod baked;
mod canvas;
mod content;
mod format;
mod glb;
mod layer_colors;
mod left_out;
mod lighting;
mod obj;
mod ply;
mod shading;
mod slopes;
mod stl;
mod terrain;
mod up;
mod writer;

pub use format::MeshFormat;
pub use shading::Normals;
pub use up::Up;
pub use writer::{MeshWriter, Written};

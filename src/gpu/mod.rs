//! Late expansion on the GPU, with [`wgpu`]. Patches stay on the GPU in their compact form, and the vertex shader
//! expands them.
//!
//! | To | Use |
//! |---|---|
//! | Shade the relief in your own pipelines | [`PatchBuffer`] |
//! | Draw it, shaded, into your own render pass | [`Renderer`] |
//! | Draw a [`Picture`](crate::raster::Picture), with no device of your own | [`Offscreen`] |

// Each module uses only those before it.
mod stopwatch;

mod device;

mod geometry;
mod maps;

mod shade;

mod offscreen;

pub use geometry::{PatchBuffer, UploadStats};
pub use offscreen::Offscreen;
pub use shade::{Renderer, Target};
/// The release of `wgpu` that this module is built on.
pub use wgpu;

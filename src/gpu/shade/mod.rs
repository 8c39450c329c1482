//! Shading, as the software renderer does it.
//!
//! ```text
//!   look, target, bins ─▶ materials, dress ─▶ marks ─▶ pipelines ─▶ survey ─▶ renderer
//! ```

mod bins;
mod dress;
mod look;
mod marks;
mod materials;
mod pipelines;
mod renderer;
mod survey;
mod target;

pub use renderer::Renderer;
pub use target::Target;

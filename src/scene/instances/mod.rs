//! Instances: one set of polygons, placed many times.
//!
//! ```text
//!   prototype ──stretch──▶ variant ──turn and shift──▶ instance
//! ```
//!
//! Transforms do not scale the relief's depth, so a prototype has different relief at each scale. A *variant* is a
//! prototype at one scale, stored as a scene of its own. All code that works on a scene works on a variant, in the
//! variant's space. A variant is never joined to anything outside it.

mod cells;
mod edit;
mod marks;
mod names;
mod prototype;
mod read;
mod store;
mod stretch;
mod template;

pub(crate) use cells::DENSE;
pub use prototype::Prototype;
pub(crate) use read::InstanceRef;
pub(super) use store::Instances;
pub(crate) use store::Relief;
pub(crate) use template::{Batch, Template};

//! Instances: one set of polygons, placed many times.
//!
//! ```text
//!   prototype ──stretch──▶ variant ──turn and shift──▶ instance
//! ```
//!
//! No transform scales relief, so a prototype has other relief at each scale. A *variant* is a prototype at one scale, as a
//! scene of its own. Everything that works on a scene works on that, in its own space, and nothing outside it joins it.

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

//! Stamps: relief that belongs to a place, and not to a material.
//!
//! ```text
//!   brush ──size, place and turn──▶ stamp ──each facet that it reaches──▶ imprint
//! ```
//!
//! Every edit updates the imprints. They depend only on the scene's contents and the order of its stamps.

mod brush;
mod edit;
mod imprint;
mod imprints;
mod look;
mod placing;
mod press;
mod rect;
mod stamp;
mod store;
mod texels;

pub use brush::Brush;
pub(crate) use imprint::{Effect, Imprint};
pub(crate) use imprints::{Imprints, Near};
pub(crate) use look::Look;
pub(crate) use rect::{Rect, rects_meet};
pub use stamp::{Stamp, StampMode};
pub(super) use store::Stamps;

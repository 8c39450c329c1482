//! Keeps basrelief's scene in sync with the entities and their assets.
//!
//! ```text
//!   entity ─▶ shape + stuff ─▶ surface ─▶ pace, contacts ─▶ a model, or a member of an instance ─▶ stamps, decals
//! ```

mod anchor;
mod bodies;
mod charts;
mod contact;
mod decals;
mod follow;
mod materials;
mod pace;
mod placing;
mod shape;
mod stamps;
mod state;
mod surface;

pub(crate) use charts::{Chart, label_index};
pub(crate) use decals::{Marker, Projections, follow_decals};
pub(crate) use follow::follow_sources;
pub(crate) use materials::{Stuff, wrap_of};
pub(crate) use stamps::follow_stamps;
pub(crate) use state::Level;
pub(crate) use surface::{Body, Shading, Surface};

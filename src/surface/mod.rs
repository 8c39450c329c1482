//! The definition of the relief at a point or along an edge, shared by frames, bakes, queries and both renderers.
//!
//! A point of a facet is a `DVec3` of grid coordinates, relative to the chart's origin, and an offset in world units.

// At a point.
mod basis;
mod fade;
mod mitre;
mod normal;
mod parcel;
mod rounding;
mod solids;
mod survey;
mod trims;

// Between facets.
mod caps;
mod joint;

// Across a part.
mod thickness;

// At the height map's full resolution.
mod bevel;
mod border;
mod displaced;
mod point;
mod pressing;

pub(crate) use basis::Basis;
pub(crate) use bevel::bevel;
pub(crate) use border::{Border, Segment};
pub(crate) use caps::{OpenEdges, cap_triangles};
pub(crate) use displaced::{Displaced, slack};
pub(crate) use fade::{Fading, shaded_fades};
pub(crate) use joint::Joint;
pub(crate) use mitre::Mitre;
pub(crate) use normal::normal;
pub(crate) use parcel::{Parcel, SQUARE};
pub(crate) use point::{ROUNDING, SurfacePoint, greater, lesser};
pub(crate) use rounding::{pinned, steady};
pub(crate) use trims::Trims;

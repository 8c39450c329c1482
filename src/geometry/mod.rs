//! The geometry under the pipeline: planes, clipping, containment, BSP trees and micropolygons.
//!
//! | To | Use |
//! |---|---|
//! | Classify against a plane, or mirror in one | [`Plane`] |
//! | Cut a polygon or segment | [`clip_polygon`], [`split_polygon`], [`clip_segment`] |
//! | Cull or clip to a view | [`Frustum`], [`ConvexVolume`], [`ClipSpace`] |
//! | Test containment or convexity | [`Solid`], [`point_in_polygon`] |
//! | Order polygons from an eye | [`BspTree`] |
//! | Sample quads | [`Micropolygon`] |
//!
//! All coordinates are `f64`. Tests described as exact are exact for coordinates that are zero or from 1e-60 to 1e60 in
//! magnitude.

mod aabb;
mod bsp;
mod clip;
mod clip_space;
mod creases;
mod frustum;
mod micropolygon;
mod plane;
#[cfg(feature = "io")]
mod raster;
mod solid;
mod vertex;
mod volume;

pub use aabb::Aabb;
pub use bsp::BspTree;
pub use clip::{clip_polygon, clip_polygon_by, clip_segment, split_polygon, split_polygon_by};
pub use clip_space::ClipSpace;
pub(crate) use creases::creased_normals;
pub use frustum::Frustum;
pub use micropolygon::{Micropolygon, point_in_polygon};
pub use plane::{Plane, Side};
#[cfg(feature = "io")]
pub(crate) use raster::for_each_point_near;
pub use solid::{Location, Solid};
pub use vertex::{ClipVertex, Lerp};
pub use volume::ConvexVolume;
pub(crate) use volume::Outlook;

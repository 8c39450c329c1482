//! The coarse world: polygons, materials, models and instances, their adjacency, and the hierarchy over the shells.
//!
//! ```text
//!   polygons ─▶ surfaces ─▶ faces ─▶ facets ─▶ outlines ─▶ junctions and seams
//!   └── as a body is built or edited ──┘       └── when first needed, and again after an edit nearby ──┘
//! ```

// Public inputs.
mod handle;
mod hold;
mod material;
mod model;
mod polygon;

// Derived geometry.
mod adjacency;
mod body;
mod chain;
mod chart;
mod faces;
mod facet;
mod footprint;
mod girth;
mod tree;
mod weld;

// The scene.
pub mod changes;
mod copy;
mod edit;
mod instances;
mod log;
mod materials;
mod order;
mod reshape;
mod shells;
mod stamps;
mod world;
mod write;

#[cfg(feature = "io")]
pub(crate) use adjacency::touching;
pub(crate) use adjacency::{Junction, Outline, SAME_DIRECTION, Seam, Side};
pub use changes::Changes;
pub(crate) use chart::{Chart, GridSteps, Linear, for_normals};
pub(crate) use facet::{Facet, GridCorner};
pub(crate) use footprint::GRID_UNIT;
pub(crate) use girth::{Room, STEEPEST_MITRE};
pub(crate) use handle::FacetId;
pub use handle::{InstanceId, MaterialId, ModelId, PolygonId, PrototypeId, StampId};
pub use hold::Hold;
pub use instances::Prototype;
pub(crate) use instances::{Batch, DENSE, InstanceRef, Relief, Template};
pub(crate) use log::{Edit, Revision};
pub use material::Material;
pub(crate) use materials::Materials;
pub use model::Model;
pub use polygon::Polygon;
pub(crate) use reshape::Reshaped;
pub(crate) use shells::{Branch, Node};
pub use stamps::{Brush, Stamp, StampMode};
pub(crate) use stamps::{Effect, Imprint, Imprints, Look, Near, Rect, rects_meet};
pub(crate) use tree::{BoxTree, box_around, boxes_meet, moved_box, rect_around};
pub(crate) use weld::Weld;
pub use world::Scene;

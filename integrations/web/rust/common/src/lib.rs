//! Code that the WebAssembly modules share: conversions to and from JavaScript, and scene replicas. `src/types.ts`
//! declares the JavaScript types.

mod attributes;
mod data;
mod failure;
mod fields;
mod replica;
mod surfaces;
mod values;

pub use attributes::Attributes;
pub use data::{EFFORTS, WRAPS, color_map_value, height_map, height_map_value, mesh_value, samples_of};
pub use failure::{Failure, Outcome, report_progress};
pub use fields::Fields;
pub use replica::{Owner, Replica};
pub use surfaces::material;
pub use values::{list, object};

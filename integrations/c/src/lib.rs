//! The C interface to basrelief. `include/basrelief.h` is generated from these files. Its opening comment is "the
//! contract" that the `SAFETY` comments here refer to.
//!
//! The ABI only grows. A new field goes at the end of its struct, leaves no padding, and keeps the old behaviour when
//! it is 0.

mod arrays;
mod buffers;
mod camera;
mod color_map;
mod decal_piece;
mod decals;
mod frame;
mod guard;
mod height_map;
mod height_source;
mod id_table;
mod ids;
mod instances;
mod jobs;
mod layer;
mod listed;
mod material;
mod mesh;
mod meshing;
mod model;
mod numbers;
mod pack;
mod patch;
mod piece;
mod pointers;
mod polygon;
mod query;
mod rays;
mod scene;
mod shape;
mod sized;
mod stamps;
mod status;
mod sweeps;
mod tessellator;
mod tiled_heights;
mod transform;
mod view;
mod view_reader;

pub use self::{
    buffers::*, color_map::*, decal_piece::*, decals::*, frame::*, guard::*, height_map::*, height_source::*, ids::*,
    instances::*, jobs::*, layer::*, material::*, mesh::*, meshing::*, model::*, pack::*, patch::*, piece::*,
    polygon::*, query::*, rays::*, scene::*, shape::*, stamps::*, status::*, sweeps::*, tessellator::*,
    tiled_heights::*, view::*,
};

/// Increases with each release that adds to this header.
pub const BASRELIEF_ABI_VERSION: u32 = 2;

/// The `BASRELIEF_ABI_VERSION` of the library that is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_abi_version() -> u32 {
    BASRELIEF_ABI_VERSION
}

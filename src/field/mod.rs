//! A material's heights over the whole plane: one map, or a *composite*, which is the sum of a base and layers and is
//! never stored.
//!
//! ```text
//!   height(x, z) = base(x, z) + Σ share_k(x, z) × (layer_k(x, z) − ½) × depth_k
//! ```

// Public inputs.
mod layer;
mod source;

// Building blocks.
mod blend;
pub(crate) mod interval;
mod placed;
mod resample;
mod tile_cache;
mod tiled;

// The composite.
mod any;
mod bounds;
mod composite;
mod point;
mod read;
mod readings;

pub(crate) use any::{Field, OwnedField};
pub(crate) use blend::Mix;
pub(crate) use composite::{Base, Composite, LAYER_WRAP, Term};
pub use layer::{Layer, Layers};
pub(crate) use placed::{Mapped, Placed, Ruler};
pub(crate) use point::Grain;
pub(crate) use read::Values;
pub(crate) use readings::{Reading, Readings};
pub use source::{HeightSource, HeightTile, TileBounds};
pub use tiled::TiledHeights;

//! Heights and colours: the interface that heights are read through, and the maps behind it.

// Reading heights.
mod bilinear;
mod extent;
mod gradient;
mod grid;
mod heights;
mod mip;
mod tile;
mod wrap;

// Maps.
#[cfg(feature = "image")]
mod bands;
mod color;
mod filter;
mod halved;
mod map;
mod pyramid;
mod rectangle;
mod table;
mod top_view;
mod voids;

#[cfg(feature = "io")]
pub(crate) use bands::{AnyBands, Bands, Level, alpha_band};
pub(crate) use bilinear::Bilinear;
pub use color::ColorMap;
pub(crate) use extent::{Extent, Summary};
pub(crate) use gradient::{Lanes, difference};
pub(crate) use grid::{Reader, SampleGrid};
pub(crate) use heights::{CellRect, Heights, within_cell};
pub use map::HeightMap;
#[cfg(feature = "io")]
pub(crate) use map::check_size;
pub(crate) use mip::Mip;
pub(crate) use pyramid::BLOCK_SHIFT;
pub(crate) use rectangle::{Part, Parts, Rectangle};
pub(crate) use tile::{TILE, Tile};
pub use top_view::TopView;
pub use wrap::Wrap;
pub(crate) use wrap::within_two_repeats;

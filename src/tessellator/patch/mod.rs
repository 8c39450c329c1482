//! A patch: the fans over one window of a height map, fitted to a polygon's footprint.

mod between;
mod blank;
mod build;
mod clip;
mod draft;
mod fit;
mod hold;
mod insertion;
mod library;
mod misfit;
mod packed;
mod press;
mod read;
mod recipe;
mod sheet;
mod tiles;

pub(super) use blank::{Blank, Content, Digest};
pub(super) use fit::{EdgeCut, Fit};
pub(super) use library::Library;
pub(super) use packed::{BorderVertex, FIRST_EDGE_LABEL, LINE_LABELS};
pub(crate) use packed::{Lattice, Layout, Loose, Patch};
pub(super) use press::Press;
pub(super) use recipe::{Recipe, packed_tolerance};
pub(super) use tiles::{MESHED_CELLS, Tile, in_first_repeat, mesh, read, tiled, tiles_under};

//! The maps that shading reads, as textures.

mod atlas;
mod library;
mod shared;
mod source;

pub(super) use atlas::Map;
pub(super) use library::{Key, Library, User};
pub(super) use source::Source;

pub(super) const WGSL: &str = include_str!("maps.wgsl");

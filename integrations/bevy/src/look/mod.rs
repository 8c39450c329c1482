//! Makes chunks look as their entity would, with the materials and images that the relief adds.

mod coats;
mod decals;
mod derived;
mod inherit;
mod layer_maps;
mod layers;
mod mips;
mod normal_map;

use bevy::asset::embedded_asset;
use bevy::prelude::*;

pub(crate) use coats::coat_sources;
pub(crate) use decals::coat_decals;
pub(crate) use derived::mend_images;
pub(crate) use inherit::{hide_sources, inherit};
pub(crate) use layers::Layered;

pub(crate) fn add_materials(app: &mut App) {
    embedded_asset!(app, "decals.wgsl");
    embedded_asset!(app, "layers.wgsl");
    let images: derived::DerivedImages = derived::DerivedImages::new(app);
    app.insert_resource(images)
        .add_plugins((MaterialPlugin::<Layered>::default(), MaterialPlugin::<decals::Projected>::default()));
}

//! Getters for every setting of a material.

use glam::{DAffine2, DVec2};

use super::Material;
use crate::field::{Layer, Layers, TiledHeights};
use crate::height::{ColorMap, HeightMap, Wrap};

impl Material {
    /// The name; empty if none was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The height map, with the edits made through the scene.
    pub fn heights(&self) -> Option<&HeightMap> {
        self.height.as_ref()
    }

    /// The heights of a [tiled terrain](Self::tiled_terrain).
    pub fn tiled_heights(&self) -> Option<&TiledHeights> {
        self.tiled.as_ref()
    }

    /// The colour map, with the edits made through the scene.
    pub fn colors(&self) -> Option<&ColorMap> {
        self.color.as_ref()
    }

    /// The layers, with the weights that were painted through the scene.
    pub(crate) fn layer_list(&self) -> &[Layer] {
        self.layers.as_ref().map_or(&[], Layers::as_slice)
    }

    /// The [height scale](Self::height_scale).
    pub fn scale(&self) -> f64 {
        self.height_scale
    }

    /// Whether it was made as [terrain](Self::terrain), tiled or not.
    pub fn is_terrain(&self) -> bool {
        self.terrain
    }

    /// Whether it was marked as [see-through](Self::see_through).
    pub fn is_see_through(&self) -> bool {
        self.see_through
    }

    /// Whether it is [double-sided](Self::double_sided).
    pub fn is_double_sided(&self) -> bool {
        self.double_sided
    }

    /// The [layers](Self::layers), with the weights that were painted through the scene.
    pub fn get_layers(&self) -> Option<&Layers> {
        self.layers.as_ref()
    }

    /// The `share` given to [`relative_depth`](Self::relative_depth). Its `at_most` is the [scale](Self::scale).
    pub fn get_relative_depth(&self) -> Option<f64> {
        self.relative_depth
    }

    /// The [midlevel](Self::midlevel).
    pub fn get_midlevel(&self) -> f64 {
        self.midlevel
    }

    /// The [wrap modes](Self::wrap_each) along u and along v.
    pub fn get_wrap(&self) -> [Wrap; 2] {
        self.wrap
    }

    /// The [height map's own wrap modes](Self::height_wrap), if it was given any.
    pub fn get_height_wrap(&self) -> Option<[Wrap; 2]> {
        self.height_wrap
    }

    /// The u axis, v axis and offset of the [`uv_transform`](Self::uv_transform).
    pub fn get_uv_transform(&self) -> [DVec2; 3] {
        columns(self.uv_transform)
    }

    /// The u axis, v axis and offset of the [height map's own transform](Self::height_uv_transform), if it was given
    /// one.
    pub fn get_height_uv_transform(&self) -> Option<[DVec2; 3]> {
        self.height_transform.map(columns)
    }

    /// The [tint](Self::tint).
    pub fn get_tint(&self) -> [f32; 4] {
        self.tint
    }

    /// The [lightmap](Self::lightmap).
    pub fn get_lightmap(&self) -> Option<&ColorMap> {
        self.lightmap.as_ref()
    }

    /// The [alpha cutoff](Self::alpha_cutoff).
    pub fn get_alpha_cutoff(&self) -> Option<f32> {
        self.alpha_cutoff
    }

    /// The width of the [edge fade](Self::edge_fade).
    pub fn get_edge_fade(&self) -> f64 {
        self.edge_fade
    }

    /// The [query mask](Self::query_mask).
    pub fn get_query_mask(&self) -> u32 {
        self.query_mask
    }
}

fn columns(transform: DAffine2) -> [DVec2; 3] {
    transform.to_cols_array_2d().map(DVec2::from)
}

//! The inputs for drawing occluders.

use rustc_hash::FxHashSet;

use crate::scene::{FacetId, Material, Scene};
use crate::tessellator::view::Camera;

/// A scene and the camera that its occluders are drawn for.
#[derive(Clone, Copy)]
pub(crate) struct Stage<'a> {
    pub scene: &'a Scene,
    pub camera: &'a Camera,
    /// The drawing is valid for any eye within this distance of the camera's.
    pub leeway: f64,
    pub concealed: &'a FxHashSet<FacetId>,
    /// Back faces are drawn too.
    pub is_two_sided: bool,
}

impl Stage<'_> {
    /// Whether the camera draws a facet, and it is opaque apart from any holes in its heights.
    pub fn is_opaque(&self, id: FacetId, material: &Material) -> bool {
        material.is_opaque() && !self.concealed.contains(&id)
    }
}

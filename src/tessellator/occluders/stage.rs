//! One view of a scene's facets.

use rustc_hash::FxHashSet;

use crate::scene::{FacetId, Material, Scene};
use crate::tessellator::view::Camera;

#[derive(Clone, Copy)]
pub(crate) struct Stage<'a> {
    pub scene: &'a Scene,
    pub camera: &'a Camera,
    /// What is drawn holds for any eye this near to the camera's.
    pub leeway: f64,
    pub concealed: &'a FxHashSet<FacetId>,
    /// Back faces are drawn too.
    pub is_two_sided: bool,
}

impl Stage<'_> {
    /// Whether the camera draws a facet, and nothing shows through it but by the holes of its heights.
    pub fn is_opaque(&self, id: FacetId, material: &Material) -> bool {
        material.is_opaque() && !self.concealed.contains(&id)
    }
}

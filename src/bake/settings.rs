//! The settings of a [`Baker`](super::Baker).

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DMat3};

use crate::mesher::Effort;
use crate::scene::ModelId;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Settings {
    pub tolerance: Option<f64>,
    pub max_triangles: Option<usize>,
    pub effort: Effort,
    pub is_depth_unlimited: bool,
    pub recenter: bool,
    pub quantize: bool,
    /// The meshes to bake separately, if the result keeps a model's nodes.
    pub nodes: Option<Arc<[NodeMesh]>>,
}

/// A range of a model's polygons that is baked separately, and stored in the space of its node.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NodeMesh {
    pub model: ModelId,
    pub polygons: Range<usize>,
    /// The axes of the box that a [hold](crate::Hold) applies to.
    pub axes: DMat3,
    pub to_world: DAffine3,
}

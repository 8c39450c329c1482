//! The result of reading a model file.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::hierarchy::Hierarchy;
use crate::bake::{Baker, NodeMesh};
use crate::height::HeightMap;
use crate::io::look::Look;
use crate::scene::{InstanceId, MaterialId, ModelId, Scene};

/// A model file that was read.
#[non_exhaustive]
pub struct Model {
    /// Its polygons, in world space and as one [model](crate::Model), and the materials that they use.
    pub scene: Scene,
    /// The id of that model in `scene`. Its polygons are numbered in the file's order, skipping those of instances.
    pub id: ModelId,
    /// The nodes that were [kept as instances](super::ModelReader::instances), in the file's order.
    pub instances: Vec<NodeInstance>,
    /// The settings of each material with relief, defaults included.
    pub reliefs: Vec<Relief>,
    /// Messages for the user about data that was omitted or replaced by a default.
    pub warnings: Vec<String>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// The height maps that the model itself names, as they were read.
    pub height_maps: Vec<(PathBuf, HeightMap)>,
    /// The part of the reading time that was spent building the height maps' min/max pyramids, which frames and bakes
    /// need.
    pub pyramid_time: Duration,
    /// Each material's appearance in the file, including the properties that the scene does not keep.
    pub(in crate::io) looks: FxHashMap<MaterialId, Look>,
    pub(in crate::io) heritage: Arc<Heritage>,
}

/// A node of a [`Model`] that is an instance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NodeInstance {
    /// Its prototype is in the node's own space.
    pub id: InstanceId,
    /// The node's name; empty if it has none.
    pub name: String,
}

/// The data in a model's file other than faces and materials, for a bake to copy.
pub(in crate::io) struct Heritage {
    pub hierarchy: Hierarchy,
    /// A glTF file's `extras`, and its `asset` with only the `copyright` and `extras`.
    pub credits: Value,
    /// The names of the features that a bake omits.
    pub unkept: BTreeSet<String>,
}

/// The relief settings of one of a [`Model`]'s materials.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Relief {
    /// The material.
    pub material: MaterialId,
    /// The height map that the model names; `None` for one given to the [`ModelReader`](super::ModelReader).
    pub file: Option<PathBuf>,
    /// The height scale in use. With a relative depth, this is the upper limit.
    pub height_scale: f64,
    /// The midlevel in use.
    pub midlevel: f64,
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Model({:?}, {} warnings)", self.scene, self.warnings.len())
    }
}

impl Baker {
    /// Makes a bake of `model.scene` keep the model's nodes. Each mesh is baked separately, and only once for all the
    /// nodes that use it at the same scale. [`MeshWriter::baked_model`](crate::io::MeshWriter::baked_model) then writes
    /// a GLB with those nodes.
    ///
    /// Relief is still in world units. A [hold](crate::Hold) applies to each mesh's own bounding box, which rotates
    /// about Y with the node. The bake fails if the model was read with [instances](super::ModelReader::instances).
    pub fn keep_nodes(self, model: &Model) -> Self {
        self.with_nodes(model.heritage.hierarchy.shapes.iter().map(|shape| NodeMesh {
            model: model.id,
            polygons: shape.faces.clone(),
            axes: shape.axes(),
            to_world: shape.world,
        }))
    }
}

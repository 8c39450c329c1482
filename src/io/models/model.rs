//! A model that was read.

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
    /// That model. Its polygons are numbered in the file's order, without those of instances.
    pub id: ModelId,
    /// The nodes that were [kept as instances](super::ModelReader::instances), in the file's order.
    pub instances: Vec<NodeInstance>,
    /// The settings of each material with relief, defaults included.
    pub reliefs: Vec<Relief>,
    /// What was left out or made up, in words for the user.
    pub warnings: Vec<String>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// The height maps that the model itself names, as they were read.
    pub height_maps: Vec<(PathBuf, HeightMap)>,
    /// How much of the reading went into the height maps' min/max pyramids, which frames and bakes rest on.
    pub pyramid_time: Duration,
    /// What the file says of each material beyond what the scene keeps.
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

/// What a model's file has beside its faces and materials, for a bake to pass on.
pub(in crate::io) struct Heritage {
    pub hierarchy: Hierarchy,
    /// A glTF file's `extras`, and its `asset` with only the `copyright` and `extras`.
    pub credits: Value,
    /// The names of what no bake keeps.
    pub unkept: BTreeSet<String>,
}

/// How one of a [`Model`]'s materials got its relief.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Relief {
    /// The material.
    pub material: MaterialId,
    /// The height map that the model names; `None` for one given to the [`ModelReader`](super::ModelReader).
    pub file: Option<PathBuf>,
    /// The height scale in use. With a relative depth, the largest.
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
    /// Makes a bake of `model.scene` keep the model's nodes. Each mesh is baked apart, and once for all the nodes that
    /// have it at equal scale. [`MeshWriter::baked_model`](crate::io::MeshWriter::baked_model) then writes a GLB with
    /// those nodes.
    ///
    /// Relief is still in world units. A [hold](crate::Hold) applies to each mesh's own box, which turns about Y with
    /// the node. The bake fails if the model was read with [instances](super::ModelReader::instances).
    pub fn keep_nodes(self, model: &Model) -> Self {
        self.with_nodes(model.heritage.hierarchy.shapes.iter().map(|shape| NodeMesh {
            model: model.id,
            polygons: shape.faces.clone(),
            axes: shape.axes(),
            to_world: shape.world,
        }))
    }
}

//! Models from files. Each format fills a `Draft`, which is then completed and turned into a `Scene`.

// Formats.
mod gltf_data;
mod gltf_faces;
mod gltf_hierarchy;
mod gltf_material;
mod gltf_nodes;
mod gltf_packed;
mod gltf_pose;
mod mtl;
mod obj;
mod paths;
mod ply;
mod statements;
mod stl;

// From a draft to a model.
mod assemble;
mod draft;
mod hierarchy;
mod instancing;
mod mapping;
mod maps;
mod model;
mod projection;
mod read;
mod reader;
mod relief;
mod resample;
mod smoothing;

pub(super) use self::hierarchy::Hierarchy;
pub(super) use self::model::Heritage;
pub use self::model::{Model, NodeInstance, Relief};
pub use self::projection::Projection;
pub use self::reader::ModelReader;

//! A model's nodes, for a bake that keeps them.

use std::ops::Range;

use glam::{DAffine3, DMat3};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::surface::steady;

#[derive(Default)]
pub(in crate::io) struct Hierarchy {
    /// glTF nodes without their meshes.
    pub nodes: Vec<Value>,
    /// A glTF scene of them.
    pub scene: Value,
    /// The other fields of a glTF file that they use: cameras, lights and animations.
    pub fields: serde_json::Map<String, Value>,
    /// What the animations have in place of accessors.
    pub tracks: Vec<Track>,
    /// Each node with a mesh, and the shape that it shows.
    pub uses: Vec<(usize, usize)>,
    pub shapes: Vec<Shape>,
    known: FxHashMap<(String, [u64; 9]), usize>,
}

/// A mesh at one scale, as the first node that has it so puts it in the world.
pub(in crate::io) struct Shape {
    pub name: Option<String>,
    pub faces: Range<usize>,
    pub world: DAffine3,
}

pub(in crate::io) struct Track {
    /// Numbers in each element.
    pub width: usize,
    pub values: Vec<f32>,
}

impl Hierarchy {
    /// Gives a node a shape. Those with the same `mesh` are one if a turn or a mirror makes one of the other.
    pub(super) fn show(&mut self, node: usize, mesh: String, shape: Shape) {
        let square: DMat3 = shape.world.matrix3.transpose() * shape.world.matrix3;
        let size: f64 = square.diagonal().max_element();
        let key = (mesh, square.to_cols_array().map(|value| steady(value, size).to_bits()));
        let number: usize = *self.known.entry(key).or_insert(self.shapes.len());
        self.shapes.extend((number == self.shapes.len()).then_some(shape));
        self.uses.push((node, number));
    }

    /// Adds a root without a transform, for some faces of a format that has no nodes.
    pub(super) fn add_root(&mut self, name: &str, faces: Range<usize>) {
        let node: usize = self.nodes.len();
        self.nodes.push(serde_json::json!({ "name": name }));
        crate::io::look::push(&mut self.scene, "nodes", node.into());
        self.show(node, node.to_string(), Shape { name: Some(name.into()), faces, world: DAffine3::IDENTITY });
    }
}

//! A model's nodes, for a bake that keeps them.

use std::ops::Range;

use glam::{DAffine3, DMat3, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::surface::steady;

#[derive(Default)]
pub(in crate::io) struct Hierarchy {
    /// glTF nodes without their meshes.
    pub nodes: Vec<Value>,
    /// The glTF scene that lists the root nodes.
    pub scene: Value,
    /// The other glTF fields that the nodes use: cameras, lights and animations.
    pub fields: serde_json::Map<String, Value>,
    /// The animations' keyframe data, which their samplers index in place of accessors.
    pub tracks: Vec<Track>,
    /// Each node that has a mesh, and the index of its shape.
    pub uses: Vec<(usize, usize)>,
    pub shapes: Vec<Shape>,
    /// The input of [`share`](Self::share): each node that has a mesh, a key that identifies the mesh, and its shape.
    pub(super) placed: Vec<(usize, String, Shape)>,
}

/// A mesh at one scale, with the faces and the world transform of one of the nodes that use it.
pub(in crate::io) struct Shape {
    pub name: Option<String>,
    pub faces: Range<usize>,
    pub world: DAffine3,
}

impl Shape {
    /// The world's axes, rotated about Y and mirrored as the mesh is.
    pub fn axes(&self) -> DMat3 {
        let DMat3 { x_axis, z_axis, .. } = self.world.matrix3;
        let level = |axis: DVec3| axis.normalize_or_zero().with_y(0.0);
        let right: DVec3 = if level(x_axis).length() > 1e-3 {
            level(x_axis)
        } else {
            level(z_axis).zyx() * DVec3::new(1.0, 0.0, -1.0)
        };
        let right: DVec3 = right.normalize_or(DVec3::X);
        DMat3::from_cols(right, DVec3::Y, right.cross(DVec3::Y) * self.world.matrix3.determinant().signum())
    }

    /// A sort key that prefers the least rotated copy, and then the one nearest the origin.
    fn oddness(&self) -> [f64; 5] {
        let (turn, at) = (-steady(self.axes().diagonal().element_sum(), 1.0), self.world.translation);
        [turn, at.length_squared(), at.x, at.y, at.z]
    }
}

pub(in crate::io) struct Track {
    /// Numbers in each element.
    pub width: usize,
    pub values: Vec<f32>,
}

impl Hierarchy {
    /// Gives a node a shape.
    pub(super) fn show(&mut self, node: usize, mesh: String, shape: Shape) {
        self.placed.push((node, mesh, shape));
    }

    /// Merges shapes that have the same mesh and differ only by a rigid motion or a mirror. Projections and holds
    /// depend on the up direction, so with `is_upright` that must match too.
    pub(super) fn share(&mut self, is_upright: bool) {
        let mut known = FxHashMap::default();
        for (node, mesh, shape) in std::mem::take(&mut self.placed) {
            let square: DMat3 = shape.world.matrix3.transpose() * shape.world.matrix3;
            let size: f64 = square.diagonal().max_element();
            let scale: [u64; 9] = square.to_cols_array().map(|value| steady(value, size).to_bits());
            let up: [u64; 3] = shape.world.matrix3.row(1).to_array().map(|it| steady(it, size.sqrt()).to_bits());
            let number: usize = *known.entry((mesh, scale, is_upright.then_some(up))).or_insert(self.shapes.len());
            match self.shapes.get_mut(number) {
                Some(shared) if shape.oddness() < shared.oddness() => *shared = shape,
                Some(_) => {}
                None => self.shapes.push(shape),
            }
            self.uses.push((node, number));
        }
    }

    /// Adds a root node without a transform for a range of faces, for a format that has no nodes.
    pub(super) fn add_root(&mut self, name: &str, faces: Range<usize>) {
        let node: usize = self.nodes.len();
        self.nodes.push(serde_json::json!({ "name": name }));
        crate::io::look::push(&mut self.scene, "nodes", node.into());
        self.show(node, node.to_string(), Shape { name: Some(name.into()), faces, world: DAffine3::IDENTITY });
    }
}

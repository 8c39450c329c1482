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
    /// A glTF scene of them.
    pub scene: Value,
    /// The other fields of a glTF file that they use: cameras, lights and animations.
    pub fields: serde_json::Map<String, Value>,
    /// What the animations have in place of accessors.
    pub tracks: Vec<Track>,
    /// Each node with a mesh, and the shape that it shows.
    pub uses: Vec<(usize, usize)>,
    pub shapes: Vec<Shape>,
    /// Until they are [shared](Self::share): each node with a mesh, what tells that mesh from others, and its faces.
    pub(super) placed: Vec<(usize, String, Shape)>,
}

/// A mesh at one scale, as one of the nodes that have it so puts it in the world.
pub(in crate::io) struct Shape {
    pub name: Option<String>,
    pub faces: Range<usize>,
    pub world: DAffine3,
}

impl Shape {
    /// The world's axes, turned about Y and mirrored as the mesh is.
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

    /// Least for the copy that is turned least, and then for the one nearest the origin.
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

    /// Makes one shape of those with the same mesh, if a turn or a mirror makes one of the other. Projections and holds
    /// know which way is up, so with `is_upright` that must stay the same.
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

    /// Adds a root without a transform, for some faces of a format that has no nodes.
    pub(super) fn add_root(&mut self, name: &str, faces: Range<usize>) {
        let node: usize = self.nodes.len();
        self.nodes.push(serde_json::json!({ "name": name }));
        crate::io::look::push(&mut self.scene, "nodes", node.into());
        self.show(node, node.to_string(), Shape { name: Some(name.into()), faces, world: DAffine3::IDENTITY });
    }
}

//! A glTF mesh's pose without animation: morphed by its default weights, and then skinned or transformed by its node.

use glam::{DMat4, DVec3, Mat4};
use gltf::{Primitive, Semantic};
use serde_json::Value;

use super::draft::corrupt;
use super::gltf_data::Asset;
use crate::error::Result;
use crate::io::look::items;

pub(super) struct Pose {
    world: DMat4,
    /// For each joint of the skin, the transform from mesh space to world space. These replace the node's transform.
    joints: Vec<DMat4>,
    morphs: Vec<f64>,
}

impl Pose {
    /// `worlds` has the transform of each node that is in the scene.
    pub fn new(asset: &Asset, node: &Value, mesh: &gltf::Mesh, world: DMat4, worlds: &[Option<DMat4>]) -> Result<Self> {
        let skin: &Value = node["skin"].as_u64().map_or(&Value::Null, |skin| &asset.root["skins"][skin as usize]);
        let binds = asset.accessor(&skin["inverseBindMatrices"])?.map(|accessor| asset.floats(&accessor)).transpose();
        let binds: Vec<f32> =
            binds.map_err(|error| error.within(format!("skin {}", node["skin"])))?.unwrap_or_default();
        let joint = |(place, node): (usize, &Value)| -> DMat4 {
            let bind =
                binds.as_chunks().0.get(place).map_or(DMat4::IDENTITY, |it| Mat4::from_cols_array(it).as_dmat4());
            node.as_u64().and_then(|node| *worlds.get(node as usize)?).map_or(DMat4::IDENTITY, |world| world * bind)
        };
        let weights: &Value = node.get("weights").unwrap_or(&asset.root["meshes"][mesh.index()]["weights"]);
        Ok(Self {
            world,
            joints: items(&skin["joints"]).iter().enumerate().map(joint).collect(),
            morphs: items(weights).iter().map(|weight| weight.as_f64().unwrap_or(0.0)).collect(),
        })
    }

    pub fn is_skinned(&self) -> bool {
        !self.joints.is_empty()
    }

    /// Adds the morph targets to a primitive's positions or normals.
    pub fn morph(&self, asset: &Asset, targets: &Value, attribute: &str, values: &mut [[f64; 3]]) -> Result<()> {
        for (target, &weight) in items(targets).iter().zip(&self.morphs).filter(|(_, weight)| **weight != 0.0) {
            let Some(accessor) = asset.accessor(&target[attribute])? else { continue };
            for (value, step) in values.iter_mut().zip(asset.vectors::<3>(&accessor)?) {
                *value = (DVec3::from(*value) + DVec3::from(step) * weight).into();
            }
        }
        Ok(())
    }

    /// The world transform of each of a primitive's `count` vertices, or a single transform if it is not skinned.
    pub fn transforms(&self, asset: &Asset, primitive: &Primitive, count: usize) -> Result<Vec<DMat4>> {
        if !self.is_skinned() {
            return Ok(vec![self.world]);
        }
        let mut sums: Vec<(DMat4, f64)> = vec![(DMat4::ZERO, 0.0); count];
        let sets =
            (0..).map_while(|set| primitive.get(&Semantic::Joints(set)).zip(primitive.get(&Semantic::Weights(set))));
        for (joints, weights) in sets {
            for (sum, (joints, weights)) in
                sums.iter_mut().zip(asset.vectors::<4>(&joints)?.into_iter().zip(asset.vectors::<4>(&weights)?))
            {
                for (joint, weight) in joints.into_iter().zip(weights).filter(|(_, weight)| *weight > 0.0) {
                    let missing = || corrupt("JOINTS", format!("its skin has no joint {joint}"));
                    *sum = (sum.0 + *self.joints.get(joint as usize).ok_or_else(missing)? * weight, sum.1 + weight);
                }
            }
        }
        Ok(sums.into_iter().map(|(sum, weight)| if weight > 0.0 { sum / weight } else { DMat4::IDENTITY }).collect())
    }
}

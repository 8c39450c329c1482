//! A glTF scene's nodes, and the meshes that they place.

use glam::{DMat4, DQuat, DVec3};
use gltf::Node;
use serde_json::{Value, json};

use super::draft::{Draft, check_faces, corrupt};
use super::gltf_data::{Asset, INSTANCING};
use super::gltf_faces::{Faces, label, triangle_count};
use super::gltf_hierarchy;
use super::gltf_pose::Pose;
use super::hierarchy::Shape;
use crate::error::{Error, ErrorKind, Result};
use crate::io::look::push;
use crate::limits;

/// A mesh as placed by one node, or by one GPU instance of a node.
struct Placed<'a> {
    mesh: gltf::Mesh<'a>,
    /// The node in the file.
    node: &'a Value,
    /// The node in the hierarchy.
    kept: usize,
    world: DMat4,
}

pub(super) fn read(bytes: &[u8], draft: &mut Draft) -> Result<()> {
    let asset: Asset = Asset::parse(bytes, draft)?;
    let (scene, reached) = reach(&asset)?;
    let mut worlds: Vec<Option<DMat4>> = vec![None; asset.document.nodes().len()];
    reached.iter().for_each(|(node, world)| worlds[node.index()] = Some(*world));
    gltf_hierarchy::keep(&asset, scene, &reached.iter().map(|(node, _)| node.index()).collect::<Vec<usize>>(), draft);
    (draft.has_linear_colors, draft.has_nodes) = (true, true);

    let triangles: Vec<usize> = (asset.document.meshes())
        .map(|mesh| mesh.primitives().map(|primitive| triangle_count(&primitive)).fold(0, usize::saturating_add))
        .collect();
    let (mut placed, mut total) = (Vec::<Placed<'_>>::new(), 0_usize);
    for (kept, (node, world)) in reached.iter().enumerate() {
        let (Some(mesh), part) = (node.mesh(), || label("node", node.index(), node.name())) else { continue };
        let node: &Value = &asset.root["nodes"][node.index()];
        let copies: Option<Vec<Value>> = instances(&asset, node).map_err(|error| error.within(part()))?;
        total =
            total.saturating_add(triangles[mesh.index()].max(1).saturating_mul(copies.as_ref().map_or(1, Vec::len)));
        check_faces(total)?;
        placed.extend(copies.is_none().then(|| Placed { mesh: mesh.clone(), node, kept, world: *world }));
        for copy in copies.into_iter().flatten() {
            let nodes: &mut Vec<Value> = &mut draft.hierarchy.nodes;
            placed.push(Placed { mesh: mesh.clone(), node, kept: nodes.len(), world: *world * transform(&copy) });
            let child: Value = nodes.len().into();
            push(&mut nodes[kept], "children", child);
            nodes.push(copy);
        }
    }
    if worlds.is_empty() {
        for mesh in asset.document.meshes() {
            total = total.saturating_add(triangles[mesh.index()]);
            placed.push(Placed { mesh, node: &Value::Null, kept: placed.len(), world: DMat4::IDENTITY });
            push(&mut draft.hierarchy.scene, "nodes", draft.hierarchy.nodes.len().into());
            draft.hierarchy.nodes.push(json!({}));
        }
    }
    draft.reserve(total)?;

    let mut faces: Faces<'_> = Faces::new(&asset);
    for Placed { mesh, node, kept, world } in placed {
        let (first, pose) = (draft.faces.len(), Pose::new(&asset, node, &mesh, world, &worlds)?);
        faces.add(&mesh, &pose, draft)?;
        let key: String = format!("{} {} {:?}", mesh.index(), node["weights"], pose.is_skinned().then_some(kept));
        let world = glam::DAffine3::from_mat4(world);
        match world.inverse().is_finite() {
            true => draft.hierarchy.show(
                kept,
                key,
                Shape { name: mesh.name().map(Into::into), faces: first..draft.faces.len(), world },
            ),
            false => _ = draft.unkept.insert("meshes that are scaled to nothing".into()),
        }
    }
    faces.finish(draft);
    Ok(())
}

/// A node, and its transform to world space.
type PlacedNode<'a> = (Node<'a>, DMat4);

/// The default scene's index, and each of its nodes. Parents come first.
fn reach(asset: &Asset) -> Result<(Option<usize>, Vec<PlacedNode<'_>>)> {
    let document: &gltf::Document = &asset.document;
    let mut is_child: Vec<bool> = vec![false; document.nodes().len()];
    document.nodes().flat_map(|node| node.children()).for_each(|child| is_child[child.index()] = true);
    let scene: Option<gltf::Scene> = document.default_scene().or(document.scenes().find(|it| it.nodes().len() > 0));
    let roots: Vec<Node> = match &scene {
        Some(scene) => scene.nodes().collect(),
        None => document.nodes().filter(|node| !is_child[node.index()]).collect(),
    };
    let mut seen: Vec<bool> = vec![false; is_child.len()];
    let mut pending: Vec<(Node, DMat4, usize)> =
        roots.into_iter().rev().map(|node| (node, DMat4::IDENTITY, 1)).collect();
    let mut found: Vec<(Node, DMat4)> = Vec::new();
    while let Some((node, parent, depth)) = pending.pop() {
        let part = || label("node", node.index(), node.name());
        if std::mem::replace(&mut seen[node.index()], true) {
            return Err(corrupt(part(), "it is in a cycle, or has two parents"));
        }
        if depth > limits::NODE_DEPTH {
            let cause: String = format!("it lies deeper than the limit of {} nodes", limits::NODE_DEPTH);
            return Err(Error::new(ErrorKind::LimitExceeded, part(), cause, "flatten the tree"));
        }
        let world: DMat4 = parent * transform(&asset.root["nodes"][node.index()]);
        if !world.is_finite() {
            return Err(corrupt(part(), "its transform is not finite"));
        }
        let first: usize = pending.len();
        pending.extend(node.children().map(|child| (child, world, depth + 1)));
        pending[first..].reverse();
        found.push((node, world));
    }
    Ok((scene.map(|scene| scene.index()), found))
}

/// A node's local transform. The `gltf` crate would round geographic coordinates to `f32`.
fn transform(node: &Value) -> DMat4 {
    fn numbers<const N: usize>(field: &Value, default: [f64; N]) -> [f64; N] {
        std::array::from_fn(|place| field[place].as_f64().unwrap_or(default[place]))
    }
    if node["matrix"].is_array() {
        return DMat4::from_cols_array(&numbers(&node["matrix"], DMat4::IDENTITY.to_cols_array()));
    }
    let rotation: DQuat = DQuat::from_array(numbers(&node["rotation"], DQuat::IDENTITY.into())).normalize();
    let [scale, translation] = [("scale", 1.0), ("translation", 0.0)].map(|(key, all)| numbers(&node[key], [all; 3]));
    DMat4::from_scale_rotation_translation(scale.into(), rotation, DVec3::from(translation))
}

/// A node's instances, each as a child node; `None` if it is not instanced.
fn instances(asset: &Asset, node: &Value) -> Result<Option<Vec<Value>>> {
    let mut copies: Option<Vec<Value>> = None;
    for (key, width) in [("translation", 3), ("rotation", 4), ("scale", 3)] {
        let Some(accessor) = asset.accessor(&node["extensions"][INSTANCING]["attributes"][key.to_uppercase()])? else {
            continue;
        };
        check_faces(accessor.count())?;
        let values: Vec<f32> = asset.floats(&accessor)?;
        let copies: &mut Vec<Value> = copies.get_or_insert_with(|| vec![json!({}); accessor.count()]);
        if values.len() != copies.len() * width || !values.iter().all(|value| value.is_finite()) {
            return Err(corrupt(INSTANCING, format!("not every instance has a finite {key}")));
        }
        for (copy, values) in copies.iter_mut().zip(values.chunks(width)) {
            // A quantised rotation is not exactly of unit length, but a node's rotation must be.
            let length: f32 = if width == 4 { glam::Vec4::from_slice(values).length() } else { 1.0 };
            copy[key] = values.iter().map(|value| value / length).collect();
        }
    }
    Ok(copies)
}

//! The parts of a glTF file that a bake copies: credits, nodes, cameras, lights and animations.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::draft::Draft;
use super::gltf_data::{Asset, INSTANCING, is_supported};
use super::hierarchy::Track;
use crate::io::look::{items, push};

const LIGHTS: &str = "KHR_lights_punctual";

/// The fields of an object that have these keys.
fn only(object: &Value, keys: &[&str]) -> Value {
    Value::Object(keys.iter().filter_map(|&key| Some((key.into(), object.get(key)?.clone()))).collect())
}

/// Copies those parts to the draft. `nodes` lists the scene's nodes, which are renumbered by their index in that list.
pub(super) fn keep(asset: &Asset, scene: Option<usize>, nodes: &[usize], draft: &mut Draft) {
    let (root, numbers) = (&asset.root, nodes.iter().zip(0..).map(|(&node, number)| (node as u64, number)));
    let numbers: FxHashMap<u64, usize> = numbers.collect();
    let number = |node: &Value| numbers.get(&node.as_u64()?).copied();
    let (cameras, lights) = (items(&root["cameras"]), items(&root["extensions"][LIGHTS]["lights"]));
    let is_in = |list: &[Value], index: &Value| index.as_u64().is_some_and(|index| index < list.len() as u64);
    let (hierarchy, mut is_root) = (&mut draft.hierarchy, vec![true; nodes.len()]);
    for node in nodes.iter().map(|&node| &root["nodes"][node]) {
        let mut kept: Value = only(node, &["name", "matrix", "translation", "rotation", "scale", "extras"]);
        for child in items(&node["children"]).iter().filter_map(number) {
            is_root[child] = false;
            push(&mut kept, "children", child.into());
        }
        if is_in(cameras, &node["camera"]) {
            kept["camera"] = node["camera"].clone();
            hierarchy.fields.entry("cameras").or_insert_with(|| json!(cameras));
        }
        if is_in(lights, &node["extensions"][LIGHTS]["light"]) {
            kept["extensions"] = only(&node["extensions"], &[LIGHTS]);
            hierarchy.fields.entry("extensions").or_insert_with(|| only(&root["extensions"], &[LIGHTS]));
        }
        hierarchy.nodes.push(kept);
    }
    hierarchy.scene = only(scene.map_or(&Value::Null, |scene| &root["scenes"][scene]), &["name", "extras"]);
    (0..nodes.len())
        .filter(|&node| is_root[node])
        .for_each(|node| _ = push(&mut hierarchy.scene, "nodes", node.into()));

    let (mut animations, mut tracks) = (Vec::<Value>::new(), FxHashMap::<usize, usize>::default());
    for animation in items(&root["animations"]) {
        let mut kept: Value = only(animation, &["name"]);
        for channel in items(&animation["channels"]) {
            let mut track = |field: &Value| -> Option<usize> {
                let accessor: gltf::Accessor = asset.accessor(field).ok()??;
                if let std::collections::hash_map::Entry::Vacant(entry) = tracks.entry(accessor.index()) {
                    let (width, values) = (accessor.dimensions().multiplicity(), asset.floats(&accessor).ok()?);
                    values.iter().all(|value| value.is_finite()).then_some(())?;
                    entry.insert(hierarchy.tracks.len());
                    hierarchy.tracks.push(Track { width, values });
                }
                tracks.get(&accessor.index()).copied()
            };
            let (target, sampler) = (&channel["target"], channel["sampler"].as_u64());
            let sampler: &Value = sampler.map_or(&Value::Null, |sampler| &animation["samplers"][sampler as usize]);
            let node: Option<usize> = number(&target["node"]).filter(|_| target["path"] != "weights");
            if let Some((node, [Some(input), Some(output)])) =
                node.map(|it| (it, ["input", "output"].map(|key| track(&sampler[key]))))
            {
                let mut copy: Value = only(sampler, &["interpolation"]);
                (copy["input"], copy["output"]) = (input.into(), output.into());
                let sampler: usize = push(&mut kept, "samplers", copy);
                push(
                    &mut kept,
                    "channels",
                    json!({ "sampler": sampler, "target": { "node": node, "path": target["path"] } }),
                );
            }
        }
        animations.extend(kept["channels"].is_array().then_some(kept));
    }
    hierarchy.fields.extend((!animations.is_empty()).then(|| ("animations".into(), animations.into())));
    draft.credits = only(root, &["extras"]);
    draft.credits["asset"] = only(&root["asset"], &["copyright", "extras"]);
    note_unkept(root, scene, draft);
}

fn note_unkept(root: &Value, scene: Option<usize>, draft: &mut Draft) {
    let primitives = || items(&root["meshes"]).iter().flat_map(|mesh| items(&mesh["primitives"]));
    let mut scenes = items(&root["scenes"]).iter().enumerate();
    let parts: [(&str, bool); 4] = [
        ("skins", items(&root["nodes"]).iter().any(|node| node["skin"].is_u64())),
        ("the extras of meshes", items(&root["meshes"]).iter().chain(primitives()).any(|it| !it["extras"].is_null())),
        ("morph targets", primitives().any(|primitive| !items(&primitive["targets"]).is_empty())),
        ("other scenes", scenes.any(|(index, other)| Some(index) != scene && !items(&other["nodes"]).is_empty())),
    ];
    let of_instances =
        items(&root["nodes"]).iter().filter_map(|it| it["extensions"][INSTANCING]["attributes"].as_object());
    draft.unkept.extend(of_instances.flat_map(|it| it.keys()).filter(|name| name.starts_with('_')).cloned());
    let extensions = items(&root["extensionsUsed"]).iter().filter_map(Value::as_str);
    let extensions = extensions.filter(|&name| !is_supported(name) || name == "KHR_materials_variants");
    draft.unkept.extend(
        parts.into_iter().filter(|(_, is_there)| *is_there).map(|(name, _)| name).chain(extensions).map(Into::into),
    );
}

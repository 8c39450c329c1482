//! The nodes of a GLB: a model's hierarchy or a single node, with the levels of detail of each mesh.

use std::io::Result;

use glam::DVec3;
use serde_json::{Value, json};

use super::document::Document;
use super::geometry::Grid;
use super::materials::Materials;
use crate::io::look::push;
use crate::io::meshes::content::{Content, Object};
use crate::io::models::Hierarchy;

/// The screen coverage hints assume a screen with this many pixels.
const SCREEN: f64 = 1920.0 * 1080.0;

/// One object's levels of detail.
struct Chain {
    /// A node for each level.
    nodes: Vec<Value>,
    /// For each level, the fraction of the screen that the object must cover for that level to be shown.
    coverage: Vec<f64>,
}

pub(super) fn add(document: &mut Document, content: &Content<'_>, hierarchy: Option<&Hierarchy>) -> Result<()> {
    let mut materials: Materials = Materials::default();
    let Some(hierarchy) = hierarchy else {
        let chain: Chain = Chain::new(document, &mut materials, content, 0, None)?;
        chain.add(document, "relief").into_iter().for_each(|node| document.root["scenes"][0]["nodes"] = json!([node]));
        return Ok(());
    };
    let shapes = hierarchy.shapes.iter().enumerate();
    let chains =
        shapes.map(|(number, shape)| Chain::new(document, &mut materials, content, number, shape.name.as_deref()));
    let chains: Vec<Chain> = chains.collect::<Result<_>>()?;
    hierarchy.nodes.iter().for_each(|node| _ = document.push("nodes", node.clone()));
    document.root["scenes"][0] = hierarchy.scene.clone();
    for &(node, shape) in &hierarchy.uses {
        match &chains[shape].nodes[..] {
            [only] if only.as_object().is_some_and(|fields| fields.len() == 1) => {
                document.root["nodes"][node]["mesh"] = only["mesh"].clone()
            }
            // Add a child node, since a level of detail replaces its whole node and a quantised mesh needs its own
            // transform.
            _ => {
                let name: String = format!("{}_relief", hierarchy.nodes[node]["name"].as_str().unwrap_or("node"));
                let child: Option<usize> = chains[shape].add(document, &name);
                child
                    .into_iter()
                    .for_each(|child| _ = push(&mut document.root["nodes"][node], "children", child.into()));
            }
        }
    }
    add_fields(document, hierarchy);
    Ok(())
}

/// Puts the scene under one node with this rotation.
pub(super) fn add_root(document: &mut Document, rotation: [f64; 4]) {
    if let Some(children) = document.root["scenes"][0].get("nodes").cloned() {
        let root: usize = document.push("nodes", json!({ "name": "up", "rotation": rotation, "children": children }));
        document.root["scenes"][0]["nodes"] = json!([root]);
    }
}

/// Adds the cameras, lights and animations.
fn add_fields(document: &mut Document, hierarchy: &Hierarchy) {
    let first: usize = document.root["accessors"].as_array().map_or(0, Vec::len);
    for track in &hierarchy.tracks {
        let view: Value = document.store(bytemuck::cast_slice(&track.values));
        let accessor: usize = document.accessor::<f32>(view, track.width, track.values.len() / track.width);
        // glTF requires `min` and `max` on keyframe times.
        for (key, time) in
            [("min", track.values.first()), ("max", track.values.last())].into_iter().filter(|_| track.width == 1)
        {
            document.root["accessors"][accessor][key] = json!([time]);
        }
    }
    hierarchy.fields.iter().for_each(|(key, field)| document.root[key] = field.clone());
    let animations = document.root.get_mut("animations").and_then(Value::as_array_mut).into_iter().flatten();
    for sampler in animations.filter_map(|animation| animation["samplers"].as_array_mut()).flatten() {
        for key in ["input", "output"] {
            sampler[key] = json!(first as u64 + sampler[key].as_u64().unwrap_or(0));
        }
    }
}

impl Chain {
    /// Writes the meshes of the object at index `number`.
    fn new(
        document: &mut Document,
        materials: &mut Materials,
        content: &Content<'_>,
        number: usize,
        name: Option<&str>,
    ) -> Result<Self> {
        let levels = content.levels.iter().filter_map(|level| Some((level.objects.get(number)?, level.error)));
        let levels: Vec<(&Object<'_>, f64)> = levels.filter(|(object, _)| !object.surfaces.is_empty()).collect();
        let (mut nodes, mut coverage) = (Vec::<Value>::new(), Vec::<f64>::new());
        for (level, &(object, _)) in levels.iter().enumerate() {
            let (grid, mut mesh) = (Grid::of(object), name.map_or(json!({}), |name| json!({ "name": name })));
            for surface in &object.surfaces {
                let mut primitive: Value = document.primitive(surface, grid)?;
                if let Some(look) = surface.look {
                    primitive["material"] =
                        json!(materials.of(document, &content.looks, look, !surface.mesh.uvs.is_empty())?);
                }
                push(&mut mesh, "primitives", primitive);
            }
            let mut node: Value = json!({ "mesh": document.push("meshes", mesh) });
            for (key, value, default) in
                [("translation", object.origin + grid.corner, DVec3::ZERO), ("scale", grid.step, DVec3::ONE)]
            {
                (value != default).then(|| node[key] = json!(value.to_array()));
            }
            nodes.push(node);
            // The next level takes over once its error is less than a pixel.
            let [low, high] = object.bounds();
            let radius: f64 =
                levels.get(level + 1).map_or(0.0, |next| low.distance(high) / 2.0 * object.stretch / next.1);
            coverage.push(
                (std::f64::consts::PI * radius * radius / SCREEN).min(coverage.last().map_or(1.0, |last| last / 2.0)),
            );
        }
        Ok(Self { nodes, coverage })
    }

    /// Adds a node for each level. Returns the finest, which refers to the others.
    fn add(&self, document: &mut Document, name: &str) -> Option<usize> {
        let add = |(level, node): (usize, &Value)| -> usize {
            let mut node: Value = node.clone();
            node["name"] = json!(if self.nodes.len() > 1 { format!("{name}_LOD{level}") } else { name.into() });
            document.push("nodes", node)
        };
        let nodes: Vec<usize> = self.nodes.iter().enumerate().map(add).collect();
        let (&finest, coarser) = nodes.split_first()?;
        if !coarser.is_empty() {
            document.root["nodes"][finest]["extensions"] = json!({ "MSFT_lod": { "ids": coarser } });
            document.root["nodes"][finest]["extras"] = json!({ "MSFT_screencoverage": self.coverage });
        }
        Some(finest)
    }
}

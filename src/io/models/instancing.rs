//! Adds a file's polygons to a scene: as instances for the nodes that are kept, and otherwise as one model.

use std::ops::Range;

use glam::DAffine3;
use rustc_hash::FxHashMap;

use super::draft::Draft;
use super::hierarchy::Shape;
use super::{ModelReader, NodeInstance};
use crate::error::Result;
use crate::scene::{DENSE, MaterialId, Model, ModelId, Polygon, PolygonId, Prototype, PrototypeId, Scene, touching};

type Polygons = Vec<(Polygon, MaterialId)>;

pub(super) struct Added {
    pub model: ModelId,
    pub instances: Vec<NodeInstance>,
    /// The polygon id of each face.
    pub polygons: Vec<PolygonId>,
}

/// A node that is to be an instance.
struct Node<'a> {
    name: &'a str,
    faces: Range<usize>,
    world: DAffine3,
    /// The index of the first node with the same prototype.
    first: usize,
}

pub(super) fn add_polygons(
    scene: &mut Scene,
    mut polygons: Polygons,
    reader: &ModelReader,
    draft: &Draft,
) -> Result<Added> {
    let is_wanted: bool = reader.keeps_instances && !reader.hold.has_faces();
    let nodes: Vec<Node<'_>> = if is_wanted { separate_nodes(&polygons, draft) } else { Vec::new() };
    let (count, mut own) = (polygons.len(), Vec::<Polygons>::new());
    // In reverse order, so that the ranges stay valid. A node that has all the polygons takes them without a copy.
    for (place, node) in nodes.iter().enumerate().rev() {
        let is_all: bool = node.faces.len() == polygons.len();
        let taken: Polygons =
            if is_all { std::mem::take(&mut polygons) } else { polygons.drain(node.faces.clone()).collect() };
        own.push(if node.first == place { taken } else { Vec::new() });
    }
    let model: ModelId = scene.add_model(Model::new(polygons)?.hold(reader.hold)?)?;
    let (mut prototypes, mut instances) = (Vec::<PrototypeId>::new(), Vec::<NodeInstance>::new());
    let (mut ids, mut in_model) = (Vec::<PolygonId>::with_capacity(count), (0..).map(|index| model.polygon(index)));
    for (node, own) in nodes.iter().zip(own.into_iter().rev()) {
        let (inverse, shared) = (node.world.inverse(), prototypes.get(node.first).copied());
        let own = own.into_iter().map(|(polygon, material)| (polygon.moved(&inverse), material));
        let prototype: PrototypeId =
            shared.map_or_else(|| scene.add_prototype(Prototype::new(own)?.hold(reader.hold)?), Ok)?;
        let id = scene.add_instance(prototype, node.world.to_cols_array_2d())?;
        prototypes.push(prototype);
        instances.push(NodeInstance { id, name: node.name.into() });
        ids.extend(in_model.by_ref().take(node.faces.start - ids.len()));
        ids.extend((0..node.faces.len()).map(|index| id.polygon(index)));
    }
    ids.extend(in_model.take(count - ids.len()));
    Ok(Added { model, instances, polygons: ids })
}

/// The nodes that touch no other, in order of their faces.
fn separate_nodes<'a>(polygons: &[(Polygon, MaterialId)], draft: &'a Draft) -> Vec<Node<'a>> {
    let placed: &[(usize, String, Shape)] = &draft.hierarchy.placed;
    let is_kept = |shape: &Shape| shape.faces.len() > if draft.has_nodes { 0 } else { DENSE };
    if !placed.iter().any(|(.., shape)| is_kept(shape)) {
        return Vec::new();
    }
    let touches: Vec<bool> = touching(&placed.iter().map(|(.., it)| &polygons[it.faces.clone()]).collect::<Vec<_>>());
    let (mut nodes, mut firsts) = (Vec::<Node<'a>>::new(), FxHashMap::<(&str, bool), usize>::default());
    for ((node, mesh, shape), _) in placed.iter().zip(touches).filter(|(it, touches)| !touches && is_kept(&it.2)) {
        // A mirrored node has the opposite winding, and a projection gives each node its own coordinates.
        let first: usize = *firsts.entry((mesh, shape.world.matrix3.determinant() < 0.0)).or_insert(nodes.len());
        let is_alike: bool = nodes.get(first).is_some_and(|first| {
            let (own, its) = (&polygons[shape.faces.clone()], &polygons[first.faces.clone()]);
            own.len() == its.len() && own.iter().zip(its).all(|(a, b)| a.1 == b.1 && a.0.is_mapped_as(&b.0))
        });
        let name: &str = draft.hierarchy.nodes[*node]["name"].as_str().unwrap_or_default();
        let first: usize = if is_alike { first } else { nodes.len() };
        nodes.push(Node { name, faces: shape.faces.clone(), world: shape.world, first });
    }
    nodes
}

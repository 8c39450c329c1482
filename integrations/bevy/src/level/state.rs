//! The scene, and its mapping to entities.

use std::sync::{Arc, Weak};

use basrelief::{MaterialId, Scene};
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::math::FloatOrd;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::bodies::Bodies;
use super::contact::Boxes;
use super::materials::Materials;
use super::shape::Shape;
use super::surface::{Body, Surface};
use crate::maps::HeightMaps;

/// A mesh, and the space that its tangents were made for.
type ShapeKey = (AssetId<Mesh>, Option<[FloatOrd; 4]>);

/// Why an entity is drawn plain. It is not retried or reported again until it changes.
pub(super) struct Refusal {
    /// `None` if the entity only inherited a flat relief, which needs no warning.
    pub message: Option<String>,
    /// The failure may depend on the transform, so retry after a move.
    pub rests_on_place: bool,
}

#[derive(Resource, Default)]
pub(crate) struct Level {
    pub scene: Scene,
    pub surfaces: EntityHashMap<Surface>,
    pub bodies: Bodies,
    /// The bounding boxes of the entities that are not moving.
    pub still: Boxes,
    /// The entities that got, lost or changed their body or their scale in this frame.
    pub remade: EntityHashSet,
    /// An entity came to rest, started to move or changed its body in this frame.
    pub(super) is_rearranged: bool,
    /// The surfaces that have no body yet.
    pub(super) loose: EntityHashSet,
    pub(super) refused: EntityHashMap<Refusal>,
    pub(super) materials: Materials,
    pub(super) shapes: HashMap<ShapeKey, Weak<Shape>>,
    /// How many surfaces have each pair of a mesh and a material.
    twins: HashMap<(AssetId<Mesh>, MaterialId), usize>,
    /// A prototype, material or shape may have lost its last reference.
    pub(super) is_untidy: bool,
    pub(super) frame: u64,
}

impl Level {
    pub(super) fn shape(&mut self, id: AssetId<Mesh>, mesh: &Mesh, space: Option<Mat2>) -> Result<Arc<Shape>, String> {
        let key: ShapeKey = (id, space.map(|space| space.to_cols_array().map(FloatOrd)));
        if let Some(shared) = self.shapes.get(&key).and_then(Weak::upgrade) {
            return Ok(shared);
        }
        let shape: Arc<Shape> = Arc::new(Shape::new(id, mesh, space).map_err(|cause| format!("mesh: {cause}"))?);
        self.shapes.insert(key, Arc::downgrade(&shape));
        Ok(shape)
    }

    pub(super) fn insert(&mut self, entity: Entity, surface: Surface) {
        self.remove(entity);
        *self.twins.entry((surface.shape.mesh, surface.stuff.id)).or_default() += 1;
        self.surfaces.insert(entity, surface);
        self.loose.insert(entity);
    }

    pub(super) fn remove(&mut self, entity: Entity) -> Option<Surface> {
        self.free(entity);
        let surface: Surface = self.surfaces.remove(&entity)?;
        self.twins.entry((surface.shape.mesh, surface.stuff.id)).and_modify(|count| *count -= 1);
        self.loose.remove(&entity);
        self.still.remove(entity);
        self.remade.insert(entity);
        self.is_untidy = true;
        Some(surface)
    }

    /// Removes an entity's body from the scene. Returns the body's members, which become loose.
    pub(super) fn free(&mut self, entity: Entity) -> Vec<Entity> {
        let Some(body) = self.surfaces.get(&entity).and_then(|surface| surface.body) else { return Vec::new() };
        let members: Vec<Entity> = self.bodies.remove(&mut self.scene, body);
        self.set_body(&members, None);
        self.loose.extend(&members);
        self.is_untidy = true;
        members
    }

    pub(super) fn set_body(&mut self, members: &[Entity], body: Option<Body>) {
        for member in members {
            self.surfaces.entry(*member).and_modify(|surface| surface.body = body);
        }
        self.remade.extend(members);
        self.is_rearranged = true;
    }

    /// Whether another entity has the same mesh and relief.
    pub(super) fn has_twin(&self, surface: &Surface) -> bool {
        self.twins.get(&(surface.shape.mesh, surface.stuff.id)).is_some_and(|&count| count > 1)
    }

    pub(super) fn refuse(&mut self, entity: Entity, refusal: Refusal) {
        self.remove(entity);
        self.is_untidy = true;
        let earlier: Option<&String> = self.refused.get(&entity).and_then(|earlier| earlier.message.as_ref());
        if let Some(message) = refusal.message.as_ref().filter(|&message| earlier != Some(message)) {
            warn!("entity {entity} is drawn without relief: {message}");
        }
        self.refused.insert(entity, refusal);
    }

    pub(super) fn sweep(&mut self, maps: &mut HeightMaps) {
        if std::mem::take(&mut self.is_untidy) {
            self.bodies.sweep(&mut self.scene);
            self.materials.sweep(&mut self.scene, maps);
            self.shapes.retain(|_, shape| shape.strong_count() > 0);
            self.twins.retain(|_, count| *count > 0);
        }
    }
}

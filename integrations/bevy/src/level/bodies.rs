//! The scene's models and instances, and the entities that they come from.

use std::sync::Arc;

use basrelief::{InstanceId, MaterialId, Model, ModelId, PolygonId, Prototype, PrototypeId, Scene};
use bevy::math::{DAffine3, DMat3, DVec3};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::materials::{Formula, Materials, Stuff};
use super::shape::Shape;
use super::surface::{Body, Surface, is_alike};
use crate::maps::HeightMaps;

/// One entity's part of a prototype. The prototype is in the space of its first part.
pub(super) struct Part {
    shape: Arc<Shape>,
    stuff: Arc<Stuff>,
    pub relative: DAffine3,
    first_polygon: usize,
}

/// A prototype and its parts. It stays in the scene while a `Rig` references it.
pub(super) struct Mould {
    id: PrototypeId,
    pub parts: Vec<Part>,
}

/// An instance and its entities: one, or several that are joined and move together.
pub(super) struct Rig {
    pub mould: Arc<Mould>,
    /// One for each part.
    pub members: Vec<Entity>,
    /// The scale and shear, held fixed while the instance only rotates.
    stretch: DMat3,
    pub transform: DAffine3,
}

#[derive(Default)]
pub(crate) struct Bodies {
    models: HashMap<ModelId, Entity>,
    pub(super) rigs: HashMap<InstanceId, Rig>,
    /// By the address of the first part's shape.
    moulds: HashMap<usize, Vec<Arc<Mould>>>,
}

/// The rotation of a matrix, without its scale and shear.
fn rotation(axes: DMat3) -> DMat3 {
    let (x, z): (DVec3, DVec3) = (axes.x_axis.normalize(), axes.x_axis.cross(axes.y_axis).normalize());
    DMat3::from_cols(x, z.cross(x), z)
}

fn stretch(axes: DMat3) -> DMat3 {
    rotation(axes).transpose() * axes
}

impl Rig {
    /// Updates the transform from the `lead` entity, and returns it.
    fn follow(&mut self, lead: &Surface, is_stretched: bool) -> [[f64; 3]; 4] {
        let DAffine3 { matrix3, translation } = lead.to_world();
        if is_stretched {
            self.stretch = stretch(matrix3);
        }
        self.transform = DAffine3 { matrix3: rotation(matrix3) * self.stretch, translation };
        self.transform.to_cols_array_2d()
    }
}

impl Bodies {
    /// The entity that a polygon of the scene comes from.
    pub fn owner(&self, polygon: PolygonId) -> Option<Entity> {
        match polygon.instance() {
            Some(instance) => self.member(instance, polygon).map(|(rig, index)| rig.members[index]),
            None => self.models.get(&polygon.model()?).copied(),
        }
    }

    /// From the space of the entity that owns an instance's polygon to world space, using the scene's transform.
    pub fn member_to_world(&self, polygon: PolygonId) -> Option<DAffine3> {
        let (rig, index) = self.member(polygon.instance()?, polygon)?;
        Some(rig.transform * rig.mould.parts[index].relative)
    }

    fn member(&self, instance: InstanceId, polygon: PolygonId) -> Option<(&Rig, usize)> {
        let (rig, index): (&Rig, usize) = (self.rigs.get(&instance)?, polygon.index()?);
        Some((rig, rig.mould.parts.partition_point(|part| part.first_polygon <= index) - 1))
    }

    pub(super) fn add_model(&mut self, scene: &mut Scene, entity: Entity, surface: &Surface) -> Result<Body, String> {
        let columns: [[f64; 3]; 4] = surface.to_world().to_cols_array_2d();
        let polygons = surface.shape.polygons().map(|polygon| (polygon.transform(columns), surface.stuff.id));
        let id: ModelId = Model::new(polygons).and_then(|it| scene.add_model(it)).map_err(|error| error.to_string())?;
        self.models.insert(id, entity);
        Ok(Body::Model(id))
    }

    pub(super) fn add_rig(
        &mut self,
        (scene, materials, maps): (&mut Scene, &mut Materials, &HeightMaps),
        mut members: Vec<(Entity, &Surface)>,
    ) -> Result<Body, String> {
        members.sort_by_key(|&(entity, surface)| (surface.shape.mesh, surface.stuff.id, entity.index()));
        let (lead, mut parts): (&Surface, Vec<Part>) = (members[0].1, Vec::new());
        for (index, (_, surface)) in members.iter().enumerate() {
            let copy: usize = members[..index].iter().filter(|(_, it)| it.stuff.id == surface.stuff.id).count();
            let stuff: Arc<Stuff> = match copy {
                0 => Arc::clone(&surface.stuff),
                _ => materials.get_or_add(scene, Formula { copy, ..surface.stuff.formula.clone() }, maps)?,
            };
            let relative: DAffine3 = match surface.transform == lead.transform {
                true => DAffine3::IDENTITY,
                false => lead.to_world().inverse() * surface.to_world(),
            };
            let first_polygon: usize = parts.last().map_or(0, |last| last.first_polygon + last.shape.polygon_count());
            parts.push(Part { shape: Arc::clone(&surface.shape), stuff, relative, first_polygon });
        }
        let mould: Arc<Mould> = self.mould(scene, parts, lead.to_world().translation.length())?;
        let members: Vec<Entity> = members.iter().map(|&(entity, _)| entity).collect();
        let mut rig: Rig = Rig { mould, members, stretch: DMat3::IDENTITY, transform: DAffine3::IDENTITY };
        let id: InstanceId = scene.add_instance(rig.mould.id, rig.follow(lead, true)).map_err(|it| it.to_string())?;
        self.rigs.insert(id, rig);
        Ok(Body::Instance(id))
    }

    fn mould(&mut self, scene: &mut Scene, parts: Vec<Part>, distance: f64) -> Result<Arc<Mould>, String> {
        let is_same = |(a, b): (&Part, &Part)| {
            Arc::ptr_eq(&a.shape, &b.shape) && a.stuff.id == b.stuff.id && is_alike(a.relative, b.relative, distance)
        };
        let like: &mut Vec<Arc<Mould>> = self.moulds.entry(Arc::as_ptr(&parts[0].shape).addr()).or_default();
        if let Some(known) =
            like.iter().find(|it| it.parts.len() == parts.len() && it.parts.iter().zip(&parts).all(is_same))
        {
            return Ok(Arc::clone(known));
        }
        let polygons = parts.iter().flat_map(|part| {
            let (columns, material): (_, MaterialId) = (part.relative.to_cols_array_2d(), part.stuff.id);
            part.shape.polygons().map(move |polygon| (polygon.transform(columns), material))
        });
        let id = Prototype::new(polygons).and_then(|it| scene.add_prototype(it)).map_err(|error| error.to_string())?;
        let mould: Arc<Mould> = Arc::new(Mould { id, parts });
        like.push(Arc::clone(&mould));
        Ok(mould)
    }

    /// Returns whether the scene accepted the move.
    pub(super) fn move_rig(&mut self, scene: &mut Scene, id: InstanceId, lead: &Surface, is_stretched: bool) -> bool {
        self.rigs.get_mut(&id).is_some_and(|rig| scene.move_instance(id, rig.follow(lead, is_stretched)).is_ok())
    }

    /// Removes a model or an instance, and returns its entities.
    pub(super) fn remove(&mut self, scene: &mut Scene, body: Body) -> Vec<Entity> {
        match body {
            Body::Model(id) => scene.remove_model(id).ok().and(self.models.remove(&id)).into_iter().collect(),
            Body::Instance(id) => {
                scene.remove_instance(id).ok().and(self.rigs.remove(&id)).map_or(Vec::new(), |rig| rig.members)
            }
        }
    }

    /// Drops the prototypes that have no instance.
    pub(super) fn sweep(&mut self, scene: &mut Scene) {
        self.moulds.retain(|_, like| {
            like.retain(|mould| Arc::strong_count(mould) > 1 || scene.remove_prototype(mould.id).is_err());
            !like.is_empty()
        });
    }
}

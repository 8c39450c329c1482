//! A copy of a JavaScript `Scene`, kept up to date by edits and indexed by the JavaScript ids.

use std::hash::Hash;

use basrelief::glam::DVec3;
use basrelief::{
    ErrorKind, HeightMap, InstanceId, Material, MaterialId, Model, ModelId, Polygon, PolygonId, Prototype, PrototypeId,
    Scene,
};
use rustc_hash::FxHashMap;
use wasm_bindgen::prelude::*;

use crate::{Attributes, Failure, Fields, Outcome, height_map, surfaces};

/// The model or instance that a polygon belongs to.
#[derive(Clone, Copy, Default)]
pub struct Owner {
    /// Its id in JavaScript.
    pub number: u32,
    /// The vertex attributes of its pieces.
    pub attributes: Attributes,
    /// Its pieces' positions are relative to this point, so that they stay precise far from the world's origin.
    pub origin: DVec3,
}

/// A scene in this module.
#[derive(Default)]
#[wasm_bindgen]
pub struct Replica {
    scene: Scene,
    height_maps: FxHashMap<u32, HeightMap>,
    materials: Numbered<MaterialId, u32>,
    models: Numbered<ModelId, Owner>,
    prototypes: Numbered<PrototypeId, Attributes>,
    instances: Numbered<InstanceId, Owner>,
}

/// Maps JavaScript ids to handles, and handles to their associated data.
struct Numbered<Id, T> {
    ids: FxHashMap<u32, Id>,
    known: FxHashMap<Id, T>,
}

impl<Id, T> Default for Numbered<Id, T> {
    fn default() -> Self {
        Self { ids: FxHashMap::default(), known: FxHashMap::default() }
    }
}

impl<Id: Copy + Eq + Hash, T> Numbered<Id, T> {
    fn insert(&mut self, number: u32, id: Id, known: T) {
        self.ids.insert(number, id);
        self.known.insert(id, known);
    }

    /// `None` if the entry was rejected when it was added.
    fn remove(&mut self, number: u32) -> Option<Id> {
        self.ids.remove(&number).inspect(|id| _ = self.known.remove(id))
    }
}

fn named<T: Clone>(things: &FxHashMap<u32, T>, noun: &'static str, holder: &Fields) -> Outcome<T> {
    let refused = || Failure::new(ErrorKind::StaleHandle, noun, "it was refused", "mend it, and add this again");
    things.get(&holder.get(noun).count()?).cloned().ok_or_else(refused)
}

#[wasm_bindgen]
impl Replica {
    /// An empty replica.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds, replaces or removes one entry. An edit that fails changes nothing.
    pub fn apply(&mut self, kind: &str, number: u32, value: JsValue) -> Outcome {
        match Fields::new("scene", value).given() {
            Some(value) => self.put(kind, number, &value),
            None => self.remove(kind, number),
        }
        .map_err(|failure| failure.within(format!("{kind} {number}")))
    }
}

impl Replica {
    fn put(&mut self, kind: &str, number: u32, value: &Fields) -> Outcome {
        match kind {
            "height map" => drop(self.height_maps.insert(number, height_map(value)?)),
            "material" => self.put_material(number, value)?,
            "model" => self.put_model(number, value)?,
            "prototype" => {
                let (prototype, attributes) = (Prototype::new(self.polygons(value)?)?, Attributes::of(value)?);
                self.prototypes.insert(number, self.scene.add_prototype(prototype)?, attributes);
            }
            "instance" => self.put_instance(number, value)?,
            _ => self.scene.limit_depth(),
        }
        Ok(())
    }

    fn put_material(&mut self, number: u32, value: &Fields) -> Outcome {
        let heights = value.optional("heightMap", |_| named(&self.height_maps, "heightMap", value))?;
        let material: Material = surfaces::material(value, heights)?;
        match self.materials.ids.get(&number) {
            Some(&id) => self.scene.set_material(id, material)?,
            None => self.materials.insert(number, self.scene.add_material(material)?, number),
        }
        Ok(())
    }

    fn put_model(&mut self, number: u32, value: &Fields) -> Outcome {
        let (transform, attributes) = (value.optional("transform", Fields::transform)?, Attributes::of(value)?);
        let placed = |(polygon, material)| (transform.into_iter().fold(polygon, Polygon::transform), material);
        let id: ModelId = self.scene.add_model(Model::new(self.polygons(value)?.into_iter().map(placed))?)?;
        let origin: DVec3 = transform.map_or(DVec3::ZERO, |columns| columns[3].into());
        self.models.insert(number, id, Owner { number, attributes, origin });
        Ok(())
    }

    fn put_instance(&mut self, number: u32, value: &Fields) -> Outcome {
        let transform: [[f64; 3]; 4] = value.get("transform").transform()?;
        if let Some(&id) = self.instances.ids.get(&number) {
            return Ok(self.scene.move_instance(id, transform)?);
        }
        let prototype: PrototypeId = named(&self.prototypes.ids, "prototype", value)?;
        let owner: Owner = Owner { number, attributes: self.prototypes.known[&prototype], origin: DVec3::ZERO };
        self.instances.insert(number, self.scene.add_instance(prototype, transform)?, owner);
        Ok(())
    }

    fn polygons(&self, value: &Fields) -> Outcome<Vec<(Polygon, MaterialId)>> {
        let parts = value.get("parts").list(|part| {
            let material: MaterialId = named(&self.materials.ids, "material", part)?;
            Ok(surfaces::polygons(&part.get("mesh"))?.into_iter().map(move |polygon| (polygon, material)))
        })?;
        Ok(parts.into_iter().flatten().collect())
    }

    fn remove(&mut self, kind: &str, number: u32) -> Outcome {
        let scene: &mut Scene = &mut self.scene;
        let removal: Option<basrelief::Result<()>> = match kind {
            "material" => self.materials.remove(number).map(|id| scene.remove_material(id)),
            "model" => self.models.remove(number).map(|id| scene.remove_model(id)),
            "prototype" => self.prototypes.remove(number).map(|id| scene.remove_prototype(id)),
            "instance" => self.instances.remove(number).map(|id| scene.remove_instance(id)),
            _ => self.height_maps.remove(&number).map(|_| Ok(())),
        };
        Ok(removal.unwrap_or(Ok(()))?)
    }

    /// The scene, with all edits so far applied.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The owner of one of the scene's polygons.
    pub fn owner(&self, polygon: PolygonId) -> Owner {
        let model = || self.models.known.get(&polygon.model()?);
        polygon.instance().and_then(|id| self.instances.known.get(&id)).or_else(model).copied().unwrap_or_default()
    }

    /// A material's id in JavaScript.
    pub fn material_number(&self, id: MaterialId) -> u32 {
        self.materials.known.get(&id).copied().unwrap_or_default()
    }
}

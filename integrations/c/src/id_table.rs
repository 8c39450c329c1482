//! Allocates a scene's C ids, and maps them to the library's handles.
//!
//! A model or an instance also reserves the numbers after its own, one for each polygon, so it needs one entry however
//! many polygons it has.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use basrelief::{InstanceId, MaterialId, ModelId, PolygonId, PrototypeId, Scene, StampId};

use crate::ids::{
    BasreliefInstanceId, BasreliefMaterialId, BasreliefModelId, BasreliefPolygonId, BasreliefPrototypeId,
    BasreliefStampId,
};
use crate::numbers::{Handle, Numbers};
use crate::pointers::check_index;
use crate::status::{BASRELIEF_ERROR_STALE_ID, Failure, Result};

/// The materials of every scene, so that a loading thread can prepare a model while its scene is edited.
fn all_materials() -> MutexGuard<'static, BTreeMap<u64, MaterialId>> {
    static MATERIALS: Mutex<BTreeMap<u64, MaterialId>> = Mutex::new(BTreeMap::new());
    // A panic cannot leave the map inconsistent.
    MATERIALS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn material_of_any_scene(id: BasreliefMaterialId) -> Result<MaterialId> {
    all_materials().get(&id.value).copied().ok_or_else(|| stale("material", id.value))
}

fn stale(noun: &str, number: u64) -> Failure {
    let (subject, cause) = (format!("{noun} id {number}"), "it was removed, or belongs to another scene");
    Failure::new(BASRELIEF_ERROR_STALE_ID, subject, cause, "use the id that this scene gave for it")
}

/// Reserves `count` consecutive numbers that no scene has used, and returns the first.
fn fresh_numbers(count: u64) -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(count, Ordering::Relaxed)
}

/// The ids of one scene.
#[derive(Default)]
pub(crate) struct Ids {
    /// Each handle, and the number of polygon ids that follow its own.
    handles: BTreeMap<u64, (Handle, usize)>,
    numbers: Numbers,
    /// May include stamps that were removed with their instances.
    stamps: BTreeMap<u64, StampId>,
}

impl Ids {
    pub fn numbers(&self) -> &Numbers {
        &self.numbers
    }

    pub fn insert(&mut self, handle: Handle, polygons: usize) -> u64 {
        let number: u64 = fresh_numbers(1 + polygons as u64);
        if let Handle::Material(material) = handle {
            all_materials().insert(number, material);
        }
        self.handles.insert(number, (handle, polygons));
        self.numbers.insert(handle, number);
        number
    }

    /// A model's polygon has no entry here. The library detects that its handle is stale.
    pub fn remove(&mut self, number: u64) {
        let Some((handle, _)) = self.handles.remove(&number) else { return };
        if let Handle::Material(_) = handle {
            all_materials().remove(&number);
        }
        self.numbers.remove(handle);
    }

    pub fn insert_stamp(&mut self, stamp: StampId, scene: &Scene) -> BasreliefStampId {
        if self.stamps.len() > 2 * scene.stamps().len() {
            self.stamps.retain(|_, stamp| scene.stamp(*stamp).is_ok());
        }
        let value: u64 = fresh_numbers(1);
        self.stamps.insert(value, stamp);
        BasreliefStampId { value }
    }

    pub fn take_stamp(&mut self, id: BasreliefStampId) -> Result<StampId> {
        self.stamps.remove(&id.value).ok_or_else(|| stale("stamp", id.value))
    }

    pub fn material(&self, id: BasreliefMaterialId) -> Result<MaterialId> {
        match self.handles.get(&id.value) {
            Some(&(Handle::Material(material), _)) => Ok(material),
            _ => Err(stale("material", id.value)),
        }
    }

    pub fn model(&self, id: BasreliefModelId) -> Result<ModelId> {
        match self.handles.get(&id.value) {
            Some(&(Handle::Model(model), _)) => Ok(model),
            _ => Err(stale("model", id.value)),
        }
    }

    pub fn prototype(&self, id: BasreliefPrototypeId) -> Result<PrototypeId> {
        match self.handles.get(&id.value) {
            Some(&(Handle::Prototype(prototype), _)) => Ok(prototype),
            _ => Err(stale("prototype", id.value)),
        }
    }

    pub fn instance(&self, id: BasreliefInstanceId) -> Result<InstanceId> {
        match self.handles.get(&id.value) {
            Some(&(Handle::Instance(instance), _)) => Ok(instance),
            _ => Err(stale("instance", id.value)),
        }
    }

    pub fn polygon(&self, id: BasreliefPolygonId) -> Result<PolygonId> {
        let find = || -> Option<PolygonId> {
            let (&number, &(handle, polygons)) = self.handles.range(..=id.value).next_back()?;
            let index: Option<usize> = (id.value - number).checked_sub(1).and_then(|index| index.try_into().ok());
            match (handle, index.filter(|&index| index < polygons)) {
                (Handle::Polygon(polygon), _) if number == id.value => Some(polygon),
                (Handle::Model(model), Some(index)) => Some(model.polygon(index)),
                (Handle::Instance(instance), Some(index)) => Some(instance.polygon(index)),
                _ => None,
            }
        };
        find().ok_or_else(|| stale("polygon", id.value))
    }

    pub fn polygon_of_model(&self, id: BasreliefModelId, index: usize) -> Result<BasreliefPolygonId> {
        let model: ModelId = self.model(id)?;
        check_index("index", index, self.handles[&id.value].1)?;
        Ok(self.numbers.polygon(model.polygon(index)).0)
    }
}

impl Drop for Ids {
    fn drop(&mut self) {
        for (number, (handle, _)) in &self.handles {
            if let Handle::Material(_) = handle {
                all_materials().remove(number);
            }
        }
    }
}

//! Maps the library's handles to C ids.
//!
//! A snapshot keeps its own version of the table, so the table is split into copy-on-write shards: a clone copies one
//! pointer, and the next edit copies one shard.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use basrelief::{InstanceId, MaterialId, ModelId, PolygonId, PrototypeId};

use crate::ids::{BasreliefMaterialId, BasreliefOwner, BasreliefPolygonId};

/// With 65,536 entries, the list of shards and one shard are equally long.
const SHARDS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Handle {
    Material(MaterialId),
    /// A loose polygon.
    Polygon(PolygonId),
    Model(ModelId),
    Prototype(PrototypeId),
    Instance(InstanceId),
}

type Shard = HashMap<Handle, u64>;

#[derive(Clone)]
pub(crate) struct Numbers {
    shards: Arc<Vec<Arc<Shard>>>,
    hasher: RandomState,
}

impl Default for Numbers {
    fn default() -> Self {
        let empty: Arc<Shard> = Arc::default();
        Self { shards: Arc::new(vec![empty; SHARDS]), hasher: RandomState::new() }
    }
}

impl Numbers {
    fn place(&self, handle: Handle) -> usize {
        self.hasher.hash_one(handle) as usize % SHARDS
    }

    fn shard_mut(&mut self, handle: Handle) -> &mut Shard {
        let place: usize = self.place(handle);
        Arc::make_mut(&mut Arc::make_mut(&mut self.shards)[place])
    }

    pub fn insert(&mut self, handle: Handle, number: u64) {
        self.shard_mut(handle).insert(handle, number);
    }

    pub fn remove(&mut self, handle: Handle) {
        self.shard_mut(handle).remove(&handle);
    }

    /// The number of a handle that the scene holds.
    fn of(&self, handle: Handle) -> u64 {
        self.shards[self.place(handle)][&handle]
    }

    pub fn material(&self, material: MaterialId) -> BasreliefMaterialId {
        BasreliefMaterialId { value: self.of(Handle::Material(material)) }
    }

    pub fn polygon(&self, polygon: PolygonId) -> (BasreliefPolygonId, BasreliefOwner) {
        let mut owner: BasreliefOwner = BasreliefOwner::default();
        let Some(index) = polygon.index() else {
            return (BasreliefPolygonId { value: self.of(Handle::Polygon(polygon)) }, owner);
        };
        owner.model.value = polygon.model().map_or(0, |model| self.of(Handle::Model(model)));
        owner.instance.value = polygon.instance().map_or(0, |instance| self.of(Handle::Instance(instance)));
        owner.polygon_index = index as u64;
        (BasreliefPolygonId { value: owner.model.value.max(owner.instance.value) + 1 + owner.polygon_index }, owner)
    }
}

#[cfg(test)]
mod tests {
    use basrelief::{Material, Scene};

    use super::*;

    #[test]
    fn an_edit_copies_one_shard_and_leaves_a_clone_as_it_was() {
        let (mut scene, mut numbers): (Scene, Numbers) = Default::default();
        let materials: Vec<MaterialId> = (0..1000).map(|_| scene.add_material(Material::plain()).unwrap()).collect();
        materials.iter().zip(1..).for_each(|(&material, number)| numbers.insert(Handle::Material(material), number));
        let kept: Numbers = numbers.clone();
        numbers.remove(Handle::Material(materials[6]));
        assert_eq!(kept.shards.iter().zip(&*numbers.shards).filter(|(old, new)| !Arc::ptr_eq(old, new)).count(), 1);
        assert_eq!(kept.material(materials[6]).value, 7);
    }
}

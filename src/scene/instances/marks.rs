//! Stamps on instances. A stamped instance stops sharing its variant's relief, and gets a scene of its own.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DAffine3;

use super::store::Marks;
use crate::height::CellRect;
use crate::key::fresh_stamp;
use crate::scene::handle::{InstanceId, MaterialId, StampId};
use crate::scene::materials::Used;
use crate::scene::stamps::Stamp;
use crate::scene::world::Scene;

impl Scene {
    /// Updates an instance after its stamp `id` has been added or removed.
    pub(in crate::scene) fn mark_instance(&mut self, InstanceId(handle): InstanceId, id: StampId) {
        let instance = self.instance_at(handle.slot);
        let stamp: Option<Stamp> =
            self.stamps.all.get(&id).map(|it| it.moved(&DAffine3::from_mat3(instance.stretch())).in_world());
        let new: Option<Scene> = instance.marks.is_none().then(|| instance.template().whole());
        let mut marks: Marks<Self> = match new {
            Some(scene) => Marks { stamps: BTreeSet::new(), scene, depth: 0.0, key: 0 },
            None => self.instances.marks.remove(&handle.slot).expect("an instance has them or gets them"),
        };
        if let Some(stamp) = stamp {
            marks.stamps.insert(id);
            marks.scene.insert_stamp(id, stamp);
        } else if marks.stamps.remove(&id) {
            marks.scene.remove_stamp(id).ok();
        }
        self.instances.marks.extend((!marks.stamps.is_empty()).then_some((handle.slot, marks)));
        self.note_marks(handle.slot);
    }

    /// Rebuilds a stamped instance's scene after its variant has changed. Does nothing for an instance without stamps.
    pub(super) fn mark_again(&mut self, slot: u32) {
        let instance = self.instance_at(slot);
        if let Some(scene) = instance.marks.map(|_| instance.template().whole())
            && let Some(marks) = self.instances.marks.get_mut(&slot)
        {
            marks.scene = scene;
            self.note_marks(slot);
        }
    }

    /// Updates stamped instances after a [change of a material](Self::change_material).
    pub(super) fn refresh_marks(&mut self, id: MaterialId, written: Option<CellRect>) {
        let Used { material, prototypes, .. } = &self.materials[id.0.slot];
        let marked = |&family: &u32| self.marked(family).into_iter().map(move |slot| (family, slot));
        let (material, all) = (Arc::clone(material), prototypes.iter().flat_map(marked).collect::<Vec<(u32, u32)>>());
        for (family, slot) in all {
            // Depth limits depend on the materials, so a limited scene is rebuilt.
            match self.instances.marks.get_mut(&slot).filter(|_| self.instances.prototypes[family].limit.is_none()) {
                Some(marks) => {
                    marks.scene.change_material(id, Arc::clone(&material), written);
                    self.note_marks(slot);
                }
                None => self.mark_again(slot),
            }
        }
    }

    /// The slots of a prototype's instances that have stamps.
    pub(super) fn marked(&self, family: u32) -> Vec<u32> {
        let is_own = |&slot: &u32| self.instances.variants[self.instances.all[slot].variant].family == family;
        self.instances.marks.keys().copied().filter(is_own).collect()
    }

    /// Invalidates everything that depends on an instance, after its stamped scene has changed.
    fn note_marks(&mut self, slot: u32) {
        if let Some(Marks { scene, depth, key, .. }) = self.instances.marks.get_mut(&slot) {
            (*depth, *key) = (scene.deepest_imprint(), fresh_stamp());
        }
        self.instances.all[slot].stamp = fresh_stamp();
        self.log.count_instance_edit();
        self.refit_instance(slot);
    }
}

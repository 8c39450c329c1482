//! The edits of a scene's prototypes and instances.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use super::prototype::Prototype;
use super::store::{Family, Instance, Limiter, Relief};
use super::stretch::Stretch;
use crate::error::{Error, ErrorKind, Result};
use crate::height::CellRect;
use crate::key::fresh_stamp;
use crate::limits;
use crate::scene::handle::{InstanceId, MaterialId, PrototypeId};
use crate::scene::material::Material;
use crate::scene::model::check_count;
use crate::scene::tree::{box_around, moved_box};
use crate::scene::world::Scene;

/// An instance that leaves its box in the hierarchy gets one padded by this share of its radius, so that most moves do
/// not update the hierarchy.
const ROOM_TO_MOVE: f64 = 1.0;

impl Scene {
    /// Adds a prototype. It is visible only through its [instances](Self::add_instance).
    ///
    /// # Errors
    /// As for [`add_model`](Self::add_model).
    pub fn add_prototype(&mut self, prototype: Prototype) -> Result<PrototypeId> {
        check_count(self.polygon_count + prototype.polygons.len(), "scene")?;
        prototype.materials.iter().try_for_each(|&id| prototype.check_use(id, self.material(id)?))?;
        self.polygon_count += prototype.polygons.len();
        for id in &prototype.materials {
            self.materials[id.0.slot].prototypes.insert(self.instances.prototypes.next_slot());
        }
        Ok(PrototypeId(self.instances.prototypes.insert(Family {
            relief: Relief::of(&prototype.materials, &self.materials),
            prototype: Arc::new(prototype),
            limit: None,
            settings_stamp: fresh_stamp(),
            heights_stamp: fresh_stamp(),
            variants: BTreeSet::new(),
        })))
    }

    /// Removes a prototype that has no instances.
    ///
    /// # Errors
    /// The handle is stale, or the prototype is in use.
    pub fn remove_prototype(&mut self, id: PrototypeId) -> Result<()> {
        let variants = self.instances.prototypes.get(id.0)?.variants.iter();
        let count: usize = variants.map(|&(_, slot)| self.instances.variants[slot].instances).sum();
        if count > 0 {
            let cause: String = format!("it has {count} instances");
            return Err(Error::new(ErrorKind::InvalidSetting, id, cause, "remove them first"));
        }
        let Family { prototype, .. } = self.instances.prototypes.remove(id.0.slot);
        self.polygon_count -= prototype.polygons.len();
        prototype.materials.iter().for_each(|it| _ = self.materials[it.0.slot].prototypes.remove(&id.0.slot));
        Ok(())
    }

    /// Places a prototype, with a transform as [`Polygon::transform`](crate::Polygon::transform) takes it.
    ///
    /// Instances with the same scale share their relief, whatever their rotation. Each other scale needs its own
    /// relief.
    ///
    /// # Errors
    /// The handle is stale, the transform is not finite, or the instance would pass a [limit](crate::limits).
    pub fn add_instance(&mut self, prototype: PrototypeId, transform: [[f64; 3]; 4]) -> Result<InstanceId> {
        let family: &Family<Self> = self.instances.prototypes.get(prototype.0)?;
        if self.instances.all.len() == limits::INSTANCES {
            let cause: String = format!("it would hold more than the limit of {} instances", limits::INSTANCES);
            return Err(Error::new(ErrorKind::LimitExceeded, "scene", cause, "remove those that are far away"));
        }
        let transform: DAffine3 = checked(transform, &family.prototype, format_args!("instance of {prototype}"))?;
        let (rotation, stretch) = Stretch::split(transform.matrix3);
        let variant: u32 = self.instances.join_variant(prototype.0.slot, stretch);
        let number: u64 = self.instances.all.inserted();
        let instance: Instance = Instance {
            variant,
            transform,
            placement: transform,
            room: None,
            stamp: 0,
            last_move: 0,
            query_mask: None,
            number,
        };
        let id: InstanceId = InstanceId(self.instances.all.insert(instance));
        self.turn_instance(id.0.slot, rotation);
        self.show_instance(id.0.slot, 0.0);
        self.log.count_instance_edit();
        Ok(id)
    }

    /// Gives an instance a new transform. If the scale is unchanged, pieces that keep their level also keep their ids.
    ///
    /// # Errors
    /// As for [`add_instance`](Self::add_instance).
    pub fn move_instance(&mut self, id: InstanceId, transform: [[f64; 3]; 4]) -> Result<()> {
        let (Instance { variant, transform: before, .. }, instances) =
            (*self.instances.all.get(id.0)?, &mut self.instances);
        let family: u32 = instances.variants[variant].family;
        let transform: DAffine3 = checked(transform, &instances.prototypes[family].prototype, id)?;
        if transform == before {
            return Ok(());
        }
        let (rotation, stretch) = Stretch::split(transform.matrix3);
        if !stretch.is_like(instances.variants[variant].stretch) {
            instances.all[id.0.slot].variant = instances.join_variant(family, stretch);
            instances.leave_variant(variant);
        }
        instances.all[id.0.slot].transform = transform;
        instances.all[id.0.slot].last_move = self.log.count_move();
        self.turn_instance(id.0.slot, rotation);
        if self.instances.all[id.0.slot].variant != variant {
            self.mark_again(id.0.slot);
        }
        self.refit_instance(id.0.slot);
        Ok(())
    }

    /// Hides an instance from frames, shadows, queries and bakes, or shows it again.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn hide_instance(&mut self, id: InstanceId, hidden: bool) -> Result<()> {
        if self.instances.all.get(id.0)?.room.is_none() != hidden {
            self.log.count_instance_edit();
            if hidden { self.instances.set_room(id.0.slot, None) } else { self.show_instance(id.0.slot, 0.0) }
        }
        Ok(())
    }

    /// Overrides the [query mask](Material::query_mask) of all of an instance's materials. `None` removes the override.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn set_instance_mask(&mut self, id: InstanceId, mask: Option<u32>) -> Result<()> {
        self.instances.all.get(id.0)?;
        self.instances.all[id.0.slot].query_mask = mask;
        Ok(())
    }

    /// Removes an instance, with its stamps.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove_instance(&mut self, id: InstanceId) -> Result<()> {
        self.hide_instance(id, true)?;
        let stamps = self.instances.marks.remove(&id.0.slot).into_iter().flat_map(|marks| marks.stamps);
        stamps.for_each(|stamp| _ = self.stamps.remove(stamp));
        self.instances.names.remove(&id.0.slot);
        let Instance { variant, .. } = self.instances.all.remove(id.0.slot);
        self.instances.leave_variant(variant);
        Ok(())
    }

    /// Sets the placement of an instance whose transform and variant are new.
    fn turn_instance(&mut self, slot: u32, rotation: DMat3) {
        // The variant's stretch only approximates the instance's. Aligning their centres minimises the difference.
        let (centre, in_variant) = (self.instance_at(slot).centre(), self.instance_at(slot).variant_centre());
        let instance: &mut Instance = &mut self.instances.all[slot];
        instance.placement = DAffine3::from_mat3_translation(rotation, centre - rotation * in_variant);
        instance.stamp = fresh_stamp();
    }

    /// Inserts an instance into the hierarchy, with its box padded by `spare` times its radius.
    fn show_instance(&mut self, slot: u32, spare: f64) {
        let instance = self.instance_at(slot);
        let room: [DVec3; 2] = box_around(instance.bounds(), instance.radius() * spare);
        self.instances.set_room(slot, Some(room));
    }

    /// Gives an instance a new box in the hierarchy if its bounds have left the current one.
    pub(super) fn refit_instance(&mut self, slot: u32) {
        let [low, high] = self.instance_at(slot).bounds();
        if self.instances.all[slot].room.is_some_and(|room| low.cmplt(room[0]).any() || high.cmpgt(room[1]).any()) {
            self.show_instance(slot, ROOM_TO_MOVE);
        }
    }

    /// Refuses a material that is incompatible with the polygons of any prototype that uses `id`.
    pub(in crate::scene) fn check_prototypes(&self, id: MaterialId, material: &Material) -> Result<()> {
        self.materials[id.0.slot].prototypes.iter().try_for_each(|&slot| {
            let name: PrototypeId = PrototypeId(self.instances.prototypes.handle(slot));
            self.instances.prototypes[slot].prototype.check_use(id, material).map_err(|error| error.within(name))
        })
    }

    pub(in crate::scene) fn prototype_polygons_with(&self, id: MaterialId) -> usize {
        let families = self.materials[id.0.slot].prototypes.iter().map(|&slot| &self.instances.prototypes[slot]);
        families.map(|family| family.prototype.polygons_with(id).count()).sum()
    }

    /// Updates prototypes and their variants after a [change of a material](Self::change_material).
    pub(in crate::scene) fn refresh_prototypes(&mut self, id: MaterialId, written: Option<CellRect>) {
        let (used, mut has_grown) = (&self.materials[id.0.slot], false);
        for &slot in &used.prototypes {
            let family: &mut Family<Self> = &mut self.instances.prototypes[slot];
            let relief: Relief = Relief::of(&family.prototype.materials, &self.materials);
            has_grown |= relief.reach > std::mem::replace(&mut family.relief, relief).reach;
            family.heights_stamp = fresh_stamp();
            family.settings_stamp = written.map_or_else(fresh_stamp, |_| family.settings_stamp);
            for &(_, variant) in &family.variants {
                let scene = &mut self.instances.variants[variant].scene;
                match scene.get_mut() {
                    // Depth limits depend on the materials, and all tessellations of the variant must agree on them.
                    Some(_) if family.limit.is_some() => _ = scene.take(),
                    Some(scene) => scene.change_material(id, Arc::clone(&used.material), written),
                    None => {}
                }
            }
            self.log.count_instance_edit();
        }
        self.refresh_marks(id, written);
        if has_grown {
            let slots: Vec<u32> = self.instances.all.iter().map(|(handle, _)| handle.slot).collect();
            slots.into_iter().for_each(|slot| self.refit_instance(slot));
        }
    }

    /// Applies the limit on depth to every existing prototype from now on.
    pub(crate) fn limit_prototypes(&mut self, limit: Limiter<Self>) {
        let unlimited = self.instances.prototypes.iter().filter(|(_, family)| family.limit.is_none());
        for slot in unlimited.map(|(handle, _)| handle.slot).collect::<Vec<u32>>() {
            let instances = &mut self.instances;
            let family: &mut Family<Self> = &mut instances.prototypes[slot];
            (family.limit, family.settings_stamp, family.heights_stamp) = (Some(limit), fresh_stamp(), fresh_stamp());
            family.variants.iter().for_each(|&(_, variant)| _ = instances.variants[variant].scene.take());
            self.marked(slot).into_iter().for_each(|instance| self.mark_again(instance));
            self.log.count_instance_edit();
        }
    }
}

/// Refuses a transform that takes a prototype, or its variant, past the limits.
fn checked(columns: [[f64; 3]; 4], prototype: &Prototype, name: impl std::fmt::Display) -> Result<DAffine3> {
    let transform: DAffine3 = DAffine3::from_cols_array_2d(&columns);
    if !transform.is_finite() {
        return Err(Error::new(
            ErrorKind::InvalidSetting,
            name,
            "its transform is not finite",
            "remove NaN and infinity",
        ));
    }
    let farthest = |[low, high]: [DVec3; 2]| low.abs().max(high.abs());
    let stretched: DVec3 = transform.matrix3.abs() * farthest(prototype.bounds).max(DVec3::ONE);
    let is_within: bool =
        farthest(moved_box(prototype.bounds, &transform)).cmple(DVec3::splat(limits::COORDINATE)).all();
    if !is_within || stretched.length() > limits::COORDINATE {
        let cause: String = format!("its transform takes it more than {:e} from the origin", limits::COORDINATE);
        return Err(Error::new(ErrorKind::LimitExceeded, name, cause, "move it nearer or use larger units"));
    }
    Ok(transform)
}

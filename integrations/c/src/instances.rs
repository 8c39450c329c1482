//! Prototypes and their instances.

use basrelief::{InstanceId, Prototype, PrototypeId};

use crate::guard::{create, free};
use crate::ids::{BasreliefInstanceId, BasreliefPrototypeId};
use crate::numbers::Handle;
use crate::pointers::required;
use crate::scene::{BasreliefScene, edit, remove};
use crate::shape::{BasreliefShape, Prepared, prepare};
use crate::status::BasreliefStatus;
use crate::transform::read_transform;

/// Polygons in local space, which instances place in the world: a rock, a crate, a door.
pub struct BasreliefPrototype(Prepared<Prototype>);

/// Prepares a prototype, as `basrelief_model_new` prepares a model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_prototype_new(
    shape: *const BasreliefShape,
    out: Option<&mut *mut BasreliefPrototype>,
) -> BasreliefStatus {
    create(out, || {
        // SAFETY: by the contract.
        unsafe { prepare(shape, |polygons, hold| Prototype::new(polygons)?.hold(hold)) }.map(BasreliefPrototype)
    })
}

/// Frees a prototype, whether or not it was added.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_prototype_free(prototype: Option<Box<BasreliefPrototype>>) {
    free(prototype);
}

/// Adds a prototype, and takes its contents as `basrelief_scene_add_model` does. Only its instances are drawn.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_scene_add_prototype(
    scene: Option<&mut BasreliefScene>,
    prototype: Option<&mut BasreliefPrototype>,
    out: Option<&mut BasreliefPrototypeId>,
) -> BasreliefStatus {
    edit(scene, |world| {
        let (BasreliefPrototype(prototype), out) = (required("prototype", prototype)?, required("out", out)?);
        let added: PrototypeId = world.scene.add_prototype(prototype.take("prototype", &world.ids)?)?;
        out.value = world.ids.insert(Handle::Prototype(added), 0);
        Ok(())
    })
}

/// Removes a prototype that has no instances.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_scene_remove_prototype(
    scene: Option<&mut BasreliefScene>,
    id: BasreliefPrototypeId,
) -> BasreliefStatus {
    remove(scene, id.value, |world| Ok(world.scene.remove_prototype(world.ids.prototype(id)?)?))
}

/// Places a prototype with any transform. The relief keeps its depth in world units, and is not joined to surfaces that
/// it touches. Instances with the same scale share their relief, whatever their rotation. `out` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_add_instance(
    scene: Option<&mut BasreliefScene>,
    prototype: BasreliefPrototypeId,
    transform: *const f64,
    out: Option<&mut BasreliefInstanceId>,
) -> BasreliefStatus {
    edit(scene, |world| {
        let prototype: PrototypeId = world.ids.prototype(prototype)?;
        let polygons: usize = world.scene.prototype(prototype)?.polygons().len();
        // SAFETY: by the contract.
        let added: InstanceId = world.scene.add_instance(prototype, unsafe { read_transform(transform)? })?;
        let value: u64 = world.ids.insert(Handle::Instance(added), polygons);
        if let Some(out) = out {
            out.value = value;
        }
        Ok(())
    })
}

/// Gives an instance a new transform. If the scale is unchanged, pieces that keep their level keep their ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_move_instance(
    scene: Option<&mut BasreliefScene>,
    id: BasreliefInstanceId,
    transform: *const f64,
) -> BasreliefStatus {
    edit(scene, |world| {
        // SAFETY: by the contract.
        Ok(world.scene.move_instance(world.ids.instance(id)?, unsafe { read_transform(transform)? })?)
    })
}

/// Hides an instance from frames, shadows, rays and bakes, or shows it again if `hidden` is 0.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_scene_hide_instance(
    scene: Option<&mut BasreliefScene>,
    id: BasreliefInstanceId,
    hidden: u32,
) -> BasreliefStatus {
    edit(scene, |world| Ok(world.scene.hide_instance(world.ids.instance(id)?, hidden != 0)?))
}

/// Removes an instance.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_scene_remove_instance(
    scene: Option<&mut BasreliefScene>,
    id: BasreliefInstanceId,
) -> BasreliefStatus {
    remove(scene, id.value, |world| Ok(world.scene.remove_instance(world.ids.instance(id)?)?))
}

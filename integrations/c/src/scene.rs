//! Scenes and their edits.

use std::sync::Arc;

use basrelief::{Material, MaterialId, Polygon, PolygonId, Scene};

use crate::guard::{create, free, guard};
use crate::height_map::samples;
use crate::id_table::Ids;
use crate::ids::{BasreliefMaterialId, BasreliefPolygonId};
use crate::material::{BasreliefMaterial, read_material};
use crate::numbers::Handle;
use crate::pointers::required;
use crate::polygon::{BasreliefPolygon, read_polygon};
use crate::status::{BasreliefStatus, Failure, Result};
use crate::transform::read_transform;

/// Coarse polygons and their materials. A scene cannot be edited while it has a frame, other than a snapshot.
pub struct BasreliefScene {
    /// Shared with the frames made from it.
    world: Arc<World>,
    /// An edit panicked partway.
    broken: bool,
}

pub(crate) struct World {
    pub scene: Scene,
    pub ids: Ids,
}

pub(crate) fn world(scene: Option<&BasreliefScene>) -> Result<&Arc<World>> {
    let scene: &BasreliefScene = required("scene", scene)?;
    if scene.broken { Err(Failure::broken("scene")) } else { Ok(&scene.world) }
}

/// [`guard`], for a function that changes a scene.
pub(crate) fn edit(scene: Option<&mut BasreliefScene>, change: impl FnOnce(&mut World) -> Result) -> BasreliefStatus {
    guard(|| {
        world(scene.as_deref())?;
        let BasreliefScene { world, broken } = required("scene", scene)?;
        let world: &mut World = Arc::get_mut(world).ok_or_else(|| Failure::busy("scene"))?;
        *broken = true;
        let done: Result = change(world);
        *broken = false;
        done
    })
}

/// [`edit`], for a function that removes an item. Its id `number` is released only if `removal` succeeds.
pub(crate) fn remove(
    scene: Option<&mut BasreliefScene>,
    number: u64,
    removal: impl FnOnce(&mut World) -> Result,
) -> BasreliefStatus {
    edit(scene, |world| removal(world).map(|()| world.ids.remove(number)))
}

/// Makes an empty scene.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_scene_new(out: Option<&mut *mut BasreliefScene>) -> BasreliefStatus {
    create(out, || {
        let world: World = World { scene: Scene::new(), ids: Ids::default() };
        Ok(BasreliefScene { world: Arc::new(world), broken: false })
    })
}

/// Frees a scene. Its frames stay usable.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_scene_free(scene: Option<Box<BasreliefScene>>) {
    free(scene);
}

/// Adds a material.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_add_material(
    scene: Option<&mut BasreliefScene>,
    material: *const BasreliefMaterial,
    out: Option<&mut BasreliefMaterialId>,
) -> BasreliefStatus {
    edit(scene, |world| {
        let out: &mut BasreliefMaterialId = required("out", out)?;
        // SAFETY: by the contract.
        let material: Material = unsafe { read_material(material)? };
        out.value = world.ids.insert(Handle::Material(world.scene.add_material(material)?), 0);
        Ok(())
    })
}

/// Replaces a material on all its polygons, including any heights and weights that were written to it. Cached patches
/// are reused where the height map is the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_set_material(
    scene: Option<&mut BasreliefScene>,
    id: BasreliefMaterialId,
    material: *const BasreliefMaterial,
) -> BasreliefStatus {
    edit(scene, |world| {
        // SAFETY: by the contract.
        let material: Material = unsafe { read_material(material)? };
        Ok(world.scene.set_material(world.ids.material(id)?, material)?)
    })
}

/// Removes a material that no polygon uses.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_scene_remove_material(
    scene: Option<&mut BasreliefScene>,
    id: BasreliefMaterialId,
) -> BasreliefStatus {
    remove(scene, id.value, |world| Ok(world.scene.remove_material(world.ids.material(id)?)?))
}

/// Overwrites `width * height` samples of a material's heights, starting at `column` and `row`. NaN makes a hole. Only
/// the patches over those samples are rebuilt, and other users of the height map keep the old samples. The rectangle
/// must start inside the map and be no larger than it. On a repeating map it may wrap past the edge.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_write_heights(
    scene: Option<&mut BasreliefScene>,
    id: BasreliefMaterialId,
    column: u32,
    row: u32,
    width: u32,
    height: u32,
    values: *const f32,
) -> BasreliefStatus {
    edit(scene, |world| {
        // SAFETY: by the contract.
        let values: &[f32] = unsafe { samples("height map", width, height, values)? };
        Ok(world.scene.write_heights(world.ids.material(id)?, [column, row], width, values)?)
    })
}

/// Paints a rectangle of one layer's weight map, as `basrelief_scene_write_heights` does for heights. Layers count from
/// 0, and weights are from 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_write_weights(
    scene: Option<&mut BasreliefScene>,
    id: BasreliefMaterialId,
    layer: usize,
    column: u32,
    row: u32,
    width: u32,
    height: u32,
    values: *const f32,
) -> BasreliefStatus {
    edit(scene, |world| {
        // SAFETY: by the contract.
        let values: &[f32] = unsafe { samples("weight map", width, height, values)? };
        Ok(world.scene.write_weights(world.ids.material(id)?, layer, [column, row], width, values)?)
    })
}

/// Paints a rectangle of a material's colour map, as `basrelief_scene_write_heights` does for heights. A pixel is 4
/// bytes: red, green, blue and straight alpha. Only patches whose alpha holes change are rebuilt.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_write_colors(
    scene: Option<&mut BasreliefScene>,
    id: BasreliefMaterialId,
    column: u32,
    row: u32,
    width: u32,
    height: u32,
    values: *const u8,
) -> BasreliefStatus {
    edit(scene, |world| {
        // SAFETY: by the contract.
        let pixels: &[[u8; 4]] = unsafe { samples("colour map", width, height, values.cast())? };
        Ok(world.scene.write_colors(world.ids.material(id)?, [column, row], width, pixels)?)
    })
}

/// Allows the failed tiles of a material's height source to be fetched again. Until this call they stay coarse. If any
/// had failed, all the material's patches are rebuilt, and streamed frames show the old patches meanwhile.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_scene_retry_heights(
    scene: Option<&mut BasreliefScene>,
    id: BasreliefMaterialId,
) -> BasreliefStatus {
    edit(scene, |world| Ok(world.scene.retry_heights(world.ids.material(id)?)?))
}

/// Adds a loose polygon, which has pieces of its own in every frame. `out` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_add_polygon(
    scene: Option<&mut BasreliefScene>,
    polygon: *const BasreliefPolygon,
    material: BasreliefMaterialId,
    out: Option<&mut BasreliefPolygonId>,
) -> BasreliefStatus {
    edit(scene, |world| {
        // SAFETY: by the contract.
        let polygon: Polygon = unsafe { read_polygon(polygon)? };
        let added: PolygonId = world.scene.add_polygon(polygon, world.ids.material(material)?)?;
        let value: u64 = world.ids.insert(Handle::Polygon(added), 0);
        if let Some(out) = out {
            out.value = value;
        }
        Ok(())
    })
}

/// Replaces a polygon's shape and material, and keeps its id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_set_polygon(
    scene: Option<&mut BasreliefScene>,
    id: BasreliefPolygonId,
    polygon: *const BasreliefPolygon,
    material: BasreliefMaterialId,
) -> BasreliefStatus {
    edit(scene, |world| {
        // SAFETY: by the contract.
        let polygon: Polygon = unsafe { read_polygon(polygon)? };
        let material: MaterialId = world.ids.material(material)?;
        Ok(world.scene.set_polygon(world.ids.polygon(id)?, polygon, material)?)
    })
}

/// Gives a polygon a new transform.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_scene_move_polygon(
    scene: Option<&mut BasreliefScene>,
    id: BasreliefPolygonId,
    transform: *const f64,
) -> BasreliefStatus {
    edit(scene, |world| {
        // SAFETY: by the contract.
        let transform: [[f64; 3]; 4] = unsafe { read_transform(transform)? };
        Ok(world.scene.move_polygon(world.ids.polygon(id)?, transform)?)
    })
}

/// Removes a polygon.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_scene_remove_polygon(
    scene: Option<&mut BasreliefScene>,
    id: BasreliefPolygonId,
) -> BasreliefStatus {
    remove(scene, id.value, |world| Ok(world.scene.remove_polygon(world.ids.polygon(id)?)?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::{BASRELIEF_ERROR_INTERNAL, BASRELIEF_OK};

    #[test]
    fn a_scene_is_not_used_after_a_panic_in_an_edit() {
        let mut scene: *mut BasreliefScene = std::ptr::null_mut();
        assert_eq!(basrelief_scene_new(Some(&mut scene)), BASRELIEF_OK);
        // SAFETY: it was just made, as a box.
        let mut scene: Box<BasreliefScene> = unsafe { Box::from_raw(scene) };
        assert_eq!(edit(Some(&mut scene), |_| panic!("half way")), BASRELIEF_ERROR_INTERNAL);
        assert_eq!(edit(Some(&mut scene), |_| Ok(())), BASRELIEF_ERROR_INTERNAL);
        assert!(world(Some(&scene)).is_err());
    }
}

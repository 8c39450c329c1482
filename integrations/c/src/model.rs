//! Models.

use basrelief::{Model, ModelId};

use crate::guard::{create, free, guard};
use crate::ids::{BasreliefModelId, BasreliefPolygonId};
use crate::numbers::Handle;
use crate::pointers::required;
use crate::scene::{BasreliefScene, edit, remove, world};
use crate::shape::{BasreliefShape, Prepared, prepare};
use crate::status::BasreliefStatus;

/// A static group of polygons, such as a level.
pub struct BasreliefModel(Prepared<Model>);

/// Prepares a model. This step does the work that grows with the polygon count. It needs no scene, so it can run on a
/// loading thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn basrelief_model_new(
    shape: *const BasreliefShape,
    out: Option<&mut *mut BasreliefModel>,
) -> BasreliefStatus {
    // SAFETY: by the contract.
    create(out, || unsafe { prepare(shape, |polygons, hold| Model::new(polygons)?.hold(hold)) }.map(BasreliefModel))
}

/// Frees a model, whether or not it was added.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_model_free(model: Option<Box<BasreliefModel>>) {
    free(model);
}

/// Adds a model, and joins it to the polygons and models that it touches. The scene takes the model's contents even if
/// it then rejects a polygon or exceeds a limit. After that the handle can only be freed.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_scene_add_model(
    scene: Option<&mut BasreliefScene>,
    model: Option<&mut BasreliefModel>,
    out: Option<&mut BasreliefModelId>,
) -> BasreliefStatus {
    edit(scene, |world| {
        let (BasreliefModel(model), out) = (required("model", model)?, required("out", out)?);
        let added: ModelId = world.scene.add_model(model.take("model", &world.ids)?)?;
        out.value = world.ids.insert(Handle::Model(added), model.polygon_count);
        Ok(())
    })
}

/// Removes a model, with all its polygons.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_scene_remove_model(
    scene: Option<&mut BasreliefScene>,
    id: BasreliefModelId,
) -> BasreliefStatus {
    remove(scene, id.value, |world| Ok(world.scene.remove_model(world.ids.model(id)?)?))
}

/// Gives the id of the polygon at `index` in a model's shape, to edit it or to hide it from a view.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_scene_model_polygon(
    scene: Option<&BasreliefScene>,
    id: BasreliefModelId,
    index: usize,
    out: Option<&mut BasreliefPolygonId>,
) -> BasreliefStatus {
    guard(|| {
        *required("out", out)? = world(scene)?.ids.polygon_of_model(id, index)?;
        Ok(())
    })
}

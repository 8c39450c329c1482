//! The module for camera-independent meshes: meshing a height map, and baking a scene.

use basrelief::{Baked, Baker, MeshedMap, Mesher};
use common::{EFFORTS, Fields, Outcome, Replica, height_map, list, mesh_value, object, report_progress};
use js_sys::Function;
use wasm_bindgen::prelude::*;

/// Meshes a height map into a `MeshedMap`.
#[wasm_bindgen]
pub fn mesh(map: JsValue, options: JsValue, progress: &Function) -> Outcome<JsValue> {
    let (options, mut mesher) = (Fields::new("options", options), Mesher::new());
    mesher = options.set(mesher, "tolerance", Fields::number, Mesher::tolerance)?;
    mesher = options.set(mesher, "maxTriangles", Fields::count, |it, count| it.max_triangles(count as usize))?;
    mesher = options.set(mesher, "effort", |it| it.choice(EFFORTS), Mesher::effort)?;
    mesher = options.set(mesher, "heightScale", Fields::number, Mesher::height_scale)?;
    mesher = options.set(mesher, "cellSize", |it| it.pair(Fields::number), Mesher::cell_size)?;
    mesher = options.set(mesher, "lockedBorders", Fields::flag, Mesher::locked_borders)?;
    mesher = options.set(mesher, "skirt", Fields::number, Mesher::skirt)?;
    mesher = options.set(mesher, "base", Fields::number, Mesher::base)?;
    mesher = options.set(mesher, "normals", Fields::flag, Mesher::normals)?;
    mesher = options.set(mesher, "uvs", Fields::flag, Mesher::uvs)?;
    let MeshedMap { mesh, error, tolerance, .. } =
        mesher.mesh_with_progress(&height_map(&Fields::new("height map", map))?, report_progress(progress))?;
    Ok(object([("mesh", mesh_value(&mesh)), ("error", error.into()), ("tolerance", tolerance.into())]))
}

/// Bakes a scene into a `Baked`.
#[wasm_bindgen]
pub fn bake(replica: &Replica, options: JsValue, progress: &Function) -> Outcome<JsValue> {
    let (options, mut baker) = (Fields::new("options", options), Baker::new());
    baker = options.set(baker, "tolerance", Fields::number, Baker::tolerance)?;
    baker = options.set(baker, "maxTriangles", Fields::count, |it, count| it.max_triangles(count as usize))?;
    baker = options.set(baker, "effort", |it| it.choice(EFFORTS), Baker::effort)?;
    baker = options.set(baker, "limitDepth", Fields::flag, Baker::limit_depth)?;
    let baked: Baked = baker.bake_with_progress(replica.scene(), report_progress(progress))?;
    let parts = baked.meshes().map(|(material, mesh)| {
        object([("material", replica.material_number(material).into()), ("mesh", mesh_value(mesh))])
    });
    Ok(object([("parts", list(parts)), ("error", baked.error().into()), ("tolerance", baked.tolerance().into())]))
}

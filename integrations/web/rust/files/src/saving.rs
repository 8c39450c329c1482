//! Downloads: a GLB for an engine, or a closed STL in millimetres with Z up for a slicer.

use basrelief::glam::{DAffine3, DVec3};
use basrelief::io::{MeshFormat, MeshWriter, Model, ModelReader, Up, Written};
use basrelief::{Baked, Baker, ColorMap, HeightMap, MaterialId, MeshedMap, Mesher, Polygon, Scene, TopView};
use common::{Fields, Outcome, height_map, list, object, report_progress};
use js_sys::{Function, Uint8Array};
use rustc_hash::FxHashMap;
use wasm_bindgen::prelude::*;

use crate::{bundle, model};

const FORMATS: &[(&str, MeshFormat)] = &[("glb", MeshFormat::Glb), ("stl", MeshFormat::Stl)];

/// The `SaveSettings` that models and terrain share. Lengths are in the file's units.
struct Settings {
    format: MeshFormat,
    /// From the shape's units to the file's.
    scale: f64,
    height_scale: f64,
    tolerance: f64,
}

impl Settings {
    fn of(given: &Fields) -> Outcome<Self> {
        let (format, scale) = (given.get("format").choice(FORMATS)?, given.get("scale").number()?);
        let length = |name: &'static str| given.get(name).number().map(|length| length * scale);
        Ok(Self { format, scale, height_scale: length("heightScale")?, tolerance: length("tolerance")? })
    }

    fn is_print(&self) -> bool {
        self.format == MeshFormat::Stl
    }

    /// Writes the file, and returns a `Saved`.
    fn save(&self, writer: MeshWriter<'_>, error: f64, mut warnings: Vec<String>) -> Outcome<JsValue> {
        let mut bytes: Vec<u8> = Vec::new();
        let up: Up = if self.is_print() { Up::Z } else { Up::Y };
        let written: Written = writer.up(up).write(self.format, &mut bytes)?;
        // Users expect a print to have no colours, so that warning is dropped.
        warnings.extend(written.warnings.into_iter().filter(|warning| !warning.starts_with("STL cannot hold:")));
        Ok(object([
            ("bytes", Uint8Array::from(&bytes[..]).into()),
            ("triangleCount", written.triangles.into()),
            ("error", error.into()),
            ("warnings", list(warnings)),
        ]))
    }
}

/// Bakes the model of a `ModelJob`.
#[wasm_bindgen(js_name = saveModel)]
pub fn save_model(job: JsValue, given: JsValue, progress: &Function) -> Outcome<JsValue> {
    let (job, given) = (Fields::new("job", job), Fields::new("settings", given));
    let settings: Settings = Settings::of(&given)?;
    let reader = ModelReader::new()
        .height_map(height_map(&job.get("heights"))?)
        .height_scale(settings.height_scale)
        .midlevel(given.get("midlevel").number()?);
    let model: Model = model::open(&job, reader, given.get("repeat").number()?)?;
    let baker: Baker = Baker::new().tolerance(settings.tolerance).recenter(true);
    if !settings.is_print() {
        let baked: Baked = baker.bake_with_progress(&model.scene, report_progress(progress))?;
        return settings.save(MeshWriter::baked_model(&model, [&baked]), baked.error(), vec![]);
    }
    // Scale before baking: scaling the finished mesh would round it again, which could undo its repairs.
    let scene: Scene = scaled(&model.scene, settings.scale)?;
    let baked: Baked = baker.bake_with_progress(&scene, report_progress(progress))?;
    let open: usize = open_edges(&baked);
    let warning = (open > 0).then(|| format!("the model is not closed, so a slicer will find {open} open edges"));
    settings.save(MeshWriter::baked(&scene, [&baked]), baked.error(), Vec::from_iter(warning))
}

/// Scales a scene's polygons, but not the depth of its relief.
fn scaled(scene: &Scene, scale: f64) -> basrelief::Result<Scene> {
    let (mut copy, mut ids) = (Scene::new(), FxHashMap::<MaterialId, MaterialId>::default());
    for (id, material) in scene.materials() {
        ids.insert(id, copy.add_material(material.clone())?);
    }
    let transform: [[f64; 3]; 4] = DAffine3::from_scale(DVec3::splat(scale)).to_cols_array_2d();
    let polygons = scene.polygons().map(|(_, polygon, id)| (Polygon::transform(polygon.clone(), transform), ids[&id]));
    copy.add_model(basrelief::Model::new(polygons)?)?;
    Ok(copy)
}

/// Counts the edges that have no opposite edge.
fn open_edges(baked: &Baked) -> usize {
    let mut balances: FxHashMap<[[u32; 3]; 2], isize> = FxHashMap::default();
    for (_, mesh) in baked.meshes() {
        for triangle in &mesh.triangles {
            let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize].map(|it| (it + 0.0).to_bits()));
            for [from, to] in [[a, b], [b, c], [c, a]] {
                *balances.entry([from.min(to), from.max(to)]).or_default() += from.cmp(&to) as isize;
            }
        }
    }
    balances.values().map(|balance| balance.unsigned_abs()).sum()
}

/// Meshes the ground of a `TerrainJob`.
#[wasm_bindgen(js_name = saveTerrain)]
pub fn save_terrain(job: JsValue, given: JsValue, progress: &Function) -> Outcome<JsValue> {
    let (job, given) = (Fields::new("job", job), Fields::new("settings", given));
    let (settings, mut warnings) = (Settings::of(&given)?, Vec::<String>::new());
    let mut map: HeightMap = height_map(&job.get("heights"))?;
    let cell_size: [f64; 2] = job.get("cellSize").numbers()?.map(|size| size * settings.scale);
    let mut mesher =
        Mesher::new().tolerance(settings.tolerance).height_scale(settings.height_scale).cell_size(cell_size);
    if settings.is_print() {
        let filled: usize;
        (map, filled) = map.with_holes_filled();
        warnings.extend((filled > 0).then(|| format!("{filled} samples in voids were filled from their rims")));
        mesher = mesher.base(given.get("base").number()?);
    }
    let meshed: MeshedMap = mesher.uvs(!settings.is_print()).mesh_with_progress(&map, report_progress(progress))?;
    let view: TopView<'_> = TopView::new(&map).height_scale(settings.height_scale).cell_size(cell_size);
    let colors = job.optional("colors", bundle)?.filter(|_| !settings.is_print());
    let colors = colors.map(|(files, name)| ColorMap::open_in(&files, name)).transpose()?;
    let writer: MeshWriter<'_> = colors.iter().fold(MeshWriter::terrain(view, [&meshed]), MeshWriter::color_map);
    settings.save(writer, meshed.error, warnings)
}

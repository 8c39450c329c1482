//! Opens a model file and applies the page's maps. The preview and the download both use this, so that they agree.

use basrelief::glam::{DVec2, DVec3};
use basrelief::io::{MeshFormat, MeshWriter, Model, ModelReader, Projection};
use basrelief::{ColorMap, HeightMap, Material, MaterialId, Mesh, Polygon, Wrap};
use common::{Fields, Outcome, WRAPS, color_map_value, height_map, list, mesh_value, object};
use js_sys::Float32Array;
use rustc_hash::FxHashMap;
use wasm_bindgen::prelude::*;

use crate::bundle;

/// Opens the model of a `ModelJob`. `reader` already has the height map. A colour map chosen on the page repeats with
/// the relief; the model's own colour map does not.
pub fn open(job: &Fields, reader: ModelReader, repeat: f64) -> Outcome<Model> {
    let is_projected: bool = job.get("isProjected").flag()?;
    let projection: Option<Projection> = is_projected.then_some(Projection::Box);
    let reader: ModelReader = match job.optional("colors", bundle)? {
        Some((files, name)) => {
            let colored = reader.color_map(ColorMap::open_in(&files, name)?).wrap(Wrap::Repeat).uv_scale(repeat);
            projection.into_iter().fold(colored, ModelReader::projection)
        }
        None => projection.into_iter().fold(reader.height_uv_scale(repeat), ModelReader::height_projection),
    };
    let (files, name) = bundle(&job.get("model"))?;
    Ok(reader.open_in(&files, name)?)
}

/// Reads a `PlainModel`, centred on the origin, with one repeat of the relief.
#[wasm_bindgen(js_name = readModel)]
pub fn read_model(job: JsValue) -> Outcome<JsValue> {
    let job: Fields = Fields::new("job", job);
    let heights: HeightMap = height_map(&job.get("heights"))?;
    let [lowest, highest] = heights.range().unwrap_or_default().map(f64::from);
    let Model { scene, warnings, reliefs, .. } =
        open(&job, ModelReader::new().height_map(heights).midlevel(lowest.midpoint(highest)), 1.0)?;
    let depth: Option<f64> = reliefs.first().map(|relief| relief.height_scale * (highest - lowest));
    let corners = scene.polygons().flat_map(|(_, polygon, _)| polygon.corners());
    let [low, high] = corners.fold([DVec3::MAX, DVec3::MIN], |[low, high], it| [low.min(it), high.max(it)]);
    let mut parts: FxHashMap<MaterialId, Part> = FxHashMap::default();
    for (_, polygon, id) in scene.polygons() {
        parts.entry(id).or_default().add(polygon, scene.material(id)?, low.midpoint(high));
    }
    let has_own_colors: bool = job.get("colors").given().is_none();
    let parts = scene.materials().filter_map(|(id, material)| Some(parts.get(&id)?.value(material, has_own_colors)));
    Ok(object([
        ("parts", list(parts)),
        ("size", list((high - low).to_array())),
        ("depth", depth.into()),
        ("warnings", list(warnings)),
    ]))
}

/// Rotates an STL file from Z up to Y up, which relief mapping assumes.
#[wasm_bindgen(js_name = standUp)]
pub fn stand_up(given: JsValue) -> Outcome<Vec<u8>> {
    let (files, name) = bundle(&Fields::new("files", given))?;
    let (model, mut mesh, mut bytes) = (ModelReader::new().open_in(&files, name)?, Mesh::new(), Vec::<u8>::new());
    let corners = model.scene.polygons().flat_map(|(_, polygon, _)| polygon.corners());
    mesh.positions = corners.map(|corner| [corner.x as f32, corner.z as f32, -corner.y as f32]).collect();
    mesh.triangles = (0..mesh.positions.len() as u32 / 3).map(|face| [0, 1, 2].map(|it| 3 * face + it)).collect();
    MeshWriter::new(&mesh).write(MeshFormat::Stl, &mut bytes)?;
    Ok(bytes)
}

/// The triangles of one material.
#[derive(Default)]
struct Part {
    mesh: Mesh,
    height_uvs: Vec<[f32; 2]>,
}

impl Part {
    fn add(&mut self, polygon: &Polygon, material: &Material, origin: DVec3) {
        let corners: Vec<DVec3> = polygon.corners().map(|corner| corner - origin).collect();
        let fan = corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]));
        let (facing, first) = (fan.sum::<DVec3>().normalize_or(DVec3::Y), self.mesh.positions.len() as u32);
        let color_transform: [DVec2; 3] = material.get_uv_transform();
        let height_transform: [DVec2; 3] = material.get_height_uv_transform().unwrap_or(color_transform);
        let moved = |uv: DVec2, [u, v, offset]: [DVec2; 3]| (u * uv.x + v * uv.y + offset).as_vec2().to_array();
        for (index, corner) in corners.iter().enumerate() {
            let uv: DVec2 = polygon.get_uvs().get(index).copied().unwrap_or_default();
            let normal: DVec3 = polygon.get_normals().get(index).map_or(facing, |it| it.normalize_or(facing));
            self.mesh.positions.push(corner.as_vec3().into());
            self.mesh.normals.push(normal.as_vec3().into());
            self.mesh.uvs.push(moved(uv, color_transform));
            self.height_uvs.push(moved(polygon.get_height_uvs().get(index).copied().unwrap_or(uv), height_transform));
        }
        self.mesh.triangles.extend(triangles(&corners, facing).iter().map(|it| it.map(|corner| first + corner)));
    }

    fn value(&self, material: &Material, has_own_colors: bool) -> JsValue {
        let name = |wrap: Wrap| WRAPS.iter().find(|it| it.1 == wrap).map(|it| it.0);
        let is_apart: bool = self.height_uvs != self.mesh.uvs;
        object([
            ("mesh", mesh_value(&self.mesh)),
            ("heightUvs", is_apart.then(|| Float32Array::from(self.height_uvs.as_flattened())).into()),
            ("name", material.name().into()),
            ("tint", list(material.get_tint())),
            ("colors", material.colors().filter(|_| has_own_colors).map(color_map_value).into()),
            ("wrap", list(material.get_wrap().map(name))),
            ("alphaCutoff", material.get_alpha_cutoff().into()),
            ("doubleSided", material.is_double_sided().into()),
        ])
    }
}

/// Triangulates a polygon, which may be concave.
fn triangles(corners: &[DVec3], facing: DVec3) -> Vec<[u32; 3]> {
    let mut indices: Vec<u32> = vec![0, 1, 2];
    if corners.len() > 3 {
        let right: DVec3 = facing.any_orthonormal_vector();
        let flat = corners.iter().map(|corner| [corner.dot(right), corner.dot(facing.cross(right))]);
        earcut::Earcut::new().earcut(flat, &[], &mut indices);
    }
    indices.as_chunks().0.to_vec()
}

//! Converts maps and meshes to and from JavaScript values.

use basrelief::{ColorMap, Effort, HeightMap, Mesh, Wrap};
use js_sys::{Float32Array, Uint8Array, Uint16Array, Uint32Array};
use wasm_bindgen::JsValue;

use crate::{Fields, Outcome, object};

/// Wrap modes, by their JavaScript names.
pub const WRAPS: &[(&str, Wrap)] = &[("repeat", Wrap::Repeat), ("clamp", Wrap::Clamp), ("mirror", Wrap::Mirror)];
/// Efforts, by their JavaScript names.
pub const EFFORTS: &[(&str, Effort)] =
    &[("fast", Effort::Fast), ("balanced", Effort::Balanced), ("best", Effort::Best)];

/// Reads a `HeightMap`.
pub fn height_map(map: &Fields) -> Outcome<HeightMap> {
    let (width, height, samples) = (map.get("width").count()?, map.get("height").count()?, map.get("samples"));
    Ok(if let Some(floats) = samples.instance::<Float32Array>() {
        HeightMap::from_f32(width, height, floats.to_vec())?
    } else if let Some(words) = samples.instance::<Uint16Array>() {
        HeightMap::from_u16(width, height, words.to_vec())?
    } else if let Some(bytes) = samples.instance::<Uint8Array>() {
        HeightMap::from_u8(width, height, &bytes.to_vec())?
    } else {
        return Err(samples.refusal("a Uint8Array, a Uint16Array or a Float32Array"));
    })
}

/// The map's samples, row by row, with NaN for a hole.
pub fn samples_of(map: &HeightMap) -> impl Iterator<Item = f32> {
    (0..map.height()).flat_map(move |row| (0..map.width()).map(move |column| map.get(column, row).unwrap_or(f32::NAN)))
}

/// Makes a JavaScript `HeightMap` with the size of `map`.
pub fn height_map_value(map: &HeightMap, samples: JsValue) -> JsValue {
    object([("width", map.width().into()), ("height", map.height().into()), ("samples", samples)])
}

/// Makes a JavaScript `ColorMap`.
pub fn color_map_value(map: &ColorMap) -> JsValue {
    let pixels: Uint8Array = map.pixels().as_flattened().into();
    object([("width", map.width().into()), ("height", map.height().into()), ("pixels", pixels.into())])
}

/// Makes a JavaScript `Mesh`, without the attributes that are empty.
pub fn mesh_value(mesh: &Mesh) -> JsValue {
    let optional: [(&str, &[f32]); 3] = [
        ("normals", mesh.normals.as_flattened()),
        ("uvs", mesh.uvs.as_flattened()),
        ("tangents", mesh.tangents.as_flattened()),
    ];
    let present = optional.into_iter().filter(|(_, values)| !values.is_empty());
    let attributes = [("positions", mesh.positions.as_flattened())].into_iter().chain(present);
    let triangles: Uint32Array = mesh.triangles.as_flattened().into();
    let attributes = attributes.map(|(key, values)| (key, Float32Array::from(values).into()));
    object(attributes.chain([("triangles", triangles.into())]))
}

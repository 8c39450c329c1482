//! Height maps and colour maps, from files of any format.

use basrelief::ColorMap;
use basrelief::io::{Channel, Encoding, HeightFile, HeightReader};
use common::{Fields, Outcome, color_map_value, height_map_value, list, object, samples_of};
use js_sys::Float32Array;
use wasm_bindgen::prelude::*;

use crate::bundle;

/// Both lists use the command line's names, since the library's error messages do.
const CHANNELS: &[(&str, Channel)] =
    &[("r", Channel::Red), ("g", Channel::Green), ("b", Channel::Blue), ("a", Channel::Alpha), ("luma", Channel::Luma)];
const ENCODINGS: &[(&str, Encoding)] = &[
    ("terrain-rgb", Encoding::TerrainRgb),
    ("terrarium", Encoding::Terrarium),
    ("r8", Encoding::R8),
    ("r16", Encoding::R16),
    ("r16be", Encoding::R16BigEndian),
    ("r32", Encoding::R32),
    ("r32be", Encoding::R32BigEndian),
];

/// Reads a height map file into a `HeightFile`.
#[wasm_bindgen(js_name = readHeights)]
pub fn read_heights(given: JsValue, choices: JsValue) -> Outcome<JsValue> {
    let ((files, name), choices) = (bundle(&Fields::new("files", given))?, Fields::new("choices", choices));
    let mut reader: HeightReader = HeightReader::new();
    reader = choices.set(reader, "channel", |it| it.choice(CHANNELS), HeightReader::channel)?;
    reader = choices.set(reader, "encoding", |it| it.choice(ENCODINGS), HeightReader::encoding)?;
    reader = choices.set(reader, "rawSize", |it| it.pair(Fields::count), |it, [x, y]| it.raw_size(x, y))?;
    let HeightFile { map, warnings, .. } = reader.open_in(&files, name)?;
    let samples: Vec<f32> = samples_of(&map).collect();
    Ok(object([
        ("map", height_map_value(&map, Float32Array::from(&samples[..]).into())),
        ("range", map.range().map(list).into()),
        ("cellSize", map.cell_size().map(list).into()),
        ("warnings", list(warnings)),
    ]))
}

/// Reads an image file into a `ColorMap`.
#[wasm_bindgen(js_name = readColors)]
pub fn read_colors(given: JsValue) -> Outcome<JsValue> {
    let (files, name) = bundle(&Fields::new("files", given))?;
    Ok(color_map_value(&ColorMap::open_in(&files, name)?))
}

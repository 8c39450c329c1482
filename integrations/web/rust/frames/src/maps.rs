//! Height maps from images, and normal maps from height maps.

use std::fmt::Display;
use std::io::Cursor;

use basrelief::glam::UVec4;
use basrelief::{ColorMap, ErrorKind, HeightMap, TopView, Wrap};
use common::{Failure, Fields, Outcome, WRAPS, color_map_value, height_map, height_map_value, object, samples_of};
use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder, RgbaImage};
use js_sys::Uint16Array;
use wasm_bindgen::prelude::*;

/// A module can address 4 GiB, and holds the image and its heights at the same time.
const MOST_PICTURE_BYTES: u64 = 1 << 30;
const CHANNELS: &[(&str, usize)] = &[("r", 0), ("g", 1), ("b", 2), ("a", 3)];
/// The RMS slope that a normal map is scaled to. At this value, eight bits suit both gentle and steep areas.
const TYPICAL_SLOPE: f64 = 0.5;
/// The maximum texture size on some phones.
const NORMAL_MAP_SIDE: u32 = 4096;

/// The `HeightMap` of a PNG file, at its full bit depth.
#[wasm_bindgen(js_name = heightsOfPng)]
pub fn heights_of_png(name: &str, bytes: &[u8], channel: JsValue) -> Outcome<JsValue> {
    let decoder = PngDecoder::new(Cursor::new(bytes)).map_err(|error| damaged(name, error))?;
    if decoder.total_bytes() > MOST_PICTURE_BYTES {
        let cause: String = format!("its pixels take {} MiB, past the limit of 1024", decoder.total_bytes() >> 20);
        return Err(Failure::new(ErrorKind::LimitExceeded, name, cause, "cut it into parts or scale it down"));
    }
    heights_of(name, &DynamicImage::from_decoder(decoder).map_err(|error| damaged(name, error))?, channel)
}

/// The `HeightMap` of pixels that the browser has decoded.
#[wasm_bindgen(js_name = heightsOfPixels)]
pub fn heights_of_pixels(name: &str, width: u32, height: u32, rgba: Vec<u8>, channel: JsValue) -> Outcome<JsValue> {
    let picture: RgbaImage = RgbaImage::from_raw(width, height, rgba).ok_or_else(|| damaged(name, "too few pixels"))?;
    heights_of(name, &picture.into(), channel)
}

fn damaged(name: &str, detail: impl Display) -> Failure {
    let cause: String = format!("it is damaged or cut short ({})", detail.to_string().trim_end_matches('.'));
    Failure::new(ErrorKind::Corrupt, name, cause, "export or download it again")
}

fn heights_of(name: &str, picture: &DynamicImage, channel: JsValue) -> Outcome<JsValue> {
    let map: HeightMap = match Fields::new("channel", channel).given() {
        Some(channel) => one_channel(name, picture, channel.choice(CHANNELS)?)?,
        None => HeightMap::try_from(picture).map_err(|error| {
            // The library's remedy names a command-line flag.
            let is_ambiguous: bool = error.kind() == ErrorKind::Ambiguous;
            let remedy: &str = if is_ambiguous { "choose one with the option `channel`" } else { error.remedy() };
            Failure::new(error.kind(), name, error.cause(), remedy)
        })?,
    };
    let levels: Vec<u16> = samples_of(&map).map(|value| (value * 65_535.0).round() as u16).collect();
    Ok(height_map_value(&map, Uint16Array::from(&levels[..]).into()))
}

fn one_channel(name: &str, picture: &DynamicImage, channel: usize) -> Outcome<HeightMap> {
    let (color, bands) = (picture.color(), usize::from(picture.color().channel_count()));
    let band: usize = match channel {
        3 if color.has_alpha() => bands - 1,
        3 => return Err(Failure::new(ErrorKind::InvalidSetting, name, "it has no alpha channel", "choose another")),
        _ if color.has_color() => channel,
        _ => 0,
    };
    // An 8-bit level is widened to 16 bits by repeating the byte.
    let size: usize = usize::from(color.bytes_per_pixel()) / bands;
    let levels = picture.as_bytes().chunks_exact(size).skip(band).step_by(bands);
    let levels: Vec<u16> = levels.map(|level| u16::from_ne_bytes([level[0], level[size - 1]])).collect();
    Ok(HeightMap::from_u16(picture.width(), picture.height(), levels)?)
}

/// Makes a `NormalMap`. One map suits every depth and repeat size, since a shader can scale its slopes.
#[wasm_bindgen(js_name = normalMap)]
pub fn normal_map(map: JsValue, wrap: JsValue) -> Outcome<JsValue> {
    let mut map: HeightMap = height_map(&Fields::new("height map", map))?;
    let wrap: [Wrap; 2] = Fields::new("wrap", wrap).pair(|it| it.choice(WRAPS))?;
    // A mirrored repeat has the opposite slopes, so it needs texels of its own.
    if wrap.contains(&Wrap::Mirror) {
        let size: [u32; 2] = [map.width(), map.height()];
        let [width, height] = [0, 1].map(|axis| size[axis] << u32::from(wrap[axis] == Wrap::Mirror));
        let folded = |axis: usize, index: u32| index.min(2 * size[axis] - 1 - index);
        map = HeightMap::from_fn(width, height, |x, y| map.get(folded(0, x), folded(1, y)).unwrap_or(f32::NAN))?;
    }
    let [across, down] = wrap.map(|it| if it == Wrap::Mirror { Wrap::Repeat } else { it });
    let height_scale: f64 = Some(TYPICAL_SLOPE / typical_step(&map)).filter(|scale| scale.is_normal()).unwrap_or(1.0);
    let normals = TopView::new(&map).height_scale(height_scale).wrap(across, down).normal_map()?;
    Ok(object([("picture", color_map_value(&shrunk(normals)?)), ("heightScale", height_scale.into())]))
}

/// Downsamples with a box filter to at most `NORMAL_MAP_SIDE` texels a side.
fn shrunk(map: ColorMap) -> basrelief::Result<ColorMap> {
    let size: [u32; 2] = [map.width(), map.height()];
    let small: [u32; 2] = size.map(|side| side.min(NORMAL_MAP_SIDE));
    if small == size {
        return Ok(map);
    }
    let under = |axis: usize, at: u32| at * size[axis] / small[axis]..((at + 1) * size[axis]).div_ceil(small[axis]);
    let mean = |at: u32| -> [u8; 4] {
        let places = under(1, at / small[0]).flat_map(|y| under(0, at % small[0]).map(move |x| (x, y)));
        let texels = places.filter_map(|(x, y)| map.get(x, y)).map(|texel| UVec4::from(texel.map(u32::from)));
        let (sum, count) = texels.fold((UVec4::ZERO, 0), |(sum, count), texel| (sum + texel, count + 1));
        ((sum + count / 2) / count).to_array().map(|band| band as u8)
    };
    ColorMap::from_rgba8(small[0], small[1], (0..small[0] * small[1]).flat_map(mean).collect::<Vec<u8>>())
}

/// The RMS difference between diagonal neighbours, sampled on every seventh row.
fn typical_step(map: &HeightMap) -> f64 {
    let places = (1..map.height()).step_by(7).flat_map(|row| (1..map.width()).map(move |column| (column, row)));
    let steps = places.filter_map(|(x, y)| Some(f64::from(map.get(x, y)? - map.get(x - 1, y - 1)?)));
    let (sum, count) = steps.fold((0.0, 0.0), |(sum, count), step| (sum + step * step, count + 1.0));
    f64::sqrt(sum / count)
}

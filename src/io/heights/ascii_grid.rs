//! Esri's ASCII grid: lines of a key and its value, and then the samples, north row first.

use glam::{DAffine2, DVec2};

use super::HeightReader;
use crate::error::{Error, ErrorKind, Result};
use crate::height::{HeightMap, check_size};
use crate::io::HeightFile;
use crate::io::source::{Source, text_of};
use crate::io::survey::{Scaling, Survey, number};

const KEYS: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", "nodata_value"];
/// Esri's default, for a file that gives none.
const DEFAULT_NODATA: f64 = -9999.0;

/// Spreadsheets leave semicolons, and DOS ends a file with Ctrl-Z.
fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split(|letter: char| letter.is_whitespace() || ";\u{1a}\0".contains(letter)).filter(|word| !word.is_empty())
}

fn key_of(word: &str) -> Option<usize> {
    KEYS.iter().position(|key| key.eq_ignore_ascii_case(word))
}

pub(super) fn is_one(source: &Source) -> bool {
    words(&text_of(&source.bytes[..source.bytes.len().min(256)])).next().and_then(key_of).is_some()
}

pub(super) fn decode(reader: &HeightReader, source: &Source) -> Result<HeightFile> {
    let text = text_of(&source.bytes);
    let corrupt = |cause: String| -> Error { source.error(ErrorKind::Corrupt, cause, "repair it, or export it again") };
    let value_of = |word: &str| {
        number(word).ok_or_else(|| {
            let before: &str = &text[..word.as_ptr().addr() - text.as_ptr().addr()];
            let line: usize = 1 + before.matches('\n').count().max(before.matches('\r').count());
            corrupt(format!("line {line} has {:?}, which is not a number", word.chars().take(40).collect::<String>()))
        })
    };
    let (mut words, mut header) = (words(&text).peekable(), [None::<f64>; KEYS.len()]);
    while let Some(key) = words.peek().copied().and_then(key_of) {
        header[key] = words.nth(1).map(value_of).transpose()?;
    }
    let [columns, rows, left, bottom, first_x, last_y, cell, across, down, nodata] = header;
    let required = |value: Option<f64>, key: &str, whole: bool| {
        let wanted: &str = if whole { "a positive whole number" } else { "a positive number" };
        let is_usable = |value: &f64| *value > 0.0 && value.is_finite() && (!whole || value.fract() == 0.0);
        value.filter(is_usable).ok_or_else(|| corrupt(format!("its header does not give {key} as {wanted}")))
    };
    let [width, height] = [required(columns, "ncols", true)? as u32, required(rows, "nrows", true)? as u32];
    check_size(&source.name, width, height, None)?;
    let step: DVec2 =
        DVec2::new(required(across.or(cell), "cellsize", false)?, required(down.or(cell), "cellsize", false)?);
    let edge =
        |edge: Option<f64>, centre: Option<f64>, step: f64| edge.or(centre.map(|it| it - step / 2.0)).unwrap_or(0.0);
    let corner: DVec2 =
        DVec2::new(edge(left, first_x, step.x), edge(bottom, last_y, step.y) + step.y * f64::from(height));
    let transform: DAffine2 = DAffine2::from_scale_angle_translation(DVec2::new(step.x, -step.y), 0.0, corner);
    let survey: Survey = Survey::of_grid(source, transform, nodata.unwrap_or(DEFAULT_NODATA))?;

    let mut scaling: Scaling = survey.scaling(0).with_nodata(reader.nodata_value());
    scaling.compare_as_floats(|value| value);
    let needed: usize = width as usize * height as usize;
    let mut values: Vec<f32> = Vec::with_capacity(needed.min(text.len() / 2));
    if let Some(word) = text.contains(',').then(|| grouped_thousands(words.clone())).flatten() {
        let cause: String = format!("the comma in {word} could mark thousands or decimals");
        return Err(source.error(ErrorKind::Ambiguous, cause, "write its numbers with a decimal point and no commas"));
    }
    words.try_for_each(|word| value_of(word).map(|value| values.push(scaling.apply(value))))?;
    if values.len() != needed {
        return Err(corrupt(format!("it has {} samples, where {width}x{height} are {needed}", values.len())));
    }
    survey.place(HeightMap::from_f32(width, height, values)?, 0).map_err(|error| source.blame(error))
}

/// Finds an ambiguous word such as `1,250`: every comma could be a thousands separator, and some number below 1000 has
/// no comma.
fn grouped_thousands<'a>(words: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let is_small = |digits: &str| (1..=3).contains(&digits.trim_start_matches('-').len());
    let could_group = |word: &str| {
        word.split_once(',').is_none_or(|(high, low)| {
            is_small(high) && !high.trim_start_matches('-').starts_with('0') && low.len() == 3
        })
    };
    let is_ambiguous: bool =
        words.clone().all(could_group) && words.clone().any(|word| is_small(word) && word.parse::<i16>().is_ok());
    words.filter(|_| is_ambiguous).find(|word| word.contains(','))
}

//! The pictures of a model's materials. Each is decoded once, so materials that name the same picture share patches.

use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::ModelReader;
use super::draft::{Draft, DraftMaterial, Link, NamedRelief};
use crate::error::{ErrorKind, Result};
use crate::height::{ColorMap, HeightMap, Wrap};
use crate::io::look::{GLOSSY, Picture};
use crate::io::source::Source;
use crate::io::{HeightFile, HeightReader, pictures};

#[derive(Default)]
pub(super) struct Maps {
    colors: FxHashMap<String, ColorMap>,
    heights: FxHashMap<(String, HeightReader), HeightMap>,
    /// Keyed by the address of the unfiltered map, which the reader or `heights` keeps alive.
    filtered: FxHashMap<(usize, [Wrap; 2]), HeightMap>,
    /// The height maps that the model names.
    pub named: Vec<(PathBuf, HeightMap)>,
}

impl Maps {
    /// Loads a material's colour map, and updates its look to match.
    pub fn color(
        &mut self,
        reader: &ModelReader,
        material: &mut DraftMaterial,
        draft: &mut Draft,
    ) -> Result<Option<ColorMap>> {
        let mut color: Option<(ColorMap, Picture)> = None;
        if let Some(map) = reader.color_map.of(material.look.name()) {
            (material.alpha_cutoff, material.sampler.filters) = (None, [None; 2]);
            material.look.set_factor([1.0; 4]);
            material.look.set_cutoff(None);
            // A reader that supports the specular-glossiness extension would show its diffuse colour instead.
            material.look.material.get_mut("extensions").and_then(|it| it.as_object_mut()?.remove(GLOSSY));
            material.look.textures.retain(|texture| !texture.slot.contains(GLOSSY));
            color = Some((map.clone(), Picture::Pixels(map.clone())));
        } else {
            if let Some(link) = &material.color {
                color = Some((self.decode(link, draft)?, Picture::of(draft.open(link)?)?));
            }
            if let Some(link) = &material.mask {
                let map: ColorMap = masked(color.as_ref().map(|(map, _)| map), &self.decode(link, draft)?)?;
                material.look.set_cutoff(material.alpha_cutoff);
                color = Some((map.clone(), Picture::Pixels(map)));
            }
        }
        if reader.alpha_cutoff.is_some() {
            material.alpha_cutoff = reader.alpha_cutoff;
            material.look.set_cutoff(reader.alpha_cutoff);
        }
        Ok(color.map(|(map, picture)| {
            material.look.set_color(picture, material.sampler);
            map
        }))
    }

    fn decode(&mut self, link: &Link, draft: &mut Draft) -> Result<ColorMap> {
        let source: Arc<Source> = draft.open(link)?;
        if !self.colors.contains_key(&source.name) {
            self.colors.insert(source.name.clone(), pictures::decode_color(&source)?);
        }
        Ok(self.colors[&source.name].clone())
    }

    /// A height map that the model names, and its file. `None` if the picture is a normal map.
    pub fn named(
        &mut self,
        reader: &ModelReader,
        named: &NamedRelief,
        draft: &mut Draft,
    ) -> Result<Option<(HeightMap, PathBuf)>> {
        let source: Arc<Source> = draft.open(&Link::File(named.file.clone()))?;
        let reader: HeightReader = named.channel.into_iter().fold(reader.height_reader.clone(), HeightReader::channel);
        let (file, key) = (PathBuf::from(&source.name), (source.name.clone(), reader));
        if let Some(map) = self.heights.get(&key) {
            return Ok(Some((map.clone(), file)));
        }
        match key.1.decode(&source) {
            Err(error) if error.kind() == ErrorKind::Ambiguous && (named.is_bump || shows_normals(&source)) => {
                draft.warnings.push(format!("{} is coloured like a normal map, so it gives no relief", source.name));
                Ok(None)
            }
            decoded => {
                let HeightFile { map, warnings, .. } = decoded?;
                draft.warnings.extend(warnings.iter().map(|warning| format!("{}: {warning}", source.name)));
                self.heights.insert(key, map.clone());
                self.named.push((file.clone(), map.clone()));
                Ok(Some((map, file)))
            }
        }
    }

    pub fn filtered(&mut self, reader: &ModelReader, map: HeightMap, wrap: [Wrap; 2]) -> Result<HeightMap> {
        let Some(filter) = &reader.filter else { return Ok(map) };
        let key = (map.address(), wrap);
        if let Entry::Vacant(entry) = self.filtered.entry(key) {
            entry.insert(filter.0(map, wrap)?);
        }
        Ok(self.filtered[&key].clone())
    }
}

/// Whether a picture's mean colour is that of a tangent-space normal map.
fn shows_normals(source: &Source) -> bool {
    pictures::decode_color(source).is_ok_and(|map| {
        let sum: DVec3 =
            map.pixels().iter().map(|&[r, g, b, _]| DVec3::new(r.into(), g.into(), b.into()) - 127.5).sum();
        sum.z > 50.0 * map.pixels().len() as f64 && sum.z > 2.0 * sum.truncate().length()
    })
}

/// `color`, or white, with `mask` as its alpha: the mask's own alpha if it has any, else its red.
fn masked(color: Option<&ColorMap>, mask: &ColorMap) -> Result<ColorMap> {
    let band: usize = if mask.pixels().iter().any(|pixel| pixel[3] < u8::MAX) { 3 } else { 0 };
    let [width, height] = color
        .into_iter()
        .fold([mask.width(), mask.height()], |[width, height], map| [width.max(map.width()), height.max(map.height())]);
    let pixel = |index: u32| {
        let at = |map: &ColorMap| {
            let (column, row) = (index % width * map.width() / width, index / width * map.height() / height);
            map.pixels()[(row * map.width() + column) as usize]
        };
        let [red, green, blue, _] = color.map_or([u8::MAX; 4], at);
        [red, green, blue, at(mask)[band]]
    };
    crate::height::check_size("mask", width, height, None)?;
    ColorMap::from_rgba8(width, height, (0..width * height).flat_map(pixel).collect::<Vec<u8>>())
}

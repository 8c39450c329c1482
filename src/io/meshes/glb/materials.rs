//! Writes looks as glTF materials. Each look, picture and sampler is written once, on first use.

use std::collections::hash_map::Entry;
use std::io::Result;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::document::Document;
use crate::height::Wrap;
use crate::io::look::{Look, Texture};

#[derive(Default)]
pub(super) struct Materials {
    materials: FxHashMap<usize, usize>,
    images: FxHashMap<*const u8, usize>,
    /// Samplers and textures, by their JSON.
    others: FxHashMap<String, usize>,
}

impl Materials {
    /// The index of the glTF material for `looks[look]`. Without texture coordinates it gets no textures.
    pub fn of(&mut self, document: &mut Document, looks: &[Look], look: usize, has_uvs: bool) -> Result<usize> {
        if let Some(&known) = self.materials.get(&look) {
            return Ok(known);
        }
        let mut material: Value = looks[look].material.clone();
        for texture in looks[look].textures.iter().filter(|_| has_uvs) {
            let (parent, key) = texture.slot.rsplit_once('/').unwrap_or_default();
            if let Some(parent) = material.pointer_mut(parent) {
                parent[key] = texture.reference.clone();
                parent[key]["index"] = json!(self.texture(document, texture)?);
            }
        }
        Ok(*self.materials.entry(look).or_insert(document.push("materials", material)))
    }

    fn texture(&mut self, document: &mut Document, texture: &Texture) -> Result<usize> {
        let identity: *const u8 = texture.picture.identity();
        if let Entry::Vacant(entry) = self.images.entry(identity) {
            let (bytes, format) = texture.picture.encode()?;
            let view: Value = document.store(&bytes);
            let view: usize = document.push("bufferViews", view);
            let image: usize =
                document.push("images", json!({ "bufferView": view, "mimeType": format.to_mime_type() }));
            entry.insert(image);
        }
        let [across, down]: [u32; 2] = texture.sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => 10497,
            Wrap::Clamp => 33071,
            Wrap::Mirror => 33648,
        });
        let mut sampler: Value = json!({ "wrapS": across, "wrapT": down });
        for (key, filter) in ["magFilter", "minFilter"].into_iter().zip(texture.sampler.filters) {
            filter.into_iter().for_each(|filter| sampler[key] = json!(filter));
        }
        let mut once =
            |list: &str, item: Value| *self.others.entry(item.to_string()).or_insert_with(|| document.push(list, item));
        let sampler: usize = once("samplers", sampler);
        Ok(once("textures", json!({ "source": self.images[&identity], "sampler": sampler })))
    }
}

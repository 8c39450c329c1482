//! A `Look` is a surface's appearance, stored as a glTF material so that a model's materials can be written out again.

use std::borrow::Cow;
use std::sync::Arc;

use image::ImageFormat;
use image::codecs::png::CompressionType;
use serde_json::{Value, json};

use super::pictures::{decode_color, is_portable};
use super::source::Source;
use crate::error::Result;
use crate::height::{ColorMap, Wrap};
use crate::scene::Material;

/// The JSON pointer to a glTF material's colour map.
pub(super) const COLOR_SLOT: &str = "/pbrMetallicRoughness/baseColorTexture";
pub(super) const GLOW_SLOT: &str = "/emissiveTexture";
pub(super) const NORMAL_SLOT: &str = "/normalTexture";
/// The glTF extension that older files use for a diffuse colour in place of a base colour.
pub(super) const GLOSSY: &str = "KHR_materials_pbrSpecularGlossiness";
pub(super) const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
/// The glTF extension for compressed geometry.
pub(super) const MESHOPT: &str = "EXT_meshopt_compression";

#[derive(Clone)]
pub(super) struct Look {
    /// A glTF material without its texture references.
    pub material: Value,
    pub textures: Vec<Texture>,
    pub sets: Sets,
}

/// The sets of texture coordinates and of colours that a material's vertices have. Its polygons carry them in order:
/// two numbers for each set of coordinates, and then four for each set of colours. The main set is omitted if its
/// transform is applied to the coordinates.
#[derive(Clone)]
pub(super) struct Sets {
    pub uvs: usize,
    pub colors: usize,
    /// The set that the colour map uses.
    pub main: usize,
    /// The colour map's `KHR_texture_transform`, if another texture on the main set has a different one. Otherwise the
    /// transform is applied to the coordinates, which needs no extension.
    pub transform: Option<Value>,
}

impl Sets {
    /// The index of a set of coordinates among the carried numbers; `None` for the main set if its transform is
    /// applied.
    pub fn place_of_uvs(&self, set: usize) -> Option<usize> {
        let is_applied: bool = self.transform.is_none();
        (!is_applied || set != self.main).then(|| 2 * (set - usize::from(is_applied && set > self.main)))
    }

    pub fn place_of_colors(&self, set: usize) -> usize {
        2 * (self.uvs - usize::from(self.transform.is_none())) + 4 * set
    }

    /// The fields of a texture reference that uses the colour map's coordinates.
    pub fn reference(&self) -> Value {
        let mut reference: Value = if self.main > 0 { json!({ "texCoord": self.main }) } else { json!({}) };
        self.transform.iter().for_each(|it| reference["extensions"] = json!({ TEXTURE_TRANSFORM: it }));
        reference
    }
}

#[derive(Clone)]
pub(super) struct Texture {
    /// A JSON pointer to the material's reference to this texture.
    pub slot: String,
    /// That reference, without its `index`.
    pub reference: Value,
    pub picture: Picture,
    pub sampler: Sampler,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Sampler {
    pub wrap: [Wrap; 2],
    /// glTF's numbers for its `magFilter` and `minFilter`.
    pub filters: [Option<u64>; 2],
}

impl From<[Wrap; 2]> for Sampler {
    fn from(wrap: [Wrap; 2]) -> Self {
        Self { wrap, filters: [None; 2] }
    }
}

impl Texture {
    /// The set of texture coordinates that it uses.
    pub fn set(&self) -> usize {
        self.reference["texCoord"].as_u64().unwrap_or(0) as usize
    }
}

#[derive(Clone)]
pub(super) enum Picture {
    /// A PNG or JPEG file, which is copied unchanged.
    Encoded(Arc<Source>),
    Pixels(ColorMap),
}

impl Look {
    /// White and matt.
    pub fn named(name: &str) -> Self {
        let material: Value = json!({ "name": name, "pbrMetallicRoughness": { "metallicFactor": 0 } });
        Self::new(material)
    }

    pub fn new(material: Value) -> Self {
        Self { material, textures: Vec::new(), sets: Sets { uvs: 1, colors: 0, main: 0, transform: None } }
    }

    pub fn of(material: &Material) -> Self {
        let mut look: Self = Self::named(material.name());
        look.set_factor(material.tint.map(f64::from));
        look.set_cutoff(material.alpha_cutoff);
        if let Some(map) = material.colors() {
            look.set_color(Picture::Pixels(map.clone()), material.wrap.into());
        }
        if material.double_sided {
            look.material["doubleSided"] = json!(true);
        }
        look
    }

    pub fn name(&self) -> &str {
        self.material["name"].as_str().unwrap_or_default()
    }

    pub fn texture(&self, slot: &str) -> Option<&Texture> {
        self.textures.iter().find(|texture| texture.slot == slot)
    }

    pub fn remove_texture(&mut self, slot: &str) {
        self.textures.retain(|texture| texture.slot != slot);
    }

    pub fn set_texture(&mut self, slot: &str, reference: Value, picture: Picture, sampler: Sampler) {
        self.remove_texture(slot);
        self.textures.push(Texture { slot: slot.into(), reference, picture, sampler });
    }

    pub fn set_color(&mut self, picture: Picture, sampler: Sampler) {
        // The slot needs its parent to exist.
        self.set_factor(self.factor());
        self.set_texture(COLOR_SLOT, self.sets.reference(), picture, sampler);
    }

    pub fn set_factor(&mut self, factor: [f64; 4]) {
        self.material["pbrMetallicRoughness"]["baseColorFactor"] = json!(factor.map(|band| band.clamp(0.0, 1.0)));
    }

    /// Makes the material opaque, with holes where its alpha is below `cutoff`.
    pub fn set_cutoff(&mut self, cutoff: Option<f32>) {
        self.material["alphaMode"] = json!(if cutoff.is_some() { "MASK" } else { "OPAQUE" });
        match cutoff {
            Some(cutoff) => self.material["alphaCutoff"] = json!(cutoff),
            None => drop(self.material.as_object_mut().and_then(|fields| fields.remove("alphaCutoff"))),
        }
    }

    /// Linear RGBA that multiplies the colour map.
    pub fn factor(&self) -> [f64; 4] {
        let factor: &Value = &self.material["pbrMetallicRoughness"]["baseColorFactor"];
        std::array::from_fn(|band| factor[band].as_f64().unwrap_or(1.0))
    }
}

impl Picture {
    /// glTF holds only PNG and JPEG, so any other picture is decoded.
    pub fn of(source: Arc<Source>) -> Result<Self> {
        if is_portable(&source) { Ok(Self::Encoded(source)) } else { decode_color(&source).map(Self::Pixels) }
    }

    pub fn pixels(&self) -> Result<ColorMap> {
        match self {
            Self::Encoded(source) => decode_color(source),
            Self::Pixels(map) => Ok(map.clone()),
        }
    }

    /// Equal for clones of one picture.
    pub fn identity(&self) -> *const u8 {
        match self {
            Self::Encoded(source) => source.bytes.as_ptr(),
            Self::Pixels(map) => map.pixels().as_ptr().cast(),
        }
    }

    pub fn encode(&self) -> std::io::Result<(Cow<'_, [u8]>, ImageFormat)> {
        let bytes: Cow<'_, [u8]> = match self {
            Self::Encoded(source) => Cow::Borrowed(&source.bytes),
            Self::Pixels(map) => match &map.file {
                Some(file) => Cow::Borrowed(file),
                None => {
                    let mut bytes: Vec<u8> = Vec::new();
                    map.encode_png(&mut bytes, CompressionType::Level(3))?;
                    Cow::Owned(bytes)
                }
            },
        };
        let format: ImageFormat = image::guess_format(&bytes).unwrap_or(ImageFormat::Png);
        Ok((bytes, format))
    }
}

/// Appends to a list in a glTF object, and returns the item's index. glTF forbids empty lists, so the first item
/// creates the list.
pub(super) fn push(object: &mut Value, list: &str, item: Value) -> usize {
    if let Some(items) = object[list].as_array_mut() {
        items.push(item);
        return items.len() - 1;
    }
    object[list] = json!([item]);
    0
}

/// The elements of a JSON array. Any other value has none.
pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

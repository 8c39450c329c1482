//! A glTF file's materials and textures.

use glam::{DAffine2, DVec2};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::draft::{Draft, DraftMaterial, Link, corrupt};
use super::gltf_data::{Asset, embedded, items, link_to};
use crate::error::Result;
use crate::height::Wrap;
use crate::io::look::{COLOR_SLOT, Look, Picture, Texture};

pub(super) struct Materials<'a> {
    asset: &'a Asset,
    images: FxHashMap<usize, Link>,
}

/// Which texture coordinates a texture reads, and their `KHR_texture_transform`.
#[derive(Clone, Copy, PartialEq)]
struct Placement {
    set: u32,
    transform: DAffine2,
}

impl Placement {
    fn of(reference: &Value) -> Self {
        let extension: &Value = &reference["extensions"]["KHR_texture_transform"];
        let pair =
            |key: &str, default: f64| DVec2::from([0, 1].map(|axis| extension[key][axis].as_f64().unwrap_or(default)));
        // The rotation is counter-clockwise on a picture whose v runs down.
        let angle: f64 = -extension["rotation"].as_f64().unwrap_or(0.0);
        Self {
            set: extension["texCoord"].as_u64().or(reference["texCoord"].as_u64()).unwrap_or(0) as u32,
            transform: DAffine2::from_scale_angle_translation(pair("scale", 1.0), angle, pair("offset", 0.0)),
        }
    }
}

impl<'a> Materials<'a> {
    pub fn new(asset: &'a Asset) -> Self {
        Self { asset, images: FxHashMap::default() }
    }

    /// A material, and the set of texture coordinates that its maps read.
    pub fn read(&mut self, index: usize, draft: &mut Draft) -> Result<(DraftMaterial, u32)> {
        let mut value: Value = self.asset.root["materials"][index].clone();
        let name: String = value["name"].as_str().map_or(index.to_string(), Into::into);
        let part: String = format!("material {name:?}");
        let shading: &Value = &value["pbrMetallicRoughness"];
        if !value.is_object() || !(shading.is_object() || shading.is_null()) {
            return Err(corrupt(part, "it is not a JSON object"));
        }
        serde_json::from_value::<gltf::json::Material>(value.clone()).map_err(|error| corrupt(&part, error))?;
        value["name"] = json!(name);
        // Any other extension may point into parts of the file that a bake does not copy.
        if let Some(Value::Object(extensions)) = value.get_mut("extensions") {
            extensions.retain(|name, _| name.starts_with("KHR_materials_"));
        }
        let mut references: Vec<(String, Value)> = Vec::new();
        take_references(&mut value, "", &mut references);
        references.sort_by_key(|(slot, _)| slot != COLOR_SLOT);

        let mut material: DraftMaterial = DraftMaterial::new(Look { material: value.clone(), textures: Vec::new() });
        material.alpha_cutoff = (value["alphaMode"] == "MASK").then(|| {
            let cutoff: f64 = value["alphaCutoff"].as_f64().unwrap_or(0.5) / material.look.factor()[3].max(1e-9);
            cutoff.clamp(0.0, 1.0) as f32
        });
        let transmission: &Value = &value["extensions"]["KHR_materials_transmission"]["transmissionFactor"];
        material.is_see_through = value["alphaMode"] == "BLEND" || transmission.as_f64() > Some(0.0);
        // A bake has one set of texture coordinates, already transformed: those of the first texture.
        let leading: Placement = Placement::of(references.first().map_or(&Value::Null, |(_, reference)| reference));
        material.uv_transform = leading.transform;
        for (order, (slot, mut reference)) in references.into_iter().enumerate() {
            if Placement::of(&reference) != leading {
                let key: &str = slot.rsplit('/').next().unwrap_or_default();
                draft
                    .warnings
                    .push(format!("{part}: {key} lies differently from the other maps, so a bake leaves it out"));
                continue;
            }
            let (link, wrap) = self.texture(&reference["index"]).map_err(|error| error.within(&part))?;
            if order == 0 {
                material.wrap = wrap;
            }
            if slot == COLOR_SLOT {
                material.color = Some(link);
                continue;
            }
            let picture: Picture = draft.open(&link).and_then(Picture::of).map_err(|error| error.within(&part))?;
            reference
                .as_object_mut()
                .into_iter()
                .for_each(|fields| fields.retain(|key, _| key == "scale" || key == "strength"));
            material.look.textures.push(Texture { slot, reference, picture, wrap });
        }
        Ok((material, leading.set))
    }

    fn texture(&mut self, index: &Value) -> Result<(Link, [Wrap; 2])> {
        let root: &Value = &self.asset.root;
        let item = |list: &str, index: &Value| {
            let found = index.as_u64().map(|index| index as usize).filter(|&index| index < items(&root[list]).len());
            found.ok_or_else(|| corrupt(format!("{list}[{index}]"), "it does not exist"))
        };
        let texture: &Value = &root["textures"][item("textures", index)?];
        let sampler: &Value = match texture.get("sampler") {
            Some(index) => &root["samplers"][item("samplers", index)?],
            None => &Value::Null,
        };
        let wrap: [Wrap; 2] = ["wrapS", "wrapT"].map(|axis| match sampler[axis].as_u64() {
            Some(33071) => Wrap::Clamp,
            Some(33648) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let index: usize =
            item("images", texture.get("source").unwrap_or(&texture["extensions"]["EXT_texture_webp"]["source"]))?;
        if !self.images.contains_key(&index) {
            let (image, part) = (&root["images"][index], format!("image {index}"));
            let view = image["bufferView"].as_u64().and_then(|view| self.asset.document.views().nth(view as usize));
            let link: Link = match (image["uri"].as_str(), view) {
                (Some(uri), _) => link_to(uri, &part)?,
                (None, Some(view)) => embedded(&part, self.asset.view(&view)?.to_vec()),
                (None, None) => return Err(corrupt(part, "it has no URI and no buffer view")),
            };
            self.images.insert(index, link);
        }
        Ok((self.images[&index].clone(), wrap))
    }
}

/// Moves every texture reference out of a material, with the JSON pointer to where it was.
fn take_references(value: &mut Value, pointer: &str, found: &mut Vec<(String, Value)>) {
    let Value::Object(fields) = value else { return };
    fields.retain(|key, field| {
        let (slot, is_reference) = (format!("{pointer}/{key}"), key.ends_with("Texture") && field.is_object());
        if is_reference {
            found.push((slot, field.take()));
        } else if key != "extras" {
            take_references(field, &slot, found);
        }
        !is_reference
    });
}

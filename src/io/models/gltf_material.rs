//! A glTF file's materials and textures.

use glam::{DAffine2, DVec2};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::draft::{Draft, DraftMaterial, Link, corrupt};
use super::gltf_data::{Asset, embedded, link_to};
use crate::error::{Error, ErrorKind, Result};
use crate::height::Wrap;
use crate::io::look::{COLOR_SLOT, GLOSSY, Look, NORMAL_SLOT, Picture, Sampler, Sets, TEXTURE_TRANSFORM, items};
use crate::limits;

/// The textures that can supply the relief's coordinates, in order of priority. Occlusion is excluded, since it often
/// uses a lightmap's set.
const LEADING_SLOTS: [&str; 3] = [COLOR_SLOT, NORMAL_SLOT, "/pbrMetallicRoughness/metallicRoughnessTexture"];

pub(super) struct Materials<'a> {
    asset: &'a Asset,
    images: FxHashMap<usize, Link>,
}

/// Which texture coordinates a texture reads, and their `KHR_texture_transform`.
#[derive(Clone, Copy, PartialEq)]
struct Placement {
    set: usize,
    offset: DVec2,
    rotation: f64,
    scale: DVec2,
}

impl Placement {
    fn of(reference: &Value) -> Self {
        let extension: &Value = &reference["extensions"][TEXTURE_TRANSFORM];
        let pair =
            |key: &str, default: f64| DVec2::from([0, 1].map(|axis| extension[key][axis].as_f64().unwrap_or(default)));
        Self {
            set: extension["texCoord"].as_u64().or(reference["texCoord"].as_u64()).unwrap_or(0) as usize,
            offset: pair("offset", 0.0),
            rotation: extension["rotation"].as_f64().unwrap_or(0.0),
            scale: pair("scale", 1.0),
        }
    }

    fn transform(self) -> DAffine2 {
        // The rotation is counter-clockwise on a picture whose v runs down.
        DAffine2::from_scale_angle_translation(self.scale, -self.rotation, self.offset)
    }

    fn extension(self) -> Value {
        json!({ "offset": self.offset.to_array(), "rotation": self.rotation, "scale": self.scale.to_array() })
    }
}

impl<'a> Materials<'a> {
    pub fn new(asset: &'a Asset) -> Self {
        Self { asset, images: FxHashMap::default() }
    }

    pub fn read(&mut self, index: usize, draft: &mut Draft) -> Result<DraftMaterial> {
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
        copy_diffuse(&mut value);
        let mut references: Vec<(String, Value)> = Vec::new();
        take_references(&mut value, "", &mut references);

        let mut material: DraftMaterial = DraftMaterial::new(Look::new(value.clone()));
        material.alpha_cutoff = (value["alphaMode"] == "MASK").then(|| {
            let cutoff: f64 = value["alphaCutoff"].as_f64().unwrap_or(0.5) / material.look.factor()[3].max(1e-9);
            cutoff.clamp(0.0, 1.0) as f32
        });
        let transmission: &Value = &value["extensions"]["KHR_materials_transmission"]["transmissionFactor"];
        material.is_see_through = value["alphaMode"] == "BLEND" || transmission.as_f64() > Some(0.0);
        let find = |slot: &str| references.iter().find(|(own, _)| own == slot).map(|(_, reference)| reference);
        let leader: &Value = LEADING_SLOTS.into_iter().find_map(find).unwrap_or(&Value::Null);
        let (leading, placements) = (Placement::of(leader), || references.iter().map(|(_, it)| Placement::of(it)));
        let last: usize = placements().map(|placement| placement.set).max().unwrap_or(0);
        if last >= limits::VERTEX_SETS {
            let cause: String = format!("a texture lies on set {last}, past the limit of {} sets", limits::VERTEX_SETS);
            return Err(Error::new(ErrorKind::LimitExceeded, part, cause, "use a lower set"));
        }
        let is_applied: bool = placements().all(|placement| placement.set != leading.set || placement == leading);
        let transform: Option<Value> = (!is_applied).then(|| leading.extension());
        material.look.sets = Sets { uvs: last + 1, colors: 0, main: leading.set, transform };
        material.uv_transform = leading.transform();
        for (slot, given) in &references {
            let (link, sampler) = self.texture(&given["index"]).map_err(|error| error.within(&part))?;
            if std::ptr::eq(given, leader) {
                material.sampler = sampler;
            }
            if slot == COLOR_SLOT {
                material.color = Some(link);
                continue;
            }
            let picture: Picture = draft.open(&link).and_then(Picture::of).map_err(|error| error.within(&part))?;
            let (placement, mut reference) = (Placement::of(given), json!({}));
            ["scale", "strength"]
                .into_iter()
                .filter(|key| given[key].is_number())
                .for_each(|key| reference[key] = given[key].clone());
            if placement.set > 0 {
                reference["texCoord"] = json!(placement.set);
            }
            if placement.transform() != DAffine2::IDENTITY && !(is_applied && placement == leading) {
                reference["extensions"] = json!({ TEXTURE_TRANSFORM: placement.extension() });
            }
            material.look.set_texture(slot, reference, picture, sampler);
        }
        Ok(material)
    }

    fn texture(&mut self, index: &Value) -> Result<(Link, Sampler)> {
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
        let filter = |key: &str, most: u64| {
            sampler[key].as_u64().filter(|&it| matches!(it, 9728 | 9729 | 9984..=9987) && it <= most)
        };
        Ok((
            self.images[&index].clone(),
            Sampler { wrap, filters: [filter("magFilter", 9729), filter("minFilter", 9987)] },
        ))
    }
}

/// Copies a specular-glossiness material's diffuse colour to its base colour, since few readers still support that
/// extension.
fn copy_diffuse(material: &mut Value) {
    let glossy: Value = material["extensions"][GLOSSY].clone();
    if !glossy.is_object() {
        return;
    }
    let roughness: f64 = (1.0 - glossy["glossinessFactor"].as_f64().unwrap_or(1.0)).clamp(0.0, 1.0);
    if material["pbrMetallicRoughness"].as_object().is_none_or(|fields| fields.is_empty()) {
        let is_mapped: bool = glossy["specularGlossinessTexture"].is_object();
        material["pbrMetallicRoughness"] =
            json!({ "metallicFactor": 0, "roughnessFactor": if is_mapped { 0.6 } else { roughness } });
    }
    for (from, to) in [("diffuseFactor", "baseColorFactor"), ("diffuseTexture", "baseColorTexture")] {
        if !glossy[from].is_null() {
            material["pbrMetallicRoughness"][to] = glossy[from].clone();
        }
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

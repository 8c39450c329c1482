//! A glTF file's JSON, buffers and accessors. The checks here reject input that would make the `gltf` crate panic.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use gltf::accessor::{DataType, Dimensions, Item, Iter};
use gltf::{Accessor, Document, Glb};
use serde_json::{Value, json};

use super::draft::{Draft, Link, corrupt};
use super::gltf_packed;
use crate::error::{Error, ErrorKind, Result};
use crate::io::look::{MESHOPT, TEXTURE_TRANSFORM, items};
use crate::io::source::{Source, text_of};
use crate::limits;

pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";

pub(super) struct Asset {
    /// The whole JSON, for the materials, which are copied unchanged.
    pub root: Value,
    /// The validated geometry.
    pub document: Document,
    buffers: Vec<Arc<Source>>,
}

/// Whether a file that requires this extension can be read. Lights and shading models do not change the geometry.
pub(super) fn is_supported(extension: &str) -> bool {
    [TEXTURE_TRANSFORM, "KHR_mesh_quantization", "KHR_lights_punctual", "EXT_texture_webp"].contains(&extension)
        || [MESHOPT, INSTANCING].contains(&extension)
        || extension.starts_with("KHR_materials_")
}

impl Asset {
    pub fn parse(bytes: &[u8], draft: &mut Draft) -> Result<Self> {
        let glb: Option<Glb> = match bytes {
            [b'g', b'l', b'T', b'F', _, _, _, _, 0..12, 0, 0, 0, ..] => {
                return Err(corrupt("header", "its length is wrong"));
            }
            [b'g', b'l', b'T', b'F', ..] => Some(Glb::from_slice(bytes).map_err(|error| corrupt("header", error))?),
            _ => None,
        };
        let text = text_of(glb.as_ref().map_or(bytes, |glb| &glb.json));
        let mut root: Value =
            serde_json::from_str(text.trim_end_matches('\0')).map_err(|error| corrupt("JSON", error))?;
        let version: &str = root["asset"]["version"].as_str().unwrap_or("missing");
        if !version.starts_with("2.") {
            let cause: String = format!("its version is {version}");
            return Err(Error::new(ErrorKind::Unsupported, "asset", cause, "export it as glTF 2.0"));
        }
        let mut required = items(&root["extensionsRequired"]).iter().filter_map(Value::as_str);
        if let Some(name) = required.find(|name| !is_supported(name)) {
            let cause: String = format!("{name} is not supported");
            return Err(Error::new(ErrorKind::Unsupported, "extensionsRequired", cause, "export the model without it"));
        }
        let mut document: Document = geometry_of(&root)?;

        let mut chunk: Option<Vec<u8>> = glb.and_then(|glb| glb.bin).map(Into::into);
        let mut buffers: Vec<Arc<Source>> = Vec::new();
        for buffer in document.buffers() {
            let part: String = format!("buffer {}", buffer.index());
            let own: &Value = &root["buffers"][buffer.index()];
            let is_first: bool = buffer.index() == 0;
            // A fallback buffer is only a placeholder for the decompressed data.
            if own["extensions"][MESHOPT]["fallback"] == true || !is_first && own["uri"].is_null() {
                buffers.push(Arc::new(Source::in_memory(part, Vec::new())));
                continue;
            }
            let link: Link = match buffer.source() {
                gltf::buffer::Source::Uri(uri) => link_to(uri, &part)?,
                gltf::buffer::Source::Bin => {
                    embedded(&part, chunk.take().ok_or_else(|| corrupt(&part, "it has no URI and no binary chunk"))?)
                }
            };
            let source: Arc<Source> = draft.open(&link).map_err(|error| error.within(&part))?;
            if source.bytes.len() < buffer.length() {
                let cause: String = format!("{} has {} of {} bytes", source.name, source.bytes.len(), buffer.length());
                return Err(corrupt(part, cause));
            }
            buffers.push(source);
        }
        gltf_packed::unpack(&mut root, &mut buffers)?;
        if buffers.len() > document.buffers().len() {
            document = geometry_of(&root)?;
        }
        Ok(Self { root, document, buffers })
    }

    pub fn view(&self, view: &gltf::buffer::View) -> Result<&[u8]> {
        let bytes: Option<&[u8]> = self.buffers[view.buffer().index()].bytes.get(view.offset()..);
        (bytes.and_then(|bytes| bytes.get(..view.length())))
            .ok_or_else(|| corrupt(format!("buffer view {}", view.index()), "it runs past the end of its buffer"))
    }

    /// Vectors of `N` numbers, of any type.
    pub fn vectors<const N: usize>(&self, accessor: &Accessor) -> Result<Vec<[f64; N]>>
    where
        [i8; N]: Item,
        [u8; N]: Item,
        [i16; N]: Item,
        [u16; N]: Item,
        [f32; N]: Item,
    {
        fn widen<T: Into<f64>, const N: usize>(values: Vec<[T; N]>, unit: Option<f64>) -> Vec<[f64; N]> {
            let number = |value: T| {
                let value: f64 = value.into();
                unit.map_or(value, |unit| (value / unit).max(-1.0))
            };
            values.into_iter().map(|value| value.map(number)).collect()
        }
        let unit = |most: f64| accessor.normalized().then_some(most);
        match (accessor.dimensions().multiplicity() == N, accessor.data_type()) {
            (true, DataType::I8) => Ok(widen(self.elements::<[i8; N]>(accessor)?, unit(127.0))),
            (true, DataType::U8) => Ok(widen(self.elements::<[u8; N]>(accessor)?, unit(255.0))),
            (true, DataType::I16) => Ok(widen(self.elements::<[i16; N]>(accessor)?, unit(32767.0))),
            (true, DataType::U16) => Ok(widen(self.elements::<[u16; N]>(accessor)?, unit(65535.0))),
            (true, DataType::F32) => Ok(widen(self.elements::<[f32; N]>(accessor)?, None)),
            _ => Err(faulty(accessor, &format!("it does not hold vectors of {N} numbers"))),
        }
    }

    /// The accessor that a JSON field refers to; `None` if the field is absent.
    pub fn accessor(&self, field: &Value) -> Result<Option<Accessor<'_>>> {
        let find = |index: u64| self.document.accessors().nth(index.try_into().ok()?);
        let missing = || corrupt(format!("accessor {field}"), "it does not exist");
        (!field.is_null()).then(|| field.as_u64().and_then(find).ok_or_else(missing)).transpose()
    }

    /// All of an accessor's components, as a flat list of floats.
    pub fn floats(&self, accessor: &Accessor) -> Result<Vec<f32>> {
        let narrow = |values: &[f64]| values.iter().map(|&value| value as f32).collect();
        match (accessor.dimensions(), accessor.data_type()) {
            (Dimensions::Scalar, DataType::F32) => self.elements(accessor),
            (Dimensions::Mat4, DataType::F32) => Ok(self.elements::<[[f32; 4]; 4]>(accessor)?.concat().concat()),
            (Dimensions::Vec3, _) => Ok(narrow(self.vectors::<3>(accessor)?.as_flattened())),
            _ => Ok(narrow(self.vectors::<4>(accessor)?.as_flattened())),
        }
    }

    pub fn indices(&self, accessor: &Accessor) -> Result<Vec<u32>> {
        match (accessor.dimensions(), accessor.data_type()) {
            (Dimensions::Scalar, DataType::U8) => {
                Ok(self.elements::<u8>(accessor)?.into_iter().map(u32::from).collect())
            }
            (Dimensions::Scalar, DataType::U16) => {
                Ok(self.elements::<u16>(accessor)?.into_iter().map(u32::from).collect())
            }
            (Dimensions::Scalar, DataType::U32) => self.elements(accessor),
            _ => Err(faulty(accessor, "it does not hold unsigned integers")),
        }
    }

    fn elements<T: Item>(&self, accessor: &Accessor) -> Result<Vec<T>> {
        let fits = |view: gltf::buffer::View, offset: usize, count: usize, size: usize| -> Result<()> {
            let (length, stride) = (self.view(&view)?.len(), view.stride().unwrap_or(size));
            let end =
                count.checked_sub(1).and_then(|last| last.checked_mul(stride)?.checked_add(offset)?.checked_add(size));
            match end {
                Some(end) if end <= length && stride >= size => Ok(()),
                _ => Err(faulty(accessor, &format!("its {count} elements do not fit buffer view {}", view.index()))),
            }
        };
        if accessor.count() > 3 * limits::POLYGONS {
            return Err(faulty(accessor, "it has more elements than a model may have corners"));
        }
        if let Some(view) = accessor.view() {
            fits(view, accessor.offset(), accessor.count(), accessor.size())?;
        }
        if let Some(sparse) = accessor.sparse() {
            let (indices, values) = (sparse.indices(), sparse.values());
            fits(indices.view(), indices.offset(), sparse.count(), indices.index_type().size())?;
            fits(values.view(), values.offset(), sparse.count(), accessor.size())?;
        }
        let elements = Iter::<T>::new(accessor.clone(), |buffer| Some(&self.buffers[buffer.index()].bytes[..]));
        let mut all: Vec<T> = Vec::new();
        // Not `collect`, because a sparse accessor's size hint can be wrong.
        elements
            .ok_or_else(|| faulty(accessor, "it has no data"))?
            .take(accessor.count())
            .for_each(|one| all.push(one));
        Ok(all)
    }
}

fn faulty(accessor: &Accessor, cause: &str) -> Error {
    corrupt(format!("accessor {}", accessor.index()), cause)
}

/// Validates only the parts of the file that define geometry, so that a fault in an animation, for example, does not
/// reject the model.
fn geometry_of(root: &Value) -> Result<Document> {
    let blanks = |list: &str| vec![json!({}); items(&root[list]).len()];
    let mut kept: Value = json!({ "asset": { "version": "2.0" }, "materials": blanks("materials") });
    for key in ["accessors", "bufferViews", "buffers", "meshes", "nodes", "scene", "scenes"] {
        if !root[key].is_null() {
            kept[key] = root[key].clone();
        }
    }
    // glTF allows a scene without `nodes`, but the crate does not.
    let scenes =
        kept.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut);
    scenes.for_each(|scene| _ = scene.entry("nodes").or_insert(json!([])));
    let mut typed: gltf::json::Root = serde_json::from_value(kept).map_err(|error| corrupt("JSON", error))?;
    for node in &mut typed.nodes {
        (node.camera, node.skin) = (None, None);
    }
    for (index, mesh) in typed.meshes.iter().enumerate() {
        let mut used = mesh.primitives.iter().flat_map(|primitive| primitive.attributes.values());
        if let Some(accessor) = used.find(|accessor| accessor.value() >= typed.accessors.len()) {
            return Err(corrupt(format!("mesh {index}"), format!("accessor {accessor} does not exist")));
        }
    }
    Document::from_json(typed).map_err(|error| match error {
        gltf::Error::Validation(faults) if !faults.is_empty() => {
            corrupt(&faults[0].0, faults[0].1.to_string().to_lowercase())
        }
        other => corrupt("JSON", other),
    })
}

pub(super) fn embedded(part: &str, bytes: Vec<u8>) -> Link {
    Link::Embedded(Arc::new(Source::in_memory(part, bytes)))
}

pub(super) fn link_to(uri: &str, part: &str) -> Result<Link> {
    if let Some(data) = uri.strip_prefix("data:") {
        let bytes = STANDARD_PAD_INDIFFERENT.decode(data.split_once(";base64,").map_or(data, |(_, text)| text));
        return Ok(embedded(part, bytes.map_err(|error| corrupt(part, format!("its data is not base64 ({error})")))?));
    }
    let path: &str = uri.strip_prefix("file://").unwrap_or(uri);
    if path.contains("://") {
        let cause: String = format!("{uri} is not a local file");
        return Err(Error::new(ErrorKind::Unsupported, part, cause, "download it, and name it by a relative path"));
    }
    Ok(Link::File(percent_encoding::percent_decode_str(path).decode_utf8_lossy().into()))
}

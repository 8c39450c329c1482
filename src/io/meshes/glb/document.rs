//! A GLB under construction: its JSON and its binary chunk.

use std::collections::BTreeSet;
use std::io::{Error, ErrorKind, Result, Write};

use bytemuck::Pod;
use optimesh::{indexcodec, vertexcodec};
use serde_json::{Value, json};

use crate::io::look::{MESHOPT, push};

pub(super) const QUANTIZATION: &str = "KHR_mesh_quantization";
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// A type of number that an accessor holds.
pub(super) trait Component: Pod {
    const CODE: u32;
}

impl Component for i8 {
    const CODE: u32 = 5120;
}

impl Component for i16 {
    const CODE: u32 = 5122;
}

impl Component for u16 {
    const CODE: u32 = 5123;
}

impl Component for u32 {
    const CODE: u32 = 5125;
}

impl Component for f32 {
    const CODE: u32 = 5126;
}

pub(super) struct Document {
    pub root: Value,
    binary: Vec<u8>,
    pub compress: bool,
    /// The length of the fallback buffer that compressed views decompress into.
    unpacked_length: usize,
    /// The file's `extensionsRequired`.
    pub required: BTreeSet<&'static str>,
}

impl Document {
    pub fn new(compress: bool) -> Self {
        let generator: &str = concat!("basrelief ", env!("CARGO_PKG_VERSION"));
        let root: Value = json!({ "asset": { "version": "2.0", "generator": generator }, "scene": 0, "scenes": [{}] });
        Self { root, binary: Vec::new(), compress, unpacked_length: 0, required: BTreeSet::new() }
    }

    /// Appends to one of the root's lists. Returns the item's index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        push(&mut self.root, list, item)
    }

    /// Appends to the binary chunk. Returns the fields that locate the bytes.
    pub fn store(&mut self, bytes: &[u8]) -> Value {
        let place: Value = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        place
    }

    /// Stores compressed bytes. Returns a view of the `count` items of `stride` bytes that they decompress to.
    fn store_packed(&mut self, packed: &[u8], mode: &str, count: usize, stride: usize) -> Value {
        let mut source: Value = self.store(packed);
        (source["mode"], source["count"], source["byteStride"]) = (json!(mode), json!(count), json!(stride));
        let offset: usize = self.unpacked_length;
        self.unpacked_length += (count * stride).next_multiple_of(4);
        self.required.insert(MESHOPT);
        json!({ "buffer": 1, "byteOffset": offset, "byteLength": count * stride, "extensions": { MESHOPT: source } })
    }

    /// A view of one item for each vertex. Each must take a multiple of four bytes.
    pub fn vertex_view<T: Pod>(&mut self, items: &[T]) -> Result<Value> {
        let mut view: Value = if self.compress {
            // The extension fixes the vertex codec at version 0.
            let (bytes, count, stride) = (bytemuck::cast_slice(items), items.len(), size_of::<T>());
            let encode = |room: &mut [u8]| vertexcodec::encode_vertex_buffer_level(room, bytes, count, stride, 2, 0);
            let packed: Vec<u8> = packed(vertexcodec::encode_vertex_buffer_bound(count, stride), encode)?;
            self.store_packed(&packed, "ATTRIBUTES", count, stride)
        } else {
            self.store(bytemuck::cast_slice(items))
        };
        (view["target"], view["byteStride"]) = (json!(ARRAY_BUFFER), json!(size_of::<T>()));
        Ok(view)
    }

    /// An accessor of `count` elements with `width` numbers each.
    pub fn accessor<T: Component>(&mut self, view: Value, width: usize, count: usize) -> usize {
        let (view, kind) =
            (self.push("bufferViews", view), if width == 1 { "SCALAR".into() } else { format!("VEC{width}") });
        self.push("accessors", json!({ "bufferView": view, "componentType": T::CODE, "type": kind, "count": count }))
    }

    pub fn indices(&mut self, indices: &[u32], vertices: usize) -> Result<usize> {
        // The largest value of an index type is reserved for primitive restart.
        let stride: usize = if vertices <= usize::from(u16::MAX) { 2 } else { 4 };
        let mut view: Value = if self.compress {
            let encode = |room: &mut [u8]| indexcodec::encode_index_buffer(room, indices);
            let packed: Vec<u8> = packed(indexcodec::encode_index_buffer_bound(indices.len(), vertices), encode)?;
            self.store_packed(&packed, "TRIANGLES", indices.len(), stride)
        } else {
            let mut bytes: Vec<u8> = Vec::with_capacity(indices.len() * stride);
            indices.iter().for_each(|index| bytes.extend_from_slice(&index.to_le_bytes()[..stride]));
            self.store(&bytes)
        };
        view["target"] = json!(ELEMENT_ARRAY_BUFFER);
        Ok(if stride == 2 {
            self.accessor::<u16>(view, 1, indices.len())
        } else {
            self.accessor::<u32>(view, 1, indices.len())
        })
    }

    pub fn finish(mut self, out: &mut dyn Write) -> Result<()> {
        if !self.binary.is_empty() {
            self.push("buffers", json!({ "byteLength": self.binary.len() }));
        }
        if self.unpacked_length > 0 {
            let fallback: Value = json!({ MESHOPT: { "fallback": true } });
            self.push("buffers", json!({ "byteLength": self.unpacked_length, "extensions": fallback }));
        }
        let mut used: BTreeSet<String> = self.required.iter().map(|&name| name.into()).collect();
        find_extensions(&self.root, &mut used);
        if !used.is_empty() {
            self.root["extensionsUsed"] = json!(used);
        }
        if !self.required.is_empty() {
            self.root["extensionsRequired"] = json!(self.required);
        }
        let mut text: Vec<u8> = serde_json::to_vec(&self.root)?;
        text.resize(text.len().next_multiple_of(4), b' ');

        let chunks = [(b"JSON", &text), (b"BIN\0", &self.binary)].into_iter().filter(|(_, bytes)| !bytes.is_empty());
        let length: u32 = u32::try_from(12 + chunks.clone().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>())
            .map_err(|_| Error::new(ErrorKind::InvalidData, "a GLB holds at most 4 GiB, where PLY has no limit"))?;
        out.write_all([*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
        for (kind, bytes) in chunks {
            out.write_all([(bytes.len() as u32).to_le_bytes(), *kind].as_flattened())?;
            out.write_all(bytes)?;
        }
        Ok(())
    }
}

fn find_extensions(value: &Value, names: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| find_extensions(item, names)),
        Value::Object(fields) => {
            names.extend(value["extensions"].as_object().into_iter().flat_map(|found| found.keys().cloned()));
            fields.iter().filter(|(key, _)| *key != "extras").for_each(|(_, field)| find_extensions(field, names));
        }
        _ => {}
    }
}

/// Runs `encode` on a buffer of `bound` bytes, and returns the bytes that it wrote.
fn packed(bound: usize, encode: impl FnOnce(&mut [u8]) -> usize) -> Result<Vec<u8>> {
    let mut bytes: Vec<u8> = vec![0; bound];
    let length: usize = encode(&mut bytes);
    bytes.truncate(length);
    if length > 0 { Ok(bytes) } else { Err(Error::other("the geometry cannot be packed")) }
}

//! Sample files, and a folder to keep them in.

use std::io::Cursor;
use std::path::PathBuf;

use basrelief::{Error, ErrorKind, HeightMap};
use image::{DynamicImage, ImageBuffer, ImageFormat, Luma};
use serde_json::{Value, json};
use tiff::encoder::{TiffEncoder, colortype::GrayI16};
use tiff::tags::Tag;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Every name in the folder, hidden ones too, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, kind: ErrorKind, words: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "{error:?} lacks {word:?}");
    }
}

/// Row after row; `None` in a hole.
pub fn samples_of(map: &HeightMap) -> Vec<Option<f32>> {
    (0..map.height()).flat_map(|row| (0..map.width()).map(move |column| map.get(column, row))).collect()
}

/// Smooth 16-bit hills.
pub fn hills(width: u32, height: u32) -> DynamicImage {
    let level = |x: u32, y: u32| 32768.0 + 30000.0 * (x as f32 * 0.31).sin() * (y as f32 * 0.23).cos();
    ImageBuffer::from_fn(width, height, |x, y| Luma([level(x, y) as u16])).into()
}

pub fn encoded(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// A 3x2 GeoTIFF whose top edge is at y = 60 plus one row, with one missing sample.
pub fn geotiff(pixel_size: f64, keys: &[[u16; 2]]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut picture = encoder.new_image::<GrayI16>(3, 2).unwrap();
    let header = [1, 1, 0, keys.len() as u16];
    let directory: Vec<u16> =
        header.into_iter().chain(keys.iter().flat_map(|&[id, value]| [id, 0, 1, value])).collect();
    let tags = picture.encoder();
    tags.write_tag(Tag::GeoKeyDirectoryTag, &directory[..]).unwrap();
    tags.write_tag(Tag::ModelPixelScaleTag, &[pixel_size, pixel_size, 0.0][..]).unwrap();
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 10.0, 60.0 + pixel_size, 0.0][..]).unwrap();
    tags.write_tag(Tag::GdalNodata, "-9999").unwrap();
    picture.write_data(&[-12, 0, 800, -9999, 5, 6]).unwrap();
    bytes.into_inner()
}

/// A 3x2 EXR whose channels each hold `base + index`.
pub fn exr(channels: &[(&str, f32)]) -> Vec<u8> {
    use exr::prelude::*;
    let channel = |&(name, base): &(&str, f32)| {
        AnyChannel::new(name, FlatSamples::F32((0..6).map(|i| base + i as f32).collect()))
    };
    let image = Image::from_channels((3, 2), AnyChannels::sort(channels.iter().map(channel).collect()));
    let mut bytes = Cursor::new(Vec::new());
    image.write().non_parallel().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

/// A unit cube around the origin. Its top has the material `lid`, and the rest `walls`.
pub const CUBE: &str = "mtllib cube.mtl
v -.5 -.5 .5\nv .5 -.5 .5\nv -.5 .5 .5\nv .5 .5 .5\nv -.5 .5 -.5\nv .5 .5 -.5\nv -.5 -.5 -.5\nv .5 -.5 -.5
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
usemtl lid
f 3/1 4/2 6/3 5/4
usemtl walls
f 1/1 2/2 4/3 3/4\nf 5/1 6/2 8/3 7/4\nf 7/1 8/2 2/3 1/4\nf 2/1 8/2 6/3 4/4\nf 7/1 1/2 3/3 5/4
";

/// A glTF file with one unit square that faces +Z, and the buffer that it names `quad.bin`.
pub fn quad_gltf() -> (Value, Vec<u8>) {
    let floats: [f32; 20] = [0., 0., 0., 1., 0., 0., 1., 1., 0., 0., 1., 0., 0., 1., 1., 1., 1., 0., 0., 0.];
    let buffer: Vec<u8> = floats.iter().flat_map(|float| float.to_le_bytes()).chain([0, 1, 2, 0, 2, 3, 0, 0]).collect();
    let root = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "name": "panel", "primitives": [
            { "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "indices": 2, "material": 0 }
        ] }],
        "materials": [{ "name": "stone" }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4, "min": [0, 0, 0], "max": [1, 1, 0] },
            { "bufferView": 0, "byteOffset": 48, "componentType": 5126, "type": "VEC2", "count": 4 },
            { "bufferView": 0, "byteOffset": 80, "componentType": 5121, "type": "SCALAR", "count": 6 }
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": buffer.len() }],
        "buffers": [{ "uri": "quad.bin", "byteLength": buffer.len() }]
    });
    (root, buffer)
}

/// The same model as a GLB, with `buffer` as its first.
pub fn glb(mut root: Value, buffer: &[u8]) -> Vec<u8> {
    root["buffers"][0] = json!({ "byteLength": buffer.len() });
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    gltf::Glb { header, json: root.to_string().into_bytes().into(), bin: Some(buffer.into()) }.to_vec().unwrap()
}

/// The JSON and the binary chunk of a GLB.
pub fn unpacked(glb: &[u8]) -> (Value, Vec<u8>) {
    let glb = gltf::Glb::from_slice(glb).unwrap();
    (serde_json::from_slice(&glb.json).unwrap(), glb.bin.unwrap_or_default().into())
}

/// The triangles of a binary STL file, sorted, each starting at its smallest corner.
pub fn stl_triangles(bytes: &[u8]) -> Vec<[[f32; 3]; 3]> {
    assert_eq!(bytes.len(), 84 + 50 * u32::from_le_bytes(bytes[80..84].try_into().unwrap()) as usize);
    sorted(bytes[84..].chunks(50).map(|facet| [12, 24, 36].map(|start| floats_at(&facet[start..]))))
}

pub fn floats_at<const N: usize>(bytes: &[u8]) -> [f32; N] {
    std::array::from_fn(|index| f32::from_le_bytes(bytes.as_chunks().0[index]))
}

pub fn sorted(triangles: impl Iterator<Item = [[f32; 3]; 3]>) -> Vec<[[f32; 3]; 3]> {
    let order = |a: &[[f32; 3]; 3], b: &[[f32; 3]; 3]| a.partial_cmp(b).unwrap();
    let least = |[a, b, c]: [[f32; 3]; 3]| [[a, b, c], [b, c, a], [c, a, b]].into_iter().min_by(order).unwrap();
    let mut all: Vec<_> = triangles.map(least).collect();
    all.sort_by(order);
    all
}

/// Counts the edges that are not traversed equally often in both directions.
pub fn open_edges(triangles: &[[[f32; 3]; 3]]) -> usize {
    let mut balance = std::collections::HashMap::new();
    for [a, b, c] in triangles.iter().map(|corners| corners.map(|corner| corner.map(|x| (x + 0.0).to_bits()))) {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    balance.values().filter(|&&sum| sum != 0).count()
}

//! Baked files, as a viewer or an engine reads them.

mod budgets;
mod instancing;
mod keeping;
mod mapping;
mod nodes;
mod reading;
mod seen;
mod shading;
mod terrain;

use basrelief::glam::DVec3;
use image::{ImageBuffer, ImageFormat, Luma};
use serde_json::{Value, json};

use self::seen::Seen;
use crate::cli::{refused, run, workplace};
use crate::files::samples::*;

const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, 0.0]];
const UVS: [[f32; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]];
/// A unit floor whose texture has columns along x and rows along z.
const FLOOR: &str = "v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nvt 0 1\nvt 0 0\nvt 1 0\nvt 1 1\nf 1/1 2/2 3/3 4/4\n";

fn write_map(folder: &Folder, name: &str, [width, height]: [u32; 2], value: impl Fn(f64, f64) -> f64) {
    let level =
        |x: u32, y: u32| value((f64::from(x) + 0.5) / f64::from(width), (f64::from(y) + 0.5) / f64::from(height));
    let picture = ImageBuffer::from_fn(width, height, |x, y| Luma([(level(x, y) * 65535.0).round() as u16]));
    folder.write(name, encoded(picture, ImageFormat::Png));
}

/// A tiling wave with no rotational or mirror symmetry.
fn wave(u: f64, v: f64) -> f64 {
    let tau = std::f64::consts::TAU;
    0.5 + 0.25 * (tau * u + 1.0).sin() + 0.15 * (tau * v + 2.0).sin() + 0.05 * (tau * (u + v)).sin()
}

/// A folder that also has `wave.png` and `floor.obj`.
fn studio() -> Folder {
    let folder = workplace();
    write_map(&folder, "wave.png", [48, 48], wave);
    folder.write("floor.obj", FLOOR);
    folder
}

/// Bakes to `out.glb`, and reads the result.
#[track_caller]
fn baked(folder: &Folder, line: &str) -> Seen {
    run(folder, &format!("bake {line} --effort fast -o out.glb"));
    Seen::new(&folder.read("out.glb"))
}

/// Points of the unit square, away from its border.
fn spots() -> impl Iterator<Item = [f64; 2]> {
    (1..40).map(|step| [0.754_877_7, 0.569_840_3].map(|stride| 0.05 + 0.9 * (stride * f64::from(step)).fract()))
}

/// An OBJ of a closed solid through horizontal rings, from the top down, without coordinates or normals.
fn loft(rings: &[Vec<DVec3>]) -> String {
    let (count, points) = (rings[0].len(), rings.iter().flatten());
    let mut text: String = points.map(|point| format!("v {} {} {}\n", point.x, point.y, point.z)).collect();
    let mut face = |corners: Vec<usize>| {
        text += &format!("f{}\n", corners.iter().map(|corner| format!(" {}", corner + 1)).collect::<String>());
    };
    face((0..count).collect());
    face(((rings.len() - 1) * count..rings.len() * count).rev().collect());
    for (first, k) in (1..rings.len()).flat_map(|ring| (0..count).map(move |k| (ring * count, k))) {
        face(vec![first - count + k, first + k, first + (k + 1) % count, first - count + (k + 1) % count]);
    }
    text
}

fn ring(count: u32, radius: f64, y: f64) -> Vec<DVec3> {
    let angles = (0..count).map(|k| f64::from(k) * std::f64::consts::TAU / f64::from(count));
    angles.map(|angle| DVec3::new(radius * angle.sin(), y, radius * angle.cos())).collect()
}

/// A glTF file under construction.
struct Gltf {
    root: Value,
    binary: Vec<u8>,
}

impl Gltf {
    /// A file whose only node has the unit floor.
    fn floor() -> Self {
        let mut gltf = Self { root: json!({ "asset": { "version": "2.0" }, "buffers": [{}] }), binary: Vec::new() };
        let attributes = json!({ "POSITION": gltf.floats(&SQUARE), "TEXCOORD_0": gltf.floats(&UVS) });
        (gltf.root["accessors"][0]["min"], gltf.root["accessors"][0]["max"]) = (json!([0, 0, 0]), json!([1, 0, 1]));
        let indices = gltf.accessor(&[0, 1, 2, 0, 2, 3], 5121, "SCALAR", 6);
        gltf.push("meshes", json!({ "primitives": [{ "attributes": attributes, "indices": indices, "material": 0 }] }));
        gltf.push("materials", json!({ "name": "stone" }));
        gltf.push("nodes", json!({ "mesh": 0 }));
        gltf.push("scenes", json!({ "nodes": [0] }));
        gltf
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let items = self.root.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, bytes: &[u8], component: u32, kind: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({ "bufferView": view, "componentType": component, "type": kind, "count": count }))
    }

    fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let bytes: Vec<u8> = values.iter().flatten().flat_map(|value| value.to_le_bytes()).collect();
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        self.accessor(&bytes, 5126, &kind, values.len())
    }

    fn attribute<const N: usize>(&mut self, name: &str, values: &[[f32; N]]) {
        self.root["meshes"][0]["primitives"][0]["attributes"][name] = json!(self.floats(values));
    }

    fn texture(&mut self, sampler: Value, pixel: impl Fn(u32, u32) -> [u8; 3]) -> usize {
        let view = self.view(&encoded(image::RgbImage::from_fn(16, 16, |x, y| pixel(x, y).into()), ImageFormat::Png));
        let source = self.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        let sampler = self.push("samplers", sampler);
        self.push("textures", json!({ "source": source, "sampler": sampler }))
    }

    fn save(&self, folder: &Folder) {
        folder.write("model.glb", glb(self.root.clone(), &self.binary));
    }
}

//! Damaged files give a result or an error that names them, and never a panic.
//!
//! `BASRELIEF_MUTATIONS=100000` tries more of each kind than the default few hundred.

use std::path::PathBuf;

use basrelief::io::{HeightReader, MeshFormat, MeshWriter, ModelReader};
use basrelief::{Baker, Effort, HeightMap, Mesher};
use fastrand::Rng;
use image::ImageFormat;
use serde_json::{Value, json};

use super::samples::*;
use super::textures::{GREY_16, WRITER, dds, ktx2};

/// Reads the files that `damage` makes, one for each seed, and requires that some load and some fail.
fn try_all(name: &str, mut damage: impl FnMut(&mut Rng) -> Vec<u8>, read: impl Fn(Vec<u8>) -> basrelief::Result<()>) {
    let rounds = std::env::var("BASRELIEF_MUTATIONS").map_or(300, |count| count.parse().unwrap());
    let mut refused = 0;
    for seed in 0..rounds {
        let bytes = damage(&mut Rng::with_seed(seed));
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read(bytes))) {
            Ok(Ok(())) => {}
            Ok(Err(error)) if error.subject().contains(name) => refused += 1,
            Ok(Err(error)) => panic!("seed {seed}: {error} does not name {name}"),
            Err(_) => panic!("seed {seed} of {name} panicked"),
        }
    }
    assert!(0 < refused && refused < rounds, "{refused} of {rounds} of {name} were refused");
}

fn with_bytes_changed(random: &mut Rng, original: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        match random.u8(..8) {
            0 => bytes.truncate(at + 1),
            1 => bytes[at] = 0,
            2 => bytes[at] = 255,
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
    }
    bytes
}

fn with_words_changed(random: &mut Rng, original: &str) -> Vec<u8> {
    let odd =
        ["", "0", "-1", "9", "1e308", "1e-320", "nan", "99999999999999999999", "/", "\\\n", "#", "\n", "é", "-s", "f "];
    let mut words: Vec<&str> = original
        .split_inclusive([' ', '\n', '/'])
        .flat_map(|word| <[_; 2]>::from(word.split_at(word.len() - 1)))
        .collect();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..words.len());
        words[at] = if random.bool() { odd[random.usize(..odd.len())] } else { words[random.usize(..words.len())] };
    }
    words.concat().into_bytes()
}

fn change_a_value(random: &mut Rng, value: &mut Value) {
    let mut children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && random.u8(..12) > 0 {
        let child = children.swap_remove(random.usize(..children.len()));
        return change_a_value(random, child);
    }
    let odd = json!([
        0,
        1,
        2,
        3,
        4,
        5,
        -1,
        0.5,
        1e38,
        252,
        5121,
        5125,
        5126,
        u32::MAX,
        u64::MAX,
        "",
        "VEC2",
        "MAT4",
        null,
        [],
        {}
    ]);
    *value = random.choice(odd.as_array().unwrap()).unwrap().clone();
}

fn reader() -> ModelReader {
    ModelReader::new().height_map_for("lid", HeightMap::try_from(&hills(4, 4)).unwrap())
}

/// A model that loads must also bake and be written, or be rejected for its size.
fn load_and_bake(path: PathBuf) -> basrelief::Result<()> {
    let model = reader().open(&path)?;
    let [low, high] = model.scene.bounds().unwrap_or_default();
    let baker = Baker::new().effort(Effort::Fast).tolerance(low.distance(high) * 0.002);
    [baker.bake(&model.scene), baker.quantize(true).keep_nodes(&model).bake(&model.scene)].into_iter().try_for_each(
        |baked| {
            let baked = baked.map_err(|error| error.within(path.display()))?;
            MeshWriter::baked_model(&model, [&baked]).write(MeshFormat::Glb, std::io::sink()).map(drop)
        },
    )
}

#[test]
fn height_maps() {
    let picture = |format| encoded(hills(6, 5).to_luma8(), format);
    let mut tiled = super::tiffs::Image::new("u8", [17, 2, 2], |x, _, _| x as f64).text(42113, "16");
    (tiled.tiled, tiled.planar, tiled.sparse) = (true, true, Some(16.0));
    for (name, original) in [
        ("a.tif", geotiff(0.001, &[[1024, 2], [2054, 9102]])),
        ("a.exr", exr(&[("Y", 1.0), ("A", 1.0)])),
        ("a.jpg", picture(ImageFormat::Jpeg)),
        ("a.tga", picture(ImageFormat::Tga)),
        ("N00E000.hgt", vec![1; 18]),
        ("a.asc", super::surveys::GRID.into()),
        ("a.dds", dds([2, 2], GREY_16, 0, &[1; 8])),
        ("a.ktx2", ktx2([2, 2], 70, 2, WRITER, &[1; 8])),
        ("tiled.tif", tiled.keys(&[[1024, 1], [3072, 3857]], &[]).placed([0.0; 2], [[1.0, 2.0], [3.0, 1.0]]).bytes()),
    ] {
        try_all(
            name,
            |random| with_bytes_changed(random, &original),
            |bytes| HeightReader::new().read(name, bytes).map(drop),
        );
    }
}

#[test]
fn obj_and_mtl() {
    let folder = Folder::new();
    let library =
        "newmtl walls\nKd 1 0.5 0\nmap_Kd -o 1 2 -s 3 4 -clamp on a.png\nmap_d a.png\ndisp -mm 0 0.1 -bm 2 a.png\n";
    let model = format!("{CUBE}vn 0 1 0\ns 2\nf 1//1 2//1 3//1\nf 1 2 3 4 5\n");
    folder.write("a.png", encoded(hills(4, 4), ImageFormat::Png));
    folder.write("cube.mtl", library);
    let read = |name: &str, bytes: Vec<u8>| {
        folder.write(name, bytes);
        load_and_bake(folder.path("cube.obj"))
    };
    try_all("cube.obj", |random| with_words_changed(random, &model), |bytes| read("cube.obj", bytes));
    folder.write("cube.obj", &model);
    try_all("cube.obj", |random| with_words_changed(random, library), |bytes| read("cube.mtl", bytes));
}

#[test]
fn gltf_and_glb() {
    let (folder, (mut root, buffer)) = (Folder::new(), quad_gltf());
    folder.write("a.png", encoded(hills(4, 4), ImageFormat::Png));
    folder.write("quad.bin", &buffer);
    let transform = json!({ "KHR_texture_transform": { "offset": [1, 2], "rotation": 1, "scale": [2, 2] } });
    let reference = json!({ "index": 0, "texCoord": 0, "extensions": transform });
    root["materials"][0] = json!({ "name": "lid", "alphaMode": "MASK", "normalTexture": reference,
        "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 1, 1], "baseColorTexture": reference } });
    (root["textures"], root["images"]) = (json!([{ "source": 0, "sampler": 0 }]), json!([{ "uri": "a.png" }]));
    root["samplers"] = json!([{ "wrapS": 33071 }]);
    root["nodes"] = json!([{ "children": [1], "rotation": [0, 0, 0, 1] }, { "mesh": 0, "scale": [1, -1, 1] }]);
    root["meshes"][0]["primitives"][0]["mode"] = json!(4);
    root["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = json!(0);
    root["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_1"] = json!(1);
    (root["meshes"][0]["primitives"][0]["targets"], root["meshes"][0]["weights"]) =
        (json!([{ "POSITION": 0 }]), json!([0.5]));
    root["materials"][0]["extensions"] =
        json!({ "KHR_materials_pbrSpecularGlossiness": { "diffuseFactor": [1, 1, 1, 1] } });
    root["nodes"][1]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    (root["nodes"][1]["skin"], root["skins"]) = (json!(0), json!([{ "joints": [0] }]));
    let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "translation" } });
    root["animations"] = json!([{ "samplers": [{ "input": 0, "output": 0 }], "channels": [channel] }]);
    root["accessors"][0]["sparse"] = json!({ "count": 1, "values": { "bufferView": 0, "byteOffset": 0 },
        "indices": { "bufferView": 0, "byteOffset": 80, "componentType": 5121 } });

    let read = |name: &str, bytes: Vec<u8>| load_and_bake(folder.write(name, bytes));
    let changed = |random: &mut Rng| {
        let mut root = root.clone();
        (0..random.usize(1..3)).for_each(|_| change_a_value(random, &mut root));
        root.to_string().into_bytes()
    };
    try_all("a.gltf", changed, |bytes| read("a.gltf", bytes));
    let packed = glb(root.clone(), &buffer);
    try_all("a.glb", |random| with_bytes_changed(random, &packed), |bytes| read("a.glb", bytes));
}

#[test]
fn packed_glb() {
    let (folder, mut original) = (Folder::new(), Vec::new());
    let mesh = Mesher::new().normals(true).uvs(true).mesh(&HeightMap::try_from(&hills(6, 5)).unwrap()).unwrap().mesh;
    MeshWriter::new(&mesh).compress(true).write(MeshFormat::Glb, &mut original).unwrap();
    let (root, buffer) = unpacked(&original);
    let changed = |random: &mut Rng| {
        let mut root = root.clone();
        change_a_value(random, &mut root["bufferViews"]);
        if random.bool() { glb(root, &buffer) } else { with_bytes_changed(random, &original) }
    };
    try_all("a.glb", changed, |bytes| ModelReader::new().open(folder.write("a.glb", bytes)).map(drop));
}

#[test]
fn stl_and_ply() {
    let (folder, map) = (Folder::new(), HeightMap::try_from(&hills(3, 3)).unwrap());
    let mesh = Mesher::new().normals(true).uvs(true).base(1.0).mesh(&map).unwrap().mesh;
    for (name, format) in [("a.stl", MeshFormat::Stl), ("a.ply", MeshFormat::Ply)] {
        let mut original = Vec::new();
        MeshWriter::new(&mesh).write(format, &mut original).unwrap();
        let read = |bytes| ModelReader::new().height_map(map.clone()).open(folder.write(name, bytes)).map(drop);
        try_all(name, |random| with_bytes_changed(random, &original), read);
    }
}

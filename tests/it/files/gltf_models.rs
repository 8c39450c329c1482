//! glTF and GLB.

use base64::Engine;
use basrelief::glam::DVec3;
use basrelief::io::{Model, ModelReader};
use basrelief::{ErrorKind, limits};
use image::ImageFormat;
use serde_json::{Value, json};

use super::obj_models::{is_see_through, shapes};
use super::samples::*;

fn open(edit: impl FnOnce(&mut Value, &mut Vec<u8>)) -> basrelief::Result<Model> {
    let (folder, (mut root, mut buffer)) = (Folder::new(), quad_gltf());
    edit(&mut root, &mut buffer);
    folder.write("quad.bin", &buffer);
    folder.write("my data/quad.bin", &buffer);
    ModelReader::new().open(folder.write("quad.gltf", format!("\u{feff}{root:#}").replace('\n', "\r\n")))
}

fn corners(model: &Model) -> Vec<Vec<DVec3>> {
    model.scene.polygons().map(|(_, polygon, _)| polygon.corners().collect()).collect()
}

fn facing(corners: &[DVec3]) -> DVec3 {
    (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize()
}

#[test]
fn blending_and_transmission_hide_nothing() {
    let glass = |factor: f64| json!({ "name": "pane", "extensions": { "KHR_materials_transmission": { "transmissionFactor": factor } } });
    for (material, is_seen) in
        [(glass(0.0), false), (glass(0.9), true), (json!({ "name": "pane", "alphaMode": "BLEND" }), true)]
    {
        let model = open(|root, _| {
            root["materials"] = json!([material]);
            root["meshes"][0]["primitives"][0]["material"] = json!(0);
        });
        assert_eq!(is_see_through(&model.unwrap(), "pane"), is_seen, "{material}");
    }
}

#[test]
fn a_buffer_may_be_anywhere() {
    let expected = shapes(&open(|_, _| {}).unwrap());
    assert_eq!(expected.len(), 2);
    let (root, buffer) = quad_gltf();
    let data =
        format!("data:application/octet-stream;base64,{}", base64::engine::general_purpose::STANDARD.encode(&buffer));
    for uri in ["my%20data/quad.bin", "My Data\\Quad.bin", &data] {
        assert_eq!(shapes(&open(|root, _| root["buffers"][0]["uri"] = json!(uri)).unwrap()), expected);
    }
    assert_eq!(
        shapes(&ModelReader::new().open(Folder::new().write("quad.glb", glb(root, &buffer))).unwrap()),
        expected
    );
}

#[test]
fn instances_take_their_parents_transforms_and_mirrors_keep_their_fronts() {
    let model = open(|root, _| {
        root["nodes"] = json!([
            { "translation": [10, 0, 0], "scale": [2, 2, 2], "children": [1, 2] },
            { "mesh": 0, "translation": [0, 1, 0] },
            { "mesh": 0, "matrix": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] }
        ]);
    });
    let triangles = corners(&model.unwrap());
    assert_eq!(triangles[0], [[10.0, 2.0, 0.0], [12.0, 2.0, 0.0], [12.0, 4.0, 0.0]].map(DVec3::from));
    assert!(triangles[2].contains(&DVec3::new(8.0, 2.0, 0.0)));
    assert!(triangles.len() == 4 && triangles.iter().all(|corners| facing(corners) == DVec3::Z));
}

#[test]
fn strips_fans_and_quantised_positions_are_read() {
    for (mode, order) in [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let model = open(|root, buffer| {
            (root["meshes"][0]["primitives"][0]["mode"], root["accessors"][2]["count"]) = (json!(mode), json!(4));
            buffer[80..84].copy_from_slice(&order);
            root["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
            (root["accessors"][0]["componentType"], root["accessors"][0]["normalized"]) = (json!(5121), json!(true));
            buffer[..12].copy_from_slice(&[0, 0, 0, 255, 0, 0, 255, 255, 0, 0, 255, 0]);
        });
        let model = model.unwrap();
        assert_eq!(corners(&model).iter().map(|corners| facing(corners)).collect::<Vec<_>>(), [DVec3::Z; 2]);
        assert_eq!(model.scene.bounds(), Some([DVec3::ZERO, DVec3::new(1.0, 1.0, 0.0)]));
    }
}

#[test]
fn an_embedded_picture_is_the_colour_map() {
    let (mut root, mut buffer) = quad_gltf();
    let png = encoded(hills(5, 3), ImageFormat::Png);
    let view = json!({ "buffer": 0, "byteOffset": buffer.len(), "byteLength": png.len() });
    root["bufferViews"].as_array_mut().unwrap().push(view);
    buffer.extend(png);
    (root["images"], root["textures"]) =
        (json!([{ "bufferView": 1, "mimeType": "image/png" }]), json!([{ "source": 0 }]));
    root["materials"][0]["pbrMetallicRoughness"] = json!({ "baseColorTexture": { "index": 0 } });
    let model = ModelReader::new().open(Folder::new().write("quad.glb", glb(root, &buffer))).unwrap();
    let (_, material) = model.scene.materials().next().unwrap();
    assert_eq!((material.name(), material.colors().unwrap().width()), ("stone", 5));
}

#[test]
fn a_fault_is_named_with_its_part() {
    use ErrorKind::*;
    let chain =
        |length: usize| (1..length).map(|next| json!({ "children": [next] })).chain([json!({ "mesh": 0 })]).collect();
    let texture = json!({ "baseColorTexture": { "index": 0 } });
    let cases: [(&str, Value, ErrorKind, &[&str]); 13] = [
        ("/nodes", json!([{ "children": [1] }, { "name": "arm", "children": [0] }]), Corrupt, &["node 0", "cycle"]),
        ("/nodes", chain(limits::NODE_DEPTH + 1), LimitExceeded, &["node 1024"]),
        ("/nodes/0/mesh", json!(3), Corrupt, &["nodes[0].mesh"]),
        ("/buffers/0/uri", json!("gone.bin"), Io, &["buffer 0", "gone.bin"]),
        ("/buffers/0/uri", json!("https://example.com/a.bin"), Unsupported, &["buffer 0", "local"]),
        ("/buffers/0/byteLength", json!(999), Corrupt, &["buffer 0", "88 of 999"]),
        ("/bufferViews/0/byteLength", json!(999), Corrupt, &["buffer view 0"]),
        ("/accessors/0/count", json!(40), Corrupt, &["panel", "accessor 0"]),
        ("/accessors/1/type", json!("VEC4"), Corrupt, &["accessor 1"]),
        ("/accessors/2/count", json!(1u64 << 40), LimitExceeded, &["limit"]),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), Corrupt, &["mesh 0", "accessor 9"]),
        (
            "/materials/0",
            json!({ "name": "stone", "pbrMetallicRoughness": texture }),
            Corrupt,
            &["stone", "textures[0]"],
        ),
        ("/asset/version", json!("1.0"), Unsupported, &["1.0"]),
    ];
    for (pointer, value, kind, words) in cases {
        assert_refused(
            open(|root, _| *root.pointer_mut(pointer).unwrap() = value),
            kind,
            &[&["quad.gltf"], words].concat(),
        );
    }
    let draco = open(|root, _| root["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]));
    assert_refused(draco, Unsupported, &["quad.gltf", "KHR_draco_mesh_compression"]);
    assert_refused(open(|_, buffer| buffer[82] = 4), Corrupt, &["panel", "index 4"]);
    assert_refused(open(|_, buffer| buffer[..4].copy_from_slice(&f32::NAN.to_le_bytes())), Corrupt, &["panel", "NaN"]);
    let missing = open(|root, _| {
        (root["textures"], root["images"]) = (json!([{ "source": 0 }]), json!([{ "uri": "gone.png" }]));
        root["materials"][0]["normalTexture"] = json!({ "index": 0 });
    });
    assert_refused(missing, Io, &["quad.gltf", "stone", "gone.png"]);
}

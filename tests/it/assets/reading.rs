//! Models with the quirks of real exporters.

use basrelief::ErrorKind;
use basrelief::io::{Model, ModelReader};

use super::*;

fn open(folder: &Folder, name: &str) -> Model {
    ModelReader::new().open(folder.path(name)).unwrap()
}

fn corners(model: &Model) -> Vec<Vec<DVec3>> {
    model.scene.polygons().map(|(_, polygon, _)| polygon.corners().collect()).collect()
}

#[test]
fn a_skin_places_its_mesh_by_its_joints_and_a_morph_by_its_weight() {
    let (folder, mut gltf) = (studio(), Gltf::floor());
    let joints = gltf.accessor(&[[0, 1, 0, 0]; 4].concat(), 5121, "VEC4", 4);
    gltf.root["meshes"][0]["primitives"][0]["attributes"]["JOINTS_0"] = json!(joints);
    gltf.attribute(
        "WEIGHTS_0",
        &[[1.0, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]],
    );
    let lowered = basrelief::glam::Mat4::from_translation([0.0, -1.0, 0.0].into()).to_cols_array();
    gltf.root["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": gltf.floats(&[lowered; 2]) }]);
    gltf.root["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": gltf.floats(&[[0.0, 0.0, 1.0]; 4]) }]);
    gltf.root["meshes"][0]["weights"] = json!([0.5]);
    gltf.root["nodes"] = json!([
        { "mesh": 0, "skin": 0, "translation": [99, 0, 0] },
        { "scale": [2, 2, 2], "translation": [0, 2, 0], "children": [2] },
        { "translation": [0, 3, 0] },
    ]);
    // Exporters leave an empty scene beside the real one.
    gltf.root["scenes"] = json!([{ "name": "empty" }, { "nodes": [0, 1] }]);
    gltf.save(&folder);
    assert_eq!(
        corners(&open(&folder, "model.glb"))[1],
        [[0.0, 0.0, 1.0], [2.0, 3.0, 3.0], [2.0, 6.0, 1.0]].map(DVec3::from)
    );
    for flags in ["", " --keep-nodes"] {
        let (_, summary) =
            run(&folder, &format!("bake model.glb --height wave.png --height-scale 0 -o out.glb{flags}"));
        assert!(summary.contains("a bake leaves out: morph targets, skins"), "{summary}");
        assert!((Seen::new(&folder.read("out.glb")).height([2.0, 1.0]) - 6.0).abs() < 1e-4);
    }
}

#[test]
fn normals_that_are_no_numbers_are_made_anew() {
    let folder = studio();
    for normal in ["-nan(ind) -nan(ind) -nan(ind)", "1.#QNAN0 -1.#IND00 0", "nan 0 NaN"] {
        folder.write("odd.obj", format!("v 0 0 0\nv 0 0 1\nv 1 0 0 # a corner\nvn {normal}\nf 1//1 2//1 3//1\n"));
        assert_eq!(open(&folder, "odd.obj").scene.ground_at(0.2, 0.2).unwrap().normal(), DVec3::Y, "{normal}");
    }
}

const TEXT_STL: &str = "solid\nfacet normal nan nan nan\n outer loop\n  vertex 0 0 0\n  vertex 0 0 1\n  vertex 1.5e0 0 0\n endloop\nendfacet\nendsolid\n";
const TEXT_PLY: &str = "ply\nformat ascii 1.0\ncomment made by hand\nelement vertex 3\nproperty float x\nproperty double y\nproperty short z
element face 1\nproperty list uchar uint vertex_index\nend_header\n0 0 0\n0 0 1\n1.5 0 0\n3 0 1 2\n";

fn binary_stl(start: &str) -> Vec<u8> {
    let floats = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.5, 0.0, 0.0].map(f32::to_le_bytes);
    [format!("{start:80}").as_bytes(), &[1, 0, 0, 0], floats.as_flattened(), &[0, 0]].concat()
}

#[test]
fn stl_and_ply_read_alike_however_they_were_saved() {
    let folder = Folder::new();
    let vertex = |x: f32, z: i16| [&x.to_be_bytes()[..], &[0; 8], &z.to_be_bytes()].concat();
    let header = TEXT_PLY.split_inclusive("end_header\n").next().unwrap().replace("ascii", "binary_big_endian");
    let big_endian = [
        header.into_bytes(),
        vertex(0.0, 0),
        vertex(0.0, 1),
        vertex(1.5, 0),
        vec![3, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 2],
    ];
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
    for (name, bytes) in [
        ("a.stl", TEXT_STL.into()),
        ("b.STL", windows(&TEXT_STL.to_uppercase())),
        ("c.stl", format!("solid none\nendsolid none\n{}", TEXT_STL.replace(' ', "\t").trim_end()).into()),
        ("d.stl", binary_stl("")),
        ("e.stl", [binary_stl("solid part"), vec![b'\n']].concat()),
        ("a.ply", TEXT_PLY.into()),
        ("b.ply", windows(TEXT_PLY)),
        ("c.ply", big_endian.concat()),
    ] {
        folder.write(name, bytes);
        assert_eq!(corners(&open(&folder, name)), [[DVec3::ZERO, DVec3::Z, DVec3::X * 1.5]], "{name}");
    }
    for (name, bytes, word) in [
        ("cut.stl", binary_stl("solid")[..120].to_vec(), "more triangles"),
        ("short.stl", TEXT_STL.replace("endsolid", "").into(), "cut short"),
        ("comma.stl", TEXT_STL.replace("1.5", "1,5").into(), "line 6"),
        ("index.ply", TEXT_PLY.replace("1 2\n", "1 7\n").into(), "face 1"),
        ("claim.ply", TEXT_PLY.replace("vertex 3", "vertex 4000000000").into(), "more of"),
    ] {
        assert_refused(ModelReader::new().open(folder.write(name, bytes)), ErrorKind::Corrupt, &[name, word]);
    }
}

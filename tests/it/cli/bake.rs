//! `basrelief bake`.

use basrelief::io::ModelReader;
use serde_json::json;

use super::*;

const BAKE: &str = "bake cube.obj --height hills.png --height-scale 0.1 --effort fast";

#[test]
fn a_closed_model_stays_closed_and_the_report_agrees() {
    let folder = workplace();
    let (report, summary) = run(&folder, &format!("{BAKE} --error 0.01 -o out.stl"));
    let triangles = stl_triangles(&folder.read("out.stl"));
    assert!(triangles.len() > 100 && report["triangles"] == triangles.len() && open_edges(&triangles) == 0);
    assert!(report["max_error"].as_f64().unwrap() <= 0.01 && report["mesh_ms"].is_f64() && report["vertices"].is_u64());
    assert!(summary.contains("33x17 samples") && summary.contains("height scale 0.1, midlevel 0.5"), "{summary}");
}

#[test]
fn the_cap_wins_over_the_tolerance_and_says_so() {
    let (report, summary) = run(&workplace(), &format!("{BAKE} --error 0 --max-triangles 1000 -o out.ply"));
    assert!((100..=1000).contains(&report["triangles"].as_u64().unwrap()), "{report}");
    assert!(summary.contains("warning: --max-triangles"), "{summary}");
}

#[test]
fn one_material_takes_relief_by_name() {
    let folder = workplace();
    folder.write("white.pgm", "P2 2 2 1 1 1 1 1\n");
    run(&folder, "bake cube.obj --height lid=white.pgm --height-scale 0.25 --midlevel 0 -o out.stl");
    assert_eq!(bounds(&folder, "out.stl"), [[-0.5; 3], [0.5, 0.75, 0.5]]);
    assert_eq!(open_edges(&stl_triangles(&folder.read("out.stl"))), 0);
}

#[test]
fn levels_of_detail_get_coarser() {
    let folder = workplace();
    for packing in ["", " --compress"] {
        let (report, _) = run(&folder, &format!("{BAKE} --error 0.002 --lods 3 -o out.glb{packing}"));
        let (root, _) = unpacked(&folder.read("out.glb"));
        assert_eq!(root["scenes"][0]["nodes"], json!([0]));
        assert_eq!(root["nodes"][0]["extensions"]["MSFT_lod"]["ids"], json!([1, 2]));
        let corners = |primitive: &Value| &root["accessors"][primitive["indices"].as_u64().unwrap() as usize]["count"];
        let counts = [0, 1, 2].map(|level| {
            let primitives = root["meshes"][level]["primitives"].as_array().unwrap();
            primitives.iter().map(|primitive| corners(primitive).as_u64().unwrap() / 3).sum::<u64>()
        });
        assert!(counts[0] > counts[1] && counts[1] > counts[2], "{counts:?}");
        assert_eq!(counts, [0, 1, 2].map(|level| report["levels"][level]["triangles"].as_u64().unwrap()));
    }
}

#[test]
fn a_glb_keeps_materials_textures_normals_and_tangents() {
    let (folder, (mut root, buffer)) = (workplace(), quad_gltf());
    root["materials"][0] = json!({ "name": "stone", "doubleSided": true, "normalTexture": { "index": 0, "scale": 0.5 },
        "pbrMetallicRoughness": { "roughnessFactor": 0.25, "baseColorTexture": { "index": 0 } } });
    (root["textures"], root["images"]) = (json!([{ "source": 0 }]), json!([{ "uri": "colors.png" }]));
    folder.write("quad.glb", glb(root, &buffer));
    run(&folder, "bake quad.glb --height hills.png --effort fast --normals model -o out.glb");

    let (root, binary) = unpacked(&folder.read("out.glb"));
    let (material, png) = (&root["materials"][0], folder.read("colors.png"));
    assert_eq!((&material["name"], &material["doubleSided"]), (&json!("stone"), &json!(true)));
    assert_eq!(material["normalTexture"]["scale"], 0.5);
    assert_eq!(material["pbrMetallicRoughness"]["roughnessFactor"], 0.25);
    assert_eq!(binary.windows(png.len()).filter(|bytes| *bytes == png).count(), 1);
    let attributes: Vec<&String> =
        root["meshes"][0]["primitives"][0]["attributes"].as_object().unwrap().keys().collect();
    assert_eq!(attributes, ["NORMAL", "POSITION", "TANGENT", "TEXCOORD_0"]);
}

#[test]
fn names_stay_text() {
    let (folder, (mut root, buffer)) = (workplace(), quad_gltf());
    let name = "a \"b\"\nmap_Kd /etc/passwd \\\n\u{1b}[2J#";
    root["materials"] = json!([{ "name": name }]);
    folder.write("quad.glb", glb(root, &buffer));
    for output in ["out.glb", "out.obj"] {
        run(&folder, &format!("bake quad.glb --height hills.png --effort fast -o {output}"));
        let model = ModelReader::new().open(folder.path(output)).unwrap();
        let (_, material) = model.scene.materials().next().unwrap();
        assert!(material.colors().is_none() && model.warnings.iter().all(|warning| !warning.contains("material")));
        assert_eq!(material.name() == name, output == "out.glb");
    }
    let refusal = command(&folder, "bake quad.glb --height roof=hills.png -o out.glb").output().unwrap().stderr;
    assert_eq!(refusal.iter().filter(|byte| byte.is_ascii_control()).count(), 1);
}

#[test]
fn wrong_use_is_named() {
    let folder = workplace();
    refused(&folder, "bake cube.obj -o out.glb", 2, &["cube.obj", "--height"]);
    refused(&folder, "bake hills.png -o out.glb", 2, &["hills.png", "basrelief mesh"]);
    refused(&folder, "bake cube.obj --height hills.png -o cube.obj", 2, &["cube.obj", "also an input"]);
    refused(&folder, "bake cube.obj --height roof=hills.png -o out.glb", 1, &["\"roof\"", "\"lid\""]);
    for flag in ["--lods 2", "--compress", "--max-triangles 5", "--uv-scale 0"] {
        refused(&folder, &format!("{BAKE} -o out.stl {flag}"), 2, &[flag.split(' ').next().unwrap()]);
    }
}

#[test]
fn side_files_replace_neither_an_input_nor_each_other() {
    let folder = workplace();
    folder.write("wall_low.obj", CUBE.replace("cube.mtl", "wall.mtl"));
    folder.write("wall.mtl", "newmtl lid\nmap_Kd wall.map0.png\n");
    folder.write("wall.map0.png", folder.read("colors.png"));
    for output in ["wall.obj", "a~b.obj", "a_b.obj", "a+b.obj"] {
        let before: Vec<_> = folder.names().into_iter().map(|name| (folder.read(&name), name)).collect();
        run(&folder, &format!("bake wall_low.obj --height hills.png -o {output}"));
        assert!(before.iter().all(|(bytes, name)| folder.read(name) == *bytes), "{output}");
        assert_eq!(folder.names().len(), before.len() + 3, "{output}");
        let baked = basrelief::io::ModelReader::new().open(folder.path(&output.replace('~', " "))).unwrap();
        assert!(baked.files.len() == 3 && baked.scene.materials().any(|(_, material)| material.colors().is_some()));
    }
    // An input colour map with the name that the output's colour map would get.
    folder.write("ground.map0.png", encoded(hills(9, 9), image::ImageFormat::Png));
    let before = folder.read("ground.map0.png");
    run(&folder, "mesh ground.map0.png --color colors.png -o ground.obj");
    assert_eq!(folder.read("ground.map0.png"), before);
}

#[test]
fn a_bake_without_triangles_or_without_relief_is_warned_of() {
    let folder = workplace();
    folder.write("clear.png", encoded(image::RgbaImage::new(2, 2), image::ImageFormat::Png));
    let warnings =
        |flags: &str| run(&folder, &format!("bake cube.obj --height hills.png {flags}")).0["warnings"].to_string();
    for format in ["glb", "obj", "ply", "stl"] {
        let said = warnings(&format!("--color clear.png --alpha-cutoff 0.5 -o out.{format}"));
        assert!(said.contains("no triangles") && said.contains("alpha cutoff"), "{said}");
    }
    let said = warnings("--color lid=clear.png --alpha-cutoff 0.5 -o out.glb");
    assert!(said.contains("lid") && !said.contains("walls") && !said.contains("no triangles"), "{said}");
    for flags in ["--error 9", "--max-triangles 12", "--height-scale 0"] {
        assert!(warnings(&format!("{flags} -o out.glb")).contains("no relief"), "{flags}");
    }
    assert_eq!(warnings("-o out.glb"), "[]");
}

#[test]
fn any_material_and_any_file_can_be_named_in_a_flag() {
    let folder = workplace();
    folder.write("x=y,z=.png", folder.read("hills.png"));
    for name in ["a=b", "=", "1", "-x", "a~b,c", "hills.png"] {
        folder.write("named.obj", CUBE.replace("mtllib cube.mtl", "").replace("lid", &name.replace('~', " ")));
        for file in ["hills.png", "x=y,z=.png"] {
            let flags = format!(
                "--height={name}={file} --mask={name}={file} --color={name}=colors.png --height-scale {name}=0.04 --midlevel {name}=1"
            );
            let (_, summary) = run(&folder, &format!("bake named.obj {flags} --effort fast -o out.ply"));
            assert!(
                summary.contains(&format!("{:?}: height scale 0.04, midlevel 1", name.replace('~', " "))),
                "{summary}"
            );
        }
    }
    refused(&folder, "bake named.obj --height a=b=gone.png -o out.ply", 1, &["error: gone.png"]);
    run(&folder, "render hills.png --layer height=x=y,z=.png,repeat=9,depth=1 --size 16x16 -o out.png");
}

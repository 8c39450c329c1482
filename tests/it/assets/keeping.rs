//! A bake keeps each feature of a model, or names it in a warning.

use basrelief::glam::{DVec2, Vec4Swizzles};

use super::*;

const RELIEF: &str = "--height wave.png --height-scale 0.1 --midlevel 0 --error 0.0005";

fn furnished() -> Gltf {
    let mut gltf = Gltf::floor();
    let nearest = gltf.texture(json!({ "magFilter": 9728, "minFilter": 9984, "wrapT": 33648 }), |x, _| [x as u8; 3]);
    let turned =
        json!({ "index": nearest, "extensions": { "KHR_texture_transform": { "rotation": 0.5, "scale": [2, 1] } } });
    gltf.root["materials"][0] = json!({ "name": "stone", "doubleSided": true, "emissiveTexture": turned,
        "occlusionTexture": { "index": nearest, "texCoord": 2, "strength": 0.5 },
        "pbrMetallicRoughness": { "baseColorTexture": { "index": nearest } } });
    // The two triangles are coplanar, but one corner's colour is not an affine function of the others.
    gltf.attribute("COLOR_0", &[[0.0, 0.2, 1.0], [0.0, 0.2, 1.0], [0.0, 0.2, 1.0], [1.0, 0.2, 1.0]]);
    gltf.attribute("TEXCOORD_1", &UVS.map(|[u, v]| [v, u]));
    gltf.attribute("TEXCOORD_2", &UVS.map(|[u, v]| [0.1 + 0.5 * v, 0.8 - 0.6 * u]));
    gltf.root["asset"]["copyright"] = json!("© The modeller\nend_header");
    gltf
}

#[test]
fn sets_samplers_transforms_and_credits_are_kept() {
    let folder = studio();
    furnished().save(&folder);
    for flags in ["", " --quantize", " --keep-nodes"] {
        let (report, _) = run(&folder, &format!("bake model.glb {RELIEF} -o out.glb{flags}"));
        let seen = Seen::new(&folder.read("out.glb"));
        let (material, color) =
            (&seen.parts[0].material, &seen.parts[0].material["pbrMetallicRoughness"]["baseColorTexture"]);
        assert_eq!(
            (&report["warnings"], &seen.root["asset"]["copyright"]),
            (&json!([]), &furnished().root["asset"]["copyright"])
        );
        assert_eq!(
            seen.sampler(color),
            &json!({ "magFilter": 9728, "minFilter": 9984, "wrapS": 10497, "wrapT": 33648 })
        );
        assert!(material["doubleSided"] == true && material["occlusionTexture"]["strength"] == 0.5);
        for at @ [x, z] in spots() {
            let point = seen.topmost(at);
            let near = |found: DVec2, truth: [f64; 2]| found.distance(truth.into()) < 1e-3;
            assert!(
                point.values["COLOR_0"].abs_diff_eq([(x - z).max(0.0), 0.2, 1.0, 1.0].into(), 1e-3),
                "{flags} {at:?}"
            );
            assert!(near(point.uv(color), at) && near(point.values["TEXCOORD_1"].xy(), [z, x]));
            assert!(near(point.uv(&material["occlusionTexture"]), [0.1 + 0.5 * z, 0.8 - 0.6 * x]));
            assert!(near(
                point.uv(&material["emissiveTexture"]),
                DVec2::from_angle(-0.5).rotate([2.0 * x, z].into()).into()
            ));
        }
    }
}

#[test]
fn another_format_keeps_what_it_can_and_names_the_rest() {
    let folder = studio();
    furnished().save(&folder);
    for (name, lost) in [
        ("out.obj", "OBJ cannot hold: TEXCOORD_1, TEXCOORD_2, emissiveTexture, occlusionTexture;"),
        ("out.ply", "PLY cannot hold: TEXCOORD_1, TEXCOORD_2, emissiveTexture, occlusionTexture, the colour map;"),
        (
            "out.stl",
            "STL cannot hold: COLOR_0, TEXCOORD_1, TEXCOORD_2, emissiveTexture, occlusionTexture, the colour map, the copyright;",
        ),
    ] {
        let (report, summary) = run(&folder, &format!("bake model.glb {RELIEF} --effort fast -o {name}"));
        assert!(summary.contains(lost) && report["warnings"].as_array().unwrap().len() == 1, "{summary}");
        if name != "out.stl" {
            assert!(String::from_utf8_lossy(&folder.read(name)).contains("Copyright: © The modeller"));
            let again = baked(&folder, &format!("{name} --height wave.png --height-scale 0"));
            assert!(
                again.topmost([0.8, 0.3]).values["COLOR_0"].abs_diff_eq([0.5, 0.2, 1.0, 1.0].into(), 0.01),
                "{name}"
            );
        }
    }
}

#[test]
fn a_lone_occlusion_map_does_not_move_the_relief_and_a_diffuse_colour_is_the_base() {
    let (folder, mut gltf) = (studio(), Gltf::floor());
    gltf.attribute("TEXCOORD_1", &UVS.map(|[u, v]| [0.1 * v, 0.1 * u]));
    let texture = gltf.texture(json!({}), |_, _| [255, 0, 0]);
    gltf.root["materials"][0]["occlusionTexture"] = json!({ "index": texture, "texCoord": 1 });
    gltf.save(&folder);
    let seen = baked(&folder, &format!("model.glb {RELIEF}"));
    assert!(spots().all(|at| (seen.height(at) - 0.1 * wave(at[0], at[1])).abs() < 0.001));

    let glossy = json!({ "diffuseFactor": [0.5, 1.0, 1.0, 1.0], "diffuseTexture": { "index": texture }, "glossinessFactor": 0.25 });
    gltf.root["materials"][0] = json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": glossy } });
    gltf.save(&folder);
    let seen = baked(&folder, &format!("model.glb {RELIEF}"));
    let (material, base) = (&seen.parts[0].material, &seen.parts[0].material["pbrMetallicRoughness"]);
    assert_eq!(
        material["extensions"]["KHR_materials_pbrSpecularGlossiness"]["diffuseTexture"],
        base["baseColorTexture"]
    );
    assert_eq!(
        (&base["baseColorFactor"][0], &base["metallicFactor"], &base["roughnessFactor"]),
        (&json!(0.5), &json!(0), &json!(0.75))
    );
    assert_eq!(seen.sample(&base["baseColorTexture"], &seen.topmost([0.5; 2])).round(), DVec3::X);
}

#[test]
fn nodes_keep_their_places_and_share_a_mesh_at_equal_scale() {
    let (folder, mut gltf) = (studio(), Gltf::floor());
    let [times, moves] = [gltf.floats(&[[0.0], [2.0]]), gltf.floats(&[[0.0; 3], [0.0, 1.0, 0.0]])];
    let places = gltf.floats(&[[0.0, 0.0, 10.0], [2.0, 0.0, 10.0]]);
    gltf.root["nodes"] = json!([
        { "name": "yard", "translation": [0, 1, 0], "children": [1, 2, 3, 4, 5, 6], "extras": { "tag": 7 } },
        { "name": "left", "mesh": 0 },
        { "name": "turned", "mesh": 0, "translation": [3, 0, 1], "rotation": [0, 1, 0, 0] },
        { "name": "mirrored", "mesh": 0, "translation": [5, 0, 0], "scale": [-1, 1, 1] },
        { "name": "long", "mesh": 0, "translation": [6, 0, 0], "scale": [3, 5, 1] },
        { "name": "eye", "camera": 0 },
        { "name": "crowd", "mesh": 0, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } } },
    ]);
    gltf.root["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }]);
    let channel = json!({ "sampler": 0, "target": { "node": 5, "path": "translation" } });
    gltf.root["animations"] = json!([{ "samplers": [{ "input": times, "output": moves }], "channels": [channel] }]);
    gltf.save(&folder);
    type Place = fn(f64, f64) -> [f64; 2];
    let floors: [(&str, Place); 6] = [
        ("left", |u, v| [u, v]),
        ("turned", |u, v| [3.0 - u, 1.0 - v]),
        ("mirrored", |u, v| [5.0 - u, v]),
        ("long", |u, v| [6.0 + 3.0 * u, v]),
        ("crowd", |u, v| [u, 10.0 + v]),
        ("crowd", |u, v| [2.0 + u, 10.0 + v]),
    ];
    for flags in ["", " --keep-nodes", " --keep-nodes --quantize --lods 2"] {
        let (_, summary) = run(&folder, &format!("bake model.glb {RELIEF} --effort fast -o out.glb{flags}"));
        let seen = Seen::new(&folder.read("out.glb"));
        assert_eq!(summary.contains("only --keep-nodes keeps: animations, cameras"), flags.is_empty(), "{summary}");
        for ((name, place), [u, v]) in floors.into_iter().flat_map(|floor| spots().take(8).map(move |at| (floor, at))) {
            let lifted = |u: f64, v: f64| DVec3::new(place(u, v)[0], 1.0 + 0.1 * wave(u, v), place(u, v)[1]);
            let (point, truth) = (
                seen.topmost(place(u, v)),
                (lifted(u, v + 1e-4) - lifted(u, v)).cross(lifted(u + 1e-4, v) - lifted(u, v)),
            );
            assert!((point.values["POSITION"].y - lifted(u, v).y).abs() < 0.001, "{flags} {name}");
            assert!(seen.normal(&point).angle_between(truth * truth.y) < 0.04, "{flags} {name}");
            assert!(
                flags.is_empty()
                    || (point.part.path[..2] == ["yard", name] && (point.part.mesh == 0) == (name != "long"))
            );
        }
        if !flags.is_empty() {
            let (root, sampler) = (&seen.root, &seen.root["animations"][0]["samplers"][0]);
            let moved =
                &root["nodes"][root["animations"][0]["channels"][0]["target"]["node"].as_u64().unwrap() as usize];
            assert!(moved["name"] == "eye" && moved["camera"] == 0 && root["nodes"][0]["extras"]["tag"] == 7);
            assert_eq!((seen.accessor(&sampler["input"])[1].x, seen.accessor(&sampler["output"])[1].y), (2.0, 1.0));
        }
    }
    refused(&folder, &format!("bake model.glb {RELIEF} --keep-nodes -o no.obj"), 2, &["--keep-nodes", "GLB"]);
}

#[test]
fn each_object_of_an_obj_is_a_node_with_a_box_of_its_own() {
    let folder = studio();
    let second = "v 2 0 0\nv 2 0 1\nv 3 0 1\nv 3 0 0\nf 5/1 6/2 7/3 8/4\n";
    folder.write("kit.obj", format!("o first\n{FLOOR}o second\n{second}"));
    let seen = baked(&folder, &format!("kit.obj {RELIEF} --keep-nodes --hold x"));
    assert_eq!([0.5, 2.5].map(|x| seen.topmost([x, 0.5]).part.path.concat()), ["first", "second"]);
    assert_eq!([0.5, 1.0, 2.0].map(|x| seen.height([x, 0.5]) < 1e-6), [false, true, true]);
}

#[test]
fn an_mtl_files_factors_and_a_jpegs_bytes_are_kept() {
    let folder = studio();
    let jpeg =
        encoded(image::RgbImage::from_fn(32, 32, |x, y| [8 * x as u8, 8 * y as u8, 0].into()), ImageFormat::Jpeg);
    folder.write("photo.jpg", &jpeg);
    assert_eq!(baked(&folder, &format!("floor.obj {RELIEF} --color photo.jpg")).image(0), jpeg);
    run(&folder, "mesh wave.png --color photo.jpg -o out.glb");
    assert_eq!(Seen::new(&folder.read("out.glb")).image(0), jpeg);

    folder.write("lamp.obj", format!("mtllib lamp.mtl\nusemtl lamp\n{FLOOR}"));
    folder.write("lamp.mtl", "newmtl lamp\nd 0.5\nKe 1 0.5 0\nPr 0.25\nPm 0.75\nmap_Ke photo.jpg\nmap_Ks photo.jpg\n");
    let (_, summary) = run(&folder, &format!("bake lamp.obj {RELIEF} -o again.obj"));
    assert!(summary.contains("a bake leaves out: map_Ks"), "{summary}");
    for name in ["lamp.obj", "again.obj"] {
        let seen = baked(&folder, &format!("{name} --height wave.png"));
        let (material, base) = (&seen.parts[0].material, &seen.parts[0].material["pbrMetallicRoughness"]);
        assert_eq!((&material["alphaMode"], &material["emissiveFactor"]), (&json!("BLEND"), &json!([1.0, 0.5, 0.0])));
        assert_eq!([&base["baseColorFactor"][3], &base["roughnessFactor"], &base["metallicFactor"]], [0.5, 0.25, 0.75]);
        assert!(material["emissiveTexture"].is_object());
    }
}

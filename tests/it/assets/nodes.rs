//! Bakes that mesh each node separately.

use super::*;

/// Bakes the unit floor under each of these nodes.
fn placed(folder: &Folder, nodes: &[Value], flags: &str) -> Seen {
    let mut gltf = Gltf::floor();
    (gltf.root["nodes"], gltf.root["scenes"][0]["nodes"]) = (json!(nodes), (0..nodes.len()).collect());
    gltf.save(folder);
    baked(folder, &format!("model.glb --height wave.png --height-scale 0.05 --error 0.0005 --keep-nodes {flags}"))
}

#[test]
fn holds_and_projections_do_not_depend_on_the_order_of_nodes() {
    let (folder, straight) = (studio(), json!({ "mesh": 0 }));
    for flags in ["--hold +x", "--repeat-size 0.7", "--hold -z --projection box --repeat-size 0.9"] {
        let alone = placed(&folder, std::slice::from_ref(&straight), flags);
        let half = 0.5_f64.sqrt();
        for (rotation, meshes) in [([0.0, half, 0.0, half], 1), ([0.0, 0.6, 0.0, 0.8], 1), ([0.6, 0.0, 0.0, 0.8], 2)] {
            let turned = json!({ "mesh": 0, "translation": [5.3, 0, 0], "rotation": rotation });
            let seen = placed(&folder, &[turned, straight.clone()], flags);
            assert_eq!(seen.root["meshes"].as_array().unwrap().len(), meshes, "{flags}");
            assert!(spots().all(|at| (seen.height(at) - alone.height(at)).abs() < 0.002), "{flags} {rotation:?}");
        }
    }
}

#[test]
fn a_hold_turns_with_its_mesh() {
    // The node's +x is the world's -z.
    let turned = json!({ "mesh": 0, "rotation": [0, 0.5_f64.sqrt(), 0, 0.5_f64.sqrt()] });
    let seen = placed(&studio(), &[turned], "--hold +x --midlevel 0");
    assert!(seen.height([0.5, -0.9999]) < 0.001 && seen.height([0.5, -0.0001]) > 0.01);
}

#[test]
fn the_limit_on_depth_sees_the_far_side_in_another_mesh() {
    let back = json!({ "mesh": 0, "translation": [0, -0.01, 0], "scale": [1, -1, 1] });
    let triangles = placed(&studio(), &[json!({ "mesh": 0 }), back], "--midlevel 1").triangles();
    for at in spots() {
        let layers = crate::pipeline::scaling::crossings(&triangles, at.into());
        let side = |is_top: bool| layers.iter().find(|layer| layer.1 == is_top).unwrap().0;
        assert!((0.001..0.0099).contains(&(side(true) - side(false))), "{layers:?}");
    }
}

#[test]
fn quantising_never_moves_a_held_face() {
    let folder = studio();
    for (width, is_quantised) in [(0.9, false), (1.5, true)] {
        folder.write("piece.obj", FLOOR.replace("v 1 ", &format!("v {width} ")));
        let seen = baked(&folder, "piece.obj --height wave.png --height-scale 0.05 --hold x --quantize");
        let end = seen.triangles().iter().flatten().map(|corner| corner.x).fold(0.0, f64::max);
        assert!((end - width).abs() < 1e-7 && seen.root["extensionsRequired"].is_array() == is_quantised, "{end}");
    }
}

#[test]
fn extras_are_kept_or_named_and_a_glow_goes_with_its_picture() {
    let (folder, mut gltf) = (studio(), Gltf::floor());
    (gltf.root["extras"], gltf.root["meshes"][0]["extras"]) = (json!({ "kit": 7 }), json!({ "mass": 2 }));
    gltf.attribute("TEXCOORD_1", &UVS);
    let (color, glow) = (gltf.texture(json!({}), |_, _| [90; 3]), gltf.texture(json!({}), |x, _| [x as u8; 3]));
    gltf.root["materials"][0] = json!({
        "pbrMetallicRoughness": { "baseColorTexture": { "index": color } },
        "emissiveFactor": [1, 1, 1],
        "emissiveTexture": { "index": glow, "texCoord": 1 },
    });
    gltf.save(&folder);
    assert!(run(&folder, "bake model.glb --height wave.png -o out.glb").1.contains("the extras of meshes"));
    assert_eq!(Seen::new(&folder.read("out.glb")).root["extras"]["kit"], 7);
    run(&folder, "bake model.glb --height wave.png -o out.obj");
    assert!(!String::from_utf8(folder.read("out.mtl")).unwrap().contains("Ke"));
}

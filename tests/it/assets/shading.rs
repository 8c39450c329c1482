//! A file's shading matches the slopes of its relief, and applies them only once.

use basrelief::glam::{DVec2, Vec4Swizzles};

use super::*;

/// The mean angle, in degrees, between the shading and the slope of `height` over the unit square.
fn misshading(seen: &Seen, height: impl Fn(f64, f64) -> f64) -> f64 {
    let angles = spots().map(|[x, z]| {
        let truth =
            DVec3::new(height(x - 1e-4, z) - height(x + 1e-4, z), 2e-4, height(x, z - 1e-4) - height(x, z + 1e-4));
        seen.normal(&seen.topmost([x, z])).angle_between(truth).to_degrees()
    });
    angles.sum::<f64>() / spots().count() as f64
}

#[test]
fn shading_follows_the_relief_however_the_map_lies_and_at_every_level() {
    let folder = studio();
    let mirrored = |at: f64| 1.0 - (at.rem_euclid(2.0) - 1.0).abs();
    let clamped = |at: f64| at.clamp(0.5 / 48.0, 47.5 / 48.0);
    let wraps: [(&str, &dyn Fn(f64) -> f64); 3] = [("repeat", &|at| at), ("mirror", &mirrored), ("clamp", &clamped)];
    // Straight, mirrored, and turned with a shear.
    for [a, b, c, d] in [[1.0, 0.0, 0.0, 1.0], [-2.0, 0.0, 0.0, 1.5], [0.9, 1.3, -1.6, 0.2]] {
        let uv = |x: f64, z: f64| DVec2::new(a * x + b * z, c * x + d * z);
        let uvs: String =
            UVS.map(|[x, z]| uv(x.into(), z.into())).map(|it| format!("vt {} {}\n", it.x, 1.0 - it.y)).concat();
        folder.write("laid.obj", uvs + &FLOOR.replace("vt ", "# "));
        for (wrap, folded) in wraps {
            let seen = baked(&folder, &format!("laid.obj --height wave.png --height-scale 0.3 --wrap {wrap} --lods 2"));
            let height = |x: f64, z: f64| 0.3 * wave(folded(uv(x, z).x), folded(uv(x, z).y));
            assert!(
                misshading(&seen, height) < 1.5 && seen.parts.len() == 1,
                "{a} {wrap}: {}",
                misshading(&seen, height)
            );
            assert!(seen.root["images"].as_array().unwrap().len() == 1 && misshading(&seen.level(1), height) < 1.5);
        }
    }
}

#[test]
fn faces_with_other_texel_sizes_are_each_lit_as_they_slope() {
    let folder = studio();
    // Two halves that each repeat the map, and two that each use a separate part of it.
    for ([left, right], materials) in [([[0.0, 1.0], [0.0, 3.0]], 2), ([[0.0, 0.2], [0.3, 1.0]], 1)] {
        let half = |x: f64, [from, to]: [f64; 2]| {
            let end = x + 0.5;
            format!(
                "v {x} 0 0\nv {x} 0 1\nv {end} 0 1\nv {end} 0 0\nvt {from} 1\nvt {from} 0\nvt {to} 0\nvt {to} 1\nf -4/-4 -3/-3 -2/-2 -1/-1\n"
            )
        };
        folder.write("halves.obj", half(0.0, left) + &half(0.5, right));
        let seen = baked(&folder, "halves.obj --height wave.png --height-scale 0.1");
        let u = |x: f64, [from, to]: [f64; 2]| from + (to - from) * (2.0 * x).fract();
        let off = misshading(&seen, |x, z| 0.1 * wave(u(x, if x < 0.5 { left } else { right }), z));
        assert!(off < 1.5 && seen.parts.len() == materials, "{off} with {}", seen.parts.len());
    }
}

#[test]
fn a_mask_scales_the_shading_too() {
    let folder = studio();
    folder.write("painted.obj", FLOOR.replace("v 0 0 0\nv 0 0 1", "v 0 0 0 0 0 0\nv 0 0 1 0 0 0"));
    write_map(&folder, "ramp.png", [64, 64], |u, _| u);
    for (line, repeats) in [
        ("painted.obj --vertex-mask r", 1.0),
        ("floor.obj --mask ramp.png --wrap clamp", 1.0),
        ("floor.obj --mask ramp.png --height-uv-scale 3", 3.0),
    ] {
        let seen = baked(&folder, &format!("{line} --height wave.png --height-scale 0.2 --midlevel 0 --error 0.0005"));
        let height = |x: f64, z: f64| 0.2 * x * wave(repeats * x, repeats * z);
        assert!(misshading(&seen, height) < 1.5, "{line}: {}", misshading(&seen, height));
        assert!(spots().all(|at| (seen.height(at) - height(at[0], at[1])).abs() < 0.002), "{line}");
    }
}

#[test]
fn a_materials_own_normal_texture_is_replaced_kept_or_combined() {
    let (folder, mut gltf) = (studio(), Gltf::floor());
    write_map(&folder, "ramp.png", [32, 32], |u, _| u);
    // The texture's slope is 0.5 towards the top of the picture, and the scale halves that.
    gltf.root["materials"][0]["normalTexture"] =
        json!({ "index": gltf.texture(json!({}), |_, _| [128, 70, 242]), "scale": 0.5 });
    gltf.save(&folder);
    for (flags, [across, up], warns) in [
        ("", [0.3, 0.0], true),
        (" --normals model", [0.0, 0.25], false),
        (" --normals both", [0.3, 0.25], false),
        (" --normals both --height-projection planar", [0.3, 0.25], false),
        (" --normals triangles", [0.3, 0.0], false),
    ] {
        let (report, _) = run(
            &folder,
            &format!("bake model.glb --height ramp.png --height-scale 0.3 --error 1e-4 --wrap clamp -o out.glb{flags}"),
        );
        let off = misshading(&Seen::new(&folder.read("out.glb")), |x, z| across * x - up * z);
        assert!(off < 1.0 && (report["warnings"] != json!([])) == warns, "{flags}: {off} {report}");
    }
}

#[test]
fn terrain_is_lit_by_its_map_and_its_base_by_its_own_faces() {
    let folder = studio();
    let height = |x: f64, z: f64| 0.3 * wave((x * 47.0 + 0.5) / 48.0, (z * 47.0 + 0.5) / 48.0);
    for flags in ["", " --base 0.1", " --skirt 0.1", " --quantize", " --quantize --base 0.1", " --normal-size 24"] {
        run(
            &folder,
            &format!("mesh wave.png --cell-size {} --height-scale 0.3 --error 0.02 -o out.glb{flags}", 1.0 / 47.0),
        );
        let seen = Seen::new(&folder.read("out.glb"));
        assert!(misshading(&seen, height) < 1.0, "{flags}: {}", misshading(&seen, height));
        assert!(seen.parts.iter().all(|part| part.material["pbrMetallicRoughness"]["metallicFactor"] == 0));
        if flags.contains("base") {
            assert!(seen.normal(&seen.along(DVec3::new(-1.0, -0.02, 0.5), DVec3::X)).abs_diff_eq(DVec3::NEG_X, 1e-3));
        }
    }
    // The colour map excludes the border, but the normal texture includes it.
    run(
        &folder,
        &format!(
            "mesh wave.png --cell-size {} --height-scale 0.3 --border 4 --color colors.png -o out.glb",
            1.0 / 47.0
        ),
    );
    let seen = Seen::new(&folder.read("out.glb"));
    let (x, z) = (0.4 + 4.0 / 47.0, 0.6 + 4.0 / 47.0);
    let truth = DVec3::new(height(0.399, 0.6) - height(0.401, 0.6), 0.002, height(0.4, 0.599) - height(0.4, 0.601));
    assert!(seen.normal(&seen.topmost([x, z])).angle_between(truth) < 0.03);
}

#[test]
fn without_textures_a_plateau_is_level_up_to_its_rim() {
    let folder = studio();
    write_map(&folder, "pad.png", [32, 32], |u, v| f64::from((u - 0.5).abs().max((v - 0.5).abs()) < 0.25));
    for line in [
        "bake floor.obj --height pad.png --height-scale 0.2 --error 1e-4",
        "mesh pad.png --cell-size 0.03 --height-scale 0.2",
    ] {
        run(&folder, &format!("{line} -o out.obj"));
        let text = String::from_utf8(folder.read("out.obj")).unwrap();
        let rows = |key: &str| {
            text.lines()
                .filter_map(move |line| line.strip_prefix(key))
                .map(|rest| rest.split(' ').collect::<Vec<_>>())
                .collect::<Vec<_>>()
        };
        let vector = |row: &Vec<&str>| DVec3::from([0, 1, 2].map(|axis| row[axis].parse().unwrap()));
        let (points, normals) = (rows("v "), rows("vn "));
        for face in rows("f ") {
            let corners = [0, 1, 2].map(|k| face[k].split('/').next().unwrap().parse::<usize>().unwrap() - 1);
            let [a, b, c] = corners.map(|corner| vector(&points[corner]));
            let flat = (b - a).cross(c - a).normalize();
            let most = if flat.y > 0.999 { 0.02 } else { 0.6 };
            assert!(corners.iter().all(|&corner| vector(&normals[corner]).angle_between(flat) < most), "{line}");
        }
    }
}

#[test]
fn a_repeating_map_is_blurred_and_sloped_across_its_border() {
    let folder = studio();
    let seen = baked(&folder, "floor.obj --height wave.png --height-scale 0.1 --error 2e-5 --blur 3 --uv-scale 2");
    let slope = |x: f64| (seen.height([x + 0.005, 0.3]) - seen.height([x - 0.005, 0.3])) * 100.0;
    assert!((slope(0.5) - slope(0.48).midpoint(slope(0.52))).abs() < 0.02, "{:?}", [0.48, 0.5, 0.52].map(slope));

    write_map(&folder, "saw.png", [8, 8], |u, _| u);
    let red = |wrap: &str| {
        run(&folder, &format!("mesh saw.png --height-scale 1 --wrap {wrap} --normal-map n.png -o out.stl"));
        basrelief::ColorMap::open(folder.path("n.png")).unwrap().pixels()[0][0]
    };
    assert!(red("clamp") < 120 && red("repeat") > 160);
}

#[test]
fn tangents_are_square_to_normals_on_bevels_and_end_faces() {
    let seen = baked(&studio(), "cube.obj --height lid=wave.png --height-scale 0.2 --midlevel 0");
    let side = seen.along(DVec3::new(2.0, 0.52, 0.1), DVec3::NEG_X);
    assert!(side.values["NORMAL"].xyz().abs_diff_eq(DVec3::X, 1e-4));
    for part in seen.parts.iter().chain(&baked(&studio(), "cube.obj --height wave.png --midlevel 0").parts) {
        let mut pairs = part.attributes["NORMAL"].iter().zip(&part.attributes["TANGENT"]);
        assert!(pairs.all(|(normal, tangent)| normal.xyz().dot(tangent.xyz()).abs() < 1e-4));
    }
}

//! The mapping and the depth of the relief.

use basrelief::glam::{DVec2, Vec4Swizzles};

use super::*;
use crate::pipeline::printable::faults;

const RELIEF: &str = "--height wave.png --height-scale 0.1 --midlevel 0 --error 0.0005";

#[track_caller]
fn assert_heights(seen: &Seen, height: impl Fn(f64, f64) -> f64) {
    for at @ [x, z] in spots() {
        assert!((seen.height(at) - height(x, z)).abs() < 0.001, "{} for {} at {at:?}", seen.height(at), height(x, z));
    }
}

#[test]
fn a_palette_keeps_its_colour_under_any_mapping_of_the_relief() {
    let (folder, mut gltf) = (studio(), Gltf::floor());
    let palette = gltf.texture(json!({ "wrapS": 33071, "wrapT": 33071 }), |x, y| [16 * x as u8, 16 * y as u8, 0]);
    gltf.root["materials"][0]["pbrMetallicRoughness"] = json!({ "baseColorTexture": { "index": palette } });
    gltf.attribute("TEXCOORD_0", &UVS.map(|[u, v]| [0.5 + 0.01 * u, 0.25 + 0.01 * v]));
    gltf.attribute("TEXCOORD_1", &UVS.map(|[u, v]| [2.0 * v, u]));
    gltf.save(&folder);
    type Height = fn(f64, f64) -> f64;
    let cases: [(&str, Height); 5] = [
        ("--height-projection box", wave),
        ("--repeat-size 0.4", |x, z| wave(x / 0.4, z / 0.4)),
        ("--height-projection blended --repeat-size 0.5", |x, z| wave(2.0 * x, 2.0 * z)),
        ("--height-uv-set 1", |x, z| wave(2.0 * z, x)),
        ("--height-uv-scale 200", |x, z| wave(2.0 * x, 2.0 * z)),
    ];
    for (flags, relief) in cases {
        let seen = baked(&folder, &format!("model.glb {RELIEF} {flags}"));
        assert_heights(&seen, |x, z| 0.1 * relief(x, z));
        let (point, color) =
            (seen.topmost([0.3, 0.8]), &seen.parts[0].material["pbrMetallicRoughness"]["baseColorTexture"]);
        assert!(point.uv(color).distance(DVec2::new(0.503, 0.258)) < 1e-5, "{flags}");
        let truth = DVec3::new(relief(0.299, 0.8) - relief(0.301, 0.8), 0.02, relief(0.3, 0.799) - relief(0.3, 0.801));
        assert!(seen.normal(&point).angle_between(truth) < 0.03, "{flags}");

        run(
            &folder,
            &format!(
                "render model.glb {RELIEF_ONLY} {flags} --ambient 1 --size 32x32 --eye 0.5,0.7,0.6 --target 0.5,0,0.5 -o out.png"
            ),
        );
        let picture = basrelief::ColorMap::open(folder.path("out.png")).unwrap();
        assert!(picture.pixels()[400..620].iter().all(|&[r, g, b, _]| b == 0 && r > g && g > r / 3), "{flags}");
    }
    refused(&folder, &format!("bake model.glb {RELIEF} --height-uv-set 2 -o no.glb"), 1, &["stone", "set 2"]);
    refused(
        &folder,
        &format!("bake model.glb {RELIEF} --projection blended -o no.glb"),
        2,
        &["--projection", "height"],
    );
    refused(&folder, &format!("bake model.glb {RELIEF} --vertex-mask r -o no.glb"), 1, &["vertex colours"]);
}

const RELIEF_ONLY: &str = "--height wave.png --height-scale 0.02";

#[test]
fn pieces_of_any_size_and_place_get_the_same_bricks_with_square_texels() {
    let folder = studio();
    write_map(&folder, "wide.png", [64, 32], wave);
    for [x, z, size] in [[0.0, 0.0, 1.0], [-2.3, -0.9, 4.0]] {
        let corners = SQUARE.map(|[a, _, b]| format!("v {} 0 {}\n", x + size * f64::from(a), z + size * f64::from(b)));
        folder.write("piece.obj", corners.concat() + "f 1 2 3 4\n");
        let seen = baked(&folder, &format!("piece.obj {RELIEF} --height wide.png --repeat-size 0.8"));
        assert_heights(&seen, |x, z| 0.1 * wave(x / 0.8, z / 0.4));
        assert!(!seen.parts[0].attributes.contains_key("TEXCOORD_1"));
    }
}

/// The radii of a solid around the Y axis, sampled in a full circle at one height.
fn radii(seen: &Seen, y: f64) -> Vec<f64> {
    let inwards = |out: DVec3| seen.along(out * 3.0 + DVec3::Y * y, -out).values["POSITION"].xz().length();
    ring(359, 1.0, 0.0).into_iter().skip(1).map(inwards).collect()
}

fn largest_step(radii: &[f64]) -> f64 {
    (0..radii.len()).map(|k| (radii[k] - radii[(k + 1) % radii.len()]).abs()).fold(0.0, f64::max)
}

#[test]
fn a_column_has_no_step_under_a_cylindrical_or_a_blended_projection() {
    let folder = studio();
    folder.write("column.obj", loft(&[ring(48, 1.0, 2.0), ring(48, 1.0, 0.0)]));
    let step = |flags: &str| {
        let seen = baked(&folder, &format!("column.obj {RELIEF} {flags}"));
        let radii = radii(&seen, 0.77);
        assert!(
            faults(seen.triangles()) == [0, 0]
                && radii.iter().fold(0.0_f64, |most, it| most.max(it - radii[0]).max(radii[0] - it)) > 0.02
        );
        largest_step(&radii)
    };
    assert!(step("--height-projection box --repeat-size 1.9") > 0.01);
    for flags in [
        "--height-projection blended --repeat-size 1.9",
        "--projection cylindrical --uv-scale 1.45",
        "--height-projection cylindrical --repeat-size 1.3",
    ] {
        assert!(step(flags) < 0.005, "{flags}: {}", step(flags));
    }
}

#[test]
fn settings_name_their_material() {
    let folder = studio();
    folder.write("white.pgm", "P2 2 2 1 1 1 1 1\n");
    let flags = "--height white.pgm --height-scale 0.1 --height-scale lid=0.4 --midlevel lid=0.5 --midlevel 0 --color lid=colors.png";
    let seen = baked(&folder, &format!("cube.obj {flags}"));
    let side = seen.along(DVec3::X * 3.0, DVec3::NEG_X);
    assert!((seen.height([0.0; 2]) - 0.7).abs() < 1e-5 && (side.values["POSITION"].x - 0.6).abs() < 1e-5);
    let is_colored = |point: seen::Point| point.part.material["pbrMetallicRoughness"]["baseColorTexture"].is_object();
    assert!(is_colored(seen.topmost([0.0; 2])) && !is_colored(side));

    let seen = baked(
        &folder,
        "cube.obj --height white.pgm --midlevel 0 --relative-depth lid=0.2 --height-scale walls=0 --uv-scale 4",
    );
    assert!((seen.height([0.0; 2]) - 0.55).abs() < 1e-4);
    refused(&folder, "bake cube.obj --height white.pgm --midlevel roof=0 -o no.glb", 1, &["\"roof\"", "\"lid\""]);
    refused(&folder, "mesh hills.png --height-scale lid=2 -o no.glb", 2, &["--height-scale", "terrain"]);
    refused(&folder, "bake cube.obj --height white.pgm --hold left -o no.glb", 2, &["--hold", "-x"]);
    refused(&folder, "bake cube.obj --height white.pgm --blur 999 -o no.glb", 2, &["--blur"]);
}

#[test]
fn the_flags_hold_the_faces_that_they_name() {
    let folder = studio();
    for (flags, expected) in
        [("-x", [true, false, false]), ("x,+z", [true, true, false]), ("borders", [true; 3]), ("ALL", [true; 3])]
    {
        let seen = baked(&folder, &format!("floor.obj {RELIEF} --hold {flags}"));
        assert_eq!([[0.0, 0.5], [0.5, 1.0], [0.5, 0.0]].map(|at| seen.height(at) < 1e-6), expected, "{flags}");
    }
}

#[test]
fn holes_stay_where_the_colour_has_them() {
    let folder = studio();
    let leaves = image::RgbaImage::from_fn(8, 8, |x, _| [0, 200, 0, if x < 4 { 255 } else { 0 }].into());
    folder.write("leaves.png", encoded(leaves, ImageFormat::Png));
    let seen = baked(&folder, &format!("floor.obj {RELIEF} --color leaves.png --alpha-cutoff 0.5 --height-uv-scale 3"));
    let area: f64 = seen.triangles().iter().map(|[a, b, c]| (b - a).cross(c - a).y / 2.0).sum();
    assert!((area - 0.5).abs() < 0.02 && (seen.height([0.3, 0.4]) - 0.1 * wave(0.9, 1.2)).abs() < 0.001, "{area}");
}

#[test]
fn relief_stands_straight_beside_a_chamfer_and_keeps_its_own_mtl_options() {
    let folder = studio();
    let square = |inset: f64, y: f64| {
        SQUARE.map(|it| DVec3::from(it.map(f64::from)) * (1.0 - 2.0 * inset) + DVec3::new(inset, y, inset)).to_vec()
    };
    folder.write("box.obj", loft(&[square(0.03, 0.0), square(0.0, -0.017), square(0.0, -0.5)]));
    let seen = baked(&folder, &format!("box.obj {RELIEF}"));
    assert!([[0.05, 0.05], [0.94, 0.5]].iter().all(|&at| seen.topmost(at).values["NORMAL"].y > 0.9999));

    folder.write("own.obj", format!("mtllib own.mtl\nusemtl ground\n{FLOOR}"));
    folder.write("own.mtl", "newmtl ground\nmap_Kd -clamp on colors.png\ndisp -s 2 2 -mm 0 0.1 wave.png\n");
    assert_heights(&baked(&folder, "own.obj --error 0.0005"), |x, z| 0.1 * wave(2.0 * x, 2.0 * z));
}

#[test]
fn a_surveyed_place_keeps_its_relief_in_every_format() {
    let (folder, place) = (studio(), DVec3::new(412_345.678, 230.4, 5_000_000.3));
    let corners = SQUARE
        .map(|corner| DVec3::from(corner.map(f64::from)) + place)
        .map(|it| format!("v {} {} {}\n", it.x, it.y, it.z));
    folder.write("far.obj", corners.concat() + &FLOOR.replace("v ", "# "));
    for flags in ["", " --quantize"] {
        let seen = baked(&folder, &format!("far.obj {RELIEF}{flags}"));
        assert!(
            spots().all(|[x, z]| (seen.height([place.x + x, place.z + z]) - place.y - 0.1 * wave(x, z)).abs() < 0.001)
        );
    }
    for name in ["out.obj", "out.ply"] {
        run(&folder, &format!("bake far.obj {RELIEF} -o {name}"));
        let model = basrelief::io::ModelReader::new().open(folder.path(name)).unwrap();
        let ground = model.scene.ground_at(place.x + 0.3, place.z + 0.6).unwrap().position().y;
        assert!((ground - place.y - 0.1 * wave(0.3, 0.6)).abs() < 0.001, "{name}");
    }
    assert!(run(&folder, &format!("bake far.obj {RELIEF} -o out.stl")).1.contains("add [412346.0, 230.0, 5000000.0]"));
}

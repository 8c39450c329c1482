//! `basrelief mesh`.

use basrelief::ColorMap;

use super::*;

#[test]
fn the_report_agrees_with_the_file() {
    let folder = workplace();
    let (report, summary) = run(&folder, "mesh hills.png -o out.stl --height-scale 10 --cell-size 2x3 --error 0.1");
    assert_eq!(report["triangles"], stl_triangles(&folder.read("out.stl")).len());
    assert!(report["max_error"].as_f64().unwrap() <= 0.1 && report["mesh_ms"].is_f64() && report["vertices"].is_u64());
    let [low, high] = bounds(&folder, "out.stl");
    assert_eq!([low[0], low[2], high[0], high[2]], [0.0, 0.0, 64.0, 48.0]);
    assert!(summary.contains("hills.png: 33x17 samples, from 0.04") && summary.contains("64 x 9."), "{summary}");
}

#[test]
fn the_default_scale_gives_visible_relief_and_is_printed() {
    let folder = workplace();
    for (low, high) in [(0.0, 1.0), (0.5, 0.501), (-400.0, 8000.0), (100.0, 110.0)] {
        let ramp = (0..33 * 33).flat_map(|index| f32::to_le_bytes(low + (high - low) * (index % 33) as f32 / 32.0));
        folder.write("ramp.r32", ramp.collect::<Vec<u8>>());
        let (report, summary) = run(&folder, "mesh ramp.r32 -o out.stl");
        let [bottom, top] = bounds(&folder, "out.stl");
        assert!((1.0..16.0).contains(&(top[1] - bottom[1])), "{summary}");
        assert!(
            summary.contains(&format!("height scale {} (default", report["height_scale"].as_f64().unwrap())),
            "{summary}"
        );
        // Neighbouring tiles have other heights, and must get the same scale.
        let tile = run(&folder, "mesh ramp.r32 -o out.stl --lock-borders").0;
        assert_eq!(tile["height_scale"], if high <= 1.0 { 5.0 } else { 1.0 });
    }
}

#[test]
fn numbers_and_names_as_people_type_them() {
    let folder = workplace();
    folder.write("Höhe 1.RAW", hills(33, 17).as_bytes());
    run(
        &folder,
        "mesh hills.png -o plain.ply --height-scale -1500 --max-triangles 1000 --error 0 --effort fast --threads 1",
    );
    for line in [
        "mesh Höhe~1.RAW --raw-size 33X17 --height-scale −1.5e3 --max-triangles 1k --effort FAST --threads 3",
        "mesh Höhe~1.RAW --raw-size 33 x 17 --height-scale=-1_500 --max-triangles 1,000 --effort best --effort fast",
        "mesh --raw-size 33,~17 --encoding R16 --height-scale -.15e4 --max-triangles 1e3 --effort Fast Höhe~1.RAW",
    ] {
        run(&folder, &format!("{line} --error 0 -o Größe~2.PLY"));
        assert!(folder.read("Größe 2.PLY") == folder.read("plain.ply"), "{line}");
    }
}

#[test]
fn filters_and_a_base_make_a_closed_print() {
    let folder = workplace();
    let filters = "--auto-level --invert --blur 0.5 --gamma 2 --border 2 --border-height -0.5";
    run(&folder, &format!("mesh hills.png -o print.stl --height-scale 4 --base 1 {filters}"));
    assert_eq!(open_edges(&stl_triangles(&folder.read("print.stl"))), 0);
    let [low, high] = bounds(&folder, "print.stl");
    assert!(
        low == [0.0, -3.0, 0.0] && [high[0], high[2]] == [36.0, 20.0] && (3.5..4.0).contains(&high[1]),
        "{low:?} {high:?}"
    );
}

#[test]
fn pictures_and_the_colour_map_are_written() {
    let folder = workplace();
    run(
        &folder,
        "mesh hills.png -o out.glb --color colors.png --normal-map n.png --hillshade h.png --wireframe w.png --sun 90, 20",
    );
    let widths = ["n.png", "h.png", "w.png"].map(|name| ColorMap::open(folder.path(name)).unwrap().width());
    assert_eq!(widths, [33, 33, 2048]);
    assert_eq!(unpacked(&folder.read("out.glb")).0["images"][0]["mimeType"], "image/png");
    assert!(run(&folder, "mesh hills.png -o out.stl --color colors.png").1.contains("STL cannot hold: the colour map"));
}

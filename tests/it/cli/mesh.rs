//! `basrelief mesh`.

use basrelief::ColorMap;

use super::*;

#[test]
fn the_report_agrees_with_the_file() {
    let folder = workplace();
    let (report, summary) =
        run(&folder, "mesh hills.png -o out.stl --up y --height-scale 10 --cell-size 2x3 --error 0.1");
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
        assert!((1.0..16.0).contains(&(top[2] - bottom[2])), "{summary}");
        assert!(
            summary.contains(&format!("height scale {} (default", report["height_scale"].as_f64().unwrap())),
            "{summary}"
        );
        // Neighbouring tiles have different heights, but must get the same scale.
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
    run(&folder, &format!("mesh hills.png -o print.stl --up y --height-scale 4 --base 1 {filters}"));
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

/// A tile of 41x41 samples that rises to the north, with a void, and with missing data at its south-east corner.
fn survey() -> Folder {
    let folder = workplace();
    let is_missing = |x: i16, z: i16| (10..13).contains(&x) && (20..22).contains(&z) || x > 38 && z > 38;
    let sample = |at: i16| if is_missing(at % 41, at / 41) { i16::MIN } else { 5000 - 100 * (at / 41) };
    folder.write("N59E010.hgt", (0..41 * 41).flat_map(|at| sample(at).to_be_bytes()).collect::<Vec<u8>>());
    folder
}

/// The area, seen from above, of the faces of an STL file that face +Z.
fn plan_area(folder: &Folder, name: &str) -> f32 {
    let area = |[a, b, c]: &[[f32; 3]; 3]| ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0;
    stl_triangles(&folder.read(name)).iter().map(area).filter(|area| *area > 0.0).sum()
}

#[test]
fn a_print_stands_on_its_base_at_the_size_asked_for() {
    let folder = survey();
    let (_, summary) = run(&folder, "mesh N59E010.hgt -o print.stl --width 100 --exaggeration 2 --base 3");
    // A degree at 59.5° is 56,640 m to the east and 111,404 m to the north.
    let ([low, high], millimetres) = (bounds(&folder, "print.stl"), 100.0 / 56_640.0);
    let right = [100.0, 111_404.0 * millimetres, 3.0 + 2.0 * 4000.0 * millimetres];
    assert!((0..3).all(|axis| (high[axis] - low[axis] - right[axis]).abs() < 0.1), "{low:?} {high:?}");
    let triangles = stl_triangles(&folder.read("print.stl"));
    assert!(triangles.iter().flatten().all(|corner| corner[2] < high[2] || corner[1] == high[1]), "north is +Y");
    assert!(summary.contains("2 times the true one") && open_edges(&triangles) == 0, "{summary}");

    run(&folder, "mesh N59E010.hgt -o print.stl --width 100 --border 5 --floor -2");
    let [low, high] = bounds(&folder, "print.stl");
    assert_eq!([low[0], high[0], low[2]], [0.0, 100.0, -2.0]);
    assert!(run(&folder, "mesh N59E010.hgt -o print.stl --base 3").1.contains("--width sets its size"));
    refused(&folder, "mesh N59E010.hgt -o print.stl --floor 1000", 2, &["--floor", "below the lowest ground, 1000"]);
}

#[test]
fn only_a_solids_enclosed_voids_are_filled() {
    let folder = survey();
    let cut =
        image::RgbaImage::from_fn(41, 41, |x, z| image::Rgba([9, 9, 9, if (x, z) == (30, 5) { 100 } else { 160 }]));
    folder.write("cut.png", encoded(cut, ImageFormat::Png));
    for (flags, filled, missing_cells) in [
        ("--base 1", Some(6), 4.0),
        ("--floor 0 --color cut.png --alpha-cutoff 0.5", Some(6), 8.0),
        ("--base 1 --keep-holes", None, 16.0),
        ("--skirt 1", None, 16.0),
    ] {
        let (report, summary) =
            run(&folder, &format!("mesh N59E010.hgt -o a.stl --cell-size 1 --height-scale 0.01 {flags}"));
        assert_eq!(plan_area(&folder, "a.stl"), 1600.0 - missing_cells, "{flags}");
        assert_eq!((report["filled_samples"].as_u64(), summary.contains("--keep-holes")), (filled, filled.is_some()));
        assert_eq!(report["warnings"], serde_json::json!([]));
    }
}

#[test]
fn what_was_assumed_is_in_the_summary() {
    let folder = survey();
    folder.write("tile.hgt", folder.read("N59E010.hgt"));
    let (report, summary) = run(&folder, "mesh tile.hgt -o a.ply");
    assert!(report["warnings"][0].as_str().unwrap().contains("equator"), "{summary}");
    assert!(run(&folder, "mesh hills.png -o a.ply --nodata 1").1.contains("no sample has the nodata value 1"));
    assert_eq!(run(&folder, "mesh N59E010.hgt -o a.ply --nodata 5000").0["height_range"][1], 4900.0);
}

#[test]
fn true_scale_needs_a_cell_size_and_no_great_heights() {
    let folder = workplace();
    folder.write("flats.asc", "ncols 2 nrows 2 xllcorner 5e5 yllcorner 5e6 cellsize 50 0.2 0.4 0.6 0.8");
    assert_eq!(run(&folder, "mesh flats.asc -o a.stl --width 100 --exaggeration 1").0["height_scale"], 2.0);
    folder.write("bare.r32", [0.0_f32, 900.0, 0.0, 0.0].map(f32::to_le_bytes).concat());
    let (report, summary) = run(&folder, "mesh bare.r32 -o a.stl --width 100 --exaggeration 1");
    assert!(report["warnings"][0].as_str().unwrap().contains("--cell-size") && bounds(&folder, "a.stl")[1][2] < 50.0);
    assert!(!summary.contains("times the true"), "{summary}");
}

//! `basrelief render` and `basrelief demo`.

use basrelief::ColorMap;

use super::*;

const RENDER: &str = "render cube.obj --height hills.png --height-scale 0.1 --size 96x64 --effort fast";

fn pixels(folder: &Folder, name: &str) -> Vec<[u8; 4]> {
    ColorMap::open(folder.path(name)).unwrap().pixels().to_vec()
}

#[test]
fn the_default_camera_frames_the_scene() {
    let folder = workplace();
    for (line, width) in [(RENDER, 96), ("render hills.png --size 96x64", 96), ("render hills.png --size 48x128", 48)] {
        run(&folder, &format!("{line} --transparent -o out.png"));
        let picture = pixels(&folder, "out.png");
        let drawn: Vec<usize> = (0..picture.len()).filter(|&index| picture[index][3] == 255).collect();
        let inside = |index: &usize| (1..width - 1).contains(&(index % width)) && (width..6144 - width).contains(index);
        assert!(drawn.len() > 400 && drawn.iter().all(inside), "{line}: {} pixels", drawn.len());
        assert_eq!(picture[0][3], 0);
    }
}

#[test]
fn culling_threads_and_the_cache_do_not_change_the_picture() {
    let folder = workplace();
    let line = format!("{RENDER} --eye 1,0.7,-1.2 --fov 20 --pixel-error 0.5 -o out.png");
    let (culled, _) = run(&folder, &line);
    let expected = pixels(&folder, "out.png");
    for flags in ["--no-cull", "--occlusion", "--threads 1", "--cache-mib 0 --frames 2"] {
        run(&folder, &format!("{line} {flags}"));
        assert!(pixels(&folder, "out.png") == expected, "{flags}");
    }
    let (whole, _) = run(&folder, &format!("{line} --no-cull --export all.stl"));
    let triangles = stl_triangles(&folder.read("all.stl"));
    assert!(whole["triangles"] == triangles.len() && culled["triangles"].as_u64() < whole["triangles"].as_u64());
    assert_eq!(open_edges(&triangles), 0);
}

#[test]
fn each_switch_saves_triangles() {
    let folder = workplace();
    let triangles =
        |flags: &str| run(&folder, &format!("{RENDER} {flags} -o out.png")).0["triangles"].as_u64().unwrap();
    let fine = "--uv-scale 12 --pixel-error 0.2";
    assert!(triangles(&format!("{fine} --prefilter")) * 2 < triangles(fine));
    assert!(triangles("--shadows --shadow-distance 0.1") < triangles("--shadows"));
    let wall = "v -9 -9 2\nv 9 -9 2\nv 9 9 2\nv -9 9 2\nf -4 -3 -2 -1\n";
    folder.write("cube.obj", [&folder.read("cube.obj")[..], b"\n", wall.as_bytes()].concat());
    let facing = "--eye 0,0,4 --target 0,0,0";
    assert!(triangles(&format!("{facing} --occlusion")) < triangles(facing));
}

#[test]
fn a_flight_ends_where_it_was_sent() {
    let folder = workplace();
    let (report, _) =
        run(&folder, &format!("{RENDER} --eye 0,0,3 --target 0,0,0 --fly-to -0.5,0.25,2 --frames 4 -o flown.png"));
    run(&folder, &format!("{RENDER} --eye -0.5, 0.25, 2 --target (-0.5,0.25,-1) -o still.png"));
    assert!(pixels(&folder, "flown.png") == pixels(&folder, "still.png"));
    for key in ["first_frame_ms", "frame_ms", "tessellate_ms", "tessellate_p99_ms", "cache_misses", "cache_peak_bytes"]
    {
        assert!(report[key].as_f64().unwrap() > 0.0, "{key}");
    }
    let misses =
        |frames: u32| run(&folder, &format!("{RENDER} --frames {frames} -o out.png")).0["cache_misses"].clone();
    assert_eq!(misses(1), misses(3));
}

#[test]
fn the_guard_band_saves_clips_and_a_plane_cuts() {
    let folder = workplace();
    let line = format!("{RENDER} --eye 0,0,1 --target 0,0,0 --pixel-error 0.2 --transparent -o out.png");
    let clipped = |flags: &str| run(&folder, &format!("{line} {flags}")).0["clipped_triangles"].as_u64().unwrap();
    assert!(clipped("--guard-band 0") > 0 && clipped("--guard-band 1000") == 0);
    assert!(clipped("--clip-plane -1,0,0,0 --clip-plane 0,1,0,0") > 0);
    let picture = pixels(&folder, "out.png");
    let corners = [(40, 20), (56, 20), (40, 44), (56, 44)].map(|(column, row)| picture[row * 96 + column][3]);
    assert_eq!(corners, [255, 0, 0, 0]);
}

#[test]
fn every_shading_flag_changes_the_picture() {
    let folder = workplace();
    let mut seen: Vec<Vec<[u8; 4]>> = Vec::new();
    for flags in [
        "--mode shaded",
        "--mode wireframe",
        "--mode level",
        "--mode normals",
        "--mode depth",
        "--samples 4",
        "--sun 100,20",
        "--sun 100,20 --shadows",
        "--ambient 0.6",
        "--haze 2",
        "--background #102030",
        "--color colors.png",
        "--no-detail",
        "--orthographic 2",
        "--fov 40°",
        "--uv-scale 2",
        "--uv-scale 2 --wrap mirror",
        "--invert",
    ] {
        run(&folder, &format!("{RENDER} --eye 1,1,1.5 {flags} -o out.png"));
        let picture = pixels(&folder, "out.png");
        assert!(!seen.contains(&picture), "{flags}");
        seen.push(picture);
    }
}

#[test]
fn wrong_use_is_named() {
    let folder = workplace();
    let planes = ["--clip-plane 0,1,0,9"; 9].join(" ");
    for flag in [
        "--eye 1,2",
        "--eye 1,1,1 --target 1,1,1",
        "--eye 1e20,0,0",
        "--fov 180",
        "--pixel-error -1",
        "--size 0x10",
        "--clip-plane 0,0,0,1",
        "--cell-size 2",
        "--export out.fbx",
        &planes,
    ] {
        refused(&folder, &format!("{RENDER} -o out.png {flag}"), 2, &[flag.split(' ').next().unwrap()]);
    }
    refused(&folder, "render hills.png --midlevel 0 -o out.png", 2, &["--midlevel", "hills.png"]);
    refused(&folder, "render hills.png -o hills.png", 2, &["also an input"]);
    assert!(run(&folder, &format!("{RENDER} --eye 0,0,5 --target 0,0,9 -o out.png")).1.contains("nothing is in view"));
}

#[test]
fn the_demo_needs_no_files() {
    let folder = Folder::new();
    let (report, _) = run(&folder, "demo --size 96x54");
    let names = folder.names();
    assert_eq!(
        names,
        ["ground", "mountain-wireframe", "mountain", "wall-flat", "wall"].map(|it| format!("demo-{it}.png"))
    );
    let pictures: std::collections::HashSet<Vec<[u8; 4]>> = names.iter().map(|name| pixels(&folder, name)).collect();
    assert_eq!(pictures.len(), 5);
    for scene in ["wall", "mountain", "ground"] {
        let count = |key: &str| report[scene][key].as_u64().unwrap();
        assert!(count("triangles") > count("polygons") && 50 * count("triangles") < count("full_grid_triangles"));
    }
}

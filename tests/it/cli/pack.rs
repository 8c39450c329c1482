//! `basrelief pack`, and `--pack`.

use basrelief::{ErrorKind, Pack, limits};

use super::*;

#[test]
fn a_pack_of_a_map_or_of_a_model_spares_render_its_meshing() {
    let folder = workplace();
    let (report, summary) = run(&folder, "pack hills.png -o map.pack --effort fast");
    assert!(report["meshes"].as_u64() > Some(10) && summary.contains("map.pack"), "{summary}");
    assert_eq!(report["bytes"], folder.read("map.pack").len());
    run(&folder, "pack cube.obj --height hills.png -o model.pack --effort fast --threads 1");
    assert!(folder.read("map.pack") == folder.read("model.pack"));
    run(&folder, "pack hills.png --terrain -o terrain.pack");

    for scene in ["cube.obj --height hills.png --height-scale 0.2", "hills.png"] {
        let line = format!("render {scene} --size 160x90 -o out.png --pack map.pack --pack terrain.pack");
        let (report, summary) = run(&folder, &line);
        assert!(report["unpacked_patches"].as_u64() > Some(0) && report["meshed_patches"] == 0, "{summary}");
        assert!(report["pixel_error"].as_f64() <= Some(1.0) && !summary.contains("warning"), "{summary}");
    }
    let (_, summary) = run(&folder, "render hills.png --invert --size 160x90 -o out.png --pack terrain.pack");
    assert!(summary.contains("warning: no patch came from a pack"), "{summary}");
}

#[test]
fn failures_name_their_file_or_flag() {
    let folder = workplace();
    refused(&folder, "pack cube.obj -o a.pack", 2, &["cube.obj", "--height"]);
    refused(&folder, "pack hills.png -o a.pack --finest 2", 2, &["--finest", "up to 1"]);
    refused(&folder, "pack hills.png -o a.pack --uv-scale 2", 2, &["--uv-scale", "for models"]);
    refused(&folder, "pack hills.png -o hills.png", 2, &["hills.png", "also an input"]);
    refused(&folder, "pack hills.png lost.png -o a.pack", 1, &["lost.png", "no such file"]);

    run(&folder, "pack hills.png -o a.pack --finest 0.2");
    folder.write("short.pack", &folder.read("a.pack")[..200]);
    refused(&folder, "render hills.png -o out.png --pack short.pack", 1, &["short.pack", "cut short", "again"]);
    refused(&folder, "render hills.png -o out.png --pack colors.png", 1, &["colors.png", "not a pack"]);
    refused(&folder, "render hills.png -o out.png --pack lost.pack", 1, &["lost.pack", "no such file"]);
}

#[test]
fn the_library_saves_what_it_opened_and_reads_no_file_past_the_limit() {
    let folder = workplace();
    run(&folder, "pack hills.png -o a.pack --finest 0.2");
    Pack::open(folder.path("a.pack")).unwrap().save(folder.path("b.pack")).unwrap();
    assert!(folder.read("a.pack") == folder.read("b.pack"));
    let file = std::fs::File::create(folder.path("huge.pack")).unwrap();
    file.set_len(limits::PACK_BYTES as u64 + 1).unwrap();
    assert_refused(Pack::open(folder.path("huge.pack")), ErrorKind::LimitExceeded, &["huge.pack"]);
}

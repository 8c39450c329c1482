//! `basrelief render --renderer gpu`.

use super::assert_alike;
use crate::cli::{command, refused, run, workplace};

const WALL: &str = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nvt 0 0\nvt 2 0\nvt 2 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";

#[test]
fn the_wall_and_the_mountain_match_the_software_renderer() {
    let folder = workplace();
    folder.write("wall.obj", WALL);
    for name in ["bricks_height.png", "bricks_color.jpg", "mountain_height.png", "mountain_color.jpg"] {
        folder.write(name, std::fs::read(format!("{}/data/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap());
    }
    let scenes = [
        ("wall", "wall.obj --height bricks_height.png --color bricks_color.jpg --height-scale 0.04 --eye 0,0.6,0.6"),
        ("mountain", "mountain_height.png --color mountain_color.jpg --height-scale 190 --eye 560,260,1150 --shadows"),
    ];
    for (name, scene) in scenes {
        let [(_, cpu), (json, gpu)] = ["cpu", "gpu"].map(|renderer| {
            let line =
                format!("render {scene} --size 640x360 --effort fast --frames 2 --renderer {renderer} -o out.png");
            (run(&folder, &line).0, image::open(folder.path("out.png")).unwrap().into_rgba8())
        });
        assert!(assert_alike(name, &cpu, &gpu) < 0.02);
        assert!(json["triangles"].as_u64() > Some(5000) && json["draw_calls"].as_u64() > Some(0), "{json}");
        assert!(json.get("clipped_triangles").is_none() && json["gpu_ms"].as_f64() > Some(0.0), "{json}");
        assert!(json["uploaded_bytes"] == 0 && json["adapter"].is_string(), "{json}");
    }
}

#[test]
fn what_the_gpu_cannot_do_is_refused() {
    let folder = workplace();
    let line = |flags: &str| format!("render hills.png -o out.png --size 320x200 {flags}");
    refused(&folder, &line("--renderer gpu --gpu-mib 0.001"), 2, &["--gpu-mib", "raise it"]);
    refused(&folder, &line("--renderer gpu --size 16384x1 --samples 16"), 1, &["65536x4", "fewer"]);
    refused(&folder, &line("--gpu-mib 8"), 2, &["--renderer gpu"]);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_adapter_the_error_says_what_to_install() {
    let folder = workplace();
    let drivers = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, folder.path("none.json")));
    let output = command(&folder, "render hills.png -o out.png --renderer gpu").envs(drivers).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && message.contains("mesa-vulkan-drivers"), "{message}");
    assert!(!folder.path("out.png").exists());
}

//! A run that exceeds a limit or fills the disk fails with an error, and is not killed.
#![cfg(target_os = "linux")]

use super::*;

/// Runs `line` with 1 GiB of memory, 20 s of processor time and files of at most 32 KiB.
fn under_caps(folder: &Folder, line: &str) -> (std::process::ExitStatus, String) {
    let script = format!("ulimit -v 1048576; ulimit -t 20; ulimit -f 64; exec \"$0\" {line} --threads 2");
    let mut shell = Command::new("sh");
    let output = shell.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_basrelief")]).output();
    let Output { status, stderr, .. } = output.unwrap();
    (status, String::from_utf8_lossy(&stderr).into())
}

#[track_caller]
fn refused_under_caps(folder: &Folder, line: &str, words: &[&str]) {
    let (before, (status, message)) = (folder.names(), under_caps(folder, line));
    assert!(matches!(status.code(), Some(1 | 2)), "{line}: {status}: {message}");
    assert!(words.iter().all(|word| message.contains(word)), "{line}: {message}");
    assert_eq!(folder.names(), before, "{line}");
}

#[test]
fn a_tiny_file_that_asks_for_too_much() {
    let folder = workplace();
    for (repeats, word) in [("1e6", "repeats"), ("9e4", "limit"), ("1000", "limit")] {
        let floor =
            format!("v 0 0 0\nv 0 0 1\nv 1 0 1\nvt 0 1\nvt 0 -{repeats}\nvt {repeats} -{repeats}\nf 1/1 2/2 3/3\n");
        folder.write("floor.obj", floor);
        let scene = "floor.obj --height hills.png --height-scale 0.1";
        refused_under_caps(&folder, &format!("bake {scene} --error 0 -o out.glb"), &["floor.obj", word]);
        refused_under_caps(&folder, &format!("render {scene} --pixel-error 0 -o out.png"), &["floor.obj", word]);
    }
}

#[test]
fn a_size_past_its_limit() {
    let folder = workplace();
    folder.write("huge.pgm", "P5 56541 39914 65535\n1234");
    refused_under_caps(&folder, "mesh huge.pgm -o out.ply", &["huge.pgm", "56541x39914"]);
    refused_under_caps(&folder, "mesh hills.png --border 30000 -o out.ply", &["60033"]);
    refused_under_caps(&folder, "mesh hills.png --max-triangles 201M -o out.ply", &["--max-triangles", "200000000"]);
    refused_under_caps(&folder, "render hills.png --size 16385x9 -o out.png", &["--size", "16384"]);
}

#[test]
fn a_disk_that_fills() {
    let folder = workplace();
    folder.write("kept.obj", "earlier work");
    let line = "bake cube.obj --height hills.png --color colors.png --error 0 -o kept.obj";
    refused_under_caps(&folder, line, &["kept.obj", "free some space"]);
    assert_eq!(folder.read("kept.obj"), b"earlier work");
}

#[test]
fn memory_that_runs_out_inside_the_limits() {
    let folder = workplace();
    refused_under_caps(&folder, "mesh hills.png --border 10000 -o out.ply", &["hills.png", "memory"]);
    refused_under_caps(&folder, "render hills.png --size 16384x16384 -o out.png", &["hills.png", "memory"]);
}

#[test]
fn a_job_too_large_for_the_memory_is_refused_with_the_flag_that_helps() {
    let folder = workplace();
    let cube = "bake cube.obj --height hills.png --uv-scale 100";
    for flags in ["", "--keep-nodes", "--max-triangles 20M"] {
        refused_under_caps(
            &folder,
            &format!("{cube} {flags} -o out.glb"),
            &["cube.obj", "limit is 1.00 GiB", "--max-triangles"],
        );
    }
    let mut rng = fastrand::Rng::with_seed(1);
    folder.write("noise.raw", std::iter::repeat_with(|| rng.u8(..)).take(2500 * 2500).collect::<Vec<u8>>());
    refused_under_caps(&folder, "mesh noise.raw --encoding r8 --error 0 -o out.ply", &["noise.raw", "--max-triangles"]);
    // With a small cap, no trial bake may build the large mesh.
    let (status, message) = under_caps(&folder, &format!("{cube} --max-triangles 200 --effort fast -o out.stl"));
    assert!(status.success(), "{message}");
}

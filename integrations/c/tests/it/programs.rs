//! A C program that checks its own results, against the library that these tests were built with.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

#[track_caller]
fn run(command: &mut Command) {
    let Output { status, stderr, .. } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {status}\n{}", String::from_utf8_lossy(&stderr));
}

#[test]
fn the_terrain_example_passes_its_checks() {
    let library: PathBuf = std::env::current_exe().unwrap().with_file_name("libbasrelief_c.so");
    let program: PathBuf = Path::new(env!("CARGO_TARGET_TMPDIR")).join("terrain");
    run(Command::new("cc")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", "-Iinclude"])
        .arg("examples/terrain.c")
        .arg(library)
        .args(["-lm", "-o"])
        .arg(&program));
    run(&mut Command::new(program));
}

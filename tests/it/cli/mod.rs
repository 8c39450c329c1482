//! The `basrelief` command, run as a user runs it.

mod bake;
mod failures;
mod layers;
mod limits;
mod mesh;
mod pack;
mod render;
#[cfg(unix)]
mod signals;

use std::process::{Command, Output};

use image::ImageFormat;
use serde_json::Value;

use crate::files::samples::*;

/// A folder with `hills.png` (33x17), `colors.png` and `cube.obj` in it.
pub fn workplace() -> Folder {
    let folder = Folder::new();
    folder.write("hills.png", encoded(hills(33, 17), ImageFormat::Png));
    let colors = image::RgbImage::from_fn(8, 8, |x, y| image::Rgb([255, 30 * x as u8, 30 * y as u8]));
    folder.write("colors.png", encoded(colors, ImageFormat::Png));
    folder.write("cube.obj", CUBE.replace("mtllib cube.mtl", ""));
    folder
}

/// The words of `line` are its arguments; a `~` stands for a space inside one.
pub fn command(folder: &Folder, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_basrelief"));
    command.current_dir(folder.path("")).args(line.split(' ').map(|word| word.replace('~', " ")));
    command
}

/// Runs a command that must succeed. Returns its JSON object and its summary.
#[track_caller]
pub fn run(folder: &Folder, line: &str) -> (Value, String) {
    let Output { status, stdout, stderr } = command(folder, line).arg("--json").output().unwrap();
    let summary = String::from_utf8(stderr).unwrap();
    assert!(status.success(), "{line}: {summary}");
    (serde_json::from_slice(&stdout).unwrap(), summary)
}

/// Runs a command that must fail with `code`, print `words`, and change nothing in the folder.
#[track_caller]
pub fn refused(folder: &Folder, line: &str, code: i32, words: &[&str]) {
    let contents = || folder.names().into_iter().map(|name| (folder.read(&name), name)).collect::<Vec<_>>();
    let before = contents();
    let Output { status, stdout, stderr } = command(folder, line).arg("--no-progress").output().unwrap();
    let message = String::from_utf8(stderr).unwrap();
    assert_eq!(status.code(), Some(code), "{line}: {message}");
    assert!(message.starts_with("error: ") && words.iter().all(|word| message.contains(word)), "{line}: {message}");
    assert!(stdout.is_empty() && contents() == before, "{line} left output");
}

/// The lowest and highest corner of an STL file.
fn bounds(folder: &Folder, name: &str) -> [[f32; 3]; 2] {
    let triangles = stl_triangles(&folder.read(name));
    let extreme = |pick: fn(f32, f32) -> f32| {
        [0, 1, 2].map(|axis| triangles.iter().flatten().map(|p| p[axis]).reduce(pick).unwrap())
    };
    [extreme(f32::min), extreme(f32::max)]
}

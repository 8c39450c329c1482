//! A run that fails says why, and leaves nothing behind.

use super::*;

#[test]
fn a_bad_flag_is_named() {
    let folder = workplace();
    folder.write("kept.ply", "earlier work");
    for flag in [
        "--error -1",
        "--error nan",
        "--error 0,5",
        "--height-scale inf",
        "--cell-size 0",
        "--max-triangles 50.000",
        "--max-triangles 1,5",
        "--threads 0",
        "--raw-size 33",
        "--blur 1000",
        "--longest-edge 0.1",
        "--hillshade shade.jpg",
        "--compress",
    ] {
        refused(&folder, &format!("mesh hills.png -o kept.ply {flag}"), 2, &[flag.split(' ').next().unwrap()]);
    }
}

#[test]
fn a_bad_file_is_named() {
    let folder = workplace();
    folder.write("kept.ply", "earlier work");
    folder.write("line.pgm", "P2 3 1 9 1 2 3\n");
    refused(&folder, "mesh gone.png -o kept.ply", 1, &["gone.png", "no such file"]);
    refused(&folder, "mesh colors.png -o kept.ply", 1, &["colors.png", "--channel"]);
    refused(&folder, "mesh line.pgm -o kept.ply", 1, &["line.pgm", "3x1"]);
    refused(&folder, "mesh cube.obj -o kept.ply", 2, &["cube.obj", "bake"]);
    refused(&folder, "mesh hills.png -o out.fbx", 2, &["out.fbx", ".glb"]);
    refused(&folder, "mesh hills.png -o no/out.ply", 1, &["out.ply", "folder"]);
    refused(&folder, "mesh hills.png -o kept.ply --hillshade ./hills.png", 2, &["hills.png", "also an input"]);
    // This one fails after the mesh has been staged.
    refused(&folder, "mesh hills.png -o kept.ply --hillshade a.png --normal-map a.png", 1, &["a.png", "same name"]);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = workplace();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut run = command(&folder, "mesh hills.png -o out.stl --json");
    assert!(run.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success());
    assert!(!stl_triangles(&folder.read("out.stl")).is_empty());
}

#[test]
fn the_range_that_a_message_names_is_accepted() {
    let folder = workplace();
    for flag in
        ["--gamma", "--error", "--height-scale", "--base", "--cell-size", "--blur", "--alpha-cutoff", "--threads"]
    {
        let said = |value: &str| {
            let line = format!("mesh hills.png --color colors.png -o out.ply {flag} {value}");
            String::from_utf8(command(&folder, &line).output().unwrap().stderr).unwrap()
        };
        let message = said("1e31");
        let range = message.split_once(" from ").and_then(|it| it.1.lines().next()?.split_once(" to "));
        let (low, high) = range.unwrap_or_else(|| panic!("{message}"));
        for end in [low, high] {
            assert!(!said(end).contains(&format!("from {low} to {high}")), "{flag} {end}: {}", said(end));
        }
    }
    refused(&folder, "render hills.png -o out.png --eye 1,2,1e31", 2, &["--eye", "to 1e30"]);
    // The usual nodata values of float files.
    for nodata in ["-3.4028235e38", "nan"] {
        run(&folder, &format!("mesh hills.png -o out.ply --nodata {nodata}"));
    }
}

#[test]
fn every_command_has_an_example_in_its_help() {
    let folder = Folder::new();
    let help = |line: &str| String::from_utf8(command(&folder, line).output().unwrap().stdout).unwrap();
    let overview = help("--help");
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names: Vec<&str> =
        listed.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help").collect();
    assert!(names.contains(&"mesh"));
    for name in names {
        let page = help(&format!("{name} --help"));
        assert!(
            page.split_once("Example").is_some_and(|(_, rest)| rest.contains(&format!("basrelief {name}"))),
            "{page}"
        );
    }
}

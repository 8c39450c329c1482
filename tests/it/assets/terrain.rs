//! Tiles of terrain, and files with Z up.

use basrelief::glam::{DVec2, DVec4, Vec4Swizzles};

use super::*;

/// Meshes two tiles of 33x33 samples that share a column, with this many more samples around each.
fn tiles(folder: &Folder, overlap: u32, flags: &str) -> [Seen; 2] {
    [0, 32].map(|left| {
        let side = 33 + 2 * overlap;
        let place = |at: u32| DVec2::new((left + at % side).into(), (at / side).into()) - f64::from(overlap);
        let height = |at: DVec2| 6.0 * (at.x / 5.0).sin() * (at.y / 7.0).cos() + (at.x * at.y).sin() / 4.0;
        let floats = (0..side * side).flat_map(|at| (height(place(at)) as f32).to_le_bytes());
        folder.write("tile.r32", floats.collect::<Vec<u8>>());
        run(folder, &format!("mesh tile.r32 -o tile.glb --lock-borders --error 0.3 --overlap {overlap} {flags}"));
        Seen::new(&folder.read("tile.glb"))
    })
}

#[test]
fn overlapping_tiles_shade_alike_along_their_border() {
    let folder = workplace();
    for flags in ["--normals triangles", "--normal-size 16", "--color colors.png", "--floor -20"] {
        let step = |overlap: u32| {
            let [west, east] = tiles(&folder, overlap, flags);
            let step =
                |z: f64| west.normal(&west.topmost([32.0 - 1e-7, z])).distance(east.normal(&east.topmost([1e-7, z])));
            (0..64).map(|half| step(f64::from(half) / 2.0 + 0.2)).fold(0.0, f64::max)
        };
        let (alone, overlapping) = (step(0), step(1));
        assert!(overlapping < 1e-4 && alone > 0.05, "{flags}: {overlapping} and {alone}");
    }
}

#[test]
fn a_colour_map_spans_the_overlap_too() {
    let [west, _] = tiles(&workplace(), 4, "--color colors.png");
    let part = &west.parts[0];
    for (position, uv) in part.attributes["POSITION"].iter().zip(&part.attributes["TEXCOORD_0"]) {
        assert!(uv.xy().abs_diff_eq((position.xz() + 4.0) / 40.0, 1e-6), "{position} {uv}");
    }
}

#[test]
fn z_up_turns_everything_a_quarter_about_x() {
    let folder = studio();
    Gltf::floor().save(&folder);
    folder.write("far.obj", FLOOR.replace("v 0 ", "v 4000000 ").replace("v 1 ", "v 4000001 "));
    for line in [
        "mesh hills.png --base 2",
        "mesh hills.png --quantize",
        "bake far.obj --height wave.png --quantize",
        "bake model.glb --height wave.png --keep-nodes",
    ] {
        let [plain, turned] = ["", " --up z"].map(|up| {
            run(&folder, &format!("{line} --effort fast -o out.glb{up}"));
            Seen::new(&folder.read("out.glb"))
        });
        assert_eq!(plain.parts.len(), turned.parts.len());
        for (plain, turned) in plain.parts.iter().zip(&turned.parts) {
            assert_eq!(plain.triangles, turned.triangles);
            for (name, values) in &plain.attributes {
                for (&from, &to) in values.iter().zip(&turned.attributes[name]) {
                    let right =
                        if name.starts_with("TEX") { from } else { DVec4::new(from.x, -from.z, from.y, from.w) };
                    assert!(to.abs_diff_eq(right, 1e-5), "{line}: {name} {to}, not {right}");
                }
            }
        }
    }
}

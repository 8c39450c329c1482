//! Levels of detail, and small files.

use basrelief::io::ModelReader;

use super::*;
use crate::pipeline::printable::faults;

#[test]
fn each_level_has_half_the_cap_and_says_when_to_show_it() {
    let folder = studio();
    write_map(&folder, "rough.png", [96, 96], |u, v| wave(3.0 * u, 2.0 * v) * wave(5.0 * v, 7.0 * u));
    for line in ["bake cube.obj --height rough.png", "mesh rough.png --base 1"] {
        let (report, _) = run(&folder, &format!("{line} --max-triangles 8000 --lods 3 --effort fast -o out.glb"));
        let coverage = Seen::new(&folder.read("out.glb")).root["nodes"][0]["extras"]["MSFT_screencoverage"].clone();
        let coverage: Vec<f64> = serde_json::from_value(coverage).unwrap();
        assert!(
            1.0 >= coverage[0] && coverage[0] > coverage[1] && coverage[1] > 0.0 && coverage[2] == 0.0,
            "{coverage:?}"
        );
        for (level, cap) in [8000, 4000, 2000].into_iter().enumerate() {
            let seen = Seen::new(&folder.read("out.glb"));
            let triangles = if level > 0 { seen.level(level) } else { seen }.triangles();
            assert!((cap / 10 * 9..=cap).contains(&triangles.len()), "{line}: {report}");
            assert!(report["levels"][level]["triangles"] == triangles.len() && faults(triangles) == [0, 0], "{line}");
        }
    }
    assert!(
        run(&folder, "bake cube.obj --height rough.png --max-triangles 30 --lods 5 -o out.glb")
            .1
            .contains("--lods stops at")
    );
}

#[test]
fn a_quantised_file_is_closed_within_its_error_and_smaller() {
    let folder = studio();
    for (line, scale) in [
        ("bake cube.obj --height wave.png --height-scale 0.1 --midlevel 0", 0.1),
        ("mesh wave.png --height-scale 10 --base 1", 10.0),
    ] {
        let size = |flags: &str| {
            let (report, _) =
                run(&folder, &format!("{line} --error {} --normals triangles -o out.glb{flags}", scale / 2000.0));
            (folder.read("out.glb").len(), report["max_error"].as_f64().unwrap())
        };
        let (packed, (both, _)) = (size(" --compress").0, size(" --compress --quantize"));
        let unpacked = ModelReader::new().open(folder.path("out.glb")).unwrap();
        let (plain, (quantised, error)) = (size("").0, size(" --quantize"));
        assert!(quantised * 10 < plain * 8 && both * 10 < packed * 7, "{line}: {plain} {quantised} {packed} {both}");

        let seen = Seen::new(&folder.read("out.glb"));
        assert!(faults(seen.triangles()) == [0, 0] && error <= scale / 2000.0);
        assert_eq!(unpacked.scene.polygons().count(), seen.triangles().len());
        for [column, row] in spots().map(|at| at.map(|share| (share * 48.0).floor())) {
            let [u, v] = [column, row].map(|at| (at + 0.5) / 48.0);
            let (at, lift) = if scale < 1.0 { ([u - 0.5, v - 0.5], 0.5) } else { ([column, row], 0.0) };
            assert!((seen.height(at) - lift - scale * wave(u, v)).abs() <= error + scale * 2e-5, "{line} at {at:?}");
            let hit = unpacked.scene.ground_at(at[0], at[1]).unwrap();
            assert!((hit.position().y - seen.height(at)).abs() < 1e-4);
            assert!(hit.uv().distance(seen.topmost(at).uv(&Value::Null)) < 1e-4);
        }
    }
}

#[test]
fn caps_are_used_where_counts_jump_and_errors_rise_in_order() {
    let folder = studio();
    folder.write("bricks.png", include_bytes!("../../../data/bricks_height.png"));
    let line = "bake cube.obj --height bricks.png --max-triangles 8000 --lods 3 --normal-size 1 -o out.glb";
    let (report, mut finer) = (run(&folder, line).0, 0.0);
    for (level, cap) in [8000, 4000, 2000].into_iter().enumerate() {
        let level = &report["levels"][level];
        assert!((cap / 10 * 9..=cap).contains(&level["triangles"].as_u64().unwrap()), "{report}");
        let error = level["max_error"].as_f64().unwrap();
        assert!(std::mem::replace(&mut finer, error) < error, "{report}");
    }
}

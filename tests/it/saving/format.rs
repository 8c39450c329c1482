//! Changes through `serde`.

use super::*;

/// Never regenerate this file: every later release must read it.
const VERSION_1: &str = include_str!("version-1.json");

/// The game that the sample file was saved from.
fn sample() -> Level {
    let mut level = Level::new();
    let scene = &mut level.scene;
    scene.write_heights(level.wall, [139, 35], 2, &[0.1, f32::NAN]).unwrap();
    scene.write_colors(level.wood, [8, 8], 1, &[[10, 20, 30, 40]]).unwrap();
    scene.write_weights(level.ground, 1, [2, 3], 1, &[0.3]).unwrap();
    let paint = Brush::colored(waves(3, 2), ColorMap::from_rgba8(1, 1, [200, 0, 0, 255]).unwrap()).unwrap();
    scene.set_instance_name(level.doors[1], "back door").unwrap();
    for stamp in [
        Stamp::cut(&bowl(), 0.3, 0.1).at([1.0 / 3.0, 1.0, 0.0], DVec3::Z).turn_degrees(40.0),
        Stamp::add(&paint, 0.2, 0.05).at([0.5, 0.5, 0.0], DVec3::Z).within(level.doors[0]).tint([0.1, 0.2, 0.3, 0.9]),
        Stamp::flatten(&bowl(), 0.4, 0.0).at([0.4, 0.6, 0.0], DVec3::Z).within(level.doors[1]).reach(0.25),
    ] {
        scene.add_stamp(stamp).unwrap();
    }
    level
}

fn through_cbor(changes: &Changes) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(changes, &mut bytes).unwrap();
    bytes
}

#[test]
fn a_saved_and_reloaded_world_gives_the_same_frame() {
    for seed in seeds(4) {
        let (rng, mut saved, mut loaded) = (&mut Rng::with_seed(seed), Level::new(), Level::new());
        (0..3).for_each(|_| saved.play(rng));
        saved.shoot(rng);
        loaded.doors_like(&saved);
        let (text, untouched) = (serde_json::to_string(&saved.scene.changes()).unwrap(), seen(&loaded.scene));
        loaded.scene.restore(&serde_json::from_str(&text).unwrap()).unwrap();
        let after = seen(&loaded.scene);
        assert!(after == seen(&saved.scene) && after != untouched, "seed {seed}");
        assert_eq!(serde_json::to_string(&loaded.scene.changes()).unwrap(), text);

        let binary: Changes = ciborium::from_reader(&*through_cbor(&saved.scene.changes())).unwrap();
        assert!(binary == saved.scene.changes());
    }
}

#[test]
fn version_1_is_still_read() {
    let mut loaded = Level::new();
    loaded.scene.set_instance_name(loaded.doors[1], "back door").unwrap();
    loaded.scene.restore(&serde_json::from_str(VERSION_1).unwrap()).unwrap();
    assert_eq!(loaded.scene.changes(), sample().scene.changes());
    assert!(all_values(&loaded.scene) == all_values(&sample().scene) && seen(&loaded.scene) == seen(&sample().scene));
}

#[test]
fn a_later_version_is_refused_for_being_one() {
    let error = serde_json::from_str::<Changes>(r#"{"version": 2, "materials": 7}"#).unwrap_err().to_string();
    assert!(error.contains("version 2") && error.contains("release"), "{error}");
    assert!(serde_json::from_str::<Changes>(&VERSION_1.replace("\"version\": 1,", "")).is_err());
}

#[test]
fn data_that_is_cut_short_is_refused() {
    let (text, bytes) = (VERSION_1.trim_end(), through_cbor(&sample().scene.changes()));
    assert!((0..text.len()).all(|end| serde_json::from_str::<Changes>(&text[..end]).is_err()));
    assert!((0..bytes.len()).all(|end| ciborium::from_reader::<Changes, _>(&bytes[..end]).is_err()));
}

#[test]
fn a_list_that_claims_to_be_endless_is_refused() {
    let mut bytes = through_cbor(&sample().scene.changes());
    let list = bytes.windows(6).position(|it| it == b"values").unwrap() + 6;
    // In CBOR, an array whose length is the next eight bytes.
    bytes.splice(list..list + 2, [0x9b, 0x0f, 0, 0, 0, 0, 0, 0, 0]);
    assert!(ciborium::from_reader::<Changes, _>(&*bytes).is_err());
}

#[test]
fn damaged_data_is_restored_whole_or_not_at_all() {
    let (mut level, bytes, mut outcomes) = (sample(), through_cbor(&sample().scene.changes()), [0; 3]);
    for seed in seeds(1500) {
        let (rng, is_text) = (&mut Rng::with_seed(seed), seed % 2 == 0);
        let mut damaged: Vec<u8> = if is_text { VERSION_1.into() } else { bytes.clone() };
        let place = rng.usize(..damaged.len());
        damaged[place] = if is_text { b"0123456789-eA/"[rng.usize(..14)] } else { rng.u8(..) };
        let read: Option<Changes> =
            if is_text { serde_json::from_slice(&damaged).ok() } else { ciborium::from_reader(&*damaged).ok() };
        let before = level.scene.changes();
        let outcome = read.map_or(0, |changes| if level.scene.restore(&changes).is_err() { 1 } else { 2 });
        assert!(outcome == 2 || level.scene.changes() == before, "seed {seed}");
        outcomes[outcome] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 0), "{outcomes:?}");
}

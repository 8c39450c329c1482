//! Changes, listed and restored.

use basrelief::changes::{Key, MapChanges, MaterialChanges};

use super::*;

#[test]
fn a_restored_level_is_the_one_that_was_saved() {
    for seed in seeds(4) {
        let (rng, mut saved, mut loaded) = (&mut Rng::with_seed(seed), Level::new(), Level::new());
        (0..3).for_each(|_| saved.play(rng));
        saved.shoot(rng);
        let (changes, mut player) = (saved.scene.changes(), Player::new());
        // Half of them load in the middle of another game.
        if seed % 2 == 1 {
            loaded.play(rng);
            loaded.shoot(rng);
        }
        loaded.doors_like(&saved);
        player.sees(&loaded.scene);
        loaded.scene.restore(&changes).unwrap();
        assert!(all_values(&loaded.scene) == all_values(&saved.scene), "seed {seed}");
        assert!(player.sees(&loaded.scene) == seen(&saved.scene) && loaded.scene.changes() == changes, "seed {seed}");

        loaded.scene.restore(&Changes::default()).unwrap();
        loaded.doors_like(&Level::new());
        assert!(player.sees(&loaded.scene) == seen(&Level::new().scene), "seed {seed}");
        assert_eq!(loaded.scene.changes(), Changes::default());
    }
}

fn heights_of(scene: &Scene) -> MapChanges<f32> {
    scene.changes().materials.remove(0).heights.unwrap()
}

#[test]
fn the_rectangles_cover_each_changed_block_once_and_no_other() {
    for seed in seeds(10) {
        let (rng, mut scene) = (&mut Rng::with_seed(seed), Scene::new());
        let [width, height] = [(); 2].map(|()| rng.u32(20..300));
        let id = scene.add_material(Material::new(waves(width, height))).unwrap();
        for _ in 0..30 {
            let (columns, rows) = (rng.u32(1..20), rng.usize(1..20));
            let values = vec![rng.f32(); columns as usize * rows];
            scene.write_heights(id, [rng.u32(..width), rng.u32(..height)], columns, &values).unwrap();
        }
        let (then, now) = (waves(width, height), scene.material(id).unwrap().heights().unwrap());
        let mut covers = vec![0; (width * height) as usize];
        for rectangle in heights_of(&scene).rectangles {
            for (index, value) in (0..).zip(rectangle.rows.values) {
                let (x, y) = (
                    rectangle.corner[0] + index % rectangle.rows.width,
                    rectangle.corner[1] + index / rectangle.rows.width,
                );
                assert_eq!(now.get(x, y), Some(value));
                covers[(y * width + x) as usize] += 1;
            }
        }
        for (index, count) in (0..).zip(covers) {
            let mut block = (0..64).map(|it| (index % width / 8 * 8 + it % 8, index / width / 8 * 8 + it / 8));
            assert_eq!(count, i32::from(block.any(|(x, y)| then.get(x, y) != now.get(x, y))), "seed {seed}");
        }
    }
}

#[test]
fn writes_to_one_place_are_one_rectangle_and_none_once_undone() {
    let mut scene = Scene::new();
    let id = scene.add_material(Material::new(HeightMap::from_fn(512, 512, |_, _| 0.0).unwrap())).unwrap();
    (1..500).for_each(|step| scene.write_heights(id, [126, 126], 4, &[step as f32 / 500.0; 16]).unwrap());
    let listed: Vec<_> =
        heights_of(&scene).rectangles.iter().map(|it| (it.corner, it.rows.width, it.rows.values.len())).collect();
    assert_eq!(listed, [([120, 120], 16, 256)]);
    scene.write_heights(id, [126, 126], 4, &[0.0; 16]).unwrap();
    assert_eq!(scene.changes(), Changes::default());
}

#[test]
fn changes_outlast_new_settings_but_not_a_new_map() {
    let Level { mut scene, wall, .. } = Level::new();
    scene.write_heights(wall, [3, 3], 1, &[0.9]).unwrap();
    scene.write_colors(wall, [3, 3], 1, &[[0; 4]]).unwrap();
    let mut changes = scene.changes();
    scene.set_material(wall, scene.material(wall).unwrap().clone().tint([0.5; 4])).unwrap();
    assert_eq!(scene.changes(), changes);
    scene.set_material(wall, scene.material(wall).unwrap().clone().height_map(waves(5, 5))).unwrap();
    changes.materials[0].heights = None;
    assert_eq!(scene.changes(), changes);
}

#[test]
fn restoring_what_a_scene_has_changes_no_piece() {
    let (mut level, mut player) = (Level::new(), Player::new());
    level.play(&mut Rng::with_seed(0));
    level.shoot(&mut Rng::with_seed(0));
    player.sees(&level.scene);
    level.scene.restore(&level.scene.changes()).unwrap();
    assert_eq!(player.0.frame(&level.scene, &view()).unwrap().appeared().count(), 0);
}

#[test]
fn materials_are_found_by_a_name_of_their_own_or_else_by_number() {
    let level = |names: &[&str]| {
        let mut scene = Scene::new();
        let ids = names.iter().map(|&name| scene.add_material(Material::new(level_map(0.0)).named(name)).unwrap());
        (ids.collect::<Vec<MaterialId>>(), scene)
    };
    let marks = |scene: &Scene| -> Vec<f32> {
        scene.materials().map(|(_, material)| material.heights().unwrap().get(0, 0).unwrap()).collect()
    };
    let (mut ids, mut saved) = level(&["", "", "twin", "twin", "own"]);
    // The next material reuses its slot, but not its number.
    saved.remove_material(ids.remove(0)).unwrap();
    ids.push(saved.add_material(Material::new(level_map(0.0))).unwrap());
    ids.iter().zip(1_u8..).for_each(|(&id, mark)| saved.write_heights(id, [0, 0], 1, &[mark.into()]).unwrap());
    let changes = saved.changes();
    assert!(changes.materials.iter().any(|it| it.material == Key::Name("own".into())));

    let (_, mut loaded) = level(&["own", "", "twin", "twin", "", ""]);
    loaded.restore(&changes).unwrap();
    assert_eq!(marks(&loaded), [4.0, 1.0, 2.0, 3.0, 0.0, 5.0]);
    refused(level(&["own", "", "", "", "own", ""]).1.restore(&changes), ErrorKind::Ambiguous, "material \"own\"");
    refused(level(&["own", "", "", ""]).1.restore(&changes), ErrorKind::StaleHandle, "material number 5");
}

#[test]
fn changes_that_do_not_fit_change_nothing() {
    let mut saved = Level::new();
    saved.scene.write_heights(saved.wall, [0, 0], 1, &[0.7]).unwrap();
    saved.scene.write_heights(saved.ground, [0, 0], 1, &[0.7]).unwrap();
    saved.scene.write_weights(saved.ground, 1, [0, 0], 1, &[0.7]).unwrap();
    let mut level = Level::new();
    level.play(&mut Rng::with_seed(0));
    let before = level.scene.changes();
    let mut check = |spoil: fn(&mut MaterialChanges), kind: ErrorKind, words: &str| {
        let mut changes = saved.scene.changes();
        spoil(&mut changes.materials[1]);
        refused(level.scene.restore(&changes), kind, words);
        assert_eq!(level.scene.changes(), before);
    };
    check(|it| it.material = Key::Number(u64::MAX), ErrorKind::StaleHandle, "has none");
    check(|it| it.weights[0].0 = 0, ErrorKind::InvalidMap, "weight map of layer 0");
    check(|it| it.weights[0].0 = usize::MAX, ErrorKind::InvalidMap, "has none");
    check(|it| it.weights[0].1.size = [u32::MAX; 2], ErrorKind::InvalidMap, "it is 8x8");
    check(|it| it.weights[0].1.rectangles[0].corner = [1, u32::MAX], ErrorKind::Corrupt, "inside 8x8");
    check(|it| it.weights[0].1.rectangles[0].rows.width = 0, ErrorKind::Corrupt, "0 wide");
    check(|it| it.weights[0].1.rectangles[0].rows.values.truncate(9), ErrorKind::Corrupt, "9 values");
    check(|it| it.weights[0].1.rectangles[0].rows.values[0] = f32::NAN, ErrorKind::InvalidSetting, "weights");
    check(
        |it| it.heights.as_mut().unwrap().rectangles[0].rows.values[0] = 1e35,
        ErrorKind::InvalidSetting,
        "height map",
    );
    check(|it| it.colors = Some(MapChanges { size: [1; 2], rectangles: vec![] }), ErrorKind::InvalidMap, "colour map");
}

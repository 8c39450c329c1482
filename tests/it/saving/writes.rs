//! Writes across the border of a repeating map, and writes to colour maps.

use super::getters::scene_again;
use super::*;
use crate::counting::held_by_this_thread;

#[test]
fn a_write_lands_where_each_of_its_values_would() {
    for seed in seeds(12) {
        let (rng, mut scene) = (&mut Rng::with_seed(seed), Scene::new());
        let size = [(); 2].map(|()| [1, 7, 128, 150, 300][rng.usize(..5)]);
        let wrap = [(); 2].map(|()| [Wrap::Repeat, Wrap::Repeat, Wrap::Clamp, Wrap::Mirror][rng.usize(..4)]);
        let zeros = || HeightMap::from_fn(size[0], size[1], |_, _| 0.0).unwrap();
        let black = ColorMap::from_rgba8(size[0], size[1], vec![0; (size[0] * size[1] * 4) as usize]).unwrap();
        let layers = Layers::new([1.0; 2], [Layer::new(level_map(0.5), 1.0, 0.1).weights(zeros())]);
        let material = Material::new(zeros()).layers(layers).color_map(black).wrap_each(wrap[0], wrap[1]);
        let (id, mut wanted) = (scene.add_material(material).unwrap(), vec![0_u8; (size[0] * size[1]) as usize]);
        for _ in 0..12 {
            let (corner, sides) = (size.map(|side| rng.u32(..=side)), size.map(|side| rng.u32(1..=side + 1)));
            let bytes: Vec<u8> = (0..sides[0] * sides[1]).map(|_| rng.u8(..)).collect();
            let values: Vec<f32> = bytes.iter().map(|&byte| f32::from(byte) / 256.0).collect();
            let before = scene.material(id).unwrap().colors().unwrap().clone();
            let results = [
                scene.write_heights(id, corner, sides[0], &values),
                scene.write_weights(id, 0, corner, sides[0], &values),
                scene.write_colors(id, corner, sides[0], &bytes.iter().map(|&byte| [byte; 4]).collect::<Vec<_>>()),
            ];
            assert!(before.pixels().iter().map(|pixel| pixel[1]).eq(wanted.iter().copied()), "a clone was written to");
            let fits = (0..2).all(|axis| {
                let start = if wrap[axis] == Wrap::Repeat { 0 } else { corner[axis] };
                corner[axis] < size[axis] && start + sides[axis] <= size[axis]
            });
            assert_eq!(results.map(|it| it.err().map(|it| it.kind())), [(!fits).then_some(ErrorKind::InvalidMap); 3]);
            for (index, &byte) in (0..).zip(&bytes).filter(|_| fits) {
                let (x, y) = ((corner[0] + index % sides[0]) % size[0], (corner[1] + index / sides[0]) % size[1]);
                wanted[(y * size[0] + x) as usize] = byte;
            }
            let floats = wanted.iter().map(|&byte| Some((f32::from(byte) / 256.0).to_bits()));
            let pixels = wanted.iter().map(|&byte| Some(u32::from_le_bytes([byte; 4])));
            assert!(all_values(&scene).into_iter().eq(floats.clone().chain(floats).chain(pixels)), "seed {seed}");
        }
    }
}

#[test]
fn heights_cross_by_their_own_wrap_and_round_as_one_write() {
    let mut scene = Scene::new();
    let material = Material::new(waves(8, 8)).color_map(noise(&mut Rng::with_seed(0), 8, 8)).wrap(Wrap::Clamp);
    let id = scene.add_material(material.height_wrap(Wrap::Repeat, Wrap::Clamp)).unwrap();
    refused(scene.write_colors(id, [7, 0], 2, &[[0; 4]; 2]), ErrorKind::InvalidMap, "inside 8x8");
    refused(scene.write_heights(id, [0, 7], 1, &[0.0; 2]), ErrorKind::InvalidMap, "only if the map repeats");
    scene.write_heights(id, [7, 0], 2, &[0.123_456_7, 2.0]).unwrap();
    let map = scene.material(id).unwrap().heights().unwrap();
    assert_eq!([map.get(7, 0), map.get(0, 0)], [Some(0.123_456_7), Some(2.0)]);
}

#[test]
fn a_played_scene_looks_like_one_that_was_built_so() {
    for seed in seeds(4) {
        let (rng, mut level, mut player) = (&mut Rng::with_seed(seed), Level::new(), Player::new());
        (0..seed % 2).for_each(|_| level.shoot(rng));
        let mut before = player.sees(&level.scene);
        for round in 0..3 {
            level.play(rng);
            let after = player.sees(&level.scene);
            assert!(after != before && after == seen(&scene_again(&level.scene)), "seed {seed}, round {round}");
            before = after;
        }
    }
}

#[test]
fn holes_open_and_close_with_the_alpha() {
    for (seed, wrap) in seeds(6).zip([Wrap::Repeat, Wrap::Clamp].into_iter().cycle()) {
        let (rng, mut scene, mut player) = (&mut Rng::with_seed(seed), Scene::new(), Player::new());
        let [width, height] = [(); 2].map(|()| rng.u32(6..30));
        let material = [Material::plain(), Material::new(waves(19, 23)), Material::terrain(waves(40, 31))];
        let material = material[seed as usize % 3].clone().height_scale(0.1).wrap(wrap).alpha_cutoff(0.5);
        let id = scene.add_material(material.color_map(noise(rng, width, height))).unwrap();
        scene.add_polygon(Polygon::quad([0.0; 3], DVec3::X * 4.0, DVec3::Y * 2.0, [1.0; 2]), id).unwrap();
        let spare = if wrap == Wrap::Repeat { 0 } else { 2 };
        let corners = [(); 3].map(|()| [rng.u32(..width - spare), rng.u32(..height - spare)]);
        let closed = player.sees(&scene).0;
        for alpha in [0, 200] {
            for corner in corners {
                scene.write_colors(id, corner, 3, &[[9, 9, 9, alpha]; 9]).unwrap();
                assert!(player.sees(&scene) == seen(&scene_again(&scene)), "seed {seed}, {corner:?}, {alpha}");
            }
            assert_eq!(player.sees(&scene).0 == closed, alpha == 200);
        }
    }
}

#[test]
fn paint_builds_no_patch_and_spares_a_snapshot() {
    let (mut level, mut player) = (Level::new(), Player::new());
    level.scene.write_colors(level.wall, [0, 0], 1, &[[0; 4]]).unwrap();
    let before = player.sees(&level.scene).1;
    let snapshot = player.0.frame(&level.scene, &view()).unwrap().snapshot();
    for id in [level.wall, level.wood] {
        level.scene.write_colors(id, [2, 2], 5, &[[255; 4]; 25]).unwrap();
    }
    assert_eq!(player.0.frame(&level.scene, &view()).unwrap().appeared().count(), 0);
    let mut picture = player.sees(&level.scene).1;
    assert!(picture != before);
    player.1.draw(&snapshot.frame(), &mut picture).unwrap();
    assert!(picture == before);
}

#[test]
fn a_small_write_copies_little_of_a_large_colour_map() {
    let map = ColorMap::from_rgba8(2048, 2048, vec![255; 2048 * 2048 * 4]).unwrap();
    let mut scene = Scene::new();
    let id = scene.add_material(Material::plain().color_map(map.clone())).unwrap();
    let before = held_by_this_thread();
    for step in 0..200 {
        scene.write_colors(id, [1000, 1000], 4, &[[step; 4]; 16]).unwrap();
    }
    assert!(held_by_this_thread() - before < 100_000);
    let written = scene.material(id).unwrap().colors().unwrap();
    assert_eq!(
        [written.get(1003, 1003), map.get(1003, 1003), map.get(2048, 0)],
        [Some([199; 4]), Some([255; 4]), None]
    );
}

#[test]
fn a_refused_colour_write_paints_nothing() {
    let (mut scene, mut map) = (Scene::new(), noise(&mut Rng::with_seed(0), 8, 8));
    refused(map.write([7, 0], 2, &[[0; 4]; 2]), ErrorKind::InvalidMap, "inside 8x8");
    let material = Material::new(waves(8, 8)).color_map(map).alpha_cutoff(0.5);
    let [id, plain] = [material, Material::plain()].map(|it| scene.add_material(it).unwrap());
    scene
        .add_polygon(Polygon::ground([1.0; 2]).height_uvs([[0.0, 0.0], [2.0, 0.0], [2.0, 2.0], [0.0, 2.0]]), id)
        .unwrap();
    let before = all_values(&scene);
    refused(scene.write_colors(id, [1, 1], 1, &[[0; 4]]), ErrorKind::InvalidSetting, "different coordinates");
    refused(scene.write_colors(plain, [0, 0], 1, &[[0; 4]]), ErrorKind::InvalidMap, "no colour map");
    for (corner, width, count) in
        [([0, 0], 0, 0), ([0, 0], 0, 4), ([0, 0], 3, 4), ([u32::MAX; 2], 1, 1), ([0, 0], 9, 9)]
    {
        refused(scene.write_colors(id, corner, width, &vec![[255; 4]; count]), ErrorKind::InvalidMap, "colour edit");
    }
    assert!(all_values(&scene) == before);
}

#[cfg(feature = "io")]
#[test]
fn a_baked_file_has_the_paint_and_not_the_file_that_was_painted_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    noise(&mut Rng::with_seed(0), 8, 8).save_png(path("given.png")).unwrap();
    let mut map = ColorMap::open(path("given.png")).unwrap();
    map.write([2, 3], 1, &[[1, 2, 3, 255]]).unwrap();
    io::MeshWriter::new(&seen(&Level::new().scene).0).color_map(&map).save(path("out.obj")).unwrap();
    let files = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path());
    let pictures = files.filter(|file| *file != path("given.png")).filter_map(|file| ColorMap::open(file).ok());
    assert!(pictures.into_iter().any(|picture| picture.pixels() == map.pixels()));
}

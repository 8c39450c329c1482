//! Frames from packs keep every guarantee.

use basrelief::glam::{DVec3, Vec3};
use basrelief::*;
use fastrand::Rng;

use super::engine::Engine;
use super::guarantees::{ground, over};
use super::level::{seeds, solid};
use super::world::*;

pub fn pack_of(scene: &Scene, finest: f64) -> Pack {
    Packer::new().effort(Effort::Fast).finest(finest).pack(scene.materials().map(|(_, material)| material)).unwrap()
}

pub fn with_packs<'a>(packs: impl IntoIterator<Item = &'a Pack>) -> Tessellator {
    let mut tessellator = quick();
    packs.into_iter().for_each(|pack| tessellator.add_pack(pack));
    tessellator
}

#[track_caller]
fn assert_bounded_and_closed(world: &World, size: Vec3, eye: Eye, tolerance: f64, tessellator: &mut Tessellator) {
    let frame = tessellator.frame(&world.scene, &eye.view().pixel_error(tolerance).culling(false)).unwrap();
    let (error, uncovered) = world.pixel_error(&frame, &eye);
    assert!(error <= frame.error() + 0.02 && frame.error() <= tolerance, "{error} {frame:?} {tolerance} {eye:?}");
    assert_eq!(uncovered, 0, "{eye:?}");
    assert_eq!(inner_open_edges([&whole(&frame)], Vec3::ZERO, size), [[Vec3::ZERO; 2]; 0], "{eye:?}");
}

#[test]
fn ground_keeps_to_the_pixel_error_and_has_no_cracks() {
    let (mut unpacked, mut meshed) = (0, 0);
    for seed in seeds(12) {
        let rng = &mut Rng::with_seed(seed);
        let (world, size) = ground(rng);
        let mut tessellator = with_packs([&pack_of(&world.scene, 0.04)]).cache_bytes(60_000);
        for _ in 0..3 {
            assert_bounded_and_closed(&world, size, over(rng, size), between(rng, 0.3, 4.0), &mut tessellator);
        }
        let stats = tessellator.cache_stats();
        assert!(stats.peak_bytes <= 60_000);
        (unpacked, meshed) = (unpacked + stats.unpacked, meshed + stats.meshed);
    }
    assert!(unpacked > 200 && meshed > 20, "{unpacked} beside {meshed}");
}

#[test]
fn mitred_and_curved_models_keep_to_the_pixel_error_and_stay_closed() {
    let mut unpacked = 0;
    for seed in seeds(16) {
        let rng = &mut Rng::with_seed(seed);
        let midlevel = if seed % 2 == 0 { 0.0 } else { rng.f64() };
        let world = World::closed(rng, midlevel);
        let mut tessellator = with_packs([&pack_of(&world.scene, 0.03)]);
        for _ in 0..2 {
            let eye = Eye::orbiting(rng);
            let frame = tessellator.frame(&world.scene, &eye.view().culling(false)).unwrap();
            assert_eq!(open_edges([&whole(&frame)]), [[Vec3::ZERO; 2]; 0], "{seed}");
            // At any other midlevel, mitres cut samples away.
            let (error, uncovered) = if midlevel == 0.0 { world.pixel_error(&frame, &eye) } else { (0.0, 0) };
            assert!(
                error <= frame.error() + 0.02 && frame.error() <= 1.0 && uncovered == 0,
                "{seed}: {error} {frame:?}"
            );
        }
        unpacked += tessellator.cache_stats().unpacked;
    }
    assert!(unpacked > 500, "{unpacked}");
}

#[test]
fn a_pack_at_best_spares_a_default_tessellator_all_meshing() {
    let relief = Material::new(rough_map(&mut Rng::with_seed(1), 64, 64));
    let pack = Packer::new().pack([&relief]).unwrap();
    let flat = Polygon::quad([0.0; 3], DVec3::X, DVec3::NEG_Z, [2.3, 1.7]);
    let normals = [[-0.6, 1.0, 0.6], [0.6, 1.0, 0.6], [0.6, 1.0, -0.6], [-0.6, 1.0, -0.6]];
    for polygon in [flat.clone(), flat.clone().normals(normals), flat.mask([0.3, 0.2, 0.2, 0.3])] {
        let mut scene = Scene::new();
        let relief = relief.clone().height_scale(-0.1).midlevel(0.8).edge_fade(0.3);
        let [relief, plain] = [relief, Material::plain()].map(|material| scene.add_material(material).unwrap());
        scene.add_polygon(polygon, relief).unwrap();
        scene.add_polygon(Polygon::quad(DVec3::NEG_Z, DVec3::X, DVec3::Y, [1.0; 2]), plain).unwrap();
        let mut tessellator = Tessellator::new();
        tessellator.add_pack(&pack);
        for prefilter in [false, true] {
            let view = View::look_at([0.5, 0.8, 1.0], [0.5, 0.0, -0.5], SIZE).prefilter(prefilter);
            let frame = tessellator.frame(&scene, &view).unwrap();
            assert!(frame.error() <= 1.0 && frame.triangle_count() > 100, "{frame:?}");
        }
        let stats = tessellator.cache_stats();
        assert!(stats.unpacked > 0 && stats.meshed == 0, "{stats:?}");
    }
}

#[test]
fn a_frame_depends_on_its_packs_and_not_on_their_order_or_on_history() {
    for seed in seeds(4) {
        let (rng, scene) = (&mut Rng::with_seed(seed), solid(seed));
        let other = Packer::new().finest(0.2).pack(scene.materials().map(|(_, material)| material)).unwrap();
        let packs = [pack_of(&scene, 0.05), pack_of(&scene, 0.2), other];
        let (mut used, mut engine, mut added) = (quick().cache_bytes(50_000), Engine::default(), Vec::<usize>::new());
        let mut view = Eye::orbiting(rng).view();
        for step in 0..10 {
            let which = rng.usize(..packs.len());
            if step % 3 == 2 {
                view = Eye::orbiting(rng).view();
            } else if added.contains(&which) {
                used.remove_pack(&packs[which]);
                added.retain(|it| *it != which);
            } else {
                used.add_pack(&packs[which]);
                added.push(which);
            }
            let frame = used.frame(&scene, &view).unwrap();
            engine.follow(&frame, seed);
            engine.assert_equals(&frame, with_packs(added.iter().rev().map(|&it| &packs[it])), &scene, &view, seed);
        }
        assert!(used.cache_stats().unpacked > 0, "{seed}");
    }
}

#[test]
fn an_edited_tile_is_missed_and_still_meets_its_neighbours() {
    let (rng, mut world, size) = (&mut Rng::with_seed(3), World::default(), Vec3::new(599.0, 0.0, 59.0));
    let map = rough_map(rng, 600, 60);
    let material = world.terrain(map.clone(), 20.0, DVec3::ZERO);
    let pack = pack_of(&world.scene, 0.01);
    let eyes = [[300.0, 900.0, 1500.0], [260.0, 120.0, 200.0]].map(|at| Eye::new(at, [300.0, 0.0, 30.0]));
    for (eye, column) in eyes.into_iter().flat_map(|eye| [100, 256, 400].map(|column| (eye, column))) {
        let (mut used, mut engine, view) = (with_packs([&pack]), Engine::default(), eye.view().culling(false));
        for (value, is_missed) in [(3.0, true), (map.get(column, 7).unwrap(), false)] {
            engine.follow(&used.frame(&world.scene, &view).unwrap(), column);
            world.scene.write_heights(material, [column, 7], 1, &[value]).unwrap();
            let frame = used.frame(&world.scene, &view).unwrap();
            engine.follow(&frame, column);
            engine.assert_equals(&frame, with_packs([&pack]), &world.scene, &view, column);

            let mut fresh = with_packs([&pack]);
            assert_bounded_and_closed(&world, size, eye, 1.0, &mut fresh);
            assert_eq!(fresh.cache_stats().meshed > 0, is_missed, "{column}");
        }
    }
}

#[test]
fn the_pack_of_another_map_changes_nothing() {
    let (scene, view) = (solid(1), Eye::new([3.0, 2.0, 4.0], [0.0; 3]).view());
    let (mut tessellator, mut engine) = (with_packs([&pack_of(&solid(2), 0.1)]), Engine::default());
    let frame = tessellator.frame(&scene, &view).unwrap();
    engine.follow(&frame, ());
    engine.assert_fresh(&frame, &scene, &view, ());
    assert_eq!(tessellator.cache_stats().unpacked, 0);
}

#[test]
fn a_stream_settles_without_meshing() {
    let (scene, view) = (solid(1), Eye::new([3.0, 2.0, 4.0], [0.0; 3]).view().culling(false));
    let pool = HeldPool::default();
    let mut tessellator = pool.stream(with_packs([&pack_of(&scene, 0.01)]));
    assert!(pool.comes_to_rest(&mut tessellator, &scene, std::slice::from_ref(&view)));
    let frame = tessellator.frame(&scene, &view).unwrap();
    assert!(frame.error() <= 1.0 && open_edges([&whole(&frame)]).is_empty(), "{frame:?}");
    let stats = tessellator.cache_stats();
    assert!(stats.unpacked > 0 && stats.meshed == 0, "{stats:?}");
}

#[test]
fn a_pack_is_reported_while_it_is_added_and_freed_once_it_is_removed() {
    JobSystem::calling_thread().run(|| {
        let (scene, view) = (solid(1), Eye::new([3.0, 2.0, 4.0], [0.0; 3]).view());
        let pack = pack_of(&scene, 0.01);
        let (mut tessellator, bytes) = (with_packs([&pack, &pack]).cache_bytes(8 << 20), pack.as_bytes().len());
        tessellator.warm(&scene, &view).unwrap();
        assert!((bytes..bytes * 5 / 4).contains(&tessellator.cache_stats().pack_bytes));
        tessellator.remove_pack(&pack);
        let before = crate::counting::held_by_this_thread();
        drop(pack);
        assert!(before - crate::counting::held_by_this_thread() >= bytes as isize);
        assert!(tessellator.cache_stats().pack_bytes == 0 && tessellator.cache_stats().patches > 0);
    });
}

#[test]
fn a_packer_refuses_what_it_cannot_use_and_skips_what_needs_nothing() {
    let mut map = rough_map(&mut Rng::with_seed(0), 30, 30);
    let relief = Material::new(map.clone());
    for share in [0.0, -1.0, 1.5, f64::NAN] {
        assert_eq!(Packer::new().finest(share).pack([&relief]).unwrap_err().subject(), "finest");
    }
    let refused = Packer::new().pack([&relief.clone().height_scale(f64::INFINITY)]);
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::InvalidSetting);

    let (packer, done) = (Packer::new().effort(Effort::Fast).finest(1e-300), std::sync::Mutex::new(0.0_f32));
    let alone = packer.pack([&relief]).unwrap();
    map.write([3, 3], 1, &[f32::NAN]).unwrap();
    let all = [Material::plain(), Material::new(level_map(0.3)), Material::new(map), relief.clone(), relief];
    let note = |share: f32| _ = done.lock().map(|mut done| *done = done.max(share));
    assert!(packer.pack_with_progress(&all, note).unwrap().as_bytes() == alone.as_bytes() && alone.mesh_count() > 0);
    assert_eq!(done.into_inner().unwrap(), 1.0);
}

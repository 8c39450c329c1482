//! Stamps and other edits, in any order, give the same result as a new scene and a new tessellator.

use basrelief::glam::{DAffine3, DVec3};
use basrelief::*;
use fastrand::Rng;

use super::oracle::*;
use crate::pipeline::engine::Engine;
use crate::pipeline::level::{seeds, solid};
use crate::pipeline::world::*;

fn write_somewhere(rng: &mut Rng, scene: &mut Scene) {
    let (id, _) = scene.materials().find(|(_, it)| it.heights().is_some()).unwrap();
    scene.write_heights(id, [rng.u32(..2), rng.u32(..2)], 3, &[rng.f32() * 2.0; 9]).unwrap();
}

#[test]
fn a_waiting_frame_follows_stamps_as_they_come_and_go() {
    for seed in seeds(9) {
        let (mut scene, mut twin, rng) = (solid(seed), solid(seed), &mut Rng::with_seed(seed));
        let (mut tessellator, mut engine, mut view) = (quick(), Engine::default(), Eye::orbiting(rng).view());
        for step in 0..24 {
            let ids: Vec<StampId> = scene.stamps().map(|(id, _)| id).collect();
            match rng.u8(..8) {
                0 | 1 if !ids.is_empty() => scene.remove_stamp(ids[rng.usize(..ids.len())]).unwrap(),
                2 => [&mut scene, &mut twin].into_iter().for_each(|it| write_somewhere(&mut Rng::with_seed(step), it)),
                3 => view = Eye::new(direction(rng) * between(rng, 3.0, 20.0), direction(rng)).view(),
                4 => {
                    _ = scene
                        .add_stamp(Stamp::cut(&bowl(5), 0.4, 0.0).tint([1.0; 4]).at(direction(rng), direction(rng)))
                        .unwrap()
                }
                _ => _ = scene.add_stamp(shot(rng, &scene, 0.5)).unwrap(),
            }
            let frame = tessellator.frame(&scene, &view).unwrap();
            engine.follow(&frame, (seed, step));
            engine.assert_fresh(&frame, &scene, &view, (seed, step));
        }
        scene.stamps().for_each(|(_, stamp)| _ = twin.add_stamp(stamp.clone()).unwrap());
        let [own, other] = [&scene, &twin].map(|it| whole(&quick().frame(it, &view).unwrap()));
        assert!(own == other, "{seed}");
    }
}

#[test]
fn removing_every_stamp_gives_the_scene_back() {
    for seed in seeds(6) {
        let (mut scene, rng) = (solid(seed), &mut Rng::with_seed(seed));
        let (view, mut tessellator) = (Eye::new(direction(rng) * 4.0, DVec3::ZERO).view(), quick());
        let before = (whole(&tessellator.frame(&scene, &view).unwrap()), scene.bounds());
        let ids: Vec<StampId> = (0..12).map(|_| scene.add_stamp(shot(rng, &scene, 0.6)).unwrap()).collect();
        assert!(whole(&tessellator.frame(&scene, &view).unwrap()) != before.0);
        ids.into_iter().for_each(|id| scene.remove_stamp(id).unwrap());
        assert!((whole(&tessellator.frame(&scene, &view).unwrap()), scene.bounds()) == before, "{seed}");
    }
}

#[test]
fn a_stamp_builds_only_the_patches_that_it_touches() {
    let (mut scene, rng) = (Scene::new(), &mut Rng::with_seed(1));
    let bricks = scene.add_material(Material::new(rough_map(rng, 64, 64)).height_scale(0.03)).unwrap();
    scene
        .add_polygon(Polygon::quad([-6.0, -3.0, 0.0], [12.0, 0.0, 0.0], [0.0, 6.0, 0.0], [12.0, 6.0]), bricks)
        .unwrap();
    let (mut tessellator, view) = (quick(), View::look_at([0.0, 0.0, 3.0], DVec3::ZERO, [1920, 1080]));
    let pieces = tessellator.frame(&scene, &view).unwrap().piece_count();
    for point in [[0.3, 0.3, 0.0], [-1.7, 0.8, 0.0]].map(DVec3::from) {
        let built = tessellator.cache_stats().misses;
        scene.add_stamp(Stamp::cut(&bowl(15), 0.05, 0.04).at(point, DVec3::Z)).unwrap();
        let frame = tessellator.frame(&scene, &view).unwrap();
        let distance = |piece: Piece| point.clamp(piece.bounds().min(), piece.bounds().max()).distance(point);
        assert!(frame.appeared().all(|piece| distance(piece) < 1.2) && frame.appeared().count() * 4 < pieces);
        assert_eq!(tessellator.cache_stats().misses - built, 1);
    }
    // The other repeats are as they were.
    assert!(offset_at(&scene, 1.3, 0.3) - offset_at(&scene, 0.3, 0.3) > 0.039);
}

#[test]
fn a_stamp_belongs_to_its_place() {
    let (mut scene, polygon, paint) = plaster();
    let is_cut = |scene: &Scene, x: f64| (offset_at(scene, x, 0.0) + 0.1).abs() < 1e-9;
    let pad = Brush::new(level_map(1.0)).unwrap();
    for x in [0.0, 5.0] {
        scene.add_stamp(Stamp::cut(&pad, 0.2, 0.1).at([x, 0.0, 0.0], DVec3::Z)).unwrap();
    }
    scene.move_polygon(polygon, DAffine3::from_translation(DVec3::X * 0.5).to_cols_array_2d()).unwrap();
    assert!(is_cut(&scene, 0.0) && !is_cut(&scene, 0.5));
    scene.set_material(paint, Material::new(level_map(0.5))).unwrap();
    assert!(is_cut(&scene, 0.0));
    let model = scene.add_model(Model::new([(square().translate([5.0, 0.0, 0.0]), paint)]).unwrap()).unwrap();
    assert!(is_cut(&scene, 5.0));
    scene.set_polygon(model.polygon(0), square().translate([5.5, 0.0, 0.0]), paint).unwrap();
    scene.set_material(paint, Material::plain()).unwrap();
    assert!(is_cut(&scene, 5.0) && is_cut(&scene, 0.0));
    scene.remove_model(model).unwrap();
    assert!(!scene.is_blocked(&Ray::new([5.0, 0.0, 1.0], DVec3::NEG_Z).unwrap()));
}

#[test]
fn a_crater_in_a_ridge_hides_nothing() {
    let mut world = World::default();
    let ridge = HeightMap::from_fn(129, 129, |_, z| (20.0 - (z as f32 - 64.0).abs()).max(0.0)).unwrap();
    world.terrain(ridge, 1.0, DVec3::ZERO);
    let paint = world.scene.add_material(Material::plain()).unwrap();
    let sign = world.scene.add_polygon(square().translate([64.0, 8.0, 10.0]), paint).unwrap();
    let view = Eye::new([64.0, 8.0, 120.0], [64.0, 8.0, 10.0]).view().occlusion(true);
    let shows_sign = |scene: &Scene| quick().frame(scene, &view).unwrap().pieces().any(|it| it.polygon() == sign);
    assert!(!shows_sign(&world.scene));
    let pad = Brush::new(level_map(1.0)).unwrap();
    world.scene.add_stamp(Stamp::flatten(&pad, 30.0, 0.0).at([64.0, 0.0, 64.0], DVec3::Y)).unwrap();
    assert!(shows_sign(&world.scene));
}

//! A stream shows a stamp at once, and keeps the relief under it meanwhile.

use basrelief::glam::{DAffine3, DVec3};
use basrelief::*;
use fastrand::Rng;

use super::oracle::*;
use crate::pipeline::engine::Engine;
use crate::pipeline::level::{seeds, solid};
use crate::pipeline::world::*;

/// The spread of the offsets of a wall's vertices around a point, and the lowest of them.
fn relief_near(frame: &Frame, point: DVec3) -> (f64, f64) {
    let places = (0..121).map(|it| point + DVec3::new(f64::from(it % 11 - 5), f64::from(it / 11 - 5), 0.0) * 0.04);
    let found = found_on(corners(&whole(frame)), &places.collect::<Vec<_>>());
    let offsets = || found.iter().map(|point| point.expect("it is covered").z);
    (offsets().fold(-1.0, f64::max) - offsets().fold(1.0, f64::min), found[60].unwrap().z)
}

#[test]
fn a_stamp_shows_after_one_round_of_jobs_and_the_wall_is_never_flat() {
    for (is_instance, distance, side) in [(false, 0.6, 64), (false, 4.0, 600), (true, 0.8, 64), (true, 9.0, 64)] {
        let (mut scene, pool, point) = (Scene::new(), HeldPool::default(), DVec3::new(0.13, 0.21, 0.0));
        let waves =
            |x: u32, y: u32| 0.5 + 0.5 * (x as f32 * 25.0 / side as f32).sin() * (y as f32 * 19.0 / side as f32).cos();
        let bricks = Material::new(HeightMap::from_fn(side, side, waves).unwrap()).height_scale(0.2);
        let bricks = scene.add_material(bricks).unwrap();
        if is_instance {
            let prototype = scene.add_prototype(Prototype::new([(square(), bricks)]).unwrap()).unwrap();
            scene.add_instance(prototype, DAffine3::IDENTITY.to_cols_array_2d()).unwrap();
        } else {
            scene.add_polygon(square(), bricks).unwrap();
        }
        let view = Eye::new(point + DVec3::Z * distance, point).view();
        let mut tessellator = pool.stream(Tessellator::new());
        assert!(pool.comes_to_rest(&mut tessellator, &scene, std::slice::from_ref(&view)));
        let (spread, before) = relief_near(&tessellator.frame(&scene, &view).unwrap(), point);
        let hit = scene.cast_ray(&Ray::new(point + DVec3::Z, DVec3::NEG_Z).unwrap()).unwrap();
        let hole = scene.add_stamp(Stamp::cut(&bowl(15), 0.03, 0.3).on(&hit)).unwrap();
        for is_removed in [false, true] {
            for _ in 0..3 {
                let frame = tessellator.frame(&scene, &view).unwrap();
                assert!(relief_near(&frame, point).0 > 0.7 * spread, "{is_instance} {distance}");
                assert!(frame.error() > 1.0 || frame.pending_patches() == 0);
            }
            pool.run();
            let sunk = before - relief_near(&tessellator.frame(&scene, &view).unwrap(), point).1;
            assert_eq!(sunk < 0.15, is_removed, "{is_instance} {distance}: {sunk}");
            if !is_removed {
                scene.remove_stamp(hole).unwrap();
            }
        }
    }
}

#[test]
fn a_stream_under_fire_stays_closed_and_comes_to_rest() {
    for seed in seeds(6) {
        let (mut scene, rng, pool) = (solid(seed), &mut Rng::with_seed(seed), HeldPool::default());
        let (mut tessellator, mut engine) = (pool.stream(quick()), Engine::default());
        let view = Eye::new(direction(rng) * between(rng, 3.0, 6.0), DVec3::ZERO).view().culling(false);
        for step in 0..30 {
            let oldest = scene.stamps().next().map(|(id, _)| id);
            match oldest.filter(|_| rng.u8(..3) == 0) {
                Some(id) => scene.remove_stamp(id).unwrap(),
                None => _ = scene.add_stamp(shot(rng, &scene, 0.4)).unwrap(),
            }
            engine.follow(&tessellator.frame(&scene, &view).unwrap(), (seed, step));
            assert!(open_edges(engine.meshes()).is_empty(), "{seed} {step}");
            if rng.bool() {
                pool.run();
            }
        }
        assert!(pool.comes_to_rest(&mut tessellator, &scene, std::slice::from_ref(&view)), "{seed}");
        assert!(tessellator.frame(&scene, &view).unwrap().error() <= 1.0, "{seed}");
    }
}

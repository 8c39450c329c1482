//! A camera that walks over wide ground, with culling on: large patches, the retained cut, and streaming's caps.

use std::time::Duration;

use basrelief::glam::{DVec2, DVec3, Vec3};
use basrelief::*;
use fastrand::Rng;

use super::engine::Engine;
use super::level::seeds;
use super::world::*;
use crate::counting::{allocations_by_this_thread, held_by_this_thread};

/// Tiling waves with a step and some spikes. They are so shallow that no patch faces away from the camera.
fn paving(world: &mut World, rng: &mut Rng, side: u32) -> Look {
    let wrap = [Wrap::Repeat, Wrap::Mirror][rng.usize(..2)];
    world.look(rough_map(rng, side, side - 20), 0.04, 0.5, wrap)
}

/// Squares of side 4 along the z axis. Each has about 600 samples a side, in tiles that it cuts at some angle.
fn road(rng: &mut Rng, squares: u32) -> World {
    let mut world = World::default();
    let (side, turn) = ([150, 300, 560][rng.usize(..3)], DVec2::from_angle(f64::from(rng.u8(..2)) * rng.f64()));
    let look = paving(&mut world, rng, side);
    for square in 0..squares {
        let corners = [DVec3::ZERO, DVec3::Z, DVec3::X].map(|it| (it + DVec3::Z * f64::from(square)) * 4.0);
        let uvs = corners.map(|at| turn.rotate(DVec2::new(at.x, at.z)) * 150.0 / f64::from(side));
        world.quad(&look, corners, uvs, rng.bool());
    }
    world
}

/// A camera that moves along the road, and looks from side to side.
fn walker(step: u32) -> Eye {
    let (at, turn) = (DVec3::new(2.0, 1.0, 0.04 * f64::from(step) - 1.0), (f64::from(step) * 0.07).sin() * 1.3);
    Eye::new(at, at + DVec3::new(turn.sin(), -0.4, turn.cos()))
}

#[track_caller]
fn assert_no_cracks(engine: &Engine, eye: &Eye, length: f32, name: impl std::fmt::Debug) {
    let open = inner_open_edges(engine.meshes(), Vec3::ZERO, Vec3::new(4.0, 0.0, length));
    let seen: Vec<_> = open.iter().filter(|edge| edge.iter().all(|end| eye.sees(end.as_dvec3()))).collect();
    assert!(seen.is_empty(), "{name:?}: {seen:?}");
}

#[test]
fn large_and_trimmed_patches_keep_to_the_pixel_error() {
    for seed in seeds(4) {
        let rng = &mut Rng::with_seed(seed);
        let (world, mut tessellator) = (road(rng, 1), quick());
        let eye = Eye::new([2.0, 4.0, -between(rng, 14.0, 20.0)], [2.0, 0.0, 2.0]);
        let frame = tessellator.frame(&world.scene, &eye.view().pixel_error(0.05)).unwrap();
        let (error, uncovered) = world.pixel_error(&frame, &eye);
        assert!(error <= frame.error() + 0.002 && frame.error() <= 0.05 && uncovered == 0, "{seed}: {error} {frame:?}");
        assert!(inner_open_edges([&whole(&frame)], Vec3::ZERO, Vec3::splat(4.0)).is_empty(), "{seed}");
        let span =
            |mesh: Mesh| mesh.positions.iter().map(|at| at[0]).fold([9.0, 0.0], |[a, b], x| [x.min(a), x.max(b)]);
        let patches = frame.pieces().map(|piece| expanded(&piece)).filter(|mesh| mesh.triangles.len() > 100);
        assert!(patches.map(span).any(|[low, high]| (high - low) * 150.0 > 257.0), "{seed}");
    }
}

#[test]
fn a_streamed_walk_has_no_holes_or_cracks_and_admits_its_error() {
    for seed in seeds(2) {
        let (rng, pool) = (&mut Rng::with_seed(seed), HeldPool::default());
        let (world, mut tessellator, mut engine) = (road(rng, 2), pool.stream(quick()), Engine::default());
        for step in 0..120 {
            let eye = walker(step);
            let frame = tessellator.frame(&world.scene, &eye.view().pixel_error(0.7)).unwrap();
            engine.follow(&frame, (seed, step));
            assert_no_cracks(&engine, &eye, 8.0, (seed, step));
            assert!(frame.pending_patches() > 0 || frame.error() <= 0.7, "{seed}: {step} {frame:?}");
            if step % 40 == 38 {
                let (error, uncovered) = world.pixel_error(&frame, &eye);
                assert!(error <= frame.error() + 0.02 && uncovered == 0, "{seed}: {step} {error} {uncovered}");
            }
            if rng.bool() {
                pool.run();
            }
        }
    }
}

/// So many polygons change level at once that some must wait for later frames.
#[test]
fn a_rush_over_many_polygons_keeps_its_tolerance_and_settles() {
    let (mut world, pool) = (World::default(), HeldPool::default());
    let look = world.look(rough_map(&mut Rng::with_seed(0), 6, 6), 0.03, 0.5, Wrap::Repeat);
    for (x, z) in (0..40).flat_map(|x| (0..80).map(move |z| (f64::from(x), f64::from(z)))) {
        let corners = [DVec3::ZERO, DVec3::Z, DVec3::X].map(|it| (it + DVec3::new(x, 0.0, z)) / 10.0);
        world.quad(&look, corners, corners.map(|at| DVec2::new(at.x, at.z) * 10.0), false);
    }
    let (mut tessellator, mut engine) = (pool.stream(quick()), Engine::default());
    let eye = |step: u32| Eye::new([2.0, 2.0 + 0.25 * f64::from(step.abs_diff(10)), -3.0], [2.0, 0.0, 4.0]);
    let view = |step: u32| eye(step).view().pixel_error(0.1);
    (0..=10).rev().for_each(|step| tessellator.warm(&world.scene, &view(step)).unwrap());
    for step in 0..=20 {
        let frame = tessellator.frame(&world.scene, &view(step)).unwrap();
        engine.follow(&frame, step);
        assert_no_cracks(&engine, &eye(step), 8.0, step);
        assert!(frame.pending_patches() > 0 || frame.error() <= 0.1, "{step}: {frame:?}");
        pool.run();
    }
    assert!(pool.comes_to_rest(&mut tessellator, &world.scene, &[view(20)]));
    let fresh = quick().frame(&world.scene, &view(20)).unwrap().triangle_count();
    let rested = tessellator.frame(&world.scene, &view(20)).unwrap();
    assert!(rested.error() <= 0.1 && rested.triangle_count() < fresh * 5 / 4, "{rested:?} against {fresh}");
}

#[test]
fn a_waiting_walk_is_fresh_at_every_step() {
    let (world, mut tessellator, mut engine) = (road(&mut Rng::with_seed(2), 6), quick(), Engine::default());
    for step in (0..120).step_by(5) {
        let (eye, view) = (walker(step), walker(step).view().pixel_error(2.0));
        let frame = tessellator.frame(&world.scene, &view).unwrap();
        engine.follow(&frame, step);
        engine.assert_fresh(&frame, &world.scene, &view, step);
        assert_no_cracks(&engine, &eye, 24.0, step);
    }
}

#[test]
fn a_still_camera_allocates_nothing() {
    let (world, pool) = (road(&mut Rng::with_seed(0), 3), HeldPool::default());
    for mut tessellator in [quick(), pool.stream(quick())] {
        for step in 0..20 {
            tessellator.frame(&world.scene, &walker(step).view()).unwrap();
            pool.run();
        }
        let views = [walker(20).view()];
        assert!(pool.comes_to_rest(&mut tessellator, &world.scene, &views));
        let before = allocations_by_this_thread();
        for _ in 0..100 {
            let frame = tessellator.frame(&world.scene, &views[0]).unwrap();
            assert!(frame.triangle_count() > 1000 && frame.error() <= 1.0 && frame.appeared().count() == 0);
        }
        assert_eq!(allocations_by_this_thread(), before);
    }
}

#[test]
fn the_cut_is_counted_and_shrinks_when_the_view_moves_on() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let (world, pool) = (road(&mut Rng::with_seed(0), 3000), HeldPool::default());
        let wide = View::look_at([2.0, 3.0, -1.0], [2.0, 0.0, 20.0], [3000, 2000]);
        let away = View::look_at([2.0, 1.0, 1.0], [2.0, 0.0, 0.9], SIZE);
        for mut tessellator in [quick(), pool.stream(quick())] {
            let [most, least, _] = [&wide, &away, &wide].map(|view| {
                assert!(pool.comes_to_rest(&mut tessellator, &world.scene, std::slice::from_ref(view)));
                tessellator.cut_bytes()
            });
            assert!(least * 4 < most, "{least} after {most}");
            let (counted, before) = (tessellator.cut_bytes(), held_by_this_thread());
            tessellator.close_channel(0);
            let held = (before - held_by_this_thread()) as usize;
            assert!((held * 9 / 10..held * 11 / 10).contains(&counted), "{counted} against {held}");
        }
    });
}

#[test]
fn a_teleport_keeps_to_the_cap_on_new_triangles() {
    const CAP: usize = 6000;
    let (world, pool) = (road(&mut Rng::with_seed(0), 8), HeldPool::default());
    let (mut tessellator, mut engine) = (pool.stream(quick()), Engine::default());
    // The last leg comes back to patches that were kept out of view.
    for (leg, [at, target]) in [[8.0, 0.0], [22.0, 30.0], [8.0, 0.0]].into_iter().enumerate() {
        let eye = Eye::new([2.0, 0.6, at], [2.0, -1.0, target]);
        let view = eye.view().pixel_error(0.25).max_new_triangles(CAP);
        let is_complete = (0..100).any(|step| {
            let frame = tessellator.frame(&world.scene, &view).unwrap();
            let new = engine.follow(&frame, (leg, step));
            assert!(new <= CAP * 11 / 10, "{leg}: {new} in frame {step}");
            assert_no_cracks(&engine, &eye, 32.0, (leg, step));
            pool.run();
            frame.pending_patches() == 0 && frame.error() <= 0.25 && frame.triangle_count() > 3 * CAP
        });
        assert!(is_complete, "{leg}: {:?}", tessellator.frame(&world.scene, &view));
    }
}

#[test]
fn without_threads_a_frame_builds_only_for_its_time() {
    let (world, view) = (road(&mut Rng::with_seed(0), 2), walker(0).view());
    let frames = [Duration::from_micros(20), Duration::from_secs(1000)].map(|time| {
        let mut tessellator = quick().streaming_within(time);
        let is_pending = |_: &u32| tessellator.frame(&world.scene, &view).unwrap().pending_patches() > 0;
        let frames = (0..1_000_000).take_while(is_pending).count();
        let frame = tessellator.frame(&world.scene, &view).unwrap();
        assert!(frame.error() <= 1.0 && frame.triangle_count() > 1000);
        frames
    });
    assert!(frames[0] > 5 && frames[1] == 1, "{frames:?}");
}

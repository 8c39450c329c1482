use basrelief::glam::{DVec3, Vec3};
use basrelief::*;
use fastrand::Rng;

use super::world::*;

fn hills() -> (World, MaterialId, Eye) {
    let mut world = World::default();
    let ground = world.terrain(rough_map(&mut Rng::with_seed(0), 400, 400), 12.0, DVec3::ZERO);
    (world, ground, Eye::new([60.0, 30.0, 60.0], [200.0, 0.0, 200.0]))
}

#[test]
fn a_frame_never_waits_admits_its_error_and_settles() {
    let ((world, _, eye), pool) = (hills(), HeldPool::default());
    let (mut tessellator, view) = (pool.stream(quick()), eye.view().culling(false));
    for settled in [false, false, true] {
        if settled {
            pool.run();
        }
        let frame = tessellator.frame(&world.scene, &view).unwrap();
        let (error, uncovered) = world.pixel_error(&frame, &eye);
        assert!(error <= frame.error() + 0.02 && uncovered == 0);
        assert_eq!([error <= 1.0, frame.error() <= 1.0, frame.pending_patches() == 0], [settled; 3]);
        assert!(inner_open_edges([&whole(&frame)], Vec3::ZERO, Vec3::splat(399.0)).is_empty());
    }
}

#[test]
fn own_threads_settle_and_a_warmed_view_is_complete_at_once() {
    let (world, _, eye) = hills();
    let waited = whole(&quick().frame(&world.scene, &eye.view()).unwrap());
    let [mut cold, mut warmed] = [(); 2].map(|()| quick().streaming());
    settle(&mut cold, &world.scene, &eye.view());
    warmed.warm(&world.scene, &eye.view()).unwrap();
    for tessellator in [&mut cold, &mut warmed] {
        assert!(whole(&tessellator.frame(&world.scene, &eye.view()).unwrap()) == waited);
    }
}

#[test]
fn a_trembling_camera_does_not_flicker() {
    let ((world, _, eye), pool) = (hills(), HeldPool::default());
    let mut tessellator = pool.stream(quick());
    for step in 0..20 {
        let eye = Eye::new(eye.at + DVec3::new(1.0, 0.3, 1.0) * f64::from(step % 2), eye.target);
        let frame = tessellator.frame(&world.scene, &eye.view().culling(false)).unwrap();
        assert!(step < 6 || frame.appeared().count() == 0, "{step}");
        pool.run();
    }
}

#[test]
fn prefetching_has_patches_ready_ahead_of_a_steady_flight() {
    let ((world, ..), pool) = (hills(), HeldPool::default());
    let [mut streamed, mut waiting] = [pool.stream(quick()), quick()];
    let (mut late, mut needed) = (0, 0);
    for step in 0..90 {
        let at = DVec3::new(20.0 + 2.0 * f64::from(step), 25.0, 200.0);
        let view = Eye::new(at, at + DVec3::new(3.0, -1.0, 0.0)).view();
        let before = waiting.cache_stats().misses;
        waiting.frame(&world.scene, &view).unwrap();
        let pending = streamed.frame(&world.scene, &view).unwrap().pending_patches();
        if step > 16 {
            (late, needed) = (late + pending as u64, needed + waiting.cache_stats().misses - before);
        }
        pool.run();
    }
    assert!(late * 2 < needed, "{late} of {needed}");
}

#[test]
fn a_small_budget_gives_a_coarser_picture_and_no_thrashing() {
    let ((world, _, eye), pool) = (hills(), HeldPool::default());
    let mut roomy = quick();
    roomy.frame(&world.scene, &eye.view()).unwrap();
    for budget in [roomy.cache_stats().bytes / 3, roomy.cache_stats().bytes / 12, 2000, 0] {
        let mut tessellator = pool.stream(quick().cache_bytes(budget));
        let mut misses = 0;
        for step in 0..300 {
            let frame = tessellator.frame(&world.scene, &eye.view()).unwrap();
            assert!(step < 250 || (frame.error() > 1.0 && frame.appeared().count() == 0), "{budget}: {step}");
            assert!(step < 250 || budget <= 2000 || frame.triangle_count() > budget / 64, "{budget}: {frame:?}");
            pool.run();
            assert!(step < 250 || tessellator.cache_stats().misses == misses, "{budget}: {step}");
            misses = tessellator.cache_stats().misses;
        }
        assert!(tessellator.cache_stats().peak_bytes <= budget);
    }
}

#[test]
fn a_streamed_frame_keeps_to_a_triangle_budget() {
    let ((world, _, eye), pool) = (hills(), HeldPool::default());
    let (mut tessellator, mut count) = (pool.stream(quick()), 0);
    for _ in 0..80 {
        count = tessellator.frame(&world.scene, &eye.view().max_triangles(4000)).unwrap().triangle_count();
        assert!(count <= 4000);
        pool.run();
    }
    assert!(count > 1000, "{count}");
}

#[test]
fn a_build_in_flight_cannot_bring_old_heights_back() {
    for built_before_the_edit in [false, true] {
        let ((mut world, ground, eye), pool) = (hills(), HeldPool::default());
        let mut tessellator = pool.stream(quick());
        tessellator.frame(&world.scene, &eye.view()).unwrap();
        if built_before_the_edit {
            pool.run();
        }
        world.scene.write_heights(ground, [120, 120], 20, &[-0.5; 400]).unwrap();
        for _ in 0..3 {
            pool.run();
            let frame = tessellator.frame(&world.scene, &eye.view()).unwrap();
            assert!(world.pixel_error(&frame, &eye).0 <= frame.error() + 0.02);
        }
        let streamed = whole(&tessellator.frame(&world.scene, &eye.view()).unwrap());
        assert!(streamed == whole(&quick().frame(&world.scene, &eye.view()).unwrap()));
    }
}

#[test]
fn dropping_the_tessellator_in_mid_build_ends_its_tasks() {
    let (world, _, eye) = hills();
    let (sender, threads) = std::sync::mpsc::channel();
    let mut tessellator =
        Tessellator::new().streaming_on(2, move |task| sender.send(std::thread::spawn(task)).unwrap());
    assert!(tessellator.frame(&world.scene, &eye.view()).unwrap().pending_patches() > 2);
    drop((tessellator, world));
    assert_eq!(threads.iter().map(|thread| thread.join().is_ok()).collect::<Vec<_>>(), [true; 2]);
}

#[test]
fn channels_that_share_a_small_cache_settle_after_an_approach() {
    let ((world, _, eye), pool) = (hills(), HeldPool::default());
    let places = [eye.at, DVec3::new(340.0, 20.0, 90.0), DVec3::new(200.0, 50.0, 390.0)];
    let views = |farness: f64| {
        let view =
            |(at, channel): (DVec3, u32)| Eye::new(eye.target.lerp(at, farness), eye.target).view().channel(channel);
        places.into_iter().zip(0..).map(view).collect::<Vec<_>>()
    };
    for (budget, channels) in [(40_000, 1), (15_000, 1), (60_000, 2), (25_000, 3), (150_000, 3)] {
        let [direct, approached] = [0, 30].map(|steps| {
            let mut tessellator = pool.stream(quick().cache_bytes(budget));
            for step in (0..steps).rev() {
                for view in &views(1.0 + 0.3 * f64::from(step))[..channels] {
                    tessellator.frame(&world.scene, view).unwrap();
                }
                pool.run();
            }
            let views = &views(1.0)[..channels];
            assert!(pool.comes_to_rest(&mut tessellator, &world.scene, views), "{budget}: {steps}");
            views.iter().map(|view| tessellator.frame(&world.scene, view).unwrap().error()).fold(0.0, f64::max)
        });
        assert!(approached <= 2.0 * direct && direct <= 2.0 * approached, "{budget}: {approached} against {direct}");
    }
}

#[test]
fn edits_in_every_tick_do_not_hold_up_the_rest_of_the_map() {
    for corner in [[5, 5], [150, 150]] {
        let ((mut world, ground, eye), pool) = (hills(), HeldPool::default());
        let mut tessellator = pool.stream(quick());
        let pending = [0, 1, 2, 3].map(|tick| {
            let pending = tessellator.frame(&world.scene, &eye.view()).unwrap().pending_patches();
            world.scene.write_heights(ground, corner, 1, &[0.3 + tick as f32 * 0.01]).unwrap();
            pool.run();
            pending
        });
        assert!(pending[0] > 10 && pending[3] <= usize::from(corner != [5, 5]), "{corner:?}: {pending:?}");
    }
}

#[test]
fn a_window_that_is_edited_in_every_tick_still_gets_its_relief() {
    let (mut world, pool) = (World::default(), HeldPool::default());
    let map = rough_map(&mut Rng::with_seed(0), 33, 33);
    let (height, ground) = (map.get(9, 9).unwrap(), world.terrain(map, 6.0, DVec3::ZERO));
    let (mut tessellator, eye) = (pool.stream(quick()), Eye::new([16.0, 30.0, 50.0], [16.0, 0.0, 16.0]));
    for tick in 0..8 {
        let frame = tessellator.frame(&world.scene, &eye.view()).unwrap();
        let error = world.pixel_error(&frame, &eye).0;
        assert!(error <= frame.error() + 0.02 && (error < 2.5) == (tick > 0), "{tick}: {error}");
        world.scene.write_heights(ground, [9, 9], 1, &[height + 0.0001 * (tick + 1) as f32]).unwrap();
        pool.run();
    }
}

#[test]
fn warming_completes_a_used_channel_and_leaves_others_complete() {
    let ((world, _, eye), pool) = (hills(), HeldPool::default());
    let mut tessellator = pool.stream(quick());
    let other = Eye::new([300.0, 40.0, 300.0], eye.target).view().channel(1);
    tessellator.warm(&world.scene, &other).unwrap();
    for step in 0..12 {
        let at = |farness: f64| Eye::new(eye.target.lerp(eye.at, farness * 1.2_f64.powi(step)), eye.target).view();
        for farness in [0.52, 0.51, 0.5] {
            tessellator.frame(&world.scene, &at(farness)).unwrap();
        }
        tessellator.warm(&world.scene, &at(0.6).pixel_error(0.6)).unwrap();
        for (view, tolerance) in [(&at(0.6).pixel_error(0.6), 0.6), (&other, 1.0)] {
            let frame = tessellator.frame(&world.scene, view).unwrap();
            assert!(frame.pending_patches() == 0 && frame.error() <= tolerance, "{step}: {frame:?}");
        }
    }
}

#[test]
fn a_triangle_budget_counts_shadow_casters() {
    let ((world, _, eye), pool) = (hills(), HeldPool::default());
    let view = eye.view().fov_degrees(20.0).sun_shadow_view([1.0, 0.1, -1.0]).max_triangles(3000);
    for mut tessellator in [quick(), pool.stream(quick())] {
        let mut counts = (0, 0);
        for _ in 0..40 {
            let frame = tessellator.frame(&world.scene, &view).unwrap();
            counts = (frame.triangle_count(), frame.pieces().map(|piece| piece.triangle_count()).sum::<usize>());
            assert!(counts.1 <= 3000);
            pool.run();
        }
        assert!(counts.0 < counts.1 && counts.1 > 750, "{counts:?}");
    }
}

//! Any projection: the picture, the bound, culling and occlusion.

use basrelief::geometry::Plane;
use basrelief::glam::{DMat4, DQuat, DVec3, dvec2, dvec4};
use basrelief::*;
use fastrand::Rng;

use super::rig::*;
use crate::pipeline::level::{seeds, solid};
use crate::pipeline::occlusion::{compare, hiker, mean, ridges};
use crate::pipeline::rooms::*;
use crate::pipeline::world::*;

fn around_solid(rng: &mut Rng, seed: u64) -> Rig {
    let eye = Eye::new(direction(rng) * between(rng, 2.0, 5.0), direction(rng) * 1.2);
    Rig::random(rng, eye, !seed.is_multiple_of(3))
}

#[test]
fn the_picture_and_its_rays_are_those_of_the_matrices() {
    let (mut shown, mut hits) = (0, 0);
    for seed in seeds(48) {
        let rng = &mut Rng::with_seed(seed);
        let (scene, mut rig, mut tessellator) = (solid(seed), around_solid(rng, seed), quick());
        let mut view = rig.view();
        if seed % 4 == 0 {
            let mirror = Plane::through(direction(rng) * 0.2, direction(rng)).unwrap();
            (rig, view) = (rig.moved(mirror.reflection()), view.reflected(mirror));
        }
        // The mirror's clip plane is the frame's, so the picture has none.
        let frame = tessellator.frame(&scene, &rig.view().pixel_error(2.0)).unwrap();
        let picture = drawn(&frame.seen_from(&view).unwrap(), &view, &mut renderer());
        let depths = rig.depths(&whole(&frame));
        let wrong = picture.pixels().iter().zip(&depths).filter(|(pixel, depth)| (pixel[3] > 0) != depth.is_finite());
        assert!(wrong.count() <= 6, "{seed}: {rig:?}");
        shown += depths.iter().filter(|depth| depth.is_finite()).count();

        for _ in 0..20 {
            let pixel = dvec2(rng.f64() * f64::from(rig.size[0]), rng.f64() * f64::from(rig.size[1]));
            if let Some(hit) = view.ray_through(pixel).unwrap().and_then(|ray| scene.cast_ray(&ray)) {
                assert!(rig.sees(hit.position()) && rig.pixel(hit.position()).distance(pixel) < 0.01, "{seed}");
                hits += 1;
            }
        }
    }
    assert!(shown > 200_000 && hits > 200, "{shown} pixels, {hits} hits");
}

#[test]
fn every_sample_keeps_to_the_pixel_error() {
    let mut worst = 0.0_f64;
    for seed in seeds(36) {
        let rng = &mut Rng::with_seed(seed);
        let ((world, eye), tolerance, mut tessellator) = (subject(rng), between(rng, 0.3, 3.0), quick());
        let rig = Rig::random(rng, eye, seed % 4 > 0);
        let frame = tessellator.frame(&world.scene, &rig.view().pixel_error(tolerance).culling(false)).unwrap();
        let error = rig.error(&samples(&world, &frame));
        assert!(error <= frame.error() + 0.02 && frame.error() <= tolerance, "{seed}: {error} {frame:?} {tolerance}");
        worst = worst.max(error / tolerance);
    }
    assert!(worst > 0.7, "{worst}");
}

#[test]
fn solids_stay_closed_and_culling_is_invisible() {
    let mut counts = [0; 2];
    for seed in seeds(36) {
        let rng = &mut Rng::with_seed(seed);
        let (scene, rig, mut tessellator) = (solid(seed), around_solid(rng, seed), quick());
        let [culled, all] = [true, false].map(|on| whole(&tessellator.frame(&scene, &rig.view().culling(on)).unwrap()));
        assert!(open_edges([&all]).is_empty(), "{seed}");
        rig.assert_same(&culled, &all, seed);
        counts = [counts[0] + culled.triangles.len(), counts[1] + all.triangles.len()];
    }
    assert!(counts[0] < counts[1] * 9 / 10, "{counts:?}");
}

#[test]
fn a_tile_of_a_picture_costs_a_part_of_it() {
    let mut world = World::default();
    world.terrain(rough_map(&mut Rng::with_seed(0), 400, 400), 6.0, DVec3::ZERO);
    let (eye, mut tessellator) = (Eye::new([200.0, 150.0, 260.0], [200.0, 0.0, 200.0]), quick());
    let mut cost = |low: f64, side: u32| {
        let rig = Rig::new(eye, projection(true, [dvec2(low, low), dvec2(0.8, 0.8)], [0.1, 1e4]), [side; 2]);
        tessellator.frame(&world.scene, &rig.view()).unwrap().triangle_count()
    };
    let (all, corner) = (cost(-0.8, 400), cost(0.4, 100));
    assert!(corner > 100 && corner * 4 < all, "{corner} of {all}");
}

#[test]
fn occlusion_changes_no_pixel_and_no_shadow_in_rooms() {
    let kept = mean(seeds(6).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let rooms = Rooms::new(rng, seed % 2 > 0);
        let view = |index: u32| {
            let (eye, renderer) = (rooms.eye(rng), renderer().shadows(index.is_multiple_of(3)).sun(direction(rng)));
            (Rig::random(rng, eye, index > 1).view().pixel_error(3.0).prefilter(rng.bool()), renderer)
        };
        compare(&rooms.scene, (0..8).map(view), seed)
    }));
    assert!(kept < 0.95, "{kept}");
}

#[test]
fn occlusion_changes_no_pixel_among_hills() {
    let kept = mean(seeds(3).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let scene = ridges(rng);
        let view = |_| {
            let eye = hiker(&scene, rng);
            let mut rig = Rig::random(rng, eye, true);
            rig.size = rig.size.map(|side| side * 2);
            (rig.view().prefilter(rng.bool()), renderer())
        };
        compare(&scene, (0..10).map(view), seed)
    }));
    assert!(kept < 0.98, "{kept}");
}

#[test]
fn an_engines_own_depths_hide_only_what_is_behind_them() {
    let mut counts = [0; 2];
    for seed in seeds(12) {
        let rng = &mut Rng::with_seed(seed);
        let (rooms, mut tessellator) = (Rooms::new(rng, false), quick());
        let eye = rooms.eye(rng);
        let rig = Rig::random(rng, eye, seed % 4 > 0).jittered(dvec2(0.9, -0.9));
        let all = whole(&tessellator.frame(&rooms.scene, &rig.view()).unwrap());
        let depths: Vec<f32> = rig.depths(&all).iter().map(|&depth| depth as f32).collect();
        let kept = whole(&tessellator.frame(&rooms.scene, &rig.view().occluder_depths(rig.size, depths)).unwrap());
        rig.assert_same(&kept, &all, seed);
        counts = [counts[0] + kept.triangles.len(), counts[1] + all.triangles.len()];
    }
    assert!(counts[0] < counts[1] * 8 / 10, "{counts:?}");
}

#[test]
fn a_moving_stream_with_jitter_and_occlusion_changes_no_pixel() {
    for seed in seeds(6) {
        let rng = &mut Rng::with_seed(seed);
        let (rooms, mut tessellator) = (Rooms::new(rng, false), HeldPool::default().stream(quick()));
        let (eye, step, turn) = (rooms.eye(rng), direction(rng) * 0.08, direction(rng) * 0.01);
        let mut rig = Rig::random(rng, eye, true);
        for index in 0..24 {
            rig = rig.moved(DMat4::from_translation(step)).turned(DQuat::from_scaled_axis(turn));
            let view = rig.jittered(direction(rng).truncate()).view();
            let [off, on] = [0, 1].map(|channel| {
                let frame = tessellator.frame(&rooms.scene, &view.clone().occlusion(channel == 1).channel(channel));
                drawn(&frame.unwrap(), &view, &mut renderer())
            });
            assert_eq!(differing(&off, &on), 0, "{seed}, step {index}");
        }
    }
}

#[test]
fn what_an_oblique_near_plane_cuts_away_still_casts_a_shadow() {
    let mut scene = Scene::new();
    let paint = scene.add_material(Material::plain()).unwrap();
    for (half, y) in [(3.0, 0.0), (0.5, 2.0)] {
        let sheet = Polygon::quad([-half, y, half], DVec3::X * 2.0 * half, DVec3::NEG_Z * 2.0 * half, [1.0; 2]);
        scene.add_polygon(sheet, paint).unwrap();
    }
    let lens = projection(true, [dvec2(-0.8, -0.5), dvec2(0.8, 0.5)], [0.1, 99.0]);
    let mut rig = Rig::new(Eye::new([0.0, 5.0, 3.0], [0.0; 3]), lens, SIZE);
    let below_one = rig.view.inverse().transpose() * dvec4(0.0, -0.2, 0.0, 0.2);
    (0..4).for_each(|column| rig.projection.col_mut(column).z = below_one[column]);
    let (view, mut tessellator) = (rig.view().sun_shadow_view(DVec3::Y).occlusion(true), quick());
    let frame = tessellator.frame(&scene, &view).unwrap();
    let [lit, shaded] = [false, true].map(|on| drawn(&frame, &view, &mut renderer().sun(DVec3::Y).shadows(on)));
    assert!(frame.triangle_count() == 2 && differing(&lit, &shaded) > 500);
}

#[test]
fn a_far_plane_that_rounding_has_lost_is_at_infinity() {
    let (scene, eye) = (solid(1), Eye::new([0.0, 0.0, 50.0], [0.0; 3]));
    for depth_scale in [-1.0, -1.0 + 2.4e-7] {
        let mut rig = Rig::new(eye, projection(true, [dvec2(-0.1, -0.1), dvec2(0.1, 0.1)], [0.01, 1e9]), SIZE);
        rig.projection.z_axis.z = depth_scale;
        assert!(quick().frame(&scene, &rig.view()).unwrap().triangle_count() > 0);
    }
}

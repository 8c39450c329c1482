//! A view all around the eye.

use basrelief::glam::{DQuat, DVec3};
use basrelief::*;
use fastrand::Rng;

use super::rig::*;
use crate::pipeline::level::seeds;
use crate::pipeline::occlusion::{from, screened, shows};
use crate::pipeline::rooms::*;
use crate::pipeline::shadows;
use crate::pipeline::world::*;

fn turn(rng: &mut Rng) -> DQuat {
    DQuat::from_scaled_axis(direction(rng) * between(rng, 0.0, 3.1))
}

#[test]
fn the_bound_holds_whichever_way_the_camera_turns() {
    let mut worst = 0.0_f64;
    for seed in seeds(16) {
        let rng = &mut Rng::with_seed(seed);
        let ((world, eye), mut tessellator) = (subject(rng), quick());
        let rig = Rig::random(rng, eye, true);
        let frame =
            tessellator.frame(&world.scene, &rig.view().pixel_error(3.0).all_around(true).culling(false)).unwrap();
        let found = samples(&world, &frame);
        let error = (0..40).map(|_| rig.turned(turn(rng)).error(&found)).fold(0.0, f64::max);
        assert!(error <= frame.error() + 0.02 && frame.error() <= 3.0, "{seed}: {error} {frame:?}");
        worst = worst.max(error);
    }
    assert!(worst > 1.5, "{worst}");
}

#[test]
fn pieces_do_not_rest_on_the_direction() {
    for seed in seeds(4) {
        let (rng, pool) = (&mut Rng::with_seed(seed), HeldPool::default());
        let (rooms, mut stream) = (Rooms::new(rng, true), pool.stream(quick()));
        let (at, mut first) = (rooms.eye(rng).at, None);
        let views = [(); 3].map(|()| {
            let view = View::look_at(at, at + direction(rng), [160, 100]).up(direction(rng)).depth_range(0.1, 6.0);
            view.pixel_error(6.0).all_around(true).occlusion(true).prefilter(true).sun_shadow_view([0.3, 1.0, 0.5])
        });
        for view in &views {
            let mut tessellator = quick();
            let frame = tessellator.frame(&rooms.scene, view).unwrap();
            let found = (ids(&frame), frame.triangle_count(), frame.error());
            assert!(found.1 > 100 && *first.get_or_insert_with(|| found.clone()) == found, "{seed}");
        }
        assert!(pool.comes_to_rest(&mut stream, &rooms.scene, &views), "{seed}");
    }
}

#[test]
fn a_head_that_turns_in_jittered_matrices_makes_no_deltas() {
    let rng = &mut Rng::with_seed(1);
    let (world, mut tessellator) = (World::closed(rng, 0.5), quick());
    let lens = projection(true, [[-0.9, -0.5].into(), [0.7, 0.5].into()], [0.05, f64::INFINITY]);
    let rig = Rig::new(Eye::new([1.0, 2.0, 3.0], [0.0; 3]), lens, SIZE).in_any_convention(rng);
    for step in 0..20 {
        let view = rig.turned(turn(rng)).jittered(direction(rng).truncate()).view().all_around(true);
        let frame = tessellator.frame(&world.scene, &view).unwrap();
        assert_eq!(changes(&frame) > 0, step == 0, "{step}");
    }
}

#[test]
fn back_faces_and_what_is_hidden_are_kept() {
    for seed in seeds(6) {
        let rng = &mut Rng::with_seed(seed);
        let (world, at) = (World::closed(rng, 0.5), direction(rng) * 4.0);
        let view = Eye::new(at, at * 2.0).view().pixel_error(4.0).all_around(true);
        let mesh = whole(&quick().frame(&world.scene, &view).unwrap());
        assert!(open_edges([&mesh]).is_empty() && volume([&mesh]) > 1.0, "{seed}");
    }
    let (scene, behind) = screened(Material::plain());
    let view = from(0.0).occlusion(true).occluder_depths([1, 1], [1.6]).all_around(true);
    assert!(shows(&quick().frame(&scene, &view).unwrap(), behind));
    assert!(!shows(&quick().frame(&scene, &view.hidden_polygons([behind])).unwrap(), behind));
}

#[test]
fn the_far_plane_is_a_radius() {
    let (rng, mut scene) = (&mut Rng::with_seed(0), Scene::new());
    let paint = scene.add_material(Material::plain()).unwrap();
    let specks = [9.9, 12.6].map(|distance| {
        let speck = |_| Polygon::quad(direction(rng) * distance, DVec3::X * 0.01, DVec3::Y * 0.01, [1.0; 2]);
        (0..100).map(speck).map(|speck| scene.add_polygon(speck, paint).unwrap()).collect::<Vec<_>>()
    });
    let (view, mut tessellator) = (View::look_at([0.0; 3], DVec3::X, SIZE).depth_range(0.1, 10.0), quick());
    let frame = tessellator.frame(&scene, &view.all_around(true)).unwrap();
    assert_eq!(specks.map(|ids| ids.into_iter().filter(|&id| shows(&frame, id)).count()), [100, 0]);
}

#[test]
fn it_is_drawn_the_way_that_it_looks() {
    let rng = &mut Rng::with_seed(2);
    let (rooms, mut tessellator) = (Rooms::new(rng, false), quick());
    let view = rooms.eye(rng).view();
    let [ahead, around] = [false, true].map(|on| {
        drawn(&tessellator.frame(&rooms.scene, &view.clone().all_around(on)).unwrap(), &view, &mut renderer())
    });
    assert!(ahead.pixels().iter().any(|pixel| pixel[3] > 0) && differing(&ahead, &around) == 0);
}

#[test]
fn shadows_behind_the_camera_keep_to_the_tolerance() {
    let (rng, mut world) = (&mut Rng::with_seed(1), World::default());
    let id = shadows::wall(&mut world, rng, DVec3::ZERO, 0.03);
    let (at, sun, mut tessellator) = (DVec3::new(0.3, 0.2, 6.0), DVec3::new(1.0, 0.3, 0.3), quick());
    let view = Eye::new(at, at * 2.0).view().all_around(true).sun_shadow_view(sun).shadow_distance(5.0);
    let seen = shadows::samples(&world, &tessellator.frame(&world.scene, &view.pixel_error(0.5)).unwrap(), id);
    let eyes = (0..30).map(|_| Eye::new(at, direction(rng) * 5.0));
    let moved = eyes.flat_map(|eye| {
        let is_shaded = move |point: DVec3| eye.sees(point) && (point - at).dot((eye.target - at).normalize()) < 5.0;
        let seen = seen.iter().filter(move |(truth, _)| is_shaded(*truth));
        seen.map(move |&(truth, found)| eye.pixel(found - sun * (found.z - truth.z) / sun.z).distance(eye.pixel(truth)))
    });
    assert!((0.1..=0.51).contains(&moved.fold(0.0, f64::max)));
}

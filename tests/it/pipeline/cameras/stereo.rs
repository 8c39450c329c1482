//! One frame for two eyes.

use basrelief::geometry::Plane;
use basrelief::glam::{DMat4, DQuat, DVec2, DVec3, dvec2};
use basrelief::*;
use fastrand::Rng;

use super::rig::*;
use crate::pipeline::level::{seeds, solid};
use crate::pipeline::occlusion::{from, hiker, ridges, screened, shows};
use crate::pipeline::rooms::*;
use crate::pipeline::shadows;
use crate::pipeline::world::*;

/// Two eyes up to `apart` from each other, parallel or canted, each with its own projection.
fn pair(rng: &mut Rng, eye: Eye, apart: f64, perspective: bool) -> [Rig; 2] {
    let (step, cant) = (direction(rng) * apart * rng.f64(), [0.0, 0.2, 1.5][rng.usize(..3)]);
    let other = Rig::random(rng, Eye::new(eye.at + step, eye.target + step), perspective);
    [Rig::random(rng, eye, perspective), other.turned(DQuat::from_rotation_y(cant))]
}

fn both([left, right]: &[Rig; 2]) -> View {
    left.view().stereo(&right.view())
}

fn pictures(frame: &Frame, eyes: &[Rig; 2], renderer: &mut raster::Renderer) -> [raster::Picture; 2] {
    eyes.map(|eye| drawn(&frame.seen_from(&eye.view()).unwrap(), &eye.view(), renderer))
}

#[track_caller]
fn assert_alike(one: &[raster::Picture; 2], other: &[raster::Picture; 2], name: impl std::fmt::Debug) {
    assert_eq!([0, 1].map(|eye| differing(&one[eye], &other[eye])), [0; 2], "{name:?}");
}

#[test]
fn both_eyes_keep_to_the_pixel_error() {
    let mut needed = 0;
    for seed in seeds(24) {
        let rng = &mut Rng::with_seed(seed);
        let ((world, eye), mut tessellator) = (subject(rng), quick());
        let eyes = pair(rng, eye, eye.at.distance(eye.target) * 0.3, seed % 6 > 0);
        let frame = tessellator.frame(&world.scene, &both(&eyes).culling(false)).unwrap();
        let found = samples(&world, &frame);
        assert!(eyes.iter().all(|eye| eye.error(&found) <= frame.error() + 0.02) && frame.error() <= 1.0, "{seed}");
        let frame = tessellator.frame(&world.scene, &eyes[0].view().culling(false)).unwrap();
        needed += usize::from(eyes[1].error(&samples(&world, &frame)) > 1.0);
    }
    assert!(needed > 2, "only {needed} cases would fail with one eye");
}

#[test]
fn culling_keeps_what_either_eye_sees() {
    for seed in seeds(24) {
        let rng = &mut Rng::with_seed(seed);
        let (scene, eye, mut tessellator) = (solid(seed), Eye::new(direction(rng) * 3.0, direction(rng)), quick());
        let eyes = pair(rng, eye, 2.0, seed % 6 > 0);
        let [culled, all] =
            [true, false].map(|on| whole(&tessellator.frame(&scene, &both(&eyes).culling(on)).unwrap()));
        assert!(open_edges([&all]).is_empty(), "{seed}");
        eyes.iter().for_each(|eye| _ = eye.assert_same(&culled, &all, seed));
    }
}

#[test]
fn neither_culling_nor_occlusion_changes_a_pixel_or_a_shadow_of_either_eye() {
    let mut counts = [0; 3];
    for seed in seeds(18) {
        let rng = &mut Rng::with_seed(seed);
        let (rooms, mut tessellator) = (Rooms::new(rng, seed % 2 == 0), quick());
        let (eye, mut renderer) = (rooms.eye(rng), renderer().shadows(seed % 3 > 0).sun(direction(rng)));
        let eyes = pair(rng, eye, 1.0, seed % 9 > 0);
        let view = renderer.with_shadow_casters(both(&eyes).pixel_error(4.0).shadow_distance(9.0));
        let [all, culled, occluded] = [0, 1, 2].map(|kind| {
            let frame = tessellator.frame(&rooms.scene, &view.clone().culling(kind > 0).occlusion(kind > 1)).unwrap();
            counts[kind] += all_triangles(&frame);
            pictures(&frame, &eyes, &mut renderer)
        });
        assert_alike(&all, &culled, (seed, "culled"));
        assert_alike(&culled, &occluded, (seed, "occluded"));
    }
    assert!(counts[0] > counts[1] && counts[1] > counts[2], "{counts:?}");
}

#[test]
fn a_moving_stream_hides_nothing_from_either_eye() {
    for seed in seeds(6) {
        let rng = &mut Rng::with_seed(seed);
        let (rooms, mut tessellator) = (Rooms::new(rng, false), HeldPool::default().stream(quick()));
        let (eye, mut renderer) = (rooms.eye(rng), renderer().shadows(seed % 3 == 0));
        let (mut eyes, at) = (pair(rng, eye, 0.4, true), DMat4::from_translation(eye.at));
        let step =
            DMat4::from_rotation_translation(DQuat::from_scaled_axis(direction(rng) * 0.01), direction(rng) * 0.08);
        for index in 0..16 {
            eyes = eyes.map(|eye| eye.moved(at * step * at.inverse()));
            let [off, on] = [0, 1].map(|channel| {
                let view = renderer.with_shadow_casters(both(&eyes).occlusion(channel == 1).channel(channel));
                pictures(&tessellator.frame(&rooms.scene, &view).unwrap(), &eyes, &mut renderer)
            });
            assert_alike(&off, &on, (seed, index));
        }
    }
}

#[test]
fn hills_hide_nothing_from_either_eye() {
    let rng = &mut Rng::with_seed(2);
    let (scene, mut tessellator) = (ridges(rng), quick());
    for index in 0..8 {
        let eye = hiker(&scene, rng);
        let eyes = pair(rng, eye, 8.0, true);
        let [off, on] = [false, true].map(|on| {
            pictures(&tessellator.frame(&scene, &both(&eyes).occlusion(on)).unwrap(), &eyes, &mut renderer())
        });
        assert_alike(&off, &on, index);
    }
}

#[test]
fn a_thing_is_hidden_only_if_both_eyes_have_it_hidden() {
    let (scene, behind) = screened(Material::plain());
    let is_shown = |view: View| shows(&quick().frame(&scene, &view).unwrap(), behind);
    assert!(!is_shown(from(0.0).stereo(&from(1.0)).occlusion(true)));
    assert!(is_shown(from(0.0).stereo(&from(7.0)).occlusion(true)));
    assert!(is_shown(from(7.0).stereo(&from(0.0)).occlusion(true)));
    let told = |x: f64| from(x).occluder_depths([1, 1], [1.6]);
    assert!(!is_shown(told(0.0).stereo(&told(0.1))));
    assert!(is_shown(told(0.0).stereo(&from(0.1))) && is_shown(from(0.0).stereo(&told(0.1))));
}

#[test]
fn shadows_keep_to_the_tolerance_in_the_second_eye() {
    let (rng, mut world) = (&mut Rng::with_seed(1), World::default());
    let id = shadows::wall(&mut world, rng, DVec3::ZERO, 0.03);
    let (far, near) = (Eye::new([0.0, 0.0, 40.0], [0.0, 0.0, 50.0]), Eye::new([0.3, 0.2, 3.5], [0.0; 3]));
    let (sun, mut tessellator) = (DVec3::new(1.0, 0.3, 0.3), quick());
    let view = far.view().stereo(&near.view()).sun_shadow_view(sun).pixel_error(0.25);
    let seen = shadows::samples(&world, &tessellator.frame(&world.scene, &view).unwrap(), id);
    let moved = seen
        .into_iter()
        .filter(|(truth, _)| near.sees(*truth))
        .map(|(truth, found)| near.pixel(found - sun * (found.z - truth.z) / sun.z).distance(near.pixel(truth)));
    assert!((0.05..=0.255).contains(&moved.fold(0.0, f64::max)));
}

#[test]
fn a_headset_costs_little_more_than_one_eye_and_can_be_reflected() {
    let mut world = World::default();
    world.terrain(rough_map(&mut Rng::with_seed(0), 300, 300), 6.0, DVec3::ZERO);
    let eyes = [-1.0, 1.0].map(|side: f64| {
        let (step, middle) = (DVec3::X * side * 0.03, dvec2(side * 0.1, 0.0));
        let eye = Eye::new(step + DVec3::new(150.0, 20.0, 200.0), step + DVec3::new(150.0, 0.0, 100.0));
        Rig::new(eye, projection(true, [middle - DVec2::ONE, middle + DVec2::ONE], [0.1, f64::INFINITY]), [300; 2])
    });
    let mut tessellator = quick();
    let mut frame = |view: View| {
        let frame = tessellator.frame(&world.scene, &view.sun_shadow_view([1.0, 1.0, 0.0])).unwrap();
        (all_triangles(&frame), ids(&frame))
    };
    let (one, two) = (frame(eyes[0].view()).0, frame(both(&eyes)).0);
    assert!(one <= two && two < one * 5 / 4, "{two} against {one}");
    let mirror = Plane::new(DVec3::Z, -120.0).unwrap();
    let [left, right] = eyes.map(|eye| eye.view().reflected(mirror));
    assert_eq!(frame(both(&eyes).reflected(mirror)), frame(left.stereo(&right)));
}

//! A projection that is shifted by under a pixel in each frame.

use basrelief::glam::{DVec2, dvec2};
use fastrand::Rng;

use super::rig::*;
use crate::pipeline::level::seeds;
use crate::pipeline::rooms::*;
use crate::pipeline::world::*;

fn jitter(rng: &mut Rng) -> DVec2 {
    dvec2(between(rng, -0.99, 0.99), between(rng, -0.99, 0.99))
}

#[test]
fn a_still_camera_has_no_deltas_and_keeps_its_bound() {
    for seed in seeds(12) {
        let rng = &mut Rng::with_seed(seed);
        let ((world, eye), mut tessellator) = (subject(rng), quick());
        let rig = Rig::random(rng, eye, seed % 4 > 0);
        let mut all = None;
        for step in 0..20 {
            let rig = rig.jittered(jitter(rng));
            let frame = tessellator.frame(&world.scene, &rig.view().occlusion(true)).unwrap();
            assert!(step == 0 || changes(&frame) == 0, "{seed}, step {step}");
            let culled = whole(&frame);
            let frame = tessellator.frame(&world.scene, &rig.view().culling(false).channel(1)).unwrap();
            let (samples, all) = all.get_or_insert_with(|| (samples(&world, &frame), whole(&frame)));
            assert!(rig.error(samples) <= frame.error() + 0.02, "{seed}, step {step}");
            if step % 10 == 9 {
                rig.assert_same(&culled, all, (seed, step));
            }
        }
    }
}

#[test]
fn a_centred_lens_gives_one_frame_whatever_its_jitter() {
    let rng = &mut Rng::with_seed(3);
    let (world, eye) = subject(rng);
    let rig = Rig::new(eye, projection(true, [dvec2(-0.8, -0.5), dvec2(0.8, 0.5)], [0.01, 1e4]), SIZE);
    let frames = [(); 5].map(|()| {
        let mut tessellator = quick();
        let frame = tessellator.frame(&world.scene, &rig.jittered(jitter(rng)).view()).unwrap();
        (ids(&frame), frame.error())
    });
    assert!(frames[0].0.len() > 1 && frames.iter().all(|frame| *frame == frames[0]));
}

#[test]
fn a_lens_that_slides_is_followed() {
    let rng = &mut Rng::with_seed(4);
    let (rooms, mut tessellator) = (Rooms::new(rng, false), quick());
    let rig = Rig::new(rooms.eye(rng), projection(true, [dvec2(-0.2, -0.2), dvec2(0.2, 0.2)], [0.01, 99.0]), [30; 2]);
    let all = whole(&tessellator.frame(&rooms.scene, &rig.view().culling(false)).unwrap());
    for step in 0..150 {
        let rig = rig.jittered(dvec2(0.7, 0.2) * f64::from(step));
        rig.assert_same(&whole(&tessellator.frame(&rooms.scene, &rig.view().occlusion(true)).unwrap()), &all, step);
    }
}

#[test]
fn a_stream_comes_to_rest() {
    for seed in seeds(4) {
        let (rng, pool) = (&mut Rng::with_seed(seed), HeldPool::default());
        let (rooms, mut tessellator) = (Rooms::new(rng, true), pool.stream(quick()));
        let eye = rooms.eye(rng);
        let rig = Rig::random(rng, eye, true);
        let view =
            |_| rig.jittered(jitter(rng)).view().pixel_error(3.0).occlusion(true).sun_shadow_view([0.3, 1.0, 0.2]);
        let views: Vec<_> = (0..4).map(view).collect();
        assert!(pool.comes_to_rest(&mut tessellator, &rooms.scene, &views), "{seed}");
        assert!(tessellator.frame(&rooms.scene, &views[0]).unwrap().error() <= 3.0, "{seed}");
    }
}

//! Stamps on ground with layers, and on ground from a height source.

use basrelief::glam::{DVec2, DVec3, dvec3};
use basrelief::*;
use fastrand::Rng;

use super::oracle::*;
use crate::layers::ground::{Ground, pixel_error};
use crate::layers::sources::{Waves, cracks, scene_of};
use crate::pipeline::level::seeds;
use crate::pipeline::world::*;

/// A point of the ground, as displaced by some stamps that face up.
fn sunk(point: DVec3, stamps: &[Stamp]) -> DVec3 {
    let on_wall = |it: DVec3| dvec3(it.x, -it.z, it.y);
    let turned = |stamp: &Stamp| stamp.clone().at(on_wall(stamp.point()), DVec3::Z);
    point.with_y(stamps.iter().map(turned).fold(on_wall(point), |point, stamp| pressed(point, &stamp)).z)
}

fn stamp_around(rng: &mut Rng, scene: &mut Scene, point: DVec3, largest: f64) -> Vec<Stamp> {
    let mut one = || {
        let near = point + direction(rng) * largest * 0.4;
        let stamp = random_stamp(rng, largest).at(near, DVec3::Y).reach(20.0 * largest);
        scene.add_stamp(stamp.clone()).unwrap();
        stamp
    };
    vec![one(), one(), one()]
}

#[test]
fn layered_ground_keeps_its_bound_under_stamps() {
    for seed in seeds(4) {
        let rng = &mut Rng::with_seed(seed);
        let ground = Ground::random(rng);
        let (mut scene, eye) = (ground.scene().0, ground.eye(rng));
        let stamps = stamp_around(rng, &mut scene, eye.target, 1.5);
        let mut tessellator = quick();
        let frame = tessellator.frame(&scene, &eye.view().culling(false)).unwrap();
        let (mesh, truth) = (whole(&frame), |sample| sunk(ground.point(sample), &stamps));
        let (worst, count) = pixel_error(&mesh, &eye, (ground.texel(), 0.5), truth);
        assert!(count > 0 && worst <= frame.error() + 0.01 && frame.error() <= 1.0, "{seed}: {worst} in {frame:?}");
        assert_eq!(ground.cracks([&mesh]), 0, "{seed}");
    }
}

#[test]
fn ground_from_a_source_keeps_its_bound_under_stamps_and_a_stream_settles_on_it() {
    for seed in seeds(3) {
        let (rng, size, pool) = (&mut Rng::with_seed(seed), [513, 300], HeldPool::default());
        let mut scene = scene_of(&TiledHeights::new(size[0], size[1], Waves::default()).unwrap(), size).0;
        let target = Waves::point([rng.i64(50..400), rng.i64(50..250)]);
        let (stamps, eye) =
            (stamp_around(rng, &mut scene, target, 20.0), Eye::new(target + dvec3(9.0, 30.0, 40.0), target));
        let view = eye.view().culling(false);
        for mut tessellator in [quick(), pool.stream(quick())] {
            assert!(pool.comes_to_rest(&mut tessellator, &scene, std::slice::from_ref(&view)), "{seed}");
            let frame = tessellator.frame(&scene, &view).unwrap();
            let (mesh, truth) = (whole(&frame), |sample| sunk(Waves::point(sample), &stamps));
            let (worst, count) = pixel_error(&mesh, &eye, (DVec2::ONE, 0.0), truth);
            assert!(count > 0 && worst <= frame.error() + 0.01 && frame.error() <= 1.0, "{seed}: {worst} in {frame:?}");
            assert_eq!(cracks([&mesh], size), 0, "{seed}");
        }
    }
}

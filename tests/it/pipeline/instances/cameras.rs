//! Instances under an engine's own cameras, and from packs.

use basrelief::glam::Vec3;

use super::*;
use crate::pipeline::cameras::rig::{Rig, changes};
use crate::pipeline::packs::{pack_of, with_packs};

#[test]
fn both_eyes_of_an_engine_see_an_instance_whole_and_within_the_bound() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let transform = affine(rng, 5.0);
        let twins = Twins::new(seed, 0.0, transform);
        for distance in [2.5, 12.0] {
            let at = transform.translation + direction(rng) * distance;
            let eyes = [at, at + direction(rng) * 0.8].map(|at| Eye::new(at, transform.translation));
            let rigs = eyes.map(|eye| Rig::random(rng, eye, true));
            let view = rigs[0].view().stereo(&rigs[1].view()).pixel_error(0.7);
            let mut tessellator = quick();
            let frame = tessellator.frame(&twins.instanced, &view.clone().culling(false)).unwrap();
            let (all, error) = (whole(&frame), frame.error());
            let samples = twins.loose.samples(|_| vec![&all]);
            let culled = whole(&tessellator.frame(&twins.instanced, &view.occlusion(true)).unwrap());
            for rig in &rigs {
                assert!(rig.error(&samples) <= error + 0.02 && error <= 0.7, "{seed} {distance}");
                rig.assert_same(&all, &culled, (seed, distance));
            }
        }
    }
}

#[test]
fn instances_all_around_do_not_change_as_the_head_turns() {
    let rng = &mut Rng::with_seed(1);
    let ((scene, ids), mut tessellator, at) = (field(rng, 10), quick(), DVec3::new(0.5, 2.0, 1.0));
    let mut towards = || Eye::new(at, at + direction(rng)).view().all_around(true);
    let frame = tessellator.frame(&scene, &towards()).unwrap();
    assert!(ids.iter().all(|&id| frame.pieces().any(|piece| piece.instance() == Some(id) && piece.is_in_view())));
    let mesh = whole(&frame);
    for _ in 0..4 {
        assert_eq!(changes(&tessellator.frame(&scene, &towards()).unwrap()), 0);
    }
    assert!(whole(&quick().frame(&scene, &towards()).unwrap()) == mesh);
}

#[test]
fn a_pack_serves_an_instance_near_and_far() {
    let mut unpacked = [0; 2];
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        let transform = affine(rng, 5.0);
        let twins = Twins::new(seed, 0.0, transform);
        let pack = pack_of(&twins.instanced, 0.02);
        for (distance, unpacked) in [2.5, 12.0].into_iter().zip(&mut unpacked) {
            let eye = Eye::new(transform.translation + direction(rng) * distance, transform.translation);
            let mut tessellator = with_packs([&pack]);
            let frame = tessellator.frame(&twins.instanced, &eye.view().pixel_error(0.7).culling(false)).unwrap();
            assert!(error_on_screen(&twins.loose, &frame, &eye) <= frame.error() + 0.02 && frame.error() <= 0.7);
            assert_eq!(open_edges([&whole(&frame)]), [[Vec3::ZERO; 2]; 0], "{seed} {distance}");
            *unpacked += tessellator.cache_stats().unpacked;
        }
    }
    assert!(unpacked.iter().all(|&count| count > 0), "{unpacked:?}");
}

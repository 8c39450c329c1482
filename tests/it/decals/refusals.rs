//! Bad decals, stale handles and the limits.

use basrelief::raster::{Picture, Renderer};

use super::oracle::Engine;
use super::*;
use crate::pipeline::instances::prototype_of;

fn instanced_wall() -> (Scene, InstanceId) {
    let mut scene = wall(bricks());
    let prototype = prototype_of(&mut scene);
    let id = scene.add_instance(prototype, IDENTITY).unwrap();
    (scene, id)
}

#[test]
fn a_bad_setting_is_named_and_changes_nothing() {
    let (good, (_, instance), mut decals) = (on_the_wall(2.0, 1.0, 1.0), instanced_wall(), Decals::new());
    let id = decals.add(good.clone()).unwrap();
    let mut cases = vec![
        ("point", Decal::new([1e12, 0.0, 0.0], DVec3::Z, [1.0; 3])),
        ("facing", Decal::new(DVec3::ZERO, DVec3::ZERO, [1.0; 3])),
        ("up", good.clone().up(-DVec3::Z)),
        ("up", good.clone().up(DVec3::ZERO)),
        ("facing limit", good.clone().facing_limit_degrees(181.0)),
        ("tint", good.clone().tint([1.0, 1.0, 1.0, -0.1])),
        ("instance's transform", good.clone().following(instance, [[0.0; 3]; 4])),
    ];
    cases.extend([0.0, -1.0, 1e-12, 1e12].map(|side| ("size", Decal::new(DVec3::ZERO, DVec3::Z, [1.0, side, 1.0]))));
    for bad in [f64::NAN, f64::INFINITY] {
        cases.extend([
            ("point", Decal::new([0.0, bad, 0.0], DVec3::Z, [1.0; 3])),
            ("facing", Decal::new(DVec3::ZERO, [bad, 0.0, 1.0], [1.0; 3])),
            ("size", Decal::new(DVec3::ZERO, DVec3::Z, [1.0, 1.0, bad])),
            ("up", good.clone().up([bad, 1.0, 0.0])),
            ("turn", good.clone().turn_degrees(bad)),
            ("facing limit", good.clone().facing_limit_degrees(bad)),
            ("tint", good.clone().tint([bad as f32; 4])),
            (
                "instance's transform",
                good.clone().following(instance, [IDENTITY[0], IDENTITY[1], IDENTITY[2], [bad; 3]]),
            ),
        ]);
    }
    for (name, decal) in cases {
        for error in [decals.add(decal.clone()).unwrap_err(), decals.set(id, decal).unwrap_err()] {
            assert_eq!((error.kind(), error.subject()), (ErrorKind::InvalidSetting, &*format!("decal: {name}")));
        }
    }
    assert_eq!(format!("{:?}", decals.iter().collect::<Vec<_>>()), format!("{:?}", [(id, good)]));
}

#[test]
fn stale_handles_and_other_frames_are_refused() {
    let (scene, mut tessellator, mut decals) = (wall(bricks()), quick(), Decals::new());
    let decal = on_the_wall(2.0, 1.0, 1.0);
    let (gone, foreign) = (decals.add(decal.clone()).unwrap(), Decals::new().add(decal.clone()).unwrap());
    decals.remove(gone).unwrap();
    for id in [gone, foreign] {
        let errors =
            [decals.get(id).unwrap_err(), decals.set(id, decal.clone()).unwrap_err(), decals.remove(id).unwrap_err()];
        assert!(errors.iter().all(|error| error.kind() == ErrorKind::StaleHandle));
    }
    let first = tessellator.frame(&scene, &before_the_wall()).unwrap().snapshot();
    assert_eq!(decals.frame(&first.frame()).unwrap_err().kind(), ErrorKind::StaleHandle);
    decals.update(&first.frame()).unwrap();
    assert!(decals.frame(&first.frame().seen_from(&before_the_wall().fov_degrees(20.0)).unwrap()).is_ok());
    assert!(decals.frame(&tessellator.frame(&scene, &before_the_wall()).unwrap()).is_err());
}

#[test]
fn too_many_triangles_are_refused_and_the_deltas_stay_whole() {
    let rough = Material::new(rough_map(&mut fastrand::Rng::with_seed(1), 200, 200)).height_scale(0.3);
    let (scene, mut tessellator, mut decals, mut engine) = (wall(rough), quick(), Decals::new(), Engine::default());
    let frame = tessellator.frame(&scene, &before_the_wall()).unwrap();
    decals.add(on_the_wall(2.0, 1.0, 0.2)).unwrap();
    engine.follow(decals.update(&frame).unwrap(), "before");
    let over_all = Decal::new(DVec3::ZERO, DVec3::Z, [99.0; 3]);
    let count = limits::TRIANGLES / frame.triangle_count() + 1;
    let ids: Vec<DecalId> = (0..count).map(|_| decals.add(over_all.clone()).unwrap()).collect();
    for _ in 0..2 {
        assert_eq!(decals.update(&frame).unwrap_err().kind(), ErrorKind::LimitExceeded);
    }
    assert!(decals.frame(&frame).is_err());
    ids.into_iter().for_each(|id| decals.remove(id).unwrap());
    let marks = decals.update(&frame).unwrap();
    engine.follow(marks, "after");
    assert!(marks.piece_count() > 0);
}

#[test]
fn extreme_boxes_and_flattened_instances_are_laid_and_drawn() {
    let ((mut scene, id), mut tessellator, mut decals) = (instanced_wall(), quick(), Decals::new());
    let (mut engine, mut picture) = (Engine::default(), Picture::new(SIZE[0], SIZE[1]).unwrap());
    let speck = ColorMap::from_rgba8(1, 1, [9, 9, 9, 200]).unwrap();
    for size in [[1e-9; 3], [1e11; 3], [1e-9, 1e11, 1.0], [1.0, 1.0, 1e-9]] {
        let decal = Decal::new([2.0, 1.0, 0.0], [1e-3, 0.0, 1.0], size).color_map(speck.clone());
        [decal.clone().following(id, IDENTITY), decal].into_iter().for_each(|it| _ = decals.add(it).unwrap());
    }
    for scale in [[1.0; 3], [1.0, 1.0, 0.0], [0.0, 1.0, 1.0], [0.0; 3], [1e-30; 3], [1.0, 1.0, 1e-200], [1.0; 3]] {
        scene.move_instance(id, DAffine3::from_scale(scale.into()).to_cols_array_2d()).unwrap();
        let frame = tessellator.frame(&scene, &before_the_wall()).unwrap();
        let marks = decals.update(&frame).unwrap();
        engine.follow(marks, scale);
        Renderer::new().draw_with_decals(marks, &mut picture).unwrap();
        assert!(scale[..2] != [1.0; 2] || marks.piece_count() > 0, "{scale:?}");
    }
}

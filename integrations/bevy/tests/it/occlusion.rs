//! What is hidden is left out, and only behind what surely hides it.

use bevy::camera::visibility::{RenderLayers, VisibilityRange};
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy::render::render_resource::Face;
use bevy_basrelief::Relief;

use crate::stage::{Stage, heights, waves};

#[test]
fn only_what_is_opaque_and_drawn_hides_others() {
    let mut stage: Stage = Stage::new();
    let (back, map) = stage.wall(waves());
    stage.put(back, Transform::from_xyz(0.0, 0.0, -3.0));
    stage.look(Vec3::Z * 5.0, Vec3::ZERO);
    let mut is_kept_behind = |change: &dyn Fn(&mut Stage, Entity)| -> bool {
        let front: Entity = stage.spawn(Rectangle::new(4.0, 4.0), &map);
        stage.frame();
        assert!(stage.chunks(back).is_empty());
        change(&mut stage, front);
        stage.frame();
        let is_kept: bool = !stage.chunks(back).is_empty();
        stage.world().despawn(front);
        is_kept
    };
    assert!(!is_kept_behind(&|stage, front| stage.put(front, Relief::plain())));
    assert!(!is_kept_behind(
        &|stage, front| stage.set_material(front, StandardMaterial { cull_mode: None, ..default() })
    ));
    for material in [
        StandardMaterial { alpha_mode: AlphaMode::Blend, ..default() },
        StandardMaterial { alpha_mode: AlphaMode::Mask(0.5), ..default() },
        StandardMaterial { specular_transmission: 0.9, ..default() },
        StandardMaterial { cull_mode: Some(Face::Front), ..default() },
    ] {
        assert!(is_kept_behind(&|stage, front| stage.set_material(front, material.clone())));
    }
    assert!(is_kept_behind(&|stage, front| stage.put(front, Transform::from_scale(Vec3::new(-1.0, 1.0, 1.0)))));
    assert!(is_kept_behind(&|stage, front| stage.put(front, RenderLayers::layer(2))));
    assert!(is_kept_behind(&|stage, front| stage.put(front, VisibilityRange::abrupt(0.0, 2.0))));
    assert!(is_kept_behind(&|stage, front| stage.put(front, NotShadowCaster)));
    assert!(is_kept_behind(&|stage, front| stage.put(front, Pickable::IGNORE)));
    assert!(is_kept_behind(&|stage, _| stage.settings().occlusion = false));
}

#[test]
fn a_hill_hides_what_is_behind_it() {
    let mut stage: Stage = Stage::new();
    let (wall, _) = stage.wall(waves());
    stage.put(wall, Transform::from_xyz(0.0, 1.0, -30.0));
    let ridge: Handle<Image> = stage.world().add_asset(heights(129, |uv| (1.0 - (uv.y - 0.5).abs() * 5.0).max(0.0)));
    let ground: Entity = stage.spawn(Plane3d::default().mesh().size(100.0, 100.0), &ridge);
    stage.put(ground, Relief::terrain(ridge).with_height_scale(15.0));
    for (height, is_seen) in [(2.0, false), (60.0, true)] {
        stage.look(Vec3::new(0.0, height, 40.0), Vec3::new(0.0, 1.0, -30.0));
        stage.frame();
        assert_eq!(!stage.chunks(wall).is_empty(), is_seen);
    }
}

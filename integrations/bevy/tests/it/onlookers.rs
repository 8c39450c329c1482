//! Which relief is made, and how finely, for cameras and lights.

use std::time::Duration;

use bevy::camera::{RenderTarget, ScalingMode, SubCameraView};
use bevy::prelude::*;
use bevy_basrelief::{ReliefCamera, ReliefStats};

use crate::stage::{SLACK, Stage, heights, wave, waves};

#[test]
fn detail_follows_the_camera_and_the_settings() {
    let mut stage: Stage = Stage::new();
    stage.wall(waves());
    let counts: [usize; 3] = [3.0, 12.0, 3000.0].map(|distance| {
        stage.look(Vec3::new(0.6, 0.0, 0.8) * distance, Vec3::ZERO);
        let stats: ReliefStats = stage.frame();
        assert!(stats.error <= 0.25, "{stats:?}");
        stats.triangles
    });
    assert!(counts[0] > 2 * counts[1] && counts[1] > 2 && counts[2] == 2, "{counts:?}");

    stage.look(Vec3::new(1.8, 0.0, 2.4), Vec3::ZERO);
    stage.settings().max_triangles = Some(counts[0] / 2);
    assert!((3..=counts[0] / 2).contains(&stage.frame().triangles));
    stage.settings().detail = false;
    assert_eq!(stage.frame().triangles, 2);
}

#[test]
fn streaming_reaches_the_same_shape() {
    let mut stage: Stage = Stage::new();
    stage.settings().streaming = true;
    let (wall, _) = stage.wall(waves());
    let first: ReliefStats = stage.frame();
    assert!(first.pending_patches > 0 && first.triangles > 0, "{first:?}");
    while stage.frame().pending_patches > 0 {
        std::thread::sleep(Duration::from_millis(10));
    }
    stage.assert_shape(wall, SLACK, wave);
}

#[test]
fn relief_out_of_sight_is_kept_only_while_something_needs_it() {
    let mut stage: Stage = Stage::new();
    let (wall, _) = stage.wall(waves());
    stage.put(wall, Transform::from_xyz(0.0, 0.0, 8.0));
    // A mesh without relief, for the shadows to fall on.
    let screen: Handle<Mesh> = stage.world().add_asset(Rectangle::new(2.0, 2.0));
    stage.world().spawn(Mesh3d(screen));
    stage.frame();
    let behind: Transform = Transform::from_xyz(0.0, 0.0, 12.0);
    let mut needs = |onlooker: &dyn Fn(&mut EntityWorldMut<'_>)| -> bool {
        let target: RenderTarget = RenderTarget::Image(stage.target.clone().into());
        let mut entity: EntityWorldMut<'_> = stage.world().spawn((behind, target));
        onlooker(&mut entity);
        let entity: Entity = entity.id();
        let needed: bool = stage.frame().triangles > 0;
        stage.world().despawn(entity);
        assert_eq!(stage.frame().triangles, 0);
        needed
    };
    let sun: DirectionalLight = DirectionalLight { shadow_maps_enabled: true, ..default() };
    let bulb: PointLight = PointLight { shadow_maps_enabled: true, range: 20.0, ..default() };
    assert!(needs(&|entity| _ = entity.insert(sun)));
    assert!(!needs(&|entity| _ = entity.insert((sun, Transform::default().looking_to(Vec3::Z, Vec3::Y)))));
    assert!(!needs(&|entity| _ = entity.insert(DirectionalLight::default())));
    assert!(needs(&|entity| _ = entity.insert(bulb)));
    assert!(!needs(&|entity| _ = entity.insert(PointLight { range: 5.0, ..bulb })));
    assert!(needs(&|entity| _ = entity.insert(SpotLight { shadow_maps_enabled: true, ..default() })));
    assert!(needs(&|entity| _ = entity.insert((Camera3d::default(), Camera { order: 1, ..default() }))));
}

#[test]
fn a_marked_camera_sets_the_levels() {
    let mut stage: Stage = Stage::new();
    stage.wall(waves());
    let near: usize = stage.frame().triangles;
    let target: RenderTarget = RenderTarget::Image(stage.target.clone().into());
    let far = (Camera3d::default(), Camera { order: 1, ..default() }, target, Transform::from_xyz(0.0, 0.0, 30.0));
    let far: Entity = stage.world().spawn(far).id();
    assert_eq!(stage.frame().triangles, near);
    stage.put(far, ReliefCamera);
    assert!(stage.frame().triangles < near / 2);
}

#[test]
fn a_two_sided_material_keeps_its_back() {
    let mut stage: Stage = Stage::new();
    let (wall, _) = stage.wall(waves());
    stage.look_from_behind();
    let one_sided: usize = stage.frame().triangles;
    let both: Handle<StandardMaterial> = stage.world().add_asset(StandardMaterial { cull_mode: None, ..default() });
    stage.put(wall, MeshMaterial3d(both));
    let two_sided: usize = stage.frame().triangles;
    assert!(two_sided > 5 * one_sided, "{two_sided} against {one_sided}");
    stage.assert_shape(wall, 2.0 * SLACK, wave);
}

#[test]
fn an_off_centre_orthographic_camera_gets_what_it_sees() {
    let mut stage: Stage = Stage::new();
    let (wall, _) = stage.wall(waves());
    let scaling_mode: ScalingMode = ScalingMode::Fixed { width: 12.0, height: 2.5 };
    let lens =
        OrthographicProjection { scaling_mode, viewport_origin: Vec2::ZERO, ..OrthographicProjection::default_3d() };
    stage.put(stage.camera, (Projection::from(lens), Transform::from_xyz(-10.5, -1.2, 5.0)));
    stage.frame();
    stage.assert_shape(wall, SLACK, wave);
    stage.put(stage.camera, Transform::from_xyz(-14.0, -1.2, 5.0));
    assert_eq!(stage.frame().triangles, 0);
}

#[test]
fn a_sub_view_gets_only_its_part_of_the_picture() {
    let mut stage: Stage = Stage::new();
    let (wall, _) = stage.wall(waves());
    stage.put(stage.camera, Transform::from_xyz(-6.0, 0.0, 10.0));
    let mut triangles = |left: f32| -> usize {
        let half =
            SubCameraView { full_size: UVec2::new(400, 100), offset: Vec2::X * left, size: UVec2::new(200, 100) };
        stage.put(stage.camera, Camera { sub_camera_view: Some(half), ..default() });
        stage.frame().triangles
    };
    assert!(triangles(0.0) == 0 && triangles(200.0) > 2);
    stage.assert_shape(wall, 4.0 * SLACK, wave);
}

#[test]
fn culling_stays_on_with_more_onlookers_than_a_view_has_volumes() {
    let mut stage: Stage = Stage::new();
    let map: Handle<Image> = stage.world().add_asset(heights(16, wave));
    let wall_at = |stage: &mut Stage, place: Vec3| -> Entity {
        let wall: Entity = stage.spawn(Rectangle::new(0.5, 0.5), &map);
        stage.put(wall, Transform::from_translation(place));
        wall
    };
    stage.look(Vec3::ZERO, Vec3::NEG_Z);
    // The picture's sides are at 22.5°. Each lamp reaches into it, and each of their walls is outside.
    let bulb: PointLight = PointLight { shadow_maps_enabled: true, range: 3.0, ..default() };
    let mut needed: Vec<Entity> = Vec::new();
    for index in 0..40 {
        let (depth, side) = (4.0 + 2.0 * index as f32, if index % 2 == 0 { 1.0 } else { -1.0 });
        let place: Vec3 = Vec3::new(side * (0.4142 * depth + 2.0), 0.0, -depth);
        stage.world().spawn((bulb, Transform::from_translation(place + Vec3::Z)));
        needed.push(wall_at(&mut stage, place));
    }
    let unneeded: [Entity; 2] = [Vec3::Z * 30.0, Vec3::new(0.0, 40.0, -30.0)].map(|place| wall_at(&mut stage, place));
    let check = |stage: &mut Stage, needed: &[Entity]| {
        stage.frame();
        assert!(needed.iter().all(|&wall| !stage.chunks(wall).is_empty()));
        assert!(unneeded.iter().all(|&wall| stage.chunks(wall).is_empty()));
    };
    check(&mut stage, &needed);

    for order in 1..=20 {
        let place: Vec3 = Vec3::new(10.0 * order as f32, -50.0, 0.0);
        let eye =
            (Camera3d::default(), Camera { order, ..default() }, RenderTarget::Image(stage.target.clone().into()));
        stage.world().spawn((eye, Transform::from_translation(place).looking_to(Vec3::NEG_Y, Vec3::Z)));
        needed.push(wall_at(&mut stage, place + Vec3::new(1.5, -5.0, -1.5)));
    }
    check(&mut stage, &needed);
}

#[test]
fn prefiltering_spends_no_triangles_on_what_is_narrower_than_a_pixel() {
    let (mut stage, rng) = (Stage::new(), &mut fastrand::Rng::with_seed(1));
    let noise: Vec<f32> = (0..256 * 256).map(|_| rng.f32() * 0.4 - 0.2).collect();
    let (wall, _) =
        stage.wall(heights(256, |uv| wave(uv) + noise[(uv * 256.0).as_uvec2().dot(UVec2::new(1, 256)) as usize]));
    stage.look(Vec3::new(9.0, 0.0, 20.0), Vec3::ZERO);
    let unfiltered: usize = stage.frame().triangles;
    stage.settings().prefilter = true;
    let filtered: usize = stage.frame().triangles;
    assert!(10 * filtered < unfiltered, "{filtered} against {unfiltered}");
    stage.assert_shape(wall, 5.0 * SLACK, wave);
}

//! Rays, sweeps, ground heights and collision meshes, against the function that the map was sampled from.

use bevy::math::Affine2;
use bevy::math::bounding::Aabb3d;
use bevy::prelude::*;
use bevy_basrelief::{Relief, ReliefFilter, ReliefHit};
use fastrand::Rng;

use crate::stage::{SCALE, Stage, depth_of, heights, random, wall_depth, wave, waves, winding};

#[test]
fn rays_find_the_relief_and_its_entity_with_no_camera() {
    let (mut stage, rng) = (Stage::new(), &mut Rng::with_seed(1));
    stage.app.world_mut().despawn(stage.camera);
    let place: Transform = Transform::from_xyz(3.0, 1.0, -2.0).with_rotation(Quat::from_rotation_y(0.8));
    let ((near, map), behind): (_, Transform) = (stage.wall(waves()), place * Transform::from_xyz(0.0, 0.0, -1.0));
    let far: Entity = stage.spawn(Rectangle::new(2.0, 2.0), &map);
    stage.put(far, (behind, Relief::new(map).with_height_scale(SCALE).mobile()));
    stage.put(near, place);
    // A whole repeat, which moves the coordinates and not the relief.
    stage.set_material(near, StandardMaterial { uv_transform: Affine2::from_translation(Vec2::ONE), ..default() });
    stage.frame();
    for point in (0..20).map(|_| random(rng).xy() * 0.95) {
        let ray: Ray3d = Ray3d::new(place * point.extend(2.0), place.forward());
        for (entity, depth, filter) in
            [(near, 2.0, ReliefFilter::default()), (far, 3.0, ReliefFilter::default().with_ignored([near]))]
        {
            let hit: ReliefHit = stage.ask(move |relief| relief.cast_ray(ray, f32::INFINITY, &filter)).unwrap();
            let slope =
                Vec2::AXES.map(|axis| (wall_depth(point - axis * 0.01) - wall_depth(point + axis * 0.01)) / 0.02);
            assert!(hit.entity == entity && (hit.distance - depth + wall_depth(point)).abs() < 1e-3);
            assert!(
                hit.position.distance(ray.get_point(hit.distance)) < 1e-5
                    && hit.plain_normal.dot(*place.back()) > 0.9999
            );
            assert!(hit.normal.distance(place.rotation * Vec2::from(slope).extend(1.0).normalize()) < 0.02);
            assert!(hit.uv.distance(Vec2::new(point.x + 1.0, 1.0 - point.y) / 2.0) < 1e-4);
        }
        let (short, long) = (ray.get_point(1.99 - wall_depth(point)), ray.get_point(2.01 - wall_depth(point)));
        assert!(stage.ask(
            move |it| it.is_blocked(ray.origin, long, &default()) && !it.is_blocked(ray.origin, short, &default())
        ));
        assert!(stage.ask(move |relief| relief.cast_ray(ray, 1.8, &default()).is_none()));
    }
}

#[test]
fn the_ground_holds_a_ball_and_a_capsule() {
    let (mut stage, rng) = (Stage::new(), &mut Rng::with_seed(2));
    let map: Handle<Image> = stage.world().add_asset(waves());
    let ground: Entity = stage.spawn(Plane3d::default().mesh().size(2.0, 2.0), &map);
    stage.frame();
    let height = |point: Vec2| wall_depth(point * Vec2::new(1.0, -1.0));
    assert!(stage.ask(|relief| relief.ground_at(Vec2::new(1.5, 0.0), &default()).is_none()));
    for (index, point) in (0..8).map(|_| random(rng).xy() * 0.7).enumerate() {
        let hit: ReliefHit = stage.ask(move |relief| relief.ground_at(point, &default())).unwrap();
        assert!(hit.entity == ground && (hit.position.y - height(point)).abs() < 1e-3);

        let (shape, tolerance) = (Capsule3d::new(0.2, (index % 2) as f32), (index / 4) as f32 * 0.005);
        let offsets = (0..81 * 81).map(|it| Vec2::new((it % 81) as f32, (it / 81) as f32) * 0.005 - 0.2);
        let resting =
            offsets.map(|it| height(point + it) + (0.04 - it.length_squared()).sqrt()).fold(f32::MIN, f32::max);
        let (start, filter) = (Vec3::new(point.x, 2.0, point.y), ReliefFilter::default().with_tolerance(tolerance));
        let (contact, gap) = stage.ask(move |relief| {
            let contact = relief.sweep(shape, start, Vec3::NEG_Y * 4.0, &filter).unwrap().unwrap();
            let stopped: Vec3 = start - Vec3::Y * 4.0 * contact.fraction + contact.normal * 0.05;
            (contact, relief.closest_point(shape, stopped, 1.0, &filter).unwrap().unwrap().distance)
        });
        assert!((2.0 - contact.distance - shape.half_length - resting).abs() < 2e-3 + 1.5 * tolerance, "{contact:?}");
        assert!(contact.entity == ground && contact.normal.y > 0.5 && (0.03..0.051).contains(&gap), "{gap}");
    }
}

#[test]
fn collision_meshes_are_closed_and_within_their_tolerance() {
    let (mut stage, rng) = (Stage::new(), &mut Rng::with_seed(3));
    let (wall, _) = stage.wall(waves());
    let map: Handle<Image> = stage.world().add_asset(heights(16, wave));
    let block: Entity = stage.spawn(Cuboid::from_length(1.0), &map);
    let place = Transform::from_xyz(1.4, 0.0, 0.3)
        .with_rotation(Quat::from_rotation_z(0.4))
        .with_scale(Vec3::new(-1.0, 2.0, 1.0));
    stage.put(block, place);
    stage.frame();
    let corners =
        |mesh: Result<Mesh>| mesh.unwrap().triangles().unwrap().map(|it| it.vertices).collect::<Vec<[Vec3; 3]>>();

    let own: Vec<[Vec3; 3]> = stage.ask(move |relief| corners(relief.collision_mesh_of(block, 0.01)));
    assert!((winding(&own, Vec3::splat(0.1)) - 1.0).abs() < 1e-4);
    assert!(own.as_flattened().iter().all(|corner| (0.35..0.65).contains(&corner.abs().max_element())));

    let (region, filter) = (Aabb3d::new(Vec3::ZERO, Vec3::splat(0.3)), ReliefFilter::default().with_tolerance(0.01));
    let near: Vec<[Vec3; 3]> = stage.ask(move |relief| corners(relief.collision_mesh(region, &filter)));
    let all: Vec<[Vec3; 3]> = stage.ask(move |relief| corners(relief.collision_mesh_of(wall, 0.01)));
    assert!(near.len() < all.len() / 2 && all.len() < 128 * 128 / 8, "{} of {}", near.len(), all.len());
    for (triangles, reach) in [(near, 0.3), (all, 1.0)] {
        let mut points = (0..50).map(|_| random(rng).xy() * reach);
        assert!(points.all(|point| (depth_of(&triangles, point).unwrap() - wall_depth(point)).abs() < 0.011));
    }
}

#[test]
fn bad_questions_get_no_answer_or_an_error() {
    let mut stage: Stage = Stage::new();
    let (camera, _) = (stage.camera, stage.wall(heights(8, wave)));
    stage.frame();
    stage.ask(move |relief| {
        let (ball, ray, all) = (Capsule3d::new(0.1, 0.0), Ray3d::new(Vec3::Z, Dir3::NEG_Z), ReliefFilter::default());
        assert!(relief.cast_ray(Ray3d { origin: Vec3::NAN, ..ray }, 9.0, &all).is_none());
        assert!([f32::NAN, -1.0].iter().all(|&most| relief.cast_ray(ray, most, &all).is_none()));
        assert!(relief.ground_at(Vec2::NAN, &all).is_none() && !relief.is_blocked(Vec3::Z, Vec3::Z, &all));
        for tolerance in [f32::NAN, -1.0, f32::INFINITY] {
            assert!(relief.cast_ray(ray, 9.0, &all.clone().with_tolerance(tolerance).with_ignored([camera])).is_some());
        }
        assert!(relief.sweep(ball, Vec3::Z, Vec3::NAN, &all).is_err());
        assert!(relief.closest_point(Capsule3d::new(-1.0, 0.0), Vec3::Z, 1.0, &all).is_err());
        assert!(relief.collision_mesh_of(camera, 0.1).unwrap_err().to_string().contains(&camera.to_string()));
    });
}

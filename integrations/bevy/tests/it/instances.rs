//! What moves or repeats is an instance, and what touches stays joined.

use std::time::Duration;

use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use bevy_basrelief::{Relief, ReliefStats};
use fastrand::Rng;

use crate::stage::{SCALE, SLACK, Stage, depth_of, heights, random, wall_depth, wave, waves, winding};

/// Frames after which an entity that has stopped counts as still.
const REST: usize = 32;

fn twin(stage: &mut Stage, of: Entity, place: Transform) -> Entity {
    let parts = stage.world().entity(of).components::<(&Mesh3d, &MeshMaterial3d<StandardMaterial>, &Relief)>();
    let parts = (parts.0.clone(), parts.1.clone(), parts.2.clone());
    stage.world().spawn((parts, place)).id()
}

#[test]
fn moving_uploads_no_vertices() {
    // Near, it has patches of its own. Far, it has one mesh.
    for (distance, is_mobile, scale) in
        [(2.0, false, Vec3::ONE), (12.0, false, Vec3::new(-1.0, 0.7, 2.0)), (2.0, true, Vec3::ONE)]
    {
        let mut stage: Stage = Stage::new();
        let (wall, _) = stage.wall(waves());
        stage.world().get_mut::<Relief>(wall).unwrap().mobile = is_mobile;
        stage.settings().culling = false;
        let mut place: Transform = Transform::IDENTITY;
        for step in 0..12 {
            // The camera goes along, so that no level changes.
            stage.put(wall, place.with_scale(scale));
            stage.put(stage.camera, place * Transform::from_xyz(0.5, 0.3, distance).looking_at(Vec3::ZERO, Vec3::Y));
            let stats: ReliefStats = stage.frame();
            assert_eq!(stats.uploaded_vertices == 0, step > usize::from(!is_mobile), "{step}: {stats:?}");
            assert_eq!(stats.instanced_entities, usize::from(is_mobile || step > 0));
            place.translation += Vec3::new(0.7, -0.2, 0.1);
            // Each turn leaves the rotation a little less of a unit, as it does over minutes of play.
            place.rotation = Quat::from_axis_angle(Vec3::new(0.6, 0.8, 0.0), 0.3) * place.rotation * 1.000_005;
        }
        stage.assert_shape(wall, SLACK * (distance / 3.0).max(1.0), wave);
    }
}

#[test]
fn an_instance_follows_a_new_scale_and_a_mirror() {
    let mut stage: Stage = Stage::new();
    let (wall, map) = stage.wall(waves());
    stage.put(wall, Relief::new(map).with_height_scale(SCALE).mobile());
    stage.set_material(wall, StandardMaterial { cull_mode: None, ..default() });
    for scale in [Vec3::ONE, Vec3::new(-1.0, 1.0, 1.0), Vec3::new(-0.5, 1.0, 2.0)] {
        stage.put(wall, Transform::from_scale(scale));
        assert_eq!(stage.frame().instanced_entities, 1);
        stage.assert_shape(wall, SLACK, wave);
        let point: Vec2 = Vec2::new(0.3, 0.4);
        assert!((stage.depth_at(point * scale.xy()).unwrap() - wall_depth(point)).abs() < 1e-3);
        (0..REST).for_each(|_| stage.app.update());
    }
}

#[test]
fn entities_with_one_mesh_and_relief_share_their_meshes() {
    let (mut stage, rng) = (Stage::new(), &mut Rng::with_seed(2));
    let map: Handle<Image> = stage.world().add_asset(heights(32, wave));
    let first: Entity = stage.spawn(Sphere::new(0.4).mesh().uv(8, 4), &map);
    let place = |index: u32, rng: &mut Rng| {
        let spot: Vec2 = UVec2::new(index % 7, index / 7).as_vec2() * 1.5 - 4.5;
        Transform::from_translation(spot.extend(-1.0)).with_rotation(Quat::from_scaled_axis(random(rng)))
    };
    stage.put(first, place(0, rng));
    let mut rocks: Vec<Entity> = (1..49).map(|index| twin(&mut stage, first, place(index, rng))).collect();
    rocks.push(first);
    stage.look(Vec3::Z * 15.0, Vec3::ZERO);
    let stats: ReliefStats = stage.frame();
    assert!(stats.instanced_entities == 49 && stats.vertices > 10 * stats.uploaded_vertices, "{stats:?}");
    let chunks: Vec<Entity> = rocks.iter().flat_map(|&rock| stage.chunks(rock)).collect();
    let meshes: HashSet<AssetId<Mesh>> =
        chunks.iter().map(|&it| stage.world().get::<Mesh3d>(it).unwrap().id()).collect();
    assert!(chunks.len() == 49 && meshes.len() <= 3, "{} in {}", meshes.len(), chunks.len());

    for &rock in &rocks {
        stage.world().get_mut::<Transform>(rock).unwrap().rotate_y(rng.f32());
    }
    assert_eq!(stage.frame().uploaded_vertices, 0);
    for rock in rocks {
        let centre: Vec3 = stage.world().get::<Transform>(rock).unwrap().translation;
        assert!((winding(&stage.triangles(rock), centre) - 1.0).abs() < 1e-5);
    }
}

/// Six entities under one parent. Two have deeper relief, and one has none.
fn cube_of_walls(stage: &mut Stage) -> (Entity, Vec<Entity>) {
    let (first, map) = stage.wall(heights(16, wave));
    let parent: Entity = stage.world().spawn((Transform::default(), Visibility::default())).id();
    let mut walls: Vec<Entity> = Vec::new();
    for (index, normal) in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).enumerate() {
        let place: Transform = Transform::from_translation(normal).looking_to(-normal, normal.yzx());
        let wall: Entity = twin(stage, first, place);
        let relief: Relief = Relief::new(map.clone()).with_height_scale(SCALE * (1 + index / 4) as f32);
        stage.put(wall, (ChildOf(parent), if index == 0 { Relief::plain() } else { relief }));
        walls.push(wall);
    }
    stage.world().despawn(first);
    stage.settings().culling = false;
    (parent, walls)
}

fn leak(stage: &mut Stage, parent: Entity, walls: &[Entity]) -> f64 {
    let inside: Vec3 = *stage.world().get::<Transform>(parent).unwrap() * Vec3::new(0.3, 0.2, -0.4);
    (winding(&walls.iter().flat_map(|&wall| stage.triangles(wall)).collect::<Vec<_>>(), inside) - 1.0).abs()
}

#[test]
fn entities_that_touch_are_joined_at_rest_and_while_they_move_as_one() {
    for distance in [5.0, 20.0] {
        let mut stage: Stage = Stage::new();
        let (parent, walls) = cube_of_walls(&mut stage);
        let mut place: Transform = Transform::IDENTITY;
        for step in 0..8 + REST {
            stage.put(parent, place);
            stage.put(stage.camera, place * Transform::from_xyz(1.0, 2.0, distance).looking_at(Vec3::ZERO, Vec3::Y));
            let stats: ReliefStats = stage.frame();
            // One jump leaves them models.
            assert_eq!(
                (stats.instanced_entities, stats.uploaded_vertices > 0),
                (if step < 2 { 0 } else { 6 }, step < 3)
            );
            if step < 6 || step == 7 + REST {
                assert!(leak(&mut stage, parent, &walls) < 1e-5, "step {step}");
            }
            if step < 5 {
                place = Transform::from_xyz(0.4, 0.1, 0.0).with_rotation(Quat::from_rotation_z(0.2)) * place;
            }
        }
        // Each draws its own side, though some have one material.
        for &wall in &walls {
            let to_local = stage.world().get::<GlobalTransform>(wall).unwrap().affine().inverse();
            let corners: Vec<Vec3> = stage.triangles(wall).into_flattened();
            assert!(!corners.is_empty() && corners.iter().all(|&it| to_local.transform_point3(it).z.abs() < 0.5));
        }
    }
}

#[test]
fn a_door_parts_from_its_frame_and_is_joined_again_when_it_has_closed() {
    let mut stage: Stage = Stage::new();
    let (parent, walls) = cube_of_walls(&mut stage);
    stage.look(Vec3::new(1.0, 2.0, 5.0), Vec3::ZERO);
    stage.frame();
    let (door, closed): (Entity, Transform) = (walls[2], *stage.world().get(walls[2]).unwrap());
    for slid in [0.3, 0.6, 0.3, 0.0] {
        stage.put(door, Transform::from_translation(Vec3::new(1.0, 1.0, 0.5) * slid) * closed);
        stage.frame();
    }
    // The oracle sees the cracks of an entity that is not joined.
    assert!(stage.frame().instanced_entities == 1 && leak(&mut stage, parent, &walls) > 1e-4);
    (0..REST).for_each(|_| stage.app.update());
    assert!(stage.frame().instanced_entities == 0 && leak(&mut stage, parent, &walls) < 1e-5);
}

#[test]
fn twins_become_models_when_a_neighbour_arrives() {
    let mut stage: Stage = Stage::new();
    let (wall, _) = stage.wall(waves());
    twin(&mut stage, wall, Transform::from_xyz(4.0, 0.0, 0.0));
    // One that only leans on another shares no edge with it.
    twin(&mut stage, wall, Transform::from_xyz(4.2, 0.3, 1.0).with_rotation(Quat::from_rotation_y(1.0)));
    assert_eq!(stage.frame().instanced_entities, 3);
    // It meets each of the first two along half an edge.
    twin(&mut stage, wall, Transform::from_xyz(2.0, 1.0, 0.0));
    assert_eq!(stage.frame().instanced_entities, 1);
}

#[test]
fn a_stream_keeps_the_relief_of_an_entity_that_starts_to_move_or_to_change() {
    let changes: [fn(&mut Transform, &mut Relief); 3] = [
        |place, _| place.translation.x += 0.01,
        |place, _| place.scale *= 1.003,
        |place, relief| {
            (place.translation.x, relief.height_scale) = (place.translation.x + 0.01, relief.height_scale * 1.001)
        },
    ];
    for change in changes {
        let mut stage: Stage = Stage::new();
        let (wall, _) = stage.wall(waves());
        stage.settings().streaming = true;
        stage.look(Vec3::new(3.0, 1.0, 9.0), Vec3::ZERO);
        while stage.frame().pending_patches > 0 {
            std::thread::sleep(Duration::from_millis(5));
        }
        for _ in 0..8 {
            let mut entity: EntityWorldMut<'_> = stage.world().entity_mut(wall);
            let (mut place, mut relief) = entity.get_components_mut::<(&mut Transform, &mut Relief)>().unwrap();
            change(&mut place, &mut relief);
            let stats: ReliefStats = stage.frame();
            assert_eq!(stage.triangles(wall).len(), stats.triangles);
            stage.assert_shape(wall, 4.0 * SLACK, wave);
        }
        // In the end it has the chunks of its new body, and no others.
        while stage.frame().pending_patches > 0 {
            std::thread::sleep(Duration::from_millis(5));
        }
        let settled: usize = stage.frame().triangles;
        stage.look(Vec3::Z * 3000.0, Vec3::ZERO);
        stage.settings().detail = false;
        assert!(settled > 100 && stage.frame().triangles == 2);
    }
}

#[test]
fn any_history_leaves_each_entity_with_its_own_relief_in_its_place() {
    let (mut stage, rng) = (Stage::new(), &mut Rng::with_seed(7));
    let (first, _) = stage.wall(heights(48, wave));
    stage.put(first, Visibility::Hidden);
    (stage.settings().culling, stage.settings().pixel_error) = (false, 0.1);
    stage.look(Vec3::new(9.0, 3.0, 14.0), Vec3::ZERO);
    // A row of walls that touch whenever two neighbours are at one depth.
    let mut walls: [Option<Entity>; 5] = [None; 5];
    let mut counts: HashSet<usize> = HashSet::new();
    for step in 0..150 {
        let (slot, is_calm) = (rng.usize(..5), (40..75).contains(&step));
        let home: Vec3 = Vec3::X * (2.0 * slot as f32 - 4.0);
        match (walls[slot], rng.u32(..8)) {
            _ if is_calm => {}
            (None, _) => walls[slot] = Some(twin(&mut stage, first, Transform::from_translation(home))),
            (Some(wall), 0) => (_, walls[slot]) = (stage.world().despawn(wall), None),
            (Some(wall), 1) => stage.world().get_mut::<Relief>(wall).unwrap().mobile ^= true,
            (Some(wall), 2) => {
                stage.put(wall, Transform::from_translation(home).with_scale(Vec3::ONE.with_z(1.0 + rng.f32())))
            }
            (Some(wall), 3) => stage.put(wall, Transform::from_translation(home.with_z(rng.u32(..2) as f32))),
            _ => walls
                .iter()
                .flatten()
                .for_each(|&it| stage.world().get_mut::<Transform>(it).unwrap().translation.z += 0.01),
        }
        let stats: ReliefStats = stage.frame();
        counts.insert(stats.instanced_entities);
        assert_eq!(walls.iter().flatten().map(|&wall| stage.triangles(wall).len()).sum::<usize>(), stats.triangles);
        for &wall in walls.iter().flatten() {
            let (at, point): (Vec3, Vec2) =
                (stage.world().get::<Transform>(wall).unwrap().translation, random(rng).xy() * 0.9);
            let ray: Ray3d = Ray3d::new((at.xy() + point).extend(9.0), Dir3::NEG_Z);
            let hit = stage.ask(move |relief| relief.cast_ray(ray, 20.0, &default())).unwrap();
            let drawn: f32 = depth_of(&stage.triangles(wall), at.xy() + point).unwrap();
            let wanted: f32 = at.z + wall_depth(point);
            assert!(
                hit.entity == wall && (hit.position.z - wanted).abs() < 2e-3 && (drawn - wanted).abs() < 0.02,
                "{step}"
            );
        }
    }
    assert!(counts.len() > 3, "{counts:?}");
}

//! Stamps and decals.

use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;
use bevy_basrelief::{Relief, ReliefDecal, ReliefDecalChunk, ReliefHit, ReliefStamp, ReliefStats};

use crate::stage::{SLACK, Stage, depth_of, heights, wall_depth, waves};

/// 1 in its middle, and 0 from its border on.
pub fn bowl(stage: &mut Stage) -> Handle<Image> {
    stage.world().add_asset(heights(33, |uv| (1.0 - (uv * 2.0 - 1.0).length_squared()).max(0.0).powi(2)))
}

fn hit_at(stage: &mut Stage, point: Vec2) -> ReliefHit {
    stage.ask(move |relief| relief.cast_ray(Ray3d::new(point.extend(5.0), Dir3::NEG_Z), 10.0, &default())).unwrap()
}

/// How far the relief is below its own heights at a point of a wall, to a ray and as it is drawn.
#[track_caller]
fn assert_dent(stage: &mut Stage, wall: Entity, point: Vec2, depth: f32) {
    let at: Vec3 = stage.world().get::<Transform>(wall).unwrap().translation;
    let found: [Option<f32>; 2] = [stage.depth_at(at.xy() + point), depth_of(&stage.triangles(wall), at.xy() + point)];
    let dents: [f32; 2] = found.map(|it| at.z + wall_depth(point) - it.unwrap());
    assert!((dents[0] - depth).abs() < 2e-3 && (dents[1] - depth).abs() < SLACK, "{dents:?} for {depth}");
}

#[test]
fn a_stamp_moves_with_the_entity_that_it_is_a_child_of() {
    let mut stage: Stage = Stage::new();
    let ((wall, _), brush, point) = (stage.wall(waves()), bowl(&mut stage), Vec2::new(0.3, -0.2));
    stage.settings().culling = false;
    stage.frame();
    let anchor = hit_at(&mut stage, point).anchor();
    let stamp: Entity = stage.world().spawn((ReliefStamp::cut(brush, 0.2, 0.1).with_tint(Color::BLACK), anchor)).id();
    for step in 0..5 {
        let place: Vec3 = Vec3::new(0.3, 0.1, -0.2) * step as f32;
        stage.put(wall, Transform::from_translation(place));
        stage.look(place + Vec3::new(1.0, 0.5, 3.0), place);
        let stats: ReliefStats = stage.frame();
        assert!(stats.decal_triangles > 0 && (step < 2 || stats.uploaded_vertices == 0), "{stats:?}");
        assert_dent(&mut stage, wall, point, 0.1);
        assert_dent(&mut stage, wall, point + 0.2, 0.0);
    }
    stage.world().get_mut::<ReliefStamp>(stamp).unwrap().depth = -0.05;
    stage.frame();
    assert_dent(&mut stage, wall, point, -0.05);
    for (visibility, depth) in [(Visibility::Hidden, 0.0), (Visibility::Inherited, -0.05)] {
        stage.put(stamp, visibility);
        stage.frame();
        assert_dent(&mut stage, wall, point, depth);
    }
    stage.world().despawn(stamp);
    assert_eq!(stage.frame().decal_triangles, 0);
    assert_dent(&mut stage, wall, point, 0.0);
}

#[test]
fn a_stamp_of_the_world_is_pressed_into_whatever_stands_there() {
    let mut stage: Stage = Stage::new();
    let ((wall, _), brush) = (stage.wall(waves()), bowl(&mut stage));
    stage.world().spawn(ReliefStamp::cut(brush, 0.2, 0.1).with_reach(0.5));
    stage.frame();
    assert_dent(&mut stage, wall, Vec2::ZERO, 0.1);
    stage.put(wall, Transform::from_xyz(0.5, 0.0, 0.0));
    assert_eq!(stage.frame().instanced_entities, 1);
    assert_dent(&mut stage, wall, Vec2::ZERO, 0.0);
    assert_dent(&mut stage, wall, Vec2::new(-0.5, 0.0), 0.1);
    stage.put(wall, Transform::from_xyz(-0.1, 0.0, 0.0));
    (0..33).for_each(|_| stage.app.update());
    assert_dent(&mut stage, wall, Vec2::new(-0.5, 0.0), 0.0);
    assert_dent(&mut stage, wall, Vec2::new(0.1, 0.0), 0.1);
}

#[test]
fn a_stamp_tilts_the_normals_under_the_normal_map() {
    let mut stage: Stage = Stage::new();
    let ((wall, _), brush) = (stage.wall(waves()), bowl(&mut stage));
    stage.world().spawn(ReliefStamp::add(brush, 0.5, 0.1).with_reach(1.0));
    stage.frame();
    // The brush has a border of zeros.
    let rise = |point: Vec2| 0.1 * (1.0 - (point * 2.0 * 34.0 / 33.0).length_squared()).max(0.0).powi(2);
    let mut leaning: usize = 0;
    for chunk in stage.chunks(wall) {
        let [positions, normals] = [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL]
            .map(|it| stage.mesh(chunk).attribute(it).unwrap().as_float3().unwrap());
        for (point, &normal) in positions.iter().map(|it| Vec2::from_slice(it)).zip(normals) {
            let slope = Vec2::AXES.map(|axis| (rise(point - axis * 0.01) - rise(point + axis * 0.01)) / 0.02);
            assert!(Vec2::from(slope).extend(1.0).normalize().distance(normal.into()) < 0.05, "{point}: {normal:?}");
            leaning += usize::from(normal[2] < 0.98);
        }
    }
    assert!(leaning > 10, "{leaning}");
}

/// The triangles of a decal in the world, with its coordinates at their corners.
fn marks(stage: &mut Stage, decal: Entity) -> Vec<([Vec3; 3], [Vec3; 3])> {
    let world: &mut World = stage.world();
    let mut chunks = world.query::<(Entity, &ReliefDecalChunk, &GlobalTransform)>();
    let chunks: Vec<(Entity, GlobalTransform)> =
        chunks.iter(world).filter(|it| it.1.decal == decal).map(|it| (it.0, *it.2)).collect();
    let mut all: Vec<([Vec3; 3], [Vec3; 3])> = Vec::new();
    for (chunk, to_world) in chunks {
        let mesh: &Mesh = stage.mesh(chunk);
        let Some(VertexAttributeValues::Float32x4(places)) = mesh.attribute(Mesh::ATTRIBUTE_COLOR) else { panic!() };
        let places: Vec<Vec3> = mesh.indices().unwrap().iter().map(|it| Vec3::from_slice(&places[it])).collect();
        let corners = mesh.triangles().unwrap().map(|it| it.vertices.map(|corner| to_world * corner));
        all.extend(corners.zip(places.as_chunks().0.iter().copied()));
    }
    all
}

#[test]
fn a_decal_has_the_drawn_triangles_under_its_box_at_every_level_and_place() {
    let mut stage: Stage = Stage::new();
    let ((wall, _), point, size) = (stage.wall(waves()), Vec2::new(0.3, -0.2), Vec3::new(0.8, 0.4, 0.6));
    stage.frame();
    let (hit, paint) = (hit_at(&mut stage, point), stage.world().add_asset(StandardMaterial::default()));
    let decal: Entity = stage.world().spawn((ReliefDecal::new(paint, size), hit.anchor())).id();
    for (shift, distance) in [(0.0, 3.0), (0.0, 9.0), (0.2, 2.0), (0.4, 2.0), (0.6, 12.0)] {
        let place: Vec3 = Vec3::splat(shift);
        stage.put(wall, Transform::from_translation(place));
        stage.look(place + Vec3::new(0.3, 0.2, 1.0) * distance, place + hit.position);
        let count: usize = stage.frame().decal_triangles;
        let (marks, drawn) = (marks(&mut stage, decal), stage.triangles(wall));
        assert!(marks.len() == count && count < drawn.len());
        for (corners, places) in &marks {
            let wanted = corners.map(|it| (it - place - hit.position) / size * Vec3::new(1.0, -1.0, -1.0) + 0.5);
            assert!(drawn.contains(corners) && wanted.iter().zip(places).all(|(a, b)| a.distance(*b) < 1e-4));
        }
        let covered: Vec<[Vec3; 3]> = marks.iter().map(|it| it.0).collect();
        let mut inside = (0..25).map(|it| (Vec2::new((it % 5) as f32, (it / 5) as f32) - 2.0) * 0.24 * size.xy());
        assert!(inside.all(|offset| depth_of(&covered, place.xy() + point + offset).is_some()));
    }
    stage.world().entity_mut(wall).remove::<Relief>();
    assert!(stage.frame().decal_triangles == 0 && marks(&mut stage, decal).is_empty());
}

#[test]
fn marks_that_cannot_be_used_are_left_out_until_they_are_mended() {
    let mut stage: Stage = Stage::new();
    let ((wall, _), brush) = (stage.wall(waves()), bowl(&mut stage));
    let late: Handle<Image> = stage.world().resource::<Assets<Image>>().reserve_handle();
    let paint: Handle<StandardMaterial> = stage.world().add_asset(StandardMaterial::default());
    let mark: Entity =
        stage.world().spawn((ReliefStamp::cut(late, 0.2, 0.1), ReliefDecal::new(paint.clone(), Vec3::NAN))).id();
    assert_eq!((stage.frame().waiting_entities, stage.frame().decal_triangles), (1, 0));
    stage.put(mark, (ReliefStamp::cut(brush.clone(), -1.0, f32::NAN), ReliefDecal::new(paint.clone(), Vec3::ZERO)));
    assert_eq!((stage.frame().waiting_entities, stage.frame().decal_triangles), (0, 0));
    assert_dent(&mut stage, wall, Vec2::ZERO, 0.0);
    stage.put(mark, (ReliefStamp::cut(brush, 0.2, 0.1), ReliefDecal::new(paint, Vec3::ONE)));
    assert!(stage.frame().decal_triangles > 0);
    assert_dent(&mut stage, wall, Vec2::ZERO, 0.1);
}

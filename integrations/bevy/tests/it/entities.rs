//! Entities that move, hide, change and go.

use bevy::camera::visibility::{RenderLayers, VisibilityRange};
use bevy::light::NotShadowCaster;
use bevy::math::Affine2;
use bevy::pbr::wireframe::Wireframe;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_basrelief::{Relief, ReliefChunk};
use fastrand::Rng;

use crate::stage::{SCALE, SLACK, Stage, heights, random, wave, waves};

#[test]
fn relief_moves_with_its_entity_in_the_same_frame() {
    let mut stage: Stage = Stage::new();
    let (wall, _) = stage.wall(waves());
    stage.settings().culling = false;
    let turned: Transform = Transform::from_xyz(0.3, -0.2, 0.4).with_rotation(Quat::from_rotation_y(-0.4));
    for place in [
        Transform::IDENTITY,
        turned,
        turned.with_scale(Vec3::new(0.5, 0.8, 3.0)),
        turned.with_scale(Vec3::new(-1.0, 1.0, 1.0)),
    ] {
        stage.put(wall, place);
        stage.frame();
        stage.assert_shape(wall, SLACK, wave);
        // The winding is the plain mesh's, mirrored or not.
        let area: Vec3 = stage.triangles(wall).iter().map(|[a, b, c]| (b - a).cross(c - a)).sum();
        assert!(area.dot(place.rotation * Vec3::Z) * place.scale.x > 0.0);
    }
    stage.put(wall, Transform::from_scale(Vec3::ZERO));
    assert_eq!(stage.frame().triangles, 0);
}

#[test]
fn a_closed_mesh_stays_closed_while_chunks_are_replaced() {
    let mut stage: Stage = Stage::new();
    let map: Handle<Image> = stage.world().add_asset(heights(256, |uv| wave(uv * 3.0)));
    let block: Entity = stage.spawn(Cuboid::from_length(2.0), &map);
    stage.put(block, Transform::from_xyz(0.1, 0.2, 0.3).with_rotation(Quat::from_rotation_x(0.7)));
    (stage.settings().culling, stage.settings().pixel_error) = (false, 0.7);
    let mut partial_uploads: usize = 0;
    for step in 0..6 {
        stage.look(Vec3::new(2.0, 0.5, 3.0 + 0.05 * step as f32), Vec3::ZERO);
        let stats = stage.frame();
        partial_uploads += usize::from((1..stats.triangles).contains(&stats.uploaded_triangles));
        let triangles: Vec<[Vec3; 3]> = stage.triangles(block);
        assert_eq!(triangles.len(), stats.triangles);
        let mut edges: HashMap<[[u32; 3]; 2], i32> = HashMap::new();
        for [a, b, c] in triangles.into_iter().map(|each| each.map(|point| (point + 0.0).to_array().map(f32::to_bits)))
        {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *edges.entry([from.min(to), from.max(to)]).or_default() += from.cmp(&to) as i32;
            }
        }
        assert_eq!(edges.values().filter(|&&balance| balance != 0).count(), 0, "open edges at step {step}");
    }
    assert!(partial_uploads > 0);
}

#[test]
fn nothing_is_left_behind() {
    let mut stage: Stage = Stage::new();
    let count = |stage: &mut Stage| -> [usize; 4] {
        // Dropped handles take a few frames to free their assets.
        (0..4).for_each(|_| stage.app.update());
        let world: &mut World = stage.world();
        let chunks: usize = world.query::<&ReliefChunk>().iter(world).count();
        let (meshes, images) = (world.resource::<Assets<Mesh>>().len(), world.resource::<Assets<Image>>().len());
        [chunks, meshes, images, world.resource::<Assets<StandardMaterial>>().len()]
    };
    let empty: [usize; 4] = count(&mut stage);
    let (wall, map) = stage.wall(waves());
    assert!(count(&mut stage)[0] > 0);

    stage.world().entity_mut(wall).remove::<Relief>();
    assert_eq!(count(&mut stage), [0, empty[1] + 1, empty[2] + 1, empty[3] + 1]);
    assert!(stage.is_drawn(wall) && stage.world().get::<VisibilityRange>(wall).is_none());

    // The material changes while the plugin does not look.
    stage.set_material(wall, StandardMaterial { uv_transform: Affine2::from_scale(Vec2::splat(0.5)), ..default() });
    stage.frame();
    stage.put(wall, Relief::new(map).with_height_scale(SCALE).mobile());
    stage.frame();
    stage.world().entity_mut(wall).despawn_related::<Children>();
    stage.frame();
    stage.assert_shape(wall, SLACK, |uv| wave(uv / 2.0));
    // As a far instance, it has a mesh to share.
    stage.look(Vec3::new(4.0, 0.0, 12.0), Vec3::ZERO);
    stage.frame();

    stage.world().despawn(wall);
    assert_eq!(count(&mut stage), empty);
}

#[test]
fn chunks_take_after_their_entity() {
    let mut stage: Stage = Stage::new();
    let (wall, _) = stage.wall(waves());
    let range: VisibilityRange = VisibilityRange::abrupt(1.0, 50.0);
    stage.put(wall, (NotShadowCaster, Wireframe, RenderLayers::layer(3), range.clone()));
    stage.frame();
    let chunk: Entity = stage.chunks(wall)[0];
    assert!(!stage.is_drawn(chunk) && stage.world().entity(chunk).contains::<NotShadowCaster>());
    assert!(stage.world().get(chunk) == Some(&range) && stage.world().entity(chunk).contains::<Wireframe>());

    stage.world().entity_mut(wall).remove::<(NotShadowCaster, Wireframe)>().insert(RenderLayers::layer(0));
    stage.frame();
    let chunk: Entity = stage.chunks(wall)[0];
    assert!(!stage.world().entity(chunk).contains::<Wireframe>());
    assert!(
        stage.is_drawn(chunk) && !stage.is_drawn(wall) && !stage.world().entity(chunk).contains::<NotShadowCaster>()
    );

    stage.put(wall, Visibility::Hidden);
    assert_eq!(stage.frame().triangles, 0);
    stage.put(wall, Visibility::Inherited);
    stage.frame();
    stage.assert_shape(wall, SLACK, wave);

    stage.world().entity_mut(wall).remove::<Relief>();
    stage.frame();
    assert!(stage.world().get(wall) == Some(&range));
}

/// Every attribute of every triangle, in an order that owes nothing to the chunks.
fn drawn(stage: &mut Stage, owner: Entity) -> Vec<Vec<u8>> {
    let mut all: Vec<Vec<u8>> = Vec::new();
    for chunk in stage.chunks(owner) {
        let mesh: &Mesh = stage.mesh(chunk);
        let (bytes, size) = (mesh.create_packed_vertex_buffer_data(), mesh.get_vertex_size() as usize);
        let corners: Vec<&[u8]> = mesh.indices().unwrap().iter().map(|it| &bytes[it * size..][..size]).collect();
        all.extend(corners.chunks(3).map(<[_]>::concat));
    }
    all.sort_unstable();
    all
}

#[test]
fn chunks_that_have_followed_the_deltas_equal_new_ones() {
    let (mut stage, rng) = (Stage::new(), &mut Rng::with_seed(3));
    let map: Handle<Image> = stage.world().add_asset(heights(64, wave));
    let mesh: Mesh = Torus::new(0.8, 2.0).mesh().major_resolution(14).minor_resolution(7).build();
    let colors: Vec<Vec4> = (0..mesh.count_vertices()).map(|_| random(rng).abs().extend(1.0)).collect();
    let ring: Entity = stage.spawn(mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors), &map);
    stage.put(ring, Transform::from_xyz(0.1, 0.0, 0.2).with_scale(Vec3::new(1.0, 1.5, 0.8)));
    let (mut eye, mut copied) = (Vec3::new(1.0, 1.5, 3.0), 0);
    for round in 0..4 {
        for _ in 0..6 {
            eye += random(rng) * 0.1;
            stage.look(eye, Vec3::X + random(rng) * 0.1);
            let stats = stage.frame();
            copied += usize::from((1..stats.vertices).contains(&stats.uploaded_vertices));
        }
        let followed: Vec<Vec<u8>> = drawn(&mut stage, ring);
        // Either makes the plugin start again from all the frame's pieces.
        match round % 2 {
            0 => stage.settings().cache_bytes += 1,
            _ => drop(stage.chunks(ring).pop().map(|chunk| stage.world().despawn(chunk))),
        }
        let stats = stage.frame();
        assert_eq!((stats.uploaded_triangles, stats.triangles), (followed.len(), followed.len()));
        assert!(drawn(&mut stage, ring) == followed, "round {round}");
    }
    assert!(copied > 12, "{copied}");
}

//! Random play, after which the chunks are those of a new tessellator and nothing is left of what has gone.

use bevy::prelude::*;
use bevy_basrelief::{Relief, ReliefDecal, ReliefStamp, ReliefStats};
use fastrand::Rng;

use crate::edits::write;
use crate::marks::bowl;
use crate::stage::{Stage, heights, random, wave};

fn play(seed: u64) {
    let (mut stage, rng) = (Stage::new(), &mut Rng::with_seed(seed));
    let (map, brush) = (stage.world().add_asset(heights(16, wave)), bowl(&mut stage));
    let paint: Handle<StandardMaterial> = stage.world().add_asset(StandardMaterial::default());
    let meshes = [Mesh::from(Rectangle::from_length(1.0)), Cuboid::from_length(1.0).into()];
    let meshes: [Handle<Mesh>; 2] = meshes.map(|mesh| stage.world().add_asset(mesh));
    (stage.settings().pixel_error, stage.settings().streaming) = (1.0, seed % 2 == 1);
    let root: Entity = stage.world().spawn((Transform::default(), Visibility::default())).id();
    let (mut all, mut movers) = (vec![root], Vec::<Entity>::new());
    for step in 0..160 {
        all.retain(|&entity| stage.world().get_entity(entity).is_ok());
        // On a grid, so that many touch.
        let (some, place) = (all[rng.usize(..all.len())], Transform::from_translation(random(rng).round()));
        let child = (ChildOf(if rng.bool() { root } else { some }), place);
        let relief: Relief =
            [Relief::plain(), Relief::new(map.clone()), Relief::new(map.clone()).mobile()][rng.usize(..3)].clone();
        let thing = (Mesh3d(meshes[rng.usize(..2)].clone()), MeshMaterial3d(paint.clone()));
        match rng.u32(..16) {
            _ if (100..135).contains(&step) => movers.clear(),
            0..3 => all.push(stage.world().spawn((thing, relief, child)).id()),
            3 => all.push(stage.world().spawn((thing, child)).id()),
            4 => all.push(
                stage.world().spawn((ReliefStamp::cut(brush.clone(), 0.3, 0.1).with_tint(Color::BLACK), child)).id(),
            ),
            5 => all.push(stage.world().spawn((ReliefDecal::new(paint.clone(), Vec3::splat(1.5)), child)).id()),
            6 if some != root => drop(stage.world().despawn(some)),
            7 => stage.put(some, relief),
            8 => stage.put(
                some,
                place.with_scale(Vec3::new(
                    [1.0, -1.0, 2.0, 0.0][rng.usize(..if some == root { 3 } else { 4 })],
                    1.0,
                    1.0,
                )),
            ),
            9 => stage.put(some, if rng.bool() && some != root { Visibility::Hidden } else { Visibility::Inherited }),
            10 => write(&mut stage, &map, UVec2::splat(rng.u32(..16)), 1, vec![rng.f32()]).unwrap(),
            11 => stage.put(stage.camera, Camera { is_active: rng.u32(..4) > 0, ..default() }),
            12 => drop(movers.pop()),
            13 => movers.push(some),
            _ => stage.look(Vec3::Z * 6.0 + random(rng) * 3.0, Vec3::ZERO),
        }
        for &mover in &movers {
            stage.world().get_mut::<Transform>(mover).into_iter().for_each(|mut it| it.rotate_y(0.05));
        }
        let stats: ReliefStats = stage.frame();
        assert_eq!(stats.refused_entities, 0, "seed {seed}, step {step}");
        if step % 20 == 19 && !stage.settings().streaming {
            stage.put(stage.camera, Camera::default());
            let followed: ReliefStats = stage.frame();
            stage.settings().cache_bytes += 1;
            let [followed, new] =
                [followed, stage.frame()].map(|it| (it.instanced_entities, it.triangles, it.decal_triangles));
            // An entity may have come to rest between the two.
            assert!(followed == new || followed.0 != new.0, "seed {seed}, step {step}: {followed:?} for {new:?}");
        }
    }
    stage.world().despawn(root);
    (0..5).for_each(|_| stage.app.update());
    let ReliefStats { triangles, decal_triangles, instanced_entities, .. } = stage.frame();
    assert_eq!((triangles, decal_triangles, instanced_entities), (0, 0, 0), "seed {seed}");
    drop((map, brush, meshes));
    (0..5).for_each(|_| stage.app.update());
    assert_eq!(counts(&mut stage), counts(&mut Stage::new()), "seed {seed}");
}

fn counts(stage: &mut Stage) -> [usize; 2] {
    stage.frame();
    [stage.world().resource::<Assets<Mesh>>().len(), stage.world().resource::<Assets<Image>>().len()]
}

#[test]
fn random_play_leaves_the_chunks_right() {
    let seeds: Option<u64> = std::env::var("BASRELIEF_FUZZ_SEEDS").ok().and_then(|count| count.parse().ok());
    (0..seeds.unwrap_or(2)).for_each(play);
}

//! Relief on the root of a glTF scene.

use std::path::{Path, PathBuf};

use bevy::asset::io::embedded::EmbeddedAssetRegistry;
use bevy::gltf::GltfMaterialName;
use bevy::prelude::*;
use bevy_basrelief::Relief;

use crate::stage::{SCALE, SLACK, Stage, heights, wave, waves};

/// Three squares, one behind the other. The last is mirrored and two nodes deep, and the second has only positions.
const DOCUMENT: &str = r#"{
    "asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1, 2]}],
    "nodes": [{"mesh": 0}, {"mesh": 1, "translation": [0, 0, -1]}, {"children": [3], "translation": [0, 0, -2]},
        {"mesh": 2, "scale": [-1, 1, 1]}],
    "materials": [{"name": "Bricks"}, {"name": "Paint"}, {"name": "Rock"}],
    "meshes": [
        {"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "material": 0}]},
        {"primitives": [{"attributes": {"POSITION": 0}, "material": 1}]},
        {"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "material": 2}]}],
    "accessors": [
        {"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0]},
        {"bufferView": 0, "byteOffset": 12, "componentType": 5126, "count": 6, "type": "VEC3"},
        {"bufferView": 0, "byteOffset": 24, "componentType": 5126, "count": 6, "type": "VEC2"}],
    "bufferViews": [{"buffer": 0, "byteLength": 192, "byteStride": 32}],
    "buffers": [{"uri": "squares.bin", "byteLength": 192}]
}"#;

/// Returns the root, and the meshes of the three materials.
fn spawn_scene(stage: &mut Stage, relief: Relief) -> (Entity, [Entity; 3]) {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let numbers = corners.map(|[x, y]: [f32; 2]| [x, y, 0.0, 0.0, 0.0, 1.0, (x + 1.0) / 2.0, (1.0 - y) / 2.0]);
    let bytes: Vec<u8> = numbers.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
    let files: &EmbeddedAssetRegistry = stage.app.world().resource();
    files.insert_asset(PathBuf::new(), Path::new("squares.gltf"), DOCUMENT.as_bytes());
    files.insert_asset(PathBuf::new(), Path::new("squares.bin"), bytes);

    let scene: Handle<WorldAsset> = stage.world().load_asset("embedded://squares.gltf#Scene0");
    let root: Entity = stage.world().spawn((WorldAssetRoot(scene.clone()), relief)).id();
    while stage.frame().triangles == 0 {
        let state = stage.world().resource::<AssetServer>().load_state(&scene);
        assert!(!state.is_failed() && stage.world().resource::<Time>().elapsed_secs() < 60.0, "{state:?}");
    }
    let world: &mut World = stage.world();
    let mut named = world.query::<(Entity, &GltfMaterialName)>();
    (root, ["Bricks", "Paint", "Rock"].map(|name| named.iter(world).find(|it| it.1.0 == name).unwrap().0))
}

#[test]
fn a_root_gives_relief_to_its_meshes_by_the_names_of_their_materials() {
    let mut stage: Stage = Stage::new();
    stage.settings().occlusion = false;
    stage.look(Vec3::new(1.0, 0.5, 4.0), Vec3::ZERO);
    let squared = |uv: Vec2| wave(uv).powi(2);
    let [waves, squares] =
        [waves(), heights(128, squared)].map(|it| Relief::new(stage.world().add_asset(it)).with_height_scale(SCALE));
    let relief: Relief = Relief::plain().with_material("Bricks", waves.clone()).with_material("Rock", squares.clone());
    let (root, [bricks, paint, rock]) = spawn_scene(&mut stage, relief);
    stage.assert_shape(bricks, 2.0 * SLACK, wave);
    stage.assert_shape(paint, 1e-6, |_| 0.5);
    stage.assert_shape(rock, 2.0 * SLACK, squared);
    assert_eq!(stage.frame().refused_entities, 0);

    // The root's own relief is for the rest, and a mesh's own comes first.
    stage.put(root, squares.clone().with_material("Paint", Relief::plain()));
    stage.put(rock, waves);
    stage.frame();
    stage.assert_shape(bricks, 2.0 * SLACK, squared);
    stage.assert_shape(rock, 2.0 * SLACK, wave);
    stage.world().entity_mut(rock).remove::<Relief>();
    stage.frame();
    stage.assert_shape(rock, 2.0 * SLACK, squared);

    stage.world().entity_mut(bricks).remove::<ChildOf>();
    stage.frame();
    assert!(stage.is_drawn(bricks) && stage.chunks(bricks).is_empty() && !stage.is_drawn(rock));
    stage.world().entity_mut(root).remove::<Relief>();
    assert!(stage.frame().triangles == 0 && stage.is_drawn(rock));
}

#[test]
fn a_dense_mesh_without_heights_is_left_as_it_is() {
    let mut stage: Stage = Stage::new();
    let root: Entity = stage.world().spawn((Relief::plain(), Transform::default(), Visibility::default())).id();
    let [sparse, dense] = [4, 80].map(|cuts| {
        let entity: Entity = stage.spawn(Plane3d::new(Vec3::Z, Vec2::ONE).mesh().subdivisions(cuts), &default());
        stage.world().entity_mut(entity).remove::<Relief>().insert(ChildOf(root)).id()
    });
    // The sparse one's triangles are merged.
    assert_eq!((stage.frame().triangles, stage.frame().refused_entities), (2, 0));
    assert!(stage.is_drawn(dense) && !stage.is_drawn(sparse));
}

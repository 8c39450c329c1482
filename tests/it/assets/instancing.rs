//! A file's nodes, read as instances.

use basrelief::glam::DAffine3;
use basrelief::io::{Model, ModelReader};
use basrelief::{ErrorKind, HeightMap};

use super::*;

/// Reads the unit floor under each of these nodes: first as one model, then with instances.
fn read(folder: &Folder, nodes: &[Value]) -> [Model; 2] {
    let mut gltf = Gltf::floor();
    (gltf.root["nodes"], gltf.root["scenes"][0]["nodes"]) = (json!(nodes), (0..nodes.len()).collect());
    gltf.save(folder);
    let reader = ModelReader::new().height_map(HeightMap::open(folder.path("wave.png")).unwrap()).height_scale(0.05);
    [false, true].map(|keeps| reader.clone().instances(keeps).open(folder.path("model.glb")).unwrap())
}

fn nodes() -> [Value; 6] {
    [
        json!({ "mesh": 0, "name": "left", "translation": [-1, 0, -4] }),
        json!({ "mesh": 0, "name": "plain" }),
        json!({ "mesh": 0, "name": "right", "translation": [0, 0, -4] }),
        json!({ "mesh": 0, "name": "turned", "translation": [4, 1, 0], "rotation": [0, 0.6, 0, 0.8] }),
        json!({ "mesh": 0, "name": "scaled", "translation": [8, 0, 0], "scale": [2, 1, 0.5] }),
        json!({ "mesh": 0, "name": "mirrored", "translation": [-4, 0, 0], "scale": [-1, 1, 1] }),
    ]
}

#[test]
fn nodes_become_instances_with_the_same_surface_unless_they_touch() {
    let [whole, kept] = read(&studio(), &nodes());
    let names: Vec<&str> = kept.instances.iter().map(|it| &*it.name).collect();
    assert_eq!((names, whole.instances.len()), (vec!["plain", "turned", "scaled", "mirrored"], 0));
    assert_eq!(kept.scene.polygons().count(), 4);

    let placed: Vec<_> = kept.scene.instances().collect();
    assert!(placed[..3].iter().all(|it| it.1 == placed[0].1));
    for (id, _, transform) in placed {
        for [x, z] in spots() {
            let at = DAffine3::from_cols_array_2d(&transform).transform_point3(DVec3::new(x, 0.0, z));
            let [expected, hit] = [&whole, &kept].map(|it| it.scene.ground_at(at.x, at.z).unwrap());
            assert_eq!(hit.polygon().instance(), Some(id));
            assert!(hit.position().distance(expected.position()) < 1e-5, "{hit:?} {expected:?}");
            assert!(hit.normal().distance(expected.normal()) < 1e-3 && hit.uv().distance(expected.uv()) < 1e-5);
        }
    }
}

#[test]
fn a_model_with_instances_is_not_baked_by_its_nodes() {
    let [_, kept] = read(&studio(), &nodes());
    assert_eq!(
        basrelief::Baker::new().keep_nodes(&kept).bake(&kept.scene).unwrap_err().kind(),
        ErrorKind::InvalidSetting
    );
}

#[test]
fn render_keeps_nodes_as_instances() {
    let folder = studio();
    read(&folder, &nodes());
    let (report, _) = run(&folder, "render model.glb --height wave.png --size 160x90 -o out.png");
    assert_eq!((&report["instances"], &report["polygons"]), (&json!(4), &json!(12)));
}

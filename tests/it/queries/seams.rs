//! No ray slips through a seam.

use basrelief::glam::{DAffine3, DVec3};
use basrelief::{HeightMap, Material, Polygon, Scene};
use fastrand::Rng;

use super::*;
use crate::pipeline::level::{seeds, solid};

/// From inside, at corners and edges of triangles and just beside them, where any crack would be.
pub fn assert_closed(name: &str, scene: &Scene, query: &Query<'_>, (centre, size): (DVec3, f64), rng: &mut Rng) {
    let mut triangles = triangles_of(query, &everywhere());
    rng.shuffle(&mut triangles);
    let coarse = scene.polygons().flat_map(|(_, polygon, _)| polygon.corners()).take(60);
    let at_corners: Vec<DVec3> = coarse.flat_map(|corner| [corner; 6]).collect();
    let near_corners = at_corners.iter().map(|&corner| corner + any_direction(rng) * rng.f64() * 0.2 * size);
    let mut targets: Vec<DVec3> = near_corners.collect();
    targets.extend(triangles.iter().take(250).flat_map(|&[a, b, _]| [a, a.lerp(b, rng.f64())]));
    for target in targets {
        let origin = centre + any_direction(rng) * 0.2 * size;
        let beside = any_direction(rng) * size * [0.0, 1e-13, 1e-10, 1e-7][rng.usize(..4)];
        let ray = ray(origin, target + beside - origin);
        assert!(query.is_blocked(&ray), "{name}: {ray:?}");
    }
}

#[test]
fn no_ray_leaves_a_closed_model() {
    let mut rng = Rng::with_seed(1);
    let white = HeightMap::from_f32(1, 1, [1.0]).unwrap();
    for map in [noise(1, 16, 16), noise(2, 5, 3), waves(50, 44), white] {
        for (name, scene) in models::closed(&map) {
            assert_closed(name, &scene, &scene.query(), (DVec3::ZERO, 1.0), &mut rng);
        }
    }
}

#[test]
fn models_stay_closed_at_any_size_and_place() {
    let mut rng = Rng::with_seed(2);
    for (size, centre) in [(1e-3, DVec3::ZERO), (1e5, DVec3::ZERO), (1.0, DVec3::new(3e6, -1e5, 7e6))] {
        let place = DAffine3::from_translation(centre)
            * DAffine3::from_rotation_y(0.3)
            * DAffine3::from_scale(DVec3::splat(size));
        let faces = models::cube().into_iter().map(|face| face.transform(place.to_cols_array_2d()));
        let scene = scene_of(faces, Material::new(noise(3, 20, 20)).height_scale(0.2 * size));
        assert_closed(&format!("size {size} at {centre}"), &scene, &scene.query(), (centre, size), &mut rng);
    }
}

/// The areas of a closed surface's triangles cancel, so a missing or reversed one shows in their sum.
#[test]
fn the_triangles_of_a_closed_model_enclose_it() {
    for (name, scene) in models::closed(&noise(4, 14, 11)).into_iter().filter(|(name, _)| *name != "cube with a fin") {
        let triangles = triangles_in(&scene, &everywhere());
        let sum: DVec3 = triangles.iter().map(|&triangle| area(triangle)).sum();
        let volume: f64 = triangles.iter().map(|&triangle| area(triangle).dot(triangle[0]) / 3.0).sum();
        assert!(sum.length() < 1e-9 && volume > 1.0, "{name}: areas sum to {sum}, volume {volume}");
    }
}

#[test]
fn a_bevel_and_its_cap_are_hit() {
    let white = Material::new(HeightMap::from_f32(1, 1, [1.0]).unwrap()).height_scale(0.1).midlevel(0.0);
    let scene = scene_of(models::cube(), white);
    for (toward, reach) in [(DVec3::X, 1.1), (DVec3::new(1.0, 0.0, -1.0), 1.05), (DVec3::ONE, 1.0 + 0.1 / 3.0)] {
        let hit = scene.cast_ray(&ray(toward * 3.0, -toward).front_faces_only()).unwrap();
        assert!(hit.position().distance(toward * reach) < 1e-9, "{hit:?}");
        assert!([hit.normal(), hit.face_normal()].iter().all(|n| n.distance(toward.normalize()) < 1e-9), "{hit:?}");
    }
}

#[test]
fn a_step_between_tiles_is_a_wall() {
    let mut scene = Scene::new();
    for (x, height) in [(0.0, 1.0), (4.0, 3.0)] {
        let map = HeightMap::from_fn(5, 5, |_, _| height).unwrap();
        add(&mut scene, [Polygon::terrain(&map, [1.0, 1.0]).translate([x, 0.0, 0.0])], Material::terrain(map));
    }
    let hit = scene.cast_ray(&ray([1.0, 2.0, 2.0], DVec3::X)).unwrap();
    assert!((hit.distance() - 3.0).abs() < 1e-9 && hit.face_normal().distance(DVec3::NEG_X) < 1e-9, "{hit:?}");
    // Exactly on the line, the ground is the higher tile and not the wall's top edge.
    let ground = scene.ground_at(4.0, 2.0).unwrap();
    assert!((ground.position().y - 3.0).abs() < 1e-9 && ground.face_normal().y > 0.999, "{ground:?}");
}

#[test]
fn no_ray_leaves_a_solid_with_t_junctions() {
    for seed in seeds(16) {
        let (scene, name) = (solid(seed), format!("seed {seed}"));
        assert_closed(&name, &scene, &scene.query(), (DVec3::ZERO, 1.0), &mut Rng::with_seed(seed));
        let sum: DVec3 = triangles_in(&scene, &everywhere()).into_iter().map(area).sum();
        assert!(sum.length() < 1e-9, "{name}: areas sum to {sum}");
    }
}

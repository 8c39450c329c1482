//! Ranges, sides, edits, threads and bad input.

use basrelief::{ErrorKind, Hit, View, Wrap};

use super::*;

#[test]
fn a_range_and_a_side_choose_among_hits() {
    let scene = scene_of([0.0, 2.0].map(|y| unit_floor().translate([0.0, y, 0.0])), Material::plain());
    let (down, up) = (ray([0.5, 5.0, 0.5], [0.0, -1e-200, 0.0]), ray([0.5, -1.0, 0.5], [0.0, 1e200, 0.0]));
    let within = |near: f64, far: f64| cast(&scene, &down.range(near, far).unwrap());
    assert_eq!([within(0.0, 3.0), within(3.5, 9.0), within(3.5, 4.5)], [3.0, 5.0, f64::INFINITY]);
    assert_eq!(
        [up, up.front_faces_only(), down.front_faces_only()].map(|ray| cast(&scene, &ray)),
        [1.0, f64::INFINITY, 3.0]
    );
    assert_eq!(scene.cast_ray(&up).unwrap().face_normal(), DVec3::Y);
}

#[test]
fn queries_follow_edits() {
    let map = HeightMap::from_fn(70, 70, |_, _| 0.0).unwrap();
    let mut scene = scene_of([Polygon::terrain(&map, [1.0, 1.0])], Material::terrain(map));
    let (polygon, material) = scene.polygons().map(|(polygon, _, material)| (polygon, material)).next().unwrap();
    let sight = Ray::between([0.0, 5.0, 48.0], [69.0, 5.0, 48.0]).unwrap();
    assert!(!scene.is_blocked(&sight));
    scene.write_heights(material, [32, 48], 1, &[10.0]).unwrap();
    assert!((cast(&scene, &sight) - 31.5).abs() < 1e-9);
    scene.move_polygon(polygon, [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [7.0, 0.0, 0.0]]).unwrap();
    assert!((cast(&scene, &sight) - 38.5).abs() < 1e-9);
    scene.remove_polygon(polygon).unwrap();
    assert!(!scene.is_blocked(&sight) && scene.ground_at(1.0, 1.0).is_none());
}

#[test]
fn threads_that_start_on_a_cold_scene_get_the_same_hits() {
    let hits = |scene: &Scene| -> Vec<Option<Hit>> {
        let mut rng = Rng::with_seed(1);
        (0..500).map(|_| scene.cast_ray(&ray(DVec3::ZERO, any_direction(&mut rng)))).collect()
    };
    let scene = scene_of(models::cube(), Material::new(noise(1, 64, 64)));
    let all =
        std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(|| hits(&scene))).map(|thread| thread.join().unwrap()));
    let alone = hits(&scene);
    assert!(alone.iter().all(Option::is_some) && all.iter().all(|hits| *hits == alone));
}

#[test]
fn unusable_rays_are_refused() {
    let down = ray(DVec3::ZERO, DVec3::NEG_Y);
    let refused = [
        (Ray::new([f64::NAN, 0.0, 0.0], DVec3::X), "ray origin"),
        (Ray::new([1e300, 0.0, 0.0], DVec3::X), "ray origin"),
        (Ray::new(DVec3::ZERO, DVec3::ZERO), "ray direction"),
        (Ray::new(DVec3::ZERO, [1.0, f64::INFINITY, 0.0]), "ray direction"),
        (Ray::new(DVec3::ZERO, [1.0, f64::NAN, 0.0]), "ray direction"),
        (Ray::between(DVec3::ONE, DVec3::ONE), "ray direction"),
        (down.range(-1.0, 1.0), "ray range"),
        (down.range(2.0, 1.0), "ray range"),
        (down.range(0.0, f64::NAN), "ray range"),
    ];
    for (result, subject) in refused {
        let error = result.unwrap_err();
        assert_eq!((error.kind(), error.subject()), (ErrorKind::InvalidSetting, subject));
    }
    let scene = scene_of([unit_floor()], Material::new(noise(1, 4, 4)));
    assert!([f64::NAN, f64::INFINITY, 1e300, 1.1].iter().all(|&x| scene.ground_at(x, 0.5).is_none()));
    assert!(View::look_at(DVec3::Z, DVec3::ZERO, [8, 8]).ray_through([f64::NAN, 0.0]).is_err());
}

#[test]
fn odd_scenes_give_answers() {
    let down = ray([0.4, 1.0, 0.7], [0.1, -1.0, 0.0]);
    let many = Polygon::quad([0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [50_000.0; 2]);
    for wrap in [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp] {
        let scene = scene_of([many.clone()], Material::new(noise(1, 64, 64)).height_scale(1e-6).wrap(wrap));
        assert!(scene.cast_ray(&down).unwrap().position().y.abs() < 1e-6, "{wrap:?}");
    }
    let flat = scene_of([unit_floor()], Material::new(noise(1, 8, 8)).height_scale(0.0));
    assert!(flat.cast_ray(&down).unwrap().position().y.abs() < 1e-12);
    // Normals in the polygon's own plane displace it only within that plane.
    let sheared = scene_of([unit_floor().normals([DVec3::X; 4])], Material::new(noise(1, 8, 8)));
    assert!(sheared.cast_ray(&down).unwrap().position().y.abs() < 1e-12);
    let empty = scene_of(models::cube(), Material::new(HeightMap::from_fn(3, 3, |_, _| f32::NAN).unwrap()));
    assert!(!empty.is_blocked(&down) && triangles_in(&empty, &everywhere()).is_empty());
}

//! The triangles in a box.

use basrelief::geometry::clip_polygon_by;
use basrelief::{ErrorKind, Material, Polygon};

use super::*;

fn touches(triangle: Corners, region: &Aabb) -> bool {
    let (mut outline, mut spare) = (triangle.to_vec(), Vec::new());
    for axis in 0..3 {
        clip_polygon_by(&outline, |point| point[axis] - region.min()[axis], 0.0, &mut spare);
        clip_polygon_by(&spare, |point| region.max()[axis] - point[axis], 0.0, &mut outline);
    }
    !outline.is_empty()
}

fn sorted(triangles: impl IntoIterator<Item = Corners>) -> Vec<[[u64; 3]; 3]> {
    let mut bits: Vec<_> = triangles.into_iter().map(|all| all.map(|one| one.to_array().map(f64::to_bits))).collect();
    bits.sort_unstable();
    bits
}

#[test]
fn a_box_gets_exactly_the_triangles_that_touch_it() {
    let mut rng = Rng::with_seed(1);
    let cases = |map: HeightMap, tolerance: f64| models::all(&map).map(|it| (it, tolerance)).collect::<Vec<_>>();
    for ((name, scene), tolerance) in cases(noise(1, 19, 22), 0.0).into_iter().chain(cases(waves(45, 52), 0.01)) {
        let query = scene.query().tolerance(tolerance).unwrap();
        let all = triangles_of(&query, &everywhere());
        // A cap between nearly coincident points may fold onto itself.
        let twice = sorted(all.iter().copied().filter(|&triangle| area(triangle).length() > 1e-12))
            .windows(2)
            .find(|pair| pair[0] == pair[1])
            .map(|pair| pair[0]);
        assert_eq!(twice.map(|corners| corners.map(|corner| corner.map(f64::from_bits))), None, "{name}");
        for _ in 0..12 {
            let (triangle, size) = (all[rng.usize(..all.len())], DVec3::splat([0.001, 0.03, 0.3][rng.usize(..3)]));
            let centre = any_point_on(&mut rng, triangle);
            let region =
                Aabb::new(any_point(&mut rng, [centre - size, centre]), any_point(&mut rng, [centre, centre + size]));
            let near = all.iter().copied().filter(|&triangle| region.intersects(&Aabb::from_points(triangle)));
            let (found, expected) = (triangles_of(&query, &region), sorted(near.filter(|&t| touches(t, &region))));
            assert!(!found.is_empty() && sorted(found) == expected, "{name}: {region:?}");
        }
    }
}

#[test]
fn a_box_with_too_many_triangles_is_refused() {
    let floor = Polygon::quad([0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [1000.0; 2]);
    let (scene, mut triangles) = (scene_of([floor], Material::new(noise(1, 64, 64))), Vec::new());
    assert_eq!(scene.triangles_in(&everywhere(), &mut triangles).unwrap_err().kind(), ErrorKind::LimitExceeded);
    assert!(triangles.is_empty() && triangles_in(&scene, &Aabb::EMPTY).is_empty());
}

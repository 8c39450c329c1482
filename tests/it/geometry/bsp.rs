use std::f64::consts::{PI, TAU};

use basrelief::ErrorKind;
use basrelief::geometry::*;
use basrelief::glam::{DQuat, DVec3};
use fastrand::Rng;

use super::random::{self, Voxels};

/// The normal, with a length of twice the area.
fn area(polygon: &[DVec3]) -> DVec3 {
    (2..polygon.len()).map(|i| (polygon[i - 1] - polygon[0]).cross(polygon[i] - polygon[0])).sum()
}

/// The distance along a ray to a convex polygon.
fn hit(polygon: &[DVec3], eye: DVec3, ray: DVec3) -> Option<f64> {
    let normal = area(polygon);
    let turn = |i: usize| (polygon[i] - eye).cross(polygon[(i + 1) % polygon.len()] - polygon[i]).dot(ray);
    let distance = (polygon[0] - eye).dot(normal) / ray.dot(normal);
    (distance > 0.0 && (0..polygon.len()).all(|i| turn(i) * ray.dot(normal) > 0.0)).then_some(distance)
}

#[test]
fn every_ray_meets_the_fragments_in_order_and_misses_no_polygon() {
    let (mut rng, mut pairs) = (Rng::with_seed(1), 0);
    for _ in 0..30 {
        let size = random::scale(&mut rng);
        let origin = random::point(&mut rng) * size * 10.0;
        let mut point = || origin + random::point(&mut rng) * size;
        let triangles: Vec<_> = (0..40).map(|_| [point(), point(), point()]).collect();
        let tree = BspTree::new(triangles.iter().copied().zip(0..), 0.0).unwrap();
        for _ in 0..30 {
            let (eye, ray) = (point(), point() - point());
            let mut expected: Vec<_> =
                triangles.iter().zip(0..).filter_map(|(t, i)| Some((hit(t, eye, ray)?, i))).collect();
            expected.sort_by(|a, b| a.0.total_cmp(&b.0));
            let met = |(corners, &index): (&[DVec3], &i32)| hit(corners, eye, ray).map(|_| index);
            assert!(tree.front_to_back(eye).filter_map(met).eq(expected.iter().map(|hit| hit.1)));
            assert!(tree.back_to_front(eye).filter_map(met).eq(expected.iter().rev().map(|hit| hit.1)));
            pairs += expected.len().saturating_sub(1);
        }
    }
    assert!(pairs > 500, "{pairs}");
}

#[test]
fn nearly_coplanar_polygons_keep_all_their_area() {
    let (mut rng, mut cuts) = (Rng::with_seed(2), 0);
    for round in 0..300 {
        let base = random::convex_polygon(&mut rng);
        let (width, reach) = (base.iter().map(|corner| corner.distance(base[0])).fold(0.0, f64::max), base[0].length());
        let noise = (width + reach) * 10f64.powi(-rng.i32(10..17));
        let tilted = |_| {
            let (push, slope) = (random::point(&mut rng) * noise, random::point(&mut rng) / width);
            base.iter().map(|&corner| corner + push * slope.dot(corner - base[0].midpoint(base[2]))).collect::<Vec<_>>()
        };
        let polygons: Vec<_> = (0..12).map(tilted).collect();
        let tree = BspTree::new(polygons.iter().cloned().zip(0..), [0.0, noise / 20.0][round % 2]).unwrap();
        let mut areas = vec![DVec3::ZERO; polygons.len()];
        tree.front_to_back(DVec3::ZERO).for_each(|(corners, &index): (_, &usize)| areas[index] += area(corners));
        for (polygon, sum) in polygons.iter().zip(areas) {
            assert!(sum.distance(area(polygon)) <= 1e-13 * width * (width + reach));
        }
        cuts += tree.front_to_back(DVec3::ZERO).count() - polygons.len();
    }
    assert!(cuts > 3_000, "{cuts}");
}

#[test]
fn the_build_ends_on_twisted_polygons_and_loses_none() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..100 {
        let base = random::convex_polygon(&mut rng);
        let noise = base[0].length() * 10f64.powi(-rng.i32(1..17));
        let shaken = |_| base.iter().map(|&corner| corner + random::point(&mut rng) * noise).collect::<Vec<_>>();
        let tree = BspTree::new((0..10).map(shaken).zip(0..), 0.0).unwrap();
        assert_eq!(tree.front_to_back(DVec3::ZERO).fold(0, |seen, (_, &index): (_, &u32)| seen | 1 << index), 0x3ff);
    }
}

#[test]
fn points_are_located_in_concave_solids() {
    let mut rng = Rng::with_seed(3);
    for round in 0..60 {
        let (voxels, size) = (Voxels::new(&mut rng), random::scale(&mut rng));
        let turn = DQuat::from_scaled_axis(random::point(&mut rng) * f64::from(round % 3));
        let origin = random::point(&mut rng) * random::scale(&mut rng);
        let place = |point: DVec3| turn * point * size + origin;
        let tree = BspTree::new(voxels.quads().into_iter().map(|quad| (quad.map(place), ())), 1e-5 * size).unwrap();
        for point in random::lattice(2 * Voxels::SIDE + 3).map(|half| (half - 1).as_dvec3() / 2.0) {
            let expected = match voxels.around(point) {
                [false, _] => Location::Outside,
                [_, true] => Location::Inside,
                _ => Location::Boundary,
            };
            assert_eq!(tree.locate(place(point)), expected, "{round} {point}");
        }
    }
}

#[test]
fn a_bumpy_ball_agrees_with_ray_parity() {
    const RINGS: u32 = 24;
    let mut rng = Rng::with_seed(4);
    for (bumps, epsilon) in [(0.0, 0.0), (0.0, 1e-9), (1e-9, 1e-9), (1e-6, 1e-6), (0.3, 0.0), (0.3, 1e-6)] {
        let mut vertices = vec![DVec3::Z, DVec3::NEG_Z];
        for i in 0..(RINGS - 1) * RINGS {
            let (down, around) =
                (f64::from(i / RINGS + 1) / f64::from(RINGS) * PI, f64::from(i % RINGS) / f64::from(RINGS) * TAU);
            let radius = 1.0 + bumps * random::signed(&mut rng);
            vertices.push(DVec3::new(down.sin() * around.cos(), down.sin() * around.sin(), down.cos()) * radius);
        }
        let at = |ring: u32, step: u32| match ring {
            0 => 0,
            RINGS => 1,
            _ => 2 + (ring - 1) * RINGS + step % RINGS,
        };
        let triangles: Vec<_> = (0..RINGS * RINGS)
            .map(|i| (i / RINGS, i % RINGS))
            .flat_map(|(r, s)| [[at(r, s), at(r + 1, s), at(r + 1, s + 1)], [at(r, s), at(r + 1, s + 1), at(r, s + 1)]])
            .filter(|[a, b, c]| a != b && b != c && c != a)
            .collect();
        let solid = Solid::new(vertices.iter().copied(), &triangles).unwrap();
        let tree = BspTree::new(triangles.iter().map(|t| (t.map(|i| vertices[i as usize]), ())), epsilon).unwrap();
        for point in (0..5_000).map(|_| random::point(&mut rng) * 1.2) {
            match tree.locate(point) {
                Location::Boundary => {
                    let [under, over] = [-9.0, 9.0].map(|steps| solid.locate(point * (1.0 + steps * epsilon)));
                    assert_ne!(under, over, "{bumps} {epsilon} {point}");
                }
                location => assert_eq!(location, solid.locate(point), "{bumps} {epsilon} {point}"),
            }
        }
    }
}

#[test]
fn coplanar_polygons_stay_whole_and_in_order() {
    let triangle = |i: i32| [DVec3::X, DVec3::Y, DVec3::Z].map(|p| p + DVec3::new(0.1, -0.1, 0.0) * f64::from(i));
    let tree = BspTree::new((0..100).map(|i| (triangle(i), i)), 1e-9).unwrap();
    assert!(tree.back_to_front(DVec3::ZERO).map(|(_, &i)| i).eq(0..100));
}

#[test]
fn bad_polygons_are_named_and_an_empty_tree_is_empty() {
    let (good, flat) = ([DVec3::X, DVec3::Y, DVec3::Z], [DVec3::X; 3]);
    let error = BspTree::new([(good, ()), (flat, ())], 0.0).unwrap_err();
    assert_eq!((error.kind(), error.subject()), (ErrorKind::InvalidPolygon, "polygon 1"));
    assert_eq!(BspTree::new([(good, ())], f64::NAN).unwrap_err().kind(), ErrorKind::InvalidSetting);
    assert_eq!(BspTree::new([(good, ())], 0.0).unwrap().locate(DVec3::NAN), Location::Outside);
    let empty = BspTree::new([(good, ()); 0], 0.0).unwrap();
    assert_eq!((empty.front_to_back(DVec3::ZERO).count(), empty.locate(DVec3::ZERO)), (0, Location::Outside));
}

use basrelief::ErrorKind;
use basrelief::geometry::{Location, Solid};
use basrelief::glam::{DMat3, DQuat, DVec3};
use fastrand::Rng;

use super::exact;
use super::random::{self, Voxels};

const TETRAHEDRON: [[u32; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
/// Two tetrahedra on the base 0, 1, 2, with the tips 3 and 4.
const BIPYRAMID: [[u32; 3]; 6] = [[0, 1, 3], [1, 2, 3], [2, 0, 3], [1, 0, 4], [2, 1, 4], [0, 2, 4]];

/// Unwelded, with random diagonals and windings.
fn from_quads(rng: &mut Rng, quads: &[[DVec3; 4]], place: impl Fn(DVec3) -> DVec3) -> Solid {
    let splits = [[[0, 1, 2], [0, 2, 3]], [[0, 3, 1], [1, 2, 3]]];
    let triangles =
        (0..quads.len() as u32).flat_map(|i| splits[rng.usize(..2)].map(|t| t.map(|corner| 4 * i + corner)));
    Solid::new(quads.as_flattened().iter().map(|&corner| place(corner)), &triangles.collect::<Vec<_>>()).unwrap()
}

#[test]
fn rays_through_edges_and_vertices_and_along_faces_count_correctly() {
    let mut rng = Rng::with_seed(1);
    for round in 0..30 {
        let voxels = Voxels::new(&mut rng);
        // Integer shears and power-of-two scales are exact, so points stay exactly on the faces.
        let mut shear = || if round % 2 == 0 { 0.0 } else { f64::from(rng.i8(-1..=1)) };
        let matrix = DMat3::from_cols_array(&[1.0, 0.0, 0.0, shear(), 1.0, 0.0, shear(), shear(), 1.0]);
        let (size, origin) = (2f64.powi(rng.i32(-10..18)), (random::point(&mut rng) * 1e6).round());
        let place = |point: DVec3| matrix * point * size + origin;
        let solid = from_quads(&mut rng, &voxels.quads(), place);
        for point in random::lattice(2 * Voxels::SIDE + 3).map(|half| (half - 1).as_dvec3() / 2.0) {
            let expected = match voxels.around(point) {
                [false, _] => Location::Outside,
                [_, true] => Location::Inside,
                _ => Location::Boundary,
            };
            assert_eq!(solid.locate(place(point)), expected, "{point}");
        }
    }
}

#[test]
fn points_a_float_from_the_surface_agree_with_exact_arithmetic() {
    let (mut rng, mut seen) = (Rng::with_seed(2), [0; 3]);
    for _ in 0..400 {
        let (origin, size) = (random::point(&mut rng) * random::scale(&mut rng), random::scale(&mut rng));
        let squash = DVec3::ONE - random::direction(&mut rng).abs() * 0.9999;
        let vertices = [(); 4].map(|_| origin + random::point(&mut rng) * squash * size);
        let faces = TETRAHEDRON.map(|face| face.map(|i| vertices[i as usize]));
        let (solid, inward) = (Solid::new(vertices, &TETRAHEDRON).unwrap(), exact::side(faces[0], vertices[3]));
        for _ in 0..20 {
            let [a, b, c] = faces[rng.usize(..4)];
            let [s, t] = [(); 2].map(|_| rng.f64() * f64::from(rng.u8(..3).min(1)));
            let point = DVec3::from((a + (b - a + (c - b) * t) * s).to_array().map(|v| random::nudged(&mut rng, v)));
            let expected = match faces.map(|face| exact::side(face, point) * inward).into_iter().min() {
                Some(1) => Location::Inside,
                Some(0) => Location::Boundary,
                _ => Location::Outside,
            };
            assert_eq!(solid.locate(point), expected);
            seen[expected as usize] += 1;
        }
    }
    assert!(seen.iter().all(|&count| count > 200), "{seen:?}");
}

#[test]
fn a_segment_is_cut_into_its_stretches_inside() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..20 {
        let voxels = Voxels::new(&mut rng);
        let solid = from_quads(&mut rng, &voxels.quads(), |point| point);
        for _ in 0..100 {
            // Between cell centres, many segments pass through edges and vertices.
            let ends = [0.0, 1.0].map(|t: f64| ((random::point(&mut rng) * 3.0).floor() + 2.5, t));
            let kept = solid.clip_segment(ends);
            assert!(kept.as_flattened().is_sorted_by(|a, b| a.1 < b.1));
            for t in (0..30).map(|_| rng.f64()) {
                let expected = voxels.is_filled(ends[0].0.lerp(ends[1].0, t).floor().as_ivec3());
                assert_eq!(kept.iter().any(|[enter, leave]| (enter.1..leave.1).contains(&t)), expected);
            }
        }
    }
}

#[test]
fn the_convexity_test_sees_a_dent_of_one_float() {
    let (mut rng, mut convex) = (Rng::with_seed(4), 0);
    for _ in 0..1_000 {
        let (origin, size) = (random::point(&mut rng) * random::scale(&mut rng), random::scale(&mut rng));
        let [a, b, c, tip] = [(); 4].map(|_| origin + random::point(&mut rng) * size);
        // The second tip lies in the base up to rounding, so rounding alone decides its side.
        let other = (a + b + c) / 3.0;
        let expected = exact::side([a, b, c], tip) != exact::side([a, b, c], other);
        let solid = Solid::new([a, b, c, tip, other], &BIPYRAMID).unwrap();
        assert_eq!(solid.to_convex(0.0).is_some(), expected);
        assert!(solid.to_convex(1e-11 * (origin.length() + size)).is_some());
        convex += usize::from(expected);
    }
    assert!((300..700).contains(&convex), "{convex}");
}

#[test]
fn a_convex_solid_has_the_same_points_as_half_spaces() {
    let mut rng = Rng::with_seed(5);
    let [x, y, z] = DVec3::AXES;
    let cube: Vec<_> = [[x, y, z], [y, z, x], [z, x, y]]
        .into_iter()
        .flat_map(|[out, u, v]| [out, -out].map(|face| [face - u - v, face + u - v, face + u + v, face - u + v]))
        .collect();
    for _ in 0..200 {
        let (turn, size) = (DQuat::from_scaled_axis(random::point(&mut rng)), random::scale(&mut rng));
        let origin = random::point(&mut rng) * random::scale(&mut rng);
        let place = |point: DVec3| turn * point * size + origin;
        let solid = from_quads(&mut rng, &cube, place);
        let volume = solid.to_convex(1e-8).unwrap();
        for _ in 0..50 {
            let point = random::point(&mut rng) * 1.3;
            let inside = point.abs().max_element() < 1.0;
            assert_eq!(
                [volume.contains(place(point), 0.0), solid.locate(place(point)) == Location::Inside],
                [inside; 2]
            );
        }
        let voxels = Voxels::new(&mut rng);
        assert!(from_quads(&mut rng, &voxels.quads(), place).to_convex(1e-8).is_none());
    }
}

#[test]
fn open_or_broken_surfaces_are_refused() {
    let vertices = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z];
    for (result, words) in [
        (Solid::new(vertices, &TETRAHEDRON[1..]), "open along the edge"),
        (Solid::new(vertices, &BIPYRAMID), "triangle 3"),
        (Solid::new([DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::NAN], &TETRAHEDRON), "triangle 1"),
    ] {
        let error = result.unwrap_err();
        assert!(error.kind() == ErrorKind::InvalidPolygon && error.to_string().contains(words), "{error}");
    }
}

#[test]
fn empty_flat_and_degenerate_surfaces_enclose_nothing() {
    let vertices = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::X * 2.0];
    for triangles in [&[][..], &TETRAHEDRON, &[[0, 0, 1], [2, 2, 2]]] {
        let solid = Solid::new(vertices, triangles).unwrap();
        assert!(solid.to_convex(0.0).is_none() && solid.clip_segment([DVec3::ZERO, DVec3::NAN]).is_empty());
        for point in [[0.2, 0.2, -1.0], [0.5, 0.0, -1.0], [3.0, 0.0, 0.0], [f64::NAN; 3]] {
            assert_eq!(solid.locate(point), Location::Outside);
        }
        assert_eq!(solid.locate([0.5, 0.0, 0.0]) == Location::Boundary, !triangles.is_empty());
    }
}

use basrelief::geometry::*;
use basrelief::glam::{DVec2, DVec3, Vec3Swizzles};
use fastrand::Rng;

use super::{exact, random};

fn cases(seed: u64, count: usize) -> impl Iterator<Item = (Vec<DVec3>, Plane, f64)> {
    let mut rng = Rng::with_seed(seed);
    (0..count).map(move |_| {
        let polygon = random::convex_polygon(&mut rng);
        let plane = random::awkward_plane(&mut rng, &polygon);
        (polygon, plane, [0.0, 0.0, 1e-9, 1e-4][rng.usize(..4)])
    })
}

fn split<V: ClipVertex>(polygon: &[V], plane: &Plane, epsilon: f64) -> (Side, Vec<V>, Vec<V>) {
    let (mut front, mut back) = (polygon.to_vec(), polygon.to_vec());
    (split_polygon(polygon, plane, epsilon, &mut front, &mut back), front, back)
}

fn edges(polygon: &[DVec3]) -> Vec<[DVec3; 2]> {
    (0..polygon.len()).map(|i| [polygon[i], polygon[(i + 1) % polygon.len()]]).collect()
}

fn magnitude(points: &[DVec3]) -> f64 {
    points.iter().map(|point| point.abs().max_element()).fold(0.0, f64::max)
}

#[test]
fn a_half_is_never_cut_again_and_gains_one_vertex_at_most() {
    let (mut cut, mut clipped) = (0, Vec::new());
    for (polygon, plane, epsilon) in cases(1, 100_000) {
        let (side, front, back) = split(&polygon, &plane, epsilon);
        assert_eq!(clip_polygon(&polygon, &plane, epsilon, &mut clipped), side);
        assert_eq!(&clipped, if side == Side::On { &polygon } else { &front });
        if side == Side::Spanning {
            cut += 1;
            assert_eq!(split(&front, &plane, epsilon), (Side::Front, front.clone(), vec![]));
            assert_eq!(split(&back, &plane, epsilon), (Side::Back, vec![], back.clone()));
            assert!([front, back].iter().all(|half| (3..=polygon.len() + 1).contains(&half.len())));
        }
    }
    assert!(cut > 40_000, "{cut}");
}

#[test]
fn a_long_edge_cut_near_the_origin_is_not_cut_again() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..20_000 {
        let (along, near) = (random::direction(&mut rng), random::point(&mut rng) * 1e-3 * f64::from(rng.u8(..2)));
        let triangle = [near + along * 1e6, near - along * 1e6 * rng.f64(), random::point(&mut rng) * 1e6];
        let plane = Plane::through(near, random::direction(&mut rng)).unwrap();
        let (_, front, back) = split(&triangle, &plane, 0.0);
        assert!([front, back].iter().all(|half| split(half, &plane, 0.0).0 != Side::Spanning), "{triangle:?}");
    }
}

#[test]
fn halves_lie_where_exact_arithmetic_puts_them() {
    for (polygon, plane, epsilon) in cases(3, 4_000) {
        let (_, front, back) = split(&polygon, &plane, epsilon);
        let rounding = 5e-15 * (magnitude(&polygon) + plane.offset().abs());
        let on = |vertex| exact::is_near(&plane, vertex, epsilon + rounding);
        for (half, sign) in [(&front, 1), (&back, -1)] {
            let on_this_side = |vertex| exact::sign(&exact::distance(&plane, vertex)) == sign;
            assert!(half.iter().all(|&vertex| on_this_side(vertex) || on(vertex)));
            assert!(polygon.iter().all(|&vertex| half.contains(&vertex) || !on_this_side(vertex) || on(vertex)));
            assert!(half.iter().all(|&vertex| polygon.contains(&vertex) || exact::is_near(&plane, vertex, rounding)));
        }
    }
}

#[test]
fn halves_share_one_edge_and_together_make_the_outline() {
    for (polygon, plane, epsilon) in cases(4, 30_000) {
        let (Side::Spanning, front, back) = split(&polygon, &plane, epsilon) else { continue };
        let mut expected = Vec::new();
        for [a, b] in edges(&polygon) {
            match clip_segment([a, b], &plane, epsilon).into_iter().flatten().find(|&end| end != a && end != b) {
                Some(cut) => {
                    let off_line = (cut - a).reject_from(b - a).length();
                    assert!(off_line <= 1e-14 * magnitude(&[a, b]));
                    expected.extend([[a, cut], [cut, b]]);
                }
                None => expected.push([a, b]),
            }
        }
        let mut rest = [edges(&front), edges(&back)].concat();
        for edge in expected {
            rest.remove(rest.iter().position(|&other| other == edge).expect("a piece of the outline is lost"));
        }
        assert!(matches!(rest[..], [[a, b], [c, d]] if a == d && b == c), "{rest:?}");
    }
}

#[test]
fn cut_points_do_not_depend_on_winding_or_facing() {
    for (mut polygon, plane, epsilon) in cases(5, 50_000) {
        let (_, front, back) = split(&polygon, &plane, epsilon);
        let (_, flipped_front, flipped_back) = split(&polygon, &plane.flipped(), epsilon);
        assert_eq!((&front, &back), (&flipped_back, &flipped_front));
        // A neighbour runs along the shared edge the other way.
        polygon.reverse();
        let (_, neighbour, _) = split(&polygon, &plane, epsilon);
        assert!(front.iter().all(|vertex| polygon.contains(vertex) || neighbour.contains(vertex)));
    }
}

#[test]
fn an_edge_cut_exactly_in_half_has_one_midpoint() {
    let (mut rng, plane) = (Rng::with_seed(6), Plane::new(DVec3::X, 0.0).unwrap());
    for _ in 0..20_000 {
        let [a, b] = [0.3, -0.3].map(|x| (random::point(&mut rng) * random::scale(&mut rng)).with_x(x));
        assert_eq!(clip_segment([a, b], &plane, 0.0).unwrap()[1], clip_segment([b, a], &plane, 0.0).unwrap()[0]);
    }
}

#[test]
fn attributes_follow_the_position() {
    let attribute = |point: DVec3| DVec2::new(point.x - 2.0 * point.z, point.y);
    for (polygon, plane, epsilon) in cases(7, 10_000) {
        let vertices: Vec<_> = polygon.iter().map(|&point| (point, attribute(point), 0.1f32)).collect();
        let (_, front, back) = split(&vertices, &plane, epsilon);
        for (point, uv, constant) in front.into_iter().chain(back) {
            assert!(uv.abs_diff_eq(attribute(point), 1e-14 * magnitude(&polygon)));
            assert_eq!(constant, 0.1);
        }
    }
}

#[test]
fn a_concave_polygon_is_divided_point_by_point() {
    let (mut rng, mut front, mut back) = (Rng::with_seed(8), Vec::new(), Vec::new());
    for _ in 0..3_000 {
        // Small integers put many corners and edges on the line, and make the outline intersect itself.
        let mut whole = || f64::from(rng.i8(-3..=3));
        let polygon: Vec<_> = (0..9).map(|_| DVec2::new(whole(), whole())).collect();
        let (normal, offset) = (DVec2::new(whole(), whole().abs() + 1.0), whole());
        split_polygon_by(&polygon, |point| point.dot(normal) + offset, 1e-12, &mut front, &mut back);
        for _ in 0..20 {
            let point = random::point(&mut rng).xy() * 3.0;
            let (inside, ahead) = (point_in_polygon(point, &polygon), point.dot(normal) + offset > 0.0);
            let found = [&front, &back].map(|half| point_in_polygon(point, half));
            assert_eq!(found, [inside && ahead, inside && !ahead]);
        }
    }
}

#[test]
fn cuts_make_slivers() {
    const CELLS: i32 = 8;
    let mut rng = Rng::with_seed(9);
    for (origin, texel) in [(0.0, 1.0), (0.0, 1e-3), (1e6, 1.0), (-1e6, 1e4)] {
        let heights: Vec<_> = (0..(CELLS + 1).pow(2)).map(|_| rng.f64() * 3.0).collect();
        let at =
            |x: i32, y: i32| DVec3::new(x.into(), y.into(), heights[(y * (CELLS + 1) + x) as usize]) * texel + origin;
        let cells = (0..CELLS * CELLS).map(|i| (i % CELLS, i / CELLS));
        let triangles: Vec<_> = cells
            .flat_map(|(x, y)| [[at(x, y), at(x + 1, y), at(x + 1, y + 1)], [at(x, y), at(x + 1, y + 1), at(x, y + 1)]])
            .collect();
        let on_rim = |[a, b]: [DVec3; 2]| {
            [at(0, 0), at(CELLS, CELLS)].iter().any(|rim| (0..2).any(|i| a[i] == rim[i] && b[i] == rim[i]))
        };
        let normals = [DVec3::X, DVec3::NEG_Y, DVec3::new(1.0, -1.0, 0.0), DVec3::new(1.0, 3e-7, 0.0)];
        for (normal, epsilon) in normals.into_iter().flat_map(|normal| [(normal, 0.0), (normal, 2e-6 * texel)]) {
            let plane = Plane::through(at(4, 4) + normal * 1e-6 * texel, normal).unwrap();
            let mut sides = [Vec::new(), Vec::new()];
            for triangle in &triangles {
                let (_, front, back) = split(triangle, &plane, epsilon);
                for (side, half) in sides.iter_mut().zip([front, back]) {
                    assert!((2..half.len()).all(|i| exact::turn(half[0].xy(), half[i - 1].xy(), half[i].xy()) > 0));
                    side.extend(edges(&half));
                }
            }
            // Away from the rim, each side is open only along the cut, where the other has the same edges.
            let [front, back] = sides.map(|side| {
                let open = |&[a, b]: &[DVec3; 2]| !side.contains(&[b, a]) && !on_rim([a, b]);
                side.iter().copied().filter(open).collect::<Vec<_>>()
            });
            assert!(front.len() >= CELLS as usize - 1 && front.len() == back.len());
            assert!(front.iter().all(|&[a, b]| back.contains(&[b, a])));
        }
    }
}

#[test]
fn touching_empty_and_broken_input_leaves_nothing() {
    let (plane, mut out) = (Plane::new(DVec3::Y, 0.0).unwrap(), vec![DVec3::ONE]);
    assert_eq!(clip_polygon(&[DVec3::ZERO, DVec3::X, DVec3::NEG_Y], &plane, 0.0, &mut out), Side::Back);
    assert!(out.is_empty());
    assert_eq!(clip_polygon(&[], &plane, f64::NAN, &mut out), Side::On);
    assert_eq!(clip_segment([DVec3::ZERO, DVec3::NEG_Y], &plane, 0.0), None);
    assert_eq!(clip_segment([DVec3::ZERO, DVec3::X], &plane, -1.0), Some([DVec3::ZERO, DVec3::X]));
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY].into_iter().flat_map(|v| DVec3::AXES.map(|a| a * v)) {
        assert_eq!(clip_polygon(&[DVec3::Y, bad, DVec3::NEG_Y], &plane, 0.0, &mut out), Side::Back);
        assert!(out.is_empty());
        assert_eq!(clip_segment([DVec3::Y, bad], &plane, 0.0), None);
    }
}

use basrelief::geometry::{Micropolygon, point_in_polygon};
use basrelief::glam::{DVec2, Vec3Swizzles};
use fastrand::Rng;

use super::{exact, random};

/// The fill rule by its definition, without a ray: the sample, moved right by an infinitesimal and down by far less, is
/// in exactly one of the quad's two triangles.
fn claims([a, b, c, d]: [DVec2; 4], sample: DVec2) -> bool {
    let turn = |from: DVec2, to: DVec2| {
        let order = |x: f64, y: f64| x.partial_cmp(&y).unwrap() as i32;
        [exact::turn(from, to, sample), order(from.y, to.y), order(to.x, from.x)].into_iter().find(|&sign| sign != 0)
    };
    let within = |a, b, c| turn(a, b).is_some() && turn(a, b) == turn(b, c) && turn(b, c) == turn(c, a);
    within(a, b, c) != within(a, c, d)
}

/// Points on the corners and edges, and one ULP away from them.
fn border_samples(rng: &mut Rng, quad: [DVec2; 4]) -> Vec<[f64; 2]> {
    let mut samples: Vec<_> = quad.map(|corner| corner.to_array()).into();
    for i in 0..4 {
        for t in [0.0, 0.5, rng.f64(), 1e-15, 1.0 - 1e-15] {
            samples.push(quad[i].lerp(quad[(i + 1) % 4], t).to_array().map(|value| random::nudged(rng, value)));
        }
    }
    samples
}

#[test]
fn any_quad_agrees_with_exact_arithmetic_in_every_form() {
    let (mut rng, mut hits) = (Rng::with_seed(1), Vec::new());
    for round in 0..800 {
        let (origin, size) = (random::point(&mut rng).xy() * random::scale(&mut rng), random::scale(&mut rng));
        // Four random corners are convex, concave or twisted; on a small grid they often coincide or line up.
        let corner = |rng: &mut Rng| match (round % 3, random::point(rng).xy()) {
            (0, point) => (point * 2.0).round(),
            (1, point) => point * random::scale(rng),
            (_, point) => origin + point * size,
        };
        let corners = [(); 4].map(|_| corner(&mut rng));
        let mut samples = border_samples(&mut rng, corners);
        samples.extend((0..round % 17).map(|_| corner(&mut rng).to_array()));

        let quad = Micropolygon::new(corners);
        quad.find_hits(&samples, &mut hits);
        assert!(hits.is_sorted());
        for (index, &sample) in samples.iter().enumerate() {
            let found = [quad.contains(sample), hits.contains(&index), point_in_polygon(sample, &corners)];
            assert_eq!(found, [claims(corners, sample.into()); 3], "{corners:?} {sample:?}");
        }
    }
}

#[test]
fn a_sheet_claims_every_sample_exactly_once() {
    const CELLS: usize = 6;
    let (mut rng, mut hits, mut concave) = (Rng::with_seed(2), Vec::new(), 0);
    for round in 0..200 {
        let (origin, size) = match round % 3 {
            0 => (DVec2::ZERO, 1.0),
            1 => (DVec2::splat(-3.0), random::scale(&mut rng)),
            _ => (random::point(&mut rng).xy() * random::scale(&mut rng), 1e-3),
        };
        // Inner vertices stay in their own unit squares, so quads go concave but never fold over.
        let mut vertex = |x: usize, y: usize| {
            let free = [x, y].iter().all(|i| (1..CELLS).contains(i));
            let shift = [(); 2].map(|_| if free { [-0.375, 0.0, 0.375][rng.usize(..3)] } else { 0.0 });
            (origin + DVec2::new(x as f64, y as f64) + DVec2::from(shift)) * size
        };
        let grid: Vec<Vec<_>> = (0..=CELLS).map(|y| (0..=CELLS).map(|x| vertex(x, y)).collect()).collect();
        let cells = (0..CELLS * CELLS).map(|i| (i % CELLS, i / CELLS));
        let quads: Vec<_> =
            cells.map(|(x, y)| [grid[y][x], grid[y][x + 1], grid[y + 1][x + 1], grid[y + 1][x]]).collect();
        concave += quads.iter().filter(|[a, b, c, _]| (b - a).perp_dot(c - b) < 0.0).count();

        let samples: Vec<_> = quads.iter().flat_map(|&quad| border_samples(&mut rng, quad)).collect();
        let mut claimed = vec![[0; 2]; samples.len()];
        for mut corners in quads {
            if rng.bool() {
                corners.reverse();
            }
            let quad = Micropolygon::new(corners);
            quad.find_hits(&samples, &mut hits);
            hits.iter().for_each(|&index| claimed[index][0] += 1);
            claimed.iter_mut().zip(&samples).for_each(|(count, &sample)| count[1] += i32::from(quad.contains(sample)));
        }
        for (sample, claimed) in samples.into_iter().map(DVec2::from).zip(claimed) {
            let in_sheet = (sample.cmpge(grid[0][0]) & sample.cmplt(grid[CELLS][CELLS])).all();
            assert_eq!(claimed, [i32::from(in_sheet); 2], "{sample}");
        }
    }
    assert!(concave > 50, "{concave}");
}

#[test]
fn nothing_that_is_not_finite_hits() {
    let (square, mut hits) = ([[0.0, 0.0], [2.0, 0.0], [2.0, 2.0], [0.0, 2.0]], Vec::new());
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let samples = [[bad, 1.0], [1.0, bad], [bad, bad]].repeat(7);
        Micropolygon::new(square).find_hits(&samples, &mut hits);
        assert!(hits.is_empty() && samples.iter().all(|&sample| !point_in_polygon(sample, &square)));
        let broken = [[bad, 0.0], square[1], square[2], square[3]];
        assert!(!Micropolygon::new(broken).contains([1.0, 1.0]) && !point_in_polygon([1.0, 1.0], &broken));
    }
    assert!(!point_in_polygon([1.0, 1.0], &square[..0]));
}

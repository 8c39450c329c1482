//! Bounded error, coverage and determinism, against brute force.

use basrelief::{HeightMap, Mesh, Mesher};
use fastrand::Rng;

use super::check::assert_sound;
use super::measure::{errors, for_each_point};
use super::{EFFORTS, maps};

fn mesh_random_map(seed: u64, size: impl Fn(&mut Rng) -> [u32; 2]) {
    let mut rng = Rng::with_seed(seed);
    let [width, height] = size(&mut rng);
    let map = maps::random(&mut rng, width, height);
    let [low, high] = map.range().unwrap();
    let tolerance = f64::from(high - low) * [0.0, 1e-6, 0.003, 0.02, 0.02, 0.1, 0.3, 5.0][rng.usize(..8)];
    let mut mesher = Mesher::new().tolerance(tolerance).locked_borders(rng.u8(..4) == 0);
    if rng.u8(..4) == 0 {
        mesher = mesher.longest_edge(1.5 + rng.f64() * 30.0);
    }
    for effort in EFFORTS {
        println!("seed {seed}, {width}x{height}, {effort:?}, {mesher:?}");
        assert_sound(&map, &mesher.clone().effort(effort).mesh(&map).unwrap());
    }
}

#[test]
fn small_maps_are_covered_within_the_tolerance() {
    (0..300).for_each(|seed| mesh_random_map(seed, |rng| [(); 2].map(|()| 2 + rng.u32(..7) * rng.u32(..7))));
}

#[test]
fn maps_of_several_tiles_are_covered_within_the_tolerance() {
    for seed in 0..24 {
        mesh_random_map(seed, |rng| {
            let (long, short) = (rng.u32(258..1200), rng.u32(2..14));
            if rng.bool() { [long, short] } else { [short, long] }
        });
    }
}

#[test]
fn the_longest_maps_are_covered_within_the_tolerance() {
    for (width, height) in [(65_535, 2), (3, 65_535)] {
        let map = HeightMap::from_fn(width, height, |x, z| ((x + z) as f32 / 9000.0).sin()).unwrap();
        for effort in EFFORTS {
            assert_sound(&map, &Mesher::new().tolerance(0.05).effort(effort).mesh(&map).unwrap());
        }
    }
}

#[test]
fn the_mesh_is_the_same_on_any_number_of_threads() {
    let hills = maps::waves(1);
    let lake = |x: u32, z: u32| x.abs_diff(270).pow(2) + z.abs_diff(250).pow(2) < 900;
    let map = HeightMap::from_fn(560, 530, |x, z| if lake(x, z) { f32::NAN } else { hills(x, z) }).unwrap();
    for effort in EFFORTS {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| Mesher::new().tolerance(0.2).effort(effort).mesh(&map).unwrap())
        });
        assert!(one == three, "{effort:?}");
        assert_sound(&map, &one);
    }
}

/// At the middles of the cells and of their sides, against the bilinear surface.
fn largest_error_between_samples(map: &HeightMap, mesh: &Mesh) -> f64 {
    let mut largest: f64 = 0.0;
    for triangle in &mesh.triangles {
        for_each_point(triangle.map(|corner| mesh.positions[corner as usize]), 2, |at, height| {
            let around = [at.floor(), at.ceil()].map(|x| [at.floor(), at.ceil()].map(|z| (x.x as u32, z.y as u32)));
            let ground: f32 = around.as_flattened().iter().map(|&(x, z)| map.get(x, z).unwrap() / 4.0).sum();
            largest = largest.max((height - f64::from(ground)).abs());
        });
    }
    largest
}

#[test]
fn more_effort_gives_fewer_triangles_and_hides_no_error() {
    let (hills, tolerance) = (maps::waves(2), 0.03);
    let map = HeightMap::from_fn(150, 150, |x, z| hills(x, z).abs()).unwrap();
    let [fast, balanced, best] = EFFORTS.map(|effort| {
        let mesh = Mesher::new().tolerance(tolerance).effort(effort).mesh(&map).unwrap().mesh;
        assert!(errors(&map, &mesh.positions, &mesh.triangles).rms < 0.45 * tolerance);
        assert!(largest_error_between_samples(&map, &mesh) < 2.0 * tolerance, "{effort:?}");
        mesh.triangles.len()
    });
    assert!(balanced * 100 < fast * 45 && best < balanced, "{fast}, {balanced}, {best}");
}

/// At these tolerances the joints between the bricks are barely over the bound.
#[cfg(feature = "io")]
#[test]
fn effort_also_pays_at_coarse_tolerances() {
    let map = HeightMap::open(concat!(env!("CARGO_MANIFEST_DIR"), "/data/bricks_height.png")).unwrap();
    for tolerance in [0.2, 0.3] {
        let [fast, balanced] = [EFFORTS[0], EFFORTS[1]]
            .map(|effort| Mesher::new().tolerance(tolerance).effort(effort).mesh(&map).unwrap().mesh.triangles.len());
        assert!(balanced * 100 < fast * 23, "{tolerance}: {fast}, {balanced}");
    }
}

/// A cliff that meanders across the rows tends to give slivers that pass between the samples.
#[test]
fn slivers_hide_no_error_along_a_cliff() {
    let cliff = |x: u32, z: u32| ((x as f32 - 30.0 - z as f32 * 0.07 - (z as f32 / 23.0).sin()) * 0.9).tanh();
    let (map, tolerance) = (HeightMap::from_fn(80, 250, cliff).unwrap(), 0.02);
    for effort in EFFORTS {
        let mesh = Mesher::new().tolerance(tolerance).effort(effort).mesh(&map).unwrap().mesh;
        let largest = largest_error_between_samples(&map, &mesh);
        assert!(largest < 2.5 * tolerance, "{effort:?}: {largest}");
    }
}

#[test]
fn a_plane_is_two_triangles() {
    for (width, height) in [(2, 2), (65, 65), (700, 300)] {
        for (slope, tolerance) in [(0.0, 0.0), (0.0, 0.1), (0.25, 0.0), (0.25, 0.1)] {
            let map = HeightMap::from_fn(width, height, |x, z| 3.0 + slope * (x + 2 * z) as f32).unwrap();
            for effort in EFFORTS {
                let meshed = Mesher::new().tolerance(tolerance).effort(effort).mesh(&map).unwrap();
                assert_eq!(meshed.mesh.triangles.len(), 2);
                assert_sound(&map, &meshed);
            }
        }
    }
}

#[test]
fn steps_stay_steps_and_their_treads_stay_flat() {
    let stairs = HeightMap::from_fn(600, 40, |x, _| (x / 50) as f32).unwrap();
    let block = HeightMap::from_fn(90, 90, |x, z| f32::from(x.abs_diff(40) < 17 && z.abs_diff(50) < 23)).unwrap();
    let disc = HeightMap::from_fn(90, 90, |x, z| f32::from(x.abs_diff(40).pow(2) + z.abs_diff(50).pow(2) < 700));
    for (name, map) in [("stairs", stairs), ("block", block), ("disc", disc.unwrap())] {
        for effort in EFFORTS {
            let meshed = Mesher::new().tolerance(0.05).effort(effort).mesh(&map).unwrap();
            assert_sound(&map, &meshed);
            for triangle in &meshed.mesh.triangles {
                for_each_point(triangle.map(|corner| meshed.mesh.positions[corner as usize]), 1, |at, height| {
                    let (x, z) = (at.x as u32, at.y as u32);
                    let mut around = (x.max(2) - 2..x + 3).flat_map(|x| (z.max(2) - 2..z + 3).map(move |z| (x, z)));
                    let ground = map.get(x, z).unwrap();
                    if around.all(|(x, z)| map.get(x, z).is_none_or(|other| other == ground)) {
                        assert_eq!(height, f64::from(ground), "{name}, {effort:?} at {at}");
                    }
                });
            }
        }
    }
}

#[test]
fn vertices_on_a_plain_keep_its_height_and_are_few() {
    for (seed, effort) in (0..12).zip(EFFORTS.into_iter().cycle()) {
        let hills = maps::waves(seed);
        let map = HeightMap::from_fn(900, 60, |x, z| hills(x, z) * (1.0 - x as f32 / 60.0).max(0.0)).unwrap();
        let mesh = Mesher::new().tolerance(0.02).effort(effort).mesh(&map).unwrap().mesh;
        assert!(mesh.positions.iter().all(|&[x, y, _]| x < 64.0 || y == 0.0), "seed {seed}");
        assert!(mesh.positions.iter().filter(|position| position[0] > 100.0).count() <= 8, "seed {seed}");
    }
}

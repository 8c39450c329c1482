//! Terrain for printing: level ground, voids, and solids around holes.

use std::collections::HashMap;

use basrelief::{HeightMap, Mesh, Mesher};
use fastrand::Rng;

use super::check::{assert_sound, corners};
use super::measure::for_each_point;
use super::{EFFORTS, maps};

const SEA: f32 = 3.25;

/// Low islands with ragged coasts, and a plateau.
fn coast(seed: u64, width: u32, height: u32) -> HeightMap {
    let (waves, mut rng) = (maps::waves(seed), Rng::with_seed(seed));
    let mut sorted: Vec<f32> = (0..width * height).map(|at| waves(at % width / 3, at / width / 3)).collect();
    sorted.sort_by(f32::total_cmp);
    let [shore, top] = [55, 93].map(|share| sorted[sorted.len() * share / 100]);
    HeightMap::from_fn(width, height, |x, z| match (waves(x / 3, z / 3) - shore) / (top - shore) {
        _ if seed % 2 == 1 && x % 50 == 7 && z % 40 == 9 => f32::NAN,
        land if land >= 1.0 => 40.0,
        land if land > 0.0 => SEA + 30.0 * land * land + rng.f32(),
        _ => SEA + f32::from(rng.u32(..2000) == 0) * 0.4,
    })
    .unwrap()
}

fn is_level(map: &HeightMap, x: u32, z: u32, reach: u32) -> bool {
    let around = |at: u32, count: u32| at.saturating_sub(reach)..count.min(at + reach + 1);
    around(z, map.height()).all(|row| around(x, map.width()).all(|column| map.get(column, row) == map.get(x, z)))
}

/// How many samples are on level ground, and how many of those the mesh misses.
fn off_level(map: &HeightMap, mesh: &Mesh) -> (usize, usize) {
    let places = || (0..map.height()).flat_map(|z| (0..map.width()).map(move |x| (x, z)));
    let is_wide = |height: &f32| places().any(|(x, z)| map.get(x, z) == Some(*height) && is_level(map, x, z, 8));
    let heights: Vec<f32> = [SEA, 40.0].into_iter().filter(is_wide).collect();
    let (mut level, mut off) = (0, 0);
    for triangle in &mesh.triangles {
        for_each_point(triangle.map(|corner| mesh.positions[corner as usize]), 1, |at, height| {
            let sample = map.get(at.x as u32, at.y as u32);
            if heights.contains(&sample.unwrap()) && is_level(map, at.x as u32, at.y as u32, 4) {
                (level, off) = (level + 1, off + usize::from((height - f64::from(sample.unwrap())).abs() > 1e-12));
            }
        });
    }
    (level, off)
}

#[test]
fn level_ground_keeps_its_exact_height() {
    for seed in 0..18 {
        let (width, height) = [(90, 70), (300, 60), (40, 530)][seed as usize / 6];
        let map = coast(seed, width, height);
        let mesher = Mesher::new().effort(EFFORTS[seed as usize % 3]);
        for mesher in
            [mesher.clone(), mesher.clone().tolerance(2.0).locked_borders(seed % 4 == 0), mesher.tolerance(99.0)]
        {
            let meshed = mesher.mesh(&map).unwrap();
            assert_sound(&map, &meshed);
            let (level, off) = off_level(&map, &meshed.mesh);
            assert!(level > 300 && off == 0, "seed {seed}: {off} of {level} at {}", meshed.tolerance);
        }
    }
}

#[test]
fn level_ground_gives_way_to_a_cap_and_to_a_gentle_slope() {
    let map = coast(2, 200, 200);
    for cap in [2, 30, 300, 3000] {
        let meshed = Mesher::new().max_triangles(cap).mesh(&map).unwrap();
        assert_sound(&map, &meshed);
        assert!(meshed.mesh.triangles.len() <= cap && (cap < 3000 || off_level(&map, &meshed.mesh).1 == 0));
    }
    let steps = HeightMap::from_fn(600, 40, |x, _| (x / 20) as f32).unwrap();
    assert!(Mesher::new().tolerance(1.0).mesh(&steps).unwrap().mesh.triangles.len() < 20);
}

fn pitted(rng: &mut Rng, ground: impl Fn(u32, u32) -> f32) -> HeightMap {
    let (width, height, odds) = (rng.u32(8..50), rng.u32(8..50), rng.u32(5..40));
    let (x, z, radius) = (rng.u32(..width), rng.u32(..height), rng.u32(..15));
    let in_pit = |column: u32, row: u32| column.abs_diff(x).pow(2) + row.abs_diff(z).pow(2) < radius * radius;
    let sample =
        |x, z| if (x > 1 || z > 1) && (in_pit(x, z) || rng.u32(..odds) == 0) { f32::NAN } else { ground(x, z) };
    HeightMap::from_fn(width, height, sample).unwrap()
}

/// The connected holes that include `start`, and the samples around them.
fn patch(map: &HeightMap, start: (u32, u32)) -> (Vec<(u32, u32)>, Vec<f32>) {
    let (mut holes, mut rim, mut done) = (vec![start], Vec::new(), 0);
    while let Some(&(x, z)) = holes.get(done) {
        done += 1;
        for row in z.saturating_sub(1)..map.height().min(z + 2) {
            for column in x.saturating_sub(1)..map.width().min(x + 2) {
                rim.extend(map.get(column, row));
                if map.get(column, row).is_none() && !holes.contains(&(column, row)) {
                    holes.push((column, row));
                }
            }
        }
    }
    (holes, rim)
}

#[test]
fn voids_are_filled_within_their_rims_and_nothing_else_changes() {
    for seed in 0..24 {
        let (waves, plane) = (maps::waves(seed), |x: u32, z: u32| 2.0 * x as f32 - 0.5 * z as f32);
        let ground = |x, z| [waves(x, z), plane(x, z), 0.1][seed as usize % 3];
        let map = pitted(&mut Rng::with_seed(seed), ground);
        let ((filled, count), mut voids) = (map.with_holes_filled(), 0);
        for (x, z) in (0..map.height()).flat_map(|z| (0..map.width()).map(move |x| (x, z))) {
            let (holes, rim) = if map.get(x, z).is_none() { patch(&map, (x, z)) } else { Default::default() };
            if holes.is_empty()
                || holes.iter().any(|&(x, z)| x * z == 0 || x + 1 == map.width() || z + 1 == map.height())
            {
                assert_eq!(filled.get(x, z), map.get(x, z), "seed {seed}");
                continue;
            }
            voids += 1;
            let value = filled.get(x, z).unwrap();
            assert!(rim.iter().any(|&it| it <= value) && rim.iter().any(|&it| it >= value), "seed {seed}");
            assert!(seed % 3 != 1 || (value - plane(x, z)).abs() < 1e-3, "seed {seed}");
        }
        assert_eq!(count, voids);
    }
}

#[test]
fn a_solid_with_holes_has_two_faces_at_every_edge_and_a_level_floor() {
    for seed in 0..40 {
        let map = pitted(&mut Rng::with_seed(seed), maps::waves(seed));
        let floor = map.range().unwrap()[0].floor() - 1.5;
        let mesher = Mesher::new().effort(EFFORTS[seed as usize % 3]).floor(floor.into());
        let Ok(meshed) = mesher.mesh(&map) else { panic!("seed {seed}") };
        let mut walks = HashMap::new();
        for [a, b, c] in corners(&meshed.mesh) {
            assert!((b - a).cross(c - a).y >= 0.0 || [a.y, b.y, c.y] == [f64::from(floor); 3], "seed {seed}");
            for edge in [[a, b], [b, c], [c, a]] {
                *walks.entry(edge.map(|end| end.to_array().map(f64::to_bits))).or_insert(0) += 1;
            }
        }
        assert!(walks.iter().all(|(&[from, to], &count)| count == 1 && walks.contains_key(&[to, from])), "seed {seed}");
    }
}

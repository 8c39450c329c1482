//! Solids, attributes, progress and bad settings.

use basrelief::glam::Vec3;
use basrelief::{ErrorKind, HeightMap, Mesher};
use fastrand::Rng;

use super::check::{corners, open_edges};
use super::{EFFORTS, maps};

#[test]
fn a_base_closes_the_mesh_around_the_right_volume() {
    for seed in 0..30 {
        let mut rng = Rng::with_seed(seed);
        let (width, height) = (rng.u32(2..40), rng.u32(2..40));
        let map = maps::random(&mut rng, width, height);
        let [low, high] = map.range().unwrap().map(f64::from);
        let thickness = (high - low).max(low.abs()).max(1e-3);
        let mesher = Mesher::new().tolerance((high - low) / 20.0).effort(EFFORTS[seed as usize % 3]);
        let solid = mesher.base(thickness).normals(rng.bool()).uvs(rng.bool()).mesh(&map).unwrap().mesh;
        assert!(open_edges(&solid).is_empty(), "seed {seed}");
        let volume: f64 = corners(&solid).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        let columns = corners(&solid)
            .map(|[a, b, c]| (b - a).cross(c - a).y.max(0.0) / 2.0 * ((a + b + c).y / 3.0 - low + thickness));
        assert!((volume / columns.sum::<f64>() - 1.0).abs() < 1e-4, "seed {seed}");
    }
}

#[test]
fn positions_normals_and_uvs_follow_the_scales() {
    let map = HeightMap::from_fn(9, 5, |x, _| x as f32).unwrap();
    let mesh = Mesher::new().height_scale(2.0).cell_size([2.0, 3.0]).normals(true).uvs(true).mesh(&map).unwrap().mesh;
    assert_eq!(mesh.positions.len(), 4);
    for ((&[x, y, z], &normal), &uv) in mesh.positions.iter().zip(&mesh.normals).zip(&mesh.uvs) {
        assert_eq!((y, uv), (x, [x / 16.0, z / 12.0]));
        assert!(Vec3::from(normal).abs_diff_eq(Vec3::new(-1.0, 1.0, 0.0).normalize(), 1e-6), "{normal:?}");
    }
}

#[test]
fn progress_rises_in_steps_to_one() {
    let map = maps::hills(5, 1100, 20);
    for mesher in EFFORTS.map(|effort| Mesher::new().effort(effort).tolerance(0.1)) {
        for mesher in [mesher.clone(), mesher.max_triangles(100)] {
            let mut shares = Vec::new();
            mesher.mesh_with_progress(&map, |share| shares.push(share)).unwrap();
            assert!(shares.is_sorted() && shares.len() > 1 && shares[0] > 0.0 && shares.last() == Some(&1.0));
        }
    }
}

#[test]
fn bad_settings_and_maps_are_refused_by_name() {
    let map = maps::noise(6, 4, 4);
    for (mesher, name) in [
        (Mesher::new().tolerance(-1.0), "tolerance"),
        (Mesher::new().tolerance(f64::NAN), "tolerance"),
        (Mesher::new().max_triangles(1), "max triangles"),
        (Mesher::new().height_scale(f64::INFINITY), "height scale"),
        (Mesher::new().height_scale(1e60), "height scale"),
        (Mesher::new().cell_size([1.0, 0.0]), "cell size"),
        (Mesher::new().longest_edge(1.0), "longest edge"),
        (Mesher::new().skirt(0.0), "skirt"),
        (Mesher::new().base(-2.0), "base"),
        (Mesher::new().floor(0.9), "floor"),
        (Mesher::new().floor(f64::NAN), "floor"),
    ] {
        let error = mesher.mesh(&map).unwrap_err();
        assert_eq!((error.kind(), error.subject()), (ErrorKind::InvalidSetting, name));
    }
    let chequered = HeightMap::from_fn(6, 6, |x, z| if (x + z) % 2 == 0 { 1.0 } else { f32::NAN }).unwrap();
    for map in [maps::noise(6, 1, 9), chequered, HeightMap::from_fn(3, 3, |_, _| f32::NAN).unwrap()] {
        assert_eq!(Mesher::new().mesh(&map).unwrap_err().kind(), ErrorKind::InvalidMap);
    }
}

#[test]
fn extreme_scales_stay_within_the_tolerance() {
    let noise = maps::noise(7, 20, 20);
    for scale in [1e-40, 1e-30, 1e-14, 1e14, 1e30, 6e38] {
        let map =
            HeightMap::from_fn(20, 20, |x, z| ((f64::from(noise.get(x, z).unwrap()) - 0.5) * scale) as f32).unwrap();
        for effort in EFFORTS {
            super::check::assert_sound(&map, &Mesher::new().tolerance(scale / 5.0).effort(effort).mesh(&map).unwrap());
        }
    }
}

#[test]
fn an_estimate_is_near_the_count() {
    // Rougher to the east, and with a hole.
    let waves = |x: u32, y: u32| (x as f32 * 0.3).sin() * (y as f32 * 0.2).cos() * (0.3 + x as f32 / 500.0);
    let map = HeightMap::from_fn(500, 400, |x, y| if x < 90 && y < 150 { f32::NAN } else { waves(x, y) }).unwrap();
    for mesher in
        [Mesher::new().tolerance(0.1), Mesher::new().tolerance(0.0), Mesher::new().tolerance(9.0).longest_edge(6.0)]
    {
        let (estimate, count) =
            (mesher.estimate(&map).unwrap().triangle_count(), mesher.mesh(&map).unwrap().mesh.triangles.len());
        assert!((0.8..1.25).contains(&(estimate as f64 / count as f64)), "{estimate} for {count}: {mesher:?}");
        assert_eq!(mesher.max_triangles(500).estimate(&map).unwrap().triangle_count(), 500);
    }
}

//! The pack format: packs of every version still work, and corrupt packs do no harm.

use basrelief::glam::{DVec3, Vec3};
use basrelief::*;
use fastrand::Rng;
use xxhash_rust::xxh3::xxh3_64;

use super::level::seeds;
use super::packs::{pack_of, with_packs};
use super::world::*;

/// A pack of [`sample_materials`], down to a tenth of their relief. Users have files like it, so never regenerate it.
const VERSION_1: &[u8] = include_bytes!("version-1.pack");

/// Bricks, and two long strips that have more than one tile each.
fn sample_materials() -> [Material; 3] {
    let map = |width: u32, height: u32, sample: fn(u32, u32) -> u32| {
        let samples: Vec<u16> = (0..width * height).map(|at| sample(at % width, at / width) as u16).collect();
        HeightMap::from_u16(width, height, samples).unwrap()
    };
    let steps = |x: u32, _: u32| u32::from(x % 256 > 4) * 50_000 + x * 20;
    let bricks = map(64, 64, |x, y| u32::from(x > 9 && y % 32 > 7) * 50_000 + x.min(64 - x) * 400);
    [Material::new(bricks), Material::new(map(530, 2, steps)), Material::terrain(map(270, 3, steps))]
}

fn with_right_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    let (body, checksum) = bytes.split_last_chunk_mut().unwrap();
    *checksum = xxh3_64(body).to_le_bytes();
    bytes
}

/// If this fails, the keys, the tiles, their tolerances or their sides have changed, and lookups in users' packs will
/// miss.
#[test]
fn the_sample_of_version_1_still_serves() {
    let pack = Pack::from_bytes(VERSION_1).unwrap();
    for material in sample_materials() {
        let (mut scene, floor) = (Scene::new(), Polygon::quad(DVec3::Z, DVec3::X, DVec3::NEG_Z, [1.0; 2]));
        let material = scene.add_material(material.height_scale(0.3)).unwrap();
        scene.add_polygon(floor, material).unwrap();
        for (height, prefilter) in [7.0, 10.0, 14.0].into_iter().flat_map(|height| [(height, false), (height, true)]) {
            let view = View::look_at([0.5, 1.0, 10.0], [0.5, 0.0, 0.5], SIZE).orthographic(height).prefilter(prefilter);
            let mut tessellator = with_packs([&pack]);
            let mesh = whole(&tessellator.frame(&scene, &view.culling(false)).unwrap());
            assert!(inner_open_edges([&mesh], Vec3::ZERO, Vec3::ONE).is_empty());
            let stats = tessellator.cache_stats();
            assert!(stats.unpacked > 0 && stats.meshed == 0, "{material:?}, {height}, {prefilter}: {stats:?}");
        }
    }
}

#[test]
fn every_truncation_and_every_changed_byte_is_an_error() {
    for length in 0..VERSION_1.len() {
        assert_eq!(Pack::from_bytes(&VERSION_1[..length]).unwrap_err().kind(), ErrorKind::Corrupt, "{length}");
        let mut bytes = VERSION_1.to_vec();
        bytes[length] ^= 1 << (length % 8);
        let kind = if (8..12).contains(&length) { ErrorKind::Unsupported } else { ErrorKind::Corrupt };
        assert_eq!(Pack::from_bytes(bytes).unwrap_err().kind(), kind, "{length}");
    }
    for length in (8..VERSION_1.len()).chain([VERSION_1.len() + 8]) {
        let mut bytes = VERSION_1.to_vec();
        bytes.resize(length, 0);
        assert!(Pack::from_bytes(with_right_checksum(bytes)).is_err(), "{length}");
    }
}

#[test]
fn huge_counts_and_sizes_are_refused() {
    // The number of meshes, and the first one's vertices and triangles.
    for place in [12, 40, 44] {
        let mut bytes = VERSION_1.to_vec();
        bytes[place..place + 4].fill(0xff);
        assert_eq!(Pack::from_bytes(with_right_checksum(bytes)).unwrap_err().kind(), ErrorKind::Corrupt);
    }
    assert_eq!(Pack::from_bytes(vec![0; limits::PACK_BYTES + 1]).unwrap_err().kind(), ErrorKind::LimitExceeded);
}

#[test]
fn nonsense_with_a_right_checksum_is_an_error_or_a_miss() {
    let (mut world, size) = (World::default(), Vec3::new(299.0, 0.0, 11.0));
    world.terrain(rough_map(&mut Rng::with_seed(0), 300, 12), 40.0, DVec3::ZERO);
    let pack = pack_of(&world.scene, 0.1);
    let meshes = 16 + 32 * pack.mesh_count();
    let (mut refused, mut missed) = (0, 0);
    for seed in seeds(600) {
        let (rng, mut bytes) = (&mut Rng::with_seed(seed), pack.as_bytes().to_vec());
        let places = if seed % 3 == 0 { 12..meshes } else { meshes..bytes.len() };
        for _ in 0..rng.usize(1..if seed % 3 == 0 { 4 } else { 40 }) {
            let (place, other) = (rng.usize(places.clone()), rng.usize(places.clone()));
            bytes[place] = [rng.u8(..), bytes[place].wrapping_add(1), bytes[other], 0, 0xff][rng.usize(..5)];
        }
        let Ok(forged) = Pack::from_bytes(with_right_checksum(bytes)) else {
            refused += 1;
            continue;
        };
        // One patch spans both tiles, so no seam hides a gap between them.
        let view = View::look_at([150.0, 300.0, 900.0], [150.0, 0.0, 6.0], [3200, 200]).culling(false);
        let view = view.orthographic(between(rng, 900.0, 3000.0)).prefilter(seed % 4 == 0);
        let mut tessellator = with_packs([&forged]);
        let frame = tessellator.frame(&world.scene, &view).unwrap();
        let mesh = whole(&frame);
        let area: f64 = triangles(&mesh).map(|[a, b, c]| f64::from((b - a).cross(c - a).y.abs()) / 2.0).sum();
        assert!(frame.error() <= 1.0 && (area - 299.0 * 11.0).abs() < 0.01, "{seed}: {area} in {frame:?}");
        assert!(inner_open_edges([&mesh], Vec3::ZERO, size).is_empty(), "{seed}");
        assert!(triangles(&mesh).flatten().all(|point| (0.0..=40.01).contains(&point.y)), "{seed}");
        missed += usize::from(tessellator.cache_stats().meshed > 0);
    }
    assert!(refused > 50 && (100..450).contains(&missed), "{refused} refused and {missed} missed");
}

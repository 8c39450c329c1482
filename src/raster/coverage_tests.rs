//! The visibility pass on bare triangles, against brute force.

use std::sync::Mutex;

use fearless_simd::Level;
use glam::{DVec2, DVec3, DVec4, I64Vec2, UVec2, Vec3, Vec4};

use super::camera::{Camera, Lens, NOTHING};
use super::pass::{Counts, Job, Pass};
use crate::geometry::Micropolygon;

const SIZE: UVec2 = UVec2::new(203, 141);

/// The widest vectors that this processor has, and the narrowest.
pub(super) fn levels() -> [Level; 2] {
    [Level::new(), Level::baseline()]
}

/// Positions are screen coordinates and distance.
fn flat_camera(guard_band: u32) -> Camera {
    let (half, centre) = (SIZE.as_dvec2() / 2.0, (SIZE - 1).as_dvec2() / 2.0);
    let rows = [DVec4::new(1.0, 0.0, 0.0, -centre.x) / half.x, DVec4::new(0.0, -1.0, 0.0, centre.y) / half.y, DVec4::Z];
    Camera::new(&Lens { rows, perspective: false, near: 0.0, far: f64::INFINITY }, SIZE, guard_band)
}

fn perspective_camera(guard_band: u32) -> Camera {
    let lens = Lens { rows: [DVec4::X, DVec4::Y, DVec4::NEG_Z], perspective: true, near: 0.01, far: f64::INFINITY };
    Camera::new(&lens, SIZE, guard_band)
}

/// The nearness at each sample.
fn draw(pass: &mut Pass, camera: &Camera, triangles: &[[Vec3; 3]], planes: &[Vec4]) -> (Vec<f32>, Counts) {
    let picture = Mutex::new(vec![0.0; SIZE.element_product() as usize]);
    let corners = triangles.as_flattened();
    let bounds = [Vec3::min, Vec3::max].map(|pick| corners.iter().copied().reduce(pick).unwrap());
    pass.select(camera, [(0, bounds)].into_iter());
    let counts = pass.run(Job {
        camera,
        expand: &|_, out| {
            out.positions = corners.iter().map(|&corner| corner.into()).collect();
            out.indices = (0..triangles.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
            out.planes = planes.to_vec();
        },
        occlusion: true,
        edges: false,
        finish: &|tile| {
            let mut picture = picture.lock().unwrap();
            for block in tile.blocks.places() {
                for (lane, nearness) in (0..).zip(tile.nearness[tile.index(block)].0) {
                    let at = block.as_uvec2() * 4 + UVec2::new(lane % 4, lane / 4);
                    if at.cmplt(SIZE).all() {
                        picture[(at.y * SIZE.x + at.x) as usize] = nearness;
                    }
                }
            }
        },
    });
    (picture.into_inner().unwrap(), counts)
}

fn samples() -> impl Iterator<Item = UVec2> {
    (0..SIZE.y).flat_map(|y| (0..SIZE.x).map(move |x| UVec2::new(x, y)))
}

/// The nearness of a counter-clockwise triangle at a sample nudged right, and by far less down.
fn brute_force(triangle: [Vec3; 3], sample: UVec2) -> Option<f64> {
    let at = triangle.map(|corner| (corner.truncate() * 256.0).as_i64vec2() - sample.as_i64vec2() * 256);
    let mut weights = [0.0; 3];
    for i in 0..3 {
        let (from, along): (I64Vec2, I64Vec2) = (at[(i + 1) % 3], at[(i + 2) % 3] - at[(i + 1) % 3]);
        if (along.perp_dot(from), along.y, -along.x) <= (0, 0, 0) {
            return None;
        }
        weights[i] = along.perp_dot(from) as f64;
    }
    Some(-(0..3).map(|i| weights[i] * f64::from(triangle[i].z)).sum::<f64>() / weights.iter().sum::<f64>())
}

#[test]
fn coverage_and_depth_equal_brute_force_at_every_vector_level() {
    let mut random = fastrand::Rng::with_seed(1);
    // Integer coordinates put many samples on edges and corners. The sizes cover small and large triangles and the
    // threshold between them.
    for (reach, steps, count) in
        [(3, 1, 300), (6, 256, 300), (30, 2, 40), (55, 256, 20), (55, 1, 20), (3000, 1, 40), (3000, 256, 40)]
    {
        let triangles: Vec<[Vec3; 3]> = (0..count)
            .map(|_| {
                let centre = [random.i32(-5..210), random.i32(-5..150)];
                std::array::from_fn(|_| {
                    let [x, y] =
                        centre.map(|c| c as f32 + random.i32(-reach * steps..=reach * steps) as f32 / steps as f32);
                    Vec3::new(x, y, 1.0 + random.f32())
                })
            })
            .collect();
        let pictures: Vec<Vec<f32>> = levels()
            .into_iter()
            .map(|level| draw(&mut Pass::at_level(level), &flat_camera(4096), &triangles, &[]).0)
            .collect();
        assert!(pictures.iter().all(|picture| *picture == pictures[0]));
        assert!(pictures[0].iter().any(|&nearness| nearness > NOTHING));
        for (sample, &drawn) in samples().zip(&pictures[0]) {
            match triangles.iter().filter_map(|&triangle| brute_force(triangle, sample)).reduce(f64::max) {
                Some(truth) => assert!((f64::from(drawn) - truth).abs() < 1e-4, "{sample}: {drawn} for {truth}"),
                None => assert_eq!(drawn, NOTHING, "{sample}"),
            }
        }
    }
}

#[test]
fn the_fill_rule_is_that_of_the_micropolygon_test() {
    let (mut random, mut pass) = (fastrand::Rng::with_seed(2), Pass::default());
    for _ in 0..40 {
        let mut corner = |x: f32, y: f32| Vec3::new(x + random.i32(-2..=2) as f32, y + random.i32(-2..=2) as f32, 1.0);
        let [a, b, c, d] = [corner(120.0, 120.0), corner(120.0, 132.0), corner(132.0, 132.0), corner(132.0, 120.0)];
        let quad = Micropolygon::new([a, b, c, d].map(|corner| corner.truncate().as_dvec2()));
        let (picture, _) = draw(&mut pass, &flat_camera(64), &[[a, b, c], [a, c, d]], &[]);
        assert!(samples().zip(picture).all(|(sample, drawn)| (drawn > NOTHING) == quad.contains(sample.as_dvec2())));
    }
}

/// A box around the eye, with uneven triangles of all sizes that face inward.
fn room(random: &mut fastrand::Rng, cells: usize) -> Vec<[Vec3; 3]> {
    let mut lines: Vec<f32> = (0..cells - 1).map(|_| random.f32() * 2.0 - 1.0).chain([-1.0, 1.0]).collect();
    lines.sort_by(f32::total_cmp);
    let turn = glam::Mat3::from_euler(glam::EulerRot::XYZ, random.f32() * 6.0, random.f32() * 6.0, random.f32() * 6.0);
    let eye = Vec3::new(random.f32(), random.f32(), random.f32()) * 0.9;
    let mut triangles = Vec::new();
    for (axis, side) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
        let point =
            |u: f32, v: f32| turn * (Vec3::from_array(std::array::from_fn(|i| [side, u, v][(i + 3 - axis) % 3])) - eye);
        for (u, v) in lines.windows(2).flat_map(|u| lines.windows(2).map(move |v| (u, v))) {
            let [a, b, c, d] = [point(u[0], v[0]), point(u[1], v[0]), point(u[1], v[1]), point(u[0], v[1])];
            triangles.extend(if side < 0.0 { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] });
        }
    }
    triangles
}

#[test]
fn a_closed_surface_covers_every_sample_exactly_once_however_it_is_clipped() {
    let (mut random, mut pass) = (fastrand::Rng::with_seed(3), Pass::default());
    for (cells, guard_band) in [(1, 0), (1, 16_384), (2, 7), (3, 0), (3, 4096)] {
        let mut hits = vec![0; SIZE.element_product() as usize];
        for triangle in room(&mut random, cells) {
            let (picture, _) = draw(&mut pass, &perspective_camera(guard_band), &[triangle], &[]);
            hits.iter_mut().zip(picture).for_each(|(hits, nearness)| *hits += u32::from(nearness > NOTHING));
        }
        assert!(hits.iter().all(|&hits| hits == 1), "{cells} cells, band {guard_band}");
    }
    for (cells, guard_band) in [(8, 0), (40, 0), (40, 3), (40, 4096)].repeat(3) {
        let (picture, _) = draw(&mut pass, &perspective_camera(guard_band), &room(&mut random, cells), &[]);
        assert!(picture.iter().all(|&nearness| nearness > NOTHING));
    }
}

#[test]
fn a_clip_plane_keeps_exactly_its_side() {
    let (mut random, mut pass, camera) = (fastrand::Rng::with_seed(4), Pass::default(), perspective_camera(4096));
    for cells in [1, 5, 30] {
        let triangles = room(&mut random, cells);
        let planes = [Vec4::new(0.8, 0.6, 0.0, 0.01), Vec4::new(-0.6, 0.8, 0.0, 0.02)];
        let ((whole, _), (cut, counts)) =
            (draw(&mut pass, &camera, &triangles, &[]), draw(&mut pass, &camera, &triangles, &planes));
        assert!(counts.clipped > 0);
        for ((sample, whole), cut) in samples().zip(whole).zip(cut) {
            let across: DVec2 = (sample.as_dvec2() + 0.5) / SIZE.as_dvec2() * 2.0 - 1.0;
            let position = DVec3::new(across.x, -across.y, -1.0) / f64::from(whole);
            let clearance =
                planes.map(|plane| plane.as_dvec4().dot(position.extend(1.0))).into_iter().fold(1.0, f64::min);
            if clearance.abs() > 1e-3 {
                assert_eq!(cut > NOTHING, clearance > 0.0, "{sample}");
                assert!(clearance < 0.0 || (cut / whole - 1.0).abs() < 1e-2);
            }
        }
    }
}

//! The five guarantees, against brute force.

use std::collections::HashSet;

use basrelief::glam::{DVec3, Vec3};
use basrelief::*;
use fastrand::Rng;

use super::packs::{pack_of, with_packs};
use super::world::*;

pub fn ground(rng: &mut Rng) -> (World, Vec3) {
    let mut world = World::default();
    if rng.bool() {
        let (width, height) = (rng.u32(2..400), rng.u32(2..300));
        world.terrain(rough_map(rng, width, height), between(rng, 2.0, 30.0), DVec3::ZERO);
        return (world, Vec3::new(width as f32 - 1.0, 0.0, height as f32 - 1.0));
    }
    let midlevel = rng.f64();
    let look = world.random_look(rng, midlevel);
    for corner in [DVec3::ZERO, DVec3::X, DVec3::Z, DVec3::X + DVec3::Z] {
        world.quad(&look, [corner, corner + DVec3::Z, corner + DVec3::X], random_uvs(rng), rng.bool());
    }
    (world, Vec3::new(2.0, 0.0, 2.0))
}

pub fn over(rng: &mut Rng, size: Vec3) -> Eye {
    let size = size.as_dvec3();
    let [at, target] = [(); 2].map(|()| (direction(rng) * 0.7 + 0.5) * size);
    Eye::new(at + DVec3::Y * size.length() * between(rng, -4.0, 1.0).exp2(), target)
}

#[test]
fn ground_keeps_to_the_pixel_error_and_has_no_cracks() {
    for seed in 0..16 {
        let rng = &mut Rng::with_seed(seed);
        let (world, size) = ground(rng);
        let effort = [Effort::Fast, Effort::Fast, Effort::Fast, Effort::Balanced][seed as usize % 4];
        let mut tessellator = Tessellator::new().effort(effort).cache_bytes(60_000);
        for _ in 0..3 {
            let (eye, tolerance) = (over(rng, size), between(rng, 0.3, 4.0));
            let frame = tessellator.frame(&world.scene, &eye.view().pixel_error(tolerance).culling(false)).unwrap();
            let (error, uncovered) = world.pixel_error(&frame, &eye);
            assert!(
                error <= frame.error() + 0.02 && frame.error() <= tolerance,
                "{seed}: {error} {frame:?} {tolerance}"
            );
            assert_eq!(uncovered, 0, "{seed}");
            assert_eq!(inner_open_edges([&whole(&frame)], Vec3::ZERO, size), [[Vec3::ZERO; 2]; 0], "{seed}");
        }
    }
}

#[test]
fn models_keep_to_the_pixel_error() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let (world, mut tessellator) = (World::closed(rng, 0.0), quick());
        for _ in 0..2 {
            let eye = Eye::orbiting(rng);
            let frame = tessellator.frame(&world.scene, &eye.view().culling(false)).unwrap();
            let (error, uncovered) = world.pixel_error(&frame, &eye);
            assert!(error <= frame.error() + 0.02 && frame.error() <= 1.0, "{seed}: {error} {frame:?}");
            assert_eq!(uncovered, 0, "{seed}");
        }
    }
}

#[test]
fn closed_models_stay_closed_in_every_frame() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let midlevel = rng.f64();
        let (world, mut tessellator) = (World::closed(rng, midlevel), quick().cache_bytes(40_000));
        for _ in 0..4 {
            let view = Eye::orbiting(rng).view().pixel_error(between(rng, 0.5, 6.0)).culling(false);
            let mesh = whole(&tessellator.frame(&world.scene, &view).unwrap());
            assert_eq!(open_edges([&mesh]), [[Vec3::ZERO; 2]; 0], "{seed}");
            assert!(volume([&mesh]) > 1.0, "{seed}");
        }
    }
}

#[test]
fn culling_keeps_every_triangle_that_can_be_seen() {
    let (mut kept, mut all) = (0, 0);
    for seed in 0..36 {
        let rng = &mut Rng::with_seed(seed);
        let (world, size) = ground(rng);
        let pack = (seed >= 24).then(|| pack_of(&world.scene, 0.03));
        let (eye, mut tessellator) = (over(rng, size), with_packs(&pack));
        let bits = |triangle: [Vec3; 3]| triangle.map(|corner| corner.to_array().map(f32::to_bits));
        let culled: HashSet<_> =
            triangles(&whole(&tessellator.frame(&world.scene, &eye.view()).unwrap())).map(bits).collect();
        let full = whole(&tessellator.frame(&world.scene, &eye.view().culling(false)).unwrap());
        for triangle in triangles(&full) {
            let [a, b, c] = triangle.map(|corner| corner.as_dvec3());
            let normal = (b - a).cross(c - a);
            // An upright strip can reach from a patch in view to one far outside.
            let corners_in_view = [a, b, c].iter().filter(|&&corner| eye.sees(corner)).count();
            let needed = if normal.normalize_or_zero().y > 1e-3 { 1 } else { 3 };
            if corners_in_view >= needed && normal.dot(eye.at - a) > 1e-6 {
                assert!(culled.contains(&bits(triangle)), "{seed}: {triangle:?}");
            }
        }
        (kept, all) = (kept + culled.len(), all + full.triangles.len());
    }
    assert!(kept < all * 9 / 10, "{kept} of {all}");
}

#[test]
fn frames_depend_on_neither_threads_nor_history_and_the_cache_keeps_its_budget() {
    const BUDGET: usize = 30_000;
    let mut evictions = 0;
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        let (world, mut used) = (World::closed(rng, 0.5), quick().cache_bytes(BUDGET));
        let pools = [1, 3].map(|count| rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap());
        for _ in 0..5 {
            let view = Eye::orbiting(rng).view();
            let warm = pools[0].install(|| whole(&used.frame(&world.scene, &view).unwrap()));
            let cold = pools[1].install(|| whole(&quick().frame(&world.scene, &view).unwrap()));
            assert!(warm == cold, "{seed}");
        }
        assert!(used.cache_stats().peak_bytes <= BUDGET);
        evictions += used.cache_stats().evictions;
    }
    assert!(evictions > 20);
}

#[test]
fn holes_stay_open_and_nothing_else_does() {
    for seed in 0..10 {
        let rng = &mut Rng::with_seed(seed);
        let mut map = rough_map(rng, 300, 200);
        for _ in 0..30 {
            let corner = [[rng.u32(..290), rng.u32(..190)], [127, rng.u32(..190)]][rng.usize(..2)];
            let width = rng.u32(1..6);
            map.write(corner, width, &vec![f32::NAN; (width * rng.u32(1..6)) as usize]).unwrap();
        }
        let solid =
            |x: u32, z: u32| [(0, 0), (1, 0), (0, 1), (1, 1)].iter().all(|(i, k)| map.get(x + i, z + k).is_some());
        let cells = (0..299).flat_map(|x| (0..199).map(move |z| (x, z))).filter(|&(x, z)| solid(x, z)).count();
        let mut world = World::default();
        world.terrain(map.clone(), 10.0, DVec3::ZERO);
        let view = over(rng, Vec3::new(299.0, 0.0, 199.0)).view().pixel_error(between(rng, 0.5, 30.0)).culling(false);
        let mesh = whole(&quick().frame(&world.scene, &view).unwrap());
        let area: f64 = triangles(&mesh).map(|[a, b, c]| f64::from((b - a).cross(c - a).y) / 2.0).sum();
        assert!((area - cells as f64).abs() < 0.1, "{seed}: {area} for {cells}");
        for [a, b] in open_edges([&mesh]) {
            let middle = a.midpoint(b);
            let by_a_hole = [(-0.1, -0.1), (-0.1, 0.1), (0.1, -0.1), (0.1, 0.1)].iter().any(|(x, z)| {
                middle.x + x < 0.0 || middle.z + z < 0.0 || !solid((middle.x + x) as u32, (middle.z + z) as u32)
            });
            assert!(by_a_hole, "{seed}: {a} to {b}");
        }
    }
}

#[test]
fn a_camera_inside_the_shell_or_under_the_ground_gets_a_frame() {
    let mut world = World::default();
    world.terrain(rough_map(&mut Rng::with_seed(1), 80, 80), 10.0, DVec3::ZERO);
    for height in [5.0, 0.0, -3.0] {
        let view = Eye::new([40.0, height, 40.0], [60.0, 6.0, 50.0]).view();
        assert!(quick().frame(&world.scene, &view).unwrap().triangle_count() > 100);
    }
}

#[test]
fn a_wall_far_from_the_origin_is_the_same_wall() {
    let map = rough_map(&mut Rng::with_seed(2), 64, 64);
    let [near, far] = [DVec3::ZERO, DVec3::new(100_000.0, 0.0, -100_000.0)].map(|at| {
        let mut scene = Scene::new();
        let material = scene.add_material(Material::new(map.clone())).unwrap();
        scene.add_polygon(Polygon::quad(at, DVec3::X * 2.0, DVec3::Y, [2.0, 1.0]), material).unwrap();
        let (view, mut tessellator) = (View::look_at(at + DVec3::new(0.5, 0.5, 1.0), at + DVec3::X, SIZE), quick());
        let frame = tessellator.frame(&scene, &view).unwrap();
        let (mut positions, mut indices) = (vec![[0.0; 3]; frame.vertex_count()], vec![[0; 3]; frame.triangle_count()]);
        frame.expand(&mut Buffers::new(&mut positions, &mut indices).origin(view.eye())).unwrap();
        positions
    });
    assert!(near.len() == far.len() && near.len() > 100);
    assert!(near.iter().zip(&far).all(|(&a, &b)| Vec3::from(a).distance(b.into()) < 1e-6));
}

//! Frames, bakes and queries all have the surface that the manual describes.

use basrelief::glam::{DQuat, DVec3, dvec3};
use basrelief::*;
use fastrand::Rng;

use super::oracle::*;
use crate::pipeline::level::seeds;
use crate::pipeline::world::*;

#[test]
fn a_frame_keeps_its_bound_over_stamps() {
    for seed in seeds(12) {
        let rng = &mut Rng::with_seed(seed);
        let (wall, mut tessellator) = (Wall::random(rng), Tessellator::new());
        let points = wall.points();
        for _ in 0..3 {
            let target = wall.stamps[rng.usize(..wall.stamps.len())].point();
            let eye = Eye::new(target + (DVec3::Z + direction(rng) * 0.8) * between(rng, 0.0, 6.0).exp2(), target);
            let frame = tessellator.frame(&wall.scene, &eye.view().culling(false)).unwrap();
            assert!(frame.error() <= 1.0, "{seed}: {}", frame.error());
            for (&truth, found) in points.iter().zip(found_on(corners(&whole(&frame)), &points)) {
                let error = eye.pixel(truth).distance(eye.pixel(found.expect("it is covered")));
                assert!(!eye.sees(truth) || error <= frame.error() + 2e-3, "{seed}: {error} at {truth}, {frame:?}");
            }
        }
    }
}

#[test]
fn a_bake_keeps_its_bound_over_stamps() {
    for seed in seeds(12) {
        let rng = &mut Rng::with_seed(seed);
        let (wall, tolerance) = (Wall::random(rng), between(rng, -9.0, -4.0).exp2());
        let (baked, points) = (Baker::new().tolerance(tolerance).bake(&wall.scene).unwrap(), wall.points());
        assert!(baked.error() <= tolerance, "{seed}");
        let all = baked.meshes().flat_map(|(_, mesh)| corners(mesh));
        for (truth, found) in points.iter().zip(found_on(all, &points)) {
            assert!(truth.distance(found.unwrap()) <= baked.error() + 1e-5, "{seed}: {found:?} for {truth}");
        }
    }
}

#[test]
fn rays_meet_the_stamped_samples_from_any_side() {
    for seed in seeds(12) {
        let rng = &mut Rng::with_seed(seed);
        let wall = Wall::random(rng);
        // Between samples, queries have flat triangles of less than a brush's cell.
        let bend: f64 = wall.stamps.iter().map(|stamp| 0.4 * (stamp.depth().abs() + stamp.radius())).sum();
        for truth in wall.points().into_iter().filter(|_| rng.u8(..16) == 0).collect::<Vec<_>>() {
            let found = offset_at(&wall.scene, truth.x, truth.y);
            assert!((found - truth.z).abs() <= if truth.x < 2.0 { 1e-9 } else { bend }, "{seed}: {found} for {truth}");
            // A slanted ray must end there, if nothing else is in its way.
            let (point, way) = (truth.with_z(found), direction(rng));
            let hit = wall.scene.cast_ray(&Ray::new(point - way * 3.0, way).unwrap());
            let is_grazing = || {
                wall.scene.is_blocked(&Ray::new(point - way * 3.0 + DVec3::Z * 1e-6, way).unwrap())
                    != wall.scene.is_blocked(&Ray::new(point - way * 3.0 - DVec3::Z * 1e-6, way).unwrap())
            };
            assert!(hit.is_some_and(|hit| hit.distance() <= 3.0 + 1e-6) || is_grazing(), "{seed}: {point} along {way}");
        }
    }
}

#[test]
fn rays_find_the_nearest_of_all_the_stamped_triangles() {
    for seed in seeds(6) {
        let rng = &mut Rng::with_seed(seed);
        let wall = Wall::random(rng);
        let mut all = Vec::new();
        wall.scene.triangles_in(&geometry::Aabb::new([-9.0; 3], [9.0; 3]), &mut all).unwrap();
        for _ in 0..60 {
            let stamp = &wall.stamps[rng.usize(..wall.stamps.len())];
            let (from, way) = (stamp.point() + direction(rng) * stamp.radius() * 0.7, direction(rng));
            let crossing = |[a, b, c]: [DVec3; 3]| {
                let sides = [(a, b), (b, c), (c, a)].map(|(p, q)| (p - from).cross(q - from).dot(way));
                let normal = (b - a).cross(c - a);
                let is_inside = sides.iter().all(|&it| it > 0.0) || sides.iter().all(|&it| it < 0.0);
                Some((a - from).dot(normal) / way.dot(normal)).filter(|&it| is_inside && it > 0.0)
            };
            let nearest = all.iter().filter_map(|triangle| crossing(triangle.corners())).reduce(f64::min);
            let found = wall.scene.cast_ray(&Ray::new(from, way).unwrap()).map(|hit| hit.distance());
            assert!((found.unwrap_or(99.0) - nearest.unwrap_or(99.0)).abs() < 1e-8, "{seed}: {found:?}, {nearest:?}");
        }
    }
}

#[test]
fn a_smooth_brush_is_met_closely_between_its_samples() {
    let (mut scene, ..) = plaster();
    let stamp = Stamp::cut(&bowl(63), 0.05, 0.02).at([0.3, 0.1, 0.0], DVec3::Z).turn_degrees(20.0);
    scene.add_stamp(stamp.clone()).unwrap();
    let rng = &mut Rng::with_seed(1);
    for place in (0..300).map(|_| (stamp.point() + direction(rng) * 0.04).with_z(0.0)) {
        assert!((offset_at(&scene, place.x, place.y) - pressed(place, &stamp).z).abs() < 2e-5, "{place}");
    }
}

#[test]
fn small_stamps_dig_on_at_the_bottom_of_a_crater() {
    let (mut scene, ..) = plaster();
    let (brush, down) = (bowl(15), Ray::new([0.0, 0.0, 9.0], DVec3::NEG_Z).unwrap());
    let crater = scene.add_stamp(Stamp::cut(&brush, 0.8, 0.7).at(DVec3::ZERO, DVec3::Z)).unwrap();
    for _ in 0..10 {
        scene.add_stamp(Stamp::cut(&brush, 0.02, 0.03).on(&scene.cast_ray(&down).unwrap())).unwrap();
    }
    assert!((offset_at(&scene, 0.0, 0.0) + 1.0).abs() < 1e-6);
    assert!(scene.bounds().unwrap()[0].z <= -1.0);
    // Without the crater they are far behind the wall.
    scene.remove_stamp(crater).unwrap();
    assert_eq!(offset_at(&scene, 0.0, 0.0), 0.0);
}

#[test]
fn a_stamp_on_a_hill_is_where_the_ground_is_and_not_where_its_polygon_is() {
    let mut world = World::default();
    world.terrain(HeightMap::from_fn(65, 65, |x, _| 300.0 + x as f32 / 2.0).unwrap(), 1.0, DVec3::ZERO);
    let height = |scene: &Scene, x: f64| scene.ground_at(x, 30.0).unwrap().position().y;
    let hit = world.scene.ground_at(30.0, 30.0).unwrap();
    world.scene.add_stamp(Stamp::cut(&bowl(15), 0.2, 0.1).at(dvec3(40.0, 0.0, 30.0), DVec3::Y)).unwrap();
    world.scene.add_stamp(Stamp::cut(&bowl(15), 0.2, 0.1).at(hit.position(), hit.normal())).unwrap();
    let pad = Brush::new(level_map(1.0)).unwrap();
    world.scene.add_stamp(Stamp::flatten(&pad, 5.0, 0.0).on(&world.scene.ground_at(10.0, 30.0).unwrap())).unwrap();
    for (x, wanted) in [(40.0, 320.0), (30.0, 314.9), (7.5, 305.0), (13.25, 305.0), (16.0, 308.0)] {
        assert!((height(&world.scene, x) - wanted).abs() < 1e-6, "{x}: {}", height(&world.scene, x));
    }
}

#[test]
fn every_kind_of_polygon_takes_a_stamp() {
    let rng = &mut Rng::with_seed(3);
    let relief = Material::new(rough_map(rng, 30, 30));
    let layers = Layers::new([2.0; 2], [Layer::new(rough_map(rng, 16, 16), 0.3, 0.02)]);
    let fence =
        ColorMap::from_rgba8(8, 1, (0..32).map(|it| if it == 11 { 0 } else { 255 }).collect::<Vec<u8>>()).unwrap();
    let bare = Polygon::new([[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]]);
    let kinds = [
        (Material::plain(), bare.clone()),
        (relief.clone(), bare.tolerant()),
        (relief.clone().height_scale(0.0), square()),
        (relief.clone(), square().mask([0.0; 4])),
        (relief.clone(), square().mask([0.0, 1.0, 1.0, 0.0])),
        (relief.clone().wrap(Wrap::Mirror).height_scale(-0.1), square()),
        (relief.clone().layers(layers), square()),
        (Material::plain().color_map(fence.clone()).alpha_cutoff(0.5), square()),
        (relief.color_map(fence).alpha_cutoff(0.5).height_scale(0.0), square()),
    ];
    for (kind, (material, polygon)) in kinds.into_iter().enumerate() {
        let mut scene = Scene::new();
        let material = scene.add_material(material).unwrap();
        scene.add_polygon(polygon, material).unwrap();
        let before = offset_at(&scene, 0.0, 0.0);
        scene.add_stamp(Stamp::cut(&Brush::new(level_map(1.0)).unwrap(), 0.2, 0.3).at(DVec3::ZERO, DVec3::Z)).unwrap();
        assert!((offset_at(&scene, 0.0, 0.0) - before + 0.3).abs() < 1e-9, "{kind}");
        let mesh = whole(&quick().frame(&scene, &Eye::new([0.0, 0.0, 1.0], DVec3::ZERO).view()).unwrap());
        let found = found_on(corners(&mesh), &[DVec3::ZERO])[0].unwrap();
        assert!((found.z - before + 0.3).abs() < 0.05, "{kind}: {found}");
    }
}

#[test]
fn a_bake_of_stamps_alone_chooses_its_own_tolerance_and_keeps_to_a_cap() {
    let (mut scene, ..) = plaster();
    scene.add_stamp(Stamp::cut(&bowl(31), 0.5, 0.2).at(DVec3::ZERO, DVec3::Z)).unwrap();
    let [own, capped] = [Baker::new(), Baker::new().max_triangles(40)].map(|baker| baker.bake(&scene).unwrap());
    assert!(own.error() < 0.01 && (60..20_000).contains(&own.triangle_count()), "{own:?}");
    assert!(capped.error() < 0.15 && capped.triangle_count() <= 40, "{capped:?}");
}

#[test]
fn a_bake_of_a_stamped_ball_is_within_its_error_of_what_queries_find() {
    for seed in seeds(4) {
        let (rng, mut world) = (&mut Rng::with_seed(seed), World::default());
        let look = world.look(level_map(0.8), 0.1, 0.5, Wrap::Repeat);
        world.sphere(&look, DQuat::from_scaled_axis(direction(rng)), 4.0);
        let way = direction(rng);
        let hit = world.scene.cast_ray(&Ray::new(way * 3.0, -way).unwrap()).unwrap();
        let make = [Stamp::cut, Stamp::add, Stamp::flatten][seed as usize % 3];
        world.scene.add_stamp(make(&bowl(63), 0.6, 0.2).on(&hit)).unwrap();
        let moved = world.scene.cast_ray(&Ray::new(way * 3.0, -way).unwrap()).unwrap().distance() - hit.distance();
        assert!(moved.abs() > 0.12, "{seed}: {moved}");
        let baked = Baker::new().tolerance(0.01).bake(&world.scene).unwrap();
        for [a, b, c] in baked.meshes().flat_map(|(_, mesh)| corners(mesh)) {
            // Queries have flat triangles across the brush's cells.
            let nearest = world
                .scene
                .query()
                .closest_point(&basrelief::Capsule::sphere((a + b + c) / 3.0, 0.0).unwrap(), baked.error() + 0.003)
                .unwrap();
            assert!(nearest.is_some(), "{seed}: {a}");
        }
    }
}

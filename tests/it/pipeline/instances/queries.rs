use basrelief::geometry::Aabb;
use basrelief::glam::Vec3;

use super::*;

#[test]
fn rays_hit_an_instance_where_they_hit_its_polygons_one_by_one() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let transform = affine(rng, 5.0);
        let (twins, mut hits) = (Twins::new(seed, rng.f64(), transform), [0; 2]);
        for _ in 0..60 {
            let from = transform.translation + direction(rng) * between(rng, 0.0, 4.0);
            let ray = Ray::between(from, transform.translation + direction(rng) * 1.2).unwrap();
            let ray = if rng.bool() { ray.front_faces_only() } else { ray };
            let [own, loose] = [&twins.instanced, &twins.loose.scene].map(|scene| scene.cast_ray(&ray));
            assert_eq!((own.is_some(), twins.instanced.is_blocked(&ray)), (loose.is_some(), loose.is_some()), "{seed}");
            let Some((own, loose)) = own.zip(loose) else { continue };
            assert!(own.position().distance(loose.position()) < 0.02, "{seed}: {own:?} {loose:?}");
            assert_eq!(own.polygon().instance(), Some(twins.id));
            let is_same = own.position().distance(loose.position()) < 1e-5 && own.uv().distance(loose.uv()) < 1e-5;
            hits[usize::from(
                is_same && own.normal().dot(loose.normal()).min(own.face_normal().dot(loose.face_normal())) > 0.999,
            )] += 1;
        }
        // A seam's strip may be triangulated from its other side.
        assert!(hits[1] > 5 && hits[1] >= 4 * hits[0], "{seed}: {hits:?}");
    }
}

#[test]
fn the_nearest_of_many_is_hit_and_a_hidden_one_is_not() {
    let rng = &mut Rng::with_seed(5);
    let (mut scene, ids) = field(rng, 8);
    let mut on_instances = 0;
    for _ in 0..100 {
        let from = onlooker(rng).at;
        let ray = Ray::new(from, direction(rng) * 2.0 - from).unwrap();
        let nearest = scene.cast_ray(&ray);
        ids.iter().for_each(|&id| scene.hide_instance(id, true).unwrap());
        let mut alone: Vec<Hit> = scene.cast_ray(&ray).into_iter().collect();
        assert!(alone.iter().all(|hit| hit.polygon().instance().is_none()));
        for &id in &ids {
            scene.hide_instance(id, false).unwrap();
            alone.extend(scene.cast_ray(&ray));
            scene.hide_instance(id, true).unwrap();
        }
        ids.iter().for_each(|&id| scene.hide_instance(id, false).unwrap());
        assert_eq!(nearest, alone.into_iter().min_by(|a, b| a.distance().total_cmp(&b.distance())));
        on_instances += usize::from(nearest.is_some_and(|hit| hit.polygon().instance().is_some()));
    }
    assert!(on_instances > 5, "{on_instances}");
    assert_eq!(scene.ground_at(0.0, 0.0).unwrap().polygon().instance(), Some(ids[0]));
}

#[test]
fn a_box_gets_the_triangles_of_an_instance() {
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        let transform = affine(rng, 5.0);
        let twins = Twins::new(seed, 0.0, transform);
        let around = Aabb::new(transform.translation, transform.translation + DVec3::new(0.4, f64::INFINITY, 0.4));
        let [own, loose] = [&twins.instanced, &twins.loose.scene].map(|scene| {
            let mut found = Vec::new();
            scene.triangles_in(&around, &mut found).unwrap();
            found.iter().map(Triangle::corners).map(|[a, b, c]| (b - a).cross(c - a)).sum::<DVec3>()
        });
        assert!(loose.y > 0.3 && own.distance(loose) < 0.05 * loose.length(), "{seed}: {own} {loose}");
    }
}

#[test]
fn a_bake_has_each_instance_that_is_shown_closed_and_within_the_tolerance() {
    for seed in 0..4 {
        let rng = &mut Rng::with_seed(seed);
        let Twins { mut instanced, loose, .. } = Twins::new(seed, 0.0, affine(rng, 3.0));
        let (_, prototype, first) = instanced.instances().next().unwrap();
        let baker = Baker::new().tolerance(0.01).effort(Effort::Fast).quantize(seed == 3);
        let meshes = |scene: &Scene| baker.bake(scene).unwrap().into_meshes().map(|it| it.1).collect::<Vec<Mesh>>();
        let one = meshes(&instanced);
        for (truth, found) in loose.samples(|_| one.iter().collect()) {
            assert!(found.is_none_or(|found| found.distance(truth) <= 0.0101), "{seed}");
        }
        let moved = (rigid(rng, 20.0) * DAffine3::from_cols_array_2d(&first)).to_cols_array_2d();
        let [_, hidden] = [moved, first].map(|it| instanced.add_instance(prototype, it).unwrap());
        instanced.hide_instance(hidden, true).unwrap();
        let two = meshes(&instanced);
        assert_eq!(open_edges(&two), [[Vec3::ZERO; 2]; 0], "{seed}");
        assert!((volume(&two) / volume(&meshes(&loose.scene)) - 2.0).abs() < 0.02, "{seed}");
    }
}

#[test]
fn the_limit_on_depth_holds_for_instances_at_each_scale() {
    let rng = &mut Rng::with_seed(6);
    let mut world = World::default();
    let look = world.look(rough_map(rng, 32, 32), 0.2, 1.0, Wrap::Repeat);
    world.cube(rng, &[look]);
    let (cube, mut scene) = (prototype_of(&mut world.scene), world.scene);
    scene.add_instance(cube, DAffine3::from_scale([1.0, 0.02, 1.0].into()).to_cols_array_2d()).unwrap();
    let top =
        |scene: &Scene| scene.cast_ray(&Ray::new([0.1, 1.0, 0.2], DVec3::NEG_Y).unwrap().front_faces_only()).unwrap();
    assert!(top(&scene).position().y < -0.02);
    scene.limit_depth();
    assert!(top(&scene).position().y > 0.0);
    let mesh = whole(&quick().frame(&scene, &Eye::new([0.0, 9.0, 5.0], [0.0; 3]).view().pixel_error(0.05)).unwrap());
    assert!(mesh.triangles.len() > 100 && volume([&mesh]) > 0.0);
}

#[test]
fn rays_from_a_pool_share_the_first_use_of_an_instance() {
    use rayon::prelude::*;

    let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    let mut scene = Scene::new();
    let plain = scene.add_material(Material::plain()).unwrap();
    let corner = |tile: u32| DVec3::new((tile % 40).into(), (tile % 3).into(), (tile / 40 + 1).into());
    let tiles = (0..1600).map(|tile| (Polygon::quad(corner(tile), DVec3::X, DVec3::NEG_Z, [1.0; 2]), plain));
    let prototype = scene.add_prototype(Prototype::new(tiles).unwrap()).unwrap();
    for floor in 1..9 {
        let scale = DVec3::new(1.0, floor.into(), 1.0);
        let id = scene.add_instance(prototype, DAffine3::from_scale(scale).to_cols_array_2d()).unwrap();
        let is_right = |tile: u32| {
            let at = corner(tile) * scale + DVec3::new(0.5, 0.0, -0.5);
            scene.ground_at(at.x, at.z).unwrap().position().distance(at) < 1e-6
        };
        assert!(pool.install(|| (0..1600).into_par_iter().with_max_len(1).all(is_right)));
        scene.remove_instance(id).unwrap();
    }
}

use basrelief::glam::Vec3;
use basrelief::raster::ViewMode;

use super::*;

fn from_afar(rng: &mut Rng, centre: DVec3, distance: f64) -> Eye {
    Eye::new(centre + direction(rng) * distance, centre)
}

#[test]
fn an_instance_keeps_the_bound_that_its_polygons_have_one_by_one() {
    let mut kinds = [0; 3];
    for seed in 0..18 {
        let rng = &mut Rng::with_seed(seed);
        let transform = affine(rng, 5.0);
        let (twins, mut tessellator) = (Twins::new(seed, 0.0, transform), quick());
        for distance in [2.5, 12.0, 80.0] {
            let eye = from_afar(rng, transform.translation, distance);
            let frame = tessellator.frame(&twins.instanced, &eye.view().pixel_error(0.7).culling(false)).unwrap();
            let (error, mesh) = (error_on_screen(&twins.loose, &frame, &eye), whole(&frame));
            assert!(error <= frame.error() + 0.02 && frame.error() <= 0.7, "{seed} {distance}: {error} {frame:?}");
            assert_eq!(open_edges([&mesh]), [[Vec3::ZERO; 2]; 0], "{seed} {distance}");
            assert!(volume([&mesh]) > 0.1, "{seed}: it is inside out");
            assert!(
                frame.pieces().all(|it| it.instance() == Some(twins.id) && it.polygon().instance() == it.instance())
            );
            kinds[if frame.piece_count() > 3 { 0 } else { 1 + usize::from(frame.triangle_count() <= 56) }] += 1;
        }
    }
    assert!(kinds.iter().all(|&count| count > 8), "near, whole and plain: {kinds:?}");
}

#[test]
fn an_instance_is_drawn_as_its_polygons_are_one_by_one() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let transform = affine(rng, 5.0);
        let twins = Twins::new(seed, rng.f64(), transform);
        for (distance, detail) in [(3.0, true), (11.0, true), (3.0, false)] {
            let view = from_afar(rng, transform.translation, distance).view().pixel_error(0.1).detail(detail);
            let mut renderer = Renderer::new().mode(ViewMode::Normals);
            let [(own, triangles), (loose, expected)] = [&twins.instanced, &twins.loose.scene].map(|scene| {
                let mut tessellator = quick();
                let frame = tessellator.frame(scene, &view).unwrap();
                (drawn(&mut renderer, &frame), frame.triangle_count())
            });
            let differs = |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 40);
            let shown = loose.pixels().iter().filter(|&pixel| *pixel != loose.pixels()[0]).count();
            let different = own.pixels().iter().zip(loose.pixels()).filter(differs).count();
            assert!(shown > 300 && different * 25 < shown, "{seed} {distance}: {different} of {shown}");
            // A shared mesh includes its back faces.
            let most = if distance < 5.0 && detail { expected * 11 / 10 } else { expected * 6 };
            assert!(triangles <= most, "{seed} {distance}: {triangles} {expected}");
        }
    }
}

#[test]
fn attributes_in_the_world_are_those_of_the_polygons_one_by_one() {
    for seed in 0..10 {
        let rng = &mut Rng::with_seed(seed);
        let transform = affine(rng, 5.0);
        let twins = Twins::new(seed, 0.0, transform);
        for (distance, detail) in [(3.0, true), (12.0, true), (3.0, false)] {
            let view = from_afar(rng, transform.translation, distance).view().culling(false).detail(detail);
            let (view, exact) = (view.clone().pixel_error(0.2), view.pixel_error(0.0));
            let [own, loose] = [(&twins.instanced, &view), (&twins.loose.scene, &exact)]
                .map(|it| whole(&quick().frame(it.0, it.1).unwrap()));
            let place =
                |mesh: &Mesh, at: usize| (Vec3::from(mesh.positions[at]), basrelief::glam::Vec2::from(mesh.uvs[at]));
            let (mut found, mut agreed) = (0, 0);
            for at in (0..own.positions.len()).step_by(own.positions.len() / 24) {
                let (position, uv) = place(&own, at);
                let is_same = |&other: &usize| {
                    place(&loose, other).1.distance(uv) < 1e-4 && place(&loose, other).0.distance(position) < 0.03
                };
                let near = |a: &[f32], b: &[f32]| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 0.03);
                let same: Vec<usize> = (0..loose.positions.len()).filter(is_same).collect();
                found += usize::from(!same.is_empty());
                agreed += usize::from(same.iter().any(|&it| {
                    near(&own.normals[at], &loose.normals[it]) && near(&own.tangents[at], &loose.tangents[it])
                }));
            }
            assert!(found >= 2 && agreed * 10 >= found * 9, "{seed} {distance} {detail}: {agreed} of {found}");
        }
    }
}

#[test]
fn culling_and_occlusion_change_neither_the_picture_nor_its_shadows() {
    let mut counts = [0; 3];
    for seed in 0..10 {
        let rng = &mut Rng::with_seed(seed);
        let (scene, _) = field(rng, 12);
        let mut renderer = Renderer::new().shadows(seed % 2 == 0).sun(direction(rng).with_y(0.8));
        let (view, mut tessellator) = (renderer.with_shadow_casters(onlooker(rng).view()), quick());
        let views = [view.clone().culling(false), view.clone(), view.occlusion(true)];
        let pictures = [0, 1, 2].map(|index| {
            let frame = tessellator.frame(&scene, &views[index]).unwrap();
            counts[index] += frame.triangle_count();
            drawn(&mut renderer, &frame)
        });
        for picture in &pictures[1..] {
            let different = picture.pixels().iter().zip(pictures[0].pixels()).filter(|(a, b)| a != b).count();
            assert!(different <= 3, "{seed}: {different}");
        }
    }
    assert!(counts[0] > counts[1] && counts[1] > counts[2], "{counts:?}");
}

#[test]
fn an_instance_hides_what_is_behind_it_until_it_moves_and_that_still_casts_shadows() {
    let rng = &mut Rng::with_seed(1);
    let mut world = World::default();
    let look = world.random_look(rng, 0.5);
    world.cube(rng, &[look]);
    let (cube, mut scene) = (prototype_of(&mut world.scene), world.scene);
    let wall = |x: f64| {
        DAffine3::from_scale_rotation_translation([6.0, 6.0, 0.3].into(), DQuat::from_rotation_z(0.4), DVec3::X * x)
    };
    let door = scene.add_instance(cube, wall(0.0).to_cols_array_2d()).unwrap();
    let behind =
        scene.add_instance(cube, DAffine3::from_translation([0.0, 0.0, -9.0].into()).to_cols_array_2d()).unwrap();
    let view = Eye::new([0.5, 0.5, 8.0], [0.0; 3]).view().occlusion(true).lamp_shadow_view([0.0, 9.0, -9.0], 30.0);
    let mut tessellator = quick();
    let mut state = |scene: &Scene| {
        let frame = tessellator.frame(scene, &view).unwrap();
        let piece = frame.pieces().find(|piece| piece.instance() == Some(behind)).unwrap();
        (piece.is_in_view(), piece.is_in_shadow_view(0))
    };
    assert_eq!(state(&scene), (false, true));
    scene.move_instance(door, wall(12.0).to_cols_array_2d()).unwrap();
    assert_eq!(state(&scene), (true, true));
    scene.move_instance(door, wall(0.0).to_cols_array_2d()).unwrap();
    assert_eq!(state(&scene), (false, true));
    scene.hide_instance(door, true).unwrap();
    assert_eq!(state(&scene), (true, true));
}

#[test]
fn instances_keep_to_a_budget_of_triangles() {
    let rng = &mut Rng::with_seed(2);
    let ((scene, _), view) = (field(rng, 16), onlooker(rng).view().pixel_error(0.2));
    let free = quick().frame(&scene, &view).unwrap().triangle_count();
    let (view, pool) = (view.max_triangles(free / 10), HeldPool::default());
    let waiting = quick().frame(&scene, &view).unwrap().triangle_count();
    assert!(waiting <= free / 10 && waiting > free / 40, "{waiting} of {free}");
    let mut streamed = pool.stream(quick());
    for _ in 0..80 {
        assert!(streamed.frame(&scene, &view).unwrap().triangle_count() <= free / 10);
        pool.run();
    }
    assert!(streamed.frame(&scene, &view).unwrap().triangle_count() > free / 100);
}

#[test]
fn an_instance_with_holes_never_covers_them() {
    let mut scene = Scene::new();
    let grate = HeightMap::from_fn(16, 16, |x, _| if x < 8 { f32::NAN } else { 0.5 }).unwrap();
    let grate = scene.add_material(Material::new(grate)).unwrap();
    scene.add_polygon(Polygon::quad([0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0]), grate).unwrap();
    let prototype = prototype_of(&mut scene);
    scene.add_instance(prototype, DAffine3::IDENTITY.to_cols_array_2d()).unwrap();
    let pool = HeldPool::default();
    for (distance, mut tessellator) in
        [2.0, 300.0].into_iter().flat_map(|it| [(it, quick()), (it, pool.stream(quick()))])
    {
        let mut area = 0.0;
        for _ in 0..6 {
            let mesh =
                whole(&tessellator.frame(&scene, &Eye::new([0.5, 0.5, distance], [0.5, 0.5, 0.0]).view()).unwrap());
            area = triangles(&mesh).map(|[a, b, c]| (b - a).cross(c - a).z / 2.0).sum();
            assert!(area < 0.5, "{distance}: {area}");
            pool.run();
        }
        assert!(area > 0.4, "{distance}: {area}");
    }
}

#[test]
fn what_cannot_be_placed_is_refused_and_changes_nothing() {
    let (mut scene, ids) = field(&mut Rng::with_seed(3), 2);
    let ((_, prototype, before), material) = (scene.instances().next().unwrap(), scene.materials().next().unwrap().0);
    let with = |x: f64| [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [x, 0.0, 0.0]];
    assert_eq!(scene.move_instance(ids[0], with(f64::NAN)).unwrap_err().kind(), ErrorKind::InvalidSetting);
    assert_eq!(scene.add_instance(prototype, with(1e12)).unwrap_err().kind(), ErrorKind::LimitExceeded);
    assert_eq!(scene.add_instance(prototype, [[1e300; 3]; 4]).unwrap_err().kind(), ErrorKind::LimitExceeded);
    assert_eq!(scene.remove_prototype(prototype).unwrap_err().cause(), "it has 1 instances");
    assert_eq!(scene.remove_polygon(ids[0].polygon(0)).unwrap_err().kind(), ErrorKind::Unsupported);
    assert_eq!(scene.has_relief(ids[0].polygon(999)).unwrap_err().kind(), ErrorKind::StaleHandle);
    let dense = scene.material(material).unwrap().clone().uv_transform([1e6, 0.0], [0.0, 1e6], [0.0; 2]);
    let floor = scene.polygons().next().unwrap().0;
    scene.remove_polygon(floor).unwrap();
    assert!(scene.set_material(material, dense).unwrap_err().subject().starts_with("prototype"));
    assert_eq!(scene.remove_material(material).unwrap_err().kind(), ErrorKind::InvalidSetting);
    assert_eq!(scene.instances().map(|it| it.2).next(), Some(before));

    // An affine transform may collapse an instance to a point, a plane or a line.
    for scale in [DVec3::ZERO, DVec3::new(1.0, 0.0, 1.0), DVec3::X, DVec3::splat(1e-200)] {
        scene.move_instance(ids[0], DAffine3::from_scale(scale).to_cols_array_2d()).unwrap();
        for eye in [1.0, 9.0, 200.0].map(|it| Eye::new([it; 3], [0.0; 3])) {
            let mut tessellator = quick();
            let frame = tessellator.frame(&scene, &eye.view()).unwrap();
            let mesh = whole(&frame);
            assert!([mesh.positions, mesh.normals].concat().as_flattened().iter().all(|it| it.is_finite()), "{scale}");
            drawn(&mut Renderer::new(), &frame);
        }
    }
    for (id, prototype, _) in scene.instances().collect::<Vec<_>>() {
        scene.remove_instance(id).unwrap();
        assert_eq!(scene.hide_instance(id, true).unwrap_err().kind(), ErrorKind::StaleHandle);
        scene.remove_prototype(prototype).unwrap();
    }
    scene.remove_material(material).unwrap();
    assert_eq!(scene.bounds(), None);
}

//! Stamps are shaded and painted alike at every level.

use basrelief::glam::{DAffine3, DVec3, Vec3, dvec3};
use basrelief::raster::{Picture, Renderer, ViewMode};
use basrelief::*;
use fastrand::Rng;

use super::oracle::*;
use crate::pipeline::world::*;

fn draw(scene: &Scene, view: &View, mode: ViewMode) -> Picture {
    let mut picture = Picture::new(SIZE[0], SIZE[1]).unwrap();
    Renderer::new().mode(mode).draw(&quick().frame(scene, view).unwrap(), &mut picture).unwrap();
    picture
}

fn at(picture: &Picture, eye: &Eye, point: DVec3) -> DVec3 {
    let pixel = eye.pixel(point);
    let [r, g, b, _] = picture.get((160.0 + pixel.x) as u32, (100.0 - pixel.y) as u32).unwrap();
    dvec3(r.into(), g.into(), b.into())
}

#[test]
fn pictures_vertices_and_hits_have_the_normals_of_the_stamped_surface() {
    let ramp =
        Material::new(HeightMap::from_fn(64, 64, |x, _| x as f32 / 64.0).unwrap()).height_scale(0.2).wrap(Wrap::Clamp);
    let middle = |stamp: Stamp| stamp.at(DVec3::ZERO, DVec3::Z).turn_degrees(30.0);
    let stamps =
        [Stamp::cut(&bowl(63), 0.7, 0.2), Stamp::add(&bowl(63), 0.7, 0.2), Stamp::flatten(&bowl(63), 0.7, 0.1)];
    for (slope, material) in [(0.0, Material::plain()), (0.1, ramp)] {
        for stamp in stamps.clone().map(middle) {
            let mut scene = Scene::new();
            let material = scene.add_material(material.clone()).unwrap();
            scene
                .add_polygon(Polygon::quad([-1.0, -1.0, 0.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [1.0; 2]), material)
                .unwrap();
            scene.add_stamp(stamp.clone()).unwrap();
            let surface = |at: DVec3| pressed(at.with_z((at.x - 1.0 / 64.0) * slope), &stamp);
            let along = |at: DVec3, step: DVec3| surface(at + step * 0.01) - surface(at - step * 0.01);
            let normal = |at: DVec3| along(at, DVec3::X).cross(along(at, DVec3::Y)).normalize();
            let (eye, rng) = (Eye::new([0.0, 0.0, 2.0], DVec3::ZERO), &mut Rng::with_seed(1));
            let picture = draw(&scene, &eye.view(), ViewMode::Normals);
            for point in (0..50).map(|_| surface(direction(rng) * 0.6)) {
                let hit = scene.cast_ray(&Ray::new(point + DVec3::Z, DVec3::NEG_Z).unwrap()).unwrap();
                assert!(hit.normal().distance(normal(point)) < 0.02, "{stamp:?} {point}");
                assert!((at(&picture, &eye, point) / 127.5 - 1.0).distance(normal(point)) < 0.04, "{stamp:?} {point}");
            }
            let mesh = whole(&quick().frame(&scene, &eye.view()).unwrap());
            let vertices =
                mesh.positions.iter().zip(&mesh.normals).map(|(&a, &b)| [a, b].map(|it| Vec3::from(it).as_dvec3()));
            let inside: Vec<_> = vertices.filter(|[point, _]| point.truncate().length() < 0.6).collect();
            assert!(!inside.is_empty() && inside.iter().all(|&[point, own]| own.distance(normal(point)) < 0.02));
        }
    }
}

#[test]
fn base_normals_have_the_slopes_of_stamps_and_not_those_of_the_heights() {
    let ramp = HeightMap::from_fn(64, 64, |x, _| x as f32 / 64.0).unwrap();
    let quad = Polygon::quad([-1.0, -1.0, 0.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [1.0; 2]);
    let stamp = Stamp::cut(&bowl(63), 0.5, 0.1).reach(2.0).at(DVec3::ZERO, DVec3::Z);
    // A near instance has a cut, and a far one a shared mesh.
    for (is_instance, distance, pixel_error) in [(false, 2.0, 1.0), (true, 2.0, 1.0), (true, 40.0, 0.02)] {
        let (mut scene, turn) = (Scene::new(), DAffine3::from_rotation_z(0.7).to_cols_array_2d());
        let material = scene.add_material(Material::new(ramp.clone()).height_scale(0.4).wrap(Wrap::Clamp)).unwrap();
        if is_instance {
            let prototype = scene.add_prototype(Prototype::new([(quad.clone(), material)]).unwrap()).unwrap();
            let instance = scene.add_instance(prototype, turn).unwrap();
            scene.add_stamp(stamp.clone().following(instance)).unwrap();
        } else {
            scene.add_polygon(quad.clone(), material).unwrap();
            scene.add_stamp(stamp.clone()).unwrap();
        }
        let (mut tessellator, view) = (quick(), Eye::new([0.0, 0.0, distance], DVec3::ZERO).view());
        let frame = tessellator.frame(&scene, &view.pixel_error(pixel_error)).unwrap();
        let [mut positions, mut normals] = [0, 1].map(|_| vec![[0.0; 3]; frame.vertex_count()]);
        frame.expand(&mut Buffers::without_triangles(&mut positions).base_normals(&mut normals)).unwrap();

        let along = |at: DVec3, step: DVec3| pressed(at + step * 0.01, &stamp) - pressed(at - step * 0.01, &stamp);
        let mut leaning: usize = 0;
        for (&position, &normal) in positions.iter().zip(&normals) {
            let (at, normal) = (Vec3::from(position).as_dvec3().with_z(0.0), Vec3::from(normal).as_dvec3());
            let wanted = along(at, DVec3::X).cross(along(at, DVec3::Y)).normalize();
            // The bowl has a crease at its rim.
            assert!((0.45..0.55).contains(&at.length()) || normal.distance(wanted) < 0.02, "{at}: {normal}, {wanted}");
            leaning += usize::from(normal.z < 0.99);
        }
        assert!(leaning > 3, "{leaning}");
    }
}

#[test]
fn no_long_triangle_carries_the_normals_of_a_hole_across_a_wall() {
    let (mut scene, ..) = plaster();
    scene.add_stamp(Stamp::cut(&bowl(15), 0.03, 0.03).at([0.3, 0.2, 0.0], DVec3::Z)).unwrap();
    let mesh = whole(&quick().frame(&scene, &Eye::new([2.0, 0.0, 1.0], DVec3::ZERO).view()).unwrap());
    let leans = |triangle: &&[u32; 3]| triangle.iter().any(|&it| mesh.normals[it as usize][2] < 0.9999);
    let corners: Vec<Vec3> =
        mesh.triangles.iter().filter(leans).flatten().map(|&it| mesh.positions[it as usize].into()).collect();
    assert!(
        !corners.is_empty() && corners.iter().all(|it| it.distance(Vec3::new(0.3, 0.2, 0.0)) < 0.25),
        "{corners:?}"
    );
}

#[test]
fn colours_lie_upright_and_in_order_on_polygons_and_instances_near_and_far() {
    let quarters = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]];
    let pixels = (0..256).flat_map(|it| quarters[it % 16 / 8 + it / 128 * 2]).collect::<Vec<u8>>();
    let brush = Brush::colored(level_map(1.0), ColorMap::from_rgba8(16, 16, pixels).unwrap()).unwrap();
    for (is_instance, depth, distance) in
        [(false, 0.0, 2.0), (false, 0.02, 2.0), (false, 0.02, 9.0), (true, 0.0, 9.0), (true, 0.02, 2.0)]
    {
        let (mut scene, polygon, paint) = plaster();
        if is_instance {
            scene.remove_polygon(polygon).unwrap();
            let prototype = scene.add_prototype(Prototype::new([(square(), paint)]).unwrap()).unwrap();
            scene.add_instance(prototype, DAffine3::IDENTITY.to_cols_array_2d()).unwrap();
        }
        let eye = Eye::new([0.0, 0.0, distance], DVec3::ZERO);
        let bare = at(&draw(&scene, &eye.view(), ViewMode::Shaded), &eye, DVec3::ZERO);
        let hit = scene.cast_ray(&Ray::new(DVec3::Z, DVec3::NEG_Z).unwrap()).unwrap();
        scene.add_stamp(Stamp::cut(&brush, 0.9, depth).on(&hit)).unwrap();
        let soot = Stamp::cut(&Brush::new(level_map(1.0)).unwrap(), 0.25, 0.0).tint([0.0, 0.0, 0.0, 1.0]);
        scene.add_stamp(soot.on(&hit)).unwrap();
        let picture = draw(&scene, &eye.view(), ViewMode::Shaded);
        let places =
            [([-1.0, 1.0], DVec3::X), ([1.0, 1.0], DVec3::Y), ([-1.0, -1.0], DVec3::Z), ([1.0, -1.0], DVec3::ONE)];
        for ([x, y], color) in places.into_iter().chain([([0.0; 2], DVec3::ZERO)]) {
            let found = at(&picture, &eye, dvec3(x, y, 0.0) * 0.45);
            assert!(found.distance(bare * color) < 6.0, "{is_instance} {depth} {distance}: {found} at {x} {y}");
        }
    }
}

#[test]
fn the_decal_of_a_stamp_has_its_colours() {
    let pixels = (0..256_u32).flat_map(|it| [it % 16 * 16, it / 16 * 16, 0, 255].map(|part| part as u8));
    let colored = Brush::colored(level_map(1.0), ColorMap::from_rgba8(16, 16, pixels.collect::<Vec<u8>>()).unwrap());
    let placed = |stamp: Stamp| stamp.at([0.1, -0.1, 0.0], DVec3::Z).turn_degrees(25.0);
    let eye = Eye::new([0.0, 0.0, 2.0], DVec3::ZERO);
    for stamp in [Stamp::cut(&colored.unwrap(), 0.7, 0.0), Stamp::cut(&bowl(31), 0.7, 0.0).tint([1.0, 0.0, 0.2, 0.8])] {
        let ((mut scene, ..), mut decals, mut tessellator) = (plaster(), Decals::new(), quick());
        let id = scene.add_stamp(placed(stamp)).unwrap();
        let painted = draw(&scene, &eye.view(), ViewMode::Shaded);
        decals.add(Decal::of_stamp(&scene, id).unwrap().unwrap()).unwrap();
        scene.remove_stamp(id).unwrap();
        let (frame, mut picture) = (tessellator.frame(&scene, &eye.view()).unwrap(), painted.clone());
        Renderer::new().draw_with_decals(decals.update(&frame).unwrap(), &mut picture).unwrap();
        let rng = &mut Rng::with_seed(1);
        for point in (0..50).map(|_| direction(rng).with_z(0.0) * 0.4).chain([dvec3(-0.9, 0.9, 0.0)]) {
            assert!(at(&picture, &eye, point).distance(at(&painted, &eye, point)) < 8.0, "{point}");
        }
    }
    let (mut scene, ..) = plaster();
    let id = scene.add_stamp(placed(Stamp::cut(&bowl(5), 0.1, 0.1))).unwrap();
    assert!(Decal::of_stamp(&scene, id).unwrap().is_none());
}

use std::collections::{HashMap, HashSet};

use basrelief::geometry::Plane;
use basrelief::glam::{DVec3, Vec3};
use basrelief::*;
use fastrand::Rng;

use super::world::*;

fn hills() -> World {
    let mut world = World::default();
    world.terrain(rough_map(&mut Rng::with_seed(0), 513, 513), 12.0, DVec3::ZERO);
    world
}

#[test]
fn a_bump_is_culled_only_when_all_its_sides_face_away() {
    let dome = |x: u32, y: u32| (1.0 - (x as f32 - 32.0).hypot(y as f32 - 32.0) / 12.0).max(0.0);
    let mut scene = Scene::new();
    let button =
        Material::new(HeightMap::from_fn(64, 64, dome).unwrap()).height_scale(0.1).midlevel(0.0).wrap(Wrap::Clamp);
    let button = scene.add_material(button).unwrap();
    scene.add_polygon(Polygon::quad([-0.5, -0.5, 0.0], DVec3::X, DVec3::Y, [1.0, 1.0]), button).unwrap();
    let from = |eye: [f64; 3]| whole(&quick().frame(&scene, &Eye::new(eye, [0.0; 3]).view()).unwrap());
    let eye = Vec3::new(3.0, 0.0, -0.2);
    assert!(
        triangles(&from([3.0, 0.0, -0.2]))
            .any(|[a, b, c]| a.max(b).max(c).z > 0.05 && (b - a).cross(c - a).dot(eye - a) > 0.0)
    );
    // Only upright strips between its patches can still face the eye.
    assert!(triangles(&from([1.0, 0.0, -3.0])).all(|[a, b, c]| (b - a).cross(c - a).z.abs() < 1e-7));
}

#[test]
fn relief_reaches_into_a_view_that_its_polygon_misses() {
    let mut world = World::default();
    world.terrain(HeightMap::from_fn(9, 9, |x, z| f32::from((x, z) == (4, 4))).unwrap(), 100.0, DVec3::ZERO);
    let view = Eye::new([4.0, 90.0, 20.0], [4.0, 90.0, 4.0]).view();
    assert!(quick().frame(&world.scene, &view).unwrap().triangle_count() > 3);
    assert_eq!(quick().frame(&world.scene, &view.detail(false)).unwrap().triangle_count(), 0);
}

#[test]
fn detail_off_gives_the_plain_polygons_and_admits_the_error() {
    let (world, eye, mut tessellator) = (hills(), Eye::new([256.0, 200.0, 700.0], [256.0, 0.0, 256.0]), quick());
    let frame = tessellator.frame(&world.scene, &eye.view().detail(false)).unwrap();
    assert_eq!(frame.triangle_count(), 2);
    assert!((1.0..=frame.error()).contains(&world.pixel_error(&frame, &eye).0));
}

#[test]
fn a_triangle_budget_is_met_by_raising_the_error() {
    let (world, eye, mut tessellator) = (hills(), Eye::new([100.0, 30.0, 100.0], [256.0, 0.0, 256.0]), quick());
    let free = tessellator.frame(&world.scene, &eye.view()).unwrap().triangle_count();
    for budget in [free / 2, free / 8, 2, free / 3, free] {
        let frame = tessellator.frame(&world.scene, &eye.view().max_triangles(budget)).unwrap();
        assert!((budget / 3..=budget).contains(&frame.triangle_count()), "{frame:?} for {budget}");
        assert!(world.pixel_error(&frame, &eye).0 <= frame.error());
        assert_eq!(frame.error() <= 1.0, budget == free);
    }
}

#[test]
fn clip_planes_drop_whole_patches() {
    let (world, view) = (hills(), Eye::new([256.0, 100.0, 600.0], [256.0, 0.0, 256.0]).view());
    let mut tessellator = quick();
    let all = tessellator.frame(&world.scene, &view).unwrap().triangle_count();
    let frame =
        tessellator.frame(&world.scene, &view.clip_plane(Plane::new([1.0, 0.0, 0.0], -300.0).unwrap())).unwrap();
    assert!(frame.triangle_count() < all * 2 / 3 && frame.pieces().all(|piece| piece.bounds().max().x >= 300.0));
}

#[test]
fn shadows_use_the_cameras_vertices_and_casters_out_of_view_still_cast() {
    let (world, view) = (hills(), Eye::new([256.0, 20.0, 256.0], [400.0, 0.0, 256.0]).view());
    let light = |x: f64| {
        let sides = [(DVec3::X, -x), (DVec3::NEG_X, x + 250.0)];
        geometry::ConvexVolume::new(sides.map(|(normal, offset)| Plane::new(normal, offset).unwrap()))
    };
    let mut tessellator = quick();
    let frame = tessellator.frame(&world.scene, &view.shadow_view(light(50.0)).shadow_view(light(200.0))).unwrap();
    let vertices = |wanted: &dyn Fn(&Piece) -> bool| -> HashSet<[u32; 3]> {
        frame
            .pieces()
            .filter(wanted)
            .flat_map(|piece| expanded(&piece).positions)
            .map(|p| p.map(f32::to_bits))
            .collect()
    };
    let lit = [0, 1].map(|index| vertices(&|piece| piece.is_in_shadow_view(index)));
    let seen = whole(&frame);
    let mut common = seen.positions.iter().filter(|position| (260.0..290.0).contains(&position[0])).peekable();
    assert!(common.peek().is_some());
    assert!(common.all(|position| lit.iter().all(|set| set.contains(&position.map(f32::to_bits)))));
    assert!(
        frame.pieces().any(|piece| piece.is_in_shadow_view(0) && !piece.is_in_view() && piece.bounds().max().x < 200.0)
    );
}

#[test]
fn deltas_rebuild_every_frame_on_each_channel() {
    let rng = &mut Rng::with_seed(8);
    let (mut world, mut tessellator) = (World::closed(rng, 0.5), quick());
    let mut uploaded: [HashMap<PieceId, Mesh>; 2] = Default::default();
    let mut eyes = [Eye::orbiting(rng), Eye::new([0.5, 0.5, 2.5], [0.0; 3])];
    let (mut appeared, mut shown) = (0, 0);
    for step in 0..60 {
        let channel = step % 2;
        eyes[channel].at += direction(rng) * 0.02;
        if step % 20 == 19 {
            let (id, material) = world.scene.materials().next().unwrap();
            let changed = material.clone().height_scale(between(rng, 0.05, 0.1));
            world.scene.set_material(id, changed).unwrap();
        } else if step % 20 == 9 {
            let id = world.scene.materials().next().unwrap().0;
            world.scene.write_heights(id, [5, 5], 2, &[rng.f32(); 4]).unwrap();
        }
        let frame = tessellator.frame(&world.scene, &eyes[channel].view().channel(channel as u32)).unwrap();
        assert!(frame.removed().iter().all(|id| uploaded[channel].remove(id).is_some()));
        assert!(frame.appeared().all(|piece| uploaded[channel].insert(piece.id(), expanded(&piece)).is_none()));
        assert_eq!(uploaded[channel].len(), frame.pieces().count());
        for piece in frame.pieces() {
            let (kept, now) = (&uploaded[channel][&piece.id()], expanded(&piece));
            assert!(*kept == now, "{step}");
        }
        (appeared, shown) = (appeared + frame.appeared().count(), shown + frame.pieces().count());
    }
    assert!(appeared * 2 < shown, "{appeared} of {shown}");
}

#[test]
fn a_callers_buffers_get_the_same_mesh_or_nothing() {
    let (world, mut tessellator) = (World::closed(&mut Rng::with_seed(9), 0.5), quick());
    let frame = tessellator.frame(&world.scene, &Eye::new([1.0, 2.0, 3.0], [0.0; 3]).view()).unwrap();
    let mesh = whole(&frame);
    let (mut positions, mut normals) = (vec![[0.0; 3]; mesh.positions.len()], vec![[0.0; 3]; mesh.positions.len()]);
    let mut indices = vec![[0; 3]; mesh.triangles.len()];
    let short = frame.expand(&mut Buffers::new(&mut positions, &mut indices).normals(&mut normals[1..]));
    assert!(short.unwrap_err().subject() == "normal buffer" && positions.iter().all(|&position| position == [0.0; 3]));
    frame.expand(&mut Buffers::new(&mut positions, &mut indices).normals(&mut normals).first_index(7)).unwrap();
    assert!(positions == mesh.positions && normals == mesh.normals);
    assert!(indices.iter().zip(&mesh.triangles).all(|(ours, theirs)| *ours == theirs.map(|index| index + 7)));
    positions.fill([0.0; 3]);
    frame.expand(&mut Buffers::without_triangles(&mut positions)).unwrap();
    assert!(positions == mesh.positions);
}

#[test]
fn a_bsp_tree_orders_the_polygons_of_a_scene() {
    let rng = &mut Rng::with_seed(2);
    let mut world = World::default();
    let look = world.random_look(rng, 0.5);
    world.cube(rng, std::slice::from_ref(&look));
    world.scene.add_polygon(Polygon::new([DVec3::ZERO, DVec3::X, DVec3::X * 0.5]).tolerant(), look.id).unwrap();
    let tree = world.scene.bsp_tree().unwrap();
    for _ in 0..200 {
        // A ray through the cube's centre enters by one polygon and leaves by another.
        let eye = direction(rng) * 5.0;
        let place = |point: DVec3| {
            let holds = |corners: &[DVec3]| {
                let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
                let mut edges = corners.iter().zip(corners.iter().cycle().skip(1));
                normal.dot(point - corners[0]).abs() < 1e-9
                    && edges.all(|(&a, &b)| (b - a).cross(point - a).dot(normal) >= 0.0)
            };
            tree.front_to_back(eye).position(|(corners, id)| holds(corners) && world.faces.contains_key(id)).unwrap()
        };
        let entry = eye / eye.abs().max_element();
        assert!(place(entry) < place(-entry));
    }
}

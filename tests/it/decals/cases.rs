//! When decals' pieces change, and which polygons a decal covers.

use std::collections::HashSet;

use basrelief::glam::Vec3;
use fastrand::Rng;

use super::oracle::*;
use super::*;
use crate::counting::{allocations_by_this_thread, held_by_this_thread};
use crate::pipeline::instances::{prototype_of, rigid};

fn deltas(marks: DecalFrame) -> [usize; 3] {
    [marks.appeared().len(), marks.moved().len(), marks.removed().len()]
}

#[test]
fn a_road_changes_only_where_the_frame_does() {
    let (mut world, mut tessellator, mut decals) = (World::default(), quick(), Decals::new());
    world.terrain(rough_map(&mut Rng::with_seed(1), 400, 400), 6.0, DVec3::ZERO);
    decals.add(Decal::new([200.0, 3.0, 200.0], DVec3::Y, [12.0, 500.0, 20.0]).up([1.0, 0.0, 1.0])).unwrap();
    let (mut pieces, mut new) = (0, 0);
    for step in 0..20 {
        let eye = DVec3::new(30.0, 12.0, 30.0) + DVec3::new(0.4, 0.0, 0.4) * f64::from(step);
        let frame = tessellator.frame(&world.scene, &View::look_at(eye, [200.0, 0.0, 200.0], SIZE)).unwrap();
        let marks = decals.update(&frame).unwrap();
        assert!(marks.appeared().all(|it| it.piece().is_new()) && marks.removed().len() <= frame.removed().len());
        assert!(marks.triangle_count() > 100 && marks.triangle_count() < frame.triangle_count() / 2);
        (pieces, new) = (pieces + marks.piece_count(), new + marks.appeared().len());
    }
    assert!(new * 3 < pieces, "{new} of {pieces}");
}

#[test]
fn an_edit_reaches_only_its_own_decal_and_a_still_frame_none() {
    let (scene, mut tessellator, mut decals) = (wall(bricks()), quick(), Decals::new());
    let place = |index: u32| on_the_wall(0.1 * f64::from(index % 40), 0.08 * f64::from(index / 40), 0.05);
    let ids: Vec<DecalId> = (0..1000).map(|index| decals.add(place(index)).unwrap()).collect();
    let mut changed = |decals: &mut Decals| {
        let frame = tessellator.frame(&scene, &before_the_wall()).unwrap();
        let before = allocations_by_this_thread();
        let marks = decals.update(&frame).unwrap();
        let allocations = allocations_by_this_thread() - before;
        (marks.appeared().map(|it| it.decal()).collect::<HashSet<_>>(), marks.removed().len(), allocations)
    };
    assert_eq!(changed(&mut decals).0.len(), 1000);
    assert_eq!(changed(&mut decals), (HashSet::new(), 0, 0));

    decals.set(ids[300], place(300).tint([1.0, 1.0, 1.0, 0.5]).order(3)).unwrap();
    let unseen = decals.add(place(7)).unwrap();
    decals.remove(unseen).unwrap();
    assert_eq!(changed(&mut decals), (HashSet::new(), 0, 0));

    decals.set(ids[500], on_the_wall(1.23, 1.23, 0.05)).unwrap();
    let (appeared, removed, _) = changed(&mut decals);
    assert!(appeared == HashSet::from([ids[500]]) && (1..12).contains(&removed), "{removed}");
}

#[test]
fn a_skipped_frame_keeps_the_pieces_that_stayed() {
    let (scene, mut tessellator, mut decals) = (wall(bricks()), quick(), Decals::new());
    decals.add(on_the_wall(2.0, 1.0, 1.5)).unwrap();
    assert!(decals.update(&tessellator.frame(&scene, &before_the_wall()).unwrap()).unwrap().piece_count() > 0);
    tessellator.frame(&scene, &View::look_at([2.0, 1.0, 2.5], [2.0, 1.0, 9.0], SIZE)).unwrap();
    let frame = tessellator.frame(&scene, &before_the_wall()).unwrap();
    assert_eq!(frame.appeared().count(), frame.piece_count());
    assert_eq!([(); 2].map(|()| deltas(decals.update(&frame).unwrap())), [[0; 3]; 2]);
}

#[test]
fn a_fixed_decal_keeps_its_pieces_while_its_instance_moves() {
    let mut scene = wall(bricks());
    let prototype = prototype_of(&mut scene);
    let id = scene.add_instance(prototype, IDENTITY).unwrap();
    // The three distances give an instance its own cut, a shared mesh, and plain polygons.
    for distance in [1.5, 12.0, 400.0] {
        let (rng, mut tessellator, mut decals) = (&mut Rng::with_seed(2), quick(), Decals::new());
        decals.add(on_the_wall(2.0, 1.0, 0.7).following(id, IDENTITY)).unwrap();
        for step in 0..6 {
            let place = DAffine3::from_translation(rigid(rng, 50.0).translation.round());
            scene.move_instance(id, place.to_cols_array_2d()).unwrap();
            let [eye, target] = [distance, 0.0].map(|z| place.transform_point3(DVec3::new(2.0, 1.0, z)));
            let frame = tessellator.frame(&scene, &View::look_at(eye, target, SIZE)).unwrap();
            let marks = decals.update(&frame).unwrap();
            let count = marks.piece_count();
            assert!(count > 0 && deltas(marks) == if step == 0 { [count, 0, 0] } else { [0, count, 0] }, "{distance}");
        }
    }
}

#[test]
fn the_limit_takes_whole_polygons_at_every_level() {
    let rng = &mut Rng::with_seed(3);
    let mut world = World::default();
    let look = world.random_look(rng, 0.5);
    world.cube(rng, &[look]);
    let prototype = prototype_of(&mut world.scene);
    // The instance is mirrored and stretched, but the angles are still those at which the decal was placed.
    let stretch = DAffine3::from_scale(DVec3::new(-0.5, 1.0, 2.0));
    let id = world.scene.add_instance(prototype, stretch.to_cols_array_2d()).unwrap();
    for (distance, detail) in [(3.0, true), (25.0, true), (25.0, false)] {
        // The normal is 30° from the side at +Z, and 60° from that at +X.
        for (limit, area) in [(20.0, 0.0), (40.0, 4.0), (70.0, 8.0), (100.0, 16.0), (130.0, 20.0), (180.0, 24.0)] {
            let (mut tessellator, mut decals) = (quick(), Decals::new());
            let decal = Decal::new(DVec3::ZERO, [0.5, 0.0, 0.75_f64.sqrt()], [9.0; 3]).facing_limit_degrees(limit);
            decals.add(decal.following(id, IDENTITY)).unwrap();
            let view = View::look_at([0.0, 1.0, distance], DVec3::ZERO, SIZE).culling(false).detail(detail);
            let frame = tessellator.frame(&world.scene, &view).unwrap();
            let marks = decals.update(&frame).unwrap();
            // Measure each side by its projected area, which its relief barely changes.
            let mut sides = [0.0; 6];
            for corners in marks.pieces().flat_map(|it| triangles(&mesh_of(&it)).collect::<Vec<_>>()) {
                let [a, b, c] = corners.map(|it| it / Vec3::new(-0.5, 1.0, 2.0));
                let (middle, across) = (a + b + c, (b - a).cross(c - a));
                let axis = middle.abs().max_position();
                sides[2 * axis + usize::from(middle[axis] > 0.0)] += across[axis] / 2.0;
            }
            let covered = sides.map(|side: f32| (side.abs() / 4.0).round() * 4.0);
            assert_eq!(covered.iter().sum::<f32>(), area, "{distance} {detail} {limit}: {sides:?}");
            assert!(area == 0.0 || covered[5] == 4.0, "{distance} {detail} {limit}: {sides:?}");
        }
    }
}

#[test]
fn the_back_of_a_wall_takes_a_decal_only_if_it_is_double_sided() {
    for is_double_sided in [false, true] {
        let (scene, mut decals) = (wall(bricks().double_sided(is_double_sided)), Decals::new());
        decals.add(Decal::new([2.0, 1.0, 0.0], -DVec3::Z, [1.0; 3])).unwrap();
        let count = decals.update(&quick().frame(&scene, &before_the_wall()).unwrap()).unwrap().piece_count();
        assert_eq!(count > 0, is_double_sided);
    }
}

#[test]
fn far_from_zero_a_decal_has_the_same_coordinates_and_its_pieces_positions() {
    let spans = [DVec3::ZERO, DVec3::new(3e8, -1e8, 2e8)].map(|shift| {
        let (mut scene, mut tessellator, mut decals) = (Scene::new(), quick(), Decals::new());
        let material = scene.add_material(bricks()).unwrap();
        scene.add_polygon(Polygon::quad(shift, DVec3::X * 4.0, DVec3::Y * 2.0, [8.0, 8.0]), material).unwrap();
        let (eye, centre) = (shift + DVec3::new(2.0, 1.0, 2.5), shift + DVec3::new(2.0, 1.0, 0.0));
        decals.add(Decal::new(centre, DVec3::Z, [0.33, 0.33, 0.2])).unwrap();
        let frame = tessellator.frame(&scene, &View::look_at(eye, centre, SIZE)).unwrap();
        let marks = decals.update(&frame).unwrap();
        for mark in marks.pieces() {
            let (mut whole, mut bytes) = (Mesh::new(), vec![0_u8; 16 * mark.vertex_count()]);
            mark.piece().expand_into(eye, &mut whole);
            let (layout, mut indices) = (VertexLayout::new(16).position(4), vec![[0; 3]; mark.triangle_count()]);
            mark.expand(&mut Buffers::interleaved(&mut bytes, layout).short_triangles(&mut indices).origin(eye))
                .unwrap();
            let position = |index: u16| bytemuck::pod_read_unaligned(&bytes[16 * usize::from(index) + 4..][..12]);
            let own: Vec<_> =
                whole.triangles.iter().map(|it| it.map(|index| whole.positions[index as usize])).collect();
            assert!(indices.iter().all(|triangle| own.contains(&triangle.map(position))));
        }
        let all = || marks.pieces().flat_map(|it| it.coordinates()).map(Vec3::from);
        (marks.triangle_count(), all().reduce(Vec3::min).unwrap(), all().reduce(Vec3::max).unwrap())
    });
    let [near, far] = spans;
    assert!(near.0 == far.0 && near.1.abs_diff_eq(far.1, 1e-4) && near.2.abs_diff_eq(far.2, 1e-4), "{spans:?}");
}

#[test]
fn decals_that_come_and_go_leave_no_memory_behind() {
    let (scene, mut tessellator, mut decals) = (wall(bricks()), quick(), Decals::new());
    let frame = tessellator.frame(&scene, &before_the_wall()).unwrap();
    decals.add(on_the_wall(2.0, 1.0, 1.0)).unwrap();
    let held = [(); 2].map(|()| {
        for index in 0..500 {
            let id = decals.add(on_the_wall(0.008 * f64::from(index), 1.0, 0.1)).unwrap();
            assert!(decals.update(&frame).unwrap().appeared().len() > 0);
            decals.remove(id).unwrap();
        }
        held_by_this_thread()
    });
    assert!(held[1] - held[0] < 4096, "{held:?}");
}

#[test]
fn a_cliff_takes_a_level_decal_and_the_underside_of_terrain_takes_none() {
    let (mut world, mut tessellator) = (World::default(), quick());
    world.terrain(HeightMap::from_fn(17, 17, |x, _| f32::from(x > 8)).unwrap(), 20.0, DVec3::ZERO);
    let frame = tessellator.frame(&world.scene, &View::look_at([-20.0, 12.0, 8.0], [8.0, 10.0, 8.0], SIZE)).unwrap();
    let hit = world.scene.cast_ray(&Ray::new([-20.0, 5.0, 8.0], DVec3::X).unwrap()).unwrap();
    for (facing, is_shown) in [([-1.0, 0.0, 0.0], true), ([-1.0, -0.5, 0.0], true), ([0.0, -1.0, 0.0], false)] {
        let mut decals = Decals::new();
        decals.add(Decal::new(hit.position(), facing, [2.0; 3])).unwrap();
        assert_eq!(decals.update(&frame).unwrap().triangle_count() > 0, is_shown, "{facing:?}");
    }
}

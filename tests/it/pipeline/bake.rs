use std::collections::HashSet;

use basrelief::glam::{DVec2, DVec3, Vec3, Vec4};
use basrelief::*;
use fastrand::Rng;

use super::world::*;

fn meshes(baked: &Baked) -> Vec<&Mesh> {
    baked.meshes().map(|(_, mesh)| mesh).collect()
}

fn bake(scene: &Scene, tolerance: f64) -> Baked {
    Baker::new().tolerance(tolerance).effort(Effort::Fast).bake(scene).unwrap()
}

#[test]
fn every_sample_is_within_the_reported_error() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let (world, tolerance) = (World::closed(rng, 0.0), between(rng, 0.002, 0.03));
        let effort = [Effort::Fast, Effort::Balanced, Effort::Fast, Effort::Best][seed as usize % 4];
        let baked = Baker::new().tolerance(tolerance).effort(effort).bake(&world.scene).unwrap();
        assert!(baked.error() <= tolerance, "{seed}");
        for (truth, found) in world.samples(|_| meshes(&baked)) {
            assert!(found.unwrap().distance(truth) <= baked.error() + 1e-4, "{seed}");
        }
    }
}

#[test]
fn closed_models_stay_closed_with_sound_vertices() {
    for seed in 100..140 {
        let rng = &mut Rng::with_seed(seed);
        let midlevel = rng.f64();
        let baked = bake(&World::closed(rng, midlevel).scene, between(rng, 0.003, 0.08));
        assert_eq!(open_edges(meshes(&baked)), [[Vec3::ZERO; 2]; 0], "{seed}");
        for mesh in meshes(&baked) {
            assert!(triangles(mesh).all(|[a, b, c]| a != b && b != c && c != a));
            assert!(mesh.uvs.as_flattened().iter().all(|value| value.is_finite()));
            for (normal, tangent) in mesh.normals.iter().zip(&mesh.tangents) {
                let (normal, tangent) = (Vec3::from(*normal), Vec4::from(*tangent).truncate());
                assert!(normal.is_normalized() && tangent.is_normalized() && normal.dot(tangent).abs() < 1e-3);
            }
        }
    }
}

#[test]
fn a_surface_needs_no_strips_inside() {
    let mut world = World::default();
    let look = world.look(rough_map(&mut Rng::with_seed(1), 512, 512), 0.1, 0.5, Wrap::Repeat);
    world.quad(&look, [DVec3::ZERO, DVec3::Z, DVec3::X], [DVec2::ZERO, DVec2::Y * 1.37, DVec2::X * 1.37], true);
    let baked = bake(&world.scene, 0.01);
    let upright = triangles(meshes(&baked)[0]).filter(|[a, b, c]| (b - a).cross(c - a).normalize().y < 1e-3).count();
    assert!(upright * 200 < baked.triangle_count(), "{upright} of {}", baked.triangle_count());
    let points: HashSet<_> = meshes(&baked)[0].positions.iter().map(|point| point.map(f32::to_bits)).collect();
    assert!(points.len() < baked.triangle_count() * 52 / 100);
}

#[test]
fn a_cap_is_hard_and_nearly_used() {
    let world = World::closed(&mut Rng::with_seed(5), 0.0);
    let capped = |count| Baker::new().effort(Effort::Fast).max_triangles(count);
    let baked = capped(5000).bake(&world.scene).unwrap();
    assert!((4000..=5000).contains(&baked.triangle_count()), "{}", baked.triangle_count());
    assert!(open_edges(meshes(&baked)).is_empty());
    assert!(
        world
            .samples(|_| meshes(&baked))
            .iter()
            .all(|(truth, found)| found.unwrap().distance(*truth) <= baked.error() + 1e-4)
    );
    assert_eq!(capped(1_000_000).tolerance(0.02).bake(&world.scene).unwrap(), bake(&world.scene, 0.02));
    assert!(capped(5).bake(&world.scene).unwrap_err().to_string().contains("coarse polygons need"));
}

/// An L-shaped prism with a twisted lid, a face without UV area, a plain face and a mirrored transform.
#[test]
fn awkward_models_stay_closed() {
    let outline = [[0.0, 0.0], [0.0, 2.0], [1.0, 2.0], [1.0, 1.0], [2.0, 1.0], [2.0, 0.0]];
    let at = |index: usize, top: bool| {
        let [x, z] = outline[index % 6];
        DVec3::new(x, if top { 1.0 + 0.1 * x * z } else { 0.0 }, z)
    };
    for (mirror, fade, midlevel) in [(1.0, 0.0, 0.5), (-1.0, 0.3, 0.5), (1.0, 0.3, 0.0), (-1.0, 0.0, 1.0)] {
        let mut scene = Scene::new();
        let relief = Material::new(rough_map(&mut Rng::with_seed(6), 40, 40)).height_scale(0.1).midlevel(midlevel);
        let [relief, plain] =
            [relief.edge_fade(fade), Material::plain()].map(|material| scene.add_material(material).unwrap());
        let mut faces: Vec<Vec<DVec3>> =
            vec![(0..6).map(|i| at(i, true)).collect(), (0..6).rev().map(|i| at(i, false)).collect()];
        faces.extend((0..6).map(|i| vec![at(i, false), at(i + 1, false), at(i + 1, true), at(i, true)]));
        for (index, corners) in faces.into_iter().enumerate() {
            let uvs = corners.iter().map(|p| if index == 3 { [0.5; 2] } else { [p.x + 0.6 * p.z, p.y + 0.5 * p.z] });
            let polygon = Polygon::new(corners.clone()).uvs(uvs).tolerant();
            let transform = [[mirror, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]];
            scene.add_polygon(polygon.transform(transform), if index == 5 { plain } else { relief }).unwrap();
        }
        assert_eq!(scene.polygons().filter(|(id, ..)| !scene.has_relief(*id).unwrap()).count(), 2);
        let baked = bake(&scene, 0.004);
        let frame = whole(&quick().frame(&scene, &Eye::new([3.0, 2.0, 3.0], [0.0; 3]).view().culling(false)).unwrap());
        for meshes in [meshes(&baked), vec![&frame]] {
            assert_eq!(open_edges(meshes.clone()), [[Vec3::ZERO; 2]; 0]);
            assert!((2.4..4.2).contains(&volume(meshes)));
        }
    }
}

#[test]
fn an_edge_of_three_faces_gains_no_open_edge_beside_its_own() {
    let mut world = World::default();
    let rng = &mut Rng::with_seed(7);
    let look = world.random_look(rng, 0.5);
    world.cube(rng, std::slice::from_ref(&look));
    let fin = [DVec3::new(1.0, -1.0, 1.0), DVec3::new(2.0, -1.0, 2.0), DVec3::ONE];
    world.quad(&look, fin, random_uvs(rng), false);
    let open = open_edges(meshes(&bake(&world.scene, 0.01)));
    assert!(!open.is_empty() && open.iter().flatten().all(|end| end.x > 0.6 && end.z > 0.6), "{open:?}");
}

#[test]
fn an_empty_scene_bakes_to_nothing() {
    assert_eq!(Baker::new().bake(&Scene::new()).unwrap().meshes().len(), 0);
    assert_eq!(Baker::new().max_triangles(10).bake(&Scene::new()).unwrap().triangle_count(), 0);
}

#[test]
fn progress_rises_to_one_and_changes_nothing() {
    let scene = World::closed(&mut Rng::with_seed(3), 0.5).scene;
    for baker in [Baker::new().tolerance(0.01), Baker::new().max_triangles(3000)] {
        let (baker, mut shares) = (baker.effort(Effort::Fast), Vec::new());
        let baked = baker.bake_with_progress(&scene, |share| shares.push(share)).unwrap();
        assert_eq!(baked, baker.bake(&scene).unwrap());
        assert!(shares.is_sorted_by(|a, b| a < b) && shares.last() == Some(&1.0), "{shares:?}");
        assert!(shares.iter().any(|share| (0.2..0.8).contains(share)), "{shares:?}");
    }
}

#[test]
fn an_estimate_is_near_the_count() {
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        // One patch that repeats, and many that differ.
        let (mut scene, (side, repeats)) = (Scene::new(), [(24, 17.5), (900, 1.0)][seed as usize % 2]);
        let phase = rng.f32() * 6.0;
        let waves =
            |x: u32, y: u32| (x as f32 * 0.26 + phase).sin() * (y as f32 * 0.26).cos() * (0.2 + x as f32 / side as f32);
        let material = scene
            .add_material(Material::new(HeightMap::from_fn(side, side, waves).unwrap()).height_scale(0.1))
            .unwrap();
        let wall = Polygon::quad([0.0; 3], DVec3::X * 9.0, DVec3::Y * 9.0, [repeats * (1.0 + rng.f64()), repeats]);
        scene.add_polygon(wall, material).unwrap();
        let baker = Baker::new().tolerance(0.03).effort(Effort::Fast);
        let (estimate, count) = (baker.estimate(&scene).unwrap().triangle_count(), bake(&scene, 0.03).triangle_count());
        assert!((0.8..1.25).contains(&(estimate as f64 / count as f64)), "seed {seed}: {estimate} for {count}");
        assert_eq!(baker.max_triangles(500).estimate(&scene).unwrap().triangle_count(), 500);
    }
}

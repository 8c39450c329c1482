//! A bake of a closed model is a solid that a slicer accepts.

use std::collections::HashMap;

use basrelief::glam::{DQuat, DVec2, DVec3};
use basrelief::*;
use fastrand::Rng;

use super::world::*;

/// Counts the edges that do not have exactly one face in each direction, and the zero-area triangles.
pub fn faults(triangles: impl IntoIterator<Item = [DVec3; 3]>) -> [usize; 2] {
    let (mut edges, mut flat) = (HashMap::<_, [u32; 2]>::new(), 0);
    for corners @ [a, b, c] in triangles {
        flat += usize::from((b - a).cross(c - a) == DVec3::ZERO);
        let [a, b, c] = corners.map(|corner| (corner + 0.0).to_array().map(f64::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            edges.entry((from.min(to), from.max(to))).or_default()[usize::from(from < to)] += 1;
        }
    }
    [edges.values().filter(|uses| **uses != [1, 1]).count(), flat]
}

pub fn corners(baked: &Baked) -> Vec<[DVec3; 3]> {
    baked.meshes().flat_map(|(_, mesh)| triangles(mesh)).map(|corners| corners.map(|it| it.as_dvec3())).collect()
}

/// A box with a corner at zero, whose faces are all mapped alike or each at random.
pub fn block(rng: &mut Rng, size: DVec3, turn: DQuat, materials: &[MaterialId]) -> Vec<(Polygon, MaterialId)> {
    let is_square = rng.bool();
    let face = |[corner, right, up]: [DVec3; 3]| {
        let [corner, right, up] = [corner + 1.0, right, up].map(|it| turn * (it * size / 2.0));
        let [a, b, c] = if is_square { [DVec2::ZERO, DVec2::X, DVec2::Y] } else { random_uvs(rng) };
        (Polygon::quad(corner, right, up, [1.0; 2]).uvs([a, b, b + c - a, c]), materials[rng.usize(..materials.len())])
    };
    cube_sides().map(face).collect()
}

fn stepped(rng: &mut Rng) -> HeightMap {
    let (period, levels) = (rng.u32(3..9), [0.0, 0.5, 1.0, rng.f32()]);
    HeightMap::from_fn(24, 24, |x, y| levels[(x / period + y / period * 2) as usize % 4]).unwrap()
}

#[test]
fn every_edge_has_two_faces_and_every_triangle_has_area() {
    let rounds = std::env::var("BASRELIEF_MUTATIONS").map_or(150, |count| count.parse().unwrap());
    let mut failures = Vec::new();
    for seed in 0..rounds {
        let rng = &mut Rng::with_seed(seed);
        let midlevel = [0.0, 0.5, 1.0, rng.f64()][rng.usize(..4)];
        let mut scene = Scene::new();
        if seed % 4 == 0 {
            scene = World::closed(rng, midlevel).scene;
        } else {
            let map = if rng.bool() { stepped(rng) } else { rough_map(rng, 30, 20) };
            let relief = Material::new(map).height_scale(between(rng, 0.02, 0.12)).midlevel(midlevel);
            let materials = [relief.edge_fade([0.0, 0.1][rng.usize(..2)]), Material::plain()];
            let [relief, plain] = materials.map(|material| scene.add_material(material).unwrap());
            let materials = [relief, relief, if rng.bool() { plain } else { relief }];
            let size = DVec3::new(1.0, [1.0, 0.3, 0.02][rng.usize(..3)], 1.0);
            let turn = if rng.bool() { DQuat::IDENTITY } else { DQuat::from_scaled_axis(direction(rng)) };
            let hold = Hold::new().low_faces([rng.bool(), false, false]).high_faces([false, false, rng.bool()]);
            scene.add_model(Model::new(block(rng, size, turn, &materials)).unwrap().hold(hold).unwrap()).unwrap();
        }
        let (tolerance, effort) = (between(rng, -10.0, -4.0).exp2(), [Effort::Fast, Effort::Balanced][rng.usize(..2)]);
        let baked = Baker::new().tolerance(tolerance).effort(effort).quantize(rng.bool()).bake(&scene).unwrap();
        let found = faults(corners(&baked));
        if found != [0, 0] || baked.error() > tolerance || volume(baked.meshes().map(|it| it.1)) <= 0.0 {
            failures.push((seed, found, baked.error() / tolerance));
        }
    }
    assert!(failures.is_empty(), "{failures:?}");
}

#[test]
fn a_fade_to_two_plain_faces_leaves_one_point_at_each_corner() {
    let mut scene = Scene::new();
    let relief = Material::new(rough_map(&mut Rng::with_seed(3), 64, 64)).edge_fade(0.1);
    let [relief, plain] = [relief, Material::plain()].map(|material| scene.add_material(material).unwrap());
    let faces = block(&mut Rng::with_seed(0), DVec3::ONE, DQuat::IDENTITY, &[relief]);
    for pair in [[0, 1], [0, 2], [3, 5]] {
        let faces =
            faces.iter().enumerate().map(|(k, it)| (it.0.clone(), if pair.contains(&k) { plain } else { relief }));
        let model = scene.add_model(Model::new(faces).unwrap()).unwrap();
        let triangles = corners(&Baker::new().bake(&scene).unwrap());
        let shortest = triangles.iter().map(|[a, b, c]| a.distance(*b).min(b.distance(*c)).min(c.distance(*a)));
        assert!(shortest.fold(1.0, f64::min) > 1e-7 && faults(triangles) == [0, 0], "{pair:?}");
        scene.remove_model(model).unwrap();
    }
}

#[test]
fn quantised_positions_lie_on_a_grid_and_count_towards_the_error() {
    for seed in 0..4 {
        let world = World::closed(&mut Rng::with_seed(seed), 0.0);
        let baked = Baker::new().tolerance(0.008).effort(Effort::Fast).quantize(true).bake(&world.scene).unwrap();
        assert!(
            baked.error() <= 0.008 && corners(&baked).iter().flatten().all(|it| (it * 4096.0).fract() == DVec3::ZERO)
        );
        for (truth, found) in world.samples(|_| baked.meshes().map(|(_, mesh)| mesh).collect()) {
            assert!(found.unwrap().distance(truth) <= baked.error() + 1e-4, "{seed}");
        }
    }
}

#[test]
fn a_sheet_that_the_input_has_back_to_back_is_kept() {
    let mut scene = Scene::new();
    let plain = scene.add_material(Material::plain()).unwrap();
    let corners = [DVec3::ZERO, DVec3::X, DVec3::Y];
    scene
        .add_model(
            Model::new([corners, [corners[2], corners[1], corners[0]]].map(|it| (Polygon::new(it), plain))).unwrap(),
        )
        .unwrap();
    assert_eq!(Baker::new().bake(&scene).unwrap().triangle_count(), 2);
}

#[test]
fn a_cap_below_what_all_the_bricks_need_is_used_within_the_reported_error() {
    let mut world = World::default();
    let rng = &mut Rng::with_seed(2);
    let heights: Vec<f32> = (0..256).map(|_| 0.7 + 0.3 * rng.f32()).collect();
    let bricks =
        HeightMap::from_fn(128, 128, |x, y| f32::from(x % 8 > 1 && y % 8 > 1) * heights[(x / 8 + y / 8 * 16) as usize]);
    let look = world.look(bricks.unwrap(), 0.05, 0.5, Wrap::Repeat);
    world.quad(&look, [DVec3::ZERO, DVec3::Z, DVec3::X], [DVec2::ZERO, DVec2::Y, DVec2::X], false);
    let baked = Baker::new().max_triangles(200).bake(&world.scene).unwrap();
    assert!((180..=200).contains(&baked.triangle_count()), "{baked:?}");
    let samples = world.samples(|_| baked.meshes().map(|(_, mesh)| mesh).collect());
    assert!(samples.iter().all(|(truth, found)| found.unwrap().distance(*truth) <= baked.error() + 1e-5));
}

//! Corners that lie on other polygons' edges.

use basrelief::glam::{DVec3, Vec3};
use basrelief::*;
use fastrand::Rng;

use super::level::*;
use super::world::*;

const CLOSED: [[Vec3; 2]; 0] = [];

fn unculled(tessellator: &mut Tessellator, scene: &Scene, rng: &mut Rng) -> Mesh {
    let view = Eye::orbiting(rng).view().pixel_error(between(rng, 0.5, 6.0)).detail(rng.u8(..8) > 0).culling(false);
    whole(&tessellator.frame(scene, &view).unwrap())
}

#[test]
fn solids_with_t_junctions_are_closed_in_frames_and_bakes() {
    for seed in seeds(48) {
        let (rng, scene, mut tessellator) = (&mut Rng::with_seed(seed), solid(seed), quick());
        let baked = Baker::new().tolerance(between(rng, 0.002, 0.05)).effort(Effort::Fast).bake(&scene).unwrap();
        assert_eq!(open_edges(baked.meshes().map(|(_, mesh)| mesh)), CLOSED, "{seed}");
        for _ in 0..3 {
            let mesh = unculled(&mut tessellator, &scene, rng);
            assert_eq!(open_edges([&mesh]), CLOSED, "{seed}");
            assert!((5.0..12.0).contains(&volume([&mesh])), "{seed}");
        }
    }
}

#[test]
fn junctions_come_and_go_with_edits() {
    for seed in seeds(12) {
        let (rng, mut scene, mut tessellator) = (&mut Rng::with_seed(seed), Scene::new(), quick());
        let materials = materials(rng, &mut scene);
        let add = |scene: &mut Scene, rng: &mut Rng, tile: Tile| -> (Tile, Vec<PolygonId>) {
            let (polygons, material) = (tile.polygons(rng, 0.0), materials[tile.material]);
            if rng.bool() {
                return (tile, polygons.into_iter().map(|it| scene.add_polygon(it, material).unwrap()).collect());
            }
            let model = scene.add_model(Model::new(polygons.iter().map(|it| (it.clone(), material))).unwrap()).unwrap();
            (tile, (0..polygons.len()).map(|index| model.polygon(index)).collect())
        };
        let mut placed: Vec<_> = tiles(rng).into_iter().map(|tile| add(&mut scene, rng, tile)).collect();
        for step in 0..8 {
            let (tile, ids) = placed.swap_remove(rng.usize(..placed.len()));
            match ids[0].model().filter(|_| rng.bool()) {
                Some(model) => scene.remove_model(model).unwrap(),
                None => ids.into_iter().for_each(|id| scene.remove_polygon(id).unwrap()),
            }
            assert_ne!(open_edges([&unculled(&mut tessellator, &scene, rng)]), CLOSED, "{seed}, {step}");
            for half in tile.halves(rng) {
                placed.push(add(&mut scene, rng, half));
            }
            assert_eq!(open_edges([&unculled(&mut tessellator, &scene, rng)]), CLOSED, "{seed}, {step}");
            let ray = Ray::new([0.0; 3], direction(rng)).unwrap();
            assert!(scene.is_blocked(&ray), "{seed}, {step}");
        }
    }
}

/// A floor of two levels: one tile along z = 0, and two that end `gap` short of it.
fn terrace(gap: f64) -> Scene {
    let mut scene = Scene::new();
    let [high, low] =
        [1.0, 0.0].map(|value| scene.add_material(Material::new(level_map(value)).height_scale(0.2)).unwrap());
    scene.add_polygon(Polygon::quad([0.0; 3], DVec3::X * 2.0, DVec3::NEG_Z, [1.0; 2]), high).unwrap();
    let corners = [[0.0, 0.0], [0.7, gap], [2.0, 0.0]].map(|[x, z]| DVec3::new(x, 0.0, z));
    for pair in corners.windows(2) {
        let outline = [pair[1], pair[0], pair[0].with_z(1.0), pair[1].with_z(1.0)];
        scene.add_polygon(Polygon::new(outline).uvs(outline.map(|it| [it.x, it.z])), low).unwrap();
    }
    scene
}

#[test]
fn a_corner_is_joined_within_the_stated_distance_and_no_farther() {
    for (gap, joined) in [(0.0, true), (1.9e-4, true), (-1.9e-4, true), (2.1e-4, false)] {
        let scene = terrace(gap);
        let baked = Baker::new().tolerance(1e-3).bake(&scene).unwrap();
        let upright =
            baked.meshes().flat_map(|(_, mesh)| triangles(mesh)).map(|[a, b, c]| (b - a).cross(c - a).z / 2.0);
        assert!((upright.sum::<f32>() - if joined { 0.4 } else { 0.0 }).abs() < 1e-4, "{gap}");
        assert_eq!(scene.is_blocked(&Ray::new([0.7, 0.0, 0.5], DVec3::NEG_Z).unwrap()), joined, "{gap}");
    }
}

#[test]
fn a_mitre_holds_only_along_its_part_of_an_edge() {
    // A sunken floor goes on flat along one half of its far edge, and drops along the other.
    let mut scene = Scene::new();
    let sunk = scene.add_material(Material::new(level_map(0.0)).height_scale(0.1).midlevel(1.0)).unwrap();
    let quads = [
        (DVec3::Z, DVec3::X * 2.0, DVec3::NEG_Z),
        (DVec3::ZERO, DVec3::X, DVec3::NEG_Z),
        (DVec3::X, DVec3::X, DVec3::NEG_Y),
    ];
    for (corner, right, up) in quads {
        scene.add_polygon(Polygon::quad(corner, right, up, [1.0; 2]), sunk).unwrap();
    }
    let baked = Baker::new().tolerance(1e-4).bake(&scene).unwrap();
    let mesh = baked.meshes().next().unwrap().1;
    let covers = |x: f32, z: f32| {
        let side = |a: Vec3, b: Vec3| (b - a).cross(Vec3::new(x, a.y, z) - a).y > 0.0;
        triangles(mesh).any(|[a, b, c]| side(a, b) && side(b, c) && side(c, a) && (a.y + b.y + c.y + 0.3).abs() < 1e-4)
    };
    for (x, is_kept) in [(0.11, true), (0.83, true), (1.17, false), (1.9, false)] {
        assert_eq!(covers(x, 0.04), is_kept, "{x}");
        assert_eq!(scene.ground_at(x.into(), 0.04).is_some(), is_kept, "{x}");
        assert!(covers(x, 0.12), "{x}");
    }
}

#[test]
fn plain_faces_on_a_junction_have_no_flat_triangles() {
    let mut scene = Scene::new();
    let plain = scene.add_material(Material::plain()).unwrap();
    scene.add_polygon(Polygon::quad([0.0; 3], DVec3::X * 9.0, DVec3::Y, [1.0; 2]), plain).unwrap();
    for (x, y) in (0..9).flat_map(|x| [(f64::from(x), -1.0), (f64::from(x), 1.0)]) {
        scene.add_polygon(Polygon::quad([x, y, 0.0], DVec3::X, DVec3::Y, [1.0; 2]), plain).unwrap();
    }
    let mesh = whole(&quick().frame(&scene, &Eye::new([4.0, 0.0, 20.0], [4.0, 0.0, 0.0]).view()).unwrap());
    assert_eq!(mesh.triangles.len(), 18 + 18 * 2);
    assert!(triangles(&mesh).all(|[a, b, c]| (b - a).cross(c - a).z > 0.9));
}

/// Allocations are a proxy for work here, since tests do not measure time.
#[test]
fn an_edge_of_many_faces_does_not_cost_their_square() {
    let [few, many] = [100, 1000].map(|count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        pool.install(|| {
            let (mut scene, before) = (Scene::new(), crate::counting::allocations_by_this_thread());
            let material = scene.add_material(Material::new(level_map(1.0))).unwrap();
            for page in 0..count {
                let out = glam::DQuat::from_rotation_y(f64::from(page) * 6.0 / f64::from(count)) * DVec3::X;
                let (corner, right) = if page % 2 == 0 { (DVec3::ZERO, out) } else { (out, -out) };
                scene.add_polygon(Polygon::quad(corner, right, DVec3::Y, [1.0; 2]), material).unwrap();
            }
            let frame =
                whole(&quick().frame(&scene, &Eye::new([0.0, 2.0, 3.0], [0.0; 3]).view().culling(false)).unwrap());
            assert!(scene.is_blocked(&Ray::new([0.5, 0.5, 3.0], DVec3::NEG_Z).unwrap()));
            [frame.triangles.len(), crate::counting::allocations_by_this_thread() - before]
        })
    });
    assert!(many[0] < 12 * few[0] && many[1] < 15 * few[1], "{few:?} and {many:?}");
}

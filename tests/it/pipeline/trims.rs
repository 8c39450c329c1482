//! The error bound where a patch is mitred, faded or bent, and the keys of such patches.

use basrelief::glam::{DAffine3, DQuat, DVec2, DVec3};
use basrelief::*;
use fastrand::Rng;

use super::level::*;
use super::packs::{pack_of, with_packs};
use super::world::*;

/// On a cube of side 2, a mitre keeps a sample if it is deeper below the other faces than below its own.
fn is_kept(sample: DVec3, face: DVec3) -> bool {
    sample.reject_from_normalized(face).abs().max_element() < sample.dot(face) - 1e-4
}

#[test]
fn samples_beside_hard_edges_keep_to_the_bound() {
    let mut beside = 0;
    for (seed, is_packed) in seeds(12).flat_map(|seed| [(seed, false), (seed, true)]) {
        let (rng, mut world) = (&mut Rng::with_seed(seed), World::default());
        let (map, midlevel) = (rough_map(rng, 90, 70), between(rng, 0.4, 0.9));
        let look = world.look(map, 0.3, midlevel, Wrap::Repeat);
        world.cube(rng, &[look]);
        let (eye, tolerance) = (Eye::new(direction(rng) * 4.0, [0.0; 3]), between(rng, 0.5, 4.0));
        let mut tessellator = with_packs(&is_packed.then(|| pack_of(&world.scene, 0.02)));
        let frame = tessellator.frame(&world.scene, &eye.view().pixel_error(tolerance).culling(false)).unwrap();
        let pieces: Vec<(PolygonId, Mesh)> = frame.pieces().map(|piece| (piece.polygon(), expanded(&piece))).collect();
        assert!(frame.error() <= tolerance);
        for (id, face) in &world.faces {
            let meshes: Vec<&Mesh> = pieces.iter().filter(|piece| piece.0 == *id).map(|piece| &piece.1).collect();
            for (truth, found) in face.samples(&world.scene, &meshes) {
                if is_kept(truth, face.normals[0]) && eye.sees(truth) {
                    let error = found.map_or(f64::INFINITY, |found| eye.pixel(truth).distance(eye.pixel(found)));
                    assert!(error <= frame.error() + 0.02, "{seed}: {error} at {truth}, for {frame:?}");
                    beside += usize::from(truth.reject_from_normalized(face.normals[0]).abs().max_element() > 0.9);
                }
            }
        }
    }
    assert!(beside > 10_000);
}

#[test]
fn a_smooth_polygon_keeps_to_the_tolerance_through_any_lens() {
    for (fov, tolerance, fade) in
        [(60.0, 1.0, 0.0), (5.0, 1.0, 0.0), (0.01, 1.0, 0.0), (60.0, 0.0, 0.0), (1.0, 1.0, 0.4)]
    {
        let mut scene = Scene::new();
        let relief = Material::new(rough_map(&mut Rng::with_seed(1), 64, 64)).height_scale(0.1).edge_fade(fade);
        let [relief, plain] = [relief, Material::plain()].map(|material| scene.add_material(material).unwrap());
        let normals = [[-0.6, 1.0, 0.6], [0.6, 1.0, 0.6], [0.6, 1.0, -0.6], [-0.6, 1.0, -0.6]];
        scene.add_polygon(Polygon::quad([0.0; 3], DVec3::X, DVec3::NEG_Z, [1.0; 2]).normals(normals), relief).unwrap();
        scene.add_polygon(Polygon::quad(DVec3::NEG_Z, DVec3::X, DVec3::Y, [1.0; 2]), plain).unwrap();
        let view =
            View::look_at([0.5, 0.08, -0.2], [0.5, 0.0, -0.7], [1920, 1080]).fov_degrees(fov).pixel_error(tolerance);
        let mut tessellator = quick();
        let frame = tessellator.frame(&scene, &view).unwrap();
        assert!(frame.error() <= tolerance && (100..30_000).contains(&frame.triangle_count()), "{fov}: {frame:?}");
    }
}

#[test]
fn a_bake_of_a_smooth_polygon_can_be_exact() {
    let mut world = World::default();
    let look = world.look(rough_map(&mut Rng::with_seed(1), 40, 40), 0.2, 0.5, Wrap::Repeat);
    let positions = [DVec3::ZERO, DVec3::X, DVec3::Y];
    let normals = positions.map(|at| (at - 0.4).with_z(1.0).normalize());
    world.add(Face { look, positions, normals, uvs: [DVec2::ZERO, DVec2::X, DVec2::Y], parallelogram: false });
    let baked = Baker::new().tolerance(0.0).bake(&world.scene).unwrap();
    let samples = world.samples(|_| baked.meshes().map(|(_, mesh)| mesh).collect());
    assert!(baked.error() < 1e-6 && samples.len() > 500, "{}", baked.error());
    assert!(samples.iter().all(|(truth, found)| found.unwrap().distance(*truth) < 1e-5));
}

/// Under an orthographic camera that turns with it, a solid needs the same patches at every angle.
#[test]
fn turning_builds_next_to_nothing_again() {
    let (mut first, mut later) = (0, 0);
    for seed in [0, 6, 9, 12, 18, 21, 24, 30] {
        let mut scene = if seed % 2 == 0 { solid(seed) } else { World::closed(&mut Rng::with_seed(seed), 0.5).scene };
        let (ids, mut tessellator) = (scene.polygons().map(|it| it.0).collect::<Vec<_>>(), quick());
        for step in 0..6 {
            let turn = DQuat::from_rotation_y(0.1 + f64::from(step) * 0.013);
            for &id in &ids {
                scene.move_polygon(id, DAffine3::from_quat(turn).to_cols_array_2d()).unwrap();
            }
            let view = View::look_at(turn * DVec3::new(3.0, 2.0, 4.0), [0.0; 3], SIZE).orthographic(4.0).culling(false);
            let before = tessellator.cache_stats().misses;
            tessellator.frame(&scene, &view).unwrap();
            *if step == 0 { &mut first } else { &mut later } += tessellator.cache_stats().misses - before;
        }
    }
    assert!(first > 100 && later * 10 < first * 5 / 2, "{later} in five frames, after {first}");
}

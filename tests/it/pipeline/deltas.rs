//! An engine that keeps pieces by id holds exactly what each frame has.

use basrelief::glam::DVec3;
use basrelief::*;
use fastrand::Rng;

use super::engine::Engine;
use super::level::*;
use super::world::*;

#[test]
fn ids_are_unique_where_polygons_are_doubled() {
    for seed in seeds(12) {
        let (rng, mut scene) = (&mut Rng::with_seed(seed), solid(seed));
        let all: Vec<_> = scene.polygons().map(|(_, polygon, material)| (polygon.clone(), material)).collect();
        for (polygon, material) in (0..12).map(|_| all[rng.usize(..all.len())].clone()) {
            scene.add_polygon(polygon, material).unwrap();
        }
        let (mut engine, mut tessellator) = (Engine::default(), quick());
        for view in [(); 3].map(|()| Eye::orbiting(rng).view()) {
            engine.follow(&tessellator.frame(&scene, &view).unwrap(), seed);
            assert_eq!(engine.follow(&tessellator.frame(&scene, &view).unwrap(), seed), 0);
        }
    }
}

#[test]
fn normals_follow_an_edit_anywhere_near_a_patch() {
    for (wrap, midlevel) in [(Wrap::Repeat, 0.0), (Wrap::Mirror, 1.0), (Wrap::Clamp, 0.5)] {
        let (rng, mut world) = (&mut Rng::with_seed(1), World::default());
        let look = world.look(rough_map(rng, 128, 128), 0.2, midlevel, wrap);
        world.cube(rng, std::slice::from_ref(&look));
        let (mut engine, mut tessellator) = (Engine::default(), quick());
        let view = Eye::new([1.3, 1.4, 1.5], [0.0; 3]).view().pixel_error(4.0);
        for column in [0, 1, 31, 33, 62, 63, 65, 66, 95, 97, 126, 127] {
            engine.follow(&tessellator.frame(&world.scene, &view).unwrap(), (wrap, column));
            world.scene.write_heights(look.id, [column, 0], 1, &[rng.f32(); 128]).unwrap();
        }
    }
}

#[test]
fn pieces_follow_their_neighbours_edits() {
    for seed in seeds(6) {
        let (rng, mut scene) = (&mut Rng::with_seed(seed), solid(seed));
        let (mut engine, mut tessellator) = (Engine::default(), quick());
        let (view, materials) =
            (Eye::new(direction(rng) * 4.0, [0.0; 3]).view(), scene.materials().map(|it| it.0).collect::<Vec<_>>());
        for step in 0..6 {
            engine.follow(&tessellator.frame(&scene, &view).unwrap(), (seed, step));
            let (id, polygon, _) = scene.polygons().nth(rng.usize(..6)).unwrap();
            let polygon = polygon.clone().translate(DVec3::X * f64::from(step % 2));
            scene.set_polygon(id, polygon, materials[rng.usize(..3)]).unwrap();
        }
    }
}

//! Prototypes with so many polygons that they are tessellated in batches.

use basrelief::glam::{DVec2, Vec3};

use super::*;

/// A cube of side 2 with a grid of quads on each face, optionally inflated to a sphere. `coarse` leaves one face
/// undivided.
fn gridded(look: Look, world: &mut World, is_round: bool, coarse: bool) {
    for (side, [corner, right, up]) in cube_sides().enumerate() {
        let cells = if coarse && side == 0 {
            1
        } else if is_round {
            19
        } else {
            30
        };
        for (x, y) in (0..cells).flat_map(|x| (0..cells).map(move |y| (x, y))) {
            let at = |(dx, dy): (u32, u32)| DVec2::new((x + dx).into(), (y + dy).into()) / f64::from(cells);
            let flat = |uv: DVec2| corner + right * uv.x + up * uv.y;
            if !is_round {
                let uvs = [(0, 0), (1, 0), (0, 1)].map(at);
                world.quad(&look, uvs.map(flat), uvs, false);
                continue;
            }
            for uvs in [[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]].map(|it| it.map(at)) {
                let positions = uvs.map(|uv| flat(uv).normalize());
                world.add(Face { look: look.clone(), positions, normals: positions, uvs, parallelogram: false });
            }
        }
    }
}

#[test]
fn a_dense_instance_is_closed_and_within_the_bound_across_its_batches() {
    for (seed, is_round, coarse, midlevel) in [(0, true, false, 0.0), (1, false, false, 0.6), (2, false, true, 0.6)] {
        let (rng, mut world) = (&mut Rng::with_seed(seed), World::default());
        let look = world.look(rough_map(rng, 24, 24), 0.06, midlevel, Wrap::Repeat);
        gridded(look, &mut world, is_round, coarse);
        let prototype = prototype_of(&mut world.scene);
        world.scene.add_instance(prototype, DAffine3::IDENTITY.to_cols_array_2d()).unwrap();
        let eye = Eye::new([3.0, 2.0, 4.0], [0.0; 3]);
        for detail in [true, false] {
            let mut tessellator = quick();
            let frame = tessellator.frame(&world.scene, &eye.view().pixel_error(0.5).detail(detail)).unwrap();
            assert!(
                frame.piece_count() <= 16 && (coarse || frame.piece_count() == 16),
                "{seed}: {}",
                frame.piece_count()
            );
            let mesh = whole(&frame);
            assert_eq!(open_edges([&mesh]), [[Vec3::ZERO; 2]; 0], "{seed} {detail}");
            assert!(volume([&mesh]) > 3.0 && (frame.error() <= 0.5) == detail, "{seed}: {frame:?}");
            if is_round && detail {
                let some = world.faces.values().step_by(97).flat_map(|face| face.samples(&world.scene, &[&mesh]));
                let errors = some.map(|(truth, found)| eye.pixel(truth).distance(eye.pixel(found.unwrap())));
                assert!(errors.reduce(f64::max).unwrap() <= frame.error() + 0.02);
            }
        }
    }
}

//! Painting weights, and writing the heights under layers.

use basrelief::glam::{DVec2, DVec3};
use basrelief::*;
use fastrand::Rng;

use super::ground::*;
use crate::pipeline::engine::Engine;
use crate::pipeline::level::seeds;
use crate::pipeline::world::*;

/// Writes a square of 2×2 into a grid, and returns its corner and values.
fn scribble(rng: &mut Rng, grid: &mut Grid, base: f32) -> ([u32; 2], [f32; 4]) {
    let (corner, values) = (grid.size.map(|side| rng.u32(..side as u32 - 1)), [(); 4].map(|()| base + rng.f32()));
    for (index, value) in (0..).zip(values) {
        grid.values[((corner[1] + index / 2) * grid.size[0] as u32 + corner[0] + index % 2) as usize] = value.into();
    }
    (corner, values)
}

#[test]
fn edited_ground_equals_ground_that_was_made_so() {
    // With seed 66, an edit lies in the pyramid block of a patch whose key does not cover it.
    for seed in seeds(6).chain([66]) {
        let rng = &mut Rng::with_seed(seed);
        let (mut ground, mut tessellator, mut engine) = (Ground::random(rng), quick(), Engine::default());
        // As fine as a layer, so that prefiltering halves it.
        ground.details[0].weights = Some(Grid::new([211, 140], false, |x, z| ((x / 9 + z / 5) % 3) as f32 / 2.0));
        let ((mut scene, id), eye) = (ground.scene(), ground.eye(rng));
        let view = View::look_at(eye.at, eye.target, [96, 60]).pixel_error(0.25).prefilter(seed % 2 == 0);
        for step in 0..4 {
            let frame = tessellator.frame(&scene, &view).unwrap();
            engine.follow(&frame, seed);
            engine.assert_fresh(&frame, &scene, &view, seed);
            let (edited, made) = (whole(&frame), whole(&quick().frame(&ground.scene().0, &view).unwrap()));
            assert!(edited.positions == made.positions && edited.normals == made.normals, "{seed}, {step}");

            for (layer, detail) in ground.details.iter_mut().enumerate() {
                for (corner, values) in detail.weights.iter_mut().map(|weights| scribble(rng, weights, 0.0)) {
                    scene.write_weights(id, layer, corner, 2, &values).unwrap();
                }
            }
            let floor = ground.base.values[0].floor() as f32;
            let (corner, values) = scribble(rng, &mut ground.base, floor);
            scene.write_heights(id, corner, 2, &values).unwrap();
        }
    }
}

#[test]
fn a_stroke_rebuilds_only_the_patches_under_it() {
    let rng = &mut Rng::with_seed(0);
    let weights = Some(Grid::new([33, 33], false, |_, _| 0.5));
    let details = vec![Detail { weights, ..Detail::new(rng, [32, 32], 0.7, 0.2) }];
    let ground = Ground {
        base: Grid::new([9, 9], false, |_, _| 0.0),
        cell: DVec2::splat(2.0),
        scale: 1.0,
        details,
        softness: None,
    };
    let ((mut scene, id), pool) = (ground.scene(), HeldPool::default());
    let (mut tessellator, view) =
        (pool.stream(quick()), View::look_at([8.0, 2.0, 8.0], [8.0, 0.0, 4.0], SIZE).culling(false));
    assert!(pool.comes_to_rest(&mut tessellator, &scene, std::slice::from_ref(&view)));
    let (built, before) = (tessellator.cache_stats().misses, scene.ground_at(8.0, 6.0).unwrap().position());
    let triangles = tessellator.frame(&scene, &view).unwrap().triangle_count();

    scene.write_weights(id, 0, [16, 12], 1, &[1.0]).unwrap();
    assert_eq!(
        scene.material(id).unwrap().get_layers().map_or(&[][..], basrelief::Layers::as_slice)[0]
            .get_weights()
            .unwrap()
            .get(16, 12),
        Some(1.0)
    );
    assert!(scene.ground_at(8.0, 6.0).unwrap().position().abs_diff_eq(before * DVec3::new(1.0, 2.0, 1.0), 0.003));
    assert_eq!(tessellator.frame(&scene, &view).unwrap().triangle_count(), triangles, "the old patches stand in");
    assert!(pool.comes_to_rest(&mut tessellator, &scene, &[view]));
    let rebuilt = tessellator.cache_stats().misses - built;
    assert!(rebuilt > 0 && rebuilt * 5 < built, "{rebuilt} of {built}");
}

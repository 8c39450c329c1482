//! Layers and height sources, compared with the software renderer's.

use basrelief::glam::DAffine3;
use basrelief::{Layer, Layers, TiledHeights};

use super::*;
use crate::layers::sources::Waves;
use crate::pipeline::instances::prototype_of;

fn painted(side: u32) -> HeightMap {
    HeightMap::from_fn(side, side, |x, y| (((x as f32 * 0.21).sin() + (y as f32 * 0.13).cos()) * 0.8).clamp(0.0, 1.0))
        .unwrap()
}

/// Layers of every kind for ground of this side, with repeats of about `repeat`.
fn mixed(side: f64, repeat: f64, altitude: f64) -> Layers {
    let layers = [
        Layer::new(bumps(32, 32), repeat, repeat / 20.0).color_map(stripes(20, 20)).weights(painted(65)),
        Layer::new(bumps(24, 40), 1.7 * repeat, repeat / 12.0).tint([0.8, 0.1, 0.1]).slopes(20.0, 90.0, 15.0),
        Layer::new(bumps(16, 16), 2.3 * repeat, -repeat / 15.0).altitudes(altitude, f64::INFINITY, side / 30.0),
    ];
    Layers::new([side; 2], layers)
}

fn hills(layers: Layers) -> (Scene, MaterialId) {
    let (mut scene, id) = terrain(65);
    scene.set_material(id, scene.material(id).unwrap().clone().layers(layers)).unwrap();
    (scene, id)
}

#[test]
fn layers_match_on_terrain() {
    let (mut gpu, layers) = (Offscreen::new(BUDGET).unwrap(), mixed(64.0, 8.0, 6.0));
    let many = (0..16)
        .map(|index| Layer::new(bumps(16, 16), 9.0 + f64::from(index), 0.2).tint([index as f32 / 16.0, 0.3, 0.1]));
    let cases = [
        ("by weight", layers.clone()),
        ("by height", layers.blend_by_height(0.3)),
        ("sixteen", Layers::new([64.0; 2], many)),
    ];
    for (name, layers) in cases {
        let (scene, view) =
            (hills(layers).0, View::look_at([20.0, 45.0, 75.0], [32.0, 3.0, 32.0], SIZE).prefilter(true));
        let views =
            [("", view.clone()), (", from afar", view.clone().orthographic(130.0)), (", plain", view.detail(false))];
        for (kind, view) in views {
            compare(&mut gpu, &format!("layers {name}{kind}"), &scene, &view, Renderer::new());
        }
    }
}

#[test]
fn layers_match_on_faded_and_curved_faces() {
    let mut gpu = Offscreen::new(BUDGET).unwrap();
    for (name, base) in [("relief", stone().edge_fade(0.4)), ("nothing", Material::plain())] {
        for rounded in [false, true] {
            let scene = cube([base.clone().layers(mixed(2.0, 0.9, 0.02)), Material::plain()], DVec3::ZERO, rounded);
            let view = view_of_cube(DVec3::ZERO).orthographic(4.0);
            compare(&mut gpu, &format!("layers on {name} {rounded}"), &scene, &view, Renderer::new());
        }
    }
}

#[test]
fn a_height_source_matches_with_and_without_layers() {
    let (mut gpu, heights) =
        (Offscreen::new(BUDGET).unwrap(), TiledHeights::new(20_001, 20_001, Waves::default()).unwrap());
    let (mut scene, id) = crate::layers::sources::scene_of(&heights, [20_001; 2]);
    let feet = Waves::point([9000, 7000]);
    let view = View::look_at(feet + DVec3::Y * 40.0, feet + DVec3::new(30.0, 0.0, 50.0), SIZE).prefilter(true);
    assert!(compare(&mut gpu, "source", &scene, &view, Renderer::new()).0.uploaded_map_bytes > 0);
    compare(&mut gpu, "source, plain", &scene, &view.clone().detail(false), Renderer::new());
    scene.set_material(id, Material::tiled_terrain(heights).layers(mixed(20_000.0, 12.0, feet.y))).unwrap();
    compare(&mut gpu, "source under layers", &scene, &view, Renderer::new());
}

#[test]
fn painting_a_weight_shows_and_sends_only_what_it_touches() {
    let layer = Layer::new(bumps(16, 16), 8.0, 0.3)
        .tint([0.9, 0.1, 0.1])
        .weights(HeightMap::from_fn(1025, 1025, |_, _| 0.0).unwrap());
    let (mut scene, id) = hills(Layers::new([64.0; 2], [layer]));
    let (view, mut gpu) =
        (View::look_at([32.0, 30.0, 40.0], [32.0, 3.0, 32.0], SIZE).prefilter(true), Offscreen::new(BUDGET).unwrap());
    let mut tessellator = Tessellator::new();
    let (before, whole) = draw(&mut gpu, &tessellator.frame(&scene, &view).unwrap());
    scene.write_weights(id, 0, [460, 460], 100, &[1.0; 10_000]).unwrap();
    let (after, sent) = draw(&mut gpu, &tessellator.frame(&scene, &view).unwrap());
    assert!(sent.uploaded_map_bytes < whole.uploaded_map_bytes / 10, "{sent:?} of {whole:?}");
    assert!(share_differing(before.as_bytes(), after.as_bytes(), 16) > 0.01 && after == cold(&scene, &view));
}

#[test]
fn other_layers_show_on_pieces_that_keep_their_shape() {
    let mut scene = cube([stone()], DVec3::ZERO, false);
    let (prototype, id) = (prototype_of(&mut scene), scene.materials().next().unwrap().0);
    scene.add_instance(prototype, DAffine3::from_translation(DVec3::X * -3.0).to_cols_array_2d()).unwrap();
    add_cube(&mut scene, DVec3::ZERO, &[id], false);
    let (mut gpu, mut tessellator) = (Offscreen::new(BUDGET).unwrap(), Tessellator::new());
    let view = view_of_cube(DVec3::ZERO).orthographic(5.0).detail(false);
    for repeat in [0.5, 0.9, 1.4] {
        let layers = [0.3, repeat].map(|it| Layer::new(bumps(32, 32), it, 0.01).color_map(stripes(20, 20)));
        scene.set_material(id, stone().layers(Layers::new([2.0; 2], layers))).unwrap();
        assert!(draw(&mut gpu, &tessellator.frame(&scene, &view).unwrap()).0 == cold(&scene, &view), "{repeat}");
    }
}

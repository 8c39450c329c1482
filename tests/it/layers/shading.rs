//! The colours and slopes of layers, in pictures and in files.

use basrelief::glam::{DVec2, DVec3, Vec3Swizzles};
use basrelief::raster::{Picture, Renderer, ViewMode};
use basrelief::*;
use fastrand::Rng;

use super::ground::*;
use crate::pipeline::level::seeds;

const SIDE: u32 = 96;

/// Colours the first three layers red, green and blue, and the base grey.
pub fn painted(ground: &Ground) -> Material {
    let layers = ground.details.iter().enumerate().map(|(index, detail)| match index {
        0 => detail.layer().color_map(ColorMap::from_rgba8(1, 1, [255, 0, 0, 255]).unwrap()),
        1 => detail.layer().color_map(ColorMap::from_rgba8(1, 1, [255; 4]).unwrap()).tint([0.0, 1.0, 0.0]),
        2 => detail.layer().tint([0.0, 0.0, 1.0]),
        _ => detail.layer(),
    });
    let layers = Layers::new(ground.size(), layers);
    let layers = ground.softness.into_iter().fold(layers, |layers, softness| layers.blend_by_height(softness as f32));
    Material::terrain(ground.base.map()).tint([0.2, 0.2, 0.2, 1.0]).layers(layers)
}

/// The expected linear colour at a point, if the base has this grey.
pub fn light(ground: &Ground, at: DVec2, grey: f64) -> DVec3 {
    let shares: Vec<f64> = ground.shares(at).iter().map(|it| it[0]).collect();
    let own: DVec3 = shares.iter().zip(DVec3::AXES).map(|(share, color)| color * *share).sum();
    let own = own / shares.iter().sum::<f64>().max(1.0);
    own + (1.0 - own.element_sum()) * grey
}

/// Each pixel of a view from above, which magnifies the texels, with its place on the ground.
pub fn from_above(scene: &Scene, middle: DVec3, renderer: Renderer) -> Vec<(DVec2, DVec3)> {
    let axes = [DVec3::X, DVec3::NEG_Z, DVec3::Y, middle + DVec3::Y * 9.0].map(|axis| axis.to_array());
    let (view, mut picture) =
        (View::from_transform(axes, [SIDE; 2]).orthographic(1.0), Picture::new(SIDE, SIDE).unwrap());
    { renderer }.draw(&Tessellator::new().frame(scene, &view).unwrap(), &mut picture).unwrap();
    let place = |index: u32| {
        middle.xz() + (DVec2::new((index % SIDE).into(), (index / SIDE).into()) + 0.5) / f64::from(SIDE) - 0.5
    };
    (0..)
        .zip(picture.pixels())
        .map(|(index, it)| (place(index), DVec3::new(it[0].into(), it[1].into(), it[2].into()) / 255.0))
        .collect()
}

#[test]
fn pictures_blend_colours_and_slopes_by_the_shares() {
    for seed in seeds(8) {
        let rng = &mut Rng::with_seed(seed);
        let ground = Ground::random(rng);
        let (scene, middle) = (ground.scene_of(painted(&ground)).0, ground.anywhere(rng));
        let mean = |pixels: Vec<(DVec2, DVec3)>, error: &dyn Fn(DVec2, DVec3) -> DVec3| {
            pixels.into_iter().map(|(at, pixel)| error(at, pixel).abs().max_element()).sum::<f64>()
                / f64::from(SIDE * SIDE)
        };
        // The renderer linearises a colour by squaring it, and a tint of 0.2 is encoded as 0.485.
        let colors = from_above(&scene, middle, Renderer::new().ambient(1.0));
        let error = mean(colors, &|at, pixel| pixel * pixel - light(&ground, at, 0.485 * 0.485));
        assert!(error < 0.01, "{seed}: {error}");
        let normals = from_above(&scene, middle, Renderer::new().mode(ViewMode::Normals));
        let error = mean(normals, &|at, pixel| pixel * 2.0 - 1.0 - ground.normal(at));
        assert!(error < 0.01, "{seed}: {error}");
    }
}

#[cfg(feature = "io")]
#[test]
fn a_baked_file_has_the_blend_as_its_colour_texture() {
    let rng = &mut Rng::with_seed(3);
    let (ground, folder) = (Ground::random(rng), tempfile::tempdir().unwrap());
    let scene = ground.scene_of(painted(&ground)).0;
    let baked = Baker::new().effort(Effort::Fast).tolerance(0.05).bake(&scene).unwrap();
    io::MeshWriter::baked(&scene, std::slice::from_ref(&baked)).save(folder.path().join("ground.glb")).unwrap();

    let model = io::ModelReader::new().open(folder.path().join("ground.glb")).unwrap();
    let mut error = 0.0;
    for _ in 0..200 {
        let at = ground.anywhere(rng).xz();
        let hit = model.scene.ground_at(at.x, at.y).unwrap();
        let map = model.scene.material(hit.material()).unwrap().colors().unwrap();
        let [x, y] = (hit.uv() * DVec2::new(map.width().into(), map.height().into())).as_uvec2().to_array();
        let texel = map.pixels()[(y * map.width() + x) as usize].map(|byte| (f64::from(byte) / 255.0).powf(2.2));
        error += (DVec3::from_slice(&texel) - light(&ground, at, 0.2)).abs().max_element() / 200.0;
    }
    assert!(error < 0.04, "{error}");
}

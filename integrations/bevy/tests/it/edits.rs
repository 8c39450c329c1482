//! An edit costs what it changed, and leaves what a new image would have given.

use bevy::ecs::system::RunSystemOnce;
use bevy::image::ImageAddressMode;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy_basrelief::{Relief, ReliefLayer, ReliefLayers, ReliefMaps, ReliefStats};
use fastrand::Rng;

use crate::stage::{SCALE, Stage, heights, image, wave};

pub fn write(stage: &mut Stage, map: &Handle<Image>, corner: UVec2, width: u32, values: Vec<f32>) -> Result {
    let id: AssetId<Image> = map.id();
    stage
        .world()
        .run_system_once(move |mut maps: ReliefMaps| Some(maps.write(id, corner, width, &values)))
        .unwrap()
        .unwrap()
}

#[test]
fn a_small_edit_uploads_a_small_part() {
    let mut stage: Stage = Stage::new();
    let ripples = |uv: Vec2| wave(uv * 8.0);
    let (_, map) = stage.wall(heights(1024, ripples));
    assert!(stage.frame().triangles > 20_000);
    assert_eq!(stage.frame().uploaded_triangles, 0);
    let dented: Image = heights(1024, |uv| if uv.distance(Vec2::splat(0.3)) < 0.02 { 0.5 } else { ripples(uv) });
    stage.world().resource_mut::<Assets<Image>>().insert(&map, dented).unwrap();
    let ReliefStats { triangles, uploaded_triangles, .. } = stage.frames_after_edit();
    assert!((1..triangles / 2).contains(&uploaded_triangles), "{uploaded_triangles} of {triangles}");
}

#[test]
fn one_texel_of_a_large_image_costs_a_few() {
    let mut stage: Stage = Stage::new();
    let (_, map) = stage.wall(image(1025, TextureFormat::R16Uint, vec![128; 2 * 1025 * 1025]));
    let first: ReliefStats = stage.frame();
    assert!(first.converted_texels == 1025 * 1025 && first.uploaded_texels > 1025 * 1025, "{first:?}");
    let centre = |texel: UVec2| ((texel.as_vec2() + 0.5) / 1025.0 * 2.0 - 1.0) * Vec2::new(1.0, -1.0);

    // Two texels that are far apart, through the asset.
    for texel in [UVec2::new(30, 40), UVec2::new(1000, 990)] {
        let mut images = stage.world().resource_mut::<Assets<Image>>();
        images.get_mut(&map).unwrap().pixel_bytes_mut(texel.extend(0)).unwrap().fill(255);
    }
    let stats: ReliefStats = stage.frames_after_edit();
    assert!(stats.converted_texels == 2 && (18..120).contains(&stats.uploaded_texels), "{stats:?}");
    assert!((stage.depth_at(centre(UVec2::new(1000, 990))).unwrap() - SCALE / 2.0).abs() < 1e-4);

    write(&mut stage, &map, UVec2::new(500, 600), 1, vec![0.0]).unwrap();
    let stats: ReliefStats = stage.frame();
    assert!(stats.converted_texels == 1 && (9..60).contains(&stats.uploaded_texels), "{stats:?}");
    assert!((stage.depth_at(centre(UVec2::new(500, 600))).unwrap() + SCALE / 2.0).abs() < 1e-4);
}

#[test]
fn edits_leave_the_relief_and_the_normal_map_of_a_new_image() {
    let (mut stage, rng) = (Stage::new(), &mut Rng::with_seed(5));
    stage.settings().pixel_error = 4.0;
    for (format, mode) in [
        (TextureFormat::R32Float, ImageAddressMode::Repeat),
        (TextureFormat::Rg16Uint, ImageAddressMode::ClampToEdge),
        (TextureFormat::Bgra8Unorm, ImageAddressMode::Repeat),
    ] {
        const SIDE: u32 = 75;
        let (wall, map) = stage.wall(image(SIDE, format, vec![0; 4 * (SIDE * SIDE) as usize]));
        let relief = |map: Handle<Image>| Relief::new(map).with_height_scale(0.02).with_address_mode(mode);
        stage.put(wall, relief(map.clone()));
        stage.frame();
        for edit in 0..24 {
            let extent: UVec2 = UVec2::new(rng.u32(1..9), rng.u32(1..9));
            // Most are at a border.
            let corner: UVec2 = (SIDE - extent).map(|last| [0, last, last / 2][edit % 3]);
            let corner: UVec2 = if rng.bool() { corner.with_y(rng.u32(0..=SIDE - extent.y)) } else { corner };
            let values: Vec<f32> = (0..extent.element_product()).map(|_| rng.f32()).collect();
            write(&mut stage, &map, corner, extent.x, values).unwrap();
            if edit % 2 == 1 {
                stage.frame();
            }
        }
        let state = |stage: &mut Stage| {
            let points = (0..400).map(|it| Vec2::new((it % 20) as f32, (it / 20) as f32) / 9.6 - 0.99);
            (stage.normal_map(wall), points.map(|point| stage.depth_at(point).unwrap()).collect::<Vec<f32>>())
        };
        let edited = state(&mut stage);
        let copy: Image = stage.world().resource::<Assets<Image>>().get(&map).unwrap().clone();
        let copy: Handle<Image> = stage.world().add_asset(copy);
        stage.put(wall, relief(copy));
        assert_eq!(stage.frame().converted_texels, (SIDE * SIDE) as usize);
        let new = state(&mut stage);
        assert!(new.0 == edited.0, "{format:?}");
        assert!(new.1.iter().zip(&edited.1).all(|(a, b)| (a - b).abs() < 1e-6) && new.1.iter().any(|&it| it > 0.0));
        stage.world().despawn(wall);
    }
}

#[test]
fn painted_weights_move_their_layer() {
    let mut stage: Stage = Stage::new();
    let (wall, weights) = stage.wall(heights(16, |_| 0.0));
    let layer: ReliefLayer = ReliefLayer::new(stage.world().add_asset(heights(32, wave)), 1.0, 0.1);
    let layers: ReliefLayers = ReliefLayers::new(Vec2::splat(2.0), [layer.with_weights(weights.clone())]);
    stage.put(wall, Relief::plain().with_layers(layers));
    stage.frame();
    write(&mut stage, &weights, UVec2::ZERO, 8, vec![1.0; 8 * 16]).unwrap();
    let stats: ReliefStats = stage.frame();
    assert_eq!((stats.converted_texels, stats.uploaded_texels), (128, 128));
    for x in [-0.85, -0.4, 0.4, 0.85] {
        let wanted: f32 = if x < 0.0 { (wave(Vec2::new(x + 1.0, 0.8)) - 0.5) * 0.1 } else { 0.0 };
        assert!((stage.depth_at(Vec2::new(x, 0.2)).unwrap() - wanted).abs() < 2e-3, "{x}");
    }
}

#[test]
fn a_write_that_does_not_fit_is_refused() {
    let mut stage: Stage = Stage::new();
    let (_, map) = stage.wall(heights(8, |_| 0.5));
    let late: Handle<Image> = stage.world().resource::<Assets<Image>>().reserve_handle();
    stage.frame();
    for (image, corner, width, count, words) in [
        (&map, UVec2::ZERO, 0, 0, "whole rows"),
        (&map, UVec2::ZERO, 3, 4, "whole rows"),
        (&map, UVec2::ZERO, 3, 0, "stay inside"),
        (&map, UVec2::new(7, 0), 2, 2, "stay inside"),
        (&map, UVec2::MAX, 1, 1, "stay inside"),
        (&late, UVec2::ZERO, 1, 1, "not loaded"),
    ] {
        let message: String = write(&mut stage, image, corner, width, vec![1.0; count]).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(stage.frame().converted_texels, 0);
}

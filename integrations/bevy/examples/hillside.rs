//! Layered ground at a walker's height: turf where it is gentle, crags where it is steep, and a path of gravel and mud.
//!
//! `cargo run --example hillside` opens a window. Add `-- --screenshot hillside.png` to save a picture without one.

mod common;

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy_basrelief::{Relief, ReliefLayer, ReliefLayers, ReliefSettings};

const SIDE: f32 = 60.0;
const TEXELS: u32 = 257;

fn main() -> AppExit {
    common::run(|app: &mut App| {
        app.add_systems(Startup, build);
    })
}

/// Makes an image by evaluating `value` at each point of the ground.
fn map(value: impl Fn(Vec2) -> f32) -> Image {
    let point = |index: u32| (UVec2::new(index % TEXELS, index / TEXELS).as_vec2() / (TEXELS - 1) as f32 - 0.5) * SIDE;
    let data: Vec<u8> = (0..TEXELS * TEXELS).flat_map(|index| value(point(index)).to_le_bytes()).collect();
    let size: Extent3d = Extent3d { width: TEXELS, height: TEXELS, depth_or_array_layers: 1 };
    Image::new(size, TextureDimension::D2, data, TextureFormat::R32Float, RenderAssetUsages::MAIN_WORLD)
}

fn off_path(point: Vec2) -> f32 {
    (point.x - 2.5 * (point.y * 0.2).sin()).abs()
}

fn build(
    mut commands: Commands,
    files: Res<AssetServer>,
    (mut settings, mut ambient): (ResMut<ReliefSettings>, ResMut<GlobalAmbientLight>),
) {
    let hills = map(|at| {
        let bank: f32 = 1.0 - (-(off_path(at) / 6.0).powi(3)).exp();
        bank * (3.0 + 1.5 * (at.y * 0.31 + at.x * 0.2).sin()) + 0.3 * (at.x * 0.5).sin() * (at.y * 0.4).cos()
            - 0.08 * at.y
    });
    let on_path = |at: Vec2| ((1.6 - off_path(at)) / 1.2).clamp(0.0, 1.0);
    let wetness = |at: Vec2| (0.4 + 1.2 * (at.y * 0.9).sin() * (at.x * 1.3).cos()).clamp(0.0, 1.0);
    let layer = |name: &str, repeat: f32, depth: f32| {
        let layer: ReliefLayer = ReliefLayer::new(files.load(format!("{name}_height.png")), repeat, depth);
        layer.with_color_map(files.load(format!("{name}_color.jpg")))
    };
    let layers: [ReliefLayer; 4] = [
        layer("turf", 2.0, 0.06).with_slopes(0.0, 30.0, 14.0).with_weights(files.add(map(|at| 1.0 - on_path(at)))),
        layer("crag", 5.0, 0.45).with_slopes(30.0, 90.0, 14.0),
        layer("gravel", 1.5, 0.06).with_weights(files.add(map(|at| on_path(at) * (1.0 - wetness(at))))),
        layer("mud", 3.0, 0.04).with_weights(files.add(map(|at| on_path(at) * wetness(at)))),
    ];
    let layers: ReliefLayers = ReliefLayers::new(Vec2::splat(SIDE), layers).with_blend_by_height(0.2);
    commands.spawn((
        Mesh3d(files.add(Plane3d::default().mesh().size(SIDE, SIDE).into())),
        MeshMaterial3d(files.add(StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.1, ..default() })),
        Relief::terrain(files.add(hills)).with_layers(layers),
    ));

    (settings.prefilter, ambient.brightness) = (true, 600.0);
    let sun: DirectionalLight = DirectionalLight { illuminance: 7000.0, ..default() };
    commands.spawn((sun, Transform::from_xyz(0.7, 0.6, 0.2).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn(common::camera(Vec3::new(0.8, 1.3, 6.0), Vec3::new(-1.5, 0.6, -2.0)));
}

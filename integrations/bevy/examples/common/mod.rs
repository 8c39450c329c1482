//! What the examples share: a window with a camera, or `--screenshot FILE` without one.

#![allow(dead_code, reason = "each example uses a part")]

pub mod headless;
mod screenshot;

use std::ffi::OsString;

use bevy::app::PluginGroupBuilder;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::image::ImageSamplerDescriptor;
use bevy::prelude::*;
use bevy_basrelief::{ReliefPlugin, ReliefSettings, ReliefStats};

/// The point that the camera orbits.
#[derive(Component)]
struct Orbit(Vec3);

/// What an example adds to the window's title.
#[derive(Resource, Default)]
pub struct Caption(pub String);

pub fn lens() -> impl Bundle {
    // Bevy's default tone mapping needs a feature that these examples do without.
    (Camera3d::default(), Tonemapping::AcesFitted)
}

pub fn camera(eye: Vec3, target: Vec3) -> impl Bundle {
    (lens(), Transform::from_translation(eye).looking_at(target, Vec3::Y), Orbit(target))
}

pub fn plugins() -> PluginGroupBuilder {
    let mut default_sampler: ImageSamplerDescriptor = ImageSamplerDescriptor::linear();
    default_sampler.set_address_mode(bevy::image::ImageAddressMode::Repeat);
    let file_path: String = concat!(env!("CARGO_MANIFEST_DIR"), "/../../data").into();
    DefaultPlugins.set(AssetPlugin { file_path, ..default() }).set(ImagePlugin { default_sampler })
}

pub fn run(scene: impl Plugin) -> AppExit {
    let (mut app, plugins) = (App::new(), plugins());
    match std::env::args_os().skip(1).collect::<Vec<OsString>>().as_slice() {
        [] => app
            .add_plugins((plugins.set(headless::renderer(default())), ReliefPlugin))
            .add_systems(Update, (steer, tune)),
        [flag, file] if flag == "--screenshot" => screenshot::instead_of_window(&mut app, plugins, file.into()),
        _ => {
            eprintln!("Give no arguments for a window, or --screenshot FILE to save a picture without one.");
            return AppExit::from_code(2);
        }
    };
    app.init_resource::<Caption>().insert_resource(ClearColor(Color::srgb(0.62, 0.76, 0.93))).add_plugins(scene).run()
}

pub fn axis(keys: &ButtonInput<KeyCode>, less: KeyCode, more: KeyCode) -> f32 {
    f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))
}

fn steer(keys: Res<ButtonInput<KeyCode>>, time: Res<Time>, camera: Single<(&mut Transform, &Orbit)>) {
    let (mut transform, &Orbit(target)) = camera.into_inner();
    let turn: f32 = axis(&keys, KeyCode::ArrowLeft, KeyCode::ArrowRight) * time.delta_secs();
    let zoom: f32 = axis(&keys, KeyCode::ArrowUp, KeyCode::ArrowDown) * time.delta_secs();
    transform.rotate_around(target, Quat::from_rotation_y(turn));
    transform.translation = target + (transform.translation - target) * zoom.exp();
}

fn tune(
    keys: Res<ButtonInput<KeyCode>>,
    mut settings: ResMut<ReliefSettings>,
    (stats, caption): (Res<ReliefStats>, Res<Caption>),
    (mut window, camera): (Single<&mut Window>, Single<&Transform, With<Camera3d>>),
    mut exit: MessageWriter<AppExit>,
) {
    settings.detail ^= keys.just_pressed(KeyCode::Space);
    settings.occlusion ^= keys.just_pressed(KeyCode::KeyO);
    settings.prefilter ^= keys.just_pressed(KeyCode::KeyP);
    if keys.just_pressed(KeyCode::Escape) {
        exit.write(AppExit::Success);
    }
    let [detail, occlusion, prefilter] =
        [settings.detail, settings.occlusion, settings.prefilter].map(|is_on| if is_on { "on" } else { "off" });
    let state: &str = if stats.pending_patches + stats.waiting_entities > 0 { ", refining" } else { "" };
    window.title = format!(
        "{} triangles, {:.1} px{state} | Arrows: camera at {:.1} | Space: detail {detail} | O: occlusion {occlusion} | \
         P: prefilter {prefilter}{}",
        stats.triangles, stats.error, camera.translation, caption.0,
    );
}

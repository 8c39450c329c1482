//! The camera. It follows the benchmarks' walk until an arrow key is pressed, and then collides with the relief.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy_basrelief::{ReliefDecal, ReliefFilter, ReliefQuery, ReliefStamp};

use crate::common::{self, Caption};
use crate::rooms::Plan;
use crate::scenes::Step;

pub const FOV_DEGREES: f32 = 60.0;
/// Where the lantern is held, in the camera's space.
pub const LANTERN: Vec3 = Vec3::new(0.55, -0.35, -0.2);
pub const LANTERN_RANGE: f32 = 7.0;

#[derive(Component)]
pub struct Lantern;

/// Marks a camera that the keys control instead of the walk.
#[derive(Component)]
struct Steered;

#[derive(Resource)]
struct Gun {
    hole: ReliefStamp,
    soot: ReliefDecal,
}

pub fn plugin(app: &mut App) {
    let play = (tick, steer, shoot, switch_lantern).chain().before(walk).run_if(any_with_component::<Window>);
    app.add_plugins(walker).add_systems(Startup, (load_gun, mark_wall).chain()).add_systems(Update, play);
}

/// The camera and its walk alone.
pub fn walker(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, walk);
}

fn spawn(mut commands: Commands, plan: Res<Plan>) {
    let lens: Projection = PerspectiveProjection { fov: FOV_DEGREES.to_radians(), ..default() }.into();
    let color: Color = Color::srgb(1.0, 0.8, 0.55);
    let light: PointLight = PointLight { color, intensity: 150_000.0, range: LANTERN_RANGE, ..default() };
    let lantern = (Lantern, light, Transform::from_translation(LANTERN));
    commands.spawn((common::lens(), lens, plan.0.pose(0.0), children![lantern]));
}

fn tick(time: Res<Time>, mut step: ResMut<Step>) {
    step.0 += 30.0 * time.delta_secs();
}

fn switch_lantern(keys: Res<ButtonInput<KeyCode>>, mut lantern: Single<&mut PointLight, With<Lantern>>) {
    if keys.just_pressed(KeyCode::KeyL) {
        lantern.shadow_maps_enabled ^= true;
    }
}

fn walk(plan: Res<Plan>, step: Res<Step>, mut camera: Single<&mut Transform, (With<Camera3d>, Without<Steered>)>) {
    **camera = plan.0.pose(step.0);
}

fn steer(
    mut commands: Commands,
    (keys, time, relief): (Res<ButtonInput<KeyCode>>, Res<Time>, ReliefQuery),
    camera: Single<(Entity, &mut Transform), With<Camera3d>>,
) -> Result {
    let (entity, mut transform) = camera.into_inner();
    if keys.any_just_pressed([KeyCode::ArrowUp, KeyCode::ArrowDown, KeyCode::ArrowLeft, KeyCode::ArrowRight]) {
        commands.entity(entity).insert(Steered);
    }
    transform.rotate_y(common::axis(&keys, KeyCode::ArrowRight, KeyCode::ArrowLeft) * 1.5 * time.delta_secs());
    let pace: f32 = common::axis(&keys, KeyCode::ArrowDown, KeyCode::ArrowUp) * 3.0 * time.delta_secs();
    let (mut motion, solid) = (transform.forward().with_y(0.0) * pace, ReliefFilter::default().with_tolerance(0.02));
    for _ in (0..3).take_while(|_| pace != 0.0) {
        let contact = relief.sweep(Capsule3d::new(0.35, 0.0), transform.translation, motion, &solid)?;
        transform.translation += motion * contact.map_or(1.0, |it| it.fraction);
        let Some(contact) = contact else { break };
        motion = (motion * (1.0 - contact.fraction)).reject_from_normalized(contact.normal).with_y(0.0);
    }
    Ok(())
}

/// A radially symmetric image of 32 texels a side. `texel` gets the distance from the centre, which is 1 at the border.
fn round(format: TextureFormat, texel: impl Fn(f32) -> [u8; 4]) -> Image {
    let distance = |index: u32| (UVec2::new(index % 32, index / 32).as_vec2() - 15.5).length() / 15.5;
    let (size, data) = (Extent3d { width: 32, height: 32, ..default() }, (0..32 * 32).map(distance).flat_map(texel));
    Image::new(size, TextureDimension::D2, data.collect(), format, RenderAssetUsages::default())
}

fn load_gun(mut commands: Commands, files: Res<AssetServer>) {
    let bowl: Image = round(TextureFormat::R32Float, |at| (1.0 - at * at).max(0.0).powi(2).to_le_bytes());
    let soot: Image = round(TextureFormat::Rgba8UnormSrgb, |at| [12, 10, 9, ((1.0 - at).max(0.0) * 200.0) as u8]);
    let soot: StandardMaterial =
        StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.0, ..files.add(soot).into() };
    commands.insert_resource(Gun {
        hole: ReliefStamp::cut(files.add(bowl), 0.12, 0.08).with_tint(Color::srgb(0.4, 0.24, 0.18)),
        soot: ReliefDecal::new(files.add(soot), Vec3::new(0.6, 0.6, 0.3)).with_order(-1),
    });
}

/// Adds a few bullet holes to the starting view.
fn mark_wall(mut commands: Commands, gun: Res<Gun>) {
    for (x, y, z) in [(21.62, 1.95, 42.4), (21.83, 1.3, 42.4), (18.36, 1.5, 42.4), (18.5, 2.1, 40.3)] {
        commands.spawn((gun.hole.clone(), gun.soot.clone(), Transform::from_xyz(x, y, z)));
    }
}

fn shoot(
    mut commands: Commands,
    (keys, gun, relief): (Res<ButtonInput<KeyCode>>, Res<Gun>, ReliefQuery),
    camera: Single<&Transform, With<Camera3d>>,
    holes: Query<(), With<ReliefStamp>>,
    mut caption: ResMut<Caption>,
) {
    caption.0 = format!(" | L: shadows | F: shoot, {} holes", holes.count());
    if keys.just_pressed(KeyCode::KeyF)
        && let Some(hit) = relief.cast_ray(Ray3d::new(camera.translation, camera.forward()), f32::INFINITY, &default())
    {
        commands.spawn((gun.hole.clone(), hit.anchor()));
        commands.spawn((gun.soot.clone(), hit.anchor()));
    }
}

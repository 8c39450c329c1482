//! Rocks that circle and tumble in every room. They have one mesh and one relief, in two sizes.

use bevy::math::Affine2;
use bevy::prelude::*;
use bevy_basrelief::Relief;

use crate::rooms::{ROOMS_A_SIDE, middle};
use crate::scenes::Step;

pub const COUNT: u32 = 500;
pub const DEPTH: f32 = 0.04;
/// The maps' repeats around a rock and from pole to pole.
pub const REPEATS: Vec2 = Vec2::new(1.0, 0.5);

#[derive(Component)]
struct Prop(u32);

pub fn plugin(app: &mut App) {
    app.init_resource::<Step>().add_systems(Startup, spawn).add_systems(Update, tumble);
}

pub fn mesh() -> Mesh {
    Sphere::new(0.2).mesh().uv(16, 8)
}

/// The rocks stay above or below eye height.
pub fn pose(index: u32, step: f32) -> Transform {
    let (room, slot) = (index % ROOMS_A_SIDE.pow(2), index / ROOMS_A_SIDE.pow(2));
    let (phase, seconds) = (slot as f32 * 2.4 + room as f32, step / 60.0);
    let height: f32 = [0.45, 3.1, 0.9][slot as usize % 3] + 0.1 * (2.0 * seconds + phase).sin();
    let around: Vec3 = Quat::from_rotation_y(phase + 0.3 * seconds) * Vec3::X * (0.9 + 0.06 * slot as f32);
    let axis: Vec3 = Vec3::new(phase.sin(), 1.0, phase.cos()).normalize();
    Transform::from_translation(middle(room) + around.with_y(height))
        .with_rotation(Quat::from_axis_angle(axis, phase + seconds))
        .with_scale(Vec3::splat(if slot % 2 == 0 { 1.0 } else { 0.7 }))
}

fn spawn(mut commands: Commands, files: Res<AssetServer>) {
    let stone: StandardMaterial = StandardMaterial {
        base_color: Color::srgb(0.75, 0.85, 1.0),
        uv_transform: Affine2::from_scale(REPEATS),
        perceptual_roughness: 0.6,
        ..files.load("rock_color.jpg").into()
    };
    let relief: Relief = Relief::new(files.load("rock_height.png")).with_height_scale(DEPTH);
    let rock = (Mesh3d(files.add(mesh())), MeshMaterial3d(files.add(stone)), relief);
    commands.spawn_batch((0..COUNT).map(move |index| (rock.clone(), Prop(index), pose(index, 0.0))));
}

fn tumble(step: Res<Step>, mut props: Query<(&Prop, &mut Transform)>) {
    for (prop, mut transform) in &mut props {
        transform.set_if_neq(pose(prop.0, step.0));
    }
}

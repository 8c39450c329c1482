//! The level as an editor would export it for Bevy: a mesh for each material of each room, and a lamp in each room.

use std::collections::BTreeMap;

use basrelief::{MaterialId, Polygon};
use bevy::asset::RenderAssetUsages;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use bevy_basrelief::Relief;

use crate::level::level;
use crate::scenes::{Shot, narrowed};

pub const ROOM: f32 = 8.0;
pub const ROOMS_A_SIDE: u32 = 7;

/// The level as a basrelief scene.
#[derive(Resource)]
pub struct Plan(pub Shot);

pub fn plugin(app: &mut App) {
    app.insert_resource(Plan(level(true))).add_systems(Startup, (build, light));
}

/// The middle of a room's floor.
pub fn middle(room: u32) -> Vec3 {
    Vec3::new((room % ROOMS_A_SIDE) as f32 + 0.5, 0.0, (room / ROOMS_A_SIDE) as f32 + 0.5) * ROOM
}

fn mesh(triangles: &[&Polygon]) -> Mesh {
    let positions: Vec<Vec3> = triangles.iter().flat_map(|it| it.corners()).map(narrowed).collect();
    let uvs: Vec<[f32; 2]> = triangles.iter().flat_map(|it| it.get_uvs()).map(|uv| uv.as_vec2().into()).collect();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
        .with_computed_flat_normals()
}

fn build(
    mut commands: Commands,
    (plan, files): (Res<Plan>, Res<AssetServer>),
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let matte = |own: StandardMaterial| StandardMaterial { perceptual_roughness: 0.9, ..own };
    let bronze = StandardMaterial { metallic: 0.3, perceptual_roughness: 0.45, ..Color::srgb(0.7, 0.52, 0.28).into() };
    // In the order that the level adds its materials.
    let looks: [(Option<&str>, StandardMaterial); 4] = [
        (Some("bricks_height.png"), matte(files.load("bricks_color.jpg").into())),
        (Some("rock_height.png"), matte(files.load("rock_color.jpg").into())),
        (Some("button_height.png"), bronze),
        (None, matte(Color::srgb(0.78, 0.75, 0.68).into())),
    ];
    let mut parts: BTreeMap<(MaterialId, [u32; 2]), Vec<&Polygon>> = BTreeMap::new();
    for (_, triangle, material) in plan.0.scene.polygons() {
        let centre: Vec3 = narrowed(triangle.corners().sum()) / 3.0;
        parts.entry((material, (centre.xz() / ROOM).as_uvec2().into())).or_default().push(triangle);
    }
    for ((id, own), (heights, look)) in plan.0.scene.materials().zip(looks) {
        // The ceilings are plain, but they are in the scene so that they join the walls and act as occluders.
        let relief =
            heights.map_or(Relief::plain(), |file| Relief::new(files.load(file)).with_height_scale(own.scale() as f32));
        let material = MeshMaterial3d(materials.add(look));
        for (_, triangles) in parts.iter().filter(|((own, _), _)| *own == id) {
            commands.spawn((Mesh3d(meshes.add(mesh(triangles))), material.clone(), relief.clone()));
        }
    }
}

fn light(mut commands: Commands, mut ambient: ResMut<GlobalAmbientLight>) {
    (ambient.brightness, ambient.color) = (260.0, Color::srgb(0.75, 0.82, 1.0));
    for room in 0..ROOMS_A_SIDE.pow(2) {
        let color: Color = if room % 2 == 0 { Color::srgb(1.0, 0.85, 0.65) } else { Color::srgb(0.8, 0.88, 1.0) };
        let lamp: PointLight = PointLight { intensity: 330_000.0, range: 6.5, color, ..default() };
        commands.spawn((lamp, Transform::from_translation(middle(room).with_y(2.4))));
    }
}

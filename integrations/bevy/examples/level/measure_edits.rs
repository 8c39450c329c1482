//! `--measure`: the cost of changing one texel of a large height map, compared with replacing the image. There is no
//! camera, so no patch is built.

use bevy::asset::RenderAssetUsages;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy_basrelief::{Relief, ReliefMaps, ReliefStats};

use crate::measure::blind_app;

const SIDE: u32 = 1025;
const ROUNDS: u32 = 15;

type Edit = fn(&mut World, Entity, UVec2);

fn map_of(world: &World, ground: Entity) -> AssetId<Image> {
    world.get::<Relief>(ground).unwrap().height_map.id()
}

fn replace(world: &mut World, ground: Entity, _: UVec2) {
    let data: Vec<u8> = (0..SIDE * SIDE).flat_map(|index| (index as u16).to_le_bytes()).collect();
    let size: Extent3d = Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
    let image: Image =
        Image::new(size, TextureDimension::D2, data, TextureFormat::R16Uint, RenderAssetUsages::MAIN_WORLD);
    let relief: Relief = Relief::terrain(world.add_asset(image));
    world.entity_mut(ground).insert(relief);
}

fn change_asset(world: &mut World, ground: Entity, texel: UVec2) {
    let (map, mut images) = (map_of(world, ground), world.resource_mut::<Assets<Image>>());
    images.get_mut(map).unwrap().pixel_bytes_mut(texel.extend(0)).unwrap()[1] ^= 128;
}

fn write(world: &mut World, ground: Entity, texel: UVec2) {
    let map: AssetId<Image> = map_of(world, ground);
    world.run_system_once(move |mut maps: ReliefMaps| maps.write(map, texel, 1, &[0.123]).unwrap()).unwrap();
}

pub fn run() {
    let mut app: App = blind_app(|_: &mut App| {});
    let world: &mut World = app.world_mut();
    let (mesh, material) = (world.add_asset(Plane3d::default()), world.add_asset(StandardMaterial::default()));
    let ground: Entity = world.spawn((Mesh3d(mesh), MeshMaterial3d::<StandardMaterial>(material))).id();
    let edits: [(&str, Edit); 3] =
        [("a new image", replace), ("one texel through Assets", change_asset), ("one texel through ReliefMaps", write)];
    let mut whole: Option<f64> = None;
    for (name, edit) in edits {
        let round = |round: u32| -> ReliefStats {
            edit(app.world_mut(), ground, UVec2::new(61, 47) * (round + 1));
            let frames = std::iter::repeat_with(|| {
                app.update();
                app.world().resource::<ReliefStats>().clone()
            });
            frames.take(2).find(|stats| stats.converted_texels > 0).expect("an edit shows within two frames")
        };
        let mut all: Vec<ReliefStats> = (0..ROUNDS).map(round).collect();
        all.sort_by_key(|stats| stats.time);
        let ReliefStats { time, converted_texels, uploaded_texels, .. } = all[all.len() / 2];
        let milliseconds: f64 = time.as_secs_f64() * 1e3;
        let share: f64 = milliseconds / *whole.get_or_insert(milliseconds);
        println!(
            "{name}: {milliseconds:.2} ms, {share:.4}×; {converted_texels} texels converted, {uploaded_texels} uploaded"
        );
    }
}

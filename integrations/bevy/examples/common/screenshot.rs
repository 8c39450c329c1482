//! `--screenshot FILE`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::app::PluginGroupBuilder;
use bevy::asset::LoadState;
use bevy::prelude::*;
use bevy_basrelief::{Relief, ReliefPlugin, ReliefSettings, ReliefStats};

use super::headless;

pub fn instead_of_window(app: &mut App, plugins: PluginGroupBuilder, file: PathBuf) -> &mut App {
    app.add_plugins((headless::windowless(plugins, default()), ReliefPlugin));
    app.world_mut().resource_mut::<ReliefSettings>().streaming = false;
    app.set_runner(move |mut app| match save(&mut app, &file) {
        Ok(()) => AppExit::Success,
        Err(error) => {
            eprintln!("{}: {error}", file.display());
            AppExit::error()
        }
    })
}

fn save(app: &mut App, file: &Path) -> Result<(), Box<dyn Error>> {
    headless::finish(app);
    app.update();
    load_maps(app)?;

    // Compile pipelines at a small size: they do not depend on it, and large frames are slow on a software driver.
    headless::draw_into(app, [64, 36])?;
    headless::compile_pipelines(app);
    let target: Handle<Image> = headless::draw_into(app, [1280, 720])?;
    let picture: Image = headless::capture(app, &target);

    let stats: &ReliefStats = app.world().resource();
    if stats.triangles == 0 || stats.refused_entities + stats.waiting_entities > 0 {
        return Err("the relief was not drawn".into());
    }
    picture.try_into_dynamic()?.to_rgb8().save(file)?;
    println!("{}: {} triangles, error {:.2} px", file.display(), stats.triangles, stats.error);
    Ok(())
}

fn load_maps(app: &mut App) -> Result<(), Box<dyn Error>> {
    let world: &mut World = app.world_mut();
    let mut maps: Vec<AssetId<Image>> = Vec::new();
    for relief in world.query::<&Relief>().iter(world) {
        let layers = relief.layers.iter().flat_map(|layers| &layers.list);
        let own = layers.flat_map(|layer| [&layer.height_map].into_iter().chain(&layer.color_map));
        maps.extend(own.chain([&relief.height_map]).map(Handle::id));
    }
    let materials = world.resource::<Assets<StandardMaterial>>().iter();
    maps.extend(materials.filter_map(|(_, material)| material.base_color_texture.as_ref().map(Handle::id)));
    while let Some(&map) = maps.last() {
        match app.world().resource::<AssetServer>().load_state(map) {
            LoadState::Failed(error) => return Err(error.into()),
            LoadState::Loading => {
                std::thread::sleep(Duration::from_millis(100));
                app.update();
            }
            _ => drop(maps.pop()),
        }
    }
    Ok(())
}

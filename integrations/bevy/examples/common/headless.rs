//! Drawing without a window. The tests use this too.

use bevy::app::PluginGroupBuilder;
use bevy::camera::RenderTarget;
use bevy::ecs::query::QuerySingleError;
use bevy::prelude::*;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PipelineCache, PollType, TextureFormat};
use bevy::render::renderer::RenderDevice;
use bevy::render::settings::WgpuSettings;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::render::{RenderApp, RenderPlugin};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;

#[derive(Resource)]
struct Captured(Image);

/// Compiles pipelines within the frame that needs them. By default Bevy compiles them on a thread that can outlive
/// the app. That thread then unloads the graphics driver while the process exits, which can crash it.
pub fn renderer(gpu: WgpuSettings) -> RenderPlugin {
    RenderPlugin { render_creation: gpu.into(), synchronous_pipeline_compilation: true, ..default() }
}

pub fn windowless(plugins: PluginGroupBuilder, gpu: WgpuSettings) -> PluginGroupBuilder {
    plugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(renderer(gpu))
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>()
}

/// Does what a runner does before its first frame.
pub fn finish(app: &mut App) {
    while app.plugins_state() == bevy::app::PluginsState::Adding {
        std::thread::yield_now();
    }
    app.finish();
    app.cleanup();
}

/// Points the one camera at a new image.
pub fn draw_into(app: &mut App, [width, height]: [u32; 2]) -> Result<Handle<Image>, QuerySingleError> {
    let world: &mut World = app.world_mut();
    let image: Handle<Image> =
        world.add_asset(Image::new_target_texture(width, height, TextureFormat::Rgba8UnormSrgb, None));
    let (mut target, mut lens) = world.query::<(&mut RenderTarget, &mut Projection)>().single_mut(world)?;
    *target = RenderTarget::Image(image.clone().into());
    lens.set_changed();
    Ok(image)
}

/// Runs frames until two in a row need no new pipeline. Bevy skips meshes whose pipelines are not ready.
pub fn compile_pipelines(app: &mut App) {
    let (mut known, mut calm): (usize, u32) = (0, 0);
    for _ in 0..500 {
        app.update();
        let cache: &PipelineCache = app.sub_app(RenderApp).world().resource();
        let unchanged: bool = std::mem::replace(&mut known, cache.pipelines().count()) == known;
        calm = if unchanged && cache.waiting_pipelines().next().is_none() { calm + 1 } else { 0 };
        if calm == 2 {
            return;
        }
    }
    panic!("Bevy's pipelines did not compile");
}

/// What the next frame draws into `target`.
pub fn capture(app: &mut App, target: &Handle<Image>) -> Image {
    let keep =
        |shot: On<ScreenshotCaptured>, mut commands: Commands| commands.insert_resource(Captured(shot.image.clone()));
    app.world_mut().spawn(Screenshot::image(target.clone())).observe(keep);
    loop {
        app.update();
        // Wait for the GPU, or more frames would be drawn while the first is in flight.
        let device: &RenderDevice = app.world().resource();
        device.poll(PollType::wait_indefinitely()).expect("the device finishes its frame");
        if let Some(Captured(image)) = app.world_mut().remove_resource() {
            return image;
        }
    }
}

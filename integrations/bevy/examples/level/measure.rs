//! `--measure`: the plugin's systems against a bare tessellator, on the same walk.
//!
//! The bare tessellator has its own scene, with the level as one model and the props as instances. The two alternate
//! frames, so that they see the same machine load. Nothing is drawn.

use std::time::{Duration, Instant};

use basrelief::{InstanceId, Material, Prototype, Scene, Tessellator, View};
use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::log::LogPlugin;
use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;
use bevy::render::settings::WgpuSettings;
use bevy::render::sync_world::SyncWorldPlugin;
use bevy_basrelief::{ReliefChunk, ReliefPlugin, ReliefSettings, ReliefStats};

use crate::common::{self, headless};
use crate::level::level;
use crate::player::{self, FOV_DEGREES, LANTERN, LANTERN_RANGE, Lantern};
use crate::scenes::{STEPS, Shot, Step, heights};
use crate::{props, rooms};

const SIZE: [u32; 2] = [1920, 1080];
const TICK: Duration = Duration::from_micros(16_667);

#[derive(Clone, Copy)]
struct Case {
    name: &'static str,
    has_occlusion: bool,
    has_shadows: bool,
}

const CASES: [Case; 3] = [
    Case { name: "default settings", has_occlusion: true, has_shadows: false },
    Case { name: "without occlusion", has_occlusion: false, has_shadows: false },
    Case { name: "with the lantern's shadows", has_occlusion: true, has_shadows: true },
];

struct Bare {
    shot: Shot,
    props: Vec<InstanceId>,
    tessellator: Tessellator,
    case: Case,
}

struct Sample {
    plugin: ReliefStats,
    chunks: usize,
    bare_time: Duration,
    bare_triangles: usize,
    is_pending: bool,
}

fn columns(transform: Transform) -> [[f64; 3]; 4] {
    transform.compute_affine().as_daffine3().to_cols_array_2d()
}

fn add_props(scene: &mut Scene) -> basrelief::Result<Vec<InstanceId>> {
    let (given, mut rock) = (props::mesh(), basrelief::Mesh::new());
    let vectors = |attribute| given.attribute(attribute).and_then(VertexAttributeValues::as_float3).unwrap().to_vec();
    (rock.positions, rock.normals) = (vectors(Mesh::ATTRIBUTE_POSITION), vectors(Mesh::ATTRIBUTE_NORMAL));
    let Some(VertexAttributeValues::Float32x2(uvs)) = given.attribute(Mesh::ATTRIBUTE_UV_0) else { unreachable!() };
    rock.uvs = uvs.iter().map(|&uv| (Vec2::from(uv) * props::REPEATS).into()).collect();
    rock.triangles = given.indices().unwrap().iter().map(|it| it as u32).collect::<Vec<u32>>().as_chunks().0.into();
    let stone = scene.add_material(Material::new(heights("rock")).height_scale(props::DEPTH.into()))?;
    let prototype = scene.add_prototype(Prototype::from_meshes([(&rock, stone)])?)?;
    (0..props::COUNT).map(|index| scene.add_instance(prototype, columns(props::pose(index, 0.0)))).collect()
}

impl Bare {
    fn new(case: Case) -> Self {
        let mut shot: Shot = level(true);
        Self { props: add_props(&mut shot.scene).unwrap(), shot, tessellator: Tessellator::new().streaming(), case }
    }

    /// Only `Tessellator::frame` is timed, not the instance moves or reading the deltas.
    fn frame(&mut self, step: f32, app: &mut App) -> Sample {
        let (start, pose): (Instant, Transform) = (Instant::now(), self.shot.pose(step));
        app.insert_resource(Step(step)).update();
        let world: &mut World = app.world_mut();
        let (chunks, plugin) =
            (world.query::<&ReliefChunk>().iter(world).len(), world.resource::<ReliefStats>().clone());

        for (&id, index) in self.props.iter().zip(0..) {
            self.shot.scene.move_instance(id, columns(props::pose(index, step))).unwrap();
        }
        let view: View = View::from_transform(columns(pose), SIZE).fov_degrees(FOV_DEGREES.into());
        let mut view: View = view.depth_range(0.1, f64::INFINITY).occlusion(self.case.has_occlusion);
        if self.case.has_shadows {
            view = view.lamp_shadow_view((pose * LANTERN).as_dvec3().to_array(), LANTERN_RANGE.into());
        }
        let before: Instant = Instant::now();
        let frame = self.tessellator.frame(&self.shot.scene, &view).unwrap();
        let (bare_time, bare_triangles) = (before.elapsed(), frame.pieces().map(|it| it.triangle_count()).sum());
        let is_pending: bool = frame.pending_patches() + plugin.pending_patches + plugin.waiting_entities > 0;
        std::thread::sleep(TICK.saturating_sub(start.elapsed()));
        Sample { plugin, chunks, bare_time, bare_triangles, is_pending }
    }
}

fn report(samples: &[Sample]) {
    let sorted = |figure: &dyn Fn(&Sample) -> f64| {
        let mut values: Vec<f64> = samples.iter().map(figure).collect();
        values.sort_by(f64::total_cmp);
        [values[values.len() / 2], values.iter().sum::<f64>() / values.len() as f64, values[values.len() * 99 / 100]]
    };
    let plugin: [f64; 3] = sorted(&|it| it.plugin.time.as_secs_f64() * 1e3);
    let bare: [f64; 3] = sorted(&|it| it.bare_time.as_secs_f64() * 1e3);
    let uploaded: [f64; 3] = sorted(&|it| 100.0 * it.plugin.uploaded_vertices as f64 / it.plugin.vertices as f64);
    for (index, name) in ["median", "mean", "99th percentile"].into_iter().enumerate() {
        let (plugin, bare, uploaded) = (plugin[index], bare[index], uploaded[index]);
        let ratio: f64 = plugin / bare;
        println!(
            "  {name}: plugin {plugin:.2} ms, bare {bare:.2} ms, {ratio:.2}×; {uploaded:.1}% of the vertices uploaded"
        );
    }
    let median = |count: fn(&Sample) -> usize| sorted(&|it| count(it) as f64)[0];
    println!(
        "  {} triangles (bare: {}) and {} vertices in {} chunks; {} entities are instances",
        median(|it| it.plugin.triangles),
        median(|it| it.bare_triangles),
        median(|it| it.plugin.vertices),
        median(|it| it.chunks),
        median(|it| it.plugin.instanced_entities),
    );
}

/// An app with no window and no GPU adapter. Logging is off, since Bevy would warn about that.
pub fn blind_app(scene: impl Plugin) -> App {
    let (mut app, gpu) = (App::new(), WgpuSettings { backends: None, ..default() });
    let plugins = common::plugins().disable::<LogPlugin>().disable::<TerminalCtrlCHandlerPlugin>();
    app.add_plugins((headless::windowless(plugins, gpu), SyncWorldPlugin, ReliefPlugin, scene));
    headless::finish(&mut app);
    app.update();
    app
}

pub fn walks() {
    for case in CASES {
        let mut app: App =
            blind_app(|app: &mut App| _ = app.add_plugins((rooms::plugin, props::plugin, player::walker)));
        headless::draw_into(&mut app, SIZE).unwrap();
        let world: &mut World = app.world_mut();
        world.resource_mut::<ReliefSettings>().occlusion = case.has_occlusion;
        let mut lanterns = world.query_filtered::<&mut PointLight, With<Lantern>>();
        lanterns.single_mut(world).unwrap().shadow_maps_enabled = case.has_shadows;
        let mut bare: Bare = Bare::new(case);
        // Backwards along the walk, to fill both caches.
        for step in (0..=STEPS).rev().step_by(4) {
            while bare.frame(step as f32, &mut app).is_pending {}
        }
        let samples: Vec<Sample> = (1..=STEPS).map(|step| bare.frame(step as f32, &mut app)).collect();
        println!("walk of {} frames, {}:", samples.len(), case.name);
        report(&samples);
    }
}

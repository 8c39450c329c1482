//! An app with a camera, and ways to look at what the plugin made.

use std::f32::consts::TAU;

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::asset::RenderAssetUsages;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::ecs::system::RunSystemOnce;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy::render::settings::WgpuSettings;
use bevy::render::sync_world::SyncWorldPlugin;
use bevy_basrelief::{Effort, Relief, ReliefChunk, ReliefPlugin, ReliefQuery, ReliefSettings, ReliefStats};

use crate::headless;

pub const PIXELS: u32 = 256;
pub const SCALE: f32 = 0.2;
/// The first camera's quarter of a pixel, at the far side of a wall and along a normal that it sees nearly head-on.
pub const SLACK: f32 = 0.012;

pub struct Stage {
    pub app: App,
    pub camera: Entity,
    pub target: Handle<Image>,
}

/// The function that [`waves`] samples, of texture coordinates.
pub fn wave(uv: Vec2) -> f32 {
    0.5 + 0.5 * (uv.x * 2.0 * TAU).sin() * (uv.y * TAU + 1.0).cos()
}

/// The height of a [wall](Stage::wall) of [`waves`] over a point of it.
pub fn wall_depth(point: Vec2) -> f32 {
    (wave(Vec2::new(point.x + 1.0, 1.0 - point.y) / 2.0) - 0.5) * SCALE
}

/// The z of the first of some triangles that lies over a point.
pub fn depth_of(triangles: &[[Vec3; 3]], point: Vec2) -> Option<f32> {
    triangles.iter().find_map(|&[a, b, c]| {
        let own: Vec2 = Mat2::from_cols((b - a).xy(), (c - a).xy()).inverse() * (point - a.xy());
        (own.min_element() >= -1e-5 && own.element_sum() <= 1.00001).then(|| a.z + own.dot(Vec2::new(b.z, c.z) - a.z))
    })
}

/// How many times some triangles enclose a point, by their solid angles. Any crack makes it a fraction.
pub fn winding(triangles: &[[Vec3; 3]], point: Vec3) -> f64 {
    let angles = triangles.iter().map(|corners| {
        let [a, b, c] = corners.map(|corner| (corner - point).as_dvec3().normalize());
        2.0 * a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    });
    angles.sum::<f64>() / (4.0 * std::f64::consts::PI)
}

/// From −1 to 1 along each axis.
pub fn random(rng: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

pub fn image(side: u32, format: TextureFormat, data: Vec<u8>) -> Image {
    let size: Extent3d = Extent3d { width: side, height: side, depth_or_array_layers: 1 };
    Image::new(size, TextureDimension::D2, data, format, RenderAssetUsages::default())
}

pub fn heights(side: u32, value: impl Fn(Vec2) -> f32) -> Image {
    let uv = |index: u32| (UVec2::new(index % side, index / side).as_vec2() + 0.5) / side as f32;
    image(side, TextureFormat::R32Float, (0..side * side).flat_map(|index| value(uv(index)).to_le_bytes()).collect())
}

pub fn waves() -> Image {
    heights(128, wave)
}

impl Stage {
    /// With every default plugin's systems, but no adapter.
    pub fn new() -> Self {
        Self::plus(|_: &mut App| {})
    }

    pub fn plus(more: impl Plugin) -> Self {
        Self::with(WgpuSettings { backends: None, ..default() }, more)
    }

    pub fn with(gpu: WgpuSettings, more: impl Plugin) -> Self {
        let file_path: String = concat!(env!("CARGO_MANIFEST_DIR"), "/../../data").into();
        // These two may be set up only once in a process.
        let plugins = DefaultPlugins.build().disable::<LogPlugin>().disable::<TerminalCtrlCHandlerPlugin>();
        let mut app: App = App::new();
        app.add_plugins((
            headless::windowless(plugins.set(AssetPlugin { file_path, ..default() }), gpu),
            ReliefPlugin,
            more,
        ));
        // Without an adapter Bevy leaves this out, and then cannot despawn a camera or a light.
        if !app.is_plugin_added::<SyncWorldPlugin>() {
            app.add_plugins(SyncWorldPlugin);
        }
        headless::finish(&mut app);
        let camera: Entity = app.world_mut().spawn((Camera3d::default(), Tonemapping::None, Msaa::Off)).id();
        let mut stage: Self = Self { camera, target: headless::draw_into(&mut app, [PIXELS; 2]).unwrap(), app };
        stage.settings().streaming = false;
        stage.settings().pixel_error = 0.25;
        stage.look(Vec3::new(1.0, 0.5, 3.0), Vec3::ZERO);
        stage
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn settings(&mut self) -> Mut<'_, ReliefSettings> {
        self.world().resource_mut()
    }

    /// Looks at a wall's back. The slower efforts can leave steep slivers that face even this camera and so keep their
    /// patches from being culled. The fast effort's vertices all lie on the relief.
    pub fn look_from_behind(&mut self) {
        self.settings().effort = Effort::Fast;
        self.look(Vec3::new(0.0, 0.0, -6.0), Vec3::ZERO);
    }

    pub fn look(&mut self, eye: Vec3, target: Vec3) {
        self.put(self.camera, Transform::from_translation(eye).looking_at(target, Vec3::Y));
    }

    pub fn put(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world().entity_mut(entity).insert(bundle);
    }

    pub fn spawn(&mut self, mesh: impl Into<Mesh>, map: &Handle<Image>) -> Entity {
        let (mesh, material) = (self.world().add_asset(mesh), self.world().add_asset(StandardMaterial::default()));
        let relief: Relief = Relief::new(map.clone()).with_height_scale(SCALE);
        self.world().spawn((Mesh3d(mesh), MeshMaterial3d::<StandardMaterial>(material), relief)).id()
    }

    /// A square from -1 to 1 that faces +z.
    pub fn wall(&mut self, map: Image) -> (Entity, Handle<Image>) {
        let map: Handle<Image> = self.world().add_asset(map);
        (self.spawn(Rectangle::new(2.0, 2.0), &map), map)
    }

    pub fn frame(&mut self) -> ReliefStats {
        self.app.update();
        self.world().resource::<ReliefStats>().clone()
    }

    /// Bevy reports a change to an asset at the end of a frame, so it shows in the second.
    pub fn frames_after_edit(&mut self) -> ReliefStats {
        self.frame();
        self.frame()
    }

    pub fn chunks(&mut self, owner: Entity) -> Vec<Entity> {
        let world: &mut World = self.world();
        let mut all = world.query_filtered::<(Entity, &ChildOf), With<ReliefChunk>>();
        all.iter(world).filter(|(_, of)| of.parent() == owner).map(|(chunk, _)| chunk).collect()
    }

    pub fn mesh(&self, entity: Entity) -> &Mesh {
        self.app.world().resource::<Assets<Mesh>>().get(self.app.world().get::<Mesh3d>(entity).unwrap()).unwrap()
    }

    pub fn drawn_material(&mut self, owner: Entity) -> StandardMaterial {
        let chunk: Entity = self.chunks(owner)[0];
        let handle: &MeshMaterial3d<StandardMaterial> = self.app.world().get(chunk).unwrap();
        self.app.world().resource::<Assets<StandardMaterial>>().get(handle).unwrap().clone()
    }

    /// With all its levels.
    pub fn normal_map(&mut self, owner: Entity) -> Vec<u8> {
        let handle: Handle<Image> = self.drawn_material(owner).normal_map_texture.unwrap();
        self.world().resource::<Assets<Image>>().get(&handle).unwrap().data.clone().unwrap()
    }

    pub fn set_material(&mut self, entity: Entity, material: StandardMaterial) {
        let handle: Handle<StandardMaterial> = self.world().add_asset(material);
        self.put(entity, MeshMaterial3d(handle));
    }

    pub fn ask<T: 'static>(&mut self, question: impl Fn(ReliefQuery) -> T + Send + Sync + 'static) -> T {
        self.world().run_system_once(move |relief: ReliefQuery| question(relief)).unwrap()
    }

    /// The relief's z over a point, as a ray finds it.
    pub fn depth_at(&mut self, point: Vec2) -> Option<f32> {
        let ray: Ray3d = Ray3d::new(point.extend(50.0), Dir3::NEG_Z);
        self.ask(move |relief| relief.cast_ray(ray, f32::INFINITY, &default())).map(|hit| hit.position.z)
    }

    pub fn is_drawn(&mut self, entity: Entity) -> bool {
        self.world().get::<ViewVisibility>(entity).unwrap().get()
    }

    /// In world space.
    pub fn triangles(&mut self, owner: Entity) -> Vec<[Vec3; 3]> {
        let mut all: Vec<[Vec3; 3]> = Vec::new();
        for chunk in self.chunks(owner) {
            let to_world: GlobalTransform = *self.world().get(chunk).unwrap();
            all.extend(self.mesh(chunk).triangles().unwrap().map(|each| each.vertices.map(|point| to_world * point)));
        }
        all
    }

    /// Asserts that a wall's relief lies within `slack` of `value` at a grid of points, seen along its normal.
    #[track_caller]
    pub fn assert_shape(&mut self, wall: Entity, slack: f32, value: impl Fn(Vec2) -> f32) {
        let place: Transform = self.world().get::<GlobalTransform>(wall).unwrap().compute_transform();
        let unplace = |point: Vec3| place.rotation.inverse() * (point - place.translation) / place.scale.with_z(1.0);
        let triangles: Vec<[Vec3; 3]> = self.triangles(wall).into_iter().map(|each| each.map(unplace)).collect();
        for uv in (0..81).map(|index| Vec2::new((index % 9) as f32 + 0.53, (index / 9) as f32 + 0.41) / 9.0) {
            let point: Vec2 = Vec2::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y);
            let (depth, wanted) =
                (depth_of(&triangles, point).expect("the relief covers the wall"), (value(uv) - 0.5) * SCALE);
            assert!((depth - wanted).abs() <= slack, "at {uv}: {depth} for {wanted}");
        }
    }
}
